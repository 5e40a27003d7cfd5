from itertools import groupby

import pytest
from hypothesis import given
from hypothesis import strategies as st

from validation.errors import InputError
from voxlib.annotation.pronunciation import PHONES, pronounce
from voxlib.annotation.transcript import MOST_WORDS, read_transcript, split_speakers, timed_text


def split_words(text):
    return tuple(word for _, word in split_speakers(text))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("“Well—I DON’T know…” she said.", "Well I DON’T know she said"),
        ("twenty-one,then 'quoted' (aside) [laughs] <unk>", "twenty one then quoted aside"),
        ("At 10:30pm, £1,250.50 or 3.5%; 1,2,3.", "At 10:30pm £1,250.50 or 3.5% 1 2 3"),
        ("of\u00adﬁce\u00a0cafe\u0301 R&D don´t", "office café R & D don't"),
        (
            "1\n00:00:01,000 --> 00:00:02,000\nroom\n12\n\n2\n00:00:03,000 --> 00:00:04,000\nyes",
            "room 12 yes",
        ),
        ("# a remark\n0:01:02 hello\n#1 fan", "hello 1 fan"),
    ],
)
def test_words_as_people_type_them(text, words):
    assert split_words(text) == tuple(words.split())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_encodings_and_line_endings(tmp_path, encoding, newline):
    path = tmp_path / "a.txt"
    path.write_bytes(f"# note{newline}I don’t go to the café,{newline}it costs £5.".encode(encoding))
    assert " ".join(read_transcript(path).words) == "I don’t go to the café it costs £5"


@given(st.lists(st.tuples(st.floats(0, 36000), st.from_regex(r"[a-z0-9]{1,8}", fullmatch=True))))
def test_timed_lines_give_back_their_words(lines):
    text = timed_text([(start, start + 1, word) for start, word in lines], "a test")
    assert split_words(text) == tuple(word for _, word in lines)


def test_times_are_hours_minutes_and_seconds():
    assert timed_text([(59.999, 3725.5, "yes")], "a test").endswith("[0:01:00.00 - 1:02:05.50] yes\n")


@pytest.mark.parametrize(
    ("text", "fault"),
    [(" ...\n", "no words"), ("{\\rtf1 hello}", "not plain text"), ("a " * (MOST_WORDS + 1), "limit")],
    ids=["empty", "rtf", "long"],
)
def test_refusals(tmp_path, text, fault):
    (tmp_path / "a.txt").write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=fault):
        read_transcript(tmp_path / "a.txt")


@pytest.mark.parametrize(
    ("word", "reading"),
    [
        ("1984", "nineteen eighty four"),
        ("105", "one oh five"),
        ("21", "twenty one"),
        ("3rd", "third"),
        ("£5.50", "five pounds fifty"),
        ("9:00", "nine o'clock"),
        ("CAFÉ", "cafe"),
        ("don’t", "don't"),
    ],
)
def test_a_word_can_be_said_as_it_is_read_out(word, reading):
    assert " ".join(pronounce(part).variants[0] for part in reading.split()) in pronounce(word).variants


def test_words_outside_the_dictionary():
    assert pronounce("blicket").variants == ("B L IH K IH T",)
    assert pronounce("blicket").guessed and not pronounce("ticket").guessed
    assert pronounce("привет").variants == ()


@given(st.text("abzABZ0179£$%:.,'éøя中٣", min_size=1, max_size=12))
def test_any_pronunciation_is_in_the_aligners_phones(word):
    assert all(variant and set(variant.split()) <= set(PHONES) for variant in pronounce(word).variants)


def parts(text):
    """The transcript as `speaker=words|speaker=words`."""
    runs = groupby(split_speakers(text), key=lambda pair: pair[0])
    return "|".join(f"{name}={' '.join(word for _, word in run)}" for name, run in runs)


