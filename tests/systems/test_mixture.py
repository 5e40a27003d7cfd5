import numpy as np
import pytest
from scipy.special import logsumexp
from scipy.stats import multivariate_normal, normaltest
from sklearn.mixture import GaussianMixture

from voxlib.acoustics.cepstra import mapped_mfccs, root_cepstra
from voxlib.recordings.model import WIDE, Speech
from voxlib.systems.gmm_ubm import GmmUbm
from voxlib.systems.mixture import Mixture
from voxlib.systems.protocol import Sample, Training
from voxlib.systems.settings import SystemSettings


def clusters(random, count, shift=0.0):
    centres = np.array([[-4.0, 0, 1], [4, 0, -1], [0, 6, 0], [0, -6, 2]])
    return centres[np.arange(count) * 4 // count] + shift + random.normal(size=(count, 3)) * [1, 0.7, 1.3]


def log_density(frames, weights, means, variances):
    parts = [multivariate_normal(m, np.diag(v)).logpdf(frames) for m, v in zip(means, variances, strict=True)]
    return logsumexp(np.log(weights)[:, None] + parts, axis=0)


def test_training_is_as_good_as_scikit_learns():
    frames = clusters(np.random.default_rng(0), 4000)
    ours = Mixture.train(frames, 4)
    theirs = GaussianMixture(4, covariance_type="diag", random_state=0).fit(frames)
    assert logsumexp(ours.log_densities(frames), axis=0).mean() == pytest.approx(
        theirs.score(frames), abs=0.01
    )
    counts, sums = ours.statistics(frames)
    assert np.sort(counts) == pytest.approx(np.sort(theirs.predict_proba(frames).sum(axis=0)), rel=0.01)
    assert sums.sum(axis=0) == pytest.approx(frames.sum(axis=0), abs=0.05)


def test_published_score_is_the_mean_log_ratio_of_the_adapted_mixture():
    random = np.random.default_rng(1)
    system = GmmUbm(SystemSettings(gmm_recipe="published"))
    background, questioned, known = (
        Sample(str(shift), {"cepstra": clusters(random, count, shift)})
        for count, shift in ((2000, 0), (300, 0.4), (200, 0.5))
    )
    training = Training([background], [background])
    fit = system.fit(training)
    assert len(fit["weights"]) == 4  # As many as 2,000 frames allow.
    frames, own = questioned.features["cepstra"], known.features["cepstra"]
    parts = zip(fit["weights"], fit["means"], fit["variances"], strict=True)
    shares = np.array([w * multivariate_normal(m, np.diag(v)).pdf(own) for w, m, v in parts])
    shares /= shares.sum(axis=0)
    adapted = (shares @ own + 16 * fit["means"]) / (shares.sum(axis=1)[:, None] + 16)
    expected = log_density(frames, fit["weights"], adapted, fit["variances"]) - log_density(
        frames, *fit.values()
    )
    assert system.score(fit, training, [questioned], [known])[0, 0] == pytest.approx(
        expected.mean(), abs=1e-4
    )


def noise(gain=1.0):
    samples = np.random.default_rng(2).normal(size=48000) * np.repeat([0.01, 0.1, 0.03], 16000) * gain
    return Speech(samples.astype(np.float32), WIDE, np.array([[0.0, 3.0]]))


def test_published_cepstra_are_16_with_deltas_and_mapped_to_a_normal_distribution():
    frames = mapped_mfccs(noise(), np.array([[0.5, 2.5]]))
    assert frames.shape == (200, 32)
    assert frames.std(axis=0) == pytest.approx(1, abs=0.01)
    assert normaltest(frames).pvalue.min() > 0.9


def test_root_cepstra_do_not_depend_on_gain():
    spoken = np.array([[0.5, 2.5]])
    assert root_cepstra(noise(0.01), spoken) == pytest.approx(root_cepstra(noise(), spoken), abs=1e-4)
