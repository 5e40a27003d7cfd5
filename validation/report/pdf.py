"""A report as an A4 PDF. All lengths are in points."""

import io
import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

from reportlab import platypus
from reportlab.lib.enums import TA_RIGHT
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Flowable, Paragraph

from validation.files.disk import atomic
from validation.report import blocks, fonts
from validation.report.direction import has_right_to_left, reads_leftwards
from validation.report.fonts import ACCENT, BOLD, INK, MUTED, REGULAR, RULE, TINT, printable, shortened, wrap
from validation.report.formats import clean, columns_of
from validation.report.logo import read_logo
from validation.report.pdf_charts import ChartDrawing, chart_grid
from validation.report.pdf_tables import SHORT, Grid, facts_grid, table_grids

_MARGIN = 54.0
_ROOM = A4[0] - 2 * _MARGIN
_TOP, _BOTTOM = A4[1] - 30, 54.0
_LOGO_HEIGHT = 26.0
#: The most text that is carried to a new page to stay with the signatures.
_MOST_KEPT = 400.0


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
        10.5,
        13,
        15,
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
    content, _ = _made(report)
    with atomic(path) as temporary:
        temporary.write_bytes(content)


def count_pages(report: blocks.Report) -> int:
    return _made(report)[1]


def _made(report: blocks.Report) -> tuple[bytes, int]:
    """The PDF, and its number of pages."""
    with fonts.using(report.font):
        margins, stream = _Margins(report), io.BytesIO()
        frame = platypus.Frame(_MARGIN, _BOTTOM, _ROOM, margins.text_top - _BOTTOM, 0, 0, 0, 0)
        document = platypus.BaseDocTemplate(
            stream,
            pagesize=A4,
            pageTemplates=[platypus.PageTemplate(frames=[frame], onPage=margins.draw)],
            title=clean(report.title),
            author=clean(report.laboratory),
            subject=clean(report.footer),
            creator="",
            invariant=True,
            initialFontName=REGULAR,
        )
        document.build(_kept_with_next(_story(report)), canvasmaker=_NumberedCanvas)
    return stream.getvalue(), document.page


def _story(report: blocks.Report) -> list[Flowable]:
    printed = list(report.printed())
    main = [block.text for block, _ in printed if isinstance(block, blocks.Heading) and block.level == 1]
    story: list[Flowable] = [_paragraph(report.title, "title")]
    section, numbers, scale = 0, itertools.count(), report.first_page_scale
    for block, number in printed:
        scale = 1.0 if isinstance(block, blocks.PageBreak) else scale
        if scale != 1:
            story += (_Scaled(one, scale) for one in _flowables(block, number, _ROOM / scale))
        elif isinstance(block, blocks.Heading):
            section = len(story)
            story += _flowables(block, number, _ROOM)
            if block.level == 1:
                story.append(_Anchor(next(numbers), block.text))
        elif isinstance(block, blocks.Contents):
            story += [_paragraph(block.title, "title"), *itertools.starmap(_Entry, enumerate(main))]
            story.append(platypus.Spacer(0, 12))
        elif isinstance(block, blocks.Signatures) and block.roles:
            story[section:] = _signed(story[section:], _signatures(block))
        else:
            story += _flowables(block, number, _ROOM)
    return story


def _signed(section: list[Flowable], lines: Flowable) -> list[Flowable]:
    """The section's end stays with the signature lines, and so does all of a section that is short."""
    first = 0
    while first < len(section) - 1 and sum(map(_height, section[first:])) > _MOST_KEPT:
        first += 1
    kept = [*section[first:], lines]
    # ReportLab's KeepTogether reckons with too little space, and can leave the lines over.
    return [*section[:first], platypus.CondPageBreak(min(sum(map(_height, kept)), 600)), *kept]


