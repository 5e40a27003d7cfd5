"""From questions to evidence: screen each pair, match its conditions, measure its recordings and weigh it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial

from voxlib.casework.controls import control_questions, with_controls
from voxlib.casework.evidence import Evidence
from voxlib.casework.exhibits import Exhibit, measure_exhibits
from voxlib.casework.screening import Question, Screen
from voxlib.casework.weighing import describe_alike, refused, weigh_alike
from voxlib.population.conditions import CaseSides, MatchedConditions, without_population
from voxlib.population.features import FeatureRequest, describe, undescribed
from voxlib.population.matching import ConditionMatcher
from voxlib.population.members import Population
from voxlib.population.model import PopulationModel
from voxlib.population.reasons import Code, RefusedError
from voxlib.population.selection import SystemSelection
from voxlib.population.summary import RecordingSummary
from voxlib.runner import Runner
from voxlib.systems.protocol import System
from voxlib.systems.registry import OUTLIER_SYSTEM

#: The most questioned recordings whose scores against all their known recordings form one matrix.
_MOST_ROWS = 64


@dataclass
class Intake:
    """Numbers the questions, refuses those that must not be weighed, and sorts the rest by conditions."""

    population: Population | None
    selection: SystemSelection
    drafts: bool
    own_targets: bool
    asked: list[Question] = field(default_factory=list)
    refused: dict[int, Evidence] = field(default_factory=dict)
    alike: dict[MatchedConditions, dict[int, Question]] = field(default_factory=lambda: defaultdict(dict))

    def admit(self, questions: Sequence[Question], conditions: MatchedConditions | None = None) -> range:
        """Returns their numbers. Without `conditions`, each question's own are matched."""
        numbers = range(len(self.asked), len(self.asked) + len(questions))
        self.asked += questions
        screen = Screen(self.population, questions, self.drafts, self.own_targets)
        match = self.population and ConditionMatcher(self.population, self.selection.settings)
        for number, question in zip(numbers, questions, strict=True):
            try:
                one = screen(question)
                matched = conditions or (
                    match(one.questioned, one.known) if match else without_population(one.recordings)
                )
                if not matched.trusted(self.selection).systems:
                    raise RefusedError(Code.TWO_UNMATCHED_CALLS)
                self.alike[matched][number] = one
            except RefusedError as error:
                self.refused[number] = refused(question, self.selection, error.reason)
        return numbers

    def admit_controls(self, controls: Sequence[RecordingSummary]) -> dict[int, range]:
        """For each question that was admitted, the numbers of its controls' trials, under its conditions."""
        cases = [(*case, conditions) for conditions, own in self.alike.items() for case in own.items()]
        return {
            number: self.admit(list(control_questions(question, controls)), conditions)
            for number, question, conditions in cases
        }


def examine(
    questions: Sequence[Question],
    population: Population | None,
    selection: SystemSelection,
    runner: Runner,
    *,
    detailed: bool,
    for_report: bool,
    controls: Sequence[RecordingSummary] = (),
) -> tuple[list[Evidence], list[Exhibit]]:
    """The evidence on each question. Without a population it has descriptive figures and no LR.

    Only `detailed` evidence has its context and the systems' features. `for_report` also measures the
    exhibits that a case's report shows, while their recordings are open. `controls` are weighed under each
    question's conditions.
    """
    settings, runner = selection.settings, runner.remembering()
    own_targets = population is not None and settings.target_scores == "suspect"
    intake = Intake(population, selection, for_report, own_targets)
    intake.admit(questions)
    control_trials = intake.admit_controls(controls) if controls else {}

    systems = partial(_systems, selection, weighing=population is not None)
    batches = [
        (conditions, batch, _requests(conditions, batch, systems(conditions), own_targets))
        for conditions, own in intake.alike.items()
        for batch in _batches(own, 1 if own_targets else _MOST_ROWS)
    ]
    wanted = [one for *_, own in batches for sides in own.values() for side in sides for one in side.values()]
    measuring = runner.frugal(max(one.longest for one in intake.asked) if detailed else 0)
    exhibits = []
    if for_report:
        bands = [(one, conditions.band) for conditions, own in intake.alike.items() for one in own.values()]
        pending = undescribed(wanted, runner)
        exhibits = measure_exhibits(questions, bands, pending, settings.acoustics, measuring)
    describe(wanted, measuring)

    @cache
    def model_of(conditions: MatchedConditions, names: tuple[str, ...]) -> PopulationModel:
        assert population
        own = {name: systems(conditions)[name] for name in names}
        return PopulationModel(population, conditions, own, settings, runner)

    evidence = dict(intake.refused)
    for conditions, batch, requests in batches:
        samples = {
            name: CaseSides(*({key: one.sample(runner) for key, one in side.items()} for side in sides))
            for name, sides in requests.items()
        }
        if population:
            trusted = conditions.trusted(selection)
            evidence |= weigh_alike(batch, samples, partial(model_of, conditions), trusted, detailed=detailed)
        else:
            evidence |= describe_alike(batch, samples, conditions.band, selection)
    for number, trials in control_trials.items():
        evidence[number] = with_controls(evidence[number], [evidence[trial] for trial in trials], selection)
    return [evidence[number] for number in range(len(questions))], exhibits


def _systems(
    selection: SystemSelection, conditions: MatchedConditions, *, weighing: bool
) -> dict[str, System]:
    """The systems that describe the recordings. For `weighing`, that of the outlier rule is among them."""
    if not weighing:
        return {name: one for name, one in selection.systems.items() if one.descriptive}
    systems = dict(conditions.trusted(selection).systems)
    systems.setdefault(OUTLIER_SYSTEM.name, OUTLIER_SYSTEM(selection.settings))
    return systems


def _batches(questions: Mapping[int, Question], size: int) -> Iterator[dict[int, Question]]:
    """The questions of `size` distinct questioned recordings at a time."""
    batches: dict[int, dict[int, Question]] = defaultdict(dict)
    rows: dict[str, int] = {}
    for number, question in questions.items():
        row = rows.setdefault(question.questioned.key, len(rows))
        batches[row // size][number] = question
    yield from batches.values()


def _requests(
    conditions: MatchedConditions,
    questions: Mapping[int, Question],
    systems: Mapping[str, System],
    own_targets: bool,
) -> dict[str, CaseSides[FeatureRequest]]:
    """What each system needs of these questions' recordings."""
    questioned = list(dict.fromkeys(one.questioned for one in questions.values()))
    known = list(dict.fromkeys(each for one in questions.values() for each in one.known))
    return {
        name: conditions.case_requests(system, questioned, known, own_targets=own_targets)
        for name, system in systems.items()
    }
