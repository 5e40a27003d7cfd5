"""What `measure` does with one recording. Worker processes import this, so it imports little."""

import json
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from validation.report.blocks import Block, Heading
from voxlib.acoustics.analysis import Analysis
from voxlib.acoustics.pitch import MEASURES
from voxlib.acoustics.settings import AcousticSettings
from voxlib.cache import Arrays
from voxlib.recordings.detection.activity import Activity
from voxlib.recordings.model import Band, Recording
from voxlib.recordings.quality import Quality, measure_quality
from voxlib.recordings.reading import in_band, load
from voxlib.recordings.textgrids.marks import Marks
from voxlib.report.measure_notes import measure_notes

#: Measured values keep this many decimals, far more than any of them can claim. Marked times keep all.
DECIMALS = 4
#: The most spectrograms of flagged vowels that the review sheet shows for one recording.
REVIEWED = 120


def measure_one(recording: Recording, settings: AcousticSettings) -> Arrays:
    """The columns of the tables `pitch`, `tokens`, `frames` and `notes` as `TABLE.COLUMN`, and `facts`."""
    analysis, marks, activity, quality = _analyse(recording, settings)
    pitch, vowels = analysis.pitch, analysis.vowels
    facts = asdict(quality) | {
        "band": quality.band.name,
        "tier": marks.tier,
        "turn": marks.turn,
        "inventory": marks.inventory,
        "pitch_floor": pitch.floor,
        "pitch_ceiling": pitch.ceiling,
    }
    del facts["warnings"]
    notes = pd.DataFrame(
        measure_notes(marks, activity, quality, vowels.tokens), columns=["kind", "start", "end", "note"]
    )
    tables = {
        "pitch": pd.DataFrame({name: getattr(pitch, name) for name in ("time", *MEASURES)}),
        "tokens": vowels.tokens,
        "frames": vowels.frames,
        "notes": notes.astype({"start": float, "end": float}),
    }
    arrays = {"facts": np.array(json.dumps(facts))}
    for table, frame in tables.items():
        for name in frame.columns:
            column = frame[name].to_numpy()
            if column.dtype.kind == "O":
                column = column.astype(str)
            elif column.dtype.kind == "f" and name not in ("start", "end"):
                column = column.round(DECIMALS)
            arrays[f"{table}.{name}"] = column
    return arrays


def table_of(arrays: Arrays, table: str) -> dict[str, Any]:
    """One table's columns from what `measure_one` returned."""
    return {name.partition(".")[2]: column for name, column in arrays.items() if name.startswith(f"{table}.")}


def review_one(recording: Recording, settings: AcousticSettings) -> list[Block]:
    """The recording's pages of the review sheet."""
    analysis, *_ = _analyse(recording, settings)
    return _pages(recording.name, analysis)


def review_exhibit(
    title: str, recording: Recording, settings: AcousticSettings, band: Band
) -> tuple[pd.DataFrame, tuple[float, float], list[Block]]:
    """An exhibit's tokens in `band`, its pitch floor and ceiling, and its pages of the review sheet."""
    analysis = Analysis(in_band(load(recording).speech, band), settings)
    return analysis.vowels.tokens, (analysis.pitch.floor, analysis.pitch.ceiling), _pages(title, analysis)


def _pages(title: str, analysis: Analysis) -> list[Block]:
    from voxlib.report.review import review_blocks
    from voxlib.report.sound_pictures import display_blocks

    return [
        Heading(title),
        *display_blocks({title: analysis}),
        *review_blocks(analysis.speech, analysis.vowels, name=title, limit=REVIEWED),
    ]


def _analyse(recording: Recording, settings: AcousticSettings) -> tuple[Analysis, Marks, Activity, Quality]:
    loaded = load(recording)
    quality = measure_quality(loaded)
    return Analysis(in_band(loaded.speech, quality.band), settings), loaded.marks, loaded.activity, quality
