"""A report as an A4 PDF. All lengths are in points."""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

from reportlab import platypus
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Flowable, Paragraph

from validation.errors import InputError
from validation.files.disk import atomic
from validation.report import blocks, fonts
from validation.report.fonts import ACCENT, BOLD, INK, MUTED, REGULAR, RULE, TINT, printable, shortened, wrap
from validation.report.formats import columns_of
from validation.report.pdf_charts import ChartDrawing
from validation.report.pdf_tables import Grid, facts_grid, table_grids

_MARGIN = 54.0
_ROOM = A4[0] - 2 * _MARGIN
_TOP, _BOTTOM = A4[1] - 30, 54.0
_LOGO_HEIGHT = 26.0


def _style(size: float, before: float, after: float, **more: Any) -> ParagraphStyle:
    usual: dict[str, Any] = {"fontName": REGULAR, "textColor": INK, "leading": 1.38 * size, "allowWidows": 0}
    return ParagraphStyle("", fontSize=size, spaceBefore=before, spaceAfter=after, **(usual | more))


_STYLES = {
    "title": _style(17, 0, 8, fontName=BOLD, textColor=ACCENT, leading=21),
    "heading 1": _style(12, 13, 5, fontName=BOLD, textColor=ACCENT),
    "heading 2": _style(9.75, 9, 3, fontName=BOLD, textColor=ACCENT),
    "table title": _style(8.5, 7, 3, fontName=BOLD),
    "body": _style(9, 0, 5),
    "note": _style(7.75, 0, 6, textColor=MUTED),
    "bullet": _style(9, 0, 3, leftIndent=13, bulletIndent=2, bulletFontName=REGULAR, bulletFontSize=9),
    "finding": _style(
        11,
        16,
        17,
        backColor=TINT,
        borderColor=ACCENT,
        borderWidth=0.8,
        borderPadding=(7, 9, 9, 9),
        leftIndent=9,
        rightIndent=9,
    ),
}


def write_pdf(report: blocks.Report, path: Path) -> None:
    """Write the report. The same report gives the same bytes."""
    fonts.load()
    margins = _Margins(report)
    story: list[Flowable] = [_paragraph(report.title, "title")]
    for block in report.blocks:
        story += _flowables(block)
    stream = io.BytesIO()
    frame = platypus.Frame(_MARGIN, _BOTTOM, _ROOM, margins.text_top - _BOTTOM, 0, 0, 0, 0)
    document = _Document(
        stream,
        pagesize=A4,
        pageTemplates=[platypus.PageTemplate(frames=[frame], onPage=margins.draw)],
        title=printable(report.title),
        author=printable(report.laboratory),
        subject=printable(report.footer),
        creator="",
        invariant=True,
        initialFontName=REGULAR,
    )
    document.build(_kept_with_next(story), canvasmaker=_NumberedCanvas)
    with atomic(path) as temporary:
        temporary.write_bytes(stream.getvalue())


class _Document(platypus.BaseDocTemplate):
    def afterFlowable(self, flowable: Flowable) -> None:
        """List the main headings in the viewer's outline."""
        if isinstance(flowable, Paragraph) and flowable.style is _STYLES["heading 1"]:
            key = f"{self.page} {flowable.getPlainText()}".encode().hex()
            self.canv.bookmarkPage(key)
            self.canv.addOutlineEntry(flowable.getPlainText() or " ", key)


class _NumberedCanvas(Canvas):
    """Each page refers to a form for its number, and the forms are filled in once the pages are counted."""

    def showPage(self) -> None:
        self.doForm(f"page{self.getPageNumber()}")
        super().showPage()

    def save(self) -> None:
        pages = self.getPageNumber() - 1
        for page in range(1, pages + 1):
            self.beginForm(f"page{page}")
            self.setFont(REGULAR, 7.5)
            self.setFillColor(MUTED)
            self.drawRightString(_MARGIN + _ROOM, _BOTTOM - 22, f"Page {page} of {pages}")
            self.endForm()
        super().save()


