"""The report of a case: page one, the main report, the contents, and the technical annex."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from gettext import gettext as _
from itertools import count

from validation.report.blocks import (
    SUMMARY,
    Block,
    Bullets,
    Contents,
    Facts,
    Heading,
    PageBreak,
    Report,
    Sheet,
    Text,
)
from voxlib.casework.case_file import CaseDetails
from voxlib.casework.exhibits import Exhibit
from voxlib.report.annex import annex
from voxlib.report.comparison import Comparison
from voxlib.report.front import front_page, limitation_blocks
from voxlib.report.labels import named
from voxlib.report.limitations import altered, limitations
from voxlib.report.main_report import main_report
from voxlib.report.references import cited_in
from voxlib.report.validation import SYNTHETIC
from voxlib.synthetic.recordings import NOTE

#: Page one has every alteration of the sound and this many of the gravest other limitations, or it runs on.
_FEWEST_LIMITATIONS = 3
#: The sizes at which a crowded page one is tried. The last makes its type 7.7 points.
_SMALLER = (0.93, 0.86)


def empty_report(details: CaseDetails) -> Report:
    """A report with the laboratory's title and looks, and nothing in it yet."""
    laboratory = details.laboratory
    return Report(
        laboratory.title,
        footer=details.reference,
        laboratory=laboratory.name,
        logo=laboratory.logo,
        font=laboratory.font,
        template=laboratory.template,
    )


def case_report(comparison: Comparison, details: CaseDetails, exhibits: Sequence[Exhibit]) -> Report:
    noted = any(note.text == NOTE for one in exhibits for note in one.marks.notes)
    report = replace(empty_report(details), banner=SYNTHETIC if comparison.synthetic or noted else "")
    report, further = _page_one(report, comparison, details, exhibits)
    main = list(main_report(comparison, details, exhibits, further))
    technical = list(annex(comparison, exhibits))
    works = cited_in(block.text for block in (*main, *technical) if isinstance(block, Text))
    main_sheet = Sheet(_("Main report"), _("The main report after page one, and the references."))
    blocks = [
        Sheet(SUMMARY, _("Page one: the recordings, the conclusion and its limitations.")),
        *report.blocks,
        *_numbers(comparison),
        main_sheet,
        *_numbered(main, "{number}. {text}"),
        PageBreak(),
        Contents(_("Contents")),
        Text(
            _(
                "The numbered sections are the main report. The annex is for another expert who checks it. "
                "The file workbook.xlsx holds every table in full, and the values behind every chart."
            ),
            "note",
        ),
        PageBreak(),
        *_numbered(technical, _("Annex {number}. {text}")),
        main_sheet,
        Heading(_("References")),
        Bullets(works),
    ]
    return replace(report, blocks=blocks)


def _page_one(
    report: Report, comparison: Comparison, details: CaseDetails, exhibits: Sequence[Exhibit]
) -> tuple[Report, list[str]]:
    """The report with only its first page, and the limitations for which that page has no room."""
    from validation.report.pdf import count_pages

    opening, found = list(front_page(comparison, details, exhibits)), limitations(comparison, advice=False)
    weighed, fewest = any(comparison.statements), len(altered(comparison)) + _FEWEST_LIMITATIONS

    def page(shown: int, scale: float) -> Report:
        ending = limitation_blocks(found[:shown], len(found[shown:]), weighed=weighed)
        return replace(report, blocks=[*opening, *ending, PageBreak()], first_page_scale=scale)

    if count_pages(whole := page(len(found), 1.0)) == 1:
        return whole, []
    for scale in _SMALLER:
        if count_pages(page(len(found), scale)) == 1:
            return page(len(found), scale), []
        if count_pages(page(shown := fewest, scale)) == 1:
            while count_pages(page(shown + 1, scale)) == 1:
                shown += 1
            return page(shown, scale), found[shown:]
    return replace(whole, blocks=whole.blocks[:-1]), []


def _numbers(comparison: Comparison) -> Iterator[Block]:
    """For the workbook's summary, where a formula or a script can use them."""
    several = len(comparison.findings) > 1
    name = _("log10 LR of {label}") if several else _("log10 LR")
    if values := {
        name.format(label=label): one.log10_lr
        for label, one in named(comparison).items()
        if one.log10_lr is not None
    }:
        yield from (Sheet(SUMMARY, printed=False), Heading(_("The result as a number"), 2), Facts(values))


def _numbered(blocks: Iterable[Block], pattern: str) -> Iterator[Block]:
    numbers = count(1)
    for block in blocks:
        if isinstance(block, Heading) and block.level == 1:
            block = Heading(pattern.format(number=next(numbers), text=block.text))
        yield block
