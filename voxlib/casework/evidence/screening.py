"""Refusing what must not be weighed: next to no speech, several voices, one session or the same audio."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from validation.errors import UnsuitableError
from voxlib.casework.population.members import Population
from voxlib.casework.population.survey import LEAST_SPEECH, Surveyed
from voxlib.recordings.choices import fold
from voxlib.recordings.fingerprint import find_copies

#: Without a population, this many seconds of speech are enough for tables and diagrams.
_LEAST_TO_DESCRIBE = 0.3


@dataclass(frozen=True)
class Question:
    """One questioned recording against one known speaker."""

    questioned: Surveyed
    known: tuple[Surveyed, ...]
    #: The known recordings that take no part, each with the reason.
    set_aside: tuple[tuple[Surveyed, str], ...] = ()

    @property
    def longest(self) -> float:
        """The seconds of its longest file."""
        return max(one.quality.duration for one in (self.questioned, *self.known))


@dataclass
class Screen:
    population: Population | None
    #: All that will be screened, so that each questioned recording is searched for once.
    questions: Sequence[Question]
    #: Whether the results will hold a draft of the turns of a recording with several voices.
    drafts: bool = True
    _copies: dict[str, str] = field(default_factory=dict)

    def __call__(self, question: Question) -> Question:
        """The question with only its usable known recordings. Raises `UnsuitableError`."""
        questioned, least = question.questioned, LEAST_SPEECH if self.population else _LEAST_TO_DESCRIBE
        for one in question.known:
            if (questioned, one) in self._repeats:
                raise UnsuitableError(
                    f"{questioned.name} and {one.name} hold the same audio. A recording cannot be compared "
                    "with a copy of itself: give a known recording from another occasion."
                )
            if self.population and one.sha256 == questioned.sha256:
                raise UnsuitableError(
                    f"Both sides come from the one file {one.name}. Speech from one session is more alike "
                    "than any pair in the validation: give a known recording from another occasion."
                )
            session = fold(one.recording.session)
            if self.population and session and session == fold(questioned.recording.session):
                raise UnsuitableError(
                    f"{questioned.name} and {one.name} are both declared to be from the session "
                    f"'{one.recording.session}'. Speech from one session is more alike than any pair in the "
                    "validation: give a known recording from another occasion. If they do come from two "
                    "occasions, give their sessions different names."
                )
        spoken = [one for one in question.known if one.quality.net_speech >= least]
        for one in [questioned, *([] if spoken else question.known)]:
            if one.quality.net_speech < least:
                raise UnsuitableError(
                    f"{one.name} holds next to no speech: {one.quality.net_speech:.1f} s, where {least:g} s "
                    "is the least. Check the channel, the turn and the stretch."
                )
        if mixed := [one for one in (questioned, *spoken) if one.needs_turns]:
            raise _several_voices(mixed, self.drafts)
        if self.population and not self.population.declares_sessions:
            raise UnsuitableError(
                f"The population's manifest, {self.population.source.manifest.name}, declares no sessions. "
                "Two files from one occasion would make the method look better than it is. Add a column "
                "`session`, and give the recordings of a speaker the same name there if they were made on "
                "one occasion, and different names if they were not."
            )
        for one in (questioned, *spoken):
            if member := self._in_population(one):
                raise UnsuitableError(
                    f"{one.name} is also in the population, as {member}. The population must hold no "
                    "recording of the case: exclude that speaker from it."
                )
        return _one_model(question, spoken)

    @cached_property
    def _repeats(self) -> set[tuple[Surveyed, Surveyed]]:
        """The questioned and known recordings that hold the same audio."""
        known: dict[Surveyed, dict[Surveyed, None]] = defaultdict(dict)
        for question in self.questions:
            known[question.questioned] |= dict.fromkeys(question.known)
        return {(one, copy) for one, others in known.items() for copy in _copies_of(one, list(others))}

    def _in_population(self, one: Surveyed) -> str:
        if self.population and one.key not in self._copies:
            copies = _copies_of(one, [member.surveyed for member in self.population.members])
            self._copies[one.key] = "".join(f"{c.name} of speaker {c.recording.speaker}" for c in copies[:1])
        return self._copies.get(one.key, "")


def _several_voices(recordings: Sequence[Surveyed], drafts: bool) -> UnsuitableError:
    found = " ".join(f"{one.name} seems to hold {one.voices.count} voices." for one in recordings)
    draft = (
        "A draft of the turns is in the folder `speech` of the results. Correct it in Praat, and save it "
        "beside the recording under the recording's name."
        if drafts
        else "Draft the turns with `voxlib segment --speakers auto`, and correct them in Praat."
    )
    return UnsuitableError(
        f"{found} Only one person's speech may be compared, and no speaker's turns were chosen. {draft} Then "
        "name the speaker with `turn` in case.toml or a table, or with --questioned-turn and --known-turn. "
        "If you have listened and only one person speaks, declare that with `one_speaker = true` in "
        "case.toml, a column `one_speaker`, or --one-speaker."
    )


def _one_model(question: Question, spoken: Sequence[Surveyed]) -> Question:
    """A speaker's model is calibrated for one channel, so the band with the most speech is kept."""
    band = max(
        (one.quality.band for one in spoken),
        key=lambda band: (
            sum(one.quality.net_speech for one in spoken if one.quality.band == band),
            band.rate,
        ),
    )
    kept, set_aside = list[Surveyed](), []
    for one in sorted(question.known, key=lambda one: (-one.quality.net_speech, one.key)):
        if one not in spoken:
            set_aside.append((one, "it holds next to no speech"))
        elif one.quality.band != band:
            set_aside.append((one, f"most of the known speech is in the {band.name} band, and this is not"))
        elif copies := _copies_of(one, kept):
            set_aside.append((one, f"it repeats audio of {copies[0].name}"))
        else:
            kept.append(one)
    return Question(question.questioned, tuple(sorted(kept, key=question.known.index)), tuple(set_aside))


def _copies_of(one: Surveyed, others: Sequence[Surveyed]) -> list[Surveyed]:
    found = find_copies(one.fingerprint, [other.fingerprint for other in others]) if others else []
    return [other for at, other in enumerate(others) if at in found or other.key == one.key]
