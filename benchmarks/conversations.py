"""Conversations with known turns, made from recordings of one person each.

The rooms, noises and telephone lines here share no code with voxlib's own simulation. The lines need `sox`.
"""

import csv
import itertools
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
import soundfile
import soxr
from numpy.typing import NDArray
from scipy import fft, signal

from benchmarks.material import SHARED, SPEECH
from voxlib.recordings.model import WIDE, Samples, Speech
from voxlib.recordings.spans import Spans, intersect, merge

RATE = WIDE.rate
#: "one line" gives everyone the same room, handset and codec, so that only the voices differ.
#: "two lines" gives each their own. In "room" they sit at different places around one microphone.
CHANNELS = ("one line", "two lines", "room")
_FRAME = RATE // 100
_CODECS = (("amr-nb", "-C", "2"), ("amr-nb", "-C", "7"), ("gsm",), ("ul",))


@dataclass(frozen=True)
class Talker:
    """One recording of one person. `style` is "read" or "spontaneous"."""

    person: str
    sex: str
    style: str
    audio: Path


@dataclass(frozen=True)
class Conversation:
    """`turns` holds when each talker can be heard, in seconds. They may overlap."""

    samples: Samples
    turns: tuple[Spans, ...]

    @property
    def speech(self) -> Speech:
        return Speech(self.samples, WIDE, np.array([[0.0, len(self.samples) / RATE]]))


def talkers(half: int) -> list[Talker]:
    """The clean recordings of every second person: half 0 is for development and half 1 for the figures."""
    found = [
        Talker(path.stem, path.stem[0], "spontaneous", path)
        for path in sorted((SHARED / "exhibits" / "spontaneous").glob("*.opus"))
    ]
    for name in ("male.csv", "female.csv"):
        with (SPEECH / name).open(encoding="utf-8") as stream:
            rows = [row for row in csv.DictReader(stream) if row["condition"] == "studio"]
        found += [Talker(row["speaker"], row["sex"], "read", SPEECH / row["audio"]) for row in rows]
    chosen = set(list(dict.fromkeys(talker.person for talker in found))[half::2])
    return [talker for talker in found if talker.person in chosen]


@lru_cache(maxsize=256)
def read(path: Path) -> Samples:
    samples, rate = soundfile.read(path, dtype="float32")
    return soxr.resample(samples, rate, RATE)


def converse(
    voices: Sequence[Samples],
    shares: Sequence[float],
    seconds: float,
    channel: str | None,
    random: np.random.Generator,
    *,
    babble: Sequence[Samples] = (),
) -> Conversation:
    """Let the voices take turns for about `seconds`, or until one has nothing left to say.

    Turns last 0.5 to 8 s. One in five starts before the last has ended, and in one long turn in three
    the next talker puts in a word. The voices' levels differ by up to 6 dB.

    Args:
        shares: each voice's part of the talk.
        channel: one of `CHANNELS`, or None to leave the sound clean.
        babble: other people's speech, from which half of the noises are made.
    """
    size = round((seconds + 10) * RATE)
    tracks = np.zeros((len(voices), size), np.float32)
    turns: list[list[Spans]] = [[] for _ in voices]
    levels = [_levels(voice) for voice in voices]
    gains = [10 ** ((random.uniform(-3, 3) - np.percentile(level, 85)) / 20) for level in levels]
    used = np.zeros(len(voices), int)

    def say(who: int, start: int, wanted: float) -> int:
        """Put the next words of a voice at the frame `start`, and return how many frames they take."""
        level, loud = levels[who], np.percentile(levels[who], 95) - 30
        first = used[who] + int(np.argmax(level[used[who] :] > loud))
        low, high = (first + round(100 * wanted * factor) for factor in (0.8, 1.2))
        if high >= len(level):
            return 0
        used[who] = last = low + int(np.argmin(level[low:high]))
        piece = voices[who][first * _FRAME : last * _FRAME]
        fade = signal.windows.tukey(len(piece), 2 * _FRAME / len(piece))
        tracks[who, start * _FRAME : start * _FRAME + len(piece)] += gains[who] * fade * piece
        turns[who].append(_frames_as_spans(start + np.flatnonzero(level[first:last] > loud)))
        return int(last - first)

    now, who = 30, int(random.integers(len(voices)))
    while now < 100 * seconds:
        wanted = np.clip(random.lognormal(np.log(2.5 * len(voices) * shares[who]), 0.7), 0.5, 8)
        if not (length := say(who, now, float(wanted))):
            break
        behind = used / np.array(shares)
        behind[who] = np.inf
        following = int(np.argmin(behind))
        if length > 300 and random.random() < 1 / 3 and following != who:
            say(following, now + int(random.integers(100, length - 100)), 0.4)
        overlaps = random.random() < 0.2 and following != who
        now += length + int(-random.uniform(5, min(50, length / 2)) if overlaps else random.uniform(5, 80))
        # Someone who has had too little of the talk goes on after a pause.
        who = who if used[who] / shares[who] < behind[following] - 800 and not overlaps else following
    samples = transmit(tracks[:, : (now + 60) * _FRAME], channel, random, babble=babble)
    return Conversation(samples, tuple(merge(np.vstack([merge([]), *spans])) for spans in turns))


