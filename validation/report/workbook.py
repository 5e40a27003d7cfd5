"""A report as an Excel workbook: a summary, then a sheet for each table and each chart."""

import math
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from openpyxl.cell import WriteOnlyCell
from openpyxl.utils import get_column_letter, quote_sheetname
from openpyxl.worksheet.hyperlink import Hyperlink

from validation.files.tables import write_csv
from validation.files.workbook_files import new_workbook
from validation.report import blocks
from validation.report.formats import Value, columns_of, decimals_for, native, needs_own_format
from validation.report.sheets import add_styles, cell, clean, set_widths, sheet_name
from validation.report.workbook_charts import write_chart

#: Far below Excel's 1,048,576, since a longer sheet is slow to write and to open.
MAX_ROWS = 50_000
#: For a table that a CSV of the same run holds anyway.
MAX_ROWS_BESIDE_CSV = 5_000
PREVIEW_ROWS = 100
_SUMMARY_WIDTHS = (40, 85)

Sheets = Mapping[str, tuple[blocks.Table | blocks.Chart, str]]


def write_workbook(report: blocks.Report, path: Path) -> None:
    """Write the workbook and, beside it, a CSV for each table that is too long for a sheet and has none."""
    sheets: dict[str, tuple[blocks.Table | blocks.Chart, str]] = {}
    for block in report.blocks:
        if isinstance(block, blocks.Table | blocks.Charts):
            items: Any = [block] if isinstance(block, blocks.Table) else block.charts
            for item in items:
                sheets[sheet_name(item.title, ["Summary", *sheets])] = item, block.caption

    with new_workbook(path, write_only=True) as book:
        add_styles(book)
        book.properties.title, book.properties.creator = clean(report.title), clean(report.laboratory)
        _write_summary(_new_sheet(book, "Summary", report), report, sheets)
        for number, (name, (item, _)) in enumerate(sheets.items(), 2):
            sheet = _new_sheet(book, name, report)
            if isinstance(item, blocks.Chart):
                write_chart(sheet, item)
            else:
                slug = "-".join([path.stem, str(number), *re.findall(r"\w+", name.lower())])
                _write_table(sheet, item, path.with_name(f"{slug}.csv"))


def _new_sheet(book: Any, name: str, report: blocks.Report) -> Any:
    sheet = book.create_sheet(name)
    if report.banner:
        sheet.oddHeader.center.text = clean(report.banner)[:120].replace("&", "&&")
    sheet.page_setup.orientation, sheet.page_setup.paperSize = "landscape", 9  # A4
    sheet.sheet_properties.pageSetUpPr.fitToPage, sheet.page_setup.fitToHeight = True, 0
    return sheet


def _summary_rows(report: blocks.Report) -> Iterator[tuple[str, list[Value]]]:
    """The report's words and facts, each row with its style. A heading with none below it is left out."""
    yield "report title", [report.title]
    for style, text in (("finding", report.banner), ("prose", report.laboratory), ("prose", report.footer)):
        if text:
            yield style, [text]
    headings: list[blocks.Heading] = []
    for block in report.blocks:
        rows: list[tuple[str, list[Value]]] = []
        if isinstance(block, blocks.Heading):
            headings = [*(above for above in headings if above.level < block.level), block]
        elif isinstance(block, blocks.Text):
            rows = [("finding" if block.style == "finding" else "prose", [block.text])]
        elif isinstance(block, blocks.Bullets):
            rows = [("prose", [f"• {item}"]) for item in block.items]
        elif isinstance(block, blocks.Facts):
            rows = [("prose", [str(name), native(value)]) for name, value in block.rows.items()]
        if rows and headings:
            yield "prose", []
            for heading in headings:
                yield "section", [heading.text]
            headings = []
        yield from rows


def _write_summary(sheet: Any, report: blocks.Report, sheets: Sheets) -> None:
    rows = list(_summary_rows(report))
    if sheets:
        rows += [("prose", []), ("section", ["Sheets"])]
    for name, (item, caption) in sheets.items():
        rows.append(("link", [name, ". ".join(filter(None, [item.title.rstrip("."), caption]))]))
    sheet.sheet_view.showGridLines = False
    set_widths(sheet, _SUMMARY_WIDTHS)
    for number, (style, values) in enumerate(rows, 1):
        cells = [cell(sheet, value, "prose" if at else style) for at, value in enumerate(values)]
        if len(values) == 1:  # Excel does not fit a row's height to a merged cell
            sheet.merged_cells.add(f"A{number}:B{number}")
            size = {"report title": 16, "section": 12}.get(style, 11)
            per_line = sum(_SUMMARY_WIDTHS) * 11 / size
            lines = sum(max(1, math.ceil(len(line) / per_line)) for line in str(values[0]).split("\n"))
            sheet.row_dimensions[number].height = min(409, lines * size * 1.36 + 2)
        elif style == "link":
            place = f"{quote_sheetname(str(values[0]))}!A1"
            cells[0].hyperlink = Hyperlink(ref=f"A{number}", location=place)
        elif values and isinstance(values[1], float):
            cells[1].number_format = _number_format(values[1], decimals_for(values[1:]))
        sheet.append(cells)


def _number_format(value: float, decimals: int) -> str:
    return "0.0E+00" if needs_own_format(value, decimals) else f"{0:.{decimals}f}"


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
        pattern = _number_format(value, decimals)
        if pattern not in formatted:  # a row is written as it is appended, so one cell serves many
            formatted[pattern] = WriteOnlyCell(sheet)
            formatted[pattern].number_format = pattern
        formatted[pattern].value = value
        yield formatted[pattern]


def _width(header: str, values: list[Value]) -> float:
    longest = max((len(value) for value in values[:1000] if isinstance(value, str)), default=0)
    return min(70, max(12, min(len(header), 24) + 4, longest + 3))
