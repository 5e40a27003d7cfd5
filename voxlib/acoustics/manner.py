"""How speech moves in time. This tells conversation from reading, and says little about who speaks."""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from validation.arrays import Floats

#: In frames of 10 ms: about a transition between sounds, a sound, a syllable and a short phrase.
_LAGS = (4, 10, 25, 64)
#: Each stretch of about this many frames loses its own mean, so that a recording's length does not matter.
_STRETCH = 1000
#: The first coefficient of each group: the loudness, the broad shape of the spectrum, and its detail.
_GROUPS = (0, 1, 6, None)


def cepstral_manner(frames: NDArray[Any]) -> Floats:
    """Measure consecutive frames of cepstra, in which the static coefficients are followed by their deltas.

    The result has six rows, and a column for each group of coefficients. The first four rows hold the
    autocorrelation at each lag, the fifth the log of the spread, and the last the log of the speed of change.
    """
    static, deltas = np.hsplit(frames.astype(np.float64), 2)
    stretches = [one - one.mean(axis=0) for one in np.array_split(static, round(len(static) / _STRETCH) or 1)]
    power = sum((one**2).sum(axis=0) for one in stretches) + 1e-12
    lagged = [sum((one[lag:] * one[:-lag]).sum(axis=0) for one in stretches) / power for lag in _LAGS]
    spread, speed = (np.log(one.std(axis=0) + 1e-9) for one in (static, deltas))
    measures = np.array([*lagged, spread, speed - spread])
    return np.column_stack([measures[:, first:last].mean(axis=1) for first, last in pairwise(_GROUPS)])
