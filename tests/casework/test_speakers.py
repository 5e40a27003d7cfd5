"""Recordings with a second speaker, and the files with which a checker hears what was used."""

import json
import shutil

import numpy as np
import pytest
import soundfile
from pypdf import PdfReader

import voxlib
from voxlib.population.members import Unused, read_population
from voxlib.recordings.manifests.manifest import read_manifest
from voxlib.recordings.spans import covered, merge, total
from voxlib.recordings.textgrids.textgrid import read_textgrid, write_tiers
from voxlib.report.limitations import limitations

QUICK = ("--systems", "pitch", "--jobs", "1")
RATE = 16000
#: The man speaks in these seconds of the conversation, and a woman between them. It rings for the first two.
HIS = np.array([[2.0, 7.0], [11.0, 16.0], [20.0, 25.0]])


@pytest.fixture(scope="module")
def sources(shared):
    names = ("26-495", "26-496", "32-21631")
    return [shared / f"speech/studio/{name}.opus" for name in names]


@pytest.fixture
def talk(sources, tmp_path):
    man, woman = (soundfile.read(path)[0] for path in (sources[0], sources[2]))
    time = np.arange(29 * RATE) / RATE
    his = covered(HIS, time, time + 1 / RATE) > 0
    samples = np.where(his, man[: len(time)] / man.std(), woman[: len(time)] / woman.std())
    samples[: 2 * RATE] = np.sin(2 * np.pi * 425 * time[: 2 * RATE])
    soundfile.write(tmp_path / "talk.wav", samples / 25, RATE)
    return tmp_path / "talk.wav"


def first_page(folder):
    return " ".join(PdfReader(folder / "report.pdf").pages[0].extract_text().split())


def labelled(path, tier):
    found = {}
    for one in read_textgrid(path).get_tier_by_name(tier):
        found.setdefault(one.text, []).append((one.start_time, one.end_time))
    return {text: merge(rows) for text, rows in found.items()}


def test_inspect_counts_the_voices(cli, shared, talk, sources):
    for model in ((), ("--model", shared / "models/campplus.onnx")):
        entries = json.loads(cli("inspect", talk, sources[1], "--json", *model).out)
        assert [entry["voices"] for entry in entries] == [2, 1]
        assert entries[0]["voices_method"] == ("network" if model else "cepstra")


def test_a_conversation_is_refused_and_its_draft_leads_to_a_result(cli, talk, sources, tmp_path):
    out = tmp_path / "out"
    sides = ("--questioned", talk, "--known", sources[1], "--out", out, *QUICK)
    refused = cli("compare", *sides)
    assert refused.status == 3
    assert "seems to hold 2 voices" in refused.err and "--one-speaker" in refused.err
    assert str(out / "speech/Q-turns.TextGrid") in refused.out
    assert "seems to hold 2 voices" in first_page(out)

    shutil.copy(out / "speech/Q-turns.TextGrid", talk.with_suffix(".TextGrid"))
    assert cli("compare", *sides, "--questioned-turn", "A").status == 0
    assert not (out / "speech/Q-turns.TextGrid").exists()
    used = labelled(out / "speech/Q-left-out.TextGrid", "used")["used"]
    assert covered(HIS, *used.T).sum() > max(0.95 * total(used), 9)


def test_the_results_hold_exactly_what_was_used(cli, talk, sources, tmp_path):
    turns = [(0, 7, "Caller"), (7, 11, "Officer"), (11, 16, "Caller")]
    write_tiers({"turns": turns, "exclude": [(12, 13, "cough")]}, 29, talk.with_suffix(".TextGrid"))
    recording, out = voxlib.Recording("talk", talk, turn="caller", end=20), tmp_path / "out"
    options = {"settings": voxlib.Settings(systems=["pitch"]), "runner": voxlib.Runner(jobs=1)}
    voxlib.compare(recording, sources[1], out=out, **options)
    used = labelled(out / "speech/Q-left-out.TextGrid", "used")["used"]
    left_out = labelled(out / "speech/Q-left-out.TextGrid", "left out")
    assert left_out["excluded by the examiner: cough"].tolist() == [[12, 13]]
    assert left_out["not a turn of caller"].tolist() == [[7, 11], [16, 20]]
    assert left_out["outside the chosen stretch"].tolist() == [[20, 29]]
    assert covered(left_out["tone"], 0, 2) > 1.9
    assert total(used) + sum(map(total, left_out.values())) == pytest.approx(29)
    whole, heard = soundfile.read(talk)[0], soundfile.read(out / "speech/Q-used.wav")[0]
    expected = np.concatenate([whole[first:last] for first, last in np.rint(used * RATE).astype(int)])
    assert np.corrcoef(expected, heard)[0, 1] > 0.9999
    assert "2 s of tones in talk" in first_page(out)


def test_her_declaration_is_followed_printed_and_verified(cli, talk, sources, tmp_path):
    sides = ("--questioned", talk, "--known", sources[1], "--out", tmp_path / "out", *QUICK)
    assert cli("compare", *sides, "--one-speaker").status == 0
    assert "only one person speaks in the part that was used. The program had estimated 2" in first_page(
        tmp_path / "out"
    )
    assert cli("verify", tmp_path / "out", "--jobs", "1").status == 0


def test_a_stray_voice_within_the_turns_is_pointed_out(talk, sources, shared):
    turns = [(2, 7, "A"), (11, 25, "A"), (25, 29, "B")]
    write_tiers({"turns": turns}, 29, talk.with_suffix(".TextGrid"))
    settings = voxlib.Settings(systems=["pitch"], model=shared / "models/campplus.onnx")
    recording = voxlib.Recording("talk", talk, turn="A")
    comparison = voxlib.compare(recording, sources[1], settings=settings, runner=voxlib.Runner(jobs=1))
    stray = comparison.findings[0].question.questioned.voices.stray
    assert covered(stray, 16, 20) > max(2, 0.7 * total(stray))
    said = f"Another voice may be heard in the turns of A in talk, at {stray[0, 0]:.1f} to"
    assert any(text.startswith(said) for text in limitations(comparison))


@pytest.mark.parametrize(("cell", "left_out"), [("", 1), ("No", 1), ("YES", 0), ("TRUE", 0)])
def test_a_conversation_in_the_population_is_left_out_unless_declared(talk, tmp_path, cell, left_out):
    (tmp_path / "m.csv").write_text(f"audio;speaker;One speaker\n{talk.name};a;{cell}\n", encoding="utf-8")
    source = voxlib.PopulationSource(manifest=tmp_path / "m.csv")
    population = read_population(source, voxlib.Runner(jobs=1), seed=0)
    assert len(population.unused(Unused.SEVERAL_VOICES)) == left_out
    assert bool(population.groups) != bool(left_out)


def test_an_unclear_declaration_is_refused(talk, tmp_path):
    (tmp_path / "m.csv").write_text(f"audio,speaker,one_speaker\n{talk.name},a,maybe\n", encoding="utf-8")
    with pytest.raises(voxlib.InputError, match="line 2: one_speaker is maybe"):
        read_manifest(tmp_path / "m.csv")
