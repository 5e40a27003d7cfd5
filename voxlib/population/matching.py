"""Choosing population recordings, and their treatment, so that their pairs are like the case's pair.

Amounts are rounded down on fixed ladders, so that like cases share one cached validation.
"""

import itertools
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from validation.errors import InputError
from voxlib.population import rooms
from voxlib.population.features import FeatureRequest
from voxlib.population.members import (
    LEAST_SPEAKERS,
    Group,
    Member,
    Population,
    paired_speakers,
    sessions_of,
    too_small,
)
from voxlib.population.reasons import Code, RefusedError
from voxlib.population.settings import Settings
from voxlib.population.summary import RecordingSummary
from voxlib.population.treatment import ANY_VOWEL, Quota, Treatment
from voxlib.recordings.choices import fold
from voxlib.recordings.model import TELEPHONE, WIDE, Band
from voxlib.recordings.quality import NOISY
from voxlib.recordings.simulation import CONDITIONS, Condition
from voxlib.systems.protocol import System

Result = TypeVar("Result")

SPEECH_LADDER = (2, 3, 5, 8, 12, 20, 30, 45, 70, 110, 180, 300)
VOWEL_LADDER = (0.05, 0.1, 0.2, 0.35, 0.5, 0.7, 1, 1.4, 2, 3, 5, 7, 10, 14, 20)
#: From each measured signal-to-noise ratio up, the range of ratios that is simulated. All in dB.
NOISE_LADDER = {0: (0, 10), 9: (8, 22), 28: (25, 40)}
#: A case within this share of the population's usual amount of speech or vowels is like it as it stands.
_NEAR = 0.7
#: A case is noisier than a group if it lies this many dB below the group's noisiest tenth.
_NOISIER = 5.0
#: Below this bandwidth in Hz no population can be matched.
_NARROWEST = 2500.0
_AS_CALL_SECONDS = 120
#: A known recording as extra training data. It has no codec, whose rounding would make gain matter.
_AS_CALL = Treatment(TELEPHONE, replace(CONDITIONS["call"], codecs=()), seconds=_AS_CALL_SECONDS)
#: The most known recordings from which a system learns what rooms do.
_MOST_LESSONS = 160
#: A case is more reverberant than a group below this share of the lower quartile of the group's decays, and
#: drier than it above this multiple of their median.
_MORE_REVERBERANT, _DRIER = 0.8, 1.5


@dataclass(frozen=True)
class MatchedSide:
    """The population's recordings that stand for one side of the case, and what is done to them."""

    group: Group
    band: Band
    simulated: Condition | None = None
    seconds: float | None = None
    vowels: Quota | None = None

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

    @property
    def sides(self) -> tuple[MatchedSide, MatchedSide]:
        return self.questioned, self.known

    @property
    def band(self) -> Band:
        """A pair is compared in the narrower of its two bands."""
        return narrowest(side.band for side in self.sides)

    @property
    def shared_rooms(self) -> bool:
        """Whether the sides may share a room and a device, so that the population's pairs must too."""
        first, second = (side.simulated and replace(side.simulated, snr=None) for side in self.sides)
        return self.known.in_room and first == second

    def trusts(self, system: System) -> bool:
        """Whether this system can give a case a likelihood ratio under these conditions.

        Two calls over one kind of line make strangers look alike, and a simulated line does not show that.
        """
        two_simulated_calls = all(side.simulated and side.simulated.codecs for side in self.sides)
        return system.resists_lines or not two_simulated_calls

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
        if simulated and side.in_room and self.shared_rooms:
            simulated = simulated.in_shared_room(rooms.shared_room_of(member))
        return Treatment(side.band, simulated, member.seed if simulated else 0, side.seconds)

    def population_requests(self, system: System, population: Population) -> list[list[FeatureRequest]]:
        """What `system` needs of the population's questioned recordings, and of its known ones."""
        questioned, known = (
            [self.request(system, side, one) for one in population.groups[side.group]] for side in self.sides
        )
        # Rooms too slight to be simulated can still make two recordings of one band look alike. Between a
        # call and a studio recording, removing what rooms do would only cost accuracy.
        one_band = self.questioned.band == self.known.band
        if system.learns_rooms and (one_band or any(side.in_room for side in self.sides)):
            for at, member in enumerate(population.groups[self.known.group][:_MOST_LESSONS]):
                known[at] = replace(known[at], in_rooms=rooms.lessons(member, known[at].treatment.band))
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
            {one.key: self.request(system, self.known, one) for one in known},
            {one.key: self._as_questioned(system, one, questioned[0]) for one in known if own_targets},
        )

    def _as_questioned(
        self, system: System, known: RecordingSummary, questioned: RecordingSummary
    ) -> FeatureRequest:
        """One of the suspect's recordings brought to the questioned recording's conditions."""
        side, simulated = self.questioned, self.questioned.simulated
        snr, decay = questioned.quality.snr or 0.0, questioned.surroundings.decay
        if known.surroundings.decay < rooms.IN_ROOM and side.in_room:  # It has a room of its own already.
            simulated = simulated and replace(simulated, reverberation=None, distance=None)
        elif questioned.quality.band == TELEPHONE and known.quality.band == WIDE:
            simulated = call_like(snr, decay)
        seconds = side.seconds or rung(questioned.quality.net_speech, SPEECH_LADDER)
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


