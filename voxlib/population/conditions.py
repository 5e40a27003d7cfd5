"""The conditions under which a population stands for a case, and what each system needs under them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from voxlib.population import ladders
from voxlib.population.features import FeatureRequest
from voxlib.population.likeness import codec_kinds
from voxlib.population.members import Group, Member, Population
from voxlib.population.reasons import Code, Reason
from voxlib.population.selection import SystemSelection
from voxlib.population.summary import RecordingSummary
from voxlib.population.treatment import Quota, Treatment
from voxlib.recordings.model import TELEPHONE, WIDE, Band
from voxlib.recordings.simulation import CONDITIONS, Condition
from voxlib.systems.protocol import System

Result = TypeVar("Result")

_AS_CALL_SECONDS = 120
#: A known recording as extra training data. It has no codec, whose rounding would make gain matter.
_AS_CALL = Treatment(TELEPHONE, replace(CONDITIONS["call"], codecs=()), seconds=_AS_CALL_SECONDS)
#: The most known recordings from which a system learns what rooms and lines do.
_MOST_LESSONS = 160


@dataclass(frozen=True)
class MatchedSide:
    """The population's recordings that stand for one side of the case, and what is done to them."""

    group: Group
    band: Band
    simulated: Condition | None = None
    seconds: float | None = None
    vowels: Quota | None = None
    #: For a case, the usual seconds of speech in one of these recordings after they are cut.
    usual: float | None = field(default=None, compare=False)
    #: Whether they are calls over another kind of line than the two calls of the case.
    other_line: bool = False

    @property
    def in_room(self) -> bool:
        """Whether a room with a distant microphone is simulated."""
        return bool(self.simulated and self.simulated.distance)


class CaseSides(NamedTuple, Generic[Result]):
    """Something of each of a case's recordings, by the recordings' keys."""

    questioned: dict[str, Result]
    known: dict[str, Result]
    #: The known recordings in the questioned conditions, where the suspect's own target scores are wanted.
    known_as_questioned: dict[str, Result]


