"""One synthetic voice: what Praat's synthesiser says, and how that is made one speaker's on one day."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import parselmouth
import soxr
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from parselmouth.praat import call
from scipy import fft

from voxlib.synthetic.sentences import sentence

RATE = 16000
#: The synthesiser's own sampling rate.
_NATIVE_RATE = 22050
#: Its median F0 in Hz, as measured: a base, plus so much times its pitch setting and times its range setting.
_BASE, _PER_PITCH, _PER_RANGE = 16.0, 64.5, 12.0
#: The vowels whose quality differs between speakers. A diphthong follows its first letter.
VOWELS = "iɪeɛaɐəɜʌɑɒɔʊu"
#: The frequencies in Hz, near F1, F2 and F3, at which a vowel's spectrum is shifted.
SHIFTED_AT = (500.0, 1500.0, 2600.0)
#: The frequencies in Hz at which the colour of voice and channel is given.
COLOURED_AT = (0.0, 300.0, 700.0, 1200.0, 1900.0, 2800.0, 4000.0, 5500.0, 8000.0)
_FRAME, _HOP = 512, 128
#: Cepstral coefficients that hold the formants, and not yet the harmonics of a man's voice.
_ENVELOPE = 64

#: (start, end, label), in seconds.
Mark = tuple[float, float, str]


@dataclass(frozen=True)
class Voice:
    """How one speaker sounds in one session.

    Attributes:
        pitch: the median F0 in Hz. The synthesiser raises the formants a little with it.
        liveliness: the pitch range, as a multiple of the synthesiser's.
        pace: words per minute.
        tract: the factor on every formant; above 1 for a short vocal tract.
        vowel_shifts: (VOWELS, SHIFTED_AT) natural logs of further factors on each vowel's formants.
        breath: the level of aspiration noise, in dB relative to the voice.
        colour: gains in dB at COLOURED_AT.
        snr: the level of the speech above the background noise, in dB.
        seed: chooses the sentences and the noise.
    """

    pitch: float
    liveliness: float
    pace: float
    tract: float
    vowel_shifts: NDArray[np.float64]
    breath: float
    colour: NDArray[np.float64]
    snr: float
    seed: int


@dataclass(frozen=True)
class Utterance:
    """Samples at RATE, with the times of their words and phones."""

    samples: NDArray[np.float32]
    words: list[Mark]
    phones: list[Mark]


def speak(voice: Voice, seconds: float) -> Utterance:
    """Whole sentences with pauses between them, until there are `seconds` of speech.

    The synthesiser keeps state between calls, so the samples depend on all that this process said before.
    """
    random = np.random.default_rng([voice.seed, 0])
    synthesiser = call("Create SpeechSynthesizer", "English (Great Britain)", "default")
    # Playing the sound `tract` times as fast scales the formants, and with them pitch and pace.
    above_base = voice.pitch / voice.tract - _BASE - _PER_RANGE * voice.liveliness
    pitch = float(np.clip(above_base / _PER_PITCH, 0.5, 2.0))
    pace = voice.pace / voice.tract
    call(synthesiser, "Speech output settings", _NATIVE_RATE, 0.0, pitch, voice.liveliness, pace, "IPA")
    pieces = [np.zeros(int(0.4 * _NATIVE_RATE))]
    words: list[Mark] = []
    phones: list[Mark] = []
    spoken = 0.0
    while spoken < seconds:
        grid, sound = call(synthesiser, "To Sound", sentence(random), True)
        offset = sum(map(len, pieces)) / _NATIVE_RATE
        said = _marks(grid, "word", offset, voice.tract)
        words += said
        phones += _marks(grid, "phoneme", offset, voice.tract)
        spoken += said[-1][1] - said[0][0]
        pieces += [sound.values[0], np.zeros(int(random.uniform(0.05, 0.3) * _NATIVE_RATE))]
    samples = soxr.resample(np.concatenate(pieces, dtype=np.float32), _NATIVE_RATE * voice.tract, RATE)
    return Utterance(samples, words, phones)


def _marks(grid: parselmouth.TextGrid, tier: str, offset: float, speed: float) -> list[Mark]:
    return [
        (round((offset + mark.start_time) / speed, 4), round((offset + mark.end_time) / speed, 4), label)
        for mark in grid.to_tgt().get_tier_by_name(tier)
        if (label := mark.text.strip("."))
    ]


def personalise(utterance: Utterance, voice: Voice) -> NDArray[np.float32]:
    """The samples with the speaker's vowels and breathiness, and the session's channel and noise."""
    random = np.random.default_rng([voice.seed, 1])
    size = len(utterance.samples)
    window = np.hanning(_FRAME + 1)[:-1].astype(np.float32)
    padded = np.pad(utterance.samples, (_FRAME // 2, _FRAME))
    spectra = fft.rfft(sliding_window_view(padded, _FRAME)[::_HOP] * window)
    hertz = fft.rfftfreq(_FRAME, 1 / RATE)

    for vowel, frames in _vowel_frames(utterance.phones).items():
        envelope = _log_envelope(spectra[frames])
        shifts = [0.0, *voice.vowel_shifts[VOWELS.index(vowel)], 0.0]
        source = hertz * np.exp(-np.interp(hertz, [0.0, *SHIFTED_AT, 4000.0], shifts))
        moved = envelope[:, np.rint(source / hertz[1]).astype(int)]
        hiss = random.standard_normal((len(frames), 2 * len(hertz)), dtype=np.float32).view(np.complex64)
        breath = 10 ** (voice.breath / 20) * np.minimum(hertz / 2000, 1.0) * hiss * np.exp(moved)
        spectra[frames] = spectra[frames] * np.exp(moved - envelope) + breath
    spectra *= (10 ** (np.interp(hertz, COLOURED_AT, voice.colour) / 20)).astype(np.float32)

    blocks = (fft.irfft(spectra) * window).reshape(len(spectra), -1, _HOP)
    summed = np.zeros((len(spectra) + _FRAME // _HOP, _HOP), dtype=np.float32)
    for part in range(_FRAME // _HOP):
        summed[part : part + len(spectra)] += blocks[:, part]
    samples = summed.ravel()[_FRAME // 2 :][:size]

    # Room noise is mostly low in frequency: add a running mean of white noise to a little of the same.
    white = random.standard_normal(size, dtype=np.float32)
    noise = np.convolve(white, np.full(8, 0.5, dtype=np.float32), "same") + white
    samples = samples + noise * (samples.std() / noise.std() * 10 ** (-voice.snr / 20))
    return (samples * (0.7 / np.abs(samples).max())).astype(np.float32)


def _vowel_frames(phones: Sequence[Mark]) -> dict[str, list[int]]:
    frames: dict[str, list[int]] = {}
    for start, end, label in phones:
        if label[0] in VOWELS:
            frames.setdefault(label[0], []).extend(
                range(round(start * RATE / _HOP), round(end * RATE / _HOP))
            )
    return frames


def _log_envelope(spectra: NDArray[np.complex64]) -> NDArray[np.float32]:
    """The natural log of each spectrum's magnitude, smoothed over its harmonics."""
    magnitude = np.abs(spectra)
    cepstra = fft.irfft(np.log(magnitude + 1e-3 * magnitude.max(axis=1, keepdims=True) + 1e-9))
    cepstra[:, _ENVELOPE : 1 - _ENVELOPE] = 0
    return fft.rfft(cepstra).real
