"""The pages after page one: what was done, what was found, and who signs. They hold no unbounded value."""

from collections.abc import Iterator, Sequence
from gettext import gettext as _

import pandas as pd

from validation.report.blocks import Block, Bullets, Facts, Heading, Signatures, Table, Text
from validation.weighing import FUSED
from voxlib.casework.case_file import CaseDetails, Worksheet
from voxlib.casework.exhibits import Exhibit
from voxlib.population.model import PopulationModel
from voxlib.report import systems
from voxlib.report.comparison import Comparison
from voxlib.report.conditions import conditions_table
from voxlib.report.front import conclusion
from voxlib.report.labels import by_validation, described, named
from voxlib.report.lists import listed


def main_report(
    comparison: Comparison, details: CaseDetails, exhibits: Sequence[Exhibit], further: Sequence[str]
) -> Iterator[Block]:
    """`further` are the limitations for which page one had no room."""
    weighed = any(comparison.statements)
    yield from _instructions(details)
    yield from _recordings(exhibits)
    yield from _method(comparison)
    yield from _population(comparison, details)
    if weighed:
        yield Heading(_("The findings"))
        yield from _qualifications(comparison)
        yield from systems.main_blocks(comparison)
        yield from _validity(comparison)
    yield from _observations(details, weighed=weighed)
    yield from _limitations(further, weighed=weighed)
    yield from _signatures(comparison, details)


def _instructions(details: CaseDetails) -> Iterator[Block]:
    if details.instructions:
        yield Heading(_("Instructions received"))
        yield Text(details.instructions)
    people = (
        (details.examiner or _("The examiner"), details.qualifications),
        (details.second_examiner or _("The second examiner"), details.second_qualifications),
    )
    if stated := [Text(f"{name}: {text}") for name, text in people if text]:
        yield Heading(_("Qualifications"))
        yield from stated


def _recordings(exhibits: Sequence[Exhibit]) -> Iterator[Block]:
    yield Heading(_("The recordings"))
    yield Text(
        _(
            "A questioned recording (Q) is one whose speaker is in dispute. A known recording (K) is of a "
            "speaker whose identity is not. Only one person's speech may be taken from each. The annex "
            "gives each file's fingerprint (SHA-256), its history and all that was left out of it."
        )
    )
    rows = [
        {
            _("Label"): one.label,
            _("Exhibit"): described(one),
            _("Length (s)"): one.summary.quality.duration,
            _("Speech (s)"): one.summary.quality.net_speech,
            _("Band"): one.summary.quality.band.name,
        }
        for one in exhibits
    ]
    caption = _("The telephone band lacks the lowest and highest sounds of speech, which the wide band has.")
    yield Table(_("The recordings"), pd.DataFrame(rows), caption, pdf_rows=len(rows))


def _method(comparison: Comparison) -> Iterator[Block]:
    yield Heading(_("The method"))
    if any(comparison.statements):
        yield Text(
            _(
                "The likelihood ratio (LR) weighs how alike the voices are against how common such a voice "
                "is in the relevant population (Morrison et al., 2010). Above 1 it supports the same-speaker "
                "proposition, and below 1 the different-speaker proposition."
            )
        )
        yield Text(
            _(
                "Each way of measuring and comparing voices is called a system, and gives a score. The same "
                "systems were run on many pairs of recordings from the population, for which it is known "
                "whether they have one speaker or two. This test is the validation. It shows what a score "
                "is worth, and how the systems' scores are best combined (fused) into one ratio (Morrison, "
                "2013). It also sets the bounds beyond which no ratio is reported (Vergeer et al., 2016)."
            )
        )
    elif comparison.population:
        yield Text(
            _(
                "Before any voices are compared, the recordings and the population are checked for faults "
                "that would make a likelihood ratio misleading. This material did not pass, for the reason "
                "on page one."
            )
        )
    yield Text(
        _(
            "Some measurements and some minimum amounts of speech in this report follow SIVE, the system for "
            "comparing voices of the Lithuanian Institute of Forensic Examination (Salna, 2001). Its "
            "formulas are not published there, so these measurements are called “after SIVE”."
        )
    )
    if any(comparison.statements):
        caption = _("A ratio below 1 takes the words of its inverse, in support of different speakers.")
        yield Table(_("The words for each strength of support"), comparison.scale.table(), caption)


