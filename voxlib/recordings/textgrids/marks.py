"""What a TextGrid says about one speaker: the vowels, the times to use, and the examiner's decisions."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from validation.errors import InputError
from voxlib.recordings.audio.samples import END_TOLERANCE
from voxlib.recordings.model import Exclusion, Recording, Vowel
from voxlib.recordings.spans import Spans, contains, covered, intersect, merge, subtract
from voxlib.recordings.textgrids.inventory import UNKNOWN_VOWEL, is_pause, read_tier
from voxlib.recordings.textgrids.overrides import by_examiner, instruction
from voxlib.recordings.textgrids.textgrid import read_with_warnings
from voxlib.recordings.textgrids.tiers import Label, Selection, select, spans_of, tiers_of

#: The seconds of each vowel that SIVE asks for.
SECONDS_NEEDED = 0.5
#: A vowel that passes a boundary on another tier by no more seconds than this is trimmed, not excluded.
_SLACK = 0.001


@dataclass(frozen=True)
class Override:
    """A note that changed how one vowel is treated."""

    #: The vowel, with the note applied.
    vowel: Vowel
    note: str


@dataclass(frozen=True)
class Marks:
    """Times are in seconds on the file's timeline. Everything here is the chosen speaker's."""

    #: Rows of (start, end): the speaker's turns within the stretch, less the exclusions.
    spans: Spans
    #: In order of time. Those that must not be used carry their reason in `excluded`.
    vowels: tuple[Vowel, ...] = ()
    textgrid: Path | None = None
    #: The tier of the vowels, the inventory that read it, and the speaker; each empty if there is none.
    tier: str = ""
    inventory: str = ""
    turn: str = ""
    #: The labelled phones and words within the spans, without marks of pauses.
    phones: tuple[Label, ...] = ()
    words: tuple[Label, ...] = ()
    #: The labels on the vowels' tier that the inventory does not know, and how often each occurs.
    unknown: Mapping[str, int] = field(default_factory=dict)
    #: Whether the grid has a `draft` tier, and what that says of its maker.
    machine_made: bool = False
    made_by: str = ""
    exclusions: tuple[Label, ...] = ()
    #: The stretches that the examiner declares to be speech, on the tier `include`.
    inclusions: tuple[Label, ...] = ()
    overrides: tuple[Override, ...] = ()
    #: The notes that are plain remarks.
    notes: tuple[Label, ...] = ()
    warnings: tuple[str, ...] = ()

    @property
    def speech(self) -> Spans:
        """What the examiner has marked as speech: each usable vowel, and each included stretch."""
        vowels = [(vowel.start, vowel.end) for vowel in self.vowels if not vowel.excluded]
        return merge([*vowels, *spans_of(self.inclusions)])


@dataclass(frozen=True)
class Tally:
    """How much of one vowel is marked and usable."""

    ipa: str
    labels: tuple[str, ...]
    tokens: int
    seconds: float
    #: Whether `seconds` reaches `SECONDS_NEEDED`.
    enough: bool


def tally(marks: Marks) -> list[Tally]:
    """The usable seconds of each vowel, the best covered first."""
    rows = []
    for ipa in {vowel.ipa for vowel in marks.vowels}:
        marked = [vowel for vowel in marks.vowels if vowel.ipa == ipa]
        lengths = [vowel.end - vowel.start for vowel in marked if not vowel.excluded]
        seconds = round(sum(lengths, 0.0), 6)
        labels = tuple(sorted({vowel.label for vowel in marked}))
        rows.append(Tally(ipa, labels, len(lengths), seconds, seconds >= SECONDS_NEEDED))
    return sorted(rows, key=lambda row: (row.ipa == UNKNOWN_VOWEL, -row.seconds, row.ipa))


def find_textgrid(recording: Recording) -> Path | None:
    """The TextGrid that is named, or else the one of the same name beside the audio."""
    if recording.textgrid is not None:
        return recording.textgrid
    spellings = (".TextGrid", ".textgrid", ".Textgrid", ".textGrid", ".TEXTGRID")
    beside = (recording.audio.parent / f"{recording.audio.stem}{suffix}" for suffix in spellings)
    return next((path for path in beside if path.is_file()), None)


def read_marks(recording: Recording, duration: float | None = None) -> Marks:
    """The marks of a recording whose audio lasts `duration` seconds; by default, as long as its grid."""
    path = find_textgrid(recording)
    if path is None:
        if recording.turn:
            raise InputError(
                f"{recording.audio}: has no TextGrid in which to find the turns of {recording.turn}. Put it "
                "beside the audio; where it differs by recording, give it in a manifest's column `turn`."
            )
        return Marks(stretch_of(recording, duration or 0.0))
    grid, warnings = read_with_warnings(path)
    first, last = (float(grid.start_time), float(grid.end_time)) if grid.tiers else (0.0, duration or 0.0)
    duration = last if duration is None else duration
    if first < -0.01 or abs(last - duration) > END_TOLERANCE:
        raise InputError(
            f"{path}: does not fit its audio: the TextGrid runs from {first:g} to {last:g} s, and "
            f"{recording.audio.name} from 0 to {duration:g} s. Check that they belong together. In Praat, "
            "`Shift times to` and `Extend time` mend the grid of an extract."
        )
    tiers = tiers_of(grid, path)
    chosen = select(tiers, path, tier=recording.tier, turn=recording.turn, inventory=recording.inventory)
    stretch = stretch_of(recording, duration)
    turns = stretch if chosen.turns is None else intersect(stretch, chosen.turns)
    exclusions = [label for label in chosen.labels("exclude") if covered(turns, label.start, label.end) > 0]
    spans = subtract(turns, spans_of(exclusions))
    drafts = [tier for tier in tiers if tier.role == "draft"]
    if unused := [tier.name for tier in chosen.tiers if not tier.role and tier is not chosen.phones]:
        warnings.append(f"Tiers that are not read: {', '.join(unused)}.")
    marks = Marks(
        spans,
        textgrid=path,
        turn=chosen.speaker,
        words=_spoken(chosen.labels("words"), spans),
        machine_made=bool(drafts),
        made_by="; ".join(label.text for tier in drafts for label in tier.labels),
        exclusions=tuple(exclusions),
        inclusions=tuple(one for one in chosen.labels("include") if covered(spans, one.start, one.end) > 0),
        warnings=tuple(warnings),
    )
    marks = _with_vowels(marks, chosen, stretch, recording.inventory)
    return _with_notes(marks, chosen, path)


def stretch_of(recording: Recording, duration: float) -> Spans:
    """The one span from the recording's `start` to its `end`."""
    return merge([(recording.start or 0.0, min(recording.end or duration, duration))])


