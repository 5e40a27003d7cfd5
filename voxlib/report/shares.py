"""How much each system counts in a fusion, and which statistics drive a system's score."""

import numpy as np
import pandas as pd

from validation.arrays import Floats
from voxlib.casework.evidence import Evidence
from voxlib.population.model import PopulationModel
from voxlib.population.scoring import Samples
from voxlib.systems.protocol import Sample


def shares(validation: PopulationModel) -> dict[str, float]:
    """Each system's share of the fusion, the largest first. They add up to 1, or are all 0.

    The fused log10 LR is a sum with a term for each system. A system's share is how far its term, on
    average, sets the same-speaker trials above the others. Its weight alone would not do: a system whose
    LRs all lie near 1 adds little, whatever its weight.
    """
    gaps, same = dict.fromkeys(validation.systems, 0.0), validation.design.same
    if fusion := validation.weigher.fusion():
        for name, weight in zip(fusion.systems, fusion.weights, strict=True):
            fit, scores = validation.weigher.calibrations[name], validation.scores[name].to_numpy()
            scored = ~np.isnan(scores)
            term = weight * np.clip(fit.curve(scores[scored]), *fit.reach)
            gaps[name] = max(0.0, float(term[same[scored]].mean() - term[~same[scored]].mean()))
    whole = sum(gaps.values()) or 1.0
    return {name: gaps[name] / whole for name in sorted(gaps, key=lambda name: -gaps[name])}


def statistic_differences(finding: Evidence, name: str) -> pd.DataFrame:
    """For a `StatisticsSystem`, a row for each statistic that both sides have, by its position.

    `questioned` and `known` are the percentages of the population that lie below each side. `same` and
    `different` are the percentages of the validation's pairs that differ at least as much as the two sides.
    Each side is measured from the median of the population in its own conditions, as the system does.
    """
    assert finding.validation
    cohort, pairs = finding.validation.cohorts[name], finding.validation.design.pairs
    questioned, known = (pd.DataFrame(side["statistics"]).mean() for side in finding.features[name][:2])
    firsts, seconds = (_statistics(side, len(known)) for side in (cohort.questioned, cohort.known))
    shift = firsts.median() - seconds.median()
    apart = (firsts.iloc[pairs.rows].reset_index(drop=True) - seconds.to_numpy()[pairs.columns] - shift).abs()
    speakers = [np.array([one.speaker for one in side]) for side in (pairs.questioned, pairs.known)]
    same, own = speakers[0][pairs.rows] == speakers[1][pairs.columns], (questioned - known - shift).abs()
    table = {
        "questioned": _percent_below(firsts, questioned),
        "known": _percent_below(seconds, known),
        "same": 100 - _percent_below(apart[same], own),
        "different": 100 - _percent_below(apart[~same], own),
    }
    return pd.DataFrame(table)[own.notna()]


def _statistics(samples: Samples, count: int) -> pd.DataFrame:
    missing: Floats = np.full(count, np.nan)
    return pd.DataFrame(
        [one.features["statistics"][0] if isinstance(one, Sample) else missing for one in samples]
    )


def _percent_below(values: pd.DataFrame, own: pd.Series) -> pd.Series:
    return 100 * values.lt(own).sum() / values.count()
