"""The relevant population: its speakers, their sessions, and its recordings grouped by condition."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from itertools import groupby
from pathlib import Path

from voxlib.acoustics.network import Network
from voxlib.population.copies import Copy, copies_among
from voxlib.population.reasons import Code, RefusedError
from voxlib.population.settings import PopulationSource
from voxlib.population.summary import LEAST_SPEECH, RecordingSummary, summarise
from voxlib.recordings.choices import fold
from voxlib.recordings.manifests.manifest import read_manifest
from voxlib.recordings.model import Band, Recording
from voxlib.recordings.reading import input_files
from voxlib.runner import Runner

#: A population needs this many speakers with two sessions.
LEAST_SPEAKERS = 20


class Unused(Enum):
    """Why a recording of the population takes no part."""

    TOO_LITTLE_SPEECH = auto()
    SEVERAL_VOICES = auto()
    COPY = auto()
    DENOISED = auto()
    #: It has no session, though other recordings of its speaker have one.
    NO_SESSION = auto()


@dataclass(frozen=True, eq=False)
class Member:
    summary: RecordingSummary
    speaker: str
    session: str
    #: Seeds whatever is simulated on this recording. It depends on no path and no row's position.
    seed: int
    unused: Unused | None = None
    #: The recording that it is a whole copy of, if it is left out for that.
    original: RecordingSummary | None = None


@dataclass(frozen=True)
class Group:
    """The recordings of one band, and of one named condition or (with None) of any."""

    band: Band
    condition: str | None = None


@dataclass(frozen=True)
class Population:
    source: PopulationSource
    #: Every row that was read, by speaker in a seeded order, whatever the manifest's order.
    members: Sequence[Member]
    #: The speakers who were left out because a speaker of the case has their name.
    namesakes: Sequence[str] = ()
    #: The recordings that hold audio of another recording which was given as another session of the speaker.
    false_sessions: Sequence[Copy] = ()

    @cached_property
    def groups(self) -> dict[Group, list[Member]]:
        """The recordings that can be used."""
        groups = defaultdict(list)
        for member in self.members:
            quality, condition = member.summary.quality, member.summary.recording.condition
            if not member.unused:
                groups[Group(quality.band)].append(member)
                if condition:
                    groups[Group(quality.band, condition)].append(member)
        return dict(groups)

    @property
    def synthetic(self) -> bool:
        return any(is_synthetic(member.summary.recording) for member in self.members)

    @property
    def files(self) -> list[Path]:
        recordings = (member.summary.recording for member in self.members)
        logs = (path for member in self.members for path in member.summary.custody.logs)
        return [self.source.manifest, *(path for one in recordings for path in input_files(one)), *logs]

    @cached_property
    def declares_sessions(self) -> bool:
        return _declare_sessions(member.summary for member in self.members)

    def unused(self, reason: Unused) -> list[Member]:
        return [member for member in self.members if member.unused == reason]


def is_synthetic(recording: Recording) -> bool:
    return recording.extra.get("synthetic", "").lower() in ("yes", "true", "1")


def read_population(
    source: PopulationSource,
    runner: Runner,
    *,
    seed: int,
    network: Network | None = None,
    case_speakers: Collection[str] = (),
) -> Population:
    """Read the manifest and look at each recording, except those of anyone named in `case_speakers`."""
    recordings = read_manifest(
        source.manifest, choices=source.choices, where=source.where, exclude_speakers=source.exclude_speakers
    )
    names = set(map(fold, case_speakers))
    namesakes = {one.speaker for one in recordings if fold(one.speaker) in names}
    summaries = summarise([one for one in recordings if one.speaker not in namesakes], runner, network)
    summaries.sort(key=lambda one: (_seeded(seed, one.recording.speaker), *_place(one)))
    copies = copies_among(summaries, runner)
    own_copies = [one for one in copies if one.copy.recording.speaker == one.original.recording.speaker]
    false_sessions = [one for one in own_copies if _session(one.copy) != _session(one.original)]
    return Population(source, [*_members(summaries, copies, seed)], sorted(namesakes), false_sessions)


def _members(summaries: Sequence[RecordingSummary], copies: Sequence[Copy], seed: int) -> Iterator[Member]:
    """Each recording with its true session, and with the reason if it takes no part."""
    originals = {one.copy: one.original for one in reversed(copies) if _adds_nothing(one)}
    copies_by_speaker = defaultdict(list)
    for one in copies:
        if one.copy.recording.speaker == one.original.recording.speaker:
            copies_by_speaker[one.copy.recording.speaker].append(one)
    any_sessions = _declare_sessions(summaries)
    for speaker, group in groupby(summaries, key=lambda one: one.recording.speaker):
        own = list(group)
        sessions, has_sessions = sessions_of(own, copies_by_speaker[speaker]), _declare_sessions(own)
        if any_sessions and not has_sessions:  # Nothing shows that they come from several occasions.
            sessions = sessions[:1] * len(own)
        for number, (summary, session) in enumerate(zip(own, sessions, strict=True)):
            unused = Unused.COPY if summary in originals else _fault(summary, has_sessions)
            yield Member(
                summary, speaker, session, _seeded(seed, speaker, number), unused, originals.get(summary)
            )


def _declare_sessions(summaries: Iterable[RecordingSummary]) -> bool:
    return any(one.recording.session for one in summaries)


def _adds_nothing(found: Copy) -> bool:
    """A speaker's recording in another band or condition, such as a simulated call, is still of use."""
    kinds = {(one.quality.band, one.recording.condition) for one in (found.copy, found.original)}
    renamed = found.copy.recording.speaker != found.original.recording.speaker
    usable = not found.original.needs_turns and not found.original.custody.history.denoised
    return found.whole and usable and (renamed or len(kinds) == 1)


