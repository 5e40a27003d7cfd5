"""A comparison whose two sides hold the same sound over their speech."""

import json
import shutil

import numpy as np
import pytest
import soundfile
from pypdf import PdfReader
from scipy import signal

import voxlib
from voxlib.population.reasons import Code
from voxlib.recordings.detection.sound_kinds import Kind
from voxlib.recordings.model import Exclusion, Recording
from voxlib.recordings.reading import load
from voxlib.recordings.spans import covered, merge
from voxlib.recordings.textgrids.textgrid import read_textgrid, write_tiers

PITCH, HERE = voxlib.Settings(systems=["pitch"]), voxlib.Runner(jobs=1)


def with_noise(source, folder, start, seconds=1.5):
    """A copy of a recording and its TextGrid, with one and the same noise from `start` on."""
    samples, rate = soundfile.read(source)
    noise = signal.lfilter([1], [1, -0.7], np.random.default_rng(0).standard_normal(round(seconds * rate)))
    samples += (
        np.pad(noise / noise.std(), (round(start * rate), len(samples)))[: len(samples)] * samples.std() / 2
    )
    soundfile.write(folder / source.name, samples, rate, "FLOAT")
    shutil.copy(source.with_suffix(".TextGrid"), folder)
    return folder / source.name


def test_the_results_show_what_was_left_out(voices, tmp_path):
    questioned, known = (
        with_noise(voices.questioned, tmp_path, 2.0),
        with_noise(voices.known[0], tmp_path, 5.0),
    )
    out = tmp_path / "results"
    compared = voxlib.compare(
        questioned, known, population=voices.manifest, out=out, settings=PITCH, runner=HERE
    )
    assert compared.log10_lr is not None
    for label, start in (("Q", 2.0), ("K", 5.0)):
        grid = read_textgrid(out / f"speech/{label}-left-out.TextGrid")
        used = merge([(one.start_time, one.end_time) for one in grid.get_tier_by_name("used")])
        shared = [one for one in grid.get_tier_by_name("left out") if one.text == "shared sound"]
        assert covered(used, start, start + 1.5) < 0.1
        assert shared and all(start - 0.3 < one.start_time < one.end_time < start + 1.8 for one in shared)
    assert "Both sides hold the same sound" in " ".join(
        PdfReader(out / "report.pdf").pages[0].extract_text().split()
    )
    assert "shared" not in json.loads((out / "audit.json").read_text())["asked"][0]["questioned"]


def test_in_a_list_only_the_pair_that_shares_the_sound_loses_speech(voices, tmp_path):
    questioned, known = (
        with_noise(voices.questioned, tmp_path, 2.0),
        with_noise(voices.known[0], tmp_path, 5.0),
    )
    pairs = [(questioned, known), (questioned, voices.known[1]), (questioned, voices.questioned)]
    sharing, apart, copy = voxlib.compare_pairs(
        pairs, population=voices.manifest, settings=PITCH, runner=HERE
    ).findings
    assert all(Kind.SHARED in one.sounds for one in sharing.question.recordings)
    assert not any(one.recording.shared for each in (apart, copy) for one in each.question.recordings)
    assert copy.refusal.code == Code.SAME_AUDIO


def test_a_sound_under_nearly_all_the_speech_gives_no_lr(voices, tmp_path):
    questioned, known = (
        with_noise(path, tmp_path, 0.0, 11.0) for path in (voices.questioned, voices.known[0])
    )
    compared = voxlib.compare(questioned, known, population=voices.manifest, settings=PITCH, runner=HERE)
    assert compared.log10_lr is None and compared.findings[0].refusal.code == Code.UNDER_SHARED_SOUND
    assert "Both sides hold the same sound" in compared.unsuitable[0]


def test_a_vowel_under_the_sound_is_not_used_and_an_included_stretch_is(voices, tmp_path):
    loaded = load(Recording("marked", voices.questioned, shared=((2.0, 4.0),)))
    for vowel in loaded.speech.vowels:
        assert (vowel.excluded == Exclusion.SHARED_SOUND) == (vowel.end > 2.0 and vowel.start < 4.0)
    write_tiers({"include": [(3.0, 4.0, "clear")]}, loaded.source.duration, tmp_path / "a.TextGrid")
    spans = load(
        Recording("included", voices.questioned, tmp_path / "a.TextGrid", shared=((2.0, 4.0),))
    ).speech.spans
    assert covered(spans, [2.0, 3.0], [3.0, 4.0]).tolist() == pytest.approx([0, 1])
