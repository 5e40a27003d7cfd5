"""The back end for systems that give one long vector per recording, adapted to the population.

Each side is centred on its own condition's mean. The directions in which one speaker's recordings differ,
by session or by channel, are damped. The score is the cosine, normalised against the cohort.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from voxlib.cache import Arrays
from voxlib.systems.cohort import MOST, normalise
from voxlib.systems.protocol import Floats, Sample, Training, Unusable, UnusableError

Vectors = NDArray[Any]

#: How much of the mean within-speaker variance is added in every direction before whitening. A population
#: of tens of speakers shows only a few of the directions, so they are damped rather than removed.
_SHRINKAGE = 2.0


def unit(vectors: Vectors) -> Vectors:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


def fit_back_end(training: Training, questioned: Vectors, known: Vectors) -> Arrays:
    """Learn from the vectors of `training`'s two sides."""
    fit = {"questioned_mean": questioned.mean(axis=0), "known_mean": known.mean(axis=0)}
    centred = np.vstack([questioned - fit["questioned_mean"], known - fit["known_mean"]])
    deviations = centred - _speaker_means(centred, [*training.questioned, *training.known])
    variances, mixes = np.linalg.eigh((deviations @ deviations.T).astype(np.float64))
    seen = variances > 1e-4 * variances.max() + 1e-9
    if not seen.any():
        raise UnusableError(Unusable.POPULATION_LACKS_VARIATION)
    variances = variances[seen]
    fit["directions"] = (mixes[:, seen] / np.sqrt(variances)).T.astype(centred.dtype) @ deviations
    fit["damping"] = (1 - (1 + variances / (_SHRINKAGE * variances.mean())) ** -0.5).astype(centred.dtype)
    for side, vectors in (("questioned", questioned), ("known", known)):
        fit[f"{side}_cohort"] = _project(fit, vectors[:MOST], side)
    return fit


def score_vectors(fit: Arrays, questioned: Vectors, known: Vectors) -> Floats:
    """The mean of two scores: the cosine normalised by each recording's own cohort scores, and by all.

    The first follows a recording whose conditions are a little off; the second has no sampling noise.
    """
    questioned, known = _project(fit, questioned, "questioned"), _project(fit, known, "known")
    cosine = (questioned @ known.T).astype(np.float64)
    own = normalise(cosine, questioned @ fit["known_cohort"].T, fit["questioned_cohort"] @ known.T)
    return (own + cosine / (fit["questioned_cohort"] @ fit["known_cohort"].T).std()) / 2


def _speaker_means(vectors: Vectors, samples: Sequence[Sample]) -> Vectors:
    speakers = np.array([sample.speaker for sample in samples])
    same = (speakers[:, None] == speakers).astype(vectors.dtype)
    return same @ vectors / same.sum(axis=1, keepdims=True)


def _project(fit: Arrays, vectors: Vectors, side: str) -> Vectors:
    centred = vectors - fit[f"{side}_mean"]
    return unit(centred - (centred @ fit["directions"].T * fit["damping"]) @ fit["directions"])
