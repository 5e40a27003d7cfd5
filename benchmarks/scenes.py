"""Clean speech as it would be recorded in rooms, in the street and over mobile telephones.

Nothing here shares code or sound with voxlib's own simulation. The rooms come from pyroomacoustics, the
microphones and codecs from `sox`, and the noises from other people's talk and from recorded machines.
"""

import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyroomacoustics
import soundfile
from scipy import signal

from benchmarks.conversations import RATE, read
from benchmarks.material import SHARED
from voxlib.recordings.model import Samples

Range = tuple[float, float]
Random = np.random.Generator
#: Writes a clean recording to a file as one place and one device would record it.
Recorder = Callable[[Samples, Path], None]

_SEATS = 4
_OCTAVES = [125, 250, 500, 1000, 2000, 4000, 8000]
_EXHIBITS = SHARED / "exhibits"


def ventilation(random: Random, size: int) -> Samples:
    """A steady rumble, some hiss, and the hum of the mains."""
    white = random.standard_normal(size, np.float32)
    rumble = signal.lfilter([1], [1, -random.uniform(0.85, 0.97)], white)
    hum = np.sin(2 * np.pi * 100 * np.arange(size) / RATE)
    return rumble / rumble.std() + 0.1 * white[::-1] + random.uniform(0, 0.3) * hum


def crowd(random: Random, size: int) -> Samples:
    """Twelve people who talk at once, over ventilation."""
    people = random.choice(sorted((_EXHIBITS / "spontaneous").glob("*.opus")), 12, replace=False)
    talk = np.sum([_looped(random, read(path), size) for path in people], axis=0)
    return talk / talk.std() + 0.4 * ventilation(random, size)


def traffic(random: Random, size: int) -> Samples:
    """Vehicles that come and go, and a distant engine."""
    road = signal.lfilter([1], [1, -0.9], random.standard_normal(size, np.float32))
    passing = 10 ** (random.normal(0, 3, size // (2 * RATE) + 2) / 20)
    road *= np.interp(np.arange(size) / (2 * RATE), np.arange(len(passing)), passing)
    engine = read(random.choice(sorted((_EXHIBITS / "sounds").glob("chainsaw-*.opus"))))
    return road / road.std() + 0.3 * _looped(random, engine, size)


@dataclass(frozen=True)
class Place:
    """A kind of recording. One room, noise source and device are drawn from it for many recordings."""

    #: The range of reverberation times in seconds, or None for the open air.
    reverberation: Range | None
    #: From the mouth to the microphone, in metres.
    distance: Range
    noises: tuple[Callable[[Random, int], Samples], ...]
    #: In dB.
    snr: Range
    #: The format of a codec, as `sox` names it.
    codec: str | None = None
    seconds: float = 40

    def recorder(self, random: Random) -> Recorder:
        seats = _seats(random, self.reverberation, self.distance) if self.reverberation else [np.ones(1)]
        noise, snr = self.noises[random.integers(len(self.noises))], random.uniform(*self.snr)
        microphone = _microphone(random, telephone=self.codec in ("amr-nb", "gsm"))

        def record(clean: Samples, target: Path) -> None:
            clean = clean[: round(self.seconds * RATE)]
            heard = signal.oaconvolve(clean, seats[random.integers(len(seats))])[: len(clean)]
            background = noise(random, len(heard))
            heard += background * heard.std() / background.std() / 10 ** ((snr + random.uniform(-2, 2)) / 20)
            soundfile.write(target, 0.2 * heard / np.abs(heard).max(), RATE, "FLOAT")
            coded = target.with_suffix(f".{self.codec or 'flac'}")
            quality = ["-C", str(random.choice([2, 4, 7]))] if self.codec == "amr-nb" else []
            _sox(target, *quality, coded, *microphone, "gain", "-n", "-6")
            _sox(coded, "-b", "16", "-e", "signed", target)
            coded.unlink()

        return record


def _seats(random: Random, reverberation: Range, distance: Range) -> list[Samples]:
    """Impulse responses from several seats to one microphone, by image sources and ray tracing."""
    sides = random.uniform([distance[1] + 2, 3, 2.4], [distance[1] + 5, 5.5, 3.2])
    absorption, _ = pyroomacoustics.inverse_sabine(random.uniform(*reverberation), sides)
    by_octave = absorption * np.geomspace(1, random.uniform(1, 2), 7) * random.uniform(0.7, 1, 7)
    walls = pyroomacoustics.Material({"coeffs": list(by_octave.clip(max=0.9)), "center_freqs": _OCTAVES}, 0.2)
    pyroomacoustics.random.seed(int(random.integers(1 << 30)))
    room = pyroomacoustics.ShoeBox(sides, fs=RATE, materials=walls, max_order=3, air_absorption=True)
    room.set_ray_tracing(n_rays=2000, time_thres=1.0)
    microphone = np.array([random.uniform(0.6, 1.5), sides[1] / 2 + random.uniform(-0.2, 0.2), 0.85])
    room.add_microphone(microphone)
    for away in random.uniform(*distance, _SEATS):
        angle = np.arcsin(random.uniform(-1, 1) * min(1, 1.1 / away))
        room.add_source(microphone + away * np.array([np.cos(angle), np.sin(angle), min(0.3, 0.35 / away)]))
    room.compute_rir()
    return [np.asarray(response, np.float32) for response in room.rir[0]]


def _microphone(random: Random, *, telephone: bool) -> list[str]:
    """Effects for `sox`: a low cut, a tilt and two resonances."""
    effects = f"highpass {random.uniform(50, 200):.0f} treble {random.uniform(-6, 4):.1f}"
    for low, high in ((300, 1500), (1500, 6000)):
        effects += f" equalizer {random.uniform(low, high):.0f} 1.5q {random.uniform(-5, 5):.1f}"
    return (effects + (" highpass 250 rate 8000" if telephone else "")).split()


def _looped(random: Random, sound: Samples, size: int) -> Samples:
    return np.resize(np.roll(sound, random.integers(len(sound))), size) / sound.std()


def _sox(*arguments: str | Path) -> None:
    subprocess.run(["sox", "-D", *arguments], capture_output=True, check=True)
