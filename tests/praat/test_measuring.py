"""Measuring from the real Praat gives what `voxlib measure` gives."""

import math

import numpy as np
import pandas as pd
import parselmouth
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st
from parselmouth.praat import call
from pypdf import PdfReader

from validation.files.differences import StoredRun
from validation.files.runs import read_audit
from voxlib.commands.measuring import measure
from voxlib.praat.exchange import write_table
from voxlib.recordings.model import Recording

MEASURE = 'runScript: plugin$ + "measure.praat", "{out}", {channel}, "", "", "", ""\n'
#: Praat's own reading of the Table of tokens, its formants as numbers.
PRINT = """table = selected ("Table", 1)
    selectObject: table
    for row to object [table].nrow
        f2 = Get value: row, "f2"
        appendInfoLine: "|", object$ [table, row, "label"], "|", object [table, row, "start"], "|", f2
    endfor
    """


@pytest.fixture(scope="module")
def tokens(voices):
    return [measure([Recording("", path)]).tokens for path in (voices.questioned, voices.known[0])]


def assert_same(said, expected, *, shift=0.0, hertz=0.0):
    rows = [
        line.split("|")[1:]
        for line in said.replace("--undefined--", "nan").splitlines()
        if line.startswith("|")
    ]
    labels, starts, f2 = zip(*rows, strict=True)
    assert list(labels) == expected["label"].tolist()
    np.testing.assert_allclose(np.array(starts, float), expected["start"] + shift, atol=1e-8)
    np.testing.assert_allclose(np.array(f2, float), expected["f2"], atol=hertz)


@pytest.mark.parametrize("version", [6, 7])
def test_two_praats_at_once_with_a_sound_and_a_longsound(praat, tokens):
    openings = [("Read from file", "questioned"), ("Open long sound file", "known-1")]
    scripts = [
        praat.write(
            f"""random_initializeWithSeedUnsafelyButPredictably (1)
            sound = {opening}: "{name}.wav"
            Read from file: "{name}.TextGrid"
            plusObject: sound
            {MEASURE.format(out="", channel=0)}{PRINT}""",
            f"{name}.praat",
        )
        for opening, name in openings
    ]
    for process, expected in zip([praat.start(script) for script in scripts], tokens, strict=True):
        assert_same(praat.end(process), expected)
    assert not praat.leftovers()
    assert not list(praat.folder.glob("*.csv"))


def test_an_unsaved_loud_stereo_sound_that_starts_late_is_kept_exactly(praat, tokens):
    objects = """Read from file: "questioned.wav"
        sound = Convert to stereo
        Formula: "if row = 1 then randomGauss (0, 0.1) else 8 * self fi"
        Shift times by: 100
        Save as binary file: "sound.Sound"
        Read from file: "questioned.TextGrid"
        Shift times by: 100
        plusObject: sound
        """
    out = praat.folder / "new" / "out"
    quoted = 'defaultDirectory$ + "/new/out"'
    script = objects + MEASURE.replace('"{out}"', quoted) + PRINT
    error = praat.drive(script.format(channel=0), fails=True)
    assert "Sound questioned_stereo: its 2 channels differ" in error
    assert not out.parent.exists()

    assert_same(praat.drive(script.format(channel=2)), tokens[0], shift=100, hertz=0.01)
    (copy,) = out.glob("from-praat/*/*.wav")
    sound = parselmouth.read(str(praat.folder / "sound.Sound"))
    assert sound.values.max() > 1
    np.testing.assert_array_equal(soundfile.read(copy)[0].T, sound.values)
    assert StoredRun(out).changed_files() == []


def test_an_edited_sound_is_not_taken_for_its_file(praat):
    script = """sound = Read from file: "questioned.wav"
        Set value at sample number: 1, 200000, 0.25
        Read from file: "questioned.TextGrid"
        plusObject: sound
        runScript: plugin$ + "review.praat", defaultDirectory$ + "/out", 1, 0, "", "", "", ""
        """
    praat.drive(script)
    (copy,) = praat.folder.glob("out/from-praat/*/*.wav")
    assert soundfile.read(copy)[0][199999] == 0.25
    assert any(
        entry["path"].endswith(copy.name) for entry in read_audit(praat.folder / "out")["inputs"].values()
    )
    assert "Vowels to review" in "".join(page.extract_text() for page in PdfReader(praat.opened()).pages)


def test_a_file_is_measured_into_a_folder(praat, tokens):
    praat.run("measure.praat", "out", 0, "", "", "", "questioned.wav")
    assert pd.read_csv(praat.folder / "out" / "tokens.csv")["f1"].tolist() == tokens[0]["f1"].tolist()


def test_a_sound_and_a_textgrid_on_different_times_are_refused(praat):
    script = """sound = Read from file: "questioned.wav"
        Shift times by: 3
        Read from file: "questioned.TextGrid"
        plusObject: sound
        """
    assert "runs from 3 to" in praat.drive(script + MEASURE.format(out="", channel=0), fails=True)


def test_the_next_flagged_vowel_of_a_file(praat):
    grid = parselmouth.read(str(praat.folder / "questioned.TextGrid"))
    call(grid, "Set interval text", 2, 1, "ʊ")  # The silence at the start.
    grid.save(str(praat.folder / "questioned.TextGrid"))
    said = praat.run("next_flagged.praat", 0, "questioned.wav")
    assert ": ʊ, from 0 to" in said
    assert "Unvoiced: No pitch was found" in said


@given(st.lists(st.tuples(st.text(st.characters(exclude_categories=["C"]) | st.just("\t")), st.floats())))
def test_a_table_keeps_any_text_and_every_digit(tmp_path_factory, rows):
    path = tmp_path_factory.mktemp("table") / "table"
    write_table({"text": [row[0] for row in rows], "number": [row[1] for row in rows]}, path)
    table = parselmouth.read(str(path))
    assert call(table, "Get number of rows") == len(rows)
    for row, (text, number) in enumerate(rows, 1):
        assert call(table, "Get value", row, "text") == text
        cell = call(table, "Get value", row, "number")
        assert float(cell) == number if math.isfinite(number) else cell == "--undefined--"
