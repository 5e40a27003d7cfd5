"""A first look at each recording: its quality, its voices, its marked vowels and its fingerprint."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from validation.errors import InputError
from voxlib.acoustics.network import Network
from voxlib.acoustics.voices import Voices, tell_voices
from voxlib.cache import Arrays, key
from voxlib.recordings.custody import Custody, follow
from voxlib.recordings.detection.sound_kinds import Kind
from voxlib.recordings.detection.sound_prints import SoundPrint, sound_print
from voxlib.recordings.fingerprint import fingerprint
from voxlib.recordings.model import Recording
from voxlib.recordings.quality import Quality, measure_quality
from voxlib.recordings.reading import identity, load
from voxlib.recordings.spans import total
from voxlib.recordings.surroundings import Surroundings, measure_surroundings, noise_spectrum
from voxlib.recordings.textgrids.marks import tally
from voxlib.runner import Runner

#: With fewer seconds of speech, a recording is not weighed against a population.
LEAST_SPEECH = 2.0


@dataclass(frozen=True, eq=False)
class RecordingSummary:
    """What is known of a recording before any system measures it."""

    recording: Recording
    #: Stands for all that reading it depends on: the files' contents and the choices.
    key: str
    #: Of the audio file.
    sha256: str
    #: How `voxlib process` made the file, if it did.
    custody: Custody = field(repr=False)
    #: The codecs that the sound is known to have passed through, by FFmpeg's names. The file's own is last.
    codecs: tuple[str, ...]
    quality: Quality
    surroundings: Surroundings
    #: The spectrum of the noise in its pauses.
    noise: tuple[int, ...] = field(repr=False)
    #: The usable seconds of each marked vowel, by IPA.
    vowels: Mapping[str, float]
    has_textgrid: bool
    #: Whether a program made its marks: the TextGrid is a draft, or the manifest's `marked_by` is "machine".
    machine_made: bool
    #: The speaker whose turns were chosen, or empty.
    turn: str
    voices: Voices = field(repr=False)
    #: The seconds of each kind of sound that was left out as no speech.
    sounds: Mapping[Kind, float]
    fingerprint: NDArray[Any] = field(repr=False)
    #: For finding the sounds that it shares with another recording, if that was asked for.
    sound_print: SoundPrint | None = field(default=None, repr=False)

    @property
    def name(self) -> str:
        return self.recording.name

    @property
    def source_sha256(self) -> str:
        """The hash of the original from which the file was converted, or else of the file itself."""
        return (self.custody.history.original or self).sha256

    @property
    def needs_turns(self) -> bool:
        """Whether several voices are heard, and the examiner has neither chosen one nor declared them one."""
        return self.voices.count > 1 and not self.turn and not self.recording.one_speaker


def summarise(
    recordings: Sequence[Recording], runner: Runner, network: Network | None = None, *, prints: bool = False
) -> list[RecordingSummary]:
    """Read every recording, and with `prints` keep its sound print too.

    Raises one `InputError` that names all that cannot be read.
    """
    identities = {recording: identity(recording) for recording in dict.fromkeys(recordings)}
    keys = [key("summary", identities[one], network and network.sha256, prints) for one in recordings]
    look = partial(_look, network=network, prints=prints)
    looks = read_each(look, recordings, keys, runner, task="Reading recordings")
    return [_summary(one, identities[one], arrays) for one, arrays in zip(recordings, looks, strict=True)]


def _summary(recording: Recording, identified: Mapping[str, object], arrays: Arrays) -> RecordingSummary:
    facts = json.loads(str(arrays["facts"]))
    turns = tuple(arrays[f"voice {number}"] for number in range(facts["voices"]))
    printed = {part.name: arrays[part.name] for part in fields(SoundPrint) if part.name in arrays}
    custody = follow(recording.audio, str(identified["audio"]))
    return RecordingSummary(
        recording,
        key=key("recording", identified),
        sha256=str(identified["audio"]),
        custody=custody,
        codecs=(*custody.history.codecs, facts["codec"]),
        quality=Quality(**facts["quality"] | {"warnings": tuple(facts["quality"]["warnings"])}),
        surroundings=Surroundings(**facts["surroundings"]),
        noise=tuple(facts["noise"]),
        vowels=facts["vowels"],
        has_textgrid=identified["textgrid"] is not None,
        machine_made=facts["draft"] or recording.extra.get("marked_by", "").lower() == "machine",
        turn=facts["turn"] and (recording.turn or facts["turn"]),  # As the user spelt it.
        voices=Voices(turns, facts["method"], arrays["stray"]),
        sounds={Kind(kind): seconds for kind, seconds in facts["sounds"].items()},
        fingerprint=arrays["fingerprint"],
        sound_print=SoundPrint(**printed) if printed else None,
    )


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


def _look(recording: Recording, network: Network | None, prints: bool) -> Arrays:
    loaded = load(recording)
    voices = tell_voices(loaded.speech, network=network)
    facts = {
        "quality": asdict(measure_quality(loaded)),
        "surroundings": asdict(measure_surroundings(loaded.speech)),
        "noise": noise_spectrum(loaded.speech),
        "vowels": {row.ipa: row.seconds for row in tally(loaded.marks) if row.tokens},
        "codec": loaded.source.codec,
        "draft": loaded.marks.machine_made,
        "turn": loaded.marks.turn,
        "voices": voices.count,
        "method": voices.method,
        "sounds": {kind: total(spans) for kind, spans in loaded.activity.sounds.items()},
    }
    arrays = {f"voice {number}": spans for number, spans in enumerate(voices.turns)} | {"stray": voices.stray}
    if prints:
        arrays |= vars(sound_print(loaded.speech, loaded.marks.spans))
    return arrays | {"facts": np.array(json.dumps(facts)), "fingerprint": fingerprint(loaded.speech)}
