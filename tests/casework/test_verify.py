"""`voxlib verify` on the results of each command."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import voxlib
from validation.files.disk import sha256
from voxlib.cache import Cache

CASE = """reference = "1"
examiner = "E"
questioned = [{ audio = "recordings/questioned.wav", end = 3 }]
known = [{ audio = "recordings/known-1.wav", end = 3 }]
"""
ONE = {"runner": voxlib.Runner(jobs=1, cache=None)}


@pytest.fixture(scope="module")
def finished(voices, tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished") / "case"
    shutil.copytree(voices.questioned.parent, folder / "recordings")
    (folder / "recordings" / "known-1.TextGrid").rename(folder / "aside.TextGrid")
    (folder / "case.toml").write_text(CASE, encoding="utf-8")
    voxlib.run_case(folder, **ONE)
    return folder.rename(folder.with_name("moved"))


@pytest.fixture
def case(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "copy")


def hashes(folder):
    return {path: sha256(path) for path in folder.rglob("*") if path.is_file()}


def append(path):
    path.write_bytes(path.read_bytes() + b"\n")


def forge(results, name, text):
    """Edit an output, and its hash in both copies of the audit."""
    old = sha256(results / name)
    (results / name).write_text(text, encoding="utf-8")
    for audit in results.rglob("audit.json"):
        audit.write_text(audit.read_text("utf-8").replace(old, sha256(results / name)), encoding="utf-8")


def test_a_moved_case_is_verified_without_the_cache_and_without_writing(cli, case, monkeypatch):
    for method in ("get", "put"):
        monkeypatch.setattr(Cache, method, lambda *_: pytest.fail("the cache was used"))
    before = hashes(case)
    for folder in (case, case / "results", *case.glob("results/runs/0*")):
        done = cli("verify", folder, "--jobs", "1")
        assert (done.status, done.out[:9]) == (0, "Verified:")
    assert hashes(case) == before


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("case.toml", append, "case.toml has changed"),
        ("recordings/questioned.TextGrid", append, "questioned.TextGrid has changed"),
        ("recordings/known-1.wav", Path.unlink, "known-1.wav is missing"),
        ("results/report.pdf", append, "report.pdf has changed"),
        ("results/trials.csv", Path.unlink, "trials.csv is missing"),
        ("results/result.json", lambda path: path.write_bytes(b"{"), "result.json has changed"),
        ("results/audit.json", append, "audit.json differs"),
        ("results/audit.json", Path.unlink, "has no audit.json"),
        (
            "aside.TextGrid",
            lambda path: path.rename(path.parent / "recordings" / "known-1.TextGrid"),
            "known-1.TextGrid is read now",
        ),
    ],
)
def test_whatever_differs_is_named(cli, case, name, change, message):
    change(case / name)
    done = cli("verify", case, "--jobs", "1")
    assert done.status == 1
    assert message in done.out


def test_a_copy_that_lacks_a_file_fails_though_the_original_has_it(case):
    voxlib.run_case(case, **ONE)
    copy = shutil.copytree(case, case.with_name("second"))
    (copy / "case.toml").unlink()
    assert voxlib.verify(copy, **ONE).differences == ["Input ../case.toml is missing."]


def test_a_number_that_was_edited_with_its_hash_is_found_by_recomputing(case):
    trials = pd.read_csv(case / "results" / "trials.csv")
    trials.loc[0, "score"] += 0.01
    forge(case / "results", "trials.csv", trials.to_csv(index=False))
    first, *_ = voxlib.verify(case, **ONE).differences
    assert "(pitch): score was recorded as" in first


def test_a_folder_without_a_run_is_bad_input(cli, tmp_path):
    assert cli("verify", tmp_path).status == 2


def test_pairs_and_a_validation_after_the_results_alone_have_moved(voices, tmp_path):
    options = {"settings": voxlib.Settings(systems=["pitch"]), "runner": voxlib.Runner(jobs=1)}
    pairs = [(voices.questioned, known) for known in voices.known]
    voxlib.compare_pairs(pairs, population=voices.manifest, out=tmp_path / "pairs", **options)
    voxlib.validate(voices.manifest, out=tmp_path / "validation", **options)
    (tmp_path / "deeper").mkdir()
    pairs, validation = (shutil.move(tmp_path / n, tmp_path / "deeper" / n) for n in ("pairs", "validation"))
    assert voxlib.verify(validation, **ONE).differences == []
    stated = json.loads((pairs / "result.json").read_text(encoding="utf-8"))
    forge(pairs, "result.json", json.dumps(stated | {"cllr": 0.01}))
    assert voxlib.verify(pairs, **ONE).differences == [f"result.json: cllr was 0.01, is {stated['cllr']}."]


def test_measurements(voices, tmp_path):
    voxlib.measure(voxlib.Recording("q", voices.questioned, end=3.0), out=str(tmp_path), **ONE)
    assert voxlib.verify(tmp_path, **ONE).passed
    tokens = pd.read_csv(tmp_path / "tokens.csv")
    forge(tmp_path, "tokens.csv", tokens.assign(f2=tokens["f2"] + 1).to_csv(index=False))
    assert voxlib.verify(tmp_path, **ONE).differences == ["tokens.csv differs in f2."]


def test_an_evaluation(cli, tmp_path):
    same = np.arange(200) % 2
    scores = pd.DataFrame({"score": np.random.default_rng(0).normal(2 * same), "same_speaker": same})
    scores.to_csv(tmp_path / "scores.csv", index=False)
    assert cli("evaluate", tmp_path / "scores.csv", "--out", tmp_path / "out").status == 0
    assert cli("verify", tmp_path / "out").status == 0
    scores.assign(score=scores["score"] ** 3).to_csv(tmp_path / "scores.csv", index=False)
    done = cli("verify", tmp_path / "out")
    assert done.status == 1
    assert "trials.csv differs in score, log10_lr" in done.out
    assert "result.json: cllr was" in done.out
