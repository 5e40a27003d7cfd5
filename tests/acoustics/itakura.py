"""Itakura's distance for every pair, as the reference for voxlib's faster search for the nearest."""

import numpy as np

from voxlib.acoustics.lpc import ratio_terms, residual_weights


def itakura(r, a, others):
    """From each of n frames (autocorrelations `r`, predictors `a`) to each of m other predictors: (n, m)."""
    return np.log(np.maximum(ratio_terms(r, a)[0] @ residual_weights(others).T, 1))


def distances(first, second):
    """The distances of tract and of excitation between two sets of segments, averaged both ways."""
    found = []
    for part in ("tract", "excitation"):
        r_1, r_2 = (getattr(one, f"{part}_autocorrelation") for one in (first, second))
        a_1, a_2 = (getattr(one, f"{part}_lpc") for one in (first, second))
        found.append((itakura(r_1, a_1, a_2) + itakura(r_2, a_2, a_1).T) / 2)
    return found
