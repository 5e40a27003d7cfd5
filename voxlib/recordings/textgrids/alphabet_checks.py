"""Reasons to doubt that a tier is in the alphabet that knows most of its labels.

Almost any set of Latin letters is also valid SAMPA, so knowing the labels is not enough.
"""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

#: Vowels in SAMPA or IPA that most other phone sets use for consonants.
_ALSO_CONSONANTS = ("M", "V", "Y", "Q", "y")
#: Letters of Lithuanian and other spellings. As IPA they would be read as letters with marks.
_SPELLING = frozenset("ąęėįųčšž")
_IPA_LETTER = re.compile("[ɐ-ʯ]")
#: A longer label is a word or a remark.
_LONGEST_PHONE = 5


@dataclass(frozen=True)
class TierInAlphabet:
    """A tier as one alphabet reads it."""

    #: How often each label occurs, and whether it is a vowel, a consonant, a pause or unknown.
    counts: Mapping[str, int]
    kinds: Mapping[str, str]
    #: For each label on the tier, in order, the labels that touch it.
    neighbours: Sequence[tuple[str, Sequence[str]]]

    def labels(self, kind: str) -> list[str]:
        return [label for label in self.counts if self.kinds[label] == kind]

    def share(self, labels: Sequence[str]) -> float:
        """The share of these labels among the tier's phones."""
        phones = sum(count for label, count in self.counts.items() if self.kinds[label] != "pause")
        return sum(self.counts[label] for label in labels) / max(1, phones)

    def beside_vowels(self, label: str) -> float:
        """The share of a label's tokens that touch a vowel. It is high for consonants and low for vowels."""
        return self._beside_vowels[label] / self.counts[label]

    @cached_property
    def _beside_vowels(self) -> Counter[str]:
        return Counter(
            label
            for label, others in self.neighbours
            if any(self.kinds[other] == "vowel" and other != label for other in others)
        )


def too_many_unknown(reading: TierInAlphabet) -> str:
    """One stray label is a slip. Several show another phone set, whose letters may mean anything."""
    vowels = reading.labels("vowel")
    if _IPA_LETTER.search("".join(reading.counts)):
        return ""
    if len(spelt := [label for label in reading.counts if label in _SPELLING]) > 1:
        return f"{_listed(spelt)} look like the spelling of a language"
    if vowels and not any(label.isalnum() for label in vowels):
        return ""
    unknown = [label for label in reading.labels("unknown") if len(label) <= _LONGEST_PHONE]
    risky = any(label in _ALSO_CONSONANTS or label.isdecimal() for label in vowels)
    if len(unknown) > 1 and reading.share(unknown) > (0.02 if risky else 0.1):
        return f"it does not know {_listed(unknown)}"
    return ""


def consonants_as_vowels(reading: TierInAlphabet) -> str:
    """Whether labels such as `M`, `V` and `y` are used as consonants here."""
    vowels, consonants = reading.labels("vowel"), reading.labels("consonant")
    suspects = [label for label in vowels if label in _ALSO_CONSONANTS]
    capitals = [label for label in suspects if label.isupper()]
    if capitals and consonants and all(label.isupper() for label in consonants):
        return f"it takes {_listed(capitals)} for vowels, though the tier writes its consonants in capitals"
    # Vowels may well touch each other on a tier that has little else.
    plain = all(label in suspects or label.lower() in "aeiou" for label in vowels)
    if reading.share(consonants) < 0.2 and not (plain and reading.share(capitals) > 1 / 3):
        return ""
    if found := [label for label in suspects if reading.beside_vowels(label) > 2 / 3]:
        return f"it takes {_listed(found)} for vowels, though they stand beside vowels as consonants do"
    return ""


def _listed(labels: Sequence[str]) -> str:
    return ", ".join(f"`{label}`" for label in labels[:8]) + " and others" * (len(labels) > 8)
