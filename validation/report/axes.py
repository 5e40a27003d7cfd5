"""A chart on a matplotlib axis, for notebooks and figures of one's own."""

from typing import TYPE_CHECKING, Any

from validation.report.blocks import Chart
from validation.report.plots import lay_out, layer

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def draw(chart: Chart, ax: "Axes") -> None:
    """Draw `chart` as the PDF does, with the legend below the axes. No text is read as mathtext."""
    plot = lay_out(chart)
    legend: dict[str, Any] = {}
    for trace in plot.traces:
        look = trace.look
        common: dict[str, Any] = {"color": look.colour, "zorder": 2 + layer(trace) / 10}
        line: dict[str, Any] = {**common, "linestyle": (0, look.dashes) if look.dashes else "-"}
        drawn: Any
        if trace.kind == "band":
            drawn = [ax.fill_betweenx(trace.y, trace.x, trace.x2, alpha=0.2, linewidth=0, **common)]
        elif trace.kind == "bars":
            common |= {"color": look.fill, "edgecolor": look.colour, "linewidth": 0.5}
            drawn = ax.bar(trace.x, trace.y, trace.x2 - trace.x, align="edge", **common)
        elif trace.kind == "vline":
            drawn = [ax.axvline(x, **line) for x in trace.x]
        elif trace.kind in ("points", "marker"):
            common |= {"marker": look.marker, "markersize": 9 if trace.kind == "marker" else 3.5}
            drawn = ax.plot(trace.x, trace.y, ls="", mfc="none" if look.hollow else look.colour, **common)
        else:
            drawn = ax.plot(trace.x, trace.y, ds="steps-post" if trace.kind == "step" else "default", **line)
        if trace.label and len(drawn):
            legend.setdefault(trace.label, drawn[0])

    ax.set_title(chart.title, parse_math=False)
    ax.set_xlabel(chart.x_label, parse_math=False)
    ax.set_ylabel(chart.y_label, parse_math=False)
    ax.set_xticks(list(plot.x.ticks), list(plot.x.ticks.values()), parse_math=False)
    ax.set_yticks(list(plot.y.ticks), list(plot.y.ticks.values()), parse_math=False)
    ax.set_xlim(plot.x.start, plot.x.end)
    ax.set_ylim(plot.y.start, plot.y.end)
    ax.grid(color="0.9", linewidth=0.5)
    if legend:
        place: dict[str, Any] = {"loc": "upper center", "bbox_to_anchor": (0.5, -0.15), "ncols": 2}
        for text in ax.legend(legend.values(), legend.keys(), frameon=False, **place).get_texts():
            text.set_parse_math(False)
