"""Reviewing a case's exhibits exactly as the case will measure them, before any likelihood ratio is seen."""

from functools import partial
from operator import call
from pathlib import Path

import pandas as pd

from validation.files.runs import check_folder, publish
from validation.files.tables import write_csv
from validation.report.write import write_pdf
from voxlib.cache import versions
from voxlib.casework.examining import Intake
from voxlib.casework.exhibits import exhibit_bands, labelled
from voxlib.commands.case import open_case
from voxlib.commands.case_inputs import read_case_inputs
from voxlib.commands.measure_job import review_exhibit
from voxlib.population.selection import select_systems
from voxlib.report.case_review import CaseReview, ReviewedExhibit, review_sheet
from voxlib.runner import Runner, one_thread

REVIEW = "review"


def review_case(folder: Path | str, *, runner: Runner | None = None) -> CaseReview:
    """Measure each exhibit of a case as `run_case` will, and write a review sheet to the folder `review`.

    Each exhibit is measured in the band of its comparison, within its turns and its pitch limits, and
    without the sounds that both sides share. The population is read, because it can decide the band, but
    nothing is scored. So the examiner can correct her marks before she knows the result.

    Args:
        folder: the case's folder, or its case.toml.
        runner: the number of processes, the cache, and how progress is shown.

    Returns:
        The `tokens`, with a row for each marked vowel of each exhibit, and the `exhibits` with their bands.

    Raises:
        InputError: listing what is wrong with case.toml, or naming a file that cannot be read.

    Examples:
        >>> from pathlib import Path
        >>> _ = Path("demo/short.toml").write_text(
        ...     'reference = "1"\\n'
        ...     'examiner = "E"\\n'
        ...     'questioned = [{ audio = "recordings/questioned.wav", end = 2 }]\\n'
        ...     'known = [{ audio = "recordings/known-1.wav", end = 2 }]\\n'
        ... )
        >>> review = voxlib.review_case("demo/short.toml")
        >>> [(one.label, one.band.name) for one in review.exhibits]
        [('Q', 'wide'), ('K', 'wide')]
    """
    case, runner = open_case(folder), runner or Runner()
    out, selection = case.file.with_name(REVIEW), select_systems(case.settings)
    check_folder(out)
    with one_thread():
        read = read_case_inputs(case.asked, case.controls, case.source, selection, runner, one_report=True)
        own_targets = read.population is not None and case.settings.target_scores == "suspect"
        intake = Intake(read.population, selection, drafts=False, own_targets=own_targets)
        intake.admit(read.questions)
    compared_in = [(one, conditions.band) for conditions, own in intake.alike.items() for one in own.values()]
    refusals = [(one.question.questioned, one.refusal) for one in intake.refused.values() if one.refusal]
    summaries, bands = labelled(read.questions), exhibit_bands(read.questions, compared_in)
    jobs = [
        partial(review_exhibit, f"{label}: {one.name}", one.recording, case.settings.acoustics, bands[label])
        for label, one in summaries.items()
    ]
    frugal = runner.frugal(max(one.longest for one in read.questions))
    measured = frugal.map(call, jobs, task="Measuring")
    exhibits = [
        ReviewedExhibit(label, one, bands[label], *found)
        for (label, one), found in zip(summaries.items(), measured, strict=True)
    ]
    tables = [one.tokens for one in exhibits]
    keys = [(one.label, one.summary.name) for one in exhibits]
    tokens = pd.concat(tables, keys=keys, names=["exhibit", "recording", None]).reset_index(level=[0, 1])
    review = CaseReview(out, exhibits, tokens.reset_index(drop=True), refusals)
    writers = {
        "review.pdf": partial(write_pdf, review_sheet(review, case.details.reference)),
        "tokens.csv": partial(write_csv, review.tokens),
    }
    record = {"command": "review", "settings": selection.settings.stored(out), "versions": versions()}
    publish(out, writers, inputs=[case.file, *read.files], record=record)
    return review
