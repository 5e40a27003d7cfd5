"""A first look at each recording: its quality, its marked vowels and its fingerprint."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from validation.errors import InputError
from voxlib.cache import Arrays, key
from voxlib.recordings.fingerprint import fingerprint
from voxlib.recordings.marks import tally
from voxlib.recordings.model import Recording
from voxlib.recordings.quality import Quality, measure_quality
from voxlib.recordings.reading import identity, load
from voxlib.runner import Runner

#: With fewer seconds of speech, a recording is not weighed against a population.
LEAST_SPEECH = 2.0


@dataclass(frozen=True, eq=False)
class Surveyed:
    recording: Recording
    #: Stands for all that reading it depends on: the files' contents and the choices.
    key: str
    #: Of the audio file.
    sha256: str
    quality: Quality
    #: The usable seconds of each marked vowel, by IPA.
    vowels: Mapping[str, float]
    has_textgrid: bool
    #: Whether a program made its marks: the TextGrid is a draft, or the manifest's `marked_by` is "machine".
    machine_made: bool
    fingerprint: NDArray[Any] = field(repr=False)

    @property
    def name(self) -> str:
        return self.recording.name


def survey(recordings: Sequence[Recording], runner: Runner) -> list[Surveyed]:
    """Read every recording. Raises one `InputError` that names all that cannot be read."""
    identities = {recording: identity(recording) for recording in dict.fromkeys(recordings)}
    keys = [key("survey", identities[recording]) for recording in recordings]
    surveyed = []
    for recording, name, arrays in zip(
        recordings, keys, read_each(_look, recordings, keys, runner, task="Reading recordings"), strict=True
    ):
        facts = json.loads(str(arrays["facts"]))
        quality = Quality(**facts["quality"] | {"warnings": tuple(facts["quality"]["warnings"])})
        machine_made = facts["draft"] or recording.extra.get("marked_by", "").lower() == "machine"
        audio, textgrid = (identities[recording][part] for part in ("audio", "textgrid"))
        marks = (facts["vowels"], textgrid is not None, machine_made)
        surveyed.append(Surveyed(recording, name, str(audio), quality, *marks, arrays["fingerprint"]))
    return surveyed


def read_each(
    function: Callable[[Recording], Arrays],
    recordings: Sequence[Recording],
    keys: Sequence[str],
    runner: Runner,
    *,
    task: str,
) -> list[Arrays]:
    """`function` of each recording, through the cache. After one unreadable file, all are looked for."""
    try:
        return runner.cached(function, recordings, keys, task=task)
    except InputError as error:
        distinct = list(dict.fromkeys(recordings))
        problems = list(dict.fromkeys(filter(None, runner.map(_problem, distinct, task="Checking"))))
        if len(problems) < 2:
            raise
        raise InputError("\n  ".join([f"{len(problems)} inputs cannot be read.", *problems])) from error


def _problem(recording: Recording) -> str:
    try:
        load(recording)
    except InputError as error:
        return str(error)
    return ""


def _look(recording: Recording) -> Arrays:
    loaded = load(recording)
    facts = {
        "quality": asdict(measure_quality(loaded)),
        "vowels": {row.ipa: row.seconds for row in tally(loaded.marks) if row.tokens},
        "draft": loaded.marks.machine_made,
    }
    return {"facts": np.array(json.dumps(facts)), "fingerprint": fingerprint(loaded.speech)}
