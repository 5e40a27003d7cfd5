"""`voxlib case review` measures the exhibits as the case then does."""

import pandas as pd
import pytest
from pypdf import PdfReader

import voxlib
from voxlib.commands.case import open_case
from voxlib.commands.comparing import answer

CASE = """reference = "1"
examiner = "E"
[[questioned]]
audio = '{questioned}'
end = 3
[[known]]
audio = '{known}'
end = 3
{more}
"""
ONE = {"runner": voxlib.Runner(jobs=1)}


def write_case(folder, questioned, known, more=""):
    text = CASE.format(questioned=questioned, known=known, more=more)
    (folder / "case.toml").write_text(text, encoding="utf-8")


def test_a_studio_recording_is_reviewed_in_the_band_of_the_call(shared, tmp_path):
    call, studio = shared / "speech/call/26-495.wav", shared / "speech/studio/26-496.opus"
    write_case(tmp_path, call, studio, '[settings]\nsystems = ["pitch"]')
    review = voxlib.review_case(tmp_path, **ONE)

    case = open_case(tmp_path)
    _, exhibits = answer(case.asked, None, case.settings, detailed=True, for_report=True, **ONE)
    for reviewed, reported in zip(review.exhibits, exhibits, strict=True):
        pd.testing.assert_frame_equal(reviewed.tokens, reported.tokens)
    assert [one.band.name for one in review.exhibits] == ["telephone"] * 2
    assert review.exhibits[1].summary.quality.band.name == "wide"
    written = pd.read_csv(tmp_path / "review" / "tokens.csv")
    assert list(written["exhibit"]) == [one.label for one in exhibits for _ in one.tokens.index]
    assert "telephone band" in PdfReader(tmp_path / "review" / "review.pdf").pages[0].extract_text()
    assert not (tmp_path / "results").exists()


def test_an_exhibits_own_pitch_limits_hold_for_it_alone(voices, tmp_path, monkeypatch):
    monkeypatch.setattr("voxlib.commands.measure_job._pages", lambda *_: [])
    settings = '[settings]\nsystems = ["pitch"]\nacoustics = { pitch_floor = 70, pitch_ceiling = 400 }'
    write_case(tmp_path, voices.questioned, voices.known[0], settings)
    usual = voxlib.review_case(tmp_path, **ONE).exhibits[1].tokens["f0"].median()
    write_case(tmp_path, voices.questioned, voices.known[0], f"pitch_ceiling = {round(usual)}\n{settings}")
    questioned, known = voxlib.review_case(tmp_path, **ONE).exhibits
    assert (questioned.pitch_range, known.pitch_range) == ((70, 400), (70, round(usual)))

    case = open_case(tmp_path)
    comparison, _ = answer(case.asked, None, case.settings, detailed=True, **ONE)
    assert comparison.findings[0].features["pitch"][1]["f0"].max() <= round(usual)


def test_the_populations_conditions_decide_the_band_and_nothing_is_scored(voices, tmp_path, monkeypatch):
    monkeypatch.setattr("voxlib.casework.examining.PopulationModel", lambda *_: pytest.fail("scored"))
    monkeypatch.setattr("voxlib.commands.measure_job._pages", lambda *_: [])
    more = f"""[[questioned]]
        audio = '{voices.known[0]}'
        end = 4
        [population]
        manifest = '{voices.manifest}'
        relevance = "Any."
        """
    # It is still in the wide band, but too much narrower than the population to be compared there.
    voxlib.process(voices.questioned, tmp_path / "narrow.wav", end=3, high=5600)
    write_case(tmp_path, "narrow.wav", voices.known[0], more)
    review = voxlib.review_case(tmp_path, **ONE)
    assert [one.band.name for one in review.exhibits] == ["telephone", "wide", "telephone"]
    assert {one.summary.quality.band.name for one in review.exhibits} == {"wide"}
    assert "hold the same audio" in review.lines[-1]
