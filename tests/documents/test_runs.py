import errno
import itertools
import os
import re
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import pytest

from validation.errors import InputError
from validation.files.differences import StoredRun
from validation.files.disk import write_json
from validation.files.runs import check_folder, publish, read_audit


def run(folder, text, names=("report.pdf", "workbook.xlsx"), inputs=()):
    writers = dict.fromkeys(names, lambda path: path.write_text(text))
    return publish(folder, writers, inputs=inputs, record={"settings": {"x": float("nan")}})


def top(folder):
    return {path.name: path.read_text() for path in folder.glob("*.*") if path.name != "audit.json"}


def test_earlier_runs_and_users_files_are_kept(tmp_path, caplog):
    first = run(tmp_path, "one")
    (tmp_path / "workbook.xlsx").write_text("edited")
    (tmp_path / "trials.csv").write_text("mine")
    (tmp_path / "notes.txt").write_text("notes")
    second = run(tmp_path, "two", ["trials.csv"])
    assert top(tmp_path) == {"trials.csv": "two", "notes.txt": "notes"}
    assert top(first) == {"report.pdf": "one", "workbook.xlsx": "one"}
    assert top(Path(f"{second}-replaced")) == {"workbook.xlsx": "edited", "trials.csv": "mine"}
    assert read_audit(tmp_path)["settings"] == {"x": None}
    said = sorted(record.args for record in caplog.records)
    assert said == [(tmp_path / n, Path(f"{second}-replaced", n)) for n in ("trials.csv", "workbook.xlsx")]


def test_a_command_says_where_it_moved_a_users_file(tmp_path):
    (tmp_path / "in.csv").write_text("log10_lr,same_speaker\n" + "1,1\n-1,0\n-0.5,1\n0.5,0\n" * 5)
    (tmp_path / "trials.csv").write_text("mine")
    command = [sys.executable, "-m", "voxlib", "evaluate", "in.csv", "--out", "."]
    said = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stderr
    (moved,) = re.findall(r"(?m)^trials.csv: .* moved to (.*)\.$", said)
    assert (tmp_path / moved).read_text() == "mine"


def test_results_in_a_subfolder_are_replaced_like_the_others(tmp_path):
    first = run(tmp_path, "one", ["speech/q-1.wav", "speech/q-2.wav", "grids/q.TextGrid"])
    (tmp_path / "speech/mine.wav").write_text("mine")
    run(tmp_path, "two", ["speech/q-1.wav"])
    assert top(tmp_path / "speech") == {"q-1.wav": "two", "mine.wav": "mine"}
    assert top(first / "speech") == {"q-1.wav": "one", "q-2.wav": "one"}
    assert not (tmp_path / "grids").exists()
    assert list(read_audit(tmp_path)["outputs"]) == ["speech/q-1.wav"]
    assert StoredRun(tmp_path).changed_files() == []
    (tmp_path / "grids").write_text("mine")
    with pytest.raises(InputError, match="grids: is a file"):
        run(tmp_path, "three", ["grids/q.TextGrid"])


def test_an_input_is_never_replaced_or_moved(tmp_path):
    run(tmp_path, "one", ["a.csv"])
    for names in (["a.csv"], ["b.csv"]):
        with pytest.raises(InputError, match="is an input"):
            run(tmp_path, "two", names, [tmp_path / "a.csv"])
    with pytest.raises(InputError, match="is a file"):
        check_folder(tmp_path / "a.csv" / "out")
    run(tmp_path, "one", ["a.csv"], [tmp_path / "a.csv"])
    assert top(tmp_path) == {"a.csv": "one"}


def test_changes_are_found_after_a_move(tmp_path):
    (tmp_path / "a").mkdir()
    (tmp_path / "a/q.wav").write_text("audio")
    name = run(tmp_path / "a/out", "one", inputs=[tmp_path / "a/q.wav"]).name
    case = (tmp_path / "a").rename(tmp_path / "b")
    assert (
        StoredRun(case / "out").changed_files() == StoredRun(case / "out/runs" / name).changed_files() == []
    )
    (case / "q.wav").write_text("other")
    (case / "out/report.pdf").unlink()
    found = [(one.kind, one.subject, one.code) for one in StoredRun(case / "out").changed_files()]
    assert found == [("output", "report.pdf", "missing"), ("input", "../q.wav", "changed")]


