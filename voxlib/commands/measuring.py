"""Measuring recordings: pitch every 10 ms, each marked vowel, and each 25 ms of those vowels."""

import json
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from validation.errors import InputError
from validation.files.runs import check_folder, publish
from validation.files.tables import write_csv
from validation.report.blocks import PageBreak, Report
from validation.report.write import write_pdf, write_workbook
from voxlib.acoustics.settings import AcousticSettings
from voxlib.cache import Arrays, key, versions
from voxlib.commands.inputs import RecordingInput, recordings_of, tables_among
from voxlib.commands.measure_job import measure_one, review_one, table_of
from voxlib.commands.replay import stored
from voxlib.population.settings import Settings
from voxlib.population.summary import read_each
from voxlib.recordings.model import Recording
from voxlib.recordings.reading import identity, input_files
from voxlib.report.measurements import NUMBER, Measurements, measurements_workbook
from voxlib.runner import Runner


def measure(
    inputs: RecordingInput | Sequence[RecordingInput],
    *,
    out: str | Path | None = None,
    settings: Settings | AcousticSettings | None = None,
    runner: Runner | None = None,
    choices: Mapping[str, Any] | None = None,
    review: bool = False,
    other_files: Sequence[Path] = (),
) -> Measurements:
    """Measure the pitch of each recording, and the formants of its marked vowels.

    Args:
        inputs: an audio file, a folder, a manifest or a `Recording`, or a list of these.
        out: the folder for pitch.csv, tokens.csv, frames.csv and workbook.xlsx. By default nothing is
            written.
        settings: the pitch limits, the formant ceiling and so on. Of `Settings`, only `acoustics` is used.
        runner: the number of processes, the cache, and how progress is shown.
        choices: the `channel` (counted from 1), `tier`, `turn` and `inventory` of the recordings that do
            not have their own.
        review: whether to write review.pdf too, with a spectrogram of each flagged vowel. It needs `out`.
        other_files: further inputs, such as a settings file, that the audit lists and no output replaces.

    Returns:
        DataFrames, with times in seconds and frequencies in Hz. `pitch` has a row for every 10 ms,
        `tokens` for every marked vowel, `frames` for every 25 ms of a vowel, `recordings` for every
        recording, and `notes` for every warning or remark.

    Raises:
        InputError: a recording cannot be read. The message names all such recordings.

    References:
        Boersma, P. (1993). Accurate short-term analysis of the fundamental frequency and the
        harmonics-to-noise ratio of a sampled sound. Proceedings of the Institute of Phonetic Sciences,
        University of Amsterdam, 17, 97-110.

        Salna, B. (2001). Criminalistic person identification by voice system. Problems of Forensic
        Sciences, 47, 268-272.

    Examples:
        >>> measured = voxlib.measure("demo/recordings/questioned.wav")
        >>> bool(80 < measured.pitch["f0"].median() < 160)
        True
        >>> usable = measured.tokens[measured.tokens["excluded"] == ""]
        >>> means = usable.groupby("ipa")[["f1", "f2"]].mean()
        >>> print(means["f2"].idxmax())
        i...
    """
    recordings, runner = recordings_of(inputs, choices), runner or Runner()
    settings = settings.acoustics if isinstance(settings, Settings) else settings or AcousticSettings()
    out = None if out is None else Path(out)
    if not recordings:
        raise InputError("There is nothing to measure. Give audio files, folders or a manifest.")
    if review and out is None:
        raise InputError("The review sheet needs a folder to be written to. Give `out`.")
    read = [*tables_among(inputs), *other_files]
    read += [path for recording in recordings for path in input_files(recording)]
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
