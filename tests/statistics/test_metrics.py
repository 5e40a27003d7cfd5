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
from validation.errors import InputError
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


def test_the_public_names_exist_and_load_lazily():
    assert all(callable(getattr(validation, name)) for name in validation.__all__)
    code = "import sys, validation.errors; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
