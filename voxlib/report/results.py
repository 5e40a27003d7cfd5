"""A finding for the opposing expert: each system's result, its precision, and the score densities."""

from collections.abc import Iterator, Mapping
from gettext import gettext as _
from math import isnan

import pandas as pd

from validation.interpretation import Interpretation
from validation.report.blocks import Block, Facts, Heading, Table, Text
from validation.report.densities import density_blocks, odds_table, score_table
from validation.report.formats import shown
from validation.report.statement import Statement, round_lr
from validation.report.verbal import Scale
from validation.weighing import FUSED
from voxlib.casework.context import PopulationContext
from voxlib.population.model import PopulationModel
from voxlib.report.comparison import Finding
from voxlib.report.reasons import words_for
from voxlib.report.validation import NON_TARGETS

DENSITY_SCORES = "density-scores.csv"


def result_blocks(finding: Finding, statement: Statement, scale: Scale) -> Iterator[Block]:
    """For a finding with a likelihood ratio."""
    validation, context, fused = finding.validation, finding.context, finding.outcomes[FUSED]
    assert validation and context
    lower, upper = finding.bounds
    facts: dict[str, str | float] = {
        _("Likelihood ratio (LR)"): statement.lr,
        _("log10 LR"): fused.log10_lr,
        _("Lower bound (log10 LR)"): lower,
        _("Upper bound (log10 LR)"): upper,
    }
    if statement.interval:
        label = _("Variation between recordings (95% interval, log10 LR)")
        low, high = map(shown, statement.interval)
        facts[label] = _("{low} to {high}").format(low=low, high=high)
    if statement.at_bound:
        facts[_("log10 LR before bounding (not the result)")] = fused.unbounded
    yield Facts(facts)
    yield _systems(finding, validation, scale)
    if len(context.by_known) > 1:
        caption = (
            "Each system's score against each known recording alone, and the fused log10 LR before bounding "
            "that these would give. The result rests on the mean of each system's scores."
        )
        yield Table("Scores by known recording", context.by_known, caption)
    yield Heading("Precision given this questioned recording", 2)
    yield Text(_fixed(context))
    yield Heading("Score densities", 2)
    yield from _densities(context.interpretation, validation)
    yield odds_table(statement.rounded_log10_lr)  # rounded, so that a reader can check it by hand


def system_lr(finding: Finding, name: str, scale: Scale) -> str | None:
    """One system's own LR as it is written, or None if it gave none."""
    outcome, validation = finding.outcomes[name], finding.validation
    if validation is None or isnan(outcome.log10_lr):
        return None
    bounds = finding.bounds if name == FUSED else validation.bounds[name]
    if outcome.log10_lr != outcome.unbounded:
        bounds = (-abs(outcome.log10_lr), abs(outcome.log10_lr))
    return round_lr(outcome.log10_lr, validation.assessment.half_width(name), bounds=bounds, scale=scale)


def _systems(finding: Finding, validation: PopulationModel, scale: Scale) -> Table:
    summary, rows = validation.assessment.summary.set_index("system")["cllr"], []
    for name, outcome in finding.outcomes.items():
        lr, notes = system_lr(finding, name, scale), [_("the reported result")] if name == FUSED else []
        if lr is None:
            notes.append(words_for(outcome.reason))
        elif outcome.log10_lr != outcome.unbounded:
            notes.append(_("at the bound"))
        rows.append((name, outcome.score, outcome.log10_lr, lr, summary.get(name), "; ".join(notes)))
    caption = (
        "The systems measure partly the same things, so their LRs must not be multiplied: the fusion allows "
        "for that. Cllr is each one's cost in the validation, where 0 is perfect and 1 is no help."
    )
    table = pd.DataFrame(rows, columns=["System", "Score", "log10 LR", "LR", "Cllr", "Note"])
    return Table("Each system's result", table, caption)


def _fixed(context: PopulationContext) -> str:
    interval = context.fixed_interval
    if interval.half_width is None:
        lack = _("There is no interval given this questioned recording: {reason}.")
        return lack.format(reason=_(interval.reason))
    return _(
        "With the questioned recording held fixed, and only the known recordings varying, the variation "
        "between recordings is ±{half_width:.2f} in log10 LR (95% interval, before bounding). This comes "
        "from comparing it with several sessions of each of {speakers} speakers of the population "
        "({degrees} degrees of freedom), so it is measured on different-speaker comparisons only, with "
        "logistic calibration."
    ).format(half_width=interval.half_width, speakers=interval.groups, degrees=interval.degrees_of_freedom)


def _densities(interpretation: Interpretation, validation: PopulationModel) -> Iterator[Block]:
    if validation.settings.calibration == "density":
        role = "The ratio of the two heights at E, after bounding, is the reported LR."
    else:
        role = (
            "This is a cross-check and not the reported LR, which comes from logistic calibration. The two "
            "differ where the scores do not follow the normal curves drawn here."
        )
    settings = validation.settings
    yield Text(
        f"{role} The score is the fused one. Target scores are from the {settings.target_scores}'s "
        f"same-speaker comparisons. Non-target scores are of {NON_TARGETS[settings.non_target_scores]}."
    )
    yield from density_blocks(interpretation)


def density_tables(
    interpretations: Mapping[str, Interpretation], scale: Scale, *, reported: bool
) -> Iterator[Block]:
    """The score table of several questioned recordings, and the scores behind every density plot."""
    if len(interpretations) > 1:
        table = score_table(interpretations, scale)
        if not reported:
            frame = table.frame.drop(columns=["lr", "verbal"])
            caption = "The cross-check by densities for each recording. The reported LRs are on page one."
            table = Table(
                table.title, frame.rename(columns={"log10_lr": "log10 of the bounded ratio"}), caption
            )
        yield table
    values = pd.concat(one.values().assign(questioned=label) for label, one in interpretations.items())
    yield Table("Scores behind the densities", values.reset_index(drop=True), pdf_rows=0, csv=DENSITY_SCORES)
