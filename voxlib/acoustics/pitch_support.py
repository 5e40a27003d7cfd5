"""How well the spectrum bears out each candidate for F0, for speech in which the waveform misleads.

A telephone removes a low fundamental, and a room lifts single harmonics far above their neighbours. The
waveform then repeats at the strongest harmonic, which passes for F0. Its weaker neighbours tell the truth.
"""

import numpy as np
from scipy import fft
from scipy.ndimage import uniform_filter1d

from validation.arrays import Floats
from voxlib.acoustics.excerpts import chunks, frames_at
from voxlib.recordings.model import Singles, Speech
from voxlib.recordings.surroundings import measure_surroundings

#: The window in seconds, and the length to which it is padded.
_WINDOW, _PADDED = 0.056, 0.128
#: Harmonics are looked for between these frequencies in Hz, against the spectrum's running mean over so many.
_BOTTOM, _TOP, _ENVELOPE = 60.0, 1500.0, 500.0
#: The periods at which the support is computed lie one over this many seconds apart.
_LAG_RATE = 16000
#: Speech with the first `Surroundings.decay` in dB is in a room, and with the second it is dry.
_ROOM, _DRY = 11.0, 14.0


def blur_of(speech: Speech) -> float:
    """From 0 for dry speech in the wide band to 1 for speech on the telephone or in a room."""
    if speech.band.low:
        return 1.0
    return float(np.nan_to_num(np.interp(measure_surroundings(speech).decay, [_ROOM, _DRY], [1, 0])))


def harmonic_support(speech: Speech, time: Floats, frequency: Singles) -> Singles:
    """The correlation of each frame's flattened spectrum with a row of harmonics of each candidate.

    `frequency` and the result are (frames, candidates). Where there is no candidate, the support is 0.
    """
    support = np.zeros_like(frequency)
    found = np.flatnonzero(np.isfinite(frequency[:, 0]))
    taper = np.hanning(round(_WINDOW * speech.rate)).astype(np.float32)
    first, last = round(max(speech.band.low, _BOTTOM) * _PADDED), round(_TOP * _PADDED)
    points = round(_LAG_RATE * _PADDED)
    for chunk in chunks(time[found]):
        rows = found[chunk]
        spectra = fft.rfft(frames_at(speech, time[rows], len(taper)) * taper, round(_PADDED * speech.rate))
        amplitude = np.sqrt(np.abs(spectra[:, first:last]))
        ripple = amplitude - uniform_filter1d(amplitude, round(_ENVELOPE * _PADDED) + 1, axis=1)
        ripple /= np.linalg.norm(ripple, axis=1, keepdims=True) * np.sqrt((last - first) / 2) + 1e-20
        by_period = fft.rfft(np.pad(ripple, ((0, 0), (first, 0))), points).real
        periods = np.rint(np.nan_to_num(_LAG_RATE / frequency[rows])).astype(np.intp)
        support[rows] = np.where(periods > 0, np.take_along_axis(by_period, periods, axis=1), 0)
    return support
