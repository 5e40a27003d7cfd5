"""What the case report says."""

import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import tgt
from pypdf import PdfReader

import voxlib
from validation.report.blocks import Charts, Table, Text
from validation.report.pdf import write_pdf
from voxlib.casework.case_file import CaseDetails
from voxlib.casework.exhibits import measure_exhibits
from voxlib.casework.tempo import tempo
from voxlib.recordings.model import Vowel
from voxlib.recordings.textgrids.marks import Marks
from voxlib.recordings.textgrids.tiers import Label
from voxlib.report.case import case_report
from voxlib.report.limitations import limitations

PITCH = voxlib.Settings(systems=["pitch"])


def compare(questioned, known, population, settings=PITCH):
    return voxlib.compare(
        questioned, known, population=population, settings=settings, runner=voxlib.Runner(1)
    )


def report(comparison):
    acoustics = comparison.selection.settings.acoustics
    exhibits = measure_exhibits(comparison.questions, [], {}, acoustics, voxlib.Runner(1))
    return case_report(comparison, CaseDetails(), exhibits)


def table(made, title):
    return next(block.frame for block in made.blocks if isinstance(block, Table) and block.title == title)


@pytest.fixture(scope="module")
def same(voices):
    return compare(voices.questioned, voices.known, voices.manifest)


def test_page_one_holds_all_that_a_judge_needs(same, tmp_path):
    made = report(same)
    write_pdf(made, tmp_path / "report.pdf")
    first, second, *rest = (
        " ".join(p.extract_text().split()) for p in PdfReader(tmp_path / "report.pdf").pages
    )
    assert same.log10_lr > 0
    assert "times as probable if the questioned speaker is the known speaker as" in first
    for words in (
        "Different-speaker proposition:",
        "95% interval",
        "support for the same-speaker",
        "close rel",
    ):
        assert words in first
    assert "The result in detail" in second
    assert all("The voices are synthetic" in page for page in (first, second, *rest))
    assert "a cross-check and not the reported LR" in second
    assert same.questions[0].questioned.sha256 in " ".join(rest)

    charts = [chart for block in made.blocks if isinstance(block, Charts) for chart in block.charts]
    tippett = next(chart for chart in charts if chart.title == "Tippett plot: fused")
    assert {one.x[0] for one in tippett.series if one.label == "This case"} == {same.log10_lr}
    odds = dict(table(made, "Prior and posterior odds").to_numpy())
    assert odds["1:1"] == f"{same.statements[0].lr}:1"


def test_support_for_different_speakers_is_worded_that_way_round(voices):
    others = [
        voices.manifest.parent / "population" / name / f"{name}-1.wav" for name in ("S01", "S02", "S03")
    ]
    population = voxlib.PopulationSource(manifest=voices.manifest, exclude_speakers=["S01", "S02", "S03"])
    settings = voxlib.Settings(systems="pitch,trajectory", calibration="density")
    found = min(
        (compare(one, voices.known[0], population, settings) for one in others), key=lambda c: c.log10_lr
    )
    made = report(found)
    texts = [block.text for block in made.blocks if isinstance(block, Text)]
    assert found.log10_lr < -0.1
    assert (
        "as probable if the questioned speaker is another speaker from the relevant population as" in texts[1]
    )
    assert "support for the different-speaker proposition over" in texts[1]
    assert (
        dict(table(made, "Prior and posterior odds").to_numpy())["1:1"] == f"1:{found.statements[0].lr[2:]}"
    )
    assert any("after bounding, is the reported LR" in text for text in texts)


def test_the_limitations_follow_the_material(same, voices, rows, saved, tmp_path):
    usual = " ".join(limitations(same))
    assert "less speech than the 20 to 30 s" in usual
    assert "The known speaker has 2 sessions, and the validation's speakers were modelled from 1" in usual
    unusual = ("by machine", "same name", "much longer", "did not run")
    assert not [words for words in unusual if words in usual]

    manifest = saved(rows.assign(marked_by="machine", end=5))
    bare = shutil.copy(voices.questioned, tmp_path)
    known = voxlib.Recording("known", voices.known[0], speaker="s05")
    found = " ".join(limitations(compare(bare, known, manifest, voxlib.Settings(systems="pitch,trajectory"))))
    assert [words for words in unusual if words in found] == list(unusual)


def test_every_exclusion_and_override_is_listed(voices, tmp_path):
    audio = Path(shutil.copy(voices.questioned, tmp_path))
    grid = tgt.read_textgrid(str(voices.questioned.with_suffix(".TextGrid")))
    first, second = voxlib.inspect(voices.questioned).marks.vowels[2:4]
    notes = [
        tgt.Interval(first.start, first.end, "ceiling=4700"),
        tgt.Interval(second.start, second.end, "exclude: creak"),
    ]
    grid.delete_tier("notes")
    grid.add_tier(tgt.IntervalTier(0, grid.end_time, "notes", notes))
    grid.add_tier(tgt.IntervalTier(0, grid.end_time, "exclude", [tgt.Interval(3.0, 3.5, "a door slams")]))
    tgt.write_to_file(grid, str(audio.with_suffix(".TextGrid")), format="long")
    sides = [voxlib.Recording(path.name, path, end=4.0) for path in (audio, voices.known[0])]
    made = report(compare(*sides, None))
    listed = table(made, "Exclusions, overrides and notes").query("Recording == 'Q'")
    starts = dict(zip(listed["Reason or note"], listed["Start (s)"], strict=True))
    assert [starts[text] for text in ("ceiling=4700", "exclude: creak", "a door slams")] == [
        first.start,
        second.start,
        3,
    ]
    assert (table(made, "Tokens")["ceiling"] == 4700).any()


def test_speaking_rate_and_pauses_by_hand():
    # Two turns of 3 s and 1 s, with one pause of 0.5 s. The 6 s between the turns are no pause.
    words = (Label("a", 0, 1), Label("b", 1.5, 2), Label("c", 2.1, 3), Label("d", 9, 10))
    vowels = tuple(Vowel("a", "a", time, time + 0.1) for time in (0.1, 0.5, 1.6, 2.2, 2.6, 9.1, 9.5))
    marks = Marks(np.array([[0.0, 3.0], [9.0, 10.0]]), vowels, phones=words, words=words)
    assert list(tempo(marks, 3.4).values()) == pytest.approx([60, 7 / 4, 7 / 3.5, 15, 0.5])
    few = replace(marks, words=(), phones=words[:1])
    assert np.isnan(list(tempo(few, 3.4).values())).all()


def test_a_result_limited_at_the_populations_edge_says_so(voices, monkeypatch):
    monkeypatch.setattr("voxlib.casework.standing.CaseStanding.verdict", lambda *_: True)
    found = compare(voices.questioned, voices.known, voices.manifest)
    assert 10 ** found.statements[0].interval[1] == pytest.approx(5)
    assert "limited to at most 5." in " ".join(limitations(found))
