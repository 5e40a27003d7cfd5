"""What a report says about each system. The more a system counts, the more room it gets."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from gettext import gettext as _
from pathlib import Path

import numpy as np
import pandas as pd

from validation.charts import Chart, Series
from validation.report.blocks import Block, Charts, Heading, Sheet, Table, Text
from voxlib.population.model import PopulationModel
from voxlib.report.comparison import Comparison, Finding
from voxlib.report.labels import by_validation, named
from voxlib.report.lists import listed
from voxlib.report.network import network_blocks
from voxlib.report.results import system_lr
from voxlib.report.shares import shares, statistic_differences
from voxlib.systems.distances import DistanceSystem
from voxlib.systems.protocol import System
from voxlib.systems.statistics import StatisticsSystem
from voxlib.systems.vowel_tokens import VowelTokenSystem

#: From this share a system is described and plotted in the main report. The largest always is.
_MAJOR = 0.2
#: Below this share, a report on several questioned recordings leaves a system's diagrams to the workbook.
_MINOR = 0.05
_BINS = 24


def rests_on(system: System) -> str:
    """What the system's LR rests on, for a reader who is no scientist."""
    if system.needs_network:
        return _("A speaker network's description of the voice, from all of the speech.")
    return {
        "pitch": _("A few figures for each recording on the height of the voice and on its quality."),
        "phonemes": _("How closely short moments of the same marked vowels resemble each other."),
        "stationary": _("How closely the steady, voiced stretches of the speech resemble each other."),
        "dual-target": _("The resonances of the mouth and throat at the start and end of each marked vowel."),
        "trajectory": _("How the resonances of the mouth and throat move through each marked vowel."),
        "long-term-formants": _("The average and spread of the resonances over all vowel-like speech."),
        "gmm-ubm": _("The spectrum of the speech from moment to moment, against a model of the population."),
    }.get(system.name, system.summary)


def main_blocks(comparison: Comparison) -> Iterator[Block]:
    """For the main report: each system's share and LR, and the case among the scores of the major ones."""
    groups = by_validation(comparison, weighed=True)
    for validation, findings in groups.items():
        if len(groups) > 1:
            yield Heading(_("The findings for {labels}").format(labels=listed(findings)), 2)
        yield _share_table(comparison, validation, findings)
        caption = _(
            "The curves show the scores that this system gave to pairs from the population whose speakers "
            "are known. An upright line shows the score of a questioned recording against the known speech. "
            "A score supports the same speaker where the same-speaker curve is the higher one."
        )
        yield Charts([_among(validation, name, findings) for name in _major(validation)], caption)
    major = dict.fromkeys(name for validation in groups for name in _major(validation))
    for name in major:
        if comparison.selection.systems[name].needs_network:
            yield Heading(_("The speaker network of the system “{name}”").format(name=name), 2)
            yield from _network(comparison, name)


def _major(validation: PopulationModel) -> list[str]:
    ranked = shares(validation)
    return [name for place, (name, share) in enumerate(ranked.items()) if place == 0 or share >= _MAJOR]


def _network(comparison: Comparison, name: str) -> Iterator[Block]:
    settings = comparison.selection.systems[name].settings
    assert isinstance(settings.model, Path) and isinstance(settings.model_sha256, str)
    yield from network_blocks(settings.model, settings.model_sha256)


def _share_table(
    comparison: Comparison, validation: PopulationModel, findings: Mapping[str, Finding]
) -> Table:
    rows = [
        {
            _("System"): name,
            _("Its likelihood ratio rests on"): rests_on(validation.systems[name]),
            **{
                _("Ratio for {label}").format(label=label): system_lr(one, name, comparison.scale)
                for label, one in findings.items()
            },
            _("Share (%)"): round(100 * share),
        }
        for name, share in shares(validation).items()
    ]
    caption = _(
        "A system's share is how much it adds to telling same-speaker from different-speaker pairs in the "
        "validation. The ratios of single systems are not the result, and must not be multiplied. A system "
        "gets a small share if it often points the wrong way, or if it adds little to the others."
    )
    return Table(_("The systems, and how much each counts"), pd.DataFrame(rows), caption)


def _among(validation: PopulationModel, name: str, findings: Mapping[str, Finding]) -> Chart:
    """The case's scores among those of the validation's trials."""
    scores, same = validation.scores[name].to_numpy(), validation.design.same
    own = {label: one.outcomes[name].score for label, one in findings.items()}
    kinds = {_("Same speaker"): scores[same], _("Different speakers"): scores[~same]}
    # The bins span every score, so that none is drawn where it does not lie.
    edges = np.histogram_bin_edges(scores[~np.isnan(scores)], _BINS)
    steps = [
        Series(kind, edges.repeat(2), np.r_[0, (100 * counts / max(counts.sum(), 1)).repeat(2), 0])
        for kind, values in kinds.items()
        for counts in [np.histogram(values[~np.isnan(values)], edges)[0]]
    ]
    lines: list[Series] = []
    top = max(float(np.max(one.y)) for one in steps)
    for style, (label, score) in enumerate(own.items(), len(steps) + 1):
        lines.append(Series("", [score], kind="vline", style=style))
        lines.append(Series(label, [score], [1.1 * top], "marker", style=style))
    title = _("The case among the population's scores: {name}").format(name=name)
    return Chart(title, _("Score (higher means more alike)"), _("Share of the pairs (%)"), [*steps, *lines])


