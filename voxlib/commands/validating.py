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
from validation.errors import UnsuitableError
from validation.files.baseline import Drift, check_baseline, compare_runs
from validation.files.disk import sha256, write_json
from validation.files.runs import AUDIT, check_folder, hash_inputs, publish
from validation.files.tables import write_csv
from validation.files.toml_files import read_toml, write_toml
from validation.report.blocks import Bullets
from validation.report.qa import criteria_blocks, criteria_lines, drift_blocks, drift_lines
from validation.report.write import documents
from validation.weighing import FUSED
from voxlib.cache import versions
from voxlib.population.matching import match_validation
from voxlib.population.members import read_population
from voxlib.population.model import PopulationModel
from voxlib.population.reasons import RefusedError
from voxlib.population.selection import SystemSelection, select_systems
from voxlib.population.settings import PopulationSource, Settings
from voxlib.population.summary import LEAST_SPEECH
from voxlib.report.conditions import conditions_words
from voxlib.report.reasons import words_for
from voxlib.report.validation import systems_not_run, trials_table, validation_notes, validation_report
from voxlib.runner import Runner, one_thread

FORMAT_VERSION = 1
#: Version 2 of a validation set allows several speaker networks. A set of version 1 is read as it is.
SET_VERSION = 2
SET_FILE = "validation-set.toml"
_COMMENT = f"A voxlib validation set. To repeat this run: voxlib validate {SET_FILE} --out NEW --baseline ."


class ValidationSet(BaseModel):
    """Everything that defines a validation, with the criteria that it has to meet.

    Args:
        population: the manifest, and which of its rows to use.
        settings: the systems, the conditions and the calibration.
        criteria: the highest acceptable figures of the fused system, such as `{"cllr": 0.3, "eer": 0.05}`.
        durations: the seconds of questioned speech at which to validate. By default the recordings are used
            whole.
        format_version: the version of the stored format, which is 1 or 2.

    Examples:
        >>> population = voxlib.PopulationSource(manifest="demo/population.csv")
        >>> voxlib.ValidationSet(population=population, criteria={"cllr": 0.3}).criteria.cllr
        0.3
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    format_version: int = SET_VERSION
    durations: tuple[Annotated[float, Field(ge=LEAST_SPEECH, le=3600)], ...] = Field(
        default=(), max_length=12
    )
    population: PopulationSource
    settings: Settings = Settings()
    criteria: Criteria = Criteria()

    def stored(self, folder: Path) -> dict[str, Any]:
        """For a file in `folder`."""
        parts = {"population": self.population.stored(folder), "settings": self.settings.stored(folder)}
        version = SET_VERSION if len(self.settings.models) > 1 else self.format_version
        return self.model_dump(mode="json") | parts | {"format_version": version}


@dataclass(frozen=True)
class Validated:
    """The result of `validate`.

    Attributes:
        summary: a row per system, with Cllr, Cllr_min, EER and the 95% half-width in log10 LR.
        trials: a row per trial and system, as in trials.csv.
        result: the contents of result.json.
        passed: whether the criteria are met, and nothing has moved since the baseline.
        definition: the validation set, with the systems and the network's hash named.
        notes: what page one of the report says beside the verdict.
        drift: what changed since the baseline, if one was given.
    """

    definition: ValidationSet
    trials: pd.DataFrame
    assessment: Assessment
    result: dict[str, Any]
    acceptance: Acceptance
    notes: Sequence[str]
    drift: Drift | None = None

    @property
    def summary(self) -> pd.DataFrame:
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
        runner: the number of processes, the cache, and how progress is shown.
        inputs: other files that no output may replace.

    Returns:
        Every trial's log10 likelihood ratios, each system's validity and precision, and the verdict.

    Raises:
        InputError: a file or a setting cannot be used.
        UnsuitableError: the population is too small.

    References:
        Morrison, G. S., Epps, J., Rose, P., Thiruvaran, T. and Zhang, C. (2010). Measuring reliability in
        forensic voice comparison. 2nd Pan-American/Iberian Meeting on Acoustics, paper 3aSC6.

    Examples:
        >>> validated = voxlib.validate("demo/population.csv", settings=voxlib.Settings(systems=["pitch"]))
        >>> validated.summary["system"].tolist(), validated.result["cllr"] < 1
        (['pitch', 'fused'], True)
    """
    definition = source if isinstance(source, ValidationSet) else read_set(Path(source))
    own_files = [*inputs, *([] if isinstance(source, ValidationSet) else [Path(source)])]
    selection, runner = select_systems(settings or definition.settings), runner or Runner()
    definition = definition.model_copy(update={"settings": selection.settings})
    if baseline:
        check_baseline(Path(baseline))
        runner = replace(runner, cache=None)
        own_files.append(Path(baseline, AUDIT))
    if out:
        _check_out(Path(out), definition, [*own_files, definition.population.manifest])
    with one_thread():
        try:
            parts = _models(definition, selection, runner.remembering())
            validated = _combined(definition, parts, selection)
        except RefusedError as error:
            raise UnsuitableError(words_for(error.reason)) from error
    # The set's own file is no input: the settings that it holds are compared one by one.
    files = [*parts[0].population.files, *(one.path for one in selection.networks)]
    record = _record(definition)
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
        changes = validated.drift and drift_lines(validated.drift)
        qa = {
            "passed": validated.passed,
            "criteria": criteria_lines(validated.acceptance),
            "baseline": changes,
        }
        findings = [
            Bullets(validated.notes),
            *criteria_blocks(validated.acceptance),
            *(drift_blocks(validated.drift) if validated.drift else []),
        ]
        writers: dict[str, Callable[[Path], None]] = {
            "trials.csv": partial(write_csv, validated.trials),
            "result.json": partial(write_json, validated.result | qa),
            SET_FILE: partial(_write_set, definition, Path(out)),
            **documents(validation_report(parts, validated.assessment, validated.trials, findings)),
        }
        publish(Path(out), writers, inputs=files, record=record, spared=own_files)
    return validated


