"""The files through which a script asks and Python answers. The other end is scripts/python.proc.

A job is a path without an ending, in the plug-in's private folder. Praat writes JOB-request and a JOB-sentN
for each object that it sends. Python writes a JOB-objectN for each object that it makes, and then JOB-reply.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import parselmouth
from parselmouth.praat import call

from validation.errors import InputError
from validation.files.disk import atomic

#: A Praat Table, as its columns.
Columns = Mapping[str, Sequence[Any]]


@dataclass(frozen=True)
class Request:
    job: Path
    #: The form's fields, and what the script says of each object. Those left empty are absent.
    fields: Mapping[str, str]

    def file(self, key: str) -> Path:
        """The job's file of this name."""
        return self.job.with_name(f"{self.job.name}-{key}")

    def sent(self, key: str) -> parselmouth.Data:
        """The object that Praat saved under this key."""
        try:
            return parselmouth.read(str(self.file(f"sent{self.fields[f'{key}.saved']}")))
        except parselmouth.PraatError as error:
            raise InputError(
                f"{self.job.parent}: Praat could not save {self.fields.get(f'{key}.name', 'an object')} "
                "here. Check that the disk is not full."
            ) from error

    def path(self, key: str) -> Path | None:
        """The path in a field. A relative one counts from the folder in which Praat was started."""
        text = self.fields.get(key)
        if text is None:
            return None
        # Windows' "Copy as path" adds these quotes.
        text = text[1:-1] if len(text) > 2 and text[0] == text[-1] == '"' else text
        start = Path.home() if text.startswith("~/") else Path(self.fields["directory"])
        return start / text.removeprefix("~/")

    def folder(self, key: str) -> Path:
        """The path in a field that must be filled in."""
        if (path := self.path(key)) is None:
            raise InputError("No folder was given. Choose one with Browse, or type its path.")
        return path


@dataclass
class Reply:
    """What Praat is to show. It is filled as the work goes on, so an error loses nothing said before it."""

    #: For the Info window.
    lines: list[str] = field(default_factory=list)
    #: New objects under their names: Tables, or TextGrids.
    objects: dict[str, Columns | parselmouth.TextGrid] = field(default_factory=dict)
    error: str = ""


def read_request(job: Path) -> Request:
    try:
        table = parselmouth.read(f"{job}-request")
    except parselmouth.PraatError as error:
        raise InputError(f"{job}: is no request from Praat. This command is for the plug-in.") from error
    rows = range(1, call(table, "Get number of rows") + 1)
    cells = ([call(table, "Get value", row, column).strip() for column in ("key", "value")] for row in rows)
    return Request(job, {key: value for key, value in cells if value})


def read_reply(job: Path) -> Reply:
    """The texts of a job's reply."""
    table = parselmouth.read(f"{job}-reply")
    message, error = (call(table, "Get value", 1, column) for column in ("message", "error"))
    return Reply(message.splitlines(), error=error)


def write_reply(request: Request, reply: Reply) -> None:
    """The reply's first row holds the texts, and each further row names an object."""
    for number, content in enumerate(reply.objects.values(), 1):
        if isinstance(content, parselmouth.TextGrid):
            content.save_as_binary_file(str(request.file(f"object{number}")))
        else:
            write_table(content, request.file(f"object{number}"))
    blanks = [""] * len(reply.objects)
    columns = {
        "message": ["\n".join(reply.lines), *blanks],
        "error": [reply.error, *blanks],
        "object": ["", *reply.objects],
    }
    write_table(columns, request.file("reply"))


def write_table(columns: Columns, path: Path) -> None:
    """Save a Table in Praat's short text format, which unlike its CSV keeps any text in a cell."""
    rows = list(map(" ".join, zip(*(map(_cell, column) for column in columns.values()), strict=True)))
    head = ['File type = "ooTextFile"', 'Object class = "Table"', "", str(len(columns)), *map(_cell, columns)]
    write_text("\n".join([*head, str(len(rows)), *(f"{len(columns)} {row}" for row in rows), ""]), path)


def write_text(text: str, path: Path) -> None:
    """Save text that Praat reads rightly whatever its text reading settings: ASCII, or else UTF-16."""
    with atomic(path, durable=False) as temporary:
        temporary.write_bytes(text.encode("ascii" if text.isascii() else "utf-16", errors="replace"))


def _cell(value: Any) -> str:
    if isinstance(value, str):
        return '"' + value.replace('"', '""') + '"'
    if isinstance(value, float):
        return f'"{value}"' if math.isfinite(value) else '"--undefined--"'
    return f'"{int(value)}"'
