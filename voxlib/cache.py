"""A store of arrays, keyed by everything that they depend on.

Entries hold voice data, so the folder is private to the user. They are NumPy archives that are never
unpickled; the archive's checksums expose a damaged entry, which is then computed again.
"""

import hashlib
import json
import os
import re
import zipfile
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs
from numpy.typing import NDArray

from validation.errors import InputError
from validation.files import atomic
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
_ENTRY = re.compile(r"[0-9a-f]{64}\.npz|\.[0-9a-f]{32}\.part\.npz")


@cache
def versions() -> dict[str, str]:
    """The release of voxlib, a hash of its source, and each library's release."""
    import validation

    digest = hashlib.sha256()
    for package in (__file__, validation.__file__):
        for source in sorted(Path(package).parent.rglob("*.py"), key=Path.as_posix):
            digest.update(source.read_bytes().replace(b"\r\n", b"\n"))
    return {"voxlib": __version__, "code": digest.hexdigest()[:16]} | {n: version(n) for n in LIBRARIES}


def default_folder() -> Path:
    """The folder named by VOXLIB_CACHE, or else the user's cache folder."""
    return Path(os.environ.get("VOXLIB_CACHE") or platformdirs.user_cache_dir("voxlib", appauthor=False))


def key(*parts: object) -> str:
    """A name for whatever is computed from `parts` by this code and these libraries."""
    text = json.dumps([versions(), parts], sort_keys=True, default=repr)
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
            with (self._entries / f"{name}.npz").open("rb") as stream, zipfile.ZipFile(stream) as archive:
                if archive.comment != f"{name} {len(archive.namelist())}".encode():
                    return None
                arrays = {}
                for member in archive.namelist():
                    with archive.open(member) as data:
                        arrays[member] = np.lib.format.read_array(data, allow_pickle=False)
                        if data.read():  # Reading to the end makes zipfile compare the checksum.
                            return None
                return arrays
        except Exception:  # noqa: BLE001 - damaged bytes raise a dozen kinds of error, and all mean "absent"
            return None

    def put(self, name: str, arrays: Arrays) -> None:
        """Store an entry. A cache that cannot be written costs time, never the result."""
        with suppress(OSError, InputError):
            self._entries.mkdir(mode=0o700, parents=True, exist_ok=True)
            with atomic(self._entries / f"{name}.npz", durable=False) as path:
                path.touch(mode=0o600)
                with zipfile.ZipFile(path, "w") as archive:
                    archive.comment = f"{name} {len(arrays)}".encode()
                    for member, array in arrays.items():
                        with archive.open(member, "w", force_zip64=True) as data:
                            np.lib.format.write_array(data, np.asarray(array), allow_pickle=False)

    def files(self) -> list[Path]:
        return [path for path in self._entries.glob("*") if _ENTRY.fullmatch(path.name)]

    def clear(self) -> None:
        """Delete every entry, and nothing else that lies in the folder."""
        for path in self.files():
            path.unlink(missing_ok=True)
