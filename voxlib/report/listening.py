"""The files with which a checker hears what was used of a case's recordings, and sees what was not."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from voxlib.annotation.turns import write_turns
from voxlib.casework.exhibits import Exhibit, labelled
from voxlib.population.summary import RecordingSummary
from voxlib.recordings.spans import Spans, intersect, merge, subtract
from voxlib.recordings.textgrids.marks import stretch_of
from voxlib.recordings.textgrids.overrides import by_examiner
from voxlib.recordings.textgrids.textgrid import write_tiers
from voxlib.report.comparison import Comparison

#: The subfolder of the results that holds these files.
FOLDER = "speech"


def listening_files(exhibit: Exhibit) -> dict[str, Callable[[Path], None]]:
    """Each file's name among the results, and the function that writes it."""
    summary, duration = exhibit.summary, exhibit.summary.quality.duration
    tiers = {"used": _rows(exhibit.activity.used, "used"), "left out": _left_out(exhibit)}
    files: dict[str, Callable[[Path], None]] = {
        f"{FOLDER}/{exhibit.label}-used.wav": partial(_write_bytes, exhibit.used_wav),
        f"{FOLDER}/{exhibit.label}-left-out.TextGrid": partial(write_tiers, tiers, duration),
    }
    if summary.needs_turns:
        voices, marked = summary.voices, exhibit.marks.textgrid
        files[draft_name(exhibit.label)] = partial(
            write_turns,
            voices.turns,
            duration,
            voices.method,
            marked=marked,
            activity=exhibit.activity,
        )
    return files


def drafts_of(comparison: Comparison) -> list[tuple[RecordingSummary, str]]:
    """Each recording that has several voices and no chosen turn, with its draft's name among the results."""
    return [
        (one, draft_name(label)) for label, one in labelled(comparison.questions).items() if one.needs_turns
    ]


def draft_name(label: str) -> str:
    return f"{FOLDER}/{label}-turns.TextGrid"


def _write_bytes(content: bytes, path: Path) -> None:
    path.write_bytes(content)


def _left_out(exhibit: Exhibit) -> list[tuple[float, float, str]]:
    """Every time of the file that is not used, with the reason."""
    marks, duration = exhibit.marks, exhibit.summary.quality.duration
    stretch = stretch_of(exhibit.summary.recording, duration)
    rows = _rows(subtract(np.array([[0, duration]]), stretch), "outside the chosen stretch")
    unmarked = subtract(stretch, marks.spans)
    for one in marks.exclusions:
        excluded = np.array([[one.start, one.end]])
        rows += _rows(intersect(excluded, unmarked), by_examiner(one.text))
        unmarked = subtract(unmarked, excluded)
    rows += _rows(unmarked, f"not a turn of {exhibit.summary.turn}")
    activity = exhibit.activity
    for kind, spans in activity.left_out.items():
        rows += _rows(spans, kind)
    recorded = merge(np.vstack([activity.used, *activity.left_out.values()]))
    return rows + _rows(subtract(marks.spans, recorded), "a gap in the file")


def _rows(spans: Spans, text: str) -> list[tuple[float, float, str]]:
    return [(start, end, str(text)) for start, end in spans.tolist()]
