"""From questions to evidence: screen each pair, match its conditions, measure its recordings and weigh it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial

from voxlib.casework.controls import control_questions, with_controls
from voxlib.casework.evidence import Evidence
from voxlib.casework.exhibits import Exhibit, measure_exhibits
from voxlib.casework.screening import Question, Screen
from voxlib.casework.weighing import describe_alike, refused, weigh_alike
from voxlib.population.features import FeatureRequest, describe, undescribed
from voxlib.population.matching import CaseSides, ConditionMatcher, MatchedConditions, without_population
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
    systems = {name: one for name, one in selection.systems.items() if population or one.descriptive}
    if population:
        systems.setdefault(OUTLIER_SYSTEM.name, OUTLIER_SYSTEM(settings))
    own_targets = population is not None and settings.target_scores == "suspect"

    asked, evidence, alike = list(questions), {}, defaultdict[MatchedConditions, dict[int, Question]](dict)
    match = population and ConditionMatcher(population, settings)

    def admit(numbers: range, conditions: MatchedConditions | None = None) -> None:
        """Screen these questions, and sort them by their conditions unless those are given."""
        screen = Screen(population, [asked[number] for number in numbers], for_report, own_targets)
        for number in numbers:
            try:
                one = screen(asked[number])
                matched = conditions or (
                    match(one.questioned, one.known) if match else without_population(one.recordings)
                )
                if not any(map(matched.trusts, selection.systems.values())):
                    raise RefusedError(Code.TWO_UNMATCHED_CALLS)
                alike[matched][number] = one
            except RefusedError as error:
                evidence[number] = refused(asked[number], selection, error.reason)

    admit(range(len(asked)))
    control_trials = {}
    for conditions, own in list(alike.items()) if controls else ():
        for number, question in list(own.items()):
            first = len(asked)
            asked += control_questions(question, controls)
            control_trials[number] = range(first, len(asked))
            admit(control_trials[number], conditions)
    batches = [
        (conditions, batch, _requests(conditions, batch, systems, own_targets))
        for conditions, own in alike.items()
        for batch in _batches(own, 1 if own_targets else _MOST_ROWS)
    ]

    wanted = [one for *_, own in batches for sides in own.values() for side in sides for one in side.values()]
    measuring = runner.frugal(max(one.longest for one in asked) if detailed else 0)
    exhibits = []
    if for_report:
        bands = [(one, conditions.band) for conditions, own in alike.items() for one in own.values()]
        pending = undescribed(wanted, runner)
        exhibits = measure_exhibits(questions, bands, pending, settings.acoustics, measuring)
    describe(wanted, measuring)

    @cache
    def model_of(conditions: MatchedConditions, names: tuple[str, ...]) -> PopulationModel:
        assert population
        return PopulationModel(
            population, conditions, {name: systems[name] for name in names}, settings, runner
        )

    for conditions, batch, requests in batches:
        samples = {
            name: CaseSides(*({key: one.sample(runner) for key, one in side.items()} for side in sides))
            for name, sides in requests.items()
        }
        if population:
            evidence |= weigh_alike(
                batch, samples, partial(model_of, conditions), selection, detailed=detailed
            )
        else:
            evidence |= describe_alike(batch, samples, conditions.band, selection)
    for number, trials in control_trials.items():
        evidence[number] = with_controls(evidence[number], [evidence[trial] for trial in trials], selection)
    return [evidence[number] for number in range(len(questions))], exhibits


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
        if conditions.trusts(system) or name == OUTLIER_SYSTEM.name
    }
