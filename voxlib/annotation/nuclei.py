"""Vowel nuclei in any language: the voiced peaks of loudness in the range of the formants."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import fft

from validation.arrays import Bools, Floats, Ints

#: Near F1, and near F2 and F3, in Hz. A vowel is strong in both; a nasal or a glide is weak in the second.
BANDS = ((300, 1000), (1000, 3000))
STEP, WINDOW, SMOOTHING = 0.005, 0.025, 0.015
#: A peak rises this many dB above the dips beside it, and its nucleus is the part within as many dB of it.
PROMINENCE = 3.0
#: A peak lies within this many dB of the loudest moment in the NEIGHBOURHOOD (seconds) around it.
RANGE, NEIGHBOURHOOD = 22.0, 2.0
SHORTEST = 0.02
#: The least autocorrelation of a voiced frame, and the F0 range in Hz over which it is sought.
VOICING, PITCH = 0.45, (60, 500)


def find_nuclei(samples: NDArray[np.float32], rate: int) -> Floats:
    """Rows of (start, end) in seconds from the first sample, sorted and never overlapping.

    Memory grows with the samples, so give a long recording in pieces.
    """
    from scipy.ndimage import gaussian_filter1d, maximum_filter1d
    from scipy.signal import find_peaks, peak_widths

    hop = round(STEP * rate)
    power, hertz = _spectra(samples, rate, slice(None, None, hop), WINDOW)
    levels = [10 * np.log10(power[:, (low <= hertz) & (hertz < high)].sum(1) + 1e-12) for low, high in BANDS]
    level = gaussian_filter1d(np.mean(levels, axis=0), SMOOTHING / STEP)
    reach = round(NEIGHBOURHOOD / STEP)
    peaks, shape = find_peaks(
        level, height=maximum_filter1d(level, reach) - RANGE, prominence=PROMINENCE, wlen=reach // 2
    )
    depth = (np.full(len(peaks), PROMINENCE), shape["left_bases"], shape["right_bases"])
    edges = np.column_stack(peak_widths(level, peaks, 1.0, depth)[2:])
    # Two peaks of exactly one height both count as prominent, and then share a nucleus.
    edges = np.unique(edges, axis=0) * hop
    edges = edges[edges[:, 1] - edges[:, 0] >= SHORTEST * rate]
    return edges[_voiced(samples, rate, edges.mean(axis=1).astype(int))] / rate


def _spectra(
    samples: NDArray[np.float32], rate: int, centres: slice | Ints, seconds: float
) -> tuple[NDArray[np.float32], Floats]:
    """(frames, bins) power spectra around the samples `centres`, and each bin's frequency in Hz."""
    size = round(seconds * rate)
    frames = sliding_window_view(np.pad(samples, size // 2 + 1), size)[centres]
    length = 1 << size.bit_length()
    power = np.abs(fft.rfft(frames * np.hanning(size).astype(np.float32), length)) ** 2
    return power, fft.rfftfreq(length, 1 / rate)


def _voiced(samples: NDArray[np.float32], rate: int, centres: Ints) -> Bools:
    """Whether the sound at each of `centres` is periodic, with most of its energy below that of a hiss."""
    seconds = 2.4 / PITCH[0]
    power, hertz = _spectra(samples, rate, centres, seconds)
    power[:, hertz < PITCH[0]] = 0
    window = fft.irfft(np.abs(fft.rfft(np.hanning(round(seconds * rate)), 2 * len(hertz) - 2)) ** 2)
    correlation = fft.irfft(power)
    lags = slice(rate // PITCH[1], rate // PITCH[0])
    periodic = (correlation[:, lags] * window[0] / window[lags]).max(axis=1) > VOICING * correlation[:, 0]
    return periodic & (power[:, hertz < BANDS[-1][1]].sum(axis=1) > power.sum(axis=1) / 2)
