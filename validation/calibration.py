"""One system's scores as log10 likelihood ratios, and several systems' as one."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from validation.arrays import LN10, Bools, Floats, by_class, joined, quantile, thin
from validation.bounds import elub, elub_of_sorted
from validation.density import Normal, density_log10_lr
from validation.logistic import fit_logistic
from validation.metrics import cllr

#: `given` takes scores that already are log10 LRs, and only bounds them.
Method = Literal["logistic", "density", "given"]

#: The prior standard deviation of a slope, in ln LR per standard deviation of the scores. A slope of 4
#: belongs to a system with an equal error rate of 2%.
SLOPE_PRIOR = 4.0
#: The prior standard deviation of a fusion weight, around 1 for the best system and 0 for the others.
WEIGHT_PRIOR = 0.3
_OUTLIER = 3.0  # Standard deviations beyond the outer class median at which a training score is held.
_MOST_SCORES = 100_000  # Of each kind. More are represented by as many quantiles.


@dataclass(frozen=True)
class Line:
    slope: float
    intercept: float

    def __call__(self, scores: Floats) -> Floats:
        return self.slope * scores + self.intercept


@dataclass(frozen=True)
class Densities:
    target: Normal
    non_target: Normal

    def __call__(self, scores: Floats) -> Floats:
        return density_log10_lr(scores, self.target, self.non_target)


@dataclass(frozen=True)
class Calibration:
    """One system's fit. Every limit is a pair of log10 LRs."""

    #: From scores to unbounded log10 LRs. It never falls as the score rises.
    curve: Line | Densities
    bounds: tuple[float, float]
    #: How far this system's LR counts in a fusion.
    reach: tuple[float, float]

    @classmethod
    def fit(
        cls, scores: Floats, same: Bools, *, speakers: int, method: Method, cap: int | None
    ) -> "Calibration":
        """`speakers` is how many have a same-speaker trial: the amount of independent data."""
        targets, others = by_class(scores, same)
        curve: Line | Densities
        if method == "logistic":
            curve = _fit_line(thin(targets, _MOST_SCORES), thin(others, _MOST_SCORES), speakers)
        elif method == "density":
            curve = Densities(Normal.of(targets), Normal.of(others))
        else:
            curve = Line(1.0, 0.0)
        targets, others = curve(targets), curve(others)
        # A long tail on one side only is a model's extrapolation, so the shorter side sets the limit.
        reach = max(math.log10(speakers), min(quantile(targets, 0.975), -quantile(others, 0.025)))
        seen = min(targets[0], others[0], 0), max(targets[-1], others[-1], 0)
        return cls(curve, elub_of_sorted(targets, others, cap), (max(seen[0], -reach), min(seen[1], reach)))


def _fit_line(targets: Floats, others: Floats, speakers: int) -> Line:
    """Regularised logistic calibration of sorted scores, the same whatever their origin and unit."""
    low, high = sorted(quantile(kind, 0.5) for kind in (targets, others))
    scores, same = joined(targets, others)
    quartile_spread = sum(quantile(kind, 0.75) - quantile(kind, 0.25) for kind in (targets, others)) / 2
    if np.ptp(scores) == 0:
        return Line(0.0, 0.0)
    # The floor serves scores that are mostly tied.
    scale = max(quartile_spread / 1.349, (high - low) / 20) or float(scores.std())
    middle = (low + high) / 2
    held = np.clip(scores, low - _OUTLIER * scale, high + _OUTLIER * scale)
    ridge = 1 / (speakers * SLOPE_PRIOR**2)
    (slope,), intercept = fit_logistic((held - middle) / scale, same, ridge=ridge, non_negative=True)
    if slope == 0:
        return Line(0.0, 0.0)
    return Line(float(slope / scale / LN10), float((intercept - slope * middle / scale) / LN10))


@dataclass(frozen=True)
class Fusion:
    """The fused log10 LR: `intercept` plus `weights` times the systems' log10 LRs, each within reach."""

    systems: tuple[str, ...]
    weights: Floats
    intercept: float
    bounds: tuple[float, float]

    @classmethod
    def fit(
        cls, systems: tuple[str, ...], inputs: Floats, same: Bools, *, speakers: int, cap: int | None
    ) -> "Fusion":
        """Start from the best system alone, and move as far as `inputs` (n, systems) justify."""
        best = np.eye(len(systems))[np.argmin([cllr(column, same) for column in inputs.T])]
        ridge = 1 / (speakers * WEIGHT_PRIOR**2)
        weights, intercept = fit_logistic(inputs * LN10, same, ridge=ridge, centre=best, non_negative=True)
        intercept /= LN10
        return cls(systems, weights, intercept, elub(inputs @ weights + intercept, same, cap=cap))
