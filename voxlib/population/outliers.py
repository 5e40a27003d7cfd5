"""Which likelihood ratios (LRs) must be limited or withheld, because a pair is unlike the population.

Two voices that are both unlike everyone in the population look like each other, whoever spoke. That can only
raise an LR, so one below 1 is always given. A case and the trials of a validation pass the same rules.
"""

import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from validation.arrays import Bools, Floats, Ints
from validation.folds import splits
from voxlib.cache import Arrays
from voxlib.population import foreign
from voxlib.population.scoring import MOST_TRAINING, Cohort, Samples
from voxlib.population.trials import Trials
from voxlib.systems.cohort import mean_score
from voxlib.systems.protocol import Sample, System
from voxlib.systems.registry import OUTLIER_SYSTEM

#: A recording's strangeness is the mean foreignness of its voice to the systems, its pitch among them.
#: Above this there is no LR above 1, if the other side is unusual too.
OUTSIDE = 6.0
#: A pair is at the population's edge if both sides pass the first strangeness, or one the second.
_BOTH_AT_EDGE, _ONE_AT_EDGE = 3.0, 4.5
#: The greatest log10 LR at the edge, where only a handful of the population's speakers lie.
EDGE_LIMIT = math.log10(5)
#: The root mean square of the deviations from usual speech, in standard deviations, at which it is no speech.
_NOT_SPEECH = 4.5
#: The fewest of the population's recordings against which a measure is judged.
_FEWEST = 10


class Limit(IntEnum):
    """What the rules do to a pair's LR. From `OUTSIDE` on, the LR is withheld."""

    NONE = 0
    #: The LR is held to `EDGE_LIMIT`.
    EDGE = 1
    #: The LR would be above 1, and the voices lie far outside the population.
    OUTSIDE = 2
    #: The LR would be above 1, and both sides are foreign to the population.
    FOREIGN = 3
    #: A recording is not ordinary speech.
    NOT_SPEECH = 4


@dataclass(frozen=True)
class Measures:
    """What the systems say of some recordings of one side: a row for each, with NaN for an unusable one."""

    #: By system, its `voice_vector`, its `speech_statistics` and its `manner`.
    voice: Mapping[str, Floats]
    speech: Mapping[str, Floats]
    manner: Mapping[str, Floats]
    #: Whether a recording has the pitch of ordinary speech.
    voiced: Bools

    @classmethod
    def of(cls, samples: Mapping[System, Samples]) -> "Measures":
        """`OUTLIER_SYSTEM` has to be among the systems."""
        by_name = {system.name: own for system, own in samples.items()}
        voiced = np.array([isinstance(one, Sample) for one in by_name[OUTLIER_SYSTEM.name]])
        voice, speech, manner = (
            {
                system.name: rows
                for system, own in samples.items()
                if (rows := _rows(getattr(system, measure), own)).size
            }
            for measure in ("voice_vector", "speech_statistics", "manner")
        )
        return cls(voice, speech, manner, voiced)

    def take(self, rows: Ints) -> "Measures":
        parts = (self.voice, self.speech, self.manner)
        voice, speech, manner = ({name: own[rows] for name, own in part.items()} for part in parts)
        return Measures(voice, speech, manner, self.voiced[rows])


@dataclass(frozen=True)
class Judged:
    """How some recordings of one side stand to the same side of the population."""

    strangeness: Floats
    #: That of the voice if a speaker network describes it, which is the surer measure, or else of the manner.
    foreignness: Floats
    #: The name of a system to which the recording is not ordinary speech, or an empty string.
    unlike_speech: NDArray[np.object_]

    @classmethod
    def of(cls, own: Measures, population: Measures, folds: Ints) -> "Judged":
        """`folds` are those of the population's recordings."""
        unlike_speech = np.where(own.voiced, "", OUTLIER_SYSTEM.name).astype(object)
        for name, sides in _comparable(own.speech, population.speech).items():
            deviation = np.sqrt(mean_score(foreign.standard_scores(*sides) ** 2))
            unlike_speech[(deviation > _NOT_SPEECH) & (unlike_speech == "")] = name
        manner = missing = np.full(len(own.voiced), np.nan)
        if len(set(folds)) < 2:
            return cls(np.zeros(len(missing)), missing, unlike_speech)
        voice = {
            name: foreign.foreignness(foreign.plain_distance, *sides, folds)
            for name, sides in _comparable(own.voice, population.voice).items()
        }
        if parts := _comparable(own.manner, population.manner).values():
            mine, theirs = map(np.hstack, zip(*parts, strict=True))
            manner = foreign.foreignness(foreign.mahalanobis_distance, mine, theirs, folds)
        strangeness = np.nan_to_num(mean_score(np.array([missing, *voice.values()]), axis=0))
        # A high or a low pitch is a property of one person, and no sign of another source.
        voice.pop(OUTLIER_SYSTEM.name, None)
        by_voice = mean_score(np.array([missing, *voice.values()]), axis=0)
        return cls(strangeness, np.where(np.isnan(by_voice), manner, by_voice), unlike_speech)


