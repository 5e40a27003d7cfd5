"""Reasons to look at a vowel's measurements before relying on them. A flag excludes nothing."""

import numpy as np
from numpy.typing import NDArray

from validation.arrays import Bools, Floats
from voxlib.acoustics.ceilings import vowel_medians
from voxlib.acoustics.pitch import PitchTrack

#: The flags that concern the formants rather than the pitch.
FORMANT_FLAGS = ("outlier", "tracks cross", "missing formant")

#: F1 to F3 in Hz, with room for men, women and children.
_LOWEST, _HIGHEST = np.log([150, 450, 1200]), np.log([1400, 3700, 4600])
#: An outlier lies this many robust standard deviations, and this log ratio, from its vowel's median.
_OUTLIER_DEVIATIONS, _OUTLIER_RATIO = 3.5, np.log(1.2)
_DEVIATIONS_PER_MAD = 1.4826
_CROSSING_JUMP = np.log(1.2)
#: In octaves.
_OCTAVE_JUMP, _CREAK_BELOW, _CREAK_BEND = 0.75, 0.75, 0.15


def formant_flags(tracks: Floats, vowels: NDArray[np.object_]) -> dict[str, Bools]:
    """The tokens that each flag marks, from `tracks` (tokens, points, 5) and names ("" if unknown)."""
    logs = np.log(tracks)
    middle = logs[:, logs.shape[1] // 2, :3]
    away = np.abs(middle - vowel_medians(middle, vowels))
    usual = vowel_medians(away, vowels)
    limit = np.maximum(_OUTLIER_DEVIATIONS * _DEVIATIONS_PER_MAD * usual, _OUTLIER_RATIO)
    outlier = ((away > limit) | (middle < _LOWEST) | (middle > _HIGHEST)).any(axis=1)
    marks = outlier, _crossing(logs[:, 2:-2]), np.isnan(middle).any(axis=1)
    return dict(zip(FORMANT_FLAGS, np.array(marks), strict=True))


def _crossing(logs: Floats) -> Bools:
    """Praat numbers formants from the bottom, so a crossing shows as a jump on to the next track."""
    crossed = np.zeros(len(logs), bool)
    for before, after in ((logs[:, :-1], logs[:, 1:]), (logs[:, 1:], logs[:, :-1])):
        jump = after[..., :3] - before[..., :3]
        to_next = np.abs(after[..., :3] - before[..., 1:4])
        crossed |= ((jump > _CROSSING_JUMP) & (to_next < jump / 2)).any(axis=(1, 2))
    return crossed


def pitch_flags(pitch: PitchTrack, starts: Floats, ends: Floats) -> dict[str, Bools]:
    """The tokens that each flag marks, from the pitch frames between each start and end in seconds."""
    flags = {name: np.zeros(len(starts), bool) for name in ("creak", "octave jump", "unvoiced")}
    octaves = np.log2(pitch.f0)
    if np.isfinite(octaves).any():
        octaves -= np.nanmedian(octaves)
    for token, (first, last) in enumerate(np.searchsorted(pitch.time, np.column_stack([starts, ends]))):
        own = octaves[first:last]
        voiced = own[np.isfinite(own)]
        if not len(voiced):
            flags["unvoiced"][token] = True
            continue
        level = voiced.mean()
        jumps = (np.abs(np.diff(voiced)) > _OCTAVE_JUMP).any()
        irregular = not jumps and (np.abs(np.diff(own, 2)) > _CREAK_BEND).any()
        flags["octave jump"][token] = jumps or level > 1
        flags["creak"][token] = irregular or level < -_CREAK_BELOW
    return flags
