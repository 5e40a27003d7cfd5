"""A comparison in short: result.json, and the lines for the terminal."""

from typing import Any

import pandas as pd

from validation.weighing import FUSED
from voxlib.casework.evidence.comparison import Comparison, known_names
from voxlib.casework.report.limitations import limitations
from voxlib.casework.report.validation import caveats
from voxlib.casework.trials.outcome import Validation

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
        "systems_not_run": dict(comparison.lineup.absent),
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
            "reason": finding.outcomes[FUSED].reason,
            "voices": {one.name: one.voices.count for one in (question.questioned, *question.known)},
        }
        for question, finding, said in zip(
            comparison.questions, comparison.findings, comparison.statements, strict=True
        )
    ]


def validation_trials(comparison: Comparison) -> pd.DataFrame:
    """The trials of every validation, told apart by the column `validation`."""
    return pd.concat(one.trials.assign(validation=number) for one, number in comparison.validations.items())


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


def _validation(validation: Validation, number: int) -> dict[str, Any]:
    match = validation.match
    return {
        "number": number,
        **validation.assessment.result(),
        "speakers": validation.speakers,
        "conditions": {"questioned": str(match.questioned), "known": str(match.known)},
        "known_sessions": match.sessions,
        "notes": caveats(validation),
    }
