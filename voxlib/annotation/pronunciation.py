"""How English words are said: from PocketSphinx's dictionary, or else as Praat's synthesiser says them."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

import parselmouth
from parselmouth.praat import call

from voxlib.annotation.sphinx_files import english

#: The synthesiser's IPA in the dictionary's ARPAbet. Where one symbol begins another, the longer is first.
_ARPABET = {
    "aɪ": "AY", "aʊ": "AW", "eɪ": "EY", "oʊ": "OW", "ɔɪ": "OY", "tʃ": "CH", "dʒ": "JH", "n̩": "AH N",
    "i": "IY", "ɪ": "IH", "ᵻ": "IH", "e": "EH", "ɛ": "EH", "æ": "AE", "a": "AE", "ɐ": "AH", "ə": "AH",
    "ʌ": "AH", "ɚ": "ER", "ɜ": "ER", "ɑ": "AA", "ɒ": "AA", "ɔ": "AO", "o": "AO", "ʊ": "UH", "u": "UW",
    "p": "P", "b": "B", "t": "T", "ɾ": "T", "ʔ": "T", "d": "D", "k": "K", "x": "K", "ɡ": "G", "f": "F",
    "v": "V", "θ": "TH", "ð": "DH", "s": "S", "z": "Z", "ʃ": "SH", "ʒ": "ZH", "h": "HH", "m": "M", "n": "N",
    "ŋ": "NG", "l": "L", "ɬ": "L", "ɹ": "R", "r": "R", "w": "W", "j": "Y",
}  # fmt: skip
PHONES = tuple(sorted(set(" ".join(_ARPABET.values()).split())))
_CURRENCIES = {"£": "pounds", "$": "dollars", "€": "euros"}
#: No word has more letters than this, so a longer run is not put to the synthesiser.
_LONGEST = 40


@dataclass(frozen=True)
class Pronunciation:
    #: Each way of saying the word, as ARPAbet phones with spaces between. Empty if none is known.
    variants: tuple[str, ...]
    #: Whether it comes from spelling rules.
    guessed: bool = False


def spelling(word: str) -> str:
    """The word as the dictionary would spell it: in lower case and without accents."""
    letters = unicodedata.normalize("NFKD", word.casefold().replace("’", "'").replace("ʼ", "'"))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def pronounce(word: str) -> Pronunciation:
    """The ways of saying a word, a number, a time or a sum of money."""
    spelt = spelling(word)
    if known := _dictionary().get(spelt):
        return Pronunciation(tuple(known))
    if len(spelt) > _LONGEST or not re.search("[a-z0-9&%+@=]", spelt):
        return Pronunciation(())
    readings = list(_readings(spelt))
    if word.isupper() and spelt.isalpha() and len(spelt) <= 5:
        readings.append(" ".join(f"{letter}." for letter in spelt))
    variants = [" ".join(filter(None, map(_say, reading.split()))) for reading in readings]
    return Pronunciation(tuple(dict.fromkeys(filter(None, variants))), guessed=True)


def _readings(spelt: str) -> Iterable[str]:
    """Texts for the ways in which people read a word out. Only figures have more than one."""
    if money := re.fullmatch(r"([£$€])([\d,]+)(?:\.(\d\d))?", spelt):
        unit, whole, part = _CURRENCIES[money[1]], money[2], (money[3] or "").lstrip("0")
        yield from (f"{whole} {name} {part}" for name in (unit, unit[:-1], ""))
    elif time := re.fullmatch(r"(\d\d?)[:.](\d\d)(am|pm)?", spelt):
        half = {"am": "a. m.", "pm": "p. m.", None: ""}[time[3]]
        minutes = ["", "o'clock"] if time[2] == "00" else [re.sub("^0", "oh ", time[2])]
        yield from (f"{time[1]} {said} {half}" for said in minutes)
        yield spelt
    elif spelt.isdecimal():
        yield from (spelt, " ".join(spelt), " ".join(spelt).replace("0", "oh"))
        if len(spelt) in (3, 4) and not spelt.endswith("00"):
            hundreds, rest = spelt[:-2], spelt[-2:]
            yield f"{hundreds} {re.sub('^0', 'oh ', rest)}"
            yield f"{hundreds} hundred and {int(rest)}"
    else:
        yield spelt


@cache
def _say(text: str) -> str:
    if known := _dictionary().get(text):
        return known[0]
    # The synthesiser is given English letters alone: other scripts make it switch language.
    if not text.isascii():
        text = re.sub(r"[^ -~]", "", text.translate(str.maketrans({"ø": "o", "æ": "ae", "ł": "l"})))
    try:
        synthesiser = call("Create SpeechSynthesizer", "English (America)", "default")
        call(synthesiser, "Speech output settings", 22050, 0.0, 1.0, 1.0, 175, "IPA")
        grid, _ = call(synthesiser, "To Sound", text, True)
    except parselmouth.PraatError:
        return ""
    symbols = " ".join(mark.text for mark in grid.to_tgt().get_tier_by_name("phoneme"))
    return " ".join(_ARPABET[symbol] for symbol in re.findall("|".join(_ARPABET), symbols))


@cache
def _dictionary() -> dict[str, list[str]]:
    entries: dict[str, list[str]] = {}
    text = english("cmudict-en-us.dict").read_text(encoding="utf-8")
    for line in text.splitlines():
        word, phones = line.split(" ", 1)
        entries.setdefault(word.partition("(")[0], []).append(phones)
    return entries
