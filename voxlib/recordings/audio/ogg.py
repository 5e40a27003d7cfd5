"""The two ends of an Ogg file, where FFmpeg passes over a damaged page and no timestamp shows it.

A page has a header of 27 bytes and a table of its sizes. Bytes 6 to 13 give the time at its end (RFC 3533).
"""

from pathlib import Path

_LONGEST_PAGE = 27 + 255 + 255 * 255


def first_audio_byte(path: Path) -> int:
    """Where the header pages end. They are the pages without a time."""
    position = 0
    with path.open("rb") as stream:
        while (page := stream.read(27)).startswith(b"OggS") and page[6:14] in (bytes(8), b"\xff" * 8):
            position = stream.seek(sum(stream.read(page[-1])), 1)
    return position


def end_stamp(path: Path) -> int:
    """The time in samples at the end of the last page, or 0 if the file does not end with a whole page."""
    with path.open("rb") as stream:
        stream.seek(max(0, path.stat().st_size - _LONGEST_PAGE))
        tail = stream.read()
    page = tail[tail.rfind(b"OggS") :]
    if len(page) < 27 or len(page) != 27 + page[26] + sum(page[27 : 27 + page[26]]):
        return 0
    return int.from_bytes(page[6:14], "little", signed=True)
