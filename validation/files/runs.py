"""A results folder: every run whole under `runs/`, and a copy of the latest at the top.

A run is written to a hidden folder and takes its place under `runs/` by one rename. The files at the top are
then exchanged by renames: the old ones out, their audit last; the new ones in, their audit first. So whenever
the process dies, the top holds whole files of one run only, and the audit there lists them.
"""

import logging
import operator
import os
import secrets
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from functools import partial
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any

from validation.errors import InputError
from validation.files.disk import (
    LONGEST_PATH,
    atomic,
    check_format_version,
    not_written,
    patiently,
    read_json,
    relative,
    sha256,
    write_json,
)

FORMAT_VERSION = 1
AUDIT = "audit.json"
#: The audit's own keys. All others are the caller's record.
AUDIT_KEYS = ("format_version", "time", "run", "inputs", "outputs")
RUNS, _SCRATCH = "runs", ".unfinished"
_WAIT_SECONDS = 600
#: The most characters that a run adds to its folder's path, for results with the usual names.
_DEPTH = 64
#: The most characters in one name, on any system.
_LONGEST_NAME = 255
_log = logging.getLogger(__name__)

Inputs = Mapping[str, Path] | Sequence[Path]


def check_folder(folder: Path, *, inputs: Inputs = (), outputs: Iterable[str] = ()) -> None:
    """Refuse a folder that could not take a run, before the work starts. Leaves nothing behind.

    No input may be among the folder's earlier results, or among the `outputs` that this run will write.
    """
    with _writing(folder):
        nearest = next(path for path in (folder / RUNS, folder, *folder.absolute().parents) if path.exists())
        if not nearest.is_dir():
            raise InputError(f"{nearest}: is a file, where a folder is needed. Choose another output folder.")
        _try_writing(folder, nearest)
        # Whether a run's own settings file can stay is known only once the new one is written.
        results = [name for name in _latest(folder)["outputs"] if not name.endswith(".toml")]
        _refuse_inputs(folder, [*results, *outputs], _named(inputs).values())


def publish(
    folder: Path,
    writers: Mapping[str, Callable[[Path], None]],
    *,
    inputs: Inputs,
    record: Mapping[str, Any],
    spread: Callable[..., Iterable[object]] = map,
    spared: Sequence[Path] = (),
) -> Path:
    """Write a run's files and audit.json into `folder`, and return the run's own folder under `runs/`.

    Each writer is given the path of its file, whose name may lie in a subfolder, as in `speech/known.wav`.
    Other files that it writes beside that one join the run.
    `record` holds what else the audit should say: `command`, `settings`, `versions`, `model`.
    `spread` is like `map`, and may run the writers side by side. `spared` are files that were read
    and must stay as they are, like the inputs, but that the audit does not list.

    A user's file that is in the way is moved into `runs/`, and a warning that says so is logged.
    """
    named = _named(inputs)
    kept = [*named.values(), *spared]
    check_folder(folder)
    with _writing(folder), _exclusive(folder) as scratch:
        staged = scratch / secrets.token_hex(4)  # A killed run's workers may still be writing to theirs.
        for name in writers:
            (staged / name).parent.mkdir(parents=True, exist_ok=True)
        try:
            list(spread(operator.call, [partial(write, staged / name) for name, write in writers.items()]))
        except InputError as error:
            raise InputError(str(error).replace(str(staged), str(folder))) from error
        files = sorted(path for path in staged.rglob("*") if path.is_file())
        outputs = {path.relative_to(staged).as_posix(): sha256(path) for path in files}
        now = datetime.now(UTC)
        run = folder / RUNS / f"{_next_number(folder):04d}-{now:%Y%m%d-%H%M%S}"
        audit = {
            "format_version": FORMAT_VERSION,
            "time": now.isoformat(timespec="seconds"),
            "run": run.name,
            **{key: value for key, value in record.items() if key not in AUDIT_KEYS},
            "inputs": {name: _input_entry(path, folder) for name, path in named.items()},
            "outputs": outputs,
        }
        write_json(audit, staged / AUDIT)

        earlier = _latest(folder)
        # An input that the run would write again byte for byte, such as its own settings, stays where it is.
        read = _identities(kept)
        staying = {
            name
            for name, digest in outputs.items()
            if _identities([folder / name]) & read and sha256(folder / name) == digest
        }
        arriving = [name for name in (AUDIT, *outputs) if name not in staying]
        leaving = [name for name in {**earlier["outputs"], **outputs, AUDIT: ""} if name not in staying]
        _refuse_inputs(folder, leaving, kept)
        for name in arriving:
            if (folder / name).is_dir():
                raise InputError(f"{folder / name}: is a folder, where a file must be written. Rename it.")
            for parent in map(folder.joinpath, PurePosixPath(name).parents):
                if parent.is_file():
                    raise InputError(f"{parent}: is a file, where a folder must be written. Rename it.")
            with atomic(scratch / "top" / name) as copy:
                shutil.copyfile(staged / name, copy)
        patiently(staged.rename, run)

        _bring_to_top(
            run, scratch, earlier=folder / RUNS / earlier["run"], leaving=leaving, arriving=arriving
        )
    return run


