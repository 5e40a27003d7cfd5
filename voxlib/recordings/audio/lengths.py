"""The length that an audio file's header promises. FFmpeg quietly fits it to the file, so it is read here."""

import re
import struct
from pathlib import Path

from validation.errors import InputError

#: Sizes from here up are what a recorder writes when it cannot know the length.
_UNKNOWN = 0x7FFF0000


def refuse_truncated(path: Path, promised: float, held: float, *, slack: float = 0.01) -> None:
    """All three numbers are seconds."""
    if promised - held > slack:
        raise InputError(
            f"{path}: truncated: the header promises {promised:.4g} s but the file holds {held:.4g} s. "
            "Copy it again from its source."
        )


def check_header(path: Path, *, bytes_per_second: float, held: float) -> list[str]:
    """Refuse a file of the WAV family, AU or CAF that is shorter than it says. Returns any warnings.

    `held` is the seconds of audio in the file.
    """
    if not bytes_per_second:
        return []
    whole = size = path.stat().st_size
    with path.open("rb") as stream:
        head = stream.read(8192).ljust(32)
    order = ">" if head.startswith(b"RIFX") else "<"
    if head.startswith((b"RIFF", b"RIFX")) and (data := riff_chunk(path, b"data", order)):
        position, stated = data
        if stated == 0 or stated >= max(_UNKNOWN, size):
            return ["The header gives no length; the file was read to its end."]
        whole = position + stated
        beyond = (size - max(whole, struct.unpack_from(f"{order}I", head, 4)[0] + 8)) / bytes_per_second
        if beyond > 0.25:
            return [f"Data worth {beyond:.1f} s lie beyond the length in the header and are not read."]
    elif head.startswith((b"RF64", b"riff")):
        (whole,) = struct.unpack_from("<q", head, 20 if head.startswith(b"RF64") else 16)
    elif head.startswith(b".snd") and head[8:12] != b"\xff" * 4:
        whole = sum(struct.unpack_from(">II", head, 4))
    elif head.startswith(b"caff") and (chunk := re.search(rb"data(\0.{7})", head, re.DOTALL)):
        whole = chunk.end() + int.from_bytes(chunk[1])
    refuse_truncated(path, held + (whole - size) / bytes_per_second, held)
    return []


def riff_chunk(path: Path, wanted: bytes, order: str) -> tuple[int, int] | None:
    """Where the contents of a chunk start, and their stated size, in bytes. `order` is `<` or `>`."""
    with path.open("rb") as stream:
        stream.seek(12)
        while len(header := stream.read(8)) == 8:
            name, stated = struct.unpack(f"{order}4sI", header)
            if name == wanted:
                return stream.tell(), stated
            stream.seek(stated + stated % 2, 1)
    return None
