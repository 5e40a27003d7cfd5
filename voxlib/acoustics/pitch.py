"""F0 and the three measures that SIVE derives from it, every 10 ms."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from voxlib.acoustics.excerpts import STEP, grid
from voxlib.acoustics.harmonics import harmonic_measures
from voxlib.acoustics.pitch_candidates import find_candidates
from voxlib.acoustics.pitch_path import best_path
from voxlib.acoustics.settings import AcousticSettings
from voxlib.recordings.model import Speech

Floats = NDArray[np.float64]

#: The names of a track's four measures.
MEASURES = ("f0", "highest_harmonic", "clearness", "timbre")


@dataclass(frozen=True)
class PitchTrack:
    """A value per 10 ms over the whole recording; NaN where unvoiced or outside the spans.

    Attributes:
        time: seconds on the file's timeline.
        f0: Hz.
        highest_harmonic: Hz.
        clearness: the harmonics-to-noise ratio in dB.
        timbre: the slope of the harmonics in dB per octave.
        floor: the lowest F0 that was sought, in Hz.
        ceiling: the highest.
    """

    time: Floats
    f0: Floats
    highest_harmonic: Floats
    clearness: Floats
    timbre: Floats
    floor: float
    ceiling: float


def track_pitch(speech: Speech, settings: AcousticSettings) -> PitchTrack:
    """Measure pitch within the spans."""
    time = grid(speech)
    floor, ceiling = settings.pitch_floor or 60.0, settings.pitch_ceiling or 600.0
    found = find_candidates(speech, time, STEP, floor, settings.pitch_method)
    penalty = np.where((found.frequency >= floor) & (found.frequency <= ceiling), 0, np.inf)
    f0 = best_path(found, penalty, found.peak.max(initial=0), STEP)
    highest, clearness, timbre = harmonic_measures(speech, time, f0)
    return PitchTrack(time, f0, highest, clearness, timbre, floor, ceiling)
