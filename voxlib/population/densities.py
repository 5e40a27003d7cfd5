"""The density alternative to logistic calibration, after Phonexia Voice Inspector.

Its scores are a system's logistic LRs, since Voice Inspector's are LRs too. A validation and a case each lay
out their trials in a table, and `_densities` chooses every trial's two densities from that table.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from validation.arrays import LN10, Bools, Floats, Ints
from validation.density import Normal, density_log10_lr, pool_target
from validation.folds import splits
from validation.interpretation import Interpretation
from validation.weighing import FUSED, Weighed, cross_validate
from voxlib.population.case_scores import Role
from voxlib.population.settings import Settings
from voxlib.population.trials import Trials


def validate_densities(logistic: Weighed, trials: Trials, settings: Settings, cap: int | None) -> Weighed:
    """Each column's density LRs. The population's densities and the bounds come from other speakers."""
    folds = trials.pairs.folds
    layout = pd.DataFrame(
        {
            "same": trials.same,
            "questioned": trials.row,
            "known": trials.model,
            "questioned_speaker": trials.speakers[0].codes.astype(np.intp),
            "known_speaker": trials.speakers[1].codes.astype(np.intp),
            "questioned_session": np.array([one.session for one in trials.pairs.questioned])[trials.row],
            "known_session": np.array([one.session for one in trials.pairs.known])[trials.column],
        }
    )
    bounded, unbounded = pd.DataFrame(), pd.DataFrame()
    for name, lrs in logistic.unbounded.items():
        scores = lrs.to_numpy() * _unit(settings)
        moments = np.full((4, len(scores)), np.nan)
        for train, test in splits(*trials.speakers, folds):
            target, other = _of_population(scores[train], trials.same[train])
            moments[:, test] = np.vstack([target.mean, target.variance, other.mean, other.variance])
        densities = _densities(
            scores, layout, Normal(*moments[:2]), Normal(*moments[2:]), settings, len(folds)
        )
        unbounded[name] = density_log10_lr(scores, *densities)
        given = unbounded[name].to_frame("given")
        weighed = cross_validate(given, trials.same, *trials.speakers, folds=folds, method="given", cap=cap)
        bounded[name] = weighed.log10_lr[FUSED]
    return Weighed(bounded, unbounded)


def interpret_case(
    case_lrs: pd.Series,
    own_sessions: Sequence[tuple[str, str]],
    population_lrs: Floats,
    same: Bools,
    *,
    settings: Settings,
    speakers: int,
    bounds: tuple[float, float],
) -> Interpretation:
    """A case's evidence read against the densities that the settings choose.

    `case_lrs` are the logistic log10 LRs of the case's trials by `Role`, the evidence first. `population_lrs`
    are those of the validation, and `same` marks its same-speaker trials.
    """
    scores, population = case_lrs.to_numpy() * _unit(settings), population_lrs * _unit(settings)
    own, to_known, from_questioned = (
        case_lrs.index == role for role in (Role.OWN, Role.TO_KNOWN, Role.FROM_QUESTIONED)
    )
    sessions = np.full((len(scores), 2), "", object)
    sessions[own] = np.reshape(own_sessions, (-1, 2))
    # The case's own recordings and speakers have the number 0, and all of the population's the number 1.
    layout = pd.DataFrame(
        {
            "same": own,
            **dict.fromkeys(("questioned", "questioned_speaker"), to_known.astype(np.intp)),
            **dict.fromkeys(("known", "known_speaker"), from_questioned.astype(np.intp)),
            "questioned_session": sessions[:, 0],
            "known_session": sessions[:, 1],
        }
    )
    densities = _densities(scores, layout, *_of_population(population, same), settings, speakers)
    target, non_target = (Normal(np.ravel(one.mean)[0], np.ravel(one.variance)[0]) for one in densities)
    targets = scores[own] if settings.target_scores == "suspect" else population[same]
    others = {
        "population": population[~same],
        "suspect": scores[to_known],
        "questioned": scores[from_questioned],
    }
    shown = [kind[np.isfinite(kind)] for kind in (targets, others[settings.non_target_scores])]
    return Interpretation(scores[:1], shown[0], shown[1], target, non_target, bounds, settings.score_axis)


def _unit(settings: Settings) -> float:
    """Turns a log10 LR into a score on the chosen axis, which changes the plot and no LR."""
    return LN10 if settings.score_axis == "ln" else 1.0


def _of_population(scores: Floats, same: Bools) -> tuple[Normal, Normal]:
    return Normal.of(scores[same]), Normal.of(scores[~same])


def _densities(
    scores: Floats,
    layout: pd.DataFrame,
    target: Normal,
    non_target: Normal,
    settings: Settings,
    speakers: int,
) -> tuple[Normal, Normal]:
    """Each trial's target and non-target density: the population's, as given, unless others are chosen."""
    impostors = np.where(layout["same"], np.nan, scores)
    if settings.non_target_scores == "suspect":
        non_target = _anchored(impostors, layout["known"].to_numpy(), layout["questioned_speaker"].to_numpy())
    elif settings.non_target_scores == "questioned":
        non_target = _anchored(impostors, layout["questioned"].to_numpy(), layout["known_speaker"].to_numpy())
    if settings.target_scores == "suspect":
        own, sessions = _own_targets(scores, layout)
        target = pool_target(own, sessions, target, speakers)
    return target, non_target


def _anchored(scores: Floats, anchor: Ints, speaker: Ints) -> Normal:
    """For each trial, the scores of the trials that share its anchor, less those of its other speaker."""
    part = np.unique(anchor * (speaker.max() + 1) + speaker, return_inverse=True)[1]
    count, total, squares = (
        np.bincount(anchor, values)[anchor] - np.bincount(part, values)[part]
        for values in (np.isfinite(scores), np.nan_to_num(scores), np.nan_to_num(scores) ** 2)
    )
    count = np.where(count > 2, count, np.nan)
    return Normal(total / count, (squares - total**2 / count) / (count - 1))


def _own_targets(scores: Floats, layout: pd.DataFrame) -> tuple[Normal, Floats]:
    """For each trial, the known speaker's own scores without the questioned session, and their sessions."""
    same, first, second = (
        layout[name].to_numpy() for name in ("same", "questioned_session", "known_session")
    )
    found = np.zeros((3, len(scores)))
    for positions in map(np.asarray, layout.groupby("known_speaker").indices.values()):
        own = positions[same[positions] & np.isfinite(scores[positions])]
        left_out = np.where(same[positions], first[positions], "")
        for session in np.unique(left_out):
            kept = own[(first[own] != session) & (second[own] != session)]
            normal, sessions = Normal.of(scores[kept]), len({*first[kept], *second[kept]})
            found[:, positions[left_out == session]] = np.vstack([normal.mean, normal.variance, sessions])
    return Normal(found[0], found[1]), found[2]
