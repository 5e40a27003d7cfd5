"""Cutting speech at its pauses into pieces short enough to handle at once."""

from collections.abc import Iterator

import numpy as np

from voxlib.recordings.model import Speech

#: The longest piece, in seconds. Whisper takes up to 30.
LONGEST = 20.0
_SHORTEST, _STEP, _PAUSE = 0.1, 0.01, 0.2


def pieces(speech: Speech) -> Iterator[tuple[float, float]]:
    """(start, end) of pieces that cover the spans, each cut at the quietest moment of its second half."""
    hop, pause = round(_STEP * speech.rate), round(_PAUSE / _STEP)
    for start, end in speech.spans.tolist():
        while end - start > LONGEST:
            earliest = start + LONGEST / 2
            samples = speech.between(earliest, min(start + LONGEST, end - LONGEST / 4))
            energy = np.square(samples[: len(samples) // hop * hop]).reshape(-1, hop).sum(axis=1)
            quietest = int(np.convolve(energy, np.hanning(pause), "valid").argmin()) + pause // 2
            cut = earliest + quietest * _STEP
            yield start, cut
            start = cut
        if end - start >= _SHORTEST:
            yield start, end
