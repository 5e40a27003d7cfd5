"""Windows of speech sorted into groups, one for each voice."""

import itertools
import math
from dataclasses import dataclass

import numpy as np

from validation.arrays import Bools, Floats, Ints

#: The most voices that are counted when their number is not given.
MOST_VOICES = 8
#: The smaller side of a split has at least this share of the talk, or else this many seconds.
_SMALLEST, _FEWEST_SECONDS = 0.15, 10.0
#: With less talk than this many seconds, chance alone sets two sides further apart.
_AMPLE = 35.0
#: More talk makes up for unequal sides, but only up to this many seconds, because laughter recurs too.
_PLENTY = 70.0
#: To see whether two sides take turns, windows up to this part of the recording apart are compared.
_LAG = 1 / 30
#: A man's usual F0 lies below this many Hz, and a woman's above. `_CLEARLY` octaves from it leave no doubt.
_BETWEEN_SEXES, _CLEARLY = 160.0, 0.25
#: Two F0s are apart from this many octaves, if the lower is at most so many octaves above that border.
_APART, _STILL_A_MAN = 0.35, 0.1
#: What is added to `Rule.drift` if both sides have the same F0, as one person has before and after moving.
_MOVED = 0.5
#: The squared length of a centre counts as at least this, since it is a divisor.
_SHORTEST_CENTRE = 0.05
#: The splits start from this many of the axes along which the windows vary most.
_AXES = 6
_ROUNDS = 8


@dataclass(frozen=True)
class Rule:
    """When the two sides of a split are two voices.

    Attributes:
        distance: the squared distance that their centres need, with equal and ample talk.
        relative: whether that distance is a multiple of the centres' squared length, as suits embeddings.
        scarcity: the power of the lack of talk by which the distance must be greater.
        drift: the natural logarithm of the factor by which it must be greater if the sides never alternate,
            as when one person moves or a recording goes on after a break.
        sexes: that of the factor by which it may be smaller if their F0s are clearly a man's and a woman's.
        enough: a side with this many seconds needs at most twice the distance, however small its share.
        clarity: the logarithm of a factor for the recording's dynamic range, unless the sides' F0s are apart.
        scatter: if the windows' mean squared distance from their own side's centre is above this, as in
            lively talk, the needed distance grows in proportion.
    """

    distance: float
    relative: bool
    scarcity: float
    drift: float
    sexes: float
    enough: float
    clarity: float = 0.0
    scatter: float = math.inf


@dataclass(frozen=True)
class Windows:
    """Every array has one row per window, in order of time.

    Attributes:
        vectors: what is compared.
        weights: how much each window counts.
        seconds: its length.
        pitch: its F0 in octaves above 1 Hz, or NaN.
    """

    vectors: Floats
    weights: Floats
    seconds: Floats
    pitch: Floats

    def __getitem__(self, rows: Ints) -> "Windows":
        return Windows(self.vectors[rows], self.weights[rows], self.seconds[rows], self.pitch[rows])

    def centre(self, rows: Bools | Ints) -> Floats:
        return np.asarray(np.average(self.vectors[rows], axis=0, weights=self.weights[rows]))

    def smaller_share(self, side: Bools) -> float:
        share = float(self.weights[side].sum() / self.weights.sum())
        return min(share, 1 - share)


def group_windows(windows: Windows, rule: Rule, count: int | None) -> Ints:
    """Each window's voice, numbered from 0. There are fewer voices than `count` only if windows are few."""
    labels = np.zeros(len(windows.weights), np.intp)
    for new in range(1, count or MOST_VOICES):
        groups = [np.flatnonzero(labels == label) for label in range(new)]
        splits = [
            (*split, rows) for rows in groups if (split := best_split(windows[rows], rule, bool(count)))
        ]
        if not splits:
            break
        strength, side, rows = max(splits, key=lambda split: split[0])
        if not count and strength < 1:
            break
        labels[rows[side]] = new
        labels = _settled(windows, labels) if new > 1 else labels
    return labels if count else _merged(windows, labels, rule)


def best_split(windows: Windows, rule: Rule, forced: bool = False) -> tuple[float, Bools] | None:
    """The strength of the best split in two, at least 1 for two voices, and the side of each window."""
    size = len(windows.weights)
    if size < 4:
        return (0.0, np.arange(size) > 0) if forced and size > 1 else None
    centred = windows.vectors - windows.centre(np.arange(size))
    axes = np.linalg.svd(centred * np.sqrt(windows.weights)[:, None], full_matrices=False)[2][:_AXES]
    sides = [_improved(windows, place) for place in axes @ centred.T]
    allowed = [side for side in sides if forced or _allowed(windows, side)]
    splits = [(_strength(windows, side, rule), side) for side in allowed]
    return max(splits, key=lambda split: split[0], default=None)


def _allowed(windows: Windows, side: Bools) -> bool:
    least = min(_SMALLEST, _FEWEST_SECONDS / windows.seconds.sum())
    return bool(min(side.sum(), (~side).sum()) >= 2 and windows.smaller_share(side) >= least)


def _improved(windows: Windows, place: Floats) -> Bools:
    """Two-means, from a cut through the windows' places along an axis."""
    side = place > _best_cut(place, windows.weights)
    if not _allowed(windows, side):
        side = place.argsort(kind="stable").argsort() >= len(place) // 2
    for _ in range(_ROUNDS):
        moved = _leaning(windows, side) > 0
        if np.array_equal(moved, side) or not _allowed(windows, moved):
            break
        side = moved
    return side


