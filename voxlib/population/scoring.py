"""Scoring without leakage: a pair is scored only by a fit that saw neither of its speakers' folds."""

import itertools
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from operator import call

import numpy as np
import pandas as pd

from validation.arrays import Floats, Ints
from voxlib.cache import Arrays, key
from voxlib.population.reasons import Code, Reason
from voxlib.population.trials import Pairs
from voxlib.runner import Runner
from voxlib.systems.protocol import Sample, System, Training, UnusableError

#: The two folds that a fit leaves out.
Folds = tuple[int, int]
#: One system's features of some recordings. One that it cannot use stands as the code of the reason.
Samples = Sequence[Sample | str]

#: The most recordings of each side in one fit. More add time and little else.
MOST_TRAINING = 400
_LEAST_TRAINING_SPEAKERS = 8
_FITS_PER_JOB = 4


@dataclass(frozen=True)
class Cohort:
    """The population's recordings as one system describes them, and each speaker's fold."""

    system: System
    questioned: Samples
    known: Samples
    folds: Mapping[str, int]

    def training(self, without: Folds) -> Training:
        def outside(side: Samples) -> list[Sample]:
            return [one for one in usable(side) if self.folds[one.speaker] not in without][:MOST_TRAINING]

        return Training(outside(self.questioned), outside(self.known))

    def fit(self, without: Folds) -> Arrays:
        """The system's fit to the speakers outside these folds. Raises `UnusableError`."""
        training = self.training(without)
        for side in (training.questioned, training.known):
            if len({one.speaker for one in side}) < _LEAST_TRAINING_SPEAKERS:
                raise UnusableError(Code.TOO_FEW_TO_FIT)
        return self.system.fit(training)

    def score(self, fit: Arrays, without: Folds, questioned: Samples, known: Samples) -> Floats:
        """The scores (questioned, known), with NaN for an unusable recording."""
        rows = [isinstance(one, Sample) for one in questioned]
        columns = [isinstance(one, Sample) for one in known]
        scores = np.full((len(questioned), len(known)), np.nan)
        if any(rows) and any(columns):
            found = self.system.score(fit, self.training(without), usable(questioned), usable(known))
            scores[np.ix_(rows, columns)] = found
        return scores

    def needed_by(self, fits: Sequence[Folds]) -> "Cohort":
        """Without the recordings that these fits neither learn from nor score, so that less is sent."""
        scored = {fold for without in fits for fold in without}
        trainings = [self.training(without) for without in fits]
        learnt = {id(one) for training in trainings for one in (*training.questioned, *training.known)}

        def kept(one: Sample | str) -> Sample | str:
            needed = isinstance(one, str) or id(one) in learnt or self.folds[one.speaker] in scored
            return one if needed else ""

        return replace(self, questioned=[*map(kept, self.questioned)], known=[*map(kept, self.known)])


@dataclass
class FittedSystem:
    """One system, cross-validated on a population."""

    #: Of each of the population's `Pairs`. NaN means none.
    scores: Floats
    #: For each recording of each side, the code of why the system cannot use it, or "".
    unusable_questioned: list[str]
    unusable_known: list[str]
    #: The code of why a fit failed, or "".
    failure: str = ""
    #: The fits that score a case, by the folds that they leave out.
    fits: dict[Folds, Arrays] = field(default_factory=dict)
    #: What a pairwise system has computed on the way.
    memory: Arrays = field(default_factory=dict)

    @property
    def pair_reason(self) -> Reason:
        """Why a pair of usable recordings would have no score."""
        return Reason(self.failure or Code.NOTHING_IN_COMMON)

    @property
    def reason(self) -> Reason:
        """Why it would have no scores at all."""
        codes = pd.Series([code for code in (*self.unusable_questioned, *self.unusable_known) if code])
        return Reason(codes.mode()[0]) if len(codes) else self.pair_reason

    def store(self, runner: Runner, name: str) -> None:
        """Each fit is an entry of its own. The entry that lists them is written last."""
        runner.put_all({key(name, without): fit for without, fit in self.fits.items()})
        runner.put(key(name, "memory"), self.memory)
        parts = (self.scores, self.unusable_questioned, self.unusable_known, self.failure, list(self.fits))
        runner.put(name, dict(zip(_STORED, map(np.asarray, parts), strict=True)))

    @classmethod
    def stored(cls, runner: Runner, name: str) -> "FittedSystem | None":
        """What `store` has left, or None if any of it is missing."""
        if (entry := runner.get(name)) is None:
            return None
        scores, *codes, folds = (entry[part] for part in _STORED)
        fits = {(low, high): runner.get(key(name, (low, high))) for low, high in folds.tolist()}
        found = {without: fit for without, fit in fits.items() if fit is not None}
        if (memory := runner.get(key(name, "memory"))) is None or len(found) < len(fits):
            return None
        questioned, known, failure = (one.tolist() for one in codes)
        return cls(scores, questioned, known, failure, found, memory)


