"""The scripts that make, count and annotate marks, in the real Praat."""

import parselmouth
import pytest
from parselmouth.praat import call

from voxlib.recordings.model import Recording
from voxlib.recordings.textgrids.marks import read_marks
from voxlib.recordings.textgrids.textgrid import read_textgrid


def labels(path, tier):
    return [item.text for item in read_textgrid(path).get_tier_by_name(tier)]


@pytest.mark.parametrize("version", [6, 7])
def test_a_new_textgrid_has_the_sounds_name_and_times(praat):
    said = praat.drive("""sound = Create Sound from formula: "žodis", 2, 10.1, 12.3, 16000, "0"
        runScript: plugin$ + "new_textgrid.praat", "two-speakers", "", ""
        tier$ = Get tier name: 3
        grid = selected ()
        appendInfoLine: selected$ (), "|", tier$, "|", object [grid].xmin, "|", object [grid].xmax
        """)
    assert said == "TextGrid žodis|A - phones|10.1|12.3\n"


def test_a_new_textgrid_for_a_file_never_replaces_one(praat):
    grid = praat.folder / "questioned.TextGrid"
    before, duration = grid.read_bytes(), float(read_textgrid(grid).end_time)
    assert "is there already" in praat.run("new_textgrid.praat", "vowels", "", "questioned.wav", fails=True)
    assert grid.read_bytes() == before
    grid.unlink()
    praat.run("new_textgrid.praat", "vowels", "", "questioned.wav")
    assert read_textgrid(grid).get_tier_names() == ["phones", "exclude", "notes"]
    assert float(read_textgrid(grid).end_time) == pytest.approx(duration)


def test_a_draft_of_an_extract_lies_on_its_vowels(praat):
    praat.drive("""Read from file: "questioned.wav"
        Extract part: 5, 11, "rectangular", 1, "yes"
        runScript: plugin$ + "draft.praat", "", "default", "", 0, "", ""
        Save as text file: "draft.TextGrid"
        """)
    draft = read_textgrid(praat.folder / "draft.TextGrid")
    vowels = read_marks(Recording("", praat.folder / "questioned.wav")).vowels
    middles = [(item.start_time + item.end_time) / 2 for item in draft.get_tier_by_name("phones")]
    hits = [any(vowel.start <= middle <= vowel.end for vowel in vowels) for middle in middles]
    assert (draft.start_time, draft.end_time) == (5, 11)
    assert sum(hits) >= max(10, 0.8 * len(hits))
    # The TextGrid beside the file was not selected, so its note is not taken over.
    assert labels(praat.folder / "draft.TextGrid", "notes") == []


def test_a_draft_of_a_file_with_a_transcript(praat):
    grid = praat.folder / "questioned.TextGrid"
    words = labels(grid, "words")
    (praat.folder / 'what\'s "said".txt').write_text(" ".join(words), encoding="utf-8")
    grid.unlink()
    praat.run("draft.praat", 'what\'s "said".txt', "default", "", 0, "", "questioned.wav")
    assert len(set(labels(grid, "words")) & set(words)) > len(set(words)) / 2


@pytest.mark.parametrize("version", [6, 7])
def test_the_tally_under_any_text_settings(praat):
    said = praat.drive("""Text writing settings: "try ISO Latin-1, then UTF-16"
        Text reading settings: "MacRoman"
        Create TextGrid: 0, 3, "turns phones", ""
        Insert boundary: 1, 2
        Set interval text: 1, 1, "é ""a"" '" + "plugin$'"
        Set interval text: 1, 2, "b"
        times# = {0.3, 0.6, 0.8, 1, 2}
        labels$# = {"ɔ", "\\ct", "æ", "%$""x", ""}
        for i to 5
            Insert boundary: 2, times# [i]
            Set interval text: 2, i, labels$# [i]
        endfor
        Set interval text: 2, 6, "æ"
        turn$ = Get label of interval: 1, 1
        runScript: plugin$ + "tally.praat", turn$, "", "ipa", ""
        """)
    assert "ɔ\t0.60 s in 2 tokens: enough\næ\t0.20 s in 1 token: needs 0.30 s more\n" in said
    assert 'Unknown labels: %$"x (1)' in said


@pytest.mark.parametrize("version", [6, 7])
def test_pythons_refusal_speaks_of_objects_and_fields(praat):
    script = """Create TextGrid: 0, 3, "turns", ""
        Rename: "žodis"
        Insert boundary: 1, 2
        Set interval text: 1, 1, "a"
        Set interval text: 1, 2, "b"
        runScript: plugin$ + "tally.praat", "", "", "", ""
        """
    error = praat.drive(script, fails=True)
    assert error.startswith(
        "Error: TextGrid žodis: holds several speakers (a, b). Choose one with the field Turn"
    )


@pytest.mark.parametrize("version", [6, 7])
def test_notes_reach_their_vowels_and_spare_what_was_there(praat):
    audio = praat.folder / "questioned.wav"
    before = read_marks(Recording("", audio))
    first, second = (f"{vowel.start!r}, {vowel.end!r}" for vowel in before.vowels[:2])
    notes = [
        (first, "ceiling=4000"),
        (first, 'exclude: ""ə"" 5%'),
        (first, "ceiling=4400"),
        (second, "exclude"),
    ]
    lines = [f'runScript: plugin$ + "add_note.praat", {times}, "{note}", "", ""' for times, note in notes]
    praat.drive(
        "\n".join(['Read from file: "questioned.TextGrid"', *lines, 'Save as text file: "new.TextGrid"'])
    )
    after = read_marks(Recording("", audio, praat.folder / "new.TextGrid"))
    assert [(vowel.ceiling, vowel.excluded) for vowel in after.vowels[:3]] == [
        (4400, 'excluded by the examiner: "ə" 5%'),
        (None, "excluded by the examiner"),
        (None, ""),
    ]
    assert after.notes == before.notes


def test_a_note_in_a_file_makes_a_new_file(praat):
    grid = parselmouth.TextGrid(0, 1, ["phones"], [])
    grid.save(str(praat.folder / "bare.TextGrid"))
    praat.run("add_note.praat", 0, 0.5, "exclude", "bare.TextGrid", "noted.TextGrid")
    noted = parselmouth.read(str(praat.folder / "noted.TextGrid"))
    assert (call(noted, "Get tier name", 2), call(noted, "Get label of interval", 2, 1)) == (
        "notes",
        "exclude",
    )
    assert "is there already" in praat.run(
        "add_note.praat", 0, 1, "x", "bare.TextGrid", "bare.TextGrid", fails=True
    )


@pytest.mark.parametrize("script", [("next",), ("previous",), ("exclude", "why"), ("ceiling", 5000)])
def test_the_editors_scripts_point_to_their_twins(praat, script):
    assert "add_note.praat" in praat.run(f"editor_{script[0]}.praat", *script[1:], fails=True)
