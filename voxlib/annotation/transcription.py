"""A timed transcript by Whisper, for the examiner to correct and align."""

from pathlib import Path

from validation.files.disk import atomic
from voxlib.annotation.source import read_source, refuse_existing
from voxlib.annotation.transcript import find_transcript, timed_text
from voxlib.annotation.whisper import Whisper
from voxlib.recordings.model import Recording
from voxlib.recordings.spans import intersect, merge
from voxlib.runner import Runner
from voxlib.version import __version__

DEFAULT_MODEL = "openai/whisper-small"
#: Seconds kept on either side of the speech. Whisper invents words for longer silences.
_MARGIN = 0.3


def transcribe(
    audio: str | Path,
    *,
    out: str | Path | None = None,
    model: str | None = None,
    language: str | None = None,
    channel: int | None = None,
    turn: str | None = None,
    runner: Runner | None = None,
) -> Path:
    """Write a timed transcript with Whisper, to correct and give to `segment`.

    It needs the extra `whisper`. The audio never leaves the computer.

    Args:
        audio: the recording. The turns and exclusions of its TextGrid are honoured.
        out: the transcript's file. By default, NAME.txt beside the audio.
        model: a Whisper model's folder, or its name on the Hugging Face hub, from which it is then
            downloaded once. By default, `openai/whisper-small`.
        language: a code such as `en`. By default Whisper decides, line by line.
        channel: the channel to use, counted from 1.
        turn: the only speaker whose turns are transcribed.
        runner: how progress is shown.

    Returns:
        The path of the transcript. Each of its lines holds up to 20 seconds of speech.

    Raises:
        InputError: the file is there already, or the audio, the model or the extra is missing.

    References:
        Radford, A., Kim, J. W., Xu, T., Brockman, G., McLeavey, C. and Sutskever, I. (2023). Robust speech
        recognition via large-scale weak supervision. International Conference on Machine Learning,
        28492-28518.

    Examples:
        The smallest model is the quickest to try.

        >>> path = voxlib.transcribe("demo/recordings/known-1.wav", model="openai/whisper-tiny")
        >>> print(path.name, path.read_text(encoding="utf-8"))
        known-1.txt # Machine-made by voxlib ... with openai/whisper-tiny...
        [0:00:0...] ...
    """
    recording = Recording(str(audio), Path(audio), channel=channel, turn=turn)
    out = Path(out or find_transcript(recording.audio) or recording.audio.with_suffix(".txt"))
    model = model or DEFAULT_MODEL
    refuse_existing(out)
    source = read_source(recording)
    whisper = Whisper(model, language)
    lines, everywhere = [], source.speech.spoken
    with (runner or Runner()).bar("Transcribing", len(source.pieces)) as advance:
        for first, last in source.pieces:
            spoken = intersect(everywhere, merge([(first, last)]))
            start, end = max(first, spoken[0, 0] - _MARGIN), min(last, spoken[-1, 1] + _MARGIN)
            lines.append((start, end, whisper.hear(source.speech.between(start, end))))
            advance()
    name = Path(model).resolve().name if Path(model).is_dir() else model
    with atomic(out) as temporary:
        temporary.write_text(timed_text(lines, f"voxlib {__version__} with {name}"), encoding="utf-8")
        refuse_existing(out)
    return out
