"""The relative distance between recordings, from their pseudostationary voiced segments, after SIVE."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from validation.arrays import Floats
from validation.report.blocks import Block, Charts, Facts, Table
from voxlib.acoustics.analysis import Analysis
from voxlib.acoustics.stationary import distance_terms, minimal_distances
from voxlib.cache import Arrays
from voxlib.systems.distances import DistanceSystem
from voxlib.systems.distributions import diagram, histograms
from voxlib.systems.protocol import Sample, Unusable, UnusableError, evenly

#: The weight of each part in the average minimal distance.
_WEIGHTS = {"tract": 0.75, "excitation": 0.25}
#: `Unusable.FEW_STEADY_SEGMENTS` states the first of these limits.
_FEWEST_SEGMENTS, _MOST_SEGMENTS = 4, 2000
#: In a score, no segment counts as farther than this many times the median segment.
_FARTHEST = 2.5
_WITHIN, _BETWEEN = "Within a recording", "Between the recordings"


class Stationary(DistanceSystem):
    name = "stationary"
    summary = "The distance between the steady voiced stretches, in vocal tract and excitation (after SIVE)."

    def describe(self, analysis: Analysis) -> Arrays:
        segments = analysis.segments
        if len(segments) < _FEWEST_SEGMENTS:
            raise UnusableError(Unusable.FEW_STEADY_SEGMENTS)
        segments = segments[evenly(len(segments), _MOST_SEGMENTS)]
        return dict(zip(_WEIGHTS, distance_terms(segments), strict=True)) | {"duration": segments.duration}

    def parts(self, features: Arrays) -> list[str]:
        return ["weighted"]

    def distances(self, questioned: Arrays, known: Sequence[Arrays]) -> Floats:
        return np.array([[_weighted(questioned, one, robust=True)] for one in known])

    def descriptive_score(self, questioned: Arrays, known: Arrays) -> float:
        """The weighted average minimal distance."""
        return _weighted(questioned, known)

    def explain(self, questioned: Arrays, known: Arrays, population: Sequence[Sample]) -> list[Block]:
        known = _rows(known, evenly(len(known["duration"]), _MOST_SEGMENTS))
        rows = [
            (title, _WEIGHTS[part], _average(questioned, known, part))
            for title, part in (("Vocal tract", "tract"), ("Excitation", "excitation"))
        ]
        table = pd.DataFrame(rows, columns=["Part", "Weight", "Average minimal distance"])
        # Halves are compared on both sides, since a minimal distance shrinks as there is more to choose from.
        halves = [_halves(questioned), _halves(known)]
        found = {
            _WITHIN: np.concatenate([_nearest(*own) for own in halves]),
            _BETWEEN: np.concatenate([_nearest(a, b) for a in halves[0] for b in halves[1]]),
        }
        facts = {
            "Steady segments, questioned": len(questioned["duration"]),
            "Steady segments, known": len(known["duration"]),
            "Weighted average minimal distance": self.descriptive_score(questioned, known),
            "Coincidence of the two histograms": float(np.minimum(*histograms(found)[1].values()).sum()),
        }
        caption = (
            "Each segment's distance to its nearest in the other half of its recording (intra-individual) "
            "and in a half of the other recording (inter-individual). Their coincidence is the shared area, "
            "from 0 to 1. A different channel alone lowers it."
        )
        chart = diagram("Minimal distances of the steady segments", "Distance", found)
        return [Table("Steady segments", table), Facts(facts), Charts([chart], caption)]


def _weighted(first: Arrays, second: Arrays, *, robust: bool = False) -> float:
    return sum(weight * _average(first, second, part, robust=robust) for part, weight in _WEIGHTS.items())


def _average(first: Arrays, second: Arrays, part: str, *, robust: bool = False) -> float:
    """Each segment's distance to its nearest in the other recording, averaged by duration and both ways.

    A `robust` average limits each distance, since a sound that is no speech lies very far from all voices.
    """
    total = 0.0
    for distances, own in zip(minimal_distances(first[part], second[part]), (first, second), strict=True):
        if robust:
            median = np.sort(distances)[len(distances) // 2]
            distances = np.minimum(distances, _FARTHEST * median)
        total += distances @ own["duration"] / own["duration"].sum()
    return float(total / 2)


def _nearest(first: Arrays, second: Arrays) -> Floats:
    parts = [np.concatenate(minimal_distances(first[part], second[part])) for part in _WEIGHTS]
    return np.average(parts, axis=0, weights=list(_WEIGHTS.values()))


def _halves(features: Arrays) -> list[Arrays]:
    return [_rows(features, half) for half in np.array_split(np.arange(len(features["duration"])), 2)]


def _rows(features: Arrays, rows: np.ndarray) -> Arrays:
    return {name: array[rows] for name, array in features.items()}
