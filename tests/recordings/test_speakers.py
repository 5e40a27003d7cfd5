"""The ways in which TextGrids say who speaks when. In each, one person has 1 to 3 s and another 5 to 8 s."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from validation.errors import InputError
from voxlib.recordings.choices import ChoiceError
from voxlib.recordings.model import Recording
from voxlib.recordings.textgrids.marks import read_marks
from voxlib.recordings.textgrids.textgrid import read_textgrid, write_tiers
from voxlib.recordings.textgrids.tiers import select, tiers_of

WORDS, OTHER_WORDS = [(1, 1.9, "I"), (2.1, 3, "see")], [(5, 6.5, "who"), (6.5, 8, "is")]
PHONES, OTHER_PHONES = [(1, 1.9, "a"), (2.1, 2.5, "s"), (2.5, 3, "i")], [(5, 6.5, "u"), (6.5, 8, "ɪ")]
SAID, ASKED = [(1, 3, "I see")], [(5, 8, "who is")]
SHARED = {"words": WORDS + OTHER_WORDS, "phones": PHONES + OTHER_PHONES}
ALIGNED = {"A - words": WORDS, "A - phones": PHONES}
TURNS = [(1, 3, "A"), (5, 8, "B")]

TWO_PEOPLE = {
    "one aligned": (ALIGNED | {"Interviewer": ASKED}, "A"),
    "one aligned, the other by name": (ALIGNED | {"Mary": ASKED}, "A"),
    "only the vowels": ({"A - phones": PHONES, "DC Smith": ASKED}, "a"),
    "MFA": (ALIGNED | {"A - utterances": SAID, "B - utterances": ASKED, "B - phones": OTHER_PHONES}, "A"),
    "utterances for the other": (ALIGNED | {"B - utterances": ASKED}, "A"),
    "turns for one": ({"A - turns": SAID, "A - phones": PHONES, "B - phones": OTHER_PHONES}, "A"),
    "FAVE": (
        {
            "Joe  Bloggs - phone": [(0, 1, "sp"), *PHONES, (3, 10, "sp")],
            "Joe  Bloggs - word": [(0, 1, "{NS}"), *WORDS, (3, 10, "sp")],
            "Interviewer - word": [(0, 5, "sp"), *OTHER_WORDS],
        },
        " joe bloggs",
    ),
    "ELAN": ({"tx@A": SAID, "ft@A": SAID, "phones@A": PHONES, "tx@B": ASKED, "ft@B": ASKED}, "A"),
    "ELAN's parent tiers": ({"A": SAID, "words@A": WORDS, "phones@A": PHONES, "B": ASKED}, "A"),
    "WebMAUS": (
        {
            "ORT-MAU": SHARED["words"],
            "KAN-MAU": SHARED["words"],
            "MAU": SHARED["phones"],
            "SPD": [(0, 1, "<p:>"), (1, 3, "S1"), (3, 5, "<p:>"), (5, 8, "S2")],
        },
        "s1",
    ),
    "a tier each": (SHARED | {"John": SAID, "Mary": ASKED}, "JOHN"),
    "with a translation": (SHARED | {"John": SAID, "Mary": ASKED, "English": SAID + ASKED}, "John"),
    "by their parts": (SHARED | {"Suspect ": [(1, 3, "x")], "OFFICER 2": [(5, 5.5, "x")]}, "suspect"),
    "with silences": (SHARED | {"caller": [(1, 3, "sounding"), (3, 9, "silent")], "agent": ASKED}, "caller"),
    "with remarks": (SHARED | {"John": [*SAID, (3, 5, "[door opens]")], "Mary": ASKED}, "John"),
    "names before utterances": (SHARED | {"text": [(1, 3, "A: I see"), (5, 8, "B: who is")]}, "A"),
    "plain tiers for one": ({"words": WORDS, "phones": PHONES, "Interviewer": ASKED}, "unnamed"),
    "plain tiers for both": (SHARED | {"Interviewer": ASKED}, "unnamed"),
    "plain tiers and an owner": ({"words": WORDS, "phones": PHONES, "B - words": OTHER_WORDS}, "unnamed"),
    "plain tiers and turns": ({"words": WORDS, "phones": PHONES, "Speaker 2": ASKED}, "unnamed"),
    "turns and a transcription": (SHARED | {"turns": TURNS, "Suspect": SAID, "Officer": ASKED}, "A"),
    "other names on the turns": (
        {"turns": TURNS, "S1 - phones": PHONES, "S2 - phones": OTHER_PHONES}, "A",
    ),
    "an aligner's name": ({"turns": TURNS, "MFA - phones": SHARED["phones"]}, "A"),
    "talker": (SHARED | {"Talker": TURNS}, "A"),
    "numbered": ({"phones1": PHONES, "phones2": OTHER_PHONES}, "1"),
    "run together": ({"phonesA": PHONES, "phonesB": OTHER_PHONES}, "A"),
    "brackets": ({"Phones (A)": PHONES, "Phones (B)": OTHER_PHONES}, "A"),
    "long dashes": ({"A – phones": PHONES, "B – phones": OTHER_PHONES}, "A"),
    "possessive": ({"John's vowels": PHONES, "Mary’s vowels": OTHER_PHONES}, "John"),
    "namesakes": ({"words": WORDS, "Words": OTHER_WORDS, "phones": SHARED["phones"]}, "speaker 1"),
}  # fmt: skip


@pytest.fixture
def marks(tmp_path):
    def read(tiers, **choices):
        write_tiers(tiers, 10, path := tmp_path / "a.TextGrid")
        return read_marks(Recording("a", tmp_path / "a.wav", path, **choices), 10)

    return read


@pytest.fixture
def selection(tmp_path):
    def read(tiers, tier=None, turn=None):
        write_tiers(tiers, 10, path := tmp_path / "a.TextGrid")
        return select(tiers_of(read_textgrid(path), path), path, tier=tier, turn=turn, inventory=None)

    return read


@pytest.mark.parametrize("case", TWO_PEOPLE)
def test_a_chosen_speaker_has_only_his_own_time(marks, case):
    tiers, name = TWO_PEOPLE[case]
    found = marks(tiers, turn=name)
    assert found.spans.tolist() == [[1, 3]]
    assert [vowel.label for vowel in found.vowels if not vowel.excluded] == ["a", "i"]


@pytest.mark.parametrize("case", TWO_PEOPLE)
def test_two_people_need_a_choice(marks, case):
    with pytest.raises(ChoiceError, match="several speakers"):
        marks(TWO_PEOPLE[case][0])


def test_the_speaker_who_is_not_aligned_can_be_chosen(marks):
    found = marks(ALIGNED | {"Interviewer": [(2.8, 8, "who is")]}, turn="interviewer")
    assert (found.spans.tolist(), found.vowels, found.words, found.warnings) == ([[3, 8]], (), (), ())


@pytest.mark.parametrize(
    ("tiers", "choices"),
    [
        (ALIGNED, {}),
        (ALIGNED, {"turn": "A"}),
        ({"A - phones": PHONES}, {"turn": "A"}),
        ({"A - phones": PHONES}, {"tier": "A - phones"}),
        ({"A - phones": PHONES, "B - phones": []}, {}),
        ({"A - turns": SAID}, {"turn": "A"}),
        ({"Speaker 1": [(1, 2, "I"), (2, 3, "see")]}, {}),
        (SHARED | {"turns": TURNS[:1]}, {}),
        (SHARED | {"turns": [(1, 6, "A")], "Interviewer": [(3, 8, "who is")]}, {}),
        (SHARED | {"John": SAID}, {"turn": "John"}),
        ({"turns": TURNS[:1], "balsiai": [(1, 1.2, "a"), (5, 5.3, "i"), (7, 7.6, "u")]}, {"turn": "A"}),
        ({"A - words": WORDS, "balsiai": [(1, 1.2, "a"), (5, 5.3, "i")]}, {"turn": "A"}),
        ({"Suspect": SAID, "words": WORDS, "phones": PHONES}, {}),
        ({"turns": TURNS[:1], "MFA - phones": SHARED["phones"]}, {}),
        ({"John": PHONES, "Mary": OTHER_PHONES}, {"tier": "John"}),
        ({"turns": TURNS, "balsiai": SHARED["phones"]}, {"tier": "balsiai", "turn": "A"}),
        (ALIGNED | {"sentence": SAID + ASKED, "A - syllables": WORDS, "focus": WORDS[:1]}, {"turn": "A"}),
    ],
)
def test_where_only_one_person_is_shown_the_rest_is_not_his(selection, tiers, choices):
    assert selection(tiers, **choices).turns.tolist() == [[1, 3]]


@pytest.mark.parametrize(
    ("tiers", "tier"),
    [
        (SHARED, None),
        ({"stressed vowels": PHONES}, None),
        ({"stressed vowels": PHONES, "words": SHARED["words"]}, "stressed vowels"),
        ({"A - phones": PHONES}, None),
        ({"caller": [(1, 1.2, "a"), (2, 2.2, "i")]}, None),
        ({"mfa_words": WORDS, "mfa_phones": PHONES}, None),
        ({"ORT-MAU": WORDS, "KAN-MAU": WORDS, "MAU": PHONES, "TRN": SAID}, None),
        (SHARED | {"sentence": SAID + ASKED, "English": SAID + ASKED, "noise": [(8, 10, "a car")]}, None),
        (SHARED | {"VOT": [(1, 1.1, "t")], "closure": [(5, 5.1, "k")]}, None),
        (SHARED | {"voice": [(1, 3, "creaky")]}, None),
        ({"balsiai": PHONES, "skiemenys": WORDS}, "balsiai"),
        ({"words": WORDS, "Words": WORDS, "phones": PHONES}, None),
    ],
)
def test_a_grid_that_tells_no_people_apart_claims_no_turns(selection, tiers, tier):
    chosen = selection(tiers, tier=tier)
    assert chosen.turns is None and chosen.phones.labels[0].text == "a"


def test_what_another_says_unclearly_is_no_ones(marks):
    tiers = ALIGNED | {"B - words": [(2.5, 4, "<unk>"), *OTHER_WORDS]}
    assert marks(tiers, turn="A").spans.tolist() == [[1, 2.5]]


@pytest.mark.parametrize("tier", ["B - words", "S2 - words", "B"])
def test_anothers_word_within_a_turn_is_left_out(marks, tier):
    tiers = {"turns": TURNS, "A - phones": PHONES, tier: [(1.9, 2.1, "mm"), *OTHER_WORDS]}
    assert marks(tiers, turn="A").spans.tolist() == [[1, 1.9], [2.1, 3]]


def test_a_speaker_whose_time_is_all_anothers_too_is_refused(marks):
    with pytest.raises(InputError, match=r"also marked for someone else \(suspect"):
        marks(ALIGNED | {"Suspect": SAID}, turn="A")


def test_turns_that_name_no_one_are_refused(marks):
    with pytest.raises(ChoiceError, match="does not say who"):
        marks({"turns": [(1, 3, "speech"), (5, 8, "speech")]})


def test_the_interviewers_turns_alone_are_not_taken_for_the_speakers(marks):
    with pytest.raises(ChoiceError, match="only the turns of interviewer"):
        marks({"Interviewer": ASKED})


def test_the_tier_include(selection):
    tiers = {"turns": TURNS, "Included": [(1, 2, "x")], "A - include": [(2, 3, "y")], "B - include": ASKED}
    assert [label.text for label in selection(tiers, turn="A").labels("include")] == ["x", "y"]
    with pytest.raises(InputError, match="Rename it `include`"):
        selection({"inclde": SAID})


def test_the_exhibit_with_one_speaker_aligned(shared):
    audio = shared / "exhibits/faults/one_speaker_aligned.wav"
    assert read_marks(Recording("", audio, turn="A")).spans.tolist() == [[0.4, 3.0]]


@given(st.lists(st.tuples(st.floats(0, 11), st.floats(0, 3))))
def test_any_rows_make_a_tier_that_reads_back(tmp_path_factory, rows):
    path = tmp_path_factory.getbasetemp() / "rows.TextGrid"
    write_tiers({"t": [(start, start + length, "x") for start, length in rows]}, 10, path)
    tier = read_textgrid(path).tiers[0]
    for time in np.arange(0.05, 10, 0.1):
        if all(abs(time - edge) > 0.01 for start, length in rows for edge in (start, start + length)):
            marked = any(item.start_time < time < item.end_time for item in tier)
            assert marked == any(start < time < start + length for start, length in rows)