def alternate(voices: Sequence[Samples], share: float, random: np.random.Generator) -> Conversation:
    """Two voices at one level, cut into turns and joined end to end. The second has `share` of the time."""
    lengths = random.uniform(3, 8, (4, 1)) * [1, share / (1 - share)]
    cuts = np.round(RATE * np.cumsum(np.vstack([[0, 0], lengths]), axis=0)).astype(int)
    pieces = [
        voice[first:last] / voice.std() / 20
        for firsts, lasts in itertools.pairwise(cuts)
        for voice, first, last in zip(voices, firsts, lasts, strict=True)
    ]
    edges = np.cumsum([0, *map(len, pieces)]) / RATE
    turns = np.column_stack([edges[:-1], edges[1:]])
    samples = np.concatenate(pieces)
    level = _levels(samples)
    audible = _frames_as_spans(np.flatnonzero(level > np.percentile(level, 95) - 30))
    return Conversation(samples, (intersect(turns[::2], audible), intersect(turns[1::2], audible)))


def transmit(
    tracks: Sequence[Samples] | Samples,
    channel: str | None,
    random: np.random.Generator,
    *,
    babble: Sequence[Samples] = (),
) -> Samples:
    """Each talker's track, all of one length, as one recording through one of `CHANNELS`."""
    if channel == "room":
        places = _room(random, len(tracks), reverberation=(0.3, 0.7), distance=(0.5, 2.0))
        heard = sum(signal.oaconvolve(x, place)[: len(x)] for x, place in zip(tracks, places, strict=True))
        mixed = _noisy(np.asarray(heard), random, babble)
    elif channel == "two lines":
        mixed = np.sum([_call(track, random, babble) for track in tracks], axis=0)
    elif channel == "one line":
        mixed = _call(np.sum(tracks, axis=0), random, babble)
    else:
        mixed = np.sum(tracks, axis=0)
    return (0.5 * mixed / np.abs(mixed).max()).astype(np.float32)


def _frames_as_spans(frames: NDArray[np.intp]) -> Spans:
    """Frames of 10 ms, joined across short pauses."""
    return merge(np.column_stack([frames, frames + 1]) / 100, gap=0.3)


