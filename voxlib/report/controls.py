"""What a report says about the controls: other people from the case's own source."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from validation.report.blocks import Block, Heading, Table, Text
from validation.weighing import FUSED
from voxlib.casework.controls import count_alike
from voxlib.casework.evidence import Evidence
from voxlib.population.summary import RecordingSummary
from voxlib.report.comparison import Comparison
from voxlib.report.custody import custody_blocks
from voxlib.report.reasons import words_for

_MOST_PRINTED = 100
_COLUMNS = {
    "case": "Control for",
    "questioned": "As questioned",
    "known": "As known",
    "log10_lr": "log10 LR",
    "log10_lr_unbounded": "Before bounding",
    "reason": "Note",
}


def control_rows(finding: Evidence) -> list[dict[str, Any]]:
    """The controls' trials for one questioned recording, as in result.json."""
    return [_row(one) for one in finding.controls]


def control_verdict(finding: Evidence) -> str:
    """For page one, where the controls have not led to a refusal."""
    name = finding.question.questioned.name
    if not (counts := count_alike(finding.controls)):
        return f"None of the controls could be compared under the conditions of {name}, so they show nothing."
    found = ", and ".join(
        f"{one.found or 'none'} gave a likelihood ratio above {one.threshold} ({one.expected:.2g} expected)"
        for one in reversed(counts)
    )
    verdict = (
        f"Controls for {name}: of {counts[0].trials} comparisons between different people, {found}. This "
        "shows no misfit of the population, but a few controls can reveal only a large one."
    )
    if refused := len(finding.controls) - counts[0].trials:
        verdict += f" Another {refused} of their comparisons gave no likelihood ratio, and are not counted."
    return verdict


def control_blocks(comparison: Comparison) -> Iterator[Block]:
    """The controls with their hashes, and their trials beside the case's own."""
    if not comparison.controls:
        return
    yield Heading("Controls")
    yield Text(
        "The controls are recordings of other people from the case's own source. They are weighed in the "
        "same way as the case's recordings. They are all different people, so their likelihood ratios (LRs) "
        "should be above 1 no more often than those of different speakers in the validation."
    )
    recordings = pd.DataFrame(
        {
            "Recording": _name(one),
            "Description": one.recording.extra.get("description", ""),
            "Speech (s)": one.quality.net_speech,
            "Band": one.quality.band.name,
            "SHA-256": one.sha256,
        }
        for one in comparison.controls
    )
    yield Table("The controls", recordings.loc[:, (recordings != "").any()], pdf_rows=len(recordings))
    rows = []
    for finding in comparison.findings:
        own = _row(finding) | {"reason": "the case itself"}
        rows += [row | {"case": finding.question.questioned.name} for row in (own, *control_rows(finding))]
    table = pd.DataFrame(rows, columns=list(_COLUMNS)).astype(
        {"log10_lr": float, "log10_lr_unbounded": float}
    )
    if len(comparison.findings) == 1:
        table = table.drop(columns="case")
    caption = (
        "A control takes the place of a side that has its band. Two recordings are not compared if they come "
        "from one file, or are declared to be of one session or one person."
    )
    yield Table("The controls' trials", table.rename(columns=_COLUMNS), caption, pdf_rows=_MOST_PRINTED)
    for one in comparison.controls:
        if history := list(custody_blocks(one)):
            yield from (Heading(_name(one), 2), *history)


def _row(trial: Evidence) -> dict[str, Any]:
    fused = trial.outcomes[FUSED]
    return {
        "questioned": _name(trial.question.questioned),
        "known": " + ".join(map(_name, trial.question.known)),
        "log10_lr": trial.log10_lr,
        "log10_lr_unbounded": None if trial.log10_lr is None else fused.unbounded,
        "reason": words_for(fused.reason),
    }


def _name(one: RecordingSummary) -> str:
    """A control may be another party in one of the case's own files."""
    return f"{one.name} ({one.turn})" if one.turn else one.name
