"""TOML files that people edit, checked against a pydantic model, with every problem reported at once."""

import difflib
import re
import tomllib
from collections.abc import Iterator, Mapping
from fnmatch import fnmatch
from pathlib import Path
from typing import Any, TypeVar, get_args, get_origin

import tomli_w
from pydantic import BaseModel, ValidationError

from validation.errors import InputError
from validation.files.disk import atomic, check_format_version, open_text, reading
from validation.files.headers import column_name

MAX_BYTES = 1 << 20

Model = TypeVar("Model", bound=BaseModel)

#: A comment or a string of any kind, or else a space that was pasted from a word processor.
_PASTED_SPACE = re.compile(
    r"""(#.*|'{3}[\s\S]*?'{3,5}|'.*?'|"{3}(?:\\[\s\S]|[^\\])*?"{3,5}|"(?:\\.|[^"\\\n])*"?)"""
    r"|[\u00a0\u202f\u200b\ufeff]"
)
_LONG_ESCAPES = {r"\b": r"\u0008", r"\t": r"\u0009", r"\n": r"\u000a", r"\f": r"\u000c", r"\r": r"\u000d"}
#: The remedy for a line that tomllib refuses, by the first pattern that the line matches.
_SYNTAX_REMEDIES = {
    r"=\s*\[?\s*[“”„‘’«]|[“”’»]\s*\]?\s*$": 'Replace the curly quotation marks by straight ones (").',
    r"^[^']*\\|\".*\\": "A backslash between double quotes does not stand for itself. Write a path with "
    "forward slashes or between single quotes, as 'audio\\call.wav', and text of several lines between "
    "triple quotes.",
    r"=\s*[+-]?\d+,\d+\s*(#|$)": "Write the number with a decimal point.",
    r"=\s*(?!true|false)(?i:true|false|yes|no)\s*(#|$)": "Write true or false, in small letters.",
    r"=\s*(?!(true|false|[-+.\d]+)\s*(#|$))[^\s\"'\[{]": "Put text between straight double quotes.",
    "": 'Write each line as key = "text", key = 1.5 or [table], and each key once.',
}
#: In TOML's terms, for the faults that pydantic describes in Python's.
_TYPE_REMEDIES = {
    "missing": "is missing. Add it",
    **dict.fromkeys(("string_type", "path_type"), "should be text. Put it between double quotes"),
    **dict.fromkeys(("list_type", "tuple_type"), "should be a list. Put it between square brackets"),
    **dict.fromkeys(("model_type", "dict_type"), "should be a table, with its keys below a [heading]"),
}


def read_toml(path: Path, model: type[Model]) -> Model:
    """Read a file into `model`, which should forbid extra keys so that a mistyped one is reported.

    The newest `format_version` that is read is the default of the model's field of that name, or 1.
    """
    with reading(path):
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path}: is larger than the limit of 1 MB for a TOML file. Check the path.")
        with open_text(path, unicode_only=True) as stream:
            data = _parse(path, stream.read())
    field = model.model_fields.get("format_version")
    if "format_version" in data:
        newest = field.default if field and isinstance(field.default, int) else 1
        check_format_version(path, data["format_version"], newest)
        if field is None:
            del data["format_version"]
    try:
        return model.model_validate(data)
    except ValidationError as error:
        problems = dict.fromkeys(_explained(fault, model) for fault in error.errors())
        raise InputError("\n  ".join([f"{path}:", *problems])) from error


def write_toml(data: Mapping[str, Any], path: Path, *, comment: str = "") -> None:
    """Write what `read_toml` reads back. TOML has no null, so a key whose value is None is left out."""
    text = tomli_w.dumps(_without_none(data), multiline_strings=True)
    text = re.sub(r"\\.", lambda escape: _LONG_ESCAPES.get(escape[0], escape[0]), text)
    heading = "".join(f"# {line}".rstrip() + "\n" for line in comment.splitlines())
    with atomic(path) as temporary:
        temporary.write_text(f"{heading}\n{text}".lstrip("\n"), encoding="utf-8", newline="\n")


def _without_none(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _without_none(item) for key, item in value.items() if item is not None}
    return [_without_none(item) for item in value] if isinstance(value, list) else value


def _parse(path: Path, text: str) -> dict[str, Any]:
    text = _PASTED_SPACE.sub(lambda match: match[1] or " ", text)
    try:
        # In "new\table.wav" nobody means a tab. With such escapes spoilt, tomllib refuses them.
        tomllib.loads(re.sub(r"\\(?=[befnrtx])", r"\\?", text))
        return tomllib.loads(text)
    except RecursionError as error:
        raise InputError(f"{path}: has brackets nested too deeply. Is it a TOML file?") from error
    except ValueError as error:
        at = re.search(r"at line (\d+)", str(error))  # Only from Python 3.14 does the error hold the number.
        line = text.split("\n")[int(at[1]) - 1] if at else text.rstrip().rpartition("\n")[2]
        remedy = next(remedy for pattern, remedy in _SYNTAX_REMEDIES.items() if re.search(pattern, line))
        raise InputError(f"{path}: {error}:\n  {line.strip()[:200]}\n  {remedy}") from error


def _explained(fault: Any, model: type[BaseModel]) -> str:
    """One of pydantic's faults with its place, such as `known[2].audio`: people count from 1."""
    parts = (f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in fault["loc"])
    place, value = "".join(parts).lstrip("."), fault["input"]
    if fault["type"] == "extra_forbidden":
        return f"{place}: {_suggestion(fault['loc'], model)}"
    if fault["type"] in ("list_type", "tuple_type") and isinstance(value, dict):
        return f"{place}: should be a list. Write [[{place}]]."
    if not isinstance(value, dict | list):
        place += f" = {str(value)[:80]!r}"
    message = _TYPE_REMEDIES.get(fault["type"]) or str(fault.get("ctx", {}).get("error", fault["msg"]))
    return f"{place}: {message.removeprefix('Input ').rstrip('.')}.".removeprefix(": ")


def _suggestion(place: tuple[str | int, ...], model: type[BaseModel]) -> str:
    """What to do about an unknown key."""
    *table, key = (part for part in place if isinstance(part, str))
    key, known = column_name(key), list(_keys(model))
    siblings = [name for home, name in known if fnmatch(".".join(table), home)]
    homes = [home for home, name in known if name == key]
    if homes and key not in siblings:
        moves = (f"under [{home}]" if home else "to the top, above the first [table]" for home in homes)
        return f"is in the wrong table. Move it {' or '.join(moves)}."
    for close in difflib.get_close_matches(key, siblings, n=1):
        return f"is not a known key. Did you mean '{close}'?"
    return f"is not a known key. Remove it, or use one of: {', '.join(siblings)}."


def _keys(annotation: Any, table: tuple[str, ...] = ()) -> Iterator[tuple[str, str]]:
    """Each table of a model with each of its keys. A * stands for a table's name that the user chooses."""
    for name, field in getattr(annotation, "model_fields", {}).items():
        yield ".".join(table), name
        yield from _keys(field.annotation, (*table, name))
    for inner in get_args(annotation):
        yield from _keys(inner, (*table, "*") if get_origin(annotation) is dict else table)
