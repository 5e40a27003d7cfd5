"""A recording's speech as one run of 10 ms frames without its pauses, cut into windows to compare."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import fft, ndimage

from validation.arrays import Bools, Floats, Ints
from voxlib.acoustics.cepstra import filter_bank
from voxlib.acoustics.excerpts import STEP, grid
from voxlib.acoustics.pitch import SURVEY_COST, SURVEY_RATE
from voxlib.acoustics.pitch_candidates import PitchSearch, find_candidates
from voxlib.acoustics.pitch_path import CEILING, best_path, merits
from voxlib.recordings.model import Singles, Speech
from voxlib.recordings.spans import contains

#: The shortest and the longest window, in frames.
_SHORTEST, _LONGEST = 80, 200
#: The number of filters from 60 to 7600 Hz, and the knee of their spacing in Hz.
_FILTERS, _KNEE = 78, 2000.0
#: The filters from about 250 to 3500 Hz, and those from about 4500 to 6000 Hz.
_TELEPHONE, _ABOVE = slice(4, 49), slice(58, 69)
#: A recording is a call if the latter are this many dB weaker than the former.
_EMPTY = 30.0
#: The cepstra that are kept of a call and of a wide band.
_CALL_CEPSTRA, _WIDE_CEPSTRA = slice(1, 40), slice(1, 54)
#: This percentage of the frames, the quietest, tell more of the noise than of the voice.
_QUIET = 15
#: The loud frames that a window needs for its mean to count in full.
_ENOUGH = 40
#: F0 is sought between these limits in Hz, in every fourth frame.
_LOWEST, _HIGHEST, _EVERY = 65.0, 500.0, 4


@dataclass(frozen=True)
class Talk:
    """Every array but `edges` has one row per frame.

    Attributes:
        times: seconds on the file's timeline.
        level: dB in the telephone band.
        cepstra: of unit length, on axes along which the frames of one window vary equally. Zero if quiet.
        edges: the first frame of each window, and then the number of frames.
        call: whether the recording has only the telephone band.
    """

    times: Floats
    level: Floats
    cepstra: Singles
    edges: Ints
    call: bool

    @cached_property
    def loud(self) -> Bools:
        return _loud(self.level)

    @property
    def steadiness(self) -> float:
        """The mean cosine between the cepstra of a loud frame and of the first that does not overlap it."""
        cepstra = self.cepstra[self.loud]
        return float(np.einsum("ij,ij->i", cepstra[3:], cepstra[:-3]).mean(dtype=np.float64))

    @property
    def dynamic_range(self) -> float:
        """The dB from the tenth to the ninetieth percentile of the level."""
        return float(np.percentile(self.level, 90) - np.percentile(self.level, 10))

    @property
    def window_seconds(self) -> Floats:
        return np.diff(self.edges) * STEP

    @property
    def window_loud_seconds(self) -> Floats:
        return np.add.reduceat(self.loud, self.edges[:-1], dtype=np.float64) * STEP

    @cached_property
    def window_levels(self) -> Floats:
        return self.per_window(self.level, 75)

    @cached_property
    def window_cepstra(self) -> Floats:
        """The mean of each window's loud frames."""
        counts = self.window_loud_seconds / STEP
        # A window with hardly any loud frames says little, and stays near the centre.
        return np.asarray(
            np.add.reduceat(self.cepstra, self.edges[:-1]) / np.maximum(counts, _ENOUGH)[:, None]
        )

    @property
    def pauses(self) -> Floats:
        """The seconds that were left out before each frame."""
        return _pauses(self.times)

    def per_window(self, values: Floats, percentile: float, *, least: int = 1) -> Floats:
        """A percentile of each window's finite values, or NaN if it has fewer than `least` of them."""
        parts = (part[np.isfinite(part)] for part in np.split(values, self.edges[1:-1]))
        return np.array([np.percentile(part, percentile) if len(part) >= least else np.nan for part in parts])


