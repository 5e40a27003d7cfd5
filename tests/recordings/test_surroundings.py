from dataclasses import replace

import numpy as np
import pytest

from voxlib.population.ladders import IN_ROOM
from voxlib.recordings.model import TELEPHONE, WIDE, Recording, Speech
from voxlib.recordings.reading import in_band, load
from voxlib.recordings.surroundings import measure_surroundings

TIME = np.arange(20 * WIDE.rate) / WIDE.rate


def bursts(rt60, *, floor=-70.0):
    """A tone in each band, which sounds for 0.2 s of every 0.5 s and then dies away by 60 dB in `rt60` s."""
    tones = sum(np.sin(2 * np.pi * hertz * TIME) for hertz in (750, 1500, 2250, 3000)) / np.sqrt(2)
    envelope = 10 ** (-3 * np.maximum(TIME % 0.5 - 0.2, 0) / rt60)
    noise = np.random.default_rng(0).normal(0, 10 ** (floor / 20), len(TIME))
    return Speech((tones * envelope + noise).astype(np.float32), WIDE, np.array([[0.0, 20.0]]))


@pytest.mark.parametrize("rt60", [0.15, 0.3, 0.8])
def test_the_decay_is_the_fall_of_the_level_in_40_ms(rt60):
    assert measure_surroundings(bursts(rt60)).decay == pytest.approx(60 * 0.04 / rt60, abs=0.3)


def test_noise_lowers_the_contrast_and_is_not_taken_for_a_room():
    quiet, noisy = (measure_surroundings(bursts(0.15, floor=floor)) for floor in (-40, -20))
    assert quiet.contrast - noisy.contrast == pytest.approx(20, abs=0.5)
    assert quiet.decay > noisy.decay > IN_ROOM


def test_the_gain_changes_nothing_and_the_telephone_band_only_the_edges():
    speech = replace(bursts(0.3, floor=-40), pauses=np.array([[1.0, 3.0]]))
    found = measure_surroundings(speech)
    assert measure_surroundings(replace(speech, samples=speech.samples / 1000)) == found
    as_call = measure_surroundings(in_band(speech, TELEPHONE))
    assert as_call.low_edge < found.low_edge - 6 and as_call.high_edge < found.high_edge - 6
    as_call = replace(as_call, low_edge=found.low_edge, high_edge=found.high_edge)
    assert vars(as_call) == pytest.approx(vars(found), abs=0.3)


def test_a_cut_between_two_spans_is_no_decay():
    speech, starts = bursts(0.8), np.arange(0, 19.5, 0.5)
    spans = np.stack([starts + 0.05, starts + 0.26, starts + 0.4, starts + 0.49], axis=1).reshape(-1, 2)
    assert measure_surroundings(replace(speech, spans=spans)).decay < 3.3


@pytest.mark.parametrize("spans", [np.empty((0, 2)), np.array([[0, 0.02]]), np.array([[0, 0.9]])])
def test_too_little_speech_is_not_measured(spans):
    assert np.isnan(measure_surroundings(replace(bursts(0.3), spans=spans)).decay)


def test_a_corpus_recorded_in_a_real_room_is_told_from_studio_recordings(shared):
    def decays(folder):
        files = sorted((shared / folder).glob("*.opus"))[::9][:4]
        return [measure_surroundings(load(Recording("", one), marks=False).speech).decay for one in files]

    assert max(decays("exhibits/spontaneous")) < IN_ROOM < min(decays("speech/studio"))