def _best_cut(place: Floats, weights: Floats) -> float:
    """Otsu's threshold for places whose mean is zero. Unlike the mean, it can cut off a small group."""
    order = place.argsort()[:-1]
    below, moment = np.cumsum(weights[order]), np.cumsum((weights * place)[order])
    return float(place[order[np.argmax(moment**2 / (below * (weights.sum() - below)))]])


def _leaning(windows: Windows, side: Bools) -> Floats:
    """How far each window lies towards the true side, from midway between the centres of the others."""
    vectors, centres = windows.vectors, []
    for weights in (windows.weights * side, windows.weights * ~side):
        centres.append((weights @ vectors - weights[:, None] * vectors) / (weights.sum() - weights)[:, None])
    axis = centres[0] - centres[1]
    along = ((vectors - (centres[0] + centres[1]) / 2) * axis).sum(axis=1)
    return np.asarray(along / (np.linalg.norm(axis, axis=1) + 1e-12))


def _strength(windows: Windows, side: Bools, rule: Rule) -> float:
    """The sides' distance over that which two voices need."""
    persistence = _persistence(windows, side)
    allowance = rule.drift * persistence + _pitch_allowance(windows.pitch, side, rule, persistence)
    needed = rule.distance * _scarcity(windows, side, rule) * _liveliness(windows, side, rule)
    return _distance(windows, side, rule) / (needed * math.exp(allowance))


def _liveliness(windows: Windows, side: Bools, rule: Rule) -> float:
    """The factor on the needed distance for windows that differ much within each side."""
    centres = np.where(side[:, None], windows.centre(side), windows.centre(~side))
    return max(1.0, float(((windows.vectors - centres) ** 2).sum(axis=1).mean()) / rule.scatter)


def _distance(windows: Windows, side: Bools, rule: Rule) -> float:
    """The squared distance between the sides' centres, less what their own scatter adds to it."""
    first, second = windows.centre(side), windows.centre(~side)
    scatter = 0.0
    for rows, centre in ((side, first), (~side, second)):
        shares = windows.weights[rows] / windows.weights[rows].sum()
        squares = ((windows.vectors[rows] - centre) ** 2).sum(axis=1)
        scatter += shares**2 @ squares / (1 - shares @ shares)
    distance = float(np.sum((first - second) ** 2) - scatter)
    if not rule.relative:
        return distance
    # Noise and lively speech make one voice's windows less alike, which shortens both centres.
    length = float(first @ first + second @ second - scatter) / 2
    return distance / max(length, _SHORTEST_CENTRE)


def _scarcity(windows: Windows, side: Bools, rule: Rule) -> float:
    """The factor on the needed distance for little talk and for unequal sides.

    A few odd windows, such as laughter, lie far from any voice.
    """
    share, seconds = windows.smaller_share(side), float(windows.seconds.sum())
    factor = max(1.0, math.pow(_AMPLE / min(seconds, _PLENTY), rule.scarcity) / (4 * share * (1 - share)))
    return min(factor, 2.0) if share * seconds >= rule.enough else factor


def _persistence(windows: Windows, side: Bools) -> float:
    """From 0 if the sides take turns, up to 1 if one of them follows the other."""
    leaning = _leaning(windows, side)
    leaning -= leaning.mean()
    lags = range(1, max(1, int(_LAG * len(leaning))) + 1)
    covariance = np.mean([leaning[lag:] @ leaning[:-lag] for lag in lags])
    return max(0.0, float(covariance / (leaning @ leaning + 1e-12)))


def _pitch_allowance(pitch: Floats, side: Bools, rule: Rule, persistence: float) -> float:
    """The natural logarithm of the factor on the needed distance that depends on the sides' F0s."""
    voiced = [pitch[rows & np.isfinite(pitch)] for rows in (side, ~side)]
    if not all(map(len, voiced)):
        return rule.clarity
    low, high = sorted(float(np.median(values)) - math.log2(_BETWEEN_SEXES) for values in voiced)
    apart = min(1.0, (high - low) / _APART) if low < _STILL_A_MAN else 0.0
    two_sexes = float(np.clip(min(-low, high) / _CLEARLY, 0, 1))
    moved = persistence * max(0.0, 1 - (high - low) / _APART)
    return rule.clarity * (1 - apart) - rule.sexes * two_sexes + _MOVED * moved


def _settled(windows: Windows, labels: Ints) -> Ints:
    """K-means, since an earlier split may have cut through a voice that has now got its own group."""
    count = labels.max() + 1
    for _ in range(_ROUNDS):
        centres = np.array([windows.centre(labels == label) for label in range(count)])
        moved = (windows.vectors @ centres.T - (centres**2).sum(axis=1) / 2).argmax(axis=1)
        if np.array_equal(moved, labels) or np.bincount(moved, minlength=count).min() < 2:
            break
        labels = moved
    return labels


def _merged(windows: Windows, labels: Ints, rule: Rule) -> Ints:
    """Join groups that are not two voices when they are compared with each other alone."""
    while labels.max() > 1:
        pairs = []
        for first, second in itertools.combinations(range(labels.max() + 1), 2):
            rows = np.flatnonzero((labels == first) | (labels == second))
            pairs.append((_strength(windows[rows], labels[rows] == first, rule), first, second))
        strength, first, second = min(pairs)
        if strength >= 1:
            break
        labels = np.unique(np.where(labels == second, first, labels), return_inverse=True)[1]
    return labels
