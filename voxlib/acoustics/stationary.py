"""Pseudostationary voiced segments, each with a model of the vocal tract and one of the excitation."""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from validation.arrays import Floats, Ints
from voxlib.acoustics.excerpts import STEP, chunks, frames_at, inside
from voxlib.acoustics.lpc import levinson, ratio_terms, residual_weights
from voxlib.acoustics.pitch import PitchTrack
from voxlib.recordings.model import Band, Speech

#: Seconds of a frame's Hann window.
WINDOW = 0.032
#: A segment ends before the first frame that lies farther than this Itakura distance from its first.
DRIFT = 0.4
#: The fewest and the most frames of a segment.
SHORTEST, LONGEST = 3, 10
#: The excitation is modelled over this many Hz at the bottom of the band, where harmonics are clearest.
EXCITATION_WIDTH = 1000.0
EXCITATION_ORDER = 12
#: A floor 40 dB below each frame's mean power, so that an empty part of the band cannot drive its model.
FLOOR = 1e-4


@dataclass(frozen=True)
class Segments:
    """The steady voiced segments of a recording. Every field has a row per segment.

    `time` is the segment's middle and `duration` 10 ms for each of its frames, in seconds. Autocorrelations
    (1 at lag 0) and predictors are (n, order + 1). The models stretch their part of
    the band over the whole unit circle, so only those of one band can be compared.
    """

    time: Floats
    duration: Floats
    tract_autocorrelation: Floats
    tract_lpc: Floats
    excitation_autocorrelation: Floats
    excitation_lpc: Floats

    def __len__(self) -> int:
        return len(self.time)

    def __getitem__(self, rows: slice | NDArray[Any]) -> "Segments":
        return Segments(*(getattr(self, field.name)[rows] for field in fields(self)))


def stationary_segments(speech: Speech, pitch: PitchTrack) -> Segments:
    """Cut the voiced speech into stretches over which the spectrum hardly moves, and model each."""
    time = pitch.time[np.isfinite(pitch.f0) & inside(speech, pitch.time, WINDOW / 2)]
    size = round(WINDOW * speech.rate)
    hertz = np.fft.rfftfreq(2 * size, 1 / speech.rate)
    low, high = _limits(speech.band)
    kept = (hertz >= low) & (hertz <= high)
    hertz, order = hertz[kept], speech.band.lpc_order
    window = np.hanning(size).astype(np.float32)
    tract_basis = _cosines(len(hertz), order)
    bottom = int(np.sum(hertz <= low + EXCITATION_WIDTH))
    excitation_basis = _cosines(bottom, EXCITATION_ORDER)

    edges = [np.empty((0, 2))]
    tract, excitation = [np.empty((0, order + 1))], [np.empty((0, EXCITATION_ORDER + 1))]
    for chunk in chunks(time):
        spectra = fft.rfft(frames_at(speech, time[chunk], size) * window, 2 * size)
        power = np.abs(spectra[:, kept]).astype(np.float64) ** 2 + 1e-30
        lags = _normalised((power * hertz**2) @ tract_basis)  # Pre-emphasis of 6 dB per octave.
        a, error = levinson(lags)
        weights = residual_weights(a)
        residual = power[:, :bottom] * (weights @ tract_basis[:bottom].T)
        cuts = _cut(time[chunk], lags / error[:, None], weights)
        edges.append(time[chunk][cuts - np.array([0, 1])])
        tract.append(_means(lags, cuts))
        excitation.append(_means(_normalised(residual @ excitation_basis), cuts))
    first, last = np.concatenate(edges).T
    return Segments((first + last) / 2, last - first + STEP, *_model(tract), *_model(excitation))


def distance_terms(segments: Segments) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """For tract and for excitation, what `minimal_distances` needs of each segment: (n, 2, order + 1)."""
    tract = ratio_terms(segments.tract_autocorrelation, segments.tract_lpc)
    excitation = ratio_terms(segments.excitation_autocorrelation, segments.excitation_lpc)
    return np.stack(tract, axis=1, dtype=np.float32), np.stack(excitation, axis=1, dtype=np.float32)


def minimal_distances(a: NDArray[np.float32], b: NDArray[np.float32]) -> tuple[Floats, Floats]:
    """Each segment's distance to its nearest in the other recording: for those of `a`, and those of `b`.

    `a` and `b` are `distance_terms`. The distance is Itakura's, averaged over both directions.

    References:
        Itakura, F. (1975). Minimum prediction residual principle applied to speech recognition. IEEE
        Transactions on Acoustics, Speech, and Signal Processing, 23(1), 67-72.
    """
    both_ways = a[:, 0] @ b[:, 1].T
    both_ways *= a[:, 1] @ b[:, 0].T
    there, back = (np.log(np.maximum(both_ways.min(axis=axis), 1), dtype=np.float64) / 2 for axis in (1, 0))
    return there, back


def _limits(band: Band) -> tuple[float, float]:
    """The band, less mains hum and the top tenth, where each recorder's anti-aliasing filter differs."""
    return max(band.low, 70.0), min(band.high, 0.45 * band.rate)


def _cosines(bins: int, order: int) -> Floats:
    """The matrix that turns part of a power spectrum into an autocorrelation, as if it were the whole."""
    return np.cos(np.outer(np.pi * (np.arange(bins) + 0.5) / bins, np.arange(order + 1)))


def _normalised(lags: Floats) -> Floats:
    scaled = lags / (lags[:, :1] * (1 + FLOOR))
    scaled[:, 0] = 1
    return scaled


def _cut(time: Floats, scaled_lags: Floats, weights: Floats) -> Ints:
    """Rows of (first, one past the last) frame of each segment, taken from left to right."""
    length = np.ones(len(time), dtype=np.intp)
    for ahead in range(1, LONGEST):
        there = np.vecdot(scaled_lags[ahead:], weights[:-ahead])
        back = np.vecdot(scaled_lags[:-ahead], weights[ahead:])
        unbroken = time[ahead:] - time[:-ahead] < (ahead + 0.5) * STEP
        steady = np.log(there * back) / 2 <= DRIFT
        length[:-ahead] += (length[:-ahead] == ahead) & unbroken & steady
    cuts, free = [], 0
    for first in np.flatnonzero(length >= SHORTEST):
        if first >= free:
            free = first + length[first]
            cuts.append((first, free))
    return np.array(cuts, dtype=np.intp).reshape(-1, 2)


def _means(rows: Floats, cuts: Ints) -> Floats:
    sums = np.pad(np.cumsum(rows, axis=0), ((1, 0), (0, 0)))
    return (sums[cuts[:, 1]] - sums[cuts[:, 0]]) / np.diff(cuts)


def _model(parts: list[Floats]) -> tuple[Floats, Floats]:
    lags = np.concatenate(parts)
    return lags, levinson(lags)[0]
