"""Validating the systems on a population, and rerunning a validation set against an approved run."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import pandas as pd
from pydantic import BaseModel, ConfigDict, Field

from validation.assessment import Assessment, assess
from validation.criteria import Acceptance, Criteria, check_criteria
from validation.files.baseline import Drift, check_baseline, compare_runs
from validation.files.disk import sha256, write_json
from validation.files.runs import AUDIT, check_folder, hash_inputs, publish
from validation.files.tables import write_csv
from validation.files.toml_files import read_toml, write_toml
from validation.report.blocks import Bullets
from validation.report.write import documents
from validation.weighing import FUSED
from voxlib.cache import versions
from voxlib.casework.population.matching import match_validation
from voxlib.casework.population.members import read_population
from voxlib.casework.population.survey import LEAST_SPEECH
from voxlib.casework.report.validation import caveats, not_run, validation_report
from voxlib.casework.settings import PopulationSource, Settings
from voxlib.casework.trials.lineup import Lineup
from voxlib.casework.trials.outcome import Validation
from voxlib.casework.trials.study import Study
from voxlib.runner import Runner, one_thread

FORMAT_VERSION = 1
SET_FILE = "validation-set.toml"
_COMMENT = f"A voxlib validation set. To repeat this run: voxlib validate {SET_FILE} --out NEW --baseline ."


class ValidationSet(BaseModel):
    """Everything that defines a validation, with the criteria that it has to meet."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    format_version: int = FORMAT_VERSION
    #: Seconds of questioned speech at which to validate. By default the recordings are used whole.
    durations: tuple[Annotated[float, Field(ge=LEAST_SPEECH, le=3600)], ...] = Field(
        default=(), max_length=12
    )
    population: PopulationSource
    settings: Settings = Settings()
    criteria: Criteria = Criteria()

    def stored(self, folder: Path) -> dict[str, Any]:
        """For a file in `folder`."""
        parts = {"population": self.population.stored(folder), "settings": self.settings.stored(folder)}
        return self.model_dump(mode="json") | parts


@dataclass(frozen=True)
class Validated:
    """A validation's results."""

    #: With the systems and the network's hash named.
    definition: ValidationSet
    #: A row per trial and system, as in trials.csv.
    trials: pd.DataFrame
    assessment: Assessment
    #: The contents of result.json.
    result: dict[str, Any]
    acceptance: Acceptance
    #: What page one of the report says beside the verdict.
    notes: Sequence[str]
    #: What changed since the approved run, if one was given.
    drift: Drift | None = None

    @property
    def summary(self) -> pd.DataFrame:
        """A row per system, with Cllr, Cllr_min, EER and the 95% half-width."""
        return self.assessment.summary

    @property
    def passed(self) -> bool:
        return self.acceptance.passed and (self.drift is None or self.drift.passed)


def read_set(path: Path) -> ValidationSet:
    """A validation set's TOML file, or the default set for a manifest."""
    if path.suffix.lower() != ".toml":
        return ValidationSet(population=PopulationSource(manifest=path))
    found = read_toml(path, ValidationSet)
    parts = {name: getattr(found, name).located(path.parent) for name in ("population", "settings")}
    return found.model_copy(update=parts)