def talk_in(speech: Speech) -> Talk | None:
    """The frames in which someone speaks, or None if they would not fill two windows."""
    spoken = speech.spoken
    times, power = filter_bank(speech, spoken, window=0.025, filters=_FILTERS, knee=_KNEE)
    kept = contains(spoken, times)
    if kept.sum() <= _LONGEST:
        return None
    times, power = times[kept], power[kept]
    spectrum = power.mean(axis=0, dtype=np.float64)
    call = bool(spectrum[_ABOVE].mean() < spectrum[_TELEPHONE].mean() / 10 ** (_EMPTY / 10))
    level = 10 * np.log10(power[:, _TELEPHONE].sum(axis=1, dtype=np.float64))
    edges = _edges(times, level)
    band, coefficients = (_TELEPHONE, _CALL_CEPSTRA) if call else (slice(None), _WIDE_CEPSTRA)
    logs = np.log(power[:, band] / spectrum[band].astype(np.float32) + np.float32(1e-5))
    cepstra = fft.dct(logs, norm="ortho", overwrite_x=True)[:, coefficients]
    return Talk(times, level, _whitened(cepstra, level, edges), edges, call)


def window_pitch(speech: Speech, talk: Talk) -> Floats:
    """Each window's median F0 in octaves above 1 Hz, or NaN if too little of it is voiced."""
    times = grid(speech)[::_EVERY]
    found = find_candidates(speech, times, PitchSearch("praat", _LOWEST, _EVERY * STEP, SURVEY_RATE))
    merit = merits(found, _LOWEST, _HIGHEST) + SURVEY_COST * np.nan_to_num(np.log2(found.frequency / CEILING))
    octaves = np.log2(best_path(found.frequency, merit, _EVERY * STEP))
    nearest = np.searchsorted((times[1:] + times[:-1] + STEP) / 2, talk.times)
    return talk.per_window(np.where(talk.loud, octaves[nearest], np.nan), 50, least=3 * _EVERY)


def _loud(level: Floats) -> Bools:
    return np.asarray(level >= np.percentile(level, _QUIET))


def _pauses(times: Floats) -> Floats:
    return np.round(np.diff(times, prepend=times[0] - STEP) - STEP, 2)


def _edges(times: Floats, level: Floats) -> Ints:
    """End each window at its longest pause, or else where it is quietest, because turns change there."""
    cost = ndimage.uniform_filter1d(level, 10) - 100 * _pauses(times)
    edges = [0]
    while len(times) - edges[-1] > _LONGEST:
        first, last = edges[-1] + _SHORTEST, min(edges[-1] + _LONGEST, len(times) - _SHORTEST)
        edges.append(first + int(cost[first:last].argmin()))
    return np.array([*edges, len(times)])


def _whitened(cepstra: Singles, level: Floats, edges: Ints) -> Singles:
    """Take out what goes with the level, and shrink what varies from one sound of a window to the next."""
    loud = _loud(level)
    window = np.repeat(np.arange(len(edges) - 1), np.diff(edges))[loud]
    _, firsts, counts = np.unique(window, return_index=True, return_counts=True)
    raised = ((level[loud] - level[loud].mean()) / 10).astype(np.float32)
    columns = np.column_stack([raised, raised**2, cepstra[loud]])
    columns -= columns.mean(axis=0, dtype=np.float64)
    within = columns - np.repeat(
        np.add.reduceat(columns, firsts) / counts[:, None].astype(np.float32), counts, axis=0
    )
    scatter = (within.T @ within).astype(np.float64) / len(within)
    slopes = np.linalg.solve(scatter[:2, :2] + 1e-6 * np.eye(2), scatter[:2, 2:])
    variances, axes = np.linalg.eigh(scatter[2:, 2:] - scatter[2:, :2] @ slopes)
    axes /= np.sqrt(variances + 1e-3 * variances.mean() + 1e-6)
    turned = columns @ np.vstack([-slopes @ axes, axes]).astype(np.float32)
    whitened = np.zeros(cepstra.shape, np.float32)
    whitened[loud] = turned / (np.linalg.norm(turned, axis=1, keepdims=True) + np.float32(1e-9))
    return whitened
