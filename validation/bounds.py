"""The strongest likelihood ratios that a set of trials can support."""

import math

import numpy as np
from numpy.typing import ArrayLike

from validation.arrays import Floats, by_class
from validation.errors import InputError

_STEPS = 100  # Thresholds tried per unit of log10 LR.


def elub(log10_lr: ArrayLike, same: ArrayLike, *, cap: int | None = None) -> tuple[float, float]:
    """The empirical lower and upper bounds (ELUB) of the LRs that these trials support.

    They enclose the thresholds at which acting on these LRs costs no more than ignoring them, even after one
    utterly misleading trial of each kind is added. They never pass the LRs that were seen.

    Args:
        log10_lr: the log10 likelihood ratio of each trial, shape (trials,).
        same: whether each trial is of one speaker, shape (trials,).
        cap: the number of speakers in the population. No LR will pass `cap` or 1/`cap`. None sets no such
            limit.

    Returns:
        The lower and the upper bound in log10 LR, in steps of 0.01 unless the cap sets them.

    References:
        Vergeer, P., van Es, A., de Jongh, A., Alberink, I. and Stoel, R. (2016). Numerical likelihood ratios
        outputted by LR systems are often based on extrapolation: when to stop extrapolating? Science and
        Justice, 56, 482-491.

    Examples:
        >>> log10_lr, same = [5] * 500 + [-5] * 500, [True] * 500 + [False] * 500
        >>> elub(log10_lr, same), elub(log10_lr, same, cap=100)
        ((-2.69, 2.69), (-2.0, 2.0))
    """
    return elub_of_sorted(*by_class(log10_lr, same), cap)


def elub_of_sorted(targets: Floats, others: Floats, cap: int | None) -> tuple[float, float]:
    """`elub` of sorted same-speaker and different-speaker LRs."""
    if cap is not None and cap < 1:
        raise InputError(f"The cap on LRs is a number of speakers, so it cannot be {cap}.")
    limit = math.inf if cap is None else math.log10(cap)
    below, above = _upper(-others[::-1], -targets[::-1]), _upper(targets, others)
    return 0.0 - min(below, limit), min(above, limit)


def _upper(targets: Floats, others: Floats) -> float:
    """The upper bound from sorted LRs. The lower bound is its mirror image."""
    most = max(0.0, min(max(targets[-1], others[-1]), math.log10(len(others) + 1)))
    thresholds = np.arange(math.floor(most * _STEPS) + 1) / _STEPS
    misses = (targets.searchsorted(thresholds, "right") + 1) / (len(targets) + 1)
    false_alarms = (len(others) - others.searchsorted(thresholds, "right") + 1) / (len(others) + 1)
    worse = np.flatnonzero(misses + 10**thresholds * false_alarms > 1)
    return float(thresholds[max(worse[0] - 1, 0) if len(worse) else -1])
