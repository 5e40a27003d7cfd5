"""Whether a sound that two calls share moves their likelihood ratio: `python -m benchmarks.intrusions`.

A third of the speakers is left out of the population. Their calls are compared with each other as they are,
and again with the same sound added to both. There are no TextGrids and no speaker network.
"""

import argparse
import itertools
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile
import soxr
from numpy.random import Generator
from scipy import signal

import voxlib
from benchmarks.material import SPEECH
from benchmarks.sounds import RATE, SOUNDS
from voxlib.recordings.model import Samples

SYSTEMS = ("pitch", "stationary", "long-term-formants", "gmm-ubm")
_TELEPHONE = signal.butter(4, (300, 3400), "bandpass", fs=RATE, output="sos")


@dataclass(frozen=True)
class Trial:
    """One way of adding the sounds."""

    #: A sound of each kind is drawn with each of these seeds, for each sex.
    seeds: tuple[int, ...]
    #: The calls that get one and the same sound. Each two of them are a pair.
    calls: int = 5
    #: The kinds of sound; by default all.
    kinds: tuple[str, ...] = ()
    #: The range of the sound's level, in dB against the call's.
    levels: tuple[float, float] = (-6, 6)


TRIALS = {
    "before": Trial((0,)),
    "after": Trial((1,)),
    "between": Trial((2,)),
    "over": Trial((3, 7)),
    # Each call hears the sound through its own room. It is then coded, and so is the call without the sound.
    "rooms": Trial((8,), calls=3),
    # The sound is repeated under the whole call.
    "faint": Trial((9, 10), calls=3, kinds=("ring tone", "music", "other music"), levels=(-20, -10)),
    # Each call gets its own half of the sound, twice: the same dog, but not the same bark.
    "halves": Trial((11, 12, 13, 14, 15), calls=2, kinds=("bangs", "dogs", "music")),
}
_BESIDE = ("before", "after", "between")


