"""Aligning an English transcript with speech of any length, even where the two partly differ.

Each piece of speech is first recognised with the transcript as the language model. Long runs that were
heard as written are anchors; they say which words belong to which piece, and each piece is then aligned.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from itertools import groupby, pairwise

import numpy as np

from voxlib.annotation.pronunciation import pronounce
from voxlib.annotation.sphinx import Recogniser
from voxlib.recordings.model import Speech
from voxlib.recordings.textgrids.labels import Mark

#: A run of this many phones, heard as written, is seldom an accident.
ANCHOR = 10
#: The most words between two anchors that are aligned without having been heard as written.
LONGEST_GAP = 12
#: The least share of the words that anchors must hold. Below it, this is the transcript of something else.
LEAST_AGREEMENT = 1 / 3
#: Speech that is given no words is noted if it lasts this many seconds.
_NOTABLE = 0.5
#: The note on such speech.
_NO_WORDS = "no words in the transcript"


@dataclass(frozen=True)
class Alignment:
    """Words and their ARPAbet phones, with notes on the places to check.

    Attributes:
        unaligned: each run of the transcript that was given no times, as (its first word's number, its text).
        places: for each of `words`, its place in the transcript, counted from 0.
        heard: for each of `words`, whether it was recognised as written.
        other: (start, end) of speech that was matched to no word of the transcript.
    """

    words: list[Mark] = field(default_factory=list)
    phones: list[Mark] = field(default_factory=list)
    notes: list[Mark] = field(default_factory=list)
    unaligned: list[tuple[int, str]] = field(default_factory=list)
    places: list[int] = field(default_factory=list)
    heard: list[bool] = field(default_factory=list)
    other: list[tuple[float, float]] = field(default_factory=list)


@dataclass(frozen=True)
class _Step:
    """A token to align in a piece. `word` is its place in the transcript, or None for other speech."""

    piece: int
    token: str
    word: int | None = None
    heard: bool = True


def align(speech: Speech, pieces: Sequence[tuple[float, float]], words: Sequence[str]) -> Alignment:
    """Give times to `words` within `pieces`, which are (start, end) of a few seconds of 16 kHz `speech`."""
    said = {word: pronounce(word) for word in dict.fromkeys(words)}
    # Words that sound alike share a token, so neither case nor spelling can keep them from matching.
    names = {ways: f"w{n}" for n, ways in enumerate(dict.fromkeys(p.variants for p in said.values())) if ways}
    sayable = [place for place, word in enumerate(words) if said[word].variants]
    tokens = [names[said[words[place]].variants] for place in sayable]
    result = Alignment()
    if tokens:
        recogniser = Recogniser(tokens, {token: ways for ways, token in names.items()})
        samples = [speech.between(*piece) for piece in pieces]
        heard = [(n, token) for n, piece in enumerate(samples) for token in recogniser.recognise(piece)]
        steps = _plan(heard, tokens, {token: len(ways[0].split()) for ways, token in names.items()})
        for number, group in groupby(steps, key=lambda step: step.piece):
            start, end = pieces[number]
            plan, notes = list(group), []
            timed = recogniser.align(samples[number], [step.token for step in plan])
            for step, in_piece in zip(plan, timed, strict=False):
                phones = [(round(start + a, 6), round(min(start + b, end), 6), x) for a, b, x in in_piece]
                span = (phones[0][0], phones[-1][1])
                if step.word is None:
                    notes.append((*span, _NO_WORDS))
                    result.other.append(span)
                    continue
                text = words[sayable[step.word]]
                result.places.append(sayable[step.word])
                result.heard.append(step.heard)
                result.words.append((*span, text))
                result.phones.extend(phones)
                misheard = "" if step.heard else "heard otherwise"
                notes.append((*span, "pronunciation guessed" if said[text].guessed else misheard))
            result.notes.extend(_merged(notes) if timed else [(start, end, "not aligned")])
    placed = set(result.places)
    for missing, run in groupby(range(len(words)), key=lambda place: place not in placed):
        if missing:
            places = list(run)
            result.unaligned.append((places[0] + 1, " ".join(words[place] for place in places)))
    return result


def _merged(notes: Sequence[Mark]) -> Iterator[Mark]:
    for label, group in groupby(notes, key=lambda note: note[2]):
        run = list(group)
        start, end = run[0][0], run[-1][1]
        if label and (end - start >= _NOTABLE or label != _NO_WORDS):
            yield start, end, label


def _plan(heard: Sequence[tuple[int, str]], tokens: Sequence[str], sizes: Mapping[str, int]) -> list[_Step]:
    """What to align in each piece, from the (piece, token) pairs heard and each word's count of phones."""

    def size(some: Sequence[str]) -> int:
        return sum(sizes.get(token, 1) for token in some)

    sounds = [token for _, token in heard]
    least = min(ANCHOR, size(tokens) / 2)
    blocks = SequenceMatcher(None, sounds, tokens, autojunk=False).get_matching_blocks()
    anchors = [(h, w, n) for h, w, n in blocks if size(tokens[w : w + n]) >= least]
    possible = min(size(tokens), size(sounds))
    if not anchors or sum(size(tokens[w : w + n]) for _, w, n in anchors) < LEAST_AGREEMENT * possible:
        return []

    steps: list[_Step] = []
    for (h, w, n), (next_h, next_w, _) in pairwise([(0, 0, 0), *anchors, (len(heard), len(tokens), 0)]):
        steps += [_Step(*heard[h + k], word=w + k) for k in range(n)]
        gap, written = heard[h + n : next_h], tokens[w + n : next_w]
        lengths = size(sounds[h + n : next_h]), size(written)
        if gap and 0 < len(written) <= LONGEST_GAP and min(lengths) + 2 >= 0.6 * max(lengths):
            steps += _fill(gap, written, w + n, sizes)
        else:
            steps += [_Step(*sound) for sound in gap]
    return steps


def _fill(
    gap: Sequence[tuple[int, str]], written: Sequence[str], first: int, sizes: Mapping[str, int]
) -> Iterator[_Step]:
    """Put the words written between two anchors in place of what was heard there, piece by piece."""
    sounds = [token for _, token in gap]
    heard_by, written_by = (np.cumsum([sizes.get(t, 1) for t in some]) for some in (sounds, written))
    middles = (written_by - np.diff(written_by, prepend=0) / 2) * heard_by[-1] / written_by[-1]
    for place, (token, index) in enumerate(zip(written, np.searchsorted(heard_by, middles), strict=True)):
        yield _Step(gap[index][0], token, word=first + place, heard=token in sounds)
