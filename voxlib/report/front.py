"""Page one of a case's report, for a reader who is no scientist."""

from collections.abc import Iterator, Sequence
from datetime import date
from gettext import gettext as _
from gettext import ngettext

import pandas as pd

from validation.report.blocks import Block, Bullets, Facts, Heading, Table, Text
from validation.report.statement import Statement, frequency_sentence, round_lr
from validation.weighing import FUSED
from voxlib.casework.case_file import CaseDetails, Propositions
from voxlib.casework.exhibits import Exhibit
from voxlib.report.comparison import Comparison, Finding
from voxlib.report.conditions import matched_words
from voxlib.report.labels import described, named

#: Up to this many recordings of a side each have their own line. The main report lists them all.
_MOST_LINES = 6


def front_page(comparison: Comparison, details: CaseDetails, exhibits: Sequence[Exhibit]) -> Iterator[Block]:
    """All of page one but the limitations."""
    yield _particulars(comparison, details, exhibits)
    several, weighed = len(comparison.findings) > 1, any(comparison.statements)
    if comparison.population and not (several and weighed):  # Otherwise they stand in the conclusion's box.
        yield Heading(_("The two propositions"), 2)
        yield Bullets(_propositions(details))
    yield Heading(_("The conclusion") if comparison.population else _("What this report is"), 2)
    yield from conclusion(comparison, details)
    if weighed:
        yield from _strengths(comparison) if several else _strength(comparison)
    for label, finding in named(comparison).items():
        if finding.unsuitable:
            yield Text(f"{label}: {finding.unsuitable}" if several else finding.unsuitable)
    if weighed:
        caution = next(filter(None, comparison.statements)).caution
        usual = _("The findings are measurements of the voices. They identify no one and exclude no one.")
        yield Text(f"{details.laboratory.explanation or usual} {caution}")
        yield from _matched(comparison)


def limitation_blocks(shown: Sequence[str], further: int, *, weighed: bool) -> Iterator[Block]:
    """The end of page one. `further` counts the limitations for which it has no room."""
    always = _(
        "The result holds only if the population is the relevant one, and does not cover disguise, close "
        "relatives or imitation by a machine."
    )
    more = ngettext(
        "One more limitation of this case is stated in the section “Limitations”.",
        "Another {count} limitations of this case are stated in the section “Limitations”.",
        further,
    )
    if items := [*shown, *([always] if weighed else []), *([more.format(count=further)] if further else [])]:
        yield Heading(_("The main limitations"), 2)
        yield Bullets(items)


def _particulars(comparison: Comparison, details: CaseDetails, exhibits: Sequence[Exhibit]) -> Facts:
    today, questioned = date.today().isoformat(), len(comparison.findings)
    facts = {
        _("Reference and date") if details.reference else _("Date"): (
            f"{details.reference}, {today}" if details.reference else today
        ),
        _("Examiner"): details.examiner,
        _("Questioned speech"): _side(exhibits[:questioned]),
        _("Known speech"): _side(exhibits[questioned:]),
        _("Relevant population"): details.relevance,
        _("The question"): details.question if comparison.population else "",
    }
    return Facts({name: value for name, value in facts.items() if value})


def _side(exhibits: Sequence[Exhibit]) -> str:
    lines = [f"{one.label}: {described(one)}" for one in exhibits]
    if len(lines) > _MOST_LINES:
        rest = _("The section “The recordings” lists all {count}.").format(count=len(lines))
        lines = [*lines[: _MOST_LINES - 1], rest]
    return "\n".join(lines)


def _propositions(details: CaseDetails) -> list[str]:
    return [
        _("Same-speaker proposition: {text}").format(text=details.propositions.same),
        _("Different-speaker proposition: {text}").format(text=details.propositions.different),
    ]


