"""Embeddings of a recording or its windows, from the speaker network."""

import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from validation.arrays import Floats, Ints
from voxlib.acoustics.excerpts import STEP, chunks, excerpt
from voxlib.acoustics.speaker_network import FILTERS, open_network
from voxlib.recordings.model import Speech
from voxlib.recordings.spans import Spans, intersect, widen

#: The length of Kaldi's frames in seconds.
_FRAME = 0.025
#: The most seconds that go through the network at once. It bounds the memory.
_PIECE = 20.0
#: Seconds kept on each side of the speech, so that only long pauses are cut out.
_MARGIN = 0.3
#: Each piece is scaled to this RMS, because the filter banks have a fixed floor.
_LEVEL = 0.05


def embed(speech: Speech, spoken: Spans, model: Path, *, model_sha256: str) -> Floats:
    """The mean of the unit-length embeddings of equal pieces of the speech, itself of unit length."""
    network = open_network(model, model_sha256)
    total = np.zeros(1)
    for piece in _pieces(speech, intersect(widen(spoken, _MARGIN), speech.spans)):
        frames = network.log_mel(piece * (_LEVEL / (piece.std() + 1e-12)), speech.rate)
        vector = network.embed(frames - frames.mean(axis=0))
        total = total + vector / np.linalg.norm(vector)
    return total / np.linalg.norm(total)


class WindowEmbedder:
    """Embeds any runs of the frames at `times`, which lie on the 10 ms grid, from one set of filter banks.

    The mean of all the frames is subtracted, not each window's own, which is part of what tells voices apart.
    """

    def __init__(self, speech: Speech, times: Floats, model: Path, *, model_sha256: str) -> None:
        self._network = open_network(model, model_sha256)
        self._frames = np.empty((len(times), FILTERS), np.float32)
        parts = [speech.between(start, end) for start, end in speech.spoken]
        power = sum(float(part @ part) for part in parts) / sum(map(len, parts))
        gain = np.float32(_LEVEL / (math.sqrt(power) + 1e-12))
        for chunk in chunks(times):
            part = times[chunk]
            samples = gain * excerpt(speech, part[0] - _FRAME / 2, part[-1] + _FRAME / 2 + STEP / 2)
            rows = np.round((part - part[0]) / STEP).astype(int)
            self._frames[chunk] = self._network.log_mel(samples, speech.rate)[rows]
        self._frames -= self._frames.mean(axis=0, dtype=np.float64)

    def __call__(self, firsts: Ints, lasts: Ints) -> Floats:
        """A unit-length row for each window, from its first frame up to but not including its last."""
        windows = zip(firsts, lasts, strict=True)
        vectors = np.array([self._network.embed(self._frames[a:b]) for a, b in windows], np.float64)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def _pieces(speech: Speech, spans: Spans) -> Iterator[NDArray[np.float32]]:
    """The spans joined end to end and cut into equal pieces, one in memory at a time."""
    parts = [speech.between(start, end) for start, end in spans]
    starts = np.cumsum([0, *map(len, parts)])
    count = math.ceil(starts[-1] / (_PIECE * speech.rate))
    for index in range(count):
        low, high = starts[-1] * index // count, starts[-1] * (index + 1) // count
        touched = range(np.searchsorted(starts, low, "right") - 1, np.searchsorted(starts, high))
        yield np.concatenate([parts[n][max(low - starts[n], 0) : high - starts[n]] for n in touched])
