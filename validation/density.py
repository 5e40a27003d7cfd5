"""A likelihood ratio as the ratio of two normal densities of scores. Everything here takes arrays."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from validation.arrays import LN10, Floats, floats

MIN_OWN_SESSIONS = 3
_LEAST_VARIANCE = 1e-4  # As a share of the other density's, so that equal scores make no infinite peak.


@dataclass(frozen=True)
class Normal:
    """A normal density of scores, or one for each trial.

    Attributes:
        mean: in the unit of the scores, one number or shape (trials,).
        variance: in that unit squared, with the same shape.

    Examples:
        >>> print(Normal(mean=0, variance=1).ln_density(0).round(3))
        -0.919
    """

    mean: Floats
    variance: Floats

    @classmethod
    def of(cls, scores: ArrayLike) -> "Normal":
        """Fit a density to scores.

        Args:
            scores: shape (scores,), or (trials, scores) for a density of each trial. NaN marks a score that
                is left out.

        Returns:
            The density. With fewer than two scores its variance is NaN.

        Examples:
            >>> Normal.of([[2, 4, 6], [1, 3, np.nan]]).variance
            array([4., 2.])
        """
        scores = floats(scores)
        count = (~np.isnan(scores)).sum(axis=-1)
        mean = np.nansum(scores, axis=-1) / np.where(count > 0, count, np.nan)
        squares = np.nansum((scores - np.expand_dims(mean, -1)) ** 2, axis=-1)
        return cls(mean, squares / np.where(count > 1, count - 1, np.nan))

    def ln_density(self, scores: ArrayLike) -> Floats:
        return -0.5 * (np.log(2 * np.pi * self.variance) + (floats(scores) - self.mean) ** 2 / self.variance)


def pool_target(own: Normal, sessions: ArrayLike, population: Normal, speakers: ArrayLike) -> Normal:
    """A suspect's own target density: their mean, and their variance pooled with the population's.

    Scores that share a session or a speaker are not independent, so the two variances are weighted by
    `sessions` - 1 and `speakers` - 1. With under three sessions the population's density is returned.

    Args:
        own: the density of the suspect's own same-speaker scores.
        sessions: the number of sessions behind `own`, one number or shape (trials,).
        population: the density of the population's same-speaker scores.
        speakers: the number of speakers behind `population`.

    Returns:
        The target density, with the shape of `own`.

    Examples:
        >>> target = pool_target(Normal(5, 1), 3, Normal(4, 6), 9)
        >>> print(target.mean, target.variance.round(2))
        5 5.0
    """
    own_weight, population_weight = floats(sessions) - 1, floats(speakers) - 1
    enough = floats(sessions) >= MIN_OWN_SESSIONS
    share = own_weight / np.where(enough, own_weight + population_weight, 1)
    variance = share * own.variance + (1 - share) * population.variance
    return Normal(
        np.where(enough, own.mean, population.mean), np.where(enough, variance, population.variance)
    )


def density_log10_lr(evidence: ArrayLike, target: Normal, non_target: Normal) -> Floats:
    """log10 of p(E|H1) / p(E|H0), unbounded, for scores that rise with similarity.

    Where the variances differ, the plain ratio turns around in one tail, so that a worse match would get a
    higher LR. It is held at its turning point instead. It is 1 unless target scores are the higher ones.

    Args:
        evidence: the score E, one number or shape (trials,).
        target: the density of same-speaker scores (H1), one for all trials or one for each.
        non_target: the density of different-speaker scores (H0).

    Returns:
        The log10 LR of each score, or NaN where a score or a density is missing.

    References:
        Phonexia (undated). Interpretation of results. In the online manual of Phonexia Voice Inspector.

    Examples:
        >>> density_log10_lr([0, 1], Normal(1, 1), Normal(-1, 1)).round(2)
        array([0.  , 0.87])
    """
    evidence, gap = floats(evidence), target.mean - non_target.mean
    widest = np.maximum(target.variance, non_target.variance)
    least = _LEAST_VARIANCE * np.where(widest > 0, widest, np.where(gap > 0, gap**2, 1))
    v1, v0 = np.maximum(target.variance, least), np.maximum(non_target.variance, least)
    turn = non_target.mean - gap * v0 / np.where(v1 == v0, np.nan, v1 - v0)
    held = np.clip(evidence, np.where(v1 > v0, turn, -np.inf), np.where(v1 < v0, turn, np.inf))
    ratio = Normal(target.mean, v1).ln_density(held) - Normal(non_target.mean, v0).ln_density(held)
    return np.where((gap > 0) | np.isnan(ratio), ratio / LN10, 0.0)
