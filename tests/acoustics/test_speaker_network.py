"""Each network gets the filter banks on which it was trained, or is refused."""

from types import SimpleNamespace

import numpy as np
import onnxruntime
import pytest

from validation.errors import InputError
from voxlib.acoustics.speaker_network import open_network


@pytest.fixture
def opened(monkeypatch, tmp_path):
    """Open a stand-in for an ONNX file that has this metadata, and these names of its input and output."""

    def open_with(metadata, names=("x", "embedding")):
        session = SimpleNamespace(
            get_inputs=lambda: [SimpleNamespace(name=names[0], shape=["B", "T", 80])],
            get_outputs=lambda: [SimpleNamespace(name=names[1], shape=["B", 256])],
            get_modelmeta=lambda: SimpleNamespace(custom_metadata_map=metadata),
        )
        monkeypatch.setattr(onnxruntime, "InferenceSession", lambda *_, **__: session)
        return open_network(tmp_path / "network.onnx", "")

    return open_with


def kaldi_filter_banks(samples, rate, window):
    """From the definitions in Kaldi's manual."""
    size = rate // 40
    frames = np.lib.stride_tricks.sliding_window_view(samples, size)[:: rate // 100]
    frames = frames - frames.mean(axis=1, keepdims=True)
    frames = frames - 0.97 * np.c_[frames[:, 0], frames[:, :-1]]
    taper = {"hamming": np.hamming(size), "povey": np.hanning(size) ** 0.85}[window]
    points = 1 << size.bit_length()
    power = np.abs(np.fft.rfft(frames * taper, points)) ** 2
    mel = np.log1p(np.fft.rfftfreq(points, 1 / rate) / 700)
    edges = np.linspace(np.log1p(20 / 700), mel[-1], 82)
    filters = np.array([np.interp(mel, edges[n : n + 3], [0, 1, 0]) for n in range(80)])
    return np.log(power @ filters.T)


@pytest.mark.parametrize(
    ("metadata", "names", "rate", "window", "full_scale"),
    [
        ({"framework": "3d-speaker", "normalize_samples": "1"}, ("x", "embedding"), 16000, "povey", 1),
        ({"framework": "wespeaker", "normalize_samples": "0"}, ("feats", "embs"), 16000, "hamming", 32768),
        ({"framework": "wespeaker", "sample_rate": "8000"}, ("feats", "embs"), 8000, "hamming", 32768),
        ({}, ("feats", "embs"), 16000, "hamming", 32768),
    ],
)
def test_the_front_end_follows_the_export(opened, metadata, names, rate, window, full_scale):
    samples = np.random.default_rng(0).normal(0, 0.1, rate).astype(np.float32)
    expected = kaldi_filter_banks(samples.astype(float) * full_scale, rate, window)
    assert opened(metadata, names).log_mel(samples, rate) == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize(
    ("metadata", "message"),
    [
        ({}, "names no framework"),
        ({"framework": "nemo"}, "the framework 'nemo'"),
        ({"framework": "wespeaker", "sample_rate": "44100"}, "at 44100 Hz"),
    ],
)
def test_an_unknown_front_end_is_refused(opened, metadata, message):
    with pytest.raises(InputError, match=f"network.onnx: .*{message}"):
        opened(metadata)
