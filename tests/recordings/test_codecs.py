import numpy as np
import pytest
from scipy import signal

from voxlib.recordings.codecs import CODECS, codec_kind, lose_packets, through_codec

RATE = 16000


def vowel(seconds):
    """Pulses of a rising pitch through two resonances."""
    phase = np.cumsum(np.linspace(100, 160, seconds * RATE)) / RATE
    samples = np.diff(np.floor(phase), prepend=0)
    for hertz in (600, 1500):
        samples = signal.lfilter(*signal.iirpeak(hertz, 5, fs=RATE), samples)
    return (0.5 * samples / abs(samples).max()).astype(np.float32)


@pytest.mark.parametrize(
    "encoder", {one.label: one for own in CODECS.values() for one in own}.values(), ids=str
)
def test_a_codec_changes_the_sound_and_keeps_its_timeline(encoder):
    clean = vowel(2)
    coded = through_codec(clean, RATE, encoder, np.random.default_rng(0))
    assert coded.shape == clean.shape
    likeness = signal.correlate(coded, clean) / np.linalg.norm(coded) / np.linalg.norm(clean)
    assert abs(likeness.argmax() - len(clean) + 1) < 0.0005 * RATE
    assert 0.7 < likeness.max() < 0.99999


def test_the_asked_share_of_packets_is_lost():
    clean = np.random.default_rng(0).normal(size=200 * RATE).astype(np.float32)
    heard = lose_packets(clean, RATE, 0.05, np.random.default_rng(1))
    lost = (heard != clean).reshape(-1, RATE // 50).any(axis=1)
    assert lost.mean() == pytest.approx(0.05, abs=0.008)
    assert np.array_equal(lose_packets(clean, RATE, 0, np.random.default_rng(1)), clean)


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("amr_nb", "mobile"),
        ("AMR-NB", "mobile"),
        ("G.711", "landline"),
        ("pcm_mulaw", "landline"),
        ("gsm_ms", "gsm"),
        ("Opus", "app"),
        ("mp3", "recorder"),
        ("pcm_s16le", None),
        ("flac", None),
    ],
)
def test_a_codec_is_known_by_ffmpeg_s_name_and_by_its_usual_one(name, kind):
    assert codec_kind(name) == kind