def _fault(one: RecordingSummary, speaker_has_sessions: bool) -> Unused | None:
    if one.custody.history.denoised:
        return Unused.DENOISED
    if one.quality.net_speech < LEAST_SPEECH:
        return Unused.TOO_LITTLE_SPEECH
    if one.needs_turns:
        return Unused.SEVERAL_VOICES
    return Unused.NO_SESSION if speaker_has_sessions and not one.recording.session else None


def sessions_of(recordings: Sequence[RecordingSummary], copies: Iterable[Copy] = ()) -> list[str]:
    """The session of each of one speaker's recordings. Sessions that share a file or audio are one."""
    sessions = {one: _session(one) for one in recordings}
    first_of_file = {one.source_sha256: one for one in reversed(recordings)}
    links = [(first_of_file[one.source_sha256], one) for one in recordings]
    for first, second in [*links, *((one.original, one.copy) for one in copies)]:
        if (kept := sessions[first]) != (merged := sessions[second]):
            sessions = {one: kept if session == merged else session for one, session in sessions.items()}
    return [sessions[one] for one in recordings]


def _session(one: RecordingSummary) -> str:
    return one.recording.session or one.name


def paired_speakers(questioned: Sequence[Member], known: Sequence[Member], sessions: int = 1) -> int:
    """How many speakers have a questioned recording and as many other `sessions` of known ones."""
    known_sessions = defaultdict(set)
    for member in known:
        known_sessions[member.speaker].add(member.session)
    return len(
        {one.speaker for one in questioned if len(known_sessions[one.speaker] - {one.session}) >= sessions}
    )


def too_small(population: Population, found: int, groups: Sequence[Group]) -> RefusedError:
    copies = {one.copy for one in population.false_sessions}
    copies |= {one.summary for one in population.unused(Unused.COPY)}
    unused = Counter(member.unused for member in population.members)
    return RefusedError(
        Code.POPULATION_TOO_SMALL,
        least=LEAST_SPEAKERS,
        found=found,
        groups=groups,
        copies=len(copies),
        several_voices=unused[Unused.SEVERAL_VOICES],
        denoised=unused[Unused.DENOISED],
        without_session=unused[Unused.NO_SESSION],
        namesakes=len(population.namesakes),
    )


def _place(one: RecordingSummary) -> tuple[object, ...]:
    row = one.recording
    return (row.session, row.condition, Path(row.name.replace("\\", "/")).stem, row.start or 0, one.key)


def _seeded(*parts: object) -> int:
    return int.from_bytes(hashlib.sha256(repr(parts).encode()).digest()[:6])
