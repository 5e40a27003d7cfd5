"""Finding a sound that two recordings share, such as a tune or a bark, also where it lies over their speech.

Such a sound makes any two voices look alike, and one recording alone seldom shows it. But two utterances
never have the same waveform, and two copies of a sound do. Landmarks propose where to look, and the
correlation of the two waveforms decides.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from scipy import fft
from scipy.ndimage import maximum_filter1d, uniform_filter1d

from validation.arrays import Bools, Floats, Ints
from voxlib.recordings.detection.landmarks import likely_moments
from voxlib.recordings.detection.sound_prints import HOP, STEP, SoundPrint
from voxlib.recordings.spans import Spans, covered, merge

#: The moments that are tried for each second of the two recordings: at first, and once a sound is found.
_TRIED, _TRIED_AFTER = 0.4, 4.0
_MOMENTS_AT_ONCE = 32
#: The delay is sought within this many samples of the proposed one, over this many frames.
_SLACK, _ALIGNED = 256, 32
#: A promising delay is followed for this many frames to each side.
_FOLLOWED = 128
#: Whether the sound is heard in a frame is judged on the mean correlation of this many frames around it.
_SMOOTHED = 7
#: Moments of the sound that are at most this many seconds apart are joined.
_GAP = 0.15


@dataclass(frozen=True)
class _Test:
    """The correlations that decide for one flattening of the waveform."""

    #: Its place in `sound_prints.FLATTENINGS`.
    flattening: int
    #: At the best delay of a proposed moment, for that delay to be followed.
    promising: float
    #: For stretches of so many frames, a fifth more than ordinary recordings reached by chance.
    proof: Mapping[int, float]
    #: Within such a stretch, for a frame to hold the sound.
    heard: float

    def holding(self, correlation: Floats) -> Bools:
        """Which frames hold a shared sound, from the correlation in each."""
        proven = np.zeros(len(correlation), bool)
        for frames, least in self.proof.items():
            reached = uniform_filter1d(correlation, frames, mode="constant") >= least
            proven |= maximum_filter1d(reached, frames + 1)
        return proven & (uniform_filter1d(correlation, _SMOOTHED, mode="constant") >= self.heard)


#: Two held vowels can agree as closely as two tones, but not for long.
_TESTS = (
    _Test(0, promising=0.06, proof={8: 0.28, 24: 0.145, 64: 0.085, 128: 0.06}, heard=0.09),
    _Test(1, promising=0.14, proof={64: 0.2, 128: 0.12}, heard=0.15),
)


def shared_sounds(first: SoundPrint, second: SoundPrint) -> tuple[Spans, Spans]:
    """The times in each of two recordings at which its speech lies under a sound that both hold."""
    if next(_search(first, second, _TRIED), None) is None:
        return merge([]), merge([])
    ours, theirs = np.hstack([*_search(first, second, _TRIED_AFTER)])
    return _spans(first, ours), _spans(second, theirs)


def _search(first: SoundPrint, second: SoundPrint, tried: float) -> Iterator[Ints]:
    """For each moment at which a shared sound is proven, two rows with its frames in the two recordings."""
    most = int(np.ceil(tried * HOP * (len(first.times) + len(second.times))))
    moments = likely_moments(first.landmarks, second.landmarks, most)
    for at in range(0, len(moments), _MOMENTS_AT_ONCE):
        for test in _TESTS:
            for moment, delay, sign in _promising(first, second, moments[at : at + _MOMENTS_AT_ONCE], test):
                if (frames := _followed(first, second, moment, delay, sign, test)).size:
                    yield frames


def _promising(
    first: SoundPrint, second: SoundPrint, moments: Ints, test: _Test
) -> Iterator[tuple[Ints, int, int]]:
    """The moments worth following, each with the samples by which to delay the second waveform.

    The third value is -1 if one waveform is upside down, as a telephone may leave it, and otherwise 1.
    """
    around, size = np.arange(_ALIGNED) - _ALIGNED // 2, _ALIGNED * STEP
    ours, theirs = (
        own.waveform(test.flattening, frames[:, None] + around, own.telling).reshape(-1, size)
        for own, frames in zip((first, second), moments.T, strict=True)
    )
    product = fft.rfft(ours.astype(np.float32)) * fft.rfft(theirs.astype(np.float32)).conj()
    delays = np.arange(-_SLACK, _SLACK)
    correlations = fft.irfft(product)[:, delays] / size
    for row in np.flatnonzero(abs(correlations).max(axis=1) >= test.promising):
        best = abs(correlations[row]).argmax()
        yield moments[row], int(delays[best]), int(np.sign(correlations[row, best]))


def _followed(
    first: SoundPrint, second: SoundPrint, moment: Ints, delay: int, sign: int, test: _Test
) -> Ints:
    """The frames around a moment that hold the sound. Its faint parts count once the others prove it."""
    frames = moment[:, None] + np.arange(-_FOLLOWED, _FOLLOWED)
    for ours, theirs in ((first.telling, second.telling), (first.audible, second.audible)):
        delayed = np.roll(second.waveform(test.flattening, frames[1], theirs), delay)
        product = first.waveform(test.flattening, frames[0], ours) * delayed
        holding = test.holding(sign * product.mean(axis=1))
        if not holding.any():
            break
    frames[1] -= round(delay / STEP)
    return frames[:, holding]


def _spans(own: SoundPrint, frames: Ints) -> Spans:
    """The stretches of these frames, with one frame more on each side, that reach into the speech."""
    spans = merge(own.times.take(frames, mode="clip")[:, None] + HOP * np.array([-1, 2]), gap=_GAP)
    return spans[covered(own.spoken, *spans.T) > 2 * HOP].round(3)
