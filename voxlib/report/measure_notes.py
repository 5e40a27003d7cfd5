"""The notes of `voxlib measure` on one recording. Worker processes import this, so it imports little."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from voxlib.recordings.detection.activity import Activity
from voxlib.recordings.quality import Quality
from voxlib.recordings.textgrids.marks import Marks


def measure_notes(
    marks: Marks, activity: Activity, quality: Quality, tokens: pd.DataFrame
) -> Iterator[tuple[str, Any, Any, str]]:
    """Rows of kind, start, end and text, for all that was left out, overridden or doubtful."""
    for warning in quality.warnings:
        yield "warning", None, None, warning
    if not marks.vowels:
        cause = "No vowels are marked" if marks.textgrid else "There is no TextGrid"
        yield "warning", None, None, f"{cause}, so only pitch was measured."
    elif quality.band.low:
        yield "warning", None, None, "Measured in the telephone band, so F4 and F5 are empty."
    if marks.machine_made:
        yield "warning", None, None, f"The TextGrid is a machine-made draft. {marks.made_by}".strip()
    for stretch in marks.exclusions:
        yield "excluded stretch", stretch.start, stretch.end, stretch.text
    for stretch in marks.inclusions:
        yield "included stretch", stretch.start, stretch.end, stretch.text
    for kind, spans in activity.sounds.items() if quality.net_speech else ():
        yield from (("no speech", start, end, str(kind)) for start, end in spans.tolist())
    for override in marks.overrides:
        yield "override", override.vowel.start, override.vowel.end, f"{override.vowel.label}: {override.note}"
    for token in tokens[tokens["excluded"] != ""].to_dict("records"):
        yield "excluded vowel", token["start"], token["end"], f"{token['label']}: {token['excluded']}"
    for remark in marks.notes:
        yield "remark", remark.start, remark.end, remark.text
