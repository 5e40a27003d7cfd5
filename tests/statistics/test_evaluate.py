import json
import math
import re
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from pypdf import PdfReader

from validation import plots
from validation.assessment import assess
from validation.errors import InputError
from validation.evaluate import evaluate
from validation.metrics import Hull, cllr
from validation.report.blocks import Charts, Table, Text
from validation.report.evaluation import evaluation_verdict
from validation.report.findings import assessment_blocks, verdict_blocks


@pytest.fixture(scope="module")
def trials(simulate):
    t = simulate({"a": 3}, speakers=20, repeats=2)
    columns = {"questioned_speaker": t.questioned, "known_speaker": t.known, "group": t.pair}
    return pd.DataFrame({"system": "a", "log10_lr": t.scores["a"] - 1.5, "same_speaker": t.same, **columns})


def words(blocks):
    return " ".join(block.text for block in blocks if isinstance(block, Text))


def test_the_command_writes_the_oracles_figures(cli, shared, tmp_path):
    outcome = cli("evaluate", shared / "oracles/precision/pairs.csv", "--out", tmp_path)
    assert outcome.status == 0, outcome.err
    result = json.loads((tmp_path / "result.json").read_text(encoding="utf-8"))
    assert result["ci95_half_width"] == pytest.approx(1.3239352369060788, abs=1e-9)
    written = pd.read_csv(tmp_path / "trials.csv")
    assert result["cllr"] == pytest.approx(cllr(written["log10_lr"], written["same_speaker"]))
    text = "\n".join(page.extract_text() for page in PdfReader(tmp_path / "report.pdf").pages)
    headings = re.findall(r"^(Verdict|Data|Method|Results|Limits)$", text, re.MULTILINE)
    assert headings == ["Verdict", "Data", "Method", "Results", "Limits"]
    assert f"{result['cllr']:.3f}" in text
    assert openpyxl.load_workbook(tmp_path / "workbook.xlsx")["Trials"].max_row > 660


def test_extreme_lrs_are_judged_unbounded(shared):
    assert evaluate(shared / "oracles/scores/extreme.csv").result()["cllr"] == pytest.approx(8.0415265968)


@pytest.mark.parametrize(
    "text",
    [
        "log10_lr,same_speaker\n2,1\n-1,0\n1,0\n",
        "My trials\n\nLR;Same speaker\n100,0;yes\n\n0,1;no\n10;NO\n;yes\n",
        "ln_lr,questioned_speaker,known_speaker\n4.605170186,7,7\n-2.302585093,008,7\n2.302585093,NA,7\n",
        "lr,same_speaker\n100,target\n0.1,nontarget\n10,Non-target\n",
        "lr,label\n100,tgt\n0.1,imp\n10,imp\n",
        "lr,same_speaker,questioned_speaker,known_speaker\n100,1,7,7\n0.1,0,007,7\n10,0,8,7\n",
        "score,lr,log10_lr,same_speaker\n5,100,2,TRUE\n5,0.1,-1,FALSE\n5,10,1,FALSE\n",
    ],
)
def test_every_form_of_the_table_gives_one_result(tmp_path, text):
    (path := tmp_path / "t.csv").write_text(text, encoding="utf-8")
    expected = (np.log2(1.01) + (np.log2(1.1) + np.log2(11)) / 2) / 2
    assert evaluate(path).result()["cllr"] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("value,same_speaker\n1,1\n", "no values to judge"),
        ("lr,known_speaker\n1,a\n", "Add a column same_speaker"),
        ("lr,same_speaker\n1,1\n-2,0\n", "line 3: lr is negative"),
        ("lr,same_speaker\n1,1\n2,1\n", "both same-speaker and different-speaker"),
        ("lr,log10_lr,same_speaker\n1,0,1\n2,2,0\n", "line 3: lr contradicts"),
        ("lr,same_speaker,questioned_speaker,known_speaker\n1,1,a,b\n", "line 2: same_speaker contradicts"),
        ("lr,questioned_speaker,known_speaker\n1,a,A\n", "letter case"),
        (
            "lr,questioned_speaker,known_speaker\n1,007,7\n",
            "line 2: '7' and '007' differ only in how the number",
        ),
        ("lr,same_speaker,questioned_speaker,known_speaker\n1,1,7,7\n1,0,7.0,8\n", "line 3: '7.0' and '7'"),
        ("lr,questioned_speaker,known_speaker\n1,Ann,Ann.\n", "full stop"),
        ("lr,questioned_speaker,known_speaker\n1,Zo\u00eb,Zoe\u0308\n", "Spell them alike"),
        ("llr,same_speaker\n1,1\n", "does not say the base"),
        ("a b 0.5\nc d 0.1\n", "--key"),
        ("a b 0.5 0.7 target\n", "2 of its columns could hold the scores"),
        ("core core m 1 a t 0.5\n", "not clear what"),
        ("a b 0.5 target\na c 0.1 spoof\n", "line 2: 'spoof'"),
        ("a b 0.5 target\na c d 0.1 nontarget\n", "line 2: the row has more cells"),
        ("lr,questioned_speaker,known_speaker\n1,a,\n", "line 2: known_speaker is empty"),
        ("lr,same_speaker,group\n1,1,g\n2,0,g\n", "line 3: its group holds trials of both kinds"),
        ("score,same_speaker\ninf,1\n2,0\n", "line 2: the score is infinite"),
        ("score,same_speaker\n3,1\n2,0\n1,0\n", "enough speakers"),
    ],
)
def test_bad_tables_are_refused_and_nothing_is_written(cli, tmp_path, text, message):
    (path := tmp_path / "t.csv").write_text(text, encoding="utf-8")
    outcome = cli("evaluate", path, "--out", tmp_path / "out")
    assert outcome.status == 2
    assert message in outcome.err
    assert not (tmp_path / "out").exists()


