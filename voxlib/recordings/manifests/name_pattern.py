"""Reading the speaker, session and condition from a file's name, by a pattern that the user gives."""

import re
import unicodedata
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import pairwise
from pathlib import PurePath

from validation.errors import InputError
from voxlib.recordings.manifests.rows import GROUPS, READING_COLUMNS

EXAMPLE = '"{speaker}({session})_{condition}" reads 0001(2)_int.wav'
_PART = re.compile(r"\{\s*(?P<field>[^\W\d]\w*)\s*(:\s*(?P<width>[1-9]\d?))?\}|(?P<any>\*+)|[^{}*]")


class UnfitNameError(Exception):
    """A name does not fit the pattern, or fits it in two ways. The message says which."""


@dataclass(frozen=True)
class NamePattern:
    """A pattern such as `{speaker}({session})_{condition}`. docs/recordings.md describes the syntax."""

    fields: tuple[str, ...]
    #: Tried in order. Each pair gives its fields as few and as many characters as it can.
    _readings: tuple[tuple[re.Pattern[str], re.Pattern[str]], ...]
    #: How many parts of a path the pattern covers: the file's name, and the folders above it.
    _depth: int

    def read(self, path: PurePath) -> dict[str, str]:
        """The value of each field. The pattern may include the file's ending or leave it out."""
        name = unicodedata.normalize("NFC", "/".join(path.parts[-self._depth :]))
        for text in (name.removesuffix(path.suffix), name):
            for shortest, longest in self._readings:
                if (one := shortest.fullmatch(text)) and (other := longest.fullmatch(text)):
                    for field in self.fields:
                        if one[field] != other[field]:
                            raise UnfitNameError(f"its {field} could be '{one[field]}' or '{other[field]}'")
                    return {field: one[field].strip() for field in self.fields}
        raise UnfitNameError("it does not have this form")


def name_pattern(pattern: str) -> NamePattern:
    """Check a pattern as the user typed it, and prepare it."""
    text = unicodedata.normalize("NFC", pattern).replace("\\", "/")
    parts = list(_PART.finditer(text))
    fields = tuple(dict.fromkeys(part["field"].lower() for part in parts if part["field"]))
    if not fields or "".join(part[0] for part in parts) != text:
        raise InputError(
            f"--pattern {pattern}: write the name of each column between braces, and put the pattern "
            f"between quotation marks. For example, {EXAMPLE}."
        )
    for field in (field for field in fields if field not in (*GROUPS, *READING_COLUMNS)):
        if meant := get_close_matches(field, [*GROUPS, "audio"], 1, 0.7):
            raise InputError(
                f"--pattern {pattern}: {{{field}}} is too like the column {meant[0]}. Write {{speaker}}, "
                "{session} or {condition}, or a clearly different name for a column of your own."
            )
    for first, second in pairwise(parts):
        if all(part["any"] or (part["field"] and not part["width"]) for part in (first, second)):
            raise InputError(
                f"--pattern {pattern}: nothing shows where {first[0]} ends and {second[0]} starts. Give the "
                "number of characters of one of them, as in {speaker:4}."
            )
    # A field is first tried without the punctuation that parts the fields, and only then with it.
    punctuation = "".join(part[0] for part in parts if not part.lastgroup and not part[0].isalnum())
    readings = tuple(
        (_compiled(parts, f"[^/{barred}]", "?"), _compiled(parts, f"[^/{barred}]", ""))
        for barred in (re.escape(punctuation), "")
    )
    return NamePattern(fields, readings, text.count("/") + 1)


def _compiled(parts: list[re.Match[str]], character: str, lazy: str) -> re.Pattern[str]:
    expression, seen = "", set()
    for part in parts:
        field = (part["field"] or "").lower()
        if field in seen:
            expression += f"(?P={field})"
        elif field:
            length = f"{{{part['width']}}}" if part["width"] else f"+{lazy}"
            expression += f"(?P<{field}>{character}{length})"
            seen.add(field)
        else:
            expression += f"[^/]*{lazy}" if part["any"] else re.escape(part[0])
    return re.compile(expression, re.IGNORECASE)
