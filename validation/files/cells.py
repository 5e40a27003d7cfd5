"""Numbers and yes-or-no values, as people and spreadsheets spell them in any locale."""

import math
import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal

import numpy as np
from numpy.typing import NDArray

_MISSING = {"", "na", "n/a", "nan"}
_TRUE = (
    "true t yes y 1 1.0 1,0 wahr vrai verdadero verdadeiro vero waar sant sann sand tosi prawda pravda "
    "igaz tiesa patiess tõene adevărat doğru истина істина αληθές ja oui sí si sì sim tak taip да"
)
_FALSE = (
    "false f no n 0 0.0 0,0 falsch faux falso onwaar falskt usann falsk epätosi fałsz nepravda "
    "hamis netiesa klaidinga aplams väär fals yanlış ложь хибність ψευδές nein nee nej non não nie ne нет"
)
#: How the keys of speaker recognition say the same.
_TARGETS = dict.fromkeys(("target", "tgt"), True) | dict.fromkeys(
    ("nontarget", "non-target", "non_target", "non target", "imp", "impostor", "imposter"), False
)


def _fold(word: str) -> str:
    return word.upper().casefold()  # through capitals, so that Turkish dotless i matches


_FLAGS = {_fold(word): value for value, words in ((True, _TRUE), (False, _FALSE)) for word in words.split()}
_FLAGS |= _TARGETS

_PLAIN = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?", re.ASCII)
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}(?P<group>[., '])\d{3}((?P=group)\d{3})*((?!(?P=group))[.,]\d+)?")
#: One mark before exactly three digits: a thousand and something, or one and a bit.
_TWO_READINGS = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")
#: The ways in which Excel and pandas write an id that they took for a number.
_NUMERIC_ID = re.compile(r"\+?\d+([.,]\d+)?(e\+\d\d)?", re.ASCII | re.IGNORECASE)
_TYPOGRAPHY = str.maketrans("−–\u00a0\u202f\u2009’", "--   '")


def flag(word: str) -> bool:
    """A yes-or-no cell. Raises ValueError with the remedy."""
    try:
        return _FLAGS[_fold(word)]
    except KeyError:
        raise ValueError("is neither true nor false. Write TRUE or FALSE") from None


def is_target_word(word: str) -> bool:
    """Whether a cell is `target`, `nontarget` or one of their other spellings."""
    return word.lower() in _TARGETS


def is_number(word: str) -> bool:
    return bool(_PLAIN.fullmatch(word.translate(_TYPOGRAPHY).lower()))


def id_key(name: str) -> str | Decimal:
    """Equal for ids that differ only in case, spaces or a final full stop, or as `007`, `7` and `7.0` do."""
    plain = _plain_id(name)
    return Decimal(plain.replace(",", ".")) if _NUMERIC_ID.fullmatch(plain) else plain


def id_difference(one: str, other: str) -> str:
    """How two ids with the same `id_key` differ, for a message."""
    if _plain_id(one) == _plain_id(other):
        return "letter case, spaces or a full stop"
    return "how the number is written, as happens when Excel saves ids"


def _plain_id(name: str) -> str:
    return "".join(unicodedata.normalize("NFKC", name).casefold().split()).rstrip(".")


def marks_shown(words: Iterable[str]) -> tuple[set[str], set[str]]:
    """The marks that some cell proves to be decimal marks, and those proved to separate thousands."""
    decimal, thousands = set(), set()
    for word in words:
        word = word.translate(_TYPOGRAPHY).lower()
        if _TWO_READINGS.fullmatch(word):
            continue
        if grouped := _GROUPED.fullmatch(word):
            thousands.add(grouped["group"])
            decimal |= {".", ","} & set(word) - {grouped["group"]}
        elif _PLAIN.fullmatch(word):
            decimal |= {".", ","} & set(word)
    return decimal, thousands


def number(word: str, decimal: set[str], thousands: set[str]) -> float:
    """A numeric cell, NaN if empty, given its column's marks. Raises ValueError with the remedy."""
    word = word.translate(_TYPOGRAPHY).lower()
    if word in _MISSING:
        return math.nan
    if word.lstrip("+-") in ("inf", "infinity", "∞"):
        return -math.inf if word.startswith("-") else math.inf
    if doubtful := _TWO_READINGS.fullmatch(word):
        mark = doubtful[1]
        if mark in thousands and mark not in decimal:
            word = word.replace(mark, "")
        elif decimal != {mark} or mark in thousands:
            raise ValueError(f"can be read in two ways. Write {word.replace(mark, '')} or {word}0")
    elif grouped := _GROUPED.fullmatch(word):
        word = word.replace(grouped["group"], "")
    if not _PLAIN.fullmatch(word):
        raise ValueError("is not a number. Write digits alone, such as 1.5, with no unit")
    value = float(word.replace(",", "."))
    if math.isinf(value) or (value == 0 and word.partition("e")[0].strip("+-0.,")):
        raise ValueError("is outside the range 1e-308 to 1e308. Give logarithms")
    return value


def plain_numbers(words: list[str], decimal: set[str], thousands: set[str]) -> NDArray[np.float64]:
    """The values of all cells at once, if all are plain. NaN marks each one left to `number`."""
    values = np.full(len(words), np.nan)
    mark = "," if decimal == {","} else "."
    joined = "\0".join(words)
    allowed = b"0123456789eE+-\0" + (mark.encode() if decimal == {mark} and not thousands else b"")
    if joined.encode().translate(None, allowed):
        return values
    try:
        values[:] = [float(word or "nan") for word in joined.replace(",", ".").split("\0")]
    except ValueError:
        return values
    values[np.isinf(values) | (values == 0)] = np.nan  # perhaps out of range
    return values
