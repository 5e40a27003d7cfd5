"""A case's rooms, noise, bands and codecs, and the ways in which a population can imitate them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from validation.arrays import Floats
from voxlib.population import ladders
from voxlib.population.conditions import MatchedSide
from voxlib.population.likeness import as_stored, codec_kinds, departure, usual_codecs
from voxlib.population.members import Group, Member, Population
from voxlib.population.reasons import Code, RefusedError
from voxlib.population.settings import Settings
from voxlib.population.summary import RecordingSummary
from voxlib.recordings.model import TELEPHONE, WIDE, Band
from voxlib.recordings.quality import NOISY
from voxlib.recordings.simulation import Condition
from voxlib.recordings.surroundings import NOISE_STEP

#: Below this bandwidth in Hz no population can be matched.
_NARROWEST = 2500.0
#: A case is noisier than a group if it lies this many dB below the group's noisiest tenth.
_NOISIER = 5.0
#: A case is more reverberant than a group below this share of the lower quartile of the group's decays, and
#: drier than it above this multiple of their median.
_MORE_REVERBERANT, _DRIER = 0.8, 1.5
#: No room is heard in a group of recordings whose median decay is at least this many dB.
_DRY_GROUP = 14.0
#: Two recordings whose decays lie within this factor of each other may come from one room.
_ONE_ROOM = 1.3
#: The product of two calls' departures from a population's calls. Under one pair in a hundred of the
#: population's own kind passes it, and over nine in ten from another source.
_MOST_SHARED_DEPARTURE = 12.0
#: A recording's band was cut off if its noise is this many dB weaker around 7 kHz than from 3 to 4 kHz.
_CUT_OFF = 20.0
#: The case's own noise is simulated within this many dB of its measured level.
_OWN_NOISE_SPREAD = 3
#: The largest departure from flat, in dB, of a device that the two sides are stated to share.
_DEVICE_RIPPLE = 5


@dataclass(frozen=True)
class Channel:
    """What one side of a case has been through, as it was measured or as the examiner stated it."""

    recordings: tuple[RecordingSummary, ...]
    decay: float
    #: The kinds of codec, oldest first, and whether the examiner stated them.
    codecs: tuple[str, ...]
    stated_codecs: bool
    #: The population's condition that the examiner named for it.
    condition: str | None
    #: The band of the case's other side.
    other_band: Band

    @property
    def band(self) -> Band:
        return self.recordings[0].quality.band

    @property
    def snr(self) -> float:
        return min(one.quality.snr or 0.0 for one in self.recordings)

    @property
    def bandwidth(self) -> float:
        return min(one.quality.bandwidth for one in self.recordings)

    @property
    def two_calls(self) -> bool:
        return self.band == self.other_band == TELEPHONE


@dataclass(frozen=True)
class Departure:
    """How a call differs from a group of calls."""

    #: In room, noise and band, from `likeness.departure`.
    measures: Floats
    #: Whether the codecs of both are known, and have no kind in common.
    other_codec: bool


def channels_of(
    questioned: RecordingSummary, known: tuple[RecordingSummary, ...], settings: Settings
) -> list[Channel]:
    """The two sides. If they may come from one room, both get their mean decay, and so the same rung."""
    sides = ((questioned,), known)
    bands = [side[0].quality.band for side in sides]
    decays = [float(np.median([one.surroundings.decay for one in side])) for side in sides]
    alike = bands[0] == bands[1] and max(decays) <= _ONE_ROOM * min(decays)
    if alike and settings.shared_channel is not False and np.isfinite(sum(decays)):
        decays = [round(sum(decays)) / 2] * 2
    stated = (settings.questioned_codecs, settings.known_codecs)
    names = (settings.questioned_condition, settings.known_condition)
    return [
        Channel(
            side,
            decay,
            usual_codecs(side) if codecs is None else codec_kinds(codecs),
            codecs is not None,
            name,
            other_band,
        )
        for side, decay, codecs, name, other_band in zip(
            sides, decays, stated, names, bands[::-1], strict=True
        )
    ]


def departures(population: Population, channel: Channel) -> dict[Group, Departure]:
    """How one of a case's two calls differs from each group of the population's calls."""
    found = {}
    for group, members in population.groups.items():
        if channel.two_calls and group.band == TELEPHONE:
            theirs = usual_codecs(one.summary for one in members)
            other_codec = bool(theirs and channel.codecs) and not set(theirs) & set(channel.codecs)
            found[group] = Departure(departure(channel.recordings, members), other_codec)
    return found


def own_lines(questioned: Mapping[Group, Departure], known: Mapping[Group, Departure]) -> frozenset[Group]:
    """The groups of calls that can stand for a case's two calls, from the `departures` of each.

    Two calls mislead if they differ from the population's calls in the same way.
    """
    return frozenset(
        group
        for group, first in questioned.items()
        if first.measures @ known[group].measures < _MOST_SHARED_DEPARTURE
        and not (first.other_codec and known[group].other_codec)
    )


def imitations(
    channel: Channel,
    groups: Mapping[Group, Sequence[Member]],
    lines: frozenset[Group],
    settings: Settings,
) -> tuple[MatchedSide, ...]:
    """The ways in which these groups can stand for one side of a case, the best first.

    `lines` are the case's `own_lines`.
    """
    name, snr = channel.recordings[0].name, channel.snr
    if channel.bandwidth < _NARROWEST or snr < min(ladders.NOISE_LADDER):
        facts = {"bandwidth": channel.bandwidth, "snr": snr, "least_bandwidth": _NARROWEST}
        raise RefusedError(Code.TOO_POOR, recording=name, **facts)
    ranked = []
    for group, members in groups.items():
        if not members or group.band.rate < channel.band.rate:
            continue
        side = _with_statements(_imitation(channel, group, members), channel, members, settings)
        # The examiner who names a condition states that it is the case's own.
        if channel.two_calls and group.band == TELEPHONE and not channel.condition:
            side = replace(side, other_line=group not in lines)
        if settings.simulate or not side.simulated:
            ranked.append((_rank(side, channel, members), side))
    if not ranked:
        raise RefusedError(
            Code.NO_LIKE_RECORDINGS,
            recording=name,
            band=channel.band.name,
            snr=snr,
            decay=channel.decay,
            condition=channel.condition,
            simulate=settings.simulate,
        )
    return tuple(side for _, side in sorted(ranked, key=lambda entry: entry[0]))


def _imitation(channel: Channel, group: Group, members: Sequence[Member]) -> MatchedSide:
    """The least that has to be done to a group's recordings, by what was measured."""
    band, snr, decay = channel.band, channel.snr, channel.decay
    if group.band != band:
        # Two calls that the examiner has not described go through lines of several kinds.
        codecs = channel.codecs if channel.stated_codecs or not channel.two_calls else ()
        return MatchedSide(group, band, ladders.call_like(snr, decay, codecs, two_calls=channel.two_calls))
    theirs = as_stored(one.summary for one in members)
    low_bandwidth = np.percentile([one.summary.quality.bandwidth for one in members], 10)
    narrower = band == channel.other_band == WIDE and channel.bandwidth < 0.85 * low_bandwidth
    side = MatchedSide(group, TELEPHONE if narrower else band)
    if decay < min(_MORE_REVERBERANT * theirs["decay"].quantile(0.25), ladders.IN_ROOM):
        # Where a room's noise only hides the high frequencies, the simulated noise hides them too.
        own_band = side.band if any(map(_cut_off, channel.recordings)) else band
        return MatchedSide(group, own_band, ladders.room_like(snr, decay, band))
    if snr < min(theirs["snr"].quantile(0.1) - _NOISIER, NOISY):
        return replace(side, simulated=ladders.noise_like(snr, side.band))
    return side


