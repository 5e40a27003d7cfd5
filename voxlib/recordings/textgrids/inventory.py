"""The inventories in textgrid_templates, and the choice of the one that explains a tier's labels."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from itertools import pairwise
from pathlib import Path

from validation.errors import InputError
from validation.files.toml_files import read_toml
from voxlib.recordings.choices import ChoiceError
from voxlib.recordings.textgrids.alphabet import (
    POSITION,
    UNKNOWN_VOWEL,
    Inventory,
    InventoryFile,
    LabelKind,
    is_pause,
)
from voxlib.recordings.textgrids.alphabet_checks import TierInAlphabet, consonants_as_vowels, too_many_unknown
from voxlib.recordings.textgrids.labels import Label
from voxlib.recordings.textgrids.templates import data_file, shipped_names

__all__ = ["UNKNOWN_VOWEL", "candidates", "choose_inventory", "inventory_file", "is_pause", "read_tier"]

ALPHABETS = ("ipa", "sampa", "arpabet")
#: These share most labels with the others, so a tier is taken for one only if it has that alphabet's cue.
_CUED = ("disc", "pinyin")
#: Labels at most this many seconds apart touch each other.
_TOUCHING = 0.002


@cache
def _shipped(name: str) -> InventoryFile:
    return read_toml(data_file("inventories", name), InventoryFile)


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
        layers.append(read_toml(path, InventoryFile))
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
) -> tuple[Inventory, dict[Label, tuple[LabelKind, str]]]:
    """The inventory of a tier, and what each of its labels stands for. The labels are in order of time."""
    touches = [later.start - earlier.end <= _TOUCHING for earlier, later in pairwise(labels)]
    texts = [label.text for label in labels]
    before = ["", *(text if touch else "" for text, touch in zip(texts, touches, strict=False))]
    behind = [*(text if touch else "" for text, touch in zip(texts[1:], touches, strict=True)), ""]
    neighbours = [[text for text in pair if text] for pair in zip(before, behind, strict=True)]
    inventory = choose_inventory(texts, name, place=place, neighbours=neighbours)
    context = before if inventory.alphabet.after else [""] * len(labels)
    read = cache(inventory.read)
    meanings = {label: read(label.text, after=text) for label, text in zip(labels, context, strict=False)}
    return inventory, meanings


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
    touching = zip(labels, neighbours, strict=False)
    around = [(bare[label], [bare[other] for other in others]) for label, others in touching]

    def reading(inventory: Inventory) -> TierInAlphabet:
        return TierInAlphabet(counts, {bare[label]: inventory.read(label)[0] for label in distinct}, around)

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
    marked = [label for label in labels if POSITION.search(label)]
    sure = sum(label[-1] in "BE" or _alphabet("sampa").read(label)[0] == "unknown" for label in marked)
    return sure > 0 and (sure >= len(labels) / 5 or not any(label[-1] in "IS" for label in marked))


def _lead(name: str, reading: TierInAlphabet, usual_name: str, usual: TierInAlphabet) -> int:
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
