"""Pairs that are unlike the population: their LR is limited or withheld, in a case and in a validation."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import signal
from scipy.spatial.distance import mahalanobis

import voxlib
from voxlib.acoustics.manner import cepstral_manner
from voxlib.population import foreign, outliers
from voxlib.population.outliers import EDGE_LIMIT, Judged, Limit, Standing, limited
from voxlib.population.scoring import Cohort

NONE, EDGE, OUTSIDE, FOREIGN, NOT_SPEECH = Limit


def limit_of(log10_lr, *, strangeness=(0, 0), foreignness=None, unlike=None):
    """Each argument has the questioned recording first, and then the known ones."""
    count = len(strangeness)
    judged = Judged(
        np.array(strangeness, float),
        np.array(foreignness or [0] * count, float),
        np.array(unlike or [""] * count, object),
    )
    standing = Standing.of(judged, np.array([0]), judged, np.arange(1, count)[None])
    return standing.limits(np.array([log10_lr]), np.array([log10_lr]))[0]


@pytest.mark.parametrize(
    ("strangeness", "expected"),
    [
        ((2.9, 4.4), NONE),
        ((3.1, 3.1), EDGE),
        ((4.6, 0), EDGE),
        ((9, 2.9), EDGE),
        ((0, 7, -1), EDGE),
        ((9, 3.1), OUTSIDE),
        ((3.1, 0, 7), OUTSIDE),
    ],
)
def test_the_limits_of_strangeness(strangeness, expected):
    assert limit_of(2, strangeness=strangeness) == expected


@pytest.mark.parametrize(
    ("foreignness", "log10_lr", "expected"),
    [
        ((0.7, 0.7), 0.9, NONE),
        ((1.5, 1.5), 2, EDGE),
        ((1.5, 1.5), 4, NONE),
        ((1.5, 1.5), 0.5, NONE),
        ((3, 3), 6, EDGE),
        ((9, -0.5), 0.9, NONE),
        ((4.1, 4.1), 0.1, FOREIGN),
        ((np.nan, np.nan), 2, NONE),
    ],
)
def test_the_more_foreign_both_sides_are_the_stronger_the_evidence_must_be(foreignness, log10_lr, expected):
    assert limit_of(log10_lr, foreignness=foreignness) == expected


def test_a_foreign_call_against_an_ordinary_interview_is_no_foreign_pair():
    sides = np.array([5.0, 5.0]), np.array([[0.0], [3.0]])
    assert foreign.foreignness_of_pairs(*sides).tolist() == [1, 4]
    assert foreign.foreignness_of_pairs(*sides, one_band=False).tolist() == [0, 3]


def test_an_lr_below_one_is_kept_and_stronger_evidence_never_gives_a_lower_lr():
    random, lrs = np.random.default_rng(0), np.linspace(-5, 12, 69)
    for limit in (NONE, EDGE, OUTSIDE):
        for foreignness in random.uniform(-2, 8, 40):
            limits = Standing(np.full(69, limit), np.full(69, foreignness)).limits(lrs, lrs)
            given = limited(lrs[:, None], limits)[:, 0]
            assert (given[lrs < 0] == lrs[lrs < 0]).all()
            assert (given <= lrs).all()
            assert (np.diff(given) >= 0).all()


def test_what_is_not_speech_counts_as_an_lr_of_one_whichever_way_it_points():
    assert limit_of(-2, unlike=("", "pitch")) == NOT_SPEECH
    lrs = np.array([[-2.0, np.nan], [2.0, 0.1], [2.0, -1.0]])
    expected = [[0, np.nan], [EDGE_LIMIT, 0.1], [2, -1]]
    np.testing.assert_array_equal(limited(lrs, np.array([NOT_SPEECH, EDGE, NONE])), expected)


def test_the_distance_is_mahalanobis_with_shrunk_correlations():
    random, correlations = np.random.default_rng(1), np.array([[1, 0.8], [0.8, 1]])
    population = random.multivariate_normal([0, 0], correlations, 20_000) * [1, 50] + [3, 7]
    inverse = np.linalg.inv(0.6 * correlations + 0.4 * np.eye(2))
    for point in np.array([[2.0, 2.0], [2.0, -2.0]]):
        found = foreign.mahalanobis_distance(point[None] * [1, 50] + [3, 7], population)
        assert found[0] == pytest.approx(mahalanobis(point, [0, 0], inverse), rel=0.03)


@pytest.mark.parametrize("distance", [foreign.plain_distance, foreign.mahalanobis_distance])
def test_new_speakers_from_a_small_population_s_own_source_are_not_foreign(distance):
    random, usual, shifted = np.random.default_rng(2), [], []
    for _ in range(20):
        population = random.normal(size=(20, 25)).repeat(2, axis=0) + random.normal(0, 0.3, (40, 25))
        new, folds = random.normal(0, np.hypot(1, 0.3), (50, 25)), np.arange(40) // 2 % 8
        usual.append(foreign.foreignness(distance, new, population, folds))
        shifted.append(foreign.foreignness(distance, new + 1.5, population, folds))
    assert abs(np.median(usual)) < 0.25
    assert np.median(shifted) > 2.5


def test_the_manner_has_the_autocorrelations_and_spreads_of_a_known_process():
    poles, gains = np.repeat([0.9, 0.7, 0.0], [1, 5, 12]), np.repeat([3, 2, 1], [1, 5, 12])
    noise = np.random.default_rng(3).normal(size=(18, 60_000))
    filtered = [
        signal.lfilter([np.sqrt(1 - pole**2)], [1, -pole], one)
        for pole, one in zip(poles, noise, strict=True)
    ]
    static = np.transpose(filtered) * gains
    found = cepstral_manner(np.hstack([static, static / 4]))
    assert found[:4] == pytest.approx(np.array([0.9, 0.7, 0]) ** np.c_[[4, 10, 25, 64]], abs=0.04)
    assert np.exp(found[4:]) == pytest.approx(np.array([[3, 2, 1], [0.25] * 3]), rel=0.03)
    assert np.isfinite(cepstral_manner(np.ones((50, 36)))).all()


@pytest.fixture
def finding(voices):
    def find():
        settings, runner = voxlib.Settings(systems="pitch"), voxlib.Runner(1)
        sides = (voices.questioned, voices.known[0])
        return voxlib.compare(*sides, population=voices.manifest, settings=settings, runner=runner).findings[
            0
        ]

    return find


def test_a_case_that_is_foreign_on_both_sides_gets_no_lr_above_one(finding, monkeypatch):
    assert finding().log10_lr > 0

    def manner(self, features):
        return self.speech_statistics(features) + 100 * (id(features) in foreigners)

    def judge_case(cohorts, *sides):
        foreigners.update(id(one.features) for side in sides for own in side.values() for one in own)
        return outliers.judge_case(cohorts, *sides)

    foreigners = set()
    monkeypatch.setattr("voxlib.systems.pitch.Pitch.manner", manner)
    monkeypatch.setattr("voxlib.casework.standing.judge_case", judge_case)
    found = finding()
    assert (found.log10_lr, found.refusal.code) == (None, "foreign_to_population")
    assert "Use a population from the same source" in found.unsuitable


def test_a_trial_is_judged_like_a_case_against_a_population_without_its_speakers(finding):
    model = finding().validation
    design, (cohort,) = model.design, model.cohorts.values()
    standing = outliers.judge_trials([cohort], design)
    fold = [np.array([cohort.folds[name] for name in side]) for side in design.speakers]
    checked = np.flatnonzero(fold[0] != fold[1])[::40]
    assert (standing.foreignness[checked] != 0).sum() > 5
    for trial in checked:
        others = (
            [one for one in side if cohort.folds[one.speaker] not in (fold[0][trial], fold[1][trial])]
            for side in (cohort.questioned, cohort.known)
        )
        questioned, known = outliers.judge_case(
            [Cohort(cohort.system, *others, cohort.folds)],
            {cohort.system: [cohort.questioned[design.row[trial]]]},
            {cohort.system: [cohort.known[design.column[trial]]]},
        )
        expected = Standing.of(questioned, np.array([0]), known, np.array([[0]]))
        assert standing.foreignness[trial] == pytest.approx(expected.foreignness[0])
        assert standing.limit[trial] == expected.limit[0]


def test_a_validation_counts_a_withheld_lr_as_one_and_holds_those_at_the_edge(finding):
    model = finding().validation
    free = model.calibrated.log10_lr["fused"].to_numpy()
    strongest = np.argsort(-free)[:3]
    assert (free[strongest] > EDGE_LIMIT).all()
    limits = np.full(len(free), NONE)
    limits[strongest] = EDGE, FOREIGN, OUTSIDE
    held = replace(model)
    vars(held)["limits"] = limits
    reported = held.trials.query("system == 'fused'")["log10_lr"].to_numpy()
    assert reported[strongest].tolist() == [EDGE_LIMIT, 0, 0]
    assert (np.delete(reported, strongest) == np.delete(free, strongest)).all()
    assert held.limited_trials == (1, 2)
