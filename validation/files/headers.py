"""Finding a table's header below any title rows, and naming its columns."""

import difflib
import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path

from validation.errors import InputError

#: The header is looked for in this many rows from the top.
SEARCHED_ROWS = 100
MAX_COLUMNS = 500

_UNIT = re.compile(r"(.+?)\s*[(\[](.*)[)\]]")
_SECONDS = re.compile(r"\s*[(\[](s|secs?|seconds)[)\]]$", re.IGNORECASE)


def column_name(header: str) -> str:
    """A header as a column's name: `Known Speaker` becomes `known_speaker`."""
    return re.sub(r"[\s_-]+", "_", unicodedata.normalize("NFKC", header).casefold().strip("\ufeff \t\n"))


def _letters(header: str) -> str:
    return re.sub(r"[\W_]", "", column_name(_SECONDS.sub("", header.strip())))


def find_header(rows: Sequence[Sequence[str]], wanted: Sequence[str]) -> tuple[tuple[int, int], int]:
    """How well the likeliest header fits (wanted names found, cells filled), and its index in `rows`."""
    names = {_letters(name) for name in wanted}
    fits = [
        (len(names & {_letters(cell) for cell in row[:MAX_COLUMNS]}), sum(bool(cell.strip()) for cell in row))
        for row in rows
    ]
    if not fits:
        return (0, 0), 0
    best = max(fits)
    if best[0] > 1:  # a row that names as many columns further down is a repeat of the header
        best = next(fit for fit in fits if fit[0] == best[0])
    return best, fits.index(best)


def name_columns(
    path: Path, line: int, header: Sequence[str], required: Sequence[str], known: Sequence[str]
) -> list[str]:
    """A distinct name for each header cell, or "" for an empty one. Refuses a header that is unclear."""
    wanted = {_letters(name): name for name in (*required, *known)}
    names: list[str] = []
    problems = []
    for cell in header:
        name = base = wanted.get(_letters(cell), column_name(cell))
        if name in names and name in wanted.values():
            problems.append(f"Two columns are headed '{name}'. Remove or rename one.")
        copies = 1
        while name and name in names:
            copies += 1
            name = f"{base}_{copies}"
        names.append(name)

    absent = {letters: name for letters, name in wanted.items() if name not in names}
    for cell, name in zip(header, names, strict=True):
        if name and name not in wanted.values():
            stem = unit[1] if (unit := _UNIT.fullmatch(cell.strip())) else cell
            for close in difflib.get_close_matches(_letters(stem), absent, n=1, cutoff=0.85):
                problems.append(
                    f"Is the column '{cell.strip()}' meant as '{absent[close]}'? If so, head it "
                    f"'{absent[close]}', with no unit; if not, give it a name less like that."
                )
    if missing := [name for name in required if name not in names]:
        found = ", ".join(repr(cell.strip()[:40]) for cell in header[:20] if cell.strip())
        problems.append(
            f"There is no column {' or '.join(map(repr, missing))}; the header has {found}. "
            f"Head the columns {', '.join(required)}."
        )
    if problems:
        raise InputError(f"{path}, line {line}: " + "\n  ".join(problems))
    return names
