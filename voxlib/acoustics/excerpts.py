"""The 10 ms grid, and the samples around it with everything outside the spans silenced."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from validation.arrays import Bools, Floats, Ints
from voxlib.recordings.model import Speech

#: Seconds between frames.
STEP = 0.01
#: The longest stretch, in seconds, that is analysed at once.
CHUNK = 20.0


def grid(speech: Speech) -> Floats:
    """Every multiple of 10 ms on the file's timeline that the samples cover."""
    end = speech.offset + len(speech.samples) / speech.rate
    first, last = (math.ceil(round(time / STEP, 6)) for time in (speech.offset, end))
    return np.round(np.arange(first, last) * STEP, 2)


def inside(speech: Speech, times: Floats, margin: float = 0.0) -> Bools:
    """Which times lie in a span, at least `margin` seconds from its edges."""
    if not len(speech.spans):
        return np.zeros(len(times), dtype=bool)
    span = np.searchsorted(speech.spans[:, 0], times - margin, side="right") - 1
    return (span >= 0) & (times + margin < speech.spans[span, 1])


def chunks(times: Floats) -> Iterator[slice]:
    """Cut rising times into slices that each cover at most `CHUNK` seconds."""
    first = 0
    while first < len(times):
        last = int(np.searchsorted(times, times[first] + CHUNK))
        yield slice(first, last)
        first = last


def excerpt(speech: Speech, start: float, end: float) -> NDArray[np.float32]:
    """A copy of the samples from `start` to `end`: zero outside the spans, and with no DC offset inside."""
    first = round((start - speech.offset) * speech.rate)
    samples = np.zeros(round((end - start) * speech.rate), dtype=np.float32)
    spans = speech.spans[(speech.spans[:, 1] > start) & (speech.spans[:, 0] < end)]
    edges = np.round((spans - speech.offset) * speech.rate).astype(int)
    for low, high in np.clip(edges, max(first, 0), min(first + len(samples), len(speech.samples))):
        if high > low:
            piece = speech.samples[low:high]
            samples[low - first : high - first] = piece - np.float32(piece.mean(dtype=np.float64))
    return samples


def frames_at(speech: Speech, times: Floats, size: int) -> NDArray[np.float32]:
    """A row of `size` samples centred on each of the rising times of one chunk."""
    half = size // 2 / speech.rate
    samples = excerpt(speech, times[0] - half, times[-1] + half + STEP)
    return sliding_window_view(samples, size)[np.round((times - times[0]) * speech.rate).astype(int)]


def runs(flags: Bools) -> Ints:
    """Rows of (first, one past the last) index of each unbroken run of true values."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)
