"""Morrison's (2011) protocol for MVKD with two recordings a speaker, with nothing trained on a test speaker.

A trial (i, j) has a background without i and j. It is calibrated on trials (u, v) of the other speakers,
whose backgrounds lack all four. One background serves every trial that leaves out the same speakers.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np
from numpy.typing import ArrayLike

from validation.arrays import Floats, floats
from validation.errors import InputError
from validation.logistic import fit_logistic
from validation.mvkd import Mvkd, Sources

MIN_SPEAKERS, MAX_SPEAKERS = 7, 60
SMOOTHING = 0.001
_BATCH = 500  # Backgrounds fitted at once.


@dataclass(frozen=True)
class NestedScores:
    """Raw ln LRs of m speakers in sorted order: one speaker's first recording against another's second."""

    #: (m, m), by the two speakers of a trial.
    test: Floats
    #: (m, m, m, m): [i, j, u, v] is the trial (u, v) without i <= j. NaN where u or v is one of them.
    training: Floats

    def reversed(self) -> "NestedScores":
        """The other direction: the second recording against the first."""
        return NestedScores(self.test.mT, self.training.mT)


def nested_mvkd(
    rows: ArrayLike, speakers: ArrayLike, sessions: ArrayLike, *, published: bool = False
) -> NestedScores:
    """Every MVKD score of Morrison's protocol, for two recordings of each of 7 to 60 speakers.

    Args:
        rows: the measurements, shape (n, p).
        speakers: the speaker of each row, shape (n,).
        sessions: the session of each row, shape (n,). Every speaker needs the same two.
        published: as in `Mvkd.fit`.

    Returns:
        Raw ln LRs: `test` for the trials, shape (speakers, speakers), and `training` for their calibration.

    References:
        Morrison, G. S. (2011). A comparison of procedures for the calculation of forensic likelihood ratios
        from acoustic-phonetic data: multivariate kernel density (MVKD) versus Gaussian mixture
        model-universal background model (GMM-UBM). Speech Communication, 53(2), 242-256.

    Examples:
        >>> random = np.random.default_rng(0)
        >>> speakers, sessions, _ = np.indices((7, 2, 5)).reshape(3, -1)
        >>> rows = random.normal(size=(7, 2))[speakers] + random.normal(size=(70, 2))
        >>> nested_mvkd(rows, speakers, sessions).test.shape
        (7, 7)
    """
    rows, speakers, sessions = floats(rows), np.asarray(speakers), np.asarray(sessions)
    pooled = Sources.of(rows, speakers)
    recordings = [Sources.of(rows[sessions == s], speakers[sessions == s]) for s in np.unique(sessions)]
    m = len(pooled.counts)
    if [len(recording.counts) for recording in recordings] != [m, m]:
        raise InputError("The nested protocol needs the same two sessions of every speaker.")
    if not MIN_SPEAKERS <= m <= MAX_SPEAKERS:
        raise InputError(
            f"The nested protocol takes {MIN_SPEAKERS} to {MAX_SPEAKERS} speakers, not {m}. Use folds."
        )
    scores = NestedScores(np.full((m, m), np.nan), np.full((m, m, m, m), np.nan))
    for size in range(1, 5):
        sets = np.array(list(combinations(range(m), size)))
        for out in np.split(sets, range(_BATCH, len(sets), _BATCH)):
            in_background = (np.arange(m) != out[..., None]).all(axis=1)
            kept = np.nonzero(in_background)[1].reshape(len(out), -1)
            first, second = (recording.take(out) for recording in recordings)
            model = Mvkd.of_sources(pooled.take(kept), published=published)
            ln_lr = model.ln_lr(first.means, first.counts, second.means, second.counts)
            for u, v in product(range(size), repeat=2):
                rest = [out[:, place] for place in range(size) if place not in (u, v)]
                if not rest:
                    scores.test[out[:, u], out[:, v]] = ln_lr[:, u, v]
                elif len(rest) <= 2:
                    scores.training[rest[0], rest[-1], out[:, u], out[:, v]] = ln_lr[:, u, v]
    return scores


def nested_calibration(systems: Sequence[NestedScores]) -> Floats:
    """Calibrate each trial of Morrison's protocol on the trials of the other speakers.

    Args:
        systems: a result of `nested_mvkd` for each system, such as each vowel. Several systems are fused.

    Returns:
        Unbounded ln LRs of the trials i <= j of m speakers, in the order of `np.triu_indices(m)`.

    References:
        Morrison, G. S. (2011). A comparison of procedures for the calculation of forensic likelihood ratios
        from acoustic-phonetic data: multivariate kernel density (MVKD) versus Gaussian mixture
        model-universal background model (GMM-UBM). Speech Communication, 53(2), 242-256.

    Examples:
        >>> random = np.random.default_rng(0)
        >>> speakers, sessions, _ = np.indices((7, 2, 5)).reshape(3, -1)
        >>> rows = random.normal(size=(7, 2))[speakers] + random.normal(size=(70, 2))
        >>> nested_calibration([nested_mvkd(rows, speakers, sessions)]).shape
        (28,)
    """
    u, v = np.triu_indices(len(systems[0].test))
    ln_lr = np.empty(len(u))
    for trial, (i, j) in enumerate(zip(u, v, strict=True)):
        inputs = np.column_stack([system.training[i, j, u, v] for system in systems])
        used = ~np.isnan(inputs[:, 0])
        weights, intercept = fit_logistic(inputs[used], (u == v)[used], smoothing=SMOOTHING)
        ln_lr[trial] = weights @ [system.test[i, j] for system in systems] + intercept
    return ln_lr
