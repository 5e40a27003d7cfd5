"""Tables as people save and type them. Every cell is text until a caller asks for numbers or flags."""

import csv
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path, PurePath

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from validation.errors import InputError
from validation.files import cells
from validation.files.disk import atomic, reading
from validation.files.formulas import protected, restored
from validation.files.headers import column_name, name_columns
from validation.files.table_sources import Source, open_source

__all__ = ["TextTable", "column_name", "read_table", "write_csv"]

_LISTED_CELLS = 20
_SAMPLED_CELLS = 5000


@dataclass(frozen=True)
class _Piece:
    """Part of a column: its distinct cells in one string, and each row's index among them.

    Ten million scores take a quarter of the memory this way that they would as separate strings.
    """

    joined: str
    codes: NDArray[np.integer]

    @property
    def words(self) -> list[str]:
        return self.joined.split("\0")


@dataclass(frozen=True, eq=False)
class TextTable:
    """The rows of a table that are not empty, with each cell stripped of surrounding space."""

    path: Path
    #: Each row's line in the file, or its row in the sheet, counted from 1. Shape (rows,).
    lines: NDArray[np.int32]
    _pieces: Mapping[str, Sequence[_Piece]]
    _separator: str
    _wanted: Sequence[str]
    #: Without a header, the columns are called `column 1`, `column 2` and so on.
    headed: bool = True

    def __len__(self) -> int:
        return len(self.lines)

    def __contains__(self, column: str) -> bool:
        return column in self._pieces

    @property
    def columns(self) -> list[str]:
        return list(self._pieces)

    @cached_property
    def frame(self) -> pd.DataFrame:
        """All cells as text, "" where empty. For millions of rows, use `columns` and `labels` instead."""
        return pd.DataFrame({name: np.asarray(self.labels(name), dtype=object) for name in self._pieces})

    def renamed(self, names: Mapping[str, str]) -> "TextTable":
        """The same table, with some columns under new names."""
        return replace(
            self,
            _pieces={names.get(name, name): pieces for name, pieces in self._pieces.items()},
            _wanted=[names.get(name, name) for name in self._wanted],
        )

    def sample(self, column: str) -> list[str]:
        """The first few thousand different cells of a column."""
        return self._pieces[column][0].joined.split("\0", _SAMPLED_CELLS)[:_SAMPLED_CELLS]

    def labels(self, column: str) -> "pd.Categorical[str]":
        """A column of text that repeats, such as speakers, at a few bytes a row."""
        index: dict[str, int] = {}
        codes = [
            np.array([index.setdefault(word, len(index)) for word in piece.words], np.int32)[piece.codes]
            for piece in self._pieces[column]
        ]
        return pd.Categorical.from_codes(np.concatenate(codes), pd.Index(list(index)))

    def numbers(self, column: str) -> NDArray[np.float64]:
        """A column as numbers, NaN where a cell is empty or `NA`. Shape (rows,)."""
        decimal, thousands = self._marks(column)
        if not self._separator:
            decimal = decimal or {"."}
        for other in self._wanted if not decimal else ():
            decimal |= self._marks(other)[0]
        if not decimal and self._separator != ";":
            decimal = {"."}
        return self._convert(
            column,
            partial(cells.number, decimal=decimal, thousands=thousands),
            partial(cells.plain_numbers, decimal=decimal, thousands=thousands),
        )

    def flags(self, column: str) -> NDArray[np.bool_]:
        """A column as true or false. An empty cell is neither. Shape (rows,)."""
        return self._convert(column, cells.flag, lambda words: np.full(len(words), np.nan)).astype(bool)

    def _marks(self, column: str) -> tuple[set[str], set[str]]:
        return cells.marks_shown(self.sample(column))

    def _convert(
        self, column: str, one: Callable[[str], float], many: Callable[[list[str]], NDArray[np.float64]]
    ) -> NDArray[np.float64]:
        """Read cells with `many`, and those that it leaves as NaN with `one`, which may refuse them."""
        result = np.empty(len(self))
        problems: list[str] = []
        start = count = 0
        for piece in self._pieces[column]:
            words = piece.words
            values = many(words)
            reasons = {}
            for code in np.flatnonzero(np.isnan(values)).tolist():
                try:
                    values[code] = one(words[code])
                except ValueError as error:
                    reasons[code] = str(error)
            bad = np.flatnonzero(np.isin(piece.codes, list(reasons)))
            for row in bad[: _LISTED_CELLS - len(problems)]:
                code = piece.codes[row]
                shown = repr(words[code][:60]) if words[code] else "an empty cell"
                problems.append(f"line {self.lines[start + row]}: {shown} {reasons[code]}.")
            count += len(bad)
            result[start : start + len(piece.codes)] = values[piece.codes]
            start += len(piece.codes)
        if count > len(problems):
            problems.append(f"and {count - len(problems):,} more.")
        if problems:
            raise InputError("\n  ".join([f"{self.path}, column '{column}':", *problems]))
        return result


