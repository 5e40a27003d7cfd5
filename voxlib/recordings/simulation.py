"""Passing clean speech through a simulated room, background, handset, telephone band, codecs and line."""

from dataclasses import dataclass, replace

import numpy as np
import soxr
from numpy.typing import NDArray
from scipy import fft

from voxlib.recordings.codecs import CODECS, lose_packets, through_codec
from voxlib.recordings.model import TELEPHONE, Samples, Speech
from voxlib.recordings.spans import subtract
from voxlib.recordings.surroundings import NOISE_STEP

#: Speeds of the voices in the babble. None is near 1, so that none sounds like the speaker.
_BABBLE_SPEEDS = (0.7, 0.78, 0.86, 1.16, 1.28, 1.42)
_BABBLE_SECONDS = 60
_BLOCK = 1 << 18
#: Among how many channels a population is divided where the recordings of a case may share theirs.
SHARED_CHANNELS = 6
#: Which part of the range of noise each shared channel gets, so that noise and echo do not grow together.
_NOISE_ORDER = (5, 2, 3, 0, 4, 1)
#: A noise's level changes about once in so many seconds, with a standard deviation of at most so many dB.
_DRIFT_SECONDS, _MOST_DRIFT = 1.5, 3.0
#: The speed of sound in metres per second.
_SOUND = 343.0
#: The range of a room's floor area in square metres, and its height in metres.
_FLOOR, _HEIGHT = (12.0, 45.0), 2.7


@dataclass(frozen=True)
class Condition:
    """What happens to speech on its way to the recorder. Each recording draws its own values."""

    #: The range of reverberation times (RT60) in seconds.
    reverberation: tuple[float, float] | None = None
    #: The range of speech-to-noise ratios in dB.
    snr: tuple[float, float] | None = None
    #: The largest departure of the microphone's response from flat, in dB.
    ripple: float = 0.0
    telephone_band: bool = False
    #: The kinds of codec that it passes through, in order. They are keys of `CODECS`.
    codecs: tuple[str, ...] = ()
    #: The range of metres from the mouth to the microphone. Without one, the microphone is held close.
    distance: tuple[float, float] | None = None
    #: Whether a noise like that of machines or traffic takes a random share of the babble's place.
    steady_noise: bool = False
    #: A recording's `noise_spectrum`. A noise of that spectrum then takes the place of all other noise.
    own_noise: tuple[int, ...] = ()
    #: The range of the share of packets that the line loses.
    lost_packets: tuple[float, float] | None = None
    #: Recordings with the same number get the same echoes, microphone, codec and kind of noise.
    shared_channel: int | None = None

    def in_shared_channel(self, number: int) -> "Condition":
        """One of `SHARED_CHANNELS` channels, which divide the ranges of echo, distance and noise."""
        return replace(
            self,
            reverberation=_part(self.reverberation, number),
            distance=_part(self.distance, number),
            snr=_part(self.snr, _NOISE_ORDER[number]),
            shared_channel=number,
        )

    def __str__(self) -> str:
        noise = "babble and steady or changing noise" if self.steady_noise else "babble"
        if self.own_noise:
            noise = "noise like that in the case's pauses"
        steps = [
            self.reverberation and "a room with RT60 of {:g} to {:g} s".format(*self.reverberation),
            self.distance and "a microphone {:g} to {:g} m away".format(*self.distance),
            self.snr and "{} {:g} to {:g} dB below the speech".format(noise, *self.snr),
            self.ripple and f"a microphone response within {self.ripple:g} dB of flat",
            self.telephone_band and "the 300-3400 Hz band",
            *(f"the {' or '.join(one.label for one in CODECS[kind])} codec" for kind in self.codecs),
            self.lost_packets and f"up to {self.lost_packets[1]:.0%} of packets lost",
        ]
        return ", ".join(step for step in steps if step)


def _part(span: tuple[float, float] | None, number: int) -> tuple[float, float] | None:
    if span is None:
        return None
    steps = np.linspace(*span, SHARED_CHANNELS + 1).round(2).tolist()
    return steps[number], steps[number + 1]


