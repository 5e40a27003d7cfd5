"""Charts as vector graphics on a PDF's canvas, and the same drawings as images. Lengths are in points."""

import io

import numpy as np
from reportlab.lib.colors import HexColor
from reportlab.platypus import Flowable

from validation.arrays import Floats
from validation.charts import Chart
from validation.report.chart_layout import Look, Trace, distinct, lay_out, layer
from validation.report.fonts import (
    BOLD,
    INK,
    MUTED,
    REGULAR,
    RULE,
    TextCanvas,
    load,
    printable,
    shortened,
    width,
    wrap,
)

_SIZE, _LEADING, _TITLE_SIZE = 7.0, 9.0, 8.0
_KEY = 24.0
_MOST_LEGEND_LINES = 30
_CIRCLE = [(np.cos(angle), np.sin(angle)) for angle in np.linspace(0, 2 * np.pi, 12, endpoint=False)]
_SHAPES = {
    "o": _CIRCLE,
    "s": [(-0.9, -0.9), (0.9, -0.9), (0.9, 0.9), (-0.9, 0.9)],
    "^": [(-1.1, -0.8), (1.1, -0.8), (0, 1.2)],
    "v": [(-1.1, 0.8), (1.1, 0.8), (0, -1.2)],
    "D": [(-1.2, 0), (0, -1.2), (1.2, 0), (0, 1.2)],
}


def chart_png(chart: Chart, *, room: float = 487, axes_height: float = 185, dpi: float = 200) -> bytes:
    """A chart as an image, drawn exactly as in the PDF.

    Args:
        chart: for example, from `validation.plots`.
        room: the image's width in points (1/72 inch). By default, the width of a report's text.
        axes_height: the height of the axes in points. The title and the legend add to it.
        dpi: the pixels per inch.

    Returns:
        The bytes of a PNG file.

    Examples:
        >>> from validation.plots import tippett
        >>> chart_png(tippett([1, -1], [True, False]))[1:4]
        b'PNG'
    """
    import pypdfium2

    load()
    drawing = ChartDrawing(chart, room, axes_height)
    canvas = TextCanvas(io.BytesIO(), pagesize=(drawing.width, drawing.height))
    drawing.drawOn(canvas, 0, 0)
    png = io.BytesIO()
    with pypdfium2.PdfDocument(canvas.getpdfdata()) as document:
        document[0].render(scale=dpi / 72).to_pil().save(png, "PNG", dpi=(dpi, dpi))
    return png.getvalue()


def chart_grid(count: int) -> tuple[int, float]:
    """For this many charts above one caption: how many stand side by side, and the height of their axes."""
    return (1, 150) if count == 1 else (2, 110)


