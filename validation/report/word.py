"""A report as a Word document that an examiner can edit. Lengths are in points."""

import io
from collections.abc import Sequence
from gettext import gettext as _
from pathlib import Path
from typing import Any

from docx.enum.text import WD_ALIGN_PARAGRAPH, WD_TAB_ALIGNMENT
from docx.oxml.ns import qn
from docx.shared import Pt
from docx.table import Table
from docx.text.paragraph import Paragraph

from validation.files.disk import atomic
from validation.report import blocks, fonts
from validation.report.docx_template import TABLE_STYLE, new_document, repacked
from validation.report.docx_text import begin_field, bookmark, element, end_field, field, link, write
from validation.report.formats import Value, clean, columns_of, decimals_for, native, shown
from validation.report.logo import read_logo
from validation.report.pdf_charts import chart_grid, chart_png
from validation.report.pdf_tables import column_groups

_TEXT_STYLES = {"body": "Normal", "finding": "Report Finding", "note": "Report Note"}
#: Far above the numbers that Word gives to the bookmarks of a template.
_FIRST_BOOKMARK = 900_000
#: A table with no more rows than this stays on one page.
_SHORT = 8


def write_docx(report: blocks.Report, path: Path) -> None:
    """Write the report. The same report gives the same bytes."""
    stream = io.BytesIO()
    with fonts.using(report.font):
        _Writer(report).document.save(stream)
    with atomic(path) as temporary:
        temporary.write_bytes(repacked(stream.getvalue()))


