"""Removing mains hum, and reducing steady noise for listening."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from voxlib.recordings.audio.filters import band_taps, convolve
from voxlib.recordings.model import Samples

#: Hum is removed at each harmonic up to this frequency in Hz, in a notch of this width in Hz.
HUM_UP_TO, NOTCH = 1000.0, 4.0
#: The most, in dB, by which `reduce_noise` lowers anything.
REDUCTION = 15.0
_FRAMES_AT_ONCE = 1024


def remove_hum(samples: Samples, rate: int, mains: float) -> Samples:
    """Notch out `mains` Hz and its harmonics, with no shift in time."""
    harmonics = np.arange(mains, HUM_UP_TO + 1, mains)
    notches = [band_taps(rate, at - NOTCH / 2, at + NOTCH / 2, transition=NOTCH / 2) for at in harmonics]
    hum = convolve(samples, np.sum(notches, axis=0))
    return np.subtract(samples, hum, out=hum)


def reduce_noise(samples: Samples, rate: int) -> Samples:
    """Subtract the spectrum of the quietest fifth of the frames from each 32 ms frame."""
    hop = round(0.016 * rate)
    taper = np.sqrt(np.hanning(2 * hop + 1)[:-1]).astype(np.float32)
    frames = sliding_window_view(np.pad(samples, (hop, 2 * hop)), 2 * hop)[::hop]
    power = np.abs(np.fft.rfft(frames[:: 1 + len(frames) // 4096] * taper)) ** 2
    levels = power.sum(axis=1)
    if not levels.any():
        return samples
    noise = power[(levels > 0) & (levels <= np.percentile(levels[levels > 0], 20))].mean(axis=0)
    cleaned = np.zeros((len(frames) + 1, hop), np.float32)
    for first in range(0, len(frames), _FRAMES_AT_ONCE):
        spectra = np.fft.rfft(frames[first : first + _FRAMES_AT_ONCE] * taper)
        # Averaging over five frames, and subtracting twice the noise, keeps the residue from warbling.
        padded = np.pad(np.abs(spectra) ** 2, ((2, 2), (0, 0)), mode="edge")
        smooth = sliding_window_view(padded, 5, axis=0).mean(axis=2)
        gain = np.maximum(1 - 2 * noise / np.maximum(smooth, noise + 1e-30), 10 ** (-REDUCTION / 20))
        pieces = np.fft.irfft(spectra * gain) * taper
        cleaned[first : first + len(pieces)] += pieces[:, :hop]
        cleaned[first + 1 : first + 1 + len(pieces)] += pieces[:, hop:]
    return cleaned.ravel()[hop : hop + len(samples)]
