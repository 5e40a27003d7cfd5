from functools import partial

import numpy as np
import pandas as pd
import pytest

from validation.files.baseline import Criteria, check_criteria, compare_runs
from validation.files.runs import hash_inputs, publish, write_json
from validation.files.tables import write_csv
from validation.report.blocks import Report
from validation.report.write import documents

TRIALS = pd.DataFrame(
    {
        "questioned": ["007", "007", "NA"],
        "known": "k",
        "system": "fused",
        "score": [1.0, 2.0, 3.0],
        "log10_lr": [0.1 + 0.2, 2.0, np.nan],
        "log10_lr_unbounded": [0.3, np.inf, np.nan],
    }
)
RESULT = {"cllr": 0.3, "cllr_min": 0.2, "ci95_half_width": None, "systems": {"pitch": {"cllr": 0.9}}}


@pytest.fixture
def compare(tmp_path):
    (tmp_path / "a.wav").write_text("audio")
    writers = {"trials.csv": partial(write_csv, TRIALS), "result.json": partial(write_json, RESULT)}
    inputs, record = [tmp_path / "a.wav"], {"versions": {"numpy": "2.0"}}
    publish(tmp_path / "out", writers, inputs=inputs, record=record)
    same = {"trials": TRIALS, "result": RESULT, "inputs": hash_inputs(inputs), "record": record}
    return partial(compare_runs, tmp_path / "out", **same)


def test_what_does_not_fail(compare):
    assert compare().changes == []
    drift = compare(
        trials=TRIALS.assign(log10_lr=TRIALS["log10_lr"] + 5e-7).iloc[[2, 0, 1]],
        inputs={"moved/b.wav": compare.keywords["inputs"]["a.wav"]},
        record={"versions": {"numpy": "2.1"}},
    )
    assert drift.passed and drift.compared == 3
    assert "note  versions: numpy was 2.0, is 2.1" in drift.lines


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"trials": TRIALS.assign(log10_lr=[0.3, 2.00001, np.nan])}, "log10_lr 2 -> 2.00001"),
        ({"trials": TRIALS.assign(log10_lr_unbounded=[0.3, 9, np.nan])}, "log10_lr_unbounded moved"),
        ({"trials": TRIALS.assign(log10_lr=[0.3, np.nan, np.nan])}, "1 whose log10_lr became empty"),
        ({"trials": TRIALS.assign(score=4.0)}, "score 3 -> 4"),
        ({"trials": TRIALS[:2]}, "1 gone, such as NA"),
        ({"trials": pd.concat([TRIALS, TRIALS[:1]])}, "1 added"),
        ({"inputs": {"x/a.wav": "0" * 64}}, "a.wav has changed"),
        ({"result": RESULT | {"systems": {}}}, "systems.pitch.cllr was 0.9, is absent"),
    ],
)
def test_what_fails(compare, change, message, tmp_path):
    drift = compare(**change)
    assert not drift.passed and message in "\n".join(drift.lines)
    publish(tmp_path / "new", documents(Report("Rerun", drift.blocks)), inputs=[], record={})


def test_an_edited_baseline_fails(compare, tmp_path):
    write_json(RESULT | {"note": 1}, tmp_path / "out/result.json")
    assert [change.kind for change in compare().changes if change.fails] == ["baseline"]


def test_criteria():
    systems = {"pitch": {"cllr": 0.8}, "absent": {"cllr": 1}}
    outcome = check_criteria(
        Criteria(cllr=0.3, calibration_loss=0.2, ci95_half_width=1, systems=systems), RESULT
    )
    assert [check.passed for check in outcome.checks] == [True, True, False, False, False]
    assert not outcome.passed
