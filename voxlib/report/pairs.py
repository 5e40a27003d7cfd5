"""The short report of a list of pairs."""

import pandas as pd

from validation.report.blocks import Block, Bullets, Facts, Heading, Report, Table, Text
from validation.report.findings import assessment_blocks, verdict_blocks
from validation.weighing import FUSED
from voxlib.report.comparison import Comparison, Finding
from voxlib.report.conditions import conditions_words
from voxlib.report.custody import alterations
from voxlib.report.front import interval_of
from voxlib.report.limitations import shared_sound
from voxlib.report.reasons import words_for
from voxlib.report.validation import (
    SYNTHETIC,
    caveats,
    data_blocks,
    limits,
    method_blocks,
    not_run,
    settings_blocks,
)

_PRINTED = 30
_AT_EDGE = "The recordings are unlike most of the population, so the upper bound is lowered."


def pairs_report(comparison: Comparison) -> Report:
    """Each pair's result, each validation in a row, and the most used validation in full."""
    findings, validations = comparison.findings, comparison.validations
    weighed = sum(statement is not None for statement in comparison.statements)
    notes = [*(text for one in validations for text in caveats(one)), *not_run(comparison.selection.absent)]
    pairs = _pairs(comparison)
    blocks: list[Block] = [
        Heading("Results"),
        Facts(
            {
                "Pairs": len(findings),
                "With a likelihood ratio": weighed,
                "Unsuitable": len(findings) - weighed,
            }
        ),
        Text(
            "A likelihood ratio (LR) says how many times as probable the findings are if a pair has one "
            "speaker as if it has two from the population. It is not the probability of either. Among many "
            "pairs, some LRs will point the wrong way. For a court, run a pair as a case of its own."
        ),
        Bullets(list(dict.fromkeys(notes))),
        Table(
            "Pairs",
            pairs.drop(columns="Note"),
            "In the order given.",
            pdf_rows=_PRINTED,
            csv="pair-results.csv",
        ),
        Table("Notes on pairs", pairs.loc[pairs["Note"] != "", ["Pair", "Note"]], pdf_rows=_PRINTED),
        Table("Trials", comparison.trials, pdf_rows=0, csv="trials.csv"),
    ]
    if validations:
        first = next(iter(validations))
        caption = "Pairs of like conditions share a validation. The trials are in validation-trials.csv."
        blocks += [
            Heading("Validations"),
            Table("Validations", _validations(comparison), caption, pdf_rows=len(validations)),
            Heading("Validation 1 in full"),
            *verdict_blocks(first.assessment),
            Heading("Data and method", 2),
            *data_blocks(first),
            *method_blocks(first),
            *assessment_blocks(first.assessment),
            Heading("Limits"),
            Bullets(limits(first)),
        ]
    blocks += [Heading("Settings and versions"), *settings_blocks(comparison.selection.settings)]
    return Report("Comparison of pairs", blocks, SYNTHETIC if comparison.synthetic else "")


def _pairs(comparison: Comparison) -> pd.DataFrame:
    rows = [
        {
            "Questioned": question.questioned.name,
            "Known": question.known[0].name,
            "log10 LR": finding.log10_lr,
            "LR": said and said.lr,
            "95% interval": said and interval_of(said),
            "Validation": finding.validation and comparison.validations[finding.validation],
            "Note": _note(finding),
        }
        for question, finding, said in zip(
            comparison.questions, comparison.findings, comparison.statements, strict=True
        )
    ]
    return pd.DataFrame(rows, index=pd.RangeIndex(1, len(rows) + 1, name="Pair")).reset_index()


def _note(finding: Finding) -> str:
    recordings = finding.question.recordings
    note = _AT_EDGE if finding.at_edge else words_for(finding.outcomes[FUSED].reason)
    return " ".join([note, *alterations(recordings), *shared_sound(recordings)]).strip()


def _validations(comparison: Comparison) -> pd.DataFrame:
    rows = []
    for validation, number in comparison.validations.items():
        result, conditions = validation.assessment.result(), conditions_words(validation.conditions)
        rows.append(
            {
                "No.": number,
                "Pairs": sum(finding.validation is validation for finding in comparison.findings),
                "Questioned": conditions["questioned"],
                "Known": conditions["known"],
                "Systems": ", ".join(validation.systems),
                "Cllr": result["cllr"],
                "EER": result["eer"],
                "95% ±": result["ci95_half_width"],
            }
        )
    return pd.DataFrame(rows)
