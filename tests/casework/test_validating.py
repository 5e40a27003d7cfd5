import json
import shutil

import numpy as np
import pandas as pd
import pytest

from validation.metrics import cllr
from voxlib.commands.validating import SET_FILE, ValidationSet, validate
from voxlib.population.settings import PopulationSource, Settings
from voxlib.runner import Runner

QUICK = ("--systems", "pitch")


def read_trials(folder):
    return pd.read_csv(folder / "trials.csv", dtype={"reason": str})


def test_the_command_writes_the_contracts_files(cli, voices, rows, tmp_path):
    outcome = cli("validate", voices.manifest, "--out", tmp_path)
    assert outcome.status == 0
    assert "neural did not run" in outcome.out
    assert (tmp_path / "report.pdf").is_file() and (tmp_path / "workbook.xlsx").is_file()
    trials, result = read_trials(tmp_path), json.loads((tmp_path / "result.json").read_text(encoding="utf-8"))
    fused = trials[trials["system"] == "fused"]
    assert len(fused) == len(
        {frozenset(pair) for pair in zip(fused["questioned"], fused["known"], strict=True)}
    )
    assert len(fused) == len(rows) * (len(rows) - 1) / 2
    same = fused["questioned_speaker"] == fused["known_speaker"]
    assert result["cllr"] == pytest.approx(cllr(fused["log10_lr"], same))
    assert result["cllr"] < min(one["cllr"] for one in result["systems"].values()) + 0.02
    assert result["format_version"] == 1 and result["ci95_half_width"] > 0
    assert trials["log10_lr"].abs().max() <= np.log10(24) + 1e-9


def test_neither_row_order_nor_jobs_nor_the_cache_changes_a_number(rows, saved):
    settings = Settings(systems="phonemes,gmm-ubm", folds=4)
    first = validate(saved(rows), settings=settings, runner=Runner(jobs=2))
    shuffled = saved(rows.sample(frac=1, random_state=0), "shuffled.csv")
    second = validate(shuffled, settings=settings, runner=Runner(jobs=1, cache=None))
    pd.testing.assert_frame_equal(first.trials, second.trials, check_exact=True)


def test_a_rerun_of_the_written_set_passes_and_a_changed_input_fails(cli, voices, tmp_path):
    shutil.copytree(voices.manifest.parent, tmp_path / "data")
    assert (
        cli("validate", tmp_path / "data/population.csv", *QUICK, "--out", tmp_path / "approved").status == 0
    )
    rerun = ("validate", tmp_path / "approved" / SET_FILE, "--baseline", tmp_path / "approved", "--out")
    assert cli(*rerun, tmp_path / "again").status == 0

    moved = cli(*rerun, tmp_path / "moved", "--systems", "pitch", "--duration", "5")
    assert moved.status == 1
    assert "log10_lr moved" in moved.out and "durations" in moved.out

    grid = next((tmp_path / "data/population").rglob("*.TextGrid"))
    grid.write_bytes(grid.read_bytes() + b"\n")
    changed = cli(*rerun, tmp_path / "changed")
    assert changed.status == 1
    assert f"{grid.name} has changed" in changed.out


@pytest.mark.parametrize(("most", "status"), [(0.99, 0), (0.01, 1)])
def test_criteria_and_durations(cli, voices, tmp_path, most, status):
    (tmp_path / "set.toml").write_text(
        f"durations = [3, 8]\n[population]\nmanifest = '{voices.manifest}'\n"
        f"[settings]\nsystems = ['pitch']\n[criteria]\ncllr = {most}\n",
        encoding="utf-8",
    )
    outcome = cli("validate", tmp_path / "set.toml", "--out", tmp_path / "out")
    assert outcome.status == status
    assert ("PASS", "FAIL")[status] in outcome.out
    by_duration = json.loads((tmp_path / "out/result.json").read_text(encoding="utf-8"))["by_duration"]
    assert by_duration["3"]["cllr"] > by_duration["8"]["cllr"]


def test_a_recording_without_vowels_is_fused_from_the_other_systems(rows, saved, tmp_path):
    bare = rows.loc[0, "audio"] = str(shutil.copy(rows.loc[0, "audio"], tmp_path / "bare.wav"))
    trials = validate(saved(rows), settings=Settings(systems="pitch,phonemes")).trials
    own = trials[(trials["questioned"] == bare) | (trials["known"] == bare)].groupby("system")
    assert own["log10_lr"].count().to_dict() == {
        "pitch": len(rows) - 1,
        "phonemes": 0,
        "fused": len(rows) - 1,
    }
    assert own.get_group("phonemes")["reason"].str.endswith("no TextGrid").all()


def test_one_session_is_never_a_trial(rows, saved):
    halves = pd.concat([rows.assign(end=6), rows.assign(start=6)]).drop(columns="session")
    validated = validate(saved(halves), settings=Settings(systems="pitch"))
    assert not (validated.trials["questioned"].astype(str) == validated.trials["known"].astype(str)).any()
    assert "each file was taken as one" in validated.notes[0]


@pytest.mark.parametrize(
    "choice",
    [{}, {"non_target_scores": "suspect"}, {"non_target_scores": "questioned"}, {"target_scores": "suspect"}],
)
def test_each_density_calibration_is_validated_and_bounded(voices, choice):
    logistic = validate(voices.manifest, settings=Settings(systems="pitch,phonemes"))
    density = validate(
        voices.manifest, settings=Settings(systems="pitch,phonemes", calibration="density", **choice)
    )
    assert 1e-4 < abs(density.result["cllr"] - logistic.result["cllr"]) < 0.15
    assert density.trials["log10_lr"].abs().max(skipna=False) <= np.log10(24) + 1e-9


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (("--systems", "pich"), 2, "Did you mean 'pitch'?"),
        (("--questioned-condition", "studoi"), 2, "Its conditions are studio"),
        (("--model", "absent.onnx"), 2, "absent.onnx"),
        ([part for n in range(1, 6) for part in ("--exclude-speaker", f"S0{n}")], 3, "has 19"),
    ],
)
def test_refusals(cli, voices, tmp_path, arguments, status, message):
    outcome = cli("validate", voices.manifest, "--out", tmp_path / "out", *arguments)
    assert outcome.status == status
    assert message in outcome.err
    assert not (tmp_path / "out").exists()


def test_all_unreadable_recordings_are_named_together(cli, rows, saved, tmp_path):
    for row, name in enumerate(("first.wav", "second.wav")):
        (tmp_path / name).write_text(name)
        rows.loc[row, "audio"] = name
    outcome = cli("validate", saved(rows), "--out", tmp_path / "out")
    assert outcome.status == 2
    assert "first.wav" in outcome.err and "second.wav" in outcome.err


def test_sives_systems_on_real_speech(shared):
    fused = []
    for sex in ("male", "female"):
        settings = Settings(
            systems="pitch,phonemes,stationary", questioned_condition="studio", known_condition="studio"
        )
        studio = PopulationSource(manifest=shared / "speech" / f"{sex}.csv", where=["condition=studio"])
        validated = validate(ValidationSet(population=studio, settings=settings))
        assert (validated.summary["cllr"] < 1).all()
        fused.append(validated.result["cllr"])
    assert np.mean(fused) <= 0.45
