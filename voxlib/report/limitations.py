"""What page one must say about the weaknesses of a case's material and of its validation."""

from collections.abc import Iterator, Sequence
from gettext import gettext as _

import numpy as np

from validation.weighing import FUSED
from voxlib.population.members import sessions_of
from voxlib.population.model import PopulationModel
from voxlib.population.reasons import Code
from voxlib.population.summary import RecordingSummary
from voxlib.recordings.detection.sound_kinds import Kind
from voxlib.recordings.quality import NOISY, SPEECH_NEEDED, SPEECH_NEEDED_IN_NOISE
from voxlib.recordings.textgrids.marks import SECONDS_NEEDED
from voxlib.report.comparison import Comparison, Finding
from voxlib.report.controls import control_verdict
from voxlib.report.custody import alterations
from voxlib.report.lists import listed
from voxlib.report.population import population_caveats
from voxlib.report.reasons import words_for
from voxlib.report.validation import caveats

#: A case with this many times the population's speech lies beyond what was validated.
_MUCH_MORE = 2.0
#: The share of clipped samples from which page one mentions it.
_CLIPPED = 0.01
#: Page one mentions a sound that was left out from this many seconds.
_NOTICEABLE = 1.0
_WITHOUT_NETWORK = (
    "This result was reached without the speaker network. The network is normally used, because in tests "
    "the method made more than twice as much error without it."
)
_SOUNDS = {Kind.TONE: "tones", Kind.MUSIC: "music", Kind.NOISE: "other sounds"}


def limitations(comparison: Comparison, *, advice: bool = True) -> list[str]:
    """Each limitation once, the gravest first. `advice` adds how to get a system that did not run."""
    findings = [finding for finding in comparison.findings if not finding.unsuitable]
    used = {one.key: one for each in findings for one in each.question.recordings}
    found = altered(comparison) + [text for one in used.values() for text in _voices(one)]
    if any(each.validation and not _uses_network(each.validation) for each in findings):
        found.append(_WITHOUT_NETWORK)
    found += [control_verdict(each) for each in findings if comparison.controls]
    # Which recordings the population lost matters less to a reader than all that concerns the case's own.
    upkeep = population_caveats(comparison.population) if comparison.population else []
    fit = [text for each in findings if each.validation for text in _population(each, each.validation)]
    found += [text for text in fit if text not in upkeep]
    found += _speech(list(used.values()))
    for finding in findings:
        found += _vowels(finding)
        found += [f"{one.name} was set aside: {words_for(why)}." for one, why in finding.question.set_aside]
        found += _not_run(finding, advice)
    for finding in findings:
        found += _mismatch(finding, finding.validation) if finding.validation else []
    return list(dict.fromkeys(found + fit))


def altered(comparison: Comparison) -> list[str]:
    """Each step that altered the sound of a recording or a control, even of one that was not compared."""
    own = (one for question in comparison.questions for one in question.recordings)
    return alterations([*own, *comparison.controls])


def _uses_network(validation: PopulationModel) -> bool:
    return any(system.needs_network for system in validation.systems.values())


def _voices(one: RecordingSummary) -> Iterator[str]:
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


def _population(finding: Finding, validation: PopulationModel) -> Iterator[str]:
    question = finding.question
    if finding.at_edge:
        yield _(
            "{recording} or the known speech is unlike most of the population, in voice, language, style of "
            "speech or recording channel. Two such recordings can look alike whoever spoke, so the "
            "likelihood ratio is limited to at most {limit:.2g}. A population more like these recordings is "
            "needed."
        ).format(recording=question.questioned.name, limit=10 ** finding.bounds[1])
    if finding.context and finding.context.lookalikes:
        yield (
            "These speakers of the population score as the known speaker would: "
            f"{listed(finding.context.lookalikes)}. Each may be the same person, or have a voice that the "
            "method cannot tell from the known speaker's."
        )
    yield from caveats(validation)


