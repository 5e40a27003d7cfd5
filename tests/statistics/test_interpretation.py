import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm

from validation.density import Normal, density_log10_lr, pool_target
from validation.errors import InputError, UnsuitableError
from validation.interpretation import OwnScores, interpret
from validation.performance import Performance
from validation.report.densities import density_chart, odds_table, score_table
from validation.report.statement import court_statement, frequency_sentence, round_lr
from validation.report.verbal import DEFAULT_SCALE, read_scale

TARGETS, OTHERS = [2.0, 4.0, 6.0], [-6.0, -3.0, 0.0]
SCALE = read_scale()


def test_the_ratio_of_densities_at_the_mean_score():
    found = interpret([1, 3], TARGETS, OTHERS, speakers=30, bounds=(-2, 2))
    assert (found.evidence, found.p_h1, found.p_h0) == pytest.approx(
        (2, norm.pdf(2, 4, 2), norm.pdf(2, -3, 3))
    )
    assert found.log10_lr == pytest.approx(math.log10(found.p_h1 / found.p_h0))
    other = interpret([1, 3], TARGETS, OTHERS, speakers=30, bounds=(-2, 2), axis="log10")
    assert (other.evidence, other.log10_lr) == pytest.approx((2 / math.log(10), found.log10_lr))
    curve = density_chart(other).series[0]
    assert np.trapezoid(curve.y, curve.x) == pytest.approx(1, abs=0.01)
    assert len(found.values()) == 8
    assert list(score_table({"a.wav": found, "b.wav": found}).frame["lr"]) == ["4", "4"]


def test_three_scores_of_each_kind_support_little():
    found = interpret([6], TARGETS, OTHERS, speakers=30)
    assert found.log10_lr <= math.log10(3) < found.unbounded


def test_own_scores_give_the_mean_and_a_pooled_variance():
    found = interpret([1], TARGETS, OTHERS, speakers=9, own=OwnScores([4, 5, 6], sessions=3))
    assert (found.target.mean, found.target.variance) == pytest.approx((5, (2 * 1 + 8 * 4) / 10))
    with pytest.raises(UnsuitableError, match="3 sessions"):
        interpret([1], TARGETS, OTHERS, speakers=9, own=OwnScores([4, 5, 6], sessions=2))


def test_each_trial_can_have_its_own_densities():
    own = Normal.of([[4, 5, 6], [4, np.nan, np.nan]])
    target = pool_target(own, [3, 2], Normal.of(TARGETS), 9)
    expected = norm.logpdf(1, [5, 4], np.sqrt([3.4, 4])) - norm.logpdf(1, -3, 3)
    assert density_log10_lr([1, 1], target, Normal.of(OTHERS)) == pytest.approx(expected / math.log(10))
    assert np.isnan(density_log10_lr(np.nan, target, Normal.of(OTHERS))).all()


@given(st.integers(-5, 5), st.sampled_from([0, 0.1, 1, 9]), st.sampled_from([0, 0.1, 1, 9]))
def test_the_ratio_never_turns_around(gap, v1, v0):
    lrs = density_log10_lr(np.linspace(-99, 99, 999), Normal(gap, v1), Normal(0.0, v0))
    assert (np.diff(lrs) >= 0).all()


def test_prior_to_posterior_odds():
    assert odds_table(-2, [1000, 1, 0.001]).frame.to_numpy().tolist() == [
        ["1,000:1", "10:1"],
        ["1:1", "1:100"],
        ["1:1,000", "1:100,000"],
    ]


@pytest.mark.parametrize(
    ("log10_lr", "start"),
    [
        (0, "no support"),
        (0.99, "weak support for the same"),
        (1, "moderate support for the same"),
        (-2, "moderately strong support for the different"),
        (3, "strong"),
        (5.9, "very strong"),
        (6, "extremely strong"),
    ],
)
def test_the_default_scale(log10_lr, start):
    assert SCALE.phrase(log10_lr).startswith(start)


def test_a_laboratorys_scale(tmp_path):
    path, text = tmp_path / "scale.toml", DEFAULT_SCALE.read_text(encoding="utf-8")
    path.write_text(text.replace('"weak"', '"šiek tiek {x}"'), encoding="utf-8-sig")
    assert read_scale(path).phrase(0.5).startswith("šiek tiek {x} support")
    path.write_text(text.replace("= 100\n", "= 5\n"), encoding="utf-8")
    with pytest.raises(InputError, match="higher value"):
        read_scale(path)


def test_morrisons_example():
    found = court_statement(2, 1.17)
    assert "100 times as probable if the questioned speaker is the known speaker as" in found.finding
    assert "from about 7 to 1,479" in found.text
    mirrored = court_statement(-2, 1.17)
    assert "100 times as probable if the questioned speaker is another speaker" in mirrored.finding
    assert "from about 1/1,479 to 1/7" in mirrored.text
    assert court_statement(-1.52, 1).rounded_log10_lr == pytest.approx(math.log10(1 / 30))
    assert "includes 1" not in found.text + mirrored.text


