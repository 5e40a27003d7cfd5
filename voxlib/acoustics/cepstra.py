"""Cepstra of the speech frames, every 10 ms, for the Gaussian mixture system."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy import fft, special
from scipy.ndimage import maximum_filter1d, minimum_filter1d

from voxlib.acoustics.excerpts import STEP, chunks, frames_at, grid, inside
from voxlib.recordings.model import TELEPHONE, Speech
from voxlib.recordings.spans import Spans, contains

Frames = NDArray[np.float32]

#: The knee in Hz of the filters' spacing: the mel scale's, and a nearly linear one that keeps the detail
#: above 1 kHz, where voices differ most.
_MEL, _NEARLY_LINEAR = 700.0, 5000.0
#: A root in place of the logarithm lets noise in the spectrum's valleys count for less.
_ROOT = 0.12
#: In a filter's mean, no frame counts for more than so many times its loud frames, as a beep or a bang would.
_LOUDEST = 30.0
#: Frames are one or two pure tones if so many filters hold this share of their power, for so many frames.
_TONE_FILTERS, _TONE_SHARE, _TONE_FRAMES = 6, 0.997, 7


def root_cepstra(speech: Speech, spoken: Spans) -> Frames:
    """Root cepstra and their deltas for the louder frames of `spoken`, less their means.

    Each filter's output is divided by its mean, which removes the gain and the microphone's response.
    """
    filters, count = (40, 18) if speech.band == TELEPHONE else (48, 24)
    times, power = filter_bank(speech, spoken, window=0.025, filters=filters, knee=_NEARLY_LINEAR)
    if not len(times):
        return np.empty((0, 2 * count), np.float32)
    level = 10 * np.log10(power.sum(axis=1))
    quiet, loud = np.percentile(level, [10, 90])
    kept = contains(spoken, times) & (level >= max(quiet + 0.25 * (loud - quiet), loud - 30))
    kept &= ~_pure_tones(power)
    if not kept.any():
        return np.empty((0, 2 * count), np.float32)
    power /= np.minimum(power[kept], _LOUDEST * np.percentile(power[kept], 90, axis=0)).mean(axis=0)
    frames = _cepstra(power, lambda rows: rows**_ROOT, slice(count))[kept]
    return frames - frames.mean(axis=0)


def _pure_tones(power: Frames) -> NDArray[np.bool_]:
    """The frames of tones that were taken for speech, with those on each side whose slopes they reach."""
    strongest = np.partition(power, -_TONE_FILTERS, axis=1)[:, -_TONE_FILTERS:].sum(axis=1)
    lasting = minimum_filter1d(strongest > _TONE_SHARE * power.sum(axis=1), _TONE_FRAMES, mode="constant")
    return np.asarray(maximum_filter1d(lasting, _TONE_FRAMES + 8))


def mapped_mfccs(speech: Speech, spoken: Spans) -> Frames:
    """16 MFCCs of 20 ms and their deltas, each mapped to a normal distribution by its cumulative density."""
    times, power = filter_bank(speech, spoken, window=0.02, filters=26, knee=_MEL)
    if not len(times):
        return np.empty((0, 32), np.float32)
    frames = _cepstra(power, np.log, slice(1, 17))[contains(spoken, times)]
    quantiles = special.ndtri((np.arange(len(frames)) + 0.5) / max(len(frames), 1))
    for column in frames.T:
        column[column.argsort(kind="stable")] = quantiles
    return frames


def filter_bank(
    speech: Speech, spoken: Spans, *, window: float, filters: int, knee: float
) -> tuple[NDArray[np.float64], Frames]:
    """The times of the frames within a second of speech, and their power in triangular filters."""
    times = grid(speech)
    near = contains(spoken, times) | contains(spoken, times - 1) | contains(spoken, times + 1)
    times = times[near & inside(speech, times, window / 2 + STEP / 10)]
    size, length = round(window * speech.rate), round(0.064 * speech.rate)
    low, high = max(speech.band.low - 50, 60), min(speech.band.high + 100, 0.475 * speech.rate)
    edges = np.linspace(np.log1p(low / knee), np.log1p(high / knee), filters + 2)
    place = np.log1p(fft.rfftfreq(length, 1 / speech.rate) / knee)[:, None]
    bank = np.maximum(0, 1 - abs(place - edges[1:-1]) / (edges[1] - edges[0])).astype(np.float32)
    taper = np.hamming(size).astype(np.float32)
    power = np.empty((len(times), filters), np.float32)
    for chunk in chunks(times):
        frames = frames_at(speech, times[chunk], size + 1)
        emphasised = (frames[:, 1:] - np.float32(0.97) * frames[:, :-1]) * taper
        power[chunk] = np.abs(fft.rfft(emphasised, length)) ** 2 @ bank
    power += np.float32(1e-9) * power.max(initial=1e-20)
    return times, power


def _cepstra(power: Frames, compress: Callable[[Frames], Frames], coefficients: slice) -> Frames:
    """The chosen coefficients, then their slopes over five frames."""
    static = fft.dct(compress(power), norm="ortho", overwrite_x=True)[:, coefficients]
    padded = np.pad(static, ((2, 2), (0, 0)), mode="edge")
    return np.hstack([static, (padded[3:-1] - padded[1:-3] + 2 * (padded[4:] - padded[:-4])) / 10])
