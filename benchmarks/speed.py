"""The time and memory of each command, Python call and Praat script: `python -m benchmarks.speed`.

`targets` sets each against its peer in the same run. `interfaces` has a small and a large input for each.
Every figure is a whole process by the clock, start-up included, so run it on a quiet machine with two cores.
"""

import argparse
import itertools
import shutil
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.material import MODEL, SHARED, SPEECH, joined, studio_wavs
from benchmarks.processes import Cost, cost

VOXLIB = Path(sys.executable).with_name("voxlib")
MALE = SPEECH / "male.csv"
#: Two cases, each of a call and a studio recording of one of the speakers that the population leaves out.
CASES = (("26-495", "26-496"), ("8226-274369", "8226-274371"))
_numbers = itertools.count()


def fresh(work: Path) -> Path:
    return work / str(next(_numbers))


def best(command: Sequence[object], repeats: int = 7) -> Cost:
    return min((cost(command) for _ in range(repeats)), key=lambda one: one.seconds)


def case(number: int) -> list[object]:
    questioned, known = CASES[number]
    absent = [part for name, _ in CASES for part in ("--exclude-speaker", name.split("-")[0])]
    files = ["--questioned", SPEECH / f"call/{questioned}.wav", "--known", SPEECH / f"studio/{known}.opus"]
    return [VOXLIB, "compare", *files, "--population", MALE, *absent, "--model", MODEL]


def targets(work: Path) -> None:
    def row(title: str, ours: Cost, against: str, peer: Cost) -> None:
        print(f"| {title} | {ours} | {against} | {peer} | {peer.seconds / ours.seconds:.2f} |", flush=True)

    def run(command: Sequence[object], cache: Path, cores: int | None = None) -> Cost:
        return cost([*command, "--out", fresh(work), "--cache", cache], cores=cores)

    print("| Work | Time | Memory | Against | Time | Memory | Ratio |\n" + "| --- " * 7 + "|")
    folder = studio_wavs(fresh(work), 10)[0].parent
    peer = cost(["praat", "--run", SHARED / "peer_measure.praat", folder, fresh(work)])
    row(
        "`measure`, cold, ten 40 s files",
        run([VOXLIB, "measure", folder], fresh(work)),
        "the Praat script",
        peer,
    )
    row(
        "`voxlib --help`",
        best([VOXLIB, "--help"]),
        "importing pandas",
        best([sys.executable, "-c", "import pandas"]),
    )
    validate, cache = [VOXLIB, "validate", MALE, "--model", MODEL], fresh(work)
    cold = run(validate, cache)
    row("`validate`, cached", run(validate, cache), "its cold run", cold)
    row("`validate`, cold, two cores", cold, "one core", run(validate, fresh(work), cores=1))
    first = run(case(0), cache := fresh(work))
    row("a second case", run(case(1), cache), "the first", first)


def interfaces(work: Path) -> None:
    def row(title: str, interface: str, command: Sequence[object]) -> None:
        """Cold, then with the cache that the first run left. OUT stands for a new path."""
        cache = fresh(work)
        runs = (
            [str(part).replace("OUT", out) for part in command]
            for out in (str(fresh(work)), str(fresh(work)))
        )
        cold, cached = (cost(one, VOXLIB_CACHE=cache) for one in runs)
        print(f"| {title} | {interface} | {cold} | {cached.seconds:.2f} s |", flush=True)

    def both(title: str, arguments: Sequence[object], call: str) -> None:
        row(title, "command", [VOXLIB, *arguments])
        row("", "Python", [sys.executable, "-c", f"import voxlib, validation.evaluate; {call}"])

    print("| Work | Through | Cold | Memory | Again |\n" + "| --- " * 5 + "|")
    demo, plugin = fresh(work), fresh(work)
    print(f"| `demo` | command | {cost([VOXLIB, 'demo', demo], VOXLIB_CACHE=fresh(work))} | |")
    cost([VOXLIB, "praat", "install", "--to", plugin])
    sessions = sorted((SPEECH / "studio").glob("26-*.opus"))
    for size, copies in (("40 s", 1), ("400 s", 10)):
        sound, other = (joined([one] * copies, fresh(work).with_suffix(".wav")) for one in sessions[:2])
        bare = shutil.copy(sound, fresh(work).with_suffix(".wav"))
        both(f"`inspect`, {size}", ["inspect", sound], f"voxlib.inspect('{sound}')")
        both(f"`measure`, {size}", ["measure", sound, "--out", "OUT"], f"voxlib.measure('{sound}')")
        row("", "Praat", ["praat", "--run", plugin / "plugin_voxlib/measure.praat", "", 0, "", "", "", sound])
        both(
            f"`segment`, {size}",
            ["segment", bare, "--out", "OUT.TextGrid"],
            f"voxlib.segment('{bare}', out='OUT.TextGrid')",
        )
        both(
            f"`process`, {size}",
            ["process", sound, "--denoise", "--out", "OUT.wav"],
            f"voxlib.process('{sound}', 'OUT.wav', denoise=True)",
        )
        both(
            f"`compare` alone, {size}",
            ["compare", "--questioned", sound, "--known", other, "--out", "OUT"],
            f"voxlib.compare('{sound}', '{other}')",
        )
    for count in (10_000, 1_000_000):
        random, table = np.random.default_rng(0), fresh(work).with_suffix(".csv")
        same = random.random(count) < 0.1
        pd.DataFrame({"log10_lr": random.normal(2.0 * same - 1), "same_speaker": same}).to_csv(
            table, index=False
        )
        both(
            f"`evaluate`, {count:,} trials",
            ["evaluate", table, "--out", "OUT"],
            f"validation.evaluate.evaluate('{table}')",
        )
    manifest = next(demo.rglob("population.csv"))
    both(
        "`manifest`, the demo's",
        ["manifest", manifest.with_suffix(""), "--out", "OUT.csv"],
        f"voxlib.make_manifest('{manifest.with_suffix('')}', 'OUT.csv')",
    )
    both("`validate`, the demo's", ["validate", manifest, "--out", "OUT"], f"voxlib.validate('{manifest}')")
    folder = next(demo.rglob("case.toml")).parent
    both("`case run`, the demo's", ["case", "run", folder], f"voxlib.run_case('{folder}')")
    both("`verify`, the demo's case", ["verify", folder], f"assert voxlib.verify('{folder}').passed")


if __name__ == "__main__":
    tables = {table.__name__: table for table in (targets, interfaces)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", help=f"any of {', '.join(tables)}; by default both")
    for name in parser.parse_args().tables or tables:
        with tempfile.TemporaryDirectory() as scratch:
            tables[name](Path(scratch))
        print()
