"""The speaker network's file: fetching it from the model hub, and finding it again."""

import os
import shutil
import tempfile
from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path

import platformdirs

from validation.errors import InputError
from validation.files.disk import atomic, sha256
from voxlib.acoustics.network import Network

#: CAM++ by 3D-Speaker (Apache-2.0), exported to ONNX.
REPOSITORY = "csukuangfj/speaker-embedding-models"
FILE = "3dspeaker_speech_campplus_sv_zh_en_16k-common_advanced.onnx"
REVISION = "0743f301363dec56491a490f6d6cbc9d67f9a3bf"
SHA256 = "aa3cfc16963a10586a9393f5035d6d6b57e98d358b347f80c2a30bf4f00ceba2"
HOW_TO_GET = "run `voxlib model fetch`, or name an ONNX file with --model"


def fetched_path() -> Path:
    """Where the fetched network lies: in the folder named by VOXLIB_MODELS, or the user's data folder."""
    return (
        Path(os.environ.get("VOXLIB_MODELS") or platformdirs.user_data_dir("voxlib", appauthor=False)) / FILE
    )


def fetch_model(copy: Path | str | None = None) -> Path:
    """Put the pinned speaker network where voxlib looks for it, unless it is there already.

    Args:
        copy: a copy of the file that was downloaded on another computer. By default it is downloaded now.

    Returns:
        The path of the file, which is the network CAM++ by 3D-Speaker (28 MB).

    Raises:
        InputError: the download failed, or the file does not have the pinned SHA-256.

    References:
        Wang, H., Zheng, S., Chen, Y., Cheng, L. and Chen, Q. (2023). CAM++: a fast and efficient network
        for speaker verification using context-aware masking. Interspeech 2023, 5301-5305.

    Examples:
        >>> path = voxlib.fetch_model()
        >>> path.suffix, path.is_file()
        ('.onnx', True)
    """
    _check_runtime()
    target = fetched_path()
    if copy is None and target.is_file() and sha256(target) == SHA256:
        return target
    with tempfile.TemporaryDirectory() as folder:
        path = Path(copy) if copy else _download(Path(folder))
        if (found := sha256(path)) != SHA256:
            what = f"{copy}:" if copy else "The download"
            raise InputError(f"{what} has the SHA-256 {found}, not {SHA256}, and was not used. Get it again.")
        with atomic(target) as temporary:
            shutil.copyfile(path, temporary)
    return target


def _download(folder: Path) -> Path:
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(REPOSITORY, FILE, revision=REVISION, local_dir=folder))
    except Exception as error:  # the hub's errors and its HTTP client's have no other common base
        raise InputError(
            f"The speaker network could not be downloaded ({type(error).__name__}). On a computer that has "
            f"the internet, save https://huggingface.co/{REPOSITORY}/resolve/{REVISION}/{FILE}. Then bring "
            "the file here, and run `voxlib model fetch --from FILE` or name it with --model."
        ) from error


def find_model(named: Path | None, expected: str | None) -> Network | None:
    """The named or else the fetched network with its hash, which must be the `expected` one; or None."""
    path = named or fetched_path()
    if named is None and not path.is_file():
        return None
    _check_runtime()
    found, expected = sha256(path), expected or (None if named else SHA256)
    if expected and found != expected:
        raise InputError(
            f"{path}: has the SHA-256 {found}, but the network should have {expected}. Name the right file "
            "with --model, fetch it again, or change model_sha256 to accept another network."
        )
    return Network(path, found)


def find_models(named: Sequence[Path], expected: Sequence[str]) -> list[Network]:
    """`find_model` for each of the named networks, which must differ, or else for the fetched one."""
    if expected and len(expected) != (count := len(named) or 1):
        raise InputError(
            f"The number of hashes in model_sha256 is {len(expected)}, and the number of speaker networks is "
            f"{count}. Give one hash for each network, in the same order, or leave model_sha256 out."
        )
    found: dict[str, Network] = {}
    paths: Sequence[Path | None] = named
    for path, digest in zip_longest(paths or [None], expected):
        if network := find_model(path, digest):
            if same := found.get(network.sha256):
                raise InputError(f"{path}: is the same speaker network as {same.path}. Name each one once.")
            found[network.sha256] = network
    return list(found.values())


def _check_runtime() -> None:
    try:
        import onnxruntime  # noqa: F401
    except ImportError as error:
        raise InputError(
            f"The speaker network needs the library onnxruntime, which cannot be loaded ({error}). On "
            "Windows, install Microsoft's Visual C++ Redistributable. On a Mac with an Intel processor, "
            "install voxlib with Python 3.11 to 3.13."
        ) from error
