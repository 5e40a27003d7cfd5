"""Choosing Praat's formant ceiling: first for the speaker, then near it for each token.

A ceiling that is too low adds a broad, wandering pole between the formants; one that is too high merges
two formants into a broad one. So the right ceiling gives narrow formants on smooth tracks. Each cost here
reads as a negative log probability, so that costs add.
"""

import numpy as np
from numpy.typing import NDArray

from validation.arrays import Floats, Ints
from voxlib.acoustics.formants import CEILING_STEP, FULL_PLAN, FormantPlan, Formants, analyse
from voxlib.recordings.model import Band, Speech

#: A token's rivals lie this far below and above the speaker's ceiling, as a natural logarithm.
RIVAL_DISTANCE = 0.08
#: A speaker's vowel has a typical value once it has this many tokens.
ENOUGH_TOKENS = 5
#: The speaker's ceiling is judged on at most this many vowels.
SPEAKER_PROBES = 32

_SPEAKER_RUNGS = 6
#: In natural logarithms: how far speakers' ceilings spread, and a vowel's formants around their median.
_SPEAKER_SPREAD, _VOWEL_SPREAD = 0.12, 0.15
#: Tracks that bend less than this are equally smooth.
_SMOOTH = 0.005
#: A missing formant costs as much as a very bent and very broad one.
_MISSING_BEND, _MISSING_BANDWIDTH = 0.5, 3000.0


def usable_ceiling(asked: float, band: Band, plan: FormantPlan) -> float:
    """The ceiling that stands for the examiner's in this band.

    A wide-band ceiling would invent formants in a narrower band, so there it shrinks with the number of
    formants: 5000 Hz for five becomes 3500 Hz for three and a half.
    """
    nyquist = band.rate / 2
    if asked > nyquist:
        asked *= plan.n_formants / FULL_PLAN.n_formants
    return round(min(asked, nyquist) / CEILING_STEP) * CEILING_STEP


def speaker_ceiling(speech: Speech, probes: Floats, plan: FormantPlan) -> float:
    """The ceiling that suits this voice. A row of `probes` holds three evenly spaced times in one vowel."""
    if not len(probes):
        return plan.typical
    probes = probes[np.unique(np.linspace(0, len(probes) - 1, SPEAKER_PROBES).round().astype(int))]
    rungs = _rounded(np.geomspace(plan.lowest, plan.highest, _SPEAKER_RUNGS))
    cost = _track_cost(analyse(speech, probes, rungs[:, None, None], plan))
    cost += (np.log(rungs / plan.typical)[:, None] / _SPEAKER_SPREAD) ** 2 / 2
    # Weighted means move little between sessions, where the best rung would jump.
    weight = np.exp(cost.min(axis=0) - cost)
    log_ceiling_of_each_vowel = np.log(rungs) @ weight / weight.sum(axis=0)
    return float(_rounded(np.exp(log_ceiling_of_each_vowel.mean())))


def rival_ceilings(centre: float, band: Band) -> Floats:
    """The ceilings tried for each token of a speaker whose own is `centre`, from low to high."""
    rivals = _rounded(centre * np.exp([-RIVAL_DISTANCE, 0, RIVAL_DISTANCE]))
    return np.unique(np.minimum(rivals, band.rate / 2))


def best_rival(rivals: Formants, distance: Floats, vowels: NDArray[np.object_]) -> Ints:
    """For each token, the index of the best rival.

    `rivals` is (rivals, tokens, 3 times, 5), and `distance` is each rival's log ratio to the speaker's
    ceiling. Tokens with the same name in `vowels` are drawn towards their median.
    """
    cost = _track_cost(rivals) + (distance[:, None] / RIVAL_DISTANCE) ** 2 / 2
    middle = np.log(rivals.frequency[:, :, 1, :3])
    first = middle[cost.argmin(axis=0), np.arange(len(vowels))]
    away = np.nan_to_num(np.abs(middle - vowel_medians(first, vowels)))
    return (cost + away.sum(axis=2) / _VOWEL_SPREAD).argmin(axis=0)


def vowel_medians(values: Floats, vowels: NDArray[np.object_]) -> Floats:
    """For each row of `values`, the median row of its vowel. NaN for a rare vowel or one named ""."""
    medians = np.full(values.shape, np.nan)
    complete = np.isfinite(values).all(axis=1)
    for name in set(vowels) - {""}:
        own = vowels == name
        if np.count_nonzero(own & complete) >= ENOUGH_TOKENS:
            medians[own] = np.median(values[own & complete], axis=0)
    return medians


def _track_cost(formants: Formants) -> Floats:
    """How bent and how broad F1 to F3 are: (..., times, 5) to (...)."""
    bend = np.abs(np.diff(np.log(formants.frequency[..., :3]), 2, axis=-2))
    roughness = np.nan_to_num(bend, nan=_MISSING_BEND).mean(axis=(-2, -1))
    bandwidth = np.maximum(np.nan_to_num(formants.bandwidth[..., :3], nan=_MISSING_BANDWIDTH), 1)
    return np.log(roughness + _SMOOTH) + 2 * np.log(bandwidth).mean(axis=(-2, -1))


def _rounded(ceilings: Floats) -> Floats:
    """To 50 Hz, which is finer than the choice is sure and easy to type."""
    return np.round(ceilings / 50) * 50
