"""The best path through the candidates: Praat's costs, and a price for leaving the speaker's range."""

import numpy as np
from numpy.typing import NDArray

from voxlib.acoustics.excerpts import STEP, runs
from voxlib.acoustics.pitch_candidates import Candidates

Floats = NDArray[np.float64]

# Praat's standard values.
SILENCE_THRESHOLD = 0.03
VOICING_THRESHOLD = 0.45
OCTAVE_COST = 0.01
OCTAVE_JUMP_COST = 0.35
VOICED_UNVOICED_COST = 0.14
CEILING = 600.0


def best_path(candidates: Candidates, penalty: Floats, loudest: float, step: float) -> Floats:
    """Each frame's F0 in Hz, or NaN for unvoiced.

    Args:
        penalty: what is taken from each candidate's strength; infinite to forbid it.
        loudest: the amplitude against which silence is judged.
        step: the seconds between frames.
    """
    octaves = np.log2(candidates.frequency / CEILING)
    merit = np.nan_to_num(candidates.strength + OCTAVE_COST * octaves - penalty, nan=-np.inf, neginf=-np.inf)
    quietness = 2 - candidates.peak / (loudest or 1) * (1 + VOICING_THRESHOLD) / SILENCE_THRESHOLD
    merit -= VOICING_THRESHOLD + np.maximum(quietness, 0)[:, None]
    jump, switch = OCTAVE_JUMP_COST * STEP / step, VOICED_UNVOICED_COST * STEP / step

    # A frame whose best candidate cannot pay for two switches is unvoiced on every best path. The stretches
    # between such frames are independent, so they are searched side by side, the longest first.
    stretches = runs(merit.max(axis=1) > -2 * switch)
    stretches = stretches[np.argsort(stretches[:, 0] - stretches[:, 1], kind="stable")]
    first, length = stretches[:, 0], stretches[:, 1] - stretches[:, 0]
    rows = [first[: np.searchsorted(-length, -depth)] + depth for depth in range(length.max(initial=0))]

    # State 0 is "unvoiced". The recording's own ends cost no switch.
    octaves = np.pad(np.nan_to_num(octaves), ((0, 0), (1, 0)))
    total = np.pad(merit, ((0, 0), (1, 0)))
    total[first[first > 0], 1:] -= switch
    last = first + length - 1
    total[last[last < len(total) - 1], 1:] -= switch
    came_from = np.zeros(total.shape, dtype=np.int8)
    for now in rows[1:]:
        cost = jump * np.abs(octaves[now, :, None] - octaves[now - 1, None, :])
        cost[:, 0, :] = cost[:, :, 0] = switch
        cost[:, 0, 0] = 0
        options = total[now - 1, None, :] - cost
        came_from[now] = options.argmax(axis=2)
        total[now] += options.max(axis=2)

    state = np.zeros(len(total), dtype=np.intp)
    state[last] = total[last].argmax(axis=1)
    for now in rows[:0:-1]:
        state[now - 1] = came_from[now, state[now]]
    return np.where(state > 0, candidates.frequency[np.arange(len(state)), state - 1], np.nan)
