"""Sound stays at its time when packets are lost or damaged, and no other oddity of timestamps moves it."""

import subprocess
from fractions import Fraction
from functools import cache

import av
import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from validation.errors import InputError
from voxlib.recordings.audio.samples import read_audio
from voxlib.recordings.audio.timeline import Frame, Timeline

RATE = 16000
TIME = np.arange(7 * RATE) / RATE
#: Faint noise, with one burst from 0.5 s and another from 5.5 s.
SIGNAL = np.random.default_rng(0).normal(0, 0.01, len(TIME)) + 0.5 * np.sin(2 * np.pi * 500 * TIME) * (
    (abs(TIME - 0.6) < 0.1) | (abs(TIME - 5.6) < 0.1)
)
containers = pytest.mark.parametrize(
    ("ending", "codec"),
    [
        ("opus", "libopus"),
        ("webm", "libopus"),
        ("mkv", "aac"),
        ("mka", "pcm_s16le"),
        ("m4a", "aac"),
        ("m4a", "alac"),
        ("ts", "aac"),
        ("flv", "aac"),
        ("flv", "nellymoser"),
    ],
)


@pytest.fixture(scope="module")
def write(tmp_path_factory):
    """Write the signal, with each packet's time changed by `retime`. A packet whose time is None is lost."""
    folder = tmp_path_factory.mktemp("gaps")

    def run(ending, codec, retime=lambda time: time):
        with av.open(folder / f"a.{ending}", "w") as file:
            stream = file.add_stream(codec, RATE, layout="mono")
            packets = []
            for first in range(0, len(SIGNAL), 320):
                part = SIGNAL[None, first : first + 320].astype(np.float32)
                frame = av.AudioFrame.from_ndarray(part, format="fltp", layout="mono")
                frame.sample_rate, frame.pts, frame.time_base = RATE, first, Fraction(1, RATE)
                packets += stream.encode(frame)
            for packet in [*packets, *stream.encode(None)]:
                if (time := retime(float(packet.pts * packet.time_base))) is not None:
                    packet.pts = packet.dts = round(time / packet.time_base)
                    file.mux(packet)
        return folder / f"a.{ending}"

    return run


@pytest.fixture(scope="module")
def intact(write):
    return cache(lambda ending, codec: read_audio(write(ending, codec)))


def last_onset(audio):
    loud = np.flatnonzero(np.abs(audio.samples) > 0.25) / audio.rate
    return audio.offset + loud[loud > loud[-1] - 0.3][0]


@containers
@pytest.mark.parametrize("seconds", [0.3, 2])
def test_lost_packets_become_silence(write, intact, ending, codec, seconds):
    right = intact(ending, codec)
    path = write(ending, codec, lambda time: None if 2 <= time < 2 + seconds else time)
    audio = read_audio(path)
    assert last_onset(audio) == pytest.approx(last_onset(right), abs=0.001)
    assert last_onset(read_audio(path, start=5, end=6)) == pytest.approx(last_onset(right), abs=0.001)
    assert audio.source.duration == pytest.approx(right.source.duration, abs=0.001)
    ((start, end),) = audio.source.gaps
    assert (start, end - start) == pytest.approx((2, seconds), abs=0.26)
    assert not audio.samples[round(start * audio.rate) : round(end * audio.rate)].any()
    assert [text[:8] for text in audio.source.warnings if "Clipping" not in text] == ["A gap of"]


@containers
def test_a_late_start_with_jitter_is_no_gap(write, intact, ending, codec):
    random = np.random.default_rng(1)
    audio = read_audio(write(ending, codec, lambda time: time + 1.4 + random.uniform(-0.007, 0.007)))
    assert not audio.source.gaps and not intact(ending, codec).source.gaps
    assert not [text for text in audio.source.warnings if "Clipping" not in text]
    assert 5.49 < last_onset(audio) < 5.57  # Some containers keep the encoder's delay.


@pytest.mark.parametrize("place", [0.08, 0.5, 0.97])
def test_one_damaged_byte_in_ogg_moves_nothing(write, intact, place):
    right, path = intact("opus", "libopus"), write("opus", "libopus")
    data = bytearray(path.read_bytes())
    data[int(place * len(data))] ^= 0xFF
    path.write_bytes(data)
    audio = read_audio(path)
    assert last_onset(audio) == pytest.approx(last_onset(right), abs=0.001)
    assert audio.source.duration == pytest.approx(7, abs=0.01)
    ((start, end),) = audio.source.gaps
    assert start <= 7 * place <= end <= start + 1.03


