"""Timing a whole process by the clock, with the peak memory of it and its workers."""

import os
import subprocess
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import psutil


@dataclass(frozen=True)
class Cost:
    seconds: float
    #: The greatest sum of the process's and its workers' resident memory, sampled five times a second.
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.{2 if self.seconds < 10 else 0}f} s | {self.megabytes:,.0f} MB"


def cost(command: Sequence[object], *, cores: int | None = None, **environment: object) -> Cost:
    """Run a command that has to succeed, on the first `cores` cores if given (Linux only)."""
    prefix = ["taskset", "--cpu-list", f"0-{cores - 1}"] if cores else []
    variables = os.environ | {name: str(value) for name, value in environment.items()}
    with tempfile.TemporaryFile() as log:
        start, peak = time.perf_counter(), 0
        process = psutil.Popen([*prefix, *map(str, command)], stdout=log, stderr=log, env=variables)
        for tick in range(10**9):
            if process.poll() is not None:
                break
            if tick % 40 == 8:
                with suppress(psutil.NoSuchProcess):
                    family = [process, *process.children(recursive=True)]
                    peak = max(peak, sum(member.memory_info().rss for member in family))
            time.sleep(0.005)
        seconds = time.perf_counter() - start
        if process.returncode:
            log.seek(0)
            print(log.read().decode(errors="replace"))
            raise subprocess.CalledProcessError(process.returncode, process.args)
    return Cost(seconds, peak / 1e6)
