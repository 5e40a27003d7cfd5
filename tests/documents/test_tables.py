import csv
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from validation.errors import InputError
from validation.files import table_sources
from validation.files.baseline import compare_runs
from validation.files.disk import open_text, write_json
from validation.files.formulas import protected, restored
from validation.files.runs import publish
from validation.files.tables import read_table, write_csv


@pytest.fixture
def read(tmp_path):
    def run(text=None, encoding="utf-8", max_rows=1000):
        if text is not None:
            (tmp_path / "t").write_bytes(text.encode(encoding))
        return read_table(tmp_path / "t", required=["speaker"], known=["start"], max_rows=max_rows)

    return run


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("speaker,start\n007,1.5\n7,2\nNA,\n", [2, 3, 4]),
        ("sep=;\r\nSpeaker;START\r\n007;1,5\r\n7;2\r\nNA\r\n", [3, 4, 5]),
        ("My list, 2026\n\n\tSpeaker \tStart (s)\n\t007\t1.5\n\t\t\n\t 7\t2\t\t\n\tNA", [4, 6, 7]),
        ('speaker,start,note\r007,"1,5","a\rb"\r7,2\rNA,NA\r', [2, 4, 5]),
    ],
)
def test_a_table_reads_alike_however_it_was_saved(read, text, lines, encoding):
    table = read(text, encoding)
    assert table.frame["speaker"].tolist() == ["007", "7", "NA"]
    np.testing.assert_array_equal(table.numbers("start"), [1.5, 2, np.nan])
    assert table.lines.tolist() == lines


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1252", ["Jürgen Müller", "François", "Peña"]),
        ("cp1250", ["Łukasz Wałęsa", "Dvořák", "Żółć"]),
        ("cp1257", ["Šarūnas Ąžuolas", "Eglė Petraitytė", "Kęstutis"]),
        ("cp1251", ["Александр Иванов", "Мария Петрова"]),
        ("utf-8", ["ɑ̃ːʃ", "ǃʘ", "中"]),
    ],
)
def test_the_computers_own_code_page(read, monkeypatch, encoding, names):
    monkeypatch.setattr(
        "validation.files.disk.CODE_PAGE", encoding if encoding.startswith("cp") else "cp1252"
    )
    assert read("speaker;start\n" + ";1\n".join(names), encoding).frame["speaker"].tolist() == names


@pytest.mark.parametrize("code_page", ["cp1251", "cp1252", "cp1257"])
@pytest.mark.parametrize("word", ["Żółć", "é", "£5", "°", "ÄÖÜ", "–", "ɑ̃ː", "encoding: cp1252 é"])
def test_utf_8_is_never_taken_for_a_code_page(tmp_path, monkeypatch, code_page, word):
    monkeypatch.setattr("validation.files.disk.CODE_PAGE", code_page)
    for text in (word, f"{word} " * 30, "audio,speaker\n" + f"{word}.wav,{word}\n" * 9):
        (tmp_path / "t").write_bytes(text.encode())
        with open_text(tmp_path / "t") as stream:
            assert stream.read() == text


def test_utf_16_without_its_mark_is_refused(read):
    with pytest.raises(InputError, match="Save it as UTF-8"):
        read("speaker;start\na;1.5\n", "utf-16-le")


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,234", "0,5"], [1.234, 0.5]),
        (["1.234", "2.000,5"], [1234, 2000.5]),
        (["1 234,5", "−2E-3", "-Inf"], [1234.5, -0.002, -np.inf]),
    ],
)
def test_numbers(read, cells, values):
    assert read("speaker;start\n" + "".join(f"a;{c}\n" for c in cells)).numbers("start").tolist() == values


@pytest.mark.parametrize("cells", [["1,234", "7"], ["1.234", "0,5"], ["1_0"], ["1e999"], ["3 s"]])
def test_doubtful_numbers_are_refused(read, cells):
    with pytest.raises(InputError, match=f"line 2: '{cells[0]}'"):
        read("speaker;start\n" + "".join(f"a;{c}\n" for c in cells)).numbers("start")


