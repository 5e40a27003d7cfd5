import numpy as np
import pytest
from scipy import signal

from voxlib.recordings.model import WIDE, Speech
from voxlib.recordings.simulation import CONDITIONS, Condition, simulate


def speech(samples):
    return Speech(samples.astype(np.float32), WIDE, np.array([[0.0, len(samples) / WIDE.rate]]))


def noise(seconds):
    return np.random.default_rng(0).normal(0, 0.1, seconds * WIDE.rate)


def test_a_call_has_the_telephone_band():
    call = simulate(speech(noise(4)), CONDITIONS["landline"])
    hertz, power = signal.welch(call.samples, call.rate)
    level = dict(zip(hertz, 10 * np.log10(power), strict=True))
    assert (call.rate, len(call.samples)) == (8000, 32000)
    assert max(level[62.5], level[3875]) < level[1000] - 20


@pytest.mark.parametrize("name", CONDITIONS)
def test_the_timeline_is_kept_across_blocks(name):
    samples = noise(40) * (np.arange(40 * WIDE.rate) >= 35 * WIDE.rate)
    result = simulate(speech(samples), Condition(**vars(CONDITIONS[name]) | {"snr": None}))
    onset = np.argmax(abs(result.samples) > 0.2 * abs(result.samples).max()) / result.rate
    assert onset == pytest.approx(35, abs=0.02)


def test_babble_lies_at_the_asked_level():
    clean = np.sin(2 * np.pi * 440 * np.arange(4 * WIDE.rate) / WIDE.rate)
    noisy = simulate(speech(clean), Condition(snr=(12, 12))).samples
    voice = clean * (noisy @ clean) / (clean @ clean)
    assert 10 * np.log10(voice.var() / (noisy - voice).var()) == pytest.approx(12, abs=0.3)


def test_the_seed_decides_the_result():
    first, again, other = (simulate(speech(noise(1)), CONDITIONS["call"], seed=n).samples for n in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.allclose(first, other, atol=0.01)
