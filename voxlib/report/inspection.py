"""What `voxlib inspect` says of a recording."""

from dataclasses import asdict, dataclass
from typing import Any

from voxlib.acoustics.voices import Voices
from voxlib.recordings.detection.activity import Activity
from voxlib.recordings.quality import Quality
from voxlib.recordings.spans import total
from voxlib.recordings.textgrids.marks import SECONDS_NEEDED, Marks, tally

VOICES_METHODS = {"network": "the speaker network", "cepstra": "cepstra"}


@dataclass(frozen=True)
class Inspection:
    """The result of `inspect`. Printing it gives the text of the command.

    Attributes:
        recording: the path as the user gave it.
        sha256: the hash of the audio file.
        channel: the channel that was measured, counted from 1.
        quality: `duration` and `net_speech` in seconds, `snr` in dB, `bandwidth` in Hz, and the `warnings`.
        marks: the chosen speaker's `vowels`, and all else that the TextGrid says.
        activity: the times that are `spoken`, `used` and `left_out`, as rows of (start, end) in seconds.
        voices: the estimated `count` of voices, and the `turns` of each.
    """

    recording: str
    sha256: str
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
        sounds = [f"{kind} {total(spans):.1f} s" for kind, spans in self.activity.sounds.items()]
        lines = [
            ("Format", f"{quality.format}, {quality.sample_rate} Hz, {channels}"),
            ("SHA-256", self.sha256),
            ("Duration", f"{quality.duration:.3f} s"),
            ("Net speech", f"{quality.net_speech:.1f} s" + (f" by {marks.turn}" if marks.turn else "")),
            ("Left out", ", ".join(sounds) or "only pauses"),
            ("Voices", f"{self.voices.count}, as estimated by {VOICES_METHODS[self.voices.method]}"),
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
