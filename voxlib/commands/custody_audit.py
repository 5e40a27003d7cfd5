"""The chains of custody in an audit: recording them, and checking them against the files."""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import soundfile

from validation.errors import InputError
from validation.files.differences import StoredRun
from validation.files.disk import relative, sha256
from voxlib.cache import versions
from voxlib.recordings.custody import Conversion, Custody, History, follow
from voxlib.recordings.processing import process
from voxlib.report.custody import Check, CustodyFinding

#: By this share of full scale, two computers may differ in a sample that they made by the same steps.
_TOLERANCE = 1e-4
_BLOCK = 1 << 20
_SOURCE_FACTS = {"format", "codec", "sample_rate", "channels", "warnings"}


def custody_record(chains: Iterable[Custody], out: Path) -> dict[str, Any]:
    """For the audit in `out`: each converted file's history, and where its original was found."""
    return {
        relative(one.audio, out): {
            **one.history.model_dump(mode="json"),
            "original_file": one.original_file and relative(one.original_file, out),
        }
        for one in chains
        if one.history != History()
    }


def check_custody(run: StoredRun) -> Iterator[CustodyFinding]:
    """Hold each recorded history to the logs and to the original, and make each converted file again."""
    for name, recorded in run.audit.get("custody", {}).items():
        if not (audio := run.find(name)).is_file():
            continue  # It is reported as a missing input.
        custody, history = follow(audio, sha256(audio)), History.model_validate(recorded)
        if custody.history != history:
            yield CustodyFinding(Check.OTHER_HISTORY, audio.name)
        elif history.original:
            place = recorded["original_file"] and run.top / recorded["original_file"]
            if check := _check_original(custody, place):
                yield CustodyFinding(check, audio.name, history.original.name)


def _check_original(custody: Custody, place: Path | None) -> Check | None:
    """`place` is where the original lay during the run."""
    conversions, original = custody.history.conversions, custody.original_file
    if place and place.is_file():
        if sha256(place) != conversions[0].input.sha256:
            return Check.ORIGINAL_CHANGED
        original = place
    if not original:
        return Check.ORIGINAL_NOT_FOUND
    if _repeats(original, conversions, custody.audio):
        return None
    # A simulated codec turns a difference in rounding into other samples.
    exact = all(one.versions == versions() and not one.simulated_codec for one in conversions)
    return Check.OTHER_SOUND if exact else Check.NOT_REPEATED


def _repeats(original: Path, conversions: Sequence[Conversion], audio: Path) -> bool:
    """Whether the logged steps, done again, meet the logged formats and warnings and end in this sound."""
    with tempfile.TemporaryDirectory() as folder:
        source = original
        for number, logged in enumerate(conversions):
            made = Path(folder, f"{number}.wav")
            try:
                again = Conversion.model_validate(process(source, made, **asdict(logged.settings)))
            except InputError:
                return False
            if again.input.model_dump(include=_SOURCE_FACTS) != logged.input.model_dump(
                include=_SOURCE_FACTS
            ):
                return False
            source = made
        return _same_sound(source, audio)


def _same_sound(first: Path, second: Path) -> bool:
    with soundfile.SoundFile(first) as one, soundfile.SoundFile(second) as other:
        if (one.samplerate, one.channels, one.frames) != (other.samplerate, other.channels, other.frames):
            return False
        pairs = zip(one.blocks(_BLOCK), other.blocks(_BLOCK), strict=True)
        return all(np.allclose(ours, theirs, rtol=0, atol=_TOLERANCE) for ours, theirs in pairs)
