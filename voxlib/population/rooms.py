"""The ladder of simulated rooms, and whether a population that was passed through one is like a case."""

import zlib
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from operator import call

import numpy as np
import pandas as pd

from voxlib.cache import Arrays, key
from voxlib.population.members import Member
from voxlib.population.reasons import Code, Reason
from voxlib.population.summary import RecordingSummary
from voxlib.population.treatment import Treatment
from voxlib.recordings.model import TELEPHONE, Band, Recording
from voxlib.recordings.reading import load
from voxlib.recordings.simulation import CONDITIONS, SHARED_ROOMS, Condition
from voxlib.recordings.surroundings import Surroundings, measure_surroundings
from voxlib.runner import Runner

#: Decays in dB. Below the first a recording needs a hall, below the second a call needs a room and a distant
#: microphone, and below the third a wide-band recording does. From the last up, no room is heard.
IN_HALL, CALL_IN_ROOM, IN_ROOM, DRY = 6.0, 10.0, 12.0, 15.5
#: A group of recordings is dry if their median decay is at least this.
DRY_GROUP = 14.0
#: From each measured signal-to-noise ratio up, the range of ratios that is simulated in a room. All in dB.
#: Echoes fill the pauses, so a quiet room measures lower than a quiet studio.
ROOM_NOISE_LADDER = {0: (0, 10), 9: (8, 20), 18: (20, 38)}
#: A call from a handset at the mouth, in which no room is heard.
DRY_CALL = Condition(snr=(20, 38), ripple=5, telephone_band=True, codecs=("gsm",), steady_noise=True)
#: Two recordings whose decays lie within this factor of each other may come from one room.
_ALIKE = 1.3
#: What an excerpt goes through, so that a system can learn what rooms and noise do.
_LESSONS = (
    None,
    *(CONDITIONS[name] for name in ("quiet-room", "noisy-room", "hall")),
    Condition(snr=(8, 20), ripple=5, steady_noise=True),
)
_LESSON_SECONDS = 12
#: How many of the population's recordings are measured after a simulation.
_MEASURED = 30
#: A recording lies outside a population below this share of its least decay, or so many dB below its least
#: contrast. The least value is the 5th percentile.
_DECAY_MARGIN, _CONTRAST_MARGIN = 0.8, 10.0


def decays_to_match(questioned: RecordingSummary, known: Sequence[RecordingSummary]) -> tuple[float, float]:
    """Each side's decay. Two sides that may come from one room get their mean, and so the same rung."""
    first = questioned.surroundings.decay
    second = float(np.median([one.surroundings.decay for one in known]))
    if questioned.quality.band == known[0].quality.band and max(first, second) <= _ALIKE * min(first, second):
        first = second = round(first + second) / 2
    return first, second


def decay_quartiles(members: Sequence[Member]) -> list[float]:
    """The lower quartile and the median of the members' decays."""
    return pd.Series([one.summary.surroundings.decay for one in members]).quantile([0.25, 0.5]).tolist()


def shared_room_of(member: Member) -> int:
    """The number of the room in which all of this member's speaker's recordings are put."""
    return zlib.crc32(member.speaker.encode()) % SHARED_ROOMS


def lessons(member: Member, band: Band) -> tuple[Treatment, ...]:
    """The treatments that fill `Sample.in_rooms`."""
    narrow = band.rate == TELEPHONE.rate
    return tuple(
        Treatment(band, one and replace(one, telephone_band=narrow), member.seed + number, _LESSON_SECONDS)
        for number, one in enumerate(_LESSONS, start=2)
    )


def least_surroundings(treated: Sequence[tuple[Member, Treatment]], runner: Runner) -> Surroundings:
    """The 5th percentile of each measure among some of the members, after their treatment."""
    chosen = treated[:: max(1, len(treated) // _MEASURED)]
    keys = [key("surroundings", member.summary.key, treatment) for member, treatment in chosen]
    jobs = [partial(_measure, member.summary.recording, treatment) for member, treatment in chosen]
    measured = runner.cached(call, jobs, keys, task="Checking the simulation")
    return Surroundings(*pd.DataFrame([one["measures"] for one in measured]).quantile(0.05))


def outside(recording: RecordingSummary, least: Surroundings) -> Reason | None:
    """Why this recording is more blurred than the simulated population, if it is."""
    own = recording.surroundings
    if own.decay < _DECAY_MARGIN * least.decay or own.contrast < least.contrast - _CONTRAST_MARGIN:
        return Reason(Code.CONDITIONS_NOT_MATCHED, {"recording": recording.name, "own": own, "least": least})
    return None


def _measure(recording: Recording, treatment: Treatment) -> Arrays:
    found = measure_surroundings(treatment.of(load(recording).speech))
    return {"measures": np.array([found.decay, found.contrast])}
