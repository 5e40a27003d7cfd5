"""One recording's draft TextGrid: aligned words and phones, or else speech and vowel nuclei."""

from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path

import numpy as np
import tgt

from validation.errors import InputError
from voxlib.annotation.alignment import Alignment, Mark, align
from voxlib.annotation.material import Material
from voxlib.annotation.nuclei import find_nuclei
from voxlib.annotation.transcript import Transcript
from voxlib.recordings.inventory import UNKNOWN_VOWEL
from voxlib.recordings.spans import contains
from voxlib.recordings.templates import new_textgrid
from voxlib.recordings.tiers import Tier, fold, tiers_of
from voxlib.version import __version__

#: The label on the tier of words where there is no transcript.
SPEECH = "speech"
#: The tier for the places that the examiner should check first.
DOUBTS = "draft comments"
#: Boundaries that are no more seconds apart than this are one.
_TOUCHING = 0.001


def annotate(source: Material, transcript: Transcript | None) -> tuple[Alignment, str]:
    """The marks for a draft, and the sentence that says what made them."""
    maker = f"Machine-made by voxlib {__version__}"
    if transcript:
        origin = "a machine-made transcript" if transcript.machine_made else "a transcript"
        method = f"{origin} aligned by PocketSphinx {version('pocketsphinx')}"
        return align(source.speech, source.pieces, transcript.words), f"{maker}: {method}"
    speech = source.speech
    nuclei = np.vstack(
        [start + find_nuclei(speech.between(start, end), speech.rate) for start, end in source.pieces]
    )
    nuclei = nuclei[contains(source.spoken, nuclei.mean(axis=1))]
    marks = Alignment(
        words=[(start, end, SPEECH) for start, end in source.spoken.tolist()],
        phones=[(start, end, UNKNOWN_VOWEL) for start, end in nuclei.round(4).tolist()],
    )
    return marks, f"{maker}: speech and vowel nuclei, without a transcript"


def draft_grid(source: Material, marks: Alignment, maker: str, template: str) -> tgt.TextGrid:
    """The template's tiers, filled with the marks and with all of the examiner's but her words and phones."""

    def tier(name: str, rows: Iterable[Mark]) -> tgt.IntervalTier:
        # tgt would fill the gaps when writing, but in time that grows with the square of their number.
        intervals, reached = [], 0.0
        for start, end, label in rows:
            if start - reached > _TOUCHING:
                intervals.append(tgt.Interval(reached, start, ""))
                reached = start
            intervals.append(tgt.Interval(reached, end, label))
            reached = end
        return tgt.IntervalTier(0.0, source.duration, name, intervals)

    kept = [
        (role, marked)
        for role, marked in source.tiers
        if role.labels and role.role not in ("words", "phones", "draft") and role.name != DOUBTS
    ]
    blank = new_textgrid(source.duration, template)
    layout = tiers_of(blank, Path(template))
    phones = {place.owner for place in layout if place.role == "phones"}
    if not phones or ("" not in phones and not set(source.speakers) <= phones):
        raise InputError(
            f"--template {template}: has no tier for these phones. Choose a template with a tier `phones`, "
            "or first mark the turns of the speakers whom its tiers name."
        )

    tiers = []
    for place, empty in zip(layout, blank.tiers, strict=True):
        if place.role in ("words", "phones"):
            rows = marks.words if place.role == "words" else marks.phones
            if place.owner:
                spans = source.speakers.get(place.owner, np.empty((0, 2)))
                rows = [row for row in rows if contains(spans, (row[0] + row[1]) / 2)]
            tiers.append(tier(place.name, rows))
        elif place.role != "draft":
            same = [pair for pair in kept if _same_use(pair[0], place)]
            kept = [pair for pair in kept if not _same_use(pair[0], place)]
            tiers += [marked for _, marked in same] or [empty]
    tiers += [marked for _, marked in kept]

    if not any(role.role == "turns" and role.labels for role, _ in source.tiers) and any(source.speakers):
        # The speakers were told apart by tiers of their own, which the draft replaces.
        turns = sorted((a, b, name) for name, spans in source.speakers.items() for a, b in spans.tolist())
        tiers = [tier("turns", turns), *(t for t in tiers if fold(t.name) != "turns")]
    if marks.notes:
        tiers.append(tier(DOUBTS, marks.notes))
    grid = tgt.TextGrid()
    grid.add_tiers([*tiers, tier("draft", [(0.0, source.duration, maker)])])
    return grid


def _same_use(one: Tier, other: Tier) -> bool:
    return fold(one.name) == fold(other.name) or (
        bool(one.role) and (one.role, one.owner) == (other.role, other.owner)
    )
