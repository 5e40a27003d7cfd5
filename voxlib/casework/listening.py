"""The files with which a checker hears what was used of a case's recordings, and sees what was not."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import soundfile

from voxlib.annotation.turns import write_turns
from voxlib.casework.evidence.comparison import Comparison
from voxlib.casework.population.survey import Surveyed
from voxlib.casework.report.exhibits import Exhibit, labelled
from voxlib.recordings.model import Recording
from voxlib.recordings.reading import load
from voxlib.recordings.spans import Spans, intersect, merge, subtract
from voxlib.recordings.textgrids.marks import stretch_of
from voxlib.recordings.textgrids.overrides import by_examiner
from voxlib.recordings.textgrids.textgrid import write_tiers

#: The subfolder of the results that holds these files.
FOLDER = "speech"


def listening_files(exhibit: Exhibit) -> dict[str, Callable[[Path], None]]:
    """Each file's name among the results, and the function that writes it."""
    surveyed, duration = exhibit.surveyed, exhibit.surveyed.quality.duration
    tiers = {"used": _rows(exhibit.dossier.activity.used, "used"), "left out": _left_out(exhibit)}
    files: dict[str, Callable[[Path], None]] = {
        f"{FOLDER}/{exhibit.label}-used.wav": partial(_write_used, surveyed.recording),
        f"{FOLDER}/{exhibit.label}-left-out.TextGrid": partial(write_tiers, tiers, duration),
    }
    if surveyed.needs_turns:
        voices, marked = surveyed.voices, exhibit.dossier.marks.textgrid
        files[_draft_name(exhibit.label)] = partial(
            write_turns,
            voices.turns,
            duration,
            voices.method,
            marked=marked,
            activity=exhibit.dossier.activity,
        )
    return files


def drafts_of(comparison: Comparison) -> list[tuple[Surveyed, str]]:
    """Each recording that has several voices and no chosen turn, with its draft's name among the results."""
    return [(one, _draft_name(label)) for label, one in labelled(comparison).items() if one.needs_turns]


def _draft_name(label: str) -> str:
    return f"{FOLDER}/{label}-turns.TextGrid"


def _write_used(recording: Recording, path: Path) -> None:
    """The used stretches end to end, at the rate and the level at which they were measured."""
    loaded = load(recording)
    with (
        path.open("wb") as stream,
        soundfile.SoundFile(stream, "w", loaded.speech.rate, 1, format="WAV") as wav,
    ):
        for start, end in loaded.activity.used:
            wav.write(loaded.speech.between(start, end))


def _left_out(exhibit: Exhibit) -> list[tuple[float, float, str]]:
    """Every time of the file that is not used, with the reason."""
    marks, duration = exhibit.dossier.marks, exhibit.surveyed.quality.duration
    stretch = stretch_of(exhibit.surveyed.recording, duration)
    rows = _rows(subtract(np.array([[0, duration]]), stretch), "outside the chosen stretch")
    unmarked = subtract(stretch, marks.spans)
    for one in marks.exclusions:
        excluded = np.array([[one.start, one.end]])
        rows += _rows(intersect(excluded, unmarked), by_examiner(one.text))
        unmarked = subtract(unmarked, excluded)
    rows += _rows(unmarked, f"not a turn of {marks.turn}")
    activity = exhibit.dossier.activity
    for kind, spans in activity.left_out.items():
        rows += _rows(spans, kind)
    recorded = merge(np.vstack([activity.used, *activity.left_out.values()]))
    return rows + _rows(subtract(marks.spans, recorded), "a gap in the file")


def _rows(spans: Spans, text: str) -> list[tuple[float, float, str]]:
    return [(start, end, str(text)) for start, end in spans.tolist()]