class _Scaled(Flowable):
    """Another flowable, drawn smaller."""

    def __init__(self, inner: Flowable, scale: float) -> None:
        super().__init__()
        self.inner, self.scale = inner, scale
        self.spaceBefore, self.spaceAfter = scale * inner.getSpaceBefore(), scale * inner.getSpaceAfter()

    def wrap(self, aW: float, aH: float) -> tuple[float, float]:
        return aW, self.scale * self.inner.wrap(aW / self.scale, aH / self.scale)[1]

    def split(self, aW: float, aH: float) -> list[Flowable]:
        return [_Scaled(part, self.scale) for part in self.inner.split(aW / self.scale, aH / self.scale)]

    def draw(self) -> None:
        self.canv.scale(self.scale, self.scale)
        self.inner.drawOn(self.canv, 0, 0)


class _Anchor(platypus.Spacer):
    """The place of a main heading, for the contents and for the viewer's outline."""

    def __init__(self, number: int, text: str) -> None:
        super().__init__(0, 0)
        self.key, self.text = f"heading{number}", text

    def draw(self) -> None:
        canvas: Any = self.canv
        canvas.bookmarkHorizontal(self.key, 0, 30)
        canvas.addOutlineEntry(clean(self.text) or " ", self.key)
        canvas.pages_of[self.key] = canvas.getPageNumber()


class _Entry(Flowable):
    """A line of the contents."""

    def __init__(self, number: int, text: str) -> None:
        super().__init__()
        self.key, self.text = f"heading{number}", shortened(printable(text), _ROOM - 40, 9.5)
        self.width, self.height = _ROOM, 19

    def draw(self) -> None:
        canvas = self.canv
        canvas.setFont(REGULAR, 9.5)
        canvas.setFillColor(INK)
        canvas.drawString(0, 6, self.text)
        canvas.setStrokeColor(RULE)
        canvas.setLineWidth(0.3)
        canvas.line(0, 0, _ROOM, 0)
        canvas.doForm(self.key)
        canvas.linkRect("", self.key, (0, 0, _ROOM, self.height), relative=1, thickness=0)


