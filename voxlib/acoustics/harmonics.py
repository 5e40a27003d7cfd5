"""What SIVE derives from pitch: the highest harmonic, voice clearness and timbre."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from voxlib.acoustics.excerpts import chunks, frames_at
from voxlib.recordings.model import Band, Speech

Floats = NDArray[np.float64]

#: A Hann window of four periods leaks nothing to the points midway between harmonics.
PERIODS = 4
#: That window's own autocorrelation at a lag of one period, and its first two derivatives there.
WINDOW_VALUE, WINDOW_SLOPE, WINDOW_CURVE = 1 / 2 + 1 / (2 * np.pi), -np.pi / 2 - 2 / 3, -2 * np.pi / 3
#: A harmonic is clear if it stands this many dB above the floor on either side of it,
CLEAR_DB = 10.0
#: and is at most this many dB below the strongest.
RANGE_DB = 60.0
#: Noise alone often lifts one harmonic clear, but hardly ever this many in a row.
IN_A_ROW = 3
#: Clearness is limited to this many dB either side of zero.
CLEARNESS_LIMIT = 40.0


def harmonic_measures(speech: Speech, time: Floats, f0: Floats, *, rough: bool = False) -> Floats:
    """Rows of highest harmonic (Hz), clearness (dB) and timbre (dB per octave): (3, n), NaN where `f0` is.

    An `f0` that is `rough`, a few percent off, is first brought to the autocorrelation peak of the low harmonics.
    """
    measures = np.full((3, len(time)), np.nan)
    voiced = np.flatnonzero(np.isfinite(f0))
    sizes = 2 ** np.ceil(np.log2(PERIODS * speech.rate / f0[voiced])).astype(int)
    for size in np.unique(sizes):
        alike = voiced[sizes == size]
        for chunk in chunks(time[alike]):
            rows = alike[chunk]
            power = _power(frames_at(speech, time[rows], size), speech.rate / f0[rows])
            exact = f0[rows]
            for top in (800.0, 2000.0) if rough else ():
                _, exact = _clearness(power, exact, replace(speech.band, high=top))
            measures[1, rows], exact = _clearness(power, exact, speech.band)
            measures[0, rows], measures[2, rows] = _highest_and_slope(power, exact, speech.band)
    return measures


def _power(frames: NDArray[np.float32], period: Floats) -> NDArray[np.float32]:
    """Power spectra from 0 Hz to half the rate, each through a window fitted to its period in samples."""
    size = frames.shape[1]
    place = np.outer(1 / (PERIODS * period).astype(np.float32), np.arange(size, dtype=np.float32) - size // 2)
    window = np.cos(np.float32(np.pi) * np.clip(place, -0.5, 0.5)) ** 2
    spectra = np.fft.rfft(frames * window, 2 * size, norm="ortho")
    return spectra.real**2 + spectra.imag**2 + np.float32(1e-30)


def _clearness(power: NDArray[np.float32], f0: Floats, band: Band) -> tuple[Floats, Floats]:
    """The harmonics-to-noise ratio from the band's autocorrelation peak, and the F0 at that very peak."""
    hertz = np.linspace(0, band.rate / 2, power.shape[1], dtype=np.float32)
    kept = slice(np.searchsorted(hertz, band.low), np.searchsorted(hertz, band.high, side="right"))
    power, angular = power[:, kept], np.float32(2 * np.pi) * hertz[kept]
    phase = np.outer((1 / f0).astype(np.float32), angular)
    even, odd = power * np.cos(phase), power * np.sin(phase)
    # One Newton step from the lag 1/F0, on the autocorrelation divided by the window's.
    value = even.sum(axis=1, dtype=float)
    fall, curve = (
        WINDOW_SLOPE / WINDOW_VALUE * f0 / PERIODS,
        WINDOW_CURVE / WINDOW_VALUE * (f0 / PERIODS) ** 2,
    )
    slope = -np.vecdot(odd, angular) - fall * value
    bend = np.vecdot(even, angular**2) + 2 * fall * slope + curve * value
    reach = 0.25 / band.high
    shift = np.clip(np.divide(slope, bend, out=np.zeros_like(slope), where=bend > 0), -reach, reach)
    peak = value + slope * shift - bend * shift**2 / 2
    periodic = np.maximum(peak / power.sum(axis=1, dtype=float) / WINDOW_VALUE, 1e-9)
    ratio = periodic / np.maximum(np.abs(1 - periodic), 1e-9)
    return np.clip(10 * np.log10(ratio), -CLEARNESS_LIMIT, CLEARNESS_LIMIT), 1 / (1 / f0 + shift)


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

    used = count <= np.maximum(highest, IN_A_ROW - 1)[:, None]
    octaves = np.log2(hertz)
    centred = (octaves - octaves.mean(axis=1, where=used, keepdims=True)) * used
    return (lowest + highest) * f0, np.vecdot(centred, 10 * np.log10(peaks)) / np.vecdot(centred, centred)
