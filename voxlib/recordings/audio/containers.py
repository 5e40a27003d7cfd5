"""Audio that FFmpeg decodes, on the timeline of its timestamps or, for MP3, on Praat's."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.container import InputContainer

from validation.errors import InputError
from voxlib.recordings.audio import amr, mp3, ogg
from voxlib.recordings.audio.decoder import BLOCK, Decoder
from voxlib.recordings.audio.formats import why_unreadable
from voxlib.recordings.audio.lengths import check_header, refuse_truncated
from voxlib.recordings.audio.timeline import LONGEST_GAP, Frame, Timeline
from voxlib.recordings.model import Samples

#: Only formats that hold their own audio: a playlist could make FFmpeg open other files or addresses.
_OPTIONS = {
    "format_whitelist": "wav,w64,aiff,flac,mp3,ogg,mov,aac,amr,nistsphere,au,caf,asf,matroska,avi,mpegts,"
    "mpeg,gsm,dss,ac3,wv,flv,live_flv,eac3,ape,tta,voc,qcp,rm,mxf,dhav,nsp,ircam,sox,ilbc,g722,g729",
    "protocol_whitelist": "none",
    # By default FFmpeg searches seconds of plain PCM for a hidden codec, which takes longer than decoding.
    "max_probe_packets": "1",
    "max_size": str(1 << 17),  # Bytes per WAV packet; FFmpeg's small default costs a Python call each.
}
#: Formats that store when each packet is due. Elsewhere FFmpeg makes timestamps up by counting.
_TIMED = ("ogg", "matroska", "mov", "flv", "live_flv", "mpegts", "mpeg", "asf", "flac")
#: Formats for which FFmpeg gives the length in the header. Elsewhere it estimates one from the file.
_STATED_LENGTH = ("aiff", "flac", "mov", "nistsphere", "wv")
#: Formats in which a damaged packet can seem to start another track.
_UNLISTED_TRACKS = ("flv", "live_flv", "mpegts", "mpeg")
#: Damage can give a few frames another rate or other channels. More in a row are another recording.
_ODD_FRAMES = 10
#: No codec for speech needs fewer bytes a second, so a longer duration comes from a wrong timestamp.
_FEWEST_BYTES = 50
#: In seconds: 255 packets of 120 ms.
_LONGEST_OGG_PAGE = 31


class _ContainerDecoder(Decoder):
    def __init__(self, path: Path, container: InputContainer) -> None:
        tracks, form = container.streams.audio, container.format.name.split(",")[0]
        if len(tracks) > 1 and form not in _UNLISTED_TRACKS:
            raise _several_tracks(path, len(tracks))
        if not tracks:
            raise InputError(f"{path}: holds no audio track. Check that it is the right file.")
        self._container, self._stream, context = container, tracks[0], tracks[0].codec_context
        if context is None:
            raise InputError(
                f"{path}: its sound is in a codec that voxlib cannot read. Open it with the program that "
                "made it, and export the sound as WAV."
            )
        if not context.sample_rate:
            raise InputError(why_unreadable(path))
        tick = self._stream.time_base or 0
        self._stated = float((self._stream.duration or 0) * tick)
        may_be_wrong = form in _TIMED and form != "flac"
        believable = not may_be_wrong or self._stated * _FEWEST_BYTES < path.stat().st_size
        super().__init__(
            path,
            form=form,
            codec=context.codec.canonical_name,
            rate=context.sample_rate,
            channels=context.layout.nb_channels,
            expected=self._stated if believable else 0.0,
        )
        #: The samples in one unit of the timestamps.
        self._tick = float(tick * self.rate)
        self._odd_frames = 0
        #: In samples: the first timestamp, the end of the last packet, and the latest end of any.
        self._origin = self._last = self._latest = (self._stream.start_time or 0) * self._tick
        self.warnings += check_header(path, bytes_per_second=(context.bit_rate or 0) / 8, held=self._stated)

    def _pieces(self, start: float, end: float) -> Iterator[Samples | int]:
        if self.format == "mp3":
            yield from self._mp3_pieces()
        elif self.format in _TIMED:
            yield from self._timed_pieces(start, end)
        else:
            for frame in self._frames(start, end):
                if frame.sound is None:
                    self.faults.add_damage(self.seconds)
                yield from self._silence(frame.length) if frame.sound is None else [frame.sound]
        if self.length:
            self._check_length()

    def _check_length(self) -> None:
        """Compare what was read, gaps included, with the length in the header."""
        held = max(self.seconds, (self._latest - self._origin) / self.rate)
        if self.format in _STATED_LENGTH:
            refuse_truncated(self.path, self._stated, held, slack=0.01 if self.lossless else 0.25)
        elif self.format == "avi" and self._stated - held > 0.06:
            self.warnings.append(
                f"The file holds {self._stated - held:.2f} s less sound than its header says, and does not "
                "show where it is missing. Check the TextGrid's alignment."
            )
        elif self.format in ("matroska", "asf", "flv") and len(self._container.streams) == 1:
            stated = (self._container.duration or 0) / av.time_base - self._origin / self.rate
            if stated - held > 0.25:
                self.warnings.append(
                    f"The sound ends {stated - held:.2f} s earlier than the header says, so the end of the "
                    "file is missing or damaged."
                )

    def _timed_pieces(self, start: float, end: float) -> Iterator[Samples | int]:
        for jump, frame in Timeline(self._frames(start, end), self.rate):
            if 0 < jump <= LONGEST_GAP * self.rate:
                yield from self._gap(jump)
            elif jump:
                self.faults.joins.append((self.seconds, jump / self.rate))
            if frame.sound is None:
                yield from self._gap(frame.length)
            else:
                yield frame.sound
        if self.format == "ogg" and len(self._container.streams) == 1:
            lost = round(ogg.end_stamp(self.path) - self._last)
            if 0.1 * self.rate < lost < _LONGEST_OGG_PAGE * self.rate:  # The encoder's delay is less.
                yield from self._gap(lost)

    def _gap(self, length: int) -> Iterator[Samples]:
        if length:
            self.faults.add_gap(self.seconds, (self.length + length) / self.rate)
        return self._silence(length)

    def _silence(self, length: int) -> Iterator[Samples]:
        for first in range(0, length, BLOCK):
            yield np.zeros((self.channels, min(BLOCK, length - first)), np.float32)

    def _frames(self, start: float, end: float) -> Iterator[Frame[Samples | int | None]]:
        """The sound of a frame is its samples, their number if they are not needed, or None if it is lost."""
        tick, timed = self._tick, self.format in _TIMED
        # Matroska gives a packet's length in milliseconds only, so its packets cannot be counted unread.
        countable = self.lossless and tick == 1
        count = first_byte = 0
        bare_amr = self.format == "amr"
        for packet in self._packets():
            first_byte = first_byte or packet.pos or 0
            size = round((packet.duration or 0) * tick)
            stamp = None if packet.pts is None else packet.pts * tick
            if timed and stamp is not None:
                self._last = stamp + size
                self._latest = max(self._latest, self._last)
                # After a gap, the count no longer shows where the stretch lies.
                countable = countable and stamp - self._origin == count
            if countable and count and size and not start * self.rate - size <= count <= end * self.rate:
                yield Frame(stamp, size, size)
                count += size
                continue
            if bare_amr and amr.is_damaged(bytes(packet), self.rate):
                self.faults.add_damage(self.seconds)
            if (frames := self._decode(packet)) is None:
                yield from self._in_place_of(packet, stamp, size)
            for frame in frames or ():
                stamp = None if frame.pts is None else frame.pts * tick
                if not count and (lost := self._lost_at_start(first_byte, stamp or 0)):
                    countable = False
                    yield Frame(None, lost, None)
                yield Frame(stamp, frame.samples, self._samples(frame))
                count += frame.samples

    def _packets(self) -> Iterator[av.Packet]:
        tracks, own, strays = self._container.streams.audio, self._stream.index, 0
        for packet in self._container.demux(*tracks):
            if len(tracks) == 1 or packet.stream.index == own:
                yield packet
            elif (strays := strays + bool(packet.size)) > _ODD_FRAMES:
                raise _several_tracks(self.path, len(tracks))

    def _in_place_of(
        self, packet: av.Packet, stamp: float | None, size: int
    ) -> Iterator[Frame[Samples | int | None]]:
        """What stands for a packet that cannot be decoded."""
        if self.lossless:
            raise InputError(f"{self.path}: damaged or truncated near {self.seconds:.1f} s. Copy it again.")
        if self.codec.startswith("amr") and amr.is_pause(bytes(packet), self.rate):
            size = self.rate // amr.FRAMES_PER_SECOND
            self.faults.pauses += size / self.rate
            yield Frame(stamp, size, np.zeros((self.channels, size), np.float32))
        elif packet.size > 1 or self.codec.startswith("amr"):  # A lone byte is the padding at a WAV's end.
            yield Frame(stamp, min(size, self.rate), None)

    def _lost_at_start(self, first_byte: int, stamp: float) -> int:
        """The samples in Ogg pages that were passed over as damaged before the first packet.

        An intact file may start at any timestamp too, so only the pages can tell.
        """
        if self.format != "ogg" or stamp < 0.02 * self.rate:
            return 0
        if (skipped := first_byte - ogg.first_audio_byte(self.path)) <= 0:
            return 0
        if stamp / self.rate * _FEWEST_BYTES * 4 > skipped:
            self.faults.add_damage(0.0)
            return 0
        return round(stamp)

    def _mp3_pieces(self) -> Iterator[Samples]:
        self._stream.codec_context.options = {"flags2": "+skip_manual"}
        delay, stored, held = mp3.DELAY, 0, 0
        silence = np.zeros((self.channels, 1152 if self.rate >= 32000 else 576), dtype=np.float32)
        after_junk = False
        for number, packet in enumerate(self._container.demux(self._stream)):
            data, decoded = bytes(packet), self._decode(packet)
            frames = None if decoded is None else [self._samples(frame) for frame in decoded]
            if frames is None and mp3.TAG_FRAME.search(data):  # Where two files were joined.
                frames = [silence]
            if (after_junk and frames) or (frames is None and data.startswith(b"\xff")):
                self.faults.add_damage(self.seconds)
            after_junk = number > 0 and mp3.is_junk(data)
            if after_junk:  # Praat starts anew, with only the frame that ends this packet in its reservoir.
                stored = held
            if frames is None:
                continue
            needed, held = mp3.reservoir(data)
            kept = frames if needed <= stored else []
            stored += held
            if number == 0 and mp3.follows_tag_frame(self.path, packet.pos or 0):
                kept = [silence, *kept]
            for frame in kept:
                yield frame[:, delay:]
                delay = max(0, delay - frame.shape[1])

    def _decode(self, packet: av.Packet) -> list[av.AudioFrame] | None:
        """The packet's frames, or None if it is damaged."""
        try:
            frames = self._stream.decode(packet)
        except av.FFmpegError:
            return None
        for frame in frames:
            if frame.sample_rate != self.rate or frame.layout.nb_channels != self.channels:
                self._odd_frames += 1
                if self._odd_frames <= _ODD_FRAMES and not self.lossless:
                    return None
                raise InputError(
                    f"{self.path}: the sampling rate or the channels change near {self.seconds:.1f} s, as in "
                    "recordings joined together. Export each part as WAV."
                )
            self._odd_frames = 0
        return frames

    def _samples(self, frame: av.AudioFrame) -> Samples:
        form = frame.format
        kind = "f" if form.name.startswith(("flt", "dbl")) else "u" if form.name.startswith("u") else "i"
        # Not frame.to_ndarray(), whose list of planes overruns on eight channels or more.
        planes: Sequence[Any] = frame.planes[: self.channels if form.is_planar else 1]
        count = frame.samples * self.channels // len(planes)
        data = np.array([np.frombuffer(plane, f"{kind}{form.bytes}", count) for plane in planes], np.float32)
        if kind != "f":
            data = data / np.float32(2 ** (form.bits - 1)) - np.float32(kind == "u")
        return data if form.is_planar else data.reshape(-1, self.channels).T


def _several_tracks(path: Path, count: int) -> InputError:
    return InputError(f"{path}: holds {count} audio tracks. Export the one you need as WAV.")


@contextmanager
def open_container(path: Path, form: str | None) -> Iterator[Decoder]:
    """Open a file in the format that it shows, or in `form`.

    FFmpeg gets its bytes only, so no name is ever taken for an address.
    """
    opened = False
    try:
        with (
            path.open("rb") as stream,
            av.open(stream, "r", form, container_options=_OPTIONS, metadata_errors="replace") as container,
        ):
            opened = True
            yield _ContainerDecoder(path, container)
    except av.FFmpegError as error:
        damaged = f"{path}: is damaged or truncated. Copy it again, or export it as WAV."
        raise InputError(damaged if opened else why_unreadable(path)) from error
