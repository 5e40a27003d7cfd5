"""Drafts of turns, on a conversation that is cut together from a man's and a woman's real speech."""

import shutil

import numpy as np
import pandas as pd
import pytest
import soundfile

import voxlib
from benchmarks.dialogues import make_dialogue
from voxlib.annotation.alignment import Alignment
from voxlib.annotation.transcript_turns import from_transcript
from voxlib.annotation.turns import lettered, write_turns
from voxlib.casework.speaking_rate import speaking_rate
from voxlib.recordings.detection.activity import Activity
from voxlib.recordings.model import Recording
from voxlib.recordings.spans import contains, intersect, merge, total
from voxlib.recordings.textgrids.marks import read_marks
from voxlib.recordings.textgrids.textgrid import read_textgrid, write_tiers


class Call:
    def __init__(self, audio, dialogue):
        self.audio, self.dialogue = audio, dialogue
        self.grid, self.second = audio.with_suffix(".TextGrid"), audio.with_suffix(".draft.TextGrid")
        self.seconds = max(spans[-1, 1] for spans in dialogue.audio.values())

    def transcribe(self):
        self.audio.with_suffix(".txt").write_text(self.dialogue.transcript, encoding="utf-8")

    def true_turns(self, caller, officer):
        spans = zip((caller, officer), self.dialogue.audio.values(), strict=True)
        return sorted((start, end, name) for name, rows in spans for start, end in rows.tolist())

    def marks(self, turn, grid=None):
        return read_marks(Recording("", self.audio, grid, turn=turn))

    def shares(self, turn, name, grid=None):
        """How much of the turn's time is that person's, and how much of that person's talk it holds."""
        spans, words = self.marks(turn, grid).spans, self.dialogue.words[name]
        return total(intersect(spans, self.dialogue.audio[name])) / total(spans), total(
            intersect(spans, words)
        ) / total(words)


@pytest.fixture(scope="module")
def conversation(shared, tmp_path_factory):
    pair = [
        Recording("", shared / "speech/studio" / f"{name}.opus") for name in ("1272-128104", "121-121726")
    ]
    audio = tmp_path_factory.mktemp("conversation") / "call.wav"
    return audio, make_dialogue(pair, audio, 18, seed=4)


@pytest.fixture
def call(conversation, tmp_path):
    return Call(tmp_path / shutil.copy(conversation[0], tmp_path), conversation[1])


def rows_of(path, tier):
    return [(x.start_time, x.end_time, x.text) for x in read_textgrid(path).get_tier_by_name(tier)]


def test_one_command_leads_to_one_speakers_vowels(cli, call, shared, tmp_path):
    outcome = cli("segment", call.audio, "--speakers", 2, "--model", shared / "models/campplus.onnx")
    assert outcome.status == 0 and "turns by the speaker network (A " in outcome.out
    assert "speaker network" in call.marks("A").made_by
    for turn, name in (("A", "CALLER"), ("B", "OFFICER")):
        pure, found = call.shares(turn, name)
        assert pure > 0.85 and found > 0.5
    assert cli("measure", call.audio, "--turn", "A", "--out", tmp_path / "out", "--jobs", 1).status == 0
    tokens = pd.read_csv(tmp_path / "out/tokens.csv").query("excluded.isna()")
    assert len(tokens) > 10 and contains(call.dialogue.audio["CALLER"], tokens["start"]).mean() > 0.85
    assert "never replaces" in cli("segment", call.audio, "--speakers", "auto").err


def test_ringing_is_in_no_turn_and_has_no_vowels_unless_she_includes_it(call, tmp_path):
    samples, rate = soundfile.read(call.audio)
    time = np.arange(3 * rate) / rate
    ringing = 0.1 * (np.sin(2 * np.pi * 440 * time) + np.sin(2 * np.pi * 480 * time)) * (time < 2)
    soundfile.write(call.audio, np.r_[ringing, samples], rate)
    (draft,) = voxlib.segment(call.audio, speakers=2, out=tmp_path / "a")
    assert min(rows_of(draft.textgrid, tier)[0][0] for tier in ("turns", "words", "phones")) > 2.5
    write_tiers({"include": [(0.5, 1.5, "humming")]}, call.seconds + 3, call.grid)
    (draft,) = voxlib.segment(call.audio)
    assert rows_of(draft.textgrid, "words")[0] == (0.5, 1.5, "speech")


def test_turns_are_added_to_her_own_vowels(cli, call):
    hers = {"phones": [(1, 1.1, "a"), (9, 9.1, "i")], "exclude": [(4, 5, "cough")]}
    write_tiers(hers, call.seconds, call.grid)
    before = call.grid.read_bytes()
    outcome = cli("segment", call.audio, "--speakers", 2)
    assert "turns by cepstra" in outcome.out and "is unchanged" in outcome.out
    assert call.grid.read_bytes() == before
    assert {name: rows_of(call.second, name) for name in hers} == hers
    turns = rows_of(call.second, "turns")
    assert turns[0][2] == "A" and {row[2] for row in turns} == {"A", "B"}
    assert not [row for row in turns if row[0] < 5 and row[1] > 4]


def test_a_transcripts_names_become_the_turns(call):
    call.transcribe()
    (draft,) = voxlib.segment(call.audio)
    assert draft.speakers == ("CALLER", "OFFICER")
    assert not {"CALLER", "OFFICER"} & {row[2] for row in rows_of(call.grid, "words")}
    for name in draft.speakers:
        pure, found = call.shares(name, name)
        assert pure > 0.97 and found > 0.85


