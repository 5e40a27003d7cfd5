"""An assessment in plain words, tables and plots."""

import math
from collections.abc import Mapping
from dataclasses import astuple
from gettext import gettext as _

import numpy as np
import pandas as pd

from validation import plots
from validation.arrays import Floats, by_class
from validation.assessment import Assessment
from validation.charts import Chart
from validation.metrics import Hull, Metrics
from validation.performance import Performance
from validation.reasons import NoInterval
from validation.report.blocks import Block, Charts, Facts, Heading, Table, Text

_MEASURES = {
    "cllr": "Cllr",
    "cllr_min": "Cllr_min",
    "calibration_loss": "Calibration loss",
    "eer": "Equal error rate",
    "misleading_same": "Same-speaker trials with LR below 1",
    "misleading_different": "Different-speaker trials with LR above 1",
}
_HEADINGS = {
    "system": "System",
    "same_trials": "Same",
    "different_trials": "Different",
    "trials_without_lr": "No LR",
    "cllr": "Cllr",
    "cllr_min": "Cllr_min",
    "eer": "EER",
    "misleading_same": "Misled, same",
    "misleading_different": "Misled, different",
    "ci95_half_width": "95% ±",
}


def _judgement(one: Performance, measured: Metrics) -> str:
    if one.informative:
        return _("On these trials the likelihood ratios are informative.")
    if isinstance(one.metric_intervals, NoInterval) and not one.at_chance:
        return _(
            "The likelihood ratios did better than giving no answer, but these trials cannot show that this "
            "is more than chance, because {reason}."
        ).format(reason=_(one.metric_intervals))
    if measured.cllr < 1:
        return _("These trials do not show that the likelihood ratios are better than giving no answer.")
    if measured.cllr_min < 0.8:
        return _(
            "These likelihood ratios are no better than giving no answer, and should not be used. They do "
            "tell speakers apart, but need calibrating."
        )
    return _("These likelihood ratios are no better than giving no answer, and should not be used.")


def _ends(intervals: tuple[Metrics, Metrics]) -> tuple[Floats, Floats]:
    """The ends of the intervals, Cllr's first, rounded outwards to three decimal places."""
    low, high = (1000 * np.array(astuple(end)) for end in intervals)
    return np.floor(low) / 1000, np.ceil(high) / 1000


def _cost(one: Performance, measured: Metrics) -> str:
    if math.isinf(measured.cllr):
        return _("Their cost, Cllr, is infinite, where 0 is perfect and 1 is the cost of giving no answer.")
    if isinstance(one.metric_intervals, NoInterval):
        return _(
            "Their cost, Cllr, is {cllr:.3f}, where 0 is perfect and 1 is the cost of giving no answer."
        ).format(cllr=measured.cllr)
    low, high = _ends(one.metric_intervals)
    return _(
        "Their cost, Cllr, is {cllr:.3f} (95% interval {low:.3f} to {high:.3f}), where 0 is perfect and 1 is "
        "the cost of giving no answer."
    ).format(cllr=measured.cllr, low=low[0], high=high[0])


def _errors(one: Performance, measured: Metrics) -> str:
    same, different = int(one.same.sum()), int((~one.same).sum())
    return _(
        "The LR pointed the wrong way in {wrong_same:,} of {same:,} same-speaker trials ({same_rate:.1%}) "
        "and in {wrong_different:,} of {different:,} different-speaker trials ({different_rate:.1%})."
    ).format(
        wrong_same=round(measured.misleading_same * same),
        same=same,
        same_rate=measured.misleading_same,
        wrong_different=round(measured.misleading_different * different),
        different=different,
        different_rate=measured.misleading_different,
    )


