import subprocess
import sys
from dataclasses import astuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.isotonic import IsotonicRegression

import validation
from validation.arrays import joined
from validation.bootstrap import bootstrap_metrics
from validation.errors import InputError, UnsuitableError
from validation.metrics import cllr, metrics

tied = st.lists(st.integers(-4, 4).map(float), min_size=1, max_size=30)


@given(tied, tied)
def test_cllr_min_is_the_cllr_after_scikit_learns_isotonic_regression(targets, others):
    lrs, same = joined(targets, others)
    weights = np.where(same, 1 / len(targets), 1 / len(others))
    p = IsotonicRegression().fit_transform(lrs, same, sample_weight=weights)
    found = metrics(lrs, same)
    assert found.cllr_min == pytest.approx(-weights @ np.log2(np.where(same, p, 1 - p)) / 2, abs=1e-12)
    assert astuple(found)[:4] == pytest.approx(astuple(metrics(-lrs, ~same))[:4])
    assert (found.misleading_same, found.misleading_different) == (
        (lrs[same] < 0).mean(),
        (lrs[~same] > 0).mean(),
    )


def test_certainty_costs_nothing_if_right_and_everything_if_wrong():
    assert cllr([np.inf, -np.inf], [1, 0]) == 0
    assert cllr([-np.inf, -1], [1, 0]) == np.inf


@pytest.mark.parametrize(
    ("lrs", "same"),
    [([1, 2], [1, 1]), ([1, np.nan], [1, 0]), ([1, 2], ["1", "0"]), ([1, 2], [1, -1]), ([1], [1, 0])],
)
def test_bad_input_is_refused(lrs, same):
    with pytest.raises(InputError):
        metrics(lrs, same)


def test_one_resample_mirrors_the_metrics_of_the_repeated_speakers(simulate):
    t = simulate({"a": 2}, speakers=12, repeats=2)
    lrs = (t.scores["a"].to_numpy() - 1).round(1)
    drawn = np.bincount(np.random.default_rng(5).integers(12, size=12), minlength=12)
    times = drawn[t.questioned] * np.where(t.same, 1, drawn[t.known])
    low, high = bootstrap_metrics(lrs, t.same, t.questioned, t.known, resamples=1, seed=5)
    estimate = np.array(astuple(metrics(lrs, t.same)))
    mirrored = (2 * estimate - astuple(metrics(lrs.repeat(times), t.same.repeat(times)))).clip(0)
    assert astuple(low) == pytest.approx(np.minimum(estimate, mirrored))
    assert astuple(high) == pytest.approx(np.maximum(estimate, mirrored))


def test_copies_of_trials_do_not_narrow_the_bootstrap(simulate):
    t = simulate({"a": 2}, speakers=15, repeats=1)
    columns = [t.scores["a"].to_numpy() - 1, t.same, t.questioned, t.known]
    once, often = (bootstrap_metrics(*(c.repeat(n) for c in columns), resamples=100) for n in (1, 10))
    assert once[0].cllr < cllr(*columns[:2]) < once[1].cllr
    assert astuple(once[1]) == pytest.approx(astuple(often[1]))
    with pytest.raises(UnsuitableError, match="fewer than 10"):
        bootstrap_metrics(*(c[t.questioned < 5] for c in columns))


def test_the_public_names_exist_and_load_lazily():
    assert all(callable(getattr(validation, name)) for name in validation.__all__)
    code = "import sys, validation.errors; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