def test_statements_that_need_a_qualification():
    assert "It includes 1" in court_statement(0.5, 1).text
    assert "about as probable" in court_statement(0.01, 1).finding
    assert "No 95% interval can be given: too few." in court_statement(1, None, reason="too few").text
    bounds = (-1.5, math.log10(69))
    found = court_statement(1.5, 0.5, unbounded=1.5, bounds=bounds)
    assert (found.at_bound, found.interval) == (False, (1, bounds[1]))
    assert "from about 10 to 69 (the bound)" in found.precision
    assert "above 69 (in favour of the same speaker) or below 1/31 (in favour of different" in found.limits
    assert "at the" not in found.limits


@pytest.mark.parametrize(
    ("log10_lr", "unbounded", "said"),
    [
        (math.log10(69), 2.5, "at the upper bound: 69 is"),
        (math.log10(69), 9, "at the upper bound: 69 is"),
        (-1.5, -1.6, "at the lower bound: 1/31 is"),
        (-1.5, -7, "at the lower bound: 1/31 is"),
    ],
)
def test_a_result_at_a_bound_has_no_interval(log10_lr, unbounded, said):
    found = court_statement(log10_lr, 1.5, unbounded=unbounded, bounds=(-1.5, math.log10(69)))
    assert (found.at_bound, found.interval, found.ends) == (True, None, ())
    assert said in found.text and "above 69" in found.text and "below 1/31" in found.text
    assert "95%" not in found.text


def test_support_is_not_taken_back_by_an_interval_that_includes_1():
    text = court_statement(1.2, 1.9).text
    assert "moderate support" in text and "varies between recordings" in text
    assert "reliably" not in text


def test_a_laboratory_can_have_the_change_of_belief_explained(tmp_path):
    path, text = tmp_path / "scale.toml", DEFAULT_SCALE.read_text(encoding="utf-8")
    path.write_text(text.replace("explain_belief = false", "explain_belief = true"), encoding="utf-8")
    same, different, neither = (court_statement(one, 1, scale=read_scale(path)) for one in (2, -1.52, 0.01))
    assert same.text.startswith(f"{same.finding} Whatever you believed before")
    assert "odds that this is the same speaker" in same.belief and "100 times as high" in same.belief
    assert "odds that this is a different speaker" in different.belief and " 30 times" in different.belief
    assert "should not change" in neither.belief
    path.write_text(text.replace("explain_belief = false", ""), encoding="utf-8")
    assert "believed" not in court_statement(2, 1, scale=read_scale(path)).text + court_statement(2, 1).text


@pytest.mark.parametrize(
    ("log10_lr", "said"),
    [
        (1, "10 times as probable if “Mr {A} called” is true as they are if “Another man called” is true"),
        (-1, "10 times as probable if “Another man called” is true as they are if “Mr {A} called” is true"),
        (0, "about as probable if “Mr {A} called” is true as if “Another man called” is true"),
    ],
)
def test_the_finding_quotes_the_examiners_propositions(log10_lr, said):
    assert said in court_statement(log10_lr, 1, propositions=("Mr {A} called.", "Another man called")).finding


def test_how_often_the_validation_gave_an_lr_as_strong():
    unbounded = np.array([3, 1.4, math.log10(20), 0.5, -1.1, 2, 1.2, -0.9, -1, -4, -6])
    trials = {"log10_lr_unbounded": unbounded, "log10_lr": unbounded.clip(-1.2, 1.2)}
    performance = Performance(pd.DataFrame({**trials, "same_speaker": np.arange(11) < 5}))
    above, below, neither = (
        frequency_sentence(court_statement(one, 1), performance) for one in (1.33, -1, 0)
    )
    assert "20 or more was found in 3 of 5 same-speaker pairs, and in 1 of 6 different-speaker" in above
    assert "1/10 or less was found in 3 of 6 different-speaker pairs, and in 1 of 5 same-speaker" in below
    assert neither == ""


@given(st.floats(-7, 7), st.sampled_from([None, 0.1, 2]), st.floats(0, 0.2))
def test_rounding_stays_in_its_band_and_bounds(log10_lr, half_width, room):
    limit = abs(log10_lr) + room
    written = round_lr(log10_lr, half_width, bounds=(-limit, limit), scale=SCALE)
    value = math.log10(float(written.removeprefix("1/").replace(",", ""))) * (-1 if "/" in written else 1)
    assert abs(value - log10_lr) < 0.1
    assert abs(value) <= limit + 1e-9
    assert SCALE.band(value) == SCALE.band(log10_lr)
