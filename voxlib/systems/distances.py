"""The back end for SIVE's distances between recordings, which depend on no fit and are computed once."""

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
    """The back end for a distance between recordings. A subclass gives `describe`, `parts` and `distances`.

    A distance has parts, such as one per phoneme. Each part is normalised against the cohort, the parts are
    averaged, and the average is normalised again, since one voice's parts rise and fall together. The score
    says by how many standard deviations a pair is closer than the cohort's pairs of different speakers.

    References:
        Salna, B. (2001). Criminalistic person identification by voice system. Problems of Forensic
        Sciences, 47, 268-272.

    Examples:
        >>> import numpy as np
        >>> from voxlib.systems.distances import DistanceSystem
        >>> from voxlib.systems.protocol import Sample, Training
        >>> from voxlib.systems.settings import SystemSettings
        >>> class MedianPitch(DistanceSystem):
        ...     name, summary = "median-pitch", "The difference in median pitch."
        ...     def describe(self, analysis):
        ...         return {"f0": np.nanmedian(analysis.pitch.f0, keepdims=True)}
        ...     def parts(self, features):
        ...         return ["f0"]
        ...     def distances(self, questioned, known):
        ...         return np.array([abs(one["f0"] - questioned["f0"]) for one in known])
        >>> samples = [Sample(str(f0), {"f0": np.array([f0])}, speaker=str(f0)) for f0 in range(90, 150, 5)]
        >>> training = Training(samples[3:], samples[3:])
        >>> system = MedianPitch(SystemSettings())
        >>> scores = system.score(system.fit(training), training, samples[:1], samples[1:3])
        >>> bool(scores[0, 0] > scores[0, 1])
        True
    """

    pairwise = True

    def __init__(self, settings: SystemSettings) -> None:
        super().__init__(settings)
        self._distances: dict[str, dict[str, Floats]] = defaultdict(dict)

    @abstractmethod
    def parts(self, features: Arrays) -> list[str]:
        """The names of the parts that this recording has."""

    @abstractmethod
    def distances(self, questioned: Arrays, known: Sequence[Arrays]) -> Floats:
        """Measure how far one recording lies from each of several others.

        Args:
            questioned: the features of one recording, which has p parts.
            known: the features of k recordings.

        Returns:
            Distances of shape (k, p), in any unit. A part that a known recording lacks is NaN.
        """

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

    def saved_distances(self) -> Arrays:
        names = sorted({name for row in self._distances.values() for name in row})
        number = {name: position for position, name in enumerate(names)}
        saved = {"questioned": np.array(list(self._distances)), "known": np.array(names)}
        for position, row in enumerate(self._distances.values()):
            saved[f"{position}"] = np.column_stack([[number[name] for name in row], list(row.values())])
        return saved

    def restore_distances(self, saved: Arrays) -> None:
        names = saved["known"].tolist()
        for position, name in enumerate(saved["questioned"].tolist()):
            rows = saved[f"{position}"]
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
