"""TOML files that people edit, checked against a pydantic model, with every problem reported at once."""

import difflib
import re
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar, get_args, get_origin

import tomli_w
from pydantic import BaseModel, ValidationError

from validation.errors import InputError
from validation.files.disk import atomic, check_format_version, open_text, plain, reading
from validation.files.headers import column_name

MAX_BYTES = 1 << 20

Model = TypeVar("Model", bound=BaseModel)
Place = tuple[str | int, ...]

#: Comments and the four kinds of string, so that each is told from what merely looks like it inside another.
_TOKENS = re.compile(r"""#.*|'''[\s\S]*?'{3,5}|'.*?'|"{3}(?:\\[\s\S]|[^\\])*?"{3,5}|"(?:\\.|[^"\\\n])*"?""")
_ESCAPES = re.compile(r"\\(u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|[ \t]*\n|.)")
_CONTROLS = {"b": 8, "t": 9, "n": 10, "f": 12, "r": 13}
_BACKSLASH = (
    "A backslash between double quotes does not stand for itself. Write a path with forward slashes or "
    "between single quotes, as 'audio\\call.wav', and text of several lines between triple quotes."
)
_SYNTAX_HINTS = (
    (r"=\s*\[?\s*[“”„‘’«]|[“”’»]\s*\]?\s*$", 'Replace the curly quotation marks by straight ones (").'),
    (r"\\\"", _BACKSLASH),
    (r"=\s*[+-]?\d+,\d+\s*(#|$)", "Write the number with a decimal point."),
    (r"(?i)=\s*(true|false|yes|no)\s*(#|$)", "Write true or false, in small letters."),
    (r"=\s*[^\s\"'\[{]", "Put text between straight double quotes."),
    ("", 'Write each line as key = "text", key = 1.5 or [table], and each key once.'),
)


