"""The report as a Word document, and users' text in other writing systems."""

import zipfile

import docx
import pandas as pd
import pytest
from docx.shared import Mm, Pt
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from pypdf import PdfReader

from validation.charts import Chart, Series
from validation.errors import InputError
from validation.report import blocks as b
from validation.report import fonts
from validation.report.docx_template import repacked
from validation.report.write import check_looks, write_docx, write_pdf

CONTENT = [
    b.Contents("Contents"),
    b.Heading("Result"),
    b.Heading("Detail", 2),
    b.Text("<b>ɔː & a\x07", "finding"),
    b.Bullets(["One"]),
    b.Table("Scores", pd.DataFrame({"Name": ["007", "=x", "cut"], "x": [1.5, None, 2]}), pdf_rows=2),
    b.Table("Not printed", pd.DataFrame({"x": [1]}), pdf_rows=0),
    b.Charts([Chart("Line", "x", "y", [Series("", [1, 2], [3, 4])])], "A line."),
    b.Signatures({"Examiner": "A name"}),
]


def written(folder, content=CONTENT, **looks):
    write_docx(b.Report("Title", content, **looks), folder / "r.docx")
    return docx.Document(folder / "r.docx")


def test_headings_tables_and_captions_are_real(tmp_path, monkeypatch):
    made = written(tmp_path, banner="Synthetic", footer="Case 1")
    styled = [(one.style.name, one.text) for one in made.paragraphs if one.text]
    for expected in (
        ("toc 1", "Result"),
        ("Heading 1", "Result"),
        ("Heading 2", "Detail"),
        ("Report Finding", "<b>ɔː & a[U+0007]"),
        ("List Bullet", "One"),
        ("Caption", "Table 1. Scores"),
        ("Report Note", "The first 2 of 3 rows; see the workbook for all."),
        ("Caption", "Figure 1. A line."),
    ):
        assert expected in styled
    scores, signatures = ([[cell.text for cell in row.cells] for row in one.rows] for one in made.tables)
    assert scores == [["Name", "x"], ["007", "1.500"], ["=x", "–"]]
    assert signatures[1][:2] == ["Examiner", "A name"]
    assert len(made.inline_shapes) == 1
    assert made.sections[0].header.paragraphs[0].text == "Synthetic"

    before = (tmp_path / "r.docx").read_bytes()
    monkeypatch.setattr(zipfile.time, "time", lambda: 2e9)
    written(tmp_path, banner="Synthetic", footer="Case 1")
    assert (tmp_path / "r.docx").read_bytes() == before


@pytest.mark.parametrize("kind", [b"document", b"template"])
def test_a_template_keeps_its_looks_and_gains_the_styles_that_it_lacks(tmp_path, kind):
    template, path = docx.Document(), tmp_path / "letterhead"
    template.add_paragraph("Our address")
    template.styles["Heading 1"].font.size = Pt(20)
    for name in ("Heading 2", "Caption", "List Bullet"):
        template.styles[name].delete()
    section = template.sections[0]
    section.left_margin, section.different_first_page_header_footer = Mm(50), True
    section.header.paragraphs[0].text = "Our laboratory"
    template.save(path)
    typed = b".%s.main+xml" % kind
    path.write_bytes(repacked(path.read_bytes(), lambda _, part: part.replace(b".document.main+xml", typed)))

    made = written(tmp_path, template=path, banner="Synthetic")
    section = made.sections[0]
    assert made.paragraphs[0].text == "Our address"
    assert made.styles["Heading 1"].font.size == Pt(20)
    assert ("Heading 2", "Detail") in [(one.style.name, one.text) for one in made.paragraphs]
    assert "•\tOne" in [one.text for one in made.paragraphs]
    assert [one.text for one in section.header.paragraphs] == ["Our laboratory", "Synthetic"]
    assert section.first_page_header.paragraphs[-1].text == "Synthetic"
    room = section.page_width - section.left_margin - section.right_margin
    assert sum(column.width for column in made.tables[0].columns) == pytest.approx(room, rel=0.01)


@pytest.mark.parametrize("key", ["template", "font", "logo"])
def test_a_file_of_another_kind_is_named(tmp_path, key):
    (tmp_path / "wrong").write_text("Dear Sir or Madam")
    with pytest.raises(InputError, match=f"wrong: cannot be .*{key}"):
        check_looks(b.Report("R", **{key: tmp_path / "wrong"}))


def test_word_is_told_what_runs_from_right_to_left(tmp_path):
    content = [b.Text("He said שלום עולם, twice 两次."), b.Text("שלום עולם (AB/1).")]
    _, english, hebrew = written(tmp_path, content).paragraphs
    assert [[(run.text, run.font.rtl) for run in one.runs] for one in (english, hebrew)] == [
        [("He said ", None), ("שלום עולם", True), (", twice 两次.", None)],
        [("שלום עולם (", True), ("AB/1", None), (").", True)],
    ]
    assert ["<w:bidi/>" in one._p.xml for one in (english, hebrew)] == [False, True]


def test_the_pdf_joins_arabic_and_breaks_lines_before_it_turns_them():
    def drawn(text, room=500):
        with fonts.using(None):
            return fonts.wrap(fonts.printable(text), room, 10)

    # Meem alone, the ligature of lam and alef in its final form, and seen in its initial form.
    assert drawn("say سلام") == ["say \ufee1\ufefc\ufeb3"]
    assert drawn("אבג (דה) 12") == ["12 (הד) גבא"]
    assert drawn("אבגד הוזח", room=30) == ["דגבא", "חזוה"]


def test_the_pdf_takes_chinese_from_the_laboratorys_font(tmp_path):
    builder, glyphs = FontBuilder(1000), [".notdef", "middle", "ka"]
    builder.setupGlyphOrder(glyphs)
    builder.setupCharacterMap({ord("中"): "middle", ord("क"): "ka"})
    builder.setupGlyf({name: TTGlyphPen(None).glyph() for name in glyphs})
    builder.setupHorizontalMetrics(dict.fromkeys(glyphs, (1000, 0)))
    builder.setupHorizontalHeader()
    builder.setupNameTable({"familyName": "Few", "styleName": "Regular", "psName": "Few"})
    builder.setupOS2(fsType=0)
    builder.setupPost()
    builder.save(tmp_path / "few.ttf")

    content = [b.Text("a中 文 क"), b.Facts({"b": "中"}), b.Charts([Chart("c中", "", "", [])])]
    write_pdf(b.Report("R", content, laboratory="d中", font=tmp_path / "few.ttf"), tmp_path / "r.pdf")
    text = PdfReader(tmp_path / "r.pdf").pages[0].extract_text()
    assert text.count("中") == 4
    assert "[U+6587] [U+0915]" in text  # The font lacks the one, and the other would need shaping.
