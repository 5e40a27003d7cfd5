import re
import shutil
import subprocess
from dataclasses import replace

import av
import numpy as np
import parselmouth
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from validation.errors import InputError
from voxlib.recordings import spans
from voxlib.recordings.audio import samples as audio
from voxlib.recordings.audio.samples import read_audio
from voxlib.recordings.model import TELEPHONE, WIDE, Recording, Speech
from voxlib.recordings.reading import identity, in_band, input_files, load

NOISE = np.random.default_rng(1).integers(-4000, 4000, 8 * 44100).astype(np.int16)


def write_mp3(path, rate, **options):
    with av.open(path, "w", options=options) as file:
        stream = file.add_stream("libmp3lame", rate, layout="mono", bit_rate=2 * rate)
        samples = np.convolve(NOISE[: 2 * rate] / 32768, np.hanning(8) / 4, "same").astype(np.float32)
        frame = av.AudioFrame.from_ndarray(samples[None], format="fltp", layout="mono")
        frame.sample_rate = rate
        file.mux([*stream.encode(frame), *stream.encode(None)])


def assert_as_in_praat(path, part=slice(4000, 10000)):
    praat, ours = parselmouth.Sound(str(path)).values[0], read_audio(path).samples
    assert abs(len(ours) - len(praat)) <= 4 * 1152
    np.testing.assert_allclose(ours[part], praat[part], atol=1e-3)


@pytest.mark.parametrize("rate", [8000, 16000, 22050, 48000])
@pytest.mark.parametrize("options", [{}, {"write_xing": "0"}, {"id3v2_version": "0"}])
def test_mp3_samples_are_praats(tmp_path, rate, options):
    write_mp3(tmp_path / "a.mp3", rate, **options)
    assert_as_in_praat(tmp_path / "a.mp3")


@pytest.mark.parametrize("rate", [16000, 44100])
@pytest.mark.parametrize("dropped", [1, 2, 7, 12])
def test_an_mp3_cut_from_a_stream_is_on_praats_timeline(tmp_path, rate, dropped):
    write_mp3(tmp_path / "a.mp3", rate)
    with av.open(tmp_path / "a.mp3") as file:
        packets = [bytes(packet) for packet in file.demux()]
    (tmp_path / "cut.mp3").write_bytes(b"".join(packets[dropped:]))
    assert_as_in_praat(tmp_path / "cut.mp3")