def test_an_input_is_never_replaced(tmp_path):
    (path := tmp_path / "trials.csv").write_text("lr,same_speaker\n9,1\n0.1,0\n", encoding="utf-8")
    with pytest.raises(InputError, match="is an input"):
        evaluate(path, tmp_path)
    assert path.read_text(encoding="utf-8").startswith("lr,")


def test_infinite_lrs_can_be_reported(tmp_path):
    found = evaluate(pd.DataFrame({"lr": [np.inf, 0, 0, 2], "same_speaker": [1, 1, 0, 0]}), tmp_path)
    assert found.result()["cllr"] is None
    assert "is infinite" in words(evaluation_verdict(found))


@pytest.mark.parametrize("dropped", [[], ["questioned_speaker", "known_speaker"]])
def test_raw_scores_are_calibrated_whatever_their_unit_and_order(trials, dropped):
    scores = trials.drop(columns=["log10_lr", *dropped]).assign(score=900 + 50 * trials["log10_lr"])
    found = evaluate(scores)
    assert found.result()["cllr_min"] < found.result()["cllr"] < 0.45
    assert evaluate(scores[::-1]).result()["cllr"] == pytest.approx(found.result()["cllr"])
    assert ("name no speakers" in words(evaluation_verdict(found))) == bool(dropped)
    assert dropped or found.trials["log10_lr"].abs().max() <= math.log10(20)
    assert "change their sign" in words(evaluation_verdict(evaluate(scores.assign(score=-scores["score"]))))


def test_groups_follow_from_sessions(trials):
    first = np.arange(len(trials)) % 2
    found = evaluate(trials.drop(columns="group").assign(questioned_session=first, known_session=1 - first))
    assert found.assessment.systems["a"].interval.degrees_of_freedom == 20 * 19 / 2


def test_assessment_of_several_systems(trials):
    bounded = trials.assign(system="b", log10_lr=trials["log10_lr"].clip(-1, 1))
    table = pd.concat([trials, bounded, trials.assign(system="none", log10_lr=np.nan)])
    table["log10_lr_unbounded"] = np.tile(trials["log10_lr"], 3)
    table["questioned_duration"] = np.resize([20, 40], len(table))
    found = assess(table, reported="b")
    assert found.half_width("a") == found.half_width("b") == found.result()["ci95_half_width"] > 0
    assert found.result()["systems"]["none"]["cllr"] is None
    assert found.summary["trials_without_lr"].tolist() == [0, 0, 800]
    blocks = assessment_blocks(found, case={"b": 0.25})
    charts = [chart for block in blocks if isinstance(block, Charts) for chart in block.charts]
    assert [s.x for chart in charts for s in chart.series if s.kind == "vline"] == [[0.25]]
    assert all(np.isfinite(s.x).all() and len(s.x) <= 400 for chart in charts for s in chart.series)
    durations = next(b.frame for b in blocks if isinstance(b, Table) and "duration" in b.title)
    assert durations["Cllr"][0] == cllr(bounded["log10_lr"][::2], bounded["same_speaker"][::2])
    assert "could not be measured" in words(verdict_blocks(assess(table, reported="none")))
    assert "should not be used" in words(verdict_blocks(assess(trials.assign(log10_lr=0.0), reported="a")))


