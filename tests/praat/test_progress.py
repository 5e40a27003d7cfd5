"""Trust, progress and cancelling, in the real windows. Whatever stops a command, nothing stays behind."""

import pytest

from tests.praat.screen import TRUST

#: Both Sounds are changed, so that copies of them are made.
OBJECTS = """for i to 2
        name$ = if i = 1 then "questioned" else "known-1" fi
        Read from file: name$ + ".wav"
        Multiply: 0.7
        Read from file: name$ + ".TextGrid"
    endfor
    """


def start_comparing(praat, screen, voices, tmp_path):
    """A first comparison with a population, as the menu starts it. Returns when Praat is free again."""
    screen.environment["VOXLIB_CACHE"] = str(tmp_path / "empty cache")
    manifest = str(voices.manifest).replace('"', '""').replace("'", '\'" + "')
    empty = ", ".join(['""'] * 11)
    screen.run(f"""{OBJECTS}select all
        runScript: plugin$ + "start_compare.praat", "the upper sound", "{manifest}", "out", 0, 0, 0, {empty},
        ... "(no declaration)"
        writeFile: "free", "yes"
        """)
    praat.until((praat.folder / "free").exists)


def assert_nothing_is_left(praat):
    praat.until(lambda: not praat.pythons())
    assert not praat.leftovers()
    assert not (praat.folder / "out").exists()


@pytest.mark.parametrize("version", [6, 7])
def test_a_first_case_shows_progress_and_can_be_cancelled(praat, screen, voices, tmp_path):
    start_comparing(praat, screen, voices, tmp_path)
    window = screen.window("^voxlib: Compare - .*, [1-9][0-9]? of [0-9]{2,}$")
    screen.picture("progress", window, moving=True)
    assert len(list(praat.folder.glob("out/from-praat/*/*.wav"))) == 2
    screen.press("^voxlib: Compare - ")
    screen.press("^voxlib: Compare - Stopped")
    assert_nothing_is_left(praat)


@pytest.mark.parametrize("role", ["work", "watch"])
def test_a_killed_worker_or_window_leaves_no_evidence(praat, screen, voices, tmp_path, role):
    start_comparing(praat, screen, voices, tmp_path)
    praat.until(lambda: list(praat.folder.glob("out/from-praat/*/known.csv")))
    (process,) = [one for one in praat.pythons() if one.cmdline()[-2:-1] == [role]]
    process.kill()
    if role == "work":
        screen.press("^voxlib: Compare - Stopped")
    praat.until(lambda: not praat.pythons())
    assert not list(praat.folder.glob("out/*"))
    assert {path.name.split("-")[1] for path in praat.leftovers()} <= {"request", "reply", "log"}


@pytest.mark.parametrize("version", [6, 7])
def test_a_command_for_which_praat_waits_can_be_cancelled(praat, screen):
    screen.run("""Read from file: "questioned.wav"
        for i to 5
            Copy: "part"
            plusObject: selected () - 1
            Concatenate
        endfor
        sound = selected ()
        To TextGrid: "phones", ""
        plusObject: sound
        nocheck runScript: plugin$ + "measure.praat", defaultDirectory$ + "/out", 0, "", "", "", ""
        select all
        writeFile: "tables", numberOfSelected ("Table")
        """)
    screen.press("^voxlib: Measure - ")
    tables = praat.folder / "tables"
    assert praat.until(lambda: tables.exists() and tables.read_text(encoding="utf-8")) == "0"
    assert_nothing_is_left(praat)


def test_trust_is_asked_before_anything_is_saved(praat, screen):
    script = f'{OBJECTS}selectObject: 1, 2\nrunScript: plugin$ + "measure.praat", "", 0, "", "", "", ""\n'
    screen.start_praat("--new-send", praat.write(script))
    screen.window(TRUST)
    assert not praat.leftovers()
    screen.answer_trust(allow=False)
    screen.until(screen.messages)
    assert_nothing_is_left(praat)
