"""A case's score densities as a chart and as tables, and what an LR does to prior odds."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from validation.charts import Chart, Series
from validation.interpretation import Interpretation
from validation.report.blocks import Block, Charts, Facts, Table
from validation.report.statement import round_lr
from validation.report.verbal import Scale, read_scale


def density_chart(reading: Interpretation) -> Chart:
    """Both densities, and the Evidence where it meets them."""
    spans = [
        d.mean + np.sqrt(d.variance) * np.linspace(-4, 4, 81) for d in (reading.target, reading.non_target)
    ]
    x = np.unique(np.concatenate([*spans, [reading.evidence]]))
    series = [
        Series("Target scores (H1)", x, np.exp(reading.target.ln_density(x))),
        Series("Non-target scores (H0)", x, np.exp(reading.non_target.ln_density(x))),
        Series(f"E = {reading.evidence:.3g}", [reading.evidence], kind="vline"),
        Series(f"p(E|H1) = {reading.p_h1:.3g}", [reading.evidence], [reading.p_h1], "marker"),
        Series(f"p(E|H0) = {reading.p_h0:.3g}", [reading.evidence], [reading.p_h0], "marker"),
    ]
    return Chart("Score densities", f"Score ({reading.axis})", "Probability density", series)


def density_blocks(reading: Interpretation) -> list[Block]:
    """The figures and the chart."""
    facts = {
        f"Evidence E, the mean score ({reading.axis})": reading.evidence,
        "p(E|H1), a density (not the result)": reading.p_h1,
        "p(E|H0), a density (not the result)": reading.p_h0,
        "log10 LR from the densities, unbounded (not the result)": reading.unbounded,
        "log10 LR from the densities, bounded": reading.log10_lr,
    }
    caption = (
        "How probable each score is if the suspect is the questioned speaker (H1) and if not (H0). The "
        "densities' LR is the ratio of the two heights at E. In a tail where that ratio would turn around, "
        "it is held at its turning point; if target scores are not the higher ones, it is 1."
    )
    return [Facts(facts), Charts([density_chart(reading)], caption)]


def score_table(questioned: Mapping[str, Interpretation], scale: Scale | None = None) -> Table:
    """List the density LRs of several questioned recordings.

    Args:
        questioned: each recording's result from `interpret`, by its name.
        scale: the verbal scale. By default, the one that is shipped.

    Returns:
        A table whose `frame` has a row for each recording: the Evidence, both heights, the bounded log10 LR,
        the rounded LR and its words.

    Examples:
        >>> from validation import interpret
        >>> reading = interpret([1, 3], [2, 4, 6], [-6, -3, 0], speakers=30, bounds=(-2, 2))
        >>> score_table({"call.wav": reading}).frame["lr"].tolist()
        ['4']
    """
    scale = scale or read_scale()
    rows = [
        {
            "questioned": name,
            f"evidence_{one.axis}": one.evidence,
            "p(E|H1)": one.p_h1,
            "p(E|H0)": one.p_h0,
            "log10_lr": one.log10_lr,
            "lr": round_lr(one.log10_lr, bounds=one.bounds, scale=scale),
            "verbal": scale.phrase(one.log10_lr),
        }
        for name, one in questioned.items()
    ]
    return Table(
        "Score table", pd.DataFrame(rows), "Each LR is bounded. They must not be multiplied together."
    )


def odds_table(log10_lr: float, priors: Sequence[float] = (1e-6, 1e-3, 1e-2, 0.1, 1, 10, 1e3)) -> Table:
    """What this LR would do to a range of prior odds on the same-speaker proposition.

    Args:
        log10_lr: the log10 likelihood ratio.
        priors: prior odds of the same speaker against different speakers, as plain numbers.

    Returns:
        A table whose `frame` has the prior and the posterior odds as text.

    Examples:
        >>> odds_table(2, priors=[0.001]).frame.iloc[0].tolist()
        ['1:1,000', '1:10']
    """
    rows = [(_odds(prior), _odds(prior * 10**log10_lr)) for prior in priors]
    caption = (
        "An illustration, not a finding. Odds are same speaker : different speakers, and the posterior odds "
        "are the prior odds times the LR. The prior odds come from the other evidence, and are for the court."
    )
    return Table(
        "Prior and posterior odds", pd.DataFrame(rows, columns=["Prior odds", "Posterior odds"]), caption
    )


def _odds(odds: float) -> str:
    larger = f"{float(f'{max(odds, 1 / odds):.2g}'):,.12g}"
    return f"{larger}:1" if odds >= 1 else f"1:{larger}"
