"""Measuring recordings: pitch every 10 ms, each marked vowel, and each 25 ms of those vowels."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from validation.errors import InputError
from validation.files.runs import check_folder, publish
from validation.files.tables import write_csv
from validation.report.blocks import Block, Facts, Heading, PageBreak, Report, Table, Text
from validation.report.write import write_pdf, write_workbook
from voxlib.acoustics.excerpts import STEP
from voxlib.acoustics.pitch import MEASURES
from voxlib.acoustics.settings import AcousticSettings
from voxlib.cache import Arrays, key, versions
from voxlib.casework.measure_job import measure_one, review_one, table_of
from voxlib.casework.population.survey import read_each
from voxlib.casework.replay import stored
from voxlib.recordings.model import Recording
from voxlib.recordings.reading import identity, input_files
from voxlib.runner import Runner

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


def measure(
    recordings: Sequence[Recording],
    *,
    out: Path | None = None,
    settings: AcousticSettings | None = None,
    runner: Runner | None = None,
    review: bool = False,
    inputs: Sequence[Path] = (),
) -> Measurements:
    """Measure each recording in its own band.

    Args:
        out: the folder for pitch.csv, tokens.csv, frames.csv and workbook.xlsx; by default none is written.
        review: also write review.pdf, with each recording's display and its flagged vowels.
        inputs: other files that the audit should list and no output may replace, such as a manifest.

    Raises:
        InputError: naming every recording that cannot be read.
    """
    settings, runner = settings or AcousticSettings(), runner or Runner()
    if not recordings:
        raise InputError("There is nothing to measure. Give audio files, folders or a manifest.")
    if review and out is None:
        raise InputError("The review sheet needs a folder to be written to. Give `out`.")
    read = [*inputs, *(path for recording in recordings for path in input_files(recording))]
    if out is not None:
        check_folder(out, inputs=read)
    keys = [key("measure", identity(recording), settings.model_dump()) for recording in recordings]
    results = read_each(partial(measure_one, settings=settings), recordings, keys, runner, task="Measuring")
    facts = [
        {"recording": recording.name, "speaker": recording.speaker}
        | json.loads(str(arrays["facts"]))
        | {NUMBER: number}
        for number, (recording, arrays) in enumerate(zip(recordings, results, strict=True), 1)
    ]
    tables = {name: _joined(recordings, results, name) for name in ("pitch", "tokens", "frames", "notes")}
    measured = Measurements(recordings=pd.DataFrame(facts).astype({"snr": float}), **tables)
    if out is not None:
        writers = _writers(measured, settings)
        if review:
            writers["review.pdf"] = _review(recordings, settings, runner)
        record = {
            "command": "measure",
            "settings": settings.model_dump(),
            "versions": versions(),
            "recordings": [stored(recording, out) for recording in recordings],
        }
        publish(out, writers, inputs=read, record=record, spread=runner.here if len(recordings) > 1 else map)
    return measured


def _joined(recordings: Sequence[Recording], results: Sequence[Arrays], table: str) -> pd.DataFrame:
    parts = [table_of(arrays, table) for arrays in results]
    owner = np.repeat(np.arange(len(parts)), [len(next(iter(part.values()))) for part in parts])
    names = pd.array([recording.name for recording in recordings], dtype=str)
    columns = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    return pd.DataFrame({"recording": names[owner], **columns, NUMBER: owner + 1})


def _writers(measured: Measurements, settings: AcousticSettings) -> dict[str, Callable[[Path], None]]:
    return {
        "pitch.csv": partial(write_csv, measured.pitch),
        "tokens.csv": partial(write_csv, measured.tokens),
        "frames.csv": partial(write_csv, measured.frames),
        "workbook.xlsx": partial(write_workbook, _workbook(measured, settings)),
    }


def _review(
    recordings: Sequence[Recording], settings: AcousticSettings, runner: Runner
) -> Callable[[Path], None]:
    pages = runner.map(partial(review_one, settings=settings), recordings, task="Drawing")
    blocks = [block for page in pages for block in (PageBreak(), *page)][1:]
    return partial(write_pdf, Report("Measurements to review", blocks))


def _workbook(measured: Measurements, settings: AcousticSettings) -> Report:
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
        Table("Vowels", _vowel_summary(tokens), "Each vowel's usable tokens: mean midpoint values in Hz."),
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
    return _flat(groups.agg(tokens=("seconds", "size"), seconds=("seconds", "sum"), **means))


def _flat(grouped: pd.DataFrame) -> pd.DataFrame:
    frame = grouped.reset_index()
    return frame[[*frame.columns.drop(NUMBER), NUMBER]]
