from dataclasses import replace

import numpy as np
import parselmouth
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError
from scipy import signal

from benchmarks.pitch import synthetic_errors, track
from benchmarks.pitch_voices import CONDITIONS, recorded, voice
from voxlib.acoustics import excerpts
from voxlib.acoustics.pitch import MEASURES, track_pitch
from voxlib.acoustics.settings import AcousticSettings
from voxlib.recordings.model import TELEPHONE, WIDE, Speech
from voxlib.recordings.reading import in_band

RATE = WIDE.rate
DEFAULTS = AcousticSettings()


def harmonics(f0, *, top=7000, slope=-6.0, seconds=0.6, hnr=None):
    """Harmonics up to `top` Hz falling by `slope` dB per octave, with a power of 1, and white noise."""
    phase = 2 * np.pi * np.cumsum(np.broadcast_to(f0, np.shape(f0) or round(seconds * RATE))) / RATE
    random = np.random.default_rng(0)
    numbers = np.arange(1, int(top / np.max(f0)) + 1)
    levels = 10 ** (slope * np.log2(numbers) / 20)
    wave = levels @ np.cos(np.outer(numbers, phase) + random.uniform(0, 7, (len(numbers), 1)))
    wave /= wave.std()
    return wave if hnr is None else wave + random.normal(0, 10 ** (-hnr / 20), len(wave))


def speech_of(samples):
    return Speech(np.asarray(samples, np.float32), WIDE, np.array([[0, len(samples) / RATE]]))


def middle(samples, measure, settings=DEFAULTS):
    return np.median(getattr(track_pitch(speech_of(samples), settings), measure)[8:-8])


@pytest.mark.parametrize("method", ["praat", "spectral"])
@pytest.mark.parametrize("f0", [55, 60, 83, 120, 217, 350, 500])
def test_f0_of_a_steady_voice(f0, method):
    found = middle(harmonics(f0, hnr=30), "f0", AcousticSettings(pitch_method=method))
    assert found == pytest.approx(f0, rel=0.001 if method == "praat" else 0.02)


@pytest.mark.parametrize("hnr", [None, 40])
@pytest.mark.parametrize(("f0", "count"), [(100, 10), (123, 31), (210, 25), (333, 6)])
def test_highest_harmonic(f0, count, hnr):
    wave = harmonics(f0, top=f0 * count + 1, hnr=hnr)
    assert middle(wave, "highest_harmonic") == pytest.approx(f0 * count, rel=0.002)


def test_noise_buries_the_higher_harmonics():
    found = [middle(harmonics(150, slope=-12, hnr=hnr), "highest_harmonic") for hnr in (20, 35, 50)]
    assert found[0] < 0.6 * found[1] < 0.36 * found[2]


@pytest.mark.parametrize("f0", [90, 217])
@pytest.mark.parametrize("hnr", [5, 10, 20, 30])
@pytest.mark.parametrize("method", ["praat", "spectral"])
def test_clearness_is_the_harmonics_to_noise_ratio(f0, hnr, method):
    assert middle(
        harmonics(f0, hnr=hnr), "clearness", AcousticSettings(pitch_method=method)
    ) == pytest.approx(hnr, abs=1)


@pytest.mark.parametrize("band", [WIDE, TELEPHONE])
@pytest.mark.parametrize("slope", [-3, -6, -12])
def test_timbre_is_the_slope_of_the_harmonics(slope, band):
    track = track_pitch(in_band(speech_of(harmonics(131, slope=slope, hnr=55)), band), DEFAULTS)
    assert np.nanmedian(track.timbre) == pytest.approx(slope, abs=0.3)
    assert np.nanmax(track.highest_harmonic) < band.high


def test_a_glide_is_reported_at_the_right_times():
    speech = replace(
        speech_of(harmonics(np.linspace(150, 250, RATE))), offset=3.004, spans=np.array([[3.004, 4]])
    )
    track = track_pitch(speech, DEFAULTS)
    assert track.time[[0, -1]].tolist() == [3.01, 4.0]
    assert track.f0[5:-5] == pytest.approx(150 + 100 * (track.time[5:-5] - 3.004), abs=0.1)


