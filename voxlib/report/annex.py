"""The technical annex of a case's report, for an opposing expert."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from gettext import gettext as _
from math import isnan

from validation.files.disk import sha256
from validation.report.blocks import Block, Bullets, Facts, Heading, Sheet, Table, Text
from validation.report.findings import assessment_blocks, verdict_blocks
from voxlib.casework.exhibits import Exhibit
from voxlib.population.model import PopulationModel
from voxlib.report import systems
from voxlib.report.comparison import Comparison, Finding
from voxlib.report.conditions import conditions_table
from voxlib.report.controls import control_blocks
from voxlib.report.exhibits import decisions, display, exhibit_blocks, speaking_rates
from voxlib.report.labels import by_validation, described
from voxlib.report.lists import listed
from voxlib.report.population import members_table
from voxlib.report.results import density_tables, result_blocks
from voxlib.report.validation import data_blocks, limits, method_blocks, settings_blocks


def annex(comparison: Comparison, exhibits: Sequence[Exhibit]) -> Iterator[Block]:
    yield from _results(comparison, exhibits)
    if comparison.controls:
        yield Sheet(_("Controls"), _("The controls and their trials, beside the case's own."))
        yield from control_blocks(comparison)
    yield Sheet(_("Exhibits"), _("Each recording's hash, format, quality, marked vowels and speaking rate."))
    yield Heading(_("Exhibits"))
    yield from exhibit_blocks(exhibits)
    yield from display(exhibits)
    yield speaking_rates(exhibits)
    yield from _measurements(comparison)
    for validation, findings in by_validation(comparison, weighed=False).items():
        yield from _validation(comparison, validation, findings)
    yield Sheet(_("Exclusions and flags"), _("All that was left out or overridden, and the doubtful vowels."))
    yield Heading(_("Exclusions, overrides and flagged vowels"))
    yield from decisions(exhibits)
    yield from _record(comparison)


def _results(comparison: Comparison, exhibits: Sequence[Exhibit]) -> Iterator[Block]:
    if not any(comparison.statements):
        return
    several, interpretations = len(comparison.findings) > 1, {}
    yield Sheet(_("Result in detail"), _("Each system's score and ratio, and the values before bounding."))
    yield Heading(_("The result in detail"))
    yield Text(
        _(
            "Values before bounding, scores and densities are given so that the calculation can be checked. "
            "They are not the result, and must not be quoted as the strength of the evidence. The result "
            "is on page one."
        ),
        "finding",
    )
    for exhibit, finding, said in zip(exhibits, comparison.findings, comparison.statements, strict=False):
        if said and finding.context:
            if several:
                yield Heading(f"{exhibit.label}: {described(exhibit)}", 2)
            blocks = result_blocks(finding, said, comparison.scale)
            yield from systems.labelled(blocks, exhibit.label) if several else blocks
            interpretations[exhibit.label] = finding.context.interpretation
    if len(interpretations) > 1:
        yield Heading(_("The questioned recordings together"), 2)
    reported = comparison.selection.settings.calibration == "density"
    yield from density_tables(interpretations, comparison.scale, reported=reported)


def _measurements(comparison: Comparison) -> Iterator[Block]:
    if blocks := list(systems.annex_blocks(comparison)):
        bands = listed(one.band.name for one in comparison.findings if one.band)
        yield blocks[0]  # The first system's sheet.
        yield Heading(_("The systems and their measurements"))
        yield Text(
            _(
                "The recordings were compared in the {bands} band, with the known recordings taken together. "
                "The tables and diagrams describe the speech. A distance or a coefficient alone does not say "
                "how common such a likeness is, and is no evidence of who spoke."
            ).format(bands=bands)
        )
        yield from blocks[1:]


def _validation(
    comparison: Comparison, validation: PopulationModel, findings: Mapping[str, Finding]
) -> Iterator[Block]:
    number, (label, marked) = comparison.validations[validation], next(iter(findings.items()))
    case = {name: one.log10_lr for name, one in marked.outcomes.items() if not isnan(one.log10_lr)}
    heading = _("Validation under this case's conditions")
    if len(comparison.findings) > 1:
        heading = _("Validation under the conditions of {labels}").format(labels=listed(findings))
    yield Sheet(_("Validation {number}").format(number=number), heading)
    yield Heading(heading)
    yield from verdict_blocks(validation.assessment)
    notes = [_("Its trials are in validation-trials.csv, as validation {number}.").format(number=number)]
    if case and len(findings) > 1:
        notes.append(_("The plots mark {label} as this case.").format(label=label))
    yield Text(" ".join(notes), "note")
    yield Heading(_("Data"), 2)
    yield from data_blocks(validation, members=False)
    if len(comparison.findings) > 1:  # The main report has the table of a single recording.
        yield from filter(None, map(conditions_table, findings.values()))
    yield Heading(_("Method"), 2)
    yield from method_blocks(validation)
    for block in assessment_blocks(validation.assessment, case=case):
        if isinstance(block, Table) and not block.pdf_rows and len(comparison.validations) > 1:
            title = _("{title}, validation {number}").format(title=block.title, number=number)
            block = replace(block, title=title)  # It names a sheet.
        yield block
    yield Heading(_("Limits of the validation"), 2)
    yield Bullets(limits(validation))


def _record(comparison: Comparison) -> Iterator[Block]:
    yield Sheet(_("Settings"), _("The settings, and what changed since the case's previous run."))
    yield Heading(_("Settings and versions"))
    if population := comparison.population:
        manifest = population.source.manifest
        yield Facts({_("SHA-256 of {file}").format(file=manifest.name): sha256(manifest)})
        caption = _("Each recording of the population, with its quality and its hash.")
        yield Table(_("Population"), members_table(population), caption, pdf_rows=0)
    yield from settings_blocks(comparison.selection.settings)
    yield Text(_("audit.json, beside this report, holds the SHA-256 of every file read and written."), "note")
    caption = _("A row for each questioned recording and system, as in trials.csv.")
    yield Table(_("Trials"), comparison.trials, caption, pdf_rows=0, csv="trials.csv")
    if comparison.changes:
        yield Heading(_("Changes since this case's previous run"), 2)
        yield Bullets(comparison.changes)