def match_validation(
    population: Population, settings: Settings, seconds: float | None = None
) -> MatchedConditions:
    """The named conditions. Where none is named, telephone recordings are questioned and the others known."""
    questioned, known = (
        _named(population, name, settings.simulate)
        if name
        else [MatchedSide(Group(band), band) for band in bands]
        for name, bands in (
            (settings.questioned_condition, (TELEPHONE, WIDE)),
            (settings.known_condition, (WIDE, TELEPHONE)),
        )
    )
    conditions = _first_large_enough(population, questioned, known)
    return replace(conditions, questioned=replace(conditions.questioned, seconds=seconds))


@dataclass(frozen=True)
class ConditionMatcher:
    """Matches cases to one population. A long list of pairs repeats its recordings, so sides are kept."""

    population: Population
    settings: Settings
    _found: dict[object, Any] = field(default_factory=dict)

    def __call__(
        self, questioned: RecordingSummary, known: tuple[RecordingSummary, ...]
    ) -> MatchedConditions:
        """Raises `RefusedError` where the population cannot be made like the case."""
        settings, cases = self.settings, ((questioned,), known)
        wide = all(one.quality.band == WIDE for one in (questioned, *known))
        names = (settings.questioned_condition, settings.known_condition)
        decays = rooms.decays_to_match(questioned, known)
        calls = all(one.quality.band == TELEPHONE for one in (questioned, *known))
        dry_calls = calls and min(decays) >= rooms.DRY
        options = (
            self._once(_candidates, case, name, decay, wide, dry_calls, settings.simulate)
            for case, name, decay in zip(cases, names, decays, strict=True)
        )
        whole = self._once(_first_large_enough, *options)
        # The suspect's own target scores compare single recordings, so the population's must too.
        sessions = 1 if settings.target_scores == "suspect" else len(set(sessions_of(known)))
        members = [self.population.groups[side.group] for side in whole.sides]
        while sessions > 1 and paired_speakers(members[0], members[1], sessions) < LEAST_SPEAKERS:
            sessions -= 1
        return MatchedConditions(
            self._once(_cut, whole.questioned, cases[0]), self._once(_cut, whole.known, known), sessions
        )

    def _once(self, function: Callable[..., Result], *arguments: object) -> Result:
        if (function, arguments) not in self._found:
            self._found[function, arguments] = function(self.population, *arguments)
        return self._found[function, arguments]


def call_like(snr: float, decay: float) -> Condition:
    """The simulated call for a recording with this signal-to-noise ratio and this decay."""
    call = CONDITIONS["call"]
    if decay < rooms.CALL_IN_ROOM:
        return replace(room_like(snr, decay, TELEPHONE), codecs=call.codecs)
    return replace(call, snr=_noise_like(snr, NOISE_LADDER))


def room_like(snr: float, decay: float, band: Band) -> Condition:
    """The simulated room for a recording with this signal-to-noise ratio and this decay."""
    room = CONDITIONS["hall" if decay < rooms.IN_HALL else "quiet-room"]
    return replace(room, snr=_noise_like(snr, rooms.ROOM_NOISE_LADDER), telephone_band=band == TELEPHONE)


def _noise_like(snr: float, ladder: Mapping[int, tuple[int, int]]) -> tuple[int, int]:
    return ladder[int(rung(snr, tuple(ladder)))]


def rung(value: float, ladder: Sequence[float]) -> float:
    """The highest rung at or below the value, or the lowest rung."""
    return max((step for step in ladder if step <= value + 1e-6), default=ladder[0])


def _first_large_enough(
    population: Population, questioned: Sequence[MatchedSide], known: Sequence[MatchedSide]
) -> MatchedConditions:
    most, groups = -1, []
    for first, second in itertools.product(questioned, known):
        found = paired_speakers(
            population.groups.get(first.group, []), population.groups.get(second.group, [])
        )
        if found >= LEAST_SPEAKERS:
            return MatchedConditions(first, second)
        if found > most:
            most, groups = found, list(dict.fromkeys([first.group, second.group]))
    raise too_small(population, most, groups)


def _named(population: Population, name: str, simulate: bool) -> list[MatchedSide]:
    """The condition's recordings in their commonest band, or else a simulation of that name."""
    groups = [group for group in population.groups if fold(group.condition or "") == fold(name)]
    if groups:
        group = max(groups, key=lambda group: (len(population.groups[group]), group.band.rate))
        return [MatchedSide(group, group.band)]
    if simulate and (condition := CONDITIONS.get(fold(name))):
        return [MatchedSide(Group(WIDE), TELEPHONE if condition.telephone_band else WIDE, condition)]
    names = sorted({member.summary.recording.condition for member in population.members} - {""})
    raise InputError(
        f"{population.source.manifest}: no recording with speech has the condition '{name}'. "
        + (f"Its conditions are {', '.join(names)}." if names else "Give each row's in a column `condition`.")
    )


