"""Big-endian WAV, telephone files without a header, and formats that cannot be read."""

import json
import shlex
import subprocess

import av
import numpy as np
import pytest
import soundfile

from validation.errors import InputError
from voxlib.recordings.audio.samples import read_audio
from voxlib.recordings.manifests.manifest import gather

TONE = 0.4 * np.sin(2 * np.pi * 440 * np.arange(16320) / 16000)


@pytest.fixture
def sox(program, tmp_path):
    """Run SoX in the test's folder, where tone.wav lies."""
    soundfile.write(tmp_path / "tone.wav", TONE, 16000)
    return lambda line: subprocess.run([program("sox"), "-D", *line.split()], cwd=tmp_path, check=True)


@pytest.mark.parametrize("subtype", ["PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE", "ULAW"])
def test_a_big_endian_wav_has_the_samples_of_a_little_endian_one(tmp_path, subtype):
    for endian in ("BIG", "LITTLE"):
        soundfile.write(
            tmp_path / f"{endian}.wav", np.column_stack([TONE[::-1], TONE]), 16000, subtype, endian
        )
    big, little = (read_audio(tmp_path / f"{endian}.wav", channel=2) for endian in ("BIG", "LITTLE"))
    np.testing.assert_array_equal(big.samples, little.samples)
    assert big.source.warnings == little.source.warnings
    (tmp_path / "BIG.wav").write_bytes((tmp_path / "BIG.wav").read_bytes()[:9000])
    with pytest.raises(InputError, match="truncated"):
        read_audio(tmp_path / "BIG.wav", channel=2)


@pytest.mark.parametrize("options", ["-b 24", "-b 32", "-e float", "-c 3"])
def test_soxs_big_endian_wavs(sox, tmp_path, options):
    sox(f"tone.wav -B {options} big.wav")
    np.testing.assert_array_equal(
        read_audio(tmp_path / "big.wav").samples, read_audio(tmp_path / "tone.wav").samples
    )


@pytest.mark.parametrize(
    ("name", "form", "rate"),
    [
        ("a.ulaw", "ul", 8000),
        ("a.UL", "ul", 8000),
        ("a.alaw", "al", 8000),
        ("a.al", "al", 8000),
        ("a.sln", "s16", 8000),
        ("a.sln16", "s16", 16000),
        ("a.sln44", "s16", 44100),
        ("a.gsm", "gsm", 8000),
    ],
)
def test_the_ending_gives_encoding_and_rate_as_in_sox(sox, tmp_path, name, form, rate):
    sox(f"tone.wav -t {form} -r {rate} {name} pad 0.2")  # Silence in mu-law looks like an MP3 frame.
    sox(f"-t {form} -r {rate} -c 1 {name} -b 16 -e signed back.wav")
    audio = read_audio(tmp_path / name)
    assert audio.rate == rate and not [text for text in audio.source.warnings if "Clipping" not in text]
    np.testing.assert_array_equal(audio.samples, soundfile.read(tmp_path / "back.wav")[0])


def test_g722(tmp_path):
    with av.open(tmp_path / "a.g722", "w") as file:
        stream = file.add_stream("g722", 16000, layout="mono")
        frame = av.AudioFrame.from_ndarray((TONE[None] * 32768).astype(np.int16), format="s16", layout="mono")
        frame.sample_rate = 16000
        file.mux([*stream.encode(frame), *stream.encode(None)])
    audio = read_audio(tmp_path / "a.g722")
    assert (audio.rate, len(audio.samples)) == (16000, len(TONE))
    np.testing.assert_allclose(
        audio.samples[1022:], TONE[1000:-22], atol=0.01
    )  # Its filters take 22 samples.


@pytest.mark.parametrize(("name", "form"), [("my call.vox", "vox"), ("my call.raw", "s16"), ("a.pcm", "s16")])
def test_an_unknown_rate_is_asked_for_with_a_command_that_works(sox, cli, tmp_path, name, form):
    sox(f"tone.wav -t {form} -r 8000 made")
    sox(f"-t {form} -r 8000 -c 1 made -b 16 -e signed back.wav")
    (tmp_path / "calls").mkdir()
    path = (tmp_path / "made").rename(tmp_path / "calls" / name)
    outcome = cli("inspect", path.parent)
    assert outcome.status == 2 and "sampling rate" in outcome.err and "damaged" not in outcome.err
    (command,) = (line for line in outcome.err.splitlines() if line.startswith("  voxlib"))
    assert cli(*shlex.split(command.replace("\\", "/"))[1:]).status == 0
    samples, rate = soundfile.read(path.with_suffix(".wav"))
    np.testing.assert_array_equal(samples, soundfile.read(tmp_path / "back.wav")[0])
    log = json.loads(path.with_suffix(".log.json").read_bytes())
    assert rate == log["settings"]["raw_rate"] == 8000 and "at 8000 Hz" in log["steps"][0]
    assert [recording.audio for recording in gather([path.parent])] == [path.with_suffix(".wav")]


def test_a_header_comes_before_the_ending_and_the_options(wav, cli, tmp_path):
    path = wav(TONE).audio.rename(tmp_path / "a.ulaw")
    assert read_audio(path).rate == 16000
    outcome = cli("process", path, "--raw-rate", 8000, "--out", tmp_path / "out.wav")
    assert outcome.status == 2 and "has a header" in outcome.err


@pytest.mark.parametrize("seconds", [0.96, 1.0])
def test_an_intact_gsm_wav_gets_no_warning(sox, tmp_path, seconds):
    sox(f"tone.wav -r 8000 -e gsm gsm.wav trim 0 {seconds}")
    source = read_audio(tmp_path / "gsm.wav").source
    assert (source.warnings, source.duration) == ((), seconds)


@pytest.mark.parametrize(
    ("name", "start", "message"),
    [
        ("a.ds2", b"\x03ds2", "DSS Pro.*cannot read"),
        ("a.amr", b"\x02#!SILK_V3", "SILK.*cannot read"),
        ("a.g726", b"", "G.726.*cannot read"),
        ("a.wav", b"PK\x03\x04", "archive"),
        ("a.dat", b"", "not an audio file in any format.*--raw-rate"),
        ("a.wav", b"RIFF\0\1\0\0WAVEjunk", "damaged or truncated"),
    ],
)
def test_a_format_that_cannot_be_read_is_named(tmp_path, name, start, message):
    (tmp_path / name).write_bytes(start + bytes(range(100)) * 9)
    with pytest.raises(InputError, match=message):
        read_audio(tmp_path / name)


def test_an_unknown_codec_is_not_called_damage(wav):
    path = wav(TONE).audio
    path.write_bytes(path.read_bytes()[:20] + b"\x1c\x99" + path.read_bytes()[22:])
    with pytest.raises(InputError, match="codec that voxlib cannot read"):
        read_audio(path)
