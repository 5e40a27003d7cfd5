import unicodedata

import parselmouth
import pytest
import tgt
from hypothesis import given
from hypothesis import strategies as st
from parselmouth.praat import call

from validation.errors import InputError
from voxlib.recordings.model import Recording
from voxlib.recordings.textgrids.inventory import choose_inventory
from voxlib.recordings.textgrids.marks import read_marks, tally
from voxlib.recordings.textgrids.templates import new_textgrid, shipped_names
from voxlib.recordings.textgrids.textgrid import displayed, read_textgrid, write_textgrid

PHONES = [(1, 1.2, "a"), (2, 2.4, "i"), (3.9, 4.05, "u"), (5, 5.2, "e"), (8, 8.3, "a"), (9.5, 9.6, "o")]
INTERVIEW = {"Turns": [(0, 4, "Suspect"), (4, 7, "officer"), (7, 9, "suspect ")], "phones": PHONES}


def usable(loaded):
    return [(vowel.ipa, vowel.start) for vowel in loaded.speech.vowels if not vowel.excluded]


def identities(labels, inventory=None):
    labels = [displayed(label) for label in labels.split()]
    chosen = choose_inventory(labels, inventory)
    return " ".join(chosen.read(label)[1] or "-" for label in labels)


def test_only_the_chosen_speaker_is_used(marked):
    loaded = marked(INTERVIEW | {"exclude": [(2.3, 3, "door"), (5, 6, "cough")]}, turn="SUSPECT")
    assert loaded.marks.spans.tolist() == [[0, 2.3], [3, 4], [7, 9]]
    assert usable(loaded) == [("a", 1), ("a", 8)]
    assert [(vowel.ipa, vowel.excluded) for vowel in loaded.speech.vowels if vowel.excluded] == [
        ("i", "excluded by the examiner: door"),
        ("u", "overlaps another speaker's turn"),
        ("o", "not within the speaker's turns"),
    ]
    assert [label.text for label in loaded.marks.exclusions] == ["door"]
    first = tally(loaded.marks)[0]
    assert (first.ipa, first.tokens, first.seconds, first.enough) == ("a", 2, 0.5, True)
    assert not tally(loaded.marks)[1].enough


@pytest.mark.parametrize(
    ("one", "other"), [("A - phones", "B - phones"), ("phones@A", "phones@B"), ("a_phone", "b_phone")]
)
@pytest.mark.parametrize("choice", ["turn", "tier"])
def test_speakers_on_tiers_of_their_own(marked, one, other, choice):
    tiers = {one: [(1, 2, "a"), (2.2, 3, "i"), (3, 9, "sil")], other: [(2.8, 4, "u")]}
    loaded = marked(tiers, **{choice: "A" if choice == "turn" else one})
    assert (usable(loaded), loaded.marks.spans.tolist()) == ([("a", 1)], [[1, 2.8]])
    with pytest.raises(InputError, match="several speakers"):
        marked(tiers)


@pytest.mark.parametrize("name", ["Speaker", "speaker turns", "SPEAKER_ID"])
def test_a_tier_of_turns_under_another_name(marked, name):
    loaded = marked({name: INTERVIEW["Turns"], "phones draft": PHONES}, turn="officer")
    assert (usable(loaded), loaded.marks.spans.tolist()) == ([("e", 5)], [[4, 7]])


def test_a_tier_of_utterances_for_each_speaker(marked):
    tiers = {"Speaker 1": [(0, 4, "hello")], "Speaker 2": [(3, 7, "who is it")], "phones": PHONES}
    assert marked(tiers, turn="speaker 2").marks.spans.tolist() == [[4, 7]]
    with pytest.raises(InputError, match="several speakers"):
        marked(tiers)


def test_a_speaker_without_vowels_never_gets_the_others(marked):
    tiers = {"A - turns": [(0, 5, "x")], "B - turns": [(4, 9, "x")], "A - phones": [], "B - phones": PHONES}
    assert marked(tiers, turn="A").speech.vowels == ()
    with pytest.raises(InputError, match="is not a's"):
        marked(tiers, turn="A", tier="B - phones")


