"""What drafts and transcripts are made from: the speech within the examiner's turns and exclusions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import tgt

from validation.errors import InputError
from voxlib.annotation.pieces import pieces
from voxlib.recordings.detection.activity import Activity, find_activity
from voxlib.recordings.detection.sound_kinds import Kind
from voxlib.recordings.model import Recording, Speech
from voxlib.recordings.reading import load
from voxlib.recordings.spans import Spans, covered, intersect, merge, subtract, widen
from voxlib.recordings.textgrids.inventory import UNKNOWN_VOWEL
from voxlib.recordings.textgrids.labels import SPEECH, Tier, spans_of
from voxlib.recordings.textgrids.marks import find_textgrid, read_marks, stretch_of
from voxlib.recordings.textgrids.textgrid import read_textgrid
from voxlib.recordings.textgrids.tiers import everyone_in, holds_phones, tiers_of

#: The seconds that the pieces keep on each side of the speech.
_MARGIN = 1.5


@dataclass(frozen=True)
class ExistingGrid:
    """The TextGrid that a recording has already. It has no tiers if there is none."""

    #: Each tier with its role, and as it was read.
    tiers: list[tuple[Tier, tgt.core.Tier]]
    #: The folded names of the speakers whom it tells apart.
    names: list[str]

    def labelled(self, *roles: str) -> list[Tier]:
        return [tier for tier, _ in self.tiers if tier.role in roles and tier.labels]

    @property
    def has_own_marks(self) -> bool:
        """Whether it has words or phones other than those of a draft that had no transcript."""
        drafted = (SPEECH, UNKNOWN_VOWEL) if self.labelled("draft") else ()
        tiers = self.labelled("words", "phones") + [t for t in self.labelled("") if holds_phones(t, None)]
        return any(label.text not in drafted for tier in tiers for label in tier.labels)

    @property
    def has_drafted_turns(self) -> bool:
        return bool(self.labelled("draft") and self.labelled("turns"))


@dataclass(frozen=True)
class DraftSource:
    """Times are rows of (start, end) in seconds on the file's timeline."""

    speech: Speech
    activity: Activity
    duration: float
    #: Stretches of a few seconds, cut at pauses, that each hold some speech and no tone or music.
    pieces: list[tuple[float, float]]
    #: The times of each speaker in the examiner's grid, by folded name. Empty if it names no one.
    speakers: dict[str, Spans]
    grid: ExistingGrid


def existing_grid(recording: Recording) -> ExistingGrid:
    if (path := find_textgrid(recording)) is None:
        return ExistingGrid([], [])
    grid = read_textgrid(path)
    tiers = tiers_of(grid, path)
    return ExistingGrid(list(zip(tiers, grid.tiers, strict=True)), everyone_in(tiers))


def read_source(recording: Recording, *, outside_turns: bool = False) -> DraftSource:
    """Read a recording for annotation. Unless one speaker is chosen, that is everyone's turns.

    Args:
        outside_turns: whether to take the time that is in no one's turn as well.
    """
    loaded, grid = load(recording, marks=False), existing_grid(recording)
    duration = loaded.source.duration
    names: Sequence[str | None] = [recording.turn] if recording.turn or recording.tier else grid.names
    found = [read_marks(replace(recording, turn=name), duration) for name in names or [None]]
    spans = merge(np.vstack([marks.spans for marks in found]))
    if outside_turns:
        excluded = spans_of(label for tier in grid.labelled("exclude") for label in tier.labels)
        spans = subtract(stretch_of(recording, duration), excluded)
    included = spans_of(label for tier in grid.labelled("include") for label in tier.labels)
    activity = loaded.activity
    if len(included) or not np.array_equal(spans, loaded.marks.spans):
        activity = find_activity(replace(loaded.speech, spans=spans), included)
    speech = replace(loaded.speech, spans=activity.used, pauses=subtract(activity.used, activity.spoken))
    # What is taken for noise beside the speech is sometimes a word, which a recogniser can tell.
    beside = [activity.left_out.get(kind, merge([])) for kind in (Kind.PAUSE, Kind.DEAD_LINE, Kind.NOISE)]
    talk = intersect(widen(activity.used, _MARGIN), merge(np.vstack([activity.used, *beside])))
    held = [piece for piece in pieces(replace(speech, spans=talk)) if covered(activity.spoken, *piece) > 0]
    if not held:
        raise InputError(f"{recording.audio}: no speech was found. Check the channel, turns and exclusions.")
    return DraftSource(speech, activity, duration, held, {m.turn: m.spans for m in found if m.turn}, grid)


def refuse_existing(path: Path) -> None:
    if path.exists() or path.is_symlink():
        raise InputError(
            f"{path}: is there already, and a draft never replaces a file. Give another with --out."
        )
