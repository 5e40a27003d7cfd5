"""Score and key files as speaker recognition publishes them: Kaldi's, VoxCeleb's and NIST's.

Most have no header, so each column is known by what it holds.
"""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from validation.arrays import Bools
from validation.errors import InputError
from validation.files import cells
from validation.files.tables import TextTable, read_table

VALUES = ["log10_lr", "ln_lr", "lr", "score"]
#: The columns that identify a trial. `side` is the channel of the questioned recording.
_TRIAL = ["known", "questioned", "side"]
#: NIST's headers. Its LLR is a natural logarithm, while a forensic LLR is usually to base 10.
_NIST = {
    "modelid": "known",
    "segmentid": "questioned",
    "segment": "questioned",
    "targettype": "same_speaker",
    "llr": "ln_lr",
}


def read_scores(path: Path, known: list[str], *, values: str | None, max_rows: int) -> TextTable:
    """A table of trials, with or without a header. `values` names the values of a table that has none."""
    table = _read(path, [*known, "llr"], max_rows)
    if table.headed:
        if "llr" in table and "log10_lr" not in table and "ln_lr" not in table:
            raise InputError(
                f"{path}: the column 'llr' does not say the base of its logarithms. Head it log10_lr for "
                "base 10, or ln_lr for natural logarithms."
            )
        if values is not None and values not in table:
            raise InputError(f"{path}: has a header, but no column {values}. Leave out --values.")
        return table
    numeric = [name for name in _unnamed(table) if _holds(table, name, cells.is_number)]
    fractional = [name for name in numeric if not all(word.isdecimal() for word in table.sample(name))]
    found = fractional or numeric
    if len(found) != 1:
        raise InputError(
            f"{path}: has no header, and {len(found) or 'none'} of its columns could hold the scores. "
            "Add a first row that names the columns, such as questioned, known, score and same_speaker."
        )
    table = table.renamed({found[0]: values or "score"})
    table = _with_trial_names(_with_binary_answers(table))
    if others := _unnamed(table):
        raise InputError(
            f"{path}: has no header, and it is not clear what {others[0]} holds. A row may hold a score, two "
            "names, a side and an answer such as target. For any other table, add a first row that names "
            "the columns, such as questioned, known, score and same_speaker."
        )
    return table


def answers_from_key(scores: TextTable, path: Path, *, max_rows: int) -> Bools:
    """Whether each trial is of one speaker, from a key that lists the same trials in any order."""
    key = _read(path, ["questioned", "known", "same_speaker"], max_rows)
    key, scores = _with_trial_names(_with_binary_answers(key)), _with_trial_names(scores)
    if "same_speaker" not in key:
        raise InputError(
            f"{path}: no column says which trials are of one speaker. A key needs one column with target "
            "and nontarget, or with 1 and 0."
        )
    for table in (scores, key):
        if "known" not in table or "questioned" not in table:
            raise InputError(
                f"{table.path}: does not name the two sides of each trial, so the scores cannot be matched "
                "with the key. Add the columns questioned and known."
            )
    scored, listed = _trial_codes(scores, key)
    answers = key.flags("same_speaker")
    by_trial = np.zeros(max(scored.max(), listed.max()) + 1, bool)
    by_trial[listed] = answers
    _refuse(key, by_trial[listed] != answers, "is listed again with the opposite answer. Remove one.")
    remedy = "The two files must list the same trials, with the same names in the same order of columns."
    _refuse(scores, ~np.isin(scored, listed), f"is not in the key {path}. {remedy}")
    _refuse(key, ~np.isin(listed, scored), f"has no score in {scores.path}. {remedy}")
    same: Bools = by_trial[scored]
    return same


def _read(path: Path, known: list[str], max_rows: int) -> TextTable:
    """The table, with our names for NIST's columns and for a column of `target` and `nontarget`."""
    nist = ["modelid", "targettype"]
    table = read_table(path, required=[], known=known, also=nist, max_rows=max_rows, lists=True)
    if any(name in table for name in nist):
        table = table.renamed({old: new for old, new in _NIST.items() if new not in table})
    if "questioned_speaker" in table and "known_speaker" in table:
        return table
    worded = [name for name in _unnamed(table, known) if _holds(table, name, cells.is_target_word)]
    return _with_answers(table, worded)


def _with_binary_answers(table: TextTable) -> TextTable:
    likely = [name for name in _unnamed(table) if set(table.sample(name)) <= {"0", "1"}]
    return _with_answers(table, [name for name in likely if set(table.labels(name).categories) == {"0", "1"}])


def _with_answers(table: TextTable, columns: list[str]) -> TextTable:
    if "same_speaker" in table or not columns:
        return table
    if len(columns) > 1:
        raise InputError(
            f"{table.path}: both '{columns[0]}' and '{columns[1]}' could say which trials are of one "
            "speaker. Give the right column the header same_speaker."
        )
    return table.renamed({columns[0]: "same_speaker"})


def _with_trial_names(table: TextTable) -> TextTable:
    """The first two columns of names are the enrolled and the tested recording, in all these formats."""
    unnamed = _unnamed(table)
    if "known" in table or "questioned" in table or len(unnamed) < 2:
        return table
    sides = [name for name in unnamed[2:3] if set(table.sample(name)) <= set("abAB")]
    return table.renamed(dict(zip([*unnamed[:2], *sides], _TRIAL, strict=False)))


def _unnamed(table: TextTable, known: list[str] | None = None) -> list[str]:
    named = {*VALUES, *_TRIAL, "same_speaker", "system", *(known or ())}
    return [name for name in table.columns if name not in named]


def _holds(table: TextTable, column: str, kind: Callable[[str], bool]) -> bool:
    """Most cells decide, so that a mistyped one is reported later with its line."""
    words = [word for word in table.sample(column) if word]
    return 2 * sum(map(kind, words)) >= max(1, len(words))


def _trial_codes(scores: TextTable, key: TextTable) -> list[NDArray[np.intp]]:
    """For both tables, a number for each row that is equal where the trial is the same."""
    codes = np.zeros(len(scores) + len(key), np.intp)
    for column in (name for name in _TRIAL if name in scores and name in key):
        sides = [table.labels(column) for table in (scores, key)]
        both = pd.api.types.union_categoricals(sides)
        names = both.categories.str.lower() if column == "side" else both.categories
        codes = pd.factorize(codes * len(names) + pd.factorize(names)[0][both.codes])[0]
    return np.split(codes, [len(scores)])


def _refuse(table: TextTable, faulty: Bools, problem: str) -> None:
    if count := int(faulty.sum()):
        row = int(faulty.argmax())
        trial = " ".join(str(table.labels(name)[row]) for name in _TRIAL if name in table)
        more = f" (and {count - 1:,} more)" if count > 1 else ""
        raise InputError(f"{table.path}, line {table.lines[row]}{more}: the trial '{trial}' {problem}")
