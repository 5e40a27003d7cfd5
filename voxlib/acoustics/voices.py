"""How many people speak in a recording, and when each of them does."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from voxlib.acoustics.cepstra import _filter_bank
from voxlib.acoustics.embedding import embed_windows
from voxlib.acoustics.excerpts import STEP
from voxlib.recordings.model import Speech
from voxlib.recordings.spans import Spans, contains, intersect, merge, total

_WINDOW = 1.5
_ALIKE = {"network": 0.5, "cepstra": 0.5}


@dataclass(frozen=True)
class Voices:
    """The voices in a recording. Times are in seconds on the file's timeline.

    Attributes:
        turns: when each voice speaks, the voice with most talk first. Doubtful stretches are in none.
        method: what told them apart, the speaker network or cepstra.
        stray: stretches that are clearly not the first voice, however short they are.
    """

    turns: tuple[Spans, ...]
    method: Literal["network", "cepstra"]
    stray: Spans = field(default_factory=lambda: merge([]))

    @property
    def count(self) -> int:
        """The number of voices: 0 with no speech, and 1 if there is too little speech to tell."""
        return len(self.turns)


def tell_voices(
    speech: Speech, *, speakers: int | None = None, network: tuple[Path, str] | None = None
) -> Voices:
    """Tell apart the voices within `speech.spans`.

    Args:
        speakers: the number of voices, or None to estimate it.
        network: the speaker network's file and its SHA-256, or None to use cepstra.
    """
    method: Literal["network", "cepstra"] = "network" if network else "cepstra"
    spoken = speech.spoken
    count = int(total(spoken) / _WINDOW)
    if count < 4 or speakers == 1:
        return Voices((spoken,) if len(spoken) else (), method)
    elapsed = np.r_[0.0, np.cumsum(spoken[:, 1] - spoken[:, 0])].repeat(2)[1:-1]
    edges = np.interp(np.linspace(0, total(spoken), count + 1), elapsed, spoken.ravel())
    windows = [intersect(spoken, edges[None, at : at + 2]) for at in range(count)]
    if network:
        vectors = embed_windows(speech, windows, network[0], model_sha256=network[1])
    else:
        times, power = _filter_bank(speech, spoken, window=2.5 * STEP, filters=40, knee=5000.0)
        vectors = np.diff([np.log(power[contains(spans, times)]).mean(axis=0) for spans in windows])
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-12
    groups = [np.arange(count)]
    while len(groups) < (speakers or 8):
        splits = [(*_split(vectors[group]), at) for at, group in enumerate(groups) if len(group) >= 4]
        if not splits:
            break
        alike, side, at = min(splits, key=lambda split: split[0])
        if speakers is None and alike >= _ALIKE[method]:
            break
        groups[at : at + 1] = [groups[at][side], groups[at][~side]]
    turns = [merge(np.vstack([windows[at] for at in group])) for group in groups]
    turns.sort(key=total, reverse=True)
    return Voices(tuple(turns), method, merge(np.vstack([merge([]), *turns[1:]])))


def _split(vectors: NDArray[np.float64]) -> tuple[float, NDArray[np.bool_]]:
    """The likeness of the two sides of the best split, and the side of each vector."""
    place = np.linalg.svd(vectors - vectors.mean(axis=0), full_matrices=False)[0][:, 0]
    side = place > np.clip(0, *np.sort(place)[[1, -3]])
    first, second = vectors[side], vectors[~side]
    if min(len(first), len(second)) < 2:
        return 1.0, np.arange(len(vectors)) < len(vectors) / 2
    within = [((x.sum(axis=0) ** 2).sum() - len(x)) / (len(x) ** 2 - len(x)) for x in (first, second)]
    return float(first.mean(axis=0) @ second.mean(axis=0) / np.sqrt(np.prod(np.maximum(within, 0.05)))), side
