"""What a report says about a validation: its data, its method and its limits."""

from collections.abc import Mapping, Sequence
from gettext import gettext as _

import numpy as np
import pandas as pd

from validation.assessment import Assessment
from validation.report.blocks import Block, Bullets, Facts, Heading, Report, Table, Text
from validation.report.findings import assessment_blocks, verdict_blocks
from validation.report.qa import approval_blocks
from validation.weighing import FUSED
from voxlib.cache import versions
from voxlib.population.model import PopulationModel
from voxlib.population.outliers import EDGE_LIMIT, Limit
from voxlib.population.reasons import Code, Reason
from voxlib.population.settings import Settings
from voxlib.recordings.simulation import SHARED_CHANNELS
from voxlib.report.conditions import conditions_words
from voxlib.report.population import left_out_of, members_table, population_caveats
from voxlib.report.reasons import words_for

_MOST_LEFT_OUT = 30
SYNTHETIC = "The voices are synthetic. This is a demonstration and is evidence of nothing."


def validation_report(
    parts: Sequence[PopulationModel], assessment: Assessment, trials: pd.DataFrame, notes: Sequence[Block]
) -> Report:
    """The report of `validate`. There are several `parts` where it was run at several durations."""
    first = parts[0]
    blocks: list[Block] = [
        Heading("Verdict"),
        *verdict_blocks(assessment),
        *notes,
        Heading("Data"),
        *data_blocks(*parts),
        Heading("Method"),
        *method_blocks(*parts),
        Heading("Results"),
        *assessment_blocks(assessment),
        Table("Trials", trials, pdf_rows=0, csv="trials.csv"),
        Heading("Limits"),
        Bullets(limits(first)),
        Heading("Settings and versions"),
        *settings_blocks(first.settings),
        *approval_blocks(assessment, first.population.source.manifest.name),
    ]
    banner = SYNTHETIC if first.population.synthetic else ""
    return Report("Validation report", blocks, banner, footer=first.population.source.manifest.name)


def trials_table(validation: PopulationModel) -> pd.DataFrame:
    """Its trials as in trials.csv, with the reason wherever there is no LR or it was withheld."""
    design, columns = validation.design, []
    missing = validation.weighed.log10_lr.isna()
    for name, fitted in validation.fitted.items():
        reasons = np.full(len(missing), words_for(fitted.pair_reason), object)
        reasons[validation.scores[name].notna()] = words_for(Reason(Code.UNCALIBRATED))
        for side, faults, positions in (
            ("known", fitted.unusable_known, design.column),
            ("questioned", fitted.unusable_questioned, design.row),
        ):
            own = np.array([fault and f"{side} recording: {fault}" for fault in faults], object)[positions]
            reasons = np.where(own != "", own, reasons)
        columns.append(np.where(missing[name], reasons, ""))
    columns.append(np.array(["", "no system gave a likelihood ratio"], object)[missing[FUSED].astype(int)])
    withheld = "a case would get no likelihood ratio, so this trial counts as 1"
    columns = [np.where((validation.limits >= Limit.OUTSIDE) & (own == ""), withheld, own) for own in columns]
    table = validation.trials.copy(deep=False)
    table.insert(
        list(table).index("log10_lr") + 1, "reason", pd.Series(np.concatenate(columns), dtype="category")
    )
    return table


def systems_not_run(reasons: Mapping[str, Reason]) -> dict[str, str]:
    return {name: words_for(reason) for name, reason in reasons.items()}


def not_run(reasons: Mapping[str, Reason]) -> list[str]:
    return [f"The system {name} did not run: {words}." for name, words in systems_not_run(reasons).items()]


def validation_notes(parts: Sequence[PopulationModel], absent: Mapping[str, Reason]) -> list[str]:
    """What page one of the report of `validate` says beside the verdict."""
    notes = [*caveats(parts[0]), *not_run(absent)]
    if len(parts) > 1:
        notes.append("These figures pool the trials of all durations. The report also gives each duration's.")
    return notes


def caveats(validation: PopulationModel) -> list[str]:
    """What belongs on page one."""
    found = population_caveats(validation.population)
    for role, side in zip(("questioned", "known"), validation.conditions.sides, strict=True):
        if side.simulated:
            found.append(
                f"The population has no recordings in the {role} conditions, so these were simulated on it "
                f"({side.simulated}). A real channel may differ from the simulation."
            )
    if validation.conditions.shared_channel:
        found.append(
            "The two sides may share a room, a device or a kind of telephone line. The population's speakers "
            f"were therefore divided among {SHARED_CHANNELS} simulated channels, and only speakers who share "
            "a channel were compared with each other."
        )
    if validation.design.pairs.sampled:
        panels = len(set(validation.design.pairs.panels.values()))
        found.append(
            f"The different-speaker trials are a sample: the speakers were dealt into {panels} panels with "
            f"seed {validation.settings.seed}, and compared within each. All same-speaker trials are used."
        )
    unscored = {
        name: one.reason for name, one in validation.fitted.items() if validation.scores[name].isna().all()
    }
    return found + not_run(unscored)


