"""Text that runs from right to left, such as Arabic and Hebrew."""

import re
import unicodedata
from functools import cache
from typing import Any

#: Marks that steer the joining and the order of letters, and are not seen.
UNSEEN = "\u200c\u200d\u200e\u200f"


def is_right_to_left(character: str) -> bool:
    return unicodedata.bidirectional(character) in ("R", "AL")


def has_right_to_left(text: str) -> bool:
    return not text.isascii() and any(map(is_right_to_left, text))


def reads_leftwards(paragraph: str) -> bool:
    """Whether most of its letters run from right to left, so that the paragraph starts on the right."""
    return not paragraph.isascii() and (
        2 * sum(map(is_right_to_left, paragraph)) > sum(map(str.isalpha, paragraph))
    )


def stretches(paragraph: str) -> list[tuple[str, bool]]:
    """The paragraph in pieces, each with whether it runs from right to left.

    A digit goes with the letter before it. Spaces and signs go with the letters on both sides of them, or
    else with the paragraph.
    """
    if not has_right_to_left(paragraph):
        return [(paragraph, False)]
    kinds, letter, leftwards = [], ".", reads_leftwards(paragraph)
    for one in paragraph:
        letter = "R" if is_right_to_left(one) else "L" if one.isalpha() else letter
        kinds.append(letter if one.isalnum() or is_right_to_left(one) else ".")
    pattern = r"(L(?:\.*L)*)|[R.]+" if leftwards else r"(R(?:\.*R)*)|[L.]+"
    found = re.finditer(pattern, "".join(kinds))
    return [(paragraph[one.start() : one.end()], bool(one[1]) != leftwards) for one in found]


def joined(text: str) -> str:
    """`text` with each Arabic letter in the form that its neighbours call for."""
    return str(_reshaper().reshape(text))


@cache
def _reshaper() -> Any:
    from arabic_reshaper import ArabicReshaper

    # Many fonts lack the one ligature of a whole word that is on by default.
    return ArabicReshaper({"delete_harakat": False, "ARABIC LIGATURE ALLAH": False})


def as_drawn(line: str, paragraph: str) -> str:
    """One line of a paragraph, with its characters in their order from left to right on the page."""
    if not has_right_to_left(paragraph):
        return line
    from bidi import get_display

    return str(get_display(line, base_dir="R" if reads_leftwards(paragraph) else "L"))
