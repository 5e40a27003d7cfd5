"""Histograms on common bins, as SIVE compares and draws them."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from validation.arrays import Floats
from validation.charts import Chart, Series

_BINS = 30


def histograms(values: Mapping[str, NDArray[np.floating]]) -> tuple[Floats, dict[str, Floats]]:
    """The bins' middles, and each set's share in each. The bins span the central 98% of every set."""
    finite = {name: own[np.isfinite(own)].astype(np.float64) for name, own in values.items()}
    ends = [np.percentile(own, [1, 99]) for own in finite.values() if len(own)]
    edges = np.histogram_bin_edges(ends, _BINS)
    shares = {
        name: np.histogram(own.clip(edges[0], edges[-1]), edges)[0] / max(len(own), 1)
        for name, own in finite.items()
    }
    return (edges[:-1] + edges[1:]) / 2, shares


def correlation(first: Floats, second: Floats) -> float:
    """Pearson's coefficient of two histograms, or NaN if one is flat."""
    return float(np.corrcoef(first, second)[0, 1]) if np.ptp(first) and np.ptp(second) else np.nan


def diagram(title: str, unit: str, values: Mapping[str, NDArray[np.floating]]) -> Chart:
    middles, shares = histograms(values)
    return Chart(title, unit, "Share", [Series(name, middles, own) for name, own in shares.items()])
