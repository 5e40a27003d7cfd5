"""Describing one recording, for `voxlib inspect`."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from validation.files.disk import sha256
from voxlib.acoustics.voices import tell_voices
from voxlib.recordings.choices import ChannelChoiceError, ChoiceError
from voxlib.recordings.custody import follow
from voxlib.recordings.manifests.rows import chosen
from voxlib.recordings.model import Recording
from voxlib.recordings.quality import measure_quality
from voxlib.recordings.reading import load
from voxlib.report.history import history_warnings
from voxlib.report.inspection import Inspection
from voxlib.systems.network_file import find_model


def inspect(
    path: str | Path | Recording,
    *,
    model: str | Path | None = None,
    channel: int | None = None,
    tier: str | None = None,
    turn: str | None = None,
    inventory: str | None = None,
    textgrid: str | Path | None = None,
    start: float | None = None,
    end: float | None = None,
    one_speaker: bool | None = None,
) -> Inspection:
    """Describe an audio file and its TextGrid.

    This is how one learns what to choose, so a missing choice is a warning here and an error elsewhere.

    Args:
        path: the audio file, or a `Recording`.
        model: the speaker network that counts the voices. By default it is the fetched one or, if there is
            none, cepstra are used.
        channel: the channel to measure, counted from 1.
        tier: the tier that holds the vowels.
        turn: the speaker whose turns are measured.
        inventory: the alphabet of the vowels' labels, by its name or its file.
        textgrid: by default, the file of the same name beside the audio.
        start: where the stretch to measure begins, in seconds from the start of the file.
        end: where it ends.
        one_speaker: the examiner's declaration that only one person speaks. It changes no figure here.

    Returns:
        The recording's hash, quality, marks, speech and voices.

    Raises:
        InputError: the audio or the TextGrid cannot be read.

    Examples:
        >>> found = voxlib.inspect("demo/recordings/questioned.wav", end=5.0)
        >>> found.quality.band.name, found.voices.count, 3 < found.quality.net_speech < 5
        ('wide', 1, True)
    """
    network = find_model(Path(model) if model else None, None)
    recording = path if isinstance(path, Recording) else Recording(str(path), Path(path))
    choices: dict[str, Any] = {"channel": channel, "tier": tier, "turn": turn, "inventory": inventory}
    choices |= {
        "textgrid": textgrid and Path(textgrid),
        "start": start,
        "end": end,
        "one_speaker": one_speaker,
    }
    recording = replace(recording, **chosen(choices))
    open_choices: list[str] = []
    marks = True
    while True:
        try:
            loaded = load(recording, marks=marks)
            break
        except ChannelChoiceError as error:
            open_choices.append(f"{error} These figures are of channel 1.")
            recording = replace(recording, channel=1)
        except ChoiceError as error:
            open_choices.append(f"{error} These figures ignore the TextGrid.")
            marks = False
    quality = measure_quality(loaded)
    digest, channel = sha256(recording.audio), loaded.source.channel
    history = history_warnings(recording.name, follow(recording.audio, digest).history)
    quality = replace(quality, warnings=(*open_choices, *history, *quality.warnings))
    voices = tell_voices(loaded.speech, network=network)
    return Inspection(recording.name, digest, channel, quality, loaded.marks, loaded.activity, voices)
