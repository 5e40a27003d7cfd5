"""What the first byte of an AMR frame says (RFC 4867, section 5.3): its type, and whether it is sound."""

FRAMES_PER_SECOND = 50
_PADDING, _QUALITY = 0b10000011, 0b100


def _kind(frame: bytes) -> int:
    return frame[0] >> 3 & 15


def is_pause(frame: bytes, rate: int) -> bool:
    """Whether a frame describes background noise or is empty, as when a telephone suppresses a pause."""
    return bool(frame) and _kind(frame) in ((8, 15) if rate == 8000 else (9, 14, 15))


def is_damaged(frame: bytes, rate: int) -> bool:
    """Whether the first byte is impossible, or marks a frame of speech as bad."""
    return bool(frame) and bool(frame[0] & _PADDING or not (frame[0] & _QUALITY or is_pause(frame, rate)))
