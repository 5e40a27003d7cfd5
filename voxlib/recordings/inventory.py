"""Which labels are vowels, and which vowel each is, from the inventories in textgrid_templates."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from validation.errors import InputError
from validation.toml_files import read_toml
from voxlib.recordings.choices import ChoiceError
from voxlib.recordings.templates import data_file, shipped_names

#: The label, and the `ipa`, of a vowel whose identity nobody has given.
UNKNOWN_VOWEL = "vowel"
ALPHABETS = ("ipa", "sampa", "arpabet")
_PAUSE = re.compile(
    r"sil|sp|spn|nsn|pau|pause|epi|h#|#|_+|-+|\.+|<.*>|\+.+\+|\[\w{4,}\]|\{\w\w\}", re.IGNORECASE
)

Kind = Literal["vowel", "consonant", "pause", "unknown"]


class _File(BaseModel):
    """An inventory file. docs/recordings.md describes the keys."""

    model_config = ConfigDict(extra="forbid")

    extends: str | None = None
    alphabets: list[Literal["ipa", "sampa", "arpabet"]] = []
    vowels: dict[str, str] = {}
    merge: dict[str, str] = {}
    consonants: list[str] = []
    glides: list[str] = []
    marks: dict[str, str] = {}
    ignore: list[str] = []
    letters_per_label: int = Field(1, ge=1)
    any_case: bool = False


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
    alphabet: _File
    layers: tuple[_File, ...] = ()

    def read(self, label: str) -> tuple[Kind, str]:
        """What a label stands for and, for a vowel, its identity in IPA."""
        if label.lower() == UNKNOWN_VOWEL:
            return "vowel", UNKNOWN_VOWEL
        text = _decomposed(label)
        kind, ipa = self._own.get(text) or self._own.get(self._without_accents(text)) or self._spell(label)
        for layer in self.layers:
            ipa = next((_canonical(to) for one, to in layer.merge.items() if _canonical(one) == ipa), ipa)
        return kind, ipa

    def fit(self, labels: Iterable[str]) -> tuple[int, int, bool]:
        """How many labels are known, how many are single symbols as listed, and whether any is a vowel."""
        known = [_decomposed(label) for label in labels if self.read(label)[0] != "unknown"]
        listed = self._symbols.keys() | self._own.keys()
        exact = sum(self._without_accents(label) in listed for label in known)
        return len(known), exact, any(self.read(label)[0] == "vowel" for label in known)

    @cached_property
    def _own(self) -> dict[str, tuple[Kind, str]]:
        """The layers' labels, which are matched whole and ahead of the alphabet's."""
        own: dict[str, tuple[Kind, str]] = {}
        for layer in self.layers:
            own |= {_decomposed(label): ("consonant", "") for label in layer.consonants}
            own |= {_decomposed(label): ("vowel", _canonical(ipa)) for label, ipa in layer.vowels.items()}
        return own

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

    def _spell(self, label: str) -> tuple[Kind, str]:
        if is_pause(label):
            return "pause", ""
        text = _decomposed(label.upper() if self.alphabet.any_case else label)
        symbols = [self._symbols.get(symbol, ("?", "")) for symbol in self._longest_first.findall(text)]
        classes = "".join(letter for letter, _ in symbols)
        if len(classes) <= self.alphabet.letters_per_label:
            if re.fullmatch("V+G?", classes):
                return "vowel", _canonical("".join(ipa for _, ipa in symbols))
            if re.fullmatch("[CG]+", classes):
                return "consonant", ""
        return "unknown", ""


@cache
def _shipped(name: str) -> _File:
    return read_toml(data_file("inventories", name), _File)


@cache
def _alphabet(name: str) -> Inventory:
    return Inventory(name, _shipped(name))


def inventory_file(name: str | None) -> Path | None:
    """The laboratory's own file, if `name` is one."""
    if name is None or name.strip().lower() in shipped_names("inventories"):
        return None
    return data_file("inventories", name)


def candidates(name: str | None) -> list[Inventory]:
    """The inventory of that name or file, once for each alphabet that it allows."""
    if name is None:
        return [_alphabet(alphabet) for alphabet in ALPHABETS]
    layers = []
    title = base = name.strip().lower()
    if path := inventory_file(name):
        layers.append(read_toml(path, _File))
        title, base = path.name, (layers[0].extends or "").strip().lower()
        if base and base not in shipped_names("inventories"):
            raise InputError(f"{path}: `extends` must be one of {', '.join(shipped_names('inventories'))}.")
        if empty := [label for label, ipa in (layers[0].vowels | layers[0].merge).items() if not ipa.strip()]:
            raise InputError(f"{path}: the vowel {empty[0]} has no IPA. Give it one, or remove it.")
    if base and base not in ALPHABETS:
        layers.insert(0, _shipped(base))
    if not layers:
        return [_alphabet(base)]
    stated = [layer.alphabets for layer in layers if layer.alphabets]
    alphabets = stated[-1] if stated else [base] if base else ALPHABETS
    return [Inventory(f"{title} ({alphabet})", _shipped(alphabet), tuple(layers)) for alphabet in alphabets]


def choose_inventory(labels: Iterable[str], name: str | None = None, *, place: str = "") -> Inventory:
    """The alphabet that knows most of one tier's labels. Alphabets are never merged.

    Raises:
        ChoiceError: two alphabets fit equally well and disagree about a vowel.
    """
    distinct = sorted(set(labels))
    fits = [(inventory.fit(distinct), inventory) for inventory in candidates(name)]
    best, *rivals = (inventory for fit, inventory in fits if fit == max(fit for fit, _ in fits))
    for rival in rivals:
        for label in distinct:
            if best.read(label)[1] != rival.read(label)[1]:
                raise ChoiceError(
                    f"{place}: the labels fit {best.name} and {rival.name} equally, and these read "
                    f"`{label}` differently. Name the alphabet with --inventory, or in a manifest's column "
                    "`inventory`."
                )
    return best
