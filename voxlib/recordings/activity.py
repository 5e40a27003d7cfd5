"""Where in a recording there is speech.

Everything is judged from 300 to 3400 Hz and relative to the recording's own levels, so that neither the
gain nor a telephone changes the answer.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from voxlib.recordings.model import TELEPHONE, Speech
from voxlib.recordings.spans import Spans, intersect, merge
from voxlib.recordings.spectra import decibels, power_spectra

WINDOW, HOP = 0.032, 0.02
#: The width in Hz of the strips of `Frames.strips`.
STRIP = 250
#: Pauses up to this many seconds belong to the speech around them, as stop closures do.
_PAUSE = 0.3
_SHORTEST = 0.06
#: Frames this many dB below the loudest are digital silence, and say nothing of the noise.
_SILENT = 100.0
#: Levels within this many dB of each other are steady.
_STEADY = 5.0
#: The dB by which speech stands above the noise: the least over even noise, the most over babble.
_MARGINS = (3.5, 7.5)
#: Speech reaches this many dB below its own loud frames.
_DEPTH = 28.0
#: The seconds over which the noise is taken to be steady.
_NOISE_SPAN = 30.0
#: No one holds a level within `_STEADY` dB, or the same partials, for longer than this in speaking.
_HELD = 3.0
_LAG = 6


@dataclass(frozen=True)
class Frames:
    """What is kept of each frame. Every array has one row per frame."""

    times: NDArray[np.float64]
    #: The power in strips of `STRIP` Hz from 0 Hz up, without the two lowest bins.
    strips: NDArray[np.float32]
    #: The power from 300 to 3400 Hz, in dB.
    level: NDArray[np.float64]
    #: Whether one or two sinusoids hold nearly all of that power.
    tonal: NDArray[np.bool_]
    #: The correlation of the spectrum's fine structure with that of `_LAG` frames before.
    sustain: NDArray[np.float32]

    @property
    def audible(self) -> NDArray[np.bool_]:
        return self.level > -_SILENT


def analyse(speech: Speech) -> Frames:
    width = round(STRIP * WINDOW)
    count = speech.rate // 2 // STRIP
    none = np.zeros(0, np.float32)
    parts = [(np.zeros(0), none.reshape(0, count), none, np.zeros(0, bool), none)]
    for times, power in power_spectra(speech, window=WINDOW, hop=HOP):
        power[:, :2] = 0
        band = power[:, round(TELEPHONE.low * WINDOW) : round(TELEPHONE.high * WINDOW)]
        strips = power[:, :-1].reshape(len(power), count, width) @ np.ones(width, np.float32)
        parts.append((times, strips, band.sum(axis=1), _tonal(band), _sustain(band)))
    times, strips, level, tonal, sustain = (np.concatenate(column) for column in zip(*parts, strict=True))
    return Frames(times, strips, decibels(level), tonal, sustain)


def _tonal(band: NDArray[np.float32]) -> NDArray[np.bool_]:
    rest, rows = band.copy(), np.arange(len(band))[:, None]
    for _ in range(2):
        rest[rows, np.clip(rest.argmax(axis=1)[:, None] + np.arange(-2, 3), 0, band.shape[1] - 1)] = 0
    return np.asarray(rest.sum(axis=1) < 0.003 * band.sum(axis=1))


def _sustain(band: NDArray[np.float32]) -> NDArray[np.float32]:
    logs = np.log(band + 1e-5 * band.max(axis=1, keepdims=True) + 1e-30)
    fine = 2 * logs[:, 2:-2] - logs[:, :-4] - logs[:, 4:]
    fine /= np.sqrt(np.einsum("ij,ij->i", fine, fine))[:, None] + 1e-6
    sustain = np.zeros(len(band), np.float32)
    sustain[_LAG:] = np.einsum("ij,ij->i", fine[_LAG:], fine[:-_LAG])
    return sustain


def speech_in(frames: Frames, within: Spans) -> Spans:
    """The stretches of speech among the frames, inside the spans `within`."""
    times = frames.times[_loud(frames) & ~_held_notes(frames)]
    runs = merge(np.column_stack([times - HOP / 2, times + HOP / 2]), gap=HOP / 2)
    stretches = merge(runs[runs[:, 1] - runs[:, 0] > _SHORTEST - HOP / 2], gap=_PAUSE + HOP / 2)
    parts = np.searchsorted(frames.times, stretches)
    spoken = np.array([_is_speech(frames, slice(first, last)) for first, last in parts], dtype=bool)
    return intersect(merge(stretches[spoken] + [-HOP, HOP]), within)


def _loud(frames: Frames) -> NDArray[np.bool_]:
    audible = frames.audible
    if not audible.any():
        return audible
    levels = frames.level[audible]
    blocks = np.array_split(levels, max(1, round(len(levels) * HOP / _NOISE_SPAN)))
    percentiles = [np.percentile(block, [2, 10]) for block in blocks]
    lowest, noise = np.repeat(percentiles, [len(block) for block in blocks], axis=0).T
    raised = levels[levels > noise + _STEADY]
    if len(raised) * HOP < _SHORTEST:  # One level throughout: it stands out only from digital silence.
        return audible & (not audible.all())
    top = np.percentile(raised, 90)
    loud = audible.copy()
    loud[audible] = levels > np.maximum(top - _DEPTH, noise + np.clip(3 * (noise - lowest), *_MARGINS))
    return loud


def _held_notes(frames: Frames) -> NDArray[np.bool_]:
    """Whether each frame lies in `_HELD` seconds of music: partials that stay put, and no pause."""
    size = round(_HELD / HOP)
    count = len(frames.times) // size
    if not count:
        return np.zeros(len(frames.times), dtype=bool)
    level, sustain = (
        values[: count * size].reshape(count, size) for values in (frames.level, frames.sustain)
    )
    low, high = np.percentile(level, [5, 95], axis=1)
    held = (np.greater(np.median(sustain, axis=1), 0.6)) & (high - low < _DEPTH)
    return np.asarray(held[np.minimum(np.arange(len(frames.times)) // size, count - 1)])


def _is_speech(frames: Frames, part: slice) -> bool:
    """Whether a loud stretch is neither a tone nor steady noise."""
    levels = frames.level[part]
    low, middle, high = np.percentile(levels, [10, 50, 90])
    tone = frames.tonal[part][levels >= middle].mean() > 0.8
    return not tone and bool(len(levels) * HOP <= _HELD or high - low > _STEADY)
