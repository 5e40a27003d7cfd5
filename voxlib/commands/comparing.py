"""Running a comparison from the user's files to a results folder."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Literal

from validation.errors import InputError
from validation.files.disk import relative, write_json
from validation.files.runs import check_folder, publish
from validation.files.tables import write_csv
from validation.report.blocks import Table
from validation.report.verbal import read_scale
from validation.report.write import check_looks, documents
from voxlib.cache import versions
from voxlib.casework.case_file import CaseDetails
from voxlib.casework.examining import examine
from voxlib.casework.exhibits import Exhibit
from voxlib.commands.case_inputs import Asked, distinct_recordings, read_case_inputs
from voxlib.commands.custody_audit import custody_record
from voxlib.commands.inputs import RecordingInput, recordings_of, tables_among
from voxlib.commands.replay import stored
from voxlib.population.reasons import Reason
from voxlib.population.selection import select_systems
from voxlib.population.settings import PopulationSource, Settings
from voxlib.population.summary import RecordingSummary
from voxlib.recordings.choices import fold
from voxlib.recordings.manifests.manifest import read_pairs
from voxlib.recordings.manifests.rows import chosen
from voxlib.recordings.model import Recording
from voxlib.recordings.reading import input_files
from voxlib.report import summary
from voxlib.report.case import case_report, empty_report
from voxlib.report.changes import changes_since
from voxlib.report.comparison import Comparison, Finding
from voxlib.report.listening import listening_files
from voxlib.report.pairs import pairs_report
from voxlib.report.validation import systems_not_run
from voxlib.runner import Runner, one_thread

VALIDATION_TRIALS = "validation-trials.csv"
#: The most recordings on one side of a report. Longer lists are for `compare_pairs`.
MOST_EXHIBITS = 100


def compare(
    questioned: RecordingInput | Sequence[RecordingInput],
    known: RecordingInput | Sequence[RecordingInput],
    *,
    population: PopulationSource | str | Path | None = None,
    controls: RecordingInput | Sequence[RecordingInput] = (),
    out: Path | str | None = None,
    settings: Settings | None = None,
    runner: Runner | None = None,
    choices: Mapping[str, Any] | None = None,
    inputs: Sequence[Path] = (),
) -> Comparison:
    """Compare each questioned recording with all the recordings of one known speaker.

    The likelihood ratio (LR) comes from a model that is fitted to the population, and validated on it, under
    conditions like those of the two sides. Unsuitable material raises no error: its finding has no LR, and
    gives the reason.

    Args:
        questioned: an audio file, a manifest or a `Recording`, or a list of these.
        known: the same, all of one speaker.
        population: a manifest, or a `PopulationSource` that chooses its rows. Without one there are distances
            and diagrams, and no LR.
        controls: recordings of other people from the case's own source, given like `questioned`. If they
            look alike more often than the validation allows, there is no LR. `choices` do not apply to them.
        out: the folder for the report and the other results. By default nothing is written.
        settings: the systems, the calibration and the limits of the measurements.
        runner: the number of processes, the cache, and how progress is shown.
        choices: `channel`, `tier`, `turn`, `inventory` and `one_speaker`, for the case's files that give
            none. With `questioned_` or `known_` before its name, a choice applies to that side alone.
        inputs: other files that the audit should list and no output may replace.

    Returns:
        A finding for each questioned recording, with its log10 LR, its validation and its statement.

    Raises:
        InputError: a file or a setting cannot be used.

    References:
        Morrison, G. S., Epps, J., Rose, P., Thiruvaran, T. and Zhang, C. (2010). Measuring reliability in
        forensic voice comparison. 2nd Pan-American/Iberian Meeting on Acoustics, paper 3aSC6.

    Examples:
        >>> comparison = voxlib.compare(
        ...     "demo/recordings/questioned.wav",
        ...     ["demo/recordings/known-1.wav", "demo/recordings/known-2.wav"],
        ...     population="demo/population.csv",
        ...     settings=voxlib.Settings(systems=["pitch"]),
        ... )
        >>> comparison.log10_lr > 0, "same-speaker proposition" in comparison.statements[0].text
        (True, True)
    """
    asked = against(
        recordings_of(questioned, _of_side("questioned_", choices)),
        recordings_of(known, _of_side("known_", choices)),
    )
    return run(
        asked,
        _source(population),
        settings or Settings(),
        runner or Runner(),
        "compare",
        controls=recordings_of(controls, None) if controls else [],
        out=out,
        inputs=[*inputs, *tables_among(questioned), *tables_among(known), *tables_among(controls)],
    )


def compare_pairs(
    pairs: str | Path | Sequence[tuple[RecordingInput, RecordingInput]],
    *,
    population: PopulationSource | str | Path,
    out: Path | str | None = None,
    settings: Settings | None = None,
    runner: Runner | None = None,
    choices: Mapping[str, Any] | None = None,
    inputs: Sequence[Path] = (),
) -> Comparison:
    """Give each (questioned, known) pair of a table or a list its likelihood ratios, fitting once.

    Args:
        pairs: a table with the columns `questioned` and `known`, or a list of such pairs of audio files or
            `Recording`s.
        population: a manifest, or a `PopulationSource` that chooses its rows.
        out: the folder for trials.csv and a short report. By default nothing is written.
        settings: the systems, the calibration and the limits of the measurements.
        runner: the number of processes, the cache, and how progress is shown.
        choices: `channel`, `tier`, `turn`, `inventory` and `one_speaker`, for the files that give none.
        inputs: other files that the audit should list and no output may replace.

    Returns:
        A finding for each pair, in the order given. An unsuitable pair has no LR, and gives the reason.

    Raises:
        InputError: a file or a setting cannot be used.

    Examples:
        >>> questioned, known = "demo/recordings/questioned.wav", "demo/recordings/known-1.wav"
        >>> compared = voxlib.compare_pairs(
        ...     [(questioned, known), (known, known)],
        ...     population="demo/population.csv",
        ...     settings=voxlib.Settings(systems=["pitch"]),
        ... )
        >>> first, second = compared.findings
        >>> first.log10_lr > 0, second.log10_lr, str(second.refusal.code)
        (True, None, 'same_audio')
    """
    asked: list[Asked]
    if isinstance(pairs, str | Path):
        asked = [(one, [other]) for one, other in read_pairs(Path(pairs), choices=choices)]
        inputs = [*inputs, Path(pairs)]
    else:
        sides = ([recordings_of(one, choices) for one in pair] for pair in pairs)
        asked = [one for questioned, known in sides for one in against(questioned, known)]
    source = _source(population)
    return run(asked, source, settings or Settings(), runner or Runner(), "pairs", out=out, inputs=inputs)


def _of_side(prefix: str, choices: Mapping[str, Any] | None) -> dict[str, Any]:
    """The choices for both sides, overruled by those that begin with `prefix`."""
    made = chosen(choices)
    both = {name: value for name, value in made.items() if not name.startswith(("questioned_", "known_"))}
    return both | {name.removeprefix(prefix): made[name] for name in made if name.startswith(prefix)}


def against(questioned: Sequence[Recording], known: Sequence[Recording]) -> list[Asked]:
    """Each questioned recording against all the known ones, which must be of one speaker."""
    if len(speakers := {fold(one.speaker): one.speaker for one in known if one.speaker}) > 1:
        raise InputError(
            f"The known recordings name different speakers ({', '.join(list(speakers.values())[:5])}). "
            "Give the recordings of one speaker, and compare each other speaker in a separate run."
        )
    if max(len(questioned), len(known)) > MOST_EXHIBITS:
        raise InputError(f"A report takes {MOST_EXHIBITS} recordings a side. For more, use --pairs.")
    return [(one, known) for one in questioned]


def run(
    asked: Sequence[Asked],
    population: PopulationSource | None,
    settings: Settings,
    runner: Runner,
    command: Literal["compare", "pairs", "case"],
    *,
    out: Path | str | None,
    inputs: Sequence[Path],
    controls: Sequence[Recording] = (),
    details: CaseDetails | None = None,
    absent: Mapping[str, Reason] | None = None,
    previous: Path | None = None,
    record: Mapping[str, Any] | None = None,
) -> Comparison:
    """Answer the questions and, given `out`, publish the results there.

    The report lists what differs from the run in `previous`. `record` is more for the audit.
    """
    detailed, details = command != "pairs", details or CaseDetails()
    work = partial(
        answer, asked, population, settings, runner, detailed=detailed, absent=absent, controls=controls
    )
    if out is None:
        return work()[0]
    out = Path(out)
    inputs = [*inputs, *details.laboratory.files.values()]
    recordings = {each: stored(each, out) for each in distinct_recordings(asked, controls)}
    own = (path for recording in recordings for path in input_files(recording))
    check_folder(out, inputs=[*inputs, *own, *([population.manifest] if population else [])])
    check_looks(empty_report(details))

    comparison, exhibits = work(for_report=detailed)
    result = summary.result(comparison, detailed=detailed)
    files = {relative(path, out.parent): path for path in dict.fromkeys([*inputs, *comparison.files])}
    record = {
        "command": command,
        "settings": comparison.selection.settings.stored(out),
        "absent": systems_not_run(comparison.selection.absent),
        "versions": versions(),
        "population": population and population.stored(out),
        **(record or {}),
        "asked": [
            {"questioned": recordings[one], "known": [recordings[each] for each in known]}
            for one, known in asked
        ],
        **({"controls": [recordings[one] for one in controls]} if controls else {}),
        "custody": custody_record((one.custody for one in _summaries(comparison)), out),
    }
    if previous:
        comparison = replace(comparison, changes=changes_since(previous, comparison, result, files, record))
    runner = runner.frugal(max(finding.question.longest for finding in comparison.findings))
    with one_thread():
        report = case_report(comparison, details, exhibits) if detailed else pairs_report(comparison)
    writers: dict[str, Callable[[Path], None]] = {
        **documents(report, editable=detailed),
        "trials.csv": partial(write_csv, comparison.trials),
        "result.json": partial(write_json, result),
    }
    for exhibit in exhibits:
        writers |= listening_files(exhibit)
    if comparison.validations:
        writers[VALIDATION_TRIALS] = partial(write_csv, summary.validation_trials(comparison))
    for block in report.blocks:
        if isinstance(block, Table) and block.csv:
            writers.setdefault(block.csv, partial(write_csv, block.frame))
    publish(out, writers, inputs=files, record=record, spread=runner.here)
    return comparison


def answer(
    asked: Sequence[Asked],
    source: PopulationSource | None,
    settings: Settings,
    runner: Runner,
    *,
    detailed: bool,
    for_report: bool = False,
    controls: Sequence[Recording] = (),
    absent: Mapping[str, Reason] | None = None,
) -> tuple[Comparison, list[Exhibit]]:
    """Read the recordings and the population, and `examine` each question. Nothing is written.

    `absent` holds the systems that an earlier run lacked and `settings` leave out, each with the reason.
    """
    selection, scale = select_systems(settings), read_scale(settings.verbal_scale)
    selection = replace(selection, absent={**selection.absent, **(absent or {})})
    with one_thread():
        read = read_case_inputs(asked, controls, source, selection, runner, one_report=detailed)
        evidence, exhibits = examine(
            read.questions,
            read.population,
            selection,
            runner,
            detailed=detailed,
            for_report=for_report,
            controls=read.controls,
        )
    findings = [Finding(**vars(one)) for one in evidence]
    files = [*read.files, *filter(None, [settings.verbal_scale if source else None])]
    comparison = Comparison(findings, read.questions, selection, read.population, scale, files, read.controls)
    return comparison, exhibits


def _summaries(comparison: Comparison) -> list[RecordingSummary]:
    """Each recording of the case once."""
    compared = (one for question in comparison.questions for one in question.recordings)
    return list(dict.fromkeys([*compared, *comparison.controls]))


def _source(population: PopulationSource | str | Path | None) -> PopulationSource | None:
    return PopulationSource(manifest=Path(population)) if isinstance(population, str | Path) else population
