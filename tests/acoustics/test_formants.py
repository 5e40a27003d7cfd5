"""Formants against Praat, against corrected measurements and against known resonances."""

from dataclasses import replace

import numpy as np
import pandas as pd
import parselmouth
import pytest
import soundfile
import soxr
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.formants import ALL, DEFAULTS, LOWER, measured, read, retyped, wrong
from tests.acoustics.vowel_voices import MAN, WOMAN, pitch_of, speech_of, vowel
from voxlib.acoustics.formants import CUT_PLAN, FULL_PLAN, TELEPHONE_PLAN, analyse, plan_for, windows
from voxlib.acoustics.long_term import long_term_formants
from voxlib.acoustics.pitch import track_pitch
from voxlib.acoustics.settings import AcousticSettings
from voxlib.acoustics.vowels import measure_vowels
from voxlib.recordings.model import TELEPHONE, WIDE, Recording
from voxlib.recordings.reading import in_band, load


@pytest.mark.parametrize("ceiling", [4500, 5230, 5530, 6150])
def test_single_frames_equal_praats_analysis_of_the_whole_sound(shared, ceiling):
    speech = read(shared / "vowels" / "b01.flac")
    sound = parselmouth.Sound(speech.samples.astype(float), speech.rate)
    whole = sound.to_formant_burg(0.01, 5, ceiling)
    times = np.array([time for time in whole.xs() if any(v.start < time < v.end for v in speech.vowels)])
    frequencies, bandwidths = (
        np.array([[getter(number, time) for number in (1, 2, 3)] for time in times])
        for getter in (whole.get_value_at_time, whole.get_bandwidth_at_time)
    )

    # Praat centres a window midway between the two resampled samples around the frame's time. It also puts
    # a sound's first sample at half a sampling period, where voxlib puts it at 0.
    resampled = sound.resample(2 * ceiling)
    centres = resampled.x1 + (np.floor((times - resampled.x1) / resampled.dx) + 0.5) * resampled.dx
    ours = analyse(speech, centres - sound.x1, ceiling, FULL_PLAN)
    assert np.percentile(np.abs(ours.frequency[:, :3] / frequencies - 1), 90) < 0.003
    assert np.percentile(np.abs(ours.bandwidth[:, :3] / bandwidths - 1), 90) < 0.05

    # At the frames' stated times the two windows lie up to 0.09 ms apart. Under a ceiling that is too low
    # for this child, that alone takes the 90th percentile from 0.26% to 0.69%.
    apart = np.abs(analyse(speech, times, ceiling, FULL_PLAN).frequency[:, :3] / frequencies - 1)
    assert np.median(apart) < 0.001
    assert np.percentile(apart, 90) < 0.01


@given(st.lists(st.floats(-0.1, 0.6), min_size=1, max_size=5), st.floats(0, 0.2), st.floats(0.25, 0.5))
def test_windows_hold_no_sample_from_outside_the_spans(times, start, end):
    clock = np.arange(1, 8001, dtype=np.float32)
    speech = replace(speech_of([vowel(MAN["a"])]), samples=clock, spans=np.array([[start, end]]))
    rows = windows(speech, np.array(times), 0.05)
    seen = rows[rows > 0] / speech.rate
    assert ((seen > start) & (seen < end + 1 / speech.rate)).all()
    for time, row in zip(times, rows, strict=True):
        if start + 0.001 < time < end - 0.001:
            assert row[400] / speech.rate == pytest.approx(time, abs=2 / speech.rate)


def test_the_plan_follows_what_the_signal_holds(shared):
    speech = read(shared / "vowels" / "b01.flac")
    narrowed = soxr.resample(soxr.resample(speech.samples, 16000, 11025), 11025, 16000)
    assert plan_for(speech) == FULL_PLAN
    assert plan_for(in_band(speech, TELEPHONE)) == TELEPHONE_PLAN
    assert plan_for(replace(speech, samples=narrowed)) == CUT_PLAN
    assert measured(replace(speech, samples=narrowed))["f5"].isna().all()


