"""A table of another system's trials, read and checked."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from validation.arrays import LN10, Bools, Floats, encode, labels
from validation.errors import InputError
from validation.precision import independent_groups
from validation.tables import TextTable, read_table

MAX_TRIALS = 20_000_000
MAX_SYSTEMS = 100
_MOST_GROUP_NAMES = 500_000
UNNAMED = "unnamed"
SPEAKERS = ["questioned_speaker", "known_speaker"]
_SESSIONS = ["questioned_session", "known_session"]
_VALUES = ["log10_lr", "ln_lr", "lr", "score"]
_NAMES = ["system", "questioned", "known", *SPEAKERS, *_SESSIONS, "group", "reason"]
_NUMBERS = ["log10_lr_unbounded", "questioned_duration"]


@dataclass(frozen=True)
class _FrameTable:
    """A DataFrame that answers as a `TextTable` does."""

    frame: pd.DataFrame
    path: str = "The trials"

    @property
    def lines(self) -> np.ndarray:
        return np.arange(1, len(self.frame) + 1, dtype=np.int32)

    def __contains__(self, column: str) -> bool:
        return column in self.frame

    def labels(self, column: str) -> pd.Categorical:
        codes, distinct = pd.factorize(self.frame[column])
        merged, names = pd.factorize(pd.Index([*(str(name).strip() for name in distinct), ""]))
        return pd.Categorical.from_codes(merged[codes], names)

    def numbers(self, column: str) -> Floats:
        try:
            return self.frame[column].to_numpy(dtype=np.float64, na_value=np.nan)
        except (TypeError, ValueError) as error:
            raise InputError(f"{self.path}: the column {column!r} must hold numbers ({error}).") from error

    def flags(self, column: str) -> Bools:
        return labels(self.frame[column].to_numpy(na_value=np.nan))


_Table = TextTable | _FrameTable


def read_trials(source: Path | pd.DataFrame) -> tuple[pd.DataFrame, str]:
    """The trials, and the name of the column whose values are judged.

    The trials have `line`, `system`, `same_speaker`, either `log10_lr` or only `score`, and whichever other
    known columns were given.
    """
    table: _Table
    if isinstance(source, pd.DataFrame):
        table = _FrameTable(source)
    else:
        known = [*_VALUES, "same_speaker", *_NAMES, *_NUMBERS]
        table = read_table(source, required=[], known=known, max_rows=MAX_TRIALS)
    given = [column for column in _VALUES if column in table]
    if not given:
        raise InputError(f"{table.path}: has no values to judge. Head a column log10_lr, ln_lr, lr or score.")
    trials = pd.DataFrame({"line": table.lines})
    for column in (name for name in _NAMES if name in table):
        trials[column] = _group_names(table) if column == "group" else table.labels(column)
        if column in ("system", *SPEAKERS):
            _refuse(table, trials[column].eq("").to_numpy(), f"{column} is empty. Fill it in every row.")
    if "system" not in trials:
        trials.insert(1, "system", pd.Series(UNNAMED, trials.index, "category"))
    if trials["system"].nunique() > MAX_SYSTEMS:
        raise InputError(f"{table.path}: has more than the limit of {MAX_SYSTEMS} systems. Split the table.")
    for column in ("system", *SPEAKERS):
        _check_spelling(table, trials, column)
    trials["same_speaker"] = _same(table, trials)
    _group(table, trials)
    if "score" in table:
        trials["score"] = table.numbers("score")
    if given == ["score"]:
        _refuse(
            table, np.isinf(trials["score"].to_numpy()), "the score is infinite. Give a finite one or none."
        )
    else:
        trials["log10_lr"] = _log10_lr(table, [column for column in given if column != "score"])
    for column in (name for name in _NUMBERS if name in table):
        trials[column] = table.numbers(column)
    return trials, given[0]


def _refuse(table: _Table, faulty: Bools, problem: str) -> None:
    if count := int(faulty.sum()):
        place = "line" if isinstance(table, TextTable) else "row"
        more = f" (and {count - 1:,} more)" if count > 1 else ""
        raise InputError(f"{table.path}, {place} {table.lines[faulty.argmax()]}{more}: {problem}")


def _check_spelling(table: _Table, trials: pd.DataFrame, column: str) -> None:
    """Two systems that differ only in letter case are probably one, and so are two such speakers."""
    if column not in trials or (column in SPEAKERS and "same_speaker" in table):
        return
    columns = [name for name in (SPEAKERS if column in SPEAKERS else [column]) if name in trials]
    spellings: dict[str, str] = {}
    for name in (name for each in columns for name in trials[each].cat.categories):
        if (other := spellings.setdefault(name.casefold(), name)) != name:
            problem = f"{name!r} and {other!r} differ only in letter case. Spell them alike, or rename one."
            _refuse(table, trials[column].eq(name).to_numpy(), problem)


def _same(table: _Table, trials: pd.DataFrame) -> Bools:
    if not all(column in trials for column in SPEAKERS):
        if "same_speaker" not in table:
            raise InputError(
                f"{table.path}: does not say which trials are of one speaker. Add a column same_speaker, or "
                "both questioned_speaker and known_speaker."
            )
        return table.flags("same_speaker")
    (questioned, known), _ = encode(*(trials[column] for column in SPEAKERS))
    same: Bools = questioned == known
    if "same_speaker" in table:
        problem = "same_speaker contradicts the speakers' names. Correct whichever is wrong."
        _refuse(table, table.flags("same_speaker") != same, problem)
    return same


def _group_names(table: _Table) -> pd.Categorical:
    """Missing where a trial has no group. Millions of names would fill the memory, so those are numbered."""
    groups = table.labels("group")
    names = groups.categories
    real = ~names.isin(["", "-1", "-1.0"])
    codes = np.where(real, real.cumsum() - 1, -1).astype(np.int32)[groups.codes]
    kept: pd.Index = names[real] if len(names) <= _MOST_GROUP_NAMES else pd.RangeIndex(real.sum())
    return pd.Categorical.from_codes(codes, kept)


def _group(table: _Table, trials: pd.DataFrame) -> None:
    """Check the groups given, or find them from the sessions."""
    if "group" in trials:
        codes, same = trials["group"].cat.codes.to_numpy(), trials["same_speaker"].to_numpy()
        for rows in trials.groupby("system", observed=True).indices.values():
            own, is_same = codes[rows], same[rows]
            mixed = np.zeros(len(trials), bool)
            mixed[rows] = ~is_same & (own >= 0) & np.isin(own, own[is_same])
            problem = "its group holds trials of both kinds. Give each pair of speakers a group of its own."
            _refuse(table, mixed, problem)
    elif all(column in trials for column in (*SPEAKERS, *_SESSIONS)):
        for column in _SESSIONS:
            _refuse(table, trials[column].eq("").to_numpy(), f"{column} is empty. Fill it in every row.")
        groups = np.empty(len(trials), np.int32)
        for rows in trials.groupby("system", observed=True).indices.values():
            groups[rows] = independent_groups(
                *(trials[column].iloc[rows] for column in (*SPEAKERS, *_SESSIONS))
            )
        trials["group"] = groups


def _log10_lr(table: _Table, columns: list[str]) -> Floats:
    """The first of `columns` as log10 LRs. The others may be rounded, but must not contradict it."""
    values = []
    for column in columns:
        numbers = table.numbers(column)
        if column == "lr":
            _refuse(
                table, numbers < 0, "lr is negative. If these are logarithms, head them log10_lr or ln_lr."
            )
            with np.errstate(divide="ignore"):
                numbers = np.log10(numbers)
        values.append(numbers / LN10 if column == "ln_lr" else numbers)
        if len(values) > 1:
            differs = np.isfinite(values[-1]) & ~np.isclose(values[-1], values[0], rtol=0, atol=0.31)
            _refuse(table, differs, f"{column} contradicts {columns[0]}. Keep only the right column.")
    return values[0]