@pytest.mark.parametrize("fault", ["full disk", "open in Excel"])
def test_a_failed_run_leaves_the_earlier_one(tmp_path, monkeypatch, fault):
    run(tmp_path, "one")
    rename = Path.rename

    def full(*_):
        raise OSError(errno.ENOSPC, "No space left")

    def held(source, target):
        if source == tmp_path / "workbook.xlsx":
            raise PermissionError(errno.EACCES, "In use")
        return rename(source, target)

    monkeypatch.setattr(*((os, "fsync", full) if fault == "full disk" else (Path, "rename", held)))
    with pytest.raises(InputError, match=r"No space left|workbook.xlsx.*Close it"):
        run(tmp_path, "two")
    assert top(tmp_path) == {"report.pdf": "one", "workbook.xlsx": "one"}
    assert StoredRun(tmp_path).changed_files() == []


def test_a_kill_at_any_rename_loses_nothing(tmp_path, monkeypatch):
    """A copy of the folder before each rename is what a kill at that moment would leave."""
    folder, count = tmp_path / "out", itertools.count()
    run(folder, "one")
    (folder / "mine.csv").write_text("mine")

    def copying(real):
        return lambda *paths: (shutil.copytree(folder, tmp_path / f"kill{next(count)}"), real(*paths))[1]

    with monkeypatch.context() as patch:
        for name in ("rename", "replace"):
            patch.setattr(Path, name, copying(getattr(Path, name)))
        run(folder, "two", ["report.pdf", "mine.csv"])
    assert next(count) > 8
    for left in tmp_path.glob("kill*"):
        assert set(top(left).values()) - {"mine"} in ({"one"}, {"two"}, set())
        run(left, "three", ["new.csv"])
        assert set(top(left).values()) - {"mine"} == {"three"}
        assert {"one", "mine"} <= {path.read_text() for path in left.rglob("*.*") if path.is_file()}


def test_runs_at_once_do_not_mix(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        runs = list(pool.map(lambda text: run(tmp_path, text), "abcd"))
    assert [set(top(folder).values()) for folder in runs] == [{text} for text in "abcd"]
    assert top(tmp_path) == top(max(runs))


def test_a_denied_folder_is_tried_once(tmp_path, monkeypatch):
    tries = []

    def denied(path, *_, **__):
        tries.append(path)
        assert len(tries) == 1
        raise PermissionError(errno.EACCES, "Access is denied")

    monkeypatch.setattr(os, "open", denied)
    with pytest.raises(InputError, match=r"cannot be written \(Access is denied"):
        check_folder(tmp_path / "out")


@pytest.fixture
def short_paths(monkeypatch):
    """Windows' limit, which neither Linux nor Wine has."""

    def limited(real):
        def call(*arguments, **options):
            for path in arguments[:2]:
                if isinstance(path, str | Path) and len(str(path)) > 259:
                    raise FileNotFoundError(errno.ENOENT, "The system cannot find the path", str(path))
            return real(*arguments, **options)

        return call

    for module in ("files.disk", "files.runs"):
        monkeypatch.setattr(f"validation.{module}.LONGEST_PATH", 259)
    for name in ("open", "mkdir", "rename", "replace"):
        monkeypatch.setattr(Path, name, limited(getattr(Path, name)))
    monkeypatch.setattr(os, "open", limited(os.open))


def test_a_deep_folder_either_takes_a_whole_run_or_is_refused_at_once(tmp_path, short_paths):
    def deep(length):
        return tmp_path / ("d" * (length - len(str(tmp_path)) - 1))

    writers = dict.fromkeys(["validation-set.toml", "speech/questioned-1.TextGrid"], partial(write_json, {}))
    folder = deep(195)
    for _ in range(2):
        publish(folder, writers, inputs=[], record={})
        (folder / "speech/questioned-1.TextGrid").write_text("edited")
    with pytest.raises(InputError, match="needs paths of 260 characters, and Windows allows 259"):
        check_folder(deep(196))
    with pytest.raises(InputError, match="lies too deep"):
        write_json({}, deep(250) / "result.json")


@pytest.mark.skipif(os.name != "nt", reason="only Windows keeps an open file from being renamed")
def test_a_file_that_is_held_open_is_waited_for_briefly(tmp_path):
    run(tmp_path, "one")
    with (tmp_path / "workbook.xlsx").open() as held:
        with pytest.raises(InputError, match=r"workbook.xlsx.*Close it"):
            run(tmp_path, "two")
        assert set(top(tmp_path).values()) == {"one"}
        threading.Timer(0.3, held.close).start()
        run(tmp_path, "three")
    assert set(top(tmp_path).values()) == {"three"}
