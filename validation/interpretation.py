"""A case's scores read against target and non-target score densities, as Phonexia Voice Inspector does.

H1 is that the suspect is the questioned speaker, and H0 that someone else is.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from validation.arrays import LN10, Floats, floats, joined
from validation.bounds import elub
from validation.density import MIN_OWN_SESSIONS, Normal, density_log10_lr, pool_target
from validation.errors import InputError, UnsuitableError
from validation.report.blocks import Block, Chart, Charts, Facts, Series, Table
from validation.report.statement import round_lr
from validation.report.verbal import Scale, read_scale


@dataclass(frozen=True)
class OwnScores:
    """The suspect's recordings against each other, across `sessions` and in the case's conditions."""

    scores: ArrayLike
    sessions: int


@dataclass(frozen=True)
class Interpretation:
    """Scores and densities are in the units of `axis`. LRs are log10, whatever the axis."""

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

    def chart(self) -> Chart:
        """Both densities, and the Evidence where it meets them."""
        spans = [
            d.mean + np.sqrt(d.variance) * np.linspace(-4, 4, 81) for d in (self.target, self.non_target)
        ]
        x = np.unique(np.concatenate([*spans, [self.evidence]]))
        series = [
            Series("Target scores (H1)", x, np.exp(self.target.ln_density(x))),
            Series("Non-target scores (H0)", x, np.exp(self.non_target.ln_density(x))),
            Series(f"E = {self.evidence:.3g}", [self.evidence], kind="vline"),
            Series(f"p(E|H1) = {self.p_h1:.3g}", [self.evidence], [self.p_h1], "marker"),
            Series(f"p(E|H0) = {self.p_h0:.3g}", [self.evidence], [self.p_h0], "marker"),
        ]
        return Chart("Score densities", f"Score ({self.axis})", "Probability density", series)

    def values(self) -> pd.DataFrame:
        """Every score behind the chart."""
        kinds = {
            "evidence": self.evidence_scores,
            "target": self.target_scores,
            "non-target": self.non_target_scores,
        }
        kind = np.repeat(list(kinds), [len(scores) for scores in kinds.values()])
        return pd.DataFrame({"kind": kind, f"score_{self.axis}": np.concatenate(list(kinds.values()))})

    def blocks(self) -> list[Block]:
        facts = {
            f"Evidence E, the mean score ({self.axis})": self.evidence,
            "p(E|H1)": self.p_h1,
            "p(E|H0)": self.p_h0,
            "log10 LR from the densities, unbounded": self.unbounded,
            "log10 LR from the densities, bounded": self.log10_lr,
        }
        caption = (
            "How probable each score is if the suspect is the questioned speaker (H1) and if not (H0). The "
            "LR is the ratio of the two heights at E. In a tail where that ratio would turn around, it is "
            "held at its turning point; if target scores are not the higher ones, it is 1."
        )
        return [
            Facts(facts),
            Charts([self.chart()], caption),
            Table("Graph values", self.values(), pdf_rows=0),
        ]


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
    """Interpret one questioned recording's scores against each of the suspect's recordings.

    Scores are given as natural logarithms; `axis="log10"` shows them divided by ln 10. `target_scores` are
    those of the population, which has `speakers` speakers. With `own`, the target density is the suspect's,
    its variance pooled with theirs. `non_target_scores` are the population's against the suspect or against
    the questioned recording. Pass the `bounds` of the validation that supports the case; by default they
    are the ELUB of these scores, capped at `speakers`.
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


def score_table(questioned: Mapping[str, Interpretation], scale: Scale | None = None) -> Table:
    """A row for each questioned recording."""
    scale = scale or read_scale()
    rows = [
        {
            "questioned": name,
            f"evidence_{one.axis}": one.evidence,
            "p(E|H1)": one.p_h1,
            "p(E|H0)": one.p_h0,
            "log10_lr": one.log10_lr,
            "lr": round_lr(one.log10_lr, bounds=one.bounds, scale=scale),
            "verbal": scale.phrase(one.log10_lr),
        }
        for name, one in questioned.items()
    ]
    return Table(
        "Score table", pd.DataFrame(rows), "Each LR is bounded. They must not be multiplied together."
    )


def odds_table(log10_lr: float, priors: Sequence[float] = (1e-6, 1e-3, 1e-2, 0.1, 1, 10, 1e3)) -> Table:
    """What this LR would do to a range of prior odds on the same-speaker proposition."""
    rows = [(_odds(prior), _odds(prior * 10**log10_lr)) for prior in priors]
    caption = (
        "An illustration, not a finding. Odds are same speaker : different speakers, and the posterior odds "
        "are the prior odds times the LR. The prior odds come from the other evidence, and are for the court."
    )
    return Table(
        "Prior and posterior odds", pd.DataFrame(rows, columns=["Prior odds", "Posterior odds"]), caption
    )


def _odds(odds: float) -> str:
    larger = f"{float(f'{max(odds, 1 / odds):.2g}'):,.12g}"
    return f"{larger}:1" if odds >= 1 else f"1:{larger}"
