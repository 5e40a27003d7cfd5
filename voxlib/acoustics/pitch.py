"""F0 and the three measures that SIVE derives from it, every 10 ms."""

from dataclasses import dataclass

import numpy as np

from validation.arrays import Floats
from voxlib.acoustics.excerpts import STEP, grid
from voxlib.acoustics.harmonics import harmonic_measures
from voxlib.acoustics.pitch_candidates import Candidates, PitchSearch, find_candidates
from voxlib.acoustics.pitch_path import CEILING, OCTAVE_JUMP_COST, best_path, merits
from voxlib.acoustics.pitch_support import blur_of, harmonic_support
from voxlib.acoustics.settings import AcousticSettings
from voxlib.recordings.model import Singles, Speech

#: The names of a track's four measures.
MEASURES = ("f0", "highest_harmonic", "clearness", "timbre")
#: Praat's standard floor in Hz, which sets its window. It is lowered only for a low voice.
FLOOR = 75.0
#: The first pass covers every voice, coarsely: these limits in Hz, seconds between frames, and sampling rate.
LOWEST, HIGHEST, SURVEY_STEP, SURVEY_RATE = 42.0, 1000.0, 0.03, 4000
#: What the first pass adds to Praat's octave cost, lest a steady high voice be taken for its subharmonic.
SURVEY_COST = 0.02
#: The strength that a candidate loses for each octave below the speaker's range.
COST_BELOW = 0.15
#: The rise of the voicing threshold for each octave that a frame's best candidate lies above the range.
COST_ABOVE = 0.25
#: A candidate of this strength is believed however high it lies.
BEYOND_DOUBT = 0.9
#: On the telephone and in rooms, a candidate gains this share of its harmonic support against the others.
SUPPORT_WEIGHT = 0.8
#: It is wholly in doubt with the first support or less, and not at all with the second. More adds nothing.
UNSUPPORTED, SUPPORTED = 0.33, 0.53
#: The doubt also fades between these strengths, which a ringing harmonic seldom reaches.
PERIODIC = (0.93, 0.97)
#: What a candidate in doubt loses for each octave above the upper quartile, and below the usual range.
DOUBT_ABOVE, DOUBT_BELOW = 0.7, 0.15
#: For this, the upper quartile counts as at most so many times the lower, since errors raise it.
WIDEST = 1.4


@dataclass(frozen=True)
class _UsualRange:
    """The quartiles in Hz of a first pass, and the range that follows from them."""

    lower: float
    upper: float

    @property
    def low(self) -> float:
        return 0.75 * self.lower

    @property
    def high(self) -> float:
        return 1.5 * self.upper


@dataclass(frozen=True)
class PitchTrack:
    """A value per 10 ms over the whole recording; NaN where unvoiced or outside the spans.

    Attributes:
        time: seconds on the file's timeline.
        f0: Hz.
        highest_harmonic: Hz.
        clearness: the harmonics-to-noise ratio in dB.
        timbre: the slope of the harmonics in dB per octave.
        floor: the lowest F0 that was sought, in Hz.
        ceiling: the highest.
    """

    time: Floats
    f0: Floats
    highest_harmonic: Floats
    clearness: Floats
    timbre: Floats
    floor: float
    ceiling: float


def track_pitch(speech: Speech, settings: AcousticSettings) -> PitchTrack:
    """Measure pitch within the spans. With both a floor and a ceiling set, nothing is fitted."""
    time = grid(speech)
    usual = None if settings.pitch_floor and settings.pitch_ceiling else _usual_range(speech, time, settings)
    low, high = (usual.low, usual.high) if usual else (FLOOR, 0.0)
    floor = settings.pitch_floor or float(np.clip(np.floor(low), LOWEST, FLOOR))
    ceiling = settings.pitch_ceiling or float(np.clip(np.ceil(1.5 * high), CEILING, HIGHEST))
    found = find_candidates(speech, time, PitchSearch(settings.pitch_method, floor, STEP, speech.rate))
    merit = merits(found, settings.pitch_floor or 0.0, ceiling)
    if usual:
        # A telephone removes a low fundamental, and the harmonic nearest to F1 then often passes for it.
        _favour(merit, found, low, high, ringing=high if speech.band.low else 2 * high)
    rough = settings.pitch_method == "spectral"
    blur = blur_of(speech) if usual and not rough else 0.0
    if usual and blur:
        _doubt(merit, found, harmonic_support(speech, time, found.frequency), usual, blur)
    f0 = best_path(found.frequency, merit, STEP, jump_cost=(1 + blur) * OCTAVE_JUMP_COST)
    highest, clearness, timbre = harmonic_measures(speech, time, f0, rough=rough)
    return PitchTrack(time, f0, highest, clearness, timbre, floor, ceiling)


