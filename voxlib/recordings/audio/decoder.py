"""What every open audio file offers: its facts, and its samples as a stream of blocks."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import numpy as np

from validation.errors import InputError
from voxlib.recordings.audio.formats import LOSSLESS_CODECS, RATES
from voxlib.recordings.audio.timeline import Faults
from voxlib.recordings.model import Samples

MAX_HOURS = 24
MAX_CHANNELS = 32
BLOCK = 1 << 16


class Decoder(ABC):
    """One open audio file.

    Attributes:
        expected: the seconds that the file claims to last, or 0.
        length: the samples per channel that `blocks` has passed so far.
        faults: the gaps and the damage; complete once `blocks` is exhausted.
        warnings: all that is wrong but did not stop the reading; complete once `blocks` is exhausted.
    """

    def __init__(
        self, path: Path, *, form: str, codec: str, rate: int, channels: int, expected: float
    ) -> None:
        self.path, self.format, self.codec = path, form, codec
        self.rate, self.channels, self.expected = rate, channels, expected
        self.lossless = codec.startswith("pcm_") or codec in LOSSLESS_CODECS
        self.length = 0
        self.faults = Faults()
        self.warnings: list[str] = []
        if channels > MAX_CHANNELS:
            raise InputError(
                f"{path}: has {channels} channels, and the limit is {MAX_CHANNELS}. Export the one you need."
            )
        if rate not in RATES:
            raise InputError(
                f"{path}: its sampling rate of {rate} Hz is outside {RATES[0]} to {RATES[-1]} Hz. "
                "Use the original recording."
            )
        self._check_hours(expected)

    @property
    def seconds(self) -> float:
        """How far the reading has come."""
        return self.length / self.rate

    def blocks(self, start: float = 0.0, end: float = np.inf) -> Iterator[tuple[int, Samples]]:
        """Yield the index of a block's first sample, and its samples as (channels, length) in -1..1.

        The blocks cover at least `start` to `end` seconds. Lossless audio outside them is only counted.
        """
        pending: list[Samples] = []
        first = 0
        for piece in chain(self._pieces(start, end), [0]):
            if pending and (isinstance(piece, int) or self.length - first >= BLOCK):
                block = np.concatenate(pending, axis=1)
                if not np.isfinite(block).all():
                    raise InputError(
                        f"{self.path}: holds samples that are not numbers, after {first / self.rate:.1f} s. "
                        "Export it again."
                    )
                yield first, block
                self._check_hours(self.seconds)
                pending = []
            if isinstance(piece, int):
                self.length += piece
                continue
            first = first if pending else self.length
            pending.append(piece)
            self.length += piece.shape[1]
        if not self.length:
            raise InputError(f"{self.path}: the file is empty of audio samples. Copy or export it again.")
        self.warnings += self.faults.warnings()

    @abstractmethod
    def _pieces(self, start: float, end: float) -> Iterator[Samples | int]:
        """Each decoded frame, or the number of samples passed over."""

    def _check_hours(self, seconds: float) -> None:
        if seconds > MAX_HOURS * 3600:
            raise InputError(f"{self.path}: longer than the limit of {MAX_HOURS} hours. Split it.")
