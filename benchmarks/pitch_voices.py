"""Synthetic voices whose F0 and voicing are known at every instant."""

from dataclasses import dataclass

import numpy as np
import soxr
from numpy.typing import NDArray
from scipy import signal

from voxlib.recordings.model import TELEPHONE, WIDE, Speech

Floats = NDArray[np.float64]

RATE = WIDE.rate
#: F1 to F3 of a man's vowels, in Hz.
VOWELS = np.array(
    [[280, 2250, 2900], [530, 1850, 2500], [730, 1100, 2450], [550, 850, 2400], [310, 870, 2250]]
)
CONDITIONS = ("clean", "white noise", "pink noise", "telephone")


@dataclass(frozen=True)
class Voice:
    """Samples at 16 kHz, and the true F0 at each of them: NaN where unvoiced."""

    samples: Floats
    f0: Floats


def voice(centre: float, seed: int, syllables: int = 12) -> Voice:
    """Syllables with intonation, jitter, shimmer and breath, between fricatives and pauses."""
    random = np.random.default_rng([seed, round(centre)])
    jitter, shimmer = random.uniform(0.003, 0.015), random.uniform(0.02, 0.08)
    size = float(np.interp(centre, [110, 220, 350], [1, 1.17, 1.3]))
    pieces, truths = [], []
    for _ in range(syllables):
        gap = np.zeros(round(random.uniform(0.06, 0.25) * RATE))
        if random.random() < 0.6:
            low = random.uniform(1500, 4500)
            hiss = signal.butter(2, [low, 1.6 * low], "bandpass", fs=RATE, output="sos")
            gap = signal.sosfilt(hiss, random.normal(size=len(gap)))
            gap *= random.uniform(0.05, 0.3) / gap.std() * signal.windows.tukey(len(gap), 0.3)
        along = np.linspace(0, 1, round(random.uniform(0.12, 0.4) * RATE))
        level, glide, arch = random.normal(0, [1.8, 2.0, 1.0])
        f0 = centre * 2 ** ((level + glide * (along - 0.5) + arch * np.sin(np.pi * along)) / 12)
        formants = VOWELS[random.integers(len(VOWELS))] * size * random.normal(1, 0.05, 3)
        vowel = _resonate(_glottis(f0, jitter, shimmer, random), [*formants, 3500 * size, 4500 * size])
        vowel *= 10 ** (random.uniform(-10, 0) / 20) / vowel.std()
        pieces += [gap, vowel * signal.windows.tukey(len(vowel), 0.03 * RATE / len(vowel))]
        truths += [np.full(len(gap), np.nan), f0]
    samples = np.concatenate([*pieces, np.zeros(RATE // 5)])
    samples += random.normal(0, 1e-3, len(samples))
    return Voice(samples / np.abs(samples).max() / 2, np.concatenate([*truths, np.full(RATE // 5, np.nan)]))


def _glottis(f0: Floats, jitter: float, shimmer: float, random: np.random.Generator) -> Floats:
    """The derivative of a polynomial glottal flow, drawn at four times the rate to keep it from aliasing."""
    fine = np.repeat(f0, 4) / (4 * RATE)
    cycle = np.cumsum(fine).astype(int)
    phase = np.cumsum(fine * random.normal(1, jitter, cycle[-1] + 1)[cycle])
    opening = phase % 1 / random.uniform(0.45, 0.75)
    pulses = np.where(opening < 1, 2 * opening - 3 * opening**2, 0)
    pulses *= random.normal(1, shimmer, int(phase[-1]) + 1)[phase.astype(int)]
    return np.asarray(soxr.resample(pulses, 4, 1) + random.normal(0, 0.01, len(f0)))


def _resonate(source: Floats, formants: list[float]) -> Floats:
    for formant in formants:
        pole = np.exp((-np.pi * (60 + 0.04 * formant) + 2j * np.pi * formant) / RATE)
        source = signal.lfilter([abs(1 - pole) ** 2], [1, -2 * pole.real, abs(pole) ** 2], source)
    return source


def recorded(spoken: Voice, condition: str, seed: int) -> Speech:
    """The voice as it is, in noise 5 or 10 dB below its vowels, or at 300-3400 Hz with noise 20 dB below."""
    random = np.random.default_rng(seed)
    samples, band = spoken.samples, WIDE
    noise = random.normal(size=len(samples))
    if condition == "pink noise":
        hertz = np.fft.rfftfreq(len(noise), 1 / RATE)
        noise = np.fft.irfft(np.fft.rfft(noise) / np.sqrt(np.maximum(hertz, 50)), len(noise))
    if condition != "clean":
        below = {"white noise": 5, "pink noise": 10, "telephone": 20}[condition]
        samples = samples + noise / noise.std() * samples[np.isfinite(spoken.f0)].std() * 10 ** (-below / 20)
    if condition == "telephone":
        band = TELEPHONE
        line = signal.butter(6, [band.low, band.high], "bandpass", fs=RATE, output="sos")
        samples = soxr.resample(signal.sosfiltfilt(line, samples), RATE, band.rate)
    return Speech(samples.astype(np.float32), band, np.array([[0, len(samples) / band.rate]]))
