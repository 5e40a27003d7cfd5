"""A likelihood ratio as the ratio of two normal densities of scores. Everything here takes arrays."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from validation.arrays import LN10, Floats, floats

MIN_OWN_SESSIONS = 3
_LEAST_VARIANCE = 1e-4  # As a share of the other density's, so that equal scores make no infinite peak.


@dataclass(frozen=True)
class Normal:
    """A normal density of scores, or one for each trial."""

    mean: Floats
    variance: Floats

    @classmethod
    def of(cls, scores: ArrayLike) -> "Normal":
        """Fit along the last axis. NaN marks a score left out; under two scores the variance is NaN."""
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
    """
    evidence, gap = floats(evidence), target.mean - non_target.mean
    widest = np.maximum(target.variance, non_target.variance)
    least = _LEAST_VARIANCE * np.where(widest > 0, widest, np.where(gap > 0, gap**2, 1))
    v1, v0 = np.maximum(target.variance, least), np.maximum(non_target.variance, least)
    turn = non_target.mean - gap * v0 / np.where(v1 == v0, np.nan, v1 - v0)
    held = np.clip(evidence, np.where(v1 > v0, turn, -np.inf), np.where(v1 < v0, turn, np.inf))
    ratio = Normal(target.mean, v1).ln_density(held) - Normal(non_target.mean, v0).ln_density(held)
    return np.where((gap > 0) | np.isnan(ratio), ratio / LN10, 0.0)