@pytest.mark.parametrize(
    ("tiers", "choices", "cause"),
    [
        (INTERVIEW, {}, "several speakers .suspect, officer"),
        (INTERVIEW, {"turn": "witness"}, "no turn is labelled witness"),
        ({"phones": PHONES}, {"turn": "suspect"}, "no turns"),
        ({"phones": PHONES}, {"tier": "segs"}, "no tier is called segs"),
        ({"phones": PHONES, "exlude": [(1, 2, "x")]}, {}, "Rename it `exclude`"),
        ({"phones": PHONES, "exclude": [(1, "x")]}, {}, "point tier"),
        ({"Mary": PHONES, "John": PHONES}, {}, "several tiers"),
        ({"phones": PHONES, "notes": [(6, 7, "exclude")]}, {}, "over no vowel"),
        ({"phones": PHONES}, {"inventory": "klingon"}, "arpabet, .*english, ipa"),
    ],
)
def test_what_is_unclear_is_refused(marked, tiers, choices, cause):
    with pytest.raises(InputError, match=cause):
        marked(tiers, **choices)


def test_a_stretch_limits_spans_and_vowels(marked):
    loaded = marked({"balsiai": PHONES}, start=2.1, end=8.5)
    assert loaded.marks.spans.tolist() == [[2.1, 8.5]] and loaded.speech.offset == 2.1
    assert [start for _, start in usable(loaded)] == [3.9, 5, 8]
    assert "cut by" in loaded.speech.vowels[0].excluded


@pytest.mark.parametrize(
    ("note", "ceiling", "excluded"),
    [
        ("ceiling=5200", 5200, ""),
        ("Ceiling: 5200 Hz", 5200, ""),
        ("creaky; ceiling = 4800", 4800, ""),
        ("exclude", None, "excluded by the examiner"),
        ("Exclude: creak, then a click", None, "excluded by the examiner: creak, then a click"),
        ("ceiling=5000, exclude", 5000, "excluded by the examiner"),
        ("ceiling fan audible", None, ""),
        ("# do not exclude", None, ""),
    ],
)
@pytest.mark.parametrize("place", [(2, 2.4), (2.05, 2.1), (2.3,)])
def test_a_note_overrides_the_vowel_under_it(marked, note, ceiling, excluded, place):
    marks = marked({"phones": PHONES, "notes": [(*place, note)]}).marks
    plain = (None, "")
    assert [(v.ceiling, v.excluded) for v in marks.vowels] == [plain, (ceiling, excluded), *[plain] * 4]
    assert len(marks.overrides) == bool(ceiling or excluded) == 1 - len(marks.notes)


@pytest.mark.parametrize(
    "note",
    [
        "celing=5200",
        "ceiling=52OO",
        "ceiling=520",
        "ceiling=5,200",
        "ceiling",
        "exlude",
        "do not exclude",
        "exclude?",
    ],
)
def test_a_mistyped_override_is_an_error(marked, note):
    with pytest.raises(InputError, match=r"at 2\.000 s"):
        marked({"phones": PHONES, "notes": [(2, 2.4, note)]})


def test_drafts_words_and_unknown_labels(marked):
    phones = [(1, 2, "vowel"), (2, 3, "sil"), (3, 4, "t"), (4, 5, "§"), (5, 6, "§")]
    marks = marked(
        {"phones": phones, "words": [(1, 2, "<unk>"), (3, 6, "two")], "draft": [(0, 10, "a program")]}
    ).marks
    assert (marks.machine_made, marks.made_by, marks.unknown) == (True, "a program", {"§": 2})
    assert [vowel.ipa for vowel in marks.vowels] == ["vowel"]
    assert [label.text for label in marks.words + marks.phones] == ["two", "vowel", "t", "§", "§"]


@pytest.mark.parametrize("template", shipped_names("layouts"))
def test_an_empty_template_opens_in_praat_and_gives_no_vowels(tmp_path, template):
    write_textgrid(new_textgrid(2.5, template), path := tmp_path / "a.TextGrid")
    assert call(parselmouth.read(str(path)), "Get number of tiers") == len(read_textgrid(path).tiers) > 2
    marks = read_marks(Recording("a", tmp_path / "a.wav"), 2.5)
    assert (marks.vowels, marks.spans.tolist(), marks.machine_made) == ((), [[0, 2.5]], False)


