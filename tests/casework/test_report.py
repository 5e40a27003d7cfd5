"""What the case report says."""

import re
import shutil
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import tgt
from pypdf import PdfReader

import voxlib
from validation.files.disk import sha256
from validation.report.blocks import Charts, Contents, Table, Text
from validation.report.pdf import write_pdf
from validation.weighing import Weigher
from voxlib.casework.case_file import CaseDetails, Propositions
from voxlib.casework.exhibits import measure_exhibits
from voxlib.report.case import case_report
from voxlib.report.limitations import limitations
from voxlib.report.network import network_blocks
from voxlib.report.shares import shares, statistic_differences

PITCH = voxlib.Settings(systems=["pitch"])


def compare(questioned, known, population, settings=PITCH):
    return voxlib.compare(
        questioned, known, population=population, settings=settings, runner=voxlib.Runner(1)
    )


def exhibits_of(comparison):
    acoustics = comparison.selection.settings.acoustics
    return measure_exhibits(comparison.questions, [], {}, acoustics, voxlib.Runner(1))


def report(comparison):
    return case_report(comparison, CaseDetails(), exhibits_of(comparison))


def pages(made, folder):
    write_pdf(made, folder / "report.pdf")
    return [" ".join(page.extract_text().split()) for page in PdfReader(folder / "report.pdf").pages]


def main_part(made):
    """The report without its contents and its annex, whose pictures are slow to draw."""
    return replace(made, blocks=list(takewhile(lambda block: not isinstance(block, Contents), made.blocks)))


def table(made, title):
    return next(block.frame for block in made.blocks if isinstance(block, Table) and block.title == title)


@pytest.fixture(scope="module")
def same(voices):
    return compare(voices.questioned, voices.known, voices.manifest)


@pytest.fixture(scope="module")
def exhibits(same):
    return exhibits_of(same)


def test_page_one_holds_all_that_a_judge_needs(same, exhibits, tmp_path):
    made = case_report(same, CaseDetails(), exhibits)
    first, *rest = pages(made, tmp_path)
    assert same.log10_lr > 0
    assert "times as probable if the questioned speaker is the known speaker as" in first
    for words in (
        "Different-speaker proposition:",
        "95% interval",
        "support for the same-speaker",
        "same-speaker pairs, and in",
        same.statements[0].limits,
        "cannot match the language",
        "close rel",
    ):
        assert words in first
    assert first.index("SIVE") == first.index("SIVE, a published method")
    assert all("The voices are synthetic" in page for page in (first, *rest))

    contents = next(number for number, page in enumerate(rest) if "Contents" in page)
    main, annex = " ".join([first, *rest[:contents]]), " ".join(rest[contents + 1 :])
    assert contents < 6
    assert "Second examiner" in rest[contents - 1]
    assert not re.search(r"log10|unbounded|before bounding|p\(E", main)
    assert "They are not the result" in rest[contents + 1]
    assert "a cross-check and not the reported LR" in annex
    assert same.questions[0].questioned.sha256 in annex
    cited = set(re.findall(r"\((\w+)[\w .]*, (\d{4})\)", main + annex))
    assert len(cited) >= 5
    assert all(re.search(rf"{name}, [^()]*\({year}\)\. ", " ".join(rest[-2:])) for name, year in cited)

    charts = [chart for block in made.blocks if isinstance(block, Charts) for chart in block.charts]
    tippett = next(chart for chart in charts if chart.title == "Tippett plot: fused")
    assert {one.x[0] for one in tippett.series if one.label == "This case"} == {same.log10_lr}
    among = next(chart for chart in charts if chart.title.startswith("The case among"))
    assert [one.x for one in among.series if one.label == "Q"] == [[same.findings[0].outcomes["pitch"].score]]
    assert [chart.title for chart in charts].count("Long-term spectra") == 1
    odds = dict(table(made, "Prior and posterior odds").to_numpy())
    assert odds["1:1"] == f"{same.statements[0].lr}:1"


