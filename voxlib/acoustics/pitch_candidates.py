"""Each frame's possible values of F0, by Praat's autocorrelation or by SIVE's of the spectrum."""

from dataclasses import dataclass

import numpy as np
import parselmouth
import soxr
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import fft

from validation.arrays import Floats
from voxlib.acoustics.excerpts import chunks, excerpt, inside
from voxlib.recordings.model import Singles, Speech

#: The most candidates that a frame has: Praat's 15, less the one for "unvoiced".
MOST = 14
#: The spectral method looks at this many Hz at the bottom of the band,
SPECTRAL_WIDTH = 2000.0
#: less their running mean over this many.
ENVELOPE_WIDTH = 300.0
#: Its peaks run lower than the waveform's, and are raised to this power to suit the same thresholds.
SPECTRAL_POWER = 0.6
#: They recur at multiples of F0, so each octave above the frame's strongest peak costs this much.
MULTIPLE_COST = 0.1
#: A frame whose best candidate has this strength is voiced. No peak counts as more than so many times the
#: peaks of the loud voiced frames.
_PERIODIC, _ABOVE_VOICE = 0.6, 4.0


@dataclass(frozen=True)
class PitchSearch:
    """Frames `step` seconds apart, with F0 from `floor` Hz upwards, sought at a sampling `rate` in Hz."""

    method: str
    floor: float
    step: float
    rate: int


@dataclass(frozen=True)
class Candidates:
    """`frequency` (Hz) and `strength` (0 to 1) are (frames, MOST), strongest first, then NaN.

    `level` is each frame's peak amplitude over that of the loudest speech; 0 outside the spans.
    """

    frequency: Singles
    strength: Singles
    level: Singles


def find_candidates(speech: Speech, time: Floats, search: PitchSearch) -> Candidates:
    """The candidates at times that lie `search.step` apart."""
    frequency, strength = np.full((2, len(time), MOST), np.nan, dtype=np.float32)
    peak = np.zeros(len(time), dtype=np.float32)
    spoken = inside(speech, time)
    rows = np.flatnonzero(spoken)
    analyse, periods = (_praat, 3) if search.method == "praat" else (_spectral, 4)
    # Praat centres as many windows as fit, so this margin puts them on our times.
    margin = np.ceil((periods / 2 / search.floor + search.step / 8) * search.rate) / search.rate
    loudest = 0.0
    for chunk in chunks(time[rows]):
        part = slice(rows[chunk][0], rows[chunk][-1] + 1)
        samples = excerpt(speech, time[part][0] - margin, time[part][-1] + margin)
        if search.rate != speech.rate:
            samples = soxr.resample(samples, speech.rate, search.rate)
        top = float(np.abs(samples).max())
        if top:
            found = analyse(samples / top, len(time[part]), search, speech.band.low)
            count = found.frequency.shape[1]
            frequency[part, :count], strength[part, :count] = found.frequency, found.strength
            peak[part], loudest = found.level * top, max(loudest, top)
    frequency[~spoken], strength[~spoken], peak[~spoken] = np.nan, np.nan, 0
    # Praat judges silence against the loudest sample, so that one bang can silence a quiet speaker.
    voiced = peak[strength[:, 0] > _PERIODIC]
    if len(voiced):
        loudest = min(loudest, _ABOVE_VOICE * float(np.percentile(voiced, 90)))
    return Candidates(frequency, strength, peak / (loudest or 1))


def _praat(samples: Singles, count: int, search: PitchSearch, low: float) -> Candidates:
    sound = parselmouth.Sound(samples.astype(np.float64), search.rate)
    # The ceiling plays no part in Praat's search for candidates, unless it is so high as to ask for more.
    pitch = sound.to_pitch_ac(search.step, search.floor, MOST + 1, pitch_ceiling=MOST * search.floor)
    found = pitch.to_array().T
    strength = np.where(found["frequency"] > 0, found["strength"], np.nan)
    return _strongest(found["frequency"], strength, np.array([frame.intensity for frame in pitch]))


def _spectral(samples: Singles, count: int, search: PitchSearch, low: float) -> Candidates:
    """Harmonics make the spectrum repeat every F0, so its autocorrelation along frequency peaks there."""
    hop = round(search.step * search.rate)
    size = len(samples) - (count - 1) * hop
    frames = sliding_window_view(samples, size)[::hop] * np.hanning(size).astype(np.float32)
    points = 2 ** int(np.ceil(np.log2(2 * size)))
    spacing = search.rate / points
    spectra = fft.rfft(frames, points)
    amplitude = np.sqrt(np.abs(spectra[:, round(low / spacing) : round((low + SPECTRAL_WIDTH) / spacing)]))

    reach = round(ENVELOPE_WIDTH / spacing / 2)
    sums = np.cumsum(np.pad(amplitude, ((0, 0), (reach + 1, reach)), mode="reflect"), axis=1)
    ripple = amplitude - (sums[:, 2 * reach + 1 :] - sums[:, : -2 * reach - 1]) / (2 * reach + 1)
    bins = ripple.shape[1]
    transform = fft.rfft(ripple, 2 ** int(np.ceil(np.log2(1.6 * bins))))
    r = fft.irfft(np.abs(transform) ** 2)[:, : bins // 2]
    r /= np.maximum(r[:, :1], 1e-20)

    before, here, after = r[:, :-2], r[:, 1:-1], r[:, 2:]
    summit = (here > before) & (here >= after) & (here > 0)
    bend = np.where(summit, 2 * here - before - after, np.nan)
    frequency = (np.arange(1, r.shape[1] - 1) + (after - before) / (2 * np.maximum(bend, 1e-9))) * spacing
    strength = np.where(frequency >= search.floor, here, np.nan)
    found = _strongest(frequency, strength, level=np.abs(frames).max(axis=1))
    octaves_above_strongest = np.log2(found.frequency / found.frequency[:, :1])
    strength = found.strength**SPECTRAL_POWER - MULTIPLE_COST * octaves_above_strongest
    return Candidates(found.frequency, strength, found.level)


def _strongest(frequency: NDArray[np.floating], strength: NDArray[np.floating], level: Floats) -> Candidates:
    order = np.argsort(-strength, axis=1)[:, :MOST]
    strength = np.take_along_axis(strength, order, axis=1)
    frequency = np.where(np.isnan(strength), np.nan, np.take_along_axis(frequency, order, axis=1))
    return Candidates(frequency.astype(np.float32), strength.astype(np.float32), level.astype(np.float32))
