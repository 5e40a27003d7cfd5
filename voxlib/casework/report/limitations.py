"""What page one must say about the weaknesses of a case's material and of its validation."""

from collections.abc import Iterator

import numpy as np

from validation.weighing import FUSED
from voxlib.casework.evidence.comparison import Comparison
from voxlib.casework.evidence.description import NO_POPULATION
from voxlib.casework.evidence.finding import Finding
from voxlib.casework.population.members import sessions_of
from voxlib.casework.population.survey import Surveyed
from voxlib.casework.report.lists import listed
from voxlib.casework.report.validation import caveats
from voxlib.casework.trials.outcome import Validation
from voxlib.recordings.detection.sound_kinds import Kind
from voxlib.recordings.quality import NOISY, SPEECH_NEEDED, SPEECH_NEEDED_IN_NOISE
from voxlib.recordings.textgrids.marks import SECONDS_NEEDED

#: A case with this many times the population's speech lies beyond what was validated.
_MUCH_MORE = 2.0
#: The share of clipped samples from which page one mentions it.
_CLIPPED = 0.01
#: Page one mentions a sound that was left out from this many seconds.
_NOTICEABLE = 1.0
_SOUNDS = {Kind.TONE: "tones", Kind.MUSIC: "music", Kind.NOISE: "other sounds"}


def limitations(comparison: Comparison) -> list[str]:
    """Each limitation once, the gravest first."""
    findings = [finding for finding in comparison.findings if not finding.unsuitable]
    used = {one.key: one for each in findings for one in (each.question.questioned, *each.question.known)}
    found = [text for one in used.values() for text in _voices(one)]
    found += [text for each in findings if each.validation for text in _population(each, each.validation)]
    found += _speech(list(used.values()))
    for finding in findings:
        found += _vowels(finding)
        found += [f"{one.name} was set aside: {why}." for one, why in finding.question.set_aside]
        found += _not_run(finding)
    for finding in findings:
        found += _mismatch(finding, finding.validation) if finding.validation else []
    return list(dict.fromkeys(found))


def _voices(one: Surveyed) -> Iterator[str]:
    overruled = one.recording.one_speaker and one.voices.count > 1
    if one.recording.one_speaker:
        yield (
            f"The examiner has listened to {one.name}, and declares that only one person speaks in the part "
            "that was used." + (f" The program had estimated {one.voices.count} voices." if overruled else "")
        )
    if len(one.voices.stray) and not overruled:
        times = listed(f"{start:.1f} to {end:.1f} s" for start, end in one.voices.stray.tolist())
        place = f"the turns of {one.turn} in {one.name}" if one.turn else one.name
        yield (
            f"Another voice may be heard in {place}, at {times}. These times were used. If they hold another "
            "speaker, they must be excluded and the comparison repeated."
        )


def _population(finding: Finding, validation: Validation) -> Iterator[str]:
    question = finding.question
    if finding.at_edge:
        yield (
            f"{question.questioned.name} or the known speech is unlike nearly all of the population. Two "
            "unusual voices can look alike whoever spoke, so the likelihood ratio is limited to at most "
            f"{10 ** finding.bounds[1]:.2g}. A population more like these voices is needed."
        )
    if finding.context and finding.context.lookalikes:
        yield (
            "These speakers of the population score as the known speaker would: "
            f"{listed(finding.context.lookalikes)}. Each may be the same person, or have a voice that the "
            "method cannot tell from the known speaker's."
        )
    yield from caveats(validation)


