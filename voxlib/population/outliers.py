"""Whether a voice lies so far outside the population that its LR would be an extrapolation.

Two voices that are both unlike everyone in the population look like each other, whoever spoke.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from validation.arrays import Floats
from voxlib.cache import Arrays
from voxlib.population.reasons import Code, Reason, RefusedError
from voxlib.population.scoring import Samples
from voxlib.systems.protocol import Sample, System
from voxlib.systems.registry import OUTLIER_SYSTEM

#: A recording's strangeness is the number of standard deviations by which it lies farther from the centre of
#: the population than the usual member does. Above this there is no LR if the other side is unusual too.
OUTSIDE = 4.5
#: A pair is at the population's edge if both recordings pass the first strangeness, or one the second.
_BOTH_AT_EDGE, _ONE_AT_EDGE = 2.0, 3.0
#: The greatest log10 LR at the edge, where only a handful of the population's speakers lie.
EDGE_LIMIT = math.log10(5)
#: The root mean square of the deviations from usual speech, in standard deviations, at which it is no speech.
_NOT_SPEECH = 4.5
#: Turns a median absolute deviation into a normal distribution's standard deviation.
_NORMAL = 1.4826
_FEWEST = 10


def judge_recordings(
    samples: Mapping[str, Mapping[str, Sample | str]], population: Mapping[System, Samples]
) -> dict[str, float | Reason]:
    """For each recording of one side of a case, its strangeness or the reason why it can get no LR.

    `samples` are by system and by recording. `population` holds the same side of the population. Medians are
    used throughout, so that odd members do not widen the population.
    """
    strangeness, unlike_speech = [], dict[str, str]()
    for system, members in population.items():
        theirs = _vectors(system.speech_statistics, dict(enumerate(members)))
        own = _vectors(system.speech_statistics, samples[system.name])
        if len(theirs) >= _FEWEST and len(own):
            deviations = np.sqrt((_standard_scores(own, theirs) ** 2).mean(axis=1))
            unlike_speech = dict.fromkeys(own.index[deviations > _NOT_SPEECH], system.name) | unlike_speech
        theirs = _vectors(system.voice_vector, dict(enumerate(members)))
        own = _vectors(system.voice_vector, samples[system.name])
        if len(theirs) >= _FEWEST and len(own):
            centre = theirs.median()
            distances = (np.sqrt(((side - centre) ** 2).sum(axis=1)) for side in (own, theirs))
            strangeness.append(_standard_scores(*distances))
    judged: dict[str, float | Reason] = {}
    for recording, pitch in samples[OUTLIER_SYSTEM.name].items():
        found = [float(own[recording]) for own in strangeness if recording in own]
        judged[recording] = sum(found) / max(len(found), 1)
        if isinstance(pitch, str):
            judged[recording] = Reason(Code.NOT_ORDINARY_SPEECH, {"fault": pitch})
        elif recording in unlike_speech:
            judged[recording] = Reason(Code.UNLIKE_SPEECH, {"system": unlike_speech[recording]})
    return judged


def at_edge(names: Sequence[str], judged: Sequence[float | Reason]) -> bool:
    """Whether a pair's LR must be held to `EDGE_LIMIT`. Raises `RefusedError` if it can have none.

    Both arguments have the questioned recording first, and then the known ones. One unusual voice beside an
    ordinary one is not refused, because their difference is evidence in the suspect's favour.
    """
    values = []
    for name, found in zip(names, judged, strict=True):
        if isinstance(found, Reason):
            raise RefusedError(Code(found.code), recording=name, **found.facts)
        values.append(found)
    sides = (values[0], float(np.mean(values[1:])))
    strangest = int(np.argmax(values))
    other_side = sides[0] if strangest else sides[1]
    if values[strangest] > OUTSIDE and other_side > _BOTH_AT_EDGE:
        raise RefusedError(Code.OUTSIDE_POPULATION, recording=names[strangest], strangeness=values[strangest])
    return min(sides) > _BOTH_AT_EDGE or max(sides) > _ONE_AT_EDGE or values[strangest] > OUTSIDE


def _vectors(measure: Callable[[Arrays], Floats | None], samples: Mapping[Any, Sample | str]) -> pd.DataFrame:
    """A row for each usable recording, or no rows for a system that has no such measure."""
    vectors = {name: measure(one.features) for name, one in samples.items() if isinstance(one, Sample)}
    found = {name: vector for name, vector in vectors.items() if vector is not None}
    return pd.DataFrame(np.array([*found.values()]), index=list(found))


def _standard_scores(values: Any, population: Any) -> Any:
    """In standard deviations from the population's median: of a Series, or of each column of a DataFrame."""
    centre = population.median()
    return (values - centre) / (_NORMAL * (population - centre).abs().median() + 1e-9)
