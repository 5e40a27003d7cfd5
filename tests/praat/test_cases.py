"""Comparisons and cases from the real Praat give what the `voxlib` command gives."""

import json
import shutil

import pandas as pd
import pytest

from voxlib.commands.comparing import compare
from voxlib.population.settings import read_settings
from voxlib.runner import Runner

NO_CHOICES = (0, 0, *[""] * 8)


def log10_lr(folder):
    return json.loads((folder / "result.json").read_text(encoding="utf-8"))["log10_lr"]


def compare_selection(*, questioned="the upper sound"):
    empty = ", ".join(['""'] * 11)
    return f'runScript: plugin$ + "compare.praat", "{questioned}", "", "out", 0, 0, 0, {empty}\n'


def test_two_files_with_a_population(praat, voices):
    (praat.folder / "settings.toml").write_text('systems = ["pitch"]\n', encoding="utf-8")
    files = ("questioned.wav", "known-1.wav", "settings.toml")
    praat.run("compare.praat", "the upper sound", voices.manifest, "out", 0, *NO_CHOICES, *files)
    questioned, known, settings = (praat.folder / name for name in files)
    direct = compare(
        questioned, known, population=voices.manifest, settings=read_settings(settings), runner=Runner(jobs=1)
    )
    expected = direct.trials.set_index("system").loc["fused", "log10_lr"]
    assert log10_lr(praat.folder / "out") == pytest.approx(expected)
    praat.run("open_report.praat", "")
    assert praat.opened() == praat.folder / "out" / "report.pdf"


def test_a_comparison_with_an_unsaved_sound_can_be_verified_later(praat):
    said = praat.drive(f"""Open long sound file: "known-1.wav"
        Read from file: "questioned.TextGrid"
        Read from file: "known-1.TextGrid"
        Read from file: "questioned.wav"
        Multiply: 0.7
        select all
        {compare_selection(questioned="the lower sound")}""")
    assert "Questioned: questioned\nKnown: known-1\n" in said
    assert log10_lr(praat.folder / "out") is None
    for name in ("questioned.wav", "questioned.TextGrid", "known-1.TextGrid"):
        (praat.folder / name).unlink()
    praat.run("verify.praat", "out")
    (copy,) = praat.folder.glob("out/from-praat/*/*.wav")
    shutil.copyfile(praat.folder / "known-2.wav", copy)
    assert copy.name in praat.run("verify.praat", "out", fails=True)


def test_sounds_are_not_paired_with_textgrids_by_guessing(praat):
    names = ("questioned.wav", "known-1.wav", "questioned.TextGrid", "known-2.TextGrid")
    script = "".join(f'Read from file: "{name}"\n' for name in names) + "select all\n" + compare_selection()
    assert "Which TextGrid belongs to known-1" in praat.drive(script, fails=True)


def test_unsuitable_material_is_an_error_and_its_report_is_the_latest(praat):
    script = """sound = Create Sound from formula: "hush", 1, 0, 1, 16000, "randomGauss (0, 0.001)"
        To TextGrid: "phones", ""
        Read from file: "known-1.wav"
        Read from file: "known-1.TextGrid"
        select all
        """
    assert "Unsuitable for comparison" in praat.drive(script + compare_selection(), fails=True)
    praat.run("open_report.praat", "")
    assert praat.opened() == praat.folder / "out" / "report.pdf"


@pytest.mark.parametrize("version", [6])
def test_a_case_from_new_to_its_report(praat):
    case, grid = praat.folder / "case", praat.folder / "questioned.TextGrid"
    # Some fricatives are marked as vowels, so that there are tokens to flag.
    grid.write_text(grid.read_text(encoding="utf-8").replace('"s"', '"ɪ"', 3), encoding="utf-8")
    praat.run("new_case.praat", "case", 1)
    assert praat.opened() == case / "case.toml"
    assert "exists already" in praat.run("new_case.praat", "case", 0, fails=True)
    assert "holds no report" in praat.run("open_report.praat", "case", fails=True)
    assert "examiner" in praat.run("run_case.praat", "case", 1, fails=True)
    keys = 'reference = "1"\nexaminer = "Test"\n[[questioned]]\naudio = "../questioned.wav"\n'
    (case / "case.toml").write_text(keys + '[[known]]\naudio = "../known-1.wav"\n', encoding="utf-8")
    said = praat.drive("""grid = Read from file: "questioned.TextGrid"
        runScript: plugin$ + "review_case.praat", defaultDirectory$ + "/case", 1
        selectObject: grid
        runScript: plugin$ + "next_flagged.praat", 0, ""
        """)
    flagged = pd.read_csv(case / "review" / "tokens.csv").query("exhibit == 'Q'").dropna(subset="flags")
    assert f"Flagged vowel 1 of {len(flagged)}: " in said
    assert praat.opened() == case / "review" / "review.pdf"
    praat.run("run_case.praat", "case", 1)
    assert praat.opened() == case / "results" / "report.pdf"
    assert (case / "results" / "report.pdf").read_bytes().startswith(b"%PDF")
