"""How each question of a case stands to the population, by the rules of `population/outliers.py`."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from voxlib.casework.screening import Question
from voxlib.population.conditions import CaseSides
from voxlib.population.model import PopulationModel
from voxlib.population.outliers import Limit, Standing, judge_case
from voxlib.population.reasons import Code, Reason
from voxlib.systems.protocol import Sample
from voxlib.systems.registry import OUTLIER_SYSTEM


@dataclass(frozen=True)
class CaseStanding:
    """That of one question which can be scored."""

    standing: Standing
    #: The name of its strangest recording, and that recording's strangeness.
    strangest: str
    strangeness: float

    def verdict(self, log10_lr: float, logistic: float) -> bool | Reason:
        """Whether the question lies at the edge, or why it gets no LR. See `Standing.limits`."""
        limit = self.standing.limits(np.array([log10_lr]), np.array([logistic]))[0]
        # The controls of a case count an LR that was withheld too, since it shows strangers who look alike.
        facts = {"recording": self.strangest, "strangeness": self.strangeness, "withheld": log10_lr}
        if limit == Limit.OUTSIDE:
            return Reason(Code.OUTSIDE_POPULATION, facts)
        if limit == Limit.FOREIGN:
            return Reason(Code.FOREIGN_TO_POPULATION, facts | {"foreignness": self.standing.foreignness[0]})
        return bool(limit == Limit.EDGE)


def judge_questions(
    questions: Mapping[int, Question], samples: Mapping[str, CaseSides[Sample | str]], model: PopulationModel
) -> dict[int, CaseStanding | Reason]:
    """Each question's standing, or why one of its recordings is not ordinary speech."""
    pitch = samples[OUTLIER_SYSTEM.name]
    faults = {number: _without_pitch(question, pitch) for number, question in questions.items()}
    found: dict[int, CaseStanding | Reason] = {number: fault for number, fault in faults.items() if fault}
    if len(found) == len(questions):
        return found
    questioned, known = judge_case(
        model.cohorts.values(),
        {one: [*samples[name].questioned.values()] for name, one in model.systems.items()},
        {one: [*samples[name].known.values()] for name, one in model.systems.items()},
    )
    rows, columns = ({key: at for at, key in enumerate(side)} for side in (pitch.questioned, pitch.known))
    for number, question in questions.items():
        if number in found:
            continue
        row, own = [rows[question.questioned.key]], [columns[one.key] for one in question.known]
        names = [one.name for one in question.recordings]
        unlike = [*questioned.unlike_speech[row], *known.unlike_speech[own]]
        if any(unlike):
            name, system = next(pair for pair in zip(names, unlike, strict=True) if pair[1])
            found[number] = Reason(Code.UNLIKE_SPEECH, {"recording": name, "system": system})
            continue
        strangeness = np.concatenate([questioned.strangeness[row], known.strangeness[own]])
        standing = Standing.of(
            questioned, np.array(row), known, np.array([own]), one_band=model.conditions.one_band
        )
        found[number] = CaseStanding(standing, names[strangeness.argmax()], float(strangeness.max()))
    return found


def _without_pitch(question: Question, pitch: CaseSides[Sample | str]) -> Reason | None:
    samples = [pitch.questioned[question.questioned.key], *(pitch.known[one.key] for one in question.known)]
    for recording, sample in zip(question.recordings, samples, strict=True):
        if isinstance(sample, str):
            return Reason(Code.NOT_ORDINARY_SPEECH, {"recording": recording.name, "fault": sample})
    return None
