"""95% intervals for Cllr and for the rates of misleading evidence.

They count speakers and not trials, because the trials of one speaker are not independent.
"""

import math

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from validation.arrays import Floats, encode, floats, labels
from validation.errors import InputError, UnsuitableError
from validation.metrics import Metrics, cost
from validation.reasons import NoInterval

MIN_SPEAKERS = 10
#: A few tens of speakers often include nobody who is unlike himself, though the population does. So the upper
#: end of Cllr allows for one more speaker, who gets a typical stranger's LR, held within these limits.
UNSEEN_LRS = (1 / 7, 1 / 3)
_TAIL = 0.025


def bootstrap_metrics(
    log10_lr: ArrayLike, same: ArrayLike, questioned_speaker: ArrayLike, known_speaker: ArrayLike
) -> tuple[Metrics, Metrics]:
    """The 95% intervals of Cllr and of the two rates of misleading evidence.

    Cllr gets a gamma interval, after Fay and Feuer, with the variance from leaving out one speaker at a time.
    A rate gets the exact limits of Clopper and Pearson, as if each speaker had been tested only once.
    Despite the name, nothing is drawn at random.

    Args:
        log10_lr: the log10 likelihood ratio of each trial, shape (trials,).
        same: whether each trial is of one speaker, shape (trials,).
        questioned_speaker: the name or number of each trial's questioned speaker, shape (trials,).
        known_speaker: the same for the known speaker.

    Returns:
        The lower ends and the upper ends, as two `Metrics`. Cllr_min, the calibration loss and the equal
        error rate have no interval, and are NaN.

    Raises:
        UnsuitableError: the trials hold too few speakers, or the cost is infinite.

    References:
        Fay, M. P. and Feuer, E. J. (1997). Confidence intervals for directly standardized rates: a method
        based on the gamma distribution. Statistics in Medicine, 16, 791-801.

    Examples:
        >>> questioned, known = np.indices((24, 24)).reshape(2, -1)
        >>> same = questioned == known
        >>> low, high = bootstrap_metrics(np.where(same, 2, -2), same, questioned, known)
        >>> round(high.cllr, 2), low.misleading_same, round(high.misleading_same, 2)
        (0.24, 0.0, 0.14)
    """
    log10_lr, same = floats(log10_lr), labels(same)
    (questioned, known), names = encode(questioned_speaker, known_speaker)
    if not log10_lr.shape == same.shape == questioned.shape == known.shape:
        raise InputError("Give one label and two speakers for each likelihood ratio.")
    if np.isnan(log10_lr).any():
        raise InputError("Some trials have no value (NaN). Leave them out first.")
    targets = _Trials(log10_lr[same], [questioned[same]], len(names))
    others = _Trials(-log10_lr[~same], [questioned[~same], known[~same]], len(names))
    if targets.speakers < MIN_SPEAKERS:
        raise UnsuitableError(NoInterval.FEW_SPEAKERS)
    if others.speakers < MIN_SPEAKERS or others.per_speaker.max() >= len(others.costs):
        raise UnsuitableError(NoInterval.FEW_STRANGERS)
    if np.isinf(targets.costs).any() or np.isinf(others.costs).any():
        raise UnsuitableError(NoInterval.INFINITE_COST)

    ends = zip(_cllr_limits(targets, others), _rate_limits(targets), _rate_limits(others), strict=True)
    low, high = (Metrics(cllr, math.nan, math.nan, math.nan, *rates) for cllr, *rates in ends)
    return low, high


class _Trials:
    """The trials of one kind."""

    def __init__(self, log10_odds: Floats, roles: list[NDArray[np.int32]], everyone: int) -> None:
        """`log10_odds` favour what is true. `roles` holds each trial's speaker, or its two speakers."""
        self.log10_odds, self.roles, self.everyone = log10_odds, roles, everyone
        self.costs = cost(log10_odds)
        self.per_speaker = self._sum_by_speaker(None)
        self.speakers = int(np.count_nonzero(self.per_speaker))

    def influences(self) -> Floats:
        """How far the mean cost falls when each speaker is left out."""
        return self._sum_by_speaker(self.costs - self.costs.mean()) / (len(self.costs) - self.per_speaker)

    def effective_speakers(self) -> float:
        """The number of speakers, or less where some have more trials than others (Kish's formula).

        Of two roles the one with fewer speakers counts, and never more than the pairs that were compared.
        """
        counts = [np.bincount(role) for role in self.roles]
        if len(self.roles) == 2:
            pairs = np.minimum(*self.roles).astype(np.intp) * self.everyone + np.maximum(*self.roles)
            counts.append(np.bincount(pd.factorize(pairs)[0]))
        return min(len(self.costs) ** 2 / float(np.square(count).sum()) for count in counts)

    def _sum_by_speaker(self, values: Floats | None) -> Floats:
        return floats(sum(np.bincount(role, values, self.everyone) for role in self.roles))


def _cllr_limits(targets: _Trials, others: _Trials) -> tuple[float, float]:
    cllr = float(targets.costs.mean() + others.costs.mean()) / 2
    influences = (targets.influences() + others.influences()) / 2
    variance = float((len(influences) - 1) * influences.var())  # the jackknife's
    unseen_lr = np.clip(-np.median(others.log10_odds, keepdims=True), *np.log10(UNSEEN_LRS))
    unseen = max(float(cost(unseen_lr)[0]) - cllr, 0) / (2 * targets.speakers)
    low = _gamma_quantile(cllr, variance, _TAIL)
    high = _gamma_quantile(cllr + unseen, variance + unseen**2, 1 - _TAIL)
    return min(low, cllr), max(high, cllr)


def _gamma_quantile(mean: float, variance: float, share: float) -> float:
    from scipy.special import gammaincinv

    if variance == 0:
        return mean
    scale = variance / mean
    return float(gammaincinv(mean / scale, share)) * scale


def _rate_limits(trials: _Trials) -> tuple[float, float]:
    from scipy.special import betaincinv

    speakers, rate = trials.effective_speakers(), np.mean(trials.log10_odds < 0)
    wrong, right = rate * speakers, (1 - rate) * speakers
    low = float(betaincinv(wrong, right + 1, _TAIL)) if wrong else 0.0
    high = float(betaincinv(wrong + 1, right, 1 - _TAIL)) if right else 1.0
    return low, high
