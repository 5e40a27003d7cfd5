"""An examiner's way through the real windows of both Praats."""

import pytest
from pypdf import PdfReader

from tests.praat.screen import BUTTONS_X, INFO, INTERVAL_MENU, OBJECTS, VIEW_AND_EDIT
from voxlib.recordings.model import Recording
from voxlib.recordings.textgrids.marks import read_marks

EDITOR = r"^2\. TextGrid"
#: Where this field lies in the form of Compare.
RESULTS_FOLDER = (250, 250)


@pytest.mark.parametrize("version", [6, 7])
def test_a_case_by_mouse_and_keyboard(praat, screen):
    grid = praat.folder / "questioned.TextGrid"
    # Some fricatives are marked as vowels, so that there are tokens to flag.
    grid.write_text(grid.read_text(encoding="utf-8").replace('"s"', '"ɪ"', 3), encoding="utf-8")
    files = [f"{name}.{kind}" for name in ("questioned", "known-1") for kind in ("wav", "TextGrid")]
    screen.start_praat("--new-open", *files)
    screen.place(OBJECTS, 640)
    screen.until(lambda: screen.selected(screen.window(OBJECTS)) == [4])

    # Praat 7 asks for trust here. If it asked again, a later command would never end.
    screen.from_button(1, 1, 3)
    screen.confirm("New TextGrid", asks=True)

    menu = screen.button_menu(1, 2)
    screen.picture("menu", screen.find(OBJECTS)[0], height=455)
    screen.choose(menu, 3)
    screen.confirm("Tally")
    screen.place(INFO, 0)
    screen.picture("tally", screen.window(INFO), height=195, width=420)
    assert "Vowels with 0.5 s or more" in screen.probe()[0]

    screen.from_button(1, 2, 2)
    screen.confirm("Measure")
    _, objects, _ = screen.probe()
    assert objects[4:] == [
        "TextGrid questioned",
        *(f"Table questioned_{name}" for name in ("tokens", "frames", "pitch", "notes", "flagged_2")),
    ]

    screen.click(screen.select(1, 2), BUTTONS_X, VIEW_AND_EDIT)
    screen.place(EDITOR, 1200)
    screen.from_bar(EDITOR, INTERVAL_MENU, 4)
    first = screen.probe()[0]
    screen.picture("flag", screen.window(INFO), height=125)
    screen.from_bar(EDITOR, INTERVAL_MENU, 2)
    screen.confirm("Exclude vowel", 'it\'s "creak"; 5% of $x')
    screen.picture("editor", screen.window(EDITOR), width=640)
    screen.from_bar(EDITOR, INTERVAL_MENU, 3)
    screen.probe()
    screen.from_bar(EDITOR, INTERVAL_MENU, 1)
    screen.confirm("Set vowel's ceiling", "4600")
    second, _, saved = screen.probe()
    marks = read_marks(Recording("", saved))
    (excluded,), (overridden,) = (
        [v for v in marks.vowels if getattr(v, key)] for key in ("excluded", "ceiling")
    )
    assert excluded.excluded == 'excluded by the examiner: it\'s "creak", 5% of $x'
    assert f"{excluded.label}, from {excluded.start:.3f} to {excluded.end:.3f} s" in first
    assert f"{overridden.label}, from {overridden.start:.3f}" in second
    assert (overridden.ceiling, overridden.start == excluded.start) == (4600, False)

    screen.from_button(1, 4, 1)
    screen.confirm("Compare", '~/it\'s 100% "out"', at=RESULTS_FOLDER, picture="compare")
    report = praat.opened()
    assert report == praat.home / 'it\'s 100% "out"' / "report.pdf"
    # The exclusion was never saved to the examiner's own file, and the report lists it all the same.
    assert "5% of $x" in " ".join(" ".join(page.extract_text() for page in PdfReader(report).pages).split())

    screen.press("^voxlib: Compare - Done")
    screen.until(lambda: not praat.pythons())

    screen.from_submenu(4)
    screen.confirm("Open report")
    assert praat.opened() == report

    screen.from_submenu(1)
    (message,) = screen.confirm("New case", fails=True)  # No folder was chosen.
    screen.picture("message", message)
    assert not praat.leftovers()
