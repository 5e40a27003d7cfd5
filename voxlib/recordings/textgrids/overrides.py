"""The examiner's instructions about single vowels, written on the notes tier."""

import re
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

from validation.errors import InputError
from voxlib.recordings.model import Exclusion
from voxlib.recordings.textgrids.labels import Label

#: The formant ceilings in Hz that a note may set.
CEILINGS = (2500, 8000)
_CEILING = re.compile(r"ceiling\s*[=:]?\s*(\d+(?:\.\d+)?)\s*(?:hz)?(?:\s*[,(:]\s*(?!\d).*)?", re.IGNORECASE)
_EXCLUDE = re.compile(r"excluded?\b(?!\s*\?)[\s:=,.-]*(.*)", re.IGNORECASE)
_BETWEEN_ORDERS = re.compile(r"[;\n]|,(?=\s*(?:exclude|ceiling))", re.IGNORECASE)


@dataclass(frozen=True)
class Instruction:
    ceiling: float | None = None
    #: The reason for leaving the vowel out, or empty.
    excluded: str = ""


def by_examiner(reason: str) -> str:
    return f"{Exclusion.BY_EXAMINER}: {reason}" if reason else Exclusion.BY_EXAMINER


def instruction(note: Label, path: Path) -> Instruction | None:
    """What a note orders, or None if it is a plain remark. One that starts with # is always a remark."""
    if note.text.startswith("#"):
        return None
    place = f"{path}: the note `{note.text}` at {note.start:.3f} s"
    ceiling, excluded = None, ""
    for part in map(str.strip, _BETWEEN_ORDERS.split(note.text)):
        if match := _EXCLUDE.fullmatch(part):
            excluded = by_examiner(match[1])
        elif (match := _CEILING.fullmatch(part)) and ceiling is None and not _like("exclude", part):
            ceiling = float(match[1])
            if not CEILINGS[0] <= ceiling <= CEILINGS[1]:
                raise InputError(f"{place} needs a ceiling from {CEILINGS[0]} to {CEILINGS[1]} Hz.")
        elif _like("exclude", part) or (_like("ceiling", part) and re.search(r"[\d=]|^\w+$", part)):
            raise InputError(
                f"{place} looks like an override but is none. Write `ceiling=5200`, `exclude` or "
                "`exclude: reason`, or start a plain remark with #."
            )
    return Instruction(ceiling, excluded) if ceiling or excluded else None


def _like(keyword: str, text: str) -> bool:
    words = re.findall(r"[^\W\d_]+", text.lower())
    return keyword[:4] in words or bool(get_close_matches(keyword, words, 1, 0.8))
