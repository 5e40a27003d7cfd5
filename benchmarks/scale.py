"""Time and memory far beyond the usual sizes: `python -m benchmarks.scale`."""

import argparse
import sys
import tempfile
import time
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from benchmarks.material import MODEL, SPEECH, joined
from benchmarks.processes import cost
from benchmarks.speed import MALE, VOXLIB
from voxlib.acoustics.analysis import Analysis
from voxlib.cache import Arrays
from voxlib.casework.population.features import Features, Request
from voxlib.casework.population.matching import match_validation
from voxlib.casework.population.members import Member, Population, read_population
from voxlib.casework.settings import PopulationSource, Settings
from voxlib.casework.trials.lineup import Lineup
from voxlib.casework.trials.study import Study
from voxlib.recordings.model import Recording
from voxlib.recordings.reading import load
from voxlib.runner import Runner, one_thread
from voxlib.systems.protocol import Sample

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
    for name, system in Lineup.of(Settings(model=MODEL)).systems.items():
        times = []
        for one in speech:  # The first is a warm-up.
            start = time.process_time()
            with one_thread():
                system.describe(Analysis(one))
            times.append(time.process_time() - start)
        print(f"| `{name}` | {times[1]:.2f} s | {times[2]:.2f} s | {times[2] / times[1]:.1f} |")


class Repeated(Features):
    """Gives each recording of a made-up population its own copy of a real one's features."""

    def __init__(self, real: Features, originals: dict[str, Member]) -> None:
        super().__init__(real.settings, real.runner)
        self.real, self.originals, self.copies = real, originals, dict[str, Sample | str]()

    def _original(self, request: Request) -> Request:
        member = self.originals[request.surveyed.key]
        return replace(request, surveyed=member.surveyed)

    def prepare(self, requests: Iterable[Request], runner: Runner | None = None) -> None:
        self.real.prepare(map(self._original, requests))

    def sample(self, request: Request) -> Sample | str:
        def copy(arrays: Arrays | None) -> Arrays | None:
            return arrays and {name: array.copy() for name, array in arrays.items()}

        if (name := next(iter(request.parts))) not in self.copies:
            real = self.real.sample(self._original(request))
            own = (
                real
                if isinstance(real, str)
                else Sample(name, copy(real.features), real.speaker, copy(real.as_call))
            )
            self.copies[name] = own
        return self.copies[name]


def validate_copies(speakers: int) -> None:
    """Validate all systems on speakers with four studio recordings each, whose features are repeated."""
    runner, settings = (
        Runner(),
        Settings(model=MODEL, questioned_condition="studio", known_condition="studio"),
    )
    real = read_population(PopulationSource(manifest=MALE, where=("condition=studio",)), runner, seed=0)
    members, originals = [], {}
    for number in range(4 * speakers):
        original, name = real.members[number % len(real.members)], str(number)
        copied = replace(
            original.surveyed,
            recording=replace(original.surveyed.recording, name=name),
            key=name,
            sha256=name,
        )
        members.append(Member(copied, str(number // 4), name, original.seed))
        originals[name] = original
    study = Study(Population(real.source, members), Lineup.of(settings), Runner(cache=None))
    vars(study)["features"] = Repeated(Features(settings.acoustics, runner), originals)
    with one_thread():
        study.validation(
            match_validation(study.population, settings), list(study.lineup.systems)
        ).assessment.blocks()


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
