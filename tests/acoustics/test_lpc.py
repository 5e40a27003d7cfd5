import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import linalg, signal

from tests.acoustics.itakura import itakura
from voxlib.acoustics.lpc import autocorrelation, levinson, line_spectral_frequencies


def models(seed, order, count=4):
    noise = np.random.default_rng(seed).normal(size=(count, 300))
    r = autocorrelation(signal.lfilter([1], [1, -1.2, 0.7], noise) * np.hanning(300), order)
    return r, *levinson(r)


def test_autocorrelation_of_a_short_row():
    assert autocorrelation([[1, 2, 3]], 4).tolist() == [[14, 8, 3, 0, 0]]


@given(st.integers(0, 1000), st.integers(1, 20))
def test_levinson_solves_the_normal_equations(seed, order):
    for r, a, error in zip(*models(seed, order), strict=True):
        assert a[1:] == pytest.approx(-linalg.solve_toeplitz(r[:-1], r[1:]), abs=1e-9)
        assert error == pytest.approx(a @ linalg.toeplitz(r) @ a)


def test_silence_and_a_perfect_tone_give_finite_predictors():
    a, error = levinson([np.zeros(5), np.cos(0.3 * np.arange(5))])
    assert a[0].tolist() == [1, 0, 0, 0, 0]
    assert np.isfinite(a).all()
    assert (error >= 0).all()


def test_line_spectral_frequencies_with_known_answers():
    flat = np.eye(1, 11)
    assert line_spectral_frequencies(flat, 8000)[0] == pytest.approx(np.arange(1, 12)[:10] * 4000 / 11)
    # For second order, the cosines are (1 - a1 - a2) / 2 and (a2 - a1 - 1) / 2.
    expected = np.arccos([0.85, 0.35]) * 8000 / (2 * np.pi)
    assert line_spectral_frequencies([[1, -1.2, 0.5]], 8000)[0] == pytest.approx(expected)


@given(st.integers(0, 1000), st.integers(1, 20))
def test_line_spectral_frequencies_are_the_roots_of_sum_and_difference(seed, order):
    _, predictors, _ = models(seed, order)
    for a, found in zip(predictors, line_spectral_frequencies(predictors, 2 * np.pi), strict=True):
        padded = np.append(a, 0)
        angles = np.angle([*np.roots(padded + padded[::-1]), *np.roots(padded - padded[::-1])])
        assert found == pytest.approx(np.sort(angles[(angles > 1e-6) & (angles < np.pi - 1e-6)]), abs=1e-7)


def test_itakura_distance_of_first_order_processes():
    # A process with pole p, through the inverse filter of pole q, leaves 1 + (p - q)^2 / (1 - p^2).
    p, q = np.array([0.9, 0.2]), np.array([0.9, 0.5, -0.3])
    r, a, others = np.c_[[7, 7], 7 * p], np.c_[[1, 1], -p], np.c_[[1, 1, 1], -q]
    expected = np.log(1 + (p[:, None] - q) ** 2 / (1 - p[:, None] ** 2))
    assert itakura(r, a, others) == pytest.approx(expected)


@given(st.integers(0, 1000))
def test_itakura_distance_equals_its_spectral_form(seed):
    r, a, _ = models(seed, 10)
    power = np.abs(np.fft.fft(a, 8192)) ** 2
    assert itakura(r, a, a) == pytest.approx(np.log((power[None] / power[:, None]).mean(axis=2)), abs=1e-7)


def test_no_frames_give_no_rows():
    r = autocorrelation(np.empty((0, 200)), 10)
    a, _ = levinson(r)
    assert line_spectral_frequencies(a, 8000).shape == (0, 10)
    assert itakura(r, a, a).shape == (0, 0)