class _NumberedCanvas(fonts.TextCanvas):
    """Each number of a page is a form, and the forms are filled in once the pages are counted."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        #: The page of each `_Anchor`.
        self.pages_of: dict[str, int] = {}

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
        for key, page in self.pages_of.items():
            self.beginForm(key)
            self.setFont(REGULAR, 9.5)
            self.drawRightString(_ROOM, 6, str(page))
            self.endForm()
        super().save()


class _Margins:
    """What every page carries: the laboratory and its logo, the banner, and the footer."""

    def __init__(self, report: blocks.Report) -> None:
        self.logo = ImageReader(read_logo(report.logo)) if report.logo else None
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


def _paragraph(text: str, style: str, bullet: str | None = None, room: float = _ROOM) -> Paragraph:
    text, look = printable(text), _STYLES[style]
    lines = text.split("\n")
    if has_right_to_left(text):  # The order of the letters depends on where the lines break.
        lines = wrap(text, room - look.leftIndent - look.rightIndent - 1, look.fontSize, look.fontName)
    marked = (
        "".join(
            escape(piece) if font == look.fontName else f'<font name="{font}">{escape(piece)}</font>'
            for piece, font in fonts.runs(line, look.fontName)
        )
        for line in lines
    )
    if reads_leftwards(text) and not bullet:
        look = ParagraphStyle("", look, alignment=TA_RIGHT)
    return Paragraph("<br/>".join(marked), look, bulletText=bullet)


def _caption(text: str, figure: int = 0) -> list[Flowable]:
    return [_paragraph(f"Figure {figure}. {text}" if figure else text, "note")] if text else []


def _flowables(block: blocks.Block, number: int, room: float) -> Iterator[Flowable]:
    match block:
        case blocks.Heading():
            yield _paragraph(block.text, f"heading {block.level}", room=room)
        case blocks.Text():
            # Each of a user's paragraphs has its own direction.
            apart = block.style == "body" and has_right_to_left(block.text)
            for part in block.text.splitlines() if apart else [block.text]:
                yield _paragraph(part, block.style, room=room)
        case blocks.Bullets():
            yield from (_paragraph(item, "bullet", "•", room) for item in block.items)
        case blocks.Facts() if block.rows:
            yield facts_grid(block, room)
        case blocks.Table():
            yield from _table(block, number, room)
        case blocks.Charts() if block.charts:
            *rows, last = _chart_rows(block)
            yield from rows
            yield _Together([last, *_caption(block.caption, number)])
        case blocks.Picture():
            png = block.png() if callable(block.png) else block.png
            image = platypus.Image(io.BytesIO(png), _ROOM, 480, kind="proportional")
            yield _Together([image, platypus.Spacer(0, 4), *_caption(block.caption, number)])
        case blocks.PageBreak():
            yield platypus.PageBreakIfNotEmpty()


class _Together(platypus.KeepTogether):
    """A figure and its caption."""

    def __init__(self, parts: list[Flowable]) -> None:
        super().__init__(parts)
        self.parts = parts


def _table(table: blocks.Table, number: int, room: float) -> Iterator[Flowable]:
    yield _paragraph(f"Table {number}. {table.title}", "table title")
    if table.frame.empty:
        yield _paragraph("None.", "body")
    else:
        yield from table_grids(columns_of(table.frame.head(table.pdf_rows)), room)
    yield from _caption(table.printed_caption)


def _side_by_side(rows: list[list[Any]], widths: list[float], *style: Any) -> Flowable:
    plain = [("VALIGN", "TOP"), ("LEFTPADDING", 0), ("RIGHTPADDING", 0), ("FONTNAME", REGULAR)]
    commands: Any = [(name, (0, 0), (-1, -1), value) for name, value in plain]
    return platypus.Table(rows, widths, style=[*commands, *style], hAlign="LEFT", spaceAfter=5)


def _chart_rows(block: blocks.Charts) -> Iterator[Flowable]:
    across, height = chart_grid(len(block.charts))
    for first in range(0, len(block.charts), across):
        row = [ChartDrawing(chart, _ROOM / across, height) for chart in block.charts[first : first + across]]
        yield _side_by_side([row], [_ROOM / across] * len(row))


def _signatures(block: blocks.Signatures) -> Flowable:
    rows: list[list[Any]] = []
    style: list[Any] = [("VALIGN", (0, 0), (-1, -1), "BOTTOM"), ("NOSPLIT", (0, 0), (-1, -1))]
    for role, name in block.roles.items():
        style += [("TOPPADDING", (0, len(rows)), (-1, len(rows)), 22)]
        style += [("LINEBELOW", (at, len(rows)), (at, len(rows)), 0.5, INK) for at in (0, 2, 4)]
        rows.append([_paragraph(name, "body", room=0.36 * _ROOM), "", "", "", ""])
        rows.append([_paragraph(text, "note") for text in (role, "", "Signature", "", "Date")])
    return _side_by_side(rows, [share * _ROOM for share in (0.38, 0.03, 0.36, 0.03, 0.2)], *style)


def _kept_with_next(story: list[Flowable]) -> list[Flowable]:
    """Before each run of headings, start a new page unless they and the start of what follows will fit."""
    headings = [_STYLES[name] for name in ("heading 1", "heading 2", "table title")]
    result: list[Flowable] = []
    waiting: list[Flowable] = []
    for flowable in story:
        if isinstance(flowable, _Anchor) or (isinstance(flowable, Paragraph) and flowable.style in headings):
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
    if isinstance(flowable, _Together):
        return sum(map(_height, flowable.parts))
    return flowable.wrap(_ROOM, A4[1])[1] + flowable.getSpaceBefore() + flowable.getSpaceAfter()


def _opening_height(flowable: Flowable) -> float:
    if isinstance(flowable, Grid):  # a short table stays whole
        return flowable.height + 30 if flowable.height < SHORT else min(float(flowable.bottoms[:4][-1]), 220)
    if isinstance(flowable, Paragraph):
        return min(_height(flowable), 80)
    return 0 if isinstance(flowable, platypus.PageBreakIfNotEmpty) else _height(flowable)
