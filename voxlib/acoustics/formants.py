"""Praat's Burg analysis at chosen instants.

Praat resamples a whole sound to twice the ceiling and analyses it on an even grid. Here only the wanted
frames are resampled, with the same sharp cut at the ceiling, and laid end to end in one Sound whose time
step is the length of a frame. So the cost follows the number of frames, not the length of the recording.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import parselmouth
from numpy.typing import ArrayLike, NDArray
from parselmouth.praat import call
from scipy import fft

from voxlib.recordings.model import TELEPHONE, WIDE, Band, Speech

#: Praat's "Window length" in seconds. Its Gaussian window is twice as long.
WINDOW = 0.025
#: Praat's "Pre-emphasis from" in Hz.
PRE_EMPHASIS = 50.0
#: The number of formants returned for each frame.
N_FORMANTS = 5
#: Ceilings are multiples of this many Hz: the spacing of the spectrum of one excerpt.
CEILING_STEP = 10.0

_EXCERPT = 1 / CEILING_STEP
_FRAMES_AT_ONCE = 256


@dataclass(frozen=True)
class Plan:
    """How formants are sought in one band. Ceilings are in Hz."""

    #: Praat's "Number of formants". Half a formant is one pole, which takes up the slope of the band.
    n_formants: float
    lowest: float
    typical: float
    highest: float

    @property
    def reported(self) -> int:
        """How many formants the band holds."""
        return int(self.n_formants)


PLANS = {
    WIDE: Plan(n_formants=5, lowest=4500, typical=5500, highest=7000),
    TELEPHONE: Plan(n_formants=3.5, lowest=3200, typical=3700, highest=4000),
}


@dataclass(frozen=True)
class Formants:
    """Frequencies and bandwidths in Hz, with F1 to F5 on the last axis. NaN where Praat finds none."""

    frequency: NDArray[np.float64]
    bandwidth: NDArray[np.float64]

    def __getitem__(self, index: Any) -> "Formants":
        return Formants(self.frequency[index], self.bandwidth[index])

    def within(self, band: Band) -> "Formants":
        """These formants, with NaN for those that the band cannot hold."""
        held = (self.frequency <= band.high) & (np.arange(N_FORMANTS) < PLANS[band].reported)
        return Formants(np.where(held, self.frequency, np.nan), np.where(held, self.bandwidth, np.nan))


def batches(count: int) -> Iterator[slice]:
    """Slices that cover `count` frames, each small enough to analyse at once."""
    return (slice(first, first + _FRAMES_AT_ONCE) for first in range(0, count, _FRAMES_AT_ONCE))


def windows(speech: Speech, times: NDArray[np.float64], duration: float) -> NDArray[np.float32]:
    """The samples centred on each time, (times, samples), with zeros beyond the span that holds the time."""
    length = round(duration * speech.rate)
    rows = np.zeros((len(times), length), np.float32)
    if not len(speech.spans):
        return rows
    span = speech.spans[np.maximum(np.searchsorted(speech.spans[:, 0], times, side="right") - 1, 0)]
    limits = np.clip(np.rint((span - speech.offset) * speech.rate), 0, len(speech.samples)).astype(int)
    firsts = np.rint((times - speech.offset) * speech.rate).astype(int) - length // 2
    for row, first, (low, high) in zip(rows, firsts.tolist(), limits.tolist(), strict=True):
        start, stop = max(first, low), min(first + length, high)
        if start < stop:
            row[start - first : stop - first] = speech.samples[start:stop]
    return rows


def _spectra(speech: Speech, times: NDArray[np.float64]) -> NDArray[np.complex64]:
    """The spectrum around each time, in bins of `CEILING_STEP`. The taper spares what Praat's window sees."""
    rows = windows(speech, times, _EXCERPT)
    position = np.linspace(0, 1, rows.shape[1], dtype=np.float32)
    rows *= np.sin(np.pi / 2 * np.minimum(4 * np.minimum(position, 1 - position), 1)) ** 2
    return fft.rfft(rows)


def analyse(speech: Speech, times: NDArray[np.float64], ceilings: ArrayLike) -> Formants:
    """The formants at `times` in seconds, under `ceilings` in Hz.

    The two are broadcast together, and the result has their shape and then F1 to F5. Axes that `ceilings`
    has in front of those of `times` are rival analyses of the same frames.
    """
    shape = np.broadcast_shapes(times.shape, np.shape(ceilings))
    if not times.size:
        return Formants(np.empty((*shape, N_FORMANTS)), np.empty((*shape, N_FORMANTS)))
    rivals = np.broadcast_to(ceilings, shape).reshape(-1, times.size)
    found = np.full((*rivals.shape, N_FORMANTS, 2), np.nan)
    flat = times.ravel()
    for batch in batches(len(flat)):
        spectrum = _spectra(speech, flat[batch])
        for ceiling in np.unique(rivals[:, batch]):
            rival, frame = np.nonzero(rivals[:, batch] == ceiling)
            pairs = _burg(spectrum[frame], ceiling, PLANS[speech.band].n_formants)
            found[rival, batch.start + frame, : pairs.shape[1]] = pairs
    return Formants(found[..., 0].reshape(*shape, -1), found[..., 1].reshape(*shape, -1))


def _burg(spectrum: NDArray[np.complex64], ceiling: float, n_formants: float) -> NDArray[np.float64]:
    """Praat's (frequency, bandwidth) pairs for the middle of each excerpt: (frames, formants, 2)."""
    bins = round(ceiling / CEILING_STEP)
    rate = 2 * bins * CEILING_STEP
    # A frame is a little longer than the window, so that Praat fits exactly one window into each.
    half = int(WINDOW * rate) + 2
    frames = fft.irfft(spectrum[:, :bins], 2 * bins)[:, bins - half : bins + half]
    formant = parselmouth.Sound(frames.astype(np.float64).ravel(), rate).to_formant_burg(
        time_step=2 * half / rate,
        max_number_of_formants=n_formants,
        maximum_formant=rate / 2,
        window_length=WINDOW,
        pre_emphasis_from=PRE_EMPHASIS,
    )
    table = call(formant, "Down to Table", False, False, 6, False, 3, False, 2, True)
    return call(table, "Down to Matrix").values.reshape(len(frames), -1, 2)
