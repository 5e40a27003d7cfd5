"""The tables of `voxlib measure`, and their workbook."""

from dataclasses import dataclass

import pandas as pd

from validation.report.blocks import Block, Facts, Heading, Report, Table, Text
from voxlib.acoustics.excerpts import STEP
from voxlib.acoustics.pitch import MEASURES
from voxlib.acoustics.settings import AcousticSettings
from voxlib.cache import versions

#: The column that tells recordings apart, counted from 1, even where several are cut from one file.
NUMBER = "recording_number"
_UNITS = {"f0": "Hz", "highest_harmonic": "Hz", "clearness": "dB", "timbre": "dB per octave"}
_FORMANTS = ["f1", "f2", "f3", "f4", "f5"]


@dataclass(frozen=True)
class Measurements:
    """Every table begins with `recording`, the path as given, and ends with `recording_number`.

    Attributes:
        pitch: a row per 10 ms, as in pitch.csv.
        tokens: a row per marked vowel, as in tokens.csv.
        frames: a row per 25 ms of vowel, as in frames.csv.
        recordings: a row per recording: its quality, its band, and the tier and pitch limits used.
        notes: a row for each warning, exclusion, override and remark.
    """

    pitch: pd.DataFrame
    tokens: pd.DataFrame
    frames: pd.DataFrame
    recordings: pd.DataFrame
    notes: pd.DataFrame

    def totals(self) -> dict[str, float]:
        """What was measured in all, under names fit for printing."""
        return {
            "Recordings": len(self.recordings),
            "Voiced speech (s)": round(int(self.pitch["f0"].count()) * STEP, 2),
            "Vowels marked": len(self.tokens),
            "Vowels excluded": int((self.tokens["excluded"] != "").sum()),
            "Vowels flagged for review": int((self.tokens["flags"] != "").sum()),
            "Warnings": int((self.notes["kind"] == "warning").sum()),
        }


def measurements_workbook(measured: Measurements, settings: AcousticSettings) -> Report:
    tokens = measured.tokens
    blocks: list[Block] = [
        Text("Values for each 10 ms are in pitch.csv, and for each 25 ms of vowel in frames.csv."),
        Facts(measured.totals()),
        Heading("Settings"),
        Facts({name: value or "fitted to each speaker" for name, value in settings.model_dump().items()}),
        Facts({"voxlib": versions()["voxlib"]}),
        Table("Recordings", measured.recordings, "Times in seconds, frequencies in Hz, snr in dB."),
        Table(
            "Pitch", _pitch_summary(measured), "The four pitch measures, after SIVE, over the voiced frames."
        ),
        Table(
            "Vowels",
            _vowel_summary(tokens),
            "Each vowel's usable tokens: midpoint means, then medians, in Hz.",
        ),
        Table(
            "Tokens",
            tokens,
            "Each marked vowel: midpoint values in Hz, and the Praat settings that give them.",
            csv="tokens.csv",
        ),
        Table("Notes", measured.notes, "Everything that was left out, overridden or doubtful."),
    ]
    return Report("Acoustic measurements", blocks)


def _pitch_summary(measured: Measurements) -> pd.DataFrame:
    groups = measured.pitch.groupby([NUMBER, "recording"])
    names = {"count": "frames", "min": "minimum", "max": "maximum", "var": "variance"}
    parts = []
    for name in MEASURES:
        part = groups[name].agg(["count", "min", "mean", "median", "max", "var"]).rename(columns=names)
        part["variation_coefficient"] = part["variance"] ** 0.5 / part["mean"].abs()
        part.insert(0, "unit", _UNITS[name])
        part.insert(0, "measure", name)
        parts.append(part)
    return _flat(pd.concat(parts).sort_index(kind="stable"))


def _vowel_summary(tokens: pd.DataFrame) -> pd.DataFrame:
    usable = tokens[tokens["excluded"] == ""]
    groups = usable.assign(seconds=usable["end"] - usable["start"]).groupby([NUMBER, "recording", "ipa"])
    means = {name: (name, "mean") for name in ("f0", *_FORMANTS)}
    medians = {f"{name}_median": (name, "median") for name in means}
    return _flat(groups.agg(tokens=("seconds", "size"), seconds=("seconds", "sum"), **means, **medians))


def _flat(grouped: pd.DataFrame) -> pd.DataFrame:
    frame = grouped.reset_index()
    return frame[[*frame.columns.drop(NUMBER), NUMBER]]
