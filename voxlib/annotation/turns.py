"""Drafts of the tier `turns`, and the note that says what made a draft."""

from collections.abc import Sequence
from pathlib import Path
from string import ascii_uppercase

import numpy as np
import tgt

from voxlib.recordings.detection.activity import Activity
from voxlib.recordings.spans import Spans, covered, merge
from voxlib.recordings.textgrids.templates import new_textgrid
from voxlib.recordings.textgrids.textgrid import interval_tier, read_textgrid, write_textgrid
from voxlib.recordings.textgrids.tier_names import role_and_owner
from voxlib.recordings.textgrids.tiers import tiers_of
from voxlib.version import __version__

MAKER = f"Machine-made by voxlib {__version__}"
#: What a draft says of its turns, for each method of `tell_voices` and for a transcript with names.
METHODS = {
    "network": "turns by the speaker network",
    "cepstra": "turns by cepstra",
    "transcript": "turns by the names in the transcript",
}
LETTERS = (*ascii_uppercase, *(first + second for first in ascii_uppercase for second in ascii_uppercase))

#: For each speaker's name, rows of (start, end) in seconds.
Turns = dict[str, Spans]


def lettered(turns: Sequence[Spans], activity: Activity | None = None) -> Turns:
    """Each voice's turns under the names A, B and so on, in the order of first speaking.

    With the recording's `activity`, a pause between two stretches of one voice becomes part of its turn. That
    leaves fewer intervals to check, and the noise is measured in such pauses.
    """
    heard = sorted((spans for spans in turns if len(spans)), key=lambda spans: spans[0, 0])
    if activity is not None:
        heard = [_with_pauses(spans, activity.background) for spans in heard]
    return dict(zip(LETTERS, heard, strict=False))


def _with_pauses(spans: Spans, pauses: Spans) -> Spans:
    gaps = spans.ravel()[1:-1].reshape(-1, 2)
    return merge([*spans, *gaps[covered(pauses, *gaps.T) > np.diff(gaps).ravel() - 0.001]])


def turns_tier(name: str, turns: Turns, duration: float) -> tgt.IntervalTier:
    rows = [(start, end, speaker) for speaker, spans in turns.items() for start, end in spans.tolist()]
    return interval_tier(name, rows, duration)


def put_turns(grid: tgt.TextGrid, turns: Turns, duration: float) -> None:
    """Make `turns` the grid's first tier, in the place of its shared tier of turns and of any empty ones."""
    tiers = zip(tiers_of(grid, Path()), grid.tiers, strict=True)
    rest = [source for tier, source in tiers if tier.role != "turns" or (tier.owner and tier.labels)]
    grid.tiers[:] = [turns_tier("turns", turns, duration), *rest]


def sign(grid: tgt.TextGrid, methods: Sequence[str], duration: float) -> None:
    """Say on the tier `draft` what made the grid, after anything that the tier says already."""
    drafts = [tier for tier in grid.tiers if role_and_owner(tier.name)[0] == "draft"]
    notes = [*(item.text for tier in drafts for item in tier), f"{MAKER}: {'; '.join(methods)}"]
    rest = [tier for tier in grid.tiers if role_and_owner(tier.name)[0] != "draft"]
    grid.tiers[:] = [*rest, interval_tier("draft", [(0.0, duration, ". ".join(notes))], duration)]


def write_turns(
    turns: Sequence[Spans],
    duration: float,
    method: str,
    path: Path,
    *,
    marked: Path | None = None,
    activity: Activity | None = None,
) -> None:
    """Write a TextGrid with a draft of the turns, which can be put beside the audio and used with `--turn`.

    Args:
        turns: for each voice, rows of (start, end) in seconds.
        duration: of the whole audio file, in seconds.
        method: `network` or `cepstra`.
        marked: the recording's own TextGrid. Its marks are copied, so that the draft can take its place.
        activity: the recording's, from which the turns get their pauses.
    """
    grid = read_textgrid(marked) if marked else new_textgrid(duration)
    put_turns(grid, lettered(turns, activity), duration)
    sign(grid, [METHODS[method]], duration)
    write_textgrid(grid, path)