def annex_blocks(comparison: Comparison) -> Iterator[Block]:
    """Each system's method, scores, tables and diagrams. Those that count most come first."""
    groups = by_validation(comparison, weighed=True)
    findings = {label: one for label, one in named(comparison).items() if one.band}
    most = dict.fromkeys((name for one in findings.values() for name in one.features), 0.0)
    for validation in groups:
        most |= {name: max(share, most.get(name, 0.0)) for name, share in shares(validation).items()}
    in_main = {name for validation in groups for name in _major(validation)}
    for name in sorted(most, key=lambda name: -most[name]):
        system, several = comparison.selection.systems[name], len(comparison.findings) > 1
        sheet = Sheet(_("System {name}").format(name=name), system.summary)
        yield sheet
        yield Heading(_("The system “{name}”").format(name=name), 2)
        yield Text(" ".join(filter(None, [system.summary, _scoring(system) if groups else ""])))
        if system.needs_network and groups:
            yield from [_in_main_report()] if name in in_main else _network(comparison, name)
        if several and groups and most[name] < _MINOR:
            yield Text(
                _(
                    "This system counts for little in this case. Its tables and diagrams are on the sheet "
                    "“{sheet}” of the workbook."
                ).format(sheet=sheet.name)
            )
            yield replace(sheet, printed=False)
        plots = [
            _among(validation, name, own)
            for validation, own in groups.items()
            if name in validation.systems and name not in _major(validation)
        ]
        for label, finding in findings.items():
            if name in finding.features:
                blocks = [*_drivers(finding, name, system), *system.explain(*finding.features[name])]
                if several and blocks:
                    yield Heading(_("{name} for {label}").format(name=name, label=label), 2)
                yield from labelled(blocks, label) if several else blocks
        if plots:
            yield Sheet(sheet.name, printed=most[name] >= _MINOR)
            yield Charts(plots, _("The scores of the validation's pairs, and the case's score among them."))


def _in_main_report() -> Text:
    return Text(_("The main report describes this network, and plots the case among its scores."))


def _scoring(system: System) -> str:
    """How its score comes about, where the diagrams could suggest something else."""
    if isinstance(system, StatisticsSystem):
        return _(
            "Its likelihood ratio does not come from the overlap of the histograms. It comes from a few "
            "statistics of each recording, weighed together against the population (Aitken and Lucy, 2004). "
            "Most people's histograms overlap widely, so two that look alike can still differ by more than "
            "one speaker usually does."
        )
    if isinstance(system, VowelTokenSystem):
        return _(
            "Its likelihood ratio weighs the difference between the two sides, vowel by vowel, against how "
            "these values vary within and between the speakers of the population (Aitken and Lucy, 2004)."
        )
    if isinstance(system, DistanceSystem):
        return _(
            "Its likelihood ratio does not come from the distances or diagrams alone. It comes from how much "
            "closer the two sides are to each other than to the speakers of the population."
        )
    return ""


def _drivers(finding: Finding, name: str, system: System) -> Iterator[Block]:
    """Which of a system's statistics set the two sides apart, and which bring them together."""
    weighed = finding.log10_lr is not None and finding.validation and name in finding.validation.systems
    if not (weighed and isinstance(system, StatisticsSystem) and system.statistic_names):
        return
    table = statistic_differences(finding, name).round().sort_values("same", kind="stable")
    table.insert(0, "statistic", [system.statistic_names[place] for place in table.index])
    headers = {
        "statistic": _("Statistic"),
        "questioned": _("Population below the questioned (%)"),
        "known": _("Population below the known (%)"),
        "same": _("Same-speaker pairs that differ as much (%)"),
        "different": _("Different-speaker pairs that differ as much (%)"),
    }
    caption = _(
        "A difference that few same-speaker pairs reach counts against the same speaker; such rows come "
        "first. Agreement counts for more where both sides are unusual in the population. Each side is "
        "compared with the population in its own conditions, which allows for the channel."
    )
    title = _("What the likelihood ratio of “{name}” rests on").format(name=name)
    yield Table(title, table.rename(columns=headers).reset_index(drop=True), caption)


def labelled(blocks: Iterable[Block], label: str) -> Iterator[Block]:
    """The blocks with the recording's label in the title of each table and chart."""
    for block in blocks:
        if isinstance(block, Table):
            yield replace(block, title=f"{block.title} ({label})")
        elif isinstance(block, Charts):
            yield replace(
                block, charts=[replace(one, title=f"{one.title} ({label})") for one in block.charts]
            )
        else:
            yield block
