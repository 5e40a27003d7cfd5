"""A report's two documents, as `validation.files.runs.publish` takes them.

Each writer imports its library when it runs, so that a process pays only for the one that it writes.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from validation.report.blocks import Report


def documents(report: Report) -> dict[str, Callable[[Path], None]]:
    """The writers of report.pdf and workbook.xlsx, by file name."""
    return {"report.pdf": partial(write_pdf, report), "workbook.xlsx": partial(write_workbook, report)}


def write_pdf(report: Report, path: Path) -> None:
    from validation.report import pdf

    pdf.write_pdf(report, path)


def write_workbook(report: Report, path: Path) -> None:
    from validation.report import workbook

    workbook.write_workbook(report, path)
