"""A sheet that reads like a part of the report: words, facts, tables and charts, one below the other."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, repeat
from typing import Any

from openpyxl.utils import get_column_letter, quote_sheetname
from openpyxl.worksheet.hyperlink import Hyperlink

from validation.charts import Chart
from validation.report import blocks
from validation.report.formats import Value, columns_of, decimals_for, native, shown
from validation.report.sheets import cell, number_format, set_widths
from validation.report.workbook_charts import CHART_ROWS, add_chart

#: The widths of the columns, in characters, on a sheet of words alone and on one with tables or charts.
_FOR_WORDS, _FOR_TABLES = (40, 85), (34, *[16] * 6)
_USUAL_WIDTH, _WIDEST = 9, 40
_SIZES = {"report title": 16, "section": 12}


@dataclass(frozen=True)
class Row:
    values: Sequence[Value] = ()
    #: The style of its first cell. The style "header" is for all of them.
    style: str = "prose"
    #: In a table, each column's decimal places. In any other row, the last cell reaches across the sheet.
    decimals: Sequence[int] | None = None
    #: A chart whose top lies in this row.
    chart: Chart | None = None


def rows_of(content: Iterable[blocks.Block]) -> Iterator[Row]:
    """A heading with nothing below it is left out."""
    headings: list[blocks.Heading] = []
    for block in content:
        if isinstance(block, blocks.Heading):
            headings = [*(above for above in headings if above.level < block.level), block]
        elif rows := list(_rows(block)):
            if headings:
                yield Row()
                yield from (Row([heading.text], "section") for heading in headings)
                headings = []
            yield from rows


def _rows(block: blocks.Block) -> Iterator[Row]:
    match block:
        case blocks.Text():
            yield Row([block.text], "finding" if block.style == "finding" else "prose")
        case blocks.Bullets():
            yield from (Row([f"• {item}"]) for item in block.items)
        case blocks.Facts():
            yield from (Row([str(name), native(value)]) for name, value in block.rows.items())
        case blocks.Table():
            columns = columns_of(block.frame)
            decimals = [decimals_for(values) for _, values in columns]
            yield Row([block.title], "notice")
            yield Row([header for header, _ in columns], "header", decimals)
            yield from (Row(row, "prose", decimals) for row in zip(*(own for _, own in columns), strict=True))
        case blocks.Charts():
            for chart in block.charts:
                yield from (Row(chart=chart), *[Row()] * (CHART_ROWS - 1))
    if isinstance(block, blocks.Table | blocks.Charts):
        yield from (Row([block.caption]), Row())


def write_page(sheet: Any, rows: Sequence[Row]) -> None:
    """Write the rows, and below them the values behind their charts."""
    widths = _widths(rows)
    sheet.sheet_view.showGridLines = False
    set_widths(sheet, widths)
    below: list[Row] = []
    for number, row in enumerate(rows, 1):
        sheet.append(_cells(sheet, row, number, widths))
        if row.chart:
            below += [Row(), Row([f"The values behind the chart: {row.chart.title}"], "notice")]
            top = len(rows) + len(below) + 1
            headers, values = add_chart(sheet, row.chart, top=top, anchor=f"A{number}")
            below += [Row(headers, "header", ()), *(Row(line, "", ()) for line in values)]
    for number, row in enumerate(below, len(rows) + 1):
        # Plain cells are much quicker to write.
        sheet.append(
            _cells(sheet, row, number, widths) if row.style else [cell(sheet, v) for v in row.values]
        )


def _widths(rows: Sequence[Row]) -> list[float]:
    """A column is widened for the text in the sheet's tables."""
    if not any(row.decimals or row.chart for row in rows):
        return list(_FOR_WORDS)
    more = max(len(row.values) for row in rows) - len(_FOR_TABLES)
    widths: list[float] = [*_FOR_TABLES, *_FOR_TABLES[-1:] * more]
    for row in rows:
        for at, value in enumerate(row.values if row.decimals and row.style != "header" else ()):
            if isinstance(value, str):
                widths[at] = max(widths[at], min(len(value) + 2, _WIDEST))
    return widths


def _cells(sheet: Any, row: Row, number: int, widths: Sequence[float]) -> list[Any]:
    cells = []
    for at, value in enumerate(row.values):
        cells.append(cell(sheet, value, row.style if at == 0 or row.style == "header" else "prose"))
        if isinstance(value, float) and math.isfinite(value):
            decimals = row.decimals[at] if row.decimals else decimals_for([value])
            cells[-1].number_format = number_format(value, decimals)
    if row.style == "link":
        place = f"{quote_sheetname(str(row.values[0]))}!A1"
        cells[0].hyperlink = Hyperlink(ref=f"A{number}", location=place)
    rooms: Iterable[float] = chain(widths, repeat(_USUAL_WIDTH))
    if row.decimals is None and 0 < (count := len(cells)) < (last := min(len(widths), len(_FOR_TABLES))):
        sheet.merged_cells.add(f"{get_column_letter(count)}{number}:{get_column_letter(last)}{number}")
        rooms = [*widths[: count - 1], sum(widths[count - 1 : last])]
    # Excel does not fit a row's height to a merged cell, nor LibreOffice always to a wrapped one.
    size = _SIZES.get(row.style, 11)
    lines = (
        sum(max(1, math.ceil(1.1 * len(line) * size / 11 / room)) for line in shown(value).split("\n"))
        for value, room in zip(row.values, rooms, strict=False)
    )
    if cells:
        sheet.row_dimensions[number].height = min(409, max(lines) * size * 1.36 + 2)
    return cells
