"""A native Excel chart, and the values behind it."""

import itertools
from typing import Any

import numpy as np
from openpyxl.chart import BarChart, Reference, ScatterChart
from openpyxl.chart.data_source import AxDataSource, NumDataSource, NumRef
from openpyxl.chart.legend import LegendEntry
from openpyxl.chart.marker import Marker
from openpyxl.chart.series import Series, SeriesLabel, XYSeries
from openpyxl.chart.shapes import GraphicalProperties
from openpyxl.drawing.line import LineProperties
from openpyxl.utils import get_column_letter

from validation.arrays import Floats
from validation.charts import Chart
from validation.report.chart_layout import Axis, Plot, Trace, distinct, lay_out, values_of
from validation.report.formats import Value, clean
from validation.report.sheets import cell, set_widths

#: A longer line, or a larger cloud of points, keeps only those that a chart can tell apart.
MOST_LINE_POINTS = 1000
MOST_POINTS = 10_000
#: The rows of the usual height that a chart covers.
CHART_ROWS = 25
_SYMBOLS: dict[str, Any] = {"o": "circle", "s": "square", "^": "triangle", "v": "x", "D": "diamond"}
_DASHES: dict[int, Any] = {0: "solid", 4: "dashDot", 6: "lgDashDotDot"}


class _Columns:
    """Columns whose headers stand in the sheet's row `top`. Series on the same x share its column."""

    def __init__(self, sheet: Any, top: int) -> None:
        self.sheet, self.top = sheet, top
        self.headers: list[str] = []
        self.values: list[list[Value]] = []

    def add(self, header: str, values: list[Value], *, share_as: str | None = None) -> NumRef:
        if share_as is not None and values in self.values[:1]:
            self.headers[0], column = share_as, 1
        else:
            self.headers.append(header)
            self.values.append(values)
            column = len(self.values)
        last = self.top + max(1, len(values))
        return NumRef(f=str(Reference(self.sheet, column, self.top + 1, column, last)))


