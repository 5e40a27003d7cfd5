"""Whether both sides of a pair are foreign to the population, in language, style of speech or channel.

Two recordings that differ from the population in the same way look alike, whoever spoke. No measure shows
this with certainty, so the rule is graded: the more foreign a pair seems, the stronger its evidence must be.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd

from validation.arrays import Bools, Floats, Ints
from voxlib.systems.cohort import mean_score

#: Foreignness is the number of standard deviations by which a recording lies farther from the centre of the
#: population than the usual member does. Up to this value it has no effect.
_USUAL = 0.9
#: Each further standard deviation can account for this much of a log10 LR.
_EXPLAINED = 2.5
#: The log10 LR that has to be left when foreignness has accounted for its part.
_LEFT = 1.0
#: Above this foreignness no LR above 1 is given.
FOREIGN = 4.0
#: The more foreign side of a pair counts for at most this much more than the other side.
_LEAD = 2.0
#: Tens of speakers show the correlations between measures only roughly, so these are shrunk by this share.
_SHRINKAGE = 0.4
#: No member of the population counts for more than this many standard deviations in a correlation.
_WIDEST = 4.0
#: Turns a median absolute deviation into a normal distribution's standard deviation.
_NORMAL = 1.4826


def standard_scores(values: Floats, population: Floats) -> Floats:
    """In standard deviations from the population's median, column by column. Missing values stay missing.

    Medians are used so that odd members do not widen the population.
    """
    centre = _median(population)
    return (values - centre) / (_NORMAL * _median(abs(population - centre)) + 1e-9)


def foreignness(
    distance: Callable[[Floats, Floats], Floats], own: Floats, population: Floats, folds: Ints
) -> Floats:
    """The foreignness of each row of `own`, by its `distance` from the rows of `population`.

    A member lies nearer to a population that holds its speaker than a stranger would. So one of the `folds`
    at a time is left out, and both its members and `own` are measured against the rest.
    """
    mine, usual = [], []
    for fold in np.unique(folds):
        found = distance(np.vstack([own, population[folds == fold]]), population[folds != fold])
        mine.append(found[: len(own)])
        usual.append(found[len(own) :])
    return standard_scores(np.mean(mine, axis=0), np.concatenate(usual))


def plain_distance(own: Floats, population: Floats) -> Floats:
    """Of each row from the population's median, for measures that are all on one scale."""
    return np.asarray(np.linalg.norm(own - _median(population), axis=1))


def mahalanobis_distance(own: Floats, population: Floats) -> Floats:
    """The same for measures of different kinds. A missing measure counts as a usual one."""
    theirs = np.nan_to_num(standard_scores(population, population)).clip(-_WIDEST, _WIDEST)
    covariance = (1 - _SHRINKAGE) * theirs.T @ theirs / len(theirs) + _SHRINKAGE * np.eye(theirs.shape[1])
    scores = np.nan_to_num(standard_scores(own, population))
    return np.sqrt((scores * np.linalg.solve(covariance, scores.T).T).sum(axis=1))


def foreignness_of_pairs(questioned: Floats, known: Floats, *, one_band: bool = True) -> Floats:
    """The mean of the two sides' foreignness. `known` has a column for each of a pair's known recordings.

    One foreign side alone makes no strangers look alike, so its lead over the other side is limited. Between
    a call and a wide-band recording it has none, since a foreign line on one side is no common source.
    """
    lower, higher = np.sort(np.nan_to_num([questioned, mean_score(known)]), axis=0)
    return (lower + np.minimum(higher, lower + (_LEAD if one_band else 0))) / 2


def could_explain(foreign: Floats, log10_lr: Floats) -> Bools:
    """Whether strangers who are this foreign could have got this unbounded log10 LR."""
    return (foreign > _USUAL) & (log10_lr - _EXPLAINED * (foreign - _USUAL) < _LEFT)


def _median(values: Floats) -> Floats:
    """Of each column, without its missing values."""
    return pd.DataFrame(values).median().to_numpy() if np.isnan(values).any() else np.median(values, axis=0)
