"""How many people speak in a recording, and when each of them does. See docs/methods/voices.md."""

import math
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from validation.arrays import Bools, Floats
from voxlib.acoustics.embedding import WindowEmbedder
from voxlib.acoustics.excerpts import STEP
from voxlib.acoustics.network import Network
from voxlib.acoustics.talk import Talk, talk_in, window_pitch
from voxlib.acoustics.voice_groups import Rule, Windows, group_windows
from voxlib.acoustics.voice_turns import label_frames
from voxlib.recordings.model import Speech
from voxlib.recordings.spans import Spans, covered, intersect, merge, subtract, total

_NETWORK = Rule(distance=0.55, relative=True, scarcity=0.6, drift=0.6, sexes=0.0, enough=30.0)
_CEPSTRA = Rule(distance=0.044, relative=False, scarcity=1.0, drift=1.1, sexes=0.4, enough=math.inf)
#: All voices are more alike in the telephone band, so there they need only this part of the distance.
_NETWORK_ON_A_CALL = replace(_NETWORK, distance=0.74 * _NETWORK.distance)
_CEPSTRA_ON_A_CALL = replace(_CEPSTRA, distance=0.57 * _CEPSTRA.distance, scatter=0.07)
#: The natural logarithm of the distance that is needed rises by this much for each unit by which
#: `Talk.steadiness` is above its usual value.
_PER_STEADINESS, _USUAL_STEADINESS = 2.3, 0.3
#: Without the network it also rises by this much for each dB by which `Talk.dynamic_range` is above its own.
_PER_DECIBEL, _USUAL_RANGE = 0.04, 20.0
#: A dynamic range counts only between these limits in dB. The upper one is that of clean speech.
_RANGE_LIMITS = (17.0, 28.0)
#: A window counts in full within this many dB of the usual level, and hardly at all from twice as many.
_LEVEL_SPREAD = 8.0
#: Beside the embedding, the cepstra are multiplied by this.
_CEPSTRAL_WEIGHT = 1.4
#: Beside the cepstra, an octave of F0 counts as this distance, up to so many octaves from the median.
_PITCH_WEIGHT, _PITCH_REACH = 0.25, 0.6
#: The octaves by which a voice rises for each dB that it grows louder.
_EFFORT = 0.02
#: No window's cepstra lie further from the centre than this many times the median squared distance.
_FURTHEST = 1.5
#: How odd a window must be, by the network and by cepstra, to be another voice among `_FEW` windows.
_STRAY_NETWORK, _STRAY_CEPSTRA, _FEW = 0.44, 3.7, 25
#: A stray voice is within this many dB of the usual level. Shouts and whispers are unlike any voice.
_STRAY_LEVEL = 7.0
#: Fewer loud seconds than this cannot be clearly another voice.
_STRAY_SECONDS = 0.9
#: A turn shorter than this many seconds is left out, unless the voice has no longer one.
_SHORTEST_TURN = 0.25


@dataclass(frozen=True)
class Voices:
    """The voices in a recording. Times are in seconds on the file's timeline.

    Attributes:
        turns: when each voice speaks, the voice with most talk first. Doubtful stretches are in none.
        method: what told them apart, the speaker network or cepstra.
        stray: stretches that are clearly not the first voice, even if too short to count as a voice.
    """

    turns: tuple[Spans, ...]
    method: Literal["network", "cepstra"]
    stray: Spans = field(default_factory=lambda: merge([]))

    @property
    def count(self) -> int:
        """The number of voices: 0 with no speech, and 1 if there is too little speech to tell."""
        return len(self.turns)


def tell_voices(speech: Speech, *, speakers: int | None = None, network: Network | None = None) -> Voices:
    """Tell apart the voices within `speech.spans`.

    Args:
        speakers: the number of voices, or None to estimate it. A few seconds of speech may give fewer.
        network: the speaker network's file and its SHA-256, or None to use cepstra.
    """
    method: Literal["network", "cepstra"] = "network" if network else "cepstra"
    if not len(speech.spoken):
        return Voices((), method)
    talk = talk_in(speech)
    if talk is None:
        return Voices((speech.spoken,), method)
    embedder, embeddings = None, None
    if network:
        model, digest = network
        embedder = WindowEmbedder(speech, talk.times, model, model_sha256=digest)
        embeddings = embedder(talk.edges[:-1], talk.edges[1:])
    windows, rule = _by_cepstra(speech, talk) if embeddings is None else _by_network(talk, embeddings)
    labels = group_windows(windows, rule, speakers)
    if not labels.any():
        stray = _spans(speech, talk, _stray_frames(talk, _stray(talk, embeddings)))
        return Voices((subtract(speech.spoken, stray),), method, stray)
    frames = label_frames(talk, labels, embedder)
    found = [_without_scraps(_spans(speech, talk, frames == label)) for label in range(labels.max() + 1)]
    turns = tuple(sorted(found, key=total, reverse=True))
    return Voices(turns, method, merge(np.vstack(turns[1:])))


