"""Keeping text in a CSV file from being run by a spreadsheet, and getting the same text back."""

import re

#: What a spreadsheet leaves alone although it starts like a formula: a lone sign, a number, and a label
#: in SAMPA such as `@U` or `@_+`, which is too short and plain to call a function.
_HARMLESS = r"[-+=]|[-+](\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?|-inf|@(_[-+]|[^-+*/(|!.\s]){0,7}"
#: Apostrophes before a formula count as part of it, so that text which has them is restored exactly.
_FORMULA = re.compile(rf"'*\s*(?!({_HARMLESS})\Z)[-+=@]")


def protected(text: str) -> str:
    """The text, after an apostrophe if a spreadsheet would take it for a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def restored(cell: str) -> str:
    """The text that `protected` made this cell from."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
