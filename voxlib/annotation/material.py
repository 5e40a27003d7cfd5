"""What drafts and transcripts are made from: the speech within the examiner's turns and exclusions."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import tgt

from validation.errors import InputError
from voxlib.annotation.pieces import pieces
from voxlib.recordings.marks import find_textgrid, read_marks
from voxlib.recordings.model import Recording, Speech
from voxlib.recordings.quality import find_speech
from voxlib.recordings.reading import load
from voxlib.recordings.spans import Spans, covered, merge
from voxlib.recordings.textgrid import read_textgrid
from voxlib.recordings.tiers import Tier, fold, tiers_of


@dataclass(frozen=True)
class Material:
    """Times are rows of (start, end) in seconds on the file's timeline."""

    speech: Speech
    duration: float
    #: Where someone is speaking.
    spoken: Spans
    #: Stretches of a few seconds, cut at pauses, that each hold some of it.
    pieces: list[tuple[float, float]]
    #: The times of each speaker in the examiner's grid, or of "" where it names none.
    speakers: dict[str, Spans]
    #: The tiers of the examiner's grid, each also as it was read.
    tiers: list[tuple[Tier, tgt.core.Tier]]


def material(recording: Recording) -> Material:
    """Read a recording for annotation. Unless one speaker is chosen, that is everyone's turns."""
    loaded = load(recording, marks=False)
    duration, tiers = loaded.source.duration, []
    if path := find_textgrid(recording):
        grid = read_textgrid(path)
        tiers = list(zip(tiers_of(grid, path), grid.tiers, strict=True))
    names = [recording.turn] if recording.turn or recording.tier else _names([tier for tier, _ in tiers])
    found = [read_marks(replace(recording, turn=name), duration) for name in names or [None]]
    speech = replace(loaded.speech, spans=merge(np.vstack([marks.spans for marks in found])))
    spoken = find_speech(speech)
    held = [piece for piece in pieces(speech) if covered(spoken, *piece) > 0]
    if not held:
        raise InputError(f"{recording.audio}: no speech was found. Check the channel, turns and exclusions.")
    return Material(speech, duration, spoken, held, {marks.turn: marks.spans for marks in found}, tiers)


def _names(tiers: list[Tier]) -> list[str | None]:
    """The speakers on the tiers of turns or, without those, the owners of tiers of words and phones."""
    turns = [t.owner or fold(label.text) for t in tiers if t.role == "turns" for label in t.labels]
    owners = [t.owner for t in tiers if t.role in ("words", "phones") and t.labels]
    return [name for name in dict.fromkeys(turns or owners) if name not in ("", "sil")]


def refuse_existing(path: Path) -> None:
    if path.exists() or path.is_symlink():
        raise InputError(
            f"{path}: is there already, and a draft never replaces a file. Give another with --out."
        )
