"""`voxlib process`: a new WAV from a recording, and a log of how it was made."""

import json
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np
import soundfile

from validation.errors import InputError
from validation.files.disk import atomic, read_json, sha256
from voxlib.cache import versions
from voxlib.recordings import cleaning
from voxlib.recordings.audio.filters import TRANSITION, band_pass, resample
from voxlib.recordings.audio.formats import ENCODINGS, LOSSLESS_CODECS, RATES, RawFormat
from voxlib.recordings.audio.samples import Audio, read_audio
from voxlib.recordings.custody import (
    DENOISED_MARK,
    FORMAT_VERSION,
    PROCESSED_MARK,
    Conversion,
    Steps,
    follow,
    log_path,
)
from voxlib.recordings.model import WIDE, Samples, Speech
from voxlib.recordings.spans import merge

_KEYS_OF_VERSION_1 = {"format_version", "made", "input", "settings", "steps", "output", "versions"}
_LOG_KEYS = (_KEYS_OF_VERSION_1, {"format_version", *Conversion.model_fields, "earlier"})
#: FFmpeg's names for the codecs that a simulation takes from libsndfile.
_CODEC_NAMES = {"gsm": "gsm", "landline": "pcm_alaw"}


def process(
    audio: str | Path,
    out: str | Path,
    *,
    channel: int | None = None,
    start: float | None = None,
    end: float | None = None,
    hum: float | None = None,
    denoise: bool = False,
    low: float | None = None,
    high: float | None = None,
    simulate: str | None = None,
    rate: int | None = None,
    raw_rate: int | None = None,
    raw_encoding: str | None = None,
) -> dict[str, Any]:
    """Write a processed copy of a recording as a mono WAV file, with its log beside it.

    The steps are done in the order of the arguments, from `channel` to `rate`.

    Args:
        audio: the recording, which is never changed.
        out: the new WAV file. Its log has the same name, with the ending .log.json.
        channel: the channel to take, counted from 1.
        start: where the copy starts, in seconds.
        end: where the copy ends, in seconds.
        hum: the mains frequency to remove, 50 or 60 Hz.
        denoise: whether to subtract steady noise. This alters the voice, so use it for listening only: a
            denoised recording gets no likelihood ratio.
        low: the lower edge of a band-pass filter, in Hz.
        high: its upper edge, in Hz.
        simulate: the name of a simulated condition, such as `call`.
        rate: the copy's sampling rate in Hz. By default, the recording's.
        raw_rate: the sampling rate in Hz of a file without a header.
        raw_encoding: how such a file stores its samples, such as `s16le`.

    Returns:
        The log, with the keys `input`, `settings`, `steps`, `output` and `versions`. It holds the SHA-256
        of both files. If `process` made the recording too, `earlier` holds the conversions before this one.

    Raises:
        InputError: the audio cannot be read, a value is out of range, or `out` is some other file.

    Examples:
        >>> log = voxlib.process("demo/recordings/questioned.wav", "start.wav", end=2, low=300, rate=8000)
        >>> log["output"]["duration"], log["output"]["sample_rate"]
        (2.0, 8000)
    """
    audio, out = Path(audio), Path(out)
    steps = Steps(channel, start, end, hum, denoise, low, high, simulate, rate, raw_rate, raw_encoding)
    _check_out(audio, out)
    _check_steps(steps)
    read = read_audio(audio, channel=channel, start=start, end=end, raw=RawFormat(raw_encoding, raw_rate))
    source, rate = read.source, rate or read.rate
    samples, done = _apply(read, steps, rate)
    lowered = 0.0
    if (peak := float(max(samples.max(initial=0), -samples.min(initial=0)))) > 1:
        samples *= np.float32(0.99 / peak)
        lowered = round(20 * float(np.log10(peak / 0.99)), 2)
        done.append(f"Lowered the level by {lowered:.2f} dB, so that nothing clips.")
    deep = source.codec in LOSSLESS_CODECS or any(size in source.codec for size in ("24", "32", "64"))
    bits = 24 if deep else 16
    digest = sha256(audio)
    earlier = follow(audio, digest).history
    mark = DENOISED_MARK if denoise or earlier.denoised else PROCESSED_MARK
    with atomic(log_path(out)) as log_file, atomic(out) as wav_file:
        _write_wav(wav_file, samples, rate, bits, mark)
        log = {
            "format_version": FORMAT_VERSION,
            "made": datetime.now(UTC).isoformat(timespec="seconds"),
            "folder": str(Path.cwd()),
            "input": {"path": str(audio), "sha256": digest, **asdict(source)},
            "settings": asdict(steps),
            "steps": done,
            "lowered": lowered,
            "simulated_codec": simulate and _codec_of(simulate),
            "output": {
                "path": str(out),
                "sha256": sha256(wav_file),
                "sample_rate": rate,
                "bits": bits,
                "duration": len(samples) / rate,
            },
            "versions": versions(),
            "earlier": earlier.model_dump(mode="json"),
        }
        log_file.write_text(json.dumps(log, indent=2) + "\n", encoding="utf-8")
    return log


