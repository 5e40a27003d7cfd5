"""Filtering and resampling that shift nothing in time and work in blocks.

A test holds the filter to SciPy's `firwin` and `oaconvolve`. They are not used here, because `oaconvolve`
cannot work in place and needs four times the recording's memory, and `scipy.signal` is slow to import.
"""

import numpy as np
import soxr
from numpy.typing import NDArray

from validation.arrays import Floats
from voxlib.recordings.model import Samples

#: The width in Hz over which a band's edge falls from full level to -60 dB.
TRANSITION = 100.0


def resample(samples: Samples, rate: int, to: int) -> Samples:
    return samples if rate == to else np.asarray(soxr.resample(samples, rate, to))


def band_taps(rate: int, low: float, high: float, *, transition: float = TRANSITION) -> Floats:
    """A symmetric Kaiser-windowed filter that passes `low` to `high` Hz and is at -6 dB on those edges."""
    half = int(np.ceil(1.82 * rate / transition))  # Kaiser's rule for 60 dB, as is the window's 5.65.
    lags = np.arange(-half, half + 1)
    lower, upper = 2 * low / rate, min(2 * high / rate, 1.0)
    return (upper * np.sinc(upper * lags) - lower * np.sinc(lower * lags)) * np.kaiser(len(lags), 5.65)


def convolve(samples: Samples, taps: Floats, *, overwrite: bool = False) -> Samples:
    """The samples through a symmetric filter of odd length, with its delay removed."""
    size = 1 << max(13, (4 * len(taps)).bit_length())
    step, delay = size - len(taps) + 1, len(taps) // 2
    response = np.fft.rfft(taps, size).astype(np.complex64)
    filtered = samples if overwrite else np.empty(len(samples), np.float32)
    tail: NDArray[np.floating] = np.zeros(size - step, np.float32)
    for first in range(0, len(samples) + delay, step):  # Each block is written behind the next one read.
        block = np.fft.irfft(np.fft.rfft(samples[first : first + step], size) * response, size)
        block[: len(tail)] += tail
        tail = block[step:]
        skipped = max(delay - first, 0)
        done = filtered[first - delay + skipped : first - delay + step]
        done[:] = block[skipped : skipped + len(done)]
    return filtered


def band_pass(samples: Samples, rate: int, low: float, high: float, *, overwrite: bool = False) -> Samples:
    return convolve(samples, band_taps(rate, low, high), overwrite=overwrite)
