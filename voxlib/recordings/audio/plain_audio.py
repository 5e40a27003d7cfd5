"""The files that libsndfile reads and FFmpeg does not: big-endian WAV, and samples without a header."""

import io
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import soundfile

from validation.errors import InputError
from voxlib.recordings.audio.decoder import BLOCK, Decoder
from voxlib.recordings.audio.formats import why_unreadable
from voxlib.recordings.audio.lengths import check_header, riff_chunk
from voxlib.recordings.model import Samples

#: libsndfile's subtypes, with FFmpeg's names for them and the bytes of one sample.
_SUBTYPES = {
    "PCM_S8": ("pcm_s8", 1),
    "PCM_U8": ("pcm_u8", 1),
    "PCM_16": ("pcm_s16{}", 2),
    "PCM_24": ("pcm_s24{}", 3),
    "PCM_32": ("pcm_s32{}", 4),
    "FLOAT": ("pcm_f32{}", 4),
    "DOUBLE": ("pcm_f64{}", 8),
    "ULAW": ("pcm_mulaw", 1),
    "ALAW": ("pcm_alaw", 1),
    "VOX_ADPCM": ("adpcm_ima_oki", 0.5),
    "IMA_ADPCM": ("adpcm_ima_wav", 0.5),
    "MS_ADPCM": ("adpcm_ms", 0.5),
    "GSM610": ("gsm_ms", 65 / 320),
}
#: The encodings without a header that are read here.
PLAIN_ENCODINGS = {
    "s16le": "PCM_16",
    "s16be": "PCM_16",
    "s24le": "PCM_24",
    "s32le": "PCM_32",
    "f32le": "FLOAT",
    "s8": "PCM_S8",
    "u8": "PCM_U8",
    "ulaw": "ULAW",
    "alaw": "ALAW",
    "vox": "VOX_ADPCM",
}
_EXTENSIBLE = 0xFFFE


class _PlainDecoder(Decoder):
    def __init__(self, path: Path, file: soundfile.SoundFile, *, big_endian: bool) -> None:
        codec, width = _SUBTYPES.get(file.subtype, (file.subtype.lower(), 0))
        super().__init__(
            path,
            form="headerless" if file.format == "RAW" else "wav",
            codec=codec.format("be" if big_endian else "le"),
            rate=file.samplerate,
            channels=file.channels,
            expected=file.frames / file.samplerate,
        )
        self._file = file
        if file.format != "RAW":
            per_second = width * self.channels * self.rate
            self.warnings += check_header(path, bytes_per_second=per_second, held=self.expected)

    def _pieces(self, start: float, end: float) -> Iterator[Samples | int]:
        while len(block := self._file.read(BLOCK, "float32", always_2d=True)):
            yield block.T


class _WithPlainTag(io.FileIO):
    """A big-endian WAV, with the encoding of an extensible header shown where a plain header has it.

    SoX writes such headers for more than 16 bits or two channels, in a byte order that libsndfile refuses.
    """

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._place = self.seek((riff_chunk(path, b"fmt ", ">") or (0, 0))[0])
        tag, *subformat = struct.unpack(">H22xHH", self.read(28).ljust(28))
        self._tag = struct.pack(">H", max(subformat) if tag == _EXTENSIBLE else tag)
        self.seek(0)

    def readinto(self, buffer: Any) -> int:
        first = self.tell()
        count = super().readinto(buffer)
        for at, byte in enumerate(self._tag, self._place - first):
            if 0 <= at < count:
                memoryview(buffer)[at] = byte
        return count


@contextmanager
def open_plain(path: Path, raw: tuple[str, int] | None) -> Iterator[Decoder]:
    """Open a big-endian WAV or, given the encoding and rate, a file without a header."""
    big_endian = raw is None or raw[0].endswith("be")
    form: dict[str, Any] = {}
    if raw is not None:
        endian = "FILE" if raw[0] == "vox" else "BIG" if big_endian else "LITTLE"
        form = {"format": "RAW", "subtype": PLAIN_ENCODINGS[raw[0]], "endian": endian}
        form |= {"samplerate": raw[1], "channels": 1}
    try:
        with (
            path.open("rb") if raw else _WithPlainTag(path) as stream,
            soundfile.SoundFile(stream, **form) as file,
        ):
            yield _PlainDecoder(path, file, big_endian=big_endian)
    except soundfile.LibsndfileError as error:
        raise InputError(why_unreadable(path)) from error
