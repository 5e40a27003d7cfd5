"""What a report says about the population's recordings, and about those that were left out."""

import pandas as pd

from voxlib.population.members import Member, Population, Unused
from voxlib.population.model import PopulationModel
from voxlib.population.summary import LEAST_SPEECH
from voxlib.report.custody import population_alterations
from voxlib.report.lists import listed


def population_caveats(population: Population) -> list[str]:
    """What a reader must know about the manifest before trusting a validation on it."""
    found = []
    if not population.declares_sessions:
        found.append(
            "The population's manifest declares no sessions, so each file was taken as one. If files of one "
            "speaker were recorded on one occasion, the validation is too optimistic. A case gets no "
            "likelihood ratio from this manifest until it has a column `session`."
        )
    if population.namesakes:
        found.append(
            f"The speaker {listed(population.namesakes)} was left out of the population, because a speaker "
            "of the case has the same name."
        )
    reasons = {
        Unused.SEVERAL_VOICES: "recordings that seem to hold several voices",
        Unused.COPY: "recordings that are copies of others",
        Unused.NO_SESSION: "recordings with no declared session",
        Unused.DENOISED: "denoised recordings",
    }
    for reason, what in reasons.items():
        if names := [member.summary.name for member in population.unused(reason)]:
            found.append(f"The population's {what} were left out: {listed(names)}.")
    copies = {member.summary for member in population.unused(Unused.COPY)}
    if names := [one.copy.name for one in population.false_sessions if one.copy not in copies]:
        found.append(
            "These recordings of the population share audio with another session of their speaker, so the "
            f"two sessions count as one: {listed(names)}."
        )
    return [*found, *population_alterations(population)]


def left_out_of(validation: PopulationModel) -> pd.DataFrame:
    """The population's recordings that took no part, or none in one system, each with the reason."""
    pairs = validation.design.pairs
    used = {*pairs.questioned, *pairs.known}
    unused = sorted(
        (one for one in validation.population.members if one not in used), key=lambda one: not one.unused
    )
    rows = [(member.summary.name, "all", _reason(member)) for member in unused]
    for name, fitted in validation.fitted.items():
        faults = zip(
            [*pairs.questioned, *pairs.known], fitted.unusable_questioned + fitted.unusable_known, strict=True
        )
        rows += [(member.summary.name, name, fault) for member, fault in faults if fault]
    return pd.DataFrame(dict.fromkeys(rows).keys(), columns=["recording", "system", "reason"])


def _reason(member: Member) -> str:
    if member.original:
        return f"a copy of {member.original.name} (speaker {member.original.recording.speaker})"
    return {
        Unused.TOO_LITTLE_SPEECH: f"under {LEAST_SPEECH:g} s of speech",
        Unused.SEVERAL_VOICES: f"several voices ({member.summary.voices.count}), and no chosen turn",
        Unused.NO_SESSION: "no declared session",
        Unused.DENOISED: "denoised by voxlib process",
        None: f"in neither side's conditions ({member.summary.quality.band.name} band)",
    }[member.unused]


def members_table(population: Population) -> pd.DataFrame:
    rows = [
        {
            "recording": member.summary.name,
            "speaker": member.speaker,
            "session": member.session,
            "condition": member.summary.recording.condition,
            "band": member.summary.quality.band.name,
            "net_speech": member.summary.quality.net_speech,
            "snr": member.summary.quality.snr,
            "voices": member.summary.voices.count,
            "vowel_seconds": sum(member.summary.vowels.values()),
            "marked_by_machine": member.summary.machine_made,
            "sha256": member.summary.sha256,
            "warnings": " ".join(member.summary.quality.warnings),
        }
        for member in population.members
    ]
    return pd.DataFrame(rows).sort_values(["speaker", "session"], kind="stable")
