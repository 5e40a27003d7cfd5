"""Pitch and the three measures derived from it, after SIVE."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from validation.arrays import Floats
from validation.report.blocks import Block, Charts, Facts, Table
from voxlib.acoustics.analysis import Analysis
from voxlib.acoustics.pitch import MEASURES
from voxlib.cache import Arrays
from voxlib.systems.distributions import correlation, diagram, histograms
from voxlib.systems.protocol import Sample, Unusable, UnusableError
from voxlib.systems.statistics import StatisticsSystem, without_extremes

_TITLES = {
    "f0": ("Pitch", "Hz"),
    "highest_harmonic": ("Highest harmonic", "Hz"),
    "clearness": ("Voice clearness", "dB"),
    "timbre": ("Timbre", "dB per octave"),
}
#: `Unusable.LITTLE_VOICED_SPEECH` states this limit.
_FEWEST_FRAMES = 20
#: The slope of the pitch is measured over this many frames.
_SLOPE_FRAMES = 3


class Pitch(StatisticsSystem):
    name = "pitch"
    summary = "Pitch, highest harmonic, voice clearness and timbre (after SIVE)."
    statistic_names = (
        "Median pitch",
        "Low pitch (10th percentile)",
        "High pitch (90th percentile)",
        "Usual rise or fall of pitch",
        "Pitch change between frames",
        "Mean highest harmonic",
        "Mean clearness",
        "Mean timbre",
        "Spread of the highest harmonic",
        "Spread of clearness",
        "Spread of timbre",
    )

    def describe(self, analysis: Analysis) -> Arrays:
        track = analysis.pitch
        voiced = np.isfinite(track.f0)
        if voiced.sum() < _FEWEST_FRAMES:
            raise UnusableError(Unusable.LITTLE_VOICED_SPEECH)
        measures = [np.log(track.f0), np.log(track.highest_harmonic), track.clearness, track.timbre]
        frames = without_extremes(pd.DataFrame(dict(zip(MEASURES, measures, strict=True))))
        log_f0, others = frames["f0"], frames.drop(columns="f0")
        step = log_f0.diff().abs().median()
        slope = log_f0.diff(_SLOPE_FRAMES).median()
        median, low, high = log_f0.quantile([0.5, 0.1, 0.9])
        statistics = [median, low, high, slope, np.log(step + 1e-3), *others.mean(), *others.std()]
        features = {name: getattr(track, name)[voiced].astype(np.float32) for name in MEASURES}
        return features | {"statistics": np.array([statistics])}

    def descriptive_score(self, questioned: Arrays, known: Arrays) -> float:
        """The coincidence coefficient: the mean correlation of the four pairs of histograms."""
        return float(pd.Series(_correlations(questioned, known)).mean())

    def explain(self, questioned: Arrays, known: Arrays, population: Sequence[Sample]) -> list[Block]:
        sides = {"Questioned": questioned, "Known": known}
        correlations = _correlations(questioned, known)
        rows, charts = [], []
        for name, (title, unit) in _TITLES.items():
            for side, features in sides.items():
                own = pd.Series(features[name], dtype=float)
                variation = own.std() / abs(own.mean()) if own.mean() else np.nan
                figures = (
                    own.min(),
                    own.mean(),
                    own.median(),
                    own.max(),
                    own.var(),
                    variation,
                    correlations[name],
                )
                rows.append((f"{title} ({unit})", side, *figures))
            values = {side: features[name] for side, features in sides.items()}
            if population:
                values["Population"] = np.concatenate([one.features[name] for one in population])
            charts.append(diagram(title, unit, values))
        columns = ["Minimum", "Mean", "Median", "Maximum", "Variance", "Variation coefficient", "Correlation"]
        return [
            Table(
                "Pitch measures",
                pd.DataFrame(rows, columns=["Measure", "Recording", *columns]),
                "Over the voiced frames. The correlation is that of the questioned and the known histogram.",
            ),
            Facts(
                {"Coincidence coefficient of the pitch measures": self.descriptive_score(questioned, known)}
            ),
            Charts(charts, "The distribution of each measure. Values beyond the axis count in the end bins."),
        ]

    def voice_vector(self, features: Arrays) -> Floats:
        """The median and the low pitch, which noise disturbs least."""
        return features["statistics"][0, :2]

    def speech_statistics(self, features: Arrays) -> Floats:
        """The steps of the pitch, and the level and spread of the other measures."""
        return features["statistics"][0, 4:]


def _correlations(questioned: Arrays, known: Arrays) -> dict[str, float]:
    return {
        name: correlation(*histograms({"questioned": questioned[name], "known": known[name]})[1].values())
        for name in MEASURES
    }
