"""Formants, tracks and frames of each marked vowel, with the Praat settings that gave them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from validation.arrays import Floats
from voxlib.acoustics.ceilings import (
    SPEAKER_PROBES,
    best_rival,
    rival_ceilings,
    speaker_ceiling,
    usable_ceiling,
)
from voxlib.acoustics.excerpts import inside
from voxlib.acoustics.flags import formant_flags, pitch_flags
from voxlib.acoustics.formants import N_FORMANTS, PRE_EMPHASIS, WINDOW, FormantPlan, analyse, plan_for
from voxlib.acoustics.frames import FRAME, PARAMETERS, frame_parameters, frame_times
from voxlib.acoustics.pitch import PitchTrack
from voxlib.acoustics.settings import AcousticSettings
from voxlib.recordings.model import Exclusion, Speech, Vowel
from voxlib.recordings.textgrids.inventory import UNKNOWN_VOWEL

#: Where the points of a track lie, as fractions of the token's duration.
TRACK_POSITIONS = np.arange(1, 10) / 10
#: The point of a track that is the token's midpoint.
MIDPOINT = 4
#: The "Time step" in seconds with which Praat gives a token's values.
PRAAT_TIME_STEP = 0.001

#: The points on which the ceiling is chosen.
_PROBES = [2, MIDPOINT, 6]
_OTHER_POINTS = [point for point in range(len(TRACK_POSITIONS)) if point not in _PROBES]


@dataclass(frozen=True)
class VowelMeasures:
    """What was measured in one recording's vowels. An excluded token has a row, and NaN for each value."""

    #: A row per vowel: `label`, `ipa`, `start`, `end`; `f0` and `f1` to `f5` in Hz at the midpoint;
    #: `excluded` (the reason, or ""); `flags`; Praat's `ceiling`, `n_formants`, `window`, `pre_emphasis` and
    #: `time_step`; `speaker_ceiling`; and `overridden`, true where the examiner set this token's ceiling.
    tokens: pd.DataFrame
    #: F1 to F5 in Hz at `TRACK_POSITIONS`: (tokens, points, 5).
    tracks: Floats
    #: A row per 25 ms of usable vowel: `label`, `ipa`, `token` (its row in `tokens`), `time`, `PARAMETERS`.
    frames: pd.DataFrame


def measure_vowels(speech: Speech, pitch: PitchTrack, settings: AcousticSettings) -> VowelMeasures:
    """Measure each of `speech.vowels`, in order."""
    vowels, plan = speech.vowels, plan_for(speech)
    starts, ends = np.array([(vowel.start, vowel.end) for vowel in vowels], float).reshape(-1, 2).T
    times = starts[:, None] + TRACK_POSITIONS * (ends - starts)[:, None]
    names = np.array(["" if vowel.ipa == UNKNOWN_VOWEL else vowel.ipa for vowel in vowels], object)
    excluded = np.array([_exclusion(vowel, speech) for vowel in vowels], object)
    asked = np.array([usable_ceiling(v.ceiling, speech.band, plan) if v.ceiling else np.nan for v in vowels])
    fixed = settings.formant_ceiling and usable_ceiling(settings.formant_ceiling, speech.band, plan)

    use = excluded == ""
    tracks = np.full((*times.shape, N_FORMANTS), np.nan)
    ceilings = np.full(len(vowels), np.nan)
    centre, ceilings[use], tracks[use] = _track(speech, plan, fixed, times[use], names[use], asked[use])
    excluded[use & np.isnan(tracks[:, MIDPOINT, :2]).any(axis=1)] = Exclusion.NO_FORMANTS
    use = excluded == ""
    tracks[~use] = np.nan

    flags = np.full(len(vowels), "", object)
    marks = formant_flags(tracks[use], names[use]) | pitch_flags(pitch, times[use, 1], times[use, -2])
    flags[use] = [", ".join(name for name in marks if marks[name][at]) for at in range(use.sum())]
    tokens = pd.DataFrame(
        {
            "label": pd.array([vowel.label for vowel in vowels], dtype=str),
            "ipa": pd.array([vowel.ipa for vowel in vowels], dtype=str),
            "start": starts,
            "end": ends,
            "f0": np.where(use, _f0_at(pitch, times[:, MIDPOINT]), np.nan),
            **{f"f{number + 1}": tracks[:, MIDPOINT, number] for number in range(N_FORMANTS)},
            "excluded": pd.array(excluded.astype(str), dtype=str),
            "flags": pd.array(flags, dtype=str),
            "ceiling": ceilings,
            "n_formants": float(plan.n_formants),
            "window": WINDOW,
            "pre_emphasis": PRE_EMPHASIS,
            "time_step": PRAAT_TIME_STEP,
            "speaker_ceiling": float(centre),
            "overridden": np.isfinite(asked),
        }
    )
    return VowelMeasures(tokens, tracks, _frames(speech, plan, tokens[use]))