@pytest.mark.parametrize(
    ("ending", "codec"), [("webm", "libopus"), ("m4a", "aac"), ("ts", "aac"), ("flv", "nellymoser")]
)
def test_a_damaged_block_moves_nothing(write, intact, ending, codec):
    right, path = intact(ending, codec), write(ending, codec)
    data = path.read_bytes()
    path.write_bytes(data[: len(data) // 3] + bytes(2000) + data[len(data) // 3 + 2000 :])
    audio = read_audio(path)
    assert audio.source.gaps and last_onset(audio) == pytest.approx(last_onset(right), abs=0.001)


def test_vorbis_and_joined_files(tmp_path):
    soundfile.write(path := tmp_path / "a.ogg", SIGNAL, RATE)
    assert read_audio(path).source.warnings == ()
    path.write_bytes(2 * path.read_bytes())
    audio = read_audio(path)
    assert not audio.source.gaps and last_onset(audio) == pytest.approx(12.5, abs=0.03)
    assert "jump back" in audio.source.warnings[0]


def test_a_clock_that_is_set_anew_gives_no_hours_of_silence(write):
    audio = read_audio(write("ts", "aac", lambda time: time + 36000 * (time > 3)))
    assert audio.source.duration < 7.2 and "jump forward by 36000.00 s" in audio.source.warnings[0]


def test_an_end_that_is_missing_is_reported(write, tmp_path):
    path = write("webm", "libopus")
    path.write_bytes(path.read_bytes()[:-8000])
    assert "earlier than the header says" in read_audio(path).source.warnings[0]
    with (
        av.open(write("m4a", "aac")) as old,
        av.open(tmp_path / "a.m4a", "w", options={"movflags": "faststart"}) as new,
    ):
        stream = new.add_stream_from_template(old.streams[0])
        for packet in (packet for packet in old.demux() if packet.size):
            packet.stream = stream
            new.mux(packet)
    (tmp_path / "a.m4a").write_bytes((tmp_path / "a.m4a").read_bytes()[:-8000])
    with pytest.raises(InputError, match="truncated"):
        read_audio(tmp_path / "a.m4a")


@pytest.mark.parametrize("ending", ["amr-nb", "aac"])
def test_damage_without_timestamps_is_placed_but_not_measured(write, program, tmp_path, ending):
    if ending == "aac":
        path = write("aac", "aac")
    else:
        soundfile.write(tmp_path / "a.wav", SIGNAL, RATE)
        subprocess.run(
            [program("sox"), tmp_path / "a.wav", "-r8k", path := tmp_path / "a.amr-nb"], check=True
        )
    assert not any("damaged" in text for text in read_audio(path).source.warnings)
    data = path.read_bytes()
    path.write_bytes(data[: len(data) // 2] + bytes(range(130, 250)) * 5 + data[len(data) // 2 :])
    assert "does not show how much sound is lost" in read_audio(path).source.warnings[0]


def jumps(leads):
    """The jumps in ms, by frame, among frames of 20 ms whose timestamps lead by so many ms."""
    frames = (Frame(16 * (20 * number + lead), 320, number) for number, lead in enumerate(leads))
    found = list(Timeline(frames, RATE))
    assert [frame.sound for _, frame in found] == list(range(len(leads)))
    return {frame.sound: jump / 16 for jump, frame in found if jump}


@given(st.dictionaries(st.integers(3, 490), st.integers(1, 5000)), st.integers(-5000, 5000))
def test_every_lost_packet_is_found_exactly(lost, start):
    steps = np.zeros(500)
    steps[list(lost)] = 20 * np.array(list(lost.values()))
    rounding = np.random.default_rng(0).uniform(-0.5, 0.5, 500)
    assert jumps(start + steps.cumsum() + rounding) == {at: 20 * count for at, count in lost.items()}


@pytest.mark.parametrize("wrong", [-9e9, -3000, -100, 100, 3000, 9e9])
@pytest.mark.parametrize("frames", [1, 4, 100])
def test_wrong_timestamps_that_come_back_are_no_gap_and_hide_none(wrong, frames):
    leads = np.zeros(900)
    leads[200 : 200 + frames] = leads[-1] = wrong
    leads[320:] += 1000
    assert jumps(leads) == {320: 1000}


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("jitter", [2, 10, 40])
def test_jitter_and_drift_are_no_gap_and_hide_no_long_one(seed, jitter):
    random = np.random.default_rng(seed)
    noise = random.exponential(jitter, 3000) if seed % 2 else random.normal(0, jitter, 3000)
    leads = noise + np.arange(3000) * 20 * random.uniform(-0.002, 0.002)
    assert jumps(leads) == {}
    leads[1500:] += 2000
    assert jumps(leads) == {1500: pytest.approx(2000, abs=2 * jitter)}
