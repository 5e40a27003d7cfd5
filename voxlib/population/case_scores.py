"""Scoring recordings from outside the population with the fits that scored its validation."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum, auto
from functools import cached_property
from itertools import product

import numpy as np
import pandas as pd

from validation.arrays import Floats, Ints
from voxlib.population.scoring import Cohort, FittedSystem, Samples, case_fits
from voxlib.systems.cohort import mean_score
from voxlib.systems.protocol import Sample


class Role(StrEnum):
    """The kinds of trial that a case has."""

    #: The questioned recording against the known speaker.
    EVIDENCE = auto()
    #: The questioned recording against each of the population's known speakers.
    FROM_QUESTIONED = auto()
    #: Each of the population's questioned recordings against the known speaker.
    TO_KNOWN = auto()
    #: The known recordings against each other, across sessions.
    OWN = auto()


@dataclass(frozen=True)
class PairScores:
    """One questioned recording against one known speaker."""

    #: Each system's score against each known recording.
    by_known: Mapping[str, Floats]
    #: Each system's scores in the other roles, as far as they were asked for.
    others: Mapping[Role, Mapping[str, Floats]]
    #: The questioned and the known session of each `Role.OWN` trial.
    own_sessions: Sequence[tuple[str, str]] = ()

    @classmethod
    def among(
        cls,
        matrices: Mapping[str, tuple[Floats, Floats, Floats]],
        row: int,
        columns: list[int],
        models: Ints | None,
        sessions: Sequence[str],
    ) -> "PairScores":
        """One pair's part of what `score_recordings` gave for each system.

        `models` lists the recordings of the population's known speakers, if they were scored. `sessions` are
        those of the known recordings, if these also form the last rows, in the questioned conditions.
        """
        own_pairs = [(a, b) for a, b in product(range(len(sessions)), repeat=2) if sessions[a] != sessions[b]]
        by_known, others = {}, defaultdict[Role, dict[str, Floats]](dict)
        for name, (evidence, from_questioned, to_known) in matrices.items():
            by_known[name] = evidence[row, columns]
            if models is not None:
                others[Role.FROM_QUESTIONED][name] = mean_score(from_questioned[row][models])
                others[Role.TO_KNOWN][name] = mean_score(to_known[:, columns])
            if own_pairs:
                own = evidence[-evidence.shape[1] :]
                others[Role.OWN][name] = np.array([own[columns[a], columns[b]] for a, b in own_pairs])
        return cls(by_known, others, [(sessions[a], sessions[b]) for a, b in own_pairs])

    @cached_property
    def evidence(self) -> dict[str, float]:
        """The score of each system that has one: the mean over the known recordings."""
        means = {name: float(mean_score(scores)) for name, scores in self.by_known.items()}
        return {name: score for name, score in means.items() if np.isfinite(score)}

    def table(self) -> pd.DataFrame:
        """A row per trial, labelled with its role, and a column per system that has evidence."""
        parts = {Role.EVIDENCE: {name: [score] for name, score in self.evidence.items()}, **self.others}
        frames = {role: pd.DataFrame(scores, columns=list(self.evidence)) for role, scores in parts.items()}
        return pd.concat(frames).droplevel(1)


def score_recordings(
    cohort: Cohort, fitted: FittedSystem, folds: int, questioned: Samples, known: Samples, anchors: bool
) -> tuple[Floats, Floats, Floats]:
    """One system's three matrices of scores.

    The first is (questioned, known): the mean over fits, each like one that scored the validation. With
    `anchors`, the others hold (questioned, the cohort's known) and (the cohort's questioned, known). There
    each of the cohort's recordings is scored by the one fit that lacks its speaker. A known recording that
    has pieces gets the mean of their scores.
    """
    parts = [one.pieces if isinstance(one, Sample) and one.pieces else (one,) for one in known]
    known = [piece for pieces in parts for piece in pieces]

    def by_recording(scores: Floats) -> Floats:
        columns = np.split(scores, np.cumsum([len(pieces) for pieces in parts])[:-1], axis=1)
        return np.column_stack([mean_score(own) for own in columns])

    def unseen(side: Samples, fit_number: int) -> dict[int, Sample]:
        return {
            position: one
            for position, one in enumerate(side if anchors else ())
            if isinstance(one, Sample) and cohort.folds[one.speaker] // 2 == fit_number
        }

    cohort.system.restore_distances(fitted.memory)
    evidence = np.full((len(case_fits(folds)), len(questioned), len(known)), np.nan)
    from_questioned = np.full((len(questioned), len(cohort.known)), np.nan)
    to_known = np.full((len(cohort.questioned), len(known)), np.nan)
    for number, without in enumerate(case_fits(folds)):
        if (fit := fitted.fits.get(without)) is None:
            continue
        strangers = unseen(cohort.known, number)
        scores = cohort.score(fit, without, questioned, [*known, *strangers.values()])
        evidence[number], from_questioned[:, list(strangers)] = np.split(scores, [len(known)], axis=1)
        strangers = unseen(cohort.questioned, number)
        to_known[list(strangers)] = cohort.score(fit, without, [*strangers.values()], known)
    return by_recording(mean_score(evidence, axis=0)), from_questioned, by_recording(to_known)
