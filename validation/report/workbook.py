"""A report as an Excel workbook, which opens on its summary."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from openpyxl.cell import WriteOnlyCell
from openpyxl.utils import get_column_letter

from validation.files.tables import write_csv
from validation.files.workbook_files import new_workbook
from validation.report import blocks
from validation.report.blocks import SUMMARY
from validation.report.formats import Value, clean, columns_of, decimals_for
from validation.report.sheets import add_styles, cell, number_format, set_widths, sheet_name
from validation.report.workbook_charts import write_chart
from validation.report.workbook_pages import Row, rows_of, write_page

#: Far below Excel's 1,048,576, since a longer sheet is slow to write and to open.
MAX_ROWS = 50_000
#: For a table that a CSV of the same run holds anyway.
MAX_ROWS_BESIDE_CSV = 5_000
PREVIEW_ROWS = 100
INDEX = "Index"


@dataclass
class _Part:
    """What one sheet holds: a table or a chart alone, or else some blocks."""

    title: str
    about: str
    alone: blocks.Table | blocks.Chart | None = None
    content: list[blocks.Block] = field(default_factory=list)


def write_workbook(report: blocks.Report, path: Path) -> None:
    """Write the workbook and, beside it, a CSV for each table that is too long for a sheet and has none."""
    summary, *parts = _parts(report)
    sheets: dict[str, _Part] = {}
    for part in parts:
        sheets[sheet_name(part.title, [SUMMARY, INDEX, *sheets])] = part
    index = [Row([name, part.about], "link") for name, part in sheets.items()]
    pages = {SUMMARY: [*_opening(report), *rows_of(summary.content)]}
    if any(isinstance(block, blocks.Sheet) for block in report.blocks):
        pages[INDEX] = [Row([INDEX], "report title"), Row([SUMMARY, summary.about], "link"), *index]
    elif index:
        pages[SUMMARY] += [Row(), Row(["Sheets"], "section"), *index]

    with new_workbook(path, write_only=True) as book:
        add_styles(book)
        book.properties.title, book.properties.creator = clean(report.title), clean(report.laboratory)
        for name, rows in pages.items():
            write_page(_new_sheet(book, name, report), rows)
        for number, (name, part) in enumerate(sheets.items(), len(pages) + 1):
            sheet = _new_sheet(book, name, report)
            if isinstance(part.alone, blocks.Chart):
                write_chart(sheet, part.alone)
            elif part.alone:
                slug = "-".join([path.stem, str(number), *re.findall(r"\w+", name.lower())])
                _write_table(sheet, part.alone, path.with_name(f"{slug}.csv"))
            else:
                write_page(sheet, [Row([part.title], "report title"), *rows_of(part.content)])


def _parts(report: blocks.Report) -> list[_Part]:
    """The summary, the other sheets that the report names, and those of single tables and charts."""
    current = _Part(SUMMARY, "")
    named, single, sharing = {SUMMARY: current}, [], False
    for block in report.blocks:
        if isinstance(block, blocks.Sheet):
            current, sharing = named.setdefault(block.name, _Part(block.name, "")), True
            current.about = current.about or block.about
        elif isinstance(block, blocks.Table) and not (sharing and block.pdf_rows):
            single.append(_alone(block, block.caption))
        elif isinstance(block, blocks.Charts) and not sharing:
            single += [_alone(chart, block.caption) for chart in block.charts]
        else:
            current.content.append(block)
    return [*named.values(), *single]


def _alone(item: blocks.Table | blocks.Chart, caption: str) -> _Part:
    return _Part(item.title, ". ".join(filter(None, [item.title.rstrip("."), caption])), item)


def _opening(report: blocks.Report) -> Iterator[Row]:
    yield Row([report.title], "report title")
    for style, text in (("finding", report.banner), ("prose", report.laboratory), ("prose", report.footer)):
        if text:
            yield Row([text], style)


def _new_sheet(book: Any, name: str, report: blocks.Report) -> Any:
    sheet = book.create_sheet(name)
    if report.banner:
        sheet.oddHeader.center.text = clean(report.banner)[:120].replace("&", "&&")
    sheet.page_setup.orientation, sheet.page_setup.paperSize = "landscape", 9  # A4
    sheet.sheet_properties.pageSetUpPr.fitToPage, sheet.page_setup.fitToHeight = True, 0
    return sheet


def _write_table(sheet: Any, table: blocks.Table, spare_csv: Path) -> None:
    frame, above = table.frame, []
    if len(frame) > (MAX_ROWS_BESIDE_CSV if table.csv else MAX_ROWS):
        if not table.csv:
            write_csv(frame.reset_index() if any(frame.index.names) else frame, spare_csv)
        notice = (
            f"Only the first {PREVIEW_ROWS} of {len(frame):,} rows are here. "
            f"All of them are in {table.csv or spare_csv.name}, beside this workbook."
        )
        frame, above = frame.head(PREVIEW_ROWS), [[cell(sheet, notice, "notice")]]
    columns = columns_of(frame)
    if not columns:
        return
    top = len(above) + 1
    sheet.freeze_panes = f"A{top + 1}"
    sheet.auto_filter.ref = f"A{top}:{get_column_letter(len(columns))}{top + len(frame)}"
    set_widths(sheet, (_width(header, values) for header, values in columns))
    sheet.row_dimensions[top].height = min(120, 15 * (1 + max(len(header) for header, _ in columns) // 26))
    for row in (*above, [cell(sheet, header, "header") for header, _ in columns]):
        sheet.append(row)
    for cells in zip(*(_cells(sheet, values) for _, values in columns), strict=True):
        sheet.append(cells)


def _cells(sheet: Any, values: list[Value]) -> Iterator[Any]:
    """A column's cells. Numbers keep all their digits, and show those that the PDF prints."""
    decimals = decimals_for(values)
    formatted: dict[str, Any] = {}
    for value in values:
        if not (decimals and isinstance(value, float) and math.isfinite(value)):
            yield cell(sheet, value)
            continue
        pattern = number_format(value, decimals)
        if pattern not in formatted:  # a row is written as it is appended, so one cell serves many
            formatted[pattern] = WriteOnlyCell(sheet)
            formatted[pattern].number_format = pattern
        formatted[pattern].value = value
        yield formatted[pattern]


def _width(header: str, values: list[Value]) -> float:
    longest = max((len(value) for value in values[:1000] if isinstance(value, str)), default=0)
    return min(70, max(12, min(len(header), 24) + 4, longest + 3))
