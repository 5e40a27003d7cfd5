"""How much an LR would change with other recordings of the same two speakers (Morrison et al. 2010).

A group holds repeated log10 LRs of one pair of speakers. Give unbounded LRs: clamped ones look exact.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from validation.arrays import Bools, Floats, Ints, encode, floats, labels

NEIGHBOURS = 80
_DROPPED = 4  # Per round of the local regression: 5% of the neighbours.


@dataclass(frozen=True)
class Interval:
    """A 95% interval of plus or minus `half_width` in log10 LR, or None and the `reason` for having none."""

    half_width: float | None
    reason: str = ""
    #: The groups with at least two values.
    groups: int = 0
    degrees_of_freedom: int = 0
    pooled_sd: float | None = None


def independent_groups(
    questioned_speaker: ArrayLike,
    known_speaker: ArrayLike,
    questioned_session: ArrayLike,
    known_session: ArrayLike,
    *,
    names: ArrayLike | None = None,
) -> Ints:
    """A group number for each trial among its two speakers' non-overlapping pairs, and -1 for the others.

    No session is used twice in a group. From sessions A to D of each speaker come Morrison's two
    same-speaker pairs (known A with questioned B, C with D) and those two both ways round for different
    speakers. Other designs give what they can. Where several trials join the same two sessions, the first
    by `names` (one per trial) is taken, or without names the first row.
    """
    (questioned, known), speakers = encode(questioned_speaker, known_speaker)
    sessions, session_names = encode(questioned_session, known_session)
    keys = np.array([questioned, known], dtype=np.intp) * len(session_names) + sessions
    distinct, recordings = np.unique(keys, return_inverse=True)
    recordings, owners = recordings.reshape(keys.shape), distinct // max(len(session_names), 1)
    q_rank, k_rank = (np.arange(len(distinct)) - owners.searchsorted(owners))[recordings]
    pair = np.minimum(questioned, known).astype(np.intp) * len(speakers) + np.maximum(questioned, known)
    _, group = np.unique(pair, return_inverse=True)

    published = (k_rank % 2 == 0) & (q_rank == k_rank + 1)
    ties = [] if names is None else encode(names)[0]
    left = np.lexsort((*ties, known, q_rank, k_rank, ~published, group))
    left = left[recordings[0, left] != recordings[1, left]]
    result = np.full(len(group), -1, dtype=np.intp)
    while len(left):  # Each round takes every group's first trial and strikes out those that overlap it.
        is_first = np.append(True, np.diff(group[left]) > 0)
        taken = left[is_first]
        result[taken] = group[taken]
        used = recordings[:, taken[is_first.cumsum() - 1]]
        left = left[(recordings[:, None, left] != used).all(axis=(0, 1))]
    return result


def _grouped(
    log10_lr: ArrayLike, groups: ArrayLike, wanted: Bools | bool = True
) -> tuple[Floats, Ints, Ints]:
    """A copy of the `wanted` LRs in groups of two or more, their groups' codes, and each group's size."""
    values = floats(log10_lr)
    codes, names = pd.factorize(pd.Series(groups, copy=False))
    used = (codes >= 0) & ~np.isnan(values) & wanted
    sizes = np.bincount(codes[used], minlength=len(names))
    repeated = sizes > 1
    if names.dtype.kind in "if":
        repeated &= names >= 0
    used &= np.append(repeated, False)[codes]
    codes = codes[used]
    return values[used], (repeated.cumsum() - 1)[codes], sizes[repeated]


def _obstacle(values: Floats) -> str:
    if not len(values):
        return "no pair of speakers was compared twice with separate recordings"
    return "some LRs are zero or infinite" if np.isinf(values).any() else ""


def parametric_interval(log10_lr: ArrayLike, groups: ArrayLike) -> Interval:
    """The interval from the pooled within-group variance and Student's t, the same at every LR.

    `groups` holds names or numbers. A trial with no group, a negative one or no LR (NaN) is not used.
    """
    from scipy.special import stdtrit

    values, codes, sizes = _grouped(log10_lr, groups)
    if reason := _obstacle(values):
        return Interval(None, reason)
    values -= (np.bincount(codes, values) / sizes)[codes]
    freedom = len(values) - len(sizes)
    spread = float(np.sqrt(values @ values / freedom))
    if spread < 1e-12:
        return Interval(None, "the repeated LRs are all equal, as constant, bounded or copied values are")
    return Interval(float(stdtrit(freedom, 0.975)) * spread, "", len(sizes), freedom, spread)


def fixed_questioned_interval(log10_lr: ArrayLike, known_speaker: ArrayLike) -> Interval:
    """Precision given the case's questioned recording, from its LRs against the population.

    Give one LR for each model of each population speaker, each model made from a separate session.
    """
    (speakers,), _ = encode(known_speaker)
    if not len(_grouped(log10_lr, speakers)[0]):
        return Interval(None, "no population speaker has two sessions in the known recording's conditions")
    return parametric_interval(log10_lr, speakers)


@dataclass(frozen=True)
class LocalPrecision:
    """The non-parametric interval, whose width depends on the LR. Empty arrays come with a `reason`."""

    #: Each point's group mean, in rising order, and its absolute deviation from that mean.
    means: Floats
    deviations: Floats
    reason: str = ""

    @classmethod
    def fit(
        cls, log10_lr: ArrayLike, groups: ArrayLike, same: ArrayLike, *, published: bool = False
    ) -> "LocalPrecision":
        """Take the different-speaker groups. A group of two is one point; a larger one, a point per value.

        A value lies closer to its own group's mean than to the true one, so deviations are widened by
        sqrt(n / (n - 1)) for a group of n. The `published` form leaves that out, and covers less.
        """
        values, codes, sizes = _grouped(log10_lr, groups, ~labels(same))
        if reason := _obstacle(values):
            return cls(np.empty(0), np.empty(0), reason)
        means = np.bincount(codes, values) / sizes
        values -= means[codes]
        if not published:
            values *= np.sqrt(sizes / (sizes - 1))[codes]
        used = (sizes > 2)[codes] | ~pd.Series(codes, copy=False).duplicated().to_numpy()
        means, deviations = means[codes[used]], np.abs(values[used])
        del values, codes
        if len(means) < NEIGHBOURS:
            reason = (
                f"it needs {NEIGHBOURS} repeated different-speaker comparisons, and there are {len(means)}"
            )
            return cls(np.empty(0), np.empty(0), reason)
        order = np.lexsort((deviations, means))
        return cls(means[order], deviations[order])

    def line(self, log10_lr: ArrayLike) -> Floats:
        """The local regression's value at each log10 LR. It can be zero or less: `at` checks that."""
        at = floats(log10_lr).reshape(-1, 1)
        if self.reason:
            return np.full(len(at), np.nan)
        midpoints = (self.means[:-NEIGHBOURS] + self.means[NEIGHBOURS:]) / 2
        nearest = midpoints.searchsorted(at) + np.arange(NEIGHBOURS)
        x, d = self.means[nearest] - at, self.deviations[nearest]
        while True:
            centred = x - x.mean(axis=1, keepdims=True)
            squares = (centred**2).sum(axis=1, keepdims=True)
            slope = (centred * d).sum(axis=1, keepdims=True) / np.where(squares > 1e-20, squares, np.inf)
            if x.shape[1] <= 2 * _DROPPED:
                return (d - slope * x).mean(axis=1)
            kept = np.argsort(d - slope * x, axis=1, kind="stable")[:, _DROPPED:]
            x, d = np.take_along_axis(x, kept, axis=1), np.take_along_axis(d, kept, axis=1)

    def at(self, log10_lr: float) -> Interval:
        """The interval around one log10 LR."""
        if self.reason:
            return Interval(None, self.reason)
        if not self.means[0] <= log10_lr <= self.means[-1]:
            return Interval(
                None, "this LR lies outside the range of the repeated different-speaker comparisons"
            )
        if (half_width := float(self.line(log10_lr)[0])) <= 0:
            return Interval(None, "the local regression gives a width of zero or less at this LR")
        return Interval(half_width)


def nonparametric_interval(
    log10_lr: ArrayLike, groups: ArrayLike, same: ArrayLike, *, at: float, published: bool = False
) -> Interval:
    """The interval by local linear regression around the log10 LR `at`."""
    return LocalPrecision.fit(log10_lr, groups, same, published=published).at(at)
