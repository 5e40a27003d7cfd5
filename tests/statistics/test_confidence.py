import numpy as np
import pytest
from scipy import stats

from benchmarks.coverage import metric_coverage
from benchmarks.trial_models import CHECKS, DESIGN, normal
from validation.confidence import bootstrap_metrics
from validation.errors import InputError, UnsuitableError
from validation.metrics import cllr
from validation.reasons import NoInterval


@pytest.fixture(scope="module")
def columns():
    trials = normal(np.random.default_rng(0), 24, separation=2.5, uneven=True)
    return trials.log10_lr, trials.same, trials.questioned, trials.known


def ends(intervals):
    return np.array([[end.cllr, end.misleading_same, end.misleading_different] for end in intervals])


@pytest.mark.parametrize("wrong", [0, 1, 7, 26])
def test_speakers_who_are_always_right_or_always_wrong_get_the_binomial_limits(wrong):
    questioned, known, _ = np.indices((26, 26, 2)).reshape(3, -1)
    same = questioned == known
    log10_lr = np.where(same, 1, -1) * np.where(questioned < wrong, -1, 1)
    exact = stats.binomtest(wrong, 26).proportion_ci(method="exact")
    found = ends(bootstrap_metrics(log10_lr, same, questioned, known))
    assert found[:, 1] == pytest.approx(exact) and found[:, 2] == pytest.approx(exact)


def test_separate_pairs_of_strangers_count_once_each():
    questioned, known = np.tile(np.arange(20), 2), np.r_[np.arange(20), np.arange(20) ^ 1]
    same = questioned == known
    _, high = bootstrap_metrics(2.0 * same - 1, same, questioned, known)
    assert high.misleading_same == pytest.approx(1 - 0.025 ** (1 / 20))
    assert high.misleading_different == pytest.approx(1 - 0.025 ** (1 / 10))


@pytest.mark.parametrize(("stranger_lr", "unseen_lr"), [(1 / 50, 1 / 7), (1 / 5, 1 / 5), (1 / 2, 1 / 3)])
def test_the_interval_of_cllr_is_that_of_really_leaving_out_each_speaker(columns, stranger_lr, unseen_lr):
    log10_lr, same, questioned, known = columns
    log10_lr = log10_lr * np.log10(stranger_lr) / np.median(log10_lr[~same])
    kept = [(questioned != speaker) & (known != speaker) for speaker in range(24)]
    variance, mean = 23 * np.var([cllr(log10_lr[one], same[one]) for one in kept]), cllr(log10_lr, same)
    unseen = (cllr([np.log10(unseen_lr), -np.inf], [True, False]) - mean / 2) / 24
    moments = [(0.025, mean, variance), (0.975, mean + unseen, variance + unseen**2)]
    expected = [stats.gamma.ppf(share, m**2 / v, scale=v / m) for share, m, v in moments]
    assert ends(bootstrap_metrics(log10_lr, same, questioned, known))[:, 0] == pytest.approx(expected)


def test_copies_and_order_of_trials_change_no_interval(columns):
    order = np.random.default_rng(0).permutation(np.arange(len(columns[0])).repeat(10))
    copied = bootstrap_metrics(*(column[order] for column in columns))
    assert ends(copied) == pytest.approx(ends(bootstrap_metrics(*columns)))


@pytest.mark.parametrize("strength", [0, 1e-9, 2, 160, 400, np.inf, -2, -400])
def test_constant_lrs_get_an_interval_with_a_width(columns, strength):
    _, same, questioned, known = columns
    log10_lr = np.where(same, strength, -strength)
    low, high = bootstrap_metrics(log10_lr, same, questioned, known)
    assert 0 <= low.cllr <= cllr(log10_lr, same) * (1 + 1e-12) <= high.cllr * (1 + 1e-9) < np.inf
    assert strength < 0 or high.cllr - low.cllr > 0.05


def test_each_lack_of_an_interval_has_its_reason(columns):
    log10_lr, same, questioned, known = columns
    for kept, reason in (
        (~same | (known < 9), NoInterval.FEW_SPEAKERS),
        (same | (known == 0), NoInterval.FEW_STRANGERS),
        (same | (np.maximum(questioned, known) < 9), NoInterval.FEW_STRANGERS),
        (same, NoInterval.FEW_STRANGERS),
    ):
        with pytest.raises(UnsuitableError, match=reason):
            bootstrap_metrics(*(column[kept] for column in columns))
    with pytest.raises(UnsuitableError, match=NoInterval.INFINITE_COST):
        bootstrap_metrics(np.r_[-np.inf, log10_lr[1:]], same, questioned, known)
    for bad in (log10_lr[1:], np.r_[np.nan, log10_lr[1:]]):
        with pytest.raises(InputError):
            bootstrap_metrics(bad, same, questioned, known)


@pytest.mark.parametrize("name", ["Normal", "Normal, strong", "Normal, hardly an error", "Vectors"])
def test_coverage_with_24_speakers_and_room_below_chance(name):
    found = metric_coverage((DESIGN | CHECKS)[name], 24, runs=200)
    assert min(found["cllr"], found["same"], found["different"]) >= 0.93
    assert found["upper"] < found["truth"] + 0.3