def conclusion(comparison: Comparison, details: CaseDetails) -> Iterator[Block]:
    """The box that page one holds, and that stands again above the signatures."""
    findings = comparison.findings
    if not comparison.population and not all(finding.unsuitable for finding in findings):
        text = _(
            "This report describes the recordings and draws no conclusion about who is speaking. No "
            "population of other speakers was given, so it is not known how common any likeness or "
            "difference shown here is, and there is no likelihood ratio."
        )
    elif not any(comparison.statements):
        text = _(
            "The material is unsuitable for comparison, and no likelihood ratio is given. This supports "
            "neither proposition: it suggests neither one speaker nor two."
        )
    elif len(findings) > 1:
        text = "\n".join([*_each(comparison), *_propositions(details)])
    else:
        own = details.propositions
        statement = comparison.statement(findings[0], None if own == Propositions() else own)
        assert statement
        text = " ".join(filter(None, [statement.finding, statement.belief]))
    yield Text(text, "finding")


def _each(comparison: Comparison) -> Iterator[str]:
    """A sentence for each result. Recordings with the same result share one."""
    alike: dict[tuple[str, str] | None, list[str]] = {}
    for label, said in zip(named(comparison), comparison.statements, strict=True):
        alike.setdefault((said.lr, said.verbal) if said else None, []).append(label)
    for result, labels in alike.items():
        if result:
            sentence = _("For {labels}, the likelihood ratio is {lr}: the findings give {support}.")
            yield sentence.format(labels=", ".join(labels), lr=result[0], support=result[1])
        else:
            yield _(
                "For {labels}, the material is unsuitable for comparison. This supports neither proposition."
            ).format(labels=", ".join(labels))


def _strength(comparison: Comparison) -> Iterator[Block]:
    (finding,), (statement,) = comparison.findings, comparison.statements
    assert statement and finding.validation
    tested = _("The method was tested (validated) on {count} other speakers.")
    often = frequency_sentence(statement, finding.validation.assessment.systems[FUSED])
    yield Text(f"{tested.format(count=finding.validation.speakers)} {often}".strip())
    yield Text(" ".join(filter(None, [statement.limits, statement.precision])))


def _strengths(comparison: Comparison) -> Iterator[Block]:
    rows = [
        _row(label, finding, said, comparison)
        for (label, finding), said in zip(named(comparison).items(), comparison.statements, strict=True)
        if said
    ]
    caption = _(
        "A ratio of 10 means that the findings are 10 times as probable if the same-speaker proposition is "
        "true as if the other is, and 1/10 the reverse. The data cannot support a ratio beyond the bounds, "
        "so none is reported. The pairs are those of other speakers on which the method was tested. "
        "The ratios must not be multiplied, since they share the known speech."
    )
    intervals = [said.interval for said in comparison.statements if said and said.interval]
    if any(low < 0 < high for low, high in intervals):
        caption += " " + _("Where an interval includes 1, other recordings might point the other way.")
    yield Table(_("A result for each questioned recording"), pd.DataFrame(rows), caption, pdf_rows=len(rows))


def _row(label: str, finding: Finding, said: Statement, comparison: Comparison) -> dict[str, str | None]:
    assert finding.validation
    lower, upper = (round_lr(end, bounds=finding.bounds, scale=comparison.scale) for end in finding.bounds)
    same = different = None
    if said.rounded_log10_lr:
        often = finding.validation.assessment.systems[FUSED].as_strong(said.rounded_log10_lr)
        share = _("{count:,} of {total:,}")
        same = share.format(count=often.same, total=often.same_total)
        different = share.format(count=often.different, total=often.different_total)
    return {
        _("Recording"): label,
        _("Likelihood ratio"): said.lr,
        _("Bounds"): _("{lower} and {upper}").format(lower=lower, upper=upper),
        _("Variation between recordings (95%)"): interval_of(said),
        _("Same-speaker pairs with this ratio or a stronger one"): same,
        _("Different-speaker pairs with this ratio or a stronger one"): different,
    }


def interval_of(statement: Statement) -> str:
    """The 95% interval for a table's cell, rounded as in the statement's own words."""
    if statement.ends:
        return _("{low} to {high}").format(low=statement.ends[0], high=statement.ends[1])
    return _("none (at the bound)") if statement.at_bound else _("none")


def _matched(comparison: Comparison) -> Iterator[Block]:
    yield Heading(_("What was and was not matched"), 2)
    yield Text(" ".join(matched_words(*(one for one in comparison.findings if one.log10_lr is not None))))
