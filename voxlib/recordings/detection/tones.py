"""Finding beeps and key tones that are too short for the cues, also where they lie over speech.

A machine holds the frequency and the level of a sinusoid far more exactly than any voice does.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import binary_dilation, binary_opening

from validation.arrays import Bools
from voxlib.recordings.model import TELEPHONE

Reals = NDArray[np.floating]


#: The frequencies in Hz of a telephone keypad's rows and columns. A key sounds one of each.
_ROWS, _COLUMNS = np.array([697, 770, 852, 941]), np.array([1209, 1336, 1477, 1633])
#: The share by which they may be off, and the least share of the power that the two must hold together.
_KEY_TOLERANCE, _KEY_SHARE = 0.01, 0.5
#: From frame to frame, a tone's frequency moves by at most this many Hz, and its level by this many dB.
_DRIFT, _FADE = 1.0, 0.4
#: Any other tone holds this share of the power, in one or two sinusoids, for so many frames.
_SHARE, _FRAMES = 0.7, 4
#: A tone's onset and end are in this many frames more.
_EDGE = 2


def tones_in(power: Reals, spacing: float) -> tuple[Bools, Bools]:
    """Which of these consecutive spectra hold a key tone, and which hold any steady sinusoid.

    The spectra are of Hann-windowed frames, and their bins lie `spacing` Hz apart.
    """
    first = round(TELEPHONE.low / spacing)
    rest = power[:, first : round(TELEPHONE.high / spacing)] + np.float32(1e-30)
    whole = rest.sum(axis=1)
    bins, strength = np.array([_take_peak(rest), _take_peak(rest)]).transpose(1, 0, 2)
    order = np.argsort(bins, axis=0)
    hertz = (first + np.take_along_axis(bins, order, 0)) * spacing
    strength = np.take_along_axis(strength, order, 0)
    steady = (abs(np.diff(hertz)) < _DRIFT) & (abs(np.diff(10 * np.log10(strength))) < _FADE)
    share = strength[:, 1:] / whole[1:]
    on_keypad = _near(hertz[0, 1:], _ROWS) & _near(hertz[1, 1:], _COLUMNS)
    balanced = share.min(axis=0) > 0.15 * share.max(axis=0)
    key = (
        on_keypad
        & balanced
        & (share.sum(axis=0) > _KEY_SHARE)
        & (abs(np.diff(hertz)) < 4 * _DRIFT).all(axis=0)
    )
    held = _lasting((share * steady).sum(axis=0) > _SHARE, _FRAMES - 1)
    return _frames(key), _frames(held)


def _frames(steps: Bools) -> Bools:
    """The frames around the steps from one frame to the next."""
    return binary_dilation(np.r_[False, steps] | np.r_[steps, False], iterations=_EDGE)


def _take_peak(power: Reals) -> tuple[Reals, Reals]:
    """Remove each row's strongest peak. Returns its place in bins, between whole bins, and its power."""
    rows, top = np.arange(len(power))[:, None], power[:, 1:-1].argmax(axis=1) + 1
    lobe = np.clip(top[:, None] + np.arange(-2, 3), 0, power.shape[1] - 1)
    below, middle, above = np.sqrt(power[rows, lobe[:, 1:4]]).T
    strength = power[rows, lobe].sum(axis=1)
    power[rows, lobe] = 1e-30
    # For a Hann window, this ratio of three amplitudes gives a sinusoid's frequency exactly.
    return top + 2 * (above - below) / (below + 2 * middle + above), strength


def _near(hertz: Reals, wanted: NDArray[np.int_]) -> Bools:
    return np.asarray((abs(hertz[:, None] / wanted - 1) < _KEY_TOLERANCE).any(axis=1))


def _lasting(flags: Bools, count: int) -> Bools:
    return binary_opening(flags, np.ones(count, bool))
