"""Writing an Excel workbook so that a full disk gives one message."""

import io
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from lxml.etree import SerialisationError
from openpyxl import Workbook

from validation.files.disk import atomic


@contextmanager
def new_workbook(path: Path, *, write_only: bool = False) -> Iterator[Workbook]:
    """Yield an empty workbook, which is saved as `path` if the block succeeds."""
    with atomic(path) as temporary:
        book, stream = Workbook(write_only=write_only), io.BytesIO()
        try:
            yield book
            book.save(stream)
        except SerialisationError as error:  # openpyxl passes each sheet through a temporary file.
            for sheet in book.worksheets if write_only else ():
                _abandon(sheet)
            raise OSError(0, "the folder for temporary files has no room") from error
        temporary.write_bytes(stream.getvalue())


def _abandon(sheet: Any) -> None:
    """Close a sheet's open streams, each of which would print a traceback when Python collects it."""
    for stream in (sheet._rows, sheet._writer):
        with suppress(SerialisationError):
            if stream is not None:
                stream.close()
