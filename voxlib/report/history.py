"""The sentences on what was done to a converted recording. `inspect` uses them, so they need no table."""

from collections.abc import Iterator
from pathlib import Path

from voxlib.recordings.custody import Break, Conversion, Fault, History, log_path

_FAULTS = {
    Fault.OTHER_FILE: (
        "The log {log} describes a file with another hash than that of {file}. The file was changed or "
        "replaced after its conversion, so its history is not known."
    ),
    Fault.UNREADABLE_LOG: "The log {log} cannot be read, so the history of {file} is not known.",
    Fault.LOST_LOG: (
        "{file} was made by `voxlib process`, but its log {log} is missing, so its history is not known."
    ),
}
_PERHAPS_DENOISED = "There are signs that noise was subtracted from it, which alters the voice."
_ALTERED = "The sound of {recording} was altered after the original, {original}, was received. {steps}"


def history_warnings(recording: str, history: History) -> Iterator[str]:
    """Each step that altered a recording's sound, and a break in its chain of custody."""
    if history.broken:
        yield break_words(history.broken)
    if history.original and (steps := all_altering_steps(history)):
        yield _ALTERED.format(recording=recording, original=history.original.name, steps=" ".join(steps))


def break_words(broken: Break) -> str:
    words = _FAULTS[broken.fault].format(file=broken.file, log=log_path(Path(broken.file)).name)
    return f"{words} {_PERHAPS_DENOISED}" if broken.denoised else words


def all_altering_steps(history: History) -> list[str]:
    return [step for conversion in history.conversions for step in altering_steps(conversion)]


def altering_steps(conversion: Conversion) -> Iterator[str]:
    steps, old, new = conversion.settings, conversion.input.sample_rate, conversion.output.sample_rate
    sentences = {
        "Mains hum was filtered out at {hum:g} Hz and its harmonics.": steps.hum,
        "Steady noise was subtracted (denoising), which alters the voice.": steps.denoise,
        "A filter kept only the band from {low:g} to {high:g} Hz.": steps.low or steps.high,
        "The recording condition '{condition}' was simulated.": steps.simulate,
        "The sampling rate was changed from {old} to {new} Hz.": old != new,
        "The level was lowered by {lowered:.2f} dB, so that nothing clips.": conversion.lowered,
    }
    facts = {
        "hum": steps.hum,
        "low": steps.low or 0,
        "high": min(steps.high or old / 2, old / 2),
        "condition": steps.simulate,
        "old": old,
        "new": new,
        "lowered": conversion.lowered,
    }
    return (text.format(**facts) for text, done in sentences.items() if done)
