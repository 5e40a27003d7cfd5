"""What `voxlib inspect` says of a recording."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from validation.files.disk import sha256
from voxlib.acoustics.voices import Voices, tell_voices
from voxlib.recordings.choices import ChannelChoiceError, ChoiceError
from voxlib.recordings.detection.activity import Activity
from voxlib.recordings.model import Recording
from voxlib.recordings.quality import Quality, measure_quality
from voxlib.recordings.reading import load
from voxlib.recordings.spans import total
from voxlib.recordings.textgrids.marks import SECONDS_NEEDED, Marks, tally
from voxlib.systems.network_file import find_model


@dataclass(frozen=True)
class Inspection:
    #: The path as the user gave it.
    recording: str
    sha256: str
    #: The channel that was measured, counted from 1.
    channel: int
    quality: Quality
    marks: Marks
    activity: Activity
    voices: Voices

    def as_dict(self) -> dict[str, Any]:
        """The entry in `voxlib inspect --json`."""
        marks = self.marks
        return {
            "recording": self.recording,
            "sha256": self.sha256,
            "channel": self.channel,
            **asdict(self.quality),
            "band": self.quality.band.name,
            "voices": self.voices.count,
            "voices_method": self.voices.method,
            "left_out": {kind: spans.round(3).tolist() for kind, spans in self.activity.sounds.items()},
            "textgrid": str(marks.textgrid) if marks.textgrid else None,
            "tier": marks.tier,
            "turn": marks.turn,
            "inventory": marks.inventory,
            "machine_made": marks.machine_made,
            "vowels": [asdict(row) for row in tally(marks)],
            "unknown_labels": dict(marks.unknown),
        }

    def __str__(self) -> str:
        quality, marks = self.quality, self.marks
        channels = "mono" if quality.channels == 1 else f"channel {self.channel} of {quality.channels}"
        method = "the speaker network" if self.voices.method == "network" else "cepstra"
        sounds = [f"{kind} {total(spans):.1f} s" for kind, spans in self.activity.sounds.items()]
        lines = [
            ("Format", f"{quality.format}, {quality.sample_rate} Hz, {channels}"),
            ("SHA-256", self.sha256),
            ("Duration", f"{quality.duration:.3f} s"),
            ("Net speech", f"{quality.net_speech:.1f} s" + (f" by {marks.turn}" if marks.turn else "")),
            ("Left out", ", ".join(sounds) or "only pauses"),
            ("Voices", f"{self.voices.count}, as estimated by {method}"),
            ("SNR", "none" if quality.snr is None else f"{quality.snr:.0f} dB"),
            ("Bandwidth", f"{quality.bandwidth:.0f} Hz ({quality.band.name} band)"),
            ("Clipping", f"{quality.clipping:.2%}"),
            ("TextGrid", f"{marks.textgrid or 'none read'}" + (" (a draft)" if marks.machine_made else "")),
        ]
        if marks.tier:
            lines.append(("Vowels", f"tier {marks.tier}, read as {marks.inventory}"))
        for row in tally(marks):
            short = "" if row.enough else f", under the {SECONDS_NEEDED} s needed"
            lines.append(("", f"{', '.join(row.labels):8}{row.seconds:6.2f} s in {row.tokens}{short}"))
        lines += [("Warning", warning) for warning in quality.warnings]
        return "\n".join([self.recording, *(f"  {name:12}{text}" for name, text in lines)])


def inspect(path: str | Path | Recording, *, model: str | Path | None = None, **choices: Any) -> Inspection:
    """Describe an audio file and its TextGrid.

    This is how one learns what to choose, so a missing choice is a warning here and an error elsewhere.

    Args:
        path: the audio file.
        model: the speaker network that counts the voices. By default it is the fetched one or, if there is
            none, cepstra are used.
        choices: fields of `Recording`, such as `channel` or `turn`.
    """
    network = find_model(Path(model) if model else None, None)
    recording = path if isinstance(path, Recording) else Recording(str(path), Path(path))
    recording = replace(recording, **choices)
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
    quality = replace(quality, warnings=(*open_choices, *quality.warnings))
    voices = tell_voices(loaded.speech, network=network)
    digest, channel = sha256(recording.audio), loaded.source.channel
    return Inspection(recording.name, digest, channel, quality, loaded.marks, loaded.activity, voices)