def _cut_off(recording: RecordingSummary) -> bool:
    """Whether a filter or a codec has removed the high frequencies. True if the noise cannot show it."""
    levels = pd.Series(recording.noise, NOISE_STEP * np.arange(len(recording.noise)), dtype=float)
    return not levels.loc[3000:4000].mean() - levels.loc[6500:7250].mean() < _CUT_OFF


def _with_statements(
    side: MatchedSide, channel: Channel, members: Sequence[Member], settings: Settings
) -> MatchedSide:
    """With the codecs, the shared device and the case's own noise, as far as the examiner asked for them."""
    simulated = side.simulated
    plain = Condition(telephone_band=side.band == TELEPHONE)
    lacks_codecs = channel.codecs not in ((), usual_codecs(one.summary for one in members))
    if channel.stated_codecs and lacks_codecs and side.group.band == channel.band:
        simulated = replace(simulated or plain, codecs=channel.codecs)
    if settings.shared_channel:
        simulated = replace(simulated or plain, ripple=_DEVICE_RIPPLE)
    noisiest = min(channel.recordings, key=lambda one: one.quality.snr or 0.0)
    if settings.own_noise and simulated and simulated.snr and noisiest.noise:
        snr = (round(channel.snr) - _OWN_NOISE_SPREAD, round(channel.snr) + _OWN_NOISE_SPREAD)
        simulated = replace(simulated, own_noise=noisiest.noise, snr=snr)
    return replace(side, simulated=simulated)


def _rank(side: MatchedSide, channel: Channel, members: Sequence[Member]) -> tuple[float | str, ...]:
    """What speaks against a way of imitating the channel, the gravest first."""
    group, usual = side.group, as_stored(one.summary for one in members).median()
    other_band = group.band != channel.band
    room_after_codec = side.in_room and group.band == TELEPHONE
    too_dry = usual["decay"] < _DRY_GROUP and channel.decay > _DRIER * usual["decay"]
    return (
        side.other_line,
        room_after_codec,
        other_band,
        too_dry,
        bool(side.simulated),
        group.condition is None,
        -usual["snr"] if other_band else abs(usual["snr"] - channel.snr),
        group.band.name,
        group.condition or "",
    )
