"""Whether a voice lies so far outside the population that its LR would be an extrapolation.

Two voices that are both unlike everyone in the population look like each other, whoever spoke.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from voxlib.casework.trials import Ints
from voxlib.systems.protocol import Floats, Sample, System

#: A voice's remoteness is its mean distance from this many nearest speakers.
_NEIGHBOURS = 3
_MOST_PORTRAITS = 400


@dataclass(frozen=True)
class Territory:
    """Where the population's voices lie for one system."""

    system: System
    #: (recordings, dimensions), and the number of each one's speaker.
    portraits: Floats
    speakers: Ints

    @classmethod
    def of(cls, system: System, population: Sequence[Sample | str]) -> "Territory | None":
        """None for a system that draws no portraits."""
        samples = [one for one in population if isinstance(one, Sample)][:_MOST_PORTRAITS]
        speakers = np.unique([one.speaker for one in samples], return_inverse=True)[1]
        if speakers.max(initial=0) <= _NEIGHBOURS or system.portrait(samples[0].features) is None:
            return None
        return cls(system, np.array([system.portrait(one.features) for one in samples]), speakers)

    def check(self, name: str, sample: Sample | str) -> None:
        pass
