"""A chart's axes, outlines and looks, whatever draws it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from validation.arrays import Floats, Ints
from validation.charts import Chart, Series


@dataclass(frozen=True)
class Look:
    """Looks differ in dashes, marker and lightness as well as in hue, so that they survive greyscale."""

    colour: str
    #: For bars. Dark and light alternate.
    fill: str
    #: Lengths of stroke and gap, in line widths.
    dashes: tuple[float, ...]
    #: A circle, a square, a triangle, a diamond or a triangle on its point: one of `os^Dv`.
    marker: str
    hollow: bool


_COLOURS = ("#1b3a5c", "#c8601a", "#2a7f62", "#000000", "#8a4f9e", "#6b6b6b", "#a3262a")
_FILLS = ("#1b3a5c", "#f3c9a0", "#4fa187", "#ffffff", "#6b3a7d", "#bbbbbb", "#a3262a")
_DASHES = ((), (4.5, 2), (1, 1.6), (6, 1.6, 1, 1.6), (2.5, 2.5), (9, 2), (4, 1.4, 1, 1.4, 1, 1.4), (1, 3.5))
_MARKERS = "os^Dv"


def look(number: int) -> Look:
    return Look(
        _COLOURS[number % len(_COLOURS)],
        _FILLS[number % len(_FILLS)],
        _DASHES[number % len(_DASHES)],
        _MARKERS[number % len(_MARKERS)],
        hollow=number % 2 == 1,
    )


@dataclass(frozen=True)
class Trace:
    """A series ready to draw. A bar spans `x` to `x2`, like a band."""

    label: str
    kind: str
    look: Look
    x: Floats
    y: Floats
    x2: Floats


@dataclass(frozen=True)
class Axis:
    """`start` is at the left or the bottom, and is the larger on a reversed axis."""

    start: float
    end: float
    ticks: Mapping[float, str]

    def fraction(self, values: Floats) -> Floats:
        """Places along the axis, from 0 to 1. Infinite and absurd values lie well off it, but not too far."""
        with np.errstate(over="ignore"):
            return np.clip((values - self.start) / (self.end - self.start), -50, 50)


@dataclass(frozen=True)
class Plot:
    traces: list[Trace]
    x: Axis
    y: Axis


def values_of(series: Series) -> tuple[Floats, Floats, Floats]:
    x, y, x2 = (np.asarray(values, dtype=float).ravel() for values in (series.x, series.y, series.x2))
    return x, y, x2


def lay_out(chart: Chart) -> Plot:
    """Give each series its look, set bars side by side, and fit the axes. Bands and bars come first."""
    taken = {series.style for series in chart.series}
    free = (number for number in range(2 * len(chart.series)) if number not in taken)
    bars = [series for series in chart.series if series.kind == "bars"]
    gaps = np.concatenate([[], *(np.diff(np.unique(values_of(series)[0])) for series in bars)])
    slot = 0.85 * (gaps[gaps > 0].min() if (gaps > 0).any() else 1.0)
    traces, bars_placed = [], 0
    for series in chart.series:
        x, y, x2 = values_of(series)
        if series.kind == "bars":
            x = x + slot * (bars_placed / len(bars) - 0.5)
            x2 = x + slot / len(bars)
            bars_placed += 1
        style = next(free) if series.style is None else series.style
        traces.append(Trace(series.label, series.kind, look(style), x, y, x2))
    heights = [trace.y for trace in traces if trace.kind != "vline"]
    return Plot(
        traces,
        _axis([values for trace in traces for values in (trace.x, trace.x2)], chart.x_limits, chart.x_ticks),
        _axis([*heights, np.zeros(len(bars))], chart.y_limits, chart.y_ticks),
    )


def layer(trace: Trace) -> int:
    """The order of drawing, so that areas hide no lines and lines hide no markers."""
    return {"band": 0, "bars": 1, "marker": 3}.get(trace.kind, 2)


def distinct(plot: Plot, trace: Trace, cells: int) -> Ints:
    """The indices of the points that a grid of `cells` by `cells` over the axes can tell apart."""
    places = [plot.x.fraction(trace.x), plot.y.fraction(trace.y)]
    places += [plot.x.fraction(trace.x2)] if trace.kind == "band" else []
    cell = np.zeros(len(trace.x), np.int64)
    for place in places:
        cell = cell * 102 * cells + np.floor(np.nan_to_num(place, nan=51) * cells).astype(np.int64)
    if trace.kind in ("points", "marker"):
        return np.sort(np.unique(cell, return_index=True)[1])
    keep = np.ones(len(cell), bool)
    keep[1:-1] = cell[1:-1] != cell[:-2]
    return np.flatnonzero(keep)


def _axis(data: list[Floats], limits: tuple[float, float] | None, ticks: Mapping[float, str] | None) -> Axis:
    if limits is None or not np.isfinite(limits).all() or limits[0] == limits[1]:
        values = np.concatenate([[], *data])
        values = np.clip(values[np.isfinite(values)], -1e300, 1e300)
        low, high = (values.min(), values.max()) if len(values) else (0.0, 1.0)
        flat = high - low <= 1e-9 * abs(high)
        margin = max(0.5, 0.05 * abs(high)) if flat else 0.04 * (high - low)
        limits = (low if low == 0 and not flat else low - margin, high + margin)
    low, high = sorted(map(float, limits))
    slack = 1e-9 * (high - low)
    ticks = _round_ticks(low, high) if ticks is None else ticks
    inside = {float(at): str(label) for at, label in ticks.items() if low - slack <= at <= high + slack}
    return Axis(float(limits[0]), float(limits[1]), inside)


def _round_ticks(low: float, high: float) -> dict[float, str]:
    rough = (high - low) / 7
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
    places = [step * count for count in range(math.floor(low / step), math.ceil(high / step) + 1)]
    style = f"z.{max(0, -math.floor(math.log10(step) + 1e-9))}f" if 1e-6 < step < 1e7 else "z.6g"
    return {at: format(at, style).replace("-", "−") for at in places}
