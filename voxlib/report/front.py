"""Page one of a case's report, for a reader who is no scientist."""

from collections.abc import Iterator, Sequence
from datetime import date

import pandas as pd

from validation.report.blocks import Block, Bullets, Facts, Heading, Table, Text
from validation.report.statement import Statement
from validation.weighing import FUSED
from voxlib.casework.case_file import CaseDetails
from voxlib.casework.exhibits import Exhibit
from voxlib.population.model import PopulationModel
from voxlib.report.comparison import Comparison
from voxlib.report.limitations import limitations
from voxlib.report.lists import listed

_EXPLANATION = (
    "The findings are measurements of the voices. The likelihood ratio weighs how alike the voices are "
    "against how common such a voice is in the relevant population. Above 1 it supports the same-speaker "
    "proposition, and below 1 the different-speaker proposition. It identifies no one and excludes no one."
)
_NO_CONCLUSION = "This supports neither proposition: it suggests neither one speaker nor two."
_DESCRIPTION = (
    "This report describes the recordings and draws no conclusion about who is speaking. No population of "
    "other speakers was given, so it is not known how common any likeness or difference shown here is, and "
    "there is no likelihood ratio."
)
_ALWAYS = (
    "The result holds only if the population is the relevant one, and does not cover disguise, close "
    "relatives or imitation by a machine."
)


def front_page(comparison: Comparison, details: CaseDetails, exhibits: Sequence[Exhibit]) -> Iterator[Block]:
    count = len(comparison.findings)
    questioned, known = exhibits[:count], exhibits[count:]
    facts = {
        "Reference": details.reference,
        "Examiner and date" if details.examiner else "Date": ", ".join(
            filter(None, [details.examiner, date.today().isoformat()])
        ),
        "Questioned speech": listed(map(_named, questioned)),
        "Known speech": listed(map(_named, known)),
        "Relevant population": details.relevance,
    }
    yield Facts({name: value for name, value in facts.items() if value})
    if comparison.population:
        yield Heading("The question", 2)
        yield Text(details.question)
        propositions = details.propositions
        yield Bullets(
            [
                f"Same-speaker proposition: {propositions.same}",
                f"Different-speaker proposition: {propositions.different}",
            ]
        )
    yield Heading("The result" if comparison.population else "What this report is", 2)
    yield from _results(comparison, questioned)
    weighed = [one.validation for one in comparison.findings if one.validation and not one.unsuitable]
    if weighed:
        yield Heading("What this means", 2)
        yield Text(details.laboratory.explanation or _EXPLANATION)
        statement = next(filter(None, comparison.statements))
        yield Text(
            " ".join(
                [statement.qualifications[-1], *map(_tested, weighed[:1] if len(set(weighed)) == 1 else ())]
            )
        )
    if found := [*limitations(comparison, advice=False), *([_ALWAYS] if weighed else [])]:
        yield Heading("The main limitations", 2)
        yield Bullets(found)


def _named(exhibit: Exhibit) -> str:
    return f"{exhibit.summary.name} ({exhibit.label})"


def _results(comparison: Comparison, questioned: Sequence[Exhibit]) -> Iterator[Block]:
    findings, statements = comparison.findings, comparison.statements
    if not comparison.population and not all(finding.unsuitable for finding in findings):
        yield Text(_DESCRIPTION, "finding")
    if len(findings) == 1:
        if statement := statements[0]:
            yield Text(statement.finding, "finding")
            yield Text(_precision(statement))
        elif reason := findings[0].unsuitable:
            yield Text(
                "The material is unsuitable for comparison, and no likelihood ratio is given.", "finding"
            )
            yield Text(reason)
            yield Text(_NO_CONCLUSION)
        return
    rows = [
        (one.label, said.lr + (" (the bound)" if said.at_bound else ""), said.verbal)
        for one, said in zip(questioned, statements, strict=True)
        if said
    ]
    if rows:
        caption = (
            "A ratio of 10 means that the findings are 10 times as probable under the same-speaker "
            "proposition as under the other, and 1/10 the reverse. Where an interval includes 1, they do not "
            "reliably favour either. The ratios must not be multiplied, since they share the known speech."
        )
        table = pd.DataFrame(rows, columns=["Recording", "Likelihood ratio", "The findings give"])
        table.insert(2, "95% interval", [interval_of(said) for said in statements if said])
        yield Table("A result for each questioned recording", table, caption, pdf_rows=len(table))
    for exhibit, finding in zip(questioned, findings, strict=True):
        if finding.unsuitable:
            yield Text(f"{exhibit.label} is unsuitable for comparison. {finding.unsuitable} {_NO_CONCLUSION}")


def interval_of(statement: Statement) -> str:
    """The 95% interval for a table's cell, rounded as in the statement's own words."""
    if statement.ends:
        return " to ".join(statement.ends)
    return "all beyond the bound" if statement.interval else "none"


def _precision(statement: Statement) -> str:
    return " ".join(statement.qualifications[:-1])


def _tested(validation: PopulationModel) -> str:
    performance, design = validation.assessment.systems[FUSED], validation.design
    same, lrs = performance.same, performance.log10_lr
    return (
        f"The method was tested on {validation.speakers} other speakers, under conditions matched to this "
        f"case. It pointed the wrong way in {(lrs[~same] > 0).sum():,} of {(~same).sum():,} "
        f"different-speaker comparisons, and in {(lrs[same] < 0).sum():,} of {same.sum():,} same-speaker "
        f"comparisons (made with {len(set(design.speakers[0][design.same]))} of the speakers)."
    )