class _Margins:
    """What every page carries: the laboratory and its logo, the banner, and the footer."""

    def __init__(self, report: blocks.Report) -> None:
        self.logo = _logo(report.logo) if report.logo else None
        self.laboratory = wrap(printable(report.laboratory), _ROOM - 130, 9, BOLD)[:4]
        self.banner = wrap(printable(report.banner), _ROOM - 16, 8, BOLD)[:12] if report.banner else []
        self.footer = shortened(printable(report.footer or report.title), _ROOM - 80, 7.5)
        self.head = max(_LOGO_HEIGHT if self.logo else 0, 11 * len(self.laboratory)) + 5
        self.head = self.head if self.logo or report.laboratory else 0
        self.banner_height = 10 * len(self.banner) + 7 if self.banner else 0
        self.text_top = _TOP - self.head - self.banner_height - 18

    def draw(self, canvas: Canvas, _: Any) -> None:
        canvas.saveState()
        canvas.setStrokeColor(RULE)
        canvas.setLineWidth(0.5)
        canvas.line(_MARGIN, _BOTTOM - 11, _MARGIN + _ROOM, _BOTTOM - 11)
        canvas.setFont(REGULAR, 7.5)
        canvas.setFillColor(MUTED)
        canvas.drawString(_MARGIN, _BOTTOM - 22, self.footer)
        rule = _TOP - self.head
        if self.head:
            canvas.line(_MARGIN, rule, _MARGIN + _ROOM, rule)
            canvas.setFont(BOLD, 9)
            canvas.setFillColor(ACCENT)
            for row, line in enumerate(reversed(self.laboratory)):
                canvas.drawString(_MARGIN, rule + 6 + 11 * row, line)
        if self.logo:
            place = (_MARGIN + _ROOM - 120, rule + 4, 120, _LOGO_HEIGHT)
            canvas.drawImage(self.logo, *place, mask="auto", preserveAspectRatio=True, anchor="e")
        if self.banner:
            canvas.setStrokeColor(INK)
            canvas.rect(_MARGIN, rule - 5 - self.banner_height, _ROOM, self.banner_height)
            canvas.setFont(BOLD, 8)
            canvas.setFillColor(INK)
            for row, line in enumerate(self.banner):
                canvas.drawCentredString(A4[0] / 2, rule - 16.5 - 10 * row, line)
        canvas.restoreState()


def _logo(path: Path) -> ImageReader:
    from PIL import Image

    try:
        with Image.open(path) as image:
            small = image.convert("RGBA")
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        raise InputError(f"{path}: cannot be read as a logo. Give a PNG or JPEG file.") from error
    small.thumbnail((720, 160))
    return ImageReader(small)


def _paragraph(text: str, style: str, bullet: str | None = None) -> Paragraph:
    return Paragraph(escape(printable(text)).replace("\n", "<br/>"), _STYLES[style], bulletText=bullet)


def _caption(text: str) -> list[Flowable]:
    return [_paragraph(text, "note")] if text else []


def _flowables(block: blocks.Block) -> Iterator[Flowable]:
    match block:
        case blocks.Heading():
            yield _paragraph(block.text, f"heading {block.level}")
        case blocks.Text():
            yield _paragraph(block.text, block.style)
        case blocks.Bullets():
            yield from (_paragraph(item, "bullet", "•") for item in block.items)
        case blocks.Facts() if block.rows:
            yield facts_grid(block, _ROOM)
        case blocks.Table() if block.pdf_rows:
            yield from _table(block)
        case blocks.Charts() if block.charts:
            *rows, last = _chart_rows(block)
            yield from rows
            yield _Together([last, *_caption(block.caption)])
        case blocks.Picture():
            png = block.png() if callable(block.png) else block.png
            image = platypus.Image(io.BytesIO(png), _ROOM, 480, kind="proportional")
            yield _Together([image, platypus.Spacer(0, 4), *_caption(block.caption)])
        case blocks.Signatures() if block.roles:
            yield _signatures(block)
        case blocks.PageBreak():
            yield platypus.PageBreakIfNotEmpty()