@pytest.mark.parametrize(
    ("scale", "misleading", "at_chance", "informative"),
    [(1, 0, False, True), (0.01, 0, True, False), (1, -25, False, False)],
)
def test_when_lrs_count_as_better_than_chance(trials, scale, misleading, at_chance, informative):
    one_trial = np.arange(len(trials)) == trials["same_speaker"].argmax()
    lrs = np.where(one_trial, misleading / 2, scale * trials["log10_lr"])
    found = assess(trials.assign(log10_lr=lrs), reported="a")
    assert (found.at_chance, found.informative) == (at_chance, informative)


def test_lrs_without_an_interval_are_not_shown_to_be_better_than_chance(trials):
    few = trials[~trials["same_speaker"] | (trials["known_speaker"] < 9)]
    unnamed = trials.drop(columns=["questioned_speaker", "known_speaker"])
    for table, reason in ((few, "fewer than 10 speakers"), (unnamed, "the trials do not name")):
        found = assess(table, reported="a")
        assert (found.at_chance, found.informative) == (False, False)
        assert f"more than chance, because {reason}" in words(verdict_blocks(found))


def test_only_the_figures_whose_coverage_is_known_get_an_interval(trials):
    blocks = assessment_blocks(assess(trials, reported="a"))
    table = next(b.frame for b in blocks if isinstance(b, Table) and b.title == "Measures of validity")
    assert table["95% to"].notna().tolist() == [True, False, False, False, True, True]
    assert (table["95% from"] < table["Value"]).sum() == (table["Value"] < table["95% to"]).sum() == 3


def test_a_system_with_no_errors_is_seen_in_the_det_plot():
    hulls = {"perfect": ([2, 3], [0, 1]), "poor": ([1, 3], [0, 2])}
    chart = plots.det({name: Hull.of_sorted(*np.array(scores)) for name, scores in hulls.items()})
    line, corner, other = chart.series
    assert (corner.label, other.label) == ("perfect: no errors at the best threshold", "poor")
    assert chart.x_limits[0] < corner.x[0] == line.x.min() and chart.y_limits[0] < corner.y[0] == line.y.min()
    assert chart.x_ticks[corner.x[0]] == "≤0.1"


def test_the_plots_show_the_figures(trials):
    lrs, same = trials["log10_lr"].to_numpy(), trials["same_speaker"].to_numpy()
    found = assess(trials, reported="a").systems["a"].metrics
    actual, best, neutral = (np.interp(0, s.x, s.y) for s in plots.cross_entropy(lrs, same).series)
    assert (actual, best, neutral) == pytest.approx((found.cllr, found.cllr_min, 1))
    rising, falling, band, _ = plots.tippett(lrs, same, half_width=0.5).series
    assert np.interp(0, rising.x, rising.y) == found.misleading_same
    assert np.interp(0, -falling.x, falling.y) == pytest.approx(found.misleading_different, abs=0.005)
    assert band.x2 - band.x == pytest.approx(np.ones(len(band.x)))
    speakers = trials["questioned_speaker"], trials["known_speaker"]
    hard = np.where(same & (speakers[0] == 13), -3, lrs)
    assert plots.speaker_costs(hard, same, *speakers)["speaker"][0] == 13


def test_the_manuals_examples_print_what_it_says(tmp_path, monkeypatch, capsys):
    page = (Path(__file__).parents[2] / "docs" / "evaluate.md").read_text(encoding="utf-8")
    code = "\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL))
    monkeypatch.chdir(tmp_path)
    exec(code, {})
    assert capsys.readouterr().out.splitlines() == re.findall(r"^# > (.*)", code, re.MULTILINE)