def _speech(recordings: list[Surveyed]) -> Iterator[str]:
    for noisy, (least, most) in ((False, SPEECH_NEEDED), (True, SPEECH_NEEDED_IN_NOISE)):
        alike = [one for one in recordings if ((one.quality.snr or 0.0) < NOISY) == noisy]
        if short := [one for one in alike if one.quality.net_speech < least]:
            yield (
                f"There is less speech than the {least} to {most} s that the SIVE method asks for"
                f"{' in noise' if noisy else ''}: "
                f"{listed(f'{one.quality.net_speech:.1f} s in {one.name}' for one in short)}."
            )
    sounds = [
        f"{one.sounds[kind]:.0f} s of {what} in {one.name}"
        for one in recordings
        for kind, what in _SOUNDS.items()
        if one.sounds.get(kind, 0.0) >= _NOTICEABLE
    ]
    if sounds:
        yield f"The program left out what it did not take for speech: {listed(sounds)}."
    if clipped := [one.name for one in recordings if one.quality.clipping >= _CLIPPED]:
        yield f"The signal is distorted by clipping in {listed(clipped)}."


def _vowels(finding: Finding) -> Iterator[str]:
    questioned, known = finding.question.questioned, finding.question.known
    if not questioned.vowels or not any(one.vowels for one in known):
        return
    least = {
        ipa: min(seconds, sum(one.vowels.get(ipa, 0.0) for one in known))
        for ipa, seconds in questioned.vowels.items()
    }
    shared = [ipa for ipa, seconds in least.items() if seconds]
    short = [ipa for ipa in shared if least[ipa] < SECONDS_NEEDED]
    if len(shared) - len(short) < 2:
        yield (
            f"The SIVE method asks for two vowels with {SECONDS_NEEDED:g} s each on both sides. "
            f"{questioned.name} and the known speech have {len(shared)} marked vowels in common, "
            f"{len(shared) - len(short) or 'none'} with that much."
        )
    elif short:
        yield (
            f"Of the {len(shared)} vowels marked in both {questioned.name} and the known speech, "
            f"{len(short)} fall short of the {SECONDS_NEEDED:g} s a side that the SIVE method asks for."
        )


def _not_run(finding: Finding) -> Iterator[str]:
    by_reason: dict[str, list[str]] = {}
    for name, outcome in finding.outcomes.items():
        if name != FUSED and outcome.reason not in ("", NO_POPULATION):
            by_reason.setdefault(outcome.reason, []).append(name)
    for reason, names in by_reason.items():
        yield f"The system{'s' if len(names) > 1 else ''} {listed(names)} did not run: {reason}."


def _mismatch(finding: Finding, validation: Validation) -> Iterator[str]:
    """Where the validation's pairs are unlike the case's."""
    question, match, pairs = finding.question, validation.match, validation.design.pairs
    marked = [one for one in (question.questioned, *question.known) if one.vowels]
    theirs = [one.surveyed.machine_made for one in (*pairs.questioned, *pairs.known) if one.surveyed.vowels]
    if drafts := [one.name for one in marked if one.machine_made]:
        yield f"The vowels of {listed(drafts)} were marked by a program, and the marks are still a draft."
    if len(drafts) < len(marked) and any(theirs):
        yield (
            "The case's vowels were marked by the examiner, and "
            f"{'' if all(theirs) else 'some of '}the population's by machine, which may mark differently."
        )
    if (sessions := len(set(sessions_of(question.known)))) > match.sessions:
        yield (
            f"The known speaker has {sessions} sessions, and the validation's speakers were modelled from "
            f"{match.sessions}. The benefit of further sessions is not validated."
        )
    if match.sessions > 1 and not all(one.recording.session for one in question.known):
        yield "The known recordings name no sessions, so each file was taken as one, from its own occasion."
    sides = (
        ("questioned", [question.questioned], pairs.questioned),
        ("known", question.known, pairs.known),
    )
    for role, own, members in sides:
        amount = np.median([one.quality.net_speech for one in own])
        usual = np.median([member.surveyed.quality.net_speech for member in members])
        if amount > _MUCH_MORE * usual:
            yield (
                f"The {role} speech ({amount:.0f} s a recording) is much longer than the population's "
                f"({usual:.0f} s), so the validation does not show how the method does with that much."
            )
