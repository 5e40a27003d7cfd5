"""Scoring without leakage: a pair is scored only by a fit that saw neither of its speakers' folds."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from voxlib.cache import Arrays
from voxlib.casework.trials.design import Ints, Pairs
from voxlib.systems.protocol import Floats, Sample, System, Training, UnusableError

Folds = tuple[int, int]

#: The most recordings of each side in one fit. More add time and little else.
MOST_TRAINING = 400
_LEAST_TRAINING_SPEAKERS = 8
_FITS_PER_JOB = 4
#: Begins the names of what a system remembers.
MEMORY = "memory: "


@dataclass(frozen=True)
class Material:
    """One system's view of the population. A recording that it cannot use stands as the reason why."""

    system: System
    questioned: Sequence[Sample | str]
    known: Sequence[Sample | str]
    folds: Mapping[str, int]

    def training(self, without: Folds) -> Training:
        sides = (
            [one for one in side if isinstance(one, Sample) and self.folds[one.speaker] not in without]
            for side in (self.questioned, self.known)
        )
        return Training(*(side[:MOST_TRAINING] for side in sides))

    def for_fits(self, fits: Sequence[Folds]) -> "Material":
        """Without the recordings that these fits neither learn from nor score, so that less is sent."""
        scored = {fold for without in fits for fold in without}
        trainings = [self.training(without) for without in fits]
        learnt = {id(one) for training in trainings for one in (*training.questioned, *training.known)}

        def needed(one: Sample | str) -> Sample | str:
            return (
                one if isinstance(one, str) or id(one) in learnt or self.folds[one.speaker] in scored else ""
            )

        return replace(self, questioned=[*map(needed, self.questioned)], known=[*map(needed, self.known)])

    def fit(self, without: Folds) -> Arrays | str:
        """The system's fit to the speakers outside these folds, or the reason why there is none."""
        training = self.training(without)
        sides = (training.questioned, training.known)
        if min(len({one.speaker for one in side}) for side in sides) < _LEAST_TRAINING_SPEAKERS:
            return "too few of the population's recordings are usable by this system"
        try:
            return self.system.fit(training)
        except UnusableError as error:
            return str(error)

    def score(
        self, fit: Arrays, without: Folds, questioned: Sequence[Sample | str], known: Sequence[Sample | str]
    ) -> Floats:
        """The matrix of scores, with NaN for an unusable recording."""
        rows, columns = (
            {at: one for at, one in enumerate(side) if isinstance(one, Sample)}
            for side in (questioned, known)
        )
        scores = np.full((len(questioned), len(known)), np.nan)
        if rows and columns:
            found = self.system.score(fit, self.training(without), [*rows.values()], [*columns.values()])
            scores[np.ix_(list(rows), list(columns))] = found
        return scores


@dataclass(frozen=True)
class Job:
    """Some of one system's fits, each with the blocks of pairs that it scores."""

    material: Material
    blocks: Mapping[Folds, Sequence[tuple[Ints, Ints, Ints]]]
    kept: Sequence[Folds]

    def run(self) -> Arrays:
        """`pairs` and their `scores`; `failure` if a fit failed; the kept fits; the system's memory."""
        material, result = self.material, {}
        pairs, scores = [np.empty(0, np.intp)], [np.empty(0)]
        for without, blocks in self.blocks.items():
            if isinstance(fit := material.fit(without), str):
                result["failure"] = np.array(fit)
                continue
            if without in self.kept:
                result |= {fit_prefix(without) + name: array for name, array in fit.items()}
                result[fit_prefix(without)] = np.array(True)
            for positions, rows, columns in blocks:
                (rows, row), (columns, column) = (np.unique(x, return_inverse=True) for x in (rows, columns))
                questioned, known = (
                    [material.questioned[i] for i in rows],
                    [material.known[i] for i in columns],
                )
                pairs.append(positions)
                scores.append(material.score(fit, without, questioned, known)[row, column])
        result |= {MEMORY + name: array for name, array in material.system.memory().items()}
        return result | {"pairs": np.concatenate(pairs), "scores": np.concatenate(scores)}


def case_fits(folds: int) -> list[Folds]:
    """The fits that score a case. Fit number f // 2 lacks fold f, so each speaker is unknown to one."""
    return [(first, first + 1) if first + 1 < folds else (0, first) for first in range(0, folds, 2)]


def fit_prefix(without: Folds) -> str:
    return f"fit without {without[0]} and {without[1]}: "


def jobs_for(material: Material, pairs: Pairs, folds: int) -> list[Job]:
    """One fit for each two folds. A pair within one fold goes to a fit that lacks the next fold too, since a
    larger training set for same-speaker pairs would give their label away."""
    first = np.array([pairs.folds[one.speaker] for one in pairs.questioned])[pairs.rows]
    second = np.array([pairs.folds[one.speaker] for one in pairs.known])[pairs.columns]
    second = np.where(first == second, (first + 1) % folds, second)
    panel = np.array([pairs.panels[one.speaker] for one in pairs.known])[pairs.columns]
    low, high = np.minimum(first, second), np.maximum(first, second)
    blocks = {}
    for without in itertools.combinations(range(folds), 2):
        own = np.flatnonzero((low == without[0]) & (high == without[1]))
        by_panel = (own[panel[own] == number] for number in np.unique(panel[own]))
        blocks[without] = [(part, pairs.rows[part], pairs.columns[part]) for part in by_panel]
    size = len(blocks) if material.system.pairwise else 1 if pairs.sampled else _FITS_PER_JOB
    parts = [dict(list(blocks.items())[at : at + size]) for at in range(0, len(blocks), size)]
    return [Job(material.for_fits(list(part)), part, case_fits(folds)) for part in parts]
