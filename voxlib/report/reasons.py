"""The words for each reason why a pair or a system has no likelihood ratio."""

from typing import Any

from voxlib.population.reasons import Code, Reason
from voxlib.report.conditions import group_words
from voxlib.systems.network_file import HOW_TO_GET

_OTHER_OCCASION = (
    "Speech from one session is more alike than any pair in the validation: give a known recording from "
    "another occasion."
)
#: The names in braces are the reason's facts, and the phrases that `_phrases` makes of them.
_WORDS: dict[str, str] = {
    Code.SAME_AUDIO: (
        "{questioned} and {known} hold the same audio. A recording cannot be compared with a copy of itself: "
        "give a known recording from another occasion."
    ),
    Code.SAME_FILE: "Both sides come from the one file {known}. " + _OTHER_OCCASION,
    Code.SAME_SESSION: (
        "{questioned} and {known} are both declared to be from the session '{session}'. "
        + _OTHER_OCCASION
        + " If they do come from two occasions, give their sessions different names."
    ),
    Code.DENOISED: (
        "Noise was subtracted from {recording} (denoising). That alters the voice, and the validation does "
        "not show what it does to a likelihood ratio. Compare the original, {original}, or convert it again "
        "without --denoise."
    ),
    Code.PERHAPS_DENOISED: (
        "The history of {recording} cannot be followed, and there are signs that noise was subtracted from "
        "it (denoising), which alters the voice. Convert the original again without --denoise, to a new name."
    ),
    Code.TOO_LITTLE_SPEECH: (
        "{recording} holds next to no speech: {seconds:.1f} s, where {least:g} s is the least. Check the "
        "channel, the turn and the stretch."
    ),
    Code.UNDER_SHARED_SOUND: (
        "Both sides hold the same sound, such as music, and it would make any two voices look alike. It lies "
        "over so much of {recording} that only {seconds:.1f} s of speech are left. If there is a stretch "
        "without the sound, choose it with `start` and `end`. Otherwise give another recording."
    ),
    Code.SEVERAL_VOICES: (
        "{voices} Only one person's speech may be compared, and no speaker's turns were chosen. {draft} Then "
        "name the speaker with `turn` in case.toml or a table, or with --questioned-turn and --known-turn. "
        "If you have listened and only one person speaks, declare that with `one_speaker = true` in "
        "case.toml, a column `one_speaker`, or --one-speaker."
    ),
    Code.ALSO_IN_POPULATION: (
        "{recording} is also in the population, as {member} of speaker {speaker}. The population must hold "
        "no recording of the case: exclude that speaker from it."
    ),
    Code.TOO_POOR: (
        "{recording} is too poor to be matched: its bandwidth is {bandwidth:.0f} Hz and its signal-to-noise "
        "ratio {snr:.0f} dB, where {least_bandwidth:.0f} Hz and 0 dB are the least."
    ),
    Code.TOO_FEW_OWN_SESSIONS: (
        "Target scores from the suspect need {least} known sessions, and there are {sessions}. Add "
        'recordings, or set target_scores = "population".'
    ),
    Code.NOT_ORDINARY_SPEECH: "{recording} is not ordinary speech: it has {fault}.",
    Code.UNLIKE_SPEECH: (
        "{recording} lies far outside the population: to the system {system} it does not sound like their "
        "speech. It may hold music, song or heavy distortion."
    ),
    Code.OUTSIDE_POPULATION: (
        "{recording} lies far outside the population: {strangeness:.1f} standard deviations beyond its usual "
        "member. The voice on the other side is unusual too, and two unusual voices can look "
        "alike whoever spoke. They may be of another sex or age. Use a population of voices like these."
    ),
    Code.FOREIGN_TO_POPULATION: (
        "Both sides are unlike the population's recordings: they lie {foreignness:.1f} standard deviations "
        "beyond its usual member. They may differ from it in language, style of speech or recording channel. "
        "Two such recordings look alike whoever spoke, so their similarity is no evidence. Use a population "
        "from the same source as these recordings."
    ),
    Code.NO_SYSTEM_FOR_CASE: "None of the systems could compare these recordings ({reasons}).",
    Code.NO_SESSIONS_DECLARED: (
        "The population's manifest, {manifest}, declares no sessions. Two files from one occasion would make "
        "the method look better than it is. Add a column `session`, and give the recordings of a speaker the "
        "same name there if they were made on one occasion, and different names if they were not."
    ),
    Code.POPULATION_TOO_SMALL: (
        "The population is too small: it needs {least} speakers with two sessions, and has {found} among its "
        "{groups}. {losses}Add speakers or sessions to the manifest."
    ),
    Code.NO_LIKE_RECORDINGS: (
        "The population has no recordings like {recording} ({band} band, signal-to-noise ratio {snr:.0f} dB, "
        "decay {decay:.0f} dB){condition}, and {simulate}. Add recordings made in such conditions."
    ),
    Code.CONDITIONS_NOT_MATCHED: (
        "{recording} has more echo or noise than the simulation could give the population. Its decay is "
        "{own.decay:.1f} dB and its contrast {own.contrast:.0f} dB, while nearly all of the simulated "
        "recordings have at least {least.decay:.1f} dB and {least.contrast:.0f} dB. Add recordings made in "
        "such conditions to the population."
    ),
    Code.TWO_UNMATCHED_CALLS: (
        "Both sides are telephone calls, and the population's calls have another codec, room or noise. "
        "Two calls over one kind of line make different people look alike, and these calls cannot show by "
        "how much. Use the speaker network (`voxlib model fetch`), or add wide-band recordings from which "
        "such lines can be simulated. If the population's calls do come from the case's own source, name "
        "their condition with `questioned_condition` and `known_condition`."
    ),
    Code.NO_SYSTEM_FOR_POPULATION: "No system could compare the population's recordings ({reasons}).",
    Code.TOO_FEW_TRIALS: "The population has too few trials to calibrate the systems that could run.",
    Code.NO_BETTER_THAN_CHANCE: (
        "Under this case's conditions the validation is no better than chance (Cllr {cllr:.2f}, where 1 is "
        "chance). More or better speech, or other systems, may help."
    ),
    Code.PERHAPS_CHANCE: (
        "Under this case's conditions the validation may be no better than chance: its Cllr is {cllr:.2f}, "
        "and the 95% interval of that figure reaches 1, which is chance. More speakers in the population, "
        "more or better speech, or other systems may help."
    ),
    Code.UNTESTED_AGAINST_CHANCE: (
        "Under this case's conditions the validation cannot show that it is better than chance, because "
        "{why}. More speakers with two sessions in the population may help."
    ),
    Code.CONTROLS_ALIKE: (
        "The controls look too much alike. Of {trials} comparisons between different people, {found} gave a "
        "likelihood ratio above {threshold}, where the validation leads one to expect {expected:.2g}. So the "
        "population does not fit the source of these recordings. Use a population from that source. If two "
        "controls are one person, give them the same `speaker`."
    ),
    Code.NO_POPULATION: "no population was given",
    Code.NO_NETWORK: "it needs the speaker network",
    Code.NOT_IN_EARLIER_RUN: "the case keeps to the systems of its earlier run",
    Code.UNUSABLE_RECORDINGS: "{faults}",
    Code.TOO_FEW_TO_FIT: "too few of the population's recordings are usable by this system",
    Code.NOTHING_IN_COMMON: "the two recordings and the population have too little in common for this system",
    Code.UNCALIBRATED: "too few trials to calibrate this system",
    Code.MISLED_BY_LINE: "both sides are calls unlike the population's recordings, which can mislead it",
    Code.ASIDE_AS_SILENT: "it holds next to no speech",
    Code.ASIDE_FOR_BAND: "most of the known speech is in the {band} band, and this is not",
    Code.ASIDE_AS_COPY: "it repeats audio of {original}",
}
#: How to get a system that did not run. This is for the examiner, and no matter for the court.
_ADVICE: dict[str, str] = {
    Code.NO_NETWORK: HOW_TO_GET,
    Code.NOT_IN_EARLIER_RUN: "to add it, name it under `systems` in case.toml",
}
_LOSSES = {
    "copies": "Recordings that are copies of others",
    "several_voices": "Recordings with several voices and no chosen turn",
    "denoised": "Denoised recordings",
    "without_session": "Recordings without a session",
    "namesakes": "Speakers with the name of a speaker of the case",
}
_DRAFTED = (
    "A draft of the turns is in the folder `speech` of the results. Correct it in Praat, and save it beside "
    "the recording under the recording's name."
)
_NOT_DRAFTED = "Draft the turns with `voxlib segment --speakers auto`, and correct them in Praat."


