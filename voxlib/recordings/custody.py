"""The chain of custody: how `voxlib process` made a file, followed back through its logs to the original."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum, auto
from functools import cached_property
from pathlib import Path, PureWindowsPath
from typing import Any

from pydantic import BaseModel

from validation.errors import InputError
from validation.files.disk import check_format_version, read_json, reading, sha256

#: Of the log. Version 2 also holds the conversions before it, so that a file and one log tell all.
FORMAT_VERSION = 2
LOG_ENDING = ".log.json"
#: The comments in the header of a WAV file that `process` wrote. They stay with it if it loses its log.
PROCESSED_MARK, DENOISED_MARK = "Made by voxlib process", "Made by voxlib process, denoised"
_HEADER_BYTES = 128


@dataclass(frozen=True)
class Steps:
    """The arguments of `process` that say what to do, as the log keeps them."""

    channel: int | None = None
    start: float | None = None
    end: float | None = None
    hum: float | None = None
    denoise: bool = False
    low: float | None = None
    high: float | None = None
    simulate: str | None = None
    rate: int | None = None
    raw_rate: int | None = None
    raw_encoding: str | None = None


class LoggedFile(BaseModel, frozen=True):
    #: As the user gave it, on any operating system.
    path: str
    sha256: str
    sample_rate: int
    #: In seconds.
    duration: float

    @property
    def name(self) -> str:
        return PureWindowsPath(self.path).name


class Source(LoggedFile, frozen=True):
    """The file that a conversion read."""

    format: str
    codec: str
    channels: int
    #: The one that was taken, counted from 1.
    channel: int
    warnings: tuple[str, ...]


class Conversion(BaseModel, frozen=True):
    """One run of `voxlib process`, under the keys of its log."""

    made: str
    #: The folder from which the two paths start. A log of version 1 does not say.
    folder: str = ""
    input: Source
    settings: Steps
    steps: tuple[str, ...]
    #: By how many dB the level was lowered, so that nothing clips.
    lowered: float = 0.0
    #: The codec of a simulated condition, by FFmpeg's name.
    simulated_codec: str | None = None
    output: LoggedFile
    versions: dict[str, str]

    def places_of_input(self, output: Path) -> list[Path]:
        """Where the input may lie, now that the output is at `output`. The likeliest place comes first."""
        source, made = (PureWindowsPath(self.folder, one.path) for one in (self.input, self.output))
        places = []
        with suppress(ValueError):  # They were on two drives.
            places.append(output.parent / os.path.relpath(source.as_posix(), made.parent.as_posix()))
        # A log never leads to another computer.
        if Path(source.as_posix()).is_absolute() and not source.drive.startswith("\\\\"):
            places.append(Path(source.as_posix()))
        return [Path(os.path.normpath(place)) for place in (*places, output.parent / self.input.name)]


class Fault(StrEnum):
    """Why a file's history is not known. The values are stored in logs and audits."""

    #: The log beside the file describes a file with another hash.
    OTHER_FILE = auto()
    UNREADABLE_LOG = auto()
    #: The file's header says that `process` made it, and no log lies beside it.
    LOST_LOG = auto()


class Break(BaseModel, frozen=True):
    """The place beyond which a chain cannot be followed."""

    fault: Fault
    #: The name of the audio file whose history is not known.
    file: str
    #: Whether its header, or the log that does not fit it, speaks of denoising.
    denoised: bool


class History(BaseModel, frozen=True):
    """What was done to a file. A log keeps that of its input under the key `earlier`."""

    #: The oldest first.
    conversions: tuple[Conversion, ...] = ()
    broken: Break | None = None

    @property
    def original(self) -> Source | None:
        """The earliest file that is known, or None if the file itself is that."""
        return self.conversions[0].input if self.conversions else None

    @property
    def denoised(self) -> bool:
        """Whether noise was subtracted from the sound, or may have been."""
        doubted = self.broken is not None and self.broken.denoised
        return doubted or any(one.settings.denoise for one in self.conversions)

    @property
    def codecs(self) -> tuple[str, ...]:
        """The codecs that the sound passed through before the file itself, the oldest first."""
        pairs = ((one.input.codec, one.simulated_codec) for one in self.conversions)
        return tuple(codec for pair in pairs for codec in pair if codec)


