"""The public functions that take a path as text too, where the library's own take only a `Path`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from voxlib.annotation.segmentation import Draft
    from voxlib.casework.given import Given
    from voxlib.casework.measuring import Measurements
    from voxlib.casework.settings import Settings
    from voxlib.recordings.model import Recording
    from voxlib.runner import Runner


def _path(path: str | Path | None) -> Path | None:
    return None if path is None else Path(path)


def measure(
    inputs: "Given | Sequence[Given]",
    *,
    out: str | Path | None = None,
    settings: "Settings | None" = None,
    runner: "Runner | None" = None,
    choices: Mapping[str, Any] | None = None,
    review: bool = False,
) -> "Measurements":
    """Measure pitch and vowels of audio files, folders, manifests or `Recording`s; one, or a list.

    `choices` holds `channel`, `tier`, `turn` and `inventory`. Files are written only if `out` is given.
    """
    from voxlib.casework import measuring
    from voxlib.casework.given import recordings_of, tables_among

    return measuring.measure(
        recordings_of(inputs, choices),
        out=_path(out),
        settings=settings.acoustics if settings else None,
        runner=runner,
        review=review,
        inputs=tables_among(inputs),
    )


def make_manifest(folder: str | Path, out: str | Path) -> "list[Recording]":
    """Write a first manifest, .csv or .xlsx, from a folder per speaker."""
    from voxlib.recordings import manifest

    return manifest.make_manifest(Path(folder), Path(out))


def segment(
    inputs: str | Path | Sequence[str | Path],
    *,
    transcript: str | Path | None = None,
    out: str | Path | None = None,
    **options: Any,
) -> "list[Draft]":
    """Write draft TextGrids. The `options` are `template`, `channel`, `turn` and `runner`."""
    from voxlib.annotation import segmentation

    return segmentation.segment(inputs, transcript=_path(transcript), out=_path(out), **options)


def transcribe(audio: str | Path, *, out: str | Path | None = None, **options: Any) -> Path:
    """Write a timed transcript. The `options` are `model`, `language`, `channel`, `turn` and `runner`."""
    from voxlib.annotation import transcription

    return transcription.transcribe(audio, out=_path(out), **options)


def process(audio: str | Path, out: str | Path, **steps: Any) -> dict[str, Any]:
    """Write a processed copy as WAV, and return its log.

    The `steps` are `channel`, `start`, `end`, `hum`, `denoise`, `low`, `high`, `simulate` and `rate`.
    """
    from voxlib.recordings import processing

    return processing.process(Path(audio), Path(out), processing.Steps(**steps))
