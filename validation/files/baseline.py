"""What has changed since an approved run: for a QA team's reruns, and for verifying a case."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
import pandas as pd

from validation.criteria import DEFAULT_TOLERANCE, METRICS, Acceptance, Criteria, check_criteria
from validation.errors import InputError
from validation.files.disk import plain, read_json, reading, sha256
from validation.files.formulas import restored
from validation.files.runs import AUDIT_KEYS, read_audit
from validation.report.blocks import Block, Bullets, Heading, Table, Text

__all__ = ["Acceptance", "Criteria", "Drift", "check_baseline", "check_criteria", "compare_runs"]

_KEY = ["questioned", "known", "system"]
_VALUES = ["log10_lr", "log10_lr_unbounded", "score"]
_FILES = ("trials.csv", "result.json")
_ABSENT = "absent"
_LISTED = 10
_KEPT_TRIALS = 1000


@dataclass(frozen=True)
class Change:
    #: One of baseline, input, trials, metric, or a key of the record, such as versions or settings.
    kind: str
    what: str
    fails: bool

    def __str__(self) -> str:
        return f"{'FAIL' if self.fails else 'note'}  {self.kind}: {self.what}"


@dataclass(frozen=True)
class Drift:
    changes: Sequence[Change]
    #: The trials that moved most, first the worst: questioned, known, system, value, approved, now, change.
    moved: pd.DataFrame
    #: How many trials both runs have.
    compared: int
    tolerance: float
    approved_time: str

    @property
    def passed(self) -> bool:
        return not any(change.fails for change in self.changes)

    @property
    def verdict(self) -> str:
        if not self.passed:
            kinds = ", ".join(dict.fromkeys(change.kind for change in self.changes if change.fails))
            return f"Failed: this run differs from the run of {self.approved_time} ({kinds})."
        return (
            f"Passed: the inputs are those of the run of {self.approved_time}, and all {self.compared:,} "
            f"trials agree with it within {self.tolerance:g} in log10 LR."
        )

    @property
    def lines(self) -> list[str]:
        """For the terminal: the verdict, the first changes of each kind, and the trials that moved most."""
        lines = [self.verdict]
        for kind in dict.fromkeys(change.kind for change in self.changes):
            group = [str(change) for change in self.changes if change.kind == kind]
            lines += group[:_LISTED]
            lines += [f"      and {len(group) - _LISTED:,} more"] if len(group) > _LISTED else []
        for questioned, known, system, value, old, new, _ in self.moved.head(5).itertuples(index=False):
            lines.append(f"moved {questioned} against {known} ({system}): {value} {old:.9g} -> {new:.9g}")
        return lines

    @property
    def blocks(self) -> list[Block]:
        blocks: list[Block] = [Heading("Comparison with the approved run"), Text(self.verdict, "finding")]
        if self.changes:
            rows = [(c.kind, c.what, "FAIL" if c.fails else "note") for c in self.changes]
            blocks.append(Table("Changes", pd.DataFrame(rows, columns=["Kind", "Change", "Outcome"])))
        else:
            blocks.append(Bullets(["Versions, settings, input files and metrics are unchanged."]))
        if len(self.moved):
            blocks.append(Table("Trials that moved most", self.moved, pdf_rows=_LISTED))
        return blocks


def check_baseline(folder: Path) -> dict[str, Any]:
    """Refuse a folder that cannot serve as a baseline, before the work starts. Returns its audit."""
    audit = read_audit(folder)
    for name in _FILES:
        if name not in audit["outputs"] or not (folder / name).is_file():
            raise InputError(f"{folder}: has no {name}. Give the results folder of a run that had trials.")
    return audit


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
    audit = check_baseline(baseline_folder)
    changes = [
        Change("baseline", f"its {name} was edited after that run", fails=True)
        for name in _FILES
        if sha256(baseline_folder / name) != audit["outputs"][name]
    ]
    changes += _input_changes({name: entry["sha256"] for name, entry in audit["inputs"].items()}, inputs)
    both, trial_changes = _matched(_read_trials(baseline_folder / "trials.csv"), trials)
    moved, value_changes = _movements(both, tolerance)
    changes += trial_changes + value_changes
    changes += _metric_changes(read_json(baseline_folder / "result.json"), plain(result), tolerance)
    for kind in dict.fromkeys([*audit, *record]):
        if kind not in (*AUDIT_KEYS, "command"):
            for name, old, new in _differences(audit.get(kind), plain(record.get(kind))):
                changes.append(Change(kind, f"{name} was {old}, is {new}".strip(), fails=False))
    return Drift(changes, moved, len(both), tolerance, str(audit.get("time")))


def _input_changes(old: Mapping[str, str], new: Mapping[str, str]) -> Iterator[Change]:
    """Files are matched by name, then those left by hash, since they may have moved."""
    changed = [(name, old[name], new[name]) for name in old if name in new and old[name] != new[name]]
    gone = {name: digest for name, digest in old.items() if name not in new}
    added = {name: digest for name, digest in new.items() if name not in old}
    moved = Counter(gone.values()) & Counter(added.values())
    for side in (gone, added):
        left = moved.copy()
        for name, digest in list(side.items()):
            if left[digest]:
                left[digest] -= 1
                del side[name]
    by_file_name = {PurePosixPath(name).name: name for name in gone}
    for name in list(added):
        if before := by_file_name.pop(PurePosixPath(name).name, None):
            changed.append((name, gone.pop(before), added.pop(name)))
    for name, was, now in changed:
        yield Change("input", f"{name} has changed (SHA-256 was {was[:12]}, is {now[:12]})", fails=True)
    yield from (Change("input", f"{name} is no longer used", fails=True) for name in gone)
    yield from (Change("input", f"{name} is new", fails=True) for name in added)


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


def _matched(old: pd.DataFrame, new: pd.DataFrame) -> tuple[pd.DataFrame, list[Change]]:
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
    changes += _counted(joined[joined["_merge"] == "right_only"], "added")
    if "log10_lr_unbounded" in old and "log10_lr_unbounded" not in new:
        changes.append(Change("trials", "log10_lr_unbounded is gone, and cannot be compared", fails=True))
    return joined[joined["_merge"] == "both"], changes


def _counted(trials: pd.DataFrame, what: str) -> list[Change]:
    if trials.empty:
        return []
    questioned, known, system = trials.iloc[0][_KEY]
    return [
        Change("trials", f"{len(trials):,} {what}, such as {questioned} against {known} ({system})", True)
    ]


def _movements(both: pd.DataFrame, tolerance: float) -> tuple[pd.DataFrame, list[Change]]:
    changes, tables = [], []
    for name in (name for name in _VALUES if f"{name} old" in both):
        # A score is judged only where there is no LR, as in a comparison without a population.
        rows = both[both["log10_lr old"].isna() & both["log10_lr new"].isna()] if name == "score" else both
        old, new = rows[f"{name} old"], rows[f"{name} new"]
        changes += _counted(rows[old.notna() & new.isna()], f"whose {name} became empty")
        changes += _counted(rows[old.isna() & new.notna()], f"whose {name} is no longer empty")
        shift = (new - old).where(new != old, 0.0)
        if beyond := int((shift.abs() > tolerance).sum()):
            what = f"{name} moved by more than {tolerance:g} in {beyond:,} of {len(rows):,}"
            changes.append(Change("trials", f"{what}, at most by {shift.abs().max():.3g}", fails=True))
        elif shift.abs().max() > 0:
            changes.append(Change("trials", f"{name} moved by at most {shift.abs().max():.3g}", fails=False))
        worst = shift[shift.abs() > tolerance].abs().nlargest(_KEPT_TRIALS).index
        sides = {"approved": old[worst], "now": new[worst], "change": shift[worst]}
        tables.append(rows.loc[worst, _KEY].assign(value=name, **sides))
    moved = pd.concat(tables).sort_values("change", key=np.abs, ascending=False, kind="stable")
    return moved.drop_duplicates([*_KEY, "change"]).head(_KEPT_TRIALS).reset_index(drop=True), changes


def _metric_changes(old: Any, new: Any, tolerance: float) -> Iterator[Change]:
    for name, was, now in _differences(old, new):
        key = name.rpartition(".")[2]
        if (key in METRICS or key.startswith("log10_lr")) and not name.startswith("criteria."):
            numbers = isinstance(was, int | float) and isinstance(now, int | float)
            fails = abs(now - was) > tolerance if numbers else was != _ABSENT
            yield Change("metric", f"{name} was {was}, is {now}", fails)


def _differences(old: Any, new: Any) -> Iterator[tuple[str, Any, Any]]:
    """Each leaf that differs between two JSON values, with its dotted name."""
    before, after = dict(_leaves(old)), dict(_leaves(new))
    for name in {**before, **after}:
        was, now = before.get(name, _ABSENT), after.get(name, _ABSENT)
        if was != now:
            yield name, was, now


def _leaves(value: Any, name: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(value, list) and any(isinstance(item, dict) for item in value):
        value = dict(enumerate(value, 1))
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _leaves(item, f"{name}.{key}" if name else str(key))
    elif name or value is not None:
        yield name, value
