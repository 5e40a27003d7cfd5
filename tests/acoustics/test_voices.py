from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.conversations import RATE, Conversation, converse, read
from benchmarks.voices import confusion, heard
from voxlib.acoustics.embedding import WindowEmbedder, embed
from voxlib.acoustics.network import Network
from voxlib.acoustics.voice_groups import Windows, group_windows
from voxlib.acoustics.voice_turns import _posteriors
from voxlib.acoustics.voices import _CEPSTRA, _NETWORK, tell_voices
from voxlib.recordings.model import WIDE, Speech
from voxlib.recordings.spans import contains, intersect, merge, subtract, total


@pytest.fixture(scope="module", params=["cepstra", "network"])
def network(request, shared):
    return Network(shared / "models" / "campplus.onnx", "") if request.param == "network" else None


@pytest.fixture(scope="module")
def men(shared):
    """The first recording of each of the first three men in the manifest."""
    rows = [line.split(",") for line in (shared / "speech" / "male.csv").read_text("utf-8").splitlines()]
    files = {row[1]: row[0] for row in reversed(rows) if row[3] == "studio"}
    return [read(shared / "speech" / name) for name in list(files.values())[:-4:-1]]


@pytest.fixture(scope="module")
def dialogue(men):
    return converse(men[:2], [0.62, 0.38], 40, "room", np.random.default_rng(0))


def test_two_men_in_a_room_are_told_apart(dialogue, network):
    speech = heard(dialogue)
    voices = tell_voices(speech, network=network)
    assert (voices.count, voices.method) == (2, "network" if network else "cepstra")
    wrong, labelled, talk = confusion(voices.turns, dialogue.turns)
    assert wrong / labelled < 0.04
    assert labelled / talk > 0.7
    first, second = voices.turns
    assert total(first) > total(second)
    assert total(intersect(first, second)) == total(intersect(first, voices.stray)) == 0
    assert total(subtract(merge(np.vstack(voices.turns)), speech.spans)) == 0


def test_one_man_is_one_voice(men, network):
    speech = heard(Conversation(men[0], ()))
    voices = tell_voices(speech, network=network)
    assert (voices.count, len(voices.stray)) == (1, 0)
    np.testing.assert_array_equal(voices.turns[0], speech.spoken)


def test_three_voices_are_counted(men, shared):
    talk = converse(men, [0.4, 0.3, 0.3], 50, None, np.random.default_rng(1))
    voices = tell_voices(heard(talk), network=Network(shared / "models" / "campplus.onnx", ""))
    wrong, labelled, _ = confusion(voices.turns, talk.turns)
    assert voices.count == 3
    assert wrong / labelled < 0.04


def test_a_few_seconds_of_another_man_are_pointed_out(men, network):
    own, other = (x / x.std() / 20 for x in men[:2])
    samples = np.concatenate([own[: 12 * RATE], other[RATE : 4 * RATE], own[12 * RATE :]])
    voices = tell_voices(heard(Conversation(samples, ())), network=network)
    assert total(intersect(voices.stray, np.array([[12.0, 15.0]]))) > max(1, 0.8 * total(voices.stray))
    assert total(intersect(voices.stray, voices.turns[0])) == 0


def test_gain_and_offset_change_nothing(dialogue, network):
    speech = heard(Conversation(dialogue.samples[: 12 * RATE], ()))
    moved = Speech(speech.samples / 1024, WIDE, speech.spans + 100, 100.0, pauses=speech.pauses + 100)
    here, there = (tell_voices(one, speakers=2, network=network) for one in (speech, moved))
    assert here.count == there.count == 2
    for first, second in zip(here.turns, there.turns, strict=True):
        assert total(intersect(first + 100, second)) > 0.97 * max(total(first), total(second))


def test_nothing_outside_the_spans_is_heard(dialogue):
    speech = heard(dialogue)
    speech = replace(speech, spans=subtract(intersect(speech.spans, dialogue.turns[0]), dialogue.turns[1]))
    near = merge(speech.spans + np.array([-1, 1]) / RATE)
    inside = contains(near, np.arange(len(speech.samples)) / RATE)
    voices = tell_voices(speech)
    assert voices.count == 1
    again = tell_voices(replace(speech, samples=np.where(inside, speech.samples, np.float32("nan"))))
    np.testing.assert_array_equal(again.turns[0], voices.turns[0])


@pytest.mark.parametrize("speakers", [1, 2, 5])
def test_a_given_number_is_kept(men, speakers):
    assert tell_voices(heard(Conversation(men[2], ())), speakers=speakers).count == speakers


def test_windows_are_embedded_as_whole_recordings_are(men, shared):
    model, span = shared / "models" / "campplus.onnx", np.array([[1.0, 5.0]])
    speech = Speech(men[0], WIDE, span)
    embedder = WindowEmbedder(speech, np.arange(102, 499) / 100, model, model_sha256="")
    assert embedder(np.array([0]), np.array([397]))[0] @ embed(speech, span, model, model_sha256="") > 0.98


