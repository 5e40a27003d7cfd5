"""The demo, and the examples of docs/api.md on its files."""

import re
import shutil
import socket
from functools import partial
from pathlib import Path

import pytest
from openpyxl import load_workbook
from pypdf import PdfReader

from validation.files.runs import read_audit
from voxlib.commands import demonstration


def test_the_demo_runs_twice_without_a_network_and_the_api_examples_run_on_it(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("the network was used"))
    monkeypatch.chdir(tmp_path)
    done = cli("demo", "demo", "--jobs", "1")
    assert done.status == 0
    assert "FAIL" not in done.out
    assert "support for the same-speaker proposition" in done.out
    places = re.findall(r"(?m):\s+(demo\S+)$", done.out)
    assert len(places) == 7
    assert all(Path(place).exists() for place in places)

    case = Path("demo/case.toml")
    case.write_text(case.read_text("utf-8").replace("(your name)", "Edited"), encoding="utf-8")
    page = (Path(__file__).parents[2] / "docs" / "api.md").read_text(encoding="utf-8")
    examples = re.findall(r"(?s)```python\n(.*?)```", page)
    assert 'voxlib.demo("demo"' in examples[0]
    exec("\n".join(examples), {})
    assert read_audit(Path("demo/results"))["run"].startswith("0002")
    assert "Edited" in PdfReader("demo/results/report.pdf").pages[0].extract_text()
    book = load_workbook("demo/results/workbook.xlsx", read_only=True)
    assert len(book.sheetnames) <= 25 and not any("(" in name for name in book.sheetnames)
    assert [row[0] for row in book["Index"].values][2:] == book.sheetnames[2:]
    assert any("times as probable" in str(row) for row in list(book.active.values)[:20])
    book.close()
    assert "Approver" in PdfReader("demo/validation/report.pdf").pages[-1].extract_text()
    for name in ("results", "validation"):
        assert all(
            "The voices are synthetic" in p.extract_text() for p in PdfReader(f"demo/{name}/report.pdf").pages
        )


def test_the_demo_keeps_out_of_a_real_case(cli, tmp_path):
    cli("case", "new", tmp_path)
    done = cli("demo", tmp_path)
    assert done.status == 2
    assert [path.name for path in tmp_path.iterdir()] == ["case.toml"]


@pytest.mark.parametrize(
    "used", ["population.csv", "recordings/call.wav", "results/report.pdf", "validation"]
)
def test_a_used_folder_is_refused_before_anything_is_written(cli, tmp_path, used):
    (tmp_path / used).parent.mkdir(exist_ok=True)
    (tmp_path / used).write_text("mine")
    before = set(tmp_path.rglob("*"))
    done = cli("demo", tmp_path)
    assert (done.status, set(tmp_path.rglob("*"))) == (2, before)
    assert "Choose a new folder" in done.err


def test_a_demo_whose_manifest_was_edited_is_refused_before_anything_is_written(cli, tmp_path, monkeypatch):
    few = partial(demonstration.make_voices, speakers=1, seconds=1)
    monkeypatch.setattr(demonstration, "make_voices", few)
    assert cli("demo", tmp_path, "--jobs", "1").status == 3  # One speaker is no population.
    shutil.rmtree(tmp_path / "population")
    (tmp_path / "population.csv").write_text("mine")
    assert "population.csv: is not as the demo makes it" in cli("demo", tmp_path, "--jobs", "1").err
    assert not (tmp_path / "population").exists()
