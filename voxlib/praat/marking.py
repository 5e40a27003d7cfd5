"""The commands that make and count marks: a new TextGrid, a draft, and the tally."""

import csv
import re
from dataclasses import replace
from pathlib import Path

import parselmouth
from parselmouth.praat import call

from validation.errors import InputError
from validation.files.disk import atomic
from validation.files.formulas import protected
from voxlib.praat.objects import shifted
from voxlib.praat.session import Session
from voxlib.recordings.audio.samples import read_audio
from voxlib.recordings.model import Recording
from voxlib.recordings.textgrids.inventory import UNKNOWN_VOWEL
from voxlib.recordings.textgrids.marks import SECONDS_NEEDED, find_textgrid, read_marks, tally
from voxlib.recordings.textgrids.templates import new_textgrid
from voxlib.recordings.textgrids.textgrid import write_textgrid


def new(session: Session) -> None:
    """An empty grid for the selected sound, or saved beside the file that is named."""
    if "file" not in session.request.fields:
        _hand_over(session, _blank(session, _template(session)))
        return
    recording = session.receive().recording
    _refuse_existing(recording)
    duration = read_audio(recording.audio, channel=1, end=0.01).source.duration
    target = recording.audio.with_suffix(".TextGrid")
    write_textgrid(new_textgrid(duration, _template(session)), target)
    session.say(f"Wrote {target}.")


def draft(session: Session) -> None:
    """Words and phones, or vowel nuclei."""
    recording = session.receive().recording
    if "file" in session.request.fields:
        _refuse_existing(recording)
    _segment(session, recording, "--template", _template(session))


def draft_turns(session: Session) -> None:
    """Who speaks when."""
    request = session.request
    options: list[object] = [f"--speakers={request.fields['speakers']}"]
    if model := request.path("model"):
        options += ["--model", model]
    _segment(session, session.receive().recording, *options)
    session.say(
        "",
        "Select the sound with the new TextGrid, and click on View & Edit.",
        "The menu Interval has commands to hear each voice, name it, and move a turn.",
        "Save the TextGrid when you have checked it.",
    )


def count(session: Session) -> None:
    """The tally, in the Info window."""
    received = session.receive()
    recording = received.recording
    marks = read_marks(replace(recording, textgrid=recording.textgrid or recording.audio))
    rows = tally(marks)
    facts = {"tier": marks.tier, "speaker": marks.turn, "inventory": marks.inventory}
    about = "".join(f", {key} {value}" for key, value in facts.items() if value)
    named = [row for row in rows if row.ipa != UNKNOWN_VOWEL]
    unknown = ", ".join(f"{label} ({number})" for label, number in marks.unknown.items())
    session.say(
        f"Vowels in {received.name}{about}",
        f"Vowels with {SECONDS_NEEDED:g} s or more: {sum(row.enough for row in named)} of {len(named)}",
        f"Tokens excluded, and not counted: {sum(bool(vowel.excluded) for vowel in marks.vowels)}",
        f"Unknown labels: {unknown or 'none'}",
        *marks.warnings,
        "",
    )
    for row in rows:
        state = "enough" if row.enough else f"needs {max(SECONDS_NEEDED - row.seconds, 0.01):.2f} s more"
        state = "to be labelled" if row.ipa == UNKNOWN_VOWEL else state
        spelled = "" if row.labels == (row.ipa,) else f" (marked as {', '.join(row.labels)})"
        tokens = f"{row.tokens} token{'s' * (row.tokens != 1)}"
        session.say(f"{row.ipa}\t{row.seconds:.2f} s in {tokens}: {state}{spelled}")


def write_manifest(recording: Recording, path: Path) -> Path:
    """A manifest of one row, which is how a command is told of one recording's own choices."""
    names = ("audio", "textgrid", "channel", "turn", "tier", "inventory")
    cells = {name: value for name in names if (value := getattr(recording, name))}
    cells |= {"one_speaker": "yes"} if recording.one_speaker else {}
    near = [
        cell.name if isinstance(cell, Path) and cell.parent == path.parent else cell
        for cell in cells.values()
    ]
    with atomic(path) as temporary, temporary.open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows([list(cells), [protected(str(cell)) for cell in near]])
    return path


def _segment(session: Session, recording: Recording, *options: object) -> None:
    """A draft for the selected sound, or saved beside the file that is named."""
    request = session.request
    options += ("--jobs", 1)
    if transcript := request.path("transcript"):
        options += ("--transcript", transcript)
    if "file" in request.fields:
        choices = [f"--{key}={request.fields[key]}" for key in ("channel", "turn") if key in request.fields]
        session.say(*session.run("segment", recording.audio, *choices, *options))
        return
    # A TextGrid that lies beside the sound's file was not selected, and so lends nothing.
    recording = replace(recording, textgrid=recording.textgrid or _blank(session, "vowels"))
    target = session.scratch / "draft" / "draft.TextGrid"
    manifest = write_manifest(recording, session.scratch / "draft.csv")
    lines = session.run("segment", manifest, "--out", target, *options)
    _hand_over(session, target)
    session.say(*(re.sub(f"^Wrote {re.escape(str(target))}", "Drafted", line) for line in lines))


def _refuse_existing(recording: Recording) -> None:
    if existing := find_textgrid(recording):
        raise InputError(f"{existing}: is there already, and is never replaced. Open that, or rename it.")


def _template(session: Session) -> str:
    return str(session.request.path("own_template") or session.request.fields["template"])


def _times(session: Session) -> tuple[float, float]:
    return float(session.request.fields["sound.start"]), float(session.request.fields["sound.end"])


def _blank(session: Session, template: str) -> Path:
    start, end = _times(session)
    path = session.scratch / "blank" / "blank.TextGrid"
    write_textgrid(new_textgrid(end - start, template), path)
    return path


def _hand_over(session: Session, path: Path) -> None:
    """Give Praat a grid, with the sound's name and times."""
    start, end = _times(session)
    grid = shifted(parselmouth.read(str(path)), start)
    if abs(grid.xmax - end) < 1e-6:  # Praat pairs only equal times without complaint, so rounding is undone.
        call(grid, "Scale times to", start, end)
    session.reply.objects[session.request.fields.get("sound.name", "untitled")] = grid
