"""Text, fields and links within a paragraph of a Word document."""

from typing import Any

from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.text.paragraph import Paragraph

from validation.report.direction import reads_leftwards, stretches
from validation.report.formats import clean

#: The properties of a paragraph that have to stand after its direction.
_AFTER_DIRECTION = ("w:spacing", "w:ind", "w:jc")


def element(tag: str, **attributes: object) -> Any:
    return OxmlElement(f"w:{tag}", {qn(f"w:{name}"): str(value) for name, value in attributes.items()})


def write(paragraph: Paragraph, text: str) -> None:
    """Add text. Word has to be told which parts run from right to left."""
    if reads_leftwards(text) and not paragraph.runs:
        paragraph._p.get_or_add_pPr().insert_element_before(element("bidi"), *_AFTER_DIRECTION)
    for piece, leftwards in stretches(clean(text)):
        run = paragraph.add_run(piece)
        if leftwards:
            run.font.rtl = True


def field(paragraph: Paragraph, instruction: str, value: str = "") -> None:
    """Add a field, such as a page's number. It shows `value` until it is updated."""
    begin_field(paragraph, instruction)
    paragraph.add_run(value)
    end_field(paragraph)


def begin_field(paragraph: Paragraph, instruction: str) -> None:
    code = element("instrText")
    code.text = instruction
    for part in (element("fldChar", fldCharType="begin"), code, element("fldChar", fldCharType="separate")):
        paragraph.add_run()._r.append(part)


def end_field(paragraph: Paragraph) -> None:
    paragraph.add_run()._r.append(element("fldChar", fldCharType="end"))


def bookmark(paragraph: Paragraph, name: str, number: int) -> None:
    """Mark the paragraph's text. No other bookmark of the document may have this `number`."""
    paragraph._p.insert(1, element("bookmarkStart", id=number, name=name))
    paragraph._p.append(element("bookmarkEnd", id=number))


def link(paragraph: Paragraph, text: str, name: str) -> None:
    """Add text that leads to a bookmark."""
    before, leading = len(paragraph.runs), element("hyperlink", anchor=name)
    write(paragraph, text)
    leading.extend(run._r for run in paragraph.runs[before:])
    paragraph._p.append(leading)