def read_table(
    path: Path,
    *,
    required: Sequence[str],
    known: Sequence[str] = (),
    also: Sequence[str] = (),
    max_rows: int,
    lists: bool = False,
) -> TextTable:
    """Read CSV, TSV or xlsx. The header is the row that holds most of the `required` and `known` names.

    Those columns get the caller's spelling; others are kept, named by `column_name`. The names in `also`
    help to find the header, but a column that only resembles one is no error. With `lists`, a text file
    may have spaces between its cells, and may have no header.
    """
    wanted = [*required, *known]
    with reading(path), open_source(path, [*wanted, *also], lists=lists) as source:
        names = name_columns(path, source.header_line, source.header, required, known)
        blocks = []
        rows = 0
        for lines, pieces in _packed(path, source, names, wanted):
            blocks.append((lines, pieces))
            rows += len(lines)
            if rows > max_rows:
                raise InputError(f"{path}: has more than the limit of {max_rows:,} rows. Split the table.")
    if not rows:
        raise InputError(f"{path}: has a header but no rows. Add a row for each entry.")
    columns = {}
    for position, name in enumerate(names):
        column = [pieces[position] for _, pieces in blocks]
        if name or any(piece.joined.strip("\0") for piece in column):
            columns[name or f"column {position + 1}"] = column
    lines = np.concatenate([lines for lines, _ in blocks])
    found = [name for name in wanted if name in columns]
    return TextTable(path, lines, columns, source.separator, found, headed=source.header_line > 0)


def _packed(
    path: Path, source: Source, names: Sequence[str], wanted: Sequence[str]
) -> Iterator[tuple[NDArray[np.int32], list[_Piece]]]:
    """For each block, the lines of its rows that are not empty, and a piece for each column of the header."""
    line = source.first_line
    for block in source.blocks:
        pieces, filled = [], []
        breaks = np.zeros(block.shape[::-1], np.int32)
        for position in block.columns:
            codes, distinct = pd.factorize(block[position].to_numpy())
            words = list(map(str.strip, distinct))
            joined = "\0".join(words)
            if "'" in joined:
                joined = "\0".join(map(restored, words))
            pieces.append(_Piece(joined, codes.astype(np.min_scalar_type(len(words)))))
            filled.append(np.fromiter(map(bool, words), bool, len(words))[codes])
            if "\n" in "".join(distinct):
                breaks[int(position)] = np.array([word.count("\n") for word in distinct])[codes]
        heights = 1 + breaks.sum(axis=0)
        lines = (line + np.cumsum(heights) - heights).astype(np.int32)
        line += heights.sum()
        for name, piece, broken in zip(names, pieces, breaks, strict=False):
            if name in wanted and "\n" in piece.joined:
                raise InputError(
                    f"{path}, line {lines[broken > 0][0]}: the cell under '{name}' runs over several lines. "
                    "Remove the line break, or close the quotation mark."
                )
        if (stray := np.any(filled[len(names) :], axis=0)).any():
            raise InputError(
                f"{path}, line {lines[stray][0]}: the row has more cells than the header. Head every column, "
                f"and put quotation marks round a cell that holds {source.separator!r}."
            )
        if (keep := np.any(filled, axis=0)).any():
            yield lines[keep], [_kept(piece, keep) for piece in pieces[: len(names)]]


def _kept(piece: _Piece, keep: NDArray[np.bool_]) -> _Piece:
    if keep.all():
        return piece
    used, codes = np.unique(piece.codes[keep], return_inverse=True)
    return _Piece("\0".join(np.array(piece.words, dtype=object)[used]), codes.astype(piece.codes.dtype))


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    """Write UTF-8 with commas, decimal points and every digit. A missing value is an empty cell.

    Text that a spreadsheet would run as a formula gets an apostrophe before it, which `read_table` removes.
    """
    frame = frame.copy(deep=False)
    frame.columns = frame.columns.map(_as_text)
    returns = False
    for position, (_, column) in enumerate(list(frame.items())):
        if column.dtype.kind in "OU":
            distinct = column.unique()
            # Before Python 3.13 the csv module leaves a cell with a lone carriage return unquoted.
            returns = returns or any("\r" in str(cell) for cell in distinct)
            if any(_as_text(cell) is not cell for cell in distinct):
                frame.isetitem(position, column.astype(object).map(_as_text).to_numpy())
    with atomic(path) as temporary:
        frame.to_csv(
            temporary,
            index=False,
            encoding="utf-8",
            errors="backslashreplace",
            lineterminator="\n",
            quoting=csv.QUOTE_ALL if returns else csv.QUOTE_MINIMAL,
        )


def _as_text(cell: object) -> object:
    return protected(str(cell)) if isinstance(cell, str | PurePath) else cell
