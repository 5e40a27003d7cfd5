"""Turns from an aligned transcript that names its speakers."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import groupby

from voxlib.annotation.alignment import Alignment
from voxlib.annotation.turns import Turns
from voxlib.recordings.spans import Spans, contains, covered, merge, subtract, widen
from voxlib.recordings.textgrids.labels import Mark

#: A pause of up to this many seconds between one speaker's words belongs to his turn.
_PAUSE = 1.0
#: The seconds beside another speaker's words that stay unlabelled, since a boundary may be out by so much.
_AT_A_CHANGE = 0.05
#: A speaker on the tier is a speaker in the transcript if that one says this share of the words in his turns.
_SAME = 0.75


def from_transcript(marks: Alignment, speakers: Sequence[str]) -> Turns:
    """The turns that the aligned words make, where `speakers` says who speaks each word of the transcript.

    At either end of a turn, words that were not recognised as written could as well be the next speaker's
    sounds, so they stay unlabelled. So does speech for which the transcript has no words.
    """
    other, rows = merge(marks.other), defaultdict[str, list[tuple[float, float]]](list)
    for name, group in groupby(range(len(marks.words)), key=lambda word: speakers[marks.places[word]]):
        sure = [word for word in group if marks.heard[word]]
        for word in range(sure[0], sure[-1] + 1) if name and sure else ():
            start, end, _ = marks.words[word]
            if word > sure[0] and marks.places[word] == marks.places[word - 1] + 1:
                before = marks.words[word - 1][1]
                start = before if start - before <= _PAUSE and not covered(other, before, start) else start
            rows[name].append((start, end))
    near = {name: widen(merge(spans), _AT_A_CHANGE) for name, spans in rows.items()}
    rest = {name: merge([row for one in near if one != name for row in near[one]]) for name in near}
    turns = {name: subtract(merge(spans), rest[name]) for name, spans in rows.items()}
    return {name: spans for name, spans in turns.items() if len(spans)}


def _who_says(marks: Alignment, speakers: Sequence[str], spans: Spans) -> list[str | None]:
    """The transcript's speaker of each aligned word, or None for a word outside the spans."""
    inside = contains(spans, [(start + end) / 2 for start, end, _ in marks.words])
    return [speakers[place] if within else None for place, within in zip(marks.places, inside, strict=True)]


def names_in_transcript(
    turns: Turns, marks: Alignment, speakers: Sequence[str], *, least: float = _SAME
) -> dict[str, str]:
    """For each speaker of `turns`, the transcript's name for most of his words, with the share `least`."""
    names = {}
    for label, spans in turns.items():
        said = Counter(name for name in _who_says(marks, speakers, spans) if name is not None)
        for name, count in said.most_common(1):
            if name and count >= least * said.total():
                names[label] = name
    return names


def disagreements(turns: Turns, marks: Alignment, speakers: Sequence[str]) -> list[Mark]:
    """Notes on the words in a speaker's turns that the transcript gives to someone else."""
    notes: list[Mark] = []
    for label, usual in names_in_transcript(turns, marks, speakers, least=0).items():
        named = _who_says(marks, speakers, turns[label])
        for name, group in groupby(zip(named, marks.words, strict=True), key=lambda pair: pair[0]):
            if name and name != usual:
                words = [word for _, word in group]
                notes.append((words[0][0], words[-1][1], f"{name} in the transcript"))
    return notes
