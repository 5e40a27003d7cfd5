"""A case's LR: matched conditions, refusals, and what must not change it."""

import re
import shutil
from dataclasses import replace

import numpy as np
import pytest
import soundfile
import soxr

from voxlib.commands.comparing import answer
from voxlib.population import matching
from voxlib.population.outliers import EDGE_LIMIT
from voxlib.population.settings import PopulationSource, Settings
from voxlib.population.treatment import Treatment
from voxlib.recordings.model import TELEPHONE, WIDE, Recording
from voxlib.recordings.reading import load
from voxlib.recordings.simulation import CONDITIONS, simulate
from voxlib.recordings.spans import total
from voxlib.recordings.textgrids.textgrid import read_textgrid, write_textgrid, write_tiers
from voxlib.report.reasons import words_for
from voxlib.runner import Runner
from voxlib.systems.gmm_ubm import GmmUbm


def recording(path, **choices):
    return path if isinstance(path, Recording) else Recording(path.name, path, **choices)


@pytest.fixture
def weigh(voices):
    def find(
        questioned=voices.questioned,
        known=voices.known[:1],
        *,
        manifest=voices.manifest,
        without=(),
        **settings,
    ):
        asked = [(recording(questioned), [recording(one) for one in known])]
        source = PopulationSource(manifest=manifest, exclude_speakers=without)
        return answer(asked, source, Settings(**settings), Runner(), detailed=True)[0].findings[0]

    return find


def rewritten(source, target, *, gain=1.0, speed=1.0):
    samples, rate = soundfile.read(source)
    samples = soxr.resample(samples, rate * speed, rate) if speed != 1 else samples
    soundfile.write(target, samples * gain, rate, subtype="FLOAT" if target.suffix == ".wav" else "PCM_24")
    if speed == 1:
        shutil.copy(source.with_suffix(".TextGrid"), target.with_suffix(".TextGrid"))
    return target


def relabelled(source, target, rename):
    grid = read_textgrid(source.with_suffix(".TextGrid"))
    for interval in grid.get_tier_by_name("phones"):
        interval.text = rename(interval.text)
    write_textgrid(grid, target)
    return recording(source, textgrid=target)


def test_the_same_speaker_is_supported_and_another_is_not(weigh, voices):
    same = weigh(known=voices.known)
    assert same.log10_lr > 0.5
    assert same.context.fixed_interval.half_width > 0
    assert (
        weigh(
            known=sorted(voices.manifest.parent.glob("population/S02/*.wav"))[:1],
            without=["S02"],
            systems="pitch,trajectory",
        ).log10_lr
        < 0
    )


@pytest.mark.parametrize(("name", "gain"), [("quiet.wav", 0.13), ("lossless.flac", 1.0)])
def test_gain_and_format_leave_the_lr_as_it_was(weigh, voices, tmp_path, name, gain):
    changed = weigh(rewritten(voices.questioned, tmp_path / name, gain=gain))
    for system, outcome in weigh().outcomes.items():
        assert changed.outcomes[system].unbounded == pytest.approx(
            outcome.unbounded, abs=1e-3, nan_ok=True
        ), system


def test_the_spelling_of_labels_leaves_the_lr_as_it_was(weigh, voices, tmp_path):
    trigraphs = str.maketrans({"ə": r"\sw", "ɪ": r"\ic", "ɛ": r"\ef", "ː": r"\:f", "æ": r"\ae"})
    typed = relabelled(
        voices.questioned, tmp_path / "typed.TextGrid", lambda text: f" {text.translate(trigraphs)} "
    )
    assert r"\ic" in typed.textgrid.read_text(encoding="utf-8")
    assert weigh(typed).outcomes["fused"] == weigh().outcomes["fused"]


def test_without_a_textgrid_the_validation_is_of_the_systems_that_ran(weigh, voices, tmp_path):
    finding = weigh(tmp_path / shutil.copy(voices.questioned, tmp_path / "bare.wav"))
    assert words_for(finding.outcomes["phonemes"].reason) == "bare.wav: no TextGrid"
    assert list(finding.validation.systems) == ["pitch", "stationary", "long-term-formants", "gmm-ubm"]
    assert finding.log10_lr is not None


def test_a_short_recording_is_calibrated_on_no_more_speech_than_it_has(weigh, voices):
    finding = weigh(recording(voices.questioned, end=7), systems="pitch")
    conditions = finding.validation.conditions
    assert conditions.questioned.seconds == 5 <= finding.question.questioned.quality.net_speech
    assert conditions.known.seconds is None
    cut = Treatment(WIDE, seconds=5).of(load(recording(voices.known[0])).speech)
    assert total(cut.spoken) == pytest.approx(5, abs=0.3)
    assert cut.vowels[-1].end <= cut.spans[-1, 1]


