"""The public functions that take a path as text too, where the library's own take only a `Path`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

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


def make_manifest(folder: str | Path, out: str | Path, *, pattern: str | None = None) -> "list[Recording]":
    """Write a first manifest of the audio files in a folder.

    Args:
        folder: holds `speaker/audio` or `speaker/session/audio`, or any layout that `pattern` describes.
        out: the new manifest, .csv or .xlsx. An existing file is never replaced.
        pattern: how the files are named, such as `{speaker}({session})_{condition}`.

    Returns:
        The recordings, in the manifest's order.
    """
    from voxlib.recordings.manifests import listing

    return listing.make_manifest(Path(folder), Path(out), pattern=pattern)


def segment(
    inputs: str | Path | Sequence[str | Path],
    *,
    transcript: str | Path | None = None,
    template: str = "default",
    speakers: int | Literal["auto"] | None = None,
    model: str | Path | None = None,
    out: str | Path | None = None,
    channel: int | None = None,
    turn: str | None = None,
    runner: "Runner | None" = None,
) -> "list[Draft]":
    """Write a draft TextGrid for each audio file. No file is ever replaced.

    With an English transcript, a draft has words and ARPAbet phones, and without one it has vowel nuclei.
    It has turns if `speakers` is given, or if the transcript names its speakers.

    Args:
        inputs: audio files, folders or manifests; one, or a list.
        transcript: for one recording. By default NAME.txt beside the audio, if there is one.
        template: the name of a shipped layout of tiers, or a file.
        speakers: the number of voices to tell apart, or "auto" to estimate it.
        model: the speaker network's file. By default the fetched network is used, and cepstra without it.
        out: a .TextGrid file for one recording, or else a folder. By default, beside the audio.
        channel: the channel to use, counted from 1.
        turn: the only speaker whose words and phones are drafted.
        runner: the number of processes, and how progress is shown.

    Returns:
        What became of each file. Among several, a file that is skipped or fails does not stop the others.

    Raises:
        InputError: the options do not fit, or the one file that was named cannot be drafted.
    """
    from voxlib.annotation import segmentation

    return segmentation.segment(
        inputs,
        transcript=_path(transcript),
        template=template,
        speakers=speakers,
        model=_path(model),
        out=_path(out),
        channel=channel,
        turn=turn,
        runner=runner,
    )


def transcribe(
    audio: str | Path,
    *,
    out: str | Path | None = None,
    model: str | None = None,
    language: str | None = None,
    channel: int | None = None,
    turn: str | None = None,
    runner: "Runner | None" = None,
) -> Path:
    """Write a timed transcript with Whisper, to correct and give to `segment`.

    Args:
        audio: the recording. The turns and exclusions of its TextGrid are honoured.
        out: the transcript's file. By default, NAME.txt beside the audio.
        model: a Whisper model's folder, or its name on the Hugging Face hub. By default, whisper-small.
        language: a code such as `en`. By default Whisper decides, line by line.
        channel: the channel to use, counted from 1.
        turn: the only speaker whose turns are transcribed.
        runner: how progress is shown.

    Returns:
        The path of the transcript.

    Raises:
        InputError: the file is there already, or the audio, the model or the extra is missing.
    """
    from voxlib.annotation import transcription

    return transcription.transcribe(
        audio,
        out=_path(out),
        model=model or transcription.DEFAULT_MODEL,
        language=language,
        channel=channel,
        turn=turn,
        runner=runner,
    )


def process(
    audio: str | Path,
    out: str | Path,
    *,
    channel: int | None = None,
    start: float | None = None,
    end: float | None = None,
    hum: float | None = None,
    denoise: bool = False,
    low: float | None = None,
    high: float | None = None,
    simulate: str | None = None,
    rate: int | None = None,
    raw_rate: int | None = None,
    raw_encoding: str | None = None,
) -> dict[str, Any]:
    """Write a processed copy of a recording as a mono WAV file, with its log beside it.

    Args:
        audio: the recording, which is never changed.
        out: the new WAV file.
        channel: the channel to take, counted from 1.
        start: where the copy starts, in seconds.
        end: where the copy ends, in seconds.
        hum: the mains frequency to remove, 50 or 60 Hz.
        denoise: whether to subtract steady noise. This alters the voice.
        low: the lower edge of a band-pass filter, in Hz.
        high: its upper edge, in Hz.
        simulate: the name of a simulated condition, such as `call`.
        rate: the copy's sampling rate in Hz. By default, the recording's.
        raw_rate: the sampling rate in Hz of a file without a header.
        raw_encoding: how such a file stores its samples, such as `s16le`.

    Returns:
        The log: each step, the versions, and the hashes of both files.
    """
    from voxlib.recordings import processing

    steps = processing.Steps(
        channel=channel,
        start=start,
        end=end,
        hum=hum,
        denoise=denoise,
        low=low,
        high=high,
        simulate=simulate,
        rate=rate,
        raw_rate=raw_rate,
        raw_encoding=raw_encoding,
    )
    return processing.process(Path(audio), Path(out), steps)
