import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel

from validation.errors import InputError
from validation.files.toml_files import read_toml, write_toml


class Exhibit(BaseModel, extra="forbid"):
    audio: str
    channel: int | None = None


class Case(BaseModel, extra="forbid"):
    format_version: int = 1
    examiner: str = ""
    known: list[Exhibit] = []
    named: dict[str, Exhibit] = {}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_encodings_and_paths(tmp_path, encoding):
    text = "examiner = \"Eglė Šarūnaitė\" # C:\\new\r\n[[known]]\r\naudio = 'new\\table.wav'\r\n"
    (tmp_path / "c").write_bytes(text.encode(encoding))
    expected = Case(examiner="Eglė Šarūnaitė", known=[Exhibit(audio="new\\table.wav")])
    assert read_toml(tmp_path / "c", Case) == expected

    (tmp_path / "c").write_bytes(text.encode("cp1257"))
    with pytest.raises(InputError, match="Save it as UTF-8"):
        read_toml(tmp_path / "c", Case)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('examiner = "new\\table.wav"', r"(?s)line 1.*backslash"),
        ('examiner = "C:\\Users"', "backslash"),
        ("examiner = “Ann”", "curly"),
        ("format_version = 2\nnovel = 1", "newer release"),
        ('[[known]]\naudio = "a"\nexaminer = "b"', r"known\[1\].examiner: .*to the top"),
        ('audio = "a"', r"under \[known\]"),
        ('[known]\naudio = "a"', r"\[\[known\]\]"),
        ('examner = ""\n[[known]]\nchannel = "x"', r"(?s)audio: is missing.*channel = 'x'.*mean 'examiner'"),
        ('[named.first]\naudio = "a"\nchanel = 1', "named.first.chanel: .*mean 'channel'"),
        ('examiner = """a\nnew\\table"""', r"(?s)line 2.*backslash"),
        ("examiner = Ann", "double quotes"),
        ("a = 1\na = 2", "each key once"),
        ("a = True", "small letters"),
        ("a = 1,5", "decimal point"),
    ],
)
def test_refusals(tmp_path, text, message):
    (tmp_path / "c").write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=message):
        read_toml(tmp_path / "c", Case)


def test_pasted_spaces_count_only_inside_text(tmp_path):
    (tmp_path / "c").write_text('\u00a0examiner\u00a0=\u202f"A\u00a0B"\u200b', encoding="utf-8")
    assert read_toml(tmp_path / "c", Case).examiner == "A\u00a0B"


@given(st.text("\\\"'#nt\n\t\b\f\u00a0ə "))
def test_what_is_written_is_read_back(tmp_path_factory, text):
    path, case = tmp_path_factory.mktemp("toml") / "c", Case(examiner=text, known=[Exhibit(audio=text)])
    write_toml(case.model_dump(), path, comment="A case")
    assert read_toml(path, Case) == case
