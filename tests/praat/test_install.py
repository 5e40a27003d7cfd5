import os
import re
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from voxlib.praat.install import install, preferences_folders
from voxlib.recordings.textgrids.templates import shipped_names
from voxlib.resources import shipped

TALLY = ("tally.praat", "", "", "", "questioned.TextGrid")


@pytest.mark.parametrize(
    ("platform", "expected"),
    [
        ("linux", [".praat-dir", ".config/praat"]),
        ("darwin", ["Library/Preferences/Praat Prefs", "Library/Application Support/Praat"]),
        ("win32", ["Praat", "AppData/Roaming/Praat"]),
    ],
)
def test_the_folders_of_praat_6_and_7(platform, expected, monkeypatch):
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    assert preferences_folders(platform, Path("home")) == [Path("home", name) for name in expected]


@pytest.mark.parametrize("version", [6, 7])
def test_one_copy_is_installed_and_both_praats_load_it_without_complaint(praat, cli, monkeypatch):
    for name in ("HOME", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(name, praat.environment[name])
    (second,) = install(praat.home / ".config" / "praat")
    if praat.version == 7:
        assert "occurs both" in praat.start(praat.write("")).communicate()[1]
        (second / "mine.praat").touch()
    assert cli("praat", "install").status == cli("praat", "install").status == 0
    assert not second.exists()
    assert len(list(second.parent.glob("*/mine.praat"))) == (praat.version == 7)
    assert (praat.plugin / "python.txt").read_text(encoding="utf-8") == sys.executable
    assert stat.S_IMODE((praat.plugin / "work").stat().st_mode) == 0o700
    with (praat.plugin / "setup.praat").open("a", encoding="utf-8") as setup:
        setup.write('appendInfoLine: "loaded"\n')
    assert praat.start(praat.write("")).communicate() == ("loaded\n", "")


def test_praat_7_without_windows_or_trust_says_what_it_needs(praat):
    command = [praat.program, "--run", praat.plugin / TALLY[0], *TALLY[1:]]
    done = subprocess.run(command, env=praat.environment, capture_output=True, text=True)
    assert "Use --FULL-TRUST" in done.stderr
    assert not praat.leftovers()


def test_a_folder_that_cannot_be_written_is_bad_input(cli, tmp_path):
    (tmp_path / "file").touch()
    outcome = cli("praat", "install", "--to", tmp_path / "file")
    assert (outcome.status, "cannot be written" in outcome.err) == (2, True)


def test_a_linked_python_in_an_awkward_folder_and_files_that_could_shadow_modules(praat):
    environment = praat.home / "venv"
    environment.symlink_to(sys.prefix)
    python = environment / Path(sys.executable).relative_to(sys.prefix)
    subprocess.run([python, "-m", "voxlib", "praat", "install"], env=praat.environment, check=True)
    assert (praat.plugin / "python.txt").read_text(encoding="utf-16") == str(python)
    for folder in (praat.folder, praat.plugin):
        for module in ("voxlib", "numpy"):
            (folder / f"{module}.py").write_text("raise SystemExit(1)", encoding="utf-8")
    assert "Vowels in questioned" in praat.run(*TALLY)


def test_a_python_that_is_gone_is_named_and_the_sound_is_not_left_behind(praat):
    (praat.plugin / "python.txt").write_text("/moved/python", encoding="utf-8")
    script = """Read from file: "questioned.wav"
        runScript: plugin$ + "draft.praat", "", "default", "", 0, "", ""
        """
    assert re.search("voxlib praat install.*/moved/python", praat.drive(script, fails=True))


def test_scripts_of_another_release_or_never_installed_are_refused(praat):
    assert "not installed" in praat.run(shipped("scripts") / TALLY[0], *TALLY[1:], fails=True)
    (praat.plugin / "release.txt").write_text("older", encoding="utf-8")
    assert "another release" in praat.run(*TALLY, fails=True)


def test_what_a_killed_job_left_is_removed_but_not_another_praats_files(praat):
    old, young = (praat.plugin / "work" / name for name in ("1-sound", "2-sound"))
    old.touch()
    young.touch()
    os.utime(old, (0, 0))
    praat.end(praat.start(*TALLY))
    assert praat.leftovers() == [young]


def test_the_scripts_are_ascii_offer_every_template_and_are_all_in_the_manual():
    scripts = {path.name: path.read_text(encoding="ascii") for path in shipped("scripts").iterdir()}
    for name in ("new_textgrid.praat", "draft.praat"):
        assert re.findall(r"option (.+)", scripts[name]) == shipped_names("layouts")
    assert set(re.findall(r'"(\w+\.praat)"', scripts["setup.praat"])) <= set(scripts)
    manual = (Path(__file__).parents[2] / "docs" / "praat.md").read_text(encoding="utf-8")
    assert [name for name in scripts if name.endswith(".praat") and name not in manual] == []