_STORED = ("scores", "questioned", "known", "failure", "folds")


@dataclass(frozen=True)
class FoldScores:
    """What one job adds to a `FittedSystem`."""

    #: The scores of some pairs, after their positions among all pairs.
    scores: list[tuple[Ints, Floats]]
    failure: str
    fits: dict[Folds, Arrays]
    memory: Arrays


def cross_validate_systems(
    cohorts: Collection[Cohort], pairs: Pairs, folds: int, runner: Runner
) -> Iterable[tuple[str, FittedSystem]]:
    """Fit each cohort's system once for every two folds, and score all pairs. Yields each when it is done."""
    slowest_first = sorted(cohorts, key=lambda cohort: not cohort.system.pairwise)
    jobs = [(one.system.name, job) for one in slowest_first for job in scoring_jobs(one, pairs, folds)]
    fitted = {
        one.system.name: FittedSystem(
            np.full(len(pairs.rows), np.nan), _codes(one.questioned), _codes(one.known)
        )
        for one in cohorts
    }
    left = Counter(name for name, _ in jobs)
    for index, done in runner.each(call, [job for _, job in jobs], task="Scoring"):
        name = jobs[index][0]
        system = fitted[name]
        for positions, scores in done.scores:
            system.scores[positions] = scores
        system.failure = max(system.failure, done.failure)  # Whichever job finishes first.
        system.fits |= done.fits
        system.memory |= done.memory
        left[name] -= 1
        if not left[name]:
            yield name, system


def case_fits(folds: int) -> list[Folds]:
    """The fits that score a case. Fit number f // 2 lacks fold f, so each speaker is unknown to one."""
    return [(first, first + 1) if first + 1 < folds else (0, first) for first in range(0, folds, 2)]


def scoring_jobs(cohort: Cohort, pairs: Pairs, folds: int) -> list[Callable[[], FoldScores]]:
    """Jobs of a few fits each, which together score every pair once.

    A pair within one fold goes to a fit that lacks the next fold too, since a larger training set for
    same-speaker pairs would give their label away.
    """
    first = np.array([pairs.folds[one.speaker] for one in pairs.questioned])[pairs.rows]
    second = np.array([pairs.folds[one.speaker] for one in pairs.known])[pairs.columns]
    second = np.where(first == second, (first + 1) % folds, second)
    low, high = np.minimum(first, second), np.maximum(first, second)
    panel = np.array([pairs.panels[one.speaker] for one in pairs.known])[pairs.columns]
    blocks = {}
    for without in itertools.combinations(range(folds), 2):
        own = np.flatnonzero((low == without[0]) & (high == without[1]))
        by_panel = (own[panel[own] == number] for number in np.unique(panel[own]))
        blocks[without] = [(part, pairs.rows[part], pairs.columns[part]) for part in by_panel]
    size = 1 if pairs.sampled else _FITS_PER_JOB
    if cohort.system.pairwise:
        size = len(blocks)
    parts = [dict(list(blocks.items())[at : at + size]) for at in range(0, len(blocks), size)]
    return [partial(_score_blocks, cohort.needed_by(list(part)), part, case_fits(folds)) for part in parts]


def _score_blocks(
    cohort: Cohort, blocks: Mapping[Folds, Sequence[tuple[Ints, Ints, Ints]]], kept: Sequence[Folds]
) -> FoldScores:
    """Each fit has blocks of pairs: their positions, their questioned recordings and their known ones."""
    scores, failure, fits = [], "", {}
    for without, own in blocks.items():
        try:
            fit = cohort.fit(without)
        except UnusableError as error:
            failure = str(error)
            continue
        if without in kept:
            fits[without] = fit
        for positions, pair_rows, pair_columns in own:
            rows, row = np.unique(pair_rows, return_inverse=True)
            columns, column = np.unique(pair_columns, return_inverse=True)
            questioned = [cohort.questioned[at] for at in rows]
            known = [cohort.known[at] for at in columns]
            scores.append((positions, cohort.score(fit, without, questioned, known)[row, column]))
    return FoldScores(scores, failure, fits, cohort.system.saved_distances())


def usable(samples: Iterable[Sample | str]) -> list[Sample]:
    return [one for one in samples if isinstance(one, Sample)]


def _codes(samples: Samples) -> list[str]:
    return [str(one) if isinstance(one, str) else "" for one in samples]
