"""Refusing what must not be weighed: next to no speech, several voices, one session or the same audio."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from validation.density import MIN_OWN_SESSIONS
from voxlib.population.members import Population, sessions_of
from voxlib.population.reasons import Code, Reason, RefusedError
from voxlib.population.summary import LEAST_SPEECH, RecordingSummary
from voxlib.recordings.choices import fold
from voxlib.recordings.detection.sound_kinds import Kind
from voxlib.recordings.fingerprint import find_copies

#: Without a population, this many seconds of speech are enough for tables and diagrams.
_LEAST_TO_DESCRIBE = 0.3
#: A shared sound that lasts this many times as long as the speech that is left probably lies under that too.
_MOST_SHARED = 2.0


@dataclass(frozen=True)
class Question:
    """One questioned recording against one known speaker."""

    questioned: RecordingSummary
    known: tuple[RecordingSummary, ...]
    #: The known recordings that take no part, each with the reason.
    set_aside: tuple[tuple[RecordingSummary, Reason], ...] = ()

    @property
    def recordings(self) -> tuple[RecordingSummary, ...]:
        return (self.questioned, *self.known)

    @property
    def longest(self) -> float:
        """The seconds of its longest file."""
        return max(one.quality.duration for one in self.recordings)


@dataclass
class Screen:
    population: Population | None
    #: All that will be screened, so that each questioned recording is searched for once.
    questions: Sequence[Question]
    #: Whether the results will hold a draft of the turns of a recording with several voices.
    drafts: bool
    #: Whether the target scores are to come from the known recordings.
    own_targets: bool
    _copies: dict[str, list[RecordingSummary]] = field(default_factory=dict)

    def __call__(self, question: Question) -> Question:
        """The question with only its usable known recordings. Raises `RefusedError`."""
        questioned, least = question.questioned, LEAST_SPEECH if self.population else _LEAST_TO_DESCRIBE
        for one in question.recordings if self.population else ():
            _check_not_denoised(one)
        for one in question.known:
            self._check_apart(questioned, one)
        for one in question.recordings:
            shared, seconds = one.sounds.get(Kind.SHARED, 0.0), one.quality.net_speech
            if shared and (shared > _MOST_SHARED * seconds or seconds < least < seconds + shared):
                raise RefusedError(Code.UNDER_SHARED_SOUND, recording=one.name, seconds=seconds)
        spoken = [one for one in question.known if one.quality.net_speech >= least]
        for one in [questioned] if spoken else question.recordings:
            if (seconds := one.quality.net_speech) < least:
                raise RefusedError(Code.TOO_LITTLE_SPEECH, recording=one.name, seconds=seconds, least=least)
        if mixed := [(one.name, one.voices.count) for one in (questioned, *spoken) if one.needs_turns]:
            raise RefusedError(Code.SEVERAL_VOICES, voices=mixed, drafted=self.drafts)
        if self.population:
            self._check_population(self.population, [questioned, *spoken])
        question = _one_model(question, spoken)
        if self.own_targets and (sessions := len(set(sessions_of(question.known)))) < MIN_OWN_SESSIONS:
            raise RefusedError(Code.TOO_FEW_OWN_SESSIONS, sessions=sessions, least=MIN_OWN_SESSIONS)
        return question

    def _check_apart(self, questioned: RecordingSummary, known: RecordingSummary) -> None:
        names, session = {"questioned": questioned.name, "known": known.name}, known.recording.session
        if (questioned, known) in self._repeats:
            raise RefusedError(Code.SAME_AUDIO, **names)
        if self.population and known.source_sha256 == questioned.source_sha256:
            file = (known.custody.history.original or known).name
            raise RefusedError(Code.SAME_FILE, questioned=questioned.name, known=file)
        if self.population and fold(session) and fold(session) == fold(questioned.recording.session):
            raise RefusedError(Code.SAME_SESSION, session=session, **names)

    def _check_population(self, population: Population, recordings: Sequence[RecordingSummary]) -> None:
        if not population.declares_sessions:
            raise RefusedError(Code.NO_SESSIONS_DECLARED, manifest=population.source.manifest.name)
        for one in recordings:
            if one.key not in self._copies:
                self._copies[one.key] = copies_of(one, [member.summary for member in population.members])
            for copy in self._copies[one.key]:
                facts = {"member": copy.name, "speaker": copy.recording.speaker}
                raise RefusedError(Code.ALSO_IN_POPULATION, recording=one.name, **facts)

    @cached_property
    def _repeats(self) -> set[tuple[RecordingSummary, RecordingSummary]]:
        """The questioned and known recordings that hold the same audio."""
        known: dict[RecordingSummary, dict[RecordingSummary, None]] = defaultdict(dict)
        for question in self.questions:
            known[question.questioned] |= dict.fromkeys(question.known)
        return {(one, copy) for one, others in known.items() for copy in copies_of(one, list(others))}


def _check_not_denoised(one: RecordingSummary) -> None:
    history = one.custody.history
    if history.broken and history.denoised:
        raise RefusedError(Code.PERHAPS_DENOISED, recording=one.name)
    if history.original and history.denoised:
        raise RefusedError(Code.DENOISED, recording=one.name, original=history.original.name)


def _one_model(question: Question, spoken: Sequence[RecordingSummary]) -> Question:
    """A speaker's model is calibrated for one channel, so the band with the most speech is kept."""
    band = max(
        (one.quality.band for one in spoken),
        key=lambda band: (
            sum(one.quality.net_speech for one in spoken if one.quality.band == band),
            band.rate,
        ),
    )
    kept, set_aside = list[RecordingSummary](), []
    for one in sorted(question.known, key=lambda one: (-one.quality.net_speech, one.key)):
        if one not in spoken:
            set_aside.append((one, Reason(Code.ASIDE_AS_SILENT)))
        elif one.quality.band != band:
            set_aside.append((one, Reason(Code.ASIDE_FOR_BAND, {"band": band.name})))
        elif copies := copies_of(one, kept):
            set_aside.append((one, Reason(Code.ASIDE_AS_COPY, {"original": copies[0].name})))
        else:
            kept.append(one)
    return Question(question.questioned, tuple(sorted(kept, key=question.known.index)), tuple(set_aside))


def copies_of(one: RecordingSummary, others: Sequence[RecordingSummary]) -> list[RecordingSummary]:
    found = find_copies(one.fingerprint, [other.fingerprint for other in others]) if others else []
    return [other for at, other in enumerate(others) if at in found or other.key == one.key]