def test_two_marked_vowels_are_calibrated_on_those_two(weigh, voices, tmp_path):
    sparse = relabelled(
        voices.questioned, tmp_path / "two.TextGrid", lambda text: text * (text in ("ɪ", "ə"))
    )
    finding = weigh(sparse, systems="dual-target")
    quota = dict(finding.validation.conditions.questioned.vowels)
    assert set(quota) == {"ɪ", "ə"}
    assert all(seconds <= finding.question.questioned.vowels[ipa] for ipa, seconds in quota.items())
    assert (
        finding.validation.assessment.result()["cllr"]
        > weigh(systems="dual-target").validation.assessment.result()["cllr"]
    )
    kept = Treatment(WIDE, vowels=(("ɪ", 0.2),)).of(load(recording(voices.known[0])).speech).vowels
    assert {vowel.ipa for vowel in kept} == {"ɪ"}
    assert sum(vowel.end - vowel.start for vowel in kept) == pytest.approx(0.2, abs=0.06)


def test_a_call_is_simulated_on_a_studio_population_or_refused(weigh, voices, tmp_path):
    call = simulate(
        load(recording(voices.questioned)).speech, replace(CONDITIONS["call"], snr=(15, 15)), seed=3
    )
    soundfile.write(tmp_path / "call.wav", call.samples, call.rate)
    finding = weigh(tmp_path / "call.wav", systems="gmm-ubm", folds=4)
    assert finding.band == TELEPHONE
    assert finding.validation.conditions.questioned.simulated.codecs == ("mobile",)  # Its file names none.
    assert finding.validation.conditions.known.simulated is None
    assert "simulation is off" in weigh(tmp_path / "call.wav", simulate=False).unsuitable


def test_a_population_of_another_line_is_left_to_the_systems_that_resist_lines(weigh, monkeypatch):
    # Whether calls are of another line is tested in test_rooms.py.
    imitations = matching.imitations

    def on_another_line(*given):
        return tuple(replace(one, other_line=True) for one in imitations(*given))

    monkeypatch.setattr(matching, "imitations", on_another_line)
    finding = weigh()
    assert (finding.log10_lr, finding.refusal.code) == (None, "two_unmatched_calls")

    monkeypatch.setattr(GmmUbm, "resists_lines", True)  # In the place of the network, which is slow.
    finding = weigh(systems="pitch,gmm-ubm")
    assert list(finding.validation.systems) == ["gmm-ubm"]
    assert finding.outcomes["pitch"].reason.code == "misled_by_line"


@pytest.mark.parametrize("speed", [0.5, 2.2])
def test_voices_far_outside_the_population_get_no_strong_lr(weigh, voices, tmp_path, speed):
    first, second = (
        recording(rewritten(one, tmp_path / one.name, speed=speed), one_speaker=True)
        for one in (voices.questioned, voices.known[0])
    )
    finding = weigh(first, [second], systems="stationary")
    assert "far outside the population" in finding.unsuitable or finding.at_edge
    assert (finding.log10_lr or 0) <= EDGE_LIMIT


def test_one_voice_far_outside_the_population_is_evidence_for_the_suspect(weigh, voices, tmp_path):
    high = recording(rewritten(voices.questioned, tmp_path / "high.wav", speed=1.9), one_speaker=True)
    finding = weigh(high, systems="pitch")
    assert finding.at_edge
    assert finding.log10_lr < -0.5


def test_the_empirical_bounds_alone_may_pass_the_number_of_speakers(weigh):
    capped, free = weigh(), weigh(bounds="elub")
    assert capped.bounds[1] == pytest.approx(np.log10(24))
    trials = free.validation.trials.query("system == 'fused'")
    assert np.log10(24) < free.bounds[1] <= np.log10((~trials["same_speaker"]).sum() + 1)
    assert trials["log10_lr"].max() > np.log10(24)
    assert free.outcomes["fused"].unbounded == capped.outcomes["fused"].unbounded


def test_a_validation_that_may_be_no_better_than_chance_gives_no_lr(weigh, rows, saved):
    first = rows.drop_duplicates("speaker").index[:12]
    rows["session"] = rows["speaker"] + rows["session"]
    rows.loc[first, "speaker"] = np.roll(rows.loc[first, "speaker"], 1)
    finding = weigh(manifest=saved(rows), systems="pitch")
    performance = finding.validation.assessment.systems["fused"]
    assert performance.metrics.cllr < 0.95 < 1 <= performance.metric_intervals[1].cllr
    assert (finding.log10_lr, finding.refusal.code) == (None, "perhaps_chance")