def _exclusion(vowel: Vowel, speech: Speech) -> str:
    """Why this vowel cannot be measured, or ""."""
    if vowel.excluded:
        return vowel.excluded
    reach = (vowel.end - vowel.start) * (TRACK_POSITIONS[-1] - 0.5)
    if not inside(speech, np.array([(vowel.start + vowel.end) / 2]), reach)[0]:
        return Exclusion.OUTSIDE_SPEECH
    return Exclusion.TOO_SHORT if vowel.end - vowel.start < FRAME - 1e-8 else ""


def _track(
    speech: Speech,
    plan: FormantPlan,
    fixed: float | None,
    times: Floats,
    names: NDArray[np.object_],
    asked: Floats,
) -> tuple[float, Floats, Floats]:
    """The speaker's ceiling, each token's ceiling, and the tracks.

    The examiner may have `fixed` a ceiling for all tokens, and `asked` one for each (NaN where not).
    """
    probes = times[:, _PROBES]
    if fixed:
        centre, tried = fixed, np.array([fixed])
    else:
        # The longer half of the tokens says most about the voice and least about the consonants around.
        lengths = np.ptp(times, axis=1)
        longer = np.argsort(-lengths.round(6), kind="stable")[: max(SPEAKER_PROBES, len(times) // 2)]
        centre = speaker_ceiling(speech, probes[np.sort(longer)], plan)
        tried = rival_ceilings(centre, speech.band)
    candidates = np.where(np.isnan(asked), tried[:, None], asked)
    rivals = analyse(speech, probes, candidates[:, :, None], plan)
    winners = best_rival(rivals, np.log(tried / centre), names)
    best = (winners, np.arange(len(times)))
    ceilings = candidates[best]
    tracks = np.empty((*times.shape, N_FORMANTS))
    tracks[:, _PROBES] = rivals[best].within(plan).frequency
    others = analyse(speech, times[:, _OTHER_POINTS], ceilings[:, None], plan)
    tracks[:, _OTHER_POINTS] = others.within(plan).frequency
    return centre, ceilings, tracks


def _f0_at(pitch: PitchTrack, times: Floats) -> Floats:
    """As Praat reads a pitch: between the two frames around each time, or the nearer if only it is voiced."""
    if len(pitch.time) < 2:
        return np.full(len(times), np.nan)
    after = np.clip(np.searchsorted(pitch.time, times), 1, len(pitch.time) - 1)
    nearer = after - (times - pitch.time[after - 1] < pitch.time[after] - times)
    between = np.interp(times, pitch.time, pitch.f0)
    f0 = np.where(np.isnan(between), pitch.f0[nearer], between)
    return np.where(np.abs(pitch.time[nearer] - times) < FRAME / 2, f0, np.nan)


def _frames(speech: Speech, plan: FormantPlan, tokens: pd.DataFrame) -> pd.DataFrame:
    """The frames of these tokens, each analysed with its token's ceiling."""
    row, times = frame_times(tokens["start"].to_numpy(), tokens["end"].to_numpy())
    owners = tokens[["label", "ipa", "ceiling"]].iloc[row]
    formants = analyse(speech, times, owners["ceiling"].to_numpy(), plan).within(plan)
    names = {"label": owners["label"].array, "ipa": owners["ipa"].array}
    parameters = dict(zip(PARAMETERS, frame_parameters(speech, times, formants).T, strict=True))
    return pd.DataFrame({**names, "token": owners.index, "time": times, **parameters})
