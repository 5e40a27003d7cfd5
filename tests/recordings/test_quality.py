from dataclasses import replace

import numpy as np
import pytest
import soundfile

from voxlib.recordings.audio.filters import resample
from voxlib.recordings.detection.activity import find_activity
from voxlib.recordings.fingerprint import find_copies, fingerprint
from voxlib.recordings.model import TELEPHONE, WIDE, Recording, Speech
from voxlib.recordings.quality import measure_quality
from voxlib.recordings.reading import in_band, load
from voxlib.recordings.spans import covered, merge, subtract, total

TIME = np.arange(160000) / 16000
WHITE = np.random.default_rng(0).standard_normal(640000).astype(np.float32)


def find_speech(speech):
    return find_activity(speech, merge([])).spoken


def music():
    random, notes = np.random.default_rng(0), []
    for length in random.choice([4000, 8000, 12000], 24):
        time = TIME[:length]
        pitches = 220 * 2 ** (random.integers(0, 20, 2) / 12)
        notes.append(
            sum(np.sin(2 * np.pi * k * f * time) / k for f in pitches for k in range(1, 9))
            * np.exp(-3 * time)
        )
    return np.concatenate(notes)[:160000]


NOT_SPEECH = {
    "silence": 0 * TIME,
    "white noise": WHITE[:160000],
    "rumble": np.cumsum(WHITE[:160000]),
    "noise after silence": WHITE[:160000] * (TIME > 3),
    "hum": sum(np.sin(2 * np.pi * 50 * k * TIME) / k for k in range(1, 30)),
    "tone": np.sin(2 * np.pi * 1000 * TIME),
    "ringing": (np.sin(2 * np.pi * 440 * TIME) + np.sin(2 * np.pi * 480 * TIME)) * (TIME % 3 < 1),
    "music": music(),
}


@pytest.mark.parametrize("name", NOT_SPEECH)
@pytest.mark.parametrize("hiss", [0, 0.001])
def test_next_to_nothing_is_found_where_nobody_speaks(name, hiss):
    samples = (NOT_SPEECH[name] + hiss * WHITE[-160000:]).astype(np.float32)
    assert total(find_speech(Speech(samples, WIDE, np.array([[0.0, 10.0]])))) < 0.3


def test_speech_is_found_where_the_words_are(shared, studio):
    found = studio.spoken
    words = load(Recording("", shared / "speech/studio/26-495.opus")).marks.words
    starts, ends = np.array([(word.start, word.end) for word in words]).T
    assert covered(found, starts, ends).sum() > 0.9 * (ends - starts).sum() > 0.8 * total(found)
    quieter = replace(studio, samples=studio.samples / 777)
    np.testing.assert_array_equal(find_speech(quieter), find_speech(studio))


def test_speech_is_found_only_inside_the_spans(studio):
    spans = np.array([[1.0, 1.01], [3.3, 9.1], [20.0, 22.0]])
    found = find_speech(replace(studio, spans=spans))
    assert total(found) > 5 and total(subtract(found, spans)) == 0
    assert find_speech(replace(studio, spans=spans[:0])).shape == (0, 2)


def test_net_speech_is_alike_on_the_telephone_and_in_babble(studio):
    babble = sum(np.roll(studio.samples[::-1], 91000 * voice) for voice in range(6))
    noisy = replace(studio, samples=studio.samples + babble * (studio.samples.std() / babble.std() / 10**0.5))
    for other in (in_band(studio, TELEPHONE), noisy):
        assert total(find_speech(other)) == pytest.approx(total(find_speech(studio)), rel=0.12)


@pytest.mark.parametrize(("snr", "warning"), [(5, "50 to 120 s"), (10, "50 to 120 s"), (20, None)])
def test_snr_and_the_speech_that_it_calls_for(wav, studio, snr, warning):
    level = np.concatenate([studio.between(*span) for span in studio.spoken]).std()
    quality = measure_quality(load(wav(studio.samples + WHITE * level / 10 ** (snr / 20))))
    assert quality.snr == pytest.approx(snr, abs=1.5)
    assert quality.band == WIDE
    assert warning in quality.warnings[-1] if warning else not quality.warnings


@pytest.mark.parametrize("raised", ["well", "with hiss", "by interpolation", "by repeating"])
def test_a_call_saved_at_a_high_rate_is_still_a_call(shared, wav, raised):
    call = soundfile.read(shared / "speech/call/26-495.wav", dtype="float32", frames=80000)[0] / 2
    samples = {
        "well": resample(call, 8000, 48000),
        "with hiss": resample(call, 8000, 48000) + WHITE[:480000] * call.std() / 30,
        "by interpolation": np.interp(np.arange(480000) / 6, np.arange(80000), call),
        "by repeating": call.repeat(6),
    }[raised]
    quality = measure_quality(load(wav(samples, 48000)))
    assert quality.band == TELEPHONE and 3250 <= quality.bandwidth <= 4250


def test_a_steady_voice_with_a_falling_spectrum_is_wide(wav):
    voice = sum(np.sin(2 * np.pi * 120 * k * TIME[:32000]) / k**2 for k in range(1, 65))
    assert measure_quality(load(wav(voice / 2, subtype="FLOAT"))).band == WIDE


def test_copies_are_found_and_other_recordings_are_not(shared, wav, studio):
    narrow = in_band(studio, TELEPHONE).samples
    others = [
        wav(0.1 * narrow[100061:132061], 8000, "trimmed.wav", "GSM610"),
        Recording("", shared / "speech/studio/26-496.opus"),
        wav(studio.samples, name="copy.mp3"),
        Recording("", shared / "speech/call/26-495.wav"),
        wav(np.zeros(16000), name="silence.wav"),
    ]
    prints = [fingerprint(load(recording).speech) for recording in others]
    assert find_copies(fingerprint(studio), prints) == [0, 2]
    assert find_copies(prints[0], [fingerprint(studio)]) == [0]
    assert find_copies(prints[4], prints) == []


def test_two_speakers_turns_in_one_file_are_not_copies(studio):
    turns = np.arange(0.0, 40.0, 2.5)[:, None] + [0, 2.5]
    first, second = (fingerprint(replace(studio, spans=turns[start::2])) for start in (0, 1))
    assert find_copies(first, [second, fingerprint(studio)]) == [1]


def test_one_second_of_speech_matches_itself(shared):
    speech = load(Recording("", shared / "ipa/ell-005-001.wav")).speech
    assert find_copies(fingerprint(speech), [fingerprint(speech)]) == [0]
