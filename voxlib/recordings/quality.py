"""How much speech a recording holds, how noisy it is, and what band it has."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from voxlib.recordings.detection.activity import HOP, SILENT, WINDOW
from voxlib.recordings.model import TELEPHONE, WIDE, Band, Speech
from voxlib.recordings.reading import LoadedRecording
from voxlib.recordings.spans import Spans, contains, merge, total
from voxlib.recordings.spectra import decibels, power_spectra

#: The seconds of speech that SIVE asks for (Salna 2001), of good quality and when noisy.
SPEECH_NEEDED, SPEECH_NEEDED_IN_NOISE = (20, 30), (50, 120)
#: Below this signal-to-noise ratio in dB, a recording counts as noisy.
NOISY = 15.0
#: Below this bandwidth in Hz, a recording is analysed in the telephone band.
WIDE_FROM = 5000.0
#: The width in Hz of the strips into which the spectrum is cut.
STRIP = 250
#: With a smaller share of pauses in the talk, the quietest frames of the speech stand in for them.
_LEAST_PAUSES = 0.02
_SNR_RANGE = (-10.0, 90.0)
#: A strip of the spectrum moves with the speech if its loud level is this many dB above its quiet one.
_MOVES = 8.0
#: How many dB below the level of 2 to 3.25 kHz a strip may lie and still carry the signal. Hiss laid over a
#: call is steady and far below; noise that merely masks a wide recording is not far below.
_BELOW_IF_MOVING, _BELOW_IF_STEADY = 42.0, 12.0
#: In dB against the strongest strip.
_FAINTEST = -70.0


@dataclass(frozen=True)
class Quality:
    #: Of the whole file, in seconds.
    duration: float
    sample_rate: int
    channels: int
    #: The container and the codec, such as `wav, pcm_s16le`.
    format: str
    #: The seconds of speech within the chosen turns and stretch.
    net_speech: float
    #: The signal-to-noise ratio in dB, or None without speech.
    snr: float | None
    #: The highest frequency in Hz that carries the signal; analysis stops at 8000.
    bandwidth: float
    #: The share of the samples that are clipped.
    clipping: float
    warnings: tuple[str, ...]

    @property
    def band(self) -> Band:
        return WIDE if self.bandwidth >= WIDE_FROM else TELEPHONE


def measure_quality(loaded: LoadedRecording) -> Quality:
    """The quality of the chosen speaker's part, with every warning about the audio and the TextGrid."""
    source, speech, background = loaded.source, loaded.speech, loaded.activity.background
    times, strips = _strips(speech, merge(np.vstack([speech.spans, background])))
    speaking = contains(speech.spoken, times)
    net_speech = round(total(speech.spoken), 3)
    snr = _snr(strips.sum(axis=1, dtype=np.float64), speaking, contains(background, times))
    bandwidth = min(_bandwidth(strips, speaking), source.sample_rate / 2)
    warnings = (*source.warnings, *loaded.marks.warnings, *_limitations(net_speech, snr, bandwidth))
    facts = (source.duration, source.sample_rate, source.channels, f"{source.format}, {source.codec}")
    return Quality(*facts, net_speech, snr, bandwidth, source.clipping, warnings)


def _strips(speech: Speech, spans: Spans) -> tuple[NDArray[np.float64], NDArray[np.float32]]:
    """The times of the frames that are not digital silence, and their power in strips from 0 Hz up."""
    width, count = round(STRIP * WINDOW), speech.rate // 2 // STRIP
    parts = [(np.zeros(0), np.zeros((0, count), np.float32))]
    for times, power in power_spectra(replace(speech, spans=spans), window=WINDOW, hop=HOP):
        power[:, :2] = 0
        parts.append((times, power[:, :-1].reshape(len(power), count, width) @ np.ones(width, np.float32)))
    times, strips = (np.concatenate(column) for column in zip(*parts, strict=True))
    audible = decibels(strips.sum(axis=1)) > -SILENT
    return times[audible], strips[audible]


def _snr(power: NDArray[np.float64], speaking: NDArray[np.bool_], pausing: NDArray[np.bool_]) -> float | None:
    """The speech's mean power, less the noise's, over the median power of the pauses within the talk."""
    if not speaking.any():
        return None
    paused = pausing.sum() > _LEAST_PAUSES * speaking.sum()
    noise = np.median(power[pausing]) if paused else np.percentile(power[speaking], 2.5)
    ratio = max(power[speaking].mean() / noise - 1, 1e-9)
    return round(float(np.clip(10 * np.log10(ratio), *_SNR_RANGE)), 1)


def _bandwidth(strips: NDArray[np.float32], speaking: NDArray[np.bool_]) -> float:
    """Where the strips stop carrying the signal, going up from the strongest, for 500 Hz or more."""
    if not len(strips):
        return 0.0
    # Sums over 100 ms steady the noise. The loud level is taken in speech, however little of it there is.
    strips = sum((np.roll(strips, shift, axis=0) for shift in (-2, -1, 1, 2)), start=strips)
    loud_power = np.percentile(strips[speaking] if speaking.any() else strips, 97, axis=0)
    loud, quiet = decibels(np.array([loud_power, np.percentile(strips, 10, axis=0)]))
    middle = loud[2000 // STRIP : 3250 // STRIP].mean()
    strongest = int(loud.argmax())
    moves = loud - quiet > _MOVES
    if not moves[strongest]:  # A steady sound cannot be told from noise, so all that is there counts.
        moves[:] = True
    carries = (loud > middle - np.where(moves, _BELOW_IF_MOVING, _BELOW_IF_STEADY)) & (loud > _FAINTEST)
    ended = ~np.r_[carries, False] & ~np.r_[carries[1:], False, False]
    bandwidth = float((strongest + ended[strongest:].argmax()) * STRIP)
    return min(bandwidth, TELEPHONE.rate / 2) if _mirrored(strips[speaking]) else bandwidth


def _mirrored(strips: NDArray[np.float32]) -> bool:
    """Whether 5 to 7 kHz only mirror 1 to 3 kHz, as when a crude resampler has raised a call's rate."""
    if len(strips) < 50:
        return False
    levels = decibels(strips[:: 1 + len(strips) // 5000])
    below, above = levels[:, 1000 // STRIP : 3000 // STRIP], levels[:, 5000 // STRIP : 7000 // STRIP]
    return bool((below - above[:, ::-1]).var(axis=0).sum() < 0.2 * (below - above).var(axis=0).sum())


def _limitations(net_speech: float, snr: float | None, bandwidth: float) -> list[str]:
    if snr is None:
        return ["No speech was found."]
    found = []
    least, most = SPEECH_NEEDED_IN_NOISE if snr < NOISY else SPEECH_NEEDED
    if snr < NOISY:
        found.append(f"Noisy: the signal-to-noise ratio is about {snr:.0f} dB.")
    if net_speech < least:
        kind = "noisy speech" if snr < NOISY else "speech"
        found.append(f"Only {net_speech:.1f} s of {kind}, where SIVE asks for {least} to {most} s.")
    if bandwidth < 3000:
        found.append(f"The signal ends at {bandwidth:.0f} Hz, below the top of the telephone band.")
    return found
