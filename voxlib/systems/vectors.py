"""The back end for systems that give one long vector per recording, adapted to the population.

Each side is centred on its own condition's mean. The directions in which rooms and noise move a recording
can be removed, and those in which one speaker's recordings still differ are damped. The score is the cosine,
normalised against the cohort.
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
#: How many of the directions in which rooms and noise move a recording are removed.
_ROOM_DIRECTIONS = 8


def unit(vectors: Vectors) -> Vectors:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


def fit_back_end(
    training: Training, questioned: Vectors, known: Vectors, in_rooms: Sequence[Vectors] = ()
) -> Arrays:
    """Learn from the vectors of `training`'s two sides, and from each excerpt's vectors `in_rooms`.

    A room moves everyone's vector in much the same direction, so strangers in like rooms would look alike.
    The same excerpt in several rooms shows those directions apart from all that tells voices apart.
    """
    fit = {"questioned_mean": questioned.mean(axis=0), "known_mean": known.mean(axis=0)}
    centred = np.vstack([questioned - fit["questioned_mean"], known - fit["known_mean"]])
    rooms = np.empty((0, centred.shape[1]), centred.dtype)
    if in_rooms:
        moves = np.concatenate([excerpt - excerpt.mean(axis=0) for excerpt in in_rooms])
        rooms = _principal(moves, _ROOM_DIRECTIONS)[1]
    centred -= centred @ rooms.T @ rooms
    deviations = centred - _speaker_means(centred, [*training.questioned, *training.known])
    variances, sessions = _principal(deviations)
    if not len(variances):
        raise UnusableError(Unusable.POPULATION_LACKS_VARIATION)
    damping = 1 - (1 + variances / (_SHRINKAGE * variances.mean())) ** -0.5
    fit["directions"] = np.vstack([rooms, sessions])
    fit["damping"] = np.r_[np.ones(len(rooms)), damping].astype(centred.dtype)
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


def _principal(deviations: Vectors, most: int | None = None) -> tuple[Floats, Vectors]:
    """The sums of squares along the directions in which the rows vary, the largest first, and those."""
    variances, mixes = np.linalg.eigh((deviations @ deviations.T).astype(np.float64))
    seen = np.flatnonzero(variances > 1e-4 * variances.max() + 1e-9)[::-1][:most]
    weights = (mixes[:, seen] / np.sqrt(variances[seen])).T.astype(deviations.dtype)
    return variances[seen], weights @ deviations


def _speaker_means(vectors: Vectors, samples: Sequence[Sample]) -> Vectors:
    speakers = np.array([sample.speaker for sample in samples])
    same = (speakers[:, None] == speakers).astype(vectors.dtype)
    return same @ vectors / same.sum(axis=1, keepdims=True)


def _project(fit: Arrays, vectors: Vectors, side: str) -> Vectors:
    centred = vectors - fit[f"{side}_mean"]
    return unit(centred - (centred @ fit["directions"].T * fit["damping"]) @ fit["directions"])
