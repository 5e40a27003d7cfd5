"""Each frame's possible values of F0, by Praat's autocorrelation or by SIVE's of the spectrum."""

from dataclasses import dataclass

import numpy as np
import parselmouth
import soxr
from numpy.typing import NDArray

from voxlib.acoustics.excerpts import chunks, excerpt, frames_at, inside
from voxlib.recordings.model import Speech

Floats = NDArray[np.float64]

#: F0 is sought at this sampling rate. Above half of it a voice holds little periodicity and much noise.
RATE = 4000
#: The most candidates that a frame has, as in Praat once "unvoiced" is taken from its 15.
MOST = 14


@dataclass(frozen=True)
class Candidates:
    """`frequency` (Hz) and `strength` (0 to 1) are (frames, MOST), NaN where a frame has fewer.

    `peak` is each frame's largest amplitude, in the units of the samples; 0 outside the spans.
    """

    frequency: Floats
    strength: Floats
    peak: Floats


def find_candidates(speech: Speech, time: Floats, step: float, floor: float, method: str) -> Candidates:
    """The candidates from `floor` Hz upwards at times that lie `step` seconds apart."""
    frequency, strength = np.full((2, len(time), MOST), np.nan)
    peak = np.zeros(len(time))
    spoken = inside(speech, time)
    rows = np.flatnonzero(spoken)
    for chunk in chunks(time[rows]):
        part = slice(rows[chunk][0], rows[chunk][-1] + 1)
        found = (_praat if method == "praat" else _spectral)(speech, time[part], step, floor)
        count = min(found.frequency.shape[1], MOST)
        frequency[part, :count], strength[part, :count] = (
            found.frequency[:, :count],
            found.strength[:, :count],
        )
        peak[part] = found.peak
    frequency[~spoken], strength[~spoken], peak[~spoken] = np.nan, np.nan, 0
    return Candidates(frequency, strength, peak)


def _praat(speech: Speech, time: Floats, step: float, floor: float) -> Candidates:
    # Praat centres as many windows of three periods as fit, so this margin puts them on our times.
    margin = np.ceil((1.5 / floor + step / 8) * RATE) / RATE
    samples = soxr.resample(excerpt(speech, time[0] - margin, time[-1] + margin), speech.rate, RATE)
    sound = parselmouth.Sound(samples.astype(np.float64), RATE)
    pitch = sound.to_pitch_ac(step, floor, MOST + 1, pitch_ceiling=MOST * floor)
    found = pitch.to_array().T
    voiced = found["frequency"] > 0
    order = np.argsort(~voiced, axis=1, kind="stable")
    frequency, strength = (
        np.take_along_axis(np.where(voiced, found[name], np.nan), order, axis=1)
        for name in ("frequency", "strength")
    )
    intensity = np.array([frame.intensity for frame in pitch])
    return Candidates(frequency, strength, intensity * np.abs(samples - samples.mean()).max())


def _spectral(speech: Speech, time: Floats, step: float, floor: float) -> Candidates:
    raise NotImplementedError
