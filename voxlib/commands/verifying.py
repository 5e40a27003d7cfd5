"""Checking a finished run: its files against their hashes, and its numbers against a new computation."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from validation.criteria import DEFAULT_TOLERANCE, METRICS
from validation.errors import InputError, UnsuitableError
from validation.evaluate import evaluate
from validation.files.baseline import compare_runs
from validation.files.disk import read_json, sha256
from validation.files.runs import AUDIT, changed_files, read_audit
from validation.files.toml_files import read_toml
from voxlib.acoustics.settings import AcousticSettings
from voxlib.cache import versions
from voxlib.commands.case import CASE_FILE, RESULTS
from voxlib.commands.comparing import VALIDATION_TRIALS, answer
from voxlib.commands.measure_job import DECIMALS
from voxlib.commands.measuring import measure
from voxlib.commands.replay import found
from voxlib.commands.validating import SET_FILE, ValidationSet, validate
from voxlib.population.reasons import Reason
from voxlib.population.settings import PopulationSource, Settings
from voxlib.recordings.model import Recording
from voxlib.recordings.reading import input_files
from voxlib.report import summary
from voxlib.runner import Runner

_LISTED = 40


@dataclass(frozen=True)
class Verification:
    """`differences` fail it. `notes`, such as another release of a library, do not."""

    time: str
    differences: Sequence[str]
    notes: Sequence[str]

    @property
    def passed(self) -> bool:
        return not self.differences

    @property
    def lines(self) -> list[str]:
        verdict = f"Failed: the run of {self.time} is not as it was recorded."
        if self.passed:
            verdict = (
                f"Verified: every file of the run of {self.time} has its recorded hash, and computing it "
                "again without the cache gave the same numbers."
            )
        more = [f"and {len(self.differences) - _LISTED:,} more."] if len(self.differences) > _LISTED else []
        listed = [*self.differences[:_LISTED], *more, *(f"Note: {note}" for note in self.notes)]
        return [verdict, *(f"  {line}" for line in listed)]


@dataclass(frozen=True)
class _Run:
    folder: Path
    audit: dict[str, Any]
    runner: Runner
    model: Path | None

    @property
    def top(self) -> Path:
        """The results folder, from which every stored path starts."""
        folder = self.folder.resolve()
        return folder.parent.parent if folder.parts[-2:] == ("runs", self.audit["run"]) else folder

    def find(self, stored: str) -> Path:
        """A file that moved with the results, or else stayed where it was."""
        if (moved := self.top / stored).is_file():
            return moved
        entries = self.audit["inputs"].values()
        return next((Path(one.get("absolute", moved)) for one in entries if one["path"] == stored), moved)

    def recording(self, fields: dict[str, Any]) -> Recording:
        return Recording(**found(fields, self.find))

    def settings(self, fields: dict[str, Any]) -> Settings:
        settings = Settings(**found(fields, self.find))
        return settings.changed(model=self.model) if settings.model_sha256 else settings


def verify(
    folder: Path | str, *, model: Path | str | None = None, runner: Runner | None = None
) -> Verification:
    """Check a case's latest run, or the run in a results folder or in one of its `runs`. Nothing is written.

    Args:
        model: where the speaker network lies now, if it has moved. It must have the recorded hash.

    Raises:
        InputError: the folder holds no run.
    """
    folder = Path(folder)
    if ((folder / CASE_FILE).is_file() or (folder / RESULTS).is_dir()) and not (folder / "runs").is_dir():
        folder = folder / RESULTS
    try:
        audit = read_audit(folder)
    except InputError as error:
        if not any(folder.glob(f"runs/*/{AUDIT}")):
            raise
        return Verification("an unknown time", [str(error)], [])
    run = _Run(folder, audit, replace(runner or Runner(), cache=None), Path(model) if model else None)
    if (recompute := _RECOMPUTE.get(str(audit.get("command")))) is None:
        raise InputError(f"{folder / AUDIT}: names no command that can be repeated.")
    differences = list(_file_differences(run))
    try:
        differences += recompute(run)
    except (InputError, UnsuitableError) as error:
        differences.append(f"The run could not be computed again and compared: {error}")
    except (KeyError, TypeError, ValueError) as error:
        differences.append(f"{AUDIT} or result.json is not as the run wrote it ({error}).")
    notes = [
        f"{name} was {was}, and is {versions()[name]}."
        for name, was in audit.get("versions", {}).items()
        if versions().get(name, was) != was
    ]
    return Verification(str(audit.get("time")), differences, notes)


def _file_differences(run: _Run) -> Iterator[str]:
    # The network may lie elsewhere on this computer. Wherever it is found, its hash is checked before use.
    settings = run.audit.get("settings", {})
    network = settings.get("settings", settings).get("model_sha256")
    moved = {
        f"Input {one['path']} is missing." for one in run.audit["inputs"].values() if one["sha256"] == network
    }
    lines = changed_files(run.folder)
    if run.audit["command"] == "case":
        # A copy of a case has to hold its own files, though the original's may still be found.
        paths = (one["path"] for one in run.audit["inputs"].values())
        own = (path for path in paths if path.startswith("../") and not path.startswith("../../"))
        lines += [f"Input {path} is missing." for path in own if not (run.top / path).is_file()]
    yield from (line for line in dict.fromkeys(lines) if line not in moved)
    kept = run.top / "runs" / run.audit["run"] / AUDIT
    if kept.is_file() and sha256(kept) != sha256(run.folder / AUDIT):
        yield f"{AUDIT} differs from its copy in runs/{run.audit['run']}."


def _drift(run: _Run, trials: pd.DataFrame, result: dict[str, Any], tolerance: float) -> Iterator[str]:
    """The inputs and the record are passed as they were, so that only the numbers are compared."""
    inputs = {name: entry["sha256"] for name, entry in run.audit["inputs"].items()}
    drift = compare_runs(
        run.folder, trials=trials, result=result, inputs=inputs, record=run.audit, tolerance=tolerance
    )
    for questioned, known, system, value, was, now, _ in drift.moved.head(5).itertuples(index=False):
        yield f"{questioned} against {known} ({system}): {value} was recorded as {was:.9g}, and is {now:.9g}."
    for change in drift.changes:
        if change.fails and change.kind != "baseline":
            yield f"{'result.json' if change.kind == 'metric' else 'trials.csv'}: {change.what}."


def _new_files(run: _Run, files: Sequence[Path]) -> Iterator[str]:
    """Such as a TextGrid that has since been put beside a recording."""
    recorded = run.audit["inputs"].values()
    paths, hashes = {run.find(one["path"]).resolve() for one in recorded}, {one["sha256"] for one in recorded}
    for path in dict.fromkeys(path.resolve() for path in files):
        if path not in paths and sha256(path) not in hashes:
            yield f"Input {path} is read now, and was not part of the run."


def _comparison(run: _Run) -> Iterator[str]:
    audit, detailed = run.audit, run.audit["command"] != "pairs"
    asked = [
        (run.recording(one["questioned"]), [*map(run.recording, one["known"])]) for one in audit["asked"]
    ]
    population = audit["population"] and PopulationSource(**found(audit["population"], run.find))
    settings = run.settings(audit["settings"])
    absent = {name: Reason(words) for name, words in audit["absent"].items()}
    again, _ = answer(asked, population, settings, run.runner, detailed=detailed, absent=absent)
    yield from _new_files(run, again.files)
    yield from _drift(run, again.trials, summary.result(again, detailed=detailed), DEFAULT_TOLERANCE)
    if again.validations:
        yield from _table(run, VALIDATION_TRIALS, summary.validation_trials(again), DEFAULT_TOLERANCE)


def _validation(run: _Run) -> Iterator[str]:
    stored = read_toml(run.folder / SET_FILE, ValidationSet)
    population = PopulationSource(**found(stored.population.model_dump(mode="json"), run.find))
    settings = run.settings(stored.settings.model_dump(mode="json"))
    again = validate(
        stored.model_copy(update={"population": population}), settings=settings, runner=run.runner
    )
    yield from _drift(run, again.trials, again.result, stored.criteria.tolerance)


def _evaluation(run: _Run) -> Iterator[str]:
    if not (inputs := [run.find(entry["path"]) for entry in run.audit["inputs"].values()]):
        raise InputError("its trials came from no file.")
    options = {name: value for name, value in run.audit["settings"].items() if name != "by_speaker"}
    again = evaluate(inputs[0], key=inputs[1] if len(inputs) > 1 else None, **options)
    yield from _table(run, "trials.csv", again.trials, DEFAULT_TOLERANCE)
    was, now = read_json(run.folder / "result.json"), again.result()
    for name in (name for name in METRICS if name in now):
        old, new = np.array([was.get(name), now[name]], float)
        if not np.isclose(old, new, 0, DEFAULT_TOLERANCE, equal_nan=True):
            yield f"result.json: {name} was {was.get(name)}, is {now[name]}."


def _measurements(run: _Run) -> Iterator[str]:
    recordings = [run.recording(one) for one in run.audit["recordings"]]
    again = measure(recordings, settings=AcousticSettings(**run.audit["settings"]), runner=run.runner)
    yield from _new_files(run, [path for one in recordings for path in input_files(one)])
    for name in ("pitch", "tokens", "frames"):
        # One unit in the last decimal that is written can be rounding alone.
        yield from _table(run, f"{name}.csv", getattr(again, name), 1.5 / 10**DECIMALS)


def _table(run: _Run, name: str, again: pd.DataFrame, tolerance: float) -> Iterator[str]:
    """Compare the measured columns of a CSV that the run wrote, row by row."""
    now = again.select_dtypes(["float32", "float64"])
    try:
        was = pd.read_csv(run.folder / name, usecols=list(now), dtype=float, encoding="utf-8")
    except (OSError, ValueError):
        yield f"{name} cannot be read, so it was not compared."
        return
    if len(was) != len(now):
        yield f"{name} has {len(was):,} rows, and there are now {len(now):,}."
    elif moved := [str(c) for c in now if not np.allclose(was[c], now[c], 0, tolerance, equal_nan=True)]:
        yield f"{name} differs in {', '.join(moved)}."


_RECOMPUTE: dict[str, Callable[[_Run], Iterator[str]]] = {
    **dict.fromkeys(("compare", "pairs", "case"), _comparison),
    "validate": _validation,
    "evaluate": _evaluation,
    "measure": _measurements,
}
