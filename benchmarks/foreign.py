"""Strangers from a source that the population lacks: `python -m benchmarks.foreign`.

The speakers of the conversations are dealt into two sides, and each of one side is compared with each of the
other, with automatic matching against the read speech of their sex. All pairs are of different people.
"""

import argparse
import itertools
import sys
import tempfile
from pathlib import Path

import numpy as np

import voxlib
from benchmarks.conversations import read
from benchmarks.material import MODEL, SHARED, SPEECH
from benchmarks.rooms import LINEUPS, PLACES, SEXES
from validation.weighing import FUSED
from voxlib.population.reasons import Code

#: The recordings as they are, or all through one of the other benchmark's telephone lines.
SOURCES = ("conversations", "street")
_RULES = (Code.FOREIGN_TO_POPULATION, Code.OUTSIDE_POPULATION)


def strangers(source: str, sex: str, folder: Path) -> list[Path]:
    clean = sorted((SHARED / "exhibits" / "spontaneous").glob(f"{sex[0].upper()}*.opus"))
    if source not in PLACES:
        return clean
    files = [folder / f"{source}-{one.stem}.wav" for one in clean]
    record = PLACES[source].recorder(np.random.default_rng(0))
    for one, file in zip(clean, files, strict=True):
        record(read(one), file)
    return files


def counts(files: list[Path], sex: str, lineup: str, runner: voxlib.Runner) -> dict[str, int]:
    findings = voxlib.compare_pairs(
        list(itertools.product(files[::2], files[1::2])),
        population=SPEECH / f"{sex}.csv",
        settings=voxlib.Settings(systems=LINEUPS[lineup], model=MODEL if lineup == "network" else None),
        runner=runner,
        choices={"one_speaker": True},
    ).findings
    refusals = [one.refusal for one in findings if one.refusal]
    withheld = [one.facts["withheld"] for one in refusals if one.code in _RULES]
    return {
        "Pairs": len(findings),
        "LR of 10 or more before the limits": sum(
            lr >= 1 for lr in (*withheld, *(one.outcomes[FUSED].unbounded for one in findings))
        ),
        "LR of 10 or more": sum((one.log10_lr or 0) >= 1 for one in findings),
        "LR above 1": sum((one.log10_lr or 0) > 0 for one in findings),
        "Withheld as unlike the population": len(withheld),
        "Refused for another reason": len(refusals) - len(withheld),
    }


def main(options: argparse.Namespace, folder: Path) -> None:
    runner = voxlib.Runner(jobs=options.jobs, progress=sys.stderr.isatty())
    for number, row in enumerate(itertools.product(options.sources, options.sexes, options.lineups)):
        source, sex, lineup = row
        found = counts(strangers(source, sex, folder), sex, lineup, runner)
        if not number:
            print(f"| Source | Sex | Systems | {' | '.join(found)} |")
            print("| --- " * (len(row) + len(found)) + "|")
        print(f"| {' | '.join(map(str, [*row, *found.values()]))} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sources", nargs="+", choices=SOURCES, default=SOURCES)
    parser.add_argument("--lineups", nargs="+", choices=LINEUPS, default=list(LINEUPS))
    parser.add_argument("--sexes", nargs="+", choices=SEXES, default=SEXES)
    parser.add_argument("--jobs", type=int, help="the number of processes")
    with tempfile.TemporaryDirectory() as temporary:
        main(parser.parse_args(), Path(temporary))
