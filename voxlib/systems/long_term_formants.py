"""The distributions of the formants over all vowel-like speech. It needs no TextGrid."""

from collections.abc import Sequence

import numpy as np

from validation.report.blocks import Block, Charts
from voxlib.acoustics.analysis import Analysis
from voxlib.cache import Arrays
from voxlib.systems.distributions import diagram
from voxlib.systems.protocol import Sample, Unusable, UnusableError
from voxlib.systems.statistics import StatisticsSystem

_FORMANTS, _BANDWIDTHS = ["f1", "f2", "f3", "f4"], ["b1", "b2", "b3"]
_FEWEST_FRAMES = 15
#: A frame holds tones if its mean bandwidth, or its F3, is below this share of the recording's median. Other
#: unusual frames are kept, because a speaker's most extreme vowels tell much about the voice.
_NARROWEST, _LOWEST_F3 = 0.25, 0.6


class LongTermFormants(StatisticsSystem):
    name = "long-term-formants"
    summary = "The mean and spread of the formants, and their bandwidths, over all vowel-like speech."
    statistic_names = (
        *(f"Mean {name.upper()}" for name in _FORMANTS),
        *(f"Mean bandwidth of F{number}" for number in (1, 2, 3)),
        *(f"Spread of {name.upper()}" for name in _FORMANTS),
    )

    def describe(self, analysis: Analysis) -> Arrays:
        frames = analysis.long_term_formants
        if len(frames) < _FEWEST_FRAMES:
            raise UnusableError(Unusable.LITTLE_CLEAR_SPEECH)
        logs = frames[_FORMANTS + _BANDWIDTHS].apply(np.log)
        width, f3 = np.exp(logs[_BANDWIDTHS].mean(axis=1)), frames["f3"]
        logs = logs[(width > _NARROWEST * width.median()) & (f3 > _LOWEST_F3 * f3.median())]
        return {
            "formants": frames[_FORMANTS].to_numpy(np.float32),
            "statistics": np.array([[*logs.mean(), *logs[_FORMANTS].std()]]),
        }

    def explain(self, questioned: Arrays, known: Arrays, population: Sequence[Sample]) -> list[Block]:
        sides = {"Questioned": questioned["formants"], "Known": known["formants"]}
        if population:
            sides["Population"] = np.concatenate([one.features["formants"] for one in population])
        charts = [
            diagram(f"Long-term F{column + 1}", "Hz", {side: own[:, column] for side, own in sides.items()})
            for column in range(len(_FORMANTS))
            if np.isfinite(questioned["formants"][:, column]).any()
        ]
        return [Charts(charts, "The distribution of each formant that the band allows to be measured.")]
