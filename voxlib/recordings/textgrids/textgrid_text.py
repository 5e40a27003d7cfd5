"""Praat's long and short text formats, read strictly.

Both are one sequence of numbers, quoted texts and flags, with the words between them for the eye only.
Praat itself loses intervals after one of zero length or beyond a wrong count, and says nothing.
"""

import math
import re
from dataclasses import dataclass
from pathlib import Path

from validation.errors import InputError
from voxlib.recordings.textgrids.labels import Mark

_VALUE = re.compile(
    r'"(?P<text>[^"]*(?:""[^"]*)*)"(?P<stray>[^\s!]*)|(?P<open>")'
    r"|(?<![^\s=])(?P<number>[-+]?\.?\d\S*)|(?P<flag><\w+>)|![^\n]*|\[[^\]\n]*\]"
)
_KINDS = {"IntervalTier": "interval", "TextTier": "point"}


@dataclass(frozen=True)
class RawTier:
    """A tier as stored. Its items are (start, end, label); a point has start = end."""

    name: str
    points: bool
    items: list[Mark]


@dataclass(frozen=True)
class RawGrid:
    start: float
    end: float
    tiers: list[RawTier]


class _Values:
    """The file's values in order. `place` says where the reader stands, for messages."""

    def __init__(self, path: Path, text: str) -> None:
        self._path, self._text = path, text
        self._matches = (match for match in _VALUE.finditer(text) if match.lastgroup)
        self.ahead = next(self._matches, None)
        self.place = "the header"

    def fault(self, what: str, remedy: str = "Correct it in a text editor.") -> InputError:
        line = self._text.count("\n", 0, self.ahead.start() if self.ahead else None) + 1
        return InputError(f"{self._path}, line {line}: {what}. {remedy}")

    def take(self, kind: str) -> str:
        match = self.ahead
        if match is None or match["open"]:
            raise self.fault(f"truncated: the file ends at {self.place}", "Copy or save it again.")
        if match["stray"]:
            raise self.fault(f"unescaped double quote in the label of {self.place}", 'Write it twice: "".')
        if match[kind] is None:
            raise self.fault(f"a {kind} is missing in {self.place}")
        self.ahead = next(self._matches, None)
        return match[kind]

    def text(self) -> str:
        return self.take("text").replace('""', '"')

    def number(self) -> float:
        word = self.take("number")
        try:
            if math.isfinite(number := float(word)):
                return number
        except ValueError:
            pass
        raise self.fault(f"{word} in {self.place} is not a number")

    def next_is(self, kind: str) -> bool:
        return self.ahead is not None and self.ahead[kind] is not None


def parse(path: Path, text: str) -> RawGrid:
    """The grid in the text of a file whose header says that it is a TextGrid."""
    values = _Values(path, text)
    values.text(), values.text()
    start, end = values.number(), values.number()
    declared = int(values.number()) if values.take("flag") == "<exists>" else 0
    tiers: list[RawTier] = []
    while len(tiers) < declared or values.ahead:
        values.place = f"tier {len(tiers) + 1}"
        tiers.append(_tier(values))
    if len(tiers) != declared:
        raise values.fault(f"wrong tier count: the file declares {declared} tiers but has {len(tiers)}")
    return RawGrid(start, end, tiers)


def _tier(values: _Values) -> RawTier:
    kind = _KINDS.get(values.text())
    if kind is None:
        raise values.fault(f"{values.place} is neither an IntervalTier nor a TextTier")
    name = values.text()
    values.number(), values.number()
    declared = int(values.number())
    items: list[Mark] = []
    while values.next_is("number"):
        values.place = f"{kind} {len(items) + 1} of tier {name}"
        start = values.number()
        items.append((start, start if kind == "point" else values.number(), values.text()))
    if values.ahead is None and len(items) < declared:
        raise values.fault(
            f"truncated: the file ends inside tier {name}, after {len(items)} of {declared} {kind}s",
            "Copy or save it again.",
        )
    if values.ahead is not None and values.ahead["text"] not in _KINDS:
        raise values.fault(f"unescaped double quote in the label of {values.place}", 'Write it twice: "".')
    if len(items) != declared:
        raise values.fault(
            f"wrong {kind} count: tier {name} declares {declared} {kind}s but has {len(items)}"
        )
    return RawTier(name, kind == "point", items)
