"""Windows of speech sorted into groups, one for each voice."""

import itertools
import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Flags = NDArray[np.bool_]

#: The most voices that are counted when their number is not given.
MOST_VOICES = 8
#: The smaller side of a split has at least this share of the talk, or else `Rule.enough` seconds.
_SMALLEST = 0.15
#: With less talk than this many seconds, chance alone sets two sides further apart.
_AMPLE = 35.0
#: A man's usual F0 lies below this many Hz, and a woman's above. `_CLEARLY` octaves from it leave no doubt.
_BETWEEN_SEXES, _CLEARLY = 160.0, 0.25
#: Two F0s are apart from this many octaves, if the lower is at most so many octaves above that border.
_APART, _STILL_A_MAN = 0.35, 0.1
#: The splits start from this many of the axes along which the windows vary most.
_AXES = 3
_ROUNDS = 8


@dataclass(frozen=True)
class Rule:
    """When the two sides of a split are two voices.

    Attributes:
        distance: the squared distance that they need, with equal and ample talk.
        scarcity: the power of the lack of talk by which the distance must be greater.
        drift: the natural logarithm of the factor by which it must be greater if the sides never alternate,
            as when one person moves or a recording goes on after a break.
        sexes: that of the factor by which it may be smaller if their F0s are clearly a man's and a woman's.
        enough: with this many seconds a side is weighed as if it had `_SMALLEST` of the talk or more.
        clarity: the logarithm of a factor for the recording's dynamic range, unless the sides' F0s are apart.
    """

    distance: float
    scarcity: float
    drift: float
    sexes: float
    enough: float
    clarity: float = 0.0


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

    def __getitem__(self, rows: Indices) -> "Windows":
        return Windows(self.vectors[rows], self.weights[rows], self.seconds[rows], self.pitch[rows])

    def centre(self, rows: Flags | Indices) -> Floats:
        return np.asarray(np.average(self.vectors[rows], axis=0, weights=self.weights[rows]))


def group_windows(windows: Windows, rule: Rule, count: int | None) -> Indices:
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


def best_split(windows: Windows, rule: Rule, forced: bool = False) -> tuple[float, Flags] | None:
    """The strength of the best split in two, at least 1 for two voices, and the side of each window."""
    size = len(windows.weights)
    if size < 4:
        return (0.0, np.arange(size) > 0) if forced and size > 1 else None
    centred = windows.vectors - windows.centre(np.arange(size))
    axes = np.linalg.svd(centred * np.sqrt(windows.weights)[:, None], full_matrices=False)[2][:_AXES]
    sides = [_improved(windows, place, rule) for place in axes @ centred.T]
    allowed = [side for side in sides if forced or _allowed(windows, side, rule)]
    if not allowed:
        return None
    side = max(allowed, key=lambda side: _distance(windows, side, rule))
    return _strength(windows, side, rule), side


def _allowed(windows: Windows, side: Flags, rule: Rule) -> bool:
    share = windows.weights[side].sum() / windows.weights.sum()
    least = min(_SMALLEST, rule.enough / windows.seconds.sum())
    return bool(min(side.sum(), (~side).sum()) >= 2 and min(share, 1 - share) >= least)


def _improved(windows: Windows, place: Floats, rule: Rule) -> Flags:
    """Two-means, from a cut through the windows' places along an axis."""
    side = place > 0
    if not _allowed(windows, side, rule):
        side = place.argsort(kind="stable").argsort() >= len(place) // 2
    for _ in range(_ROUNDS):
        moved = _leaning(windows, side) > 0
        if np.array_equal(moved, side) or not _allowed(windows, moved, rule):
            break
        side = moved
    return side


def _leaning(windows: Windows, side: Flags) -> Floats:
    """How far each window lies towards the true side, from midway between the centres of the others."""
    vectors, centres = windows.vectors, []
    for weights in (windows.weights * side, windows.weights * ~side):
        centres.append((weights @ vectors - weights[:, None] * vectors) / (weights.sum() - weights)[:, None])
    axis = centres[0] - centres[1]
    along = ((vectors - (centres[0] + centres[1]) / 2) * axis).sum(axis=1)
    return np.asarray(along / (np.linalg.norm(axis, axis=1) + 1e-12))


def _distance(windows: Windows, side: Flags, rule: Rule) -> float:
    """The squared distance between the sides' centres, less what their own scatter adds to it.

    It shrinks as the sides grow unequal, because a few odd windows, such as laughter, lie far from any voice.
    """
    distance = float(np.sum((windows.centre(side) - windows.centre(~side)) ** 2))
    for rows in (side, ~side):
        shares = windows.weights[rows] / windows.weights[rows].sum()
        squares = ((windows.vectors[rows] - windows.centre(rows)) ** 2).sum(axis=1)
        distance -= shares**2 @ squares / (1 - shares @ shares)
    share = windows.weights[side].sum() / windows.weights.sum()
    smaller = min(share, 1 - share)
    smaller = max(smaller, _SMALLEST * min(1, smaller * windows.seconds.sum() / rule.enough))
    return float(distance * 4 * smaller * (1 - smaller))


def _strength(windows: Windows, side: Flags, rule: Rule) -> float:
    """The sides' distance over that which two voices need."""
    leaning = _leaning(windows, side)
    leaning -= leaning.mean()
    persistence = max(0.0, float(leaning[1:] @ leaning[:-1] / (leaning @ leaning + 1e-12)))
    lack = max(1.0, _AMPLE / windows.seconds.sum())
    allowance = rule.drift * persistence + _pitch_allowance(windows.pitch, side, rule)
    return float(_distance(windows, side, rule) / (rule.distance * lack**rule.scarcity * math.exp(allowance)))


def _pitch_allowance(pitch: Floats, side: Flags, rule: Rule) -> float:
    """The natural logarithm of the factor on the needed distance that depends on the sides' F0s."""
    voiced = [pitch[rows & np.isfinite(pitch)] for rows in (side, ~side)]
    if not all(map(len, voiced)):
        return rule.clarity
    low, high = sorted(float(np.median(values)) - math.log2(_BETWEEN_SEXES) for values in voiced)
    apart = min(1.0, (high - low) / _APART) if low < _STILL_A_MAN else 0.0
    return rule.clarity * (1 - apart) - rule.sexes * float(np.clip(min(-low, high) / _CLEARLY, 0, 1))


def _settled(windows: Windows, labels: Indices) -> Indices:
    """K-means, since an earlier split may have cut through a voice that has now got its own group."""
    count = labels.max() + 1
    for _ in range(_ROUNDS):
        centres = np.array([windows.centre(labels == label) for label in range(count)])
        moved = (windows.vectors @ centres.T - (centres**2).sum(axis=1) / 2).argmax(axis=1)
        if np.array_equal(moved, labels) or np.bincount(moved, minlength=count).min() < 2:
            break
        labels = moved
    return labels


def _merged(windows: Windows, labels: Indices, rule: Rule) -> Indices:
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
