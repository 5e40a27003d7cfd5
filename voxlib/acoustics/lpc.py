"""Linear prediction, on many frames at once.

A predictor is a row (1, a_1, ..., a_p): the inverse filter A(z) = 1 + a_1/z + ... + a_p/z^p.
"""

import numpy as np
from numpy.typing import ArrayLike

from validation.arrays import Floats


def autocorrelation(frames: ArrayLike, order: int) -> Floats:
    """Lags 0 to `order` of frames that are already windowed: (n, samples) -> (n, order + 1)."""
    rows = np.asarray(frames, dtype=np.float64)
    size = rows.shape[-1]
    lags = [np.vecdot(rows[..., lag:], rows[..., : max(size - lag, 0)]) for lag in range(order + 1)]
    return np.stack(lags, axis=-1)


def levinson(r: ArrayLike) -> tuple[Floats, Floats]:
    """The predictors (n, p + 1) of autocorrelations (n, p + 1), and the energy (n,) that each leaves.

    The recursion stops early for a frame that is predicted perfectly, so silence gives A(z) = 1.
    """
    lags = np.asarray(r, dtype=np.float64)
    a = np.zeros_like(lags)
    a[..., 0] = 1
    error = lags[..., 0].copy()
    going = np.ones(error.shape, dtype=bool)
    for step in range(1, lags.shape[-1]):
        missed = np.vecdot(a[..., :step], lags[..., step:0:-1])
        going &= (np.abs(missed) < error) & (error > 1e-12 * lags[..., 0])
        reflection = np.divide(-missed, error, out=np.zeros_like(error), where=going)
        a[..., : step + 1] += reflection[..., None] * a[..., step::-1]
        error *= 1 - reflection**2
    return a, error


def line_spectral_frequencies(a: ArrayLike, rate: float) -> Floats:
    """The rising line spectral frequencies in Hz of stable predictors: (n, p + 1) -> (n, p)."""
    predictors = np.asarray(a, dtype=np.float64)
    order = predictors.shape[-1] - 1
    padded = np.concatenate([predictors, np.zeros_like(predictors[..., :1])], axis=-1)
    total, difference = padded + padded[..., ::-1], padded - padded[..., ::-1]
    # Roots at z = 1 and z = -1 belong to every predictor and are no frequencies.
    difference = _without_root(difference, 1)
    if order % 2:
        difference = _without_root(difference, -1)
    else:
        total = _without_root(total, -1)
    cosines = np.concatenate([_root_cosines(total), _root_cosines(difference)], axis=-1)
    return np.sort(np.arccos(np.clip(cosines, -1, 1)), axis=-1) * rate / (2 * np.pi)


def _without_root(polynomials: Floats, root: int) -> Floats:
    signs = float(root) ** np.arange(polynomials.shape[-1])
    return (np.cumsum(polynomials * signs, axis=-1) * signs)[..., :-1]


def _root_cosines(palindromes: Floats) -> Floats:
    """On the unit circle a palindrome is a Chebyshev series in cos(w), whose roots are eigenvalues."""
    half = palindromes.shape[-1] // 2
    if half < 2:
        return -palindromes[..., 1 : half + 1] / 2
    series = palindromes[..., half:0:-1] / palindromes[..., :1]
    series[..., 0] /= 2
    recurrence = (np.eye(half, k=1) + np.eye(half, k=-1)) / 2
    recurrence[0, 1] = 1
    matrices = np.tile(recurrence, (*series.shape[:-1], 1, 1))
    matrices[..., -1, :] -= series / 2
    return np.asarray(np.linalg.eigvals(matrices).real)


def residual_weights(a: Floats) -> Floats:
    """Rows whose dot product with an autocorrelation is the energy that the predictor leaves of it."""
    weights = 2 * autocorrelation(a, a.shape[-1] - 1)
    weights[..., 0] /= 2
    return weights


def ratio_terms(r: Floats, a: Floats) -> tuple[Floats, Floats]:
    """Two arrays like the autocorrelations `r`, whose own predictors are `a`. No frame may be silent.

    One frame's row of the first times another's row of the second is Itakura's likelihood ratio: the energy
    that the other's predictor leaves of the frame, over what its own leaves. His distance is its logarithm.
    """
    weights = residual_weights(a)
    return r / np.vecdot(r, weights)[:, None], weights