def read_audit(folder: Path) -> dict[str, Any]:
    """The audit of the run at the top of `folder`, which may also be a run's own folder under `runs/`."""
    path = folder / AUDIT
    if not path.is_file():
        raise InputError(f"{folder}: has no {AUDIT}. Give the folder to which a run wrote its results.")
    audit = read_json(path)
    check_format_version(path, audit.get("format_version"), FORMAT_VERSION)
    inputs, outputs = audit.get("inputs"), audit.get("outputs")
    if not (
        isinstance(inputs, dict)
        and isinstance(outputs, dict)
        and all(map(_is_inside, [audit.get("run"), *outputs]))
        and all(isinstance(entry, dict) for entry in inputs.values())
        and all(isinstance(entry.get(key), str) for entry in inputs.values() for key in ("path", "sha256"))
    ):
        raise InputError(f"{path}: is damaged. Restore it from the run's folder under {RUNS}/.")
    return audit


def hash_inputs(inputs: Inputs) -> dict[str, str]:
    """Each input's SHA-256, under the name that `publish` gives it."""
    return {name: sha256(path) for name, path in _named(inputs).items()}


def _named(inputs: Inputs) -> dict[str, Path]:
    """Unnamed inputs are named by their paths from the folder that holds them all, which survive a move."""
    if isinstance(inputs, Mapping):
        return dict(inputs)
    paths = [path.resolve() for path in inputs]
    try:
        common = os.path.commonpath([path.parent for path in paths])
    except ValueError:  # none, or on several drives
        return {path.as_posix(): path for path in paths}
    return {path.relative_to(common).as_posix(): path for path in paths}


def _input_entry(path: Path, folder: Path) -> dict[str, str]:
    """An input outside the folder may move with it or stay behind, so both of its paths are recorded."""
    entry = {"path": relative(path, folder), "sha256": sha256(path)}
    whole = path.parent.resolve() / path.name
    if not whole.is_relative_to(folder.resolve()):
        entry["absolute"] = whole.as_posix()
    return entry


def _is_inside(name: object) -> bool:
    kinds = (PurePosixPath, PureWindowsPath)
    return isinstance(name, str) and not any(kind(name).anchor or ".." in kind(name).parts for kind in kinds)


def _latest(folder: Path) -> dict[str, Any]:
    """The audit that lists the outputs at the top: its own or, if that is lost, the last run's."""
    for place in (folder, *sorted(folder.glob(f"{RUNS}/[0-9]*[0-9]"), reverse=True)):
        with suppress(InputError):
            return read_audit(place)
    return {"run": _SCRATCH, "outputs": {}}


