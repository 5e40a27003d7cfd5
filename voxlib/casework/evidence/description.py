"""A comparison without a population: distances, tables and diagrams, and no likelihood ratio."""

from collections.abc import Sequence

from validation.errors import UnsuitableError
from validation.report.blocks import Block
from validation.weighing import FUSED
from voxlib.casework.evidence.finding import Finding, Outcome
from voxlib.casework.evidence.screening import Question, Screen
from voxlib.casework.population.features import Features, Request
from voxlib.casework.population.views import View
from voxlib.casework.trials.lineup import Lineup
from voxlib.recordings.model import TELEPHONE, WIDE
from voxlib.runner import Runner
from voxlib.systems.protocol import Sample, System, pooled

NO_POPULATION = "no population was given"
#: The most of the population's recordings that a diagram shows.
_MOST_SHOWN = 200


def describe(question: Question, lineup: Lineup, runner: Runner) -> Finding:
    try:
        question = Screen(None, [question])(question)
    except UnsuitableError as error:
        return refusal(question, lineup, str(error))
    recordings = (question.questioned, *question.known)
    band = TELEPHONE if any(one.quality.band == TELEPHONE for one in recordings) else WIDE
    systems = [system for system in lineup.systems.values() if system.descriptive]
    requests = {system: [Request(system, one, View(band)) for one in recordings] for system in systems}
    features = Features(lineup.settings.acoustics, runner.frugal(question.longest))
    features.prepare(request for own in requests.values() for request in own)
    outcomes = {name: Outcome(reason=NO_POPULATION) for name in (*lineup.systems, *lineup.absent, FUSED)}
    shown = {}
    for system, own in requests.items():
        questioned, *known = map(features.sample, own)
        if isinstance(questioned, Sample) and (usable := _usable(known)):
            score = system.raw(questioned.features, pooled([one.features for one in usable]))
            outcomes[system.name] = Outcome(score, reason=NO_POPULATION)
            shown[system.name] = exhibits(system, questioned, known, [])
        else:
            outcomes[system.name] = Outcome(reason=reasons_for(question, questioned, known))
    return Finding(question, outcomes, band=band, exhibits=shown)


def refusal(question: Question, lineup: Lineup, reason: str) -> Finding:
    return Finding(question, {name: Outcome(reason=reason) for name in (*lineup.systems, FUSED)}, reason)


def reasons_for(question: Question, questioned: Sample | str, known: Sequence[Sample | str]) -> str:
    """Why a system cannot use one side or both, or an empty string."""
    sides = [
        (question.questioned, questioned),
        *([] if _usable(known) else zip(question.known, known, strict=True)),
    ]
    return "; ".join(f"{one.name}: {why}" for one, why in sides if isinstance(why, str))


def exhibits(
    system: System,
    questioned: Sample | str,
    known: Sequence[Sample | str],
    population: Sequence[Sample | str],
) -> list[Block]:
    """The system's tables and diagrams, with the known recordings taken together."""
    if isinstance(questioned, str) or not (usable := _usable(known)):
        return []
    together = pooled([one.features for one in usable])
    return system.explain(questioned.features, together, _usable(population)[:_MOST_SHOWN])


def _usable(samples: Sequence[Sample | str]) -> list[Sample]:
    return [one for one in samples if isinstance(one, Sample)]
