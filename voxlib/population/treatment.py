"""A recording as a comparison needs it: in a band, cut to an amount of speech and vowels, or degraded."""

from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from voxlib.recordings.model import Band, Speech, Vowel
from voxlib.recordings.reading import in_band
from voxlib.recordings.simulation import Condition, simulate
from voxlib.recordings.spans import intersect, total

#: In a quota, stands for all vowels together.
ANY_VOWEL = "all vowels"
#: The seconds to keep of each vowel, by IPA.
Quota = tuple[tuple[str, float], ...]


@dataclass(frozen=True)
class Treatment:
    """What is done to a recording before a system describes it."""

    band: Band
    simulated: Condition | None = None
    seed: int = 0
    #: The most seconds of net speech to keep.
    seconds: float | None = None
    vowels: Quota | None = None
    #: A second simulation, which follows the first.
    then: Condition | None = None
    #: The seconds of net speech that are passed over before those that are kept.
    skipped: float = 0.0

    def of(self, speech: Speech) -> Speech:
        if self.vowels is not None:
            speech = replace(speech, vowels=_within(speech.vowels, dict(self.vowels)))
        if self.seconds is not None:
            speech = _part(speech, self.skipped, self.skipped + self.seconds)
        if self.simulated:
            speech = simulate(speech, self.simulated, seed=self.seed)
        if self.then:
            speech = simulate(speech, self.then, seed=self.seed + 1)
        return in_band(speech, self.band)


def _part(speech: Speech, first: float, last: float) -> Speech:
    """The speech between the moments when `first` and `last` seconds of it have been spoken."""
    spoken = speech.spoken
    elapsed = np.cumsum(spoken[:, 1] - spoken[:, 0])

    def moment(seconds: float) -> float:
        at = int(np.searchsorted(elapsed, seconds))
        if at == len(elapsed):
            return speech.offset + len(speech.samples) / speech.rate
        return float(spoken[at, 1] - (elapsed[at] - seconds))

    if not first and last > total(spoken):
        return speech
    # A whole number of 10 ms steps, so that the samples keep their times in every band.
    start = speech.offset + (round(moment(first) - speech.offset, 2) if first else 0)
    end = moment(last)
    return replace(
        speech,
        samples=speech.between(start, end),
        offset=start,
        spans=intersect(speech.spans, np.array([[start, end]])),
        vowels=tuple(vowel for vowel in speech.vowels if start <= vowel.start and vowel.end <= end),
    )


def _within(vowels: tuple[Vowel, ...], quota: dict[str, float]) -> tuple[Vowel, ...]:
    """The first usable tokens of each vowel, as many as come nearest to its quota, and one at least."""
    kept = []
    used: dict[str, float] = defaultdict(float)
    for vowel in vowels:
        kind, length = ANY_VOWEL if ANY_VOWEL in quota else vowel.ipa, vowel.end - vowel.start
        if (
            kind in quota
            and not vowel.excluded
            and (not used[kind] or used[kind] + length / 2 <= quota[kind])
        ):
            kept.append(vowel)
            used[kind] += length
    return tuple(kept)
