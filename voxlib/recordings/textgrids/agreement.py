"""Whether a TextGrid's marks fit the sound, as those of another recording or a shifted grid do not.

A vowel is louder than the sounds beside it. The fit of the marks is how much louder, in standard deviations
of what the same marks give at other shifts. A poor fit alone proves nothing, since noise can hide any vowel.
So a grid is refused only if it fits well elsewhere, or if its vowels lie in pauses, which noise cannot cause.
"""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from validation.arrays import Bools, Floats, Ints
from validation.errors import InputError
from voxlib.recordings.model import Speech
from voxlib.recordings.spans import contains, merge
from voxlib.recordings.spectra import power_spectra
from voxlib.recordings.textgrids.marks import Marks

WINDOW, HOP = 0.02, 0.01
#: (low, high, weight) of the bands whose levels make the loudness. The edges are in Hz.
BANDS = ((250, 1000, 0.8), (1000, 3000, 0.2))
#: A shift of up to this many seconds is no fault. Programs differ by 0.13 s on where an MP3 begins.
TOLERANCE = 0.15
#: The largest shift that is looked for, in seconds.
FURTHEST = 5.0
#: The seconds of sound around a frame with which its loudness is compared: about one syllable.
_AROUND = 0.21
#: A mark weighs more the longer it is, up to this many seconds.
_LONG = 0.12
#: A fit that chance hardly ever gives at any shift, for the whole grid and for one of its parts.
_CLEAR, _CLEAR_IN_PART = 5.0, 5.5
#: A shift has to make the marks louder by this many dB, on average.
_LOUDER = 2.5
#: Fewer vowels than this are never evidence against a grid.
_FEWEST = 3
#: Fewer marks than this may all be in the steady part of long vowels, whose onsets are louder.
_MANY = 20
#: The number of marks in each part that is judged by itself.
_PART = 50
#: Vowels that fit exceed one of these: the first as a whole, or the second times the root of their number.
_POOR, _POOR_EACH = 4.0, 0.6
#: A pause lies in the lowest quarter of the range of loudness, and within this many dB of its floor.
_PAUSE = 12.0
#: A vowel shorter than this many seconds may be devoiced or swallowed, and then looks like a pause.
_BRIEF = 0.07
#: A sound whose loudness ranges over fewer dB than this has no pauses that can be told.
_LEAST_RANGE = 15.0

_SHIFTS = np.arange(-round(FURTHEST / HOP), round(FURTHEST / HOP) + 1)
_TOLERATED = np.abs(_SHIFTS) <= round(TOLERANCE / HOP)

#: Rows of (first frame, frame after the last), one for each mark.
Frames = Ints


@dataclass(frozen=True)
class Misfit:
    """How marks fail to fit their sound. Times are in seconds."""

    #: How much later than the marks the sounds are, or None if no shift makes them fit.
    shift: float | None
    #: The stretch of the marks that does not fit, or None if it is all of them.
    part: tuple[float, float] | None = None


def check_agreement(speech: Speech, marks: Marks, audio: Path) -> None:
    """Refuse a TextGrid whose vowels are clearly not where the audio has them. Other marks are not judged.

    Args:
        speech: the audio as it was decoded, with nothing silenced.

    Raises:
        InputError: the grid is shifted, or belongs to another recording.
    """
    misfit = find_misfit(speech, marks)
    if misfit is None:
        return
    fault = f"{marks.textgrid}: does not fit its audio, {audio}."
    if misfit.shift is None:
        raise InputError(
            f"{fault} Its vowels do not lie on the vowels of the sound, and several lie in pauses. Open both "
            "in Praat, and check that the TextGrid was made for this recording and this channel."
        )
    side = "before" if misfit.shift > 0 else "after"
    where = "From {:.1f} to {:.1f} s its".format(*misfit.part) if misfit.part else "Its"
    raise InputError(
        f"{fault} {where} marks lie {abs(misfit.shift):.2f} s {side} the sounds that they belong to. Use the "
        "copy of the audio on which the TextGrid was made, or open both in Praat and move the marks."
    )