def validate(
    source: ValidationSet | Path | str,
    *,
    out: Path | str | None = None,
    settings: Settings | None = None,
    baseline: Path | str | None = None,
    runner: Runner | None = None,
    inputs: Sequence[Path] = (),
) -> Validated:
    """Score all cross-session trials of a population, cross-validated by speaker.

    Args:
        source: a manifest, a validation set's TOML file, or a `ValidationSet`.
        out: the folder for trials.csv, result.json, workbook.xlsx, report.pdf and the set. By default
            nothing is written.
        settings: in place of the set's.
        baseline: the results of an approved run. Everything is then recomputed, without the cache.
        inputs: other files that no output may replace.

    Raises:
        InputError: a file or a setting cannot be used.
        UnsuitableError: the population is too small.
    """
    definition = source if isinstance(source, ValidationSet) else read_set(Path(source))
    own_files = [*inputs, *([] if isinstance(source, ValidationSet) else [Path(source)])]
    lineup, runner = Lineup.of(settings or definition.settings), runner or Runner()
    definition = definition.model_copy(update={"settings": lineup.settings})
    if baseline:
        check_baseline(Path(baseline))
        runner = replace(runner, cache=None)
        own_files.append(Path(baseline, AUDIT))
    if out:
        _check_out(Path(out), definition, [*own_files, definition.population.manifest])
    durations: Sequence[float | None] = sorted(set(definition.durations))
    with one_thread():
        study = Study(
            read_population(definition.population, runner, seed=lineup.settings.seed, network=lineup.network),
            lineup,
            runner,
        )
        parts = [
            study.validation(
                match_validation(study.population, study.settings, seconds), list(lineup.systems)
            )
            for seconds in durations or [None]
        ]
        validated = _combined(definition, parts, lineup)
    # The set's own file is no input: the settings that it holds are compared one by one.
    files, record = [*study.population.files, *lineup.files], _record(definition)
    if baseline:
        drift = compare_runs(
            Path(baseline),
            trials=validated.trials,
            result=validated.result,
            inputs=hash_inputs(files),
            record=record,
            tolerance=definition.criteria.tolerance,
        )
        validated = replace(validated, drift=drift)
    if out:
        changes = validated.drift and validated.drift.lines
        qa = {"passed": validated.passed, "criteria": validated.acceptance.lines, "baseline": changes}
        findings = [
            Bullets(validated.notes),
            *validated.acceptance.blocks,
            *(validated.drift.blocks if validated.drift else []),
        ]
        writers: dict[str, Callable[[Path], None]] = {
            "trials.csv": partial(write_csv, validated.trials),
            "result.json": partial(write_json, validated.result | qa),
            SET_FILE: partial(_write_set, definition, Path(out)),
            **documents(validation_report(parts, validated.assessment, validated.trials, findings)),
        }
        publish(Path(out), writers, inputs=files, record=record, spared=own_files)
    return validated


def _write_set(definition: ValidationSet, out: Path, path: Path) -> None:
    write_toml(definition.stored(out), path, comment=_COMMENT)


def _check_out(out: Path, definition: ValidationSet, inputs: Sequence[Path]) -> None:
    """Refuse to write over an input. A set that this run would write again byte for byte can stay."""
    outputs = [AUDIT, "trials.csv", "result.json", "workbook.xlsx"]
    if (out / SET_FILE).is_file():
        with TemporaryDirectory() as folder:
            _write_set(definition, out, Path(folder, SET_FILE))
            if sha256(Path(folder, SET_FILE)) != sha256(out / SET_FILE):
                outputs.append(SET_FILE)
    check_folder(out, inputs=inputs, outputs=outputs)


def _combined(definition: ValidationSet, parts: Sequence[Validation], lineup: Lineup) -> Validated:
    trials, assessment, by_duration = parts[0].trials, parts[0].assessment, {}
    if definition.durations:
        # Repeats at one duration form a group, so each duration has group numbers of its own.
        step = len(trials)
        trials = pd.concat(
            [
                part.trials.assign(
                    questioned_duration=part.match.questioned.seconds, group=part.trials["group"] + at * step
                )
                for at, part in enumerate(parts)
            ],
            ignore_index=True,
        )
        assessment = assess(trials, reported=FUSED)
        by_duration = {
            "by_duration": {f"{p.match.questioned.seconds:g}": p.assessment.result() for p in parts}
        }
    notes = [*caveats(parts[0]), *not_run(lineup.absent)]
    if len(parts) > 1:
        notes.append("These figures pool the trials of all durations. The report also gives each duration's.")
    result = {
        "format_version": FORMAT_VERSION,
        **assessment.result(),
        **by_duration,
        "speakers": parts[0].speakers,
        "conditions": {"questioned": str(parts[0].match.questioned), "known": str(parts[0].match.known)},
        "systems_not_run": dict(lineup.absent),
        "notes": notes,
    }
    return Validated(
        definition, trials, assessment, result, check_criteria(definition.criteria, result), notes
    )


def _record(definition: ValidationSet) -> dict[str, Any]:
    """For the audit. Paths are left to the set's file, since they differ with the output folder."""
    settings = definition.model_dump(mode="json", exclude={"population": {"manifest"}, "settings": {"model"}})
    return {"command": "validate", "settings": settings, "versions": versions()}
