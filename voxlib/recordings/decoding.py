"""An audio file as a stream of blocks on Praat's timeline, through av, with its damage named."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.container import InputContainer
from numpy.typing import NDArray

from validation.errors import InputError
from voxlib.recordings import mp3
from voxlib.recordings.lengths import check_header, refuse_truncated

MAX_HOURS = 24
MAX_CHANNELS = 32
RATES = range(6000, 384001)
#: The files that count as audio in a folder.
AUDIO_SUFFIXES = frozenset(
    (  # noqa: SIM905 - as a list it would take forty lines
        ".wav .wave .w64 .rf64 .bwf .aif .aiff .aifc .flac .mp2 .mp3 .ogg .oga .opus .spx .m4a .m4b .mp4 "
        ".mov .3gp .3ga .aac .amr .awb .sph .nist .au .snd .caf .wma .wmv .asf .mka .mkv .webm .avi .mts "
        ".mpg .gsm .dss .ac3 .wv"
    ).split()
)
#: Only formats that hold their own audio: a playlist could make FFmpeg open other files or addresses.
_OPTIONS = {
    "format_whitelist": "wav,w64,aiff,flac,mp3,ogg,mov,aac,amr,nistsphere,au,caf,asf,matroska,avi,mpegts,"
    "mpeg,gsm,dss,ac3,wv",
    "protocol_whitelist": "none",
    # By default FFmpeg searches seconds of plain PCM for a hidden codec, which takes longer than decoding.
    "max_probe_packets": "1",
    "max_size": str(1 << 17),  # Bytes per WAV packet; FFmpeg's small default costs a Python call each.
}
#: Formats for which FFmpeg gives the length in the header. Elsewhere it estimates one from the file.
_STATED_LENGTH = ("aiff", "flac", "mov", "nistsphere")
_BLOCK = 1 << 16

Block = NDArray[np.float32]


class Decoder:
    """One open audio file.

    Attributes:
        length: the samples per channel that `blocks` has passed so far.
        warnings: faults that did not stop the reading; complete once `blocks` is exhausted.
    """

    def __init__(self, path: Path, container: InputContainer) -> None:
        self.path, self._container = path, container
        tracks = container.streams.audio
        if len(tracks) > 1:
            raise InputError(f"{path}: holds {len(tracks)} audio tracks. Export the one you need as WAV.")
        if not tracks or tracks[0].codec_context is None or not tracks[0].codec_context.sample_rate:
            raise InputError(f"{path}: not an audio file that can be decoded. Export it as WAV.")
        self._stream = tracks[0]
        self.format: str = container.format.name.split(",")[0]
        self.codec: str = self._stream.codec_context.codec.canonical_name
        self.rate: int = self._stream.codec_context.sample_rate
        self.channels: int = self._stream.codec_context.layout.nb_channels
        self.lossless = self.codec.startswith("pcm_") or self.codec in ("flac", "alac", "wavpack")
        self.expected = float((self._stream.duration or 0) * (self._stream.time_base or 0))
        self.length = 0
        if self.channels > MAX_CHANNELS:
            raise InputError(
                f"{path}: has {self.channels} channels, and the limit is {MAX_CHANNELS}. "
                "Export the one you need."
            )
        if self.rate not in RATES:
            raise InputError(
                f"{path}: its sampling rate of {self.rate} Hz is outside {RATES[0]} to {RATES[-1]} Hz. "
                "Use the original recording."
            )
        self._check_hours(self.expected)
        per_second = (self._stream.codec_context.bit_rate or 0) / 8
        self.warnings = check_header(path, bytes_per_second=per_second, held=self.expected)

    def blocks(self, start: float = 0.0, end: float = np.inf) -> Iterator[tuple[int, Block]]:
        """Yield the index of a block's first sample, and its samples as (channels, length) in -1..1.

        The blocks cover at least `start` to `end` seconds. Lossless audio outside them is only counted.
        """
        pending: list[Block] = []
        first = 0
        for piece in chain(self._pieces(start, end), [0]):
            if pending and (isinstance(piece, int) or self.length - first >= _BLOCK):
                block = np.concatenate(pending, axis=1)
                if not np.isfinite(block).all():
                    raise InputError(
                        f"{self.path}: holds samples that are not numbers, after {first / self.rate:.1f} s. "
                        "Export it again."
                    )
                yield first, block
                self._check_hours(self.length / self.rate)
                pending = []
            if isinstance(piece, int):
                self.length += piece
                continue
            first = first if pending else self.length
            pending.append(piece)
            self.length += piece.shape[1]
        if not self.length:
            raise InputError(f"{self.path}: the file is empty of audio samples. Copy or export it again.")
        if self.format in _STATED_LENGTH:
            slack = 0.01 if self.lossless else 0.25
            refuse_truncated(self.path, self.expected, self.length / self.rate, slack=slack)

    def _pieces(self, start: float, end: float) -> Iterator[Block | int]:
        """Each decoded frame, or the number of samples passed over."""
        if self.format == "mp3":
            yield from self._mp3_pieces()
            return
        lost = 0
        # Matroska gives a packet's length in milliseconds only, so its packets cannot be counted unread.
        countable = self.lossless and (self._stream.time_base or 0) * self.rate == 1
        for packet in self._container.demux(self._stream):
            size = round((packet.duration or 0) * (packet.time_base or 0) * self.rate)
            if countable and size and not start * self.rate - size <= self.length <= end * self.rate:
                yield size
                continue
            frames = self._decode(packet)
            if frames is None and self.lossless:
                raise InputError(
                    f"{self.path}: damaged or truncated at {self.length / self.rate:.2f} s. Copy it again."
                )
            if frames is None:  # AMR's suppressed pauses come this way; dropping them would shift time.
                lost += size
                frames = [np.zeros((self.channels, size), dtype=np.float32)]
            yield from frames
        if lost:
            cause = "pauses that were not transmitted" if self.codec.startswith("amr") else "damaged data"
            self.warnings.append(f"Silence stands for {lost / self.rate:.2f} s of {cause}.")

    def _mp3_pieces(self) -> Iterator[Block]:
        self._stream.codec_context.options = {"flags2": "+skip_manual"}
        delay, lost, stored = mp3.DELAY, 0, 0
        silence = np.zeros((self.channels, 1152 if self.rate >= 32000 else 576), dtype=np.float32)
        for number, packet in enumerate(self._container.demux(self._stream)):
            frames = self._decode(packet)
            if frames is None and mp3.TAG_FRAME.search(bytes(packet)):  # Where two files were joined.
                frames = [silence]
            if frames is None:
                lost += packet.size > 0 and bytes(packet)[0] == 0xFF  # Anything else is a tag, not audio.
                continue
            needed, held = mp3.reservoir(bytes(packet))
            kept = frames if needed <= stored else []
            stored += held
            if number == 0 and mp3.follows_tag_frame(self.path, packet.pos or 0):
                kept = [silence, *kept]
            for frame in kept:
                yield frame[:, delay:]
                delay = max(0, delay - frame.shape[1])
        if lost:
            self.warnings.append(f"{lost} damaged MP3 frames are left out. Check the TextGrid's alignment.")

    def _decode(self, packet: av.Packet) -> list[Block] | None:
        try:
            frames = self._stream.decode(packet)
        except av.FFmpegError:
            return None
        return [self._samples(frame) for frame in frames]

    def _samples(self, frame: av.AudioFrame) -> Block:
        if (frame.sample_rate, frame.layout.nb_channels) != (self.rate, self.channels):
            raise InputError(
                f"{self.path}: the sampling rate or the channels change at {self.length / self.rate:.2f} s, "
                "as in recordings joined together. Export each part as WAV."
            )
        form = frame.format
        kind = "f" if form.name.startswith(("flt", "dbl")) else "u" if form.name.startswith("u") else "i"
        # Not frame.to_ndarray(), whose list of planes overruns on eight channels or more.
        planes: Sequence[Any] = frame.planes[: self.channels if form.is_planar else 1]
        count = frame.samples * self.channels // len(planes)
        data = np.array([np.frombuffer(plane, f"{kind}{form.bytes}", count) for plane in planes], np.float32)
        if kind != "f":
            data = data / np.float32(2 ** (form.bits - 1)) - np.float32(kind == "u")
        return data if form.is_planar else data.reshape(-1, self.channels).T

    def _check_hours(self, seconds: float) -> None:
        if seconds > MAX_HOURS * 3600:
            raise InputError(f"{self.path}: longer than the limit of {MAX_HOURS} hours. Split it.")


@contextmanager
def open_audio(path: Path) -> Iterator[Decoder]:
    """Open a local audio file. FFmpeg gets its bytes only, so no name is ever taken for an address."""
    if not path.is_file():
        raise InputError(f"{path}: there is no such file. Check the path.")
    try:
        if not path.stat().st_size:
            raise InputError(f"{path}: the file is empty. Copy it again from its source.")
        with (
            path.open("rb") as stream,
            av.open(stream, "r", container_options=_OPTIONS, metadata_errors="replace") as container,
        ):
            yield Decoder(path, container)
    except av.FFmpegError as error:
        raise InputError(
            f"{path}: not an audio file, or a damaged or truncated one. Copy it again, or export it as WAV."
        ) from error
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}). Check the file.") from error
