"""One channel of one stretch of an audio file, at one rate, with the facts about the file."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import soxr

from validation.arrays import Floats
from validation.errors import InputError
from voxlib.recordings.audio.decoder import Decoder
from voxlib.recordings.audio.decoding import open_audio
from voxlib.recordings.audio.formats import RawFormat
from voxlib.recordings.choices import ChannelChoiceError
from voxlib.recordings.model import Samples

#: The longest stretch held in memory, at rates up to 48 kHz.
MAX_STRETCH_HOURS = 4
#: How far, in seconds, a stated end may lie from the audio's: codecs pad, and people round.
END_TOLERANCE = 0.25
#: The share of clipped samples that earns a warning.
CLIPPING_LIMIT = 0.001
#: Channels are one signal when all but this share of the energy of each is a multiple of the loudest.
_DIFFERENCE = 0.001


@dataclass(frozen=True)
class FileFacts:
    """The file as it is stored."""

    format: str
    codec: str
    sample_rate: int
    channels: int
    #: Of the whole file, in seconds.
    duration: float
    #: The share of the samples read that lie on a flattened peak.
    clipping: float
    warnings: tuple[str, ...] = ()
    #: The channel that was read, counted from 1.
    channel: int = 1
    #: The start and end, in seconds, of each stretch where silence stands for missing or damaged sound.
    gaps: tuple[tuple[float, float], ...] = ()


@dataclass(frozen=True)
class Audio:
    """Samples at the file's own level, in -1..1. `samples[0]` lies at `offset` seconds."""

    samples: Samples
    rate: int
    offset: float
    source: FileFacts


def read_audio(
    path: Path,
    *,
    rate: int | None = None,
    channel: int | None = None,
    start: float | None = None,
    end: float | None = None,
    raw: RawFormat | None = None,
) -> Audio:
    """Decode `start` to `end` seconds of a channel, and resample them to `rate` on the way.

    Channels are never mixed. Without a `channel`, the file must hold one signal only. `raw` describes
    a file without a header.
    """
    start = start or 0.0
    if not 0 <= start < (np.inf if end is None else end):
        raise InputError(f"{path}: start ({start:g} s) must be 0 or more and before the end. Correct it.")
    with open_audio(path, raw) as decoder:
        if channel is not None and not 1 <= channel <= decoder.channels:
            raise InputError(
                f"{path}: has no channel {channel}, only {decoder.channels}. Correct --channel; where it "
                "differs by recording, give it in a manifest's column `channel`."
            )
        undecided = channel is None and decoder.channels > 1
        products = np.zeros((decoder.channels,) * 2) if undecided else None
        audio = _read(decoder, channel or 1, rate or decoder.rate, start, end, products)
    if products is None:
        return audio
    channel, remarks = _only_signal(path, products)
    if channel != 1:
        del audio
        audio = read_audio(path, rate=rate, channel=channel, start=start, end=end)
    return replace(audio, source=replace(audio.source, warnings=(*audio.source.warnings, *remarks)))


