"""The decision on what is speech, and the measurements that follow it."""

import json
import shutil

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal

import voxlib
from benchmarks.conversations import read
from benchmarks.sounds import RATE, SOUNDS
from voxlib.recordings.audio.filters import band_pass
from voxlib.recordings.detection.activity import _SWITCH, _best_path, find_activity
from voxlib.recordings.detection.sound_kinds import Kind
from voxlib.recordings.model import TELEPHONE, WIDE, Recording, Speech
from voxlib.recordings.quality import measure_quality
from voxlib.recordings.reading import load
from voxlib.recordings.spans import covered, intersect, merge, subtract, total
from voxlib.recordings.textgrids.textgrid import write_tiers

AFRESH = voxlib.Runner(jobs=1, cache=None)


@pytest.fixture(scope="module")
def call(shared):
    return soundfile.read(shared / "speech/call/26-495.wav", dtype="float32")[0] / 4


@pytest.fixture(scope="module")
def faults(shared):
    return shared / "exhibits/faults"


def sound_for(call, kind):
    sound = band_pass(SOUNDS[kind](np.random.default_rng(7)).astype(np.float32), RATE, 300, 3400)
    return sound * (call.std() / sound.std())


@pytest.mark.parametrize("kind", SOUNDS)
def test_a_sound_within_a_call_changes_neither_its_speech_nor_its_noise(call, wav, kind):
    sound = sound_for(call, kind)
    plain = measure_quality(load(wav(call, RATE)))
    loaded = load(wav(np.concatenate([call[: 8 * RATE], sound, call[8 * RATE :]]), RATE))
    assert covered(loaded.speech.spans, 8.4, 7.6 + len(sound) / RATE) == 0
    mixed = measure_quality(loaded)
    assert mixed.net_speech == pytest.approx(plain.net_speech, abs=1.0)
    assert mixed.snr == pytest.approx(plain.snr, abs=1.0)


def test_what_is_left_out_is_named(call, wav):
    hiss = np.random.default_rng(0).normal(0, call.std() / 50, 4 * RATE)
    parts = [sound_for(call, "ringing")[: RATE // 2], call, hiss, sound_for(call, "music")]
    starts = np.cumsum([0, *map(len, parts)]) / RATE
    left_out = load(wav(np.concatenate(parts), RATE)).activity.left_out
    for kind, part in ((Kind.TONE, 0), (Kind.DEAD_LINE, 2), (Kind.MUSIC, 3)):
        assert covered(left_out[kind], starts[part], starts[part + 1]) > 0.7 * len(parts[part]) / RATE


def test_the_examiners_marks_overrule_the_detector(call, wav, tmp_path):
    recording = wav(np.concatenate([sound_for(call, "ring tone")[: 2 * RATE], call]), RATE)
    assert covered(load(recording).speech.spans, 0, 1.5) == 0
    marks = {"phones": [(0.2, 0.4, "ɑ")], "include": [(1.0, 1.4, "shouting")], "exclude": [(5, 6, "radio")]}
    write_tiers(marks, 2 + len(call) / RATE, tmp_path / "a.TextGrid")
    spoken = load(recording).speech.spoken
    assert covered(spoken, [0.2, 0.6, 1.0, 5.0], [0.4, 0.8, 1.4, 6.0]) == pytest.approx([0.2, 0, 0.4, 0])


@pytest.mark.parametrize("name", ["ringback_after_voice", "bang_before_quiet_voice"])
def test_ringing_and_a_bang_leave_the_pitch_as_it_is(faults, name):
    clean, spoilt = (
        voxlib.measure(faults / f"{n}.wav", runner=AFRESH).pitch["f0"] for n in ("control", name)
    )
    assert [spoilt.count(), spoilt.mean(), spoilt.std()] == pytest.approx(
        [296, clean.mean(), clean.std()], 0.02
    )


def test_a_bang_within_a_marked_vowel_and_an_offset_leave_the_other_vowels_as_they_are(faults, tmp_path):
    samples, rate = soundfile.read(faults / "control.wav")
    clean = voxlib.measure(faults / "control.wav", runner=AFRESH)
    first = round(clean.tokens["start"][0] * rate)
    samples = samples / 200 + 0.3
    samples[first : first + rate // 5] += np.random.default_rng(0).uniform(-0.6, 0.6, rate // 5)
    soundfile.write(tmp_path / "a.wav", samples, rate, "FLOAT")
    shutil.copy(faults / "control.TextGrid", tmp_path / "a.TextGrid")
    spoilt, columns = voxlib.measure(tmp_path / "a.wav", runner=AFRESH), ["f0", "f1", "f2", "f3"]
    np.testing.assert_allclose(spoilt.tokens[columns][1:], clean.tokens[columns][1:], rtol=0.01)


def test_a_quiet_tail_leaves_the_snr_as_it_is(cli, faults):
    outcome = cli("inspect", faults / "noisy.wav", faults / "noisy_quiet_tail.wav", "--json")
    for entry in json.loads(outcome.out):
        assert (entry["net_speech"], entry["snr"]) == (
            pytest.approx(4.7, abs=0.1),
            pytest.approx(18.5, abs=0.5),
        )


@pytest.mark.parametrize(
    "name", ["music-sugar_plum", "music-vibe_ace", "chainsaw-1-116765-A", "dog-bark-1-85362-A"]
)
def test_a_recording_without_a_voice_has_too_little_speech_to_weigh(shared, name):
    assert total(load(Recording(name, shared / f"exhibits/sounds/{name}.opus", channel=1)).speech.spoken) < 2


def test_in_a_hall_talk_is_kept_and_music_is_not(shared, wav):
    def used(name, response):
        heard = signal.oaconvolve(read(shared / f"{name}.opus")[: 20 * WIDE.rate], response)
        return load(wav(heard / np.abs(heard).max() / 2, WIDE.rate)).activity.used

    hall = np.random.default_rng(0).normal(size=24000) * 10 ** (-3 * np.linspace(0, 1, 24000))
    dry, echoing = (used("speech/studio/6829-68769", response) for response in (np.ones(1), hall))
    assert total(intersect(dry, echoing)) > 0.9 * total(dry)
    assert total(used("exhibits/sounds/music-vibe_ace", hall)) == 0


@given(st.lists(st.floats(0, 20), min_size=2, max_size=8), st.floats(0, 19))
def test_every_moment_is_either_used_or_left_out_for_one_reason(call, edges, vowel):
    spans = merge(np.sort(edges)[: len(edges) // 2 * 2])
    marked = np.array([[vowel, vowel + 0.1]])
    found = find_activity(Speech(call, TELEPHONE, spans), marked)
    parts = [found.used, *found.left_out.values()]
    np.testing.assert_array_equal(merge(np.vstack(parts)), spans)
    assert sum(map(total, parts)) == pytest.approx(total(spans))
    assert not len(subtract(found.spoken, found.used))
    assert not len(subtract(intersect(marked, spans), found.spoken))


@given(st.lists(st.sampled_from([-6.0, -1.0, 0.0, 2.0, 6.0]), min_size=1, max_size=7))
def test_the_best_path_is_the_best_of_all(blocks):
    def merit(path):
        return path @ evidence - _SWITCH * np.count_nonzero(np.diff(path))

    evidence = np.repeat(blocks, 10)
    paths = ([bool(number >> at & 1) for at in range(len(blocks))] for number in range(2 ** len(blocks)))
    assert merit(_best_path(evidence, np.full(len(evidence), _SWITCH))) == max(
        merit(np.repeat(path, 10)) for path in paths
    )