def _by_network(talk: Talk, embeddings: Floats) -> tuple[Windows, Rule]:
    vectors = np.column_stack([embeddings, _CEPSTRAL_WEIGHT * talk.window_cepstra])
    rule = _NETWORK_ON_A_CALL if talk.call else _NETWORK
    rule = replace(rule, distance=rule.distance * _sharpness(talk))
    return Windows(vectors, _weights(talk), talk.window_seconds, np.full(len(vectors), np.nan)), rule


def _by_cepstra(speech: Speech, talk: Talk) -> tuple[Windows, Rule]:
    pitch = window_pitch(speech, talk)
    calm = pitch - _EFFORT * talk.window_levels
    voiced = np.isfinite(calm)
    raised = np.where(voiced, calm - np.median(calm[voiced]), 0) if voiced.any() else np.zeros(len(calm))
    vectors = np.column_stack([talk.window_cepstra, _PITCH_WEIGHT * raised.clip(-_PITCH_REACH, _PITCH_REACH)])
    vectors -= np.average(vectors, axis=0, weights=talk.window_seconds)
    squares = (vectors**2).sum(axis=1) + 1e-12
    vectors *= np.sqrt(np.minimum(1, _FURTHEST * np.median(squares) / squares))[:, None]
    clarity = _PER_DECIBEL * (float(np.clip(talk.dynamic_range, *_RANGE_LIMITS)) - _USUAL_RANGE)
    rule = _CEPSTRA_ON_A_CALL if talk.call else _CEPSTRA
    rule = replace(rule, distance=rule.distance * _sharpness(talk), clarity=clarity)
    return Windows(vectors, _weights(talk), talk.window_seconds, pitch), rule


def _sharpness(talk: Talk) -> float:
    """Noise and codecs blur all differences, those within one voice too. Reverberation sharpens them."""
    return math.exp(_PER_STEADINESS * (talk.steadiness - _USUAL_STEADINESS))


def _unusual_level(talk: Talk) -> Floats:
    """The dB by which each window is louder or quieter than the median window."""
    return np.abs(talk.window_levels - np.median(talk.window_levels))


def _weights(talk: Talk) -> Floats:
    return np.asarray(talk.window_seconds * np.clip(2 - _unusual_level(talk) / _LEVEL_SPREAD, 0.05, 1))


def _stray(talk: Talk, embeddings: Floats | None) -> Bools:
    """Which windows are far less like all the others than a window usually is."""
    vectors = talk.window_cepstra if embeddings is None else embeddings
    weights, seconds = _weights(talk), talk.window_seconds
    others = (weights @ vectors - weights[:, None] * vectors) / (weights.sum() - weights)[:, None]
    if embeddings is None:
        squares = ((vectors - others) ** 2).sum(axis=1)
        oddness = seconds * squares / (np.median(squares) + 1e-12) / _STRAY_CEPSTRA
    else:
        alike = (vectors * others).sum(axis=1) / np.linalg.norm(others, axis=1)
        oddness = np.sqrt(seconds) * (np.median(alike) - alike) / _STRAY_NETWORK
    # Among more windows, the oddest of one voice's own is odder.
    needed = 1 + 0.15 * math.log(max(1, len(vectors) / _FEW))
    telling = (_unusual_level(talk) < _STRAY_LEVEL) & (talk.window_loud_seconds >= _STRAY_SECONDS)
    odd = np.asarray((oddness > needed) & telling)
    if embeddings is None or not odd.any():
        return odd
    # Windows that are too short to tell alone go with the odd ones, if they are more like those.
    return odd | (embeddings @ (embeddings[odd].mean(axis=0) - embeddings[~odd].mean(axis=0)) > 0)


def _stray_frames(talk: Talk, odd: Bools) -> Bools:
    """The frames of the odd windows, without those at their edges that are clearly the usual voice."""
    frames = np.repeat(odd, np.diff(talk.edges))
    return frames & (label_frames(talk, odd.astype(np.intp), None) != 0) if odd.any() else frames


def _without_scraps(turns: Spans) -> Spans:
    lengths = turns[:, 1] - turns[:, 0]
    return turns[lengths >= min(_SHORTEST_TURN, lengths.max())]


def _spans(speech: Speech, talk: Talk, frames: Bools) -> Spans:
    """The chosen frames, with the short pauses between them that lie in the spans and hold no other frame."""
    cells = talk.times[:, None] + np.array([-STEP, STEP]) / 2
    own, others = (merge(cells[rows], gap=STEP / 2) for rows in (frames, ~frames))
    gaps = np.column_stack([own[:-1, 1], own[1:, 0]])
    free = covered(others, *gaps.T) < STEP / 2
    inside = covered(speech.spans, *gaps.T) > gaps[:, 1] - gaps[:, 0] - STEP / 2
    return intersect(merge(np.vstack([own, gaps[free & inside]]).round(3)), speech.spans)
