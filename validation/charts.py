"""A chart as data. `validation.report` draws it in a PDF, in a workbook or as an image."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from numpy.typing import ArrayLike


@dataclass(frozen=True)
class Series:
    """Points of one chart. A `band` lies between `x` and `x2` at each `y`. A `vline` uses `x` alone.

    `bars` are centred on `x`. NaN leaves a gap in a line.
    """

    label: str
    x: ArrayLike
    y: ArrayLike = ()
    kind: Literal["line", "points", "marker", "bars", "band", "vline"] = "line"
    x2: ArrayLike = ()
    #: Series with one `style` number look alike. By default each has its own look.
    style: int | None = None


@dataclass(frozen=True)
class Chart:
    """A plot as data: vector graphics in the PDF, a native chart with its values in the workbook.

    Limits given high to low reverse an axis. Ticks map positions to their labels.
    """

    title: str
    x_label: str
    y_label: str
    series: Sequence[Series]
    x_limits: tuple[float, float] | None = None
    y_limits: tuple[float, float] | None = None
    x_ticks: Mapping[float, str] | None = None
    y_ticks: Mapping[float, str] | None = None
