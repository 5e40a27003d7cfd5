"""Running a comparison from the user's files to a results folder."""

import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Literal

from validation.errors import InputError
from validation.files.baseline import compare_runs
from validation.files.disk import write_json
from validation.files.runs import check_folder, hash_inputs, publish
from validation.files.tables import write_csv
from validation.report.blocks import Report, Table
from validation.report.write import documents, write_pdf
from voxlib.cache import versions
from voxlib.casework import summary
from voxlib.casework.evidence.comparison import Asked, Comparison, answer
from voxlib.casework.given import Given, recordings_of, tables_among
from voxlib.casework.listening import listening_files
from voxlib.casework.particulars import Particulars
from voxlib.casework.replay import stored
from voxlib.casework.report.case import case_report
from voxlib.casework.report.exhibits import read_exhibits
from voxlib.casework.report.pairs import pairs_report
from voxlib.casework.settings import PopulationSource, Settings, relative
from voxlib.recordings.choices import fold
from voxlib.recordings.manifests.manifest import read_pairs
from voxlib.recordings.manifests.rows import chosen
from voxlib.recordings.model import Recording
from voxlib.recordings.reading import input_files
from voxlib.runner import Runner

VALIDATION_TRIALS = "validation-trials.csv"
#: The most recordings on one side of a report. Longer lists are for `compare_pairs`.
MOST_EXHIBITS = 100
_MOST_CHANGES = 30


def compare(
    questioned: Given | Sequence[Given],
    known: Given | Sequence[Given],
    *,
    population: PopulationSource | str | Path | None = None,
    out: Path | str | None = None,
    settings: Settings | None = None,
    runner: Runner | None = None,
    choices: Mapping[str, Any] | None = None,
    inputs: Sequence[Path] = (),
) -> Comparison:
    """Compare each questioned recording with all the recordings of one known speaker.

    Args:
        questioned: audio files, manifests or `Recording`s; one, or a list. Likewise `known`.
        population: a manifest. Without one there are distances and diagrams, and no likelihood ratio.
        out: the folder for the report and the other results. By default nothing is written.
        choices: `channel`, `tier`, `turn`, `inventory` and `one_speaker`, for the case's files that give
            none. With `questioned_` or `known_` before its name, a choice applies to that side alone.
        inputs: other files that the audit should list and no output may replace.

    Unsuitable material raises no error: the result has no LR, and its `unsuitable` gives the reasons.

    Raises:
        InputError: a file or a setting cannot be used.
    """
    asked = against(
        recordings_of(questioned, _of_side("questioned_", choices)),
        recordings_of(known, _of_side("known_", choices)),
    )
    source, files = _source(population), [*inputs, *tables_among(questioned), *tables_among(known)]
    return run(asked, source, settings or Settings(), runner or Runner(), "compare", out=out, inputs=files)


def compare_pairs(
    pairs: str | Path | Sequence[tuple[Given, Given]],
    *,
    population: PopulationSource | str | Path,
    out: Path | str | None = None,
    settings: Settings | None = None,
    runner: Runner | None = None,
    choices: Mapping[str, Any] | None = None,
    inputs: Sequence[Path] = (),
) -> Comparison:
    """Give each (questioned, known) pair of a table or a list its likelihood ratios, fitting once.

    An unsuitable pair gets no LR and a reason. The other arguments are those of `compare`.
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
    particulars: Particulars | None = None,
    absent: Mapping[str, str] | None = None,
    previous: Path | None = None,
    record: Mapping[str, Any] | None = None,
) -> Comparison:
    """Answer the questions and, given `out`, publish the results there.

    The report lists what differs from the run in `previous`. `record` is more for the audit.
    """
    detailed, particulars = command != "pairs", particulars or Particulars()
    if out is None:
        return answer(asked, population, settings, runner, detailed=detailed, absent=absent)
    out, logo = Path(out), particulars.laboratory.logo
    inputs = [*inputs, *filter(None, [logo])]
    recordings = {each: stored(each, out) for each in {r for one, known in asked for r in (one, *known)}}
    own = (path for recording in recordings for path in input_files(recording))
    check_folder(out, inputs=[*inputs, *own, *([population.manifest] if population else [])])
    if logo:
        with tempfile.TemporaryDirectory() as folder:
            write_pdf(Report("Trial of the logo", logo=logo), Path(folder, "trial.pdf"))

    comparison = answer(asked, population, settings, runner, detailed=detailed, absent=absent)
    result = summary.result(comparison, detailed=detailed)
    files = {relative(path, out.parent): path for path in dict.fromkeys([*inputs, *comparison.files])}
    record = {
        "command": command,
        "settings": comparison.lineup.settings.stored(out),
        "absent": comparison.lineup.absent,
        "versions": versions(),
        "population": population and population.stored(out),
        **(record or {}),
        "asked": [
            {"questioned": recordings[one], "known": [recordings[each] for each in known]}
            for one, known in asked
        ],
    }
    if previous:
        comparison = replace(comparison, changes=_changes(previous, comparison, result, files, record))
    runner = runner.frugal(max(finding.question.longest for finding in comparison.findings))
    exhibits = read_exhibits(comparison, runner) if detailed else []
    report = case_report(comparison, particulars, exhibits) if detailed else pairs_report(comparison)
    writers: dict[str, Callable[[Path], None]] = {
        **documents(report),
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


def _source(population: PopulationSource | str | Path | None) -> PopulationSource | None:
    return PopulationSource(manifest=Path(population)) if isinstance(population, str | Path) else population


def _changes(
    previous: Path,
    comparison: Comparison,
    result: Mapping[str, Any],
    files: Mapping[str, Path],
    record: Mapping[str, Any],
) -> list[str]:
    """What differs from the run in `previous`: first the reported figures, and last the single trials."""
    try:
        drift = compare_runs(
            previous, trials=comparison.trials, result=result, inputs=hash_inputs(files), record=record
        )
    except InputError as error:
        return [f"the two runs cannot be compared ({error})"]
    reported = ("cllr ", "log10_lr " if len(comparison.findings) == 1 else "comparisons.")
    moved = [one for one in drift.changes if one.fails or one.kind not in ("metric", "trials")]
    figures = [one.what for one in moved if one.kind == "metric" and one.what.startswith(reported)]
    changes = [f"result: {what}" for what in figures] + [
        f"{kind}: {one.what}"
        for kind in ("baseline", "settings", "versions", "population", "asked", "input", "trials")
        for one in moved
        if one.kind == kind
    ]
    if len(changes) > _MOST_CHANGES:
        changes[_MOST_CHANGES:] = [f"and {len(changes) - _MOST_CHANGES:,} more"]
    return changes