@pytest.mark.parametrize(
    "form",
    [
        "{}: {}",
        "{}:{}",
        "  {} :\t{}",
        "{}：{}",
        "{}:\n{}\n",
        "{}\n{}",
        "{}\t{}",
        "{}    {}",
        "{} - {}",
        "[{}] {}",
        "[{}]: {}",
        "[{}]\n{}",
        "({}) {}",
        "**{}:** {}",
        ">> {}: {}",
        "<v {}>{}",
        "12. {}: {}",
        "7\t{}\t{}",
        "00:12 {}: {}",
        "0:01:02.5\t{}\t{}",
        "[00:00:12] {}: {}",
        "[0:00:00.22 - 0:00:14.35] {}: {}",
        "(10:30 pm) {}: {}",
        "{} (00:12): {}",
        "{} [00:00:12]: {}",
        "{}  0:03\n{}",
        "{} (quietly): {}",
        "{}: (laughs) {} [inaudible]",
        "3\n00:00:01,000 --> 00:00:02,000\n{}: {}\n",
    ],
)
@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("CALLER", "OFFICER"),
        ("Q", "A"),
        ("Speaker 1", "Speaker 2"),
        ("DC Smith", "Mr. O'Neill"),
        ("Žana", "Jo"),
    ],
)
def test_names_as_people_type_them(form, one, other):
    said = [(one, "Who is it?"), (other, "It's me,\nyour son."), (one, "Go home."), (other, "No")]
    text = "\n".join(form.format(*turn) for turn in said)
    assert parts(text) == f"{one}=Who is it|{other}=It's me your son|{one}=Go home|{other}=No"


@pytest.mark.parametrize(
    ("text", "right"),
    [
        (
            "CALLER: yes\nofficer: no\nCaller: why\nD.C. Li: go\nDC LI: on",
            "CALLER=yes|officer=no|CALLER=why|D.C. Li=go on",
        ),
        ("UM: a\nMr Page: b\nHe Wei: c\nWill: d", "UM=a|Mr Page=b|He Wei=c|Will=d"),
        ("Q1: why\nA1: no\nQ2: how\nA2: so", "Q=why|A=no|Q=how|A=so"),
        ("Q) why\nA) no", "Q=why|A=no"),
        ("CALLER: yes\nOFFICER - no\nCALLER; why", "CALLER=yes|OFFICER=no|CALLER=why"),
        ("Q (Mr Li) [0:12]: [talks over\nhim] why\nA: (phone buzzes) (I went)", "Q=why|A=I went"),
        ("Q: why\nOfficer Li said: go\nA: no", "Q=why Officer Li said go|A=no"),
        ("john: yes\nmary: no", "john=yes|mary=no"),
        ("CALLER: yes", "CALLER=yes"),
        ("Q. Where?\nA. Home.\nTHE COURT: Louder.", "Q=Where|A=Home|THE COURT=Louder"),
        ("CALLER: yes OFFICER: no. Caller: why? MR LI: go", "CALLER=yes|OFFICER=no|CALLER=why|MR LI=go"),
        ("[CALLER] Yes. [OFFICER] No.\n[OFFICER] Go.", "CALLER=Yes|OFFICER=No Go"),
        (
            "Q: and\nHe said: go\nAt 10:30 we left\n10:30\nA: yes",
            "Q=and He said go At 10:30 we left 10:30|A=yes",
        ),
        ("CALLER: I told the officer: go\nOFFICER: no", "CALLER=I told the officer go|OFFICER=no"),
        ("CALLER: I rang the\nofficer\nOFFICER: no", "CALLER=I rang the officer|OFFICER=no"),
        ("Q: why\n[LAUGHS] so\n[Horn]\n(Door slams)\n*sighs*\nA: no [Q: mm] (0.5)", "Q=why so|A=no"),
        ("Date: 3 May\nQ: why\nOld lady: me\nA: no", "=Date 3 May|Q=why|=Old lady me|A=no"),
        ("1 Q: why\n2 not\n3 A: no\n4 way", "Q=why not|A=no way"),
        ("Q: why\nBOTH: ha\nQ AND A: ho\nUnknown female: no", "Q=why|BOTH=ha|Q AND A=ho|Unknown female=no"),
    ],
)
def test_what_is_a_name_and_what_is_said(text, right):
    assert parts(text) == right


@pytest.mark.parametrize(
    "text",
    [
        "He said: go\nShe said: no\nHe said: go",
        "10:30 is late\n11:45 is later",
        "Listen: it is late.\nLook: I know.",
        "We bought these\nthings: bread and milk.\nThree things: all cheap.",
        "Date: 3 May\nExhibit: AB1\nIt was late.",
        "[Music] la la\n[Applause] thank you\n[Music] la",
        "Well - it was late.\nNo - it was early.\nWell - yes.",
        "MAN\nAND\nWOMAN\nMAN\nCHILD",
        "Tuesday.  It was late.\nMonday.  It was early.",
    ],
)
def test_a_transcript_without_names(text):
    assert {name for name, _ in split_speakers(text)} == {""}


@given(st.text("QAb :[]()\t\n.-01*<>", max_size=60))
def test_any_text_can_be_read(text):
    assert all(word and word in text for _, word in split_speakers(text))
