"""The commands that measure a recording or a whole case: into Praat Tables, and on to the review sheet."""

from collections import defaultdict
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from textwrap import fill

import pandas as pd

from voxlib.commands import measuring
from voxlib.praat.exchange import Columns
from voxlib.praat.objects import Received
from voxlib.praat.session import Session
from voxlib.recordings.textgrids.marks import find_textgrid
from voxlib.report.review import MEANINGS
from voxlib.runner import Runner

_TIMES = ("time", "start", "end")
#: The letters that fit across the Info window, which breaks no lines itself.
_LINE = 80


def measure(session: Session) -> None:
    """Tables on the Sound's own timeline and, if a folder is given, the files of `voxlib measure`."""
    received, measured = _measure(session, session.request.path("out"), review=False)
    tables = {name: getattr(measured, name) for name in ("tokens", "frames", "pitch", "notes")}
    # The editor finds the flagged vowels by the number of their TextGrid, which no other object shares.
    grid = session.request.fields.get("grid.id")
    tables[f"flagged_{grid}" if grid else "flagged"] = _flagged(measured.tokens)
    for name, frame in tables.items():
        session.reply.objects[f"{received.name[:100]}_{name}"] = _columns(frame, received.offset)


def review(session: Session) -> None:
    out = session.request.folder("out")
    _measure(session, out, review=True)
    session.say(f"The review sheet is {out / 'review.pdf'}.")
    session.offer(out / "review.pdf")


def review_case(session: Session) -> None:
    """The review sheet, and for each TextGrid a Table that the editor finds by the TextGrid's name."""
    from voxlib.commands import reviewing

    reviewed = reviewing.review_case(
        session.request.folder("folder"), runner=Runner(progress=session.reporter)
    )
    by_name: dict[str, dict[Path, list[pd.DataFrame]]] = defaultdict(partial(defaultdict, list))
    for exhibit in reviewed.exhibits:
        if grid := find_textgrid(exhibit.summary.recording):
            by_name[grid.stem][grid].append(exhibit.tokens)
    for name, grids in by_name.items():
        if len(grids) == 1:  # The editor could not tell two TextGrids of one name apart.
            (tables,) = grids.values()
            tokens = pd.concat(tables).sort_values("start", ignore_index=True)
            session.reply.objects[f"{name}_flagged_in_case"] = _columns(_flagged(tokens), 0.0)
    sheet = reviewed.folder / "review.pdf"
    session.say(*(fill(line, _LINE) for line in reviewed.lines), f"The review sheet is {sheet}.")
    session.offer(sheet)


def _measure(session: Session, out: Path | None, *, review: bool) -> tuple[Received, measuring.Measurements]:
    with session.keeping(out) if out else nullcontext() as kept:
        received = session.receive(kept)
        runner = Runner(jobs=1, progress=session.reporter)
        measured = measuring.measure([received.recording], out=out, review=review, runner=runner)
        warnings = measured.notes.loc[measured.notes["kind"] == "warning", "note"]
        session.say(
            f"Measured {received.name}",
            *(f"{name}: {value}" for name, value in measured.totals().items() if name != "Recordings"),
            *warnings,
            *([f"The results are in {out}."] if out else []),
        )
    return received, measured


def _flagged(tokens: pd.DataFrame) -> pd.DataFrame:
    flagged = tokens.loc[tokens["flags"] != "", ["label", "start", "end", "flags"]]
    reasons = []
    for token in tokens.loc[flagged.index].to_dict("records"):
        values = ", ".join(
            f"{name.upper()} {'missing' if pd.isna(token[name]) else round(token[name])}"
            for name in ("f0", "f1", "f2", "f3")
        )
        meanings = [
            fill(f"{flag.capitalize()}: {MEANINGS[flag]}", _LINE) for flag in token["flags"].split(", ")
        ]
        reasons.append("\n".join([*meanings, f"In Hz: {values}, with a ceiling of {token['ceiling']:.0f}."]))
    return flagged.assign(why=reasons)


def _columns(frame: pd.DataFrame, offset: float) -> Columns:
    frame = frame.drop(columns=["recording", measuring.NUMBER], errors="ignore")
    return {
        str(name): ((column + offset).round(9) if name in _TIMES and offset else column).tolist()
        for name, column in frame.items()
    }
