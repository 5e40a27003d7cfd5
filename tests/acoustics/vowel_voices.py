"""Vowels with known formants: pulses through a cascade of resonators."""

import numpy as np
from scipy.signal import lfilter

from voxlib.acoustics.excerpts import grid
from voxlib.acoustics.pitch import PitchTrack
from voxlib.recordings.model import WIDE, Speech, Vowel

RATE = WIDE.rate
MAN = {
    "i": (320, 2200, 2900, 3600, 4500),
    "e": (500, 1800, 2500, 3500, 4500),
    "a": (720, 1200, 2500, 3500, 4500),
    "o": (480, 900, 2450, 3400, 4400),
}
WOMAN = {name: tuple(1.17 * value for value in formants) for name, formants in MAN.items()}


def vowel(formants, f0=110, duration=0.25):
    """The resonances go on above F5, as a tube's do."""
    time = np.arange(round(duration * RATE)) / RATE
    samples = np.cos(2 * np.pi * f0 * np.arange(1, 7900 // f0)[:, None] * time).sum(axis=0)
    samples = lfilter([1], [1, -0.97], samples)
    higher = np.arange(formants[-1] * 11 / 9, 7800, formants[-1] * 2 / 9)
    for frequency in (*formants, *higher):
        pole = np.exp((-np.pi * (60 + frequency / 30) + 2j * np.pi * frequency) / RATE)
        samples = lfilter([1], np.poly([pole, pole.conjugate()]).real, samples)
    return 0.3 * samples / np.abs(samples).max()


def speech_of(sounds, labels=None):
    """The sounds, each marked as a vowel, with 0.1 s of near silence around each."""
    pause = np.zeros(RATE // 10)
    samples, vowels = pause, []
    for sound, label in zip(sounds, labels or "a" * len(sounds), strict=True):
        vowels.append(Vowel(label, label, len(samples) / RATE, (len(samples) + len(sound)) / RATE))
        samples = np.concatenate([samples, sound, pause])
    samples = samples + np.random.default_rng(0).normal(0, 3e-5, len(samples))
    return Speech(
        samples.astype(np.float32), WIDE, np.array([[0, len(samples) / RATE]]), vowels=tuple(vowels)
    )


def pitch_of(speech, f0):
    """A pitch track that is given, not measured: one value, or a function of time."""
    time = grid(speech)
    values = f0(time) if callable(f0) else np.full(len(time), float(f0))
    clear = np.where(np.isnan(values), np.nan, 20.0)
    return PitchTrack(
        time, values, highest_harmonic=clear, clearness=clear, timbre=clear, floor=50, ceiling=600
    )
