"""The audio in a folder, and a first manifest from its names. No session is ever invented."""

import csv
import os
from collections import defaultdict
from pathlib import Path
from typing import Any

from validation.errors import InputError
from validation.files.disk import atomic, relative
from validation.files.formulas import protected
from voxlib.recordings.audio.formats import counts_as_audio
from voxlib.recordings.manifests.name_pattern import EXAMPLE, UnfitNameError, name_pattern
from voxlib.recordings.manifests.rows import GROUPS
from voxlib.recordings.model import Recording

_LISTED = 10


def audio_files(folder: Path) -> list[Path]:
    """The audio in a folder and below it, by name, without hidden files. Links to folders are followed."""

    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename}: cannot be listed ({error.strerror}). Check the folder.")

    found = []
    for parent, folders, files in os.walk(folder, onerror=refuse, followlinks=True):
        here = Path(parent).resolve()
        folders[:] = [n for n in folders if n[0] != "." and not here.is_relative_to((here / n).resolve())]
        found += [Path(parent, n) for n in files if n[0] != "." and counts_as_audio(Path(parent, n))]
    if not found:
        raise InputError(f"{folder}: holds no audio files. Check the path.")
    return sorted(found, key=lambda path: path.parts)


def make_manifest(folder: str | Path, out: str | Path, *, pattern: str | None = None) -> list[Recording]:
    """Write a first manifest of the audio files in a folder.

    Args:
        folder: holds `speaker/audio` or `speaker/session/audio`, or any layout that `pattern` describes.
        out: the new manifest, .csv or .xlsx. An existing file is never replaced.
        pattern: how the files are named, such as `{speaker}({session})_{condition}`.

    Returns:
        The recordings, in the manifest's order. A session that no folder or name gives is left empty.

    Raises:
        InputError: `out` exists, a file has no speaker, or a name does not fit the pattern.

    Examples:
        >>> rows = voxlib.make_manifest("demo/population", "men.csv", pattern="{speaker}-{session}")
        >>> rows[1].name, rows[1].speaker, rows[1].session
        ('demo/population/S01/S01-2.wav', 'S01', '2')
    """
    folder, out = Path(folder), Path(out)
    if out.suffix.lower() not in (".csv", ".xlsx"):
        raise InputError(f"{out}: a manifest is written as .csv or .xlsx. Give --out one of these endings.")
    if out.exists():
        raise InputError(f"{out}: exists already, and may hold your edits. Give another --out, or delete it.")
    rows = _described(folder, pattern)
    if loose := [path.name for path, row in rows.items() if not row["speaker"]]:
        raise InputError(
            f"{folder}: {len(loose)} audio files lie in no speaker's folder, such as {loose[0]}. Move each "
            "into a folder named after its speaker. If the files' names hold the speaker, describe them "
            f"with --pattern: for example, {EXAMPLE}."
        )
    recordings = []
    for path, row in rows.items():
        groups: dict[str, Any] = {column: row.pop(column) for column in GROUPS}
        name = relative(path, out.parent)
        if any(letter < " " or "\ud800" <= letter <= "\udfff" for letter in name):
            raise InputError(f"{name!a}: the name holds a character that no table can store. Rename it.")
        recordings.append(Recording(name, path, **groups, extra=row))
    table = [["audio", *GROUPS, *recordings[0].extra]]
    table += [[r.name, r.speaker, r.session, r.condition, *r.extra.values()] for r in recordings]
    (_write_csv if out.suffix.lower() == ".csv" else _write_xlsx)(table, out)
    return recordings


def summary(recordings: list[Recording], out: Path) -> str:
    """What the command says: how much it found, and what is still missing for a likelihood ratio."""
    sessions = defaultdict[str, set[str]](set)
    for recording in recordings:
        sessions[recording.speaker] |= {recording.session} - {""}
    undeclared = sum(not recording.session for recording in recordings)
    lines = [f"{out}: {len(recordings)} recordings of {len(sessions)} speakers."]
    if undeclared < len(recordings):
        several = sum(len(own) > 1 for own in sessions.values())
        lines.append(
            f"Speakers with two or more sessions: {several}. Check the column session: recordings made on "
            "one occasion need the same session."
        )
    if undeclared:
        lines += [
            f"No session was found for {'any' if undeclared == len(recordings) else undeclared} of the "
            "recordings. A case gets a likelihood ratio only from a population whose sessions are declared. "
            "A session is one occasion of recording. Declare the sessions in one of these ways:",
            "  - Fill in the column session of the manifest.",
            "  - Put each session in a folder of its own, as in FOLDER/speaker/session/audio.wav.",
            f"  - Take them from the files' names with --pattern. For example, {EXAMPLE}.",
        ]
    return "\n".join(lines)


def _described(folder: Path, pattern: str | None) -> dict[Path, dict[str, str]]:
    """Each file's columns. Folders give the speaker and session unless the pattern names the speaker."""
    names = None if pattern is None else name_pattern(pattern)
    rows, unfit = {}, []
    for path in audio_files(folder):
        inside = path.relative_to(folder)
        folders = () if names and "speaker" in names.fields else inside.parts[:-1]
        speaker, session, *_ = (*folders, "", "")
        rows[path] = {"speaker": speaker, "session": session, "condition": ""}
        try:
            rows[path] |= names.read(inside) if names else {}
        except UnfitNameError as error:
            unfit.append(f"{inside.as_posix()}: {error}.")
    if unfit:
        more = [f"and {len(unfit) - _LISTED:,} more."] if len(unfit) > _LISTED else []
        head = f"{folder}: {len(unfit):,} of {len(rows):,} names do not fit the pattern {pattern}"
        remedy = (
            "Correct the pattern, or move these files out of the folder. In a pattern, * stands for text "
            "that is not needed, and {speaker:4} for a speaker of exactly four characters."
        )
        raise InputError("\n  ".join([head, *unfit[:_LISTED], *more]) + f"\n{remedy}")
    return rows


def _write_csv(table: list[list[str]], path: Path) -> None:
    # Excel reads a CSV as UTF-8 only after a byte-order mark.
    encoding = "utf-8" if all(cell.isascii() for row in table for cell in row) else "utf-8-sig"
    with atomic(path) as temporary, temporary.open("w", encoding=encoding, newline="") as stream:
        csv.writer(stream).writerows(map(protected, row) for row in table)


def _write_xlsx(table: list[list[str]], path: Path) -> None:
    from validation.files.workbook_files import new_workbook

    with new_workbook(path) as book:
        sheet = book.worksheets[0]
        for row in table:
            sheet.append(row)
        for cells in sheet.iter_rows():
            for cell in cells:
                cell.data_type, cell.number_format = "s", "@"
        sheet.column_dimensions["A"].width = 60
