"""Which labels are vowels, and which vowel each is, from the inventories in textgrid_templates."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import pairwise
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from validation.errors import InputError
from validation.toml_files import read_toml
from voxlib.recordings.choices import ChoiceError
from voxlib.recordings.doubts import Reading, consonants_as_vowels, too_many_unknown
from voxlib.recordings.labels import Label
from voxlib.recordings.templates import data_file, shipped_names

#: The label, and the `ipa`, of a vowel whose identity nobody has given.
UNKNOWN_VOWEL = "vowel"
ALPHABETS = ("ipa", "sampa", "arpabet")
#: These share most labels with the others, so a tier is taken for one only if it has that alphabet's cue.
_CUED = ("disc", "pinyin")
#: Kaldi's marks for the beginning, end and inside of a word, and for a word of one phone.
_POSITION = re.compile(r"(?<=.)_[BEIS]$")
#: Labels at most this many seconds apart touch each other.
_TOUCHING = 0.002
_PAUSE = re.compile(
    r"(sil|sp|spn|nsn|pau|pause|epi)(_[BEIS])?|h#|#|_+|-+|\.+|<.*>|\+.+\+|\[\w{4,}\]|\{\w\w\}", re.IGNORECASE
)

Kind = Literal["vowel", "consonant", "pause", "unknown"]


class _File(BaseModel):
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
    alphabet: _File
    layers: tuple[_File, ...] = ()
    #: Whether labels end in Kaldi's marks of position. In X-SAMPA, `a_I` is otherwise a diphthong.
    positions: bool = False

    def read(self, label: str, *, after: str = "") -> tuple[Kind, str]:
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
        return _POSITION.sub("", label) if self.positions else label

    def fit(self, labels: Iterable[str]) -> tuple[int, int, bool]:
        """How many labels are known, how many are single symbols as listed, and whether any is a vowel."""
        known = [label for label in labels if self.read(label)[0] != "unknown"]
        listed = self._symbols.keys() | self._own.keys()
        exact = sum(self._without_accents(_decomposed(self.bare(label))) in listed for label in known)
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
    def _in_context(self) -> dict[tuple[str, str], tuple[Kind, str]]:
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

    def _spell(self, label: str) -> tuple[Kind, str]:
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


@cache
def _shipped(name: str) -> _File:
    return read_toml(data_file("inventories", name), _File)


@cache
def _alphabet(name: str, positions: bool = False) -> Inventory:
    return Inventory(name, _shipped(name), positions=positions)


def inventory_file(name: str | None) -> Path | None:
    """The laboratory's own file, if `name` is one."""
    if name is None or name.strip().lower() in shipped_names("inventories"):
        return None
    return data_file("inventories", name)


def candidates(name: str | None) -> list[Inventory]:
    """The inventory of that name or file, for each alphabet that it allows, without and with positions."""
    if name is None:
        return [_alphabet(one, positions) for positions in (False, True) for one in (*ALPHABETS, *_CUED)]
    plain = _named(name)
    return [*plain, *(replace(inventory, positions=True) for inventory in plain)]


def _named(name: str) -> list[Inventory]:
    layers = []
    title = base = name.strip().lower()
    if path := inventory_file(name):
        layers.append(read_toml(path, _File))
        title, base = path.name, (layers[0].extends or "").strip().lower()
        if base and base not in shipped_names("inventories"):
            raise InputError(f"{path}: `extends` must be one of {', '.join(shipped_names('inventories'))}.")
        if empty := [label for label, ipa in (layers[0].vowels | layers[0].merge).items() if not ipa.strip()]:
            raise InputError(f"{path}: the vowel {empty[0]} has no IPA. Give it one, or remove it.")
    if base and base not in (*ALPHABETS, *_CUED):
        layers.insert(0, _shipped(base))
    if not layers:
        return [_alphabet(base)]
    stated = [layer.alphabets for layer in layers if layer.alphabets]
    alphabets = stated[-1] if stated else [base] if base else ALPHABETS
    return [Inventory(f"{title} ({alphabet})", _shipped(alphabet), tuple(layers)) for alphabet in alphabets]


def read_tier(
    labels: Sequence[Label], name: str | None = None, *, place: str = ""
) -> tuple[Inventory, dict[Label, tuple[Kind, str]]]:
    """The inventory of a tier, and what each of its labels stands for. The labels are in order of time."""
    touches = [later.start - earlier.end <= _TOUCHING for earlier, later in pairwise(labels)]
    texts = [label.text for label in labels]
    before = ["", *(text if touch else "" for text, touch in zip(texts, touches, strict=False))]
    behind = [*(text if touch else "" for text, touch in zip(texts[1:], touches, strict=True)), ""]
    neighbours = [[text for text in pair if text] for pair in zip(before, behind, strict=True)]
    inventory = choose_inventory(texts, name, place=place, neighbours=neighbours)
    read, context = cache(inventory.read), before if inventory.alphabet.after else [""] * len(labels)
    return inventory, {
        label: read(label.text, after=text) for label, text in zip(labels, context, strict=False)
    }


