"""Reading all that a comparison works on: its recordings, its controls and its population."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from validation.errors import InputError
from voxlib.casework.screening import Question
from voxlib.casework.sharing import without_shared_sounds
from voxlib.population.members import Population, read_population
from voxlib.population.selection import SystemSelection
from voxlib.population.settings import PopulationSource
from voxlib.population.summary import RecordingSummary, summarise
from voxlib.recordings.choices import fold
from voxlib.recordings.model import Recording
from voxlib.recordings.reading import input_files
from voxlib.runner import Runner

MOST_CONTROLS = 50
#: A questioned recording, and the recordings of one known speaker.
Asked = tuple[Recording, Sequence[Recording]]


@dataclass(frozen=True)
class CaseInputs:
    #: With a population, their recordings have lost the sounds that both sides share.
    questions: list[Question]
    controls: list[RecordingSummary]
    population: Population | None
    #: Every file that was read.
    files: list[Path]


def read_case_inputs(
    asked: Sequence[Asked],
    controls: Sequence[Recording],
    source: PopulationSource | None,
    selection: SystemSelection,
    runner: Runner,
    *,
    one_report: bool,
) -> CaseInputs:
    """Summarise each recording. In `one_report` a recording loses the same stretches in every question."""
    if not asked or not all(known for _, known in asked):
        raise InputError("There is nothing to compare. Give a questioned and a known recording.")
    _check_controls(controls, asked, source)
    recordings, network = distinct_recordings(asked, controls), selection.network
    files = [path for recording in recordings for path in input_files(recording)]
    read = summarise(recordings, runner, network, prints=source is not None)
    files += [log for one in read for log in one.custody.logs]
    summaries = dict(zip(recordings, read, strict=True))
    questions = [Question(summaries[one], tuple(summaries[each] for each in known)) for one, known in asked]
    population = None
    if source:
        speakers, seed = {one.speaker for one in recordings}, selection.settings.seed
        population = read_population(source, runner, seed=seed, network=network, case_speakers=speakers)
        questions = without_shared_sounds(questions, runner, network, one_report=one_report)
        files += [*population.files, *(one.path for one in selection.networks)]
    return CaseInputs(questions, [summaries[one] for one in dict.fromkeys(controls)], population, files)


def distinct_recordings(asked: Sequence[Asked], controls: Sequence[Recording]) -> list[Recording]:
    """Each recording once."""
    compared = (one for questioned, known in asked for one in (questioned, *known))
    return list(dict.fromkeys([*compared, *controls]))


def _check_controls(
    controls: Sequence[Recording], asked: Sequence[Asked], source: PopulationSource | None
) -> None:
    if controls and not source:
        raise InputError(
            "Controls test whether a population fits the case. Give a population, or no controls."
        )
    if len(controls) > MOST_CONTROLS:
        raise InputError(f"A case takes {MOST_CONTROLS} controls, and there are {len(controls)}. Give fewer.")
    compared = distinct_recordings(asked, ())
    speakers = {fold(one.speaker) for one in compared if one.speaker}
    for one in controls:
        if one in compared or fold(one.speaker) in speakers:
            raise InputError(
                f"{one.name}: this control is a recording or a speaker of the case. A control has to be "
                "another person. For the other party of a conversation, give that person's `turn`."
            )
