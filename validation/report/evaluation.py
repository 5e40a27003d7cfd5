"""The report on another system's scores or likelihood ratios."""

from collections.abc import Iterator
from typing import Any

from validation.arrays import encode
from validation.assessment import SPEAKERS, Evaluation, names_speakers
from validation.report.blocks import Block, Bullets, Facts, Heading, Report, Table, Text
from validation.report.findings import assessment_blocks, verdict_blocks
from validation.report.qa import approval_blocks

_FEW_SPEAKERS = 20


def evaluation_verdict(evaluation: Evaluation) -> Iterator[Block]:
    """The verdict, with the warnings that change its meaning."""
    yield from verdict_blocks(evaluation.assessment)
    if evaluation.calibration and not evaluation.calibration["by_speaker"]:
        yield Text(
            "The trials name no speakers, so they could not be cross-validated by speaker. If a speaker "
            "is in several trials, these figures are too good. Add questioned_speaker and known_speaker"
            f"{', or use --speaker-before' if 'questioned' in evaluation.trials else ''}."
        )
    for system in evaluation.reversed_systems():
        yield Text(
            f"The scores of the system '{system}' are lower for same-speaker trials. A score must "
            "rise with similarity: if these are distances, change their sign."
        )


def evaluation_report(evaluation: Evaluation) -> Report:
    trials, source = evaluation.trials, evaluation.source
    data: dict[str, str | int] = {"Source": source, "Column judged": evaluation.column, "Rows": len(trials)}
    if names_speakers(trials):
        data["Speakers"] = len(encode(*(trials[column] for column in SPEAKERS))[1])
    blocks = [
        Heading("Verdict"),
        *evaluation_verdict(evaluation),
        Heading("Data"),
        Facts({**data, "Systems": ", ".join(evaluation.assessment.systems)}),
        Heading("Method"),
        Text(_method(evaluation.calibration)),
        Heading("Results"),
        *assessment_blocks(evaluation.assessment),
        Heading("Limits"),
        Bullets(_limits(evaluation)),
        Table("Trials", trials, pdf_rows=0, csv="trials.csv"),
        *approval_blocks(evaluation.assessment, source),
    ]
    return Report("Evaluation of likelihood ratios", blocks, footer=source)


def _method(calibration: dict[str, Any]) -> str:
    judged = (
        "Each trial counts once, and the two kinds of trial weigh equally in Cllr. The 95% interval of an LR "
        "pools the variance within all groups, of both kinds."
    )
    if not calibration:
        return f"The likelihood ratios (LRs) were judged as given, with no calibration or bounds. {judged}"
    how = {"logistic": "regularised logistic regression", "density": "the ratio of two normal densities"}
    split = (
        "The speakers were dealt into {folds} folds (seed {seed}), and each trial was calibrated and bounded "
        "from trials outside both of its speakers' folds. The bounds are the empirical ones (ELUB), and no "
        "LR passes the number of speakers or its inverse."
        if calibration["by_speaker"]
        else "The trials were dealt into {folds} folds (seed {seed}), with each group kept whole, and each "
        "was calibrated and given empirical bounds (ELUB) from other folds."
    ).format(**calibration)
    return f"Scores became likelihood ratios (LRs) by {how[calibration['method']]}. {split} {judged}"


def _limits(evaluation: Evaluation) -> list[str]:
    reported = evaluation.assessment.systems[evaluation.assessment.reported]
    limits = [
        "The figures hold for material like these trials. They say nothing of another population, channel or "
        "amount of material.",
        "The table does not show how its values were made. If the system was trained or tuned on these "
        "speakers, the figures are too good.",
    ]
    if reported.speakers is None:
        limits.append("The trials name no speakers, so it is not known how many independent ones they hold.")
    elif (count := reported.speakers[0][reported.same].nunique()) < _FEW_SPEAKERS:
        limits.append(f"Only {count} speakers have a same-speaker trial, so every figure is rough.")
    if reported.interval.half_width is not None:
        limits.append("The 95% interval of an LR is too narrow if trials of one group share a recording.")
    if "score" in evaluation.trials and not evaluation.calibration:
        limits.append(f"The column score was not used, since the table also has {evaluation.column}.")
    return limits
