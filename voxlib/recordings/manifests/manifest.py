"""Lists of recordings: manifests, tables of pairs, and folders."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from validation.errors import InputError
from validation.files.cells import id_difference, id_key
from voxlib.recordings.choices import fold
from voxlib.recordings.manifests.listing import audio_files
from voxlib.recordings.manifests.rows import GROUPS, READING_COLUMNS, RowReader, chosen
from voxlib.recordings.model import Recording

MAX_ROWS = 1_000_000
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls", ".ods")
_COLUMNS = ("audio", *GROUPS, *READING_COLUMNS)

Choices = Mapping[str, Any] | None


def read_manifest(
    path: Path,
    *,
    choices: Choices = None,
    where: Sequence[str] | None = (),
    exclude_speakers: Sequence[str] | None = (),
    need_speaker: bool = True,
) -> list[Recording]:
    """The manifest's recordings, in its order. No audio is opened.

    Args:
        choices: `tier`, `turn`, `inventory` and `channel` for the rows that give none.
        where: filters as `COLUMN=VALUE`. A row must match one value in each column that is named.
        exclude_speakers: speakers to leave out.
        need_speaker: whether every row must name its speaker.

    Raises:
        InputError: listing every problem that was found.
    """
    from validation.files.tables import read_table

    required = ("audio", "speaker") if need_speaker else ("audio",)
    known = [name for name in _COLUMNS if name not in required]
    rows = RowReader(read_table(path, required=required, known=known, max_rows=MAX_ROWS), choices)
    _check_spellings(rows)
    recordings, seen = [], dict[tuple[object, ...], int]()
    for row in _selected(rows, where or (), exclude_speakers or ()):
        cells = rows.cells[row]
        extra = {name: text for name, text in cells.items() if name not in _COLUMNS}
        groups = {name: cells.get(name, "") for name in GROUPS}
        recording = rows.recording(row, "audio", extra=extra, **groups)
        if need_speaker and not recording.speaker:
            rows.note(row, "speaker is empty. Give the speaker's id.")
        if cells["audio"] and (first := seen.setdefault(_part(recording), row)) != row:
            rows.note(row, f"{recording.name} duplicates line {rows.table.lines[first]}. Delete one of them.")
        recordings.append(recording)
    rows.refuse_if_faulty()
    return recordings


def read_pairs(path: Path, *, choices: Choices = None) -> list[tuple[Recording, Recording]]:
    """Each row's questioned and known recording. Columns such as `known_channel` apply to one side."""
    from validation.files.tables import read_table

    sides = ("questioned", "known")
    known = [prefix + name for prefix in ("", "questioned_", "known_") for name in READING_COLUMNS]
    rows = RowReader(read_table(path, required=sides, known=known, max_rows=MAX_ROWS), choices)
    pairs = []
    for row in range(len(rows.table)):
        questioned = rows.recording(row, "questioned", prefix="questioned_")
        pairs.append((questioned, rows.recording(row, "known", prefix="known_")))
    rows.refuse_if_faulty()
    return pairs


def gather(
    inputs: Sequence[str | Path],
    *,
    choices: Choices = None,
    where: Sequence[str] | None = (),
    exclude_speakers: Sequence[str] | None = (),
) -> list[Recording]:
    """The recordings in audio files, folders (with their subfolders) and manifests, in the order given."""
    recordings, problems = list[Recording](), list[str]()
    if (where or exclude_speakers) and not any(map(is_table, inputs)):
        problems.append("--where and --exclude-speaker select rows of a manifest, and none was given.")
    for given in inputs:
        path = Path(given)
        try:
            if path.is_dir():
                recordings += [Recording(str(file), file, **chosen(choices)) for file in audio_files(path)]
            elif is_table(path):
                recordings += read_manifest(
                    path, choices=choices, where=where, exclude_speakers=exclude_speakers, need_speaker=False
                )
            elif path.is_file():
                recordings.append(Recording(str(given), path, **chosen(choices)))
            else:
                problems.append(f"{given}: there is no such file or folder. Check the path.")
        except InputError as error:
            problems.append(str(error))
    seen: dict[tuple[object, ...], Recording] = {}
    for recording in recordings:
        if seen.setdefault(_part(recording), recording) is not recording:
            problems.append(f"{recording.name}: is given twice. Give it once.")
    if problems:
        raise InputError("\n".join(problems))
    return recordings


def is_table(path: str | Path) -> bool:
    return Path(path).suffix.lower() in TABLE_SUFFIXES


def _part(recording: Recording) -> tuple[object, ...]:
    """What makes two rows the same speech."""
    names = (fold(name or "") for name in (recording.turn, recording.tier))
    textgrid = recording.textgrid and recording.textgrid.resolve()
    stretch = (recording.start or 0.0, recording.end)
    return (recording.audio.resolve(), textgrid, recording.channel or 1, *stretch, *names)


def _check_spellings(rows: RowReader) -> None:
    """Two spellings of one speaker or session would let a voice be compared with itself as another."""
    for column in (name for name in GROUPS if name in rows.table):
        spellings: dict[tuple[str, object], dict[str, int]] = defaultdict(dict)
        for row, cells in enumerate(rows.cells):
            within = cells.get("speaker", "") if column == "session" else ""
            spellings[within, id_key(cells[column])].setdefault(cells[column], row)
        for (first, line), *others in (found.items() for found in spellings.values()):
            for other, row in others:
                rows.note(
                    row,
                    f"{column} '{other}' differs from '{first}' on line {rows.table.lines[line]} only in "
                    f"{id_difference(other, first)}. Spell them alike, or make them clearly different.",
                )


def _selected(rows: RowReader, where: Sequence[str], exclude_speakers: Sequence[str]) -> list[int]:
    from validation.files.tables import column_name

    def matching(option: str, column: str, value: str) -> set[int]:
        if column not in rows.table:
            rows.problems.append(f"{option}: no column {column}. It has {', '.join(rows.table.columns)}.")
            return set()
        found = {row for row, cells in enumerate(rows.cells) if fold(cells[column]) == fold(value)}
        if not found:
            values = sorted({cells[column] for cells in rows.cells})
            listed = ", ".join(values[:12]) + (" and more" if len(values) > 12 else "")
            rows.problems.append(f"{option} matches no row. The column {column} holds {listed}.")
        return found

    everything = set(range(len(rows.table)))
    by_column: dict[str, set[int]] = defaultdict(set)
    for condition in where:
        column, equals, value = condition.partition("=")
        if equals:
            by_column[column_name(column)] |= matching(f"--where {condition}", column_name(column), value)
        else:
            rows.problems.append(f"--where {condition}: write it as COLUMN=VALUE.")
    kept = everything.intersection(*by_column.values())
    for speaker in exclude_speakers:
        kept -= matching(f"--exclude-speaker {speaker}", "speaker", speaker)
    if not kept and not rows.problems:
        rows.problems.append("--where and --exclude-speaker together leave no row. Loosen them.")
    return sorted(kept)
