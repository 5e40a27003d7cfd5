"""Sets of times, held as rows of (start, end) in seconds, sorted and apart."""

import numpy as np
from numpy.typing import ArrayLike

from validation.arrays import Bools, Floats

Spans = Floats


def merge(rows: ArrayLike, *, gap: float = 0.0) -> Spans:
    """The union of rows of (start, end) in any order. Rows at most `gap` seconds apart are joined."""
    spans = np.asarray(rows, dtype=np.float64).reshape(-1, 2)
    spans = spans[spans[:, 1] > spans[:, 0]]
    if not len(spans):
        return spans
    spans = spans[np.argsort(spans[:, 0], kind="stable")]
    reach = np.maximum.accumulate(spans[:, 1])
    apart = spans[1:, 0] > reach[:-1] + gap
    return np.column_stack([spans[np.r_[True, apart], 0], reach[np.r_[apart, True]]])


def subtract(spans: Spans, removed: Spans) -> Spans:
    """The times in `spans` that are not in `removed`."""
    edges = np.union1d(spans, removed)
    pieces = np.column_stack([edges[:-1], edges[1:]])
    return merge(pieces[contains(spans, pieces[:, 0]) & ~contains(removed, pieces[:, 0])])


def intersect(first: Spans, second: Spans) -> Spans:
    """The times in both."""
    return subtract(first, subtract(first, second))


def widen(spans: Spans, seconds: float) -> Spans:
    """The spans with so many seconds more at each end."""
    return merge(spans + np.array([-seconds, seconds]))


def contains(spans: Spans, times: ArrayLike) -> Bools:
    """Whether each time lies in a span, its start included and its end not."""
    return np.asarray(np.searchsorted(spans.ravel(), times, side="right") % 2 == 1)


def covered(spans: Spans, starts: ArrayLike, ends: ArrayLike) -> Floats:
    """How many seconds of each stretch from `starts` to `ends` lie in the spans."""
    if not len(spans):
        return np.zeros(np.shape(starts))
    elapsed = np.r_[0.0, np.cumsum(spans[:, 1] - spans[:, 0])].repeat(2)[1:-1]
    before, after = (np.interp(np.asarray(times), spans.ravel(), elapsed) for times in (starts, ends))
    return np.asarray(after - before)


def total(spans: Spans) -> float:
    """The spans' length in seconds."""
    return float(np.sum(spans[:, 1] - spans[:, 0]))
