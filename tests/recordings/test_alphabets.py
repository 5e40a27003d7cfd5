"""An alphabet is accepted only when it explains a tier. In these tiers, `/` is a space between two labels."""

import unicodedata

import pytest

from voxlib.recordings.choices import ChoiceError
from voxlib.recordings.textgrids.inventory import read_tier
from voxlib.recordings.textgrids.labels import Label


def read(text, inventory=None):
    """The alphabet's name and the vowels."""
    labels = [Label(label, at, at + 1) for at, label in enumerate(text.split()) if label != "/"]
    chosen, readings = read_tier(labels, inventory)
    return chosen.name, " ".join(ipa for kind, ipa in readings.values() if kind == "vowel")


@pytest.mark.parametrize(
    ("text", "alphabet", "vowels"),
    [
        ("m 2 d 1 z g 5 d 6 n T 3 d", "disc", "aɪ eɪ əʊ aʊ ɜː"),
        ("_ 4 / k # d / s $ / h 7 / t '1 k", "disc", "ɔɪ ɑː ɔː ɪə eɪ"),
        ("1 / 5 / i / { / V", "disc", "eɪ əʊ iː æ ʌ"),
        ("k ) z @ / m | b @ l / h & t / v W t", "disc", "ɛː ə øː ə a ai"),
        ("l v4 s e4 y ao4 sh iii4 x ing2 h en3", "pinyin", "y ɤ au ʅ iŋ ən"),
        ("zh ong g uo r en sh i x u y i s i", "pinyin", "ʊŋ uo ən ʅ y i ɿ"),
        ("n ǐ h ǎo l ǜ h ěn m áng", "pinyin", "i au y ən aŋ"),
        ("ii i1 d ian3 z iy4 uu uang2 sil", "pinyin", "i iɛn ɿ uaŋ"),
        ("h# sh ix hv eh dcl jh ih q ux ax-h epi el pau", "arpabet", "ɨ ɛ ɪ ʉ ə̥"),
        ("sil HH_B AH0_I L_I OW1_E AY1_S spn_S M_B AY1_E", "arpabet", "ə oʊ aɪ aɪ"),
        ("AH1_I / IY0_I", "arpabet", "ʌ i"),
        ("p_B a_I t_E / S_B {_I t_E / @_S", "sampa", "a æ ə"),
        ("ʃ_B ə_I t_E", "ipa", "ə"),
        ("t_S a_I l d", "sampa", "aɪ"),
        ("b E 4 @` / m I 5 k / k V p / l Q t", "sampa", "ɛ ɚ ɪ ʌ ɒ"),
        ("f a t 6 / k 9 n @ n / h Y p S", "sampa", "a ɐ œ ə ʏ"),
        ("d 2 / l y n / p e", "sampa", "ø y e"),
        ("k M m o / s M k i", "sampa", "ɯ o ɯ i"),
        ("i I E { V Q U u 3", "sampa", "i ɪ ɛ æ ʌ ɒ ʊ u ɜ"),
        ("i y u", "ipa", "i y u"),
        ("h ai t e", "ipa", "ai e"),
        ("m a1 n i3", "ipa", "a i"),
        ("b ao1 t er0", "arpabet", "ɔ ɚ"),
        ("t ɪ̱ k ạː p a typo", "ipa", "ɪ̠ ạː a"),
    ],
)
def test_an_alphabet_that_explains_the_tier_is_taken(text, alphabet, vowels):
    assert read(text) == (alphabet, unicodedata.normalize("NFC", vowels))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("M a M E R V a V i T", "`M`, `V` for vowels.*in capitals"),
        ("M / A / T / E", "`M` for vowels"),
        ("C V C V", "`V` for vowels"),
        ("M A M A", "`M` for vowels.*beside vowels"),
        ("s a V a s / t @ M i s", "`V`, `M` for vowels"),
        ("y a m a / k o y u k i", "`y` for vowels"),
        ("y ə ʃ / k ə y a k", "`y` for vowels"),
        ("k ar t ol l a", "does not know `ar`, `ol`"),
        ("k ą / t ė t ė / r y t a s", "spelling"),
        ("p 1 d / m 2 t", "both sampa and disc"),
        ("1 / 2 / 3 / 4", "both sampa and disc"),
        ("b iy t", "both ipa and arpabet"),
        ("zh e sh i", "both ipa and pinyin"),
        ("l v4 s e4", "both ipa and pinyin"),
    ],
)
def test_any_other_tier_gets_a_question(text, cause):
    with pytest.raises(ChoiceError, match=f"{cause}.*--inventory"):
        read(text)


@pytest.mark.parametrize(
    ("text", "inventory", "vowels"),
    [
        ("M a T V", "sampa", "ɯ a ʌ"),
        ("p 1 d / m 2 t", "disc", "eɪ aɪ"),
        ("p 1 d / m 2 t", "sampa", "ɨ ø"),
        ("zh e sh i", "pinyin", "ɤ ʅ"),
        ("h# ax-h iy bcl", "timit", "ə̥ i"),
        ("IY1_B T_E", "english", "i"),
    ],
)
def test_a_named_alphabet_is_not_doubted(text, inventory, vowels):
    assert read(text, inventory)[1] == vowels


def test_a_laboratory_describes_its_own_phone_set(tmp_path):
    (path := tmp_path / "ours.toml").write_text('consonants = ["M", "V"]\n', encoding="utf-8")
    assert read("M a M E R V a V i T", str(path))[1] == "a ɛ a i"
    path.write_text('extends = "disc"\n[merge]\n"əʊ" = "oʊ"\n', encoding="utf-8")
    assert read("g 5", str(path))[1] == "oʊ"


def test_every_diacritic_leaves_a_vowel_a_vowel():
    marks = [*range(0x2B0, 0x370), *range(0x1D2C, 0x1D6B), *range(0x1D9B, 0x1DFA), *range(0x1AB0, 0x1ABE)]
    for mark in map(chr, marks):
        alphabet, vowels = read(f"t ɛ{mark} k{mark}")
        assert alphabet == "ipa" and vowels[0] == "ɛ" and " " not in vowels, hex(ord(mark))
