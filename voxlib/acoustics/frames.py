"""The 36 parameters of each 25 ms frame of a vowel, after SIVE."""

import numpy as np
from scipy import fft

from validation.arrays import Floats, Ints
from voxlib.acoustics import lpc
from voxlib.acoustics.formants import PRE_EMPHASIS, Formants, batches, windows
from voxlib.recordings.model import Speech

#: The length of a frame and the step between frames, in seconds.
FRAME = 0.025

_RATIOS = ((2, 1), (3, 2), (4, 3), (5, 4), (3, 1))
_LSF_ORDER = 10
#: A formant's amplitude is sought within this many Hz of it.
_REACH = 150.0

PARAMETERS = (
    *(f"f{number}" for number in range(1, 6)),
    *(f"b{number}" for number in range(1, 5)),
    *(f"f{upper}_f{lower}" for upper, lower in _RATIOS),
    *(f"a{number}_a1" for number in range(2, 5)),
    *(f"lsf{number}" for number in range(1, _LSF_ORDER + 1)),
    *(f"gap{number}" for number in range(1, _LSF_ORDER)),
)


def frame_times(starts: Floats, ends: Floats) -> tuple[Ints, Floats]:
    """As many whole frames as fit in each interval, centred in it: each frame's interval and its middle."""
    counts = np.floor((ends - starts) / FRAME + 1e-6).astype(np.intp)
    interval = np.repeat(np.arange(len(counts)), counts)
    place = np.arange(len(interval)) - (np.cumsum(counts) - counts)[interval]
    return interval, ((starts + ends) / 2)[interval] + (place - (counts[interval] - 1) / 2) * FRAME


def frame_parameters(speech: Speech, times: Floats, formants: Formants) -> Floats:
    """`PARAMETERS` for the frames centred on `times`, whose formants are given: (frames, 36).

    Amplitude differences are in dB and ratios have no unit. The rest is in Hz.
    """
    frequency = formants.frequency
    level = np.empty((len(times), 4))
    lsf = np.empty((len(times), _LSF_ORDER))
    for batch in batches(len(times)):
        frames = windows(speech, times[batch], FRAME).astype(np.float64)
        level[batch] = _levels(frames, frequency[batch, :4], speech.rate)
        lsf[batch] = _line_spectrum(frames, speech.rate)
    ratios = [frequency[:, upper - 1] / frequency[:, lower - 1] for upper, lower in _RATIOS]
    above_first = level[:, 1:] - level[:, :1]
    return np.column_stack([frequency, formants.bandwidth[:, :4], *ratios, above_first, lsf, np.diff(lsf)])


def _levels(frames: Floats, frequency: Floats, rate: int) -> Floats:
    """The level in dB of the strongest component near each formant: (frames, formants)."""
    size = round(4 * FRAME * rate)
    spectrum = np.abs(fft.rfft(frames * np.hamming(frames.shape[1]), size))
    reach = round(_REACH * size / rate)
    centres = np.rint(np.nan_to_num(frequency) * size / rate).astype(int)
    bins = np.clip(centres[..., None] + np.arange(-reach, reach + 1), 0, size // 2)
    peak = np.take_along_axis(spectrum[:, None], bins, axis=2).max(axis=2)
    return 20 * np.log10(np.where(np.isfinite(frequency) & (peak > 0), peak, np.nan))


def _line_spectrum(frames: Floats, rate: int) -> Floats:
    """The line spectral frequencies in Hz of each pre-emphasised frame. NaN for digital silence."""
    emphasised = frames[:, 1:] - np.exp(-2 * np.pi * PRE_EMPHASIS / rate) * frames[:, :-1]
    correlation = lpc.autocorrelation(emphasised * np.hamming(emphasised.shape[1]), _LSF_ORDER)
    lsf = lpc.line_spectral_frequencies(lpc.levinson(correlation)[0], rate)
    return np.where(correlation[:, :1] > 0, lsf, np.nan)
