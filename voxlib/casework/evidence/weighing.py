"""Weighing the evidence: from questions to findings, by the same path as the validation beside them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from validation.density import MIN_OWN_SESSIONS
from validation.errors import UnsuitableError
from validation.weighing import FUSED
from voxlib.casework.evidence.batch import Batch
from voxlib.casework.evidence.context import Placed
from voxlib.casework.evidence.description import refusal
from voxlib.casework.evidence.finding import Finding, Outcome
from voxlib.casework.evidence.screening import Question, Screen
from voxlib.casework.evidence.territory import EDGE_LIMIT, at_edge
from voxlib.casework.population.matching import Match, Matcher
from voxlib.casework.population.members import sessions_of
from voxlib.casework.trials.outcome import UNCALIBRATED, Validation
from voxlib.casework.trials.study import Study

#: From this Cllr up, a validation is no better than chance, which alone takes a useless system this far.
CHANCE = 0.95
#: The questioned recordings whose scores against all their known recordings form one matrix.
_BATCH = 64


def weigh(questions: Sequence[Question], study: Study, *, detailed: bool) -> list[Finding]:
    """A finding for each question. Only a `detailed` one has its context and the systems' exhibits."""
    findings, screen = {}, Screen(study.population, questions, drafts=detailed)
    matcher = Matcher(study.population, study.settings)
    matched: dict[Match, dict[int, Question]] = defaultdict(dict)
    for number, question in enumerate(questions):
        try:
            question = screen(question)
            match = matcher(question.questioned, question.known)
            _check_own_sessions(question, study)
            matched[match][number] = question
        except UnsuitableError as error:
            findings[number] = refusal(question, study.lineup, str(error))
    size = 1 if study.settings.target_scores == "suspect" else _BATCH
    batches = [
        Batch(study, match, own, anchors=detailed or study.settings.anchored)
        for match, alike in matched.items()
        for own in _batched(alike, size)
    ]
    runner = study.runner.frugal(max(question.longest for question in questions) if detailed else 0)
    study.features.prepare((request for batch in batches for request in batch.requests()), runner)
    for batch in batches:
        findings |= _findings(batch, detailed)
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


def _findings(batch: Batch, detailed: bool) -> dict[int, Finding]:
    """Questions with the same systems available share a validation, and are weighed together."""
    study, findings, alike = batch.study, {}, defaultdict(list)
    for number, question in batch.questions.items():
        try:
            alike[_available(batch, question)].append(number)
        except UnsuitableError as error:
            findings[number] = refusal(question, study.lineup, str(error))
    for names, numbers in alike.items():
        questions, validation = [batch.questions[number] for number in numbers], None
        try:
            validation = study.validation(batch.match, names)
            _check_informative(validation)
            scores = pd.DataFrame([batch.evidence(question) for question in questions])
            lrs = validation.weigher.apply(scores).unbounded
            found = [
                _finding(batch, question, validation, dict(lrs.iloc[row]), detailed)
                for row, question in enumerate(questions)
            ]
        except UnsuitableError as error:
            found = [
                replace(refusal(one, study.lineup, str(error)), validation=validation) for one in questions
            ]
        findings |= dict(zip(numbers, found, strict=True))
    return {
        number: replace(one, band=batch.match.band, exhibits=batch.exhibits(one.question) if detailed else {})
        for number, one in findings.items()
    }


def _available(batch: Batch, question: Question) -> tuple[str, ...]:
    batch.strangeness(question)
    if not (names := tuple(batch.evidence(question))):
        causes = "; ".join(f"{name}: {why}" for name, why in batch.reasons(question).items())
        raise UnsuitableError(f"None of the systems could compare these recordings ({causes}).")
    return names


def _check_informative(validation: Validation) -> None:
    cllr = validation.assessment.result()["cllr"]
    if cllr is None or np.isnan(validation.bounds[FUSED]).any():
        raise UnsuitableError("The population has too few trials to calibrate the systems that could run.")
    if cllr >= CHANCE:
        raise UnsuitableError(
            f"Under this case's conditions the validation is no better than chance (Cllr {cllr:.2f}, where 1 "
            "is chance). More or better speech, or other systems, may help."
        )


def _finding(
    batch: Batch, question: Question, validation: Validation, logistic: Mapping[str, float], detailed: bool
) -> Finding:
    edge = at_edge(*batch.strangeness(question))
    bounds = {
        name: (lower, min(upper, EDGE_LIMIT) if edge else upper)
        for name, (lower, upper) in validation.bounds.items()
    }
    row, columns = batch.place(question)
    placed = Placed(question, validation, bounds, batch.scores, row, columns, batch.own_rows(question))
    outcomes = {name: Outcome(reason=why) for name, why in batch.reasons(question).items()}
    for name, score in (batch.evidence(question) | {FUSED: logistic[FUSED]}).items():
        if np.isnan(unbounded := logistic[name]):
            outcomes[name] = Outcome(score, reason=UNCALIBRATED)
            continue
        if validation.settings.calibration == "density":
            unbounded = placed.interpretation(name, unbounded).unbounded
        outcomes[name] = Outcome(float(score), float(np.clip(unbounded, *bounds[name])), float(unbounded))
    context = placed.context(logistic[FUSED]) if detailed else None
    return Finding(
        question, outcomes, validation=validation, context=context, at_edge=edge, bounds=bounds[FUSED]
    )
