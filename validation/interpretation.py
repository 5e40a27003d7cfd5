"""A case's scores read against target and non-target score densities, as Phonexia Voice Inspector does.

H1 is that the suspect is the questioned speaker, and H0 that someone else is.
"""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from validation.arrays import LN10, Floats, floats, joined
from validation.bounds import elub
from validation.density import MIN_OWN_SESSIONS, Normal, density_log10_lr, pool_target
from validation.errors import InputError, UnsuitableError


@dataclass(frozen=True)
class OwnScores:
    """The suspect's recordings against each other, across sessions and in the case's conditions.

    Attributes:
        scores: on the scale of the other scores, shape (pairs,).
        sessions: the number of sessions that they come from, which must be three or more.

    Examples:
        >>> own = OwnScores([4, 5, 6], sessions=3)
        >>> print(interpret([1], [2, 4, 6], [-6, -3, 0], speakers=9, own=own).target.mean)
        5.0
    """

    scores: ArrayLike
    sessions: int


@dataclass(frozen=True)
class Interpretation:
    """A score read against two densities. Make one with `interpret`.

    Attributes:
        evidence_scores: the questioned recording against each of the suspect's recordings.
        target_scores: the same-speaker scores behind `target`.
        non_target_scores: the different-speaker scores behind `non_target`.
        target: the density of scores under H1.
        non_target: the density of scores under H0.
        bounds: the lowest and the highest log10 LR that the validation supports.
        axis: the unit of all scores and densities. LRs are log10, whatever the axis.

    Examples:
        >>> reading = interpret([1, 3], [2, 4, 6], [-6, -3, 0], speakers=30, bounds=(-2, 2))
        >>> reading.evidence, round(reading.p_h1, 3), round(reading.p_h0, 3)
        (2.0, 0.121, 0.033)
    """

    evidence_scores: Floats
    target_scores: Floats
    non_target_scores: Floats
    target: Normal
    non_target: Normal
    bounds: tuple[float, float]
    axis: Literal["ln", "log10"]

    @property
    def evidence(self) -> float:
        """E, the mean score of the questioned recording against the suspect's recordings."""
        return float(self.evidence_scores.mean())

    @property
    def p_h1(self) -> float:
        return math.exp(self.target.ln_density(self.evidence))

    @property
    def p_h0(self) -> float:
        return math.exp(self.non_target.ln_density(self.evidence))

    @property
    def unbounded(self) -> float:
        """log10 of p(E|H1) / p(E|H0), except in a tail where that ratio would turn around."""
        return float(density_log10_lr(self.evidence, self.target, self.non_target))

    @property
    def log10_lr(self) -> float:
        return float(np.clip(self.unbounded, *self.bounds))

    def values(self) -> pd.DataFrame:
        """Every score behind the chart."""
        kinds = {
            "evidence": self.evidence_scores,
            "target": self.target_scores,
            "non-target": self.non_target_scores,
        }
        kind = np.repeat(list(kinds), [len(scores) for scores in kinds.values()])
        return pd.DataFrame({"kind": kind, f"score_{self.axis}": np.concatenate(list(kinds.values()))})


def interpret(
    evidence_scores: ArrayLike,
    target_scores: ArrayLike,
    non_target_scores: ArrayLike,
    *,
    speakers: int,
    own: OwnScores | None = None,
    bounds: tuple[float, float] | None = None,
    axis: Literal["ln", "log10"] = "ln",
) -> Interpretation:
    """Read one questioned recording's scores against the densities of target and non-target scores.

    Args:
        evidence_scores: the questioned recording against each of the suspect's recordings, shape
            (recordings,). All scores are given as natural logarithms.
        target_scores: the population's same-speaker scores, three or more.
        non_target_scores: the population's scores against the suspect or against the questioned recording,
            three or more.
        speakers: the number of speakers in the population.
        own: the suspect's own scores. The target density is then the suspect's, with its variance pooled with
            the population's.
        bounds: the log10 bounds of the validation that supports the case. By default they are the ELUB of
            these scores, capped at `speakers`.
        axis: "log10" shows the scores divided by ln 10.

    Returns:
        The `Interpretation`, with the Evidence, the heights of both densities there, and the log10 LR.

    Raises:
        UnsuitableError: the scores are too few, or all equal.

    References:
        Phonexia (undated). Interpretation of results. In the online manual of Phonexia Voice Inspector.

    Examples:
        >>> reading = interpret([1, 3], [2, 4, 6], [-6, -3, 0], speakers=30, bounds=(-2, 2))
        >>> round(reading.log10_lr, 2)
        0.56
    """
    if axis not in ("ln", "log10"):
        raise InputError(f"The axis of scores is ln or log10, not {axis!r}.")
    unit = LN10 if axis == "log10" else 1.0
    evidence = _scores(evidence_scores, "evidence", 1) / unit
    targets = _scores(target_scores, "target", 3) / unit
    others = _scores(non_target_scores, "non-target", 3) / unit
    target, non_target = Normal.of(targets), Normal.of(others)
    if bounds is None:
        scores, same = joined(targets, others)
        bounds = elub(density_log10_lr(scores, target, non_target), same, cap=speakers)
    if own is not None:
        if own.sessions < MIN_OWN_SESSIONS:
            raise UnsuitableError(
                f"The suspect's own target scores need {MIN_OWN_SESSIONS} sessions, and there are "
                f"{own.sessions}. Use the population's target scores."
            )
        targets = _scores(own.scores, "own target", 3) / unit
        target = pool_target(Normal.of(targets), own.sessions, target, speakers)
    if not (target.variance > 0 and non_target.variance > 0):
        raise UnsuitableError("The target or non-target scores are all equal, so they have no density.")
    return Interpretation(evidence, targets, others, target, non_target, bounds, axis)


def _scores(values: ArrayLike, kind: str, least: int) -> Floats:
    scores = floats(values).ravel()
    if not np.isfinite(scores).all():
        raise InputError(f"Some {kind} scores are missing or infinite. Leave them out first.")
    if len(scores) < least:
        raise UnsuitableError(
            f"The densities need {least} or more {kind} scores, and there are {len(scores)}."
        )
    return scores
