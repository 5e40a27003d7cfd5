"""Measuring recordings: pitch every 10 ms, each marked vowel, and each 25 ms of those vowels."""

import json
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from validation.errors import InputError
from validation.files.runs import check_folder, publish
from validation.files.tables import write_csv
from validation.report.blocks import PageBreak, Report
from validation.report.write import write_pdf, write_workbook
from voxlib.acoustics.settings import AcousticSettings
from voxlib.cache import Arrays, key, versions
from voxlib.commands.measure_job import measure_one, review_one, table_of
from voxlib.commands.replay import stored
from voxlib.population.summary import read_each
from voxlib.recordings.model import Recording
from voxlib.recordings.reading import identity, input_files
from voxlib.report.measurements import NUMBER, Measurements, measurements_workbook
from voxlib.runner import Runner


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
        "workbook.xlsx": partial(write_workbook, measurements_workbook(measured, settings)),
    }


def _review(
    recordings: Sequence[Recording], settings: AcousticSettings, runner: Runner
) -> Callable[[Path], None]:
    pages = runner.map(partial(review_one, settings=settings), recordings, task="Drawing")
    blocks = [block for page in pages for block in (PageBreak(), *page)][1:]
    return partial(write_pdf, Report("Measurements to review", blocks))