def test_a_name_of_the_transcript_can_be_chosen(cli, call):
    call.transcribe()
    assert "it has CALLER, OFFICER" in cli("segment", call.audio, "--turn", "police").err
    assert cli("segment", call.audio, "--turn", "officer").status == 0
    assert call.marks("OFFICER").words and not call.marks("CALLER").words
    assert min(call.shares("OFFICER", "OFFICER")) > 0.85


def test_her_corrected_turns_get_words_and_are_checked_against_the_transcript(cli, call):
    turns = call.true_turns("suspect", "police")
    start, end, _ = min(
        (row for row in turns if row[2] == "police"), key=lambda row: abs(row[1] - row[0] - 1)
    )
    turns[turns.index((start, end, "police"))] = (start, end, "suspect")
    write_tiers({"turns": turns, "words": [], "phones": []}, call.seconds, call.grid)
    before = call.grid.read_bytes()
    call.transcribe()
    assert cli("segment", call.audio).status == 0
    assert call.grid.read_bytes() == before and rows_of(call.second, "turns") == turns
    assert len(call.marks("suspect", call.second).vowels) > 15
    (note,) = [row for row in rows_of(call.second, "draft comments") if row[2] == "OFFICER in the transcript"]
    assert start - 0.1 < note[0] < note[1] < end + 0.1
    assert "never replaces" in cli("segment", call.audio).err


def test_a_drafts_letters_take_the_transcripts_names(call):
    write_turns(list(call.dialogue.audio.values())[::-1], call.seconds, "cepstra", call.grid)
    assert rows_of(call.grid, "turns") == call.true_turns("A", "B")
    call.transcribe()
    voxlib.segment(call.audio)
    assert rows_of(call.second, "turns") == call.true_turns("CALLER", "OFFICER")
    assert "turns by cepstra; a transcript aligned" in call.marks("CALLER", call.second).made_by


def test_a_draft_of_the_turns_keeps_the_marks_of_the_recordings_grid(tmp_path):
    hers = {"turns": [], "phones": [(1, 1.1, "a"), (6, 6.1, "i")], "exclude": [(2, 3, "cough")]}
    write_tiers(hers, 10, marked := tmp_path / "a.TextGrid")
    write_turns(
        [merge([(5, 9)]), merge([(0, 4)])], 10, "network", draft := tmp_path / "b.TextGrid", marked=marked
    )
    marks = read_marks(Recording("", tmp_path / "a.wav", draft, turn="A"), 10)
    assert marks.spans.tolist() == [[0, 2], [3, 4]] and [vowel.label for vowel in marks.vowels] == ["a"]
    assert marks.machine_made


def test_a_turn_takes_in_its_pauses_and_no_doubtful_speech():
    spoken = merge([(0, 1), (1.5, 4), (5, 6), (7, 8)])
    activity = Activity(spoken, spoken, merge([(1, 1.5), (4, 5), (6, 7)]), {})
    turns = lettered([merge([(5, 6)]), merge([(0, 1), (1.5, 2), (3, 4), (7, 8)])], activity)
    assert (turns["A"].tolist(), turns["B"].tolist()) == ([[0, 2], [3, 4], [7, 8]], [[5, 6]])


def test_doubtful_words_and_untranscribed_speech_are_in_no_turn():
    words = [(0, 1, "a"), (1.5, 2, "b"), (2.8, 3, "c"), (3, 4, "d"), (4, 5, "e"), (7, 8, "f"), (8, 9, "g")]
    heard = [True, True, True, False, True, True, True]
    marks = Alignment(words, places=list(range(7)), heard=heard, other=[(2.1, 2.6)])
    turns = from_transcript(marks, ["Q", "Q", "Q", "Q", "A", "A", ""])
    assert {name: spans.tolist() for name, spans in turns.items()} == {
        "Q": [[0, 2], [2.8, 3]],
        "A": [[4, 5], [7, 8]],
    }
    assert from_transcript(marks, list("QQQQAAQ"))["A"].tolist() == [[4, 5], [7, 7.95]]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--speakers", "two"], "number from 1 to 26, or auto"),
        (["--speakers", "0"], "number from 1 to 26, or auto"),
        (["--model", "x.onnx"], "Add --speakers"),
        (["--speakers", "2", "--model", "absent.onnx"], "absent.onnx"),
        (["--speakers", "2", "--turn", "C"], "would have A, B"),
    ],
)
def test_options_that_do_not_fit(cli, call, options, cause):
    outcome = cli("segment", call.audio, *options)
    assert outcome.status == 2 and cause in outcome.err and not call.grid.exists()


def test_a_draft_without_a_transcript_gives_no_speaking_rate(clip):
    voxlib.segment(clip.audio)
    marks = read_marks(Recording("", clip.audio))
    spoken = np.array([row[:2] for row in rows_of(clip.grid, "words")])
    assert np.isnan(list(speaking_rate(marks, spoken).values())).all()


@pytest.mark.parametrize(
    ("words", "rate"),
    [
        ([(0, 1, "one"), (1, 1.5, "speech"), *((at, at + 1, "word") for at in range(2, 10))], 60),
        ([(0, 4, "one two three"), (4, 10, "four five")], 30),
        ([(0, 1, "one"), (1, 2, "two"), (2, 2.8, "speech"), (3, 10, "speech")], np.nan),
    ],
)
def test_words_are_counted_and_a_drafts_stretches_are_not(tmp_path, words, rate):
    write_tiers({"words": words}, 10, path := tmp_path / "a.TextGrid")
    measured = speaking_rate(read_marks(Recording("", path, path)), np.array([[0, 1.5], [2, 10]]))
    assert measured["Words a minute, with pauses"] == pytest.approx(rate, nan_ok=True)
