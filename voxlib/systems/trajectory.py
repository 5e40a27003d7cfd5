"""The course of the formants through each vowel, as four coefficients each (Morrison's trajectory system)."""

from collections.abc import Sequence

import numpy as np

from validation.arrays import Floats
from validation.charts import Chart, Series
from validation.report.blocks import Block, Charts
from voxlib.acoustics.vowels import TRACK_POSITIONS
from voxlib.cache import Arrays
from voxlib.systems.protocol import Sample, pooled
from voxlib.systems.vowel_tokens import VowelTokenSystem, mean_track, shared_vowels

_COEFFICIENTS = 4
_SHOWN_VOWELS = 4


class Trajectory(VowelTokenSystem):
    name = "trajectory"
    summary = "Curves fitted to F1 to F3 through each marked vowel."

    @property
    def options(self) -> dict[str, object]:
        return super().options | {"basis": self.settings.trajectory_basis}

    def values(self, log_tracks: Floats) -> Floats:
        """A cubic in Legendre's form, whose coefficients are nearly uncorrelated, or the first of a DCT."""
        points = len(TRACK_POSITIONS)
        if self.settings.trajectory_basis == "dct":
            basis = np.cos(np.pi * np.outer((np.arange(points) + 0.5) / points, np.arange(_COEFFICIENTS)))
        else:
            basis = np.polynomial.legendre.legvander(np.linspace(-1, 1, points), _COEFFICIENTS - 1)
        return (np.linalg.pinv(basis) @ log_tracks).reshape(-1, _COEFFICIENTS * log_tracks.shape[2])

    def explain(self, questioned: Arrays, known: Arrays, population: Sequence[Sample]) -> list[Block]:
        sides = {"Questioned": questioned, "Known": known}
        if population:
            sides["Population"] = pooled([one.features for one in population])
        # One line for each side holds F1, F2 and F3, with a gap between them.
        place = np.tile(np.append(100 * TRACK_POSITIONS, np.nan), 3)
        charts = []
        for vowel in shared_vowels(questioned, known)[:_SHOWN_VOWELS]:
            tracks = {side: mean_track(own, vowel) for side, own in sides.items() if vowel in own["ipa"]}
            series = [
                Series(side, place, np.vstack([track, np.full(3, np.nan)]).T.ravel())
                for side, track in tracks.items()
            ]
            title = f"Trajectories: {vowel}"
            charts.append(Chart(title, "Place in the vowel (%)", "F1, F2, F3 (Hz)", series))
        return [Charts(charts, "The mean tracks of the best-covered vowels.")] if charts else []
