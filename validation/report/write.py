"""A report's two documents, as `validation.runs.publish` takes them."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from validation.report.blocks import Report
from validation.report.pdf import write_pdf
from validation.report.workbook import write_workbook

__all__ = ["documents", "write_pdf", "write_workbook"]


def documents(report: Report) -> dict[str, Callable[[Path], None]]:
    """The writers of report.pdf and workbook.xlsx, by file name."""
    return {"report.pdf": partial(write_pdf, report), "workbook.xlsx": partial(write_workbook, report)}
