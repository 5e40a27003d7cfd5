"""The PDF's typeface and colours, and fitting text to a width. All lengths are in points."""

import re
import struct
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, lru_cache
from importlib.util import find_spec
from itertools import groupby
from pathlib import Path
from typing import Any

from reportlab.lib.colors import HexColor
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFError, TTFont
from reportlab.pdfgen.canvas import Canvas

from validation.errors import InputError
from validation.files.disk import sha256
from validation.report.direction import UNSEEN, as_drawn, has_right_to_left, is_right_to_left, joined
from validation.report.formats import code_point

REGULAR, BOLD = "DejaVuSans", "DejaVuSans-Bold"
INK, ACCENT, MUTED = HexColor("#1a1a1a"), HexColor("#1b3a5c"), HexColor("#555555")
RULE, TINT = HexColor("#d4d8dd"), HexColor("#eef2f6")

_PIECES = re.compile(r"[^ /\\_-]*[/\\_-]* *")
#: Syriac, N'Ko, the scripts of India, Tibetan, Burmese, Khmer and Mongolian. Their letters change shape or
#: place in ways that this PDF does not follow, so they would be misspelt.
_UNSHAPED = re.compile("[\u0700-\u074f\u07c0-\u07ff\u0900-\u0dff\u0f00-\u109f\u1780-\u18af]")
#: The laboratory's font, while a PDF is made with one.
_SECOND: ContextVar[TTFont | None] = ContextVar("second font", default=None)


@cache
def load() -> frozenset[int]:
    """Register DejaVu, which matplotlib ships, and return the code points that both weights have."""
    package = find_spec("matplotlib")  # found without the cost of importing it
    assert package and package.origin
    folder = Path(package.origin).parent / "mpl-data" / "fonts" / "ttf"
    fonts = [TTFont(name, str(folder / f"{name}.ttf")) for name in (REGULAR, BOLD)]
    for font in fonts:
        pdfmetrics.registerFont(font)
    return frozenset(fonts[0].face.charToGlyph) & frozenset(fonts[1].face.charToGlyph)


@contextmanager
def using(second: Path | None) -> Iterator[None]:
    """Meanwhile the font `second` sets what DejaVu lacks, and what runs from right to left."""
    load()
    token = _SECOND.set(_registered(second, sha256(second)) if second else None)
    try:
        yield
    finally:
        _SECOND.reset(token)


@cache
def _registered(path: Path, digest: str) -> TTFont:
    try:
        font = TTFont(f"font-{digest[:12]}", str(path))
    except (TTFError, struct.error, LookupError) as error:
        raise InputError(
            f"{path}: cannot be used as the PDF's font ({error}). Give a TrueType font (.ttf or .ttc) that "
            "may be embedded in documents. Fonts with PostScript outlines (most .otf files) do not work."
        ) from error
    pdfmetrics.registerFont(font)
    return font


def printable(text: str) -> str:
    """`text` with its Arabic letters joined, and each character that would be lost as its code point."""
    if text.isascii() and text.isprintable():
        return text
    text, second = unicodedata.normalize("NFC", text.replace("\r\n", "\n").replace("\t", " ")), _SECOND.get()
    kept = "\n"
    if has_right_to_left(text):
        text, kept = joined(text), kept + UNSEEN
    return "".join(one if one in kept or _can_set(one, second) else code_point(one) for one in text)


@cache
def _can_set(character: str, second: TTFont | None) -> bool:
    if ord(character) > 0xFFFF or unicodedata.category(character)[0] == "C" or _UNSHAPED.match(character):
        return False
    return ord(character) in load() or _in_second(character, second)


@cache
def _in_second(character: str, second: TTFont | None) -> bool:
    wanted = ord(character) not in load() or is_right_to_left(character)
    return wanted and second is not None and ord(character) in second.face.charToGlyph


def runs(line: str, font: str) -> list[tuple[str, str]]:
    """A line of printable text in pieces, each with the font that sets it."""
    if line.isascii() or (second := _SECOND.get()) is None:
        return [(line, font)]
    pieces = groupby(line, lambda character: _in_second(character, second))
    return [("".join(piece), second.fontName if foreign else font) for foreign, piece in pieces]


class TextCanvas(Canvas):
    """A canvas whose lines of text change font where they have to."""

    _fontname: str
    _fontsize: float

    def drawString(self, x: float, y: float, text: str, *_: Any, **__: Any) -> None:
        line = self.beginText(x, y)
        write_line(line, text, self._fontsize, self._fontname)
        self.drawText(line)

    def drawRightString(self, x: float, y: float, text: str, *_: Any, **__: Any) -> None:
        self.drawString(x - width(text, self._fontsize, self._fontname), y, text)

    def drawCentredString(self, x: float, y: float, text: str, *_: Any, **__: Any) -> None:
        self.drawString(x - width(text, self._fontsize, self._fontname) / 2, y, text)


def write_line(text_object: Any, line: str, size: float, font: str) -> None:
    """Add a line to one of ReportLab's text objects, whose font is `font` before and after."""
    if (pieces := runs(line, font)) == [(line, font)]:
        text_object.textLine(line)
        return
    for piece, own in pieces:
        text_object.setFont(own, size)
        text_object.textOut(piece)
    text_object.setFont(font, size)
    text_object.textLine("")


def width(text: str, size: float, font: str = REGULAR) -> float:
    """The width of the longest line of printable text."""
    return _width(text, size, font, _SECOND.get())


@lru_cache(maxsize=20_000)
def _width(text: str, size: float, font: str, _second: TTFont | None) -> float:
    return max(
        sum(pdfmetrics.stringWidth(piece, own, size) for piece, own in runs(line, font))
        for line in text.split("\n")
    )


def wrap(text: str, room: float, size: float, font: str = REGULAR) -> list[str]:
    """Break printable text into lines that are ready to draw from left to right."""
    return [as_drawn(line, part) for part in text.split("\n") for line in _lines(part, room, size, font)]


def _lines(paragraph: str, room: float, size: float, font: str) -> list[str]:
    """They break at spaces and the joints of a path, or anywhere in a hash."""
    if width(paragraph, size, font) <= room + 1e-6:
        return [paragraph]
    lines, line, used = [], "", 0.0
    for word in re.findall(r"[^ ]+ *", paragraph):
        for piece in _fitting(word, room, size, font):
            if line and used + width(piece.rstrip(" "), size, font) > room + 1e-6:
                lines.append(line.rstrip(" "))
                line, used = "", 0.0
            line, used = line + piece, used + width(piece, size, font)
    return [*lines, line.rstrip(" ")]


def _fitting(word: str, room: float, size: float, font: str) -> list[str]:
    def fits(text: str) -> bool:
        return width(text.rstrip(" "), size, font) <= room + 1e-6

    if fits(word):
        return [word]
    return [part for piece in _PIECES.findall(word) if piece for part in ([piece] if fits(piece) else piece)]


def unbreakable_width(text: str, size: float, font: str = REGULAR) -> float:
    """The least room in which `wrap` breaks no word but at a joint."""
    return max(width(piece.rstrip(" "), size, font) for piece in _PIECES.findall(text))


def shortened(text: str, room: float, size: float, font: str = REGULAR) -> str:
    """One line of printable text, ending in an ellipsis if it had to be cut."""
    text = text.replace("\n", " ")
    fits = width(text, size, font) <= room
    return as_drawn(text if fits else _lines(text, room - size, size, font)[0] + "…", text)
