"""Writing cells and naming sheets, so that text stays text and Excel opens the file without repair."""

import math
import re
from collections.abc import Iterable
from typing import Any

from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Alignment, Font, NamedStyle, PatternFill
from openpyxl.utils import get_column_letter

from validation.report.formats import NOT_XML, Value, clean, needs_own_format, shown

_LONGEST_CELL = 32_767
#: Excel reads `_x0041_` as the letter A, unless its first underscore is itself written that way.
_EXCEL_ESCAPE = re.compile("_(?=x[0-9A-Fa-f]{4}_)")


def add_styles(book: Any) -> None:
    def font(**more: Any) -> Font:
        return Font(**{"name": "Calibri", "size": 11, **more})

    wrapped = Alignment(wrap_text=True, vertical="top", horizontal="left")
    tint, dark = (PatternFill("solid", fgColor=colour) for colour in ("EEF2F6", "1B3A5C"))
    for style in (
        NamedStyle("report title", font(size=16, bold=True, color="1B3A5C"), alignment=wrapped),
        NamedStyle("section", font(size=12, bold=True, color="1B3A5C"), alignment=wrapped),
        NamedStyle("finding", font(bold=True), tint, alignment=wrapped),
        NamedStyle("prose", font(), alignment=wrapped),
        NamedStyle("notice", font(bold=True)),
        NamedStyle("link", font(color="0B5CAD", underline="single"), alignment=wrapped),
        NamedStyle("header", font(bold=True, color="FFFFFF"), dark, alignment=wrapped),
    ):
        book.add_named_style(style)


def cell(sheet: Any, value: Value, style: str = "") -> Any:
    """What to append to a write-only sheet for `value`: the value itself, where that is safe and quicker."""
    if isinstance(value, float) and not math.isfinite(value):
        value = None if math.isnan(value) else shown(value)
    risky = False
    if isinstance(value, str):
        value = _EXCEL_ESCAPE.sub("_x005F_", clean(value))
        if len(value) > _LONGEST_CELL:
            value = f"{value[: _LONGEST_CELL - 60]} [cut here: {len(value):,} characters in all]"
        risky = value.startswith(("=", "#", "+", "-", "@"))
    if not (risky or style):
        return None if value == "" else value
    result = WriteOnlyCell(sheet, value)
    if style:
        result.style = style
    if risky:
        result.data_type = "s"
        result.quotePrefix = True  # so that it stays text when someone edits the cell
    return result


def number_format(value: float, decimals: int) -> str:
    """Excel's pattern for the digits that the PDF prints."""
    return "0.0E+00" if needs_own_format(value, decimals) else f"{0:.{decimals}f}"


def set_widths(sheet: Any, widths: Iterable[float]) -> None:
    for column, characters in enumerate(widths, 1):
        sheet.column_dimensions[get_column_letter(column)].width = characters


def sheet_name(title: str, taken: Iterable[str]) -> str:
    """A name that Excel accepts: at most 31 UTF-16 units, without its forbidden signs, unique in any case."""
    used = {name.casefold() for name in taken} | {"history"}
    base = " ".join(re.sub(r"[\\/?*:\[\]]", " ", NOT_XML.sub(" ", title)).split())
    name, copies = "", 0
    while not name or name.casefold() in used:
        copies += 1
        suffix = f" ({copies})" if copies > 1 else ""
        cut = base.encode("utf-16-le")[: 2 * (31 - len(suffix))].decode("utf-16-le", "ignore")
        name = (cut.strip("' ") or "Sheet") + suffix
    return name
