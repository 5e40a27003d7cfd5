"""How valid a set of likelihood ratios is. All LRs are log10; `same` marks the same-speaker trials."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from validation.arrays import LN10, Floats, Ints, by_class, floats, softplus

_CHUNK = 1 << 15  # Values per step: small enough for the processor's cache.


@dataclass(frozen=True)
class Metrics:
    """The measures of validity. Costs are in bits, and rates are proportions.

    Attributes:
        cllr: the log-likelihood-ratio cost.
        cllr_min: what the best recalibration would leave of that cost.
        calibration_loss: `cllr` minus `cllr_min`.
        eer: the equal error rate.
        misleading_same: the share of same-speaker trials with an LR below 1.
        misleading_different: the share of different-speaker trials with an LR above 1.

    Examples:
        >>> metrics([2, -1, -2, -3], [1, 1, 0, 0]).misleading_same
        0.5
    """

    cllr: float
    cllr_min: float
    calibration_loss: float
    eer: float
    misleading_same: float
    misleading_different: float


@dataclass(frozen=True)
class Hull:
    """The segments of the ROC convex hull by rising score: each one's share of either kind of trial."""

    same: Floats
    different: Floats

    @classmethod
    def of_counts(cls, same: Floats, different: Floats) -> "Hull":
        """Pool adjacent violators among runs of trials, given each run's counts in order of score."""
        from scipy.optimize import isotonic_regression

        total = same + different
        used = total > 0
        same, different, total = same[used], different[used], total[used]
        starts = isotonic_regression(same / total, weights=total).blocks[:-1]
        same, different = np.add.reduceat(same, starts), np.add.reduceat(different, starts)
        return cls(same / same.sum(), different / different.sum())

    @classmethod
    def of_sorted(cls, targets: Floats, others: Floats) -> "Hull":
        """The hull of sorted same-speaker and different-speaker scores."""
        cuts = zip(run_starts(targets, others), (len(targets), len(others)), strict=True)
        return cls.of_counts(*(floats(np.diff(starts, prepend=0, append=end)) for starts, end in cuts))

    @property
    def log10_lr(self) -> Floats:
        """Each segment's LR after the best recalibration. It is infinite where only one kind occurs."""
        with np.errstate(divide="ignore"):
            return np.log10(self.same / self.different)

    @property
    def cllr(self) -> float:
        mixed = (self.same > 0) & (self.different > 0)
        a, b = self.same[mixed], self.different[mixed]
        return float(a @ np.log2(1 + b / a) + b @ np.log2(1 + a / b)) / 2

    @property
    def error_rates(self) -> tuple[Floats, Floats]:
        """The miss and false-alarm rates at each corner, by rising threshold."""
        return np.append(0, self.same.cumsum()), np.append(self.different[::-1].cumsum()[::-1], 0)

    @property
    def eer(self) -> float:
        misses, false_alarms = self.error_rates
        return float(np.interp(0, misses - false_alarms, misses))


def run_starts(targets: Floats, others: Floats) -> tuple[Ints, Ints]:
    """Where, in each sorted array, a run begins: same-speaker scores, then different-speaker ones.

    The same-speaker share only falls within a run, so the hull has no corner there.
    """
    below = others.searchsorted(targets)
    starts = np.flatnonzero(np.append(True, below[1:] != below[:-1]))
    return starts, below[starts]


def cost(log10_odds: Floats) -> Floats:
    """The cost in bits of each of these odds in favour of what is true."""
    return softplus(-LN10 * log10_odds) / math.log(2)


def _cllr(targets: Floats, others: Floats) -> float:
    def mean_cost(values: Floats, sign: int) -> float:
        chunks = (values[at : at + _CHUNK] for at in range(0, len(values), _CHUNK))
        return float(sum(cost(sign * chunk).sum() for chunk in chunks)) / len(values)

    return (mean_cost(targets, 1) + mean_cost(others, -1)) / 2


def cllr(log10_lr: ArrayLike, same: ArrayLike) -> float:
    """The log-likelihood-ratio cost: 0 is perfect, and always answering "LR = 1" costs 1.

    Args:
        log10_lr: the log10 likelihood ratio of each trial, shape (trials,).
        same: whether each trial is of one speaker, shape (trials,).

    Returns:
        The cost in bits. The two kinds of trial weigh equally, whatever their numbers.

    References:
        Brümmer, N. and du Preez, J. (2006). Application-independent evaluation of speaker detection. Computer
        Speech and Language, 20(2-3), 230-275.

    Examples:
        >>> cllr([0, 0], [True, False])
        1.0
    """
    return _cllr(*by_class(log10_lr, same))


def cllr_min(log10_lr: ArrayLike, same: ArrayLike) -> float:
    """The Cllr left after the best order-preserving recalibration of these very trials.

    Args:
        log10_lr: the log10 likelihood ratio of each trial, shape (trials,).
        same: whether each trial is of one speaker, shape (trials,).

    Returns:
        The cost in bits, from 0 to 1. Only the order of the values matters, so raw scores will do.

    References:
        Brümmer, N. and du Preez, J. (2006). Application-independent evaluation of speaker detection. Computer
        Speech and Language, 20(2-3), 230-275.

    Examples:
        >>> cllr_min([5, 4], [True, False])
        0.0
    """
    return Hull.of_sorted(*by_class(log10_lr, same)).cllr


def eer(log10_lr: ArrayLike, same: ArrayLike) -> float:
    """The equal error rate, where misses equal false alarms on the ROC convex hull.

    Args:
        log10_lr: the log10 likelihood ratio of each trial, shape (trials,).
        same: whether each trial is of one speaker, shape (trials,).

    Returns:
        A proportion from 0 to 0.5. Only the order of the values matters, so raw scores will do.

    References:
        Brümmer, N. and de Villiers, E. (2013). The BOSARIS toolkit: theory, algorithms and code for surviving
        the new DCF. arXiv:1304.2865.

    Examples:
        >>> eer([3, 1, 2, 0], [1, 1, 0, 0])
        0.25
    """
    return Hull.of_sorted(*by_class(log10_lr, same)).eer


def metrics(log10_lr: ArrayLike, same: ArrayLike) -> Metrics:
    """Every measure of validity at once, which is quicker than one by one.

    Args:
        log10_lr: the log10 likelihood ratio of each trial, shape (trials,).
        same: whether each trial is of one speaker, shape (trials,).

    Returns:
        The `Metrics`.

    References:
        Brümmer, N. and du Preez, J. (2006). Application-independent evaluation of speaker detection. Computer
        Speech and Language, 20(2-3), 230-275.

    Examples:
        >>> found = metrics([2, 0.5, -0.3, -1, -2, 0.2], [1, 1, 1, 0, 0, 0])
        >>> round(found.cllr, 3), round(found.eer, 3)
        (0.586, 0.167)
    """
    targets, others = by_class(log10_lr, same)
    hull, actual = Hull.of_sorted(targets, others), _cllr(targets, others)
    return Metrics(
        cllr=actual,
        cllr_min=hull.cllr,
        calibration_loss=max(actual - hull.cllr, 0.0),
        eer=hull.eer,
        misleading_same=int(targets.searchsorted(0, "left")) / len(targets),
        misleading_different=(len(others) - int(others.searchsorted(0, "right"))) / len(others),
    )
