import hashlib
import json

import numpy as np
import pytest
import soundfile

TIME = np.arange(4 * 22050) / 22050


def tones(*frequencies):
    return sum(0.1 * np.sin(2 * np.pi * frequency * TIME) for frequency in frequencies)


@pytest.fixture
def run(cli, tmp_path):
    def process(recording, *options):
        outcome = cli("process", recording.audio, "--out", tmp_path / "out.wav", *options)
        assert outcome.status == 0, outcome.err
        return soundfile.read(tmp_path / "out.wav")

    return process


@pytest.mark.parametrize("subtype", ["PCM_16", "PCM_24"])
def test_a_cut_keeps_the_exact_samples_and_is_logged(wav, run, tmp_path, subtype):
    recording = wav(np.column_stack([tones(200), tones(310)]), 22050, subtype=subtype)
    samples, rate = run(recording, "--channel", 2, "--start", 2, "--end", 3)
    np.testing.assert_array_equal(samples, soundfile.read(recording.audio)[0][44100:66150, 1])
    log = json.loads((tmp_path / "out.log.json").read_text(encoding="utf-8"))
    for side, path in (("input", recording.audio), ("output", tmp_path / "out.wav")):
        assert log[side]["sha256"] == hashlib.sha256(path.read_bytes()).hexdigest()
    assert (rate, log["steps"]) == (22050, ["Took channel 2 of 2, from 2 to 3 s."])


@pytest.mark.parametrize(
    ("options", "kept"),
    [
        (["--hum", 50], (120, 1210, 5000)),
        (["--low", 300, "--high", 3400], (1210,)),
        (["--high", 3400], (50, 120, 150, 1210)),
    ],
)
def test_filters_remove_their_part_and_shift_nothing(wav, run, options, kept):
    samples, _ = run(wav(tones(50, 120, 150, 1210, 5000), 22050), *options)
    np.testing.assert_allclose(samples[22050:-22050], tones(*kept)[22050:-22050], atol=0.002)


def test_resampling(wav, run):
    samples, rate = run(wav(tones(440, 7000), 22050), "--rate", 11025)
    assert rate == 11025
    np.testing.assert_allclose(samples[500:-500], tones(440)[::2][500:-500], atol=0.001)


def test_noise_reduction_brings_speech_nearer_to_the_clean(wav, run, studio):
    clean = studio.samples[:160000]
    noise = np.random.default_rng(0).normal(0, clean.std() / 2, len(clean))
    samples, _ = run(wav(clean + noise), "--denoise")
    assert (samples - clean).std() < noise.std() / 2


def test_a_simulated_call_is_in_the_telephone_band(wav, run, cli, studio, tmp_path):
    samples, rate = run(wav(studio.samples[:80000]), "--simulate", "call")
    assert (len(samples), rate) == (80000, 16000)
    assert json.loads(cli("inspect", tmp_path / "out.wav", "--json").out)[0]["band"] == "telephone"


def test_only_an_earlier_result_is_ever_replaced(wav, run, cli, tmp_path):
    recording, exhibit = wav(tones(200)), wav(tones(300), name="exhibit.wav")
    for out in (recording.audio, exhibit.audio):
        before = out.read_bytes()
        assert cli("process", recording.audio, "--out", out).status == 2
        assert out.read_bytes() == before
    run(recording)
    assert len(run(recording, "--end", 1)[0]) == 16000
    assert cli("process", tmp_path / "out.wav", "--out", tmp_path / "out.wav").status == 2


@pytest.mark.parametrize(
    "options",
    [
        ["--rate", 16],
        ["--hum", 0],
        ["--low", 900, "--high", 300],
        ["--low", 9000],
        ["--simulate", "moon"],
        ["--start", 99],
    ],
)
def test_bad_options_write_nothing(wav, cli, tmp_path, options):
    assert cli("process", wav(tones(200)).audio, "--out", tmp_path / "out.wav", *options).status == 2
    assert [path.name for path in tmp_path.iterdir()] == ["a.wav"]


@pytest.mark.parametrize("text", [b"my notes", b"\xff\xfe", b'{"output": {"path": "out.wav"}}', b""])
def test_a_users_file_with_the_logs_name_is_kept(wav, cli, tmp_path, text):
    (tmp_path / "out.log.json").write_bytes(text)
    outcome = cli("process", wav(tones(200)).audio, "--out", tmp_path / "out.wav")
    assert outcome.status == 2 and "out.log.json" in outcome.err
    assert (tmp_path / "out.log.json").read_bytes() == text and not (tmp_path / "out.wav").exists()


def test_an_earlier_log_is_replaced_unless_the_user_added_to_it(wav, run, cli, tmp_path):
    recording, log = wav(tones(200)), tmp_path / "out.log.json"
    run(recording)
    (tmp_path / "out.wav").unlink()
    run(recording)
    log.write_text(json.dumps(json.loads(log.read_bytes()) | {"remark": "checked"}), encoding="utf-8")
    assert cli("process", recording.audio, "--out", tmp_path / "out.wav").status == 2
    assert "checked" in log.read_text(encoding="utf-8")