def _levels(samples: Samples) -> NDArray[np.float64]:
    """The level in dB of every 10 ms, over 30 ms."""
    power = np.mean(samples[: len(samples) // _FRAME * _FRAME].reshape(-1, _FRAME) ** 2, axis=1)
    return 10 * np.log10(np.convolve(power, np.ones(3) / 3, "same") + 1e-12)


def _room(
    random: np.random.Generator,
    count: int,
    *,
    reverberation: tuple[float, float],
    distance: tuple[float, float],
) -> list[Samples]:
    """Impulse responses from `count` places to one microphone in a shoebox room, by image sources."""
    sides = random.uniform([4.2, 4.2, 2.4], [7, 6, 3.2])
    area = 2 * (sides @ np.roll(sides, 1))
    reflection = np.exp(-0.0805 * sides.prod() / (area * random.uniform(*reverberation)))  # Eyring's formula
    microphone = np.array([*sides[:2] / 2 + random.uniform(-0.1, 0.1, 2), 0.9])
    cells = np.array(list(itertools.product(range(-22, 23), range(-22, 23), range(-30, 31))))
    responses = []
    for _ in range(count):
        angle, away = random.uniform(0, 2 * np.pi), random.uniform(*distance)
        mouth = microphone + away * np.array([np.cos(angle), np.sin(angle), 0.25])
        images = cells * sides + np.where(cells % 2, sides - mouth, mouth)
        paths = np.linalg.norm(images - microphone, axis=1)
        delays = np.round((paths - paths.min()) / 343 * RATE).astype(int)
        response = np.bincount(delays, reflection ** np.abs(cells).sum(axis=1) / paths)[: RATE // 2]
        # Image sources all have one sign, which builds up at the lowest frequencies.
        response = signal.sosfilt(signal.butter(2, 80, "highpass", fs=RATE, output="sos"), response)
        responses.append((response / np.linalg.norm(response)).astype(np.float32))
    return responses


def _noisy(samples: Samples, random: np.random.Generator, babble: Sequence[Samples]) -> Samples:
    """With pink noise or the babble of six people, 10 to 30 dB below the speech."""
    if len(babble) and random.random() < 0.5:
        crowd = (babble[index] for index in random.choice(len(babble), 6, replace=False))
        noise = np.sum([np.resize(voice, len(samples)) / voice.std() for voice in crowd], axis=0)
    else:
        spectrum = fft.rfft(random.standard_normal(fft.next_fast_len(len(samples), real=True), np.float32))
        pink = spectrum / np.sqrt(np.maximum(np.linspace(0, RATE / 2, len(spectrum)), 100))
        noise = np.resize(fft.irfft(pink), len(samples))
    levels = _levels(samples)
    loudness = np.sqrt(np.mean(10 ** (levels[levels > np.percentile(levels, 99) - 30] / 10)))
    return (samples + noise * loudness / noise.std() / 10 ** (random.uniform(10, 30) / 20)).astype(np.float32)


def _call(samples: Samples, random: np.random.Generator, babble: Sequence[Samples]) -> Samples:
    """Through a small room, noise, a handset's response, the telephone band, and AMR, GSM or G.711."""
    (place,) = _room(random, 1, reverberation=(0.2, 0.4), distance=(0.05, 0.4))
    sent = _noisy(signal.oaconvolve(samples, place)[: len(samples)], random, babble)
    response = 10 ** (np.r_[-60, -30, random.uniform(-4, 4, 6), -30, -60] / 20)
    handset = signal.firwin2(129, [0, 150, 300, 700, 1200, 1900, 2700, 3400, 3650, 4000], response, fs=8000)
    narrow = signal.oaconvolve(soxr.resample(sent, RATE, 8000), handset, "same")
    peak = 2 * np.abs(narrow).max()
    kind, *options = _CODECS[random.integers(len(_CODECS))]
    raw, form = ["-t", "f32", "-r", "8000", "-c", "1", "-"], ["-t", kind, "-r", "8000", "-c", "1"]
    coded = _sox([*raw, *form, *options, "-"], (narrow / peak).astype(np.float32).tobytes())
    decoded = soxr.resample(np.frombuffer(_sox([*form, "-", *raw], coded), np.float32), 8000, RATE)
    return (peak * np.pad(decoded, (0, RATE))[: len(samples)]).astype(np.float32)


def _sox(arguments: list[str], data: bytes) -> bytes:
    return subprocess.run(["sox", "-D", *arguments], input=data, capture_output=True, check=True).stdout
