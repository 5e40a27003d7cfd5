"""How work is carried out: on which cores or cluster, with which cache. None of it changes a number."""

import gc
import itertools
import os
import sys
import tempfile
import threading
import time
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import joblib
from joblib.externals.loky import get_reusable_executor
from threadpoolctl import ThreadpoolController

from validation.errors import InputError
from voxlib.cache import Arrays, Cache, default_folder

Item = TypeVar("Item")
Result = TypeVar("Result")
_LONG = 3600.0

# joblib replaces a worker whose memory has grown, as it does after a long recording. No job is lost.
warnings.filterwarnings("ignore", "A worker stopped while some jobs were given", UserWarning)
# Work that is cancelled leaves jobs unfinished, as it should.
warnings.filterwarnings("ignore", r"\d+ tasks .* adjusting the input task iterator", UserWarning)


@cache
def _controller() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401 - its BLAS has to be loaded before it can be limited

    return ThreadpoolController()


def one_thread() -> AbstractContextManager[object]:
    """Threaded BLAS sums in another order, so results would depend on the number of cores."""
    return _controller().limit(limits=1)


@cache
def _settle(modules: int) -> None:
    """After new imports, spare a worker the search of them for garbage that joblib makes each second."""
    gc.freeze()


def end_with(parent: int) -> None:
    """Make this worker end with the process `parent`, which cannot see to that if it is killed."""

    def watch() -> None:
        if sys.platform == "win32":
            import _winapi

            with suppress(OSError):  # It has ended already.
                handle = _winapi.OpenProcess(_winapi.SYNCHRONIZE, False, parent)
                _winapi.WaitForSingleObject(handle, _winapi.INFINITE)
        else:
            while os.getppid() == parent:
                time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _local_workers(jobs: int) -> dict[str, Any]:
    """joblib's options for processes on this computer."""
    options: dict[str, Any] = {"n_jobs": jobs, "initializer": end_with, "initargs": (os.getpid(),)}
    if not tempfile.gettempdir().isascii():
        # joblib fails on such a folder, which every Windows user called Žilvinas has. So large arrays go
        # through pipes instead of files, and joblib is named another folder, to which it writes nothing.
        options |= {"max_nbytes": None, "temp_folder": os.environ.get("SYSTEMDRIVE", "") + os.sep}
    return options


def _call(
    function: Callable[[Item], Result], folder: Path, caller: int, index: int, item: Item
) -> tuple[int, Result]:
    # A worker outlives the call that started it, and would read a relative path from that call's folder.
    with suppress(FileNotFoundError):  # A cluster's computer may lack the folder.
        os.chdir(folder)
    with one_thread():
        result = function(item)
    if os.getpid() != caller:
        _settle(len(sys.modules))
    return index, result


