"""Intervals for the measures of validity, by resampling speakers, whose trials are not independent."""

from dataclasses import astuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from validation.arrays import Floats, Ints, by_class, encode, floats, labels
from validation.errors import UnsuitableError
from validation.metrics import Hull, Metrics, cost, metrics, run_starts
from validation.reasons import NoInterval

MIN_SPEAKERS = 10


class _Kind:
    """The trials of one kind, pooled where they share their speakers and their run, and so their weight."""

    def __init__(self, log10_lr: Floats, sign: int, edges: Floats, pair: Ints, speakers: int) -> None:
        self.run_count = len(edges) + 1
        pool, codes = pd.factorize(pair * self.run_count + edges.searchsorted(log10_lr, "right"))
        pair, self.runs = np.divmod(codes, self.run_count)
        self.first, self.second = np.divmod(pair, speakers)
        self.counts = floats(np.bincount(pool))
        self.costs = np.bincount(pool, cost(sign * log10_lr))
        self.misleading = np.bincount(pool, sign * log10_lr < 0)

    def weigh(self, weights: Floats) -> tuple[float, float, Floats]:
        """The mean cost, the rate of misleading evidence, and the count in each run."""
        counts = floats(np.bincount(self.runs, weights * self.counts, self.run_count))
        total = counts.sum()
        return float(weights @ self.costs / total), float(weights @ self.misleading / total), counts


def bootstrap_metrics(
    log10_lr: ArrayLike,
    same: ArrayLike,
    questioned_speaker: ArrayLike,
    known_speaker: ArrayLike,
    *,
    resamples: int = 1000,
    seed: int = 0,
) -> tuple[Metrics, Metrics]:
    """The 95% interval of each measure of validity, from resampling the speakers.

    Speakers are drawn with replacement. A same-speaker trial counts as often as its speaker was drawn, and a
    different-speaker trial as often as the product for its two. The LRs themselves are not refitted. The
    percentile interval is corrected for bias, of which Cllr_min has much, and always holds the estimate.

    Args:
        log10_lr: the log10 likelihood ratio of each trial, shape (trials,).
        same: whether each trial is of one speaker, shape (trials,).
        questioned_speaker: the name or number of each trial's questioned speaker, shape (trials,).
        known_speaker: the same for the known speaker.
        resamples: how many times the speakers are drawn.
        seed: the seed of those draws.

    Returns:
        The lower ends and the upper ends, as two `Metrics`.

    Raises:
        UnsuitableError: fewer than 10 speakers have a same-speaker trial, or the cost is infinite.

    Examples:
        >>> questioned, known = np.indices((20, 20)).reshape(2, -1)
        >>> same = questioned == known
        >>> log10_lr = 2 * same - 1 + np.sin(np.arange(400))
        >>> low, high = bootstrap_metrics(log10_lr, same, questioned, known, resamples=100)
        >>> low.cllr < metrics(log10_lr, same).cllr < high.cllr
        True
    """
    log10_lr, same = floats(log10_lr), labels(same)
    estimate = astuple(metrics(log10_lr, same))
    ordered = by_class(log10_lr, same)
    edges = ordered[0][run_starts(*ordered)[0]]
    del ordered
    (questioned, known), names = encode(questioned_speaker, known_speaker)
    if len(np.unique(questioned[same])) < MIN_SPEAKERS:
        raise UnsuitableError(NoInterval.FEW_SPEAKERS)
    pairs = questioned.astype(np.intp) * len(names) + known
    targets = _Kind(log10_lr[same], 1, edges, pairs[same], len(names))
    others = _Kind(log10_lr[~same], -1, edges, pairs[~same], len(names))
    del pairs
    if np.isinf(targets.costs).any() or np.isinf(others.costs).any():
        raise UnsuitableError(NoInterval.INFINITE_COST)

    generator = np.random.default_rng(seed)
    rows: list[tuple[float, ...]] = []
    while len(rows) < resamples:
        drawn = floats(np.bincount(generator.integers(len(names), size=len(names)), minlength=len(names)))
        own_weights, other_weights = drawn[targets.first], drawn[others.first] * drawn[others.second]
        if not (own_weights.any() and other_weights.any()):
            continue
        own_cost, own_rate, own_counts = targets.weigh(own_weights)
        other_cost, other_rate, other_counts = others.weigh(other_weights)
        hull, actual = Hull.of_counts(own_counts, other_counts), (own_cost + other_cost) / 2
        least = hull.cllr
        rows.append((actual, least, max(actual - least, 0), hull.eer, own_rate, other_rate))
    # The resamples are biased from the estimate as the estimate is from the truth, so they are off twice.
    low, high = np.quantile(rows, [0.025, 0.975], axis=0) - 2 * (np.mean(rows, axis=0) - estimate)
    most = astuple(Metrics(np.inf, 1, np.inf, 0.5, 1, 1))
    return Metrics(*low.clip(0, estimate).tolist()), Metrics(*high.clip(estimate, most).tolist())