def data_blocks(*parts: PopulationModel, members: bool = True) -> list[Block]:
    """The population, and the recordings that stood for each side. `members` adds the table of them all."""
    validation = parts[0]
    design, source = validation.design, validation.population.source
    facts: dict[str, str | float | int | None] = {
        "Manifest": source.manifest.name,
        "Rows used": ", ".join(source.where) or "all",
        "Speakers excluded": ", ".join([*source.exclude_speakers, *validation.population.namesakes])
        or "none",
        "Speakers": validation.speakers,
        "Speakers with a same-speaker trial": len(set(design.speakers[0][design.same])),
    }
    for role, side in (("questioned", design.pairs.questioned), ("known", design.pairs.known)):
        qualities = [member.summary.quality for member in side]
        speech, snr = np.median([(one.net_speech, one.snr or 0.0) for one in qualities], axis=0)
        facts[f"Standing for the {role} speech"] = "; then ".join(
            dict.fromkeys(conditions_words(part.conditions)[role] for part in parts)
        )
        facts[f"These {role} recordings as stored"] = (
            f"{len(side)}, with a median of {speech:.0f} s of speech at {snr:.0f} dB above the noise"
        )
    facts["Sessions in a known speaker's model"] = validation.conditions.sessions
    facts["Band of the comparison"] = validation.conditions.band.name
    blocks: list[Block] = [Facts(facts)]
    if members:
        blocks.append(Table("Population", members_table(validation.population), pdf_rows=0))
    if len(left_out := pd.concat(map(left_out_of, parts)).drop_duplicates()):
        caption = "The population's recordings that took no part, or none in one system."
        blocks.append(Table("Left out of the population", left_out, caption, pdf_rows=_MOST_LEFT_OUT))
    return blocks


def method_blocks(*parts: PopulationModel) -> list[Block]:
    """The systems, and how their scores became likelihood ratios."""
    validation, settings = parts[0], parts[0].settings
    calibration = "by regularised logistic regression, and the systems are fused with weights of zero or more"
    if settings.calibration == "density":
        calibration += (
            f". That value is then read against the densities of target scores (from the "
            f"{settings.target_scores}) and of non-target scores ({NON_TARGETS[settings.non_target_scores]})"
        )
    count = validation.speakers
    capped = f", and never more than {count} or less than 1/{count}, since there are {count} speakers"
    lowered, withheld = np.sum([part.limited_trials for part in parts], axis=0)
    tables = [part.weigher.table().assign(seconds=part.conditions.questioned.seconds) for part in parts]
    table = pd.concat(tables).drop(columns=[] if len(parts) > 1 else ["seconds"])
    if settings.calibration == "density":
        table = table.drop(columns=["lower_bound", "upper_bound"])
    return [
        Bullets([f"{name}: {system.summary}" for name, system in validation.systems.items()]),
        Text(
            f"The speakers were dealt into {settings.folds} folds (seed {settings.seed}). Each trial was "
            "scored, calibrated, fused and bounded by fits to the folds that hold neither of its speakers. "
            "Two recordings of one session never form a trial. Every score weighs how alike two voices are "
            "against how typical they are of the population. It becomes a likelihood ratio (LR) "
            f"{calibration}."
        ),
        Text(
            "No LR is reported beyond what the trials can support: the empirical lower and upper bounds "
            f"(ELUB){capped if validation.cap else ''}. Precision is measured before bounding."
        ),
        Text(
            _(
                "The trials pass the same rules as a case for recordings that are unlike the population, "
                "each judged without its own speakers. The number of LRs that were limited to {limit:.2g} is "
                "{lowered:,}. The number that a case would have withheld is {withheld:,}, and each of these "
                "counts as an LR of 1."
            ).format(limit=10**EDGE_LIMIT, lowered=lowered, withheld=withheld)
        ),
        Table(
            "Calibration and fusion",
            table.rename(columns=lambda name: name.replace("_", " ").capitalize()),
            "Fitted to all trials, as for a case. A system's log10 LR is slope × score + intercept. "
            "The fused one is the weighted sum of these, each limited to the range seen in validation, plus "
            "its intercept.",
        ),
    ]


def limits(validation: PopulationModel) -> list[str]:
    return [
        "These figures hold for speakers, speaking styles and recording conditions like this population's. "
        "Whether it is the relevant population for a case is the examiner's judgement.",
        f"The trials share their {validation.speakers} speakers, so they are worth fewer than their number.",
        "The 95% interval describes how an LR varies with the recordings of the same speakers. It does not "
        "cover the choice of population or of method.",
        "Disguise, illness, intoxication, strong emotion, close relatives and synthetic imitations are "
        "covered only if the population holds them.",
    ]


def settings_blocks(settings: Settings) -> list[Block]:
    values = settings.model_dump(mode="json")
    values |= {f"acoustics.{name}": value for name, value in values.pop("acoustics").items()}
    for name in ("model", "verbal_scale"):
        if paths := getattr(settings, name):
            values[name] = [path.name for path in (paths if isinstance(paths, tuple) else [paths])]
    values |= {name: ", ".join(map(str, value)) for name, value in values.items() if isinstance(value, list)}
    rows = [(name, "default" if value is None else str(value)) for name, value in values.items()]
    return [
        Table("Settings", pd.DataFrame(rows, columns=["Setting", "Value"])),
        Table(
            "Versions", pd.DataFrame(list(versions().items()), columns=["Software", "Version"]), pdf_rows=0
        ),
        Text(
            "Software: " + ", ".join(f"{name} {number}" for name, number in versions().items()) + ".", "note"
        ),
    ]


NON_TARGETS = {
    "population": "the population's speakers against each other",
    "suspect": "the population against the known speaker",
    "questioned": "the population against the questioned recording",
}
