"""The `compare` command and the Python API."""

import json
import re
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from openpyxl import load_workbook
from pypdf import PdfReader

import voxlib

QUICK = ("--systems", "pitch", "--jobs", "1")


def pages(folder):
    return [" ".join(page.extract_text().split()) for page in PdfReader(folder / "report.pdf").pages]


def result(folder):
    return json.loads((folder / "result.json").read_text(encoding="utf-8"))


def test_the_contracts_files_with_known_recordings_as_given(cli, voices, tmp_path, monkeypatch):
    monkeypatch.chdir(voices.questioned.parent)
    shutil.copy("known-1.wav", copy := tmp_path / "copy.wav")
    known = ["./known-2.wav", "known-1.wav", str(copy)]
    sides = ["--questioned", "questioned.wav", *(part for one in known for part in ("--known", one))]
    done = cli("compare", *sides, "--population", voices.manifest, "--out", tmp_path, *QUICK)
    assert done.status == 0
    assert "was set aside: it repeats audio" in done.out

    trials, stated = pd.read_csv(tmp_path / "trials.csv"), result(tmp_path)
    assert trials[["questioned", "known", "system"]].to_numpy().tolist() == [
        ["questioned.wav", " + ".join(known), system] for system in ("pitch", "fused")
    ]
    assert stated["format_version"] == 1
    assert stated["log10_lr"] == pytest.approx(trials["log10_lr"].iloc[-1])
    tested = pd.read_csv(tmp_path / "validation-trials.csv").query("system == 'fused'")
    lr, same = 10 ** tested["log10_lr"], tested["same_speaker"]
    assert stated["cllr"] == pytest.approx(
        (np.log2(1 + 1 / lr[same]).mean() + np.log2(1 + lr[~same]).mean()) / 2
    )
    assert 0 < stated["cllr_min"] <= stated["cllr"]
    assert min(stated["eer"], stated["ci95_half_width"]) > 0
    summary = {row[0]: row[1:] for row in load_workbook(tmp_path / "workbook.xlsx")["Summary"].values if row}
    assert summary["log10 LR"][0] == pytest.approx(stated["log10_lr"])


def test_without_a_population_there_are_diagrams_and_no_conclusion(cli, voices, tmp_path):
    sides = ("--questioned", voices.questioned, "--known", voices.known[0])
    assert cli("compare", *sides, "--out", tmp_path, "--jobs", "1").status == 0
    assert [result(tmp_path)[key] for key in ("log10_lr", "cllr", "ci95_half_width")] == [None] * 3
    trials = pd.read_csv(tmp_path / "trials.csv", index_col="system")
    assert trials["log10_lr"].isna().all()
    assert trials.loc[["pitch", "phonemes", "stationary"], "score"].notna().all()
    text = pages(tmp_path)
    assert all("The voices are synthetic" in page for page in text)
    assert "Coincidence coefficient" in " ".join(text)
    assert not re.search("support|proposition|times as probable", " ".join(text))


def test_unsuitable_material_has_a_report_and_status_3(cli, voices, tmp_path):
    sides = ("--questioned", voices.questioned, "--known", voices.questioned)
    done = cli("compare", *sides, "--population", voices.manifest, "--out", tmp_path, *QUICK)
    assert (done.status, result(tmp_path)["log10_lr"]) == (3, None)
    assert "hold the same audio" in done.err
    first = pages(tmp_path)[0]
    assert "unsuitable for comparison" in first
    assert "hold the same audio" in first
    assert "times as probable" not in first


def test_pairs_keep_their_order_and_get_the_lr_of_a_single_comparison(cli, voices, tmp_path):
    one, first, second = map(str, (voices.questioned, *voices.known))
    asked = [[second, one], [one, one], [one, first], [second, one]]
    pd.DataFrame(asked, columns=["questioned", "known"]).to_csv(tmp_path / "pairs.csv", index=False)
    options = ("--population", voices.manifest, "--out", tmp_path / "out", *QUICK)
    assert cli("compare", "--pairs", tmp_path / "pairs.csv", *options).status == 0
    fused = pd.read_csv(tmp_path / "out" / "trials.csv").query("system == 'fused'")
    assert fused[["questioned", "known"]].to_numpy().tolist() == asked
    assert (
        fused["log10_lr"].isna().tolist() == fused["reason"].notna().tolist() == [False, True, False, False]
    )
    alone = voxlib.compare(
        one,
        first,
        population=str(voices.manifest),
        settings=voxlib.Settings(systems=["pitch"]),
        runner=voxlib.Runner(jobs=1),
    )
    assert fused["log10_lr"].iloc[2] == pytest.approx(alone.log10_lr)
    assert result(tmp_path / "out")["cllr"] == alone.findings[0].validation.assessment.result()["cllr"]
    assert "Unsuitable 1" in pages(tmp_path / "out")[0]


def test_each_questioned_recording_of_a_manifest_gets_its_own_lr(cli, voices, tmp_path):
    rows = {"audio": [voices.questioned, voices.known[1], voices.known[1]], "end": [None, None, 1.0]}
    pd.DataFrame(rows).to_csv(tmp_path / "questioned.csv", index=False)
    sides = ("--questioned", tmp_path / "questioned.csv", "--known", voices.known[0])
    done = cli("compare", *sides, "--population", voices.manifest, "--out", tmp_path / "out", *QUICK)
    assert done.status == 3
    stated, text = result(tmp_path / "out"), pages(tmp_path / "out")
    first, second, third = stated["comparisons"]
    assert stated["log10_lr"] is third["log10_lr"] is None
    assert first["log10_lr"] != second["log10_lr"]
    assert f"Q1 {first['lr']} " in text[0]
    assert f"Q2 {second['lr']} " in text[0]
    low, high = re.search(r"runs from about (\S+) .*?to ([\d./]*\d)", done.out).groups()
    assert re.search(f"Q1 .*?{low} .*?to {high}.* Q2 ", text[0])
    assert "For Q3, the material is unsuitable" in text[0]
    assert "Score table" in " ".join(text)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--questioned {q}", "--questioned and --known"),
        ("--questioned {q} --known {k} --pairs {k}", "or else --pairs"),
        ("--pairs pairs.csv", "need a population"),
        ("--questioned {q} --known {k} --exclude-speaker S01", "need a population"),
        ("--questioned {q} --known {p}", "name different speakers"),
        ("--questioned {q} --known {k} --population {p} --settings scale.toml", "absent.toml"),
        ("--questioned {q} --known {k} --population {p} --tier absent", "absent"),
        ("--questioned {q} --known {k} --population {p} --out scale.toml/out", "is a file"),
    ],
)
def test_bad_input_is_refused_before_the_population_is_read(
    cli, voices, tmp_path, monkeypatch, arguments, message
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("voxlib.commands.case_inputs.read_population", lambda *_, **__: pytest.fail("read"))
    (tmp_path / "scale.toml").write_text('verbal_scale = "absent.toml"', encoding="utf-8")
    paths = {"q": voices.questioned, "k": voices.known[0], "p": voices.manifest}
    done = cli("compare", "--out", "out", *QUICK, *(part.format(**paths) for part in arguments.split()))
    assert done.status == 2
    assert message in done.err
    assert not (tmp_path / "out").exists()


def test_importing_voxlib_loads_no_library_and_every_name_resolves():
    code = "import sys, voxlib; print(sorted({'numpy', 'pandas', 'pydantic', 'typer'} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
    assert all(getattr(voxlib, name) for name in voxlib.__all__)