def words_for(reason: Reason | None, *, advice: bool = True) -> str:
    """The reason in words, or an empty string for none. A system's own code is a phrase already."""
    if reason is None or reason.code not in _WORDS:
        return str(reason.code) if reason else ""
    words = _WORDS[reason.code].format_map({**reason.facts, **_phrases(reason)})
    return f"{words}: {_ADVICE[reason.code]}" if advice and reason.code in _ADVICE else words


def _phrases(reason: Reason) -> dict[str, Any]:
    """The words for those of its facts that are lists or choices."""
    facts = reason.facts
    match reason.code:
        case Code.SEVERAL_VOICES:
            voices = " ".join(f"{name} seems to hold {count} voices." for name, count in facts["voices"])
            return {"voices": voices, "draft": _DRAFTED if facts["drafted"] else _NOT_DRAFTED}
        case Code.NO_SYSTEM_FOR_CASE | Code.NO_SYSTEM_FOR_POPULATION:
            return {
                "reasons": "; ".join(f"{name}: {words_for(one)}" for name, one in facts["reasons"].items())
            }
        case Code.UNUSABLE_RECORDINGS:
            return {"faults": "; ".join(f"{name}: {fault}" for name, fault in facts["faults"])}
        case Code.POPULATION_TOO_SMALL:
            losses = (
                f"{what} do not count (there are {facts[kind]}). "
                for kind, what in _LOSSES.items()
                if facts[kind]
            )
            return {"groups": " and ".join(map(group_words, facts["groups"])), "losses": "".join(losses)}
        case Code.NO_LIKE_RECORDINGS:
            return {
                "condition": f" in the condition {facts['condition']!r}" if facts["condition"] else "",
                "simulate": "none from which to simulate them" if facts["simulate"] else "simulation is off",
            }
    return {}
