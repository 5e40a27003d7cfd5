import csv
import re
import subprocess
import sys

import pytest

from validation.errors import InputError
from voxlib.recordings.manifests.manifest import gather, read_manifest, read_pairs

CLEAN = "audio,speaker,session,sex,start\n007/a.wav,007,1,M,1.5\n007/s2/ž.wav,007,2,M,\n8/c.FLAC,8,,F,\n"


@pytest.fixture
def table(tmp_path):
    for name in ("007/a.wav", "007/s2/ž.wav", "8/c.FLAC", "8/._c.wav", "8/c.TextGrid"):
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
        ("8", "", None, {"sex": "F"}),
    ]
    assert rows[1].audio.samefile(tmp_path / "007/s2/ž.wav") and rows[1].name in text


def test_every_problem_is_reported_at_once(table):
    path = table(
        "audio,speaker,session,condition,channel,start,end,inventory\n"
        "007/a.wav,Ann,s1,call,,,,\n"
        "007/../007/a.wav,Bo,s1,call,,,,\n"
        "gone.wav,ann,s1,call,1.5,,,\n"
        "8/c.FLAC,,s1,Call,,5,2,ours.toml\n"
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
    rows = read_manifest(table("audio,speaker\n007/a.wav,Zo\u00eb\n8/c.FLAC,Zoe\u0308\n"))
    assert [row.speaker for row in rows] == ["Zo\u00eb"] * 2
    with pytest.raises(InputError, match="full stop"):
        read_manifest(table("audio,speaker\n007/a.wav,Ann\n8/c.FLAC,Ann.\n"))


def test_filters(table):
    path = table(CLEAN)
    assert [row.speaker for row in read_manifest(path, where=["Sex=m"])] == ["007", "007"]
    assert len(read_manifest(path, where=["sex=M", "session=1", "session=2"])) == 2
    assert [row.speaker for row in read_manifest(path, exclude_speakers=["007"])] == ["8"]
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
        table("questioned,known,known_channel\n007/a.wav,8/c.FLAC,2\n"), choices={"channel": 1}
    )
    assert (questioned.name, questioned.channel, known.name, known.channel) == ("007/a.wav", 1, "8/c.FLAC", 2)
    with pytest.raises(InputError, match=r"(?s)questioned x\.wav is not found.*known is empty"):
        read_pairs(table("questioned,known\nx.wav,\n"))


def test_gather(table, tmp_path):
    found = gather([tmp_path / "8", table(CLEAN)], where=["sex=M"], choices={"turn": "A"})
    assert [(row.audio.name, row.turn) for row in found] == [("c.FLAC", "A"), ("a.wav", "A"), ("ž.wav", "A")]
    with pytest.raises(InputError, match=r"(?s)no such file.*given twice"):
        gather([tmp_path / "8", tmp_path / "8/c.FLAC", tmp_path / "gone.wav"])
    with pytest.raises(InputError, match="none was given"):
        gather([tmp_path / "8"], where=["sex=M"])


@pytest.mark.parametrize("name", ["new.csv", "lists/new.xlsx"])
def test_the_manifest_command_writes_what_is_read_and_spares_edits(table, cli, tmp_path, name):
    out = tmp_path / name
    assert cli("manifest", tmp_path, "--out", out).status == 0
    assert [(row.speaker, row.session) for row in read_manifest(out)] == [
        ("007", ""),
        ("007", "s2"),
        ("8", ""),
    ]
    out.write_bytes(b"edited")
    assert cli("manifest", tmp_path, "--out", out).status == 2
    assert out.read_bytes() == b"edited"


@pytest.mark.parametrize("other", ["7", "7.0", '"7,0"', "07", "7.00E+00"])
def test_ids_that_excel_has_respelt_are_refused(table, other):
    with pytest.raises(InputError, match=r"line 3: speaker .* from '007' on line 2 .*Excel"):
        read_manifest(table(f"audio,speaker\n007/a.wav,007\n8/c.FLAC,{other}\n"))
    assert len(read_manifest(table("audio,speaker\n007/a.wav,0e1\n8/c.FLAC,0e2\n"))) == 2