CONDITIONS = {
    "call": Condition(
        reverberation=(0.15, 0.6), snr=(10, 25), ripple=5, telephone_band=True, codecs=("gsm",)
    ),
    "landline": Condition(snr=(30, 40), ripple=3, telephone_band=True, codecs=("landline",)),
    "room": Condition(reverberation=(0.15, 0.6), snr=(10, 25), ripple=3),
    "quiet-room": Condition((0.25, 0.8), (20, 38), ripple=5, distance=(0.4, 2.5), steady_noise=True),
    "noisy-room": Condition((0.25, 0.8), (8, 20), ripple=5, distance=(0.4, 2.5), steady_noise=True),
    "hall": Condition((0.7, 1.5), (20, 38), ripple=5, distance=(1.5, 4), steady_noise=True),
}


def simulate(speech: Speech, condition: Condition, *, seed: int = 0) -> Speech:
    """The speech as it would arrive under `condition`, on the same timeline and with the same marks."""
    random = np.random.default_rng(seed)
    room, microphone, colour = [random] * 3
    if condition.shared_channel is not None:
        room, microphone, colour = np.random.default_rng(condition.shared_channel).spawn(3)
    band = TELEPHONE.unfiltered if condition.telephone_band else speech.band
    samples = soxr.resample(speech.samples, speech.rate, band.rate)
    own = replace(speech, samples=samples, band=band)
    # Another speaker's turn would echo into this one's.
    for start, end in subtract(np.array([[own.offset, own.offset + len(samples) / band.rate]]), own.spans):
        own.between(start, end)[:] = 0
    if condition.reverberation:
        rt60 = room.uniform(*condition.reverberation)
        if condition.distance:
            echoes = _distant_room(room, rt60, room.uniform(*condition.distance), band.rate)
        else:
            echoes = _close_room(room, rt60, band.rate)
        samples = _filter(samples, echoes)
    if condition.snr and len(speech.spans):
        voice = np.concatenate([own.between(*span) for span in speech.spans])[: _BABBLE_SECONDS * band.rate]
        noise = _noise(random, colour, condition, voice, band.rate)
        gain = _level(voice) / _level(noise) * 10 ** (-random.uniform(*condition.snr) / 20)
        samples = samples + np.resize(noise * np.float32(gain), len(samples))
    response = _microphone(microphone, condition, band.rate)
    samples = _filter(samples, response, delay=len(response) // 2)
    samples *= 0.7 / max(float(np.abs(samples).max(initial=0)), 1e-12)
    for kind in condition.codecs:
        encoder = CODECS[kind][_choice(condition, random, len(CODECS[kind]))]
        samples = through_codec(samples, band.rate, encoder, microphone)
    if condition.lost_packets:
        samples = lose_packets(samples, band.rate, random.uniform(*condition.lost_packets), random)
    return replace(own, samples=samples)


def _choice(condition: Condition, random: np.random.Generator, count: int) -> int:
    """The shared channels take turns, so that each of the choices is among them."""
    return (
        int(random.integers(count)) if condition.shared_channel is None else condition.shared_channel % count
    )


def _level(samples: Samples) -> float:
    return float(np.sqrt(np.mean(np.square(samples), dtype=np.float64))) + 1e-12


def _filter(samples: Samples, response: NDArray[np.float64], *, delay: int = 0) -> Samples:
    """Convolve block by block, so that memory does not grow with the recording."""
    size = fft.next_fast_len(min(len(samples), _BLOCK) + len(response), real=True)
    spectrum = fft.rfft(response.astype(np.float32), size)
    result = np.zeros(len(samples) + size, np.float32)
    for at in range(0, len(samples), _BLOCK):
        result[at : at + size] += fft.irfft(fft.rfft(samples[at : at + _BLOCK], size) * spectrum, size)
    return result[delay : delay + len(samples)]


def _close_room(random: np.random.Generator, rt60: float, rate: int) -> NDArray[np.float64]:
    """An impulse response of unit energy: the direct sound, then decaying noise 3 to 15 dB below it."""
    time = np.arange(round(rt60 * rate)) / rate
    response = random.standard_normal(len(time)) * 10 ** (-3 * time / rt60) * (time > 0.002)
    response *= 10 ** (-random.uniform(3, 15) / 20) / np.linalg.norm(response)
    response[0] = 1
    return response / np.linalg.norm(response)


def _distant_room(random: np.random.Generator, rt60: float, metres: float, rate: int) -> NDArray[np.float64]:
    """An impulse response of unit energy, by the statistics of sound in a room of a random size.

    The reflections grow denser with the square of time, and high frequencies die away sooner than low ones.
    """
    volume = random.uniform(*_FLOOR) * _HEIGHT
    time = np.arange(round(rt60 * rate)) / rate
    per_sample = np.minimum(4 * np.pi * _SOUND * (metres + _SOUND * time) ** 2 / volume / rate, 1)
    arrives = (random.random(len(time)) < per_sample) & (time > 0.001)
    reflections = random.standard_normal(len(time)) * arrives / np.sqrt(per_sample)
    treble = np.linspace(0, rate / 2, len(time) // 2 + 1).clip(max=4000) / 4000
    high = fft.irfft(fft.rfft(reflections) * treble, len(time))
    decay = 10 ** (-3 * time / rt60)
    response = (reflections - high) * decay + high * decay ** random.uniform(0.9, 1.6)
    # At the critical distance the direct sound is as strong as all reflections. A mouth aims its sound.
    critical = 0.057 * np.sqrt(random.uniform(1, 2) * volume / rt60)
    response *= metres / critical / np.linalg.norm(response)
    response[0] = 1
    return response / np.linalg.norm(response)


def _noise(
    random: np.random.Generator, colour: np.random.Generator, condition: Condition, voice: Samples, rate: int
) -> Samples:
    """The background for this voice, at any level. `colour` decides its kind."""
    size = fft.next_fast_len(len(voice), real=True)
    frequency = fft.rfftfreq(size, 1 / rate)
    if condition.own_noise:
        levels = np.interp(frequency, NOISE_STEP * np.arange(len(condition.own_noise)), condition.own_noise)
        return _coloured(random, 10 ** (levels / 20), size)
    babble = _babble(random, voice, rate)
    if not condition.steady_noise:
        return babble
    # Above 150 Hz it falls by 0 to 7 dB an octave.
    steady = _coloured(random, np.maximum(frequency / 150, 1) ** (-colour.uniform(0, 7) / 6), size)[
        : len(voice)
    ]
    share = colour.beta(1, 0.5)
    steps = np.arange(len(voice), dtype=np.float32) / (_DRIFT_SECONDS * rate)
    drift = random.normal(0, _MOST_DRIFT * colour.random() ** 2, int(steps[-1]) + 2)
    steady *= np.interp(steps, np.arange(len(drift)), 10 ** (drift / 20))
    steady *= np.float32(np.sqrt(share) / _level(steady))
    return steady + babble * np.float32(np.sqrt(1 - share) / _level(babble))


def _coloured(random: np.random.Generator, gains: NDArray[np.floating], size: int) -> Samples:
    """Gaussian noise with these gains at the frequencies of its Fourier transform."""
    return fft.irfft(fft.rfft(random.standard_normal(size, np.float32)) * gains.astype(np.float32), size)


def _babble(random: np.random.Generator, voice: Samples, rate: int) -> Samples:
    """This voice played backwards at other speeds, so that no other speaker enters the recording."""
    babble = np.zeros(len(voice), np.float32)
    for speed in _BABBLE_SPEEDS:
        other = soxr.resample(np.ascontiguousarray(voice[::-1]), rate * speed, rate, quality="LQ")
        babble += np.resize(np.roll(other, random.integers(len(other) + 1)), len(voice))
    return babble


def _microphone(random: np.random.Generator, condition: Condition, rate: int) -> NDArray[np.float64]:
    """A linear-phase filter with a smooth random response, and a telephone's sloping edges if asked for."""
    taps = 256
    frequency = fft.rfftfreq(taps, 1 / rate)
    knots = np.linspace(0, rate / 2, 8)
    ripple = random.uniform(-condition.ripple, condition.ripple, len(knots))
    gain = 10 ** (np.interp(frequency, knots, ripple) / 20)
    if condition.telephone_band:  # The gain of Butterworth filters of order 3 to 8.
        warped, low, high = (np.tan(np.pi * f / rate) for f in (frequency, TELEPHONE.low, TELEPHONE.high))
        warped, order = warped.clip(1e-3, 1e3), random.uniform(3, 8)
        gain /= np.sqrt((1 + (low / warped) ** (2 * order)) * (1 + (warped / high) ** (2 * order)))
    return np.roll(fft.irfft(gain), taps // 2) * np.hanning(taps + 1)[:-1]
