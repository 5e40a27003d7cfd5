from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.formants import ALL, DEFAULTS, LOWER
from tests.acoustics.vowel_voices import MAN, WOMAN, pitch_of, speech_of, vowel
from voxlib.acoustics.ceilings import best_rival
from voxlib.acoustics.formants import Formants
from voxlib.acoustics.frames import PARAMETERS
from voxlib.acoustics.settings import AcousticSettings
from voxlib.acoustics.vowels import MIDPOINT, TRACK_POSITIONS, measure_vowels
from voxlib.recordings.model import TELEPHONE, Vowel
from voxlib.recordings.reading import in_band

SPEECH = speech_of([vowel(formants) for formants in MAN.values()], list(MAN))


def measure(speech, f0=110, settings=DEFAULTS):
    return measure_vowels(speech, pitch_of(speech, f0), settings)


def changed(speech, index, **fields):
    vowels = list(speech.vowels)
    vowels[index] = replace(vowels[index], **fields)
    return replace(speech, vowels=tuple(vowels))


@pytest.mark.parametrize(("voice", "f0", "found"), [(MAN, 100, 5), (WOMAN, 180, 4)])
def test_known_formants_are_found(voice, f0, found):
    measures = measure(speech_of([vowel(formants, f0) for formants in voice.values()], list(voice)), f0)
    tokens, truth = measures.tokens, np.array(list(voice.values()))
    assert tokens["label"].tolist() == list(voice)
    assert tokens[ALL].to_numpy()[:, :found] == pytest.approx(truth[:, :found], rel=0.05)
    assert tokens["f0"].tolist() == [f0] * 4
    assert (tokens["flags"] + tokens["excluded"] == "").all()
    assert np.array_equal(measures.tracks[:, MIDPOINT], tokens[ALL], equal_nan=True)


def test_a_shorter_vocal_tract_gets_a_higher_ceiling():
    woman = speech_of([vowel(formants) for formants in WOMAN.values()])
    assert measure(woman).tokens["ceiling"].min() > measure(SPEECH).tokens["ceiling"].max()


def test_a_track_follows_the_vowel_through_time():
    glide = np.concatenate([vowel(MAN["a"], 100, 0.2), vowel(MAN["i"], 100, 0.2)])
    f2 = measure(speech_of([glide])).tracks[0, :, 1]
    assert f2[TRACK_POSITIONS < 0.45] == pytest.approx(1200, rel=0.05)
    assert f2[TRACK_POSITIONS > 0.55] == pytest.approx(2200, rel=0.05)


def test_of_two_equal_rivals_the_one_like_the_speakers_other_tokens_wins():
    frequency = np.tile(np.array(MAN["e"], float), (2, 6, 3, 1))
    frequency[0, 5, :, 1] = 900
    rivals = Formants(frequency, np.full(frequency.shape, 100.0))
    assert best_rival(rivals, np.zeros(2), np.array(["e"] * 6, object))[5] == 1
    assert best_rival(rivals, np.zeros(2), np.array([""] * 6, object))[5] == 0


def test_the_telephone_band_has_nothing_above_f3():
    measures = measure(in_band(SPEECH, TELEPHONE))
    assert measures.tokens[LOWER].to_numpy()[1:] == pytest.approx(np.array([*MAN.values()])[1:, :3], rel=0.1)
    assert measures.tokens["ceiling"].max() <= 4000
    assert np.isnan(measures.tracks[..., 3:]).all()
    missing = {name for name in PARAMETERS if measures.frames[name].isna().all()}
    assert missing == {"f4", "f5", "b4", "f4_f3", "f5_f4", "a4_a1"}


def test_the_examiners_ceilings_are_used_and_recorded():
    speech = changed(SPEECH, 1, ceiling=3000)
    measures = measure(speech, settings=AcousticSettings(formant_ceiling=5120))
    assert measures.tokens["ceiling"].tolist() == [5120, 3000, 5120, 5120]
    assert measures.tokens["overridden"].tolist() == [False, True, False, False]
    assert np.nanmax(measures.tracks[1]) < 3000
    assert measures.frames.query("token == 1")["f4"].max() < 3000
    assert measure(speech).tokens["ceiling"][1] == 3000


@pytest.mark.parametrize(("asked", "used"), [(3400, 3400), (5000, 3500), (5500, 3850), (8000, 4000)])
def test_a_wide_ceiling_invents_nothing_on_the_telephone(asked, used):
    tokens = measure(in_band(changed(SPEECH, 0, ceiling=asked), TELEPHONE)).tokens
    assert tokens.loc[0, ["ceiling", "n_formants"]].tolist() == [used, 3.5]


