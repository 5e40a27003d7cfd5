import pytest

from validation.errors import InputError
from voxlib.recordings.manifest import gather, read_manifest, read_pairs

CLEAN = "audio,speaker,session,sex,start\n007/a.wav,007,1,M,1.5\n007/s2/ž.wav,007,2,M,\n7/c.FLAC,7,,F,\n"


@pytest.fixture
def table(tmp_path):
    for name in ("007/a.wav", "007/s2/ž.wav", "7/c.FLAC", "7/._c.wav", "7/c.TextGrid"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()

    def write(text):
        (tmp_path / "m.csv").write_text(text, encoding="utf-8")
        return tmp_path / "m.csv"

    return write


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace("/", "\\"),
        CLEAN.replace("ž", "z\u030c"),
        "\ufeffPopulation\n\n" + CLEAN.replace(",", ";").replace("1.5", "1,5").replace("audio", " Audio "),
    ],
)
def test_a_manifest_as_people_save_it(table, tmp_path, text):
    rows = read_manifest(table(text))
    assert [(row.speaker, row.session, row.start, row.extra) for row in rows] == [
        ("007", "1", 1.5, {"sex": "M"}),
        ("007", "2", None, {"sex": "M"}),
        ("7", "", None, {"sex": "F"}),
    ]
    assert rows[1].audio.samefile(tmp_path / "007/s2/ž.wav") and rows[1].name in text


def test_every_problem_is_reported_at_once(table):
    path = table(
        "audio,speaker,session,condition,channel,start,end,inventory\n"
        "007/a.wav,Ann,s1,call,,,,\n"
        "007/../007/a.wav,Bo,s1,call,,,,\n"
        "gone.wav,ann,s1,call,1.5,,,\n"
        "7/c.FLAC,,s1,Call,,5,2,ours.toml\n"
        "007/s2/ž.wav,Ann,S 1,call,,,1:30,\n"
    )
    with pytest.raises(InputError) as error:
        read_manifest(path, exclude_speakers=["Cy"])
    for problem in (
        "line 3: 007/../007/a.wav duplicates line 2",
        "line 4: audio gone.wav is not found",
        "line 4: channel is 1.5",
        "line 4: speaker 'ann' differs from 'Ann'",
        "line 5: condition 'Call' differs",
        "line 5: speaker is empty",
        "line 5: inventory ours.toml is not found",
        "line 6: session 'S 1' differs",
        "line 6: '1:30'",
        "--exclude-speaker Cy matches no row",
    ):
        assert problem in str(error.value)


def test_a_name_is_one_name_however_its_accents_are_stored(table):
    rows = read_manifest(table("audio,speaker\n007/a.wav,Zo\u00eb\n7/c.FLAC,Zoe\u0308\n"))
    assert [row.speaker for row in rows] == ["Zo\u00eb"] * 2
    with pytest.raises(InputError, match="full stop"):
        read_manifest(table("audio,speaker\n007/a.wav,Ann\n7/c.FLAC,Ann.\n"))


def test_filters(table):
    path = table(CLEAN)
    assert [row.speaker for row in read_manifest(path, where=["Sex=m"])] == ["007", "007"]
    assert len(read_manifest(path, where=["sex=M", "session=1", "session=2"])) == 2
    assert [row.speaker for row in read_manifest(path, exclude_speakers=["007"])] == ["7"]
    for where, cause in (
        (["sex=X"], "holds F, M"),
        (["age=3"], "no column"),
        (["sex"], "COLUMN=VALUE"),
        (["sex=F", "session=1"], "no row"),
    ):
        with pytest.raises(InputError, match=cause):
            read_manifest(path, where=where)


def test_a_row_beats_the_command_line(table):
    path = table("audio,channel\n007/a.wav,2\n007/a.wav,\n")
    rows = read_manifest(path, choices={"channel": 1, "tier": None}, need_speaker=False)
    assert [row.channel for row in rows] == [2, 1]


def test_pairs(table):
    ((questioned, known),) = read_pairs(
        table("questioned,known,known_channel\n007/a.wav,7/c.FLAC,2\n"), choices={"channel": 1}
    )
    assert (questioned.name, questioned.channel, known.name, known.channel) == ("007/a.wav", 1, "7/c.FLAC", 2)
    with pytest.raises(InputError, match=r"(?s)questioned x\.wav is not found.*known is empty"):
        read_pairs(table("questioned,known\nx.wav,\n"))


def test_gather(table, tmp_path):
    found = gather([tmp_path / "7", table(CLEAN)], where=["sex=M"], choices={"turn": "A"})
    assert [(row.audio.name, row.turn) for row in found] == [("c.FLAC", "A"), ("a.wav", "A"), ("ž.wav", "A")]
    with pytest.raises(InputError, match=r"(?s)no such file.*given twice"):
        gather([tmp_path / "7", tmp_path / "7/c.FLAC", tmp_path / "gone.wav"])
    with pytest.raises(InputError, match="none was given"):
        gather([tmp_path / "7"], where=["sex=M"])


@pytest.mark.parametrize("name", ["new.csv", "lists/new.xlsx"])
def test_the_manifest_command_writes_what_is_read_and_spares_edits(table, cli, tmp_path, name):
    out = tmp_path / name
    assert cli("manifest", tmp_path, "--out", out).status == 0
    assert [(row.speaker, row.session) for row in read_manifest(out)] == [
        ("007", ""),
        ("007", "s2"),
        ("7", ""),
    ]
    out.write_bytes(b"edited")
    assert cli("manifest", tmp_path, "--out", out).status == 2
    assert out.read_bytes() == b"edited"
