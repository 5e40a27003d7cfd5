"""Weighing questions of like conditions with the population's model, or describing them without one."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from validation.reasons import NoInterval
from validation.weighing import FUSED
from voxlib.cache import Arrays
from voxlib.casework.context import context_of
from voxlib.casework.evidence import Evidence, Outcome
from voxlib.casework.screening import Question
from voxlib.casework.standing import CaseStanding, judge_questions
from voxlib.population.case_scores import PairScores
from voxlib.population.conditions import CaseSides
from voxlib.population.likeness import outside
from voxlib.population.model import PopulationModel
from voxlib.population.outliers import EDGE_LIMIT
from voxlib.population.reasons import Code, Reason, RefusedError
from voxlib.population.scoring import Samples, usable
from voxlib.population.selection import SystemSelection
from voxlib.recordings.model import Band
from voxlib.systems.protocol import Sample, pooled

#: Each system's features of some questions' recordings.
CaseSamples = Mapping[str, CaseSides[Sample | str]]
#: The most of the population's recordings that a diagram shows.
_MOST_SHOWN = 200


def weigh_alike(
    questions: Mapping[int, Question],
    samples: CaseSamples,
    model_of: Callable[[tuple[str, ...]], PopulationModel],
    selection: SystemSelection,
    *,
    detailed: bool,
) -> dict[int, Evidence]:
    """The evidence on questions that share their conditions. `model_of` gives the model of some systems."""
    able = tuple(
        name
        for name, own in samples.items()
        if usable(own.questioned.values()) and usable(own.known.values())
    )
    standings, refusals = _judge(questions, samples, model_of(able))
    model = model_of(tuple(name for name in able if name in selection.systems))
    ordinary = [(questions[number].questioned, questions[number].known) for number in standings]
    anchors = detailed or selection.settings.anchored
    scored = model.score(ordinary, samples, anchors=anchors) if standings else []
    pairs = dict(zip(standings, scored, strict=True))

    # A pair is weighed by the model of just those systems that gave it a score.
    by_systems, unscored = defaultdict(list), {}
    for number, pair in pairs.items():
        unscored[number] = _reasons(questions[number], samples, model, selection)
        if pair.evidence:
            by_systems[tuple(pair.evidence)].append(number)
        else:
            refusals[number] = Reason(Code.NO_SYSTEM_FOR_CASE, {"reasons": unscored[number]})
    found = {number: refused(questions[number], selection, why) for number, why in refusals.items()}
    for names, numbers in by_systems.items():
        cases = [
            (questions[number], pairs[number], standings[number], unscored[number]) for number in numbers
        ]
        found |= zip(numbers, _weigh(cases, model_of(names), selection, detailed), strict=True)

    shown = {name: cohort.known for name, cohort in model.cohorts.items()} if detailed else {}
    return {
        number: replace(one, band=model.conditions.band, features=_features(one.question, samples, shown))
        for number, one in found.items()
    }


def describe_alike(
    questions: Mapping[int, Question], samples: CaseSamples, band: Band, selection: SystemSelection
) -> dict[int, Evidence]:
    """Without a population there are distances and diagrams, and no likelihood ratio."""
    found, undecided = {}, Reason(Code.NO_POPULATION)
    for number, question in questions.items():
        features = _features(question, samples, dict.fromkeys(samples, ()))
        outcomes = dict.fromkeys((*selection.systems, *selection.absent, FUSED), Outcome(reason=undecided))
        for name, sides in samples.items():
            score = (
                selection.systems[name].descriptive_score(*features[name][:2]) if name in features else np.nan
            )
            outcomes[name] = Outcome(score, reason=_unusable(question, sides) or undecided)
        found[number] = Evidence(question, outcomes, band=band, features=features)
    return found


def refused(question: Question, selection: SystemSelection, reason: Reason) -> Evidence:
    return Evidence(question, dict.fromkeys((*selection.systems, FUSED), Outcome(reason=reason)), reason)


def _judge(
    questions: Mapping[int, Question], samples: CaseSamples, model: PopulationModel
) -> tuple[dict[int, CaseStanding], dict[int, Reason]]:
    """How each question stands to the population, and the reasons for those that cannot be scored."""
    judged = judge_questions(questions, samples, model)
    standings, refusals = {}, {}
    for number, question in questions.items():
        found = _unmatched(question, model) or judged[number]
        if isinstance(found, Reason):
            refusals[number] = found
        else:
            standings[number] = found
    return standings, refusals


def _unmatched(question: Question, model: PopulationModel) -> Reason | None:
    """Why the simulation fell short of one of the question's recordings, if it did."""
    sides = zip(
        ([question.questioned], question.known), model.conditions.sides, model.surroundings, strict=True
    )
    reasons = (outside(one, theirs) for own, side, theirs in sides if side.simulated for one in own)
    return next(filter(None, reasons), None)