@dataclass(frozen=True)
class MatchedConditions:
    """The conditions under which a population stands for a case, or is validated."""

    questioned: MatchedSide
    known: MatchedSide
    #: How many sessions form a known speaker's model.
    sessions: int = 1
    #: Whether the population's pairs share their simulated room, device or line, as the case's pair may.
    shared_channel: bool = False

    @property
    def sides(self) -> tuple[MatchedSide, MatchedSide]:
        return self.questioned, self.known

    @property
    def band(self) -> Band:
        """A pair is compared in the narrower of its two bands."""
        return narrowest(side.band for side in self.sides)

    @property
    def one_band(self) -> bool:
        """Whether both sides have the same band, unlike a call and a studio recording."""
        return self.questioned.band == self.known.band

    def sharing(self, stated: bool | None) -> "MatchedConditions":
        """With `shared_channel` as the examiner stated it, or else for two calls and for two like rooms."""
        first, second = (side.simulated for side in self.sides)
        if first is None or second is None:
            return self
        two_calls = first.codecs and second.codecs and self.questioned.band == self.known.band == TELEPHONE
        like_rooms = first.distance and first.distance == second.distance and first.codecs == second.codecs
        return replace(self, shared_channel=bool(two_calls or like_rooms) if stated is None else stated)

    def trusted(self, selection: SystemSelection) -> SystemSelection:
        """Without the systems that can give a case no likelihood ratio under these conditions.

        Two calls over one kind of line make strangers look alike, and calls over another line do not show it.
        """
        if not any(side.other_line for side in self.sides):
            return selection
        systems = {name: one for name, one in selection.systems.items() if one.resists_lines}
        misled = {name: Reason(Code.MISLED_BY_LINE) for name in selection.systems if name not in systems}
        return replace(selection, systems=systems, absent={**misled, **selection.absent})

    def request(self, system: System, side: MatchedSide, one: Member | RecordingSummary) -> FeatureRequest:
        """What `system` needs of a population's member, which is treated, or of a case's recording."""
        band = side.band.unfiltered if system.keeps_band else self.band
        as_call = _AS_CALL if system.wants_calls and side.band != self.band else None
        if isinstance(one, RecordingSummary):
            return FeatureRequest(system, one, Treatment(band), as_call=as_call)
        treatment = replace(self.treatment(side, one), band=band)
        if system.needs_vowels and side.vowels is not None:
            treatment = replace(treatment, seconds=None, vowels=side.vowels)
        if as_call:
            as_call = replace(as_call, seed=one.seed, seconds=min(side.seconds or np.inf, _AS_CALL_SECONDS))
            if treatment.simulated:  # The case's recording is in its room when it goes through the call.
                as_call = replace(as_call, simulated=treatment.simulated, then=as_call.simulated)
        return FeatureRequest(system, one.summary, treatment, one.speaker, as_call)

    def treatment(self, side: MatchedSide, member: Member) -> Treatment:
        """What makes a population's member like this side of the case."""
        simulated = side.simulated
        if simulated and self.shared_channel:
            simulated = simulated.in_shared_channel(ladders.shared_channel_of(member))
        return Treatment(side.band, simulated, member.seed if simulated else 0, side.seconds)

    def population_requests(self, system: System, population: Population) -> list[list[FeatureRequest]]:
        """What `system` needs of the population's questioned recordings, and of its known ones."""
        questioned, known = (
            [self.request(system, side, one) for one in population.groups[side.group]] for side in self.sides
        )
        # Rooms too slight to be simulated can still make two recordings of one band look alike. Between a
        # call and a studio recording, removing what rooms do would only cost accuracy.
        two_calls = self.one_band and self.known.band == TELEPHONE
        if system.learns_rooms and (self.one_band or any(side.in_room for side in self.sides)):
            for at, member in enumerate(population.groups[self.known.group][:_MOST_LESSONS]):
                lessons = ladders.lessons(member, known[at].treatment.band, lines=two_calls)
                known[at] = replace(known[at], in_rooms=lessons)
        return [questioned, known]

    def case_requests(
        self,
        system: System,
        questioned: Sequence[RecordingSummary],
        known: Sequence[RecordingSummary],
        *,
        own_targets: bool,
    ) -> CaseSides[FeatureRequest]:
        """What `system` needs of a case's recordings. `own_targets` takes a single questioned recording."""
        return CaseSides(
            {one.key: self.request(system, self.questioned, one) for one in questioned},
            {one.key: self._in_pieces(self.request(system, self.known, one)) for one in known},
            {one.key: self._as_questioned(system, one, questioned[0]) for one in known if own_targets},
        )

    def _in_pieces(self, whole: FeatureRequest) -> FeatureRequest:
        """A long known recording is scored in pieces of the population's length, as it was calibrated.

        A system of marked vowels takes it whole, because the population is matched to the number of marks.
        """
        speech = whole.summary.quality.net_speech
        count = int(speech // (self.known.usual or np.inf))
        if count < 2 or whole.system.needs_vowels:
            return whole
        pieces, seconds = [], speech / count
        for skipped in seconds * np.arange(count):
            piece = partial(replace, skipped=float(skipped), seconds=seconds)
            pieces.append(
                replace(
                    whole, treatment=piece(whole.treatment), as_call=whole.as_call and piece(whole.as_call)
                )
            )
        # Only a system that has tables and diagrams needs the whole as well.
        return replace(whole if whole.system.descriptive else pieces[0], pieces=tuple(pieces))

    def _as_questioned(
        self, system: System, known: RecordingSummary, questioned: RecordingSummary
    ) -> FeatureRequest:
        """One of the suspect's recordings brought to the questioned recording's conditions."""
        side, simulated = self.questioned, self.questioned.simulated
        snr, decay = questioned.quality.snr or 0.0, questioned.surroundings.decay
        if known.surroundings.decay < ladders.IN_ROOM and side.in_room:  # It has a room of its own already.
            simulated = simulated and replace(simulated, reverberation=None, distance=None)
        elif questioned.quality.band == TELEPHONE and known.quality.band == WIDE:
            simulated = ladders.call_like(snr, decay, codec_kinds(questioned.codecs))
        seconds = side.seconds or ladders.rung(questioned.quality.net_speech, ladders.SPEECH_LADDER)
        side = replace(side, simulated=simulated, seconds=seconds)
        member = Member(known, "", "", seed=round(10 * known.quality.net_speech))
        return replace(self.request(system, side, member), as_call=None)


def narrowest(bands: Iterable[Band]) -> Band:
    """The band in which recordings of these bands can all be compared."""
    return min(bands, key=lambda band: band.rate)


def without_population(recordings: Sequence[RecordingSummary]) -> MatchedConditions:
    """Both sides in the narrowest of the recordings' bands, which is all that a description needs."""
    band = narrowest(one.quality.band for one in recordings)
    return MatchedConditions(MatchedSide(Group(band), band), MatchedSide(Group(band), band))