def test_the_conclusion_quotes_the_examiner_and_keeps_her_opinion_apart(same, exhibits, tmp_path):
    propositions = Propositions(same="He made the call.", different="Another man made it.")
    details = CaseDetails(
        propositions=propositions, instructions="By letter.", qualifications="PhD.", opinion="I think so."
    )
    first, *rest = pages(main_part(case_report(same, details, exhibits)), tmp_path)
    assert "as probable if “He made the call” is true as they are if “Another man made it” is true" in first
    assert "I think so." not in first
    assert re.search(r"By letter\..*PhD\..*not part of the likelihood ratio.*I think so\.", " ".join(rest))


@pytest.mark.parametrize("count", [2, 4])
def test_page_one_holds_several_recordings_and_loses_no_limitation(
    same, exhibits, count, tmp_path, monkeypatch
):
    several = replace(same, findings=[*same.findings] * count, questions=[*same.questions] * count)
    shown = [replace(exhibits[0], label=f"Q{number + 1}") for number in range(count)]
    stated = [f"Fault {number} is one that takes some words to explain." for number in range(30)]
    monkeypatch.setattr("voxlib.report.case.limitations", lambda *_, **__: stated)
    first, *rest = pages(main_part(case_report(several, CaseDetails(), [*shown, *exhibits[1:]])), tmp_path)
    assert f"Q{count} {same.statements[0].lr} " in first
    assert "1. The recordings" in rest[0] and "main limitations" not in rest[0]
    here, later = ([text for text in stated if text in page] for page in (first, " ".join(rest)))
    assert len(here) >= 3 and here + later == stated
    assert f"Another {len(later)} limitations" in first


def test_a_systems_share_follows_what_it_tells_of_the_speakers():
    # With fewer speakers, the fusion leans on purpose towards its best system.
    questioned = np.tile(np.arange(5000), 2)
    known = np.r_[np.arange(5000), np.roll(np.arange(5000), 1)]
    same, noise = questioned == known, np.random.default_rng(0).normal(size=(3, 10_000))
    scores = pd.DataFrame({"deaf": noise[0], "fair": noise[1] + 1.5 * same, "good": noise[2] + 3 * same})
    weigher = Weigher.fit(scores, same, questioned, known, cap=None)
    found = shares(
        SimpleNamespace(
            systems=list(scores), design=SimpleNamespace(same=same), scores=scores, weigher=weigher
        )
    )
    # Independent normal scores add to the log LR's gap in proportion to the squares of their distances.
    assert list(found) == ["good", "fair", "deaf"]
    assert list(found.values()) == pytest.approx([0.8, 0.2, 0], abs=0.04)


def test_the_statistic_that_sets_two_sides_apart_is_shown(same):
    finding = same.findings[0]
    _, known, population = finding.features["pitch"]
    statistics = known["statistics"].mean(axis=0, keepdims=True)
    statistics[0, 2] += 5
    features = {"pitch": ({"statistics": statistics}, known, population)}
    found = statistic_differences(replace(finding, features=features), "pitch")
    assert found.loc[2, ["questioned", "same", "different"]].tolist() == [100, 0, 0]
    assert (found.drop(2)[["same", "different"]] > 99).all(axis=None)


def test_the_network_is_described_from_its_own_file(shared):
    path = shared / "models" / "campplus.onnx"
    about, facts = network_blocks(path, sha256(path))
    assert "CAM++ (Wang et al., 2023)" in about.text
    assert "Chinese-English" in facts.rows["Training data"]
    assert sha256(path) in facts.rows.values()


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
        "as probable if the questioned speaker is another speaker from the relevant population as" in texts[0]
    )
    assert "support for the different-speaker proposition over" in texts[0]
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


def test_a_result_limited_at_the_populations_edge_says_so(voices, monkeypatch):
    monkeypatch.setattr("voxlib.casework.standing.CaseStanding.verdict", lambda *_: True)
    found = compare(voices.questioned, voices.known, voices.manifest)
    assert 10 ** found.statements[0].interval[1] == pytest.approx(5)
    assert "limited to at most 5." in " ".join(limitations(found))
