"""A table's rows as `Recording`s, with every fault in them collected for one report."""

import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from validation.errors import InputError
from voxlib.recordings.choices import fold
from voxlib.recordings.model import Recording
from voxlib.recordings.textgrids.templates import shipped_names

if TYPE_CHECKING:
    from validation.files.tables import TextTable

#: The columns that say which part of a file to read, and how.
READING_COLUMNS = ("textgrid", "tier", "turn", "inventory", "channel", "start", "end", "one_speaker")
#: The columns that say which recordings belong together.
GROUPS = ("speaker", "session", "condition")
_LISTED = 100
_YES, _NO = ("yes", "y", "true", "1", "1.0", "x"), ("no", "n", "false", "0", "0.0")


def chosen(choices: Mapping[str, Any] | None) -> dict[str, Any]:
    """The command line's choices that were made."""
    return {name: value for name, value in (choices or {}).items() if value not in (None, "")}


@dataclass
class RowReader:
    """Reads the rows of one table. `choices` apply where a row has none of its own."""

    table: "TextTable"
    choices: Mapping[str, Any] | None
    problems: list[str] = field(default_factory=list)
    #: A whole message for each column that holds something other than numbers.
    unreadable: list[str] = field(default_factory=list)

    @cached_property
    def cells(self) -> list[dict[str, str]]:
        frame = self.table.frame
        rows = [dict(zip(frame.columns, row, strict=True)) for row in frame.to_numpy().tolist()]
        for cells in rows:
            cells |= {name: unicodedata.normalize("NFC", cells[name]) for name in GROUPS if name in cells}
        return rows

    def note(self, row: int, problem: str) -> None:
        self.problems.append(f"line {self.table.lines[row]}: {problem}")

    def refuse_if_faulty(self) -> None:
        problems = list(dict.fromkeys(self.problems))
        if len(problems) > _LISTED:
            problems[_LISTED:] = [f"and {len(problems) - _LISTED:,} more."]
        listed = ["\n  ".join([f"{self.table.path}:", *problems])] if problems else []
        if messages := listed + self.unreadable:
            raise InputError("\n".join(messages))

    def recording(self, row: int, column: str, *, prefix: str = "", **fields: Any) -> Recording:
        """The recording whose path is in `column`. A column with the `prefix` beats one without."""
        cells, options = self.cells[row], chosen(self.choices)
        for name in READING_COLUMNS:
            source = next((key for key in (prefix + name, name) if cells.get(key)), None)
            if source is not None and (value := self._option(row, name, source)) is not None:
                options[name] = value
        if options.get("start", 0) >= options.get("end", np.inf):
            self.note(row, "the start is not before the end. Give both in seconds from the file's start.")
        return Recording(cells[column], self._file(row, column), **options, **fields)

    def _option(self, row: int, name: str, column: str) -> Path | str | float | None:
        text = self.cells[row][column]
        if name == "textgrid":
            return self._file(row, column)
        if name == "one_speaker":
            if fold(text) not in (*_YES, *_NO):
                self.note(row, f"{column} is {text}. Write yes or no, or leave it empty.")
            return fold(text) in _YES
        if name == "inventory" and text.lower() not in self._inventories:
            return str(self._file(row, column, f", or name one of {', '.join(self._inventories)}"))
        if name not in ("channel", "start", "end"):
            return text
        number = self._numbers[column][row]
        if np.isnan(number):
            return None
        if name == "channel" and not (number >= 1 and number.is_integer()):
            self.note(row, f"{column} is {text}. Give a whole number, counted from 1.")
        elif not 0 <= number < np.inf:
            self.note(row, f"{column} is {text}. Give the seconds from the file's start.")
        else:
            return int(number) if name == "channel" else number
        return None

    @cached_property
    def _inventories(self) -> list[str]:
        return shipped_names("inventories")

    @cached_property
    def _numbers(self) -> dict[str, list[float]]:
        numbers = {}
        for column in self.table.columns:
            if column.removeprefix("questioned_").removeprefix("known_") in ("channel", "start", "end"):
                try:
                    numbers[column] = self.table.numbers(column).tolist()
                except InputError as error:
                    self.unreadable.append(str(error))
                    numbers[column] = [np.nan] * len(self.table)
        return numbers

    def _file(self, row: int, column: str, alternative: str = "") -> Path:
        """The file that a cell names, however Windows or macOS spelled its separators and accents."""
        text, folder = self.cells[row][column], self.table.path.parent
        plain = text.strip('"').replace("\\", "/")
        for spelling in (text, plain, *(unicodedata.normalize(form, plain) for form in ("NFC", "NFD"))):
            try:
                if (folder / spelling).is_file():
                    return folder / spelling
            except OSError:  # A name too long or not allowed on this system.
                break
        if text:
            remedy = f"Give its path from the table's folder{alternative}."
            if not text.isascii():
                remedy += ' If its letters look wrong, the encoding is: save the table as "CSV UTF-8".'
            self.note(row, f"{column} {text} is not found. {remedy}")
        else:
            self.note(row, f"{column} is empty. Give a path, or delete the row.")
        return folder / plain
