"""Which speaker network is meant. `speaker_network.py` opens and runs it."""

from pathlib import Path
from typing import NamedTuple

#: The most speaker networks in one fusion. All of them stay in memory.
MOST_NETWORKS = 8


class Network(NamedTuple):
    #: The ONNX file.
    path: Path
    sha256: str
