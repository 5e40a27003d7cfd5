"""The plots of a validation, as `Chart` data with a few hundred points at most. All LRs are log10."""

import math
from collections.abc import Mapping
from gettext import gettext as _

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from validation.arrays import Floats, Ints, by_class, encode, floats, labels, thin
from validation.charts import Chart, Series
from validation.metrics import Hull, cost
from validation.precision import LocalPrecision

_POINTS = 120
_EDGE = 1000.0  # LRs of zero and infinity are drawn no further out than this.
_LR_AXIS = "log10 likelihood ratio"


def _spaced(count: int, most: int = _POINTS) -> Ints:
    """Positions among `count` ordered points: evenly spread, and closer at both ends, where errors lie."""
    if count <= most:
        return np.arange(count)
    tail = np.geomspace(1, count / 2, most // 5) - 1
    positions = np.concatenate([tail, np.linspace(0, count - 1, 3 * most // 5), count - 1 - tail])
    return np.unique(positions.round().astype(np.intp))


def _drawable(log10_lr: ArrayLike, same: ArrayLike) -> tuple[Floats, Floats]:
    """`by_class`, with an infinite value placed just beyond the finite ones."""
    kinds = by_class(log10_lr, same)
    if any(np.isinf(kind[[0, -1]]).any() for kind in kinds):
        edge = 1 + max(np.abs(kind[np.isfinite(kind)]).max(initial=0) for kind in kinds)
        return kinds[0].clip(-edge, edge), kinds[1].clip(-edge, edge)
    return kinds


def tippett(
    log10_lr: ArrayLike,
    same: ArrayLike,
    *,
    half_width: float | None = None,
    case: float | None = None,
    unbounded: ArrayLike | None = None,
    title: str = "Tippett plot",
) -> Chart:
    """The share of same-speaker LRs at or below each value, and of different-speaker LRs at or above it.

    Args:
        log10_lr: the log10 likelihood ratio of each trial, shape (trials,).
        same: whether each trial is of one speaker, shape (trials,).
        half_width: how far a band reaches to either side of each curve, in log10 LR.
        case: a case's log10 LR, to mark it.
        unbounded: the log10 LRs before bounding, shape (trials,). The bands then lie around these, and are
            cut to the range of the bounded ones.
        title: the chart's title.

    Returns:
        A chart with the two curves, then any bands and marks.

    Examples:
        >>> [series.label for series in tippett([1, -1], [True, False]).series]
        ['Same speaker', 'Different speakers']
    """
    targets, others = _drawable(log10_lr, same)
    centres, seen = (targets, others), (-math.inf, math.inf)
    if half_width and unbounded is not None:
        centres = _drawable(unbounded, same)
        seen = min(targets[0], others[0]), max(targets[-1], others[-1])
    lines: list[Series] = []
    bands: list[Series] = []
    kinds = [("Same speaker", targets, centres[0]), ("Different speakers", others[::-1], centres[1][::-1])]
    for label, values, centre in kinds:
        at = _spaced(len(values))
        # Two corners for each trial drawn, so that the line is the staircase itself.
        y, at = np.column_stack([at, at + 1]).ravel() / len(values), at.repeat(2)
        lines.append(Series(label, values[at], y, style=len(lines)))
        if half_width:
            left, right = (np.clip(centre[at] + side * half_width, *seen) for side in (-1, 1))
            bands.append(Series(f"{label}, 95% band", left, y, "band", right, style=len(bands)))
    marks = []
    if case is not None and not math.isnan(case):  # At a bound, the curves would hide a line alone.
        marks = [
            Series("This case", [case], kind="vline", style=2),
            Series("This case's LR", [case], [0.5], "marker"),
        ]
    return Chart(title, _LR_AXIS, "Cumulative proportion", [*lines, *bands, *marks], y_limits=(0, 1))


def det(hulls: Mapping[str, Hull]) -> Chart:
    """Misses against false alarms along each system's ROC convex hull, on normal-deviate axes.

    Args:
        hulls: each system's `validation.metrics.Hull`, by its name.

    Returns:
        A chart with a curve for each system. Its points are in standard deviations, and its ticks in per
        cent. Rates of 0.1% or less are drawn at 0.1%, and a system with no errors is marked at that corner.

    References:
        Martin, A., Doddington, G., Kamm, T., Ordowski, M. and Przybocki, M. (1997). The DET curve in
        assessment of detection task performance. Proceedings of Eurospeech 1997, 1895-1898.

    Examples:
        >>> hull = Hull.of_sorted(np.array([1, 3]), np.array([0, 2]))
        >>> det({"pitch": hull}).series[0].label
        'pitch'
    """
    from scipy.special import ndtr, ndtri

    least = 0.001  # Zero lies infinitely far out on these axes, so lower rates are drawn here.
    ticks = {float(ndtri(least)): f"≤{100 * least:g}"}
    ticks |= {float(ndtri(rate)): f"{100 * rate:g}" for rate in (0.01, 0.05, 0.2, 0.5, 0.8)}
    limits = float(ndtri(least / 3)), float(ndtri(0.9))
    grid = ndtr(np.linspace(ndtri(least), limits[1], _POINTS // 3))
    series = []
    for style, (system, hull) in enumerate(hulls.items()):
        misses, false_alarms = hull.error_rates
        # A straight segment is a curve on these axes, so it is sampled along both of them.
        corners = np.arange(len(misses))
        along = [np.interp(grid, misses, corners), np.interp(-grid, -false_alarms, corners)]
        at = np.unique(np.concatenate([*along, corners[_spaced(len(corners), _POINTS // 3)]]))
        x, y = (ndtri(np.interp(at, corners, rate).clip(least, 0.9999)) for rate in (false_alarms, misses))
        series.append(Series(system, x, y, style=style))
        if hull.eer == 0:
            label = _("{system}: no errors at the best threshold").format(system=system)
            series.append(Series(label, [x.min()], [y.min()], "marker", style=style))
    return Chart(
        "Detection error trade-off", "False alarms (%)", "Misses (%)", series, limits, limits, ticks, ticks
    )


def cross_entropy(log10_lr: ArrayLike, same: ArrayLike) -> Chart:
    """The empirical cross-entropy at each prior odds. At even odds it is the Cllr.

    Args:
        log10_lr: the log10 likelihood ratio of each trial, shape (trials,).
        same: whether each trial is of one speaker, shape (trials,).

    Returns:
        A chart of the cost in bits against the log10 prior odds: for these LRs, for their best recalibration,
        and for an LR that is always 1.

    References:
        Ramos, D. and Gonzalez-Rodriguez, J. (2013). Reliable support: measuring calibration of likelihood
        ratios. Forensic Science International, 230(1-3), 156-169.

    Examples:
        >>> curve = cross_entropy([1, -1], [True, False]).series[0]
        >>> print(np.interp(0, curve.x, curve.y).round(3))
        0.138
    """
    targets, others = _drawable(log10_lr, same)
    hull = Hull.of_sorted(targets, others)
    priors = np.linspace(-3, 3, 49)
    chance = 1 / (1 + 10**-priors)

    def curve(
        own: Floats, other: Floats, shares: tuple[Floats | None, Floats | None] = (None, None)
    ) -> Floats:
        own_cost = [np.average(cost(own + prior), weights=shares[0]) for prior in priors]
        other_cost = [np.average(cost(-other - prior), weights=shares[1]) for prior in priors]
        return chance * own_cost + (1 - chance) * other_cost

    best = hull.log10_lr.clip(-_EDGE, _EDGE)
    series = [
        Series("These LRs", priors, curve(thin(targets, 200_000), thin(others, 200_000))),
        Series("Best recalibration", priors, curve(best, best, (hull.same, hull.different))),
        Series("LR = 1 always", priors, curve(np.zeros(1), np.zeros(1))),
    ]
    return Chart("Empirical cross-entropy", "log10 prior odds", "Cost (bits)", series)


def calibration(log10_lr: ArrayLike, same: ArrayLike) -> Chart:
    """Each LR against what the best recalibration (PAV) makes of it, where that is finite.

    Args:
        log10_lr: the log10 likelihood ratio of each trial, shape (trials,).
        same: whether each trial is of one speaker, shape (trials,).

    Returns:
        A chart in log10 LR on both axes, with the diagonal of perfect calibration.

    References:
        Brümmer, N. and du Preez, J. (2006). Application-independent evaluation of speaker detection. Computer
        Speech and Language, 20(2-3), 230-275.

    Examples:
        >>> calibration([3, 1, 2, 0], [1, 1, 0, 0]).series[0].x.tolist()
        [1.0, 2.0]
    """
    targets, others = _drawable(log10_lr, same)
    hull = Hull.of_sorted(targets, others)
    mixed = np.flatnonzero(np.isfinite(hull.log10_lr))
    mixed = mixed[_spaced(len(mixed))]
    firsts, lasts = [], []
    for values, shares in ((targets, hull.same), (others, hull.different)):
        cuts = (np.append(0, shares.cumsum()) * len(values)).round().astype(np.intp)
        firsts.append(values[cuts[mixed]])
        lasts.append(values[cuts[mixed + 1] - 1])
    x = np.column_stack([np.min(firsts, axis=0), np.max(lasts, axis=0)]).ravel()
    span = [min(targets[0], others[0]), max(targets[-1], others[-1])]
    if len(x):
        span = [max(span[0], x[0] - 1), min(span[1], x[-1] + 1)]
    found = [Series("These LRs", x, hull.log10_lr[mixed].repeat(2), style=0)] if len(x) else []
    series = [*found, Series("Perfect calibration", span, span, style=1)]
    title = "Calibration (PAV)" if len(x) else "Calibration (PAV): the two kinds do not overlap"
    return Chart(title, _LR_AXIS, "log10 LR after recalibration", series)


def speaker_costs(
    log10_lr: ArrayLike, same: ArrayLike, questioned_speaker: ArrayLike, known_speaker: ArrayLike
) -> pd.DataFrame:
    """Each speaker's mean cost, in either kind of trial and in either role.

    Args:
        log10_lr: the log10 likelihood ratio of each trial, shape (trials,).
        same: whether each trial is of one speaker, shape (trials,).
        questioned_speaker: the name or number of each trial's questioned speaker, shape (trials,).
        known_speaker: the same for the known speaker.

    Returns:
        A row for each `speaker`, the hardest first: the counts `same_trials` and `different_trials`, and
        `same_cost` and `different_cost` in bits.

    Examples:
        >>> costs = speaker_costs([2, -1, -2], [1, 1, 0], ["a", "b", "a"], ["a", "b", "b"])
        >>> costs["speaker"].tolist()
        ['b', 'a']
    """
    log10_lr, same = floats(log10_lr), labels(same)
    roles, names = encode(questioned_speaker, known_speaker)
    table = pd.DataFrame({"speaker": names})
    for kind, trials, sign, columns in (("same", same, 1, roles[:1]), ("different", ~same, -1, roles)):
        costs = cost(sign * log10_lr[trials])
        count = np.sum([np.bincount(role[trials], minlength=len(names)) for role in columns], axis=0)
        total = np.sum([np.bincount(role[trials], costs, len(names)) for role in columns], axis=0)
        table[f"{kind}_trials"], table[f"{kind}_cost"] = count, total / np.where(count, count, np.nan)
    hardness = table[["same_cost", "different_cost"]].sum(axis=1).to_numpy()
    return table.iloc[np.argsort(-hardness, kind="stable")].reset_index(drop=True)


def per_speaker(costs: pd.DataFrame, *, most: int = 12) -> Chart:
    """The hardest speakers, by name.

    Args:
        costs: the table from `speaker_costs`.
        most: how many speakers are shown.

    Returns:
        A chart of their costs in bits.

    Examples:
        >>> costs = speaker_costs([2, -1, -2], [1, 1, 0], ["a", "b", "a"], ["a", "b", "b"])
        >>> per_speaker(costs, most=1).y_ticks
        {0.0: 'b'}
    """
    shown = costs.head(most)
    y = np.arange(len(shown), dtype=float)
    series = [
        Series(label, x[np.isfinite(x)], y[np.isfinite(x)], "marker")
        for label, x in (
            ("Against themselves", floats(shown["same_cost"])),
            ("Against others", floats(shown["different_cost"])),
        )
    ]
    ticks = {float(row): str(name)[-24:] for row, name in enumerate(shown["speaker"])}
    return Chart(
        "The hardest speakers", "Mean cost (bits)", "Speaker", series, y_limits=(len(y), -1), y_ticks=ticks
    )


def precision(local: LocalPrecision, half_width: float | None) -> Chart:
    """The scatter of repeated different-speaker LRs, with the half-width of each interval.

    Args:
        local: the non-parametric fit, from `validation.precision.LocalPrecision.fit`.
        half_width: the parametric half-width in log10 LR, or None.

    Returns:
        A chart in log10 LR on both axes.

    References:
        Morrison, G. S., Epps, J., Rose, P., Thiruvaran, T. and Zhang, C. (2010). Measuring reliability in
        forensic voice comparison. Slides of talk 3aSC6, 2nd Pan-American/Iberian Meeting on Acoustics,
        Cancún.

    Examples:
        >>> groups = np.arange(100).repeat(2)
        >>> local = LocalPrecision.fit(-groups / 25 + np.tile([0.5, -0.5], 100), groups, [False] * 200)
        >>> precision(local, 1.4).series[-1].y
        [1.4, 1.4]
    """
    at = np.unique(np.linspace(0, len(local.means) - 1, 2 * _POINTS).astype(np.intp))
    x = thin(local.means, 40)
    line = local.line(x)
    series = [
        Series("Repeated comparisons", local.means[at], local.deviations[at], "points"),
        Series("Non-parametric 95%", x[line > 0], line[line > 0]),
    ]
    if half_width:
        series.append(Series("Parametric 95%", local.means[[0, -1]], [half_width] * 2))
    return Chart("Precision", "Mean log10 LR of a pair of speakers", "Deviation (log10 LR)", series)
