"""Putting a draft's words and phones on a template's tiers, beside the examiner's other tiers."""

from pathlib import Path

import tgt

from validation.errors import InputError
from voxlib.annotation.alignment import Alignment
from voxlib.annotation.source import ExistingGrid
from voxlib.annotation.turns import Turns
from voxlib.recordings.choices import fold
from voxlib.recordings.spans import merge
from voxlib.recordings.textgrids.labels import Tier, marks_within
from voxlib.recordings.textgrids.templates import new_textgrid
from voxlib.recordings.textgrids.textgrid import interval_tier, textgrid_of
from voxlib.recordings.textgrids.tiers import tiers_of

#: The tier for the places that the examiner should check first.
COMMENTS_TIER = "draft comments"


def lay_out(
    marks: Alignment, turns: Turns, existing: ExistingGrid, template: str, duration: float
) -> tgt.TextGrid:
    """The template's tiers, filled with the marks and with all of the examiner's but her words and phones."""
    kept = [
        (role, marked)
        for role, marked in existing.tiers
        if role.labels and role.role not in ("words", "phones", "draft") and role.name != COMMENTS_TIER
    ]
    speakers = {fold(name): spans for name, spans in turns.items()}
    blank = new_textgrid(duration, template)
    layout = tiers_of(blank, Path(template))
    phones = {place.owner for place in layout if place.role == "phones"}
    if "" not in phones and not (speakers and set(speakers) <= phones):
        raise InputError(
            f"--template {template}: has no tier for these phones. Choose a template with a tier `phones`, "
            "or first mark the turns of the speakers whom its tiers name."
        )

    tiers = []
    for place, empty in zip(layout, blank.tiers, strict=True):
        if place.role in ("words", "phones"):
            rows = marks.words if place.role == "words" else marks.phones
            if place.owner:
                rows = marks_within(rows, speakers.get(place.owner, merge([])))
            tiers.append(interval_tier(place.name, rows, duration))
        elif place.role != "draft":
            same = [pair for pair in kept if _same_use(pair[0], place)]
            kept = [pair for pair in kept if not _same_use(pair[0], place)]
            tiers += [marked for _, marked in same] or [empty]
    tiers += [marked for _, marked in kept]
    if marks.notes:
        tiers.append(interval_tier(COMMENTS_TIER, marks.notes, duration))
    return textgrid_of(tiers)


def _same_use(one: Tier, other: Tier) -> bool:
    same_role = bool(one.role) and (one.role, one.owner) == (other.role, other.owner)
    return same_role or fold(one.name) == fold(other.name)
