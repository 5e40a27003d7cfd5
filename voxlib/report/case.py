"""The report of a case: page one for a judge, and the rest for an opposing expert."""

from collections.abc import Iterator, Sequence
from math import isnan

from validation.files.disk import sha256
from validation.report.blocks import (
    Block,
    Bullets,
    Facts,
    Heading,
    PageBreak,
    Report,
    Signatures,
    Table,
    Text,
)
from validation.report.findings import assessment_blocks, verdict_blocks
from voxlib.casework.case_file import CaseDetails
from voxlib.casework.exhibits import Exhibit
from voxlib.population.model import PopulationModel
from voxlib.report.comparison import Comparison
from voxlib.report.controls import control_blocks
from voxlib.report.exhibits import (
    decisions,
    display,
    exhibit_blocks,
    observations,
)
from voxlib.report.front import front_page
from voxlib.report.results import density_tables, result_blocks, system_blocks
from voxlib.report.validation import SYNTHETIC, data_blocks, limits, method_blocks, settings_blocks
from voxlib.synthetic.recordings import NOTE


def case_report(comparison: Comparison, details: CaseDetails, exhibits: Sequence[Exhibit]) -> Report:
    laboratory = details.laboratory
    weighed = any(comparison.statements)
    blocks = [
        *front_page(comparison, details, exhibits),
        PageBreak(),
        *_results(comparison, exhibits),
        *control_blocks(comparison),
        Heading("Exhibits"),
        *exhibit_blocks(exhibits),
        *display(exhibits),
        Heading("The examiner's observations"),
        *observations(details.worksheet, exhibits, weighed=weighed),
        *_measurements(comparison, exhibits),
        *_population(comparison, details),
        *(block for one in comparison.validations for block in _validation(one, comparison, exhibits)),
        Heading("Exclusions, overrides and flagged vowels"),
        *decisions(exhibits),
        Heading("Settings and versions"),
        *settings_blocks(comparison.selection.settings),
        Text("audit.json, beside this report, holds the SHA-256 of every file read and written.", "note"),
        Table("Trials", comparison.trials, pdf_rows=0, csv="trials.csv"),
    ]
    if comparison.changes:
        blocks += [Heading("Changes since this case's previous run", 2), Bullets(comparison.changes)]
    blocks += _signatures(comparison, details)
    noted = any(note.text == NOTE for one in exhibits for note in one.marks.notes)
    banner = SYNTHETIC if comparison.synthetic or noted else ""
    return Report(laboratory.title, blocks, banner, details.reference, laboratory.name, laboratory.logo)


def _results(comparison: Comparison, exhibits: Sequence[Exhibit]) -> Iterator[Block]:
    several, interpretations = len(comparison.findings) > 1, {}
    for exhibit, finding, statement in zip(
        exhibits, comparison.findings, comparison.statements, strict=False
    ):
        if statement and finding.context:
            yield Heading(f"The result in detail{f' for {exhibit.title}' if several else ''}")
            if several:
                yield Text(statement.text)
            yield from result_blocks(finding, statement, comparison.scale)
            interpretations[exhibit.label] = finding.context.interpretation
    if interpretations:
        reported = comparison.selection.settings.calibration == "density"
        if several:
            yield Heading("The questioned recordings together")
        yield from density_tables(interpretations, comparison.scale, reported=reported)
        caption = "An LR below 1 takes the words of 1/LR, in support of the different-speaker proposition."
        yield Table("The verbal scale", comparison.scale.table(), caption)


def _measurements(comparison: Comparison, exhibits: Sequence[Exhibit]) -> Iterator[Block]:
    several = len(comparison.findings) > 1
    for exhibit, finding in zip(exhibits, comparison.findings, strict=False):
        if finding.band and (blocks := list(system_blocks(finding, comparison.selection.systems))):
            yield Heading(f"Measurements{f' for {exhibit.title}' if several else ''}")
            yield Text(
                f"Compared in the {finding.band.name} band, with the known recordings taken together. These "
                "tables and diagrams describe the speech. A distance or a coefficient alone does not say "
                "how common such a likeness is, and is no evidence of who spoke."
            )
            yield from blocks


def _population(comparison: Comparison, details: CaseDetails) -> Iterator[Block]:
    if population := comparison.population:
        speakers, manifest = len({one.speaker for one in population.members}), population.source.manifest
        yield Heading("The population")
        yield Facts(
            {
                "Why it is relevant": details.relevance or "No reason was recorded.",
                "Size": f"{len(population.members):,} recordings of {speakers:,} speakers",
                f"SHA-256 of {manifest.name}": sha256(manifest),
            }
        )


def _signatures(comparison: Comparison, details: CaseDetails) -> Iterator[Block]:
    """These may stand on a page of their own, so they say what is signed."""
    results = [
        f"{finding.question.questioned.name}, "
        + (f"a likelihood ratio of {said.lr}" if said else "no likelihood ratio")
        for finding, said in zip(comparison.findings, comparison.statements, strict=True)
    ]
    case = f" in the case {details.reference}" if details.reference else ""
    yield Heading("Signatures")
    yield Text(f"The signatures cover this whole report{case}. Its result: for {'; for '.join(results)}.")
    if details.laboratory.declaration:
        yield Text(details.laboratory.declaration)
    yield Signatures({"Examiner": details.examiner, "Second examiner": details.second_examiner})


def _validation(
    validation: PopulationModel, comparison: Comparison, exhibits: Sequence[Exhibit]
) -> Iterator[Block]:
    own = {
        exhibit.label: finding
        for exhibit, finding in zip(exhibits, comparison.findings, strict=False)
        if finding.validation is validation
    }
    label, marked = next(iter(own.items()))
    case = {name: one.log10_lr for name, one in marked.outcomes.items() if not isnan(one.log10_lr)}
    whose = (
        f"the conditions of {', '.join(own)}" if len(comparison.findings) > 1 else "this case's conditions"
    )
    yield Heading(f"Validation under {whose}")
    yield from verdict_blocks(validation.assessment)
    yield Text(
        f"Its trials are in validation-trials.csv, as validation {comparison.validations[validation]}."
        + (f" The plots mark {label} as this case." if case and len(own) > 1 else ""),
        "note",
    )
    yield Heading("Data", 2)
    yield from data_blocks(validation)
    yield Heading("Method", 2)
    yield from method_blocks(validation)
    yield from assessment_blocks(validation.assessment, case=case)
    yield Heading("Limits of the validation", 2)
    yield Bullets(limits(validation))
