import math
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import minimize

from validation.arrays import LN10, joined
from validation.bounds import elub
from validation.errors import InputError
from validation.folds import assign_folds, one_fold_each, splits
from validation.logistic import fit_logistic
from validation.metrics import cllr
from validation.weighing import Weigher


def costs(weighed, same):
    return weighed.log10_lr.apply(lambda lrs: cllr(lrs, same))


def fitted(t, scores=None, **options):
    return Weigher.fit(
        t.scores if scores is None else scores, t.same, t.questioned, t.known, cap=40, **options
    )


@given(st.permutations([f"s{n}" for n in range(23)]), st.integers(2, 9))
def test_folds_are_balanced_in_each_stratum_whatever_the_order(speakers, count):
    strata = {speaker: len(speaker) for speaker in speakers}
    folds = assign_folds(speakers, folds=count, seed=1, strata=[strata[s] for s in speakers])
    assert folds == assign_folds(sorted(speakers), folds=count, seed=1, strata=strata)
    assert folds != assign_folds(speakers, folds=count, seed=2, strata=strata)
    for part in (speakers, [s for s in speakers if strata[s] == 2], [s for s in speakers if strata[s] == 3]):
        assert np.ptp(np.bincount([folds[s] for s in part], minlength=count)) <= 1


def test_both_kinds_of_trial_are_trained_on_equally_much_without_their_folds(simulate):
    t = simulate({}, repeats=1)
    fold, tested, sizes = np.array([t.folds[s] for s in range(40)]), [], set()
    for train, test in splits(t.questioned, t.known, t.folds):
        seen, judged = (set(fold[t.questioned[part]]) | set(fold[t.known[part]]) for part in (train, test))
        assert not seen & judged
        tested += list(test)
        sizes.add(train.sum())
    assert sorted(tested) == list(range(1600))
    assert sizes == {30 * 30}


def test_leaving_one_and_two_speakers_out():
    q, k = np.indices((6, 6)).reshape(2, -1)
    left = Counter(len(set(q[train])) for train, _ in splits(q, k, one_fold_each(range(6)), balanced=False))
    assert left == {5: 6, 4: 15}
    with pytest.raises(InputError, match="Speaker 5 has no fold"):
        next(splits(q, k, one_fold_each(range(5))))


def test_a_trials_lr_ignores_every_other_score_of_its_speakers(simulate):
    t = simulate({"a": 2, "b": 1}, repeats=1)
    for i, j in [(3, 3), (3, 17)]:
        trial = (t.questioned == i) & (t.known == j)
        theirs = (np.isin(t.questioned, [i, j]) | np.isin(t.known, [i, j])) & ~trial
        changed = t.weigh(t.scores.mask(np.column_stack([theirs] * 2), 9.0))
        assert_array_equal(changed.unbounded[trial], t.weigh().unbounded[trial])


@pytest.mark.parametrize("seed", range(5))
def test_the_constrained_fit_reaches_scipys_optimum(seed):
    random = np.random.default_rng(seed)
    same = np.arange(300) < 60
    x = random.normal(size=(300, 5)) @ random.normal(size=(5, 5)) + np.outer(same, random.normal(size=5))

    def loss(w):
        z = x @ w[:5] + w[5]
        return (
            np.logaddexp(0, -z[same]).mean()
            + np.logaddexp(0, z[~same]).mean()
            + 0.01 * ((w[:5] - 0.3) ** 2).sum()
        )

    expected = minimize(loss, np.zeros(6), bounds=[(0, None)] * 5 + [(None, None)], tol=1e-14).x
    assert_allclose(
        np.append(*fit_logistic(x, same, ridge=0.02, centre=0.3, non_negative=True)), expected, atol=1e-4
    )


@pytest.mark.parametrize("method", ["logistic", "density"])
def test_normal_scores_get_their_true_lr_in_any_unit(simulate, method):
    t = simulate({"a": 2}, speakers=300, repeats=1)
    at = pd.DataFrame({"a": [0.0, 1.0, 2.0]})
    found = fitted(t, method=method).apply(at).unbounded
    assert_allclose(found["a"], (2 * at["a"] - 2) / LN10, atol=0.15)
    assert_array_equal(found["a"], found["fused"])
    assert_allclose(
        fitted(t, t.scores * 1e-6 - 3, method=method).apply(at * 1e-6 - 3).unbounded, found, atol=1e-6
    )


