"""The chain of custody in words: where a converted recording came from, and what was done to it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import Enum, auto

import pandas as pd

from validation.report.blocks import Block, Bullets, Facts, Table, Text
from voxlib.population.members import Population
from voxlib.population.summary import RecordingSummary
from voxlib.recordings.custody import Conversion
from voxlib.report.history import all_altering_steps, altering_steps, break_words, history_warnings
from voxlib.report.lists import listed


class Check(Enum):
    """What `verify` can find in a chain of custody."""

    OTHER_HISTORY = auto()
    ORIGINAL_CHANGED = auto()
    OTHER_SOUND = auto()
    # These two fail no run.
    ORIGINAL_NOT_FOUND = auto()
    NOT_REPEATED = auto()


@dataclass(frozen=True)
class CustodyFinding:
    check: Check
    file: str
    original: str = ""

    @property
    def fails(self) -> bool:
        return self.check not in (Check.ORIGINAL_NOT_FOUND, Check.NOT_REPEATED)

    def __str__(self) -> str:
        return _CHECKS[self.check].format(file=self.file, original=self.original)


_CHECKS = {
    Check.OTHER_HISTORY: "The history of {file} that its log gives now is not the one in the audit.",
    Check.ORIGINAL_CHANGED: "{original}, the original of {file}, no longer has the hash in the audit.",
    Check.OTHER_SOUND: (
        "The log of {file} is not true. Converting {original} again by the logged steps gave another sound, "
        "or found another format or other warnings."
    ),
    Check.ORIGINAL_NOT_FOUND: (
        "{original}, the original of {file}, was not found, so its hash and the conversion were not checked. "
        "To check them, put it beside {file}."
    ),
    Check.NOT_REPEATED: (
        "{original} has the logged hash, but converting it again did not give exactly {file}. That can "
        "happen after an upgrade or with a simulated codec."
    ),
}
_FORMAT = "{format}, {codec}, {rate} Hz, {duration:.2f} s, number of channels: {channels}"
_WARNING = "A warning about {file}: {warning}"
_FOUND = "The original was at hand when this report was made, and it had this hash."
_NOT_FOUND = "No file with this hash was at hand when this report was made. These facts come from the log."
_POPULATION_ALTERED = "The sound of these recordings of the population was altered: {recordings}."
_POPULATION_BROKEN = (
    "The history of these recordings of the population is not known, because a log is missing, damaged or "
    "of another file: {recordings}."
)


def alterations(recordings: Iterable[RecordingSummary]) -> list[str]:
    """For page one: each step that altered a recording's sound, and each break in a chain of custody."""
    found = (text for one in recordings for text in history_warnings(one.name, one.custody.history))
    return list(dict.fromkeys(found))


def population_alterations(population: Population) -> Iterator[str]:
    """The same in brief, for the recordings of a population that take part."""
    histories = {
        one.summary.name: one.summary.custody.history for one in population.members if not one.unused
    }
    if altered := [name for name, history in histories.items() if all_altering_steps(history)]:
        yield _POPULATION_ALTERED.format(recordings=listed(altered))
    if broken := [name for name, history in histories.items() if history.broken]:
        yield _POPULATION_BROKEN.format(recordings=listed(broken))


def custody_blocks(summary: RecordingSummary) -> Iterator[Block]:
    """A converted recording's original and every step since. There is nothing for any other recording."""
    history = summary.custody.history
    if history.broken:
        yield Text(break_words(history.broken))
    if not (original := history.original):
        return
    yield Facts(
        {
            "Original file": original.name,
            "Original's SHA-256": original.sha256,
            "Original's format": _FORMAT.format(rate=original.sample_rate, **original.model_dump()),
            "Check of the original": _FOUND if summary.custody.original_file else _NOT_FOUND,
        }
    )
    warnings = [
        _WARNING.format(file=one.input.name, warning=warning)
        for one in history.conversions
        for warning in one.input.warnings
    ]
    if warnings:
        yield Bullets(warnings)
    rows = [
        (one.made, one.output.name, " ".join([*_choices(one), *altering_steps(one)]), one.output.sha256)
        for one in history.conversions
    ]
    table = pd.DataFrame(rows, columns=["Time", "File made", "Steps", "SHA-256 of the file made"])
    caption = "Each file was made from the one before it, and the first from the original."
    yield Table("Chain of custody", table, caption, pdf_rows=len(table))


def _choices(conversion: Conversion) -> Iterator[str]:
    """The steps that choose a part of the sound, and leave that part as it is."""
    steps, source = conversion.settings, conversion.input
    start = steps.start or 0.0
    sentences = {
        "The file has no header, and was read as {codec} at {rate} Hz, as the examiner stated.": (
            steps.raw_rate or steps.raw_encoding
        ),
        "Channel {channel} of {channels} was taken, from {start:.2f} to {end:.2f} s.": True,
    }
    facts = {"rate": source.sample_rate, "start": start, "end": start + conversion.output.duration}
    return (text.format(**facts, **source.model_dump()) for text, done in sentences.items() if done)