@pytest.fixture
def listed(cli, tmp_path):
    """Run `voxlib manifest` on empty files of these names."""

    def run(names, *options, out="m.csv"):
        for name in names:
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).touch()
        return cli("manifest", tmp_path, "--out", tmp_path / out, *options)

    return run


@pytest.mark.parametrize(
    ("pattern", "name", "right"),
    [
        ("{speaker}({session})_{condition}", "0001(2)_int.wav", ("0001", "2", "int", {})),
        ("{Speaker}({session})_{condition}.wav", "male/0001(2)_int.WAV", ("0001", "2", "int", {})),
        ("{speaker}({session})_{condition}", "0001(2)_int_b.wav", ("0001", "2", "int_b", {})),
        ("{speaker}-{session}-*", "19-198-0001-x.flac", ("19", "198", "", {})),
        ("{sex:1}{speaker}_s{session}", "M012_S3.wav", ("012", "3", "", {"sex": "M"})),
        ("{speaker:3}{session}", "012b.wav", ("012", "b", "", {})),
        ("*_{session}", "Ann/call_2.wav", ("Ann", "2", "", {})),
        ("{condition}\\{speaker}", "all/call/Ann.wav", ("Ann", "", "call", {})),
        ("{speaker}/{speaker}_{session}", "a_b/a_b_1.wav", ("a_b", "1", "", {})),
        ("{speaker}", "men/calls/Ann.wav", ("Ann", "", "", {})),
    ],
)
def test_a_pattern_takes_columns_from_names(listed, tmp_path, pattern, name, right):
    outcome = listed([name], "--pattern", pattern)
    (row,) = read_manifest(tmp_path / "m.csv")
    assert (row.speaker, row.session, row.condition, row.extra) == right
    assert ("No session was found" in outcome.out) == (not row.session)


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("{speaker}({session})", "1 of 2 names do not fit.*\n  ann_lee_1.wav: it does not have this form"),
        ("{speaker}_{session}", "its speaker could be 'ann' or 'ann_lee'"),
        ("{speaker}{session}", "nothing shows where"),
        ("{speaker}_{sesion}", "too like the column session"),
        ("{speaker_{session}", "between braces"),
        ("speaker_session", "between braces"),
        (None, "no speaker's folder.*--pattern"),
    ],
)
def test_names_and_patterns_that_do_not_fit_write_nothing(listed, tmp_path, pattern, message):
    outcome = listed(["1(2).wav", "ann_lee_1.wav"], *(["--pattern", pattern] if pattern else []))
    assert outcome.status == 2 and re.search(message, outcome.err)
    assert not (tmp_path / "m.csv").exists()


def test_missing_sessions_are_counted_and_left_empty(listed, tmp_path):
    outcome = listed(["a/1.wav", "a/2.wav", "b/may/1.wav", "b/june/1.wav"])
    assert [row.session for row in read_manifest(tmp_path / "m.csv")] == ["", "", "june", "may"]
    assert "two or more sessions: 1" in outcome.out and "No session was found for 2 of" in outcome.out


@pytest.mark.parametrize("out", ["m.csv", "m.xlsx"])
def test_a_name_like_a_formula_stays_text(listed, tmp_path, out):
    listed(["=1+1/a.wav"], out=out)
    assert [(row.name, row.speaker) for row in read_manifest(tmp_path / out)] == [("=1+1/a.wav", "=1+1")]
    if out == "m.csv":
        rows = list(csv.reader((tmp_path / out).read_text(encoding="utf-8").splitlines()))
        assert rows[1][:2] == ["'=1+1/a.wav", "'=1+1"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
@pytest.mark.parametrize("files", [1, 20, 300])
def test_a_full_disk_gives_one_message(tmp_path, files):
    (tmp_path / "a").mkdir()
    for number in range(files):
        (tmp_path / f"a/{number}.wav").touch()
    code = (
        "import resource; from voxlib.cli.main import main; "
        "resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000)); main()"
    )
    command = [sys.executable, "-B", "-c", code, "manifest", tmp_path, "--out", tmp_path / "m.xlsx"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 2 and re.fullmatch(r"Error: .*cannot be written.*\n", done.stderr)
    assert [path.name for path in tmp_path.iterdir()] == ["a"]