@dataclass(frozen=True)
class Standing:
    """How some pairs stand to the population, before they are scored. Each array has a value per pair."""

    #: The `Limit` that the voices and the speech call for.
    limit: Ints
    foreignness: Floats

    @classmethod
    def of(
        cls, questioned: Judged, rows: Ints, known: Judged, columns: Ints, *, one_band: bool = True
    ) -> "Standing":
        """Each pair has one of `rows`, and a row of `columns` with all of its known recordings."""
        first, each = questioned.strangeness[rows], known.strangeness[columns]
        second, strangest = each.mean(axis=1), each.max(axis=1)
        unlike = (questioned.unlike_speech[rows] != "") | (known.unlike_speech[columns] != "").any(axis=1)
        outside = (first > OUTSIDE) & (second > _BOTH_AT_EDGE)
        outside |= (strangest > OUTSIDE) & (first > _BOTH_AT_EDGE)
        edge = (np.minimum(first, second) > _BOTH_AT_EDGE) | (np.maximum(first, second) > _ONE_AT_EDGE)
        edge |= strangest > OUTSIDE
        return cls(
            np.select([unlike, outside, edge], [Limit.NOT_SPEECH, Limit.OUTSIDE, Limit.EDGE], Limit.NONE),
            foreign.foreignness_of_pairs(
                questioned.foreignness[rows], known.foreignness[columns], one_band=one_band
            ),
        )

    def limits(self, log10_lr: Floats, logistic: Floats) -> Ints:
        """Each pair's `Limit`, given its unbounded fused log10 LR, and that by logistic calibration."""
        doubted = (log10_lr > EDGE_LIMIT) & foreign.could_explain(self.foreignness, logistic)
        limit = np.where((self.limit == Limit.NONE) & doubted, Limit.EDGE, self.limit)
        limit[(self.foreignness > foreign.FOREIGN) & (limit < Limit.OUTSIDE)] = Limit.FOREIGN
        limit[np.isin(limit, (Limit.OUTSIDE, Limit.FOREIGN)) & ~(log10_lr > 0)] = Limit.EDGE
        return limit


def judge_case(
    cohorts: Collection[Cohort], questioned: Mapping[System, Samples], known: Mapping[System, Samples]
) -> list[Judged]:
    """The questioned and the known recordings of a case, each against the population's side."""
    judged = []
    for own, (members, folds) in zip((questioned, known), _sides(cohorts), strict=True):
        used = np.flatnonzero(folds >= 0)[:MOST_TRAINING]
        judged.append(Judged.of(Measures.of(own), members.take(used), folds[used]))
    return judged


def judge_trials(cohorts: Collection[Cohort], trials: Trials, *, one_band: bool = True) -> Standing:
    """A validation's trials, each judged like a case by the folds that hold neither of its speakers."""
    sides = _sides(cohorts)
    found = Standing(np.zeros(len(trials.row), np.intp), np.zeros(len(trials.row)))
    fold = [
        np.array([trials.pairs.folds[name] for name in own.categories])[own.codes] for own in trials.speakers
    ]
    for _, test in splits(*trials.speakers, trials.pairs.folds):
        without, judged = np.union1d(fold[0][test], fold[1][test]), []
        recordings = (trials.row[test], trials.models.recordings[trials.model[test]])
        for (members, folds), own in zip(sides, recordings, strict=True):
            used = np.flatnonzero((folds >= 0) & ~np.isin(folds, without))[:MOST_TRAINING]
            distinct, places = np.unique(own, return_inverse=True)
            side = Judged.of(members.take(distinct), members.take(used), folds[used])
            judged.append((side, places.reshape(own.shape)))
        standing = Standing.of(*judged[0], *judged[1], one_band=one_band)
        found.limit[test], found.foreignness[test] = standing.limit, standing.foreignness
    return found


def limited(log10_lrs: Floats, limits: Ints) -> Floats:
    """The log10 LRs (trials, systems) under each trial's `Limit`. A withheld LR counts as 1."""
    held = np.where((limits == Limit.EDGE)[:, None], np.minimum(log10_lrs, EDGE_LIMIT), log10_lrs)
    return np.where((limits >= Limit.OUTSIDE)[:, None] & ~np.isnan(log10_lrs), 0.0, held)


def _sides(cohorts: Collection[Cohort]) -> list[tuple[Measures, Ints]]:
    """The measures of each side of the population, and each recording's fold: -1 if it has no pitch."""
    pitch = next(one for one in cohorts if one.system.name == OUTLIER_SYSTEM.name)
    sides = []
    for side in ("questioned", "known"):
        folds = [pitch.folds[one.speaker] if isinstance(one, Sample) else -1 for one in getattr(pitch, side)]
        sides.append((Measures.of({one.system: getattr(one, side) for one in cohorts}), np.array(folds)))
    return sides


def _rows(measure: Callable[[Arrays], Floats | None], samples: Samples) -> Floats:
    """A row for each recording. There are no columns if the system has no such measure."""
    found = [measure(one.features) if isinstance(one, Sample) else None for one in samples]
    missing = np.full(max((len(row) for row in found if row is not None), default=0), np.nan)
    return np.array([missing if row is None else row for row in found], np.float64)


def _comparable(
    own: Mapping[str, Floats], population: Mapping[str, Floats]
) -> dict[str, tuple[Floats, Floats]]:
    """Both arrays of each system that has measured enough of the population."""
    return {
        name: (own[name], theirs)
        for name, theirs in population.items()
        if name in own and np.isfinite(theirs).any(axis=1).sum() >= _FEWEST
    }
