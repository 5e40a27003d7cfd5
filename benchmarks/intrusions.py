"""Whether a sound that two calls share moves their likelihood ratio: `python -m benchmarks.intrusions`.

A third of the speakers is left out of the population. Their calls are compared with each other as they are,
and again with the same sound added to both. There are no TextGrids and no speaker network.
"""

import argparse
import itertools
import tempfile
from collections.abc import Iterator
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
from voxlib.recordings.audio.filters import Samples

SYSTEMS = ("pitch", "stationary", "long-term-formants", "gmm-ubm")
PLACES = ("before", "after", "between", "over")
#: The calls that get one and the same sound. Each two of them are a pair.
CALLS = 5
_TELEPHONE = signal.butter(4, (300, 3400), "bandpass", fs=RATE, output="sos")


def with_sound(call: Samples, sound: Samples, place: str, random: Generator) -> Samples:
    """The call with a sound whose level is given relative to the call's."""
    sound, at = sound * call.std(), int(random.integers(len(call) // 4, len(call) // 2))
    if place == "over":
        mixed = call.copy()
        mixed[at : at + len(sound)] += sound[: len(call) - at]
        return mixed
    at = {"before": 0, "after": len(call), "between": at}[place]
    return np.concatenate([call[:at], sound, call[at:]])


def ringing_and_quiet_line(random: Generator) -> Samples:
    ringing = SOUNDS["ringing"](random)[: 2 * RATE]
    return np.concatenate([ringing, random.standard_normal(4 * RATE) * ringing.std() / 50])


def own_music(folder: Path, random: Generator) -> Samples:
    samples, rate = soundfile.read(random.choice(sorted(folder.glob("*.wav"))), always_2d=True)
    size = round(random.uniform(1.5, 6) * rate)
    start = random.integers(len(samples) // 10, len(samples) * 9 // 10 - size)
    return soxr.resample(samples[start : start + size, 0], rate, RATE)


def mixtures(calls: pd.DataFrame, sounds: dict, rounds: int, folder: Path) -> Iterator[dict[str, object]]:
    """A row for each pair, with the paths of its two calls as they are and with the sound."""
    for number, (kind, turn) in enumerate(itertools.product(sounds, range(rounds))):
        random = np.random.default_rng([*kind.encode(), turn])
        sound = signal.sosfilt(_TELEPHONE, sounds[kind](random))
        sound *= 10 ** (random.uniform(-6, 6) / 20) / sound.std()
        place, files = PLACES[turn % len(PLACES)], []
        for call in calls.sample(CALLS, random_state=random).itertuples():
            plain, mixed = folder / Path(call.audio).name, folder / f"{number}-{Path(call.audio).name}"
            samples = soundfile.read(SPEECH / call.audio, dtype="float32")[0]
            soundfile.write(plain, samples, RATE, "PCM_16")
            samples = with_sound(samples, sound, place, random)
            soundfile.write(mixed, 0.9 * samples / abs(samples).max(), RATE, "PCM_16")
            files.append((call.speaker, plain, mixed))
        for first, second in itertools.combinations(files, 2):
            pairs = {"plain": (first[1], second[1]), "mixed": (first[2], second[2])}
            yield {"kind": kind, "place": place, "innocent": first[0] != second[0], **pairs}


def weighed(sex: str, sounds: dict, rounds: int, runner: voxlib.Runner) -> pd.DataFrame:
    """Each pair's unbounded log10 LR without and with the sound; NaN where it was refused."""
    rows = pd.read_csv(SPEECH / f"{sex}.csv", dtype=str)
    outside = sorted(set(rows["speaker"]))[::3]
    calls = rows[rows["speaker"].isin(outside) & (rows["condition"] == "call")]
    population = voxlib.PopulationSource(
        manifest=SPEECH / f"{sex}.csv", where=("condition=call",), exclude_speakers=tuple(outside)
    )
    with tempfile.TemporaryDirectory() as folder:
        table = pd.DataFrame(mixtures(calls, sounds, rounds, Path(folder)))
        pairs, settings = [*table["plain"], *table["mixed"]], voxlib.Settings(systems=SYSTEMS)
        compared = voxlib.compare_pairs(pairs, population=population, settings=settings, runner=runner)
    fused = compared.trials[compared.trials["system"] == "fused"]
    table["before"], table["after"] = np.split(fused["log10_lr_unbounded"].to_numpy(), 2)
    table["reason"] = fused["reason"].to_numpy()[len(table) :]
    return table


def summary(table: pd.DataFrame) -> None:
    """A pair that is refused only with the sound counts as moved. One that is refused anyway is left out."""
    print("| Sound | Before, after or between: within 0.5 | Innocent pairs lifted to 10 ", end="")
    print("| Over the speech: within 0.5 | Innocent pairs lifted to 10 |")
    print("| --- | --- | --- | --- | --- |")
    answered = table.dropna(subset="before")
    for name, own in (*answered.groupby("kind", sort=False), ("all", answered)):
        cells = []
        for part in (own[own["place"] != "over"], own[own["place"] == "over"]):
            within = ((part["after"] - part["before"]).abs() <= 0.5).mean()
            innocent = part[part["innocent"] & (part["before"] < 1)]
            cells += [f"{within:.1%} of {len(part)}", str((innocent["after"] >= 1).sum())]
        print(f"| {name} | {' | '.join(cells)} |")
    print(f"\nRefused as they are: {len(table) - len(answered)} of {len(table)} pairs.")
    print(f"Refused only with the sound: {answered['after'].isna().sum()}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sex", choices=("male", "female"), action="append")
    parser.add_argument("--rounds", type=int, default=8, help="the sounds of each kind, for each sex")
    parser.add_argument("--music", type=Path, help="a folder with WAV files of other music")
    parser.add_argument("--save", type=Path, help="a CSV file for each pair's likelihood ratios")
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    sounds = {"ringing and a quiet line": ringing_and_quiet_line, **SOUNDS}
    if options.music:
        sounds["other music"] = lambda random: own_music(options.music, random)
    runner = voxlib.Runner(jobs=options.jobs)
    table = pd.concat(
        weighed(sex, sounds, options.rounds, runner) for sex in options.sex or ("male", "female")
    )
    if options.save:
        table.to_csv(options.save, index=False)
    summary(table)


if __name__ == "__main__":
    main()
