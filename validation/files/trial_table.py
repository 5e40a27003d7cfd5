"""A table of another system's trials, read and checked."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from validation.arrays import LN10, Bools, Floats, encode, labels
from validation.assessment import SPEAKERS, names_speakers
from validation.errors import InputError
from validation.files.cells import id_difference, id_key
from validation.files.score_lists import VALUES, answers_from_key, read_scores
from validation.files.tables import TextTable
from validation.precision import independent_groups

MAX_TRIALS = 20_000_000
MAX_SYSTEMS = 100
_MOST_GROUP_NAMES = 500_000
UNNAMED = "unnamed"
_SESSIONS = ["questioned_session", "known_session"]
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


def read_trials(
    source: Path | pd.DataFrame,
    *,
    key: Path | None = None,
    values: str | None = None,
    speaker_before: str | None = None,
) -> tuple[pd.DataFrame, str]:
    """The trials, and the name of the column whose values are judged.

    The trials have `line`, `system`, `same_speaker`, either `log10_lr` or only `score`, and whichever other
    known columns were given. The options are those of `evaluate`.
    """
    table: _Table
    if values not in (None, *VALUES):
        raise InputError(f"The values cannot be {values!r}. Choose from {', '.join(VALUES)}.")
    if isinstance(source, pd.DataFrame):
        if key or values:
            raise InputError("`key` and `values` describe files. Give a DataFrame the columns that it needs.")
        table = _FrameTable(source)
    else:
        known = [*VALUES, "same_speaker", *_NAMES, *_NUMBERS]
        table = read_scores(source, known, values=values, max_rows=MAX_TRIALS)
    given = [column for column in VALUES if column in table]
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
    if speaker_before:
        _add_speakers(table, trials, speaker_before)
    stated = _stated_answers(table, key)
    _check_spelling(table, trials, ["system"])
    _check_spelling(table, trials, [name for name in SPEAKERS if name in trials], stated)
    trials["same_speaker"] = _same(table, trials, stated)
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


def _add_speakers(table: _Table, trials: pd.DataFrame, mark: str) -> None:
    """Take each speaker from the start of a recording's name, as in VoxCeleb's `id10270/video/1.wav`."""
    for side, column in zip(("questioned", "known"), SPEAKERS, strict=True):
        if side not in trials or column in trials:
            raise InputError(
                f"{table.path}: --speaker-before needs the names of both recordings of each trial, and no "
                "columns of speakers. Leave it out."
            )
        trials[column] = trials[side].map(lambda name: name.partition(mark)[0]).astype("category")


def _stated_answers(table: _Table, key: Path | None) -> Bools | None:
    """Which trials are of one speaker, if a column or a key says so."""
    own = table.flags("same_speaker") if "same_speaker" in table else None
    if key is None or not isinstance(table, TextTable):
        return own
    answers = answers_from_key(table, key, max_rows=MAX_TRIALS)
    if own is not None:
        _refuse(table, own != answers, f"the key {key} gives the opposite answer. Correct one of them.")
    return answers


def _check_spelling(
    table: _Table, trials: pd.DataFrame, columns: list[str], stated: Bools | None = None
) -> None:
    """Names such as `Ann` and `ann`, or `007` and `7`, are probably one, unless a trial says otherwise."""
    spellings: dict[object, str] = {}
    for column in columns:
        for name in trials[column].cat.categories:
            if (other := spellings.setdefault(id_key(name), name)) == name:
                continue
            if stated is not None and len(columns) == 2:
                first, second = (trials[each] for each in columns)
                opposed = (first.eq(name) & second.eq(other)) | (first.eq(other) & second.eq(name))
                if (opposed & ~stated).any():
                    continue
            cause = id_difference(name, other)
            problem = f"{name!r} and {other!r} differ only in {cause}. Spell them alike, or rename one."
            _refuse(table, trials[column].eq(name).to_numpy(), problem)


def _same(table: _Table, trials: pd.DataFrame, stated: Bools | None) -> Bools:
    if not names_speakers(trials):
        if stated is None:
            raise InputError(
                f"{table.path}: does not say which trials are of one speaker. Add a column same_speaker, or "
                "both questioned_speaker and known_speaker. If a second file holds the answers, name it "
                "with --key."
            )
        return stated
    (questioned, known), _ = encode(*(trials[column] for column in SPEAKERS))
    same: Bools = questioned == known
    if stated is not None:
        problem = "same_speaker contradicts the speakers' names. Correct whichever is wrong."
        _refuse(table, stated != same, problem)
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
