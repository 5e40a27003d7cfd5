"""Each vowel's initial and final formant targets (Morrison's dual-target system)."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from validation.arrays import Floats
from validation.charts import Chart, Series
from validation.report.blocks import Block, Charts, Table
from voxlib.acoustics.vowels import MIDPOINT
from voxlib.cache import Arrays
from voxlib.systems.protocol import Sample, evenly
from voxlib.systems.vowel_tokens import VowelTokenSystem, mean_track, shared_vowels

#: The points of a track at 20% and 80% of the vowel.
_TARGETS = [1, 7]
_SHOWN_VOWELS, _SHOWN_POINTS = 4, 120


class DualTarget(VowelTokenSystem):
    name = "dual-target"
    summary = "F1 to F3 near the start and near the end of each marked vowel."

    def values(self, log_tracks: Floats) -> Floats:
        return np.hstack([log_tracks[:, point] for point in _TARGETS])

    def explain(self, questioned: Arrays, known: Arrays, population: Sequence[Sample]) -> list[Block]:
        sides, vowels = {"Questioned": questioned, "Known": known}, shared_vowels(questioned, known)
        if not vowels:
            return []
        rows = []
        for vowel in vowels:
            for side, own in sides.items():
                means = mean_track(own, vowel)[_TARGETS].T.ravel()
                tokens = own["tracks"][own["ipa"] == vowel][:, _TARGETS]
                medians = np.ma.median(np.ma.masked_invalid(tokens), axis=0).filled(np.nan).T.ravel()
                rows.append((vowel, side, len(tokens), *np.column_stack([means, medians]).ravel().round()))
        places = [f"F{number} {where}" for number in (1, 2, 3) for where in ("start", "end")]
        targets = [name for place in places for name in (place, f"{place} median")]
        table = pd.DataFrame(rows, columns=["Vowel", "Recording", "Tokens", *targets])
        caption = "Each token's midpoint, for the best-covered vowels."
        if population:
            caption += " A population point is one recording's mean in the known recording's conditions."
        return [
            Charts([_space(vowel, sides, population) for vowel in vowels[:_SHOWN_VOWELS]], caption),
            Table("Formant targets", table, "Each mean and its median, in Hz, at 20% and 80% of the tokens."),
        ]


def _space(vowel: str, sides: dict[str, Arrays], population: Sequence[Sample]) -> Chart:
    points = {side: own["tracks"][own["ipa"] == vowel, MIDPOINT] for side, own in sides.items()}
    others = [mean_track(one.features, vowel)[MIDPOINT] for one in population if vowel in one.features["ipa"]]
    if others:
        points["Population"] = np.array(others)
    points = {side: own[evenly(len(own), _SHOWN_POINTS)] for side, own in points.items()}
    series = [
        Series(side, own[:, 1], own[:, 0], "points", style=n) for n, (side, own) in enumerate(points.items())
    ]
    series.reverse()  # The case's points lie on top.
    everything = pd.DataFrame(np.concatenate(list(points.values())))
    f1, f2 = ((float(everything[n].max() * 1.05), float(everything[n].min() * 0.95)) for n in (0, 1))
    return Chart(f"Vowel space: {vowel}", "F2 (Hz)", "F1 (Hz)", series, x_limits=f2, y_limits=f1)
