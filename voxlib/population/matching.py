"""Choosing population recordings, and their treatment, so that their pairs are like the case's pair."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import numpy as np

from validation.errors import InputError
from voxlib.population.channels import Channel, channels_of, departures, imitations, own_lines
from voxlib.population.conditions import MatchedConditions, MatchedSide
from voxlib.population.ladders import SPEECH_LADDER, VOWEL_LADDER, rung
from voxlib.population.members import (
    LEAST_SPEAKERS,
    Group,
    Population,
    paired_speakers,
    sessions_of,
    too_small,
)
from voxlib.population.settings import Settings
from voxlib.population.summary import RecordingSummary
from voxlib.population.treatment import ANY_VOWEL, Quota
from voxlib.recordings.choices import fold
from voxlib.recordings.model import TELEPHONE, WIDE
from voxlib.recordings.simulation import CONDITIONS

Result = TypeVar("Result")

#: A case with this share of the population's usual amount of speech, or of vowels, is like it as it stands.
_NEAR_IN_SPEECH, _NEAR = 0.6, 0.7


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
    conditions = conditions.sharing(settings.shared_channel)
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
        settings, channels = self.settings, channels_of(questioned, known, self.settings)
        lines = own_lines(*(self._once(departures, one) for one in channels))
        options = (self._once(_candidates, one, lines, settings) for one in channels)
        whole = self._once(_first_large_enough, *options)
        # The suspect's own target scores compare single recordings, so the population's must too.
        sessions = 1 if settings.target_scores == "suspect" else len(set(sessions_of(known)))
        members = [self.population.groups[side.group] for side in whole.sides]
        while sessions > 1 and paired_speakers(members[0], members[1], sessions) < LEAST_SPEAKERS:
            sessions -= 1
        return MatchedConditions(
            self._once(_cut, whole.questioned, (questioned,)), self._once(_cut, whole.known, known), sessions
        ).sharing(settings.shared_channel)

    def _once(self, function: Callable[..., Result], *arguments: object) -> Result:
        if (function, arguments) not in self._found:
            self._found[function, arguments] = function(self.population, *arguments)
        return self._found[function, arguments]


def _candidates(
    population: Population, channel: Channel, lines: frozenset[Group], settings: Settings
) -> tuple[MatchedSide, ...]:
    groups = list(population.groups)
    if channel.condition:
        groups = [side.group for side in _named(population, channel.condition, settings.simulate)]
    return imitations(channel, {one: population.groups.get(one, []) for one in groups}, lines, settings)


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


def _cut(population: Population, side: MatchedSide, case: Sequence[RecordingSummary]) -> MatchedSide:
    """Limit a side to the speech and vowels that the case has, where that is less than the population's."""
    members = population.groups[side.group]
    amount = float(np.median([one.quality.net_speech for one in case]))
    usual = float(np.median([member.summary.quality.net_speech for member in members]))
    seconds = rung(amount, SPEECH_LADDER) if amount < _NEAR_IN_SPEECH * usual else None
    marked = [member.summary for member in members if member.summary.vowels]
    return replace(
        side, seconds=seconds, vowels=_quota(marked, case, seconds or usual), usual=seconds or usual
    )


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