@pytest.mark.parametrize(
    "labels",
    [
        "ɑ æ ʌ ə ɔ aɪ ɝ ɚ i oʊ -",
        "ˈɑ ǽ ʌ˥ ǝ ɔ̀ a͡ɪ ɜ˞ ə˞ /i/ oʊ̯ t͡ʃ",
        r"\as \ae \vt \sw \ct a\ic \er\hr \sr i o\hs \sh",
        "A { V @ O aI 3` @` i oU tS",
        "AA1 AE2 AH1 AH0 AO1 AY1 ER1 ER0 IY0 OW2 V",
        "aa ae ah ax ao ay er axr iy ow y",
    ],
)
def test_one_vowel_has_one_identity_in_every_alphabet(labels):
    assert identities(labels.replace(" -", " ʃ")) == "ɑ æ ʌ ə ɔ aɪ ɝ ɚ i oʊ -"


@pytest.mark.parametrize(
    ("labels", "inventory", "right"),
    [
        ("h V d", None, "- ʌ -"),
        ("V Y UW", None, "- - u"),
        ("AA", None, "ɑ"),
        ("ai ae", None, "ai ae"),
        ("a aː a: aa ã", None, "a aː aː aː ã"),
        ("V Y", "arpabet", "- -"),
        ("iː uː ɜː əʊ aj FLEECE", "english", "i u ɝ oʊ aɪ i"),
        ("i: u: 3: @U", "english", "i u ɝ oʊ"),
        ("IY UW ER OW", "English", "i u ɝ oʊ"),
        ("y į iː ì ã ą̃ ė ū uo ie š ɪ", "lithuanian", "iː iː iː ɪ ɐ aː eː uː uɔ iɛ - ɪ"),
    ],
)
def test_inventories(labels, inventory, right):
    assert identities(labels, inventory) == right


def test_alphabets_that_fit_equally_and_disagree_are_refused():
    with pytest.raises(InputError, match="--inventory"):
        identities("ə E")


def test_a_laboratory_extends_an_inventory(tmp_path):
    path = tmp_path / "ours.toml"
    path.write_text('extends = "english"\n[vowels]\nBATH = "ɑ"\n[merge]\n"ɐ" = "ʌ"\n', encoding="utf-8")
    assert identities("BATH ɐ iː", str(path)) == "ɑ ʌ i"
    path.write_text('[vowel]\nBATH = "ɑ"\n', encoding="utf-8")
    with pytest.raises(InputError, match="vowels"):
        identities("BATH", str(path))


@pytest.mark.parametrize("folder", ["ipa", "vowels"])
def test_phoneticians_grids_yield_every_vowel(shared, folder):
    paths = sorted((shared / folder).glob("*.TextGrid"))
    assert paths
    for path in paths:
        labels = [item.text for item in parselmouth.read(str(path)).to_tgt().get_tier_by_name("phones")]
        marks = read_marks(Recording("", path, path))
        assert [vowel.label for vowel in marks.vowels] == [x for x in labels if x[0] in "aeiouæɑɒɔəɛɝɪʊʌ"]
        assert marks.vowels and not marks.unknown


@given(st.lists(st.text('aɔ̃"=![]<>1.- \n', min_size=1).filter(str.strip), min_size=1, max_size=5))
def test_labels_survive_praats_three_formats(tmp_path_factory, labels):
    path = tmp_path_factory.getbasetemp() / "labels.TextGrid"
    grid = new_textgrid(5)
    grid.tiers[0].add_intervals([tgt.Interval(at, at + 1, label) for at, label in enumerate(labels)])
    write_textgrid(grid, path)
    praat = parselmouth.read(str(path))
    for form in ("text", "short text", "chronological text"):
        call(praat, f"Save as {form} file", str(path))
        right = [unicodedata.normalize("NFC", label.strip()) for label in labels]
        assert [item.text for item in read_textgrid(path).tiers[0]] == right
