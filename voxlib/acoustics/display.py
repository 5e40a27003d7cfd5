"""What the display of a recording shows: its long-term spectrum, and the stretch with the most voicing."""

import numpy as np

from validation.arrays import Floats
from voxlib.acoustics.analysis import Analysis
from voxlib.acoustics.excerpts import STEP
from voxlib.recordings.spans import contains
from voxlib.recordings.spectra import decibels, power_spectra

#: The seconds shown of each recording.
SHOWN = 2.5
_SPECTRUM_WINDOW = 0.016


def long_term_spectrum(analysis: Analysis) -> tuple[Floats, Floats]:
    """Frequencies in Hz within the band, and the speech's mean power at each in dB below the peak."""
    speech = analysis.speech
    hertz = np.fft.rfftfreq(round(_SPECTRUM_WINDOW * speech.rate), 1 / speech.rate)
    total, spoken = np.zeros(len(hertz)), speech.spoken
    for times, power in power_spectra(speech, window=_SPECTRUM_WINDOW, hop=_SPECTRUM_WINDOW / 2):
        total += power[contains(spoken, times)].sum(axis=0)
    # Nearer to half the sampling rate, the spectrum is the resampler's and not the recording's.
    kept = (hertz > speech.band.low) & (hertz < min(speech.band.high, 0.47 * speech.rate))
    return hertz[kept].astype(np.float64), decibels(total[kept])


def shown_stretch(analysis: Analysis) -> tuple[float, float]:
    """The start and end of the `SHOWN` seconds with the most voiced frames."""
    pitch, speech = analysis.pitch, analysis.speech
    count = round(SHOWN / STEP)
    if len(pitch.time) <= count:
        return speech.offset, speech.offset + max(len(pitch.time), 1) * STEP
    # Where nothing is voiced, show at least something that lies in the spans.
    sums = np.cumsum(np.isfinite(pitch.f0) * count + contains(speech.spans, pitch.time))
    start = float(pitch.time[np.argmax(sums[count:] - sums[:-count])])
    return start, start + SHOWN
