"""How much an LR would change with other recordings of the same two speakers (Morrison et al. 2010).

A group holds repeated log10 LRs of one pair of speakers. Give unbounded LRs: clamped ones look exact.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from validation.arrays import Bools, Floats, Ints, encode, floats, labels
from validation.reasons import NoInterval

NEIGHBOURS = 80
_DROPPED = 4  # Per round of the local regression: 5% of the neighbours.


@dataclass(frozen=True)
class Interval:
    """The 95% interval of an LR, or the reason why there is none.

    Attributes:
        half_width: how far the interval reaches to either side, in log10 LR, or None.
        reason: a `validation.reasons.NoInterval` if there is no interval, and otherwise empty.
        groups: the number of groups with at least two values, for a parametric interval.
        degrees_of_freedom: those of its pooled variance.
        pooled_sd: its within-group standard deviation, in log10 LR.

    Examples:
        >>> print(parametric_interval([1, 2], groups=["a", "b"]).reason)
        no pair of speakers was compared twice with separate recordings
    """

    half_width: float | None
    reason: str = ""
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
    """Find the trials that repeat the comparison of one pair of speakers with separate recordings.

    No session is used twice in a group. From sessions A to D of each speaker come Morrison's two same-speaker
    pairs (known A with questioned B, C with D) and those two both ways round for different speakers. Other
    designs give what they can.

    Args:
        questioned_speaker: the name or number of each trial's questioned speaker, shape (trials,).
        known_speaker: the same for the known speaker.
        questioned_session: the session of each trial's questioned recording, shape (trials,).
        known_session: the same for the known recording.
        names: a name for each trial. Where several trials join the same two sessions, the first by name is
            taken, or without names the first row.

    Returns:
        The group number of each trial, or -1 for a trial that is in no group. Shape (trials,).

    References:
        Morrison, G. S., Epps, J., Rose, P., Thiruvaran, T. and Zhang, C. (2010). Measuring reliability in
        forensic voice comparison. Slides of talk 3aSC6, 2nd Pan-American/Iberian Meeting on Acoustics,
        Cancún.

    Examples:
        >>> independent_groups(["anna"] * 3, ["berta"] * 3, [2, 1, 2], [1, 2, 2]).tolist()
        [0, 0, -1]
    """
    (questioned, known), speakers = encode(questioned_speaker, known_speaker)
    sessions, session_names = encode(questioned_session, known_session)
    keys = np.array([questioned, known], dtype=np.intp) * len(session_names) + sessions
    distinct, recordings = np.unique(keys, return_inverse=True)
    recordings, owners = recordings.reshape(keys.shape), distinct // max(len(session_names), 1)
    rank = np.arange(len(distinct)) - owners.searchsorted(owners)  # of each session among its speaker's
    q_rank, k_rank = rank[recordings]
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
        return NoInterval.NO_REPEATS
    return NoInterval.INFINITE_LR if np.isinf(values).any() else ""


def parametric_interval(log10_lr: ArrayLike, groups: ArrayLike) -> Interval:
    """The interval from the pooled within-group variance and Student's t, the same at every LR.

    Args:
        log10_lr: the unbounded log10 LR of each trial, shape (trials,). A trial with NaN is not used.
        groups: the name or number of each trial's group, shape (trials,). A group holds repeated comparisons
            of one pair of speakers. A trial with no group, or a negative one, is not used.

    Returns:
        The `Interval`.

    References:
        Morrison, G. S., Epps, J., Rose, P., Thiruvaran, T. and Zhang, C. (2010). Measuring reliability in
        forensic voice comparison. Slides of talk 3aSC6, 2nd Pan-American/Iberian Meeting on Acoustics,
        Cancún.

    Examples:
        >>> found = parametric_interval([1, 2, -3, -2], groups=["a", "a", "b", "b"])
        >>> round(found.half_width, 2), found.degrees_of_freedom
        (3.04, 2)
    """
    from scipy.special import stdtrit

    values, codes, sizes = _grouped(log10_lr, groups)
    if reason := _obstacle(values):
        return Interval(None, reason)
    values -= (np.bincount(codes, values) / sizes)[codes]
    freedom = len(values) - len(sizes)
    spread = float(np.sqrt(values @ values / freedom))
    if spread < 1e-12:
        return Interval(None, NoInterval.ALL_EQUAL)
    return Interval(float(stdtrit(freedom, 0.975)) * spread, "", len(sizes), freedom, spread)


def fixed_questioned_interval(log10_lr: ArrayLike, known_speaker: ArrayLike) -> Interval:
    """Precision given the case's questioned recording, from its LRs against the population.

    Args:
        log10_lr: one unbounded log10 LR for each model of each population speaker, shape (models,). Each
            model must be made from a separate session.
        known_speaker: the speaker of each model, shape (models,).

    Returns:
        The parametric `Interval`, with the speakers as its groups.

    References:
        Morrison, G. S., Epps, J., Rose, P., Thiruvaran, T. and Zhang, C. (2010). Measuring reliability in
        forensic voice comparison. Slides of talk 3aSC6, 2nd Pan-American/Iberian Meeting on Acoustics,
        Cancún.

    Examples:
        >>> fixed_questioned_interval([-1, -2, -3, -2], ["anna", "anna", "berta", "berta"]).groups
        2
    """
    (speakers,), _ = encode(known_speaker)
    if not len(_grouped(log10_lr, speakers)[0]):
        return Interval(None, NoInterval.NO_SECOND_SESSION)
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
            return cls(np.empty(0), np.empty(0), NoInterval.FEW_REPEATS)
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
            return Interval(None, NoInterval.OUT_OF_RANGE)
        if (half_width := float(self.line(log10_lr)[0])) <= 0:
            return Interval(None, NoInterval.NO_WIDTH)
        return Interval(half_width)


def nonparametric_interval(
    log10_lr: ArrayLike, groups: ArrayLike, same: ArrayLike, *, at: float, published: bool = False
) -> Interval:
    """The interval by local linear regression, whose width depends on the LR.

    Args:
        log10_lr: the unbounded log10 LR of each trial, shape (trials,). A trial with NaN is not used.
        groups: the name or number of each trial's group, shape (trials,). A group holds repeated comparisons
            of one pair of speakers.
        same: whether each trial is of one speaker, shape (trials,). Only the others are used.
        at: the log10 LR whose interval is wanted.
        published: leave out the widening of deviations by sqrt(n / (n - 1)) in a group of n, as the published
            form does. It then covers less.

    Returns:
        The `Interval`. There is none with fewer than 80 repeats, or outside their range.

    References:
        Morrison, G. S., Epps, J., Rose, P., Thiruvaran, T. and Zhang, C. (2010). Measuring reliability in
        forensic voice comparison. Slides of talk 3aSC6, 2nd Pan-American/Iberian Meeting on Acoustics,
        Cancún.

    Examples:
        >>> groups = np.arange(100).repeat(2)
        >>> log10_lr = -groups / 25 + np.tile([0.5, -0.5], 100)
        >>> found = nonparametric_interval(log10_lr, groups, [False] * 200, at=-2, published=True)
        >>> round(found.half_width, 2)
        0.5
    """
    return LocalPrecision.fit(log10_lr, groups, same, published=published).at(at)
