"""The relative distance between phonemes of the same type, after SIVE."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from validation.arrays import Floats, Ints
from validation.charts import Chart, Series
from validation.report.blocks import Block, Charts, Facts, Table
from voxlib.acoustics.analysis import Analysis
from voxlib.acoustics.frames import FRAME, PARAMETERS
from voxlib.cache import Arrays
from voxlib.recordings.model import TELEPHONE, WIDE
from voxlib.systems.distances import DistanceSystem
from voxlib.systems.protocol import Sample, Unusable, UnusableError, evenly
from voxlib.systems.vowel_tokens import vowel_rows

#: What each difference is divided by: about the spread of that parameter within one speaker's vowel.
_SCALES = {
    **{"f1": 75, "f2": 190, "f3": 160, "f4": 240, "f5": 240, "b1": 70, "b2": 80, "b3": 130, "b4": 260},
    **{"f2_f1": 0.6, "f3_f2": 0.2, "f4_f3": 0.1, "f5_f4": 0.1, "f3_f1": 0.7},
    **{"a2_a1": 5, "a3_a1": 6, "a4_a1": 6.5},
}
#: The same for every line spectral frequency and gap, in Hz.
_LINE_SCALE = {WIDE: 220, TELEPHONE: 110}
#: No difference counts for more than this, so that one mistracked formant does not decide a frame.
_MOST_DIFFERENCE = 3.0
#: The most frames of one phoneme that are compared: ten seconds' worth, evenly spread.
_MOST_FRAMES = 400
_SHOWN = 16


class Phonemes(DistanceSystem):
    name = "phonemes"
    summary = "The relative distance between 25 ms frames of the same marked vowels (after SIVE)."
    needs_vowels = True

    def describe(self, analysis: Analysis) -> Arrays:
        frames = analysis.vowels.frames.dropna(subset=["f1", "f2", "f3"])
        if frames.empty:
            raise UnusableError(Unusable.NO_FORMANTS)
        by_vowel = frames.groupby("ipa").indices.values()
        rows = np.concatenate([own[evenly(len(own), _MOST_FRAMES)] for own in by_vowel])
        scales = [_SCALES.get(name, _LINE_SCALE[analysis.speech.band]) for name in PARAMETERS]
        scaled = frames[list(PARAMETERS)].to_numpy()[rows] / scales
        return {"ipa": frames["ipa"].to_numpy(str)[rows], "frames": scaled.astype(np.float32)}

    def parts(self, features: Arrays) -> list[str]:
        return sorted(set(features["ipa"].tolist()))

    def distances(self, questioned: Arrays, known: Sequence[Arrays]) -> Floats:
        ipa, frames, owner = vowel_rows(known, "frames")
        measured = np.isfinite(questioned["frames"]).any(axis=0)
        own, frames = questioned["frames"][:, measured], frames[:, measured]
        parts = self.parts(questioned)
        result = np.full((len(known), len(parts)), np.nan)
        for column, vowel in enumerate(parts):
            if len(rows := np.flatnonzero(ipa == vowel)):
                recordings, starts = np.unique(owner[rows], return_index=True)
                result[recordings, column] = _relative(own[questioned["ipa"] == vowel], frames[rows], starts)
        return result

    def descriptive_score(self, questioned: Arrays, known: Arrays) -> float:
        """The total relative distance: the mean over the phonemes that both recordings have."""
        return float(pd.Series(self.distances(questioned, [known])[0]).mean())

    def explain(self, questioned: Arrays, known: Arrays, population: Sequence[Sample]) -> list[Block]:
        table = pd.DataFrame({"Phoneme": self.parts(questioned)})
        for side, own in (("Questioned (s)", questioned), ("Known (s)", known)):
            table[side] = [FRAME * np.sum(own["ipa"] == vowel) for vowel in table["Phoneme"]]
        least = table[["Questioned (s)", "Known (s)"]].min(axis=1)
        table["Relative distance"] = self.distances(questioned, [known])[0]
        if population:
            others = self.distances(questioned, [one.features for one in population])
            table["To the population"] = pd.DataFrame(others).mean()
        table = table.loc[least.sort_values(ascending=False, kind="stable").index]
        shown = table.dropna(subset="Relative distance").head(_SHOWN)
        place = np.arange(len(shown))
        series = [Series("Questioned to known", place, shown["Relative distance"], "bars")]
        if population:
            series.append(Series("Questioned to the population", place, shown["To the population"], "points"))
        ticks = {float(at): vowel for at, vowel in zip(place, shown["Phoneme"], strict=True)}
        chart = Chart("Relative distance by phoneme", "Phoneme", "Relative distance", series, x_ticks=ticks)
        caption = (
            "Seconds count the frames that were compared. A smaller distance means more alike, but distances "
            "also shrink as more is marked. They describe the recordings and are no measure of evidence."
        )
        return [
            Table("Phonemes", table, caption),
            Facts({"Total relative distance of the phonemes": self.descriptive_score(questioned, known)}),
            *([Charts([chart])] if len(shown) else []),
        ]


def _relative(own: NDArray[np.float32], others: NDArray[np.float32], starts: Ints) -> Floats:
    """One phoneme's distance from `own` frames to each recording's, which begin at `starts` in `others`."""
    counts = np.diff(starts, append=len(others))
    apart = np.zeros((len(own), len(others)), np.float32)
    for formant in range(3):
        apart += (own[:, formant, None] - others[:, formant]) ** 2
    # For each own frame, the nearest frame of each recording; and for each of theirs, the nearest own frame.
    is_nearest = apart == np.minimum.reduceat(apart, starts, axis=1).repeat(counts, axis=1)
    nearest = np.maximum.reduceat(is_nearest * np.arange(len(others), dtype=np.int32), starts, axis=1)
    there = _mean_difference(own[:, None] - others[nearest]).mean(axis=0)
    back = np.add.reduceat(_mean_difference(others - own[apart.argmin(axis=0)]), starts) / counts
    return (there + back) / 2


def _mean_difference(differences: NDArray[np.float32]) -> Floats:
    """Over the parameters that both frames have."""
    np.minimum(np.abs(differences, out=differences), _MOST_DIFFERENCE, out=differences)
    missing = np.isnan(differences)
    total = np.fmax(differences, 0, out=differences).sum(axis=-1).astype(np.float64)
    return total / (differences.shape[-1] - missing.sum(axis=-1, dtype=np.uint8))
