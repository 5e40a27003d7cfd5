"""Where Praat puts the samples of an MP3, which is where a TextGrid made in Praat expects them.

Praat plays a tag frame as silence, leaves out the frames that it cannot decode, and then drops a fixed
delay, whatever delay the tag states.
"""

import re
from pathlib import Path

#: The samples that Praat drops from the start.
DELAY = 625
TAG_FRAME = re.compile(rb"\xff[\xe0-\xff].{11,36}(Xing|Info|VBRI)", re.DOTALL)
_LONGEST_FRAME = 1500
_TAG = re.compile(rb"\0*(ID3|TAG|APETAGEX|LYRICS)")


def follows_tag_frame(path: Path, position: int) -> bool:
    """Whether a Xing, Info or VBRI frame precedes the first frame of audio, at byte `position`."""
    with path.open("rb") as stream:
        before = stream.seek(max(0, position - _LONGEST_FRAME))
        return bool(TAG_FRAME.search(stream.read(position - before)))


def is_junk(packet: bytes) -> bool:
    """Whether a packet starts with bytes that are neither a frame nor a tag."""
    return bool(packet) and packet[0] != 0xFF and not _TAG.match(packet)


def reservoir(frame: bytes) -> tuple[int, int]:
    """The bytes that a layer III frame needs from earlier frames, and the bytes that it holds itself.

    In a file cut from a stream, the first frames need bytes that are gone.
    """
    if len(frame) < 8 or frame[1] & 0b110 != 0b010:
        return 0, 0
    first_version, mono = frame[1] & 0b1000, frame[3] >> 6 == 3
    header = 4 if frame[1] & 1 else 6
    side = (17 if mono else 32) if first_version else (9 if mono else 17)
    needed = int.from_bytes(frame[header : header + 2]) >> (7 if first_version else 8)
    return needed, len(frame) - header - side
