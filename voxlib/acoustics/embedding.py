"""Embeddings of a recording or its windows, from an ONNX network that takes 80 Kaldi filter banks."""

import math
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import soxr
from numpy.typing import NDArray

from validation.arrays import Floats, Ints
from validation.errors import InputError
from voxlib.acoustics.excerpts import STEP, chunks, excerpt
from voxlib.recordings.model import Speech
from voxlib.recordings.spans import Spans, intersect, widen

_RATE, _FILTERS = 16000, 80
#: The length of Kaldi's frames in seconds.
_FRAME = 0.025
#: The most seconds that go through the network at once. It bounds the memory.
_PIECE = 20.0
#: Seconds kept on each side of the speech, so that only long pauses are cut out.
_MARGIN = 0.3
#: Each piece is scaled to this RMS, because the filter banks have a fixed floor.
_LEVEL = 0.05


def embed(speech: Speech, spoken: Spans, model: Path, *, model_sha256: str) -> Floats:
    """The mean of the unit-length embeddings of equal pieces of the speech, itself of unit length."""
    session = open_network(model, model_sha256)
    total = np.zeros(1)
    for piece in _pieces(speech, intersect(widen(spoken, _MARGIN), speech.spans)):
        vector = _run(session, _filter_banks(piece, speech.rate))
        total = total + vector / np.linalg.norm(vector)
    return total / np.linalg.norm(total)


class WindowEmbedder:
    """Embeds any runs of the frames at `times`, which lie on the 10 ms grid, from one set of filter banks.

    The mean of all the frames is subtracted, not each window's own, which is part of what tells voices apart.
    """

    def __init__(self, speech: Speech, times: Floats, model: Path, *, model_sha256: str) -> None:
        self._session = open_network(model, model_sha256)
        self._frames = np.empty((len(times), _FILTERS), np.float32)
        parts = [speech.between(start, end) for start, end in speech.spoken]
        power = sum(float(part @ part) for part in parts) / sum(map(len, parts))
        gain = np.float32(_LEVEL / (math.sqrt(power) + 1e-12))
        for chunk in chunks(times):
            part = times[chunk]
            samples = gain * excerpt(speech, part[0] - _FRAME / 2, part[-1] + _FRAME / 2 + STEP / 2)
            rows = np.round((part - part[0]) / STEP).astype(int)
            self._frames[chunk] = _log_mel(samples, speech.rate)[rows]
        self._frames -= self._frames.mean(axis=0, dtype=np.float64)

    def __call__(self, firsts: Ints, lasts: Ints) -> Floats:
        """A unit-length row for each window, from its first frame up to but not including its last."""
        windows = zip(firsts, lasts, strict=True)
        vectors = np.array([_run(self._session, self._frames[a:b]) for a, b in windows], np.float64)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


@lru_cache(maxsize=1)
def open_network(model: Path, sha256: str) -> Any:
    """The network on one thread. `sha256` keeps a replaced file from being served from memory."""
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    remedy = "Name a speaker network such as CAM++, or run `voxlib model fetch`."
    try:
        session = onnxruntime.InferenceSession(str(model), options, providers=["CPUExecutionProvider"])
    except Exception as error:  # onnxruntime's errors have no other common base
        raise InputError(f"{model}: is not an ONNX model, or is damaged. {remedy}") from error
    inputs, outputs = session.get_inputs(), session.get_outputs()
    if [(len(i.shape), i.shape[-1:]) for i in inputs] != [(3, [_FILTERS])] or len(outputs[0].shape) != 2:
        raise InputError(f"{model}: does not turn [batch, frames, {_FILTERS}] into an embedding. {remedy}")
    return session


def _run(session: Any, frames: NDArray[np.float32]) -> NDArray[np.float32]:
    source, target = session.get_inputs()[0].name, session.get_outputs()[0].name
    return np.asarray(session.run([target], {source: frames[None]})[0][0])


def _pieces(speech: Speech, spans: Spans) -> Iterator[NDArray[np.float32]]:
    """The spans joined end to end and cut into equal pieces, one in memory at a time."""
    parts = [speech.between(start, end) for start, end in spans]
    starts = np.cumsum([0, *map(len, parts)])
    count = math.ceil(starts[-1] / (_PIECE * speech.rate))
    for index in range(count):
        low, high = starts[-1] * index // count, starts[-1] * (index + 1) // count
        touched = range(np.searchsorted(starts, low, "right") - 1, np.searchsorted(starts, high))
        yield np.concatenate([parts[n][max(low - starts[n], 0) : high - starts[n]] for n in touched])


def _filter_banks(samples: NDArray[np.float32], rate: int) -> NDArray[np.float32]:
    frames = _log_mel(samples * (_LEVEL / (samples.std() + 1e-12)), rate)
    return frames - frames.mean(axis=0)


def _log_mel(samples: NDArray[np.float32], rate: int) -> NDArray[np.float32]:
    import kaldi_native_fbank as kaldi

    options = kaldi.FbankOptions()
    options.frame_opts.dither = 0
    options.mel_opts.num_bins = _FILTERS
    bank = kaldi.OnlineFbank(options)
    bank.accept_waveform(_RATE, soxr.resample(samples, rate, _RATE))
    bank.input_finished()
    return np.stack([bank.get_frame(index) for index in range(bank.num_frames_ready)])
