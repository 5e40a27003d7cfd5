"""A report's documents, as `validation.files.runs.publish` takes them.

Each writer imports its library when it runs, so that a process pays only for the one that it writes.
"""

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from validation.report.blocks import Report


def documents(report: Report, *, editable: bool = False) -> dict[str, Callable[[Path], None]]:
    """The writers of report.pdf, workbook.xlsx and, if it is to be `editable`, report.docx, by file name."""
    writers = {"report.pdf": write_pdf, "workbook.xlsx": write_workbook}
    if editable:
        writers["report.docx"] = write_docx
    return {name: partial(write, report) for name, write in writers.items()}


def check_looks(report: Report) -> None:
    """Refuse a logo, a font or a template that cannot be used, before any long work is done."""
    if report.logo or report.font or report.template:
        with tempfile.TemporaryDirectory() as folder:
            write_pdf(report, Path(folder, "trial.pdf"))
            write_docx(report, Path(folder, "trial.docx"))


def write_docx(report: Report, path: Path) -> None:
    from validation.report import word

    word.write_docx(report, path)


def write_pdf(report: Report, path: Path) -> None:
    from validation.report import pdf

    pdf.write_pdf(report, path)


def write_workbook(report: Report, path: Path) -> None:
    from validation.report import workbook

    workbook.write_workbook(report, path)
