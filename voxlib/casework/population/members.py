"""The relevant population: its speakers, their sessions, and its recordings grouped by condition."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from validation.errors import UnsuitableError
from voxlib.casework.population.survey import LEAST_SPEECH, Surveyed, survey
from voxlib.casework.settings import PopulationSource
from voxlib.recordings.manifest import read_manifest
from voxlib.recordings.model import Band, Recording
from voxlib.recordings.reading import input_files
from voxlib.runner import Runner

#: A population needs this many speakers with two sessions.
LEAST_SPEAKERS = 20


@dataclass(frozen=True, eq=False)
class Member:
    surveyed: Surveyed
    speaker: str
    session: str
    #: Seeds whatever is simulated on this recording. It depends on no path and no row's position.
    seed: int


@dataclass(frozen=True)
class Group:
    """The recordings of one band, and of one named condition or (with None) of any."""

    band: Band
    condition: str | None = None

    def __str__(self) -> str:
        kind = f"{self.band.name}-band recordings"
        return f"{kind} of the condition '{self.condition}'" if self.condition else kind


@dataclass(frozen=True)
class Population:
    source: PopulationSource
    #: Every row that was read, by speaker in a seeded order, whatever the manifest's order.
    members: Sequence[Member]

    @cached_property
    def groups(self) -> dict[Group, list[Member]]:
        """The recordings that hold enough speech."""
        groups = defaultdict(list)
        for member in self.members:
            quality, condition = member.surveyed.quality, member.surveyed.recording.condition
            if quality.net_speech >= LEAST_SPEECH:
                groups[Group(quality.band)].append(member)
                if condition:
                    groups[Group(quality.band, condition)].append(member)
        return dict(groups)

    @property
    def synthetic(self) -> bool:
        return any(is_synthetic(member.surveyed.recording) for member in self.members)

    @property
    def files(self) -> list[Path]:
        recordings = (member.surveyed.recording for member in self.members)
        return [self.source.manifest, *(path for one in recordings for path in input_files(one))]

    @property
    def caveats(self) -> list[str]:
        """What a reader must know about the manifest before trusting a validation on it."""
        caveats = []
        if not all(member.surveyed.recording.session for member in self.members):
            caveats.append(
                "Where the population's manifest gives no session, each file was taken as one. If files of "
                "one speaker were recorded on one occasion, the validation is too optimistic."
            )
        speakers = defaultdict(set)
        for member in self.members:
            speakers[member.surveyed.key].add(member.speaker)
        if shared := [sorted(names) for names in speakers.values() if len(names) > 1]:
            caveats.append(
                f"{len(shared)} recordings stand in the population under several speakers, such as "
                f"{' and '.join(shared[0][:2])}. The population is smaller than its manifest says."
            )
        return caveats


def is_synthetic(recording: Recording) -> bool:
    return recording.extra.get("synthetic", "").lower() in ("yes", "true", "1")


def read_population(source: PopulationSource, runner: Runner, *, seed: int) -> Population:
    """Read the manifest and look at each recording."""
    recordings = read_manifest(
        source.manifest, choices=source.choices, where=source.where, exclude_speakers=source.exclude_speakers
    )
    by_speaker = defaultdict(list)
    for one in survey(recordings, runner):
        by_speaker[one.recording.speaker].append(one)
    members = []
    for speaker in sorted(by_speaker, key=lambda name: _seeded(seed, name)):
        own = sorted(by_speaker[speaker], key=_place)
        for number, (one, session) in enumerate(zip(own, sessions_of(own), strict=True)):
            members.append(Member(one, speaker, session, _seeded(seed, speaker, number)))
    return Population(source, members)


def sessions_of(recordings: Sequence[Surveyed]) -> list[str]:
    """The session of each of one speaker's recordings. Rows cut from one file are one session."""
    sessions = [one.recording.session or one.name for one in recordings]
    first_of_file: dict[str, int] = {}
    for index, one in enumerate(recordings):
        first = first_of_file.setdefault(one.sha256, index)
        if (merged := sessions[index]) != sessions[first]:
            sessions = [sessions[first] if session == merged else session for session in sessions]
    return sessions


def paired_speakers(questioned: Sequence[Member], known: Sequence[Member], sessions: int = 1) -> int:
    """How many speakers have a questioned recording and as many other `sessions` of known ones."""
    known_sessions = defaultdict(set)
    for member in known:
        known_sessions[member.speaker].add(member.session)
    return len(
        {one.speaker for one in questioned if len(known_sessions[one.speaker] - {one.session}) >= sessions}
    )


def too_small(found: int, where: str) -> UnsuitableError:
    return UnsuitableError(
        f"The population is too small: it needs {LEAST_SPEAKERS} speakers with two sessions, and has "
        f"{found} {where}. Add speakers or sessions to the manifest."
    )


def _place(one: Surveyed) -> tuple[object, ...]:
    row = one.recording
    return (row.session, row.condition, Path(row.name.replace("\\", "/")).stem, row.start or 0, one.key)


def _seeded(*parts: object) -> int:
    return int.from_bytes(hashlib.sha256(repr(parts).encode()).digest()[:6])
