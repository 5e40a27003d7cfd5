"""How often each 95% interval holds the truth, by simulation.

python -m benchmarks.coverage
"""

from dataclasses import astuple

import numpy as np
from scipy.special import ndtr

from validation.arrays import LN10, Floats
from validation.bootstrap import bootstrap_metrics
from validation.metrics import cost
from validation.precision import (
    LocalPrecision,
    fixed_questioned_interval,
    independent_groups,
    parametric_interval,
)

RUNS = 400
SPEAKERS = 40


def _share(errors: Floats, half_width: float | Floats | None) -> float:
    return 0.0 if half_width is None else float(np.mean(np.abs(errors) <= half_width))


def lr_intervals(random: np.random.Generator, scatter: str, sessions: int) -> list[float]:
    """The share of new LRs within each half-width of their speakers' true mean.

    The order is parametric, non-parametric, and non-parametric as published.
    """
    q, k, q_session, k_session = np.indices((SPEAKERS, SPEAKERS, sessions, sessions)).reshape(4, -1)
    groups = independent_groups(q, k, q_session, k_session)
    q, k, q_session, k_session, groups = (c[groups >= 0] for c in (q, k, q_session, k_session, groups))
    same = q == k

    def errors(truth: Floats) -> Floats:
        noise = random.normal(size=len(truth))
        if scatter == "heavy-tailed":
            return random.standard_t(4, len(truth))
        if scatter == "growing with the LR":
            return noise * (0.2 + 0.15 * np.abs(truth))
        if scatter == "shared by a session":
            effect = random.normal(size=(SPEAKERS, sessions))
            return (noise + effect[q, q_session] + effect[k, k_session]) / 3**0.5
        return noise

    shares = []
    for _ in range(RUNS):
        truth = random.normal(size=groups.max() + 1)[groups] * 2 + np.where(same, 3, -4)
        seen, new = truth + errors(truth), errors(truth)
        some = random.choice(np.flatnonzero(~same), 50)
        local = [LocalPrecision.fit(seen, groups, same, published=form) for form in (False, True)]
        shares.append(
            [_share(new, parametric_interval(seen, groups).half_width)]
            + [_share(new[some], fit.line((truth + new)[some])) for fit in local]
        )
    return list(np.mean(shares, axis=0))


def fixed_questioned(random: np.random.Generator) -> float:
    """Two models of each speaker against one recording, with normal scatter."""
    speakers = np.arange(SPEAKERS).repeat(2)
    shares = []
    for _ in range(RUNS):
        seen = random.normal(-4, 2, SPEAKERS)[speakers] + random.normal(size=len(speakers))
        shares.append(_share(random.normal(size=100), fixed_questioned_interval(seen, speakers).half_width))
    return float(np.mean(shares))


def metric_intervals(random: np.random.Generator, separation: float, speakers: int) -> tuple[float, Floats]:
    """The true Cllr of calibrated normal LRs, and how often each bootstrap interval holds its true value.

    Half of the variance of an LR is due to its speakers.
    """
    q, k, _ = np.indices((speakers, speakers, 2)).reshape(3, -1)
    same = q == k
    points, weights = np.polynomial.hermite_e.hermegauss(100)
    cllr = float(np.average(cost((separation**2 / 2 + separation * points) / LN10), weights=weights))
    error_rate = ndtr(-separation / 2)
    truth = np.array([cllr, cllr, 0, error_rate, error_rate, error_rate])
    held = []
    for run in range(RUNS):
        own, other = random.normal(size=(2, speakers))
        shared = np.where(same, own[q], (other[q] + other[k]) / 2**0.5)
        noise = (shared + random.normal(size=len(q))) / 2**0.5
        log10_lr = (np.where(same, 0.5, -0.5) * separation**2 + separation * noise) / LN10
        low, high = bootstrap_metrics(log10_lr, same, q, k, resamples=200, seed=run)
        held.append((astuple(low) <= truth) & (truth <= astuple(high)))
    return cllr, np.mean(held, axis=0)


def _table(heads: list[str], rows: list[tuple[str, list[float]]]) -> None:
    print(f"| {' | '.join(heads)} |\n|{' --- |' * len(heads)}")
    for name, shares in rows:
        print(f"| {name} | {' | '.join(f'{share:.1%}' for share in shares)} |")
    print()


def main() -> None:
    random = np.random.default_rng(0)
    designs = [("normal", 2), ("normal", 4), ("shared by a session", 2)]
    designs += [("heavy-tailed", 2), ("growing with the LR", 2)]
    _table(
        ["Scatter", "Parametric", "Non-parametric", "Non-parametric, as published"],
        [
            (f"{scatter}, {count} sessions", lr_intervals(random, scatter, count))
            for scatter, count in designs
        ],
    )
    print(f"Given the fixed questioned recording: {fixed_questioned(random):.1%}\n")
    rows = []
    for separation, speakers in ((2.0, 40), (2.0, 100), (4.0, 40), (4.0, 100)):
        cllr, held = metric_intervals(random, separation, speakers)
        rows.append((f"Cllr {cllr:.2f}, {speakers} speakers", list(held)))
    heads = [
        "System",
        "Cllr",
        "Cllr_min",
        "Calibration loss",
        "EER",
        "Misleading, same",
        "Misleading, different",
    ]
    _table(heads, rows)


if __name__ == "__main__":
    main()