def test_with_both_limits_set_the_track_is_praats(shared):
    samples, _ = soundfile.read(next(iter(sorted(shared.glob("speech/studio/*.opus")))), frames=8 * RATE)
    speech = speech_of(samples)
    track = track_pitch(speech, AcousticSettings(pitch_floor=75, pitch_ceiling=600))
    sound = parselmouth.Sound(np.pad(samples, (336, 176)), RATE, start_time=-0.021)
    pitch = sound.to_pitch()
    assert pitch.xs() == pytest.approx(track.time)
    assert (track.floor, track.ceiling) == (75, 600)
    assert np.isclose(np.nan_to_num(track.f0), pitch.selected_array["frequency"], rtol=1e-4).mean() > 0.995


@pytest.mark.parametrize("condition", CONDITIONS)
def test_half_the_gross_errors_of_praats_defaults_and_no_worse_voicing(condition):
    errors = synthetic_errors(condition, ("Praat's defaults", "voxlib"), (55, 70, 120, 240, 500), seeds=[7])
    praat, ours = errors.values()
    assert ours.gross < praat.gross / 2
    assert ours.voicing <= praat.voicing


@pytest.mark.parametrize(("usual", "rare"), [(210, 80), (110, 260), (110, 450), (200, 520)])
def test_the_fitted_range_cuts_off_neither_creak_nor_peaks(usual, rare):
    pause = np.zeros(RATE // 10)
    wave = np.concatenate(
        [harmonics(usual, seconds=2, hnr=25), pause, harmonics(rare, seconds=0.2, hnr=15), pause]
    )
    assert track_pitch(speech_of(wave), DEFAULTS).f0[213:227] == pytest.approx(rare, rel=0.02)


@pytest.mark.parametrize(("usual", "peak"), [(110, 260), (110, 450), (200, 420)])
def test_a_real_peak_is_kept_on_the_telephone(usual, peak):
    pause = np.zeros(RATE // 10)
    wave = np.concatenate(
        [harmonics(usual, seconds=2, hnr=25), pause, harmonics(peak, seconds=0.2, hnr=15), pause]
    )
    track = track_pitch(in_band(speech_of(wave), TELEPHONE), DEFAULTS)
    assert track.f0[213:227] == pytest.approx(peak, rel=0.02)


@pytest.mark.parametrize("centre", [100, 200])
def test_in_a_room_on_the_telephone_no_harmonic_passes_for_f0(centre):
    spoken, random = voice(centre, 3, 24), np.random.default_rng(0)
    room = random.normal(size=RATE // 2) * 10 ** (-3 * np.linspace(0, 1, RATE // 2))
    room = np.r_[1, room / np.linalg.norm(room)]
    heard = replace(spoken, samples=signal.oaconvolve(spoken.samples, room)[: len(spoken.samples)])
    speech = recorded(heard, "telephone", 0)
    ours, praats = (track(speech, name) for name in ("voxlib", "Praat's defaults"))
    too_high = 1.2 * np.nanmax(spoken.f0)
    assert np.mean(ours > too_high) < np.mean(praats > too_high) / 10
    assert np.isfinite(ours).sum() > 0.6 * np.isfinite(spoken.f0[:: RATE // 100]).sum()


@pytest.mark.parametrize("mains", [50, 60])
@pytest.mark.parametrize("f0", [75, 200])
def test_mains_hum_in_the_pauses_is_no_voice(mains, f0):
    wave = np.concatenate([harmonics(f0, seconds=1), np.zeros(3 * RATE)])
    wave += 0.15 * np.sin(2 * np.pi * mains * np.arange(len(wave)) / RATE)
    track = track_pitch(speech_of(wave), DEFAULTS)
    assert track.f0[5:95] == pytest.approx(f0, rel=0.01)
    assert np.isnan(track.f0[105:]).all()


def test_loud_hum_does_not_set_the_range():
    wave = np.concatenate([harmonics(240, seconds=1), np.zeros(3 * RATE)])
    wave += 0.7 * np.sin(2 * np.pi * 60 * np.arange(len(wave)) / RATE)
    track = track_pitch(speech_of(wave), DEFAULTS)
    assert track.floor == 75
    assert np.nanmedian(track.f0) == pytest.approx(240, rel=0.01)


@pytest.mark.parametrize("f0", [330, 410, 500])
def test_a_steady_high_voice_in_noise_is_not_taken_for_its_subharmonic(f0):
    assert middle(harmonics(f0, slope=-18, seconds=2, hnr=5), "f0") == pytest.approx(f0, rel=0.02)


def test_a_click_does_not_silence_a_quiet_voice():
    wave = np.concatenate([harmonics(140) * 0.002, np.zeros(RATE // 4)])
    wave[-1000] = 1
    assert track_pitch(speech_of(wave), DEFAULTS).f0[5:55] == pytest.approx(140, rel=0.01)


@pytest.mark.parametrize("method", ["praat", "spectral"])
def test_neither_gain_nor_what_lies_outside_the_spans_changes_anything(method):
    settings = AcousticSettings(pitch_method=method)
    speech = replace(recorded(voice(140, 0, 6), "clean", 0), spans=np.array([[0.2, 0.93], [1.4, 2.2]]))
    times = np.arange(len(speech.samples)) / RATE
    intruder = 50 * harmonics(np.full(len(times), 300)).astype(np.float32)
    other = replace(speech, samples=np.where(excerpts.inside(speech, times), speech.samples / 1024, intruder))
    first, second = track_pitch(speech, settings), track_pitch(other, settings)
    assert np.isfinite(first.f0).sum() > 50
    assert np.isnan(first.f0[~excerpts.inside(speech, first.time)]).all()
    for name in MEASURES:
        np.testing.assert_allclose(getattr(second, name), getattr(first, name), rtol=1e-4, atol=1e-3)


def test_chunks_leave_no_seams(monkeypatch):
    speech = recorded(voice(140, 0, 6), "pink noise", 0)
    whole = track_pitch(speech, DEFAULTS)
    monkeypatch.setattr(excerpts, "CHUNK", 0.37)
    np.testing.assert_allclose(track_pitch(speech, DEFAULTS).f0, whole.f0, rtol=1e-3)


@given(
    st.integers(0, 4000),
    st.sampled_from(["silence", "noise", "voice"]),
    st.sampled_from([WIDE, TELEPHONE]),
    st.sampled_from(["praat", "spectral"]),
    st.sampled_from([None, 30, 47.3, 400]),
    st.sampled_from([None, 401, 1000]),
)
def test_any_sound_gives_four_measures_that_are_present_together(length, kind, band, method, floor, ceiling):
    wave = {"silence": np.zeros(4000), "noise": np.random.default_rng(length).normal(size=4000)}
    samples = wave.get(kind, harmonics(450))[:length].astype(np.float32)
    speech = Speech(samples, band, np.array([[0, length / band.rate]]))
    track = track_pitch(
        speech, AcousticSettings(pitch_method=method, pitch_floor=floor, pitch_ceiling=ceiling)
    )
    for name in MEASURES:
        assert np.array_equal(np.isfinite(getattr(track, name)), np.isfinite(track.f0))
    assert len(track.f0) == len(track.time)
    assert not (track.f0 < (floor or 0)).any()
    assert not (track.f0 > track.ceiling).any()


def test_no_spans_give_an_unvoiced_track():
    track = track_pitch(replace(speech_of(harmonics(100)), spans=np.empty((0, 2))), DEFAULTS)
    assert len(track.time) == 60
    assert np.isnan(track.f0).all()


@pytest.mark.parametrize(
    "wrong",
    [
        {"pitch_floor": 300, "pitch_ceiling": 200},
        {"pitch_floor": 0},
        {"pitch_ceiling": float("nan")},
        {"formant_ceiling": 5.5},
        {"pitch_method": "yin"},
        {"floor": 75},
    ],
)
def test_impossible_settings_are_refused(wrong):
    with pytest.raises(ValidationError):
        AcousticSettings(**wrong)
