from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import solve_toeplitz

from tests.acoustics.vowel_voices import MAN, RATE, pitch_of, speech_of, vowel
from voxlib.acoustics.formants import Formants
from voxlib.acoustics.frames import PARAMETERS, frame_parameters, frame_times
from voxlib.acoustics.settings import AcousticSettings
from voxlib.acoustics.vowels import measure_vowels

SPEECH = speech_of([vowel(MAN["e"], 100)])
FRAMES = measure_vowels(SPEECH, pitch_of(SPEECH, 100), AcousticSettings()).frames


def test_the_columns_are_the_contracts():
    names = """label ipa token time f1 f2 f3 f4 f5 b1 b2 b3 b4 f2_f1 f3_f2 f4_f3 f5_f4 f3_f1 a2_a1 a3_a1 a4_a1
        lsf1 lsf2 lsf3 lsf4 lsf5 lsf6 lsf7 lsf8 lsf9 lsf10 gap1 gap2 gap3 gap4 gap5 gap6 gap7 gap8 gap9"""
    assert list(FRAMES) == names.split()
    assert FRAMES["time"].to_numpy() == pytest.approx(0.1125 + 0.025 * np.arange(10))


@given(st.lists(st.tuples(st.integers(0, 7_000_000), st.integers(0, 400)), max_size=6))
def test_frames_tile_the_middle_of_each_interval(milliseconds):
    starts, lengths = np.array(milliseconds).reshape(-1, 2).T
    interval, times = frame_times(starts / 1000, (starts + lengths) / 1000)
    for index, (start, length) in enumerate(milliseconds):
        own = 1000 * times[interval == index]
        assert len(own) == length // 25
        assert np.diff(own) == pytest.approx(25)
        assert own + own[::-1] == pytest.approx(2 * start + length, abs=1e-3)


def test_frequencies_ratios_and_bandwidths_are_the_resonators():
    middle = FRAMES.median(numeric_only=True)
    ratios = {"f2_f1": 3.6, "f3_f2": 2500 / 1800, "f4_f3": 1.4, "f5_f4": 4500 / 3500, "f3_f1": 5}
    assert middle[list(ratios)].to_dict() == pytest.approx(ratios, rel=0.05)
    assert middle[["b1", "b2", "b3"]].tolist() == pytest.approx([77, 120, 143], rel=0.4)


def test_amplitudes_are_those_of_the_strongest_harmonic_near_each_formant():
    time = np.arange(RATE // 2) / RATE
    levels = {500: 0, 1500: -6, 2500: -20, 3500: -30}
    samples = sum(10 ** (level / 20) * np.sin(2 * np.pi * hertz * time) for hertz, level in levels.items())
    near = np.array([[560.0, 1400, 2500, 3600, np.nan]])
    speech = replace(SPEECH, samples=samples.astype(np.float32))
    row = dict(
        zip(PARAMETERS, frame_parameters(speech, np.array([0.2]), Formants(near, near))[0], strict=True)
    )
    assert [row["a2_a1"], row["a3_a1"], row["a4_a1"]] == pytest.approx([-6, -20, -30], abs=0.5)


def test_line_spectral_frequencies_are_the_roots_of_their_polynomials():
    row = FRAMES.iloc[4]
    samples = SPEECH.between(row["time"] - 0.0125, row["time"] + 0.0125).astype(float)
    frame = (samples[1:] - np.exp(-2 * np.pi * 50 / RATE) * samples[:-1]) * np.hamming(399)
    lags = np.correlate(frame, frame, "full")[398:409]
    predictor = np.r_[1, -solve_toeplitz(lags[:-1], lags[1:]), 0]
    roots = np.r_[np.roots(predictor + predictor[::-1]), np.roots(predictor - predictor[::-1])]
    expected = np.sort(np.angle(roots[roots.imag > 1e-6])) * RATE / (2 * np.pi)
    assert row["lsf1":"lsf10"].tolist() == pytest.approx(expected, abs=0.01)
    assert row["gap1":"gap9"].tolist() == pytest.approx(np.diff(expected), abs=0.01)


def test_digital_silence_has_no_parameters():
    speech = replace(SPEECH, samples=np.zeros_like(SPEECH.samples))
    nothing = np.full((1, 5), np.nan)
    assert np.isnan(frame_parameters(speech, np.array([0.2]), Formants(nothing, nothing))).all()
