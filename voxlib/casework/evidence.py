"""Weighing the evidence: from questions to findings, by the same path as the validation beside them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from validation.density import MIN_OWN_SESSIONS
from validation.errors import UnsuitableError
from validation.weighing import FUSED
from voxlib.casework.case_scores import CaseJob, CaseScores
from voxlib.casework.context import Placed
from voxlib.casework.description import exhibits, reasons_for, refusal
from voxlib.casework.features import Request
from voxlib.casework.finding import Finding, Outcome
from voxlib.casework.matching import Match, match_case
from voxlib.casework.population import sessions_of
from voxlib.casework.screening import Question, Screen
from voxlib.casework.study import Study
from voxlib.casework.survey import Surveyed
from voxlib.casework.territory import Territory
from voxlib.casework.validated import NOTHING_IN_COMMON, Validation
from voxlib.systems.cohort import mean_score
from voxlib.systems.protocol import Sample, System
from voxlib.systems.registry import SENTINEL

#: From this Cllr up, a validation is no better than chance, which alone takes a useless system this far.
CHANCE = 0.95
#: The questioned recordings whose scores against all their known recordings form one matrix.
_BATCH = 64


def weigh(questions: Sequence[Question], study: Study, *, detailed: bool) -> list[Finding]:
    """A finding for each question. Only a `detailed` one has its context and the systems' exhibits."""
    findings, screen = {}, Screen(study.population)
    matched: dict[Match, dict[int, Question]] = defaultdict(dict)
    for number, question in enumerate(questions):
        try:
            question = screen(question)
            match = match_case(study.population, study.settings, question.questioned, question.known)
            _check_own_sessions(question, study)
            matched[match][number] = question
        except UnsuitableError as error:
            findings[number] = refusal(question, study.lineup, str(error))
    size = 1 if study.settings.target_scores == "suspect" else _BATCH
    batches = [
        Batch(study, match, own, detailed)
        for match, alike in matched.items()
        for own in _batched(alike, size)
    ]
    study.features.prepare(request for batch in batches for request in batch.requests())
    for batch in batches:
        findings |= batch.findings()
    return [findings[number] for number in range(len(questions))]


def _check_own_sessions(question: Question, study: Study) -> None:
    sessions = len(set(sessions_of(question.known)))
    if study.settings.target_scores == "suspect" and sessions < MIN_OWN_SESSIONS:
        raise UnsuitableError(
            f"Target scores from the suspect need {MIN_OWN_SESSIONS} known sessions, and there are "
            f'{sessions}. Add recordings, or set target_scores = "population".'
        )