def write_chart(sheet: Any, chart: Chart) -> None:
    """Fill a sheet with one chart's values, and set the chart beside them."""
    headers, rows = add_chart(sheet, chart, top=1)
    sheet.freeze_panes = "A2"
    set_widths(sheet, [15] * len(headers))
    sheet.row_dimensions[1].height = 15 * (1 + max(map(len, headers), default=0) // 13)
    sheet.append([cell(sheet, header, "header") for header in headers])
    for row in rows:
        sheet.append([cell(sheet, value) for value in row])


def add_chart(
    sheet: Any, chart: Chart, *, top: int, anchor: str = ""
) -> tuple[list[str], list[tuple[Value, ...]]]:
    """Set a chart at the cell `anchor`, or beside its values.

    Returns the headers and the rows of its values, which the caller has to write from the row `top`.
    """
    plot, columns = lay_out(chart), _Columns(sheet, top)
    centres = [values_of(series)[0] for series in chart.series]
    as_bars = bool(centres) and all(
        trace.kind == "bars" and np.array_equal(x, centres[0])
        for trace, x in zip(plot.traces, centres, strict=True)
    )
    native: Any = BarChart(gapWidth=20) if as_bars else ScatterChart(scatterStyle="lineMarker")
    for trace, x in zip(plot.traces, centres, strict=True):
        for name, across, up in _outlines(plot, trace, x):
            places: list[Value] = across.tolist()
            if as_bars:  # Excel prints these as they stand, as the bars' labels
                places = [(chart.x_ticks or {}).get(at, float(f"{at:.6g}")) for at in across.tolist()]
            x_cells = columns.add(f"{name}: {chart.x_label}", places, share_as=chart.x_label)
            y_cells = NumDataSource(columns.add(f"{name}: {chart.y_label}", up.tolist()))
            native.series.append(_series(trace, len(native.series), AxDataSource(x_cells), y_cells, as_bars))

    native.title = clean(chart.title) or " "
    native.title.overlay = False
    keyed = {"x": None if as_bars else chart.x_ticks, "y": chart.y_ticks}
    for side, label, axis in (("x", chart.x_label, plot.x), ("y", chart.y_label, plot.y)):
        if keyed[side]:  # Excel cannot put labels of our choice on a numeric axis
            columns.add(f"Key: position on the {side} axis", list(axis.ticks))
            columns.add(f"Key: {label}", list(axis.ticks.values()))
            label = f"{label} (positions; see the key)"
        _set_axis(getattr(native, f"{side}_axis"), label, None if as_bars and side == "x" else axis)
    native.x_axis.axPos = "b"
    native.legend.position, native.legend.overlay = "b", False
    native.legend.legendEntry = _repeated_entries(native.series)
    native.width, native.height, native.roundedCorners, native.varyColors = 20, 12, False, False

    if native.series:
        sheet.add_chart(native, anchor or f"{get_column_letter(len(columns.headers) + 2)}{top + 1}")
    return columns.headers, list(itertools.zip_longest(*columns.values))


def _repeated_entries(series: list[Series]) -> list[Any]:
    labels = [one.tx.v if one.tx else None for one in series]
    return [LegendEntry(at, delete=True) for at, label in enumerate(labels) if label in [None, *labels[:at]]]


def _outlines(plot: Plot, trace: Trace, x: Floats) -> list[tuple[str, Floats, Floats]]:
    """The named lines or sets of points that stand for a trace in a scatter chart."""
    name, y, x2 = trace.label or trace.kind, trace.y, trace.x2
    if trace.kind == "vline":
        return [(name, np.array([at, at]), np.array([plot.y.start, plot.y.end])) for at in x]
    most = MOST_POINTS if trace.kind in ("points", "marker") else MOST_LINE_POINTS
    if len(x) > most and trace.kind != "bars":
        keep = distinct(plot, trace, 250)
        name += f" ({len(keep):,} of {len(x):,} points; the rest overlap these)" if len(keep) < len(x) else ""
        x, y, x2 = x[keep], y[keep], x2[keep] if trace.kind == "band" else x2
    if trace.kind == "band":
        return [(f"{name}, one edge", x, y), (f"{name}, other edge", x2, y)]
    return [(name, x, y)]


def _series(trace: Trace, index: int, x: AxDataSource, y: NumDataSource, as_bars: bool) -> Series:
    look, colour = trace.look, trace.look.colour[1:]
    label = SeriesLabel(v=clean(trace.label)) if trace.label else None
    thin = LineProperties(solidFill=colour, w=6350)
    if as_bars:
        fill = GraphicalProperties(solidFill=look.fill[1:], ln=thin)
        return Series(index, index, label, fill, cat=x, val=y, invertIfNegative=False)
    marker = Marker("none")
    dash: Any = _DASHES.get(len(look.dashes)) or ("sysDot" if look.dashes[0] == 1 else "dash")
    line = thin if trace.kind == "band" else LineProperties(solidFill=colour, w=19050, prstDash=dash)
    if trace.kind in ("points", "marker"):
        line = LineProperties(noFill=True)
        fill = GraphicalProperties(solidFill=colour, ln=thin)  # LibreOffice draws no outline
        marker = Marker(_SYMBOLS[look.marker], 11 if trace.kind == "marker" else 4, fill)
    shape = GraphicalProperties(ln=line)
    return XYSeries(index, index, label, shape, marker=marker, xVal=x, yVal=y, smooth=False)


def _set_axis(native: Any, label: str, axis: Axis | None) -> None:
    native.delete = False  # openpyxl's default hides the axis in current versions of Excel
    native.title = clean(label) or " "
    native.title.overlay = False
    native.tickLblPos, native.majorTickMark = "low", "out"
    if axis:
        low, high = sorted((axis.start, axis.end))
        steps = np.unique(np.diff(sorted(axis.ticks)).round(12))
        if len(steps) == 1 and steps[0] > 0:
            native.majorUnit = step = float(steps[0])  # Excel counts ticks from the minimum
            low, high = step * np.floor(low / step + 1e-9), step * np.ceil(high / step - 1e-9)
        native.scaling.min, native.scaling.max = low, high
        native.scaling.orientation = "minMax" if axis.start < axis.end else "maxMin"
        native.majorGridlines.spPr = GraphicalProperties(ln=LineProperties(solidFill="E3E6EA", w=6350))