def choose_inventory(
    labels: Iterable[str],
    name: str | None = None,
    *,
    place: str = "",
    neighbours: Sequence[Sequence[str]] = (),
) -> Inventory:
    """The alphabet that explains one tier's labels. Alphabets are never merged.

    `neighbours` gives, for each label, the labels that touch it.

    Raises:
        ChoiceError: no alphabet explains the labels, or two do and disagree about a vowel.
    """
    labels = list(labels)
    distinct = sorted(set(labels))
    positions = _has_positions(distinct)
    allowed = [inventory for inventory in candidates(name) if inventory.positions == positions]
    if len(allowed) == 1:
        return allowed[0]
    bare = {label: allowed[0].bare(label) for label in distinct}
    counts = Counter(bare[label] for label in labels)
    around = [
        (bare[label], [bare[x] for x in others]) for label, others in zip(labels, neighbours, strict=False)
    ]

    def reading(inventory: Inventory) -> Reading:
        return Reading(counts, {bare[label]: inventory.read(label)[0] for label in distinct}, around)

    cued = [inventory for inventory in allowed if name is None and inventory.name in _CUED]
    best, rivals = _best_fit([inventory for inventory in allowed if inventory not in cued], distinct)
    found = reading(best)
    for inventory in cued:
        if any(re.fullmatch(inventory.alphabet.cue, label) for label in counts):
            lead = _lead(inventory.name, other := reading(inventory), best.name, found)
            if lead > 1:
                best, found, rivals = inventory, other, []
            elif lead >= 0:
                rivals.append(inventory)
    if doubt := (name is None and too_many_unknown(found)) or consonants_as_vowels(found):
        raise _question(place, f"no alphabet explains the labels. The nearest is {best.name}, but {doubt}")
    for rival in rivals:
        for label in distinct:
            if best.read(label)[1] != rival.read(label)[1]:
                fault = f"the labels fit both {best.name} and {rival.name}, which read `{label}` differently"
                raise _question(place, fault)
    return best


def _question(place: str, fault: str) -> ChoiceError:
    return ChoiceError(
        f"{place}: {fault}. Name the alphabet with --inventory, or in a manifest's column `inventory`: one "
        f"of {', '.join(shipped_names('inventories'))}, or a file that describes your own labels."
    )


def _best_fit(inventories: Sequence[Inventory], labels: Sequence[str]) -> tuple[Inventory, list[Inventory]]:
    """The inventory that knows most of the labels, and those that know them as well."""
    fits = [(inventory.fit(labels), inventory) for inventory in inventories]
    top = max(fit for fit, _ in fits)
    best, *rivals = (inventory for fit, inventory in fits if fit == top)
    # In lower case, ARPAbet's vowels are also pairs of IPA's or SAMPA's letters, such as `iy` and `aa`.
    rivals += [one for (known, _, vowel), one in fits if one.alphabet.any_case and known == top[0] and vowel]
    return best, rivals


def _has_positions(labels: Sequence[str]) -> bool:
    """Whether many labels end in a mark of position that is not a tie in X-SAMPA, as in `a_I` and `t_S`."""
    marked = [label for label in labels if _POSITION.search(label)]
    sure = sum(label[-1] in "BE" or _alphabet("sampa").read(label)[0] == "unknown" for label in marked)
    return sure > 0 and (sure >= len(labels) / 5 or not any(label[-1] in "IS" for label in marked))


def _lead(name: str, reading: Reading, usual_name: str, usual: Reading) -> int:
    """How much better DISC or pinyin explains a tier: 0 or 1 leaves a doubt, and 2 or more decides."""
    lead = len(usual.labels("unknown")) - len(reading.labels("unknown"))
    if name == "pinyin":
        return -1 if lead == 0 and usual_name == "arpabet" else lead
    if lead < 0 or all(label.isdecimal() for label in reading.counts):  # Tokens may just be numbered.
        return min(lead, 0)
    # DISC's numbers are English diphthongs, and its English has none of these letters.
    if lead == 0 and "&" not in usual.counts and usual.counts.keys() & set("aeoyAOY"):
        return -1
    # SAMPA's 4 and 5 are consonants, which would stand beside vowels.
    return lead + 2 * any(usual.beside_vowels(label) < 0.5 for label in "45" if label in usual.counts)