class ChartDrawing(Flowable):
    """From the top: the title, the axes, and the legend, which therefore never covers data."""

    def __init__(self, chart: Chart, room: float, axes_height: float) -> None:
        super().__init__()
        self.plot = plot = lay_out(chart)
        self.y_labels = {at: shortened(printable(text), room / 3, _SIZE) for at, text in plot.y.ticks.items()}
        self.x_labels = {at: shortened(printable(text), 80, _SIZE) for at, text in plot.x.ticks.items()}
        self.y_title = wrap(printable(chart.y_label), axes_height + 20, _SIZE)
        widest_y = max((width(text, _SIZE) for text in self.y_labels.values()), default=0)
        self.left = len(self.y_title) * _LEADING + max(widest_y, 14) + 9
        self.across, self.up = room - self.left - 10, axes_height
        self.title = wrap(printable(chart.title), self.across, _TITLE_SIZE, BOLD)
        self.x_title = wrap(printable(chart.x_label), self.across, _SIZE)

        places = self.across * plot.x.fraction(np.array(list(self.x_labels)))
        widths = np.array([width(text, _SIZE) for text in self.x_labels.values()])
        order = np.argsort(places)
        self.upright = bool((2 * np.diff(places[order]) < widths[order][1:] + widths[order][:-1] + 3).any())
        self.x_labels_height = 6 + (widths.max() if self.upright else _SIZE)

        self.legend, self.legend_height = self._legend(room)
        self.bottom = self.legend_height + len(self.x_title) * _LEADING + self.x_labels_height + 6
        self.width, self.height = room, self.bottom + self.up + len(self.title) * 10 + 5

    def _legend(self, room: float) -> tuple[list[tuple[Trace, list[str], float, float]], float]:
        """Each entry's trace, lines of text, distance from the left and depth; and the whole height."""
        entries: dict[str, Trace] = {}
        for trace in self.plot.traces:
            if trace.label:
                entries.setdefault(printable(trace.label) + self._remark(trace), trace)
        placed: list[tuple[Trace, list[str], float, float]] = []
        x, depth, tallest = self.left, 0.0, 0.0
        for label, trace in entries.items():
            lines = wrap(label, room - self.left - _KEY, _SIZE)
            needed = _KEY + width("\n".join(lines), _SIZE)
            if x > self.left and x + needed > room:
                x, depth, tallest = self.left, depth + tallest, 0.0
            if depth > _MOST_LEGEND_LINES * _LEADING:
                placed.append((trace, [f"and {len(entries) - len(placed) - 1} more"], x, depth))
                return placed, depth + _LEADING
            placed.append((trace, lines, x, depth))
            x, tallest = x + needed + 10, max(tallest, len(lines) * _LEADING + 1)
        return placed, depth + tallest

    def _remark(self, trace: Trace) -> str:
        """A reader who looks for a single marked value must be told if it is not there."""
        places = [self.plot.x.fraction(trace.x)] if trace.kind in ("marker", "vline") else []
        places += [self.plot.y.fraction(trace.y)] if trace.kind == "marker" else []
        return " (off the scale)" if any((abs(place - 0.5) > 0.5001).any() for place in places) else ""

    def draw(self) -> None:
        canvas = self.canv
        canvas.setFillColor(INK)
        canvas.setFont(BOLD, _TITLE_SIZE)
        for row, line in enumerate(self.title):
            canvas.drawString(self.left, self.height - _TITLE_SIZE - 10 * row, line)
        canvas.setFont(REGULAR, _SIZE)
        for trace, lines, x, depth in self.legend:
            y = self.legend_height - depth - _SIZE
            for row, line in enumerate(lines):
                canvas.drawString(x + _KEY, y - row * _LEADING, line)
            self._key(trace, x, y + 2.5)
        canvas.translate(self.left, self.bottom)
        self._axes()
        for trace in sorted(self.plot.traces, key=layer):
            self._trace(trace)

    def _axes(self) -> None:
        canvas = self.canv
        xs = (self.across * self.plot.x.fraction(np.array(list(self.x_labels)))).tolist()
        ys = (self.up * self.plot.y.fraction(np.array(list(self.y_labels)))).tolist()
        canvas.setLineWidth(0.3)
        canvas.setStrokeColor(RULE)
        canvas.lines([(x, 0, x, self.up) for x in xs] + [(0, y, self.across, y) for y in ys])
        canvas.setLineWidth(0.5)
        canvas.setStrokeColor(MUTED)
        canvas.lines([(x, 0, x, -2.5) for x in xs] + [(0, y, -2.5, y) for y in ys])
        canvas.rect(0, 0, self.across, self.up)
        for y, text in _spaced(ys, list(self.y_labels.values())):
            canvas.drawRightString(-4.5, y - 2.4, text)
        for row, line in enumerate(self.x_title, 1):
            canvas.drawCentredString(self.across / 2, -self.x_labels_height - row * _LEADING, line)
        if not self.upright:
            for x, text in zip(xs, self.x_labels.values(), strict=True):
                half = width(text, _SIZE) / 2
                canvas.drawString(min(x - half, self.across + 10 - 2 * half), -4 - _SIZE, text)
        canvas.saveState()
        canvas.rotate(90)
        for x, text in _spaced(xs, list(self.x_labels.values())) if self.upright else ():
            canvas.drawRightString(-4.5, -x - 2.4, text)
        for row, line in enumerate(self.y_title):
            canvas.drawCentredString(self.up / 2, self.left - _SIZE - row * _LEADING, line)
        canvas.restoreState()

    def _trace(self, trace: Trace) -> None:
        canvas, plot = self.canv, self.plot
        cells = 300 if trace.kind == "points" else 1500
        keep = slice(None) if trace.kind in ("bars", "vline") else distinct(plot, trace, cells)
        x, y = self.across * plot.x.fraction(trace.x[keep]), self.up * plot.y.fraction(trace.y[keep])
        x2 = self.across * plot.x.fraction(trace.x2[keep]) if trace.kind in ("band", "bars") else x
        canvas.saveState()
        if trace.kind in ("points", "marker"):  # shown whole or not at all
            inside = (abs(x / self.across - 0.5) <= 0.5001) & (abs(y / self.up - 0.5) <= 0.5001)
            x, y = x[inside], y[inside]
        else:
            frame = canvas.beginPath()
            frame.rect(-0.6, -0.6, self.across + 1.2, self.up + 1.2)
            canvas.clipPath(frame, stroke=0)
        base = self.up * float(plot.y.fraction(np.zeros(1))[0])
        self._paint(trace.kind, trace.look, x, y, x2, (0, self.up) if trace.kind == "vline" else (base, 0))
        canvas.restoreState()

    def _key(self, trace: Trace, left: float, middle: float) -> None:
        x, y, x2 = {
            "band": ([0, 0], [-3, 3], [20, 20]),
            "bars": ([5], [3], [15]),
            "line": ([0, 20], [0, 0], []),
        }.get(trace.kind, ([10], [0], []))
        self.canv.saveState()
        self.canv.translate(left, middle)
        self._paint(trace.kind, trace.look, np.array(x), np.array(y), np.array(x2), (-4, 5))
        self.canv.restoreState()

    def _paint(
        self, kind: str, look: Look, x: Floats, y: Floats, x2: Floats, span: tuple[float, float]
    ) -> None:
        """Draw in the canvas's coordinates. Bars rise from `span[0]`; a vertical line covers `span`."""
        canvas, colour = self.canv, HexColor(look.colour)
        canvas.setStrokeColor(colour)
        canvas.setLineJoin(1)
        if kind == "band":
            whole = ~np.isnan(x + y + x2)
            canvas.setFillColor(colour, alpha=0.18)
            if whole.any():
                x, y, x2 = x[whole], y[whole], x2[whole]
                canvas.addLiteral(_path(np.r_[x, x2[::-1]], np.r_[y, y[::-1]]) + " f")
        elif kind == "bars":
            canvas.setLineWidth(0.3)
            canvas.setFillColor(HexColor(look.fill))
            for left, top, right in zip(x.tolist(), y.tolist(), x2.tolist(), strict=True):
                if abs(top - span[0]) > 0 and abs(right - left) > 0:
                    canvas.addLiteral(f"{left:.2f} {span[0]:.2f} {right - left:.2f} {top - span[0]:.2f} re B")
        elif kind in ("points", "marker"):
            radius = 3.6 if kind == "marker" else 1.6 if len(x) < 300 else 1.0
            canvas.setLineWidth(radius / 3)
            canvas.setFillColor(colour)
            shape = _path(*(radius * np.array(_SHAPES[look.marker]).T))
            shape += " s" if look.hollow else " b"
            places = zip(x.tolist(), y.tolist(), strict=True)
            canvas.addLiteral("\n".join(f"q 1 0 0 1 {a:.1f} {b:.1f} cm {shape} Q" for a, b in places))
        else:
            canvas.setLineWidth(1.1)
            canvas.setDash([1.1 * length for length in look.dashes])
            if kind == "vline":
                x, y = np.repeat(x, 3), np.tile([*span, np.nan], len(x))
            if path := _path(x, y):
                canvas.addLiteral(path + " S")
            if kind == "line":  # a point with no neighbour makes no line
                there = np.r_[False, ~np.isnan(x + y), False]
                alone = there[1:-1] & ~there[:-2] & ~there[2:]
                canvas.setDash([])
                self._paint("points", look, x[alone], y[alone], x2, span)


def _path(x: Floats, y: Floats) -> str:
    """PDF operators for a line through the points, lifted at each NaN."""
    there = ~np.isnan(x + y)
    joined = np.r_[False, there][:-1][there]
    points = zip(x[there].tolist(), y[there].tolist(), joined.tolist(), strict=True)
    return " ".join(f"{a:.2f} {b:.2f} {'l' if join else 'm'}" for a, b, join in points)


def _spaced(places: list[float], labels: list[str]) -> list[tuple[float, str]]:
    """The labels that can be stacked without touching."""
    kept: list[tuple[float, str]] = []
    for place, label in sorted(zip(places, labels, strict=True)):
        if not kept or place - kept[-1][0] >= _SIZE:
            kept.append((place, label))
    return kept
