"""A new run against an approved or an earlier one, trial by trial."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from validation.criteria import DEFAULT_TOLERANCE
from validation.errors import InputError
from validation.files.differences import Code, Difference, StoredRun
from validation.files.disk import reading, sha256
from validation.files.formulas import restored
from validation.files.runs import AUDIT_KEYS

_KEY = ["questioned", "known", "system"]
_VALUES = ["log10_lr", "log10_lr_unbounded", "score"]
_FILES = ("trials.csv", "result.json")
_KEPT_TRIALS = 1000


@dataclass(frozen=True)
class Drift:
    changes: Sequence[Difference]
    #: The trials that moved most, first the worst: questioned, known, system, value, approved, now, change.
    moved: pd.DataFrame
    #: How many trials both runs have.
    compared: int
    tolerance: float
    approved_time: str

    @property
    def passed(self) -> bool:
        return not any(change.fails for change in self.changes)


def check_baseline(folder: Path) -> StoredRun:
    """Refuse a folder that cannot serve as a baseline, before the work starts."""
    run = StoredRun(folder)
    for name in _FILES:
        if name not in run.audit["outputs"] or not (folder / name).is_file():
            raise InputError(f"{folder}: has no {name}. Give the results folder of a run that had trials.")
    return run


def compare_runs(
    baseline_folder: Path,
    *,
    trials: pd.DataFrame,
    result: Mapping[str, Any],
    inputs: Mapping[str, str],
    record: Mapping[str, Any],
    tolerance: float = DEFAULT_TOLERANCE,
) -> Drift:
    """Compare a run, not yet published, with the one in `baseline_folder`.

    `inputs` is from `validation.files.runs.hash_inputs`, and `record` is what `publish` would be given.
    """
    run = check_baseline(baseline_folder)
    drift = compare_numbers(run, trials, result, tolerance)
    edited = [name for name in _FILES if sha256(baseline_folder / name) != run.audit["outputs"][name]]
    changes = [Difference("baseline", "changed", name) for name in edited]
    changes += [*run.compare_inputs(inputs), *drift.changes]
    for key in dict.fromkeys([*run.audit, *record]):
        if key not in (*AUDIT_KEYS, "command"):
            changes += run.compare_record(key, record.get(key))
    return replace(drift, changes=changes)


def compare_numbers(
    run: StoredRun, trials: pd.DataFrame, result: Mapping[str, Any], tolerance: float
) -> Drift:
    """Compare only the trials and the result."""
    both, unmatched = _matched(_read_trials(run.folder / "trials.csv"), trials)
    moved, movements = _movements(both, tolerance)
    changes = [*unmatched, *movements, *run.compare_result(result, tolerance)]
    return Drift(changes, moved, len(both), tolerance, str(run.audit.get("time")))


def _read_trials(path: Path) -> pd.DataFrame:
    with reading(path):
        try:
            frame = pd.read_csv(
                path,
                usecols=lambda name: name in _KEY + _VALUES,
                dtype=dict.fromkeys(_KEY, "category"),
                keep_default_na=False,
                converters=dict.fromkeys(_VALUES, lambda text: float(text or "nan")),  # exact to the last bit
                encoding="utf-8",
            )
            for name in _KEY:
                frame[name] = frame[name].map(restored).astype("category")
            return frame[[*_KEY, "log10_lr", *(name for name in _VALUES[1:] if name in frame)]]
        except (ValueError, KeyError) as error:
            raise InputError(f"{path}: is not as the run wrote it. Restore it from runs/.") from error


def _matched(old: pd.DataFrame, new: pd.DataFrame) -> tuple[pd.DataFrame, list[Difference]]:
    """The trials of both runs side by side. Trials with one key are paired in their order."""
    values = [name for name in _VALUES if name in old and name in new]
    sides = [side[_KEY + values].astype(dict.fromkeys(values, float)) for side in (old, new)]
    for key in _KEY:  # shared categories let millions of trials be joined on integers
        columns = [side[key].astype("category").cat.rename_categories(str) for side in sides]
        names = sorted({name for column in columns for name in column.cat.categories})
        for side, column in zip(sides, columns, strict=True):
            side[key] = column.cat.set_categories(names)
    for side in sides:
        side["repeat"] = side.groupby(_KEY, observed=True, dropna=False).cumcount()
    joined = sides[0].merge(sides[1], "outer", [*_KEY, "repeat"], suffixes=(" old", " new"), indicator=True)
    changes = _counted(joined[joined["_merge"] == "left_only"], "gone")
    changes += _counted(joined[joined["_merge"] == "right_only"], "new")
    if "log10_lr_unbounded" in old and "log10_lr_unbounded" not in new:
        changes.append(Difference("trials", "missing", "log10_lr_unbounded"))
    return joined[joined["_merge"] == "both"], changes


def _counted(trials: pd.DataFrame, code: Code, column: str = "") -> list[Difference]:
    if trials.empty:
        return []
    details = {"count": len(trials), "example": tuple(trials.iloc[0][_KEY])}
    return [Difference("trials", code, column, details=details)]


def _movements(both: pd.DataFrame, tolerance: float) -> tuple[pd.DataFrame, list[Difference]]:
    changes, tables = [], []
    for name in (name for name in _VALUES if f"{name} old" in both):
        # A score is judged only where there is no LR, as in a comparison without a population.
        rows = both[both["log10_lr old"].isna() & both["log10_lr new"].isna()] if name == "score" else both
        old, new = rows[f"{name} old"], rows[f"{name} new"]
        changes += _counted(rows[old.notna() & new.isna()], "emptied", name)
        changes += _counted(rows[old.isna() & new.notna()], "filled", name)
        shift = (new - old).where(new != old, 0.0)
        sizes = shift.abs()
        beyond = sizes[sizes > tolerance]
        if sizes.max() > 0:
            details = {"count": len(beyond), "of": len(rows), "most": sizes.max(), "tolerance": tolerance}
            changes.append(Difference("trials", "moved", name, fails=len(beyond) > 0, details=details))
        worst = beyond.nlargest(_KEPT_TRIALS).index
        sides = {"approved": old[worst], "now": new[worst], "change": shift[worst]}
        tables.append(rows.loc[worst, _KEY].assign(value=name, **sides))
    moved = pd.concat(tables).sort_values("change", key=np.abs, ascending=False, kind="stable")
    return moved.drop_duplicates([*_KEY, "change"]).head(_KEPT_TRIALS).reset_index(drop=True), changes