def with_sound(call: Samples, sound: Samples, trial: str, random: Generator) -> Samples:
    """The call with a sound whose level is given relative to the call's."""
    sound, at = sound * call.std(), int(random.integers(len(call) // 4, len(call) // 2))
    if trial in _BESIDE:
        at = {"before": 0, "after": len(call), "between": at}[trial]
        return np.concatenate([call[:at], sound, call[at:]])
    if trial == "faint":
        return call + np.resize(np.roll(sound, at), len(call))
    if trial == "rooms":
        sound = signal.fftconvolve(sound, room(random))
    return call + np.pad(sound, (at, len(call)))[: len(call)]


def room(random: Generator) -> Samples:
    """An impulse response of unit energy: the direct sound, and an echo 3 to 12 dB weaker."""
    size = round(random.uniform(0.2, 0.6) * RATE)
    echo = random.standard_normal(size) * np.logspace(0, -3, size)
    response = np.r_[1, echo * 10 ** (-random.uniform(3, 12) / 20) / np.linalg.norm(echo)]
    return response / np.linalg.norm(response)


def halves(sound: Samples) -> list[Samples]:
    """Two parts with half of the energy each, both repeated once."""
    energy = np.cumsum(sound**2)
    return [np.tile(part, 2) for part in np.split(sound, [np.searchsorted(energy, energy[-1] / 2)])]


def ringing_and_quiet_line(random: Generator) -> Samples:
    ringing = SOUNDS["ringing"](random)[: 2 * RATE]
    return np.concatenate([ringing, random.standard_normal(4 * RATE) * ringing.std() / 50])


def own_music(folder: Path, random: Generator) -> Samples:
    samples, rate = soundfile.read(random.choice(sorted(folder.glob("*.wav"))), always_2d=True)
    size = round(random.uniform(1.5, 6) * rate)
    start = random.integers(len(samples) // 10, len(samples) * 9 // 10 - size)
    return soxr.resample(samples[start : start + size, 0], rate, RATE)


def mixtures(calls: pd.DataFrame, sounds: dict, name: str, folder: Path) -> Iterator[dict[str, object]]:
    """A row for each pair of one trial, with the paths of its two calls as they are and with the sound."""
    trial, subtype = TRIALS[name], "GSM610" if name == "rooms" else "PCM_16"
    kinds = [kind for kind in sounds if kind in (trial.kinds or sounds)]
    for number, (kind, seed) in enumerate(itertools.product(kinds, trial.seeds)):
        random = np.random.default_rng([*kind.encode(), seed])
        sound = signal.sosfilt(_TELEPHONE, sounds[kind](random))
        sound *= 10 ** (random.uniform(*trial.levels) / 20) / sound.std()
        parts, files = halves(sound) if name == "halves" else [sound] * trial.calls, []
        for call, part in zip(
            calls.sample(trial.calls, random_state=random).itertuples(), parts, strict=True
        ):
            plain, mixed = (folder / f"{name}-{own}-{Path(call.audio).name}" for own in ("plain", number))
            samples = soundfile.read(SPEECH / call.audio, dtype="float32")[0]
            soundfile.write(plain, samples, RATE, subtype)
            samples = with_sound(samples, part, name, random)
            soundfile.write(mixed, 0.9 * samples / abs(samples).max(), RATE, subtype)
            files.append((call.speaker, plain, mixed))
        for first, second in itertools.combinations(files, 2):
            pairs = {"plain": (first[1], second[1]), "mixed": (first[2], second[2])}
            yield {"kind": kind, "trial": name, "innocent": first[0] != second[0], **pairs}


def weighed(sex: str, sounds: dict, trials: Sequence[str], runner: voxlib.Runner) -> pd.DataFrame:
    """Each pair's unbounded log10 LR without and with the sound; NaN where it was refused."""
    rows = pd.read_csv(SPEECH / f"{sex}.csv", dtype=str)
    outside = sorted(set(rows["speaker"]))[::3]
    calls = rows[rows["speaker"].isin(outside) & (rows["condition"] == "call")]
    population = voxlib.PopulationSource(
        manifest=SPEECH / f"{sex}.csv", where=("condition=call",), exclude_speakers=tuple(outside)
    )
    with tempfile.TemporaryDirectory() as folder:
        table = pd.DataFrame(row for name in trials for row in mixtures(calls, sounds, name, Path(folder)))
        pairs, settings = [*table["plain"], *table["mixed"]], voxlib.Settings(systems=SYSTEMS)
        compared = voxlib.compare_pairs(pairs, population=population, settings=settings, runner=runner)
    fused = compared.trials[compared.trials["system"] == "fused"]
    table["before"], table["after"] = np.split(fused["log10_lr_unbounded"].to_numpy(), 2)
    table["reason"] = fused["reason"].to_numpy()[len(table) :]
    return table


def cells(pairs: pd.DataFrame) -> str:
    """A pair that is refused only with the sound counts as an LR of 1."""
    after = pairs["after"].fillna(0)
    within = ((after - pairs["before"]).abs() <= 0.5).mean()
    lifted = (pairs["innocent"] & (pairs["before"] < 1) & (after >= 1)).sum()
    return f"{len(pairs)} | {within:.1%} | {pairs['after'].isna().sum()} | {lifted}"


def summary(table: pd.DataFrame) -> None:
    """A pair that is refused even without the sound is left out."""
    answered = table.dropna(subset="before")
    groups = answered["trial"].replace(dict.fromkeys(_BESIDE, "beside"))
    for name, own in answered.groupby(groups, sort=False):
        print(f"\n| Sound, {name} | Pairs | Within 0.5 | Refused | Innocent pairs lifted to 10 |")
        print("| --- | --- | --- | --- | --- |")
        for kind, pairs in (*own.groupby("kind", sort=False), ("all", own)):
            print(f"| {kind} | {cells(pairs)} |")
    print(f"\nRefused as they are: {len(table) - len(answered)} of {len(table)} pairs.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sex", choices=("male", "female"), action="append")
    parser.add_argument("--trial", choices=TRIALS, action="append", help="by default all")
    parser.add_argument("--music", type=Path, help="a folder with WAV files of other music")
    parser.add_argument("--save", type=Path, help="a CSV file for each pair's likelihood ratios")
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    sounds = {"ringing and a quiet line": ringing_and_quiet_line, **SOUNDS}
    if options.music:
        sounds["other music"] = lambda random: own_music(options.music, random)
    runner = voxlib.Runner(jobs=options.jobs)
    table = pd.concat(
        weighed(sex, sounds, options.trial or [*TRIALS], runner) for sex in options.sex or ("male", "female")
    )
    if options.save:
        table.to_csv(options.save, index=False)
    summary(table)


if __name__ == "__main__":
    main()
