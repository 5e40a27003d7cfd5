"""What one label stands for in one alphabet: a vowel with its IPA, a consonant or a pause."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

#: The label, and the `ipa`, of a vowel whose identity nobody has given.
UNKNOWN_VOWEL = "vowel"
#: Kaldi's marks for the beginning, end and inside of a word, and for a word of one phone.
POSITION = re.compile(r"(?<=.)_[BEIS]$")
_PAUSE = re.compile(
    r"(sil|sp|spn|nsn|pau|pause|epi)(_[BEIS])?|h#|#|_+|-+|\.+|<.*>|\+.+\+|\[\w{4,}\]|\{\w\w\}", re.IGNORECASE
)

LabelKind = Literal["vowel", "consonant", "pause", "unknown"]


class InventoryFile(BaseModel):
    """An inventory file. docs/recordings.md describes the keys."""

    model_config = ConfigDict(extra="forbid")

    extends: str | None = None
    alphabets: list[Literal["ipa", "sampa", "arpabet", "disc", "pinyin"]] = []
    vowels: dict[str, str] = {}
    merge: dict[str, str] = {}
    consonants: list[str] = []
    glides: list[str] = []
    marks: dict[str, str] = {}
    ignore: list[str] = []
    letters_per_label: int = Field(1, ge=1)
    any_case: bool = False
    any_mark: bool = False
    #: A regular expression for the labels that suggest this alphabet.
    cue: str = ""
    #: For consonants, with spaces between them, the vowels that are another vowel straight after one.
    after: dict[str, dict[str, str]] = {}


def is_pause(label: str) -> bool:
    """Whether a label is one of the aligners' marks for silence or noise."""
    return bool(_PAUSE.fullmatch(label))


def _decomposed(text: str) -> str:
    return unicodedata.normalize("NFD", text)


def _canonical(ipa: str) -> str:
    """One spelling for each vowel: a doubled letter is long, and rhotic schwas are single letters."""
    ipa = re.sub(r"([^ːˑ])\1", r"\1ː", unicodedata.normalize("NFC", ipa))
    return ipa.replace("ɜː˞", "ɝː").replace("ə˞", "ɚ").replace("ɜ˞", "ɝ")


@dataclass(frozen=True)
class Inventory:
    """One alphabet, with the inventories of a language or a laboratory laid over it in order."""

    name: str
    alphabet: InventoryFile
    layers: tuple[InventoryFile, ...] = ()
    #: Whether labels end in Kaldi's marks of position. In X-SAMPA, `a_I` is otherwise a diphthong.
    positions: bool = False

    def read(self, label: str, *, after: str = "") -> tuple[LabelKind, str]:
        """What a label stands for and, for a vowel, its identity in IPA. `after` is the label before it."""
        label = self.bare(label)
        if label.lower() == UNKNOWN_VOWEL:
            return "vowel", UNKNOWN_VOWEL
        text = _decomposed(label)
        plain = self._without_accents(text)
        kind, ipa = (
            self._own.get(text)
            or self._own.get(plain)
            or self._in_context.get((self.bare(after), plain))
            or self._spell(label)
        )
        for layer in self.layers:
            ipa = next((_canonical(to) for one, to in layer.merge.items() if _canonical(one) == ipa), ipa)
        return kind, ipa

    def bare(self, label: str) -> str:
        return POSITION.sub("", label) if self.positions else label

    def fit(self, labels: Iterable[str]) -> tuple[int, int, bool]:
        """How many labels are known, how many are single symbols as listed, and whether any is a vowel."""
        known = [label for label in labels if self.read(label)[0] != "unknown"]
        listed = self._symbols.keys() | self._own.keys()
        exact = sum(self._without_accents(_decomposed(self.bare(label))) in listed for label in known)
        return len(known), exact, any(self.read(label)[0] == "vowel" for label in known)

    @cached_property
    def _own(self) -> dict[str, tuple[LabelKind, str]]:
        """The layers' labels, which are matched whole and ahead of the alphabet's."""
        own: dict[str, tuple[LabelKind, str]] = {}
        for layer in self.layers:
            own |= {_decomposed(label): ("consonant", "") for label in layer.consonants}
            own |= {_decomposed(label): ("vowel", _canonical(ipa)) for label, ipa in layer.vowels.items()}
        return own

    @cached_property
    def _in_context(self) -> dict[tuple[str, str], tuple[LabelKind, str]]:
        return {
            (consonant, label): ("vowel", ipa)
            for consonants, vowels in self.alphabet.after.items()
            for consonant in consonants.split()
            for label, ipa in vowels.items()
        }

    @cached_property
    def _ignored(self) -> set[str]:
        return {_decomposed(mark) for file in (self.alphabet, *self.layers) for mark in file.ignore}

    @cached_property
    def _symbols(self) -> dict[str, tuple[str, str]]:
        """Each symbol's class (Vowel, Consonant, Glide or mark, as one letter) and its IPA."""
        symbols = dict.fromkeys(self.alphabet.consonants, ("C", ""))
        symbols |= {symbol: ("G", symbol) for symbol in self.alphabet.glides}
        symbols |= {symbol: ("V", ipa) for symbol, ipa in self.alphabet.vowels.items()}
        for file in (self.alphabet, *self.layers):
            symbols |= {symbol: ("", ipa) for symbol, ipa in file.marks.items()}
        symbols |= dict.fromkeys(self._ignored, ("", ""))
        return {_decomposed(symbol): meaning for symbol, meaning in symbols.items()}

    @cached_property
    def _longest_first(self) -> re.Pattern[str]:
        ordered = sorted(self._symbols, key=len, reverse=True)
        return re.compile("|".join([*map(re.escape, ordered), "."]), re.DOTALL)

    def _without_accents(self, text: str) -> str:
        return "".join(character for character in text if character not in self._ignored)

    def _meaning(self, symbol: str) -> tuple[str, str]:
        if symbol in self._symbols:
            return self._symbols[symbol]
        is_mark = not symbol.isascii() and unicodedata.category(symbol) in ("Mn", "Lm", "Sk")
        return ("", symbol) if is_mark and self.alphabet.any_mark else ("?", "")

    def _spell(self, label: str) -> tuple[LabelKind, str]:
        text = _decomposed(label.upper() if self.alphabet.any_case else label)
        if is_pause(label) and not self._symbols.get(text, ("", ""))[0]:  # In DISC, # is a vowel.
            return "pause", ""
        if self.alphabet.letters_per_label == 1 and text not in self._symbols:
            text = self._without_accents(text)  # In pinyin, an accent may lie within a final.
        symbols = [self._meaning(symbol) for symbol in self._longest_first.findall(text)]
        classes = "".join(letter for letter, _ in symbols)
        if len(classes) <= self.alphabet.letters_per_label:
            if re.fullmatch("V+G?", classes):
                return "vowel", _canonical("".join(ipa for _, ipa in symbols))
            if re.fullmatch("[CG]+", classes):
                return "consonant", ""
        return "unknown", ""