def _weigh(
    cases: Sequence[tuple[Question, PairScores, CaseStanding, Mapping[str, Reason]]],
    model: PopulationModel,
    selection: SystemSelection,
    detailed: bool,
) -> list[Evidence]:
    """Each case has its scores, its standing to the population, and why each system would have no score."""
    validation = None
    try:
        assessment, validation = model.assessment, model
        if (cllr := assessment.result()["cllr"]) is None or np.isnan(model.bounds[FUSED]).any():
            raise RefusedError(Code.TOO_FEW_TRIALS)
        if assessment.at_chance:
            raise RefusedError(Code.NO_BETTER_THAN_CHANCE, cllr=cllr)
        if isinstance(why := assessment.systems[FUSED].metric_intervals, NoInterval):
            raise RefusedError(Code.UNTESTED_AGAINST_CHANCE, why=why)
        if not assessment.informative:
            raise RefusedError(Code.PERHAPS_CHANCE, cllr=cllr)
    except RefusedError as error:
        return [replace(refused(one, selection, error.reason), validation=validation) for one, *_ in cases]
    scores, lrs = (frame.to_dict("records") for frame in model.weigh([pair for _, pair, *_ in cases]))
    found = []
    for (question, pair, standing, unscored), own_scores, own_lrs in zip(cases, scores, lrs, strict=True):
        edge = standing.verdict(own_lrs[FUSED], own_scores[FUSED])
        if isinstance(edge, Reason):
            found.append(replace(refused(question, selection, edge), validation=model))
            continue
        limit = EDGE_LIMIT if edge else np.inf
        bounds = {name: (lower, min(upper, limit)) for name, (lower, upper) in model.bounds.items()}
        outcomes = {name: Outcome(reason=reason) for name, reason in unscored.items()}
        for name, own_bounds in bounds.items():
            score, unbounded = own_scores[name], own_lrs[name]
            reason = Reason(Code.UNCALIBRATED) if np.isnan(unbounded) else None
            outcomes[name] = Outcome(score, float(np.clip(unbounded, *own_bounds)), unbounded, reason)
        context = context_of(question, pair, model, bounds[FUSED]) if detailed else None
        found.append(
            Evidence(
                question, outcomes, validation=model, context=context, at_edge=edge, bounds=bounds[FUSED]
            )
        )
    return found


def _reasons(
    question: Question, samples: CaseSamples, model: PopulationModel, selection: SystemSelection
) -> dict[str, Reason]:
    """For each system, why it would have no score."""
    reasons = {
        name: _unusable(question, samples[name]) or model.fitted[name].pair_reason
        for name in selection.systems
    }
    return reasons | dict(selection.absent)


def _unusable(question: Question, sides: CaseSides[Sample | str]) -> Reason | None:
    """Why a system cannot use one side of a question, or both."""
    known = [(one.name, sides.known[one.key]) for one in question.known]
    if usable(sample for _, sample in known):
        known = []
    named = [(question.questioned.name, sides.questioned[question.questioned.key]), *known]
    faults = [(name, sample) for name, sample in named if isinstance(sample, str)]
    return Reason(Code.UNUSABLE_RECORDINGS, {"faults": faults}) if faults else None


def _features(
    question: Question, samples: CaseSamples, population: Mapping[str, Samples]
) -> dict[str, tuple[Arrays, Arrays, Sequence[Sample]]]:
    """For each of the systems in `population` that can use both sides, the arguments of its `explain`."""
    found: dict[str, tuple[Arrays, Arrays, Sequence[Sample]]] = {}
    for name, members in population.items():
        questioned = samples[name].questioned[question.questioned.key]
        known = [one.features for one in usable(samples[name].known[one.key] for one in question.known)]
        if isinstance(questioned, Sample) and known:
            found[name] = (questioned.features, pooled(known), usable(members)[:_MOST_SHOWN])
    return found