def test_each_unusable_vowel_keeps_its_row_and_reason():
    samples = np.concatenate([SPEECH.samples, np.zeros(16000, np.float32)])
    speech = changed(changed(SPEECH, 0, excluded="a cough"), 1, end=0.47)
    speech = replace(speech, vowels=(*speech.vowels, Vowel("u", "u", 1.9, 2.1), Vowel("u", "u", 9.0, 9.1)))
    measures = measure(replace(speech, samples=samples, spans=np.array([[0, 0.9], [1.1, 2.5]])))
    outside = "not inside the speech chosen for analysis"
    reasons = ["a cough", "shorter than 25 ms", outside, "", "no formants found at the midpoint", outside]
    assert measures.tokens["excluded"].tolist() == reasons
    assert measures.tokens.drop(3)[["f0", *ALL]].isna().all(axis=None)
    assert np.isnan(np.delete(measures.tracks, 3, axis=0)).all()
    assert set(measures.frames["token"]) == {3}


def test_no_vowels_give_empty_tables_of_the_same_form():
    empty, full = measure(replace(SPEECH, vowels=())), measure(SPEECH)
    assert empty.tracks.shape == (0, len(TRACK_POSITIONS), 5)
    for table, pattern in ((empty.tokens, full.tokens), (empty.frames, full.frames)):
        assert table.empty
        pd.testing.assert_series_equal(table.dtypes, pattern.dtypes)


def test_sound_outside_the_spans_changes_nothing():
    speech = replace(SPEECH, spans=np.array([(v.start, v.end) for v in SPEECH.vowels]))
    noisy = np.random.default_rng(1).normal(0, 1, len(speech.samples)).astype(np.float32)
    for start, end in np.rint(speech.spans * speech.rate).astype(int):
        noisy[start:end] = speech.samples[start:end]
    quiet, loud = measure(speech), measure(replace(speech, samples=noisy))
    assert np.array_equal(quiet.tracks, loud.tracks, equal_nan=True)
    pd.testing.assert_frame_equal(quiet.frames, loud.frames)


@given(st.floats(-80, 40), st.integers(0, 7000))
def test_neither_gain_nor_place_in_the_file_matters(decibels, offset):
    vowels = tuple(replace(v, start=v.start + offset, end=v.end + offset) for v in SPEECH.vowels)
    samples = SPEECH.samples * np.float32(10 ** (decibels / 20))
    moved = replace(SPEECH, samples=samples, offset=offset, spans=SPEECH.spans + offset, vowels=vowels)
    ours, plain = (measure(speech).frames[list(PARAMETERS)] for speech in (moved, SPEECH))
    pd.testing.assert_frame_equal(ours, plain, rtol=1e-3, atol=0.02)


def test_an_odd_token_is_flagged_but_kept():
    sounds = [vowel(MAN["a"], 100 + 3 * step) for step in range(6)] + [vowel(MAN["i"])]
    tokens = measure(speech_of(sounds)).tokens
    assert tokens["flags"].tolist() == [""] * 6 + ["outlier"]
    assert (tokens["excluded"] == "").all()
    assert (measure(speech_of(sounds, ["vowel"] * 7)).tokens["flags"] == "").all()


def test_a_formant_that_jumps_on_to_the_next_track_is_flagged():
    jump = np.concatenate(
        [vowel((500, 1200, 2000, 3000, 4200), 100), vowel((500, 2000, 3000, 3800, 4600), 100)]
    )
    assert measure(speech_of([jump])).tokens["flags"][0] == "tracks cross"


@pytest.mark.parametrize(
    ("inside", "flag"),
    [
        (lambda time: 55, "creak"),
        (lambda time: 110 + 12 * (-1) ** np.arange(len(time)), "creak"),
        (lambda time: np.where(time < 0.22, 110, 220), "octave jump"),
        (lambda time: 240, "octave jump"),
        (lambda time: np.nan, "unvoiced"),
        (lambda time: 90 + 200 * time, ""),
    ],
)
def test_doubtful_pitch_is_flagged(inside, flag):
    tokens = measure(SPEECH, lambda time: np.where(time < 0.4, inside(time), 110.0)).tokens
    assert tokens["flags"].tolist() == [flag, "", "", ""]


def test_f0_is_read_at_the_midpoint():
    tokens = measure(SPEECH, lambda time: 100 + 20 * time).tokens
    assert tokens["f0"].to_numpy() == pytest.approx(100 + 10 * (tokens["start"] + tokens["end"]))