def _models(definition: ValidationSet, selection: SystemSelection, runner: Runner) -> list[PopulationModel]:
    """The population's model for each duration."""
    settings = selection.settings
    population = read_population(definition.population, runner, seed=settings.seed, network=selection.network)
    durations: Sequence[float | None] = sorted(set(definition.durations))
    conditions = [match_validation(population, settings, seconds) for seconds in durations or [None]]
    return [PopulationModel(population, one, selection.systems, settings, runner) for one in conditions]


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


def _combined(
    definition: ValidationSet, parts: Sequence[PopulationModel], selection: SystemSelection
) -> Validated:
    trials, assessment, by_duration = trials_table(parts[0]), parts[0].assessment, {}
    if definition.durations:
        # Repeats at one duration form a group, so each duration has group numbers of its own.
        step = len(trials)
        trials = pd.concat(
            [
                trials_table(part).assign(
                    questioned_duration=part.conditions.questioned.seconds,
                    group=part.trials["group"] + at * step,
                )
                for at, part in enumerate(parts)
            ],
            ignore_index=True,
        )
        assessment = assess(trials, reported=FUSED)
        by_duration = {
            "by_duration": {f"{p.conditions.questioned.seconds:g}": p.assessment.result() for p in parts}
        }
    notes = validation_notes(parts, selection.absent)
    result = {
        "format_version": FORMAT_VERSION,
        **assessment.result(),
        **by_duration,
        "speakers": parts[0].speakers,
        "conditions": conditions_words(parts[0].conditions),
        "systems_not_run": systems_not_run(selection.absent),
        "notes": notes,
    }
    return Validated(
        definition, trials, assessment, result, check_criteria(definition.criteria, result), notes
    )


def _record(definition: ValidationSet) -> dict[str, Any]:
    """For the audit. Paths are left to the set's file, since they differ with the output folder."""
    settings = definition.model_dump(mode="json", exclude={"population": {"manifest"}, "settings": {"model"}})
    return {"command": "validate", "settings": settings, "versions": versions()}
