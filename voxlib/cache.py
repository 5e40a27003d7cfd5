"""A store of arrays, keyed by everything that they depend on.

Entries hold voice data, so the folder is private to the user. An entry is a line with its checksum, a line
of JSON with its arrays' types and shapes, and their bytes. A case reads thousands, and NumPy's own archives
take several times as long to open. Nothing is unpickled, and a damaged entry is computed again.
"""

import hashlib
import json
import math
import os
import re
import zlib
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs
from numpy.typing import NDArray

from validation.errors import InputError
from validation.files.disk import atomic
from voxlib.version import __version__

Arrays = dict[str, NDArray[Any]]

#: The libraries whose release can change a number.
LIBRARIES = (
    "praat-parselmouth",
    "tgt",
    "numpy",
    "scipy",
    "pandas",
    "av",
    "soundfile",
    "soxr",
    "onnxruntime",
    "kaldi-native-fbank",
)
_ENTRY = re.compile(r"[0-9a-f]{64}\.arrays|\.[0-9a-f]{12,32}\.part\.arrays")


@cache
def versions() -> dict[str, str]:
    """The release of voxlib, a hash of its source, and each library's release."""
    import validation

    digest = hashlib.sha256()
    for package in (__file__, validation.__file__):
        for source in sorted(Path(package).parent.rglob("*.py"), key=Path.as_posix):
            digest.update(source.read_bytes().replace(b"\r\n", b"\n"))
    return {"voxlib": __version__, "code": digest.hexdigest()[:16]} | {n: _release(n) for n in LIBRARIES}


def _release(library: str) -> str:
    try:
        return version(library)
    except PackageNotFoundError:  # Some computers cannot have onnxruntime.
        return "not installed"


def default_folder() -> Path:
    """The folder named by VOXLIB_CACHE, or else the user's cache folder."""
    return Path(os.environ.get("VOXLIB_CACHE") or platformdirs.user_cache_dir("voxlib", appauthor=False))


@cache
def _versions_text() -> str:
    return json.dumps(versions())


def key(*parts: object) -> str:
    """A name for whatever is computed from `parts` by this code and these libraries."""
    text = _versions_text() + json.dumps(parts, sort_keys=True, default=repr)
    return hashlib.sha256(text.encode()).hexdigest()


@dataclass(frozen=True)
class Cache:
    folder: Path

    @property
    def _entries(self) -> Path:
        return self.folder / "voice-data"

    def get(self, name: str) -> Arrays | None:
        """The entry, or None if it is absent or damaged."""
        try:
            checksum, header, data = (self._entries / f"{name}.arrays").read_bytes().split(b"\n", 2)
            if checksum != _checksum(name, header, data):
                return None
            arrays, offset = {}, 0
            for member, (dtype, shape) in json.loads(header).items():
                arrays[member] = np.frombuffer(data, dtype, math.prod(shape), offset).reshape(shape).copy()
                offset += arrays[member].nbytes
        except (OSError, ValueError):
            return None
        return arrays

    def put(self, name: str, arrays: Arrays) -> None:
        """Store an entry. A cache that cannot be written costs time, never the result."""
        header = json.dumps(
            {member: (array.dtype.str, array.shape) for member, array in arrays.items()}
        ).encode()
        data = b"".join(array.tobytes() for array in arrays.values())
        with suppress(OSError, InputError):
            self._entries.mkdir(mode=0o700, parents=True, exist_ok=True)
            with atomic(self._entries / f"{name}.arrays", durable=False) as path:
                path.touch(mode=0o600)
                path.write_bytes(b"\n".join([_checksum(name, header, data), header, data]))

    def files(self) -> list[Path]:
        return [path for path in self._entries.glob("*") if _ENTRY.fullmatch(path.name)]

    def clear(self) -> None:
        """Delete every entry, and nothing else that lies in the folder."""
        for path in self.files():
            path.unlink(missing_ok=True)


def _checksum(name: str, header: bytes, data: bytes) -> bytes:
    """It covers the entry's name, so that one entry cannot pass for another."""
    return b"%08x" % zlib.crc32(data, zlib.crc32(name.encode() + header))