def read_toml(path: Path, model: type[Model]) -> Model:
    """Read a file into `model`. A key that the model lacks is an error, unless it allows extra keys.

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

    unknown = list(_unknown_keys(data, model, ()))
    problems = [f"{_named(place)}: {_suggestion(place, owner, model)}" for place, owner in unknown]
    try:
        result = model.model_validate(data)
    except ValidationError as error:
        problems += [
            _explained(fault, data) for fault in error.errors() if fault["type"] != "extra_forbidden"
        ]
        problems = problems or [str(error)]
    if problems:
        raise InputError("\n  ".join([f"{path}:", *dict.fromkeys(problems)]))
    return result


def write_toml(data: BaseModel | Mapping[str, Any], path: Path, *, comment: str = "") -> None:
    """Write what `read_toml` reads back. TOML has no null, so a key whose value is None is left out."""
    if isinstance(data, BaseModel):
        data = data.model_dump(mode="json", by_alias=True)
    text = tomli_w.dumps(_without_none(plain(data)), multiline_strings=True)
    text = _ESCAPES.sub(lambda m: f"\\u{_CONTROLS[m[1]]:04x}" if m[1] in _CONTROLS else m[0], text)
    heading = "".join(f"# {line}".rstrip() + "\n" for line in comment.splitlines())
    with atomic(path) as temporary:
        temporary.write_text(f"{heading}\n{text}".lstrip("\n"), encoding="utf-8", newline="\n")


def _without_none(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_none(item) for key, item in value.items() if item is not None}
    return [_without_none(item) for item in value] if isinstance(value, list) else value


def _parse(path: Path, text: str) -> dict[str, Any]:
    # Spaces pasted from a word processor become plain ones, outside strings and comments.
    text = re.sub(f"({_TOKENS.pattern})|[\u00a0\u202f\u200b\ufeff]", lambda m: m[1] or " ", text)
    lines = text.split("\n")
    faulty = {
        text.count("\n", 0, token.start() + escape.start()) + 1
        for token in _TOKENS.finditer(text)
        if token[0].startswith('"')
        for escape in _ESCAPES.finditer(token[0])
        if len(escape[1]) == 1 and escape[1] not in '\\"\n'
    }
    if faulty:
        listed = [f"line {number}: {lines[number - 1].strip()[:200]}" for number in sorted(faulty)]
        raise InputError("\n  ".join([f"{path}:", *listed, _BACKSLASH]))
    try:
        return tomllib.loads(text)
    except RecursionError as error:
        raise InputError(f"{path}: has brackets nested too deeply. Is it a TOML file?") from error
    except ValueError as error:
        at = re.search(r"at line (\d+)", str(error))
        line = lines[int(at[1]) - 1] if at else text.rstrip().rpartition("\n")[2]
        hints = _SYNTAX_HINTS[-1:] if str(error).startswith("Cannot") else _SYNTAX_HINTS
        hint = next(hint for pattern, hint in hints if re.search(pattern, line))
        raise InputError(f"{path}: {error}:\n  {line.strip()[:200]}\n  {hint}") from error


def _is_model(annotation: Any) -> bool:
    return isinstance(annotation, type) and not get_origin(annotation) and issubclass(annotation, BaseModel)


def _keys(model: type[BaseModel]) -> dict[str, Any]:
    return {field.alias or name: field.annotation for name, field in model.model_fields.items()}


def _unknown_keys(value: Any, annotation: Any, place: Place) -> Iterator[tuple[Place, type[BaseModel]]]:
    """Each key that its model does not have, with that model."""
    if isinstance(value, list):
        for index, item in enumerate(value):
            yield from _unknown_keys(item, annotation, (*place, index))
    elif isinstance(value, dict) and _is_model(annotation):
        keys = _keys(annotation)
        for key, item in value.items():
            if key in keys:
                yield from _unknown_keys(item, keys[key], (*place, key))
            elif annotation.model_config.get("extra") != "allow":
                yield (*place, key), annotation
    elif isinstance(value, dict) and get_origin(annotation) in (dict, Mapping):
        for key, item in value.items():
            yield from _unknown_keys(item, get_args(annotation)[1], (*place, key))
    elif isinstance(value, dict):  # a list's items, or a union: the model that fits best
        options = [option for option in get_args(annotation) if _is_model(option) or get_args(option)]
        yield from min((list(_unknown_keys(value, option, place)) for option in options), key=len, default=[])


def _homes(annotation: Any, table: tuple[str, ...] = ()) -> Iterator[tuple[str, str]]:
    """Every key in a model and below it, with the table in which it belongs."""
    if _is_model(annotation) and len(table) < 5:
        for key, inner in _keys(annotation).items():
            yield key, ".".join(table)
            yield from _homes(inner, (*table, key))
    for inner in get_args(annotation):
        yield from _homes(inner, table)


def _suggestion(place: Place, owner: type[BaseModel], root: type[BaseModel]) -> str:
    key, keys = column_name(str(place[-1])), list(_keys(owner))
    tables = dict.fromkeys(table for name, table in _homes(root) if name == key)
    if tables and key not in keys:
        homes = (f"under [{table}]" if table else "to the top, above the first [table]" for table in tables)
        return f"is in the wrong table. Move it {' or '.join(homes)}."
    for close in difflib.get_close_matches(key, keys, n=1):
        return f"is not a known key. Did you mean '{close}'?"
    return f"is not a known key. Remove it, or use one of: {', '.join(keys)}."


def _named(place: Place) -> str:
    """`known[2].audio` for the second entry: people count from 1."""
    return "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in place).lstrip(".")


def _explained(fault: Any, data: Any) -> str:
    place: Place = ()
    for part in fault["loc"]:  # without the names that pydantic gives to the members of a union
        if (isinstance(data, dict) and part in data) or (isinstance(data, list) and isinstance(part, int)):
            place += (part,)
            data = data[part] if isinstance(data, dict) or part < len(data) else None
    if fault["type"] == "missing":
        return f"{_named((*place, fault['loc'][-1]))}: is missing. Add it."
    message = fault["msg"].removeprefix("Value error, ").rstrip(".")
    if fault["type"] in ("list_type", "tuple_type"):
        message = (
            f"should be a list. Write [[{_named(place)}]]"
            if isinstance(data, dict)
            else ("should be a list. Put it between square brackets")
        )
    elif fault["type"] in ("model_type", "dict_type"):
        message = "should be a table, with its keys on the lines below a [heading]"
    elif fault["type"] == "string_type":
        message = "should be text. Put it between double quotes"
    value = "" if isinstance(data, dict | list) else f" = {str(data)[:80]!r}"
    return f"{_named(place)}{value}: {message.replace('Input should', 'should')}.".removeprefix(": ")