def _next_number(folder: Path) -> int:
    numbers = (path.name.partition("-")[0] for path in (folder / RUNS).iterdir())
    return 1 + max((int(number) for number in numbers if number.isdecimal()), default=0)


def _identities(paths: Iterable[Path]) -> set[tuple[int, int | Path]]:
    """What is the same for one file under any spelling, letter case or link."""
    states = ((path, path.stat()) for path in paths if path.exists())
    return {(state.st_dev, state.st_ino or path.resolve()) for path, state in states}


def _refuse_inputs(folder: Path, names: Iterable[str], inputs: Iterable[Path]) -> None:
    read = _identities(inputs)
    for path in (folder / name for name in names):
        if _identities([path]) & read:
            raise InputError(
                f"{path}: is an input of this run, and writing the results here would replace or move it. "
                "Choose another output folder."
            )


@contextmanager
def _writing(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise not_written(folder, error) from error


def _try_writing(folder: Path, nearest: Path) -> None:
    """Make and remove a file in `nearest`. Where paths have a limit, it is as long as a run's longest.

    `tempfile` would not do: on Windows it takes a denial for a name in use, and tries two billion others.
    """
    name, needed = f".{secrets.token_hex(4)}", len(str(folder.absolute())) + _DEPTH
    if needed > LONGEST_PATH:
        name = name.ljust(min(needed - len(str(nearest.absolute())) - 1, _LONGEST_NAME), "0")
    (nearest / name).touch(exist_ok=False)
    (nearest / name).unlink()


@contextmanager
def _exclusive(folder: Path) -> Iterator[Path]:
    """Wait for any other run on this folder, and yield a scratch folder. A killed run holds no lock."""
    from filelock import FileLock, Timeout

    scratch = folder / RUNS / _SCRATCH
    scratch.parent.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(scratch.with_name(".lock"), timeout=_WAIT_SECONDS):
            if scratch.exists():
                shutil.rmtree(scratch)
            try:
                yield scratch
            finally:
                shutil.rmtree(scratch, ignore_errors=True)
    except Timeout as error:
        raise InputError(f"{folder}: another run is writing here. Let it end, or choose another.") from error


def _bring_to_top(
    run: Path, scratch: Path, *, earlier: Path, leaving: Sequence[str], arriving: Sequence[str]
) -> None:
    """Exchange the files at the top. One that the `earlier` run has no copy of is the user's, and is kept."""
    folder, aside = run.parent.parent, run.with_name(f"{run.name}-replaced")
    present = [name for name in leaving if (folder / name).is_file()]
    users = [
        name
        for name in present
        if not (earlier / name).is_file() or sha256(earlier / name) != sha256(folder / name)
    ]
    away = [(folder / name, (aside if name in users else scratch / "old") / name) for name in present]
    _exchange([*away, *((scratch / "top" / name, folder / name) for name in arriving)], folder, run)
    for name in users:
        _log.warning(
            "%s: was your own file, or a result that had been edited. It was moved to %s.",
            folder / name,
            aside / name,
        )
    for name in present:
        for subfolder in PurePosixPath(name).parents[:-1]:
            with suppress(OSError):  # It still holds files.
                (folder / subfolder).rmdir()


def _exchange(moves: Sequence[tuple[Path, Path]], folder: Path, run: Path) -> None:
    """Make all of the renames, or none."""
    done: list[tuple[Path, Path]] = []
    try:
        for source, target in moves:
            target.parent.mkdir(parents=True, exist_ok=True)
            patiently(source.rename, target)
            done.append((source, target))
    except (OSError, KeyboardInterrupt) as error:
        for original, moved in reversed(done):
            patiently(moved.rename, original)
        if isinstance(error, KeyboardInterrupt):
            raise
        held = target if source.is_relative_to(folder / RUNS) else source
        raise InputError(
            f"{held}: cannot be replaced ({error.strerror}). Close it in the program that has it open, "
            f"and run again. The earlier results are untouched, and the new ones are in {run}."
        ) from error
