"""Sounds that are no speech, at 8 kHz: real ones from the reference data, and others that are made here."""

from collections.abc import Callable
from functools import cache, partial

import numpy as np
import soundfile
import soxr
from numpy.random import Generator
from scipy import signal

from benchmarks.material import SHARED
from voxlib.recordings.model import Samples

RATE = 8000
#: The frequencies in Hz, and the seconds on and off, of ringing and busy tones in several countries.
_RINGING = (
    ((440, 480), (2, 4)),
    ((400, 450), (0.4, 0.2, 0.4, 2)),
    ((425,), (1, 4)),
    ((384, 400, 416), (1, 2)),
    ((480, 620), (0.5, 0.5)),
)


def _time(seconds: float) -> Samples:
    return np.arange(round(seconds * RATE), dtype=np.float32) / RATE


def _sines(frequencies: tuple[float, ...], seconds: float) -> Samples:
    return np.sin(2 * np.pi * np.outer(_time(seconds), frequencies)).sum(axis=1)


def _silence(seconds: float) -> Samples:
    return 0 * _time(seconds)


def ringing(random: Generator) -> Samples:
    frequencies, cadence = _RINGING[random.integers(len(_RINGING))]
    cycle = [_silence(part) if at % 2 else _sines(frequencies, part) for at, part in enumerate(cadence)]
    return np.resize(np.concatenate(cycle), round(random.uniform(4, 9) * RATE))


def key_tones(random: Generator) -> Samples:
    parts = []
    for _ in range(random.integers(4, 12)):
        pair = (random.choice([697, 770, 852, 941]), random.choice([1209, 1336, 1477]))
        parts += [_sines(pair, random.uniform(0.06, 0.25)), _silence(random.uniform(0.05, 0.3))]
    return np.concatenate(parts)


def beeps(random: Generator) -> Samples:
    """An alarm or a recorder's warning: a sine, or a buzzer with many harmonics."""
    pitch, harmonics = random.uniform(300, 1500), random.choice([1, 3, 9])
    partials = [k for k in range(1, harmonics + 1, 2) if k * pitch < RATE / 2]
    seconds = random.uniform(0.15, 0.8)
    beep = sum(_sines((k * pitch,), seconds) / k for k in partials)
    return np.tile(np.concatenate([beep, _silence(random.uniform(0.1, 0.5))]), random.integers(2, 6))


def tune(random: Generator) -> Samples:
    """A ring tone: one to three voices of harmonic notes, some of them in the range of a speaking voice."""
    lowest, voices, decay = random.choice([110, 220, 440]), random.integers(1, 4), random.uniform(0, 6)
    beat, slope, notes = random.uniform(0.12, 0.3), random.uniform(0.5, 2), []
    vibrato = random.choice([0, 0, 0.01, 0.02])
    for seconds in beat * random.choice([1, 1, 2, 3], 24):
        time, note = _time(seconds), _silence(seconds)
        for pitch in lowest * 2 ** (random.integers(0, 16, voices) / 12):
            phase = 2 * np.pi * pitch * time + vibrato * pitch / 6 * np.sin(2 * np.pi * 6 * time)
            note += sum(np.sin(k * phase) / k**slope for k in range(1, int(3900 / pitch) + 1))
        notes.append(note * np.exp(-decay * time) * np.minimum(1, np.minimum(time, time[::-1]) / 0.01))
    return np.concatenate(notes)[: round(random.uniform(1.5, 6) * RATE)]


def bangs(random: Generator) -> Samples:
    """Knocks and slams: bursts of noise that ring through a resonance and die away."""
    parts = []
    for _ in range(random.integers(2, 7)):
        time = _time(random.uniform(0.2, 0.8))
        burst = random.standard_normal(len(time)) * np.exp(-time / random.uniform(0.02, 0.15))
        resonance = signal.iirpeak(random.uniform(200, 1500), random.uniform(0.5, 6), fs=RATE)
        parts.append(signal.lfilter(*resonance, burst))
    return np.concatenate(parts)


@cache
def _recorded(kind: str) -> list[Samples]:
    files = sorted((SHARED / "exhibits" / "sounds").glob(f"{kind}-*.opus"))
    read = (soundfile.read(path, dtype="float32", always_2d=True) for path in files)
    return [soxr.resample(samples[:, 0], rate, RATE) for samples, rate in read]


def recorded(kind: str, random: Generator) -> Samples:
    """From 1.5 to 6 s of one of the real recordings of this kind, and not a silent part of it."""
    whole = _recorded(kind)[random.integers(len(_recorded(kind)))]
    size = min(len(whole), round(random.uniform(1.5, 6) * RATE))
    while True:
        start = random.integers(len(whole) - size + 1)
        if whole[start : start + size].std() > whole.std() / 2:
            return whole[start : start + size]


SOUNDS: dict[str, Callable[[Generator], Samples]] = {
    "ringing": ringing,
    "key tones": key_tones,
    "beeps": beeps,
    "ring tone": tune,
    "music": partial(recorded, "music"),
    "bangs": bangs,
    "dogs": partial(recorded, "dog"),
    "clocks": partial(recorded, "clock"),
    "chainsaws": partial(recorded, "chainsaw"),
}
