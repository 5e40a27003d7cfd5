"""The cells of a delimited text file or of an Excel sheet, below the header, a block of rows at a time."""

import csv
import datetime
import io
import itertools
import re
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from validation.errors import InputError
from validation.files.cells import is_number, is_target_word
from validation.files.disk import open_text
from validation.files.headers import MAX_COLUMNS, SEARCHED_ROWS, find_header

MAX_TEXT_BYTES = 4 << 30
MAX_UNPACKED_WORKBOOK_BYTES = 100 << 20
_BLOCK_CHARACTERS = 4 << 20
_LONGEST_LINE = 100_000


@dataclass(frozen=True)
class Source:
    header: Sequence[str]
    #: 0 for a list without a header, whose `header` is empty cells.
    header_line: int
    #: Empty for a workbook. A space stands for any run of spaces and tabs.
    separator: str
    #: Cells as text, with columns numbered from 0. Empty rows are included, so that lines can be counted.
    blocks: Iterator[pd.DataFrame]
    first_line: int


@contextmanager
def open_source(path: Path, wanted: Sequence[str], *, lists: bool = False) -> Iterator[Source]:
    """Open a table by what it holds, whatever its name ends in. `lists` is as in `read_table`."""
    with path.open("rb") as stream:
        start = stream.read(4)
    if start == b"\xd0\xcf\x11\xe0":
        raise InputError(f"{path}: is an old or password-protected workbook. Save it as plain .xlsx or CSV.")
    if start == b"PK\x03\x04":
        yield _sheet(path, wanted)
    elif path.stat().st_size > MAX_TEXT_BYTES:
        raise InputError(f"{path}: is larger than the limit of {MAX_TEXT_BYTES >> 30} GB. Split the table.")
    else:
        with open_text(path) as text:
            yield _delimited(path, text, wanted, lists=lists)


def _delimited(path: Path, text: TextIO, wanted: Sequence[str], *, lists: bool) -> Source:
    top = [text.readline(_LONGEST_LINE) for _ in range(SEARCHED_ROWS)]
    if any(len(line) == _LONGEST_LINE for line in top):
        raise InputError(f"{path}: has a line of over {_LONGEST_LINE:,} characters. Is it a table?")
    separators = ",;\t|"
    if declared := re.match(r'"?sep=(.)', top[0], re.IGNORECASE):
        separators, top[0] = declared[1], "\n"
    candidates = []
    for separator in separators:
        fit, index = find_header([_split(line, separator) for line in top], wanted)
        candidates.append((fit, index, separator))
    fit, index, separator = max(candidates, key=lambda candidate: candidate[0])
    if not fit[1]:
        raise InputError(f"{path}: is empty. It needs a header row and a row for each entry.")
    if lists and not fit[0]:
        return _list(path, top, text, wanted)
    if fit == (1, 1) and not declared:  # one column: its commas can only be decimal commas
        separator = "\t"
    reader = csv.reader(top[index:], delimiter=separator, skipinitialspace=True)
    header = next(reader)
    _check_width(path, index + 1, header)
    below = index + reader.line_num
    blocks = _text_blocks(path, "".join(top[below:]), text, separator, len(header), below + 1)
    return Source(header, index + 1, separator, blocks, below + 1)


def _list(path: Path, top: list[str], text: TextIO, wanted: Sequence[str]) -> Source:
    """A file that may have spaces between its cells, and has no header if its first row holds values."""

    def values(row: list[str]) -> int:
        return sum(is_number(cell.strip()) or is_target_word(cell.strip()) for cell in row)

    def fit(separator: str) -> tuple[int, int]:
        row = _split(typical, separator)
        return values(row), min(len(row), 3)

    def is_title(line: str) -> bool:
        row, usual = ([cell for cell in _split(one, separator) if cell.strip()] for one in (line, typical))
        has_trial = len(row) > 1 and any(values([cell]) and not cell.strip(",. ").isdecimal() for cell in row)
        return line.startswith("#") or (len(row) != len(usual) and not has_trial)

    (names, _), index = find_header([_split(line, " ") for line in top], wanted)
    separator = " "
    if names < 2:
        filled = [line for line in top if line.strip()]
        typical = filled[2 * len(filled) // 3] if filled else ""
        separator = "\t" if typical.count("\t") > 1 else max("\t;,| ", key=fit)
        index = next((at for at, line in enumerate(top) if not is_title(line)), 0)
    first = _split(top[index], separator)
    _check_width(path, index + 1, first)
    headed = names > 1 or not values(first)
    below = index + headed
    blocks = _text_blocks(path, "".join(top[below:]), text, separator, len(first), below + 1)
    return Source(first if headed else [""] * len(first), below * headed, separator, blocks, below + 1)


def _split(line: str, separator: str) -> list[str]:
    if separator == " ":
        line = " ".join(line.split())
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])


def _check_width(path: Path, line: int, row: Sequence[str]) -> None:
    if any(cell.strip() for cell in row[MAX_COLUMNS:]):
        raise InputError(
            f"{path}, line {line}: the table has more than the limit of {MAX_COLUMNS} columns. "
            "Delete the columns that are not needed."
        )


