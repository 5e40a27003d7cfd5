"""SIVE's comparisons, against their definitions written out with plain loops."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.acoustics.itakura import distances
from validation.report.blocks import Facts
from voxlib.acoustics.lpc import autocorrelation, levinson
from voxlib.acoustics.pitch import MEASURES
from voxlib.acoustics.stationary import Segments, distance_terms
from voxlib.systems.phonemes import Phonemes
from voxlib.systems.pitch import Pitch
from voxlib.systems.protocol import Sample, Training
from voxlib.systems.settings import SystemSettings
from voxlib.systems.stationary import Stationary

SETTINGS = SystemSettings()


def frames(random, vowels, shift=0.0):
    ipa = np.repeat(list(vowels), random.integers(1, 9, len(vowels)))
    rows = (random.normal(size=(len(ipa), 36)) + shift).astype(np.float32)
    rows[random.random(len(ipa)) < 0.3, 4] = np.nan
    return {"ipa": ipa, "frames": rows}


def one_way(first, second):
    nearest = [min(second, key=lambda other: np.sum((other[:3] - frame[:3]) ** 2)) for frame in first]
    return np.nanmean(np.minimum(abs(first - nearest), 3), axis=1).mean()


@given(st.integers(0, 1000))
def test_relative_distance_of_phonemes(seed):
    random = np.random.default_rng(seed)
    questioned, known = (
        frames(random, "aiu"),
        [frames(random, "aei"), frames(random, "u"), frames(random, "o")],
    )
    questioned["frames"][0, 4] = 0  # F5 is measured somewhere.
    expected = np.full((3, 3), np.nan)
    for row, one in enumerate(known):
        for column, vowel in enumerate("aiu"):
            first, second = (side["frames"][side["ipa"] == vowel] for side in (questioned, one))
            if len(second):
                expected[row, column] = (one_way(first, second) + one_way(second, first)) / 2
    system = Phonemes(SETTINGS)
    assert system.distances(questioned, known) == pytest.approx(expected, nan_ok=True, abs=1e-5)
    assert system.descriptive_score(questioned, known[0]) == pytest.approx(np.nanmean(expected[0]), abs=1e-5)
    assert system.descriptive_score(questioned, questioned) == 0


def test_an_atypical_pair_scores_higher_than_a_typical_pair_that_is_as_alike():
    random = np.random.default_rng(0)
    cohort = [Sample(str(n), frames(random, "aiu", random.normal(0, 0.3, 36)), str(n)) for n in range(30)]
    training, system = Training(cohort, cohort), Phonemes(SETTINGS)
    first, second = frames(random, "aiu"), frames(random, "aiu")
    scores = []
    for shift in (0, 2):
        pair = [
            Sample(f"case {shift} {n}", one | {"frames": one["frames"] + shift})
            for n, one in enumerate((first, second))
        ]
        scores.append(system.score(system.fit(training), training, pair[:1], pair[1:])[0, 0])
    assert scores[1] > scores[0] + 1

    fresh = Phonemes(SETTINGS)
    fresh.restore_distances(system.saved_distances())
    fresh.distances = None  # Everything has to come from the memory.
    assert fresh.score(fresh.fit(training), training, pair[:1], pair[1:])[0, 0] == scores[1]


def test_a_vowel_that_the_population_lacks_does_not_count():
    random = np.random.default_rng(1)
    cohort = [Sample(str(n), frames(random, "ai"), str(n)) for n in range(20)]
    training, system = Training(cohort, cohort), Phonemes(SETTINGS)
    first, second, extra = frames(random, "ai"), frames(random, "ai"), frames(random, "y")
    longer = [{name: np.concatenate([one[name], extra[name]]) for name in one} for one in (first, second)]
    questioned = [Sample("q", first), Sample("q and y", longer[0]), Sample("y", extra)]
    scores = system.score(system.fit(training), training, questioned, [Sample("k and y", longer[1])])
    assert scores[1, 0] == pytest.approx(scores[0, 0])
    assert np.isnan(scores[2, 0])


def segments(random, count, colour):
    models = []
    for order in (10, 12):
        signals = random.normal(size=(count, 300))
        lags = autocorrelation(signals[:, 1:] + colour * signals[:, :-1], order)
        models += [lags, levinson(lags)[0]]
    return Segments(np.arange(count), random.uniform(0.03, 0.1, count), *models)


def stationary_features(own):
    return dict(zip(("tract", "excitation"), distance_terms(own), strict=True)) | {"duration": own.duration}


def test_weighted_average_minimal_distance():
    random = np.random.default_rng(2)
    first, second = segments(random, 9, 0.5), segments(random, 14, -0.2)
    tract, excitation = (
        np.average(matrix.min(axis=1), weights=first.duration) / 2
        + np.average(matrix.min(axis=0), weights=second.duration) / 2
        for matrix in distances(first, second)
    )
    found = Stationary(SETTINGS).descriptive_score(stationary_features(first), stationary_features(second))
    assert found == pytest.approx(0.75 * tract + 0.25 * excitation, abs=1e-5)


@pytest.mark.parametrize(("colour", "least", "most"), [(0.5, 0.8, 1), (-0.5, 0, 0.05)])
def test_histograms_coincide_for_one_source_only(colour, least, most):
    random = np.random.default_rng(3)
    sides = [stationary_features(segments(random, 300, own)) for own in (0.5, colour)]
    (facts,) = (block for block in Stationary(SETTINGS).explain(*sides, []) if isinstance(block, Facts))
    assert least <= facts.rows["Coincidence of the two histograms"] <= most


def test_pitch_statistics_and_coincidence():
    random = np.random.default_rng(4)
    first, alike, unlike = (
        {name: random.normal(mean, 10, 20000) for name in MEASURES} for mean in (100, 100, 200)
    )
    system = Pitch(SETTINGS)
    assert system.descriptive_score(first, first) == pytest.approx(1)
    assert system.descriptive_score(first, alike) > 0.98
    assert system.descriptive_score(first, unlike) < 0
    row = system.explain(first, unlike, [])[0].frame.iloc[0]
    assert [row["Mean"], row["Variance"], row["Variation coefficient"]] == pytest.approx(
        [100, 100, 0.1], rel=0.03
    )
    assert [row["Minimum"], row["Maximum"]] == [first["f0"].min(), first["f0"].max()]
