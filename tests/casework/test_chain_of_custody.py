"""Converted recordings in a case: the refusals, the population, the audit and `verify`."""

import json
import shutil

import pytest

import voxlib
from validation.files.disk import sha256
from validation.files.runs import read_audit
from voxlib.population.members import Unused, read_population
from voxlib.population.summary import summarise
from voxlib.report.custody import custody_blocks, population_alterations

CASE = """reference = "1"
examiner = "E"
questioned = [{ audio = "call.wav" }]
known = [{ audio = "known.wav" }]
settings = { systems = ["pitch"] }
"""
ONE = {"runner": voxlib.Runner(jobs=1)}


@pytest.fixture(scope="module")
def finished(voices, tmp_path_factory):
    folder = tmp_path_factory.mktemp("converted")
    shutil.copy(voices.questioned, folder / "seized.wav")
    voxlib.process(folder / "seized.wav", folder / "cut.wav", end=1.5)
    voxlib.process(folder / "cut.wav", folder / "call.wav", low=100)
    voxlib.process(voices.known[0], folder / "known.wav", end=1.5)
    (folder / "case.toml").write_text(CASE, encoding="utf-8")
    voxlib.run_case(folder, **ONE)
    return folder


@pytest.fixture
def case(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "copy")


def test_the_audit_and_the_blocks_give_the_original_and_every_step(case):
    audit = read_audit(case / "results")
    first, second = audit["custody"]["../call.wav"]["conversions"]
    assert (first["input"]["sha256"], second["settings"]["low"]) == (sha256(case / "seized.wav"), 100)
    assert "call.log.json" in audit["inputs"]
    (summary,) = summarise([voxlib.Recording("call", case / "call.wav")], **ONE)
    facts, *_, table = custody_blocks(summary)
    assert {"seized.wav", sha256(case / "seized.wav")} <= set(facts.rows.values())
    assert list(table.frame["File made"]) == ["cut.wav", "call.wav"]
    assert summary.codecs == ("pcm_s16le",) * 3


def test_verify_checks_the_original(case):
    verified = voxlib.verify(case, **ONE)
    assert (verified.differences, verified.notes) == ([], [])
    with (case / "seized.wav").open("ab") as stream:
        stream.write(b"\0\0")
    (difference,) = voxlib.verify(case, **ONE).differences
    assert difference.startswith("seized.wav, the original of call.wav, no longer has")


def test_verify_finds_a_step_that_was_struck_from_the_log_before_the_run(case):
    log = json.loads((case / "call.log.json").read_bytes())
    log["settings"]["low"] = None
    (case / "call.log.json").write_text(json.dumps(log), encoding="utf-8")
    assert "history of call.wav" in voxlib.verify(case, **ONE).differences[0]
    voxlib.run_case(case, **ONE)
    (difference,) = voxlib.verify(case, **ONE).differences
    assert difference.startswith("The log of call.wav is not true")


def test_denoised_audio_and_cuts_of_one_original_get_no_likelihood_ratio(voices, tmp_path):
    clean, lost, start, end = (tmp_path / f"{name}.wav" for name in ("clean", "lost", "start", "end"))
    voxlib.process(voices.questioned, clean, end=4, denoise=True)
    shutil.copy(clean, lost)
    voxlib.process(voices.questioned, start, end=4)
    voxlib.process(voices.questioned, end, start=5, end=9)
    pairs = [(clean, voices.known[0]), (voices.known[0], lost), (start, end)]
    settings = voxlib.Settings(systems=["pitch"])
    findings = voxlib.compare_pairs(pairs, population=voices.manifest, settings=settings, **ONE).findings
    assert [one.refusal.code for one in findings] == ["denoised", "perhaps_denoised", "same_file"]
    assert [one.log10_lr for one in findings] == [None] * 3


def test_a_populations_denoised_recording_is_left_out(rows, saved, tmp_path):
    rows = rows.head(3).copy()
    for row, steps in enumerate(({"denoise": True}, {"hum": 50})):
        voxlib.process(rows.loc[row, "audio"], tmp_path / f"{row}.wav", end=4, **steps)
        rows.loc[row, "audio"] = f"{row}.wav"
    population = read_population(voxlib.PopulationSource(manifest=saved(rows)), seed=0, **ONE)
    assert [one.summary.name for one in population.unused(Unused.DENOISED)] == ["0.wav"]
    assert [text.rpartition(": ")[2] for text in population_alterations(population)] == ["1.wav."]
    assert tmp_path / "0.log.json" in population.files