def verdict_blocks(assessment: Assessment) -> list[Block]:
    """What a reader needs first, about the reported system."""
    system, one = assessment.reported, assessment.systems[assessment.reported]
    measured = one.metrics
    if measured is None:
        lack = _(
            "The validity of the system '{system}' could not be measured: it needs likelihood ratios for "
            "both same-speaker and different-speaker trials."
        )
        return [Text(lack.format(system=system), "finding")]
    sentences = [_errors(one, measured)]
    if one.without_lr:
        unscored = _("Another {count:,} trials got no LR and are not counted.")
        sentences.append(unscored.format(count=one.without_lr))
    return [
        Text(f"{_judgement(one, measured)} {_cost(one, measured)}", "finding"),
        Text(" ".join([*sentences, _precision(one)])),
        Facts(
            {
                "System assessed": system,
                "Cllr": measured.cllr if math.isfinite(measured.cllr) else _("infinite"),
                "Cllr_min": measured.cllr_min,
                "Equal error rate": measured.eer,
                "95% half-width (log10 LR)": one.interval.half_width or "none",
            }
        ),
    ]


def _precision(one: Performance) -> str:
    if (half_width := one.interval.half_width) is None:
        return _("There is no 95% interval for an LR: {reason}.").format(reason=_(one.interval.reason))
    if one.unbounded is None:
        sentence = _("An LR varies between recordings: its 95% interval is ±{half_width:.2f} in log10 LR.")
    else:
        sentence = _(
            "An LR varies between recordings: its 95% interval is ±{half_width:.2f} in log10 LR before "
            "bounding."
        )
    return sentence.format(half_width=half_width)


def assessment_blocks(assessment: Assessment, *, case: Mapping[str, float] | None = None) -> list[Block]:
    """The results with every plot. `case` maps systems to a case's log10 LRs, to mark them."""
    reported, case = assessment.reported, case or {}
    caption = (
        "Same, Different and No LR count trials. Cllr is the mean cost of the LRs; lower is better. Cllr_min "
        "is what the best recalibration would leave of it. EER is the error rate at which misses equal false "
        "alarms. Misled is the proportion of LRs on the wrong side of 1. 95% ± is in log10 LR."
    )
    blocks: list[Block] = [
        Heading("Validity", 2),
        Table("Systems", assessment.summary[list(_HEADINGS)].rename(columns=_HEADINGS), caption),
    ]
    measured = {name: one for name, one in assessment.systems.items() if one.metrics}
    lacking: dict[str, list[str]] = {}
    for name, one in measured.items():
        if one.interval.reason and name != reported:
            lacking.setdefault(one.interval.reason, []).append(name)
    lack = _("No 95% interval for {systems}: {reason}.")
    blocks += [
        Text(lack.format(systems=", ".join(names), reason=_(why)), "note") for why, names in lacking.items()
    ]
    if reported in measured:
        blocks += _validity(reported, measured[reported], case)
        blocks += _precision_blocks(measured[reported], case.get(reported))
        blocks += _durations(measured[reported])
    if others := [_tippett(name, one, case) for name, one in measured.items() if name != reported]:
        hulls = {name: _hull(one) for name, one in measured.items()}
        blocks += [
            Heading("The other systems", 2),
            Charts(others, "Read these as the Tippett plot above."),
            Charts([plots.det(hulls)], "Every system's errors. The nearer the lower left, the better."),
        ]
    return blocks


def _hull(one: Performance) -> Hull:
    return Hull.of_sorted(*by_class(one.log10_lr, one.same))


def _tippett(system: str, one: Performance, case: Mapping[str, float]) -> Chart:
    return plots.tippett(
        one.log10_lr,
        one.same,
        half_width=one.interval.half_width,
        case=case.get(system),
        unbounded=one.unbounded,
        title=_("Tippett plot: {system}").format(system=system),
    )


