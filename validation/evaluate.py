"""Judge any system's likelihood ratios as they are, or calibrate its raw scores and judge those."""

from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from validation.arrays import Bools, Floats, encode, floats
from validation.assessment import SPEAKERS, Evaluation, assess, names_speakers
from validation.errors import InputError
from validation.files.disk import write_json
from validation.files.runs import check_folder, publish
from validation.files.tables import write_csv
from validation.files.trial_table import read_trials
from validation.folds import assign_folds
from validation.report.evaluation import evaluation_report
from validation.report.write import documents
from validation.weighing import FUSED, cross_validate

_MOST_UNITS = 1000  # Stand-ins for speakers, where trials name none.


def evaluate(
    trials: Path | str | pd.DataFrame,
    out: Path | str | None = None,
    *,
    key: Path | str | None = None,
    values: Literal["score", "log10_lr", "ln_lr", "lr"] | None = None,
    speaker_before: str | None = None,
    system: str | None = None,
    method: Literal["logistic", "density"] = "logistic",
    folds: int = 8,
    seed: int = 0,
) -> Evaluation:
    """Measure the validity and precision of a system's scores or likelihood ratios.

    Args:
        trials: a table with a row for each trial, or a score file in Kaldi's, VoxCeleb's or NIST's format.
        out: the folder for the results. Without it, nothing is written.
        key: a second file that says which trials are of one speaker.
        values: what the numbers in a file without a header are. By default they are raw scores.
        speaker_before: the character that ends the speaker's id in the name of each recording.
        system: the system to report. By default it is "fused" if there is one, or else the first.
        method: how raw scores are calibrated.
        folds: the number of folds in which raw scores are cross-validated.
        seed: the seed with which those folds are dealt.

    Returns:
        The trials with their log10 LRs, and the figures of each system.

    Examples:
        >>> trials = pd.DataFrame({"lr": [10, 0.1], "same_speaker": [True, False]})
        >>> round(evaluate(trials).result()["cllr"], 3)
        0.138
    """
    source = trials if isinstance(trials, pd.DataFrame) else Path(trials)
    key = None if key is None else Path(key)
    inputs = [path for path in (source, key) if isinstance(path, Path)]
    if out is not None:
        check_folder(Path(out), inputs=inputs)
    if method not in ("logistic", "density") or folds < 3:
        raise InputError("The method must be logistic or density, with at least 3 folds.")
    table, column = read_trials(source, key=key, values=values, speaker_before=speaker_before)
    name = inputs[0].name if inputs else "A DataFrame"
    systems = list(table["system"].unique())
    if not systems:
        raise InputError(f"{name}: has no rows. Add a row for each trial.")
    reported = system or (FUSED if FUSED in systems else systems[0])
    calibration = {}
    if column == "score":
        calibration = {"method": method, "folds": folds, "seed": seed, "by_speaker": names_speakers(table)}
        _calibrate(table, method, folds, seed)
    evaluation = Evaluation(table, assess(table, reported=reported), column, calibration, name)
    if evaluation.assessment.systems[reported].metrics is None:
        raise InputError(
            f"{name}: the system {reported!r} needs values for both same-speaker and different-speaker trials"
            f"{', and enough speakers to calibrate on some and test on others' if calibration else ''}. "
            "Add trials."
        )
    if out is not None:
        writers: dict[str, Callable[[Path], None]] = {
            "trials.csv": partial(write_csv, table),
            "result.json": partial(write_json, evaluation.result()),
            **documents(evaluation_report(evaluation)),
        }
        reading = {"values": values, "speaker_before": speaker_before}
        record = {
            "command": "evaluate",
            "settings": {"system": reported, **calibration} | {k: v for k, v in reading.items() if v},
            "versions": {package: version(package) for package in ("voxlib", "numpy", "scipy", "pandas")},
        }
        publish(Path(out), writers, inputs=inputs, record=record)
    return evaluation


def _calibrate(trials: pd.DataFrame, method: Literal["logistic", "density"], folds: int, seed: int) -> None:
    """Add each system's cross-validated LRs to `trials`."""
    bounded, unbounded = np.empty((2, len(trials)))
    weighed_rows = np.zeros(len(trials), bool)
    for system in trials["system"].unique():
        rows = (trials["system"].eq(system) & trials["score"].notna()).to_numpy()
        own = trials if rows.all() else trials[rows]
        same, cap = own["same_speaker"].to_numpy(), None
        if names_speakers(own):
            (questioned, known), names = encode(*(own[column] for column in SPEAKERS))
            cap = len(names)
        else:
            questioned = known = _units(floats(own["score"]), same, own.get("group"), seed)
            names = pd.Index(np.arange(questioned.max(initial=-1) + 1))
        if len(names) < 3:
            continue
        has_same = np.isin(np.arange(len(names)), questioned[same])
        assigned = assign_folds(list(names), folds=folds, seed=seed, strata=has_same.tolist())
        by_code = {code: assigned[name] for code, name in enumerate(names)}
        weighed = cross_validate(
            own[["score"]], same, questioned, known, folds=by_code, method=method, cap=cap
        )
        bounded[rows], unbounded[rows] = weighed.log10_lr["score"], weighed.unbounded["score"]
        weighed_rows |= rows
        del weighed
    bounded[~weighed_rows] = unbounded[~weighed_rows] = np.nan
    trials["log10_lr"], trials["log10_lr_unbounded"] = bounded, unbounded
    if (failed := np.isnan(bounded)).any():
        reasons = pd.Index(["", "no score", "too few trials of other speakers to calibrate on"])
        scored = trials["score"].notna().to_numpy()
        trials["reason"] = pd.Categorical.from_codes(failed * (1 + scored), reasons)


def _units(scores: Floats, same: Bools, groups: pd.Series | None, seed: int) -> np.ndarray:
    """Codes that stand in for speakers. Each group or lone trial is dealt to one, in order of score."""
    order = np.lexsort((scores, same))
    unit = np.arange(len(scores))
    if groups is not None:
        codes = pd.factorize(groups)[0][order]
        unit = pd.factorize(np.where(codes < 0, -1 - unit, codes))[0]
    count = unit.max(initial=-1) + 1
    is_same = np.zeros(count, bool)
    is_same[unit] = same[order]
    dealt = np.empty(count, np.int32)
    random, first = np.random.default_rng(seed), 0
    for kind in (is_same, ~is_same):
        dealt[kind] = first + random.permutation(int(kind.sum())) % _MOST_UNITS
        first += min(int(kind.sum()), _MOST_UNITS)
    result = np.empty(len(scores), np.int32)
    result[order] = dealt[unit]
    return result