def _candidates(
    population: Population,
    case: Sequence[RecordingSummary],
    name: str | None,
    decay: float,
    wide: bool,
    dry_calls: bool,
    simulate: bool,
) -> tuple[MatchedSide, ...]:
    """The ways to imitate these recordings' room, channel and noise, the best first.

    `wide` says that both sides of the pair are wide-band, and `dry_calls` that both are calls with no room.
    """
    band, snr = case[0].quality.band, min(one.quality.snr or 0.0 for one in case)
    bandwidth = min(one.quality.bandwidth for one in case)
    if bandwidth < _NARROWEST or snr < min(NOISE_LADDER):
        raise RefusedError(
            Code.TOO_POOR, recording=case[0].name, bandwidth=bandwidth, snr=snr, least_bandwidth=_NARROWEST
        )
    groups = [side.group for side in _named(population, name, simulate)] if name else population.groups
    ranked = []
    for group in groups:
        members = population.groups.get(group, [])
        qualities = [member.summary.quality for member in members]
        if not qualities or group.band.rate < band.rate:
            continue
        noisiest, usual = np.percentile([quality.snr or 0.0 for quality in qualities], [10, 50])
        low_decay, usual_decay = rooms.decay_quartiles(members)
        # Two calls that are both drier than a population's would look alike, and no echo can be taken away.
        if dry_calls and usual_decay < rooms.DRY_GROUP:
            continue
        side = MatchedSide(group, band)
        if group.band != band:
            side = MatchedSide(group, band, rooms.DRY_CALL if dry_calls else call_like(snr, decay))
        elif wide and bandwidth < 0.85 * np.percentile([one.bandwidth for one in qualities], 10):
            side = MatchedSide(group, TELEPHONE)
        if not side.simulated and decay < min(_MORE_REVERBERANT * low_decay, rooms.IN_ROOM):
            side = replace(side, simulated=room_like(snr, decay, band))
        if not side.simulated and snr < min(noisiest - _NOISIER, NOISY):
            noise = Condition(snr=_noise_like(snr, NOISE_LADDER), telephone_band=side.band == TELEPHONE)
            side = replace(side, simulated=noise)
        if simulate or not side.simulated:
            distance = -usual if group.band != band else abs(usual - snr)
            room_after_codec = side.in_room and group.band == TELEPHONE
            too_dry = usual_decay < rooms.DRY_GROUP and decay > _DRIER * usual_decay
            order = (
                room_after_codec,
                group.band != band,
                too_dry,
                bool(side.simulated),
                group.condition is None,
                distance,
            )
            ranked.append(((*order, group.band.name, group.condition or ""), side))
    if not ranked:
        facts = {"band": band.name, "snr": snr, "decay": decay, "condition": name, "simulate": simulate}
        raise RefusedError(Code.NO_LIKE_RECORDINGS, recording=case[0].name, **facts)
    return tuple(side for _, side in sorted(ranked, key=lambda entry: entry[0]))


def _cut(population: Population, side: MatchedSide, case: Sequence[RecordingSummary]) -> MatchedSide:
    """Limit a side to the speech and vowels that the case has, where that is less than the population's."""
    members = population.groups[side.group]
    amount = float(np.median([one.quality.net_speech for one in case]))
    usual = float(np.median([member.summary.quality.net_speech for member in members]))
    seconds = rung(amount, SPEECH_LADDER) if amount < _NEAR * usual else None
    marked = [member.summary for member in members if member.summary.vowels]
    return replace(side, seconds=seconds, vowels=_quota(marked, case, seconds or usual))


def _quota(
    marked: Sequence[RecordingSummary], case: Sequence[RecordingSummary], seconds: float
) -> Quota | None:
    """None where the case is marked as fully as `seconds` of the population's speech, or not at all."""
    theirs, own = _mean_vowels(marked), _mean_vowels([one for one in case if one.vowels])
    own = {ipa: amount for ipa, amount in sorted(own.items()) if ipa in theirs}
    if not own:
        return None
    if sum(theirs[ipa] for ipa in own) < _NEAR * sum(theirs.values()):
        return tuple((ipa, rung(amount, VOWEL_LADDER)) for ipa, amount in own.items())
    density = float(np.median([sum(one.vowels.values()) / one.quality.net_speech for one in marked]))
    if sum(own.values()) < _NEAR**2 * density * seconds:
        return ((ANY_VOWEL, rung(sum(own.values()), VOWEL_LADDER)),)
    return None


def _mean_vowels(recordings: Sequence[RecordingSummary]) -> dict[str, float]:
    means: dict[str, float] = defaultdict(float)
    for one in recordings:
        for ipa, seconds in one.vowels.items():
            means[ipa] += seconds / len(recordings)
    return dict(means)
