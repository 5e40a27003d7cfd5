from dataclasses import replace

import numpy as np
import pytest
from scipy import signal

from tests.acoustics.itakura import distances
from voxlib.acoustics.analysis import Analysis
from voxlib.acoustics.stationary import stationary_segments
from voxlib.recordings.model import TELEPHONE, WIDE, Speech

A, I = (700, 1200, 2500), (400, 2200, 2900)  # noqa: E741


def vowel(formants, f0=125, seconds=0.5, band=WIDE):
    wave = np.zeros(round(seconds * band.rate))
    wave[:: round(band.rate / f0)] = 1
    wave = signal.lfilter([1], [1, -0.9], wave - wave.mean())
    for formant in formants:
        pole = np.exp((-np.pi * 90 + 2j * np.pi * formant) / band.rate)
        wave = signal.lfilter([1], np.poly([pole, pole.conjugate()]).real, wave)
    return wave / wave.std()


def analysis_of(*waves, band=WIDE):
    samples = np.concatenate(waves).astype(np.float32)
    return Analysis(Speech(samples, band, np.array([[0, len(samples) / band.rate]])))


def test_segments_cover_steady_voicing_and_stop_where_it_changes():
    hiss = np.random.default_rng(0).normal(size=8000)
    segments = analysis_of(vowel(A, seconds=0.45), vowel(I, seconds=0.55), hiss).segments
    starts, ends = segments.time - segments.duration / 2, segments.time + segments.duration / 2
    assert 0.85 < segments.duration.sum() < 1
    assert ends.max() < 1.02
    assert (starts[1:] >= ends[:-1] - 1e-9).all()
    assert not ((starts < 0.43) & (ends > 0.47)).any()


def test_the_tract_model_peaks_at_the_formants():
    segments = analysis_of(vowel(A, band=TELEPHONE), band=TELEPHONE).segments
    envelope = -np.abs(np.fft.rfft(segments.tract_lpc[2], 2048))
    peaks, _ = signal.find_peaks(envelope)
    strongest = np.sort(peaks[np.argsort(-envelope[peaks])[:3]])
    assert 300 + 3100 * strongest / 1024 == pytest.approx(A, rel=0.05)


def test_tract_follows_the_vowel_and_excitation_the_pitch():
    base = analysis_of(vowel(A)).segments
    other_vowel = [np.median(d) for d in distances(base, analysis_of(vowel(I)).segments)]
    other_pitch = [np.median(d) for d in distances(base, analysis_of(vowel(A, f0=200)).segments)]
    assert other_vowel[0] > 5 * other_pitch[0]
    assert other_pitch[1] > 2 * other_vowel[1]


def test_distances_are_symmetric_and_zero_from_a_segment_to_itself():
    segments = analysis_of(vowel(A), vowel(I, f0=200)).segments
    for whole, part in zip(distances(segments, segments), distances(segments[:3], segments), strict=True):
        assert whole == pytest.approx(whole.T)
        assert whole.diagonal() == pytest.approx(0, abs=1e-9)
        assert part == pytest.approx(whole[:3], abs=1e-9)


def test_nothing_outside_the_telephone_band_drives_its_models():
    clean = analysis_of(vowel(A, band=TELEPHONE), band=TELEPHONE)
    time = np.arange(len(clean.speech.samples)) / TELEPHONE.rate
    tones = (np.sin(2 * np.pi * 100 * time) + np.sin(2 * np.pi * 3800 * time)).astype(np.float32)
    disturbed = stationary_segments(replace(clean.speech, samples=clean.speech.samples + tones), clean.pitch)
    for matrix in distances(clean.segments, disturbed):
        assert matrix.diagonal().max() < 0.001


def test_neither_gain_nor_what_lies_outside_the_spans_changes_a_segment():
    def segments(gain, intruder):
        speech = analysis_of(gain * vowel(A), intruder, gain * vowel(I)).speech
        return Analysis(replace(speech, spans=np.array([[0, 0.5], [1, 1.5]]))).segments

    first, second = segments(1, np.zeros(8000)), segments(1 / 4096, vowel(I, f0=250))
    assert len(first) >= 8
    for name, values in vars(first).items():
        np.testing.assert_allclose(getattr(second, name), values, atol=1e-6)


def test_silence_has_no_segments():
    none = analysis_of(np.zeros(8000)).segments
    some = analysis_of(vowel(A)).segments
    assert none.tract_lpc.shape == (0, WIDE.lpc_order + 1)
    assert distances(none, some)[0].shape == (0, len(some))
