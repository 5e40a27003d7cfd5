"""A comparison in short: result.json, and the lines for the terminal."""

from typing import Any

import pandas as pd

from validation.weighing import FUSED
from voxlib.population.model import PopulationModel
from voxlib.report.comparison import Comparison, known_names
from voxlib.report.conditions import conditions_words
from voxlib.report.controls import control_rows
from voxlib.report.limitations import limitations
from voxlib.report.reasons import words_for
from voxlib.report.validation import caveats, systems_not_run, trials_table

FORMAT_VERSION = 1
_METRICS = ("cllr", "cllr_min", "eer", "ci95_half_width")


def result(comparison: Comparison, *, detailed: bool) -> dict[str, Any]:
    """The contents of result.json. The metrics at its top are of the validation that most findings use."""
    validations = [_validation(one, number) for one, number in comparison.validations.items()]
    return {
        "format_version": FORMAT_VERSION,
        "log10_lr": comparison.log10_lr,
        **{name: validations[0][name] if validations else None for name in _METRICS},
        "reported_system": FUSED,
        "unsuitable": comparison.unsuitable,
        "synthetic": comparison.synthetic,
        "systems_not_run": systems_not_run(comparison.selection.absent),
        **({"limitations": limitations(comparison)} if detailed else {}),
        "comparisons": outcomes(comparison),
        "validations": validations,
    }


def outcomes(comparison: Comparison) -> list[dict[str, Any]]:
    """The reported result of each question."""
    return [
        {
            "questioned": question.questioned.name,
            "known": known_names(question),
            "log10_lr": finding.log10_lr,
            "lr": said and said.lr,
            "ci95": said and said.interval,
            "at_bound": said and said.at_bound,
            "at_edge": finding.at_edge,
            "verbal": said and said.verbal,
            "validation": finding.validation and comparison.validations[finding.validation],
            "reason": words_for(reason := finding.outcomes[FUSED].reason),
            "reason_code": reason and str(reason.code),
            **({"controls": control_rows(finding)} if comparison.controls else {}),
            "voices": {one.name: one.voices.count for one in question.recordings},
        }
        for question, finding, said in zip(
            comparison.questions, comparison.findings, comparison.statements, strict=True
        )
    ]


def validation_trials(comparison: Comparison) -> pd.DataFrame:
    """The trials of every validation, told apart by the column `validation`."""
    return pd.concat(
        trials_table(one).assign(validation=number) for one, number in comparison.validations.items()
    )


def lines(comparison: Comparison) -> list[str]:
    """For the terminal: each finding, the limitations, and what changed since a case's previous run."""
    said = []
    for finding, statement in zip(comparison.findings, comparison.statements, strict=True):
        name = finding.question.questioned.name
        if statement:
            said.append(f"{name}: {statement.text}")
        elif not finding.unsuitable:
            said.append(f"{name}: no population was given, so there are diagrams and no likelihood ratio.")
    said += [f"Limitation: {text}" for text in limitations(comparison)]
    return said + [f"Changed since the previous run: {text}" for text in comparison.changes]


def _validation(validation: PopulationModel, number: int) -> dict[str, Any]:
    return {
        "number": number,
        **validation.assessment.result(),
        "speakers": validation.speakers,
        "conditions": conditions_words(validation.conditions),
        "known_sessions": validation.conditions.sessions,
        "notes": caveats(validation),
    }
