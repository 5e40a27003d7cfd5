"""The PDF's typeface and colours, and fitting text to a width. All lengths are in points."""

import re
import unicodedata
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path

from reportlab.lib.colors import HexColor
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont

from validation.report.formats import code_point

REGULAR, BOLD = "DejaVuSans", "DejaVuSans-Bold"
INK, ACCENT, MUTED = HexColor("#1a1a1a"), HexColor("#1b3a5c"), HexColor("#555555")
RULE, TINT = HexColor("#d4d8dd"), HexColor("#eef2f6")

_PIECES = re.compile(r"[^ /\\_-]*[/\\_-]* *")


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


def printable(text: str) -> str:
    """`text` with each character that would be lost, or set in the wrong order, as its code point."""
    if text.isascii() and text.isprintable():
        return text
    return "".join(map(_printable, unicodedata.normalize("NFC", text.replace("\r\n", "\n"))))


@cache
def _printable(character: str) -> str:
    if character in "\n\t":
        return character.replace("\t", " ")
    lost = (
        ord(character) > 0xFFFF or ord(character) not in load() or unicodedata.category(character)[0] == "C"
    )
    return code_point(character) if lost or unicodedata.bidirectional(character) in ("R", "AL") else character


@lru_cache(maxsize=20_000)
def width(text: str, size: float, font: str = REGULAR) -> float:
    """The width of the longest line of printable text."""
    return max(pdfmetrics.stringWidth(line, font, size) for line in text.split("\n"))


def wrap(text: str, room: float, size: float, font: str = REGULAR) -> list[str]:
    """Break printable text into lines: at spaces and the joints of a path, or anywhere in a hash."""
    if width(text, size, font) <= room + 1e-6:
        return text.split("\n")
    lines = []
    for paragraph in text.split("\n"):
        line, used = "", 0.0
        for word in re.findall(r"[^ ]+ *", paragraph):
            for piece in _fitting(word, room, size, font):
                if line and used + width(piece.rstrip(" "), size, font) > room + 1e-6:
                    lines.append(line.rstrip(" "))
                    line, used = "", 0.0
                line, used = line + piece, used + width(piece, size, font)
        lines.append(line.rstrip(" "))
    return lines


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
    if width(text, size, font) <= room:
        return text
    return wrap(text, room - size, size, font)[0] + "…"