@dataclass(frozen=True)
class Custody:
    """An audio file's history, with the logs that were read for it."""

    audio: Path
    history: History
    logs: tuple[Path, ...] = ()

    @cached_property
    def original_file(self) -> Path | None:
        """The original, if it can be found and still has the logged hash."""
        if not (original := self.history.original):
            return None
        places = [self.audio]
        for conversion in reversed(self.history.conversions):
            places = conversion.places_of_input(next(filter(_is_file, places), places[0]))
        for place in filter(_is_file, dict.fromkeys([*places, self.audio.parent / original.name])):
            with suppress(InputError):
                if sha256(place) == original.sha256:
                    return place
        return None


def log_path(audio: Path) -> Path:
    return audio.with_suffix(LOG_ENDING)


def follow(audio: Path, digest: str) -> Custody:
    """The chain of custody of the file whose SHA-256 is `digest`. A log counts only if it names that hash."""
    logs: list[Path] = []
    history = _history([audio], digest, logs)
    if not logs and _is_wav(audio) and _marked(audio, PROCESSED_MARK):
        history = _broken(Fault.LOST_LOG, audio)
    return Custody(audio, history, tuple(logs))


def _history(places: list[Path], digest: str, logs: list[Path]) -> History:
    """The history of a file that lies or lay at one of `places`. Each log that is read joins `logs`."""
    failures = []
    for audio in _beside_new_logs(places, logs):
        logs.append(log_path(audio))
        if not (logged := _read_log(logs[-1])):
            failures.append(_broken(Fault.UNREADABLE_LOG, audio))
            continue
        conversion, earlier = logged
        fits = conversion.output.sha256 == digest
        if earlier is None:
            earlier = _history(conversion.places_of_input(audio), conversion.input.sha256, logs)
        history = History(conversions=(*earlier.conversions, conversion), broken=earlier.broken)
        if fits:
            return history
        failures.append(_broken(Fault.OTHER_FILE, audio, denoised=history.denoised))
    return failures[0] if failures else History()


def _beside_new_logs(places: list[Path], logs: list[Path]) -> Iterator[Path]:
    """Only a WAV file has a log: call.log.json belongs to call.wav, and not to call.amr beside it."""
    for audio in filter(_is_wav, places):
        log = log_path(audio)
        if _is_file(log) and not any(map(log.samefile, logs)):
            yield audio


def _read_log(path: Path) -> tuple[Conversion, History | None] | None:
    """A log's conversion and, from version 2 on, the history before it. None if the file is no log."""
    try:
        log = read_json(path)
    except InputError:
        return None
    if type(version := log.get("format_version")) is not int:
        return None
    check_format_version(path, version, FORMAT_VERSION)
    try:
        if version == 1:
            return Conversion.model_validate(_from_version_1(log)), None
        return Conversion.model_validate(log), History.model_validate(log["earlier"])
    except (LookupError, TypeError, ValueError):
        return None


def _from_version_1(log: dict[str, Any]) -> dict[str, Any]:
    """Version 1 told of a change of level and of a simulated codec in its sentences alone."""
    old = Conversion.model_validate(log)
    _, _, rest = old.steps[-1].partition("Lowered the level by ")
    codec = {"call": "gsm", "landline": "pcm_alaw"}.get(old.settings.simulate or "")
    return log | {"lowered": rest.partition(" dB")[0] or 0.0, "simulated_codec": codec}


def _broken(fault: Fault, audio: Path, *, denoised: bool = False) -> History:
    denoised = denoised or (_is_file(audio) and _marked(audio, DENOISED_MARK))
    return History(broken=Break(fault=fault, file=audio.name, denoised=denoised))


def _is_file(path: Path) -> bool:
    """A log may name a folder that this user cannot open, where `Path.is_file` raises an error."""
    return os.path.isfile(path)  # noqa: PTH113


def _is_wav(audio: Path) -> bool:
    return audio.suffix.lower() == ".wav"


def _marked(audio: Path, mark: str) -> bool:
    with reading(audio), audio.open("rb") as stream:
        return mark.encode() in stream.read(_HEADER_BYTES)
