"""From the Sound and TextGrid in Praat's list of objects to files that the rest of voxlib reads."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import parselmouth
from numpy.typing import NDArray
from parselmouth.praat import call

from validation.errors import InputError
from validation.files.disk import atomic
from voxlib.praat.exchange import Request
from voxlib.recordings.audio.decoding import open_audio
from voxlib.recordings.audio.samples import END_TOLERANCE
from voxlib.recordings.model import Recording
from voxlib.recordings.textgrids.templates import shipped_names

_BLOCK = 1 << 20


@dataclass(frozen=True)
class Received:
    recording: Recording
    #: What the objects that are made from it are called.
    name: str
    #: Praat's time, in seconds, at the start of the files.
    offset: float = 0.0


def receive(request: Request, folder: Path, role: str = "") -> Received:
    """The recording that a request names or sends. What has no file of its own gets one in `folder`.

    Args:
        role: what the keys of this recording start with, where a request has several.
    """
    fields = request.fields
    if path := request.path(f"{role}file"):
        if not path.is_file():
            raise InputError(f"{path}: there is no such file. Check the path.")
        return Received(_recording(request, role, fields[f"{role}file"], path, None), path.stem)
    sound, grid = f"{role}sound", f"{role}grid"
    main = sound if f"{sound}.id" in fields else grid
    name, offset = fields.get(f"{main}.name", "untitled"), float(fields[f"{main}.start"])
    stem = role + re.sub(r"\W", "_", name)[:60]
    audio, textgrid = folder / f"{stem}.wav", None
    if f"{grid}.id" in fields:
        _check_times(request, main, grid)
        textgrid = folder / f"{stem}.TextGrid"
        with atomic(textgrid) as temporary:
            shifted(request.sent(grid), -offset).save_as_text_file(str(temporary))
    origin = request.path(f"{sound}.origin")
    if f"{sound}.saved" in fields:
        audio = _audio(request.sent(sound), origin, audio)
    elif origin:
        audio = origin
    return Received(_recording(request, role, name, audio, textgrid), name, offset)


def shifted(grid: parselmouth.TextGrid, seconds: float) -> parselmouth.TextGrid:
    call(grid, "Shift times by", seconds)
    return grid


def _recording(request: Request, role: str, name: str, audio: Path, textgrid: Path | None) -> Recording:
    channel, turn, tier, inventory = (
        request.fields.get(role + key) for key in ("channel", "turn", "tier", "inventory")
    )
    if inventory and inventory.lower() not in shipped_names("inventories"):
        inventory = str(request.path(f"{role}inventory"))
    number = int(channel) if channel else None
    declared = f"{role}one_speaker" in request.fields
    return Recording(
        name, audio, textgrid, tier=tier, turn=turn, inventory=inventory, channel=number, one_speaker=declared
    )


def _check_times(request: Request, sound: str, grid: str) -> None:
    (first, last), (start, end) = (
        [float(request.fields[f"{key}.{edge}"]) for edge in ("start", "end")] for key in (sound, grid)
    )
    if not -0.01 <= start - first <= END_TOLERANCE or abs(end - last) > END_TOLERANCE:
        raise InputError(
            f"The sound runs from {first:g} to {last:g} s, and its TextGrid from {start:g} to {end:g} s. "
            "Check that they belong together. Extract the same part of both, and preserve the times of both "
            "or of neither."
        )


def _audio(sound: parselmouth.Sound, origin: Path | None, copy: Path) -> Path:
    """The file that the Sound was read from, if it holds the same samples, or else an exact copy."""
    rate = round(sound.sampling_frequency)
    if abs(rate * sound.dx - 1) * sound.duration > 0.001:
        raise InputError(f"{copy}: its sampling frequency is no whole number of Hz. Resample it first.")
    if origin and _holds(origin, sound, rate):
        return origin
    from scipy.io import wavfile  # libsndfile would stamp the time into the file, and so defeat the cache.

    with atomic(copy) as temporary:
        wavfile.write(temporary, rate, _narrowest(sound.values.T))
    return copy


def _narrowest(samples: NDArray[np.float64]) -> NDArray[Any]:
    """The samples as 16-bit integers or 32-bit floats where that loses nothing, or else as they are."""
    blocks = [slice(first, first + _BLOCK) for first in range(0, len(samples), _BLOCK)]
    for kind, scale in ((np.int16, 32768.0), (np.float32, 1.0)):
        narrow = np.empty(samples.shape, kind)
        with np.errstate(invalid="ignore", over="ignore"):
            np.multiply(samples, scale, out=narrow, casting="unsafe")
        if all(np.array_equal(narrow[block] / scale, samples[block]) for block in blocks):
            return narrow
    return samples


def _holds(path: Path, sound: parselmouth.Sound, rate: int) -> bool:
    try:
        with open_audio(path) as decoder:
            return (
                decoder.rate == rate
                and all(
                    np.array_equal(block, sound.values[:, first : first + block.shape[1]].astype(np.float32))
                    for first, block in decoder.blocks()
                )
                and decoder.length == sound.n_samples
            )
    except InputError:
        return False
