"""Controls: other people from the case's own source, who show whether the population fits that source.

If strangers from a source look alike, the questioned and the known speaker may do so for the same reason.
"""

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace

import numpy as np
from scipy.special import bdtrc

from validation.weighing import FUSED
from voxlib.casework.evidence import Evidence
from voxlib.casework.screening import Question
from voxlib.casework.weighing import refused
from voxlib.population.model import PopulationModel
from voxlib.population.reasons import Code, Reason
from voxlib.population.selection import SystemSelection
from voxlib.population.summary import RecordingSummary
from voxlib.recordings.choices import fold

#: The controls' trials are counted above each of these unbounded likelihood ratios.
THRESHOLDS = (10, 1)
#: A count is too high if the validation's strangers would reach it with less than this probability.
_LEAST_PROBABILITY = 0.025


@dataclass(frozen=True)
class ControlCount:
    """How many of the controls' trials passed one likelihood ratio."""

    threshold: int
    trials: int
    found: int
    #: The number to expect from the validation's different-speaker trials.
    expected: float

    @property
    def too_many(self) -> bool:
        return bool(bdtrc(self.found - 1, self.trials, self.expected / self.trials) < _LEAST_PROBABILITY)


def control_questions(question: Question, controls: Sequence[RecordingSummary]) -> Iterator[Question]:
    """Every pair of different people that has a control in the place of one side of the case, or of both.

    A control can take a side that has its band. A pair from one file or session is unlike the case's.
    """
    as_questioned = [one for one in controls if one.quality.band == question.questioned.quality.band]
    as_known = [one for one in controls if one.quality.band == question.known[0].quality.band]
    for control in as_questioned:
        if known := tuple(one for one in question.known if _apart(control, one)):
            yield Question(control, known)
    taken = set()
    for first, second in itertools.product([question.questioned, *as_questioned], as_known):
        if _apart(first, second) and (second, first) not in taken:
            taken.add((first, second))
            yield Question(first, (second,))


def with_controls(evidence: Evidence, trials: Sequence[Evidence], selection: SystemSelection) -> Evidence:
    """The evidence with its controls' trials, and without its LR if too many of them look alike."""
    evidence = replace(evidence, controls=trials)
    excessive = [count for count in count_alike(trials) if count.too_many]
    if evidence.refusal or not excessive:
        return evidence
    refusal = refused(evidence.question, selection, Reason(Code.CONTROLS_ALIKE, asdict(excessive[0])))
    return replace(
        refusal,
        band=evidence.band,
        validation=evidence.validation,
        features=evidence.features,
        controls=trials,
    )


def count_alike(trials: Sequence[Evidence]) -> list[ControlCount]:
    """A count for each of `THRESHOLDS`, or none if no trial has a likelihood ratio."""
    weighed = [one for one in trials if not np.isnan(_unbounded(one))]
    log10_lrs = np.array([_unbounded(one) for one in weighed])
    models = Counter(one.validation for one in weighed if one.validation)
    counts = []
    for threshold in THRESHOLDS if weighed else ():
        found = int((log10_lrs > np.log10(threshold)).sum())
        expected = sum(count * _share_of_strangers(model, threshold) for model, count in models.items())
        counts.append(ControlCount(threshold, len(weighed), found, expected))
    return counts


def _unbounded(trial: Evidence) -> float:
    """An LR that was withheld as unlike the population counts too. It shows strangers who look alike."""
    return float(
        trial.refusal.facts.get("withheld", np.nan) if trial.refusal else trial.outcomes[FUSED].unbounded
    )


def _share_of_strangers(model: PopulationModel, threshold: int) -> float:
    """One trial is added, because none in a validation does not show that there never is one."""
    strangers = model.weighed.unbounded[FUSED][~model.design.same].dropna()
    return float((strangers > np.log10(threshold)).sum() + 1) / (len(strangers) + 1)


def _apart(first: RecordingSummary, second: RecordingSummary) -> bool:
    """Whether they come from two files, and are declared to be neither of one session nor of one person."""
    declared = [(fold(one.recording.session), fold(one.recording.speaker)) for one in (first, second)]
    return first.sha256 != second.sha256 and not any(a and a == b for a, b in zip(*declared, strict=True))