@pytest.mark.parametrize(
    ("rate", "band"), [(44100, WIDE), (11025, WIDE), (44100, TELEPHONE), (8000, TELEPHONE)]
)
def test_the_recorded_settings_give_the_same_values_in_praat(shared, program, tmp_path, rate, band):
    apart = []
    for name in "bmw":
        original = sorted((shared / "vowels").glob(f"{name}*.flac"))[0]
        samples, own_rate = soundfile.read(original)
        soundfile.write(copy := tmp_path / f"{name}.wav", soxr.resample(samples, own_rate, rate) / 2, rate)
        speech = load(Recording(name, copy, textgrid=original.with_suffix(".TextGrid"))).speech
        tokens = measured(in_band(speech, band))
        theirs = retyped(tokens, copy, band, program("praat"))
        apart.append(np.abs(theirs / tokens[ALL].to_numpy() - 1)[:, :3][tokens[LOWER].notna()])
    apart = np.concatenate(apart)
    assert len(apart) > 100
    assert np.mean(apart < 0.02) >= 0.97
    assert np.median(apart) < 0.002


def test_few_midpoints_are_far_from_the_corrected_measurements(shared):
    reference = pd.read_csv(shared / "vowels" / "reference.csv", keep_default_na=False, na_values=[""])
    wide, narrow = [], []
    for name, truth in reference.groupby("audio"):
        speech = read(shared / "vowels" / name)
        wide.append(wrong(unpitched(speech), truth))
        narrow.append(wrong(unpitched(in_band(speech, TELEPHONE)), truth, TELEPHONE.high))
    assert np.nanmean(np.concatenate(wide)) <= 0.035
    assert np.nanmean(np.concatenate(narrow)) <= 0.07


def unpitched(speech):
    """The tokens without the cost of tracking pitch, which only the flags and F0 depend on."""
    return measure_vowels(speech, pitch_of(speech, np.nan), DEFAULTS).tokens


def test_every_language_is_measured(shared):
    grids = sorted((shared / "ipa").glob("*.TextGrid"))
    assert len(grids) == 28
    for grid in grids:
        audio = next(file for file in grid.parent.glob(f"{grid.stem}.*") if file != grid)
        assert unpitched(read(audio))[["f1", "f2"]].notna().all(axis=1).any(), grid.name


@pytest.mark.parametrize(("formants", "f0"), [(MAN["a"], 110), (WOMAN["e"], 190)])
def test_long_term_formants_are_those_of_the_loud_voiced_parts(formants, f0):
    hiss = np.random.default_rng(0).normal(0, 0.1, 8000)
    murmur = vowel((250, 1000, 2200, 3300, 4500), f0, 0.5) / 30
    speech = replace(speech_of([vowel(formants, f0, 0.6), hiss, murmur]), vowels=())
    table = long_term_formants(speech, track_pitch(speech, DEFAULTS), DEFAULTS)
    assert list(table) == ["time", "f1", "f2", "f3", "f4", "b1", "b2", "b3"]
    assert 25 <= len(table) <= 32
    assert table["time"].between(0.09, 0.71).all()
    assert table[[*LOWER, "f4"]].median().to_numpy() == pytest.approx(formants[:4], rel=0.05)


def test_long_term_formants_ignore_the_marks_and_respect_band_and_settings():
    speech = speech_of([vowel(formants) for formants in MAN.values()])
    pitch = pitch_of(speech, 110)
    table = long_term_formants(speech, pitch, DEFAULTS)
    pd.testing.assert_frame_equal(table, long_term_formants(replace(speech, vowels=()), pitch, DEFAULTS))
    assert long_term_formants(speech, pitch, AcousticSettings(formant_ceiling=3000))["f3"].max() < 3000
    narrow = long_term_formants(in_band(speech, TELEPHONE), pitch, DEFAULTS)
    assert len(narrow) > 30
    assert narrow["f4"].isna().all()
    silent = long_term_formants(speech, pitch_of(speech, np.nan), DEFAULTS)
    assert silent.empty
    assert list(silent) == list(table)


def test_a_speakers_ceiling_is_steadier_than_the_difference_between_men_and_women(shared):
    ceilings = {}
    for sex in ("male", "female"):
        table = pd.read_csv(shared / "speech" / f"{sex}.csv").query("condition == 'studio'")
        speaker = table[table.duplicated("speaker")]["speaker"].iloc[0]
        files = table[table["speaker"] == speaker]["audio"].head(2)
        ceilings[sex] = [unpitched(read(shared / "speech" / file))["speaker_ceiling"][0] for file in files]
    assert all(np.ptp(pair) <= 150 for pair in ceilings.values())
    assert max(ceilings["male"]) < min(ceilings["female"])
