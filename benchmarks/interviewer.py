"""Whether an interviewer whom two calls share moves their likelihood ratio.

`python -m benchmarks.interviewer` compares calls of different men as they are, and again with two questions
by one other man put into each. He is always on the same line, and never says the same words twice.
"""

import itertools
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile

import voxlib
from benchmarks.material import SPEECH
from voxlib.recordings.model import Samples

RATE = 8000
#: The interviewer's share of each call.
SHARE = 0.12
#: The number of interviewers, and the number of calls that each of them is put into.
INTERVIEWERS, CALLS = 12, 5

Pair = tuple[Path, Path]


def interviewed(call: Samples, questions: Samples) -> Samples:
    """The call with a question after its first third and another after its second."""
    asked = questions[: round(len(call) * SHARE / (1 - SHARE))]
    first, second = np.array_split(asked * call.std() / asked.std(), 2)
    start, middle, end = np.array_split(call, 3)
    samples = np.concatenate([start, first, middle, second, end])
    return 0.9 * samples / abs(samples).max()


def pairs(calls: list[Path], folder: Path) -> Iterator[tuple[Pair, Pair]]:
    """Two men's calls as they are, and the same two with the interviewer."""
    random = np.random.default_rng(0)
    for number in range(INTERVIEWERS):
        chosen = [calls[index] for index in random.choice(len(calls), CALLS + 1, replace=False)]
        interviewer, *men = (soundfile.read(path, dtype="float32")[0] for path in chosen)
        files = []
        for path, call, questions in zip(chosen[1:], men, np.array_split(interviewer, CALLS), strict=True):
            plain, mixed = folder / path.name, folder / f"{number}-{path.name}"
            soundfile.write(plain, call, RATE, "PCM_16")
            soundfile.write(mixed, interviewed(call, questions), RATE, "PCM_16")
            files.append((plain, mixed))
        for first, second in itertools.combinations(files, 2):
            yield (first[0], second[0]), (first[1], second[1])


def main() -> None:
    rows = pd.read_csv(SPEECH / "male.csv", dtype=str)
    outside = sorted(set(rows["speaker"]))[::3]
    calls = rows[rows["speaker"].isin(outside) & (rows["condition"] == "call")].drop_duplicates("speaker")
    population = voxlib.PopulationSource(
        manifest=SPEECH / "male.csv", where=("condition=call",), exclude_speakers=tuple(outside)
    )
    settings = voxlib.Settings(systems=("pitch", "gmm-ubm"))
    with tempfile.TemporaryDirectory() as folder:
        plain, mixed = zip(*pairs([SPEECH / name for name in calls["audio"]], Path(folder)), strict=True)
        trials = voxlib.compare_pairs(
            [*plain, *mixed], population=population, settings=settings, runner=voxlib.Runner(jobs=1)
        ).trials
    before, after = np.split(trials.loc[trials["system"] == "fused", "log10_lr_unbounded"].to_numpy(), 2)
    answered = np.isfinite(before) & np.isfinite(after)
    print(f"Of {len(before)} pairs, {np.isnan(before).sum()} were refused as they are, and ", end="")
    print(f"{np.isnan(after).sum()} with the interviewer. {answered.sum()} were answered both times.")
    before, after = before[answered], after[answered]
    rise = after - before
    print(f"The unbounded log10 LR rose by {rise.mean():.2f} on average, and by {rise.max():.2f} at most.")
    print(f"It rose by more than 0.5 in {(rise > 0.5).sum()} pairs.")
    print(f"The highest was {before.max():.2f} without him and {after.max():.2f} with him.")
    print(f"Pairs lifted to an LR of 10: {((before < 1) & (after >= 1)).sum()}.")


if __name__ == "__main__":
    main()
