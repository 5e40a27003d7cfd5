"""What is kept of a recording so that the sounds that it shares with another can be found quickly."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import fft
from scipy.ndimage import uniform_filter1d

from validation.arrays import Bools, Floats, Ints
from voxlib.recordings.audio.filters import resample
from voxlib.recordings.detection.landmarks import Landmarks, landmarks_of, peaks_of
from voxlib.recordings.model import TELEPHONE, Samples, Singles, Speech
from voxlib.recordings.spans import Spans, contains

Bits = NDArray[np.uint8]

#: In samples at the telephone's rate: a spectrum is taken of 64 ms, and a frame lasts 16 ms.
_WINDOW, STEP = 512, 128
HOP = STEP / TELEPHONE.rate
#: The waveform is kept twice, with the amplitudes of its spectra raised to these powers. The first is nearly
#: flat, so that two vowels do not agree by chance in their few strong harmonics. The second keeps a tone
#: from being lost among the other frequencies.
FLATTENINGS = (0.2, 0.6)

_TAPER = np.hanning(_WINDOW + 1)[:-1].astype(np.float32)
_BINS = slice(*(round(edge * _WINDOW / TELEPHONE.rate) for edge in (TELEPHONE.low, TELEPHONE.high)))
_FRAMES_AT_ONCE = 512
#: A frame is loud, or at least audible, down to so many dB below the speech's mean power.
_LOUD, _AUDIBLE = 6.0, 20.0
#: Faint music moves a likelihood ratio. Faint babble is ordinary, and simulated calls draw theirs from one
#: pool. So a faint frame proves something only if the faint frames around it hold steady partials: over so
#: many frames, the ripple of their spectra has this mean correlation with the ripple so many frames before.
_BACKGROUND, _STEADY, _HELD = 750, 0.08, 6


@dataclass(frozen=True)
class SoundPrint:
    """A recording in about 6 kB for each second."""

    #: The signs of the samples as bits: (frames, flattenings, bytes).
    signs: Bits
    #: For each frame, whether it can hold a sound that matters, and whether it may serve to prove one.
    audible: Bools
    telling: Bools
    landmarks: Landmarks
    #: The start of each frame, in seconds on the file's timeline.
    times: Floats
    spoken: Spans

    def waveform(self, flattening: int, frames: Ints, wanted: Bools) -> NDArray[np.int8]:
        """The samples of these frames along a new last axis: 1 or -1, and 0 in a frame that is not wanted."""
        inside = frames.clip(0, len(wanted) - 1)
        bits = np.unpackbits(self.signs[inside, flattening], axis=-1).view(np.int8)
        return np.asarray((2 * bits - 1) * (wanted[inside] & (frames == inside))[..., None])


def sound_print(speech: Speech, searched: Spans) -> SoundPrint:
    """The print of all that is heard within `searched`, whether or not it was taken for speech."""
    blocks = _blocks(resample(speech.samples, speech.rate, TELEPHONE.rate))
    signs, power, steadiness, frames, bins = (np.concatenate(column) for column in zip(*blocks, strict=True))
    times = speech.offset + HOP * np.arange(len(power))
    spoken = power[contains(speech.spoken, times)]
    usual = spoken.mean() if len(spoken) else np.inf
    audible = contains(searched, times) & (power > usual * 10 ** (-_AUDIBLE / 10))
    faint = audible & (power < usual * 10 ** (-_LOUD / 10))
    excess = (steadiness - _STEADY) * (faint & np.roll(faint, _HELD))
    telling = audible & (~faint | (uniform_filter1d(excess, _BACKGROUND) > 0))
    kept = telling[frames]
    return SoundPrint(signs, audible, telling, landmarks_of(frames[kept], bins[kept]), times, speech.spoken)


def _blocks(samples: Samples) -> Iterator[tuple[Bits, Singles, Singles, Ints, Ints]]:
    """Block by block: each frame's signs, power and steadiness, and the frames and bins of the peaks."""
    margin, inner = _HELD * STEP + (_WINDOW - STEP) // 2, slice(_HELD, -_HELD)
    windows = sliding_window_view(np.pad(samples, (margin, margin + STEP)), _WINDOW)[::STEP]
    for first in range(0, len(samples) // STEP + 1, _FRAMES_AT_ONCE):
        spectra = fft.rfft(windows[first : first + _FRAMES_AT_ONCE + 2 * _HELD] * _TAPER)
        amplitude = abs(spectra[:, _BINS])
        flattened = np.stack([_flattened(spectra, amplitude, power)[inner] for power in FLATTENINGS], axis=1)
        frames, bins = np.nonzero(peaks_of(amplitude)[inner])
        power, steadiness = (amplitude[inner] ** 2).sum(axis=1), _steadiness(amplitude)[inner]
        yield np.packbits(flattened > 0, axis=2), power, steadiness, first + frames, bins


def _flattened(spectra: NDArray[np.complex64], amplitude: Singles, power: float) -> Singles:
    """Each frame's samples within the telephone band, with the amplitudes raised to this power."""
    gains = np.zeros(spectra.shape, np.float32)
    gains[:, _BINS] = (amplitude + 1e-12) ** (power - 1)
    parts = (fft.irfft(spectra * gains) * _TAPER).reshape(len(spectra), -1, STEP)
    added = sum(np.roll(parts[:, part], part, axis=0) for part in range(_WINDOW // STEP))
    return np.roll(added, -(_WINDOW - STEP) // 2)  # Each frame lies in the middle of its window.


def _steadiness(amplitude: Singles) -> Singles:
    """For each frame, the correlation between the ripple of its spectrum and that of an earlier frame."""
    ripple = np.sqrt(amplitude)
    ripple -= uniform_filter1d(ripple, 9, axis=1)
    ripple /= np.linalg.norm(ripple, axis=1, keepdims=True) + 1e-12
    return np.asarray((ripple * np.roll(ripple, _HELD, axis=0)).sum(axis=1))
