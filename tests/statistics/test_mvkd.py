import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import multivariate_normal

from validation.arrays import LN10
from validation.errors import UnsuitableError
from validation.metrics import cllr, eer
from validation.mvkd import Mvkd


def draw(sources, features, seed=0):
    """A background with one to four rows a source, and two samples of each of 30 new sources."""
    random = np.random.default_rng(seed)
    owners = np.arange(sources).repeat(1 + np.arange(sources) % 4)
    rows = 2 * random.normal(size=(sources, features))[owners] + random.normal(size=(len(owners), features))
    truth, counts = 2 * random.normal(size=(30, features)), random.integers(1, 9, size=(2, 30))
    first, second = truth + random.normal(size=(2, 30, features)) / np.sqrt(counts)[..., None]
    return rows, owners, (first, counts[0], second, counts[1])


def test_unequal_counts_agree_with_the_joint_density_of_the_model():
    rows, owners, (y1, k1, y2, k2) = draw(20, 3)
    model = Mvkd.fit(rows, owners)
    back = np.linalg.inv(model.basis)
    within, kernel, centres = back.T @ back, back.T * model.kernel @ back, model.centres @ back + model.origin
    found = model.ln_lr(y1, k1, y2, k2)
    for i, j in [(0, 0), (1, 7), (9, 2)]:
        a, b = within / k1[i] + kernel, within / k2[j] + kernel
        joint = multivariate_normal(np.append(y1[i], y2[j]), np.block([[a, kernel], [kernel, b]]))
        apart = (
            multivariate_normal(y1[i], a).pdf(centres).mean()
            * multivariate_normal(y2[j], b).pdf(centres).mean()
        )
        assert found[i, j] == pytest.approx(np.log(joint.pdf(np.hstack([centres] * 2)).mean() / apart))


def test_units_and_a_constant_feature_change_no_ranking():
    rows, owners, (y1, k1, y2, k2) = draw(40, 4)
    expected, unit = Mvkd.fit(rows, owners).ln_lr(y1, k1, y2, k2), np.array([1e-4, 1, 50, 1e5])
    assert_allclose(
        Mvkd.fit(rows * unit + 7, owners).ln_lr(y1 * unit + 7, k1, y2 * unit + 7, k2), expected, atol=1e-7
    )
    rows, y1, y2 = (np.column_stack([x, np.full(len(x), 0.1)]) for x in (rows, y1, y2))
    found = Mvkd.fit(rows, owners).ln_lr(y1, k1, y2, k2)
    assert np.corrcoef(found.ravel(), expected.ravel())[0, 1] > 0.99


def test_shrinkage_copes_where_the_published_form_cannot():
    same = np.eye(30, dtype=bool).ravel()
    rows, owners, samples = draw(6, 12)
    assert eer(Mvkd.fit(rows, owners).ln_lr(*samples).ravel(), same) < 0.1
    with pytest.raises(UnsuitableError, match="singular"):
        Mvkd.fit(rows, owners, published=True)
    rows, owners, samples = draw(16, 12)
    shrunk, plain = (
        cllr(Mvkd.fit(rows, owners, published=p).ln_lr(*samples).ravel() / LN10, same) for p in (False, True)
    )
    assert shrunk < plain


def test_a_background_needs_repeats_and_two_sources():
    for sources in ([0, 1, 2], [0, 0, 0]):
        with pytest.raises(UnsuitableError):
            Mvkd.fit(np.eye(3), sources)