def _text_blocks(
    path: Path, block: str, text: TextIO, separator: str, width: int, line: int
) -> Iterator[pd.DataFrame]:
    while block := block + text.read(_BLOCK_CHARACTERS) + text.readline(_LONGEST_LINE):
        lines = [block]
        unbalanced = block.count('"') % 2
        while unbalanced and len(lines) < 1000:  # the block must not end inside a quoted cell
            lines.append(text.readline())
            unbalanced ^= lines[-1].count('"') % 2
        block = "".join(lines)
        try:
            try:
                yield _parse(block, separator, width)
            except pd.errors.ParserError:
                widest = max(map(len, _rows(block, separator)))
                yield _parse(block, separator, min(max(widest, width), MAX_COLUMNS))
        except (pd.errors.ParserError, csv.Error) as error:
            faulty = (row.count('"') % 2 or row.count(separator) >= MAX_COLUMNS for row in block.split("\n"))
            place = next(itertools.compress(itertools.count(line), faulty), line)
            raise InputError(
                f"{path}, line {place}: a quotation mark is never closed, or the row has over "
                f"{MAX_COLUMNS} cells. Correct the row."
            ) from error
        line += block.count("\n")
        block = ""


def _rows(block: str, separator: str) -> Iterator[list[str]]:
    if separator == " ":
        return map(str.split, io.StringIO(block))
    return csv.reader(io.StringIO(block), delimiter=separator)


def _parse(block: str, separator: str, width: int) -> pd.DataFrame:
    """Split rows of at most `width` cells. A first row of that width makes pandas refuse longer ones."""
    return pd.read_csv(
        io.BytesIO((separator.join("x" * width) + "\n" + block).encode()),
        sep=r"\s+" if separator == " " else separator,
        header=None,
        dtype=object,
        na_filter=False,
        skip_blank_lines=False,
        skipinitialspace=True,
        low_memory=False,
    ).iloc[1:]


def _sheet(path: Path, wanted: Sequence[str]) -> Source:
    book = _load(path, values=False)
    found = []
    for sheet in book.worksheets:
        if sheet.sheet_state == "visible":
            top = sheet.iter_rows(max_row=SEARCHED_ROWS, max_col=min(sheet.max_column, MAX_COLUMNS))
            found.append((*find_header([[_shown(cell) for cell in row] for row in top], wanted), sheet))
    found = [entry for entry in found if entry[0][1]]
    if not found:
        raise InputError(f"{path}: is empty. It needs a header row and a row for each entry.")
    fit, index, sheet = max(found, key=lambda entry: entry[0])
    rivals = [entry[2].title for entry in found if entry[0][0] == fit[0]]
    if len(rivals) > 1 and fit[0]:
        raise InputError(
            f"{path}: the sheets {', '.join(map(repr, rivals))} each hold such a table. "
            "Save the one that you mean as a file of its own."
        )
    cells = _sheet_cells(path, sheet)[index:]
    return Source(list(cells[0]), index + 1, "", iter([pd.DataFrame(cells[1:], dtype=object)]), index + 2)


def _load(path: Path, *, values: bool) -> Any:
    from openpyxl import load_workbook

    try:
        with zipfile.ZipFile(path) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        if unpacked <= MAX_UNPACKED_WORKBOOK_BYTES:
            with path.open("rb") as stream, warnings.catch_warnings(action="ignore"):
                return load_workbook(stream, data_only=values)
    except Exception as error:  # openpyxl passes on whatever its ZIP and XML readers raise
        raise InputError(f"{path}: is damaged or is no Excel workbook. Save it as .xlsx or CSV.") from error
    raise InputError(f"{path}: is too large to be read as a workbook. Save the table as CSV.")


def _sheet_cells(path: Path, sheet: Any) -> NDArray[np.object_]:
    """What each cell shows, shape (rows, columns). A merged cell counts for every row that it spans."""
    # Public iteration would create every cell up to the last formatted one, which may be in row 1,048,576.
    filled = [cell for cell in sheet._cells.values() if cell.value is not None]
    height, width = max(cell.row for cell in filled), max(cell.column for cell in filled)
    if width > MAX_COLUMNS:
        raise InputError(
            f"{path}: has cells as far as column {width}, and the limit is {MAX_COLUMNS} columns. "
            "Delete the columns that are not needed."
        )
    if height * width > 20_000_000:
        raise InputError(f"{path}: has cells as far as row {height}, column {width}. Delete the stray ones.")
    results = _load(path, values=True)[sheet.title] if any(c.data_type == "f" for c in filled) else sheet
    cells = np.full((height, width), "", dtype=object)
    for cell in filled:
        result = results.cell(cell.row, cell.column)
        if result.value is None and result.data_type == "n":
            raise InputError(
                f"{path}, cell {cell.coordinate}: the formula has no stored result. "
                "Open the workbook in Excel and save it."
            )
        cells[cell.row - 1, cell.column - 1] = _shown(result)
    for merged in sheet.merged_cells.ranges:
        span = cells[merged.min_row - 1 : merged.max_row, merged.min_col - 1 : merged.min_col]
        span[:] = span[:1]
    return cells


def _shown(cell: Any) -> str:
    value = cell.value
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float) and value % 1 == 0 and abs(value) < 1e15:
        padded = re.fullmatch("0+", cell.number_format)
        return str(int(value)).zfill(len(padded[0]) if padded else 0)
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return "" if value is None else str(value).replace("\n", " ")