def _check_out(audio: Path, out: Path) -> None:
    """Nothing is replaced but an earlier result, unchanged since."""
    if out.suffix.lower() != ".wav":
        raise InputError(f"{out}: the result is a WAV file. Give --out the ending .wav.")
    if out.exists() and audio.exists() and out.samefile(audio):
        raise InputError(f"{out}: is the input, which is never overwritten. Give another --out.")
    log = log_path(out)
    earlier = _logged_output(log)
    if out.exists():
        if earlier.get("sha256") != sha256(out):
            raise InputError(
                f"{out}: exists, and is not an unchanged result of `voxlib process`. Give another --out."
            )
    elif log.exists() and PureWindowsPath(str(earlier.get("path"))).name != out.name:
        raise InputError(
            f"{log}: exists, and is not an unchanged log of `voxlib process` for {out.name}. The new log "
            "would replace it. Give another --out, or move that file."
        )


def _logged_output(path: Path) -> dict[str, Any]:
    """What a log says of its WAV file. It is empty if there is no log, or if someone else wrote in it."""
    try:
        log = read_json(path)
    except InputError:
        return {}
    return log["output"] if log.keys() in _LOG_KEYS and isinstance(log["output"], dict) else {}


def _check_steps(steps: Steps) -> None:
    for option, rate in (("--rate", steps.rate), ("--raw-rate", steps.raw_rate)):
        if rate is not None and rate not in RATES:
            raise InputError(f"{option} {rate}: give a rate from {RATES[0]} to {RATES[-1]} Hz.")
    if steps.raw_encoding not in (None, *ENCODINGS):
        raise InputError(f"--raw-encoding {steps.raw_encoding}: choose from {', '.join(ENCODINGS)}.")
    if steps.hum is not None and not 40 <= steps.hum <= 70:
        raise InputError(f"--hum {steps.hum:g}: give the mains frequency, such as 50 or 60.")
    if not 0 <= (steps.low or 0) <= (np.inf if steps.high is None else steps.high) - TRANSITION:
        raise InputError(f"--low must be 0 or more, and --high at least {TRANSITION:g} Hz above it.")
    if steps.simulate is not None:
        from voxlib.recordings.simulation import CONDITIONS

        if steps.simulate not in CONDITIONS:
            raise InputError(f"--simulate {steps.simulate}: choose from {', '.join(CONDITIONS)}.")


def _apply(read: Audio, steps: Steps, to: int) -> tuple[Samples, list[str]]:
    samples, rate = read.samples, read.rate
    length = len(samples) / rate
    source, done = read.source, []
    if steps.raw_rate or steps.raw_encoding:
        done.append(f"Read the file, which has no header, as {source.codec} at {rate} Hz, as was stated.")
    start, end = read.offset, read.offset + length
    done.append(f"Took channel {source.channel} of {source.channels}, from {start:.6g} to {end:.6g} s.")
    if steps.hum:
        samples = cleaning.remove_hum(samples, rate, steps.hum)
        done.append(
            f"Removed hum: notches {cleaning.NOTCH:g} Hz wide at {steps.hum:g} Hz and its harmonics up to "
            f"{cleaning.HUM_UP_TO:g} Hz."
        )
    if steps.denoise:
        samples = cleaning.reduce_noise(samples, rate)
        done.append(
            f"Reduced steady noise by up to {cleaning.REDUCTION:g} dB by spectral subtraction. "
            "This alters the voice: listen to the result, but measure the original."
        )
    if steps.low or steps.high:
        low, high = steps.low or 0.0, min(steps.high or rate / 2, rate / 2)
        if low > high - TRANSITION:
            raise InputError(f"--low {low:g}: the recording holds nothing above {rate / 2:g} Hz. Lower it.")
        samples = band_pass(samples, rate, low, high)
        done.append(f"Passed {low:g} to {high:g} Hz, with linear phase.")
    if steps.simulate:
        from voxlib.recordings.simulation import CONDITIONS, simulate

        speech = Speech(resample(samples, rate, WIDE.rate), WIDE, merge([(0.0, length)]))
        speech = simulate(speech, CONDITIONS[steps.simulate], seed=0)
        samples, rate = speech.samples, speech.rate
        done.append(f"Simulated the condition {steps.simulate} with seed 0: {CONDITIONS[steps.simulate]}.")
    if to != rate:
        samples = resample(samples, rate, to)
        done.append(f"Resampled from {rate} to {to} Hz.")
    return samples, done


def _codec_of(condition: str) -> str | None:
    from voxlib.recordings.simulation import CONDITIONS

    return next((_CODEC_NAMES[kind] for kind in CONDITIONS[condition].codecs), None)


def _write_wav(path: Path, samples: Samples, rate: int, bits: int, comment: str) -> None:
    """Rounding is done here, so that samples that no step changed keep their exact values."""
    full, block = 2 ** (bits - 1), 1 << 20
    try:
        with soundfile.SoundFile(path, "w", rate, 1, f"PCM_{bits}", format="WAV") as wav:
            wav.comment = comment
            for first in range(0, len(samples), block):
                steps = np.clip(np.rint(samples[first : first + block] * full), -full, full - 1)
                wav.write(steps.astype(np.int32) << (32 - bits))
    except soundfile.LibsndfileError as error:
        raise OSError(0, error.error_string) from error
