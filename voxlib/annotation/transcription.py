"""A timed transcript by Whisper, for the examiner to correct and align."""

from pathlib import Path

from validation.files.disk import atomic
from voxlib.annotation.material import material, refuse_existing
from voxlib.annotation.transcript import Line, find_transcript, timed_text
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
    out: Path | None = None,
    model: str = DEFAULT_MODEL,
    language: str | None = None,
    channel: int | None = None,
    turn: str | None = None,
    runner: Runner | None = None,
) -> Path:
    """Write a timed transcript to `out`, by default NAME.txt beside the audio, and return its path.

    The turns and exclusions of the recording's TextGrid are honoured. The audio never leaves the machine.

    Args:
        model: a folder, or a name on the Hugging Face hub, which is then downloaded once.
        language: a code such as `en`. By default Whisper decides, line by line.

    Raises:
        InputError: the file is there already, or the audio, the model or the extra is missing.
    """
    recording = Recording(str(audio), Path(audio), channel=channel, turn=turn)
    out = out or find_transcript(recording.audio) or recording.audio.with_suffix(".txt")
    refuse_existing(out)
    source = material(recording)
    whisper = Whisper(model, language)
    lines, everywhere = [], source.speech.spoken
    with (runner or Runner()).bar("Transcribing", len(source.pieces)) as advance:
        for first, last in source.pieces:
            spoken = intersect(everywhere, merge([(first, last)]))
            start, end = max(first, spoken[0, 0] - _MARGIN), min(last, spoken[-1, 1] + _MARGIN)
            lines.append(Line(start, end, whisper.hear(source.speech.between(start, end))))
            advance()
    name = Path(model).resolve().name if Path(model).is_dir() else model
    with atomic(out) as temporary:
        temporary.write_text(timed_text(lines, f"voxlib {__version__} with {name}"), encoding="utf-8")
        refuse_existing(out)
    return out
