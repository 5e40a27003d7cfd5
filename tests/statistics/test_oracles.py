"""The published forms against values computed by other people's programs."""

import json
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from validation.arrays import LN10
from validation.errors import UnsuitableError
from validation.logistic import fit_logistic
from validation.metrics import cllr, cllr_min, eer, metrics
from validation.mvkd import Mvkd
from validation.nested import nested_calibration, nested_mvkd
from validation.precision import LocalPrecision, parametric_interval

SETS = ["overlapping", "well_separated", "perfectly_separated", "heavy_ties", "extreme", "tiny_unbalanced"]
VOWELS = ["eI", "oU", "aU", "OI", "aI"]


@pytest.fixture(scope="module")
def oracle(shared):
    def read(name):
        path = shared / "oracles" / name
        return pd.read_csv(path) if path.suffix == ".csv" else json.loads(path.read_text(encoding="utf-8"))

    return read


@pytest.fixture(scope="module")
def nested(oracle):
    return {
        vowel: nested_mvkd(rows.filter(like="dct"), rows["speaker"], rows["session"], published=True)
        for vowel, rows in oracle("morrison2011/tokens.csv").groupby("vowel")
    }


@pytest.mark.parametrize("name", SETS)
def test_metrics_and_plain_calibration(oracle, name):
    trials, expected = oracle(f"scores/{name}.csv"), oracle("scores/expected.json")["sets"][name]["expected"]
    lrs, same = trials["log10_lr"], trials["same_speaker"]
    together = asdict(metrics(lrs, same))
    for measure in (cllr, cllr_min, eer):
        assert measure(lrs, same) == together[measure.__name__]
        assert measure(lrs, same) == pytest.approx(expected[measure.__name__], abs=1e-9)
    if expected["slope"] is None:
        with pytest.raises(UnsuitableError, match="do not overlap"):
            fit_logistic(lrs * LN10, same)
    else:
        (slope,), intercept = fit_logistic(lrs * LN10, same)
        assert [slope, intercept / LN10] == pytest.approx(
            [expected["slope"], expected["intercept_log10"]], abs=1e-7
        )


@pytest.mark.parametrize("vowel", VOWELS)
def test_morrisons_raw_and_calibrated_lrs(oracle, nested, vowel):
    expected = (
        oracle("morrison2011/mvkd.csv").query("vowel == @vowel").sort_values(["speaker_1", "speaker_2"])
    )
    pairs, calibrated = np.triu_indices(27), nested_calibration([nested[vowel]])
    assert_allclose(nested[vowel].test[pairs], expected["ln_lr_a"], rtol=0, atol=1e-9)
    assert_allclose(nested[vowel].reversed().test[pairs], expected["ln_lr_b"], rtol=0, atol=1e-9)
    assert_allclose(calibrated, expected["ln_lr_cal_a_converged"], rtol=0, atol=1e-6)
    assert_allclose(calibrated, expected["ln_lr_cal_a"], rtol=0, atol=0.05)
    saved = oracle("morrison2011/expected.json")["per_vowel"][vowel]
    for column, kind in (("ln_lr_a", "raw"), ("ln_lr_cal_a", "cal")):
        found = metrics(expected[column] / LN10, pairs[0] == pairs[1])
        assert [found.cllr, found.cllr_min] == pytest.approx(
            [saved[f"cllr_{kind}"], saved[f"cllr_min_{kind}"]], abs=1e-8
        )


def test_morrisons_fusion_from_his_tokens(oracle, nested):
    expected, four = oracle("morrison2011/fused.csv"), [nested[vowel] for vowel in VOWELS[:4]]
    fused = nested_calibration(four)
    assert_allclose(fused, expected["ln_lr_a"], rtol=0, atol=0.005)
    assert round(cllr(fused / LN10, expected["speaker_1"] == expected["speaker_2"]), 3) == 0.218
    assert_allclose(
        nested_calibration([one.reversed() for one in four]), expected["ln_lr_b"], rtol=0, atol=0.005
    )
    assert_allclose(
        nested_calibration(list(nested.values())), expected["ln_lr_five_vowels_a"], rtol=0, atol=1e-6
    )


def test_morrisons_intervals(oracle):
    fused = oracle("morrison2011/fused.csv").query("speaker_1 != speaker_2")
    lrs, groups = fused[["ln_lr_a", "ln_lr_b"]].to_numpy() / LN10, np.arange(len(fused)).repeat(2)
    local = LocalPrecision.fit(lrs.ravel(), groups, np.zeros(lrs.size, bool), published=True)
    assert_allclose(local.line(lrs.mean(axis=1)), fused["half_width_log10"], rtol=0, atol=1e-9)
    expected = oracle("morrison2011/expected.json")["precision"]["parametric_different_speaker"]
    assert parametric_interval(lrs.ravel(), groups).half_width == pytest.approx(
        expected["half_width"], abs=1e-9
    )


@pytest.mark.parametrize(
    "case", ["package_example", "balanced_3", "balanced_7", "unbalanced_3", "univariate", "atypical"]
)
def test_glass(oracle, case):
    glass, expected = oracle("glass_mvkd/glass.csv"), oracle("glass_mvkd/expected.csv").query("case == @case")
    special = {"balanced_7": list(glass.filter(like="log")), "univariate": ["logCaO"]}
    features = special.get(case, ["logKO", "logCaO", "logFeO"])
    chosen = {
        "package_example": "item > 0",
        "atypical": "item > 100",
        "unbalanced_3": "item % 2 == 0 and row <= 3 + item // 2 % 10",
    }
    background, split = glass.query(chosen.get(case, "item % 2 == 0")), 4 if case == "unbalanced_3" else 6
    first, second = (
        glass[part].groupby("item")[features].mean() for part in (glass.row <= split, glass.row > split)
    )
    model = Mvkd.fit(background[features], background["item"], published=True)
    found = model.ln_lr(first, np.full(200, split), second, np.full(200, 12 - split))
    assert_allclose(
        found[expected["item_1"] - 1, expected["item_2"] - 1], expected["ln_lr"], rtol=0, atol=1e-8
    )


@pytest.mark.parametrize("name", ["unequal_groups", "pairs"])
def test_parametric_interval(oracle, name):
    table, expected = oracle(f"precision/{name}.csv"), oracle("precision/expected.json")[name]
    for kind, labels in {"all": [0, 1], "same_speaker": [1], "different_speaker": [0]}.items():
        part = table[table["same_speaker"].isin(labels)]
        found = parametric_interval(part["log10_lr"], part["group"])
        assert found.half_width == pytest.approx(expected[kind]["half_width"], abs=1e-9)
        assert found.degrees_of_freedom == expected[kind]["df"]


def test_nonparametric_interval_and_its_negative_row(oracle):
    table, expected = oracle("precision/pairs.csv"), oracle("precision/pairs_nonparametric.csv")
    local = LocalPrecision.fit(table["log10_lr"], table["group"], table["same_speaker"], published=True)
    means = table.groupby("group")["log10_lr"].mean()
    assert_allclose(local.line(means[expected["group"]]), expected["half_width_log10"], rtol=0, atol=1e-9)
    assert local.at(means[80]).half_width is None
    assert "zero or less" in local.at(means[80]).reason
    assert "outside the range" in local.at(50).reason
