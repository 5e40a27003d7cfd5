import io
import re
import subprocess

import numpy as np
import openpyxl
import pandas as pd
import pytest
from PIL import Image
from pypdf import PdfReader

from validation.charts import Chart, Series
from validation.report import blocks as b
from validation.report import workbook
from validation.report.formats import shown
from validation.report.pdf_charts import chart_png
from validation.report.write import write_pdf, write_workbook

KINDS = ("line", "points", "marker", "bars", "band", "vline")
SERIES = [Series(kind, [1, 2, np.nan], [3, 4, 5], kind, [2, 3, 4] * (kind == "band")) for kind in KINDS]
CHART = Chart("$\\broken{$", "x", "y", SERIES, y_limits=(6, 0))
REPORT = b.Report(
    "Ąžuolas ɔː <b>&amp; 中",
    [
        b.Text("The finding", "finding"),
        b.Facts({"Cllr": 0.25}),
        b.Table("a/b" * 20, pd.DataFrame({"label": ["=yeah", "a\x07", "007"], "x": [1e-9, np.nan, 2.5]})),
        b.Table("a/b" * 20, pd.DataFrame({f"c{n}": ["f" * 64, "word " * 150] for n in range(12)})),
        b.Table("Tall", pd.DataFrame({"text": ["line\n" * 200 + "last"]})),
        b.Table("Empty", pd.DataFrame()),
        b.Charts([CHART, Chart("Nothing", "", "", [Series("", [], [])])]),
        b.Signatures({"Examiner": ""}),
    ],
    banner="Synthetic & safe",
)


def test_pdf_keeps_its_text_and_stays_on_the_page(tmp_path, program):
    write_pdf(REPORT, tmp_path / "r.pdf")
    pages = [page.extract_text() for page in PdfReader(tmp_path / "r.pdf").pages]
    assert "Ąžuolas ɔː <b>&amp; [U+4E2D]" in pages[0]
    for number, text in enumerate(pages, 1):
        assert "Synthetic & safe" in text and f"Page {number} of {len(pages)}" in text
    assert "".join(pages).count("word") >= 12 * 150 and "last" in "".join(pages)
    boxes = subprocess.check_output([program("pdftotext"), "-bbox", tmp_path / "r.pdf", "-"]).decode()
    assert max(map(float, re.findall(r'xMax="([\d.]+)"', boxes))) < 595.3 - 53


def test_workbook(tmp_path):
    write_workbook(REPORT, tmp_path / "w.xlsx")
    summary, table, _, _, _, chart, _ = openpyxl.load_workbook(tmp_path / "w.xlsx").worksheets
    assert ("Cllr", 0.25) in list(summary.values)
    assert list(table.values) == [("label", "x"), ("=yeah", 1e-9), ("a[U+0007]", None), ("007", 2.5)]
    assert (table["A2"].data_type, table.freeze_panes, len(table.title)) == ("s", "A2", 31)
    assert [cell.value for cell in chart[2][:2]] == [1, 3]
    assert chart._charts[0].y_axis.scaling.orientation == "maxMin"


@pytest.mark.parametrize("csv", ["", "trials.csv"])
def test_a_long_table_points_to_its_csv(tmp_path, monkeypatch, csv):
    monkeypatch.setattr(workbook, "MAX_ROWS", 200)
    frame = pd.DataFrame({"x": range(5001)})
    write_workbook(b.Report("R", [b.Table("All", frame, csv=csv)]), tmp_path / "w.xlsx")
    assert (csv or "w-2-all.csv") in openpyxl.load_workbook(tmp_path / "w.xlsx")["All"]["A1"].value
    assert [len(pd.read_csv(path)) for path in tmp_path.glob("*.csv")] == ([] if csv else [5001])


def test_a_chart_as_an_image():
    def ink(x, y):
        """The mean column and row of the pixels that have the first series' colour."""
        chart = Chart("", "", "", [Series("", [x], [y], "marker")], (0, 1), (0, 1))
        image = Image.open(io.BytesIO(chart_png(chart, room=360, axes_height=200, dpi=144)))
        assert (image.format, image.width) == ("PNG", 720)
        return np.argwhere((np.asarray(image) == (0x1B, 0x3A, 0x5C)).all(axis=2)).mean(axis=0)[::-1]

    right, down = ink(0.75, 0.25) - ink(0.25, 0.75)
    assert right > 300 and down == pytest.approx(200, abs=1)
    assert chart_png(CHART).startswith(b"\x89PNG")


def test_number_formats():
    values = [None, 0.21834, 3.2e-7, -0.0042, 48213, 2.0, float("inf")]
    assert list(map(shown, values)) == ["–", "0.218", "3.2e−7", "−0.0042", "48,213", "2", "∞"]


def test_named_sheets_hold_several_tables_and_charts(tmp_path):
    def line(*heights):
        return b.Charts([Chart("Line", "x", "y", [Series("", [1, 2], heights)])])

    content = [
        b.Text("The finding", "finding"),
        b.Sheet("Pitch", "All about pitch."),
        b.Table("First", pd.DataFrame({"label": ["=yeah"], "x": [2.5]})),
        line(3, 4),
        b.Sheet("Pitch", printed=False),
        b.Text("Only here"),
        line(5, 6),
        b.Table("Long", pd.DataFrame({"x": [1]}), pdf_rows=0),
    ]
    write_workbook(b.Report("R", content), tmp_path / "w.xlsx")
    book = openpyxl.load_workbook(tmp_path / "w.xlsx")
    assert book.sheetnames == ["Summary", "Index", "Pitch", "Long"]
    assert [one.hyperlink.location for one in book["Index"]["A"][2:]] == ["'Pitch'!A1", "'Long'!A1"]
    sheet = book["Pitch"]
    assert [(one.value, one.data_type) for one in sheet[4][:2]] == [("=yeah", "s"), (2.5, "n")]
    plotted = [sheet[chart.series[0].yVal.numRef.f.partition("!")[2]] for chart in sheet._charts]
    assert [[one.value for (one,) in cells] for cells in plotted] == [[3, 4], [5, 6]]
    assert "Only here" in str(list(sheet.values))
    assert "Only here" not in " ".join(pages_of(b.Report("R", content), tmp_path))


def pages_of(report, folder):
    write_pdf(report, folder / "r.pdf")
    return [page.extract_text() for page in PdfReader(folder / "r.pdf").pages]


def test_the_contents_give_each_headings_page(tmp_path):
    filler = [b.Text("word " * 900)] * 2
    content = [b.Heading("Early"), *filler, b.Contents("Contents"), *filler, b.Heading("Late"), b.Text("End")]
    pages = pages_of(b.Report("R", content), tmp_path)
    listed = next(page for page in pages if "Contents" in page)
    assert re.findall(r"(Early|Late)\s+(\d+)", listed) == [("Early", "1"), ("Late", str(len(pages)))]


def test_signature_lines_never_stand_alone(tmp_path):
    signed = [b.Heading("Signatures"), b.Text("The result", "finding"), b.Text("What is signed")]
    counts = set()
    for lines in range(36, 46):
        for notes in (1, 2):  # These shift the page's end by a part of a line.
            above = [b.Text("line\n" * lines), *[b.Text("note", "note")] * notes]
            pages = pages_of(b.Report("R", [*above, *signed, b.Signatures({"One": "", "Two": ""})]), tmp_path)
            assert all(words in pages[-1] for words in ("Signatures", "The result", "One", "Two"))
            counts.add(len(pages))
    assert counts == {1, 2}
