"""The density alternative to logistic calibration, validated trial by trial as a case would use it.

Its scores are the logistic LRs of a system, as natural logarithms. Voice Inspector's are LRs too.
"""

import numpy as np
import pandas as pd

from validation.arrays import LN10
from validation.density import Normal, density_log10_lr, pool_target
from validation.folds import splits
from validation.weighing import FUSED, Weighed, cross_validate
from voxlib.casework.settings import Settings
from voxlib.casework.trials.design import Ints, Trials
from voxlib.systems.protocol import Floats


def by_densities(logistic: Weighed, trials: Trials, settings: Settings) -> Weighed:
    """Each column's density LRs, bounded by the trials of other speakers."""
    folds = trials.pairs.folds
    unbounded = logistic.unbounded.apply(lambda lrs: _ratios(lrs.to_numpy() * LN10, trials, settings))
    bounded = {
        name: cross_validate(
            lrs.to_frame("given"), trials.same, *trials.speakers, folds=folds, method="given", cap=len(folds)
        ).log10_lr[FUSED]
        for name, lrs in unbounded.items()
    }
    return Weighed(pd.DataFrame(bounded), unbounded)


def _ratios(scores: Floats, trials: Trials, settings: Settings) -> Floats:
    moments = np.full((4, len(scores)), np.nan)
    for train, test in splits(*trials.speakers, trials.pairs.folds):
        target, other = Normal.of(scores[train & trials.same]), Normal.of(scores[train & ~trials.same])
        moments[:, test] = np.array([target.mean, target.variance, other.mean, other.variance])[:, None]
    target, non_target = Normal(*moments[:2]), Normal(*moments[2:])
    questioned, known = (np.asarray(side.codes, np.intp) for side in trials.speakers)
    impostors = np.where(trials.same, np.nan, scores)
    if settings.non_target_scores == "suspect":
        non_target = _without(impostors, trials.model, questioned)
    elif settings.non_target_scores == "questioned":
        non_target = _without(impostors, trials.row, known)
    if settings.target_scores == "suspect":
        target = pool_target(*_own_targets(scores, trials), target, len(trials.pairs.folds))
    return density_log10_lr(scores, target, non_target)


def _without(scores: Floats, anchor: Ints, speaker: Ints) -> Normal:
    """For each trial, the scores of the trials that share its anchor, less those of its other speaker."""
    part = np.unique(anchor * (speaker.max() + 1) + speaker, return_inverse=True)[1]
    count, total, squares = (
        np.bincount(anchor, values)[anchor] - np.bincount(part, values)[part]
        for values in (np.isfinite(scores), np.nan_to_num(scores), np.nan_to_num(scores) ** 2)
    )
    count = np.where(count > 2, count, np.nan)
    return Normal(total / count, (squares - total**2 / count) / (count - 1))


def _own_targets(scores: Floats, trials: Trials) -> tuple[Normal, Floats]:
    """For each trial, the known speaker's own scores without the questioned session, and their sessions."""
    first = np.array([one.session for one in trials.pairs.questioned])[trials.row]
    second = np.array([one.session for one in trials.pairs.known])[trials.column]
    found = np.zeros((3, len(scores)))
    for positions in map(np.asarray, pd.Series(first).groupby(trials.speakers[1].codes).indices.values()):
        own = positions[trials.same[positions] & np.isfinite(scores[positions])]
        left_out = np.where(trials.same[positions], first[positions], "")
        for session in np.unique(left_out):
            kept = own[(first[own] != session) & (second[own] != session)]
            normal, sessions = Normal.of(scores[kept]), len({*first[kept], *second[kept]})
            found[:, positions[left_out == session]] = np.vstack([normal.mean, normal.variance, sessions])
    return Normal(found[0], found[1]), found[2]
