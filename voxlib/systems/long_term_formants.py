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
#: A frame whose bandwidths are this many times narrower than the recording's usual ones holds tones. Frames
#: with unusual frequencies are kept, because a speaker's most extreme vowels tell much about the voice.
_NARROWER = 4.0


class LongTermFormants(StatisticsSystem):
    name = "long-term-formants"
    summary = "The mean and spread of the formants, and their bandwidths, over all vowel-like speech."

    def describe(self, analysis: Analysis) -> Arrays:
        frames = analysis.long_term_formants
        if len(frames) < _FEWEST_FRAMES:
            raise UnusableError(Unusable.LITTLE_CLEAR_SPEECH)
        logs = frames[_FORMANTS + _BANDWIDTHS].apply(np.log)
        width = logs[_BANDWIDTHS].mean(axis=1)
        logs = logs[width > width.median() - np.log(_NARROWER)]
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
