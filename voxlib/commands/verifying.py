"""Checking a finished run: its files against their hashes, and its numbers against a new computation."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path
from typing import Any

from validation.criteria import DEFAULT_TOLERANCE
from validation.errors import InputError
from validation.evaluate import evaluate
from validation.files.baseline import Drift, compare_numbers
from validation.files.differences import Difference, StoredRun
from validation.files.disk import sha256
from validation.files.runs import AUDIT
from validation.files.toml_files import read_toml
from voxlib.acoustics.settings import AcousticSettings
from voxlib.cache import versions
from voxlib.commands.case import CASE_FILE, RESULTS
from voxlib.commands.comparing import VALIDATION_TRIALS, answer
from voxlib.commands.custody_audit import check_custody
from voxlib.commands.measure_job import DECIMALS
from voxlib.commands.measuring import measure
from voxlib.commands.replay import found
from voxlib.commands.validating import SET_FILE, ValidationSet, validate
from voxlib.population.reasons import Reason
from voxlib.population.settings import PopulationSource, Settings
from voxlib.recordings.custody import LOG_ENDING
from voxlib.recordings.model import Recording
from voxlib.recordings.reading import input_files
from voxlib.report import summary
from voxlib.report.verification import Verification, no_audit, verification
from voxlib.runner import Runner


class _Run(StoredRun):
    """A stored run, with what is needed to compute it again."""

    def __init__(self, folder: Path, runner: Runner, models: Sequence[Path]) -> None:
        super().__init__(folder)
        self.runner, self.models = replace(runner, cache=None), models

    def recording(self, fields: dict[str, Any]) -> Recording:
        return Recording(**found(fields, self.find))

    def settings(self, fields: dict[str, Any]) -> Settings:
        settings = Settings(**found(fields, self.find))
        if not (self.models and settings.model_hashes):
            return settings
        named = {sha256(path): path for path in self.models}
        # A file with none of the recorded hashes takes an open place, where its hash is then refused.
        others = (path for digest, path in named.items() if digest not in settings.model_hashes)
        recorded = zip_longest(settings.model_hashes, settings.models)
        return settings.changed(model=[named.get(one) or next(others, path) for one, path in recorded])


def verify(
    folder: Path | str,
    *,
    model: Path | str | Sequence[Path | str] | None = None,
    runner: Runner | None = None,
) -> Verification:
    """Check a case's latest run, or the run in a results folder or in one of its `runs`. Nothing is written.

    Every file is held to its recorded hash, and every number is computed again without the cache. A
    recording that `process` made is made again from its original, where that can be found.

    Args:
        folder: a case's folder, a results folder, or one run's folder under its `runs`.
        model: where the speaker network lies now, if it has moved, or a list of several in any order. Each
            must have a recorded hash.
        runner: the number of processes, and how progress is shown.

    Returns:
        Whether the run `passed`, with a sentence for each of its `differences`. A log10 LR or a metric
        differs if it has moved by more than 1e-6, or by more than a validation set's own tolerance.

    Raises:
        InputError: the folder holds no run.

    Examples:
        >>> from pathlib import Path
        >>> opening = voxlib.Recording("opening", Path("demo/recordings/questioned.wav"), end=3.0)
        >>> measured = voxlib.measure(opening, out="results")
        >>> voxlib.verify("results").passed
        True
        >>> Path("results/workbook.xlsx").unlink()
        >>> voxlib.verify("results").differences
        ['Output workbook.xlsx is missing.']
    """
    folder = Path(folder)
    if ((folder / CASE_FILE).is_file() or (folder / RESULTS).is_dir()) and not (folder / "runs").is_dir():
        folder = folder / RESULTS
    models = [model] if isinstance(model, str | Path) else model or []
    try:
        run = _Run(folder, runner or Runner(), [Path(one) for one in models if one])
    except InputError as error:
        if not any(folder.glob(f"runs/*/{AUDIT}")):
            raise
        return no_audit(error)
    recompute = _RECOMPUTE.get(str(run.audit.get("command")))
    if recompute is None:
        raise InputError(f"{folder / AUDIT}: names no command that can be repeated.")
    differences: list[Difference | Drift] = [*_file_differences(run)]
    failure, custody = None, []
    try:
        custody = list(check_custody(run))
        for one in recompute(run):
            differences.append(one)
    except (KeyError, TypeError, ValueError) as error:  # InputError and UnsuitableError among them
        failure = error
    upgrades = [one for one in run.compare_record("versions", versions()) if one.code == "changed"]
    verified = verification(str(run.audit.get("time")), differences, upgrades, failure)
    return replace(
        verified,
        differences=[*(str(one) for one in custody if one.fails), *verified.differences],
        notes=[*(str(one) for one in custody if not one.fails), *verified.notes],
    )


def _file_differences(run: _Run) -> list[Difference]:
    differences = run.changed_files()
    if run.audit["command"] == "case":
        # A copy of a case has to hold its own files, though the original's may still be found.
        for path, entry in run.inputs.items():
            missing = Difference("input", "missing", path, entry["sha256"])
            own = path.startswith("../") and not path.startswith("../../")
            if own and not (run.top / path).is_file() and missing not in differences:
                differences.append(missing)
    # A speaker network may lie elsewhere now. Wherever it is found, its hash is checked before use.
    settings = run.audit.get("settings", {})
    hashes = settings.get("settings", settings).get("model_sha256")
    networks = hashes if isinstance(hashes, list) else [hashes]
    return [one for one in differences if not (one.code == "missing" and one.old in networks)]


def _comparison(run: _Run) -> Iterator[Difference | Drift]:
    audit, detailed = run.audit, run.audit["command"] != "pairs"
    asked = [
        (run.recording(one["questioned"]), [*map(run.recording, one["known"])]) for one in audit["asked"]
    ]
    population = audit["population"] and PopulationSource(**found(audit["population"], run.find))
    settings = run.settings(audit["settings"])
    absent = {name: Reason(words) for name, words in audit["absent"].items()}
    controls = [run.recording(one) for one in audit.get("controls", ())]
    again, _ = answer(
        asked, population, settings, run.runner, detailed=detailed, absent=absent, controls=controls
    )
    # An audit from before the chain of custody lists no logs.
    read = (path for path in again.files if "custody" in audit or not path.name.endswith(LOG_ENDING))
    yield from run.unrecorded_files(read)
    yield compare_numbers(run, again.trials, summary.result(again, detailed=detailed), DEFAULT_TOLERANCE)
    if again.validations:
        yield from run.compare_table(VALIDATION_TRIALS, summary.validation_trials(again), DEFAULT_TOLERANCE)


def _validation(run: _Run) -> Iterator[Difference | Drift]:
    stored = read_toml(run.folder / SET_FILE, ValidationSet)
    population = PopulationSource(**found(stored.population.model_dump(mode="json"), run.find))
    settings = run.settings(stored.settings.model_dump(mode="json"))
    again = validate(
        stored.model_copy(update={"population": population}), settings=settings, runner=run.runner
    )
    yield compare_numbers(run, again.trials, again.result, stored.criteria.tolerance)


def _evaluation(run: _Run) -> Iterator[Difference | Drift]:
    if not (inputs := [run.find(entry["path"]) for entry in run.audit["inputs"].values()]):
        raise InputError("its trials came from no file.")
    options = {name: value for name, value in run.audit["settings"].items() if name != "by_speaker"}
    again = evaluate(inputs[0], key=inputs[1] if len(inputs) > 1 else None, **options)
    yield from run.compare_table("trials.csv", again.trials, DEFAULT_TOLERANCE)
    yield from run.compare_result(again.result(), DEFAULT_TOLERANCE)


def _measurements(run: _Run) -> Iterator[Difference | Drift]:
    recordings = [run.recording(one) for one in run.audit["recordings"]]
    again = measure(recordings, settings=AcousticSettings(**run.audit["settings"]), runner=run.runner)
    yield from run.unrecorded_files([path for one in recordings for path in input_files(one)])
    for name in ("pitch", "tokens", "frames"):
        # One unit in the last decimal that is written can be rounding alone.
        yield from run.compare_table(f"{name}.csv", getattr(again, name), 1.5 / 10**DECIMALS)


_RECOMPUTE: dict[str, Callable[[_Run], Iterator[Difference | Drift]]] = {
    **dict.fromkeys(("compare", "pairs", "case"), _comparison),
    "validate": _validation,
    "evaluate": _evaluation,
    "measure": _measurements,
}
