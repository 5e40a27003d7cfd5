from functools import partial

import numpy as np
import pandas as pd
import pytest

from validation.criteria import Criteria, check_criteria
from validation.files.baseline import compare_runs
from validation.files.differences import Difference, StoredRun
from validation.files.disk import write_json
from validation.files.runs import hash_inputs, publish
from validation.files.tables import write_csv
from validation.report.blocks import Report
from validation.report.qa import drift_blocks, drift_lines, sentence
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
    assert "note  versions: numpy was 2.0, is 2.1" in drift_lines(drift)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            {"trials": TRIALS.assign(log10_lr=[0.3, 2.00001, np.nan])},
            "log10_lr was recorded as 2, and is 2.00001",
        ),
        ({"trials": TRIALS.assign(log10_lr_unbounded=[0.3, 9, np.nan])}, "log10_lr_unbounded moved"),
        ({"trials": TRIALS.assign(log10_lr=[0.3, np.nan, np.nan])}, "1 whose log10_lr became empty"),
        ({"trials": TRIALS.assign(score=4.0)}, "score was recorded as 3, and is 4"),
        ({"trials": TRIALS[:2]}, "1 gone, such as NA"),
        ({"trials": pd.concat([TRIALS, TRIALS[:1]])}, "1 added"),
        ({"inputs": {"x/a.wav": "0" * 64}}, "a.wav has changed"),
        ({"inputs": {"b.wav": "0" * 64}}, "a.wav is no longer used"),
        ({"trials": TRIALS.drop(columns="log10_lr_unbounded")}, "log10_lr_unbounded is gone"),
        ({"trials": TRIALS.assign(log10_lr=[0.3, 2, 1])}, "1 whose log10_lr is no longer empty"),
        ({"result": RESULT | {"systems": {}}}, "systems.pitch.cllr was 0.9, is absent"),
    ],
)
def test_what_fails(compare, change, message, tmp_path):
    drift = compare(**change)
    assert not drift.passed and message in "\n".join(drift_lines(drift))
    publish(tmp_path / "new", documents(Report("Rerun", list(drift_blocks(drift)))), inputs=[], record={})


def test_a_difference_holds_the_old_and_the_new_value(compare):
    assert compare(result=RESULT | {"cllr": 0.4, "eer": 0.1}).changes == [
        Difference("metric", "changed", "cllr", 0.3, 0.4),
        Difference("metric", "new", "eer", None, 0.1, fails=False),
    ]


def test_a_table_is_compared_row_by_row(compare, tmp_path):
    def said(name, frame):
        return list(map(sentence, StoredRun(tmp_path / "out").compare_table(name, frame, 1e-6)))

    assert said("trials.csv", TRIALS) == []
    assert said("trials.csv", TRIALS.assign(score=1.0)) == ["trials.csv differs in score."]
    assert said("trials.csv", TRIALS[:2]) == ["trials.csv has 3 rows, and there are now 2."]
    assert said("other.csv", TRIALS) == ["other.csv cannot be read, so it was not compared."]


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


def test_a_stored_result_with_an_interval_at_its_bound_still_verifies(tmp_path):
    stored = {"log10_lr": 1.415, "ci95": [1.415, 1.415], "at_bound": True}
    publish(tmp_path, {"result.json": partial(write_json, {"comparisons": [stored]})}, inputs=[], record={})
    run, now = StoredRun(tmp_path), stored | {"ci95": None}
    assert list(run.compare_result({"comparisons": [now]}, 1e-6)) == []
    assert [one.fails for one in run.compare_result({"comparisons": [now | {"log10_lr": 1.3}]}, 1e-6)] == [
        True
    ]