@pytest.mark.parametrize("seconds", [0, 0.01, 1, 2.1, 3, 7])
@pytest.mark.parametrize("sound", ["silence", "tone", "noise"])
def test_little_or_odd_sound_is_at_most_one_voice(seconds, sound):
    times = np.arange(round(seconds * RATE)) / RATE
    noise = np.random.default_rng(0).normal(size=len(times))
    samples = {"silence": 0 * times, "tone": np.sin(2 * np.pi * 200 * times), "noise": noise}[sound]
    speech = Speech(samples.astype(np.float32), WIDE, merge([0, seconds]))
    assert tell_voices(speech).count == (seconds > 0)
    assert (seconds > 0) <= tell_voices(speech, speakers=3).count <= 3


def scattered(labels, random):
    """Windows of 1.5 s around a random centre for each label, about as alike as embeddings are."""
    vectors = random.normal(size=(labels.max() + 1, 192))[labels] + random.normal(size=(len(labels), 192))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return Windows(vectors, np.ones(len(labels)), np.full(len(labels), 1.5), np.full(len(labels), np.nan))


@given(st.integers(1, 4), st.integers(12, 150), st.integers(0, 2**16))
def test_known_groups_are_found(count, each, seed):
    random = np.random.default_rng(seed)
    truth = random.permutation(np.arange(count).repeat(each))
    found = group_windows(scattered(truth, random), _NETWORK, None)
    assert len(set(zip(truth, found, strict=True))) == len(set(found)) == count


def test_a_minute_of_another_voice_in_an_hour_is_found():
    truth = (np.arange(2400) % 60 == 0).astype(int)
    found = group_windows(scattered(truth, np.random.default_rng(0)), _NETWORK, None)
    assert len(set(zip(truth, found, strict=True))) == len(set(found)) == 2


def two_groups(second, distance):
    """Windows of 1.5 s whose two centres are a squared `distance` apart, with the scatter of cepstra."""
    vectors = np.random.default_rng(0).normal(scale=0.015, size=(len(second), 40))
    vectors[second, 0] += np.sqrt(distance)
    return Windows(vectors, np.ones(len(second)), np.full(len(second), 1.5), np.full(len(second), np.nan))


@pytest.mark.parametrize(("windows", "count"), [(25, 1), (200, 2)])
def test_a_small_share_counts_once_there_are_minutes_of_talk(windows, count):
    second = np.arange(windows) % 8 == 3
    found = group_windows(two_groups(second, 1.6 * _CEPSTRA.distance), _CEPSTRA, None)
    np.testing.assert_array_equal(found != found[0], second & (count == 2))


@pytest.mark.parametrize(("turn", "count"), [(20, 2), (1200, 1)])
def test_long_turns_in_an_hour_are_voices_but_one_slight_change_is_not(turn, count):
    second = np.arange(2400) // turn % 2 == 1
    assert group_windows(two_groups(second, 1.6 * _CEPSTRA.distance), _CEPSTRA, None).max() + 1 == count


@pytest.mark.parametrize(("octaves", "count"), [(0.0, 1), (0.4, 2)])
def test_one_change_at_the_same_pitch_is_a_person_who_moved(octaves, count):
    second = np.arange(60) >= 30
    windows = replace(two_groups(second, 3.6 * _CEPSTRA.distance), pitch=7.6 + octaves * second)
    assert group_windows(windows, _CEPSTRA, None).max() + 1 == count


@pytest.mark.parametrize(("scatter", "count"), [(0.02, 2), (0.004, 1)])
def test_windows_that_scatter_much_need_centres_further_apart(scatter, count):
    windows = two_groups(np.arange(60) % 2 == 1, 1.6 * _CEPSTRA.distance)
    assert group_windows(windows, replace(_CEPSTRA, scatter=scatter), None).max() + 1 == count


def test_posteriors_agree_with_the_sum_over_all_paths():
    random = np.random.default_rng(0)
    evidence, change = random.normal(size=(5, 3)), random.uniform(0, 0.5, 5)
    expected = np.zeros((5, 3))
    for path in map(np.array, np.ndindex(*[3] * 5)):
        steps = np.where(np.diff(path), change[1:] / 2, 1 - change[1:])
        expected[np.arange(5), path] += np.exp(evidence[np.arange(5), path].sum()) * steps.prod()
    np.testing.assert_allclose(_posteriors(evidence, change), expected / expected[0].sum(), rtol=1e-8)


@pytest.mark.parametrize("woman", ["32-21631", "121-121726", "700-122866"])
def test_a_man_and_a_woman_in_clean_speech_need_no_network(men, shared, woman):
    voices = (men[0], read(shared / "speech" / "studio" / f"{woman}.opus"))
    turns = [x[at * RATE : (at + 5) * RATE] / x.std() for at in (0, 5, 10) for x in voices]
    assert tell_voices(heard(Conversation(np.concatenate(turns), ()))).count == 2
