"""Drafting the turns of a conversation from Praat, and correcting them in its editor."""

import numpy as np
import pytest
import soundfile
import tgt

from benchmarks.dialogues import make_dialogue
from tests.praat.screen import INTERVAL_MENU
from voxlib.recordings.model import Recording
from voxlib.recordings.spans import intersect, total
from voxlib.recordings.textgrids.marks import read_marks
from voxlib.recordings.textgrids.textgrid import read_textgrid

EDITOR = r"^2\. TextGrid"
#: The commands, counted from the end of the menu Interval.
HEAR, NEXT, NAME, MOVE = 8, 7, 6, 5
#: A name into which a script or a regular expression would read something.
AWKWARD_NAME = "O'Neil \"x\" 'name$' \\1&"


@pytest.fixture
def dialogue(shared, praat):
    """A man and a woman in turn, in call.wav."""
    names = ("1272-128104", "121-121726")
    pair = [Recording("", shared / "speech" / "studio" / f"{name}.opus") for name in names]
    return make_dialogue(pair, praat.folder / "call.wav", 18, seed=4)


def tiers(path):
    return {tier.name: [(x.start_time, x.end_time, x.text) for x in tier] for tier in read_textgrid(path)}


def test_turns_are_drafted_with_the_network_and_her_own_marks_are_kept(praat, dialogue, shared):
    network = shared / "models" / "campplus.onnx"
    said = praat.drive(f"""sound = Read from file: "call.wav"
        To TextGrid: "phones", ""
        Insert boundary: 1, 1
        Insert boundary: 1, 1.1
        Set interval text: 1, 2, "a"
        plusObject: sound
        runScript: plugin$ + "draft_turns.praat", 2, "", "{network}", 0, ""
        Save as text file: "call.TextGrid"
        """)
    assert "speaker network" in said
    assert tiers(praat.folder / "call.TextGrid")["phones"] == [(1, 1.1, "a")]
    for turn, truth in zip("AB", dialogue.audio.values(), strict=True):
        spans = read_marks(Recording("", praat.folder / "call.wav", turn=turn)).spans
        assert total(intersect(spans, truth)) > 0.85 * total(spans)


@pytest.mark.parametrize("version", [6])
def test_the_turns_of_a_file_are_named_by_its_transcript(praat, dialogue):
    (praat.folder / "said.txt").write_text(dialogue.transcript, encoding="utf-8")
    praat.run("draft_turns.praat", 0, "said.txt", "", 0, "call.wav")
    assert {text for _, _, text in tiers(praat.folder / "call.TextGrid")["turns"]} == set(dialogue.audio)


def test_compare_asks_for_turns_and_takes_a_declaration(praat, dialogue, shared):
    settings = praat.folder / "settings.toml"
    settings.write_text(f'model = "{shared}/models/campplus.onnx"\nsystems = ["pitch"]\n', encoding="utf-8")
    form = ("the upper sound", "", "out", 0, 0, 0, *[""] * 8, "call.wav", "known-1.wav", settings.name)
    error = praat.run("start_compare.praat", *form, "the known sound", fails=True)
    assert "The questioned sound, call, seems to hold several voices." in error
    assert "voxlib > Draft turns" in error
    assert "The known sound" not in error
    draft = praat.folder / "out" / "speech" / "Q-turns.TextGrid"
    assert str(draft) in error
    assert {text for _, _, text in tiers(draft)["turns"]} == {"A", "B"}

    praat.run("start_compare.praat", *form, "the questioned sound")
    assert not draft.exists()


@pytest.mark.parametrize("version", [6, 7])
def test_voices_are_heard_named_and_moved_in_the_editor(praat, screen):
    # Each second of the sound has a tone of its own, and what Praat plays goes into a file.
    times = np.arange(6 * 44100) / 44100
    soundfile.write(praat.folder / "call.wav", np.sin(2 * np.pi * 500 * np.ceil(times) * times) / 2, 44100)
    sink = 'pcm.!default { type file; slave.pcm null; file "| head -c 1000000 > ~/played; cat > /dev/null" }'
    (praat.home / ".asoundrc").write_text(sink, encoding="utf-8")
    grid = tgt.TextGrid()
    turns = [tgt.Interval(start, start + 1, name) for start, name in enumerate("ABABaB")]
    grid.add_tiers([tgt.IntervalTier(0, 6, name) for name in ("turns", "B - words", "phones@b", "A - words")])
    grid.tiers[0].add_intervals(turns)
    tgt.write_to_file(grid, praat.folder / "call.TextGrid", format="long")
    opening = "Open long sound file" if praat.version == 6 else "Read from file"
    screen.run(f"""{opening}: "call.wav"
        Read from file: "call.TextGrid"
        plusObject: 1
        View & Edit
        editor: 2
        Move cursor to: 2.5
        """)
    screen.place(EDITOR, 1200)

    def command(item, *form, **typing):
        screen.from_bar(EDITOR, INTERVAL_MENU, item)
        return form and screen.confirm(*form, **typing)

    command(HEAR, "Hear a voice")
    played = praat.home / "played"
    praat.until(lambda: played.exists() and played.stat().st_size > 6 * 44100)
    seconds = np.fromfile(played, "<i2", 3 * 44100).reshape(3, -1)
    assert np.abs(np.fft.rfft(seconds)).argmax(axis=1).tolist() == [1500, 2500, 500]

    command(MOVE, "Move turn", picture="move")
    command(NAME, "Name a voice", AWKWARD_NAME, at=(400, 68))
    command(NEXT)
    screen.probe()
    command(MOVE, "Move turn", "third", at=(400, 100))
    _, objects, saved = screen.probe()
    assert objects[1:] == ["TextGrid call"]
    after = tiers(saved)
    assert list(after) == ["turns", f"{AWKWARD_NAME} - words", f"phones@{AWKWARD_NAME}", "A - words"]
    assert [text for _, _, text in after["turns"]] == [
        "A",
        AWKWARD_NAME,
        AWKWARD_NAME,
        "third",
        "a",
        AWKWARD_NAME,
    ]

    screen.from_bar(EDITOR, INTERVAL_MENU, MOVE)
    screen.last_option("Move turn", at=(400, 65))
    screen.confirm("Move turn")
    assert tiers(screen.probe()[2])["turns"] == [turn for turn in after["turns"] if turn[2] != "third"]

    # Two voices are not joined by accident.
    assert command(NAME, "Name a voice", AWKWARD_NAME.upper(), at=(400, 68), fails=True)
