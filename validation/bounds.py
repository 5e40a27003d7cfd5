"""The strongest likelihood ratios that a set of trials can support."""

import math

import numpy as np
from numpy.typing import ArrayLike

from validation.arrays import Floats, by_class
from validation.errors import InputError

_STEPS = 100  # Thresholds tried per unit of log10 LR.


def elub(log10_lr: ArrayLike, same: ArrayLike, *, cap: int | None = None) -> tuple[float, float]:
    """The empirical lower and upper bounds (Vergeer and colleagues' ELUB), in log10.

    They enclose the thresholds at which acting on these LRs costs no more than ignoring them, even after
    one utterly misleading trial of each kind is added. They never pass the LRs seen, nor 1/`cap` and `cap`.
    """
    return elub_of_sorted(*by_class(log10_lr, same), cap)


def elub_of_sorted(targets: Floats, others: Floats, cap: int | None) -> tuple[float, float]:
    """`elub` of sorted same-speaker and different-speaker LRs."""
    if cap is not None and cap < 1:
        raise InputError(f"The cap on LRs is a number of speakers, so it cannot be {cap}.")
    limit = math.inf if cap is None else math.log10(cap)
    return 0.0 - min(_upper(-others[::-1], -targets[::-1]), limit), min(_upper(targets, others), limit)


def _upper(targets: Floats, others: Floats) -> float:
    """The upper bound from sorted LRs. The lower bound is its mirror image."""
    most = max(0.0, min(max(targets[-1], others[-1]), math.log10(len(others) + 1)))
    thresholds = np.arange(math.floor(most * _STEPS) + 1) / _STEPS
    misses = (targets.searchsorted(thresholds, "right") + 1) / (len(targets) + 1)
    false_alarms = (len(others) - others.searchsorted(thresholds, "right") + 1) / (len(others) + 1)
    worse = np.flatnonzero(misses + 10**thresholds * false_alarms > 1)
    return float(thresholds[max(worse[0] - 1, 0) if len(worse) else -1])