def _population(comparison: Comparison, details: CaseDetails) -> Iterator[Block]:
    if not (population := comparison.population):
        return
    fit, none = details.population_fit, _("The examiner has recorded no reason.")
    size = _("{recordings:,} recordings of {speakers:,} speakers").format(
        recordings=len(population.members), speakers=len({one.speaker for one in population.members})
    )
    yield Heading(_("The population"))
    yield Facts(
        {
            _("Size"): size,
            _("Why it is relevant"): fit.relevance or none,
            _("Why its speaking style fits"): fit.speaking_style or none,
            _("Why its time between sessions fits"): fit.time_between_sessions or none,
        }
    )
    if len(comparison.findings) == 1:
        yield from filter(None, map(conditions_table, comparison.findings))
    elif comparison.validations:
        yield Text(_("The annex sets the conditions of each questioned recording beside the population's."))


def _qualifications(comparison: Comparison) -> Iterator[Block]:
    """With several questioned recordings, page one has no room for these sentences."""
    for label, said in zip(named(comparison), comparison.statements, strict=True):
        if said and (said.belief or said.precision) and len(comparison.findings) > 1:
            yield Text(" ".join(filter(None, [f"{label}:", said.belief, said.precision])))


def _validity(comparison: Comparison) -> Iterator[Block]:
    yield Heading(_("How well the method did in the validation"))
    groups = by_validation(comparison, weighed=True)
    for validation, findings in groups.items():
        if len(groups) > 1:
            yield Heading(_("Under the conditions of {labels}").format(labels=listed(findings)), 2)
        yield Text(_tested(validation))


def _tested(validation: PopulationModel) -> str:
    performance, design = validation.assessment.systems[FUSED], validation.design
    same, lrs = performance.same, performance.log10_lr
    assert performance.metrics
    return _(
        "The method was tested on {speakers} other speakers. Each pair was judged with what the method "
        "had learnt from the rest of them. It pointed the wrong way in {false_same:,} of {different:,} "
        "different-speaker comparisons, and in {false_different:,} of {same:,} same-speaker comparisons "
        "(made with {repeated} of the speakers). Its overall cost, Cllr, was {cllr:.3f}, where 0 is perfect "
        "and 1 is no better than giving no answer (Brümmer and du Preez, 2006)."
    ).format(
        speakers=validation.speakers,
        false_same=(lrs[~same] > 0).sum(),
        different=(~same).sum(),
        false_different=(lrs[same] < 0).sum(),
        same=same.sum(),
        repeated=len(set(design.speakers[0][design.same])),
        cllr=performance.metrics.cllr,
    )


def _observations(details: CaseDetails, *, weighed: bool) -> Iterator[Block]:
    yield Heading(_("The examiner's observations"))
    if weighed:
        yield Text(_("Nothing in this section enters the likelihood ratio."))
    yield _worksheet(details.worksheet)
    if details.opinion:
        yield Heading(_("The examiner's overall opinion"))
        apart = _(
            "This is the examiner's own judgement. It is not part of the likelihood ratio, and the "
            "validation does not test it."
        )
        yield Text(apart if weighed else _("This is the examiner's own judgement. No validation tests it."))
        yield Text(details.opinion)


def _worksheet(worksheet: Worksheet) -> Block:
    rows = [
        (name.replace("_", " ").capitalize(), one.questioned, one.known, one.comment)
        for name, one in worksheet
        if one.questioned or one.known or one.comment
    ]
    if not rows:
        return Text(_("The examiner has recorded no auditory or phonetic-linguistic observations here."))
    table = pd.DataFrame(
        rows, columns=[_("Feature"), _("Questioned speech"), _("Known speech"), _("Comment")]
    )
    caption = _("The examiner's own auditory and phonetic-linguistic observations.")
    return Table(_("Worksheet"), table.loc[:, (table != "").any()], caption)


def _limitations(further: Sequence[str], *, weighed: bool) -> Iterator[Block]:
    general = [
        _("Whether the population is the relevant one is the examiner's judgement, and was not tested."),
        _("Illness, intoxication and strong emotion are covered only if the population holds such speech."),
        _("The validation's pairs share their speakers, so they prove less than their number suggests."),
    ]
    if found := [*further, *(general if weighed else [])]:
        yield Heading(_("Limitations"))
        yield Text(_("These limitations apply as well as those on page one."))
        yield Bullets(found)


def _signatures(comparison: Comparison, details: CaseDetails) -> Iterator[Block]:
    yield Heading(_("Conclusion and signatures"))
    yield from conclusion(comparison, details)
    if details.reference:
        covered = _("The signatures cover this report in the case {reference}, with its technical annex.")
    else:
        covered = _("The signatures cover this report, with its technical annex.")
    if details.laboratory.declaration:
        yield Text(details.laboratory.declaration)
    yield Text(covered.format(reference=details.reference))
    yield Signatures({_("Examiner"): details.examiner, _("Second examiner"): details.second_examiner})