def find_misfit(speech: Speech, marks: Marks) -> Misfit | None:
    """How the marks fail to fit the sound, or None if they fit or if that cannot be told."""
    times = np.array([(vowel.start, vowel.end) for vowel in marks.vowels if not vowel.excluded])
    if len(times) < _FEWEST:
        return None
    start = max(speech.offset, times.min() - FURTHEST - 1)
    loudness = _loudness(speech, start, times.max() + FURTHEST + 1)
    if len(loudness) * HOP < 1:
        return None
    frames = np.round((times - start - (WINDOW - HOP) / 2) / HOP).astype(int).clip(0, len(loudness) - 1)
    frames[:, 1] = np.maximum(frames[:, 1], frames[:, 0] + 1)

    parts = np.array_split(np.arange(len(frames)), max(2, len(frames) // _PART))
    running = np.r_[0.0, np.cumsum(_prominence(loudness))]
    sums, variances = zip(*(_at_every_shift(running, frames[part]) for part in parts), strict=True)
    fit = np.sum(sums, axis=0) / np.sqrt(sum(variances))
    in_pauses = _in_pauses(loudness, frames + _best(fit, _TOLERATED))
    if (len(frames) >= _MANY or in_pauses) and (shift := _better_shift(fit, loudness, frames, _CLEAR)):
        return Misfit(shift)
    for part, summed, variance in zip(parts, sums, variances, strict=True):
        shift = _better_shift(summed / np.sqrt(variance), loudness, frames[part], _CLEAR_IN_PART)
        if shift and len(part) >= _MANY:
            return Misfit(shift, (times[part[0], 0], times[part[-1], 1]))
    poor = fit[_TOLERATED].max() < min(_POOR, _POOR_EACH * np.sqrt(len(frames)))
    return Misfit(None) if poor and in_pauses else None


def _loudness(speech: Speech, start: float, end: float) -> Floats:
    """The level in dB of each frame from `start` to `end`, in the range of the first formants."""
    bands = [slice(round(low * WINDOW), round(high * WINDOW)) for low, high, _ in BANDS]
    spectra = power_spectra(replace(speech, spans=merge([(start, end)])), window=WINDOW, hop=HOP)
    blocks = [np.column_stack([power[:, band].sum(axis=1) for band in bands]) for _, power in spectra]
    power = np.vstack([np.zeros((0, len(bands))), *blocks])
    return 10 * np.log10(power + 1e-9 * power.max(initial=1e-20)) @ np.array([band[2] for band in BANDS])


def _smoothed(curve: Floats, seconds: float) -> Floats:
    half = round(seconds / HOP) // 2
    return np.convolve(np.pad(curve, half, mode="edge"), np.full(2 * half + 1, 1 / (2 * half + 1)), "valid")


def _prominence(loudness: Floats) -> Floats:
    """How much louder each frame is than its neighbours, scaled so that a bang counts as one syllable."""
    above = loudness - _smoothed(loudness, _AROUND)
    return np.asarray(above / np.sqrt(_smoothed(above**2, 2 * _AROUND) + 3.0**2))


def _at_every_shift(running: Floats, frames: Frames) -> tuple[Floats, float]:
    """The marks' summed prominence at each of `_SHIFTS`, less its mean, and its variance by chance."""
    first, last = (running.take(edge[:, None] + _SHIFTS, mode="clip") for edge in frames.T)
    lengths = np.diff(frames)
    each = (last - first) / lengths * np.minimum(lengths * HOP / _LONG, 1) ** 0.7
    # Shifts that take a mark out of the sound say nothing of chance.
    inside = (frames[:, :1] + _SHIFTS >= 0) & (frames[:, 1:] + _SHIFTS < len(running))
    each = (each - each.mean(axis=1, where=inside, keepdims=True)) * inside
    return each.sum(axis=0), float(each.var(axis=1, where=inside).sum()) + 1e-9


def _best(fit: Floats, allowed: Bools) -> int:
    """The allowed shift, in frames, at which the fit is best."""
    return int(_SHIFTS[allowed][fit[allowed].argmax()])


def _better_shift(fit: Floats, loudness: Floats, frames: Frames, clear: float) -> float | None:
    """The shift in seconds at which the marks fit clearly, and twice as well as where they are."""
    if fit.max() < max(clear, 2 * fit[_TOLERATED].max()):
        return None
    near, far = _best(fit, _TOLERATED), _best(fit, ~_TOLERATED)
    middles = frames.sum(axis=1) // 2
    here, there = (loudness.take(middles + shift, mode="clip").mean() for shift in (near, far))
    return far * HOP if there - here >= _LOUDER else None


def _in_pauses(loudness: Floats, frames: Frames) -> bool:
    """Whether several vowels lie in pauses, and nearly half as many as would by chance."""
    around = contains(merge(frames + np.array([-2, 2]) / HOP), np.arange(len(loudness)))
    floor, top = np.percentile(loudness[around], [5, 95])
    loudest = np.lib.stride_tricks.sliding_window_view(np.pad(loudness, 2, mode="edge"), 5).max(axis=1)
    paused = loudest < floor + min((top - floor) / 4, _PAUSE)
    frames = frames[frames[:, 1] - frames[:, 0] >= round(_BRIEF / HOP)]
    count = paused.take(frames.sum(axis=1) // 2, mode="clip").sum()
    by_chance = paused[around].mean() * len(frames)
    return bool(top - floor >= _LEAST_RANGE and count >= max(_FEWEST, 0.4 * by_chance))
