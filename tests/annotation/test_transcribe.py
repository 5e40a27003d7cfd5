import re
import sys
from difflib import SequenceMatcher
from importlib.util import find_spec

import pytest
import tgt

from tests.conftest import require
from voxlib.annotation.transcript import read_transcript
from voxlib.recordings.model import Recording
from voxlib.recordings.textgrids.marks import read_marks
from voxlib.recordings.textgrids.textgrid import write_textgrid

TINY = "openai/whisper-tiny"


@pytest.fixture
def whisper():
    require(find_spec("torch") and find_spec("transformers"), "the extra `whisper`")


def agreement(path, words):
    heard = [word.lower() for word in read_transcript(path).words]
    return SequenceMatcher(None, heard, [word.text for word in words], autojunk=False).ratio()


def test_real_speech_is_transcribed_and_then_aligned(cli, clip, whisper):
    outcome = cli("transcribe", clip.audio, "--model", TINY)
    assert outcome.status == 0, outcome.err
    path = clip.audio.with_suffix(".txt")
    text = path.read_text(encoding="utf-8")
    assert text.startswith("# Machine-made") and TINY in text
    assert re.search(r"^\[0:00:0\d\.\d\d - 0:00:0\d\.\d\d\] \w", text, re.MULTILINE)
    assert agreement(path, clip.words) > 0.8

    assert cli("segment", clip.audio).status == 0
    marks = read_marks(Recording("clip", clip.audio))
    assert "machine-made transcript" in marks.made_by
    assert len(marks.words) > 0.8 * len(clip.words)


def test_a_model_in_a_folder_hears_only_the_chosen_turn(cli, clip, whisper, tmp_path):
    from transformers import WhisperForConditionalGeneration, WhisperProcessor

    for part in (WhisperForConditionalGeneration, WhisperProcessor):
        part.from_pretrained(TINY).save_pretrained(tmp_path / "model")
    change = clip.words[8].start
    grid = tgt.TextGrid()
    turns = [tgt.Interval(0, change, "A"), tgt.Interval(change, clip.seconds, "B")]
    grid.add_tier(tgt.IntervalTier(0, clip.seconds, "turns", turns))
    write_textgrid(grid, clip.grid)
    arguments = (
        "transcribe",
        clip.audio,
        "--model",
        tmp_path / "model",
        "--turn",
        "A",
        "--out",
        tmp_path / "a.txt",
    )
    assert "--language elvish" in cli(*arguments, "--language", "elvish").err
    assert cli(*arguments, "--language", "English").status == 0
    assert agreement(tmp_path / "a.txt", clip.words[:8]) > 0.7


def test_a_folder_without_a_model_is_refused(cli, clip, whisper, tmp_path):
    outcome = cli("transcribe", clip.audio, "--model", tmp_path)
    assert outcome.status == 2 and "cannot be loaded as a Whisper model" in outcome.err


def test_the_missing_extra_is_named(cli, clip, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    outcome = cli("transcribe", clip.audio)
    assert outcome.status == 2 and "extra `whisper`" in outcome.err


def test_a_transcript_is_never_replaced(cli, clip):
    path = clip.audio.with_suffix(".txt")
    path.write_text("corrected", encoding="utf-8")
    outcome = cli("transcribe", clip.audio)
    assert outcome.status == 2 and "never replaces" in outcome.err
    assert path.read_text(encoding="utf-8") == "corrected"
