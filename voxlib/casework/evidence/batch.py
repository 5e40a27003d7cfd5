"""Questions that share one match of conditions: their features, their strangeness and their scores."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from validation.errors import UnsuitableError
from validation.report.blocks import Block
from voxlib.cache import Arrays
from voxlib.casework.evidence.case_scores import CaseJob, CaseScores
from voxlib.casework.evidence.description import exhibits, reasons_for
from voxlib.casework.evidence.screening import Question
from voxlib.casework.evidence.territory import OUTSIDE, Territory, Texture
from voxlib.casework.population.features import Request
from voxlib.casework.population.matching import Match
from voxlib.casework.population.survey import Surveyed
from voxlib.casework.trials.outcome import NOTHING_IN_COMMON
from voxlib.casework.trials.scoring import Material
from voxlib.casework.trials.study import Study
from voxlib.systems.cohort import mean_score
from voxlib.systems.protocol import Sample, System
from voxlib.systems.registry import SENTINEL

Samples = list[Sample | str]


@dataclass(frozen=True)
class Batch:
    """Each distinct questioned recording is a row of the scores, and each known one a column."""

    study: Study
    match: Match
    #: By their numbers in the run.
    questions: Mapping[int, Question]
    #: Whether to score them against the population too.
    anchors: bool
    _judged: dict[tuple[int, Surveyed], float] = field(default_factory=dict)

    def requests(self) -> Iterator[Request]:
        return (one for system in self._watchers for side in self._requests(system) for one in side)

    def place(self, question: Question) -> tuple[int, list[int]]:
        """Its row and its columns."""
        rows, columns = self._places
        return rows[question.questioned.key], [columns[one.key] for one in question.known]

    def own_rows(self, question: Question) -> list[int]:
        """The rows of its known recordings in the questioned conditions, if the settings ask for them."""
        own = self.study.settings.target_scores == "suspect"
        return [len(self._places[0]) + column for column in self.place(question)[1] if own]

    @cached_property
    def scores(self) -> dict[str, CaseScores]:
        folds = self.study.settings.folds
        jobs = [
            CaseJob(self._materials[name], entry, folds, self._samples[name], self.anchors)
            for name, entry in self._entries.items()
        ]
        # For one question, sending the population's features to a worker takes longer than scoring them.
        runner = (
            self.study.runner
            if len(self.questions) > 1
            else replace(self.study.runner, jobs=1, scheduler=None)
        )
        return dict(zip(self._entries, runner.map(CaseJob.run, jobs, task="Comparing"), strict=True))

    def evidence(self, question: Question) -> dict[str, float]:
        """The score of each system that has one: the mean over the known recordings."""
        row, columns = self.place(question)
        means = {name: float(mean_score(own.evidence[row, columns])) for name, own in self.scores.items()}
        return {name: score for name, score in means.items() if np.isfinite(score)}

    def reasons(self, question: Question) -> dict[str, str]:
        """For each system, why it would have no score."""
        reasons = {
            name: reasons_for(question, *self._own_samples(question, name))
            or str(self._entries.get(name, {}).get("failure", NOTHING_IN_COMMON))
            for name in self.study.lineup.systems
        }
        return reasons | dict(self.study.lineup.absent)

    def strangeness(self, question: Question) -> tuple[float, float]:
        """Of the questioned and of the known side. Raises `UnsuitableError` if one is too strange."""
        questioned = self._strangeness(0, question.questioned)
        return questioned, float(np.mean([self._strangeness(1, one) for one in question.known]))

    def exhibits(self, question: Question) -> dict[str, list[Block]]:
        return {
            name: exhibits(material.system, *self._own_samples(question, name), material.known)
            for name, material in self._materials.items()
            if name in self.study.lineup.systems
        }

    @cached_property
    def _watchers(self) -> list[System]:
        systems = self.study.lineup.systems
        return [*systems.values(), *([] if SENTINEL.name in systems else [SENTINEL(self.study.settings)])]

    @cached_property
    def _recordings(self) -> tuple[list[Surveyed], list[Surveyed]]:
        questioned = {one.questioned.key: one.questioned for one in self.questions.values()}
        known = {own.key: own for one in self.questions.values() for own in one.known}
        return list(questioned.values()), list(known.values())

    @cached_property
    def _places(self) -> list[dict[str, int]]:
        return [{one.key: at for at, one in enumerate(side)} for side in self._recordings]

    def _requests(self, system: System) -> tuple[list[Request], list[Request]]:
        match, (questioned, known) = self.match, self._recordings
        rows = [match.request(system, match.questioned, one) for one in questioned]
        if self.study.settings.target_scores == "suspect":
            rows += [match.as_questioned(system, one, questioned[0]) for one in known]
        return rows, [match.request(system, match.known, one) for one in known]

    @cached_property
    def _samples(self) -> dict[str, list[Samples]]:
        """For each system, those of the rows and those of the columns."""
        sample = self.study.features.sample
        return {one.name: [[*map(sample, side)] for side in self._requests(one)] for one in self._watchers}

    def _own_samples(self, question: Question, name: str) -> tuple[Sample | str, Samples]:
        (row, columns), (questioned, known) = self.place(question), self._samples[name]
        return questioned[row], [known[column] for column in columns]

    @cached_property
    def _materials(self) -> dict[str, Material]:
        """The population for each system that could describe a recording on both sides."""
        usable = [
            system
            for system in self._watchers
            if all(any(isinstance(one, Sample) for one in side) for side in self._samples[system.name])
        ]
        return {material.system.name: material for material in self.study.materials(self.match, usable)}

    @cached_property
    def _entries(self) -> dict[str, Arrays]:
        return self.study.scores(self.match, [n for n in self._materials if n in self.study.lineup.systems])

    @cached_property
    def _populations(self) -> list[list[tuple[System, Sequence[Sample | str]]]]:
        materials = self._materials.values()
        return [[(m.system, m.questioned) for m in materials], [(m.system, m.known) for m in materials]]

    @cached_property
    def _territories(self) -> list[list[Territory]]:
        return [[found for one in side if (found := Territory.of(*one))] for side in self._populations]

    @cached_property
    def _textures(self) -> list[list[Texture]]:
        return [[found for one in side if (found := Texture.of(*one))] for side in self._populations]

    def _strangeness(self, side: int, recording: Surveyed) -> float:
        if (side, recording) not in self._judged:
            self._judged[side, recording] = self._judge(side, recording)
        return self._judged[side, recording]

    def _judge(self, side: int, recording: Surveyed) -> float:
        at = self._places[side][recording.key]
        if isinstance(why := self._samples[SENTINEL.name][side][at], str):
            raise UnsuitableError(f"{recording.name} is not ordinary speech: it has {why}.")
        for texture in self._textures[side]:
            sample = self._samples[texture.system.name][side][at]
            if isinstance(sample, Sample) and not texture.is_speech(sample):
                raise UnsuitableError(
                    f"{recording.name} lies far outside the population: to the system {texture.system.name} "
                    "it does not sound like their speech. It may hold music, song or heavy distortion."
                )
        found = {
            territory.system.name: territory.strangeness(sample)
            for territory in self._territories[side]
            if isinstance(sample := self._samples[territory.system.name][side][at], Sample)
        }
        if (strangeness := sum(found.values()) / max(len(found), 1)) > OUTSIDE:
            raise UnsuitableError(
                f"{recording.name} lies far outside the population: {strangeness:.1f} standard deviations "
                f"beyond its usual member, by {' and '.join(found)}. It may be of another sex or age, or not "
                "speech. Use a population of voices like this one."
            )
        return strangeness
