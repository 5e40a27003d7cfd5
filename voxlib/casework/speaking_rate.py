"""Speaking rate and pauses, from those stretches of a TextGrid in which words or phones are marked."""

from collections.abc import Sequence
from math import nan
from typing import NamedTuple

import numpy as np

from validation.arrays import Floats
from voxlib.recordings.spans import Spans, contains, covered, total
from voxlib.recordings.textgrids.labels import Label, spans_of
from voxlib.recordings.textgrids.marks import Marks

#: A gap between labels is a pause from this many seconds up.
LEAST_PAUSE = 0.25
#: A gap in which this many seconds of speech are heard was not transcribed. A breath gives less.
_UNTRANSCRIBED = 0.35
#: A tier is a transcription if its labels cover this share of the net speech.
_COVERED = 0.7
#: No single word lasts this many seconds, so a label that does stands for a stretch of speech.
_LONGEST_WORD = 2.0
#: What Praat's "To TextGrid (silences)" writes, and what transcribers write for speech that is unclear.
_NO_WORDS = {"sounding", "silent", "xxx"}
MEASURES = (
    "Words a minute, with pauses",
    "Syllables a second, with pauses",
    "Syllables a second, without pauses",
    "Pauses a minute",
    "Median pause (s)",
)


class _Timing(NamedTuple):
    #: Of the labels and the pauses between them. It is NaN if the tier is no transcription.
    seconds: float
    pauses: Floats


def speaking_rate(marks: Marks, spoken: Spans) -> dict[str, float]:
    """Each of `MEASURES`, or NaN where the tier that it needs is absent or covers too little of `spoken`.

    Each vowel counts as a syllable, and a label may hold several words. A gap that holds another's turn, an
    excluded stretch or speech that was not transcribed is no pause, and its time does not count.
    """
    words = _transcribed(marks.words)
    of_words, of_phones = (_timing(tier, marks.spans, spoken) for tier in (words, marks.phones))
    seconds, pauses = of_phones if np.isnan(of_words.seconds) else of_words
    middles = [(vowel.start + vowel.end) / 2 for vowel in marks.vowels]
    syllables = int(contains(marks.spans, middles).sum()) or nan
    values = (
        60 * sum(_count_words(one.text) for one in words) / of_words.seconds,
        syllables / of_phones.seconds,
        syllables / (of_phones.seconds - of_phones.pauses.sum()),
        60 * len(pauses) / seconds,
        np.median(pauses) if len(pauses) else nan,
    )
    return dict(zip(MEASURES, map(float, values), strict=True))


def _count_words(text: str) -> int:
    """A dash or a question mark that stands alone is no word."""
    return sum(any(map(str.isalnum, token)) for token in text.split())


def _transcribed(labels: Sequence[Label]) -> list[Label]:
    """The labels that hold words. A placeholder in any language gives itself away by its length."""
    long = (one for one in labels if one.end - one.start > _LONGEST_WORD)
    placeholders = _NO_WORDS | {one.text.casefold() for one in long if _count_words(one.text) == 1}
    return [one for one in labels if _count_words(one.text) and one.text.casefold() not in placeholders]


def _timing(labels: Sequence[Label], spans: Spans, spoken: Spans) -> _Timing:
    if not labels or total(spans_of(labels)) < _COVERED * total(spoken):
        return _Timing(nan, np.zeros(0))
    starts, ends = np.array(sorted((one.start, one.end) for one in labels)).T
    span = np.searchsorted(spans[:, 0], (starts + ends) / 2, side="right")
    counted = (span[1:] == span[:-1]) & (covered(spoken, ends[:-1], starts[1:]) < _UNTRANSCRIBED)
    gaps = (starts[1:] - ends[:-1])[counted]
    return _Timing(float((ends - starts).sum() + gaps.sum()), gaps[gaps >= LEAST_PAUSE])
