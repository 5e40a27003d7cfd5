"""The words for the conditions under which a population stands for a case."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import pandas as pd

from validation.report.blocks import Table
from voxlib.casework.evidence import Evidence
from voxlib.population.conditions import MatchedConditions, MatchedSide
from voxlib.population.likeness import TAIL, as_stored, codec_kinds, usual_codecs
from voxlib.population.members import Group
from voxlib.population.model import PopulationModel
from voxlib.population.settings import Settings
from voxlib.population.summary import RecordingSummary
from voxlib.report.lists import listed

#: Each measure's name in the table, and what it says something about.
_MEASURES = {
    "net_speech": ("Net speech (s)", "the amount of speech"),
    "decay": ("Decay in 40 ms (dB)", "the echo of the room"),
    "contrast": ("Contrast (dB)", "the level of the noise"),
    "noise_slope": ("Slope of the noise (dB per octave)", "the colour of the noise"),
    "noise_swing": ("Swing of the noise (dB)", "the steadiness of the noise"),
    "slope": ("Slope of the speech (dB per octave)", "the long-term spectrum"),
}
_CODECS = {
    "landline": "a landline codec",
    "gsm": "GSM",
    "mobile": "a mobile telephone's codec",
    "app": "a messaging app's codec",
    "recorder": "a recorder's lossy codec",
}
_SIDES = ("questioned", "known")
_CAPTION = (
    "The population's figures are the range of the middle 90% of its recordings, after any simulation. The "
    "decay is how fast the sound dies away: it is about 20 dB close to the mouth, and under 10 dB across a "
    "table. The contrast is the difference between the loud and the quiet moments, and noise lowers it. The "
    "swing is how much the level of the noise changes. One in ten of the population's own recordings lies "
    "outside each range. The case may have up to twice as much speech as the population's recordings."
)


def conditions_words(conditions: MatchedConditions) -> dict[str, str]:
    return {"questioned": _side_words(conditions.questioned), "known": _side_words(conditions.known)}


def conditions_table(finding: Evidence) -> Table | None:
    """The case beside the population, measure by measure. A finding without a validation has none."""
    if not finding.validation:
        return None
    columns = ["Side", "Measure", "Case", "Population", "Within the range"]
    rows = [
        (side.capitalize(), measure, own, theirs, {True: "yes", False: "no", None: ""}[within])
        for side, measure, _, own, theirs, within in _compared(finding, finding.validation)
    ]
    title = f"Conditions of {finding.question.questioned.name} and of the population"
    return Table(title, pd.DataFrame(rows, columns=columns), _CAPTION, pdf_rows=len(rows))


def matched_words(*findings: Evidence) -> list[str]:
    """For page one: what was matched for all of these findings, and what was not."""
    models = [(one, one.validation) for one in findings if one.validation]
    if not models:
        return []
    compared = [
        (one.question.questioned.name if side == "questioned" and len(findings) > 1 else side, topic, within)
        for one, model in models
        for side, _, topic, _, _, within in _compared(one, model)
    ]
    outside: dict[str, dict[str, None]] = defaultdict(dict)
    for whose, topic, within in compared:
        if within is False:
            outside[topic][whose] = None
    unmatched = [f"{topic} ({listed(list(whose))})" for topic, whose in outside.items()]
    doubtful = {topic for _, topic, within in compared if not within}
    matched = dict.fromkeys(topic for _, topic, _ in compared if topic not in doubtful)
    found = [f"The case lies within the population's range in: {', '.join(matched)}."] if matched else []
    if unmatched:
        found.append(f"It lies outside that range in: {', '.join(unmatched)}.")
    return [
        *found,
        *_statements(models[0][1].settings),
        "The program cannot match the language, the accent, the style of speech or the time between the "
        "recordings. These depend on the choice of the population.",
    ]


def _statements(settings: Settings) -> Iterator[str]:
    """What was taken from the examiner, and not measured."""
    for side, codecs in zip(_SIDES, (settings.questioned_codecs, settings.known_codecs), strict=True):
        if codecs is not None:
            names = ", ".join(codecs) or "none"
            yield f"The examiner states these lossy codecs for the {side} speech: {names}."
    if settings.shared_channel:
        yield "The examiner states that the two sides share a room, a device or a line."
    elif settings.shared_channel is False:
        yield "The examiner states that the two sides share no room, device or line."


def _compared(
    finding: Evidence, model: PopulationModel
) -> Iterator[tuple[str, str, str, str, str, bool | None]]:
    """The side, the measure, its topic, the case's value, the population's, and whether they agree."""
    cases = ([finding.question.questioned], finding.question.known)
    stated = (model.settings.questioned_codecs, model.settings.known_codecs)
    for name, case, side, theirs, codecs in zip(
        _SIDES, cases, model.conditions.sides, model.surroundings, stated, strict=True
    ):
        band = case[0].quality.band.name
        yield name, "Band", "the band", band, side.band.name, band == side.band.name or None
        yield name, "Codec", "the codec", *_codecs(case, codecs, side, model)
        own = as_stored(case)
        if name == "known":  # A long known recording is scored in pieces.
            own["net_speech"] /= (own["net_speech"] // (side.usual or float("inf"))).clip(lower=1)
        for column, (measure, topic) in _MEASURES.items():
            values, (low, high) = (
                own[column].dropna().round(1),
                theirs[column].quantile([TAIL, 1 - TAIL]).round(1),
            )
            if len(values) and low <= high:
                within = bool(values.between(low, high).all())
                if column == "net_speech":  # The ladder rounds down, so that the validation errs low.
                    within = bool(values.between(low, 2 * high).all())
                yield name, measure, topic, _span(values.min(), values.max()), _span(low, high), within


def _codecs(
    case: Sequence[RecordingSummary], stated: Sequence[str] | None, side: MatchedSide, model: PopulationModel
) -> tuple[str, str, bool | None]:
    own = usual_codecs(case) if stated is None else codec_kinds(stated)
    theirs = usual_codecs(one.summary for one in model.population.groups[side.group])
    theirs += side.simulated.codecs if side.simulated else ()
    own_words, their_words = (", then ".join(map(_CODECS.__getitem__, one)) for one in (own, theirs))
    # The simulated mobile lines include GSM.
    covered = {*theirs, "gsm"} if "mobile" in theirs else set(theirs)
    return own_words or "none known", their_words or "none known", set(own) <= covered if own else None


def _span(low: float, high: float) -> str:
    return " to ".join(dict.fromkeys(f"{value:.1f}" for value in (low, high)))


def group_words(group: Group) -> str:
    kind = f"{group.band.name}-band recordings"
    return f"{kind} of the condition '{group.condition}'" if group.condition else kind


def _side_words(side: MatchedSide) -> str:
    steps = [f"the population's {group_words(side.group)}"]
    if side.simulated:
        steps.append(f"passed through a simulation ({side.simulated})")
    elif side.band != side.group.band:
        steps.append("narrowed to the telephone band")
    if side.seconds:
        steps.append(f"cut to {side.seconds:g} s of speech")
    if side.vowels:
        steps.append(f"keeping {', '.join(f'{most:g} s of {ipa}' for ipa, most in side.vowels)}")
    return ", ".join(steps)
