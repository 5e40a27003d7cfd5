import json
import shutil
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pypdf
import pytest
import soundfile
import soxr
import tgt
from scipy import signal

from validation.errors import InputError
from voxlib.acoustics.settings import AcousticSettings
from voxlib.commands import measuring
from voxlib.recordings.model import Recording
from voxlib.runner import Runner

RATE = 16000
FORMANTS = {"ɑ": (700, 1150, 2500, 3500, 4500), "ɛ": (520, 1800, 2550, 3500, 4500)}
VOWELS = [(0.2, 0.5, "ɑ"), (0.7, 1.0, "ɛ"), (1.2, 1.5, "ɑ"), (1.7, 2.0, "ɛ")]
ALONE = Runner(jobs=1, cache=None)


def write_voice(path, *, rate=RATE, f0=125, **tiers):
    """Four vowels with known F0 and formants, and their TextGrid with any further tiers."""
    samples = np.random.default_rng(0).normal(0, 1e-4, round(2.2 * RATE))
    for start, end, label in VOWELS:
        wave = np.zeros(round((end - start) * RATE))
        wave[:: RATE // f0] = 1
        wave = signal.lfilter([1], [1, -0.9], wave - wave.mean())
        for formant in FORMANTS[label]:
            pole = np.exp((-np.pi * 90 + 2j * np.pi * formant) / RATE)
            wave = signal.lfilter([1], np.poly([pole, pole.conjugate()]).real, wave)
        wave += np.random.default_rng(1).normal(0, 0.003 * wave.std(), len(wave))
        samples[round(start * RATE) :][: len(wave)] += 0.3 * wave / np.abs(wave).max()
    soundfile.write(path, soxr.resample(samples, RATE, rate), rate)
    grid = tgt.TextGrid()
    for name, intervals in ({"phones": VOWELS} | tiers).items():
        grid.add_tier(tgt.IntervalTier(0, 2.2, name, [tgt.Interval(*interval) for interval in intervals]))
    tgt.write_to_file(grid, str(path.with_suffix(".TextGrid")), format="long")
    return Recording(path.name, path)


def sheet(folder, name):
    return pd.read_excel(folder / "workbook.xlsx", sheet_name=name, keep_default_na=False)


def test_the_command_writes_the_contracts_files_with_the_right_values(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_voice(tmp_path / "=wide.wav")
    write_voice(tmp_path / "call.wav", rate=8000, f0=100)
    assert cli("measure", "./=wide.wav", "call.wav", "--out", "out", "--jobs", 1).status == 0
    pitch, tokens, frames = (pd.read_csv(f"out/{name}.csv") for name in ("pitch", "tokens", "frames"))

    assert list(pitch)[:6] == ["recording", "time", "f0", "highest_harmonic", "clearness", "timbre"]
    wide = pitch[pitch.recording == "./=wide.wav"]
    assert wide.time.to_numpy() == pytest.approx(np.arange(220) / 100)
    assert wide.f0[25:45].to_numpy() == pytest.approx(125, rel=0.005)
    assert wide.iloc[55:65, 2:6].isna().all(axis=None)

    assert list(zip(tokens.start, tokens.end, tokens.label, strict=True)) == VOWELS * 2
    assert tokens.f0.to_numpy() == pytest.approx([125] * 4 + [100] * 4, rel=0.005)
    expected = np.array([FORMANTS[label][:3] for label in tokens.label])
    assert tokens[["f1", "f2", "f3"]].to_numpy() == pytest.approx(expected, rel=0.08)
    assert tokens.f4.isna().tolist() == [False] * 4 + [True] * 4
    assert tokens.excluded.isna().all()
    assert len(frames) == 8 * 12
    assert {"recording", "label", "time", "f5", "b4", "f3_f1", "a4_a1", "lsf10", "gap9"} <= set(frames)

    book = openpyxl.load_workbook("out/workbook.xlsx")
    assert book.sheetnames == ["Summary", "Recordings", "Pitch", "Vowels", "Tokens", "Notes"]
    assert sheet(Path("out"), "Recordings").band.tolist() == ["wide", "telephone"]
    assert sheet(Path("out"), "Vowels").seconds.tolist() == pytest.approx([0.6] * 4)
    summary = sheet(Path("out"), "Pitch").query("measure == 'f0'")
    assert summary["median"].tolist() == pytest.approx([125, 100], rel=0.005)
    assert len(json.loads(Path("out/audit.json").read_text("utf-8"))["inputs"]) == 4


def test_exclusions_overrides_and_a_missing_textgrid_are_listed(tmp_path):
    marked = write_voice(tmp_path / "a.wav", exclude=[(0.6, 1.1, "door")], notes=[(1.2, 1.5, "ceiling=4800")])
    bare = Recording("b.wav", Path(shutil.copy(marked.audio, tmp_path / "b.wav")))
    measured = measuring.measure([marked, bare], out=tmp_path / "out", runner=ALONE)
    assert "door" in measured.tokens.excluded[1]
    assert measured.tokens.ceiling[2] == 4800
    during = measured.pitch[measured.pitch.time.between(0.75, 0.95)]
    assert during.groupby("recording").f0.count().to_dict() == {"a.wav": 0, "b.wav": 21}
    notes = sheet(tmp_path / "out", "Notes")
    assert {"excluded stretch", "excluded vowel", "override"} <= set(notes.kind[notes.recording == "a.wav"])
    assert notes.note[notes.recording == "b.wav"].str.contains("no TextGrid").any()


def test_rows_cut_from_one_file_stay_apart_and_on_its_timeline(cli, tmp_path):
    write_voice(tmp_path / "a.wav")
    rows = "audio,speaker,start,end\na.wav,007,0,1.1\na.wav,008,1.1,2.2\na.wav,other,0,2.2\n"
    (tmp_path / "list.csv").write_text(rows, "utf-8")
    arguments = ("--exclude-speaker", "other", "--out", tmp_path / "out", "--jobs", 1)
    assert cli("measure", tmp_path / "list.csv", *arguments).status == 0
    tokens = pd.read_csv(tmp_path / "out" / "tokens.csv")
    assert tokens.groupby("recording_number").start.agg(list).to_dict() == {1: [0.2, 0.7], 2: [1.2, 1.7]}


def test_the_cache_serves_equal_content_and_nothing_else(tmp_path, monkeypatch):
    recording, runner = write_voice(tmp_path / "a.wav"), Runner(jobs=1, cache=tmp_path / "cache")
    first = measuring.measure([recording], runner=runner)
    fixed = measuring.measure([recording], runner=runner, settings=AcousticSettings(formant_ceiling=4700))
    assert (fixed.tokens.ceiling == 4700).all()
    with monkeypatch.context() as patch:
        patch.setattr(measuring, "measure_one", lambda *_, **__: pytest.fail("measured again"))
        again = measuring.measure([recording], runner=runner)
    for name, table in vars(first).items():
        pd.testing.assert_frame_equal(getattr(again, name), table)
    write_voice(recording.audio, phones=VOWELS[:1])
    assert len(measuring.measure([recording], runner=runner).tokens) == 1


def test_a_settings_file_is_obeyed(cli, tmp_path):
    write_voice(tmp_path / "a.wav")
    (tmp_path / "s.toml").write_text("[acoustics]\npitch_floor = 90\nformant_ceiling = 4900\n", "utf-8")
    outcome = cli("measure", tmp_path / "a.wav", "--out", tmp_path / "out", "--settings", tmp_path / "s.toml")
    assert outcome.status == 0, outcome.err
    assert sheet(tmp_path / "out", "Recordings").pitch_floor.tolist() == [90]
    assert set(pd.read_csv(tmp_path / "out" / "tokens.csv").ceiling) == {4900}


def test_all_unreadable_inputs_are_reported_together(cli, tmp_path):
    for name in ("good", "grid"):
        write_voice(tmp_path / f"{name}.wav")
    (tmp_path / "grid.TextGrid").write_text("not a grid", "utf-8")
    (tmp_path / "empty.wav").touch()
    (tmp_path / "text.wav").write_text("not audio", "utf-8")
    outcome = cli("measure", tmp_path, "--out", tmp_path / "out", "--jobs", 1)
    assert outcome.status == 2
    assert all(name in outcome.err for name in ("grid.TextGrid", "empty.wav", "text.wav"))
    assert "good" not in outcome.err
    assert not (tmp_path / "out").exists()


def test_silence_is_measured_and_reviewed_beside_a_voice(tmp_path):
    soundfile.write(tmp_path / "silent.wav", np.zeros(RATE), RATE)
    recordings = [Recording("silent.wav", tmp_path / "silent.wav"), write_voice(tmp_path / "voice.wav")]
    measured = measuring.measure(recordings, out=tmp_path / "out", runner=ALONE, review=True)
    assert "No speech was found." in set(measured.notes.note)
    pages = pypdf.PdfReader(tmp_path / "out" / "review.pdf").pages
    assert "Vowels to review in voice.wav" in "".join(page.extract_text() for page in pages)
    assert sum(len(page.images) for page in pages) >= 2
    alone = measuring.measure(recordings[:1], out=tmp_path / "alone", runner=ALONE)
    assert list(pd.read_csv(tmp_path / "alone" / "frames.csv")) == list(measured.frames)
    assert alone.tokens.empty


def test_nothing_to_measure_is_refused():
    with pytest.raises(InputError, match="nothing to measure"):
        measuring.measure([], runner=ALONE)


def test_every_language_is_measured(shared):
    paths = sorted(path.with_suffix("") for path in shared.glob("ipa/*.TextGrid"))
    audio = [next(p for p in path.parent.glob(f"{path.name}.*") if p.suffix != ".TextGrid") for path in paths]
    tokens = measuring.measure([Recording(path.name, path) for path in audio], runner=ALONE).tokens
    assert tokens.dropna(subset=["f1", "f2"]).recording.nunique() == len(audio) == 28
