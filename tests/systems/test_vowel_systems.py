import numpy as np
import pytest
from scipy.fft import dct

from validation.mvkd import Mvkd
from voxlib.acoustics.vowels import TRACK_POSITIONS
from voxlib.systems.dual_target import DualTarget
from voxlib.systems.protocol import Sample, Training
from voxlib.systems.settings import SystemSettings
from voxlib.systems.trajectory import Trajectory


def test_targets_lie_at_20_and_80_percent():
    tracks = TRACK_POSITIONS[None, :, None] * [1, 2, 3]
    assert DualTarget(SystemSettings()).values(tracks)[0] == pytest.approx([0.2, 0.4, 0.6, 0.8, 1.6, 2.4])


def test_trajectory_coefficients():
    coefficients = np.random.default_rng(0).normal(size=(4, 3))
    cubic = np.polynomial.legendre.legval(np.linspace(-1, 1, 9), coefficients).T[None]
    assert Trajectory(SystemSettings()).values(cubic)[0] == pytest.approx(coefficients.ravel())
    expected = dct(cubic[0], axis=0)[:4] / [[18], [9], [9], [9]]
    assert Trajectory(SystemSettings(trajectory_basis="dct")).values(cubic)[0] == pytest.approx(
        expected.ravel()
    )


@pytest.mark.parametrize("form", ["shrunk", "published"])
def test_score_sums_each_shared_vowels_mvkd(form):
    random = np.random.default_rng(1)

    def speaker(name, vowels="ai"):
        ipa = np.repeat(list(vowels), 5)
        return Sample(
            name, {"ipa": ipa, "values": random.normal(size=(len(ipa), 2)) + random.normal(size=2)}, name
        )

    def tokens(sample, vowel):
        return sample.features["values"][sample.features["ipa"] == vowel]

    population, questioned, known = (
        [speaker(f"s{n}") for n in range(15)],
        speaker("q", "aiy"),
        speaker("k", "aiy"),
    )
    expected = 0
    for vowel in "ai":
        rows = np.concatenate([tokens(one, vowel) for one in population])
        model = Mvkd.fit(rows, np.repeat(np.arange(15), 5), published=form == "published")
        means = [tokens(one, vowel).mean(axis=0, keepdims=True) for one in (questioned, known)]
        expected += np.arcsinh(model.ln_lr(means[0], [5], means[1], [5])[0, 0])
    system, training = DualTarget(SystemSettings(mvkd=form)), Training(population, population)
    scores = system.score(system.fit(training), training, [questioned], [known, speaker("other", "y")])
    assert scores[0] == pytest.approx([expected, np.nan], nan_ok=True)
