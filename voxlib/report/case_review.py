"""The review of a case's exhibits: what `voxlib case review` prints, and its sheet."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from validation.report.blocks import Block, Bullets, PageBreak, Report, Text
from voxlib.population.reasons import Reason
from voxlib.population.summary import RecordingSummary
from voxlib.recordings.model import Band
from voxlib.report.custody import alterations
from voxlib.report.reasons import words_for

_INTRODUCTION = (
    "Each exhibit was measured exactly as the case will measure it, so the report will flag the same vowels. "
    "Nothing was compared, and there is no likelihood ratio here."
)
_EXHIBIT = (
    "{label}: {name} is measured in the {band} band, with a pitch range of {floor:g} to {ceiling:g} Hz. "
    "Vowels measured: {measured}. Flagged: {flagged}."
)
_REFUSED = (
    "As the case stands, {name} will get no likelihood ratio. {reason} Review the case again afterwards."
)


@dataclass(frozen=True)
class ReviewedExhibit:
    #: As in the report, such as Q or K2.
    label: str
    summary: RecordingSummary
    #: The band in which the case measures it.
    band: Band
    #: A row per marked vowel.
    tokens: pd.DataFrame
    #: The floor and the ceiling in Hz within which its pitch was tracked.
    pitch_range: tuple[float, float]
    pages: Sequence[Block]

    def __str__(self) -> str:
        return _EXHIBIT.format(
            label=self.label,
            name=self.summary.name,
            band=self.band.name,
            floor=self.pitch_range[0],
            ceiling=self.pitch_range[1],
            measured=(self.tokens["excluded"] == "").sum(),
            flagged=(self.tokens["flags"] != "").sum(),
        )


@dataclass(frozen=True)
class CaseReview:
    """The result of `review_case`. It has `lines` for a terminal.

    Attributes:
        folder: where review.pdf and tokens.csv were written.
        exhibits: each with its `label`, its `band`, its `pitch_range` in Hz and its `tokens`.
        tokens: a row per marked vowel, as in tokens.csv. The column `exhibit` holds the report's label.
        refusals: each questioned recording that is already known to be unsuitable, with the reason.
    """

    folder: Path
    exhibits: Sequence[ReviewedExhibit]
    tokens: pd.DataFrame
    refusals: Sequence[tuple[RecordingSummary, Reason]]

    @property
    def lines(self) -> list[str]:
        refused = (_REFUSED.format(name=one.name, reason=words_for(why)) for one, why in self.refusals)
        return [*map(str, self.exhibits), *alterations(one.summary for one in self.exhibits), *refused]


def review_sheet(review: CaseReview, reference: str) -> Report:
    return Report("Measurements to review", list(_blocks(review)), footer=reference)


def _blocks(review: CaseReview) -> Iterator[Block]:
    yield Text(_INTRODUCTION)
    yield Bullets(review.lines)
    for number, exhibit in enumerate(review.exhibits):
        if number:
            yield PageBreak()
        yield from exhibit.pages
