"""Scoring a case's recordings with the fits that scored the validation."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from voxlib.cache import Arrays
from voxlib.casework.trials.scoring import MEMORY, Material, case_fits, fit_prefix
from voxlib.systems.cohort import mean_score
from voxlib.systems.protocol import Floats, Sample


@dataclass(frozen=True)
class CaseScores:
    #: (questioned, known): the mean over fits, each like one that scored the validation.
    evidence: Floats
    #: (questioned, the population's known) and (the population's questioned, known). Each population
    #: recording is scored by the one fit that lacks its speaker.
    from_questioned: Floats
    to_known: Floats


@dataclass(frozen=True)
class CaseJob:
    material: Material
    #: What `Study.scores` gave for this system.
    entry: Arrays
    folds: int
    #: The case's questioned recordings, then its known ones.
    sides: Sequence[Sequence[Sample | str]]
    #: Whether to score them against the population too.
    anchors: bool

    def run(self) -> CaseScores:
        material, (questioned, known) = self.material, self.sides
        rows, columns = len(questioned), len(known)
        material.system.recall(_under(self.entry, MEMORY))
        fits = case_fits(self.folds)
        evidence = np.full((len(fits), rows, columns), np.nan)
        from_questioned = np.full((rows, len(material.known)), np.nan)
        to_known = np.full((len(material.questioned), columns), np.nan)
        for number, without in enumerate(fits):
            if fit_prefix(without) not in self.entry:
                continue
            fit = _under(self.entry, fit_prefix(without))
            unseen, strangers = self._unseen(material.known, number)
            scores = material.score(fit, without, questioned, [*known, *strangers])
            evidence[number], from_questioned[:, unseen] = np.split(scores, [columns], axis=1)
            unseen, strangers = self._unseen(material.questioned, number)
            to_known[unseen] = material.score(fit, without, strangers, known)
        return CaseScores(mean_score(evidence, axis=0), from_questioned, to_known)

    def _unseen(self, side: Sequence[Sample | str], fit: int) -> tuple[list[int], list[Sample]]:
        found = {
            position: one
            for position, one in enumerate(side if self.anchors else ())
            if isinstance(one, Sample) and self.material.folds[one.speaker] // 2 == fit
        }
        return list(found), list(found.values())


def _under(entry: Arrays, prefix: str) -> Arrays:
    return {name.removeprefix(prefix): array for name, array in entry.items() if name.startswith(prefix)}