def test_a_damaged_mp3_is_on_praats_timeline_and_says_where(tmp_path):
    """This holds unless damaged bytes look like a frame, where the decoders differ. Hence the warning."""
    rate = 44100
    write_mp3(path := tmp_path / "a.mp3", rate)
    data = bytearray(path.read_bytes())
    data[len(data) // 4 : len(data) // 3] = bytes(len(data) // 3 - len(data) // 4)
    path.write_bytes(data)
    assert_as_in_praat(path, slice(rate, rate + 4000))
    (warning,) = read_audio(path).source.warnings
    assert re.match(r"The data are damaged at 0\.[45]\d s", warning)


def test_two_mp3s_joined_are_on_praats_timeline(tmp_path):
    write_mp3(tmp_path / "a.mp3", 16000)
    (tmp_path / "b.mp3").write_bytes(2 * (tmp_path / "a.mp3").read_bytes())
    assert_as_in_praat(tmp_path / "b.mp3", slice(45000, 50000))


@pytest.mark.parametrize(
    ("name", "subtype"),
    [
        ("b.flac", "PCM_16"),
        ("b.flac", "PCM_24"),
        ("b.aiff", "PCM_32"),
        ("b.w64", "DOUBLE"),
        ("b.caf", "FLOAT"),
    ],
)
def test_a_lossless_change_of_format_changes_no_sample(wav, name, subtype):
    original = load(wav(NOISE, 44100)).speech.samples
    np.testing.assert_array_equal(load(wav(NOISE / 32768, 44100, name, subtype)).speech.samples, original)


@pytest.mark.parametrize("gain", [0.001, 0.37, 30])
def test_gain_changes_no_sample(wav, gain):
    scaled = load(wav(NOISE / 32768 * gain, 44100, "b.wav", "FLOAT")).speech.samples
    np.testing.assert_allclose(scaled, load(wav(NOISE, 44100)).speech.samples, atol=1e-6)


@pytest.mark.parametrize("name", ["a.wav", "a.flac", "a.ogg"])
def test_a_stretch_is_that_part_of_the_whole(wav, name):
    path = wav(NOISE, 44100, name).audio
    whole, part = read_audio(path, rate=16000), read_audio(path, rate=16000, start=4.25, end=5.5)
    assert (part.offset, part.source.duration) == (4.25, whole.source.duration)
    np.testing.assert_allclose(part.samples, whole.samples[68000:88000], atol=1e-6)


@pytest.mark.parametrize(
    ("start", "end"), [(9, None), (1, 20), (2, 1), (-1, 2), (0, 0), (np.nan, 1), (np.inf, None)]
)
def test_a_stretch_outside_the_audio_is_refused(wav, start, end):
    with pytest.raises(InputError, match="start"):
        load(wav(NOISE, 44100, start=start, end=end))


@pytest.mark.parametrize(
    ("name", "subtype"), [("a.wav", "PCM_U8"), ("a.wav", "PCM_24"), ("a.flac", "PCM_16")]
)
def test_a_channel_is_what_libsndfile_reads(wav, name, subtype):
    path = wav(NOISE[:80000].reshape(-1, 8), 8000, name, subtype).audio
    np.testing.assert_array_equal(read_audio(path, channel=7).samples, soundfile.read(path)[0][:, 6])
    with pytest.raises(InputError, match="no channel 9"):
        read_audio(path, channel=9)


def test_a_stretch_of_a_video_container_keeps_its_place(tmp_path):
    with av.open(tmp_path / "a.mkv", "w") as file:
        stream = file.add_stream("flac", 44100, layout="mono")
        frame = av.AudioFrame.from_ndarray(NOISE[None], format="s16", layout="mono")
        frame.sample_rate, frame.pts = 44100, 0
        file.mux([*stream.encode(frame), *stream.encode(None)])
    part = read_audio(tmp_path / "a.mkv", start=6, end=7).samples
    np.testing.assert_array_equal(part * 32768, NOISE[6 * 44100 : 7 * 44100])


def test_a_silent_channel_needs_no_choice_but_a_quiet_one_does(wav):
    loaded = load(wav(np.column_stack([0 * NOISE, NOISE])))
    assert loaded.source.channel == 2 and "silent" in loaded.source.warnings[0]
    with pytest.raises(InputError, match="--channel"):
        load(wav(np.column_stack([NOISE[::-1] // 300, NOISE])))


@pytest.mark.parametrize("name", ["a.wav", "a.flac", "a.aiff", "a.nist", "a.w64", "a.rf64", "a.au", "a.caf"])
def test_an_interrupted_copy_is_refused(wav, name):
    recording = wav(NOISE, name=name)
    data = recording.audio.read_bytes()
    recording.audio.write_bytes(data[: len(data) // 2])
    with pytest.raises(InputError, match="truncated"):
        load(recording)


@pytest.mark.parametrize("name", ["pcm16.wav", "lossless.flac", "aac.m4a", "cbr.mp3", "voice_note.opus"])
@given(place=st.integers(0, 400), damage=st.binary(max_size=4))
def test_damaged_headers_are_read_or_refused_plainly(shared, tmp_path_factory, name, place, damage):
    data, path = (shared / "awkward/audio" / name).read_bytes(), tmp_path_factory.getbasetemp() / name
    path.write_bytes(data[:place] + damage + data[place + len(damage) :] if damage else data[:place])
    try:
        assert np.isfinite(read_audio(path).samples).all()
    except InputError as error:
        assert name in str(error)


def test_samples_that_are_not_numbers_are_refused(wav):
    with pytest.raises(InputError, match="not numbers"):
        load(wav(np.r_[np.zeros(100), np.nan], subtype="FLOAT"))


@pytest.mark.parametrize(
    "text", ["ffconcat version 1.0\nfile a.wav\n", "#EXTM3U\n#EXT-X-TARGETDURATION:9\n#EXTINF:9,\na.wav\n"]
)
def test_a_playlist_is_not_followed(wav, tmp_path, monkeypatch, text):
    wav(NOISE)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "list.m3u8").write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match="not an audio file"):
        read_audio(tmp_path / "list.m3u8")


def test_too_long_a_stretch_is_refused(wav, monkeypatch):
    monkeypatch.setattr(audio, "MAX_STRETCH_HOURS", 0.001)
    with pytest.raises(InputError, match="limit"):
        load(wav(NOISE, 44100))
    assert len(load(wav(NOISE, 44100, end=2)).speech.samples) == 32000


def test_clipping_is_found_below_full_scale(wav):
    tone = np.sin(np.arange(32000) * 0.0371)
    clipped = load(wav(0.1 * np.clip(tone, -0.5, 0.5))).source
    assert clipped.clipping == pytest.approx(2 / 3, abs=0.01)
    assert load(wav(0.9 * tone)).source.clipping == 0


def test_amr_pauses_keep_their_length_as_in_sox(shared, program, tmp_path):
    path = shared / "awkward/audio/amr_nb_dtx.amr"
    subprocess.run([program("sox"), path, tmp_path / "a.wav"], check=True)
    assert len(read_audio(path).samples) == soundfile.info(tmp_path / "a.wav").frames


@pytest.mark.parametrize(
    ("hertz", "gain"), [(100, 0), (240, 0), (400, 1), (1000, 1), (3300, 1), (3500, 0), (6000, 0)]
)
def test_the_telephone_band_keeps_level_and_phase(hertz, gain):
    tone = np.sin(2 * np.pi * hertz * np.arange(48000) / 16000).astype(np.float32)
    narrow = in_band(Speech(tone, WIDE, np.array([[0.0, 3.0]])), TELEPHONE)
    assert (narrow.band, len(narrow.samples)) == (TELEPHONE, 24000)
    np.testing.assert_allclose(narrow.samples[800:-800], gain * tone[::2][800:-800], atol=0.003)


def test_identity_follows_content_and_choices_only(shared, tmp_path):
    first = Recording("a", shared / "ipa/ace-000-000.wav", speaker="x")
    copies = [shutil.copy(path, tmp_path / f"b{path.suffix.lower()}") for path in input_files(first)]
    second = Recording("b", copies[0], speaker="y")
    assert len(copies) == 2 and identity(first) == identity(second)
    for choice in (
        {"tier": "t"},
        {"turn": "t"},
        {"channel": 2},
        {"start": 1},
        {"end": 1},
        {"inventory": "ipa"},
    ):
        assert identity(replace(first, **choice)) != identity(first)
    copies[1].write_text("", encoding="utf-8")
    assert identity(first) != identity(second)


ROWS = st.lists(st.tuples(st.integers(0, 20), st.integers(0, 20)), max_size=6)


@given(ROWS, ROWS)
def test_spans_behave_as_sets(first, second):
    def seconds(rows):
        return {second for start, end in rows for second in range(int(start), int(end))}

    one, other = spans.merge(first), spans.merge(second)
    assert seconds(spans.subtract(one, other)) == seconds(first) - seconds(second)
    assert seconds(spans.intersect(one, other)) == seconds(first) & seconds(second)
    assert spans.covered(one, 3, 15) == len(seconds(first) & set(range(3, 15)))
    assert (np.diff(one.ravel()) > 0).all()
