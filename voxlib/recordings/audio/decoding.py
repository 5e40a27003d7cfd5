"""Opening an audio file with the decoder that reads it rightly."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from validation.errors import InputError
from voxlib.recordings.audio.containers import open_container
from voxlib.recordings.audio.decoder import Decoder
from voxlib.recordings.audio.formats import RawFormat, first_bytes, headerless
from voxlib.recordings.audio.plain_audio import PLAIN_ENCODINGS, open_plain


@contextmanager
def open_audio(path: Path, stated: RawFormat | None = None) -> Iterator[Decoder]:
    """Open a local audio file. `stated` is what the user says of a file without a header."""
    if not path.is_file():
        raise InputError(f"{path}: there is no such file. Check the path.")
    try:
        if not path.stat().st_size:
            raise InputError(f"{path}: the file is empty. Copy it again from its source.")
        raw = headerless(path, stated or RawFormat())
        plain = raw[0] in PLAIN_ENCODINGS if raw else first_bytes(path).startswith(b"RIFX")
        with open_plain(path, raw) if plain else open_container(path, raw[0] if raw else None) as decoder:
            yield decoder
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}). Check the file.") from error
