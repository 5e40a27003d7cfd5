"""The search for a sound that two recordings share, against the times at which it was added."""

import io
import itertools

import numpy as np
import pytest
import soundfile

from benchmarks.sounds import RATE, SOUNDS
from voxlib.recordings.audio.filters import band_pass
from voxlib.recordings.detection.landmarks import _equal_landmarks
from voxlib.recordings.detection.shared_sounds import shared_sounds
from voxlib.recordings.detection.sound_prints import sound_print
from voxlib.recordings.model import TELEPHONE, Recording, Speech
from voxlib.recordings.reading import load
from voxlib.recordings.spans import contains, merge, subtract, total


@pytest.fixture(scope="module")
def calls(shared):
    paths = (shared / f"speech/call/{name}.wav" for name in ("26-495", "32-21631"))
    return [samples / samples.std() for samples, _ in map(soundfile.read, paths)]


def printed(samples, offset=0.0, searched=None):
    whole = merge([(offset, offset + len(samples) / RATE)])
    speech = Speech(samples.astype(np.float32), TELEPHONE.unfiltered, whole, offset)
    return sound_print(speech, whole if searched is None else merge(searched))


def sound_of(kind):
    sound = band_pass(SOUNDS[kind](np.random.default_rng(3)).astype(np.float32), RATE, 300, 3400)
    return sound / sound.std()


def over(call, sound, *starts):
    return call + sum(np.pad(sound, (round(at * RATE), len(call)))[: len(call)] for at in starts)


def found_share(spans, sound, start):
    """The share of the sound's energy that lies within the spans."""
    return (sound**2)[contains(spans, start + np.arange(len(sound)) / RATE)].sum() / (sound**2).sum()


@pytest.mark.parametrize("kind", ["ringing", "ring tone", "music", "bangs", "dogs", "chainsaws"])
def test_a_sound_is_found_at_its_own_time_level_and_polarity_in_each_recording(calls, kind):
    sound = sound_of(kind)
    first, second = over(calls[0], sound, 3.0), over(calls[1], -0.7 * sound, 8.4321)
    found = shared_sounds(printed(first), printed(second / 100, offset=60.0))
    for spans, start in zip(found, (3.0, 68.4321), strict=True):
        assert found_share(spans, sound, start) > 0.85
        assert total(subtract(spans, merge([(start - 0.2, start + len(sound) / RATE + 0.2)]))) < 0.5


def test_a_sound_is_found_through_a_codec_and_each_time_that_it_is_repeated(calls):
    sound, coded = sound_of("music")[: 2 * RATE], io.BytesIO()
    soundfile.write(coded, over(calls[1], sound, 2.0, 14.0) / 20, RATE, "GSM610", format="WAV")
    second = soundfile.read(io.BytesIO(coded.getvalue()))[0]
    _, spans = shared_sounds(printed(over(calls[0], sound, 5.0)), printed(second))
    assert min(found_share(spans, sound, 2.0), found_share(spans, sound, 14.0)) > 0.85


def test_faint_music_is_found_and_faint_babble_is_not(calls):
    babble = sum(np.roll(call[: 15 * RATE][::-1], 9000 * shift) for call in calls for shift in range(3))
    for sound, expected in (
        (np.resize(sound_of("music"), len(babble)), True),
        (babble / babble.std(), False),
    ):
        found = shared_sounds(
            printed(over(calls[0], sound / 6, 1.0)), printed(over(calls[1], sound / 6, 3.3))
        )
        assert (total(found[0]) > 3) == expected


def test_a_sound_that_only_one_side_holds_within_its_chosen_part_is_not_shared(calls):
    sound = sound_of("music")
    first, second = (over(call, sound, 10.0) for call in calls)
    for other in (printed(calls[1]), printed(second, searched=[(0.0, 9.9)])):
        assert not any(map(len, shared_sounds(printed(first), other)))


def test_two_sessions_of_one_voice_and_spontaneous_vowels_share_nothing(shared):
    paths = [shared / f"speech/studio/26-{session}.opus" for session in (495, 496)]
    paths += [shared / f"exhibits/spontaneous/{name}.opus" for name in ("F08", "F12", "F38")]
    speeches = (load(Recording(path.name, path), marks=False).speech for path in paths)
    prints = [sound_print(speech, speech.spans) for speech in speeches]
    assert not any(len(spans) for pair in itertools.combinations(prints, 2) for spans in shared_sounds(*pair))


@pytest.mark.parametrize("length", [0, 100, RATE])
def test_silence_shares_nothing(calls, length):
    silence = printed(np.zeros(length))
    for pair in ((silence, silence), (silence, printed(calls[0])), (printed(calls[0]), silence)):
        assert not any(map(len, shared_sounds(*pair)))


def test_the_matches_of_long_recordings_do_not_outgrow_their_landmarks():
    keys = np.r_[np.zeros(5000), 1, 2, 3]
    landmarks = np.array([keys, np.arange(len(keys))], np.int32)
    ours, theirs = _equal_landmarks(landmarks, landmarks)
    assert ours.tolist() == theirs.tolist() == [5000, 5001, 5002]
