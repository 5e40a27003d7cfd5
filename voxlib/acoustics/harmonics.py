"""What SIVE derives from pitch: the highest harmonic, voice clearness and timbre."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from validation.arrays import Floats
from voxlib.acoustics.excerpts import chunks, frames_at
from voxlib.recordings.model import Band, Speech

Spectra = NDArray[np.complex64]

#: A Hann window of four periods leaks nothing to the points midway between harmonics.
PERIODS = 4
#: A harmonic is clear if it stands this many dB above the floor on either side of it,
CLEAR_DB = 6.0
#: and is at most this many dB below the strongest.
RANGE_DB = 60.0
#: Noise alone often lifts one harmonic clear, but hardly ever this many in a row.
IN_A_ROW = 4
#: Clearness is limited to this many dB either side of zero.
CLEARNESS_LIMIT = 40.0


def harmonic_measures(speech: Speech, time: Floats, f0: Floats, *, rough: bool = False) -> Floats:
    """Rows of highest harmonic (Hz), clearness (dB) and timbre (dB per octave): (3, n), NaN where `f0` is.

    An `f0` that is `rough`, a few percent off, is first corrected on the low harmonics.
    """
    measures = np.full((3, len(time)), np.nan)
    voiced = np.flatnonzero(np.isfinite(f0))
    sizes = 2 ** np.ceil(np.log2(2 * PERIODS * speech.rate / f0[voiced])).astype(int)
    band = speech.band
    for size in np.unique(sizes):
        alike = voiced[sizes == size]
        for chunk in chunks(time[alike]):
            rows = alike[chunk]
            early, late = _spectra(speech, time[rows], f0[rows], size)
            exact = f0[rows]
            for top in (500.0, 1500.0, band.high) if rough else ():
                _, exact = _periodicity(early, late, exact, replace(band, high=top))
            periodic, exact = _periodicity(early, late, exact, band)
            ratio = np.maximum(periodic, 1e-9) / np.maximum(1 - periodic, 1e-9)
            measures[1, rows] = np.clip(10 * np.log10(ratio), -CLEARNESS_LIMIT, CLEARNESS_LIMIT)
            power = np.abs(early) ** 2 + np.abs(late) ** 2 + np.float32(1e-30)
            measures[0, rows], measures[2, rows] = _highest_and_slope(power, exact, band)
    return measures


def _spectra(speech: Speech, time: Floats, f0: Floats, size: int) -> tuple[Spectra, Spectra]:
    """Spectra of `size` points through two windows, half a period before and after each time."""
    length = 2 * int((PERIODS + 1) / 2 * speech.rate / f0.min()) + 2
    frames = frames_at(speech, time, length)
    per_sample = (np.pi * f0 / (PERIODS * speech.rate)).astype(np.float32)
    angle = np.outer(per_sample, np.arange(length, dtype=np.float32) - length // 2)
    early, late = (
        fft.rfft(frames * np.cos(np.clip(angle + shift, -np.pi / 2, np.pi / 2)) ** 2, size)
        for shift in (np.pi / 2 / PERIODS, -np.pi / 2 / PERIODS)
    )
    return early, late


def _periodicity(early: Spectra, late: Spectra, f0: Floats, band: Band) -> tuple[Floats, Floats]:
    """The band's correlation with itself one period later, and the F0 at which that correlation peaks."""
    hertz = np.linspace(0, band.rate / 2, early.shape[1], dtype=np.float32)
    kept = slice(np.searchsorted(hertz, band.low), np.searchsorted(hertz, band.high, side="right"))
    early, late = early[:, kept], late[:, kept]
    angular = np.float32(2 * np.pi) * hertz[kept]
    cross = late * early.conj()
    phase = np.outer((1 / f0).astype(np.float32), angular)
    cosine, sine = np.cos(phase), np.sin(phase)
    even = cross.real * cosine - cross.imag * sine
    odd = cross.real * sine + cross.imag * cosine
    # One Newton step from the lag 1/F0, which was found through another window.
    slope = -np.vecdot(odd, angular).astype(float)
    bend = np.vecdot(even, angular**2).astype(float)
    reach = 0.25 / band.high
    shift = np.clip(np.divide(slope, bend, out=np.zeros_like(slope), where=bend > 0), -reach, reach)
    peak = even.sum(axis=1) + slope * shift - bend * shift**2 / 2
    energy = np.sqrt(np.vecdot(early, early).real.astype(float) * np.vecdot(late, late).real)
    return peak / np.maximum(energy, 1e-30), 1 / (1 / f0 + shift)


def _highest_and_slope(power: NDArray[np.float32], f0: Floats, band: Band) -> tuple[Floats, Floats]:
    """The highest clear harmonic, or the band's lowest if none is; and the slope of the levels up to it."""
    count = np.arange(max(int(band.high / f0.min()), IN_A_ROW))
    lowest = np.maximum(np.ceil(band.low / f0), 1)
    hertz = (lowest[:, None] + count) * f0[:, None]

    def at(frequencies: Floats) -> NDArray[np.float32]:
        last = power.shape[1] - 1
        bins = np.rint(frequencies * (2 * last / band.rate)).astype(int)
        return np.take_along_axis(power, np.minimum(bins, last), axis=1)

    half = f0[:, None] / 2
    in_band = hertz + half <= band.high
    peaks = at(hertz)
    below, above = at(hertz - half), at(hertz + half)
    floor = (np.where(hertz - half < band.low, above, below) + above) / 2
    strongest = np.where(in_band, peaks, 0).max(axis=1, keepdims=True)
    clear = in_band & (peaks > floor * 10 ** (CLEAR_DB / 10)) & (peaks > strongest * 10 ** (-RANGE_DB / 10))
    supported = clear.copy()
    for back in range(1, IN_A_ROW):
        supported[:, back:] &= clear[:, :-back]
    highest = (supported * count).max(axis=1)

    used = in_band & (count <= np.maximum(highest, IN_A_ROW - 1)[:, None])
    octaves = np.log2(hertz)
    centred = (octaves - octaves.mean(axis=1, where=used, keepdims=True)) * used
    slope = np.vecdot(centred, 10 * np.log10(peaks)) / np.vecdot(centred, centred)
    return (lowest + highest) * f0, slope
