"""Weighing the cues: how much each frame sounds like speech, and what else it sounds like most."""

from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

from voxlib.recordings.detection.cues import HOP, Cues


class Kind(StrEnum):
    """Why a stretch of a recording is not used."""

    TONE = "tone"
    MUSIC = "music"
    NOISE = "noise"
    #: It lies over the speech, and the other side of the comparison holds it too.
    SHARED = "shared sound"
    PAUSE = "pause"
    DEAD_LINE = "dead line"


#: What the four columns of the weights stand for: tones, music, bangs and barks, and machines.
RIVALS = (Kind.TONE, Kind.MUSIC, Kind.NOISE, Kind.NOISE)
#: A multinomial logistic model. For each cue: its usual value in speech, and by how much each unit above
#: that raises the log odds of each rival against speech.
_WEIGHTS = {
    "glide": (-3.6, (-5.0, -2.0, -2.5, 0.0)),
    "variety": (2.1, (-1.5, -1.0, -3.5, -1.5)),
    "movement": (1.25, (-8.0, -4.5, -1.5, -0.5)),
    "sustain": (0.55, (10.0, 10.0, -10.0, -5.0)),
    "lines": (0.4, (-3.0, 1.0, 11.0, 11.0)),
    "voicing": (0.5, (-8.5, -1.5, -2.0, 3.5)),
    "shrillness": (0.01, (50.0, 30.0, 40.0, 30.0)),
    "crest": (5.8, (0.0, -0.5, 0.8, -1.4)),
}
#: The log odds of each rival where every cue has its usual value.
_USUAL_ODDS = (-14.5, -7.5, -9.0, -7.0)
#: From these log odds up, a frame is clearly speech, and from the second it is so beyond doubt.
CLEAR, CERTAIN = 2.0, 3.0
#: A recording with fewer seconds of clear speech may hold held vowels instead, as a phonetician records them.
_LEAST_CLEAR = 1.5
#: Held vowels are at least this clearly voiced. Their pitch lies above mains hum, and within this ratio.
_HELD_VOICING, _HELD_LOWEST, _HELD_RANGE = 0.7, 65.0, 1.6
#: They make up most of what lies within this many dB of the loudest frame.
_HELD_DEPTH = 15.0


def speech_odds(cues: Cues) -> tuple[NDArray[np.float64], NDArray[np.intp]]:
    """For each frame, the log odds of speech against its strongest rival, and the rival's place in RIVALS."""
    rivals = np.tile(_USUAL_ODDS, (len(cues.times), 1))
    for name, (usual, weights) in _WEIGHTS.items():
        rivals += np.outer(getattr(cues, name) - usual, weights)
    odds = -rivals.max(axis=1)
    if np.count_nonzero(odds > CLEAR) * HOP < _LEAST_CLEAR:
        odds = np.where(_held_vowels(cues), np.maximum(odds, CERTAIN), odds)
    return odds, rivals.argmax(axis=1)


def _held_vowels(cues: Cues) -> NDArray[np.bool_]:
    """The frames of one voice that holds its vowels. A melody has a wider range of pitch."""
    held = cues.voicing > _HELD_VOICING
    pitches = cues.pitch[held & np.isfinite(cues.pitch)]
    loud = cues.level > cues.level.max(initial=-np.inf) - _HELD_DEPTH
    if not len(pitches) or held[loud].mean() < 0.5:
        return np.zeros(len(held), bool)
    low, high = np.percentile(pitches, [10, 90])
    return held & (low > _HELD_LOWEST) & (high < _HELD_RANGE * low)
