"""Speaking rate and pauses, from a TextGrid's words and phones."""

from math import nan

import numpy as np

from voxlib.recordings.spans import contains
from voxlib.recordings.textgrids.marks import Marks

#: A gap between labels is a pause from this many seconds up.
LEAST_PAUSE = 0.25
#: A tier is a full transcription if its labels cover this share of the net speech.
_COVERED = 0.7
MEASURES = (
    "Words a minute, with pauses",
    "Syllables a second, with pauses",
    "Syllables a second, without pauses",
    "Pauses a minute",
    "Median pause (s)",
)


def tempo(marks: Marks, net_speech: float) -> dict[str, float]:
    """Each of `MEASURES`, or NaN where the tier that it needs is absent or marked only in part.

    Each vowel counts as a syllable, and a label may hold several words. A gap that holds another's turn or
    an excluded stretch is no pause.
    """
    words, phones = (
        tier if tier and sum(one.end - one.start for one in tier) >= _COVERED * net_speech else ()
        for tier in (marks.words, marks.phones)
    )
    if not (labels := words or phones):
        return dict.fromkeys(MEASURES, nan)
    starts, ends = np.array(sorted((one.start, one.end) for one in labels)).T
    span = np.searchsorted(marks.spans[:, 0], (starts + ends) / 2, side="right")
    gaps = (starts[1:] - ends[:-1])[span[1:] == span[:-1]]
    pauses = gaps[gaps >= LEAST_PAUSE]
    seconds = float((ends - starts).sum() + gaps.sum())
    middles = [(vowel.start + vowel.end) / 2 for vowel in marks.vowels if phones]
    syllables = int(contains(marks.spans, middles).sum()) or nan
    values = (
        60 * (sum(len(one.text.split()) for one in words) or nan) / seconds,
        syllables / seconds,
        syllables / (seconds - pauses.sum()),
        60 * len(pauses) / seconds,
        np.median(pauses) if len(pauses) else nan,
    )
    return dict(zip(MEASURES, map(float, values), strict=True))
