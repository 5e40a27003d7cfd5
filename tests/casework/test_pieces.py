"""A known recording that is much longer than the population's is scored in pieces of their length."""

import numpy as np
import pytest
import soundfile

import voxlib
from voxlib.population.treatment import Treatment
from voxlib.recordings.model import WIDE, Recording
from voxlib.recordings.reading import load
from voxlib.recordings.spans import total


def test_the_pieces_hold_all_of_the_speech_once(voices):
    speech = load(Recording("", voices.questioned)).speech
    third = total(speech.spoken) / 3
    pieces = [Treatment(WIDE, seconds=third, skipped=number * third).of(speech) for number in range(3)]
    assert [total(one.spoken) for one in pieces] == pytest.approx([third] * 3, abs=0.011)
    for one in pieces:
        assert np.array_equal(one.between(*one.spoken[0])[:-1], speech.between(*one.spoken[0])[:-1])


def test_four_times_the_same_speech_scores_like_once(voices, tmp_path):
    """Taken whole, more speech pulls the mixture further, and the score would rise for that reason alone."""
    samples, rate = soundfile.read(voices.known[0])
    for name, times in (("once", 1), ("long", 4)):
        soundfile.write(tmp_path / f"{name}.wav", np.tile(samples, times), rate)
    pairs = [(voices.questioned, tmp_path / f"{name}.wav") for name in ("once", "long")]
    settings = voxlib.Settings(systems="gmm-ubm")
    found = voxlib.compare_pairs(pairs, population=voices.manifest, settings=settings).findings
    once, long = (one.outcomes["gmm-ubm"].score for one in found)
    assert long == pytest.approx(once, rel=0.05)
