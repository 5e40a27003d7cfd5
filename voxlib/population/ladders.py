"""The few amounts of speech, rooms, noises and lines to which a case's conditions are rounded.

Cases on the same rungs share one cached validation.
"""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import replace

from voxlib.population.members import Member
from voxlib.population.treatment import Treatment
from voxlib.recordings.model import TELEPHONE, Band
from voxlib.recordings.simulation import CONDITIONS, SHARED_CHANNELS, Condition

#: In seconds.
SPEECH_LADDER = (2, 3, 5, 8, 12, 20, 30, 45, 70, 110, 180, 300)
VOWEL_LADDER = (0.05, 0.1, 0.2, 0.35, 0.5, 0.7, 1, 1.4, 2, 3, 5, 7, 10, 14, 20)
#: From each measured signal-to-noise ratio up, the range of ratios that is simulated. All in dB.
NOISE_LADDER = {0: (0, 10), 9: (8, 22), 28: (25, 40)}
#: The same in a room. Echoes fill the pauses, so a quiet room measures lower than a quiet studio.
_ROOM_NOISE_LADDER = {0: (0, 10), 9: (8, 20), 18: (20, 38)}
#: The same for two calls, whose shared lines divide the range between them.
_LINE_NOISE_LADDER = {0: (0, 10), 9: (10, 34)}
#: Decays in dB. Below the first a recording needs a hall, below the second a call needs a room and a distant
#: microphone, and below the third a wide-band recording does.
IN_HALL, CALL_IN_ROOM, IN_ROOM = 6.0, 10.0, 12.0
#: The kinds of codec that make a telephone line.
_TELEPHONE_CODECS = {"landline", "gsm", "mobile"}
#: A mobile telephone at the mouth, anywhere from the open air to a bare room.
_LINE = Condition(
    reverberation=(0.05, 0.6),
    ripple=5,
    telephone_band=True,
    codecs=("mobile",),
    steady_noise=True,
    lost_packets=(0, 0.03),
)
#: What an excerpt goes through, so that a system can learn what rooms and noise do, and what lines do.
_ROOM_LESSONS = (
    None,
    *(CONDITIONS[name] for name in ("quiet-room", "noisy-room", "hall")),
    Condition(snr=(8, 20), ripple=5, steady_noise=True),
)
_LINE_LESSONS = (
    replace(_LINE, reverberation=None, snr=(25, 40)),
    replace(_LINE, reverberation=None, snr=(8, 20)),
    replace(_LINE, snr=(10, 25)),
)
_LESSON_SECONDS = 12


def rung(value: float, ladder: Sequence[float]) -> float:
    """The highest rung at or below the value, or the lowest rung."""
    return max((step for step in ladder if step <= value + 1e-6), default=ladder[0])


def noise_like(snr: float, band: Band) -> Condition:
    """The simulated noise alone, for a recording with this signal-to-noise ratio."""
    return Condition(snr=_noise_rung(snr, NOISE_LADDER), telephone_band=band == TELEPHONE)


def room_like(snr: float, decay: float, band: Band) -> Condition:
    """The simulated room for a recording with this signal-to-noise ratio and this decay."""
    room = CONDITIONS["hall" if decay < IN_HALL else "quiet-room"]
    return replace(room, snr=_noise_rung(snr, _ROOM_NOISE_LADDER), telephone_band=band == TELEPHONE)


def call_like(snr: float, decay: float, codecs: tuple[str, ...], *, two_calls: bool = False) -> Condition:
    """The simulated call for such a recording, which is known to have passed through these kinds of codec."""
    if not _TELEPHONE_CODECS.intersection(codecs):
        codecs = ("mobile", *codecs)
    if decay < CALL_IN_ROOM:
        call = room_like(snr, decay, TELEPHONE)
    elif two_calls:
        call = replace(_LINE, snr=_noise_rung(snr, _LINE_NOISE_LADDER))
    else:
        call = replace(CONDITIONS["call"], snr=_noise_rung(snr, NOISE_LADDER))
    return replace(call, codecs=codecs, lost_packets=_LINE.lost_packets if "mobile" in codecs else None)


def shared_channel_of(member: Member) -> int:
    """The number of the room or line through which all of this member's speaker's recordings go."""
    return zlib.crc32(member.speaker.encode()) % SHARED_CHANNELS


def lessons(member: Member, band: Band, *, lines: bool) -> tuple[Treatment, ...]:
    """The treatments that fill `Sample.in_rooms`. With `lines`, telephone lines are among them."""
    narrow = band.rate == TELEPHONE.rate
    return tuple(
        Treatment(band, one and replace(one, telephone_band=narrow), member.seed + number, _LESSON_SECONDS)
        for number, one in enumerate(_ROOM_LESSONS + (_LINE_LESSONS if lines else ()), start=2)
    )


def _noise_rung(snr: float, ladder: Mapping[int, tuple[int, int]]) -> tuple[int, int]:
    return ladder[int(rung(snr, tuple(ladder)))]
