"""How often each 95% interval holds the truth, by simulation.

python -m benchmarks.coverage [TRIALS.csv]

With the trials.csv of a validation, its speakers are resampled too.
"""

import sys
from pathlib import Path

import numpy as np

from benchmarks.trial_models import CHECKS, DESIGN, TRAINED, Model, Trials, resampled
from validation.arrays import Floats
from validation.confidence import bootstrap_metrics
from validation.metrics import cost
from validation.precision import (
    LocalPrecision,
    fixed_questioned_interval,
    independent_groups,
    parametric_interval,
)

RUNS = 400
SPEAKERS = 40
SIZES = (10, 24, 40, 100)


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


def _totals(trials: Trials) -> Floats:
    """For either kind of trial: their number, their summed cost, and how many mislead."""
    kinds = trials.log10_lr[trials.same], -trials.log10_lr[~trials.same]
    return np.array([[len(odds), cost(odds).sum(), (odds < 0).sum()] for odds in kinds])


def _figures(totals: Floats) -> Floats:
    """Cllr and the two rates of misleading evidence."""
    means = totals[:, 1:] / totals[:, :1]
    return np.array([means[:, 0].mean(), *means[:, 1]])


def metric_coverage(model: Model, speakers: int, runs: int, seed: int = 1) -> dict[str, float]:
    """How often the intervals of Cllr and of the two rates hold the truth, and where that of Cllr ends.

    The truth is the figure of all runs together or, for a trained system, its figure on new speakers.
    """
    random = np.random.default_rng([seed, speakers])
    totals, ends = [], []
    for _ in range(runs):
        trials = model(random, speakers)
        found = bootstrap_metrics(trials.log10_lr, trials.same, trials.questioned, trials.known)
        ends.append([[end.cllr, end.misleading_same, end.misleading_different] for end in found])
        totals.append(_totals(trials.later or trials))
    truth = np.array([_figures(one) for one in (totals if trials.later else [np.sum(totals, axis=0)])])
    low, high = np.swapaxes(ends, 0, 1)
    held = ((low <= truth) & (truth <= high)).mean(axis=0)
    return {
        "truth": truth[:, 0].mean(),
        "cllr": held[0],
        "same": held[1],
        "different": held[2],
        "worse": np.mean(truth[:, 0] > high[:, 0]),
        "upper": float(np.median(high[:, 0])),
    }


def _metric_row(name: str, model: Model, runs: int) -> list[str]:
    found = {speakers: metric_coverage(model, speakers, runs) for speakers in SIZES}
    return [
        name,
        f"{found[40]['truth']:.2f}",
        *(f"{one['cllr']:.1%} ({one['upper']:.2f})" for one in found.values()),
        f"{max(one['worse'] for one in found.values()):.1%}",
        *(f"{min(one[kind] for one in found.values()):.1%}" for kind in ("same", "different")),
    ]


def _print_row(cells: list[str]) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def _print_head(heads: list[str]) -> None:
    _print_row(heads)
    _print_row(["---"] * len(heads))


def main() -> None:
    random = np.random.default_rng(0)
    designs = [("normal", 2), ("normal", 4), ("shared by a session", 2)]
    designs += [("heavy-tailed", 2), ("growing with the LR", 2)]
    _print_head(["Scatter", "Parametric", "Non-parametric", "Non-parametric, as published"])
    for scatter, count in designs:
        shares = lr_intervals(random, scatter, count)
        _print_row([f"{scatter}, {count} sessions", *(f"{share:.1%}" for share in shares)])
    print(f"\nGiven the fixed questioned recording: {fixed_questioned(random):.1%}\n")

    real = {
        f"Real speech, `{system}`": resampled(Path(path), system)
        for path in sys.argv[1:]
        for system in ("fused", "gmm-ubm", "phonemes")
    }
    sizes = [f"{speakers} speakers" for speakers in SIZES]
    _print_head(["Model", "Cllr", *sizes, "Truth worse", "Rate, same", "Rate, different"])
    for models, runs in ((DESIGN, 1000), (CHECKS, 1000), (TRAINED, 300), (real, 500)):
        for name, model in models.items():
            _print_row(_metric_row(name, model, runs))


if __name__ == "__main__":
    main()