def _speech(recordings: list[RecordingSummary]) -> Iterator[str]:
    for noisy, (least, most) in ((False, SPEECH_NEEDED), (True, SPEECH_NEEDED_IN_NOISE)):
        alike = [one for one in recordings if ((one.quality.snr or 0.0) < NOISY) == noisy]
        if short := [one for one in alike if one.quality.net_speech < least]:
            if noisy:
                sentence = _(
                    "There is less speech than the {least} to {most} s that SIVE, a published method of "
                    "comparing voices, asks for in noise: {amounts}."
                )
            else:
                sentence = _(
                    "There is less speech than the {least} to {most} s that SIVE, a published method of "
                    "comparing voices, asks for: {amounts}."
                )
            amounts = listed(f"{one.quality.net_speech:.1f} s in {one.name}" for one in short)
            yield sentence.format(least=least, most=most, amounts=amounts)
    sounds = [
        f"{one.sounds[kind]:.0f} s of {what} in {one.name}"
        for one in recordings
        for kind, what in _SOUNDS.items()
        if one.sounds.get(kind, 0.0) >= _NOTICEABLE
    ]
    if sounds:
        yield f"The program left out what it did not take for speech: {listed(sounds)}."
    yield from shared_sound(recordings)
    if clipped := [one.name for one in recordings if one.quality.clipping >= _CLIPPED]:
        yield f"The signal is distorted by clipping in {listed(clipped)}."


def shared_sound(recordings: Sequence[RecordingSummary]) -> Iterator[str]:
    """A sentence, if any of these recordings lost speech to a sound that the other side holds too."""
    if lost := [
        f"{one.sounds[Kind.SHARED]:.1f} s of {one.name}" for one in recordings if Kind.SHARED in one.sounds
    ]:
        yield (
            "Both sides hold the same sound, which would make the voices look more alike than they are. The "
            f"speech under it was left out: {listed(lost)}."
        )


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
    facts = {"seconds": SECONDS_NEEDED, "recording": questioned.name, "shared": len(shared)}
    if (enough := len(shared) - len(short)) < 2:
        yield _(
            "SIVE, a published method of comparing voices, asks for two vowels with {seconds:g} s each on "
            "both sides. {recording} and the known speech have {shared} in common, and {enough} with that "
            "much."
        ).format(enough=enough, **facts)
    elif short:
        yield _(
            "Of the {shared} vowels marked in both {recording} and the known speech, {short} fall short of "
            "the {seconds:g} s a side that SIVE, a published method of comparing voices, asks for."
        ).format(short=len(short), **facts)


def _not_run(finding: Finding, advice: bool) -> Iterator[str]:
    by_reason: dict[str, list[str]] = {}
    for name, outcome in finding.outcomes.items():
        if name != FUSED and outcome.reason and outcome.reason.code != Code.NO_POPULATION:
            by_reason.setdefault(words_for(outcome.reason, advice=advice), []).append(name)
    for reason, names in by_reason.items():
        yield f"The system{'s' if len(names) > 1 else ''} {listed(names)} did not run: {reason}."


def _mismatch(finding: Finding, validation: PopulationModel) -> Iterator[str]:
    """Where the validation's pairs are unlike the case's."""
    question, modelled, pairs = finding.question, validation.conditions.sessions, validation.design.pairs
    marked = [one for one in question.recordings if one.vowels]
    theirs = [one.summary.machine_made for one in (*pairs.questioned, *pairs.known) if one.summary.vowels]
    if drafts := [one.name for one in marked if one.machine_made]:
        yield f"The vowels of {listed(drafts)} were marked by a program, and the marks are still a draft."
    if len(drafts) < len(marked) and any(theirs):
        yield (
            "The case's vowels were marked by the examiner, and "
            f"{'' if all(theirs) else 'some of '}the population's by machine, which may mark differently."
        )
    if (sessions := len(set(sessions_of(question.known)))) > modelled:
        yield (
            f"The known speaker has {sessions} sessions, and the validation's speakers were modelled from "
            f"{modelled}. The benefit of further sessions is not validated."
        )
    if modelled > 1 and not all(one.recording.session for one in question.known):
        yield "The known recordings name no sessions, so each file was taken as one, from its own occasion."
    sides = (
        ("questioned", [question.questioned], pairs.questioned),
        ("known", question.known, pairs.known),
    )
    for role, own, members in sides:
        amount = np.median([one.quality.net_speech for one in own])
        usual = np.median([member.summary.quality.net_speech for member in members])
        if amount > _MUCH_MORE * usual:
            yield (
                f"The {role} speech ({amount:.0f} s a recording) is much longer than the population's "
                f"({usual:.0f} s), so the validation does not show how the method does with that much."
            )
