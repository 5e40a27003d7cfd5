"""How often a TextGrid is refused when it fits its audio, and when it does not.

python -m benchmarks.agreement [--development]
"""

import argparse
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.signal import fftconvolve

from benchmarks.material import SHARED
from benchmarks.nuclei import recordings
from voxlib.recordings.audio.samples import read_audio
from voxlib.recordings.model import WIDE, Recording, Samples, Speech
from voxlib.recordings.spans import merge
from voxlib.recordings.textgrids.agreement import find_misfit
from voxlib.recordings.textgrids.marks import Marks, read_marks

SHIFTS = (0.3, 0.5, 1.0, 2.0)
#: Every so many of the studio recordings is also degraded.
EVERY = 3


def sound(samples: Samples) -> Speech:
    return Speech(samples.astype(np.float32), WIDE, merge([(0, len(samples) / WIDE.rate)]))


def shifted(marks: Marks, shift: float, seconds: float, after: float = 0.0) -> Marks:
    """The marks from `after` on, moved by `shift` seconds, without those that leave the recording."""
    moved = [
        replace(v, start=v.start + shift, end=v.end + shift) if v.start >= after else v for v in marks.vowels
    ]
    kept = (vowel for vowel in moved if 0 <= vowel.start < vowel.end < seconds)
    return replace(marks, vowels=tuple(sorted(kept, key=lambda vowel: vowel.start)))


def markings(marks: Marks, random: np.random.Generator) -> dict[str, Marks]:
    """The grid as it is, and with only some of its vowels, as an examiner might mark it."""

    def some(count: int) -> Marks:
        chosen = np.sort(random.permutation(len(marks.vowels))[:count])
        return replace(marks, vowels=tuple(marks.vowels[at] for at in chosen))

    return {"all vowels": marks, "30 vowels": some(30), "3 to 10 vowels": some(random.integers(3, 11))}


def degraded(clean: Samples, others: list[Samples], noises: list[Samples], seed: int) -> Iterator[Samples]:
    """The speech in noise, under a louder voice, in a hall, and with loud sounds in its pauses."""
    random = np.random.default_rng(seed)

    def level(noise: Samples, decibels: float) -> Samples:
        noise = np.resize(noise, len(clean))
        return noise * clean.std() / noise.std() * 10 ** (decibels / 20)

    noise = noises[seed % len(noises)]
    yield clean + level(sum(level(other, 0) for other in others), 0)
    yield clean + level(random.standard_normal(len(clean), np.float32), 5)
    yield clean + level(noise, 10)
    yield clean + level(others[0], 10)
    room = random.standard_normal(19200) * 10 ** (-3 * np.arange(19200) / 19200)
    yield fftconvolve(clean, np.r_[1, 2 * room / np.linalg.norm(room)])[: len(clean)]


def interrupted(clean: Samples, marks: Marks, loud: Samples) -> tuple[Samples, Marks]:
    """Every other stretch of 4 s replaced by a sound that is 25 dB louder, and left unmarked."""
    loud = np.resize(loud, len(clean))
    theirs = np.arange(len(clean)) // (4 * WIDE.rate) % 2 == 1
    his = tuple(vowel for vowel in marks.vowels if vowel.start // 4 % 2 == vowel.end // 4 % 2 == 0)
    return np.where(theirs, loud * 18 * clean.std() / loud.std(), clean), replace(marks, vowels=his)


def main(development: bool) -> None:
    random = np.random.default_rng(0)
    refused = defaultdict[str, dict[str, list[bool]]](lambda: defaultdict(list))
    times = []

    def judge(row: str, samples: Samples, marks: Marks) -> None:
        for column, marking in markings(marks, random).items():
            began = time.process_time()
            refused[row][column].append(find_misfit(sound(samples), marking) is not None)
            times.append((time.process_time() - began) / len(samples) * WIDE.rate * 60)

    def read(recording: Recording) -> tuple[Samples, Marks]:
        return read_audio(recording.audio, rate=WIDE.rate).samples, read_marks(recording)

    paths = sorted((SHARED / "exhibits" / "sounds").glob("*.opus"))
    noises = [read_audio(path, rate=WIDE.rate).samples for path in paths]
    for condition in ("studio", "call"):
        marked = [
            pair for pair in map(read, recordings(condition, development=development)) if pair[1].vowels
        ]
        for at, (samples, marks) in enumerate(marked):
            seconds, sign = len(samples) / WIDE.rate, (-1) ** at
            judge(f"Fits: {condition}", samples, marks)
            judge(f"Fits: {condition}, off by 0.13 s", samples, shifted(marks, 0.13 * sign, seconds))
            if at % EVERY:
                continue
            if condition == "studio":
                others = [marked[(at + 11 * n) % len(marked)][0] for n in range(1, 7)]
                for mixed in degraded(samples, others, noises, at):
                    judge("Fits: in noise or a hall", mixed, marks)
                for loud in (others[0], noises[at % len(noises)]):
                    judge("Fits: loud sounds in unmarked parts", *interrupted(samples, marks, loud))
            judge(f"Another recording's: {condition}", samples, shifted(marked[at - 7][1], 0, seconds))
            for shift in SHIFTS:
                judge(f"Shifted by {shift:g} s: {condition}", samples, shifted(marks, shift * sign, seconds))
            judge(
                f"Shifted by 1 s from halfway: {condition}",
                samples,
                shifted(marks, sign, seconds, seconds / 2),
            )

    columns = list(refused["Fits: call"])
    print("| The grid | Trials |", " | ".join(column.capitalize() for column in columns), "|")
    print("| --- " * (len(columns) + 2) + "|")
    for row in sorted(refused, key=lambda row: (not row.startswith("Fits"), row)):
        form = (
            (lambda hits: str(sum(hits))) if row.startswith("Fits") else (lambda hits: f"{np.mean(hits):.0%}")
        )
        cells = " | ".join(form(refused[row][column]) for column in columns)
        print(f"| {row} | {len(refused[row][columns[0]])} | {cells} |")
    print(f"\nMedian CPU time: {1000 * np.median(times):.0f} ms for a minute of audio")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--development", action="store_true", help="use the development speakers")
    main(parser.parse_args().development)