def _batched(questions: Mapping[int, Question], size: int) -> Iterator[dict[int, Question]]:
    batches: dict[int, dict[int, Question]] = defaultdict(dict)
    rows: dict[str, int] = {}
    for number, question in questions.items():
        batches[rows.setdefault(question.questioned.key, len(rows)) // size][number] = question
    yield from batches.values()


@dataclass(frozen=True)
class Batch:
    """Questions that share one match of conditions, by their numbers."""

    study: Study
    match: Match
    questions: Mapping[int, Question]
    detailed: bool

    def requests(self) -> Iterator[Request]:
        for system in self._watchers:
            for side in self._requests(system):
                yield from side

    def findings(self) -> dict[int, Finding]:
        """Questions with the same systems available share a validation and are weighed together."""
        findings, alike = {}, defaultdict(list)
        for number, question in self.questions.items():
            try:
                self._check_territory(question)
                alike[self._available(question)].append(number)
            except UnsuitableError as error:
                findings[number] = self._refused(question, str(error))
        for names, numbers in alike.items():
            questions = [self.questions[number] for number in numbers]
            try:
                found = self._weighed(questions, self.study.validation(self.match, names))
            except UnsuitableError as error:
                found = [self._refused(question, str(error)) for question in questions]
            findings |= dict(zip(numbers, found, strict=True))
        return findings

    @cached_property
    def _watchers(self) -> list[System]:
        systems = self.study.lineup.systems
        return [*systems.values(), *([] if SENTINEL.name in systems else [SENTINEL(self.study.settings)])]

    @cached_property
    def _places(self) -> tuple[dict[str, int], dict[str, int]]:
        """The row of each questioned recording and the column of each known one, by their keys."""
        rows, columns = ({one.key: at for at, one in enumerate(side)} for side in self._recordings)
        return rows, columns

    @cached_property
    def _recordings(self) -> tuple[list[Surveyed], list[Surveyed]]:
        questioned = {one.questioned.key: one.questioned for one in self.questions.values()}
        known = {own.key: own for one in self.questions.values() for own in one.known}
        return list(questioned.values()), list(known.values())

    def _requests(self, system: System) -> tuple[list[Request], list[Request]]:
        """For the suspect's own target scores, the known recordings follow the questioned ones as rows."""
        match, (questioned, known) = self.match, self._recordings
        rows = [match.request(system, match.questioned, one) for one in questioned]
        if self.study.settings.target_scores == "suspect":
            rows += [match.as_questioned(system, one, questioned[0]) for one in known]
        return rows, [match.request(system, match.known, one) for one in known]

    @cached_property
    def _samples(self) -> dict[str, list[list[Sample | str]]]:
        sample = self.study.features.sample
        return {one.name: [[*map(sample, side)] for side in self._requests(one)] for one in self._watchers}

    def _own_samples(self, question: Question, name: str) -> tuple[Sample | str, list[Sample | str]]:
        (rows, columns), (questioned, known) = self._places, self._samples[name]
        return questioned[rows[question.questioned.key]], [known[columns[one.key]] for one in question.known]

    @cached_property
    def _usable(self) -> list[System]:
        """The systems that could describe a recording on each side."""
        return [
            system
            for system in self._watchers
            if all(any(isinstance(one, Sample) for one in side) for side in self._samples[system.name])
        ]

    @cached_property
    def _territories(self) -> list[list[Territory]]:
        materials = self.study.materials(self.match, self._usable)
        sides = [(one.system, one.questioned) for one in materials], [(m.system, m.known) for m in materials]
        return [[found for pair in side if (found := Territory.of(*pair))] for side in sides]

    def _check_territory(self, question: Question) -> None:
        for side, recordings in enumerate(([question.questioned], question.known)):
            for one in recordings:
                at = self._places[side][one.key]
                if isinstance(why := self._samples[SENTINEL.name][side][at], str):
                    raise UnsuitableError(f"{one.name} does not look like speech: it has {why}.")
                for territory in self._territories[side]:
                    territory.check(one.name, self._samples[territory.system.name][side][at])

    @cached_property
    def _scores(self) -> dict[str, CaseScores]:
        study, settings = self.study, self.study.settings
        systems = [system for system in self._usable if system.name in study.lineup.systems]
        entries = study.scores(self.match, [system.name for system in systems])
        anchors = self.detailed or settings.anchored
        jobs = [
            CaseJob(
                material,
                entries[name],
                settings.folds,
                self._samples[name][0],
                self._samples[name][1],
                anchors,
            )
            for name, material in zip(entries, study.materials(self.match, systems), strict=True)
        ]
        return dict(zip(entries, study.runner.map(CaseJob.run, jobs, task="Comparing"), strict=True))

    def _evidence(self, question: Question) -> dict[str, float]:
        """Each system's score: the mean over the known recordings."""
        row, columns = self._place(question)
        return {name: float(mean_score(own.evidence[row, columns])) for name, own in self._scores.items()}

    def _place(self, question: Question) -> tuple[int, list[int]]:
        rows, columns = self._places
        return rows[question.questioned.key], [columns[one.key] for one in question.known]

    def _available(self, question: Question) -> tuple[str, ...]:
        names = tuple(name for name, score in self._evidence(question).items() if np.isfinite(score))
        if not names:
            causes = "; ".join(f"{name}: {why}" for name, why in self._reasons(question).items())
            raise UnsuitableError(f"None of the systems could compare these recordings ({causes}).")
        return names

    def _reasons(self, question: Question) -> dict[str, str]:
        """For each system, why it would have no LR."""
        reasons = dict(self.study.lineup.absent)
        for name in self.study.lineup.systems:
            failure = (
                self.study.scores(self.match, [name])[name].get("failure") if name in self._scores else ""
            )
            own = reasons_for(question, *self._own_samples(question, name))
            reasons[name] = own or str(failure or NOTHING_IN_COMMON)
        return reasons

    def _weighed(self, questions: Sequence[Question], validation: Validation) -> list[Finding]:
        cllr = validation.assessment.result()["cllr"]
        if cllr is None or cllr >= CHANCE:
            reason = (
                "Under this case's conditions the validation is no better than chance"
                f"{f' (Cllr {cllr:.2f}, where 1 is chance)' if cllr else ''}. More or better speech, or "
                "other systems, may help."
            )
            return [replace(self._refused(question, reason), validation=validation) for question in questions]
        scores = pd.DataFrame([self._evidence(question) for question in questions])[validation.systems]
        weighed = validation.weigher.apply(scores)
        rows = zip(scores.to_dict("records"), weighed.unbounded.to_dict("records"), strict=True)
        return [self._finding(one, validation, *row) for one, row in zip(questions, rows, strict=True)]

    def _finding(self, question: Question, validation: Validation, scores: Mapping, lrs: Mapping) -> Finding:
        row, columns = self._place(question)
        own = self.study.settings.target_scores == "suspect"
        own_rows = [len(self._places[0]) + column for column in columns if own]
        placed = Placed(question, validation, self._scores, row, columns, own_rows)
        outcomes = {name: Outcome(reason=why) for name, why in self._reasons(question).items()}
        outcomes = {name: outcomes[name] for name in (*self.study.lineup.systems, *self.study.lineup.absent)}
        for name, logistic in lrs.items():
            score = scores.get(name, logistic)
            if np.isnan(logistic):
                outcomes[name] = Outcome(score, reason="too few trials to calibrate this system")
                continue
            unbounded = logistic
            if validation.settings.calibration == "density":
                unbounded = placed.interpretation(name, logistic).unbounded
            outcomes[name] = Outcome(score, float(np.clip(unbounded, *validation.bounds[name])), unbounded)
        if np.isnan(outcomes[FUSED].log10_lr):
            raise UnsuitableError("The population has too few trials to calibrate the systems that ran.")
        context = placed.context(lrs[FUSED]) if self.detailed else None
        return Finding(question, outcomes, "", self.match.band, validation, context, self._exhibits(question))

    def _refused(self, question: Question, reason: str) -> Finding:
        finding = refusal(question, self.study.lineup, reason)
        return replace(finding, band=self.match.band, exhibits=self._exhibits(question))

    def _exhibits(self, question: Question) -> dict:
        if not self.detailed:
            return {}
        systems = [system for system in self._usable if system.name in self.study.lineup.systems]
        return {
            material.system.name: exhibits(
                material.system, *self._own_samples(question, material.system.name), material.known
            )
            for material in self.study.materials(self.match, systems)
        }
