"""Hashing files, opening text, and writing files so that a reader never sees half of one."""

import errno
import hashlib
import json
import locale
import math
import os
import secrets
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path, PurePath
from typing import Any, TextIO

import charset_normalizer

from validation.errors import InputError

#: Excel and Notepad save in the computer's code page. A few names cannot tell one Latin page from another.
CODE_PAGE = locale.getencoding() if os.name == "nt" else "cp1252"
#: The most characters in a path on Windows, unless an administrator has allowed long paths.
LONGEST_PATH = 259 if os.name == "nt" else math.inf
#: Seconds to wait before each new try at a rename. A virus scanner on Windows briefly holds each new file.
_PAUSES = (0.05, 0.1, 0.2, 0.4, 0.8) if os.name == "nt" else ()


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn a failure to read `path` into a refusal."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}). Check the path.") from error
    except UnicodeError as error:
        raise InputError(f"{path}: is not text in a known encoding. Save it as UTF-8.") from error


def open_text(path: Path, *, unicode_only: bool = False) -> TextIO:
    """Open a text file that a user saved, with every kind of line ending read as a newline."""
    encodings = ["utf_8", "utf_16"] if unicode_only else ["utf_8", "utf_16", CODE_PAGE]
    # With a sample of one character the library takes the first encoding that decodes the whole file.
    # With a longer one it judges how natural the text looks, and can take valid UTF-8 for a code page.
    match = charset_normalizer.from_path(
        path, steps=1, chunk_size=1, threshold=math.inf, cp_isolation=encodings, preemptive_behaviour=False
    ).best()
    if match is None or "\0" in str(match):
        raise UnicodeError
    return path.open(encoding="utf_8_sig" if match.encoding == "utf_8" else match.encoding)


def relative(path: Path, folder: Path) -> str:
    """`path` as a file in `folder` should name it: with forward slashes, and absolute if on another drive."""
    whole = path.parent.resolve() / path.name
    with suppress(ValueError):
        whole = Path(os.path.relpath(whole, folder.resolve()))
    return whole.as_posix()


def sha256(path: Path) -> str:
    """The SHA-256 of a file's bytes, in hexadecimal."""
    with reading(path), path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


@contextmanager
def atomic(path: Path, *, durable: bool = True) -> Iterator[Path]:
    """Yield a temporary path beside `path`, which replaces `path` only if the block succeeds.

    A `durable` file reaches the disk before it takes its name, so that it also survives a power cut.
    """
    temporary = path.with_name(f".{secrets.token_hex(6)}.part{path.suffix}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield temporary
            if durable:
                with temporary.open("rb+") as stream:
                    os.fsync(stream.fileno())
            patiently(temporary.replace, path)
        finally:
            temporary.unlink(missing_ok=True)
    except OSError as error:
        raise not_written(path, error) from error


def not_written(path: Path, error: OSError) -> InputError:
    """The refusal for a file or folder that could not be written."""
    names = filter(None, (error.filename, error.filename2))
    length = max((len(str(Path(str(name)).absolute())) for name in names), default=0)
    if length > LONGEST_PATH and not isinstance(error, PermissionError) and error.errno != errno.ENOSPC:
        return InputError(
            f"{path}: lies too deep. Writing here needs paths of {length} characters, and Windows allows "
            f"{LONGEST_PATH}. Choose a folder with a shorter path."
        )
    return InputError(
        f"{path}: cannot be written ({error.strerror}). Close it if another program has it open, "
        "and check that the folder is writable and the disk is not full."
    )


def patiently(rename: Callable[[Path], object], target: Path) -> None:
    """Call `rename(target)`, and try again for a moment if another program holds the file."""
    for pause in _PAUSES:
        with suppress(PermissionError):
            rename(target)
            return
        time.sleep(pause)
    rename(target)


def plain(value: Any) -> Any:
    """`value` in JSON's types: arrays become lists, paths text, and NaN and infinities None."""
    if hasattr(value, "model_dump"):
        return plain(value.model_dump(mode="json", by_alias=True))
    if hasattr(value, "tolist"):
        return plain(value.tolist())
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return value.as_posix() if isinstance(value, PurePath) else value


def write_json(data: Any, path: Path) -> None:
    """Write strict JSON in UTF-8: a number that is not finite becomes null."""
    text = json.dumps(plain(data), indent=2, ensure_ascii=False, allow_nan=False)
    with atomic(path) as temporary:
        temporary.write_text(text + "\n", encoding="utf-8", errors="backslashreplace", newline="\n")


def read_json(path: Path) -> dict[str, Any]:
    """Read a JSON file that a run wrote."""
    with reading(path):
        text = path.read_text(encoding="utf-8-sig")
    try:
        data = json.loads(text)
    except json.JSONDecodeError:
        data = None
    if not isinstance(data, dict):
        raise InputError(f"{path}: is damaged. Restore it from a backup, or repeat the run.")
    return data


def check_format_version(path: Path, version: object, newest: int) -> None:
    """Refuse a stored file whose format this release does not know."""
    if type(version) is not int or version < 1:
        raise InputError(f"{path}: format_version is {version!r}. Write a whole number, such as {newest}.")
    if version > newest:
        raise InputError(
            f"{path}: has format_version {version}, from a newer release; this one reads up to {newest}. "
            "Upgrade the program to open it."
        )
