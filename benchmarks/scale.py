"""Time and memory far beyond the usual sizes: `python -m benchmarks.scale`."""

import argparse
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from benchmarks.material import MODEL, SPEECH, joined
from benchmarks.processes import cost
from benchmarks.speed import MALE, VOXLIB
from validation.report.findings import assessment_blocks
from voxlib.acoustics.analysis import Analysis
from voxlib.population.features import describe
from voxlib.population.matching import match_validation
from voxlib.population.members import Member, Population, read_population
from voxlib.population.model import PopulationModel
from voxlib.population.selection import select_systems
from voxlib.population.settings import PopulationSource, Settings
from voxlib.recordings.model import Recording
from voxlib.recordings.reading import load
from voxlib.runner import Runner, one_thread

SESSIONS = sorted((SPEECH / "studio").glob("26-*.opus"))


def two_hours(work: Path) -> None:
    """One 40 s recording 180 times over, at 44.1 kHz, with every vowel marked."""
    sound = joined(SESSIONS[:1] * 180, work / "long.wav")
    population = ["--population", MALE, "--exclude-speaker", "26", "--model", MODEL]
    compare = [
        VOXLIB,
        "compare",
        "--questioned",
        SPEECH / "call/26-496.wav",
        *population,
        "--out",
        work / "case",
    ]
    cost([*compare, "--known", SESSIONS[0]])  # The population's own work is not the long recording's.
    print("| Two hours | Time | Memory |\n| --- | --- | --- |")
    cold = ["--cache", work / "cache"]
    print(
        f"| `measure` | {cost([VOXLIB, 'measure', sound, '--out', work / 'measured', *cold])} |", flush=True
    )
    print(f"| `compare`, as the known recording | {cost([*compare, '--known', sound])} |")


def growth(work: Path) -> None:
    """Each system's description of a recording, with none of the analysis shared."""
    speech = [load(Recording("", joined(SESSIONS[:1] * n, work / f"{n}.wav"))).speech for n in (1, 1, 10)]
    print("| Describing, CPU time | 40 s | 400 s | Ratio |\n| --- | --- | --- | --- |")
    for name, system in select_systems(Settings(model=MODEL)).systems.items():
        times = []
        for one in speech:  # The first is a warm-up.
            start = time.process_time()
            with one_thread():
                system.describe(Analysis(one))
            times.append(time.process_time() - start)
        print(f"| `{name}` | {times[1]:.2f} s | {times[2]:.2f} s | {times[2] / times[1]:.1f} |")


def validate_copies(speakers: int) -> None:
    """Validate all systems on speakers with four studio recordings each, whose features are repeated."""
    runner, settings = (
        Runner(),
        Settings(model=MODEL, questioned_condition="studio", known_condition="studio"),
    )
    real = read_population(PopulationSource(manifest=MALE, where=("condition=studio",)), runner, seed=0)
    members, originals = [], []
    for number in range(4 * speakers):
        original, name = real.members[number % len(real.members)], str(number)
        recording = replace(original.summary.recording, name=name)
        copied = replace(original.summary, recording=recording, key=name, sha256=name)
        members.append(Member(copied, str(number // 4), name, original.seed))
        originals.append(original)
    population, selection = Population(real.source, members), select_systems(settings)
    conditions, held = match_validation(population, settings), Runner(cache=None).remembering()
    for system in selection.systems.values():  # Each made-up recording gets its own copy of real features.
        wanted = [conditions.request(system, conditions.known, one) for one in originals]
        describe(wanted, runner)
        for member, request in zip(members, wanted, strict=True):
            (name,), (real_name,) = conditions.request(system, conditions.known, member).parts, request.parts
            held.put(name, {part: array.copy() for part, array in runner.get(real_name).items()})
    with one_thread():
        model = PopulationModel(population, conditions, selection.systems, settings, held)
        assessment_blocks(model.assessment)


def population(work: Path) -> None:
    def run(speakers: int) -> object:
        return cost([sys.executable, "-c", f"from benchmarks.scale import *; validate_copies({speakers})"])

    run(40)  # Fills the cache with the real features.
    print("| Validating from features, four recordings each | Time | Memory |\n| --- | --- | --- |")
    for speakers in (100, 1000):
        print(f"| {speakers:,} speakers | {run(speakers)} |", flush=True)


if __name__ == "__main__":
    tables = {table.__name__: table for table in (growth, two_hours, population)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", help=f"any of {', '.join(tables)}; by default all")
    for table in parser.parse_args().tables or tables:
        with tempfile.TemporaryDirectory() as scratch:
            tables[table](Path(scratch))
        print()
