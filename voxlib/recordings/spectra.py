"""Short-time power spectra of the speech inside the spans, a few seconds at a time."""

from collections.abc import Iterator

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from validation.arrays import Floats
from voxlib.recordings.model import Speech

_FRAMES_AT_ONCE = 512


def power_spectra(
    speech: Speech, *, window: float, hop: float
) -> Iterator[tuple[Floats, NDArray[np.float32]]]:
    """Yield the middles of Hann-windowed frames in seconds, and their power as (frames, bins).

    Bin k lies at k / `window` Hz. No frame crosses the edge of a span.
    """
    size, step = round(window * speech.rate), round(hop * speech.rate)
    taper = np.hanning(size + 1)[:-1].astype(np.float32)
    for start, end in speech.spans:
        samples = speech.between(start, end)
        if len(samples) < size:
            continue
        frames = sliding_window_view(samples, size)[::step]
        for first in range(0, len(frames), _FRAMES_AT_ONCE):
            spectra = scipy.fft.rfft(frames[first : first + _FRAMES_AT_ONCE] * taper)
            times = max(start, speech.offset) + window / 2 + hop * (first + np.arange(len(spectra)))
            yield times, spectra.real**2 + spectra.imag**2


def decibels(power: NDArray[np.floating]) -> Floats:
    """Powers in dB below the largest of them, and no lower than -120."""
    largest = float(power.max(initial=0.0)) or 1.0
    return np.asarray(10 * np.log10(np.maximum(power.astype(np.float64) / largest, 1e-12)))