class _Together(platypus.KeepTogether):
    """A figure and its caption."""

    def __init__(self, parts: list[Flowable]) -> None:
        super().__init__(parts)
        self.parts = parts


def _table(table: blocks.Table) -> Iterator[Flowable]:
    yield _paragraph(table.title, "table title")
    if table.frame.empty:
        yield _paragraph("None.", "body")
    else:
        yield from table_grids(columns_of(table.frame.head(table.pdf_rows)), _ROOM)
    home = table.csv or "the workbook"
    more = f"The first {table.pdf_rows:,} of {len(table.frame):,} rows; see {home} for all."
    yield from _caption(f"{table.caption} {more if len(table.frame) > table.pdf_rows else ''}".strip())


def _side_by_side(rows: list[list[Any]], widths: list[float], *style: Any) -> Flowable:
    plain = [("VALIGN", "TOP"), ("LEFTPADDING", 0), ("RIGHTPADDING", 0), ("FONTNAME", REGULAR)]
    commands: Any = [(name, (0, 0), (-1, -1), value) for name, value in plain]
    return platypus.Table(rows, widths, style=[*commands, *style], hAlign="LEFT", spaceAfter=5)


def _chart_rows(block: blocks.Charts) -> Iterator[Flowable]:
    across, height = (1, 185) if len(block.charts) == 1 else (2, 128)
    for first in range(0, len(block.charts), across):
        row = [ChartDrawing(chart, _ROOM / across, height) for chart in block.charts[first : first + across]]
        yield _side_by_side([row], [_ROOM / across] * len(row))


def _signatures(block: blocks.Signatures) -> Flowable:
    rows: list[list[Any]] = []
    style: list[Any] = [("VALIGN", (0, 0), (-1, -1), "BOTTOM"), ("NOSPLIT", (0, 0), (-1, -1))]
    for role, name in block.roles.items():
        style += [("TOPPADDING", (0, len(rows)), (-1, len(rows)), 22)]
        style += [("LINEBELOW", (at, len(rows)), (at, len(rows)), 0.5, INK) for at in (0, 2, 4)]
        rows.append([_paragraph(name, "body"), "", "", "", ""])
        rows.append([_paragraph(text, "note") for text in (role, "", "Signature", "", "Date")])
    return _side_by_side(rows, [share * _ROOM for share in (0.38, 0.03, 0.36, 0.03, 0.2)], *style)


def _kept_with_next(story: list[Flowable]) -> list[Flowable]:
    """Before each run of headings, start a new page unless they and the start of what follows will fit."""
    headings = [_STYLES[name] for name in ("heading 1", "heading 2", "table title")]
    result: list[Flowable] = []
    waiting: list[Flowable] = []
    for flowable in story:
        if isinstance(flowable, Paragraph) and flowable.style in headings:
            waiting.append(flowable)
            continue
        if waiting:
            needed = sum(map(_height, waiting)) + _opening_height(flowable)
            result += [platypus.CondPageBreak(min(needed, 500)), *waiting]
            waiting = []
        result.append(flowable)
    while not waiting and isinstance(result[-1], platypus.PageBreakIfNotEmpty):
        result.pop()
    return result + waiting


def _height(flowable: Flowable) -> float:
    return flowable.wrap(_ROOM, A4[1])[1] + flowable.getSpaceBefore() + flowable.getSpaceAfter()


def _opening_height(flowable: Flowable) -> float:
    if isinstance(flowable, _Together):
        return sum(map(_height, flowable.parts))
    if isinstance(flowable, Grid):  # a short table stays whole
        return flowable.height + 30 if flowable.height < 150 else min(float(flowable.bottoms[:4][-1]), 220)
    if isinstance(flowable, Paragraph):
        return min(_height(flowable), 80)
    return 0 if isinstance(flowable, platypus.PageBreakIfNotEmpty) else _height(flowable)