def _within(labels: list[Label], spans: Spans) -> list[Label]:
    inside = contains(spans, [label.middle for label in labels])
    return [label for label, kept in zip(labels, inside, strict=True) if kept]


def _spoken(labels: list[Label], spans: Spans) -> tuple[Label, ...]:
    return tuple(label for label in _within(labels, spans) if not is_pause(label.text))


def _with_vowels(marks: Marks, chosen: Selection, stretch: Spans, name: str | None) -> Marks:
    tier = chosen.phones
    if tier is None or not tier.labels:
        return marks
    inventory, readings = read_tier(tier.labels, name, place=f"{marks.textgrid}, {tier}")
    phones = [label for label in tier.labels if readings[label][0] != "pause"]
    # On a shared tier, the labels in the others' turns are theirs. On a speaker's own tier, none is.
    theirs = merge([]) if tier.owner else subtract(chosen.others, marks.spans)
    labels = _within(phones, subtract(stretch, theirs))
    unknown = Counter(label.text for label in labels if readings[label][0] == "unknown")
    found = [label for label in labels if readings[label][0] == "vowel"]
    starts, ends = np.array([(label.start, label.end) for label in found]).reshape(-1, 2).T
    middles = (starts + ends) / 2
    whole = contains(marks.spans, middles) & (covered(marks.spans, starts, ends) >= ends - starts - _SLACK)
    rows = np.searchsorted(marks.spans[:, 0], middles, side="right") - 1
    vowels = []
    for label, usable, row in zip(found, whole, rows, strict=True):
        vowel = Vowel(label.text, readings[label][1], label.start, label.end)
        if usable:
            low, high = marks.spans[row].tolist()
            vowels.append(replace(vowel, start=max(label.start, low), end=min(label.end, high)))
        else:
            vowels.append(replace(vowel, excluded=_why_not(label, marks, chosen, stretch)))
    warnings = list(marks.warnings)
    if unknown:
        listed = ", ".join(f"{text} ({count})" for text, count in unknown.most_common(10))
        warnings.append(f"{len(unknown)} labels on tier {tier.name} are not in {inventory.name}: {listed}.")
    return replace(
        marks,
        vowels=tuple(vowels),
        tier=tier.name,
        inventory=inventory.name,
        phones=tuple(_within(labels, marks.spans)),
        unknown=dict(unknown.most_common()),
        warnings=tuple(warnings),
    )


def _why_not(label: Label, marks: Marks, chosen: Selection, stretch: Spans) -> str:
    for exclusion in marks.exclusions:
        if min(label.end, exclusion.end) > max(label.start, exclusion.start):
            return by_examiner(exclusion.text)
    if covered(chosen.others, label.start, label.end) > 0:
        return Exclusion.OVERLAPPED
    if label.start < stretch[0, 0] or label.end > stretch[0, 1]:
        return Exclusion.CUT
    return Exclusion.OUTSIDE_TURNS


def _with_notes(marks: Marks, chosen: Selection, path: Path) -> Marks:
    """A note applies to each vowel whose middle it covers or, failing that, to the one under its own."""
    vowels, remarks = list(marks.vowels), []
    applied: list[tuple[int, str]] = []
    starts, ends = np.array([(vowel.start, vowel.end) for vowel in vowels]).reshape(-1, 2).T
    middles = (starts + ends) / 2
    for note in chosen.labels("notes"):
        order = instruction(note, path)
        if order is None:
            remarks += [note] if contains(marks.spans, note.middle) else []
            continue
        under = np.flatnonzero((note.start <= middles) & (middles <= note.end))
        under = under if len(under) else np.flatnonzero((starts <= note.middle) & (note.middle < ends))
        if not len(under) and contains(marks.spans, note.middle):
            raise InputError(
                f"{path}: the note `{note.text}` at {note.start:.3f} s lies over no vowel. Move it over one; "
                "to leave out a stretch, mark it on the tier `exclude`."
            )
        for index in under.tolist():
            old = vowels[index]
            if old.ceiling and order.ceiling and old.ceiling != order.ceiling:
                raise InputError(f"{path}: the vowel at {old.start:.3f} s has two ceilings. Remove one.")
            ceiling, excluded = order.ceiling or old.ceiling, order.excluded or old.excluded
            vowels[index] = replace(old, ceiling=ceiling, excluded=excluded)
            applied.append((index, note.text))
    overrides = tuple(Override(vowels[index], text) for index, text in applied)
    return replace(marks, vowels=tuple(vowels), overrides=overrides, notes=tuple(remarks))
