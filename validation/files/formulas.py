"""Keeping text in a CSV file from being run by a spreadsheet, and getting the same text back."""

import re

#: What starts a formula. East Asian editions of Excel also take the full-width forms.
_SIGN = r"[-+=@\uff0d\uff0b\uff1d\uff20]"
#: What a spreadsheet leaves alone although it starts like a formula: a lone sign, a number, and a label
#: in SAMPA such as `@U` or `@_+`, which is too short and plain to call a function.
_HARMLESS = r"[-+=]|[-+](\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?|-inf|@(_[-+]|[^-+*/(|!.\s]){0,7}"
#: Apostrophes before a formula count as part of it, so that text which has them is restored exactly.
_FORMULA = re.compile(rf"'*\s*(?!({_HARMLESS})\s*\Z){_SIGN}")
#: Where the decimal mark is a comma, Excel splits rows at semicolons and overlooks the quotation marks around
#: our cells. A new cell can then begin in the middle of one of ours.
_BREAK, _AFTER_BREAK = r"(?<=[;\t\r\n])", rf"""(?='*[ "]*{_SIGN})"""
_INNER_FORMULA = re.compile(_BREAK + _AFTER_BREAK)
_INNER_APOSTROPHE = re.compile(f"{_BREAK}'{_AFTER_BREAK}")


def protected(text: str) -> str:
    """The text, with an apostrophe before anything that a spreadsheet would take for a formula."""
    text = _INNER_FORMULA.sub("'", text)
    return f"'{text}" if _FORMULA.match(text) else text


def restored(cell: str) -> str:
    """The text that `protected` made this cell from."""
    text = cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
    return _INNER_APOSTROPHE.sub("", text)
