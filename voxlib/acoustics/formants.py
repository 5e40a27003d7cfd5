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

from validation.arrays import Floats
from voxlib.acoustics.excerpts import inside
from voxlib.recordings.model import TELEPHONE, WIDE, Speech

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
class FormantPlan:
    """How formants are sought in one range of frequencies. All but the first field are in Hz."""

    #: Praat's "Number of formants". Half a formant is one pole, which takes up the slope at the band's edge.
    n_formants: float
    #: The range of speakers' ceilings.
    lowest: float
    typical: float
    highest: float
    #: No formant above this is reported.
    top: float


FULL_PLAN = FormantPlan(n_formants=5, lowest=4500, typical=5500, highest=7000, top=WIDE.high)
#: For a signal that ends by 5600 Hz, as when it was sampled at 11025 Hz: a fifth formant would be invented.
CUT_PLAN = FormantPlan(n_formants=4.5, lowest=4050, typical=4950, highest=6300, top=5500)
TELEPHONE_PLAN = FormantPlan(n_formants=3.5, lowest=3200, typical=3700, highest=4000, top=TELEPHONE.high)

#: A signal counts as cut if it is this many dB weaker in the second range than in the first. A dull but
#: whole recording can reach 41 dB, and one that was sampled at 11025 Hz has over 70 dB.
_CUT_DEPTH, _BELOW_CUT, _ABOVE_CUT = 48.0, (4000, 5000), (5600, 6000)


@dataclass(frozen=True)
class Formants:
    """Frequencies and bandwidths in Hz, with F1 to F5 on the last axis. NaN where Praat finds none."""

    frequency: Floats
    bandwidth: Floats

    def __getitem__(self, index: Any) -> "Formants":
        return Formants(self.frequency[index], self.bandwidth[index])

    def within(self, plan: FormantPlan) -> "Formants":
        """These formants, with NaN for those that the band cannot hold."""
        held = (self.frequency <= plan.top) & (np.arange(N_FORMANTS) < int(plan.n_formants))
        return Formants(np.where(held, self.frequency, np.nan), np.where(held, self.bandwidth, np.nan))


def plan_for(speech: Speech) -> FormantPlan:
    """The plan that suits the band, and the frequencies that the speech really holds."""
    if speech.band == TELEPHONE:
        return TELEPHONE_PLAN
    if not len(speech.spans):
        return FULL_PLAN
    # Frames are spread evenly over the spans. One at a span's edge would spread into the empty range.
    starts, ends = speech.spans.T
    elapsed = np.cumsum(ends - starts)
    moments = (np.arange(_FRAMES_AT_ONCE) + 0.5) / _FRAMES_AT_ONCE * elapsed[-1]
    span = np.searchsorted(elapsed, moments)
    times = ends[span] - (elapsed[span] - moments)
    power = spectra_at(speech, times[inside(speech, times, WINDOW)]).sum(axis=0)
    below, above = (np.median(power[bins_between(*edges)]) for edges in (_BELOW_CUT, _ABOVE_CUT))
    return CUT_PLAN if above < below * 10 ** (-_CUT_DEPTH / 10) else FULL_PLAN


def spectra_at(speech: Speech, times: Floats) -> Floats:
    """The power spectrum of a Hann window of length `WINDOW` at each time: (times, bins)."""
    frames = windows(speech, times, WINDOW)
    return np.square(np.abs(fft.rfft(frames * np.hanning(frames.shape[1]))))


def bins_between(low: float, high: float) -> slice:
    """The bins of `spectra_at` from `low` to `high` Hz."""
    return slice(round(low * WINDOW), round(high * WINDOW) + 1)


def batches(count: int) -> Iterator[slice]:
    """Slices that cover `count` frames, each small enough to analyse at once."""
    return (slice(first, first + _FRAMES_AT_ONCE) for first in range(0, count, _FRAMES_AT_ONCE))


def windows(speech: Speech, times: Floats, duration: float) -> NDArray[np.float32]:
    """The samples around each time, (times, samples), with zeros beyond the span that holds it.

    The times may come in any order.
    """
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


def _spectra(speech: Speech, times: Floats) -> NDArray[np.complex64]:
    """The spectrum around each time, in bins of `CEILING_STEP`. The taper spares what Praat's window sees."""
    rows = windows(speech, times, _EXCERPT)
    position = np.linspace(0, 1, rows.shape[1], dtype=np.float32)
    rows *= np.sin(np.pi / 2 * np.minimum(4 * np.minimum(position, 1 - position), 1)) ** 2
    # A harmonic at the ceiling is sampled twice a period, so even the fraction of a sample counts.
    place = (times - speech.offset) * speech.rate
    return _advance(fft.rfft(rows), (place - np.rint(place))[:, None])


def _advance(spectrum: NDArray[np.complex64], samples: ArrayLike) -> NDArray[np.complex64]:
    """The spectra of the same signals, sampled later by a fraction of a sample."""
    angle = np.asarray(samples, np.float32) * np.linspace(0, np.pi, spectrum.shape[1], dtype=np.float32)
    return np.multiply(spectrum, np.cos(angle) + 1j * np.sin(angle), dtype=np.complex64)


def analyse(speech: Speech, times: Floats, ceilings: ArrayLike, plan: FormantPlan) -> Formants:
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
            pairs = _burg(spectrum[frame], ceiling, plan.n_formants)
            found[rival, batch.start + frame, : pairs.shape[1]] = pairs
    return Formants(found[..., 0].reshape(*shape, -1), found[..., 1].reshape(*shape, -1))


def _burg(spectrum: NDArray[np.complex64], ceiling: float, n_formants: float) -> Floats:
    """Praat's (frequency, bandwidth) pairs for the middle of each excerpt: (frames, formants, 2)."""
    bins = round(ceiling / CEILING_STEP)
    rate = 2 * bins * CEILING_STEP
    # A frame is a little longer than the window, so that Praat fits exactly one window into each.
    half = int(WINDOW * rate) + 2
    # As in Praat, the middle of the frame falls halfway between two samples.
    frames = fft.irfft(_advance(spectrum[:, : bins + 1], 0.5))[:, bins - half : bins + half]
    formant = parselmouth.Sound(frames.astype(np.float64).ravel(), rate).to_formant_burg(
        time_step=2 * half / rate,
        max_number_of_formants=n_formants,
        maximum_formant=rate / 2,
        window_length=WINDOW,
        pre_emphasis_from=PRE_EMPHASIS,
    )
    table = call(formant, "Down to Table", False, False, 6, False, 3, False, 2, True)
    return call(table, "Down to Matrix").values.reshape(len(frames), -1, 2)
