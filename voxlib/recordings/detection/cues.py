"""The acoustic cues that tell speech from tones, music and other sounds.

In speech, the harmonics of one voice glide together, the formants move, and the level rises and falls with
the syllables. Each cue is judged within the telephone band and against the nearby frames, so it depends
neither on the gain nor on the rest of the recording.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy import fft
from scipy.ndimage import maximum_filter1d, uniform_filter1d

from voxlib.recordings.model import TELEPHONE, Singles, Speech
from voxlib.recordings.spectra import power_spectra

WINDOW, HOP = 0.064, 0.02
#: The cues are averaged over this many frames, which is 0.8 s, or about four syllables.
_CONTEXT = 41
#: The bins in which harmonics are followed: 250 to 2500 Hz.
_HARMONIC_BINS = np.arange(round(250 * WINDOW), round(2500 * WINDOW))
#: The fundamental frequencies that are tried, in Hz, and the highest of a speaking voice.
_PITCHES = 55 * 2 ** np.arange(0, 4.2, 1 / 48)
_HIGHEST_VOICE = 420
#: The factors by which a voice's harmonics may have moved after two frames.
_GLIDES = (0.94, 0.96, 0.975, 0.988, 1.012, 1.025, 1.04, 1.06)


@dataclass(frozen=True)
class Cues:
    """One value for each frame: the first three are its own, and the others means over the frames around."""

    times: NDArray[np.float64]
    #: The level within the telephone band, in dB.
    level: Singles
    #: F0 in Hz where the frame is clearly one row of harmonics at a voice's pitch, or else NaN.
    pitch: Singles
    #: The logarithm of how much better the harmonics fit those of 40 ms before when all are moved together.
    glide: Singles
    #: The logarithm of the variance of the spectral envelope, as the vowels and consonants follow each other.
    variety: Singles
    #: The logarithm of the distance by which the envelope moves in 80 ms.
    movement: Singles
    #: From 0 to 1: how closely the partials stay where they were 40 ms before or after.
    sustain: Singles
    #: From 0 to 1: how much of the partials remains in the mean spectrum of the whole context.
    lines: Singles
    #: From 0 to 1: how clearly one row of harmonics continues at the pitch of a speaking voice.
    voicing: Singles
    #: By how much a pitch above that of a speaking voice explains the spectrum better.
    shrillness: Singles
    #: By how many dB the nearest peak of the level stands above the mean level around it.
    crest: Singles


def measure_cues(speech: Speech) -> Cues:
    """The cues of the frames inside the spans."""
    blocks = [(times, *_block(power)) for times, power in power_spectra(speech, window=WINDOW, hop=HOP)]
    if not blocks:
        return Cues(np.zeros(0), *np.zeros((10, 0), np.float32))
    times, level, envelope, pitch, own = (np.concatenate(column) for column in zip(*blocks, strict=True))
    # A frame counts fully within 5 dB of the loudest in its second, and not at all 15 dB below that one.
    weight = np.clip((level - maximum_filter1d(level, 51) + 15) / 10, 1e-4, 1)[:, None]

    def mean(values: Singles) -> Singles:
        return uniform_filter1d(values * weight, _CONTEXT, 0) / uniform_filter1d(weight, _CONTEXT, 0)

    variance = (mean(envelope**2) - mean(envelope) ** 2).clip(0).sum(axis=1)
    step = np.linalg.norm(_shifted(envelope, 2) - _shifted(envelope, -2), axis=1)
    crest = np.minimum(maximum_filter1d(level, 9) - uniform_filter1d(level, 9), 15)
    means = mean(np.column_stack([own, np.log(step + 0.3), crest]))
    glide, sustain, lines, voicing, shrillness, movement, crest = means.T
    variety = np.log(variance + 0.1)
    return Cues(times, level, pitch, glide, variety, movement, sustain, lines, voicing, shrillness, crest)


def _block(power: Singles) -> tuple[Singles, Singles, Singles, Singles]:
    """For consecutive frames: the level in dB, the envelope, the pitch, and the cues of the harmonics."""
    band = power[:, round(TELEPHONE.low * WINDOW) : round(TELEPHONE.high * WINDOW)]
    total = band.sum(axis=1, keepdims=True) + np.float32(1e-30)
    filtered = (band / total) @ _filters(band.shape[1])
    envelope = fft.dct(np.log(filtered + 1e-3 * filtered.max(axis=1, keepdims=True) + 1e-9), norm="ortho")
    amplitude = np.sqrt(np.sqrt(power[:, : round(3000 * WINDOW)] / total))
    return 10 * np.log10(total[:, 0]), envelope[:, 1:7], *_harmonics(amplitude)


def _harmonics(amplitude: Singles) -> tuple[Singles, Singles]:
    # Whole columns are picked from it many times, which is faster if each lies in one piece.
    ripple = np.asfortranarray(amplitude - uniform_filter1d(amplitude, 21, axis=1))
    partials = _unit(ripple[:, _HARMONIC_BINS])
    earlier = _shifted(partials, -2)
    unmoved = _dot(earlier, partials)
    moved = np.max([_dot(earlier, _stretched(ripple, factor)) for factor in _GLIDES], axis=0)
    glide = np.log((moved - unmoved).clip(0) * moved.clip(0) ** 2 + 0.005)
    sustain = np.maximum(unmoved, _shifted(unmoved, 2))
    lines = np.linalg.norm(uniform_filter1d(partials, _CONTEXT, axis=0), axis=1)

    low = _PITCHES < _HIGHEST_VOICE
    rows = partials @ _combs()[:, low]
    nearby = maximum_filter1d(rows, 5, axis=1)
    continued = np.minimum(rows, np.minimum(_shifted(nearby, -1), _shifted(nearby, 1)))
    strength = continued.max(axis=1)
    voicing = np.clip((strength - 0.25) / 0.2, 0, 1)
    pitch = np.where(voicing == 1, _PITCHES[continued.argmax(axis=1)], np.nan).astype(np.float32)
    # Harmonics that lie far apart need a wider running mean.
    wide = _unit((amplitude - uniform_filter1d(amplitude, 45, axis=1))[:, _HARMONIC_BINS])
    shrillness = ((wide @ _combs()[:, ~low]).max(axis=1) - rows.max(axis=1)).clip(0)
    return pitch, np.column_stack([glide, sustain, lines, voicing, shrillness])


@cache
def _combs() -> Singles:
    """For each pitch, a column of unit length with a peak at each of its harmonics."""
    combs = np.cos(2 * np.pi * _HARMONIC_BINS / WINDOW / _PITCHES[:, None]).astype(np.float32)
    return _unit(combs - combs.mean(axis=1, keepdims=True)).T


@cache
def _filters(bins: int) -> Singles:
    """Twelve triangular filters on the mel scale, across the telephone band."""
    mel = np.log1p(np.linspace(TELEPHONE.low, TELEPHONE.high, bins) / 700)
    centres, width = np.linspace(mel[0], mel[-1], 14, retstep=True)
    return np.maximum(0, 1 - abs(mel[:, None] - centres[1:-1]) / width).astype(np.float32)


def _stretched(ripple: Singles, factor: float) -> Singles:
    """The partials as they would lie if their frequencies were divided by `factor`."""
    share, below = np.modf((_HARMONIC_BINS * factor).astype(np.float32))
    bins = below.astype(np.intp)
    return _unit(ripple[:, bins] * (1 - share) + ripple[:, bins + 1] * share)


def _shifted(rows: Singles, frames: int) -> Singles:
    """The row that lies `frames` later or, past either end, the one as far away on the other side."""
    places = np.arange(len(rows)) + frames
    outside = (places < 0) | (places >= len(rows))
    return rows[np.where(outside, places - 2 * frames, places).clip(0, len(rows) - 1)]


def _dot(first: Singles, second: Singles) -> Singles:
    return np.einsum("ij,ij->i", first, second)


def _unit(rows: Singles) -> Singles:
    return np.divide(rows, np.sqrt(_dot(rows, rows))[:, None] + 1e-12, dtype=np.float32)
