"""The case folder: its template, its errors, a saved case, and reruns."""

import json
import re
import shutil
from pathlib import Path

import docx
import pytest
from PIL import Image
from pypdf import PdfReader

import voxlib
from validation.files.differences import StoredRun
from validation.files.runs import read_audit
from validation.files.toml_files import read_toml
from voxlib.acoustics.network import Network
from voxlib.commands.case import TEMPLATE, Case

SAVED = Path(__file__).with_name("data") / "case-v1"
SMALL = """reference = "1"
examiner = "E"
[[questioned]]
audio = "recordings/questioned.wav"
end = 3
[[known]]
audio = "recordings/known-1.wav"
end = 3
"""


@pytest.fixture
def case(voices, tmp_path):
    """A short case without a population."""
    shutil.copytree(voices.questioned.parent, tmp_path / "recordings")
    (tmp_path / "case.toml").write_text(SMALL, encoding="utf-8")
    return tmp_path


def run(folder):
    return voxlib.run_case(str(folder), runner=voxlib.Runner(jobs=1))


def test_a_new_case_lists_what_to_fill_in_and_is_never_overwritten(cli, tmp_path):
    assert cli("case", "new", tmp_path / "new").status == 0
    done = cli("case", "run", tmp_path / "new")
    assert done.status == 2
    assert re.findall(r"(\S+) = '': fill in", done.err) == [
        "reference",
        "examiner",
        "questioned[1].audio",
        "known[1].audio",
        "population.manifest",
        "population.relevance",
    ]
    (tmp_path / "new" / "case.toml").write_text("mine", encoding="utf-8")
    assert cli("case", "new", tmp_path / "new").status == 2
    assert (tmp_path / "new" / "case.toml").read_text(encoding="utf-8") == "mine"


def test_every_optional_key_of_the_template_is_accepted(tmp_path):
    text = re.sub(r"(?m)^# (\w+ = |\[\[)", r"\1", TEMPLATE.read_text(encoding="utf-8")).replace('""', '"x"')
    (tmp_path / "case.toml").write_text(text, encoding="utf-8")
    case = read_toml(tmp_path / "case.toml", Case)
    assert (case.questioned[0].start, case.population.exclude_speakers) == (12.5, ("017",))
    assert set(case.laboratory.files) == {"logo", "template", "font"}
    assert case.population_fit.speaking_style.startswith("Why the way")
    assert case.population.source.where == ("sex=male",)


def test_a_version_1_case_means_what_the_same_keys_mean_in_version_2(tmp_path):
    text = (SAVED / "case.toml").read_text(encoding="utf-8")
    (tmp_path / "case.toml").write_text(text.replace("version = 1", "version = 2"), encoding="utf-8")
    old, new = (read_toml(folder / "case.toml", Case) for folder in (SAVED, tmp_path))
    assert (old.format_version, old.changed(format_version=2)) == (1, new)
    assert (old.relevance, old.opinion, old.laboratory.template) == ("Men of one town.", "", None)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("examiner", "examinor", "Did you mean 'examiner'"),
        ("end = 3", "chanel = 1", "Did you mean 'channel'"),
        ("end = 3", "end = 3\nstart = 4", "start must be before end"),
        ("end = 3", "pitch_floor = 5", "questioned[1].pitch_floor: should be greater than or equal to 30"),
        ("end = 3", "pitch_floor = 200\npitch_ceiling = 100", "questioned[1]: pitch_floor must be below"),
        ("[[q", '[settings]\nmodel = ["case.toml", "b.onnx"]\n[[q', "settings.model: b.onnx is not found"),
        ("[[q", "[settings]\nmodel = [1]\n[[q", "settings.model: give the path of an ONNX file"),
        ("known-1", "absent", "known[1].audio: recordings/absent.wav is not found"),
        ("reference", "format_version = 3\nreference", "from a newer release"),
        ("[[q", '[laboratory]\nlogo = "case.toml"\n[[q', "cannot be read as a logo"),
        ("[[q", '[laboratory]\nfont = "absent.ttf"\n[[q', "laboratory.font: absent.ttf is not found"),
    ],
)
def test_a_fault_in_the_case_is_named_before_any_audio_is_read(cli, case, monkeypatch, old, new, message):
    monkeypatch.setattr("voxlib.commands.case_inputs.summarise", lambda *_, **__: pytest.fail("read"))
    (case / "case.toml").write_text(SMALL.replace(old, new, 1), encoding="utf-8")
    done = cli("case", "run", case)
    assert done.status == 2
    assert message in done.err.replace("\\", "/")