@pytest.mark.parametrize("method", ["logistic", "density"])
@pytest.mark.parametrize("seed", range(3))
def test_a_useless_system_costs_about_one(simulate, method, seed):
    t = simulate({"a": 0}, seed=seed)
    assert 0.95 < costs(t.weigh(method=method), t.same)["fused"] <= 1.02


@pytest.mark.parametrize("method", ["logistic", "density"])
def test_reversed_and_constant_scores_give_an_lr_of_one(simulate, method):
    t = simulate({"a": -3}, repeats=1)
    assert (t.weigh(t.scores.assign(b=5.0), method=method).log10_lr == 0).all(axis=None)


def test_perfect_separation_gives_finite_lrs_within_the_cap(simulate):
    t = simulate({"a": 30}, repeats=1)
    weighed = t.weigh()
    assert weighed.unbounded.abs().max(axis=None) < 10
    assert weighed.log10_lr.abs().max(axis=None) <= math.log10(40)
    assert costs(weighed, t.same)["fused"] < 0.06


def test_elub_by_hand():
    # With 9 and 99 trials that never err, the added misleading ones make rates of 1/10 and 1/100.
    lrs, same = joined(np.full(9, 5.0), np.full(99, -5.0))
    assert elub(lrs, same) == pytest.approx((-0.99, 1.95))  # 0.1 / 0.99 and 0.9 / 0.01, rounded inwards
    assert elub(lrs, same, cap=20) == pytest.approx((-0.99, np.log10(20)))
    assert elub(-lrs, same) == (0, 0)
    assert elub(lrs / 10, same) == pytest.approx((-0.5, 0.5), abs=0.011)


def test_fusion_keeps_up_with_its_best_member_and_gains_from_equals(simulate):
    t = simulate(dict(zip("abcdefgh", [4.6, 2.3, 2, 1.5, 1, 0.5, 0, 0], strict=True)), repeats=2)
    found = costs(t.weigh(), t.same)
    assert found["fused"] <= found["a"] + 0.005
    assert (fitted(t).fusion().weights >= 0).all()
    t = simulate(dict.fromkeys("abcd", 1.5), repeats=1)
    found = costs(t.weigh(), t.same)
    assert found["fused"] < 0.65 * found.drop("fused").min()


def test_one_outlying_score_cannot_overturn_a_stronger_system(simulate):
    t = simulate({"strong": 4.6, "weak": 2})
    scores = t.scores.assign(weak=-((t.scores["weak"] - 2) ** 2))
    case = pd.DataFrame({"strong": [4.6, 0.0], "weak": [-1e6, 1e6]})
    fused = fitted(t, scores).apply(case).log10_lr["fused"]
    assert fused[0] > 1
    assert fused[1] < -1


def test_a_missing_system_gives_the_fit_without_it(simulate):
    t = simulate({"a": 2, "b": 2, "c": 1}, repeats=1)
    case = pd.DataFrame({"a": [1.5, np.nan, np.nan], "b": np.nan, "c": [0.5, 0.5, np.nan]}, index=[7, 8, 9])
    weigher = fitted(t, t.scores.assign(never=np.nan))
    found = weigher.apply(case).log10_lr
    assert found["fused"][7] == fitted(t, t.scores[["a", "c"]]).apply(case[["a", "c"]]).log10_lr["fused"][7]
    assert found["fused"][8] == found["c"][8]
    assert found.loc[9].isna().all()
    assert list(weigher.table(["a", "c"])["system"]) == ["a", "c", "fused"]
    assert np.isnan(weigher.bounds("never")).all()


def test_given_lrs_are_only_bounded(simulate):
    t = simulate({"a": 3}, repeats=1)
    lrs = (3 * t.scores - 4.5) / LN10
    weighed = t.weigh(lrs, method="given")
    assert_array_equal(weighed.unbounded["a"], lrs["a"])
    assert weighed.log10_lr["a"].abs().max() <= math.log10(40) < lrs["a"].abs().max()
