"""The band-pass filter, against SciPy's."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal

from voxlib.recordings.audio.filters import TRANSITION, band_pass, band_taps


@given(st.integers(1, 30_000), st.sampled_from([8000, 44100]), st.booleans())
def test_the_band_pass_filter_is_scipys_in_place_or_not(length, rate, overwrite):
    samples = np.random.default_rng(length).uniform(-1, 1, length).astype(np.float32)
    size = len(band_taps(rate, 300, 3400))
    assert size == pytest.approx(signal.kaiserord(60, 2 * TRANSITION / rate)[0], rel=0.01)
    taps = signal.firwin(size, [300, 3400], window=("kaiser", 5.65), pass_zero=False, scale=False, fs=rate)
    expected = signal.oaconvolve(samples, taps, "same")
    filtered = band_pass(samples, rate, 300, 3400, overwrite=overwrite)
    np.testing.assert_allclose(filtered, expected, atol=1e-6)
    assert (filtered is samples) == overwrite
