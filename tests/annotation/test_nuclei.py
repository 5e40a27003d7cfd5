from collections import Counter
from itertools import pairwise

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import lfilter

from benchmarks.nuclei import count_nuclei, recordings
from voxlib.annotation.nuclei import find_nuclei
from voxlib.annotation.pieces import LONGEST, pieces
from voxlib.recordings.model import WIDE, Speech

RATE = 16000


def vowel(seconds, pitch):
    samples = np.zeros(round(seconds * RATE))
    samples[:: round(RATE / pitch)] = 1
    for formant in (600, 1400, 2500):
        samples = lfilter(
            [1], np.poly(0.98 * np.exp([2j, -2j] * np.array(np.pi * formant / RATE))).real, samples
        )
    return samples / samples.std() * np.hanning(len(samples)) ** 0.5


@given(st.floats(0.06, 0.3), st.floats(80, 400), st.floats(0.001, 1))
def test_vowels_are_found_and_hisses_are_not(seconds, pitch, gain):
    random = np.random.default_rng(0)
    syllable = np.r_[np.zeros(1600), random.normal(0, 1, 1600), np.zeros(1600), vowel(seconds, pitch)]
    samples = np.r_[np.tile(syllable, 3), np.zeros(1600)]
    samples = gain * (samples + random.normal(0, 0.01, len(samples)))
    nuclei = find_nuclei(samples.astype(np.float32), RATE)
    ends = np.arange(1, 4) * len(syllable) / RATE
    assert len(nuclei) == 3
    assert np.all((nuclei[:, 0] > ends - seconds - 0.005) & (nuclei[:, 1] < ends + 0.005))


def test_silence_has_no_nuclei():
    assert find_nuclei(np.zeros(RATE, dtype=np.float32), RATE).shape == (0, 2)


def test_real_speech_of_speakers_not_used_in_development(shared):
    n = sum(map(count_nuclei, recordings("studio", development=False)[::15]), Counter())
    assert n["right"] / n["nuclei"] >= 0.8
    assert n["found"] / n["vowels"] >= 0.7


def test_long_speech_is_cut_in_its_pauses():
    samples = np.random.default_rng(0).normal(0, 0.1, 70 * RATE).astype(np.float32)
    for pause in (14, 31, 47):
        samples[pause * RATE : pause * RATE + 4000] = 0
    cut = list(pieces(Speech(samples, WIDE, np.array([[101.0, 160.0], [165.0, 168.0]]), offset=100.0)))
    assert (cut[0][0], cut[-2][1], cut[-1]) == (101, 160, (165, 168))
    assert all(one[1] == other[0] for one, other in pairwise(cut[:-1]))
    assert [int(end) for _, end in cut[:3]] == [114, 131, 147]
    assert max(end - start for start, end in cut) <= LONGEST
