"""Who speaks in each tenth of a second, once the windows are sorted into voices."""

import numpy as np
from scipy import ndimage, special

from validation.arrays import Floats, Ints
from voxlib.acoustics.embedding import WindowEmbedder
from voxlib.acoustics.talk import Talk

#: The label of a frame that is given to nobody.
DOUBTFUL = -1
#: Frames are labelled in cells of this many.
_CELL = 10
#: The network looks at this many cells at a time, and moves on by `_HOP` cells.
_WIDTH, _HOP = 9, 3
#: What a cell's evidence counts for. Neighbouring frames and windows repeat each other.
_NETWORK_WEIGHT, _CEPSTRAL_WEIGHT = 6.0, 1.5
#: The chance that the voice changes from one cell to the next: within a phrase, and after a pause.
_CHANGE, _CHANGE_AFTER_PAUSE = 0.03, 0.4
#: The probability that a voice needs to be given a cell.
_SURE = 0.99
#: At most this share of a voice's cells is left out as doubtful, the least sure first.
_MOST_DOUBTFUL = 0.2
_ROUNDS = 3


def label_frames(talk: Talk, labels: Ints, embedder: WindowEmbedder | None) -> Ints:
    """Each frame's voice or `DOUBTFUL`, starting from the voice of each window."""
    pauses = talk.pauses > 0
    # A cell never reaches across a pause.
    since = np.arange(len(pauses)) - np.maximum.accumulate(np.where(pauses, np.arange(len(pauses)), 0))
    firsts = np.flatnonzero(since % _CELL == 0)
    edges = np.r_[firsts, len(pauses)]
    cepstra = np.add.reduceat(talk.cepstra, firsts).astype(np.float64) / _CELL
    loud = np.add.reduceat(talk.loud, firsts, dtype=np.float64) / _CELL
    embeddings = _embedded(edges, embedder) if embedder else None
    quiet = np.where(pauses[firsts], 1, (1 - loud) / 3)
    change = _CHANGE + (_CHANGE_AFTER_PAUSE - _CHANGE) * quiet

    shares = np.eye(labels.max() + 1)[np.repeat(labels, np.diff(talk.edges))[firsts]]
    for _ in range(_ROUNDS):
        centres = shares.T @ cepstra / (shares.T @ loud + 1e-9)[:, None]
        closeness = cepstra @ centres.T - np.outer(loud, (centres**2).sum(axis=1)) / 2
        evidence = _CEPSTRAL_WEIGHT * cepstra.shape[1] * closeness
        if embeddings is not None:
            centres = shares.T @ embeddings
            centres /= np.linalg.norm(centres, axis=1, keepdims=True)
            evidence += _NETWORK_WEIGHT * embeddings @ centres.T
        revised = _posteriors(evidence, change)
        if len(np.unique(revised.argmax(axis=1))) < shares.shape[1]:
            break  # A voice would vanish, as when more voices were asked for than there are.
        shares = revised
    return np.repeat(_without_doubt(shares), np.diff(edges))


def _embedded(edges: Ints, embedder: WindowEmbedder) -> Floats:
    """For each cell, the embedding of the speech around it."""
    count = len(edges) - 1
    middles = np.arange(0, count + _HOP - 1, _HOP)
    firsts = np.clip(middles - _WIDTH // 2, 0, count - _WIDTH)
    vectors = embedder(edges[firsts], edges[firsts + _WIDTH])
    before, offset = np.divmod(np.arange(count), _HOP)
    after = np.minimum(before + 1, len(vectors) - 1)
    return np.asarray(vectors[before] + (offset / _HOP)[:, None] * (vectors[after] - vectors[before]))


def _posteriors(evidence: Floats, change: Floats) -> Floats:
    """Each voice's probability in each cell, by the forward-backward algorithm."""
    likelihoods = special.softmax(evidence, axis=1) + 1e-12
    count = likelihoods.shape[1]

    def passed(rows: Floats, chances: Floats) -> Floats:
        """What the cells before each one say of it."""
        priors, state = np.empty_like(rows), np.full(count, 1 / count)
        for index, (row, chance) in enumerate(zip(rows, chances, strict=True)):
            priors[index] = state = state * (1 - chance) + (1 - state) * (chance / (count - 1))
            state = state * row / (state @ row)
        return priors

    backward = passed(likelihoods[::-1], np.roll(change, -1)[::-1])[::-1]
    joint = passed(likelihoods, change) * likelihoods * backward
    return np.asarray(joint / joint.sum(axis=1, keepdims=True))


def _without_doubt(shares: Floats) -> Ints:
    """The likeliest voice of each cell, but none where it or a neighbour is unsure."""
    labels = shares.argmax(axis=1)
    sureness = ndimage.uniform_filter1d(shares, 5, axis=0, mode="nearest")[np.arange(len(labels)), labels]
    for label in range(shares.shape[1]):
        own = labels == label
        labels[own & (sureness < min(_SURE, np.quantile(sureness[own], _MOST_DOUBTFUL)))] = DOUBTFUL
    return labels
