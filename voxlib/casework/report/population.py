"""What a report says about the population's recordings, and about those that were left out."""

import pandas as pd

from voxlib.casework.population.members import Member, Population, Unused
from voxlib.casework.population.survey import LEAST_SPEECH
from voxlib.casework.report.lists import listed
from voxlib.casework.trials.outcome import Validation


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
    }
    for reason, what in reasons.items():
        if names := [member.surveyed.name for member in population.unused(reason)]:
            found.append(f"The population's {what} were left out: {listed(names)}.")
    copies = {member.surveyed for member in population.unused(Unused.COPY)}
    if names := [one.copy.name for one in population.false_sessions if one.copy not in copies]:
        found.append(
            "These recordings of the population share audio with another session of their speaker, so the "
            f"two sessions count as one: {listed(names)}."
        )
    return found


def left_out_of(validation: Validation) -> pd.DataFrame:
    """The population's recordings that took no part, or none in one system, each with the reason."""
    pairs = validation.design.pairs
    used = {*pairs.questioned, *pairs.known}
    unused = sorted(
        (one for one in validation.population.members if one not in used), key=lambda one: not one.unused
    )
    rows = [(member.surveyed.name, "all", _reason(member)) for member in unused]
    for name, entry in validation.entries.items():
        for side, members in (("questioned", pairs.questioned), ("known", pairs.known)):
            reasons = zip(members, entry[side].tolist(), strict=True)
            rows += [(member.surveyed.name, name, reason) for member, reason in reasons if reason]
    return pd.DataFrame(dict.fromkeys(rows).keys(), columns=["recording", "system", "reason"])


def _reason(member: Member) -> str:
    if member.original:
        return f"a copy of {member.original.name} (speaker {member.original.recording.speaker})"
    return {
        Unused.TOO_LITTLE_SPEECH: f"under {LEAST_SPEECH:g} s of speech",
        Unused.SEVERAL_VOICES: f"several voices ({member.surveyed.voices.count}), and no chosen turn",
        Unused.NO_SESSION: "no declared session",
        None: f"in neither side's conditions ({member.surveyed.quality.band.name} band)",
    }[member.unused]


def members_table(population: Population) -> pd.DataFrame:
    rows = [
        {
            "recording": member.surveyed.name,
            "speaker": member.speaker,
            "session": member.session,
            "condition": member.surveyed.recording.condition,
            "band": member.surveyed.quality.band.name,
            "net_speech": member.surveyed.quality.net_speech,
            "snr": member.surveyed.quality.snr,
            "voices": member.surveyed.voices.count,
            "vowel_seconds": sum(member.surveyed.vowels.values()),
            "marked_by_machine": member.surveyed.machine_made,
            "sha256": member.surveyed.sha256,
            "warnings": " ".join(member.surveyed.quality.warnings),
        }
        for member in population.members
    ]
    return pd.DataFrame(rows).sort_values(["speaker", "session"], kind="stable")
