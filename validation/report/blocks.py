"""What a report says, apart from how it is drawn. One `Report` becomes the PDF, the DOCX and the workbook.

All text is plain text: nothing in it is read as markup or as a formula.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Literal

import pandas as pd

from validation.charts import Chart

#: The name of the sheet on which a workbook opens.
SUMMARY = "Summary"


@dataclass(frozen=True)
class Heading:
    text: str
    level: Literal[1, 2] = 1


@dataclass(frozen=True)
class Text:
    """A paragraph. A `finding` is boxed and large; a `note` is small."""

    text: str
    style: Literal["body", "finding", "note"] = "body"


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]


@dataclass(frozen=True)
class Facts:
    """Names and values in two columns. They also fill the workbook's summary, numbers as numbers."""

    rows: Mapping[str, str | float | int | None]


@dataclass(frozen=True)
class Table:
    """The PDF and the DOCX print the first `pdf_rows` rows, and say if there are more.

    With `pdf_rows=0` the table is in the workbook only, and always has a sheet of its own.
    """

    title: str
    frame: pd.DataFrame
    caption: str = ""
    pdf_rows: int = 60
    #: The name of a CSV beside the workbook that holds all rows. A long table then points there.
    csv: str = ""

    @property
    def printed_caption(self) -> str:
        if len(self.frame) <= self.pdf_rows:
            return self.caption
        home = self.csv or "the workbook"
        more = f"The first {self.pdf_rows:,} of {len(self.frame):,} rows; see {home} for all."
        return f"{self.caption} {more}".strip()


@dataclass(frozen=True)
class Charts:
    """One chart across the page, or several in rows of two, above one caption."""

    charts: Sequence[Chart]
    caption: str = ""


@dataclass(frozen=True)
class Picture:
    """A PNG image across the page, for what is no chart, such as a spectrogram. Not in the workbook."""

    #: The image, or a function that draws it when a document is written.
    png: bytes | Callable[[], bytes]
    caption: str = ""


@dataclass(frozen=True)
class Signatures:
    """For each role, a name (empty if not yet known) and lines for a signature and a date.

    They stay on one page with the text that stands between them and the heading above.
    """

    roles: Mapping[str, str]


@dataclass(frozen=True)
class PageBreak:
    pass


@dataclass(frozen=True)
class Contents:
    """A list of all the report's main headings, with their pages."""

    title: str


@dataclass(frozen=True)
class Sheet:
    """What follows, up to the next `Sheet`, shares the workbook's sheet of this name.

    In a report without any, the words fill a summary, and each table and chart has its own sheet.
    """

    name: str
    #: What the workbook's index says of it.
    about: str = ""
    #: If not, what follows is in the workbook only.
    printed: bool = True


Block = (
    Heading | Text | Bullets | Facts | Table | Charts | Picture | Signatures | PageBreak | Contents | Sheet
)


@dataclass(frozen=True)
class Report:
    title: str
    blocks: Sequence[Block] = field(default_factory=tuple)
    #: Printed on every page and at the top of the summary sheet, such as "The voices are synthetic".
    banner: str = ""
    #: Printed in every page's footer, such as the case reference.
    footer: str = ""
    laboratory: str = ""
    logo: Path | None = None
    #: A TrueType font for the characters that the PDF's own font lacks.
    font: Path | None = None
    #: A Word document or template on which the DOCX is written.
    template: Path | None = None
    #: The size, against the usual one, of the text and the tables before the first `PageBreak`.
    first_page_scale: float = 1.0

    def printed(self) -> Iterator[tuple[Block, int]]:
        """The blocks that go on paper. Each comes with its number as a table or a figure, or with 0."""
        printing, tables, figures = True, count(1), count(1)
        for block in self.blocks:
            if isinstance(block, Sheet):
                printing = block.printed
            elif printing and isinstance(block, Table):
                if block.pdf_rows:
                    yield block, next(tables)
            elif printing:
                yield block, next(figures) if isinstance(block, Charts | Picture) and block.caption else 0
