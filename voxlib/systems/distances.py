"""The back end for SIVE's distances between recordings, which depend on no fit and are computed once.

A distance has parts, such as one per phoneme. Each part is normalised against the cohort, the parts are
averaged, and the average is normalised again, since one voice's parts rise and fall together.
"""

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from validation.arrays import Floats
from voxlib.cache import Arrays
from voxlib.systems.cohort import MOST, mean_score, moments, normalise, standardise
from voxlib.systems.protocol import Sample, System, Training
from voxlib.systems.settings import SystemSettings


class DistanceSystem(System):
    pairwise = True

    def __init__(self, settings: SystemSettings) -> None:
        super().__init__(settings)
        self._distances: dict[str, dict[str, Floats]] = defaultdict(dict)

    @abstractmethod
    def parts(self, features: Arrays) -> list[str]:
        """The names of the parts that this recording has."""

    @abstractmethod
    def distances(self, questioned: Arrays, known: Sequence[Arrays]) -> Floats:
        """(known, the questioned recording's parts), with NaN where a known recording lacks the part."""

    def fit(self, training: Training) -> Arrays:
        questioned, known = training.questioned[:MOST], training.known[:MOST]
        parts = sorted({part for one in questioned for part in self.parts(one.features)})
        similarity = self._similarities(questioned, known, parts)
        speakers = [np.array([one.speaker for one in side]) for side in (questioned, known)]
        similarity[speakers[0][:, None] == speakers[1]] = np.nan
        return {"parts": np.array(parts), "rows": moments(similarity, 1), "columns": moments(similarity, 0)}

    def score(
        self, fit: Arrays, training: Training, questioned: Sequence[Sample], known: Sequence[Sample]
    ) -> Floats:
        parts = fit["parts"].tolist()
        to_cohort = self._similarities(questioned, training.known[:MOST], parts)
        from_cohort = self._similarities(training.questioned[:MOST], known, parts)
        rows, columns = moments(to_cohort, 1), moments(from_cohort, 0)
        return normalise(
            mean_score(standardise(self._similarities(questioned, known, parts), rows, columns)),
            mean_score(standardise(to_cohort, rows, fit["columns"])),
            mean_score(standardise(from_cohort, fit["rows"], columns)),
        )

    def memory(self) -> Arrays:
        names = sorted({name for row in self._distances.values() for name in row})
        number = {name: position for position, name in enumerate(names)}
        memory = {"questioned": np.array(list(self._distances)), "known": np.array(names)}
        for position, row in enumerate(self._distances.values()):
            memory[f"{position}"] = np.column_stack([[number[name] for name in row], list(row.values())])
        return memory

    def recall(self, memory: Arrays) -> None:
        names = memory["known"].tolist()
        for position, name in enumerate(memory["questioned"].tolist()):
            rows = memory[f"{position}"]
            self._distances[name] |= {names[int(row[0])]: row[1:] for row in rows}

    def _similarities(
        self, questioned: Sequence[Sample], known: Sequence[Sample], parts: list[str]
    ) -> Floats:
        """Negated distances: (questioned, known, parts)."""
        result = np.full((len(questioned), len(known), len(parts) + 1), np.nan)
        for at, one in enumerate(questioned):
            row = self._distances[one.key]
            if new := {other.key: other.features for other in known if other.key not in row}:
                row.update(zip(new, self.distances(one.features, list(new.values())), strict=True))
            places = [parts.index(part) if part in parts else -1 for part in self.parts(one.features)]
            result[at][:, places] = [row[other.key] for other in known]
        return -result[..., :-1]
