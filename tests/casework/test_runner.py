"""The cache and the ways of running work."""

import operator
import os
import signal
import stat
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from voxlib.cache import Cache, key
from voxlib.commands.validating import validate
from voxlib.population.settings import Settings
from voxlib.runner import Runner

ARRAYS = {"numbers": np.arange(50.0), "word": np.array("ɔ")}


@given(st.data())
def test_a_damaged_entry_is_absent_or_right(tmp_path_factory, data):
    cache = Cache(tmp_path_factory.mktemp("cache"))
    cache.put(key(1), ARRAYS)
    (path,) = cache.files()
    content = bytearray(path.read_bytes())
    place = data.draw(st.integers(0, len(content) - 1))
    content[place] ^= data.draw(st.integers(1, 255))
    path.write_bytes(content[:place] if data.draw(st.booleans()) else content)
    if (found := cache.get(key(1))) is not None:
        np.testing.assert_equal(found, ARRAYS)


def test_an_entry_is_never_unpickled_or_taken_for_another(tmp_path):
    cache = Cache(tmp_path)
    cache.put(key(1), ARRAYS)
    (path,) = cache.files()
    path.with_stem(key(2)).write_bytes(path.read_bytes())
    assert cache.get(key(2)) is None
    cache.put(key(1), {"objects": np.array([{}], object)})
    assert cache.get(key(1)) is None


def test_the_cache_is_private_and_clearing_spares_other_files(cli, tmp_path):
    cache = Cache(tmp_path)
    cache.put(key(1), ARRAYS)
    (path,) = cache.files()
    if os.name == "posix":
        assert [stat.S_IMODE(one.stat().st_mode) for one in (path, path.parent)] == [0o600, 0o700]
    (path.parent / "notes.arrays").touch()
    assert "1 entries" in cli("cache", "--cache", tmp_path).out
    assert "0 entries" in cli("cache", "--cache", tmp_path, "--clear").out
    assert [one.name for one in path.parent.iterdir()] == ["notes.arrays"]


def test_a_cache_that_cannot_be_written_costs_only_time(tmp_path):
    (tmp_path / "file").touch()
    assert Runner(cache=tmp_path / "file").through(key(1), lambda: ARRAYS) is ARRAYS


def test_workers_read_relative_paths_from_the_callers_present_folder(tmp_path, monkeypatch):
    for name in ("first", "second"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "note").write_text(name)
        monkeypatch.chdir(tmp_path / name)
        assert Runner(jobs=2).map(Path.read_text, [Path("note")] * 4, task="") == [name] * 4


def test_workers_take_large_arrays_where_the_temporary_folder_has_lithuanian_letters(tmp_path, monkeypatch):
    (folder := tmp_path / "Žilvinas").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    monkeypatch.setenv("JOBLIB_TEMP_FOLDER", str(folder))  # On Linux it would otherwise use shared memory.
    assert Runner(jobs=2).map(type, [np.ones(10**6)] * 2, task="") == [np.ndarray] * 2


def test_a_long_recording_ends_the_workers_and_later_work_starts_new_ones():
    import psutil

    runner = Runner(jobs=2)
    workers = runner.map(operator.call, [os.getpid] * 4, task="")
    assert runner.frugal(60) is runner
    assert runner.frugal(7200).map(operator.call, [os.getpid] * 2, task="") == [os.getpid()] * 2
    assert not any(map(psutil.pid_exists, workers))
    assert os.getpid() not in runner.map(operator.call, [os.getpid] * 2, task="")


@pytest.mark.filterwarnings("ignore:.*input task iterator")
@pytest.mark.parametrize("jobs", [1, 2])
def test_a_progress_function_hears_every_step_and_can_cancel(tmp_path, jobs):
    heard = []
    Runner(jobs=jobs, progress=lambda *step: heard.append(step)).map(abs, [1, 2, 3], task="Counting")
    assert heard == [("Counting", done, 3) for done in range(4)]

    def cancel(task, done, total):
        if done:
            raise InterruptedError

    def slow(path):
        time.sleep(0.3)
        path.touch()

    with pytest.raises(InterruptedError):
        Runner(jobs=jobs, progress=cancel).map(slow, [tmp_path / str(n) for n in range(200)], task="")
    made = set(tmp_path.iterdir())
    time.sleep(0.5)
    assert set(tmp_path.iterdir()) == made
    assert 0 < len(made) < 200


def start(voices, tmp_path, out):
    options = ["--systems", "pitch", "--cache", tmp_path / "cache", "--out", tmp_path / out]
    command = [sys.executable, "-m", "voxlib", "validate", voices.manifest, *options]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, start_new_session=True)


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.mark.skipif(os.name != "posix", reason="sends a POSIX signal")
def test_ctrl_c_stops_cleanly_and_two_runs_resume_from_one_cache(voices, tmp_path):
    cache, run = Cache(tmp_path / "cache"), start(voices, tmp_path, "stopped")
    wait_for(lambda: len(cache.files()) > 20)
    os.killpg(run.pid, signal.SIGINT)
    assert b"Traceback" not in run.communicate()[1]
    assert run.returncode == 130
    assert not (tmp_path / "stopped").exists()

    kept = {path: path.stat().st_mtime_ns for path in cache.files()}
    runs = [start(voices, tmp_path, name) for name in ("first", "second")]
    assert [(one.communicate(), one.returncode)[1] for one in runs] == [0, 0]
    assert kept == {path: path.stat().st_mtime_ns for path in kept}
    assert (tmp_path / "first/trials.csv").read_bytes() == (tmp_path / "second/trials.csv").read_bytes()


def test_busy_and_idle_workers_end_when_their_parent_is_killed(tmp_path):
    import psutil

    code = """
import pathlib, time, voxlib
def job(seconds):
    pathlib.Path(str(seconds)).touch()
    time.sleep(seconds)
voxlib.Runner(jobs=2).map(job, [600, 0], task="")
"""
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", code], cwd=tmp_path, **pipes) as parent:
        wait_for(lambda: len(list(tmp_path.iterdir())) == 2 or parent.poll() is not None)
        assert parent.poll() is None, parent.communicate()
        workers = psutil.Process(parent.pid).children(recursive=True)
        parent.kill()

    def alive(worker):
        with suppress(psutil.NoSuchProcess):
            return worker.status() != psutil.STATUS_ZOMBIE

    assert len(workers) >= 2
    try:
        wait_for(lambda: not any(map(alive, workers)))
    finally:
        for worker in filter(alive, workers):
            worker.kill()


def test_a_cluster_gives_identical_results_though_a_worker_is_killed(voices, tmp_path):
    import psutil
    from distributed import LocalCluster

    settings, cache = Settings(systems="pitch,phonemes"), Cache(tmp_path)
    with LocalCluster(2, 1, host="127.0.0.1", dashboard_address=None, silence_logs=50) as cluster:
        victim = psutil.Process(cluster.workers[0].pid)
        killer = threading.Thread(target=lambda: (wait_for(lambda: len(cache.files()) > 10), victim.kill()))
        killer.start()
        spread = validate(
            voices.manifest,
            settings=settings,
            runner=Runner(cache=tmp_path, scheduler=cluster.scheduler_address),
        )
        assert not killer.is_alive() and not victim.is_running()
    pd.testing.assert_frame_equal(
        spread.trials, validate(voices.manifest, settings=settings).trials, check_exact=True
    )
