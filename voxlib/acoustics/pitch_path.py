"""The best path through the candidates, by Praat's costs."""

import numpy as np

from validation.arrays import Floats
from voxlib.acoustics.excerpts import STEP, runs
from voxlib.acoustics.pitch_candidates import Candidates
from voxlib.recordings.model import Singles

# Praat's standard values.
SILENCE_THRESHOLD = 0.03
VOICING_THRESHOLD = 0.45
OCTAVE_COST = 0.01
OCTAVE_JUMP_COST = 0.35
VOICED_UNVOICED_COST = 0.14
CEILING = 600.0
#: The silence threshold where the strongest candidate may be mains hum, which lies below Praat's usual floor.
HUM_THRESHOLD = 0.15


def merits(candidates: Candidates, floor: float, ceiling: float) -> Singles:
    """By how much Praat prefers each candidate to "unvoiced"; minus infinity outside the limits."""
    frequency = candidates.frequency
    hum = (np.abs(frequency[:, :1] - 50) < 2) | (np.abs(frequency[:, :1] - 60) < 2)
    silence = np.where(hum, np.float32(HUM_THRESHOLD), np.float32(SILENCE_THRESHOLD))
    quietness = 2 - candidates.level[:, None] * (1 + VOICING_THRESHOLD) / silence
    merit = candidates.strength + OCTAVE_COST * np.log2(frequency / CEILING)
    merit -= VOICING_THRESHOLD + np.maximum(quietness, 0)
    return np.where((frequency >= floor) & (frequency <= ceiling), merit, -np.inf)


def best_path(
    frequency: Singles, merit: Singles, step: float, *, jump_cost: float = OCTAVE_JUMP_COST
) -> Floats:
    """Each frame's F0 in Hz, or NaN for unvoiced, from (frames, candidates) that lie `step` seconds apart."""
    jump, switch = jump_cost * STEP / step, VOICED_UNVOICED_COST * STEP / step

    # A frame whose best candidate cannot pay for two switches is unvoiced on every best path. The stretches
    # between such frames are independent, so they are searched side by side, the longest first.
    stretches = runs(merit.max(axis=1) > -2 * switch)
    stretches = stretches[np.argsort(stretches[:, 0] - stretches[:, 1], kind="stable")]
    first, length = stretches[:, 0], stretches[:, 1] - stretches[:, 0]
    rows = [first[: np.searchsorted(-length, -depth)] + depth for depth in range(length.max(initial=0))]

    # State 0 is "unvoiced". The recording's own ends cost no switch.
    octaves = np.pad(np.nan_to_num(np.log2(frequency)), ((0, 0), (1, 0)))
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
    return np.where(state > 0, frequency[np.arange(len(state)), state - 1].astype(np.float64), np.nan)
