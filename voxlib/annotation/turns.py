"""Drafts of the tier `turns`."""

from collections.abc import Sequence
from pathlib import Path
from string import ascii_uppercase

from voxlib.recordings.spans import Spans
from voxlib.recordings.templates import new_textgrid
from voxlib.recordings.textgrid import interval_tier, read_textgrid, write_textgrid
from voxlib.recordings.tiers import tiers_of
from voxlib.version import __version__

MAKER = f"Machine-made by voxlib {__version__}"
#: What a draft says of turns that were made by each method of `tell_voices`.
METHODS = {"network": "turns by the speaker network", "cepstra": "turns by cepstra"}


def lettered(turns: Sequence[Spans]) -> dict[str, Spans]:
    """Each voice's turns under the names A, B and so on, in the order of first speaking."""
    heard = sorted((spans for spans in turns if len(spans)), key=lambda spans: spans[0, 0])
    letters = [*ascii_uppercase, *(first + second for first in ascii_uppercase for second in ascii_uppercase)]
    return dict(zip(letters, heard, strict=False))


def turn_rows(turns: dict[str, Spans]) -> list[tuple[float, float, str]]:
    return sorted((start, end, name) for name, spans in turns.items() for start, end in spans.tolist())


def write_turns(
    turns: Sequence[Spans], duration: float, method: str, path: Path, *, marked: Path | None = None
) -> None:
    """Write a TextGrid with a draft of the turns, which can be put beside the audio and used with `--turn`.

    Args:
        turns: for each voice, rows of (start, end) in seconds.
        duration: of the whole audio file, in seconds.
        method: `network` or `cepstra`.
        marked: the recording's own TextGrid. Its marks are copied, so that the draft can take its place.
    """
    grid = read_textgrid(marked) if marked else new_textgrid(duration)
    tiers = list(zip(tiers_of(grid, marked or path), grid.tiers, strict=True))
    notes = [label.text for tier, _ in tiers if tier.role == "draft" for label in tier.labels]
    grid.tiers[:] = [
        interval_tier("turns", turn_rows(lettered(turns)), duration),
        *(source for tier, source in tiers if tier.role not in ("turns", "draft")),
        interval_tier(
            "draft", [(0.0, duration, "; ".join([*notes, f"{MAKER}: {METHODS[method]}"]))], duration
        ),
    ]
    write_textgrid(grid, path)
