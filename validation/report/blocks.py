"""What a report says, apart from how it is drawn. One `Report` becomes both the PDF and the workbook.

All text is plain text: nothing in it is read as markup or as a formula.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import pandas as pd

from validation.charts import Chart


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
    """A table with a sheet of its own. The PDF prints the first `pdf_rows` rows and says if there are more.

    With `pdf_rows=0` the table is in the workbook only.
    """

    title: str
    frame: pd.DataFrame
    caption: str = ""
    pdf_rows: int = 60
    #: The name of a CSV beside the workbook that holds all rows. A long table then points there.
    csv: str = ""


@dataclass(frozen=True)
class Charts:
    """One chart across the page, or several in rows of two, above one caption."""

    charts: Sequence[Chart]
    caption: str = ""


@dataclass(frozen=True)
class Picture:
    """A PNG image across the page, for what is no chart, such as a spectrogram. In the PDF only."""

    #: The image, or a function that draws it when the PDF is written.
    png: bytes | Callable[[], bytes]
    caption: str = ""


@dataclass(frozen=True)
class Signatures:
    """For each role, a name (empty if not yet known) and lines for a signature and a date."""

    roles: Mapping[str, str]


@dataclass(frozen=True)
class PageBreak:
    pass


Block = Heading | Text | Bullets | Facts | Table | Charts | Picture | Signatures | PageBreak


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
