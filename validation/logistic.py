"""Logistic regression that weighs both kinds of trial equally, so that its output is a log LR."""

import numpy as np
from numpy.typing import ArrayLike

from validation.arrays import Floats, floats, labels, softplus
from validation.errors import InputError, UnsuitableError

_MAX_STEPS = 200


def fit_logistic(
    inputs: ArrayLike,
    same: ArrayLike,
    *,
    smoothing: float = 0.0,
    ridge: float = 0.0,
    centre: ArrayLike = 0.0,
    non_negative: bool = False,
) -> tuple[Floats, float]:
    """Fit a logistic regression whose output z = inputs @ weights + intercept is an ln LR.

    With sp(z) = ln(1 + e^z), and S and D the same-speaker and different-speaker trials, the fit minimises

        mean_S [sp(-z) + smoothing sp(z)] + mean_D [sp(z) + smoothing sp(-z)] + ridge |weights - centre|² / 2

    The defaults are the plain published fit, which has no finite answer if the classes do not overlap.

    Args:
        inputs: finite scores, shape (trials,) or (trials, systems).
        same: whether each trial is of one speaker, shape (trials,).
        smoothing: how much each trial also counts for the other kind. Morrison's robust form has 0.001.
        ridge: the strength of the penalty on the weights. `Weigher` chooses one for you.
        centre: the weights that the penalty pulls towards, one number or shape (systems,).
        non_negative: whether weights below zero are forbidden.

    Returns:
        The weights, shape (systems,), and the intercept, in ln LR.

    Raises:
        UnsuitableError: the fit has no finite answer.

    References:
        Morrison, G. S. (2013). Tutorial on logistic-regression calibration and fusion: converting a score to
        a likelihood ratio. Australian Journal of Forensic Sciences, 45(2), 173-197.

    Examples:
        >>> weights, intercept = fit_logistic([1, 1, 1, 0, 0, 0, 0, 1], [1, 1, 1, 1, 0, 0, 0, 0])
        >>> print(np.exp([intercept, weights[0] + intercept]).round(2))  # the LRs of the scores 0 and 1
        [0.33 3.  ]
    """
    same = labels(same)
    if same.all() or not same.any() or not np.isfinite(floats(inputs)).all():
        raise InputError("Calibration needs finite scores of same-speaker and different-speaker trials.")
    design = np.vstack([floats(inputs).reshape(len(same), -1).T, np.ones(len(same))])
    share = np.where(same, 1 / same.sum(), 1 / (~same).sum()) * (1 + smoothing)
    wanted = design @ (share * np.where(same, 1, smoothing)) / (1 + smoothing)
    is_weight = np.arange(len(design)) < len(design) - 1
    penalty, prior = ridge * is_weight, np.zeros(len(design))
    prior[:-1] = centre
    least = np.where(is_weight & non_negative, 0, -np.inf)

    def assess(point: Floats) -> tuple[float, Floats]:
        z = point @ design
        soft = softplus(z)
        return float(share @ soft - wanted @ point + penalty @ (point - prior) ** 2 / 2), np.exp(z - soft)

    point = prior
    loss, probability = assess(point)
    for _ in range(_MAX_STEPS):  # Newton's method, projected on to the allowed weights.
        gradient = design @ (share * probability) - wanted + penalty * (point - prior)
        hessian = (design * (share * probability * (1 - probability))) @ design.T + np.diag(penalty)
        free = (point > least) | (gradient < 0)
        step = np.zeros(len(point))
        step[free] = np.linalg.lstsq(hessian[free][:, free], gradient[free])[0]
        if gradient @ step < 1e-13:
            point = np.maximum(point - step, least)
            break
        while True:  # Halve the step until the loss no longer rises.
            moved = np.maximum(point - step, least)
            new_loss, probability = assess(moved)
            if not new_loss > loss + 1e-14:
                break
            step /= 2
        point, loss = moved, new_loss
    else:
        raise UnsuitableError("The logistic fit did not converge. Regularise it, or rescale the scores.")
    if not (ridge or smoothing) and loss < 1e-9:
        raise UnsuitableError(
            "The classes do not overlap, so a plain logistic fit is infinite. Regularise it."
        )
    return point[:-1], float(point[-1])