def test_flags_and_all_their_faults(read):
    assert read("speaker\nWAHR\nno\n1\nFAŁSZ\n").flags("speaker").tolist() == [True, False, True, False]
    with pytest.raises(InputError, match=r"(?s)line 2: 'maybe'.*line 4: an empty cell"):
        read("speaker,start\nmaybe,1\nyes,1\n,1\n").flags("speaker")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("speaker\n", "no rows"),
        ("name,start\na,1\n", "no column 'speaker'"),
        ("speaker,Speaker\na,b\n", "Two columns"),
        ("speaker,start (ms)\na,1\n", "meant as 'start'"),
        ("speaker,start\na,1\nb,1,5\n", "line 3: the row has more cells"),
        ('speaker,start\na,1\n"b,1\nc,2\n', "line 3: a quotation mark"),
        ('speaker,start\n"a,1\n"b,2\n', "line 2: the cell under 'speaker'"),
        pytest.param("speaker" + ",x" * 500 + "\na\n", "limit of 500 columns", id="501 columns"),
        ("speaker\n" + "a\n" * 1001, "limit of 1,000 rows"),
    ],
)
def test_refusals(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_blocks_join_up(read, monkeypatch):
    monkeypatch.setattr(table_sources, "_BLOCK_CHARACTERS", 50)
    table = read("speaker,start,note\n" + "".join(f's{n % 7},{n}.5,"a\nb"\n' for n in range(120)))
    assert table.numbers("start").tolist() == [n + 0.5 for n in range(120)]
    assert list(table.labels("speaker")) == [f"s{n % 7}" for n in range(120)]
    assert table.lines.tolist() == list(range(2, 242, 2))


def test_workbook(read, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet()
    for row in (["Title"], [], ["Speaker", "Start"], [7, 1.234], [None, 2], ["NA", "=1+1"]):
        sheet.append(row)
    sheet["A4"].number_format = "000"
    sheet.merge_cells("A4:A5")
    book.save(tmp_path / "t")
    with pytest.raises(InputError, match="cell B6: the formula"):
        read()
    sheet["B6"] = 3
    book.save(tmp_path / "t")
    table = read()
    assert table.frame["speaker"].tolist() == ["007", "007", "NA"]
    assert (table.numbers("start").tolist(), table.lines.tolist()) == ([1.234, 2, 3], [4, 5, 6])


@given(st.lists(st.tuples(st.text("a,\"\r\n ə='@-1"), st.floats(allow_nan=False)), min_size=1))
def test_csv_is_read_back_exactly(tmp_path_factory, rows):
    path = tmp_path_factory.mktemp("csv") / "t.csv"
    write_csv(pd.DataFrame(rows), path)
    with path.open(encoding="utf-8", newline="") as stream:
        assert [(restored(text), float(number)) for text, number in list(csv.reader(stream))[1:]] == rows


def test_the_last_column_within_the_limit_is_read(read, tmp_path):
    assert read("x," * 499 + "speaker,,,\n" + "," * 499 + "a\n").frame["speaker"].tolist() == ["a"]
    book = openpyxl.Workbook()
    book.active.append(["speaker", *"x" * 500])
    book.save(tmp_path / "t")
    with pytest.raises(InputError, match="limit is 500 columns"):
        read()


@pytest.mark.parametrize("dtype", [object, "category", "string"])
def test_formulas_are_written_as_text_and_read_back(read, tmp_path, dtype):
    formulas = ["=1+1.wav", "+A1", "-2+3", "@SUM(A1)", "@1+1.wav", "-cmd|' /C x'!A0", "'=1+1"]
    harmless = ["@", "@U", "@:", "@\\", "@`", "@_+", "-", "-1", "-2.5e-07", "'a", "a=b"]
    frame = pd.DataFrame({"speaker": pd.Series(formulas + harmless, dtype=dtype), "start": -1.5, "=a": None})
    write_csv(frame, tmp_path / "t")
    written = pd.read_csv(tmp_path / "t")
    assert written["speaker"].tolist() == [f"'{text}" for text in formulas] + harmless
    assert written["start"].eq(-1.5).all() and written["'=a"].isna().all()
    assert read().frame["speaker"].tolist() == frame["speaker"].tolist() == formulas + harmless
    assert read("speaker\n=1+1.wav\n").frame["speaker"].tolist() == ["=1+1.wav"]


def test_no_formula_appears_where_a_spreadsheet_splits_rows_at_semicolons(read, tmp_path):
    names = ["a;=1+1;.wav", 'a;"=1+1";.wav', "a\t+A1", "a;'=1", "\uff1d1+1", Path("=1+1.wav"), "@ ", "- "]
    write_csv(pd.DataFrame({"note": "x\n=1+1", "speaker": names}), tmp_path / "t")
    for separator in ",;\t":
        with (tmp_path / "t").open(encoding="utf-8", newline="") as stream:
            cells = [cell for row in csv.reader(stream, delimiter=separator) for cell in row]
        assert [cell for cell in cells if cell.startswith(("=", "+", "\uff1d"))] == []
    assert read().frame["speaker"].tolist() == [str(name).strip() for name in names]


@given(st.text("=+-@';\t\n \"a1(", max_size=8))
def test_protected_text_is_restored_exactly(text):
    assert restored(protected(text)) == text


def test_a_baseline_with_names_like_formulas_is_read_back(tmp_path):
    trials = pd.DataFrame({"questioned": ["=1+1.wav", "@"], "known": "-a", "system": "s", "log10_lr": -1.5})
    # The first release wrote such names as they are.
    for number, write in enumerate((partial(write_csv, trials), partial(trials.to_csv, index=False))):
        writers = {"trials.csv": write, "result.json": partial(write_json, {})}
        publish(tmp_path / str(number), writers, inputs=[], record={})
        drift = compare_runs(tmp_path / str(number), trials=trials, result={}, inputs={}, record={})
        assert (drift.changes, drift.compared) == ([], 2)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
def test_a_long_sheet_on_a_full_disk_gives_one_message(tmp_path):
    code = """
import pathlib, resource, sys
from validation.errors import InputError
from validation.files.workbook_files import new_workbook
resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000))
try:
    with new_workbook(pathlib.Path(sys.argv[1]), write_only=True) as book:
        for sheet, rows in ((book.create_sheet(), 3), (book.create_sheet(), 3000)):
            for row in range(rows):
                sheet.append([row])
except InputError as error:
    print(error)
"""
    command = [sys.executable, "-B", "-c", code, tmp_path / "a.xlsx"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "cannot be written" in done.stdout and not done.stderr and not list(tmp_path.iterdir())