def _read(
    decoder: Decoder,
    channel: int,
    rate: int,
    start: float,
    end: float | None,
    products: Floats | None,
) -> Audio:
    """Read the stretch, and add the whole file's inner products between channels to `products`."""
    stop = np.inf if end is None else end
    _check_stretch(decoder.path, min(stop, decoder.expected) - start, rate)
    # Starting on a whole second, well before the stretch, gives the samples that the whole file would.
    lead, tail = max(0, int(start) - 1), stop + 1
    resampler = soxr.ResampleStream(decoder.rate, rate, 1) if rate != decoder.rate else None
    kept = bytearray()  # It grows in place, where joining blocks would need the memory twice.
    peaks = []
    for first, block in decoder.blocks(lead, tail) if products is None else decoder.blocks():
        if products is not None:
            centred = block - block.mean(axis=1, keepdims=True, dtype=np.float64)
            products += centred @ centred.T
        low, high, begin, finish = (
            round(np.clip(time * decoder.rate - first, 0, block.shape[1]))
            for time in (lead, tail, start, stop)
        )
        if finish > begin:
            peaks.append(_flat_peaks(block[channel - 1, begin:finish], lossless=decoder.lossless))
        part = np.ascontiguousarray(block[channel - 1, low:high])
        kept += (resampler.resample_chunk(part) if resampler else part).data
        _check_stretch(decoder.path, len(kept) / 4 / rate - 3, rate)
    if resampler:
        kept += resampler.resample_chunk(np.zeros(0, dtype=np.float32), last=True).data
    duration = decoder.length / decoder.rate
    head = round(start * rate)
    wanted = slice(head - lead * rate, round((min(stop, duration) - lead) * rate))
    samples = np.frombuffer(kept, np.float32)[wanted]
    if not peaks or not len(samples) or (end or 0) > duration + END_TOLERANCE:
        raise InputError(
            f"{decoder.path}: the stretch from {start:g} to {end or duration:g} s does not lie in the audio, "
            f"which lasts {duration:.3f} s. Correct start and end, which are in seconds."
        )
    clipping = _clipping(np.array(peaks))
    warnings = list(decoder.warnings)
    if not samples.any():
        warnings.append("All samples are zero: the recording is digital silence.")
    if clipping >= CLIPPING_LIMIT:
        warnings.append(f"Clipping: {clipping:.1%} of the samples are clipped, which distorts the spectrum.")
    facts = (decoder.format, decoder.codec, decoder.rate, decoder.channels, duration, clipping)
    source = FileFacts(*facts, tuple(warnings), channel, tuple(decoder.faults.gaps))
    return Audio(samples, rate, head / rate, source)


def _check_stretch(path: Path, seconds: float, rate: int) -> None:
    hours = MAX_STRETCH_HOURS * min(1, 48000 / rate)
    if seconds > hours * 3600:
        raise InputError(
            f"{path}: more than the limit of {hours:.2g} hours at once. Choose a stretch with "
            "`start` and `end` in a manifest, or cut one with `voxlib process`."
        )


def _flat_peaks(samples: Samples, *, lossless: bool) -> list[tuple[float, int, int]]:
    """For each polarity: the extreme, the samples in runs of three or more on it, and all samples."""
    if not lossless:  # A lossy codec turns a flat top into ripples around full scale.
        samples = np.clip(samples, -0.99, 0.99)
    rows = []
    for sign, extreme in ((1, samples.max()), (-1, samples.min())):
        on = np.flatnonzero(samples == extreme)
        runs = on[:-2][on[2:] - on[:-2] == 2]
        count = len(np.unique(runs[:, None] + np.arange(3))) if sign * extreme > 0 else 0
        rows.append((sign * float(extreme), count, len(samples)))
    return rows


def _clipping(peaks: Floats) -> float:
    """The clipped share, from `_flat_peaks` of each block. It is found at any level, not only full scale."""
    extremes, counts, lengths = peaks.transpose(2, 0, 1)
    return float(counts[extremes >= 0.99 * extremes.max(axis=0)].sum() / lengths[:, 0].sum())


def _only_signal(path: Path, products: Floats) -> tuple[int, list[str]]:
    """The channel that holds the file's one signal, and what to say of the others."""
    energies = np.diag(products)
    live = np.flatnonzero(energies > 0)
    if not len(live):
        return 1, []
    loudest = int(np.argmax(energies))
    correlations = products[loudest, live] / np.sqrt(energies[loudest] * energies[live])
    if np.any(1 - correlations**2 > _DIFFERENCE):
        raise ChannelChoiceError(
            f"{path}: its {len(energies)} channels differ, so one must be chosen. Listen to each, then give "
            "--channel N, or the column `channel` in a manifest."
        )
    chosen = int(np.argmax(energies >= energies[loudest] / 2)) + 1
    remarks = []
    if len(live) < len(energies):
        remarks.append(f"Channel {chosen} is used, since another channel is silent.")
    if np.any(correlations < 0):
        remarks.append(
            f"One channel is another inverted, so they cancel when mixed. Channel {chosen} is used."
        )
    return chosen, remarks
