"""What a recording's room, background and channel did to its speech, measured from the recording alone."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from voxlib.recordings.model import Speech
from voxlib.recordings.spans import contains
from voxlib.recordings.spectra import decibels, power_spectra

_WINDOW, _HOP = 0.016, 0.008
#: The edges in Hz of four bands that every telephone carries, so that a call is measured like other speech.
_EDGES = (375, 1125, 1875, 2625, 3375)
#: In Hz: the ranges just outside the telephone band, each with the nearest range within it.
_OUTSIDE = (((125, 250), _EDGES[:2]), ((3625, 3875), _EDGES[-2:]))
#: A fall is measured over this many frames, which is 40 ms.
_LAG = 5
#: A fall counts if it starts this many dB above the band's quiet frames, where noise does not cut it short,
#: and no more than so many dB below its loud ones. A band's loudest 3% of frames always count.
_ABOVE_QUIET, _BELOW_LOUD = 15.0, 25.0
#: With fewer frames, which is one second, nothing is measured.
_FEWEST = 125
#: The noise is measured if the pauses hold this many frames, which is a fifth of a second.
_FEWEST_IN_PAUSES = 25
#: The Hz between the levels of a noise's spectrum.
NOISE_STEP = 1 / _WINDOW


@dataclass(frozen=True)
class Surroundings:
    #: By how many dB the level falls within 40 ms where it falls fastest. A voice stops at once, and a room
    #: keeps sounding: this is about 20 dB close to the mouth, and under 10 dB across a table.
    decay: float
    #: The dB between the loud and the quiet frames of the talk. Noise and reverberation both lower it.
    contrast: float
    #: The slope of the speech's long-term spectrum in dB per octave. The channel and the voice both shape it.
    slope: float = np.nan
    #: The long-term level just below and just above the telephone band, in dB against the nearest band within
    #: it. Each kind of line has its own.
    low_edge: float = np.nan
    high_edge: float = np.nan
    #: The slope of the noise in the pauses, in dB per octave. A rumble falls steeply, and a hiss is flat.
    noise_slope: float = np.nan
    #: The dB between the quartiles of the noise's level. A steady noise has about 2, and babble has more.
    noise_swing: float = np.nan


def measure_surroundings(speech: Speech) -> Surroundings:
    """The measures within the speech's spans. One for which there is too little sound is NaN."""
    times, power = _band_powers(speech)
    unbroken = abs(times[_LAG:] - times[:-_LAG] - _LAG * _HOP) < _HOP / 4
    if unbroken.sum() < _FEWEST:
        return Surroundings(np.nan, np.nan)
    levels = decibels(power)
    quiet, loud, loudest = np.percentile(levels, [5, 95, 97], axis=0)
    start = np.minimum(np.maximum(quiet + _ABOVE_QUIET, loud - _BELOW_LOUD), loudest)
    falls = (levels[:-_LAG] - levels[_LAG:])[unbroken[:, None] & (levels[:-_LAG] >= start)]
    if not len(falls):
        return Surroundings(np.nan, np.nan)
    contrast = np.ptp(np.percentile(decibels(power.sum(axis=1)), [5, 95]))
    measures = [np.percentile(falls, 95), contrast, _slope(power.mean(axis=0)), *_edge_levels(speech)]
    if len(noise := power[contains(speech.pauses, times)]) >= _FEWEST_IN_PAUSES:
        swing = np.ptp(np.percentile(decibels(noise.sum(axis=1)), [25, 75]))
        measures += [_slope(np.median(noise, axis=0)), swing]
    return Surroundings(*(round(float(one), 1) for one in measures))


def noise_spectrum(speech: Speech) -> tuple[int, ...]:
    """The median level of the pauses in dB, every `NOISE_STEP` Hz from 0 up. Too few pauses give none."""
    spectra = [
        power for _, power in power_spectra(replace(speech, spans=speech.pauses), window=_WINDOW, hop=_HOP)
    ]
    if sum(map(len, spectra)) < _FEWEST_IN_PAUSES:
        return ()
    return tuple(round(level) for level in decibels(np.median(np.concatenate(spectra), axis=0)))


def _edge_levels(speech: Speech) -> list[float]:
    spectrum = np.sum(
        [power.sum(axis=0) for _, power in power_spectra(speech, window=_WINDOW, hop=_WINDOW)], axis=0
    )

    def power(hertz: tuple[int, ...]) -> float:
        return float(spectrum[round(hertz[0] * _WINDOW) : round(hertz[1] * _WINDOW)].mean())

    return [np.subtract(*decibels(np.array([power(outside), power(inside)]))) for outside, inside in _OUTSIDE]


def _slope(band_powers: NDArray[np.float32]) -> float:
    octaves = np.log2(np.convolve(_EDGES, [0.5, 0.5], "valid"))
    return float(np.polyfit(octaves, decibels(band_powers), 1)[0])


def _band_powers(speech: Speech) -> tuple[NDArray[np.float64], NDArray[np.float32]]:
    """The frames' times, and their power in each band, summed over three frames to steady it."""
    edges = [round(edge * _WINDOW) for edge in _EDGES]
    parts = [(np.zeros(0), np.zeros((0, len(edges) - 1), np.float32))]
    for times, power in power_spectra(speech, window=_WINDOW, hop=_HOP):
        bands = np.add.reduceat(power, edges, axis=1)[:, :-1]
        parts.append((times[1:-1], bands[:-2] + bands[1:-1] + bands[2:]))
    times, power = (np.concatenate(column) for column in zip(*parts, strict=True))
    return times, power