def test_a_saved_version_1_case_from_windows_runs_and_prints_its_wording(voices, tmp_path):
    folder = shutil.copytree(voices.manifest.parent, tmp_path / "moved")
    shutil.copytree(SAVED, folder, dirs_exist_ok=True)
    (folder / "art").mkdir()
    Image.new("RGB", (40, 20), "navy").save(folder / "art" / "logo.png")
    saved = json.loads((SAVED / "results" / "result.json").read_text(encoding="utf-8"))

    comparison = run(folder)
    assert comparison.log10_lr * saved["log10_lr"] > 0
    assert comparison.findings[0].validation.speakers == 23
    assert not any("cannot be compared" in change for change in comparison.changes)
    pages = PdfReader(folder / "results" / "report.pdf").pages
    first, *rest = (" ".join(page.extract_text().split()) for page in pages)
    for words in ("Expert opinion", "2027/1 Šiauliai", "=Examiner <b>", "Who made the call?", "Men of one"):
        assert words in first
    assert "Another man made the call." in first
    assert "Our own explanation." in first
    assert "is not the probability that either proposition is true" in first
    assert any("Conclusion and signatures" in page and "Checker" in page for page in rest)
    editable = docx.Document(folder / "results" / "report.docx")
    assert editable.paragraphs[0].text == "Expert opinion"
    assert "=Examiner <b>" in [cell.text for cell in editable.tables[0].column_cells(1)]
    assert all("Fonoskopijos skyrius" in page.extract_text() for page in pages)
    assert "A long [ɔː]." in "".join(page.extract_text() for page in pages)
    assert pages[0].images


def test_a_rerun_keeps_to_its_systems_and_says_what_changed(case, monkeypatch, shared):
    first = run(case)
    assert "neural" in first.selection.absent

    network = Network(shared / "models/campplus.onnx", "a" * 64)
    monkeypatch.setattr("voxlib.systems.network_file.find_model", lambda *_: network)
    (case / "case.toml").write_text(SMALL.replace("end = 3", "end = 2", 1), encoding="utf-8")
    second = run(case)
    assert list(second.selection.systems) == list(first.selection.systems)
    assert second.selection.absent["neural"].code == "not_in_earlier_run"
    assert "keeps to the systems of its earlier run" in read_audit(case / "results")["absent"]["neural"]
    changes = "\n".join(second.changes)
    assert "questioned.end was 3.0, is 2.0" in changes
    assert "case.toml has changed" in changes
    assert "score moved" in changes

    (case / "case.toml").write_text(SMALL + '[settings]\nsystems = ["pitch", "neural"]', encoding="utf-8")
    assert any(change.startswith("settings: systems was") for change in run(case).changes)
    assert read_audit(case / "results")["settings"]["model_sha256"] == "a" * 64
    assert len(list(case.glob("results/runs/*/report.pdf"))) == 3


def test_a_workbook_held_open_loses_neither_run(cli, case, monkeypatch):
    (case / "case.toml").write_text(SMALL + '[settings]\nsystems = ["pitch"]', encoding="utf-8")
    run(case)
    before, rename = read_audit(case / "results"), Path.rename

    def held(path, target):
        if path == case / "results" / "workbook.xlsx":
            raise PermissionError(13, "Permission denied")
        return rename(path, target)

    monkeypatch.setattr(Path, "rename", held)
    done = cli("case", "run", case, "--jobs", "1")
    assert done.status == 2
    assert "Close it in the program that has it open" in done.err
    assert (read_audit(case / "results"), StoredRun(case / "results").changed_files()) == (before, [])
    assert len(list(case.glob("results/runs/*/report.pdf"))) == 2
