"""Following the logs of `voxlib process` back to the original."""

import hashlib
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile

from validation.errors import InputError
from voxlib.recordings.custody import Fault, History, follow
from voxlib.recordings.processing import process
from voxlib.report.history import history_warnings

#: Written by the first release. They must be read by every later one, so never edit them.
VERSION_1 = Path(__file__).with_name("data") / "logs-v1"


def digest(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


def chain(path):
    return follow(path, digest(path))


@pytest.fixture
def seized(tmp_path):
    (tmp_path / "seized").mkdir()
    path = tmp_path / "seized" / "call.au"
    soundfile.write(path, np.random.default_rng(0).normal(0, 0.1, 8000), 8000, subtype="ULAW")
    return path


def test_one_log_tells_every_step_after_the_files_between_are_gone(seized, tmp_path):
    process(seized, tmp_path / "between" / "a.wav", simulate="landline")
    process(tmp_path / "between" / "a.wav", tmp_path / "case" / "b.wav", hum=50)
    shutil.rmtree(tmp_path / "between")
    moved = shutil.copytree(tmp_path, tmp_path.with_name(f"{tmp_path.name} moved"))

    custody = chain(moved / "case" / "b.wav")
    original = custody.history.original
    assert (original.name, original.sha256) == ("call.au", digest(seized))
    assert custody.history.codecs == ("pcm_mulaw", "pcm_alaw", "pcm_s16le")
    assert custody.original_file == moved / "seized" / "call.au"
    (said,) = history_warnings("b.wav", custody.history)
    assert said.index("call.au") < said.index("'landline' was simulated") < said.index("hum")


def test_a_plain_conversion_alters_nothing_and_its_log_is_not_the_originals(seized):
    process(seized, seized.with_suffix(".wav"), start=0.5)
    assert list(history_warnings("call.wav", chain(seized.with_suffix(".wav")).history)) == []
    assert chain(seized).history == History()


@pytest.mark.parametrize("denoise", [False, True])
@pytest.mark.parametrize("fault", Fault)
def test_a_break_is_told_and_no_later_step_hides_it_or_the_denoising(seized, tmp_path, fault, denoise):
    made, log = tmp_path / "a.wav", tmp_path / "a.log.json"
    process(seized, made, denoise=denoise)
    if fault == Fault.OTHER_FILE:  # As when Praat saves an edited sound under the same name.
        soundfile.write(made, soundfile.read(made)[0][:4000], 8000)
    elif fault == Fault.UNREADABLE_LOG:
        log.write_text('{"format_version": 2, "input": 3}', encoding="utf-8")
    else:
        log.unlink()
    process(made, tmp_path / "b.wav")

    assert chain(made).history.original is None
    for history in (chain(made).history, chain(tmp_path / "b.wav").history):
        assert (history.broken.fault, history.broken.file, history.denoised) == (fault, "a.wav", denoise)
        assert "a.log.json" in next(history_warnings("any", history))


def test_logs_of_version_1_are_followed_from_file_to_file(tmp_path):
    folder = shutil.copytree(VERSION_1, tmp_path / "moved")
    (folder / "seized" / "call.wav").unlink()
    process(folder / "clean.wav", folder / "new.wav")
    for name, conversions in (("clean.wav", 2), ("new.wav", 3)):
        custody = chain(folder / name)
        first, *_ = custody.history.conversions
        assert (len(custody.history.conversions), custody.history.denoised) == (conversions, True)
        assert f"{first.lowered:.2f} dB" in first.steps[-1]
        assert custody.original_file == folder / "seized" / "call.au"


def test_a_log_from_windows_is_followed_and_one_from_a_later_release_is_refused(seized, tmp_path):
    log = process(seized, tmp_path / "case" / "a.wav") | {"folder": r"D:\Cases\14\case"}
    log["input"]["path"], log["output"]["path"] = r"..\seized\call.au", "a.wav"
    (tmp_path / "case" / "a.log.json").write_text(json.dumps(log), encoding="utf-8")
    assert chain(tmp_path / "case" / "a.wav").original_file == seized
    (tmp_path / "case" / "a.log.json").write_text(json.dumps(log | {"format_version": 3}), encoding="utf-8")
    with pytest.raises(InputError, match="newer release"):
        chain(tmp_path / "case" / "a.wav")
