"""Turning a similarity into a score that also weighs typicality, against a cohort of other speakers."""

import numpy as np

from voxlib.systems.protocol import Floats

#: The most recordings of each side in a cohort, and the fewest that give a mean and a spread.
MOST, FEWEST = 120, 5


def mean_score(scores: Floats, axis: int = -1) -> Floats:
    """The mean of the scores that exist, or NaN."""
    count = np.isfinite(scores).sum(axis=axis)
    return np.nansum(scores, axis=axis) / np.where(count > 0, count, np.nan)


def moments(similarity: Floats, axis: int) -> Floats:
    """The mean and the standard deviation along an axis, stacked. NaN is left out, and too few give NaN."""
    count = np.isfinite(similarity).sum(axis=axis)
    count = np.where(count >= FEWEST, count, np.nan)
    mean = np.nansum(similarity, axis=axis) / count
    spread = np.sqrt(np.nansum((similarity - np.expand_dims(mean, axis)) ** 2, axis=axis) / (count - 1))
    return np.array([mean, np.where(spread > 1e-9, spread, np.nan)])


def standardise(similarity: Floats, of_rows: Floats, of_columns: Floats) -> Floats:
    """By how many standard deviations each similarity passes its row's and its column's `moments`."""
    return (
        (similarity - of_rows[0][:, None]) / of_rows[1][:, None]
        + (similarity - of_columns[0]) / of_columns[1]
    ) / 2


def normalise(similarity: Floats, to_cohort: Floats, from_cohort: Floats) -> Floats:
    """Standardise (questioned, known) by (questioned, cohort) and by (cohort, known)."""
    return standardise(similarity, moments(to_cohort, 1), moments(from_cohort, 0))