class _Writer:
    def __init__(self, report: blocks.Report) -> None:
        self.report = report
        self.document: Any = new_document(report.template)
        section: Any = self.document.sections[-1]
        self.room = (section.page_width - (section.left_margin or 0) - (section.right_margin or 0)) / Pt(1)
        # python-docx searches all styles whenever one is named, which would take most of the time.
        self.style_ids = {style.name: style.style_id for style in self.document.styles}
        printed = list(report.printed())
        self.main = [
            one.text for one, _number in printed if isinstance(one, blocks.Heading) and one.level == 1
        ]
        self.headings_written, self.new_page = 0, False
        #: The paragraphs since the last heading.
        self.section: list[Paragraph] = []

        self._properties()
        self._margins(section)
        self._paragraph(report.title, "Title")
        first = len(self.document.element.body) - 1  # The body ends with its section's properties.
        for block, number in printed:
            if isinstance(block, blocks.PageBreak) and first:
                self._scale(self.document.element.body[first:-1])
                first = 0
            self._block(block, number)

    def _scale(self, elements: Sequence[Any]) -> None:
        """Make the type of the first page smaller, if the report asks for that."""
        if self.report.first_page_scale == 1:
            return
        for one in (each for part in elements for each in part.iter(qn("w:p"))):
            paragraph: Any = Paragraph(one, self.document)
            usual = paragraph.style.font.size
            for run in paragraph.runs if usual else ():
                run.font.size = Pt(round(2 * (run.font.size or usual).pt * self.report.first_page_scale) / 2)

    def _properties(self) -> None:
        properties, report = self.document.core_properties, self.report
        properties._element.clear()  # They name the template's author and its dates.
        named = (clean(text)[:255] for text in (report.title, report.laboratory, report.footer))
        properties.title, properties.author, properties.subject = named

    def _margins(self, section: Any) -> None:
        """A template keeps its own header and footer. The banner is added to each, and the page numbers."""
        report, pages = self.report, [(section.header, section.footer)]
        if section.different_first_page_header_footer:
            pages.append((section.first_page_header, section.first_page_footer))
        if self.document.settings.odd_and_even_pages_header_footer:
            pages.append((section.even_page_header, section.even_page_footer))
        for header, footer in pages:
            if not report.template and (report.laboratory or report.logo):
                self._laboratory(self._line_in(header, "Header"))
            if report.banner:
                banner = self._line_in(header, "Header")
                banner.add_run(clean(report.banner)).bold = True
                banner.alignment = WD_ALIGN_PARAGRAPH.CENTER
            line = self._line_in(footer, "Report Note" if report.template else "Footer")
            line.add_run(clean(report.footer or report.title))
            if "PAGE" not in footer._element.xml + header._element.xml:
                self._tab_to_right(line)
                line.add_run("Page ")
                field(line, "PAGE")
                line.add_run(" of ")
                field(line, "NUMPAGES")

    def _line_in(self, margin: Any, style: str) -> Paragraph:
        """A new header or footer comes with one empty paragraph, which is used first."""
        fresh = margin.is_linked_to_previous and len(self.document.sections) == 1
        return self._styled(margin.paragraphs[0] if fresh else margin.add_paragraph(), style)

    def _laboratory(self, line: Paragraph) -> None:
        line.add_run(clean(self.report.laboratory)).bold = True
        if self.report.logo:
            logo, png = read_logo(self.report.logo), io.BytesIO()
            logo.save(png, "PNG")
            self._tab_to_right(line)
            line.add_run().add_picture(png, width=Pt(min(120, 26 * logo.width / logo.height)))

    def _tab_to_right(self, line: Paragraph) -> None:
        line.paragraph_format.tab_stops.add_tab_stop(Pt(self.room), WD_TAB_ALIGNMENT.RIGHT)
        line.add_run("\t")

    def _styled(self, paragraph: Paragraph, style: str) -> Paragraph:
        paragraph._p.style = self.style_ids[style]
        return paragraph

    def _paragraph(self, text: str, style: str) -> Paragraph:
        paragraph = self._styled(self.document.add_paragraph(), style)
        if self.new_page:
            paragraph.paragraph_format.page_break_before, self.new_page = True, False
        if text:
            write(paragraph, text)
        self.section.append(paragraph)
        return paragraph

    def _block(self, block: blocks.Block, number: int) -> None:
        match block:
            case blocks.Heading():
                self._heading(block)
            case blocks.Text():
                for part in filter(None, block.text.splitlines()):
                    self._paragraph(part, _TEXT_STYLES[block.style])
            case blocks.Bullets():
                # The style that stands in for a template's own has no bullet.
                sign = "" if self.document.styles["List Bullet"].element.xpath(".//w:numPr") else "•\t"
                for item in block.items:
                    self._paragraph(sign + item, "List Bullet")
            case blocks.Facts() if block.rows:
                rows = [(str(name), shown(native(value))) for name, value in block.rows.items()]
                self._grid(rows, [0.3 * self.room, 0.7 * self.room], [False, False], headed=False)
            case blocks.Table():
                self._table(block, number)
            case blocks.Charts() if block.charts:
                self._charts(block, number)
            case blocks.Picture():
                self._pictures([block.png() if callable(block.png) else block.png], self.room, [""])
                self._figure_caption(block.caption, number)
            case blocks.Signatures() if block.roles:
                self._signatures(block)
            case blocks.Contents():
                self._contents(block)
            case blocks.PageBreak():
                self.new_page = True

    def _heading(self, heading: blocks.Heading) -> None:
        self.section = []
        paragraph = self._paragraph(heading.text, f"Heading {heading.level}")
        if heading.level == 1:
            number = _FIRST_BOOKMARK + self.headings_written
            bookmark(paragraph, f"_Toc{number}", number)
            self.headings_written += 1

    def _contents(self, contents: blocks.Contents) -> None:
        """Word's own table of contents. Only the program that lays out the pages can give their numbers."""
        self._paragraph(contents.title, "Title")
        hint = self._paragraph("", "Report Note")
        begin_field(hint, r'TOC \o "1-1" \h')
        write(hint, _("To add the page numbers, right-click this list and update it."))
        line = hint
        for number, text in enumerate(self.main, _FIRST_BOOKMARK):
            line = self._paragraph("", "toc 1")
            link(line, text, f"_Toc{number}")
        end_field(line)

    def _caption(self, kind: str, number: int, text: str) -> Paragraph:
        caption = self._paragraph(f"{kind} ", "Caption")
        field(caption, rf"SEQ {kind} \* ARABIC", str(number))
        write(caption, f". {text}")
        return caption

    def _figure_caption(self, text: str, number: int) -> None:
        if text:
            self.section[-1].paragraph_format.keep_with_next = True
            self._caption("Figure", number, text)

    def _charts(self, block: blocks.Charts, number: int) -> None:
        across, height = chart_grid(len(block.charts))
        room = self.room / across - 1
        for first in range(0, len(block.charts), across):
            row = block.charts[first : first + across]
            images = [chart_png(chart, room=room, axes_height=height) for chart in row]
            self._pictures(images, room, [chart.title for chart in row])
        self._figure_caption(block.caption, number)

    def _pictures(self, images: Sequence[bytes], width: float, descriptions: Sequence[str]) -> None:
        line = self._paragraph("", "Report Cell")
        for png, description in zip(images, descriptions, strict=True):
            picture = line.add_run().add_picture(io.BytesIO(png), width=Pt(width))
            picture._inline.docPr.set("descr", clean(description))

    def _table(self, table: blocks.Table, number: int) -> None:
        title = self._caption("Table", number, table.title)
        title.paragraph_format.keep_with_next = True
        for run in title.runs:
            run.bold = True
        if table.frame.empty:
            self._paragraph("None.", "Normal")
        else:
            columns = columns_of(table.frame.head(table.pdf_rows))
            for places, widths, numeric, size in column_groups(columns, self.room):
                rows = list(zip(*(_texts(*columns[place]) for place in places), strict=True))
                self._grid(rows, widths, numeric, headed=True, size=size if size < 8 else None)
        if table.printed_caption:
            write(self._styled(self.section[-1], "Report Note"), table.printed_caption)

    def _grid(
        self,
        rows: Sequence[Sequence[str]],
        widths: Sequence[float],
        to_right: Sequence[bool],
        *,
        headed: bool,
        size: float | None = None,
    ) -> Table:
        """Add a table and an empty paragraph, without which Word would join it to the next table."""
        if self.new_page:
            self._paragraph("", "Report Cell")
        table = self.document.add_table(0, len(widths))
        table.style, table.autofit = TABLE_STYLE, False
        look = table._tbl.tblPr.find(qn("w:tblLook"))
        look.set(qn("w:firstRow"), str(int(headed)))
        look.set(qn("w:val"), "0420" if headed else "0400")
        for column, width in zip(table.columns, widths, strict=True):
            column.width = Pt(width)
        for number, texts in enumerate(rows):
            row = table.add_row()
            if max(map(len, texts)) < 500:
                row._tr.get_or_add_trPr().append(element("cantSplit"))
            if headed and number == 0:
                row._tr.get_or_add_trPr().append(element("tblHeader"))
            for cell, text, right in zip(row.cells, texts, to_right, strict=True):
                line = self._styled(cell.paragraphs[0], "Report Cell")
                write(line, text)
                if right:
                    line.alignment = WD_ALIGN_PARAGRAPH.RIGHT
                if number < len(rows) - 1 and (number == 0 or len(rows) <= _SHORT):
                    line.paragraph_format.keep_with_next = True
                for run in line.runs if size else ():
                    run.font.size = Pt(size or 0)
        self._paragraph("", "Report Cell")
        return table

    def _signatures(self, block: blocks.Signatures) -> None:
        for paragraph in self.section:
            paragraph.paragraph_format.keep_with_next = True
        rows = [("Role", "Name", "Signature", "Date"), *((*pair, "", "") for pair in block.roles.items())]
        widths = [share * self.room for share in (0.2, 0.28, 0.34, 0.18)]
        table = self._grid(rows, widths, [False] * 4, headed=True)
        for row in table.rows[1:]:
            row.height = Pt(40)


def _texts(header: str, values: Sequence[Value]) -> list[str]:
    decimals = decimals_for(values)
    return [header, *(shown(value, decimals) for value in values)]
