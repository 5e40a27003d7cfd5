from dataclasses import replace

import numpy as np
import pytest
from scipy import signal

from voxlib.recordings.model import WIDE, Speech
from voxlib.recordings.simulation import CONDITIONS, SHARED_CHANNELS, Condition, simulate
from voxlib.recordings.surroundings import NOISE_STEP, measure_surroundings, noise_spectrum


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


def echoes(condition, seed):
    click = np.zeros(2 * WIDE.rate)
    click[1000] = 1
    return simulate(speech(click), condition, seed=seed).samples[1000:].astype(float)


@pytest.mark.parametrize("rt60", [0.3, 1.2])
def test_a_distant_room_has_the_asked_reverberation_time(rt60):
    low = signal.butter(4, 700, fs=WIDE.rate, output="sos")
    response = signal.sosfilt(low, echoes(Condition((rt60, rt60), distance=(3, 3)), 0))
    left = np.cumsum(response[::-1] ** 2)[::-1]  # Schroeder's backward integration.
    at_5_db, at_25_db = (np.argmax(left < left[0] * 10 ** (-fall / 10)) for fall in (5, 25))
    assert 3 * (at_25_db - at_5_db) / WIDE.rate == pytest.approx(rt60, rel=0.15)


def test_the_direct_sound_falls_by_6_db_when_the_distance_doubles():
    responses = (echoes(Condition((0.5, 0.5), distance=(metres, metres)), 0) for metres in (1, 2))
    near, far = (10 * np.log10(one[0] ** 2 / (one[1:] ** 2).sum()) for one in responses)
    assert near - far == pytest.approx(6, abs=0.1)
    assert -8 < near < 3  # The critical distance of an office is 0.4 to 1.3 m.


def test_a_shared_room_has_one_response_and_its_own_noise_for_each_recording():
    room = CONDITIONS["quiet-room"]
    first, second = (replace(room.in_shared_channel(number), snr=None) for number in (0, 1))
    assert np.array_equal(echoes(first, 1), echoes(first, 2))
    assert not np.allclose(echoes(first, 1), echoes(second, 1), atol=0.01)
    assert not np.array_equal(echoes(room.in_shared_channel(0), 1), echoes(room.in_shared_channel(0), 2))
    last = room.in_shared_channel(SHARED_CHANNELS - 1)
    assert (first.reverberation[0], last.reverberation[1]) == room.reverberation


def test_steady_noise_lies_at_the_asked_level_together_with_the_babble():
    clean = np.sin(2 * np.pi * 440 * np.arange(4 * WIDE.rate) / WIDE.rate)
    for seed in range(3):
        noisy = simulate(speech(clean), Condition(snr=(12, 12), steady_noise=True), seed=seed).samples
        voice = clean * (noisy @ clean) / (clean @ clean)
        assert 10 * np.log10(voice.var() / (noisy - voice).var()) == pytest.approx(12, abs=0.3)


def test_the_case_s_own_noise_has_the_spectrum_of_its_pauses():
    rumble = ([1], [1, -0.9])
    case = replace(speech(signal.lfilter(*rumble, noise(8))), pauses=np.array([[1.0, 7.0]]))
    tone = speech(np.sin(2 * np.pi * 7900 * np.arange(8 * WIDE.rate) / WIDE.rate))
    noisy = simulate(tone, Condition(snr=(0, 0), own_noise=noise_spectrum(case)))
    hertz, power = signal.welch(noisy.samples, WIDE.rate, nperseg=round(WIDE.rate / NOISE_STEP))
    wanted = abs(signal.freqz(*rumble, hertz, fs=WIDE.rate)[1]) ** 2
    assert np.ptp(10 * np.log10(power / wanted)[(hertz > 200) & (hertz < 7000)]) < 3
    # Above its corner, a filter with one pole falls by 6 dB an octave.
    assert measure_surroundings(case).noise_slope == pytest.approx(-6, abs=0.7)
