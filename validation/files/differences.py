"""How a stored run differs from its files today, or from a new computation.

A QA team's rerun, a second run of a case and `voxlib verify` all compare through these functions.
`validation.report.qa` puts the differences into words.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any, Literal

import numpy as np
import pandas as pd

from validation.criteria import METRICS
from validation.files.disk import plain, read_json, sha256
from validation.files.runs import AUDIT, RUNS, read_audit

Code = Literal["changed", "missing", "gone", "new", "emptied", "filled", "moved", "rows", "unreadable"]


@dataclass(frozen=True)
class Difference:
    """One thing that is not as a stored run recorded it."""

    #: baseline, audit, input, output, trials, table, metric, or a key of the audit such as settings.
    kind: str
    code: Code
    #: The name of a file or a column, or a dotted key.
    subject: str
    #: For a file, these are its hashes.
    old: Any = None
    new: Any = None
    fails: bool = True
    #: What else is known, such as the `count` of trials and an `example` of them.
    details: Mapping[str, Any] = field(default_factory=dict)


class StoredRun:
    """The run at the top of a results folder, or in one of its folders under `runs/`."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.audit = folder, read_audit(folder)
        whole = folder.resolve()
        #: The results folder, from which every stored path starts.
        self.top = whole.parent.parent if whole.parts[-2:] == (RUNS, self.audit["run"]) else whole
        #: Each input's entry in the audit, by its stored path.
        self.inputs = {entry["path"]: entry for entry in self.audit["inputs"].values()}

    def find(self, stored: str) -> Path:
        """A file that moved with the results, or else stayed where it was."""
        moved = self.top / stored
        return moved if moved.is_file() else Path(self.inputs.get(stored, {}).get("absolute", moved))

    def changed_files(self) -> list[Difference]:
        """The outputs and inputs that are missing, or no longer have their recorded hashes."""
        files = [("output", name, self.folder / name, old) for name, old in self.audit["outputs"].items()]
        files += [("input", name, self.find(name), entry["sha256"]) for name, entry in self.inputs.items()]
        if (copy := self.top / RUNS / self.audit["run"] / AUDIT).is_file():
            files.append(("audit", f"{RUNS}/{self.audit['run']}", self.folder / AUDIT, sha256(copy)))
        differences = []
        for kind, name, path, old in files:
            new = sha256(path) if path.is_file() else None
            if new != old:
                differences.append(Difference(kind, "changed" if new else "missing", name, old, new))
        return differences

    def unrecorded_files(self, files: Iterable[Path]) -> Iterator[Difference]:
        """Those of `files` that were no input, such as a TextGrid that has since been put beside one."""
        paths = {self.find(name).resolve() for name in self.inputs}
        hashes = {entry["sha256"] for entry in self.inputs.values()}
        for path in dict.fromkeys(path.resolve() for path in files):
            if path not in paths and sha256(path) not in hashes:
                yield Difference("input", "new", str(path))

    def compare_inputs(self, new: Mapping[str, str]) -> Iterator[Difference]:
        """Match hashes from `hash_inputs` by name, and those left by hash, since files may have moved."""
        old = {name: entry["sha256"] for name, entry in self.audit["inputs"].items()}
        changed = [(name, old[name], new[name]) for name in old if name in new and old[name] != new[name]]
        gone = {name: digest for name, digest in old.items() if name not in new}
        added = {name: digest for name, digest in new.items() if name not in old}
        moved = Counter(gone.values()) & Counter(added.values())
        for side in (gone, added):
            left = moved.copy()
            for name, digest in list(side.items()):
                if left[digest]:
                    left[digest] -= 1
                    del side[name]
        by_file_name = {PurePosixPath(name).name: name for name in gone}
        for name in list(added):
            if before := by_file_name.pop(PurePosixPath(name).name, None):
                changed.append((name, gone.pop(before), added.pop(name)))
        yield from (Difference("input", "changed", name, was, now) for name, was, now in changed)
        yield from (Difference("input", "gone", name, old=was) for name, was in gone.items())
        yield from (Difference("input", "new", name, new=now) for name, now in added.items())

    def compare_result(self, result: Mapping[str, Any], tolerance: float) -> Iterator[Difference]:
        """The metrics and LRs of result.json. One that only the new result has does not fail."""
        for code, name, old, new in _changed_leaves(read_json(self.folder / "result.json"), result):
            key = name.rpartition(".")[2]
            if (key in METRICS or key.startswith("log10_lr")) and not name.startswith("criteria."):
                numbers = isinstance(old, int | float) and isinstance(new, int | float)
                fails = abs(new - old) > tolerance if numbers else code != "new"
                yield Difference("metric", code, name, old, new, fails)

    def compare_record(self, key: str, value: Any) -> Iterator[Difference]:
        """One key of the audit, such as versions or settings. These differences never fail."""
        return (Difference(key, *leaf, fails=False) for leaf in _changed_leaves(self.audit.get(key), value))

    def compare_table(self, name: str, frame: pd.DataFrame, tolerance: float) -> Iterator[Difference]:
        """The measured columns of a CSV that the run wrote, row by row."""
        new = frame.select_dtypes(["float32", "float64"])
        try:
            old = pd.read_csv(self.folder / name, usecols=list(new), dtype=float, encoding="utf-8")
        except (OSError, ValueError):
            yield Difference("table", "unreadable", name)
            return
        if len(old) != len(new):
            yield Difference("table", "rows", name, len(old), len(new))
        elif moved := [str(c) for c in new if not np.allclose(old[c], new[c], 0, tolerance, equal_nan=True)]:
            yield Difference("table", "moved", name, details={"columns": moved})


def _changed_leaves(old: Any, new: Any) -> Iterator[tuple[Code, str, Any, Any]]:
    """Each leaf that differs between two JSON values: a code, its dotted name and both values."""
    before, after = dict(_leaves(old)), dict(_leaves(plain(new)))
    for name in before | after:
        if name not in after:
            yield "gone", name, before[name], None
        elif name not in before:
            yield "new", name, None, after[name]
        elif before[name] != after[name]:
            yield "changed", name, before[name], after[name]


def _leaves(value: Any, name: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(value, list) and any(isinstance(item, dict) for item in value):
        value = dict(enumerate(value, 1))
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _leaves(item, f"{name}.{key}" if name else str(key))
    elif name or value is not None:
        yield name, value
