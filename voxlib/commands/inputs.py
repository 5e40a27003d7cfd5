"""Recordings as a caller gives them: a path as text or `Path`, a `Recording`, or a list of these."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from voxlib.recordings.manifests.manifest import gather, is_table
from voxlib.recordings.model import Recording

RecordingInput = str | Path | Recording


def _listed(given: RecordingInput | Sequence[RecordingInput]) -> list[RecordingInput]:
    return [given] if isinstance(given, RecordingInput) else list(given)


def recordings_of(
    given: RecordingInput | Sequence[RecordingInput], choices: Mapping[str, Any] | None
) -> list[Recording]:
    """A path may be of an audio file, a folder or a manifest. `choices` apply to no `Recording`."""
    listed = _listed(given)
    if not any(isinstance(one, Recording) for one in listed):
        return gather([str(one) for one in listed], choices=choices)
    parts = ([one] if isinstance(one, Recording) else gather([one], choices=choices) for one in listed)
    return [recording for part in parts for recording in part]


def tables_among(given: RecordingInput | Sequence[RecordingInput]) -> list[Path]:
    """The manifests, which an audit lists among its inputs."""
    return [Path(one) for one in _listed(given) if not isinstance(one, Recording) and is_table(one)]