def _validity(system: str, one: Performance, case: Mapping[str, float]) -> list[Block]:
    assert one.metrics
    intervals = one.metric_intervals
    table = pd.DataFrame({"Measure": _MEASURES.values(), "Value": astuple(one.metrics)})
    if isinstance(intervals, NoInterval):
        note = _(
            "For the system '{system}'. Rates are proportions. These figures have no intervals: {reason}."
        ).format(system=system, reason=_(intervals))
    else:
        table[_("95% from")], table[_("95% to")] = _ends(intervals)
        note = _(
            "For the system '{system}'. Rates are proportions. The intervals count speakers, not trials, "
            "because one speaker's trials are not independent. They allow for errors that so few speakers "
            "may have failed to show. Cllr_min, the calibration loss and the equal error rate have no "
            "interval, because they are fitted to these very trials."
        ).format(system=system)
    reading = [
        _(
            "The rising curve is the proportion of same-speaker trials with an LR at or below each value; "
            "the falling curve, of different-speaker trials at or above it. The further apart they lie, the "
            "better. Where they pass 0, their heights are the rates of misleading evidence."
        )
    ]
    if one.interval.half_width:
        reading.append(_("The shading is the variation between recordings (95% interval)."))
    if one.unbounded is not None:
        reading.append(_("An upright end holds the LRs that are at a bound."))
    blocks: list[Block] = [
        Table(_("Measures of validity"), table, note),
        Charts([_tippett(system, one, case)], " ".join(reading)),
    ]
    charts = [
        plots.det({system: _hull(one)}),
        plots.cross_entropy(one.log10_lr, one.same),
        plots.calibration(one.log10_lr, one.same),
    ]
    caption = (
        "Detection error trade-off: the two kinds of error at every threshold. Cross-entropy: the LRs help "
        "at those prior odds where their curve lies below that of LR = 1. Calibration: LRs that mean what "
        "they say lie near the diagonal."
    )
    if one.speakers is None:
        return [*blocks, Charts(charts, caption)]
    costs = plots.speaker_costs(one.log10_lr, one.same, *one.speakers)
    caption += " " + _("Hardest speakers: a cost above 1 means that a speaker's LRs misled on balance.")
    return [
        *blocks,
        Charts([*charts, plots.per_speaker(costs)], caption),
        Table("Speakers", costs, pdf_rows=0),
    ]


def _precision_blocks(one: Performance, case: float | None) -> list[Block]:
    interval, local = one.interval, one.local
    blocks: list[Block] = [Heading("Precision", 2)]
    if interval.half_width is None:
        return [*blocks, Text(_precision(one))]
    method = _(
        "This parametric interval pools the variance within {groups:,} groups of repeated comparisons "
        "(standard deviation {sd:.2f}, {degrees:,} degrees of freedom). It assumes the same normal scatter "
        "at every LR."
    ).format(groups=interval.groups, sd=interval.pooled_sd, degrees=interval.degrees_of_freedom)
    blocks.append(Text(f"{_precision(one)} {method}"))
    if local.reason:
        lack = _("There is no non-parametric interval: {reason}.")
        return [*blocks, Text(lack.format(reason=_(local.reason)))]
    # A bounded LR is not on the scale of the unbounded repeats, so a case at the bound has no place there.
    if case is not None and (one.unbounded is None or one.log10_lr.min() < case < one.log10_lr.max()):
        near = local.at(case)
        if near.half_width:
            text = _("At this case's LR, the non-parametric interval is ±{half_width:.2f}.")
            blocks.append(Text(text.format(half_width=near.half_width)))
        else:
            text = _("At this case's LR, the non-parametric interval does not exist: {reason}.")
            blocks.append(Text(text.format(reason=_(near.reason))))
    caption = (
        "How far repeated different-speaker LRs lie from their mean. The non-parametric line follows the "
        "scatter at each LR. Where it gives zero or less there is no interval, and it is not drawn."
    )
    return [*blocks, Charts([plots.precision(local, interval.half_width)], caption)]


def _durations(one: Performance) -> list[Block]:
    parts = one.by_duration()
    if len(parts) < 2:
        return []
    rows = [
        {
            "Seconds": _span(part.trials["questioned_duration"]),
            "Same": int(part.same.sum()),
            "Different": int((~part.same).sum()),
            **{_HEADINGS[key]: getattr(part.metrics, key, math.nan) for key in ("cllr", "cllr_min", "eer")},
            "95% ±": part.interval.half_width or math.nan,
        }
        for part in parts
    ]
    caption = "By the amount of questioned speech. A figure is missing where the trials cannot give it."
    return [Heading("Duration", 2), Table("Results by duration", pd.DataFrame(rows), caption)]


def _span(seconds: pd.Series) -> str:
    if seconds.isna().all():
        return _("not given")
    low, high = f"{seconds.min():g}", f"{seconds.max():g}"
    return low if low == high else _("{low} to {high}").format(low=low, high=high)
