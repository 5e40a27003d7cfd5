"""Whether a case's recordings lie among the population's, measure by measure."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, astuple
from functools import partial
from operator import call

import numpy as np
import pandas as pd

from validation.arrays import Floats
from voxlib.cache import Arrays, key
from voxlib.population.members import Member
from voxlib.population.reasons import Code, Reason
from voxlib.population.summary import RecordingSummary
from voxlib.population.treatment import Treatment
from voxlib.recordings.codecs import codec_kind
from voxlib.recordings.model import Recording
from voxlib.recordings.reading import load
from voxlib.recordings.surroundings import Surroundings, measure_surroundings
from voxlib.runner import Runner

#: How many of the population's recordings are measured after a simulation.
_MEASURED = 30
#: The share of the population below its least value of a measure, and above its greatest.
TAIL = 0.05
#: A recording lies outside a population below this share of its least decay, or so many dB below its least
#: contrast.
_DECAY_MARGIN, _CONTRAST_MARGIN = 0.8, 10.0
#: In dB. No measure counts as steadier than this within a population.
_LEAST_SPREAD = 0.2


def as_stored(recordings: Iterable[RecordingSummary]) -> pd.DataFrame:
    """A row per recording, with its `net_speech`, its `snr` and each of its `Surroundings`."""
    rows = (
        {"net_speech": one.quality.net_speech, "snr": one.quality.snr} | asdict(one.surroundings)
        for one in recordings
    )
    return pd.DataFrame(rows, dtype=float)


def as_treated(treated: Sequence[tuple[Member, Treatment]], runner: Runner) -> pd.DataFrame:
    """The same for members after their treatment. After a simulation it has some of them, and no `snr`."""
    if not any(treatment.simulated for _, treatment in treated):
        measures = as_stored(member.summary for member, _ in treated)
    else:
        treated = treated[:: max(1, len(treated) // _MEASURED)]
        keys = [key("surroundings", member.summary.key, treatment) for member, treatment in treated]
        jobs = [partial(_measure, member.summary.recording, treatment) for member, treatment in treated]
        measured = runner.cached(call, jobs, keys, task="Checking the simulation")
        measures = pd.DataFrame(asdict(Surroundings(*one["measures"])) for one in measured)
    speech = [min(member.summary.quality.net_speech, own.seconds or np.inf) for member, own in treated]
    return measures.assign(net_speech=speech)


def outside(recording: RecordingSummary, population: pd.DataFrame) -> Reason | None:
    """Why this recording is more blurred than the population `as_treated`, if it is."""
    own, least = recording.surroundings, Surroundings(*population[["decay", "contrast"]].quantile(TAIL))
    if own.decay < _DECAY_MARGIN * least.decay or own.contrast < least.contrast - _CONTRAST_MARGIN:
        return Reason(Code.CONDITIONS_NOT_MATCHED, {"recording": recording.name, "own": own, "least": least})
    return None


def departure(recordings: Sequence[RecordingSummary], members: Sequence[Member]) -> Floats:
    """How their room, noise and band differ from the members', on axes where those have unit variance."""
    measures = ["snr", "decay", "contrast", "noise_slope", "noise_swing", "low_edge", "high_edge"]
    own, theirs = as_stored(recordings)[measures], as_stored(one.summary for one in members)[measures]
    covariance = theirs.fillna(theirs.mean()).fillna(0).cov(ddof=0) + _LEAST_SPREAD**2 * np.eye(len(measures))
    return np.linalg.solve(np.linalg.cholesky(covariance), (own.mean() - theirs.mean()).fillna(0))


def codec_kinds(names: Iterable[str]) -> tuple[str, ...]:
    """The kinds of the lossy codecs among these, in their order."""
    return tuple(filter(None, map(codec_kind, names)))


def usual_codecs(recordings: Iterable[RecordingSummary]) -> tuple[str, ...]:
    """The kinds of codec that most of these recordings are known to have passed through."""
    chains = sorted(codec_kinds(one.codecs) for one in recordings)
    return max(dict.fromkeys(chains), key=chains.count)


def _measure(recording: Recording, treatment: Treatment) -> Arrays:
    return {"measures": np.array(astuple(measure_surroundings(treatment.of(load(recording).speech))))}
