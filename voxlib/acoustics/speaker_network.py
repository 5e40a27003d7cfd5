"""A speaker network in an ONNX file, with the front end on which it was trained."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import soxr
from numpy.typing import NDArray

from validation.errors import InputError
from voxlib.acoustics.network import MOST_NETWORKS

#: The number of Kaldi filter banks in a frame.
FILTERS = 80
#: By the toolkit that trained a network: its analysis window, and the value of a sample at full scale.
_FRONT_ENDS = {"3d-speaker": ("povey", 1.0), "wespeaker": ("hamming", 32768.0)}
#: WeSpeaker's own exports have no metadata, and are known by the names of their input and output.
_WESPEAKER_NAMES = ("feats", "embs")
_RATES = ("8000", "16000")
_REMEDY = "Name an export of 3D-Speaker or WeSpeaker, or run `voxlib model fetch`."


@dataclass(frozen=True)
class SpeakerNetwork:
    session: Any
    window: str
    full_scale: float
    #: The sampling rate in Hz that it expects.
    rate: int

    def log_mel(self, samples: NDArray[np.float32], rate: int) -> NDArray[np.float32]:
        """The filter banks (frames, `FILTERS`) of samples between -1 and 1, for 25 ms every 10 ms."""
        import kaldi_native_fbank as kaldi

        options = kaldi.FbankOptions()
        options.frame_opts.dither = 0
        options.frame_opts.samp_freq = self.rate
        options.frame_opts.window_type = self.window
        options.mel_opts.num_bins = FILTERS
        bank = kaldi.OnlineFbank(options)
        bank.accept_waveform(self.rate, soxr.resample(samples, rate, self.rate) * self.full_scale)
        bank.input_finished()
        return np.stack([bank.get_frame(index) for index in range(bank.num_frames_ready)])

    def embed(self, frames: NDArray[np.float32]) -> NDArray[np.float32]:
        """The embedding of filter banks from which a mean has been subtracted."""
        source, target = self.session.get_inputs()[0].name, self.session.get_outputs()[0].name
        return np.asarray(self.session.run([target], {source: frames[None]})[0][0])


@lru_cache(maxsize=MOST_NETWORKS)
def open_network(model: Path, sha256: str) -> SpeakerNetwork:
    """The network on one thread. `sha256` keeps a replaced file from being served from memory."""
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    try:
        session = onnxruntime.InferenceSession(str(model), options, providers=["CPUExecutionProvider"])
    except Exception as error:  # onnxruntime's errors have no other common base
        raise InputError(f"{model}: is not an ONNX model, or is damaged. {_REMEDY}") from error
    inputs, outputs = session.get_inputs(), session.get_outputs()
    if [(len(one.shape), one.shape[-1:]) for one in inputs] != [(3, [FILTERS])] or len(outputs[0].shape) != 2:
        raise InputError(f"{model}: does not turn [batch, frames, {FILTERS}] into an embedding. {_REMEDY}")

    metadata = session.get_modelmeta().custom_metadata_map
    unnamed = "wespeaker" if (inputs[0].name, outputs[0].name) == _WESPEAKER_NAMES else ""
    framework, rate = metadata.get("framework", unnamed), metadata.get("sample_rate", "16000")
    if framework not in _FRONT_ENDS or rate not in _RATES:
        found = f"names the framework '{framework}' at {rate} Hz" if framework else "names no framework"
        raise InputError(
            f"{model}: its metadata {found}, so voxlib does not know how to prepare the sound for it. A "
            f"network that is given the wrong filter banks gives wrong scores without any sign. {_REMEDY}"
        )
    window, full_scale = _FRONT_ENDS[framework]
    full_scale = {"1": 1.0, "0": 32768.0}.get(metadata.get("normalize_samples"), full_scale)
    return SpeakerNetwork(session, window, full_scale, int(rate))
