"""Long-term formants: the formants of all clearly voiced, vowel-like speech, with no marks needed."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from voxlib.acoustics.ceilings import speaker_ceiling, usable_ceiling
from voxlib.acoustics.excerpts import STEP
from voxlib.acoustics.formants import analyse, batches, bins_between, plan_for, spectra_at
from voxlib.acoustics.pitch import PitchTrack
from voxlib.acoustics.settings import AcousticSettings
from voxlib.recordings.model import Speech

#: Every second pitch frame is analysed, so every 20 ms: nearer windows would mostly hold the same samples.
_EVERY = 2
#: The least harmonics-to-noise ratio of a clearly voiced frame, in dB.
_CLEAR = 3.0
#: Vowels are loud between these frequencies in Hz, where nasals and voiced stops are weak.
_VOWEL_BAND = (400.0, 3000.0)
#: A vowel-like frame is at most this many dB below the loud frames (the 90th percentile) in that range.
_BELOW_LOUD = 15.0


def long_term_formants(speech: Speech, pitch: PitchTrack, settings: AcousticSettings) -> pd.DataFrame:
    """`time`, then `f1` to `f4` and `b1` to `b3` in Hz, under one ceiling for the whole recording.

    Each row has F1 to F3. F4 is NaN where Praat finds none, and always in the telephone band.
    """
    times, plan = _vowel_like(speech, pitch), plan_for(speech)
    if settings.formant_ceiling:
        ceiling = usable_ceiling(settings.formant_ceiling, speech.band, plan)
    else:
        steady = np.flatnonzero(times[2:] - times[:-2] < 2.5 * _EVERY * STEP)
        ceiling = speaker_ceiling(speech, times[steady[:, None] + np.arange(3)], plan)
    formants = analyse(speech, times, ceiling, plan).within(plan)
    found = np.isfinite(formants.frequency[:, :3]).all(axis=1)
    return pd.DataFrame(
        np.column_stack([times, formants.frequency[:, :4], formants.bandwidth[:, :3]])[found],
        columns=["time", "f1", "f2", "f3", "f4", "b1", "b2", "b3"],
    )


def _vowel_like(speech: Speech, pitch: PitchTrack) -> NDArray[np.float64]:
    """The times of frames that are clearly voiced, lie between voiced frames and are as loud as vowels."""
    voiced = np.pad(np.isfinite(pitch.f0), 1)
    times = pitch.time[::_EVERY][(voiced[:-2] & voiced[2:] & (pitch.clearness >= _CLEAR))[::_EVERY]]
    if not len(times):
        return times
    power = np.empty(len(times))
    for batch in batches(len(times)):
        power[batch] = spectra_at(speech, times[batch])[:, bins_between(*_VOWEL_BAND)].sum(axis=1)
    return times[power > np.percentile(power, 90) * 10 ** (-_BELOW_LOUD / 10)]
