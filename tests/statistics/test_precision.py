import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks import coverage
from validation.confidence import MIN_SPEAKERS
from validation.precision import (
    NEIGHBOURS,
    fixed_questioned_interval,
    independent_groups,
    nonparametric_interval,
    parametric_interval,
)
from validation.reasons import NoInterval


def design(sessions):
    trials = pd.MultiIndex.from_product(
        [["x", "y"], ["x", "y"], sessions, sessions], names=["q", "k", "qs", "ks"]
    )
    return trials.to_frame(index=False)


def chosen(trials):
    groups = independent_groups(*(trials[column] for column in ("q", "k", "qs", "ks")))
    return [
        sorted(part.k + part.ks + "-" + part.q + part.qs)
        for group, part in trials.groupby(groups)
        if group >= 0
    ]


def test_four_recordings_give_morrisons_pairs():
    assert chosen(design(list("ABCD"))) == [
        ["xA-xB", "xC-xD"],
        ["xA-yB", "xC-yD", "yA-xB", "yC-xD"],
        ["yA-yB", "yC-yD"],
    ]


@pytest.mark.parametrize(("sessions", "sizes"), [("A", [1]), ("AB", [1, 2, 1]), ("ABC", [1, 3, 1])])
def test_fewer_recordings_give_what_they_can(sessions, sizes):
    assert [len(group) for group in chosen(design(list(sessions)))] == sizes


@given(st.lists(st.integers(0, 99), unique=True, min_size=1))
def test_no_session_is_used_twice_in_a_group_whatever_the_order(rows):
    trials = design(list("ABCDE"))
    groups = chosen(trials.iloc[rows])
    assert groups == chosen(trials.iloc[sorted(rows)])
    for group in groups:
        used = "-".join(group).split("-")
        assert len(used) == len(set(used))


def test_names_decide_between_files_of_one_session():
    columns = (["x", "x"], ["y", "y"], [1, 1], [2, 2])
    assert list(independent_groups(*columns, names=["b", "a"])) == [-1, 0]


def test_each_lack_of_an_interval_has_its_reason():
    assert "compared twice" in parametric_interval([1, 2, 3, 4, np.nan], [-1, -1, 0, 1, 1]).reason
    assert "all equal" in parametric_interval([1, 1], ["a", "a"]).reason
    assert "infinite" in parametric_interval([1, np.inf], [0, 0]).reason
    assert "two sessions" in fixed_questioned_interval([1, 2], ["a", "b"]).reason
    few = nonparametric_interval([1, 2], [0, 0], [False, False], at=1.5).reason
    assert few is NoInterval.FEW_REPEATS and f"needs {NEIGHBOURS} " in few
    assert f"fewer than {MIN_SPEAKERS} " in NoInterval.FEW_SPEAKERS


def test_precision_given_the_questioned_recording_by_hand():
    found = fixed_questioned_interval([-3, -1, -6, -4], ["a", "a", "b", "b"])
    assert found.half_width == pytest.approx(4.302653 * 2**0.5)


def test_coverage_where_the_assumptions_hold(monkeypatch):
    monkeypatch.setattr(coverage, "RUNS", 60)
    parametric, local, published = coverage.lr_intervals(np.random.default_rng(1), "normal", 2)
    assert 0.94 <= parametric <= 0.96
    assert published < 0.9 < local
