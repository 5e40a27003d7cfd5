"""Whether a voice lies so far outside the population that its LR would be an extrapolation.

Two voices that are both unlike everyone in the population look like each other, whoever spoke.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from voxlib.systems.protocol import Floats, Sample, System

#: A recording of this strangeness gets no LR.
OUTSIDE = 4.5
#: A pair is at the population's edge if both recordings pass the first strangeness, or one the second.
_BOTH_AT_EDGE, _ONE_AT_EDGE = 2.0, 3.0
#: The greatest log10 LR at the edge, where only a handful of the population's speakers lie.
EDGE_LIMIT = math.log10(5)
#: The root mean square of a texture's deviations, in standard deviations, beyond which it is not speech.
_NOT_SPEECH = 4.5
#: Turns a median absolute deviation into a normal distribution's standard deviation.
_NORMAL = 1.4826
_FEWEST = 10


@dataclass(frozen=True)
class Territory:
    """Where the population's voices lie for one system: their centre, and their distances from it."""

    system: System
    centre: Floats
    usual: float
    spread: float

    @classmethod
    def of(cls, system: System, population: Sequence[Sample | str]) -> "Territory | None":
        """None for a system that draws no portraits. Medians keep odd members from widening it."""
        drawn = [system.portrait(one.features) for one in population if isinstance(one, Sample)]
        if len(drawn) < _FEWEST or drawn[0] is None:
            return None
        portraits = np.array(drawn)
        centre = np.median(portraits, axis=0)
        distances = np.linalg.norm(portraits - centre, axis=1)
        usual = float(np.median(distances))
        return cls(system, centre, usual, _NORMAL * float(np.median(abs(distances - usual))) + 1e-9)

    def strangeness(self, sample: Sample) -> float:
        """By how many standard deviations it lies farther from the centre than the usual member."""
        distance = np.linalg.norm(np.asarray(self.system.portrait(sample.features)) - self.centre)
        return (float(distance) - self.usual) / self.spread


@dataclass(frozen=True)
class Texture:
    """What the population's speech is like for one system: each number's median and spread."""

    system: System
    centre: Floats
    spread: Floats

    @classmethod
    def of(cls, system: System, population: Sequence[Sample | str]) -> "Texture | None":
        drawn = [system.texture(one.features) for one in population if isinstance(one, Sample)]
        if len(drawn) < _FEWEST or drawn[0] is None:
            return None
        textures = pd.DataFrame(drawn)
        centre = textures.median()
        return cls(system, centre.to_numpy(), _NORMAL * (textures - centre).abs().median().to_numpy() + 1e-9)

    def is_speech(self, sample: Sample) -> bool:
        deviations = (np.asarray(self.system.texture(sample.features)) - self.centre) / self.spread
        return not np.sqrt(pd.Series(deviations**2).mean()) > _NOT_SPEECH


def at_edge(questioned: float, known: float) -> bool:
    """From the strangeness of the two sides."""
    return min(questioned, known) > _BOTH_AT_EDGE or max(questioned, known) > _ONE_AT_EDGE