@dataclass(frozen=True)
class Runner:
    """How to work: in how many processes, with which cache, and how to show progress. It changes no number.

    Args:
        jobs: the number of processes; by default one per core.
        cache: the cache's folder, or None to compute everything afresh and store nothing.
        scheduler: the address of a Dask scheduler, to run per-recording jobs on its workers.
        progress: whether to show a progress bar on standard error, or a function to call instead. The
            function gets the task's name, the steps done and the steps in all. It is called in this process,
            when a task starts and after each step. An exception that it raises stops the work.

    Examples:
        >>> def show(task, done, total):
        ...     print(task, done, total)
        >>> runner = voxlib.Runner(jobs=1, cache=None, progress=show)
        >>> measured = voxlib.measure("demo/recordings/questioned.wav", runner=runner)
        Measuring 0 1
        Measuring 1 1
    """

    jobs: int | None = None
    cache: Path | None = field(default_factory=default_folder)
    scheduler: str | None = None
    progress: bool | Callable[[str, int, int], None] = False
    _held: dict[str, Arrays] | None = field(default=None, repr=False, compare=False)

    def remembering(self) -> "Runner":
        """For one run: it also holds every entry in memory, whether or not there is a cache."""
        return replace(self, _held={})

    def get(self, key: str) -> Arrays | None:
        held = {} if self._held is None else self._held
        if key not in held and self.cache and (arrays := Cache(self.cache).get(key)) is not None:
            held[key] = arrays
        return held.get(key)

    def put(self, key: str, arrays: Arrays) -> None:
        if self._held is not None:
            self._held[key] = arrays
        if self.cache:
            Cache(self.cache).put(key, arrays)

    def put_all(self, entries: Mapping[str, Arrays]) -> None:
        for key, arrays in entries.items():
            self.put(key, arrays)

    def through(self, key: str, compute: Callable[[], Arrays]) -> Arrays:
        """The cache's entry, computed in this process and stored first if need be."""
        if (arrays := self.get(key)) is None:
            self.put(key, arrays := compute())
        return arrays

    def each(
        self, function: Callable[[Item], Result], items: Sequence[Item], *, task: str
    ) -> Iterator[tuple[int, Result]]:
        """Yield each item's index and `function(item)`, as they finish."""
        if not items:
            return
        jobs, folder = min(self.jobs or joblib.cpu_count(), len(items)), Path.cwd()
        with self._backend(), self.bar(task, len(items)) as advance:
            workers = {"n_jobs": -1} if self.scheduler else _local_workers(jobs)
            parallel = joblib.Parallel(return_as="generator_unordered", **workers)
            calls = (joblib.delayed(_call)(function, folder, os.getpid(), *job) for job in enumerate(items))
            with closing(parallel(calls)) as results:  # Closing stops the jobs that are left.
                for finished in results:
                    yield finished
                    advance()

    def map(self, function: Callable[[Item], Result], items: Sequence[Item], *, task: str) -> list[Result]:
        """`function` of each item, in order."""
        results = dict(self.each(function, items, task=task))
        return [results[index] for index in range(len(items))]

    def here(self, function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        """Like `map`, on this computer's cores whatever the scheduler: for writing files."""
        return replace(self, scheduler=None, progress=False).map(function, items, task="")

    def frugal(self, seconds: float) -> "Runner":
        """For a case with a recording this long. Hours of speech leave no memory for workers, so they end."""
        if seconds < _LONG or self.scheduler:
            return self
        get_reusable_executor().shutdown()
        return replace(self, jobs=1)

    def cached(
        self, function: Callable[[Item], Arrays], items: Sequence[Item], keys: Sequence[str], *, task: str
    ) -> list[Arrays]:
        """Like `map`, through the cache. Each result is stored as it arrives, so a stopped run resumes."""
        found = {key: arrays for key in keys if (arrays := self.get(key)) is not None}
        missing = {key: item for key, item in zip(keys, items, strict=True) if key not in found}
        names = list(missing)
        for index, arrays in self.each(function, list(missing.values()), task=task):
            found[names[index]] = arrays
            self.put(names[index], arrays)
        return [found[key] for key in keys]

    @contextmanager
    def bar(self, task: str, total: int) -> Iterator[Callable[[], Any]]:
        """Show progress and the time left. Yields the function that counts one step."""
        if callable(report := self.progress):
            report(task, 0, total)
            steps = itertools.count(1)
            yield lambda: report(task, next(steps), total)
            return
        if not self.progress:
            yield lambda: None
            return
        from rich.console import Console
        from rich.progress import MofNCompleteColumn, Progress

        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        with Progress(*columns, console=Console(stderr=True)) as progress:
            line = progress.add_task(task, total=total)
            yield lambda: progress.advance(line)

    @contextmanager
    def _backend(self) -> Iterator[None]:
        with ExitStack() as stack:
            if self.scheduler:
                try:
                    from distributed import Client

                    stack.enter_context(Client(self.scheduler, timeout=10))
                except ImportError as error:
                    raise InputError("--scheduler needs Dask: install the extra `cluster`.") from error
                except (OSError, ValueError) as error:
                    raise InputError(
                        f"{self.scheduler}: no Dask scheduler answers at this address."
                    ) from error
                stack.enter_context(joblib.parallel_config(backend="dask"))
            yield