def test_music_in_the_voices_range_of_pitch_gets_no_lr(weigh, tmp_path):
    for seed in (0, 1):
        random, time = np.random.default_rng(seed), np.arange(4800 + 1500 * seed) / 16000
        notes = [
            sum(np.sin(2 * np.pi * pitch * n * time) / n for n in range(1, 50)) * np.exp(-10 * time)
            for pitch in random.uniform(90, 150, 50)
        ]
        tune = np.concatenate([note * (random.random() > 0.25) for note in notes])
        soundfile.write(tmp_path / f"{seed}.wav", 0.2 * tune + random.normal(0, 1e-3, len(tune)), 16000)
    tunes = [recording(tmp_path / f"{seed}.wav", one_speaker=True) for seed in (0, 1)]
    assert re.search(
        "next to no speech|does not sound like their speech", weigh(tunes[0], tunes[1:]).unsuitable
    )


def test_the_same_audio_is_refused(weigh, voices, tmp_path):
    samples, rate = soundfile.read(voices.questioned)
    soundfile.write(tmp_path / "copy.mp3", samples[2 * rate : 9 * rate], rate)
    assert "hold the same audio" in weigh(known=[tmp_path / "copy.mp3"]).unsuitable
    halves = recording(voices.questioned, end=6), recording(voices.questioned, start=6)
    assert "one file" in weigh(halves[0], [halves[1]]).unsuitable
    member = next(voices.manifest.parent.glob("population/S03/*.wav"))
    assert "of speaker S03" in weigh(rewritten(member, tmp_path / "member.flac", gain=0.5)).unsuitable


def test_a_suspect_who_is_in_the_population_is_flagged(weigh, voices, rows, saved):
    assert weigh().context.lookalikes == []
    rows.loc[len(rows)] = rows.iloc[0].to_dict() | {"audio": str(voices.known[1]), "speaker": "twin"}
    assert weigh(manifest=saved(rows), systems="pitch,trajectory").context.lookalikes == ["twin"]


def test_a_validation_no_better_than_chance_gives_no_lr(weigh, rows, saved):
    rows["session"] = rows["speaker"] + rows["session"]
    rows["speaker"] = np.random.default_rng(1).permutation(rows["speaker"])
    finding = weigh(manifest=saved(rows), systems="pitch")
    assert "no better than chance" in finding.unsuitable
    assert finding.log10_lr is None


@pytest.mark.parametrize("non_target", ["population", "suspect", "questioned"])
def test_the_density_lr_is_the_ratio_in_the_plot(weigh, voices, non_target):
    known = sorted(voices.manifest.parent.glob("population/S08/*.wav"))
    assert len(known) == 4
    settings = {"calibration": "density", "target_scores": "suspect", "non_target_scores": non_target}
    finding = weigh(known[0], known[1:], without=["S08"], systems="pitch,trajectory", **settings)
    plot = finding.context.interpretation
    assert len(plot.target_scores) == 6
    assert len(plot.non_target_scores) == (
        53 if non_target != "population" else (~finding.validation.design.same).sum()
    )
    assert finding.outcomes["fused"].unbounded == pytest.approx(np.log10(plot.p_h1 / plot.p_h0))
    assert "need 3 known sessions" in weigh(systems="pitch", **settings).unsuitable


def test_key_tones_that_slip_into_both_recordings_do_not_make_two_men_alike(weigh, voices, tmp_path):
    def with_tones(source, seconds):
        samples, rate = soundfile.read(source)
        time = np.arange(round(seconds * rate)) / rate
        tones = sum(np.sin(2 * np.pi * hertz * time) for hertz in (770, 1336)) * (time % 0.25 < 0.2)
        path = tmp_path / f"{seconds}-{source.name}"
        soundfile.write(path, np.concatenate([tones * samples.std() * 2, samples]), rate, "FLOAT")
        forced = [(0, seconds, "taken for speech")] if seconds else []
        write_tiers({"include": forced}, seconds + len(samples) / rate, path.with_suffix(".TextGrid"))
        return path

    other = sorted(voices.manifest.parent.glob("population/S02/*.wav"))[0]
    plain, toned = (
        weigh(with_tones(voices.questioned, seconds), [with_tones(other, seconds)], without=["S02"])
        for seconds in (0, 0.75)
    )
    assert toned.question.questioned.quality.net_speech > plain.question.questioned.quality.net_speech + 0.6
    for system in plain.validation.systems:
        assert toned.outcomes[system].unbounded < plain.outcomes[system].unbounded + 0.5, system