def _usual_range(speech: Speech, time: Floats, settings: AcousticSettings) -> _UsualRange | None:
    """The range of a first pass, or None if too little is voiced."""
    # The spectral method needs a row of harmonics, so it takes neither hum nor a ringing formant for a voice.
    # For the same reason it misses high voices in noise, which the waveform's autocorrelation finds.
    spectral = _survey(speech, time, settings, "spectral", settings.pitch_floor or LOWEST)
    waveform = _survey(speech, time, settings, "praat", settings.pitch_floor or FLOOR)
    # On the telephone, the waveform of a man in a room is read octaves too high, so it is the last resort.
    f0 = spectral if (20 if speech.band.low else 4) * len(spectral) >= len(waveform) else waveform
    if len(f0) < 3:
        return None
    # A quartile more than a musical fifth from the median comes from creak or errors, and is held there.
    lower, median, upper = np.percentile(f0, [25, 50, 75])
    return _UsualRange(float(max(lower, median / 1.5)), float(min(upper, median * 1.5)))


def _survey(speech: Speech, time: Floats, settings: AcousticSettings, method: str, floor: float) -> Floats:
    """The F0 of the louder voiced frames, coarsely. Quieter ones may hold hum or distant voices."""
    search = PitchSearch(method, floor, SURVEY_STEP, SURVEY_RATE)
    found = find_candidates(speech, time[:: round(SURVEY_STEP / STEP)], search)
    merit = merits(found, floor, settings.pitch_ceiling or HIGHEST)
    if method == "praat":
        merit += SURVEY_COST * np.nan_to_num(np.log2(found.frequency / CEILING))
    f0 = best_path(found.frequency, merit, SURVEY_STEP)
    f0, level = f0[np.isfinite(f0)], found.level[np.isfinite(f0)]
    return f0[level >= np.percentile(level, 90) / 4] if len(f0) else f0


def _favour(merit: Singles, found: Candidates, low: float, high: float, ringing: float) -> None:
    """Weigh the merits, in place, towards the usual range, without cutting off what lies outside it.

    Below the range lie subharmonics but also creak, so there the range sways which candidate wins and never
    whether the frame is voiced. Above it lie hisses but also real peaks, which always have a subharmonic
    within the range, so there it sways whether the frame is voiced and not which candidate wins.
    Only above `ringing` Hz, where it may be a formant, does a candidate lose, by how aperiodic it is.
    """
    frequency = found.frequency
    merit -= np.fmax(np.log2(frequency / ringing), 0) * np.fmax(BEYOND_DOUBT - found.strength, 0)
    _sway(merit, -COST_BELOW * np.fmax(np.log2(low / frequency), 0))
    winner = np.take_along_axis(frequency, merit.argmax(axis=1)[:, None], axis=1)
    merit -= COST_ABOVE * np.fmax(np.log2(winner / high), 0)


def _doubt(merit: Singles, found: Candidates, support: Singles, usual: _UsualRange, blur: float) -> None:
    """Weigh the merits, in place, by the harmonics. An unusual candidate loses as far as they fail it."""
    _sway(merit, blur * SUPPORT_WEIGHT * np.minimum(support, SUPPORTED))
    doubt = np.fmin(
        np.interp(support, [UNSUPPORTED, SUPPORTED], [1, 0]), np.interp(found.strength, PERIODIC, [1, 0])
    )
    above = np.fmax(np.log2(found.frequency / min(usual.upper, WIDEST * usual.lower)), 0)
    below = np.fmax(np.log2(usual.low / found.frequency), 0)
    merit -= blur * doubt * (DOUBT_ABOVE * above + DOUBT_BELOW * below)


def _sway(merit: Singles, gain: Singles | Floats) -> None:
    """Add gains in place that change which candidate wins, but not by how much it beats "unvoiced"."""
    best = merit.max(axis=1)
    merit += gain
    merit += np.subtract(best, merit.max(axis=1), out=np.zeros_like(best), where=np.isfinite(best))[:, None]
