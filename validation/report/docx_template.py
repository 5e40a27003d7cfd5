"""The empty Word document on which a report is written: the laboratory's template, or a plain A4 page."""

import io
import zipfile
from collections.abc import Callable
from pathlib import Path

import docx
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Mm, Pt, RGBColor
from lxml.etree import XMLSyntaxError

from validation.errors import InputError
from validation.files.disk import reading

#: The most bytes of a template once it is unpacked.
MOST_BYTES = 100_000_000
TABLE_STYLE = "Report Table"
_ACCENT, _MUTED, _INK = "1B3A5C", "555555", "1A1A1A"
#: Each style of paragraph: the size of its type, the space before and after, all in points, and its colour.
_STYLES = {
    "Normal": (9.5, 0, 5, _INK),
    "Title": (17, 0, 8, _ACCENT),
    "Heading 1": (12.5, 13, 5, _ACCENT),
    "Heading 2": (10.5, 8, 3, _ACCENT),
    "Caption": (8.5, 5, 4, _MUTED),
    "List Bullet": (9.5, 0, 3, _INK),
    "Header": (9, 0, 3, _ACCENT),
    "Footer": (8, 0, 0, _MUTED),
    "toc 1": (10, 0, 6, _INK),
    "Report Finding": (11, 0, 6, _INK),
    "Report Note": (8.5, 3, 6, _MUTED),
    "Report Cell": (8.5, 1.5, 1.5, _INK),
}
_HEADINGS = ("Title", "Heading 1", "Heading 2")
_BOX = "".join(
    f'<w:{side} w:val="single" w:sz="6" w:space="5" w:color="{_ACCENT}"/>'
    for side in ("top", "left", "bottom", "right")
)
#: What python-docx cannot set, as the XML of a style's paragraph properties.
_PROPERTIES = {
    "Heading 1": '<w:outlineLvl w:val="0"/>',
    "Heading 2": '<w:outlineLvl w:val="1"/>',
    "List Bullet": '<w:ind w:left="284" w:hanging="284"/>',
    "Report Finding": (
        f'<w:keepLines/><w:pBdr>{_BOX}</w:pBdr><w:shd w:val="clear" w:color="auto" w:fill="EEF2F6"/>'
        '<w:ind w:left="120" w:right="120"/>'
    ),
}
_TABLE = f"""
<w:style {nsdecls("w")} w:type="table" w:customStyle="1" w:styleId="ReportTable">
  <w:name w:val="{TABLE_STYLE}"/>
  <w:tblPr>
    <w:tblBorders>
      <w:top w:val="single" w:sz="4" w:color="D4D8DD"/>
      <w:bottom w:val="single" w:sz="4" w:color="D4D8DD"/>
      <w:insideH w:val="single" w:sz="4" w:color="D4D8DD"/>
    </w:tblBorders>
    <w:tblCellMar><w:left w:w="70" w:type="dxa"/><w:right w:w="70" w:type="dxa"/></w:tblCellMar>
  </w:tblPr>
  <w:tblStylePr w:type="firstRow">
    <w:rPr><w:b/></w:rPr>
    <w:tcPr><w:shd w:val="clear" w:color="auto" w:fill="EEF2F6"/></w:tcPr>
  </w:tblStylePr>
</w:style>"""


def new_document(template: Path | None) -> Document:
    """It has every style that a report uses. Those that the template defines are left as they are."""
    document = _opened(template) if template else docx.Document()
    section, styles = document.sections[-1], document.styles
    if not (template and section.page_width):
        section.page_width, section.page_height = Mm(210), Mm(297)
        section.left_margin = section.right_margin = section.top_margin = section.bottom_margin = Mm(19)
        section.header_distance = section.footer_distance = Mm(10)
    if not template:
        styles["Normal"].font.name = "Arial"
        for name in (*_HEADINGS, "Caption", "Header", "Footer"):
            styles[name].delete()
    for name, (size, before, after, colour) in _STYLES.items():
        if template and name in styles:
            continue
        if name not in styles:
            style = styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH, builtin=not name.startswith("Report"))
            style.element.append(parse_xml(f"<w:pPr {nsdecls('w')}>{_PROPERTIES.get(name, '')}</w:pPr>"))
            style.base_style = None if name == "Normal" else styles["Normal"]
        style = styles[name]
        style.font.size, style.font.color.rgb = Pt(size), RGBColor.from_string(colour)
        layout = style.paragraph_format
        layout.space_before, layout.space_after, layout.line_spacing = Pt(before), Pt(after), 1.05
        if name in _HEADINGS:
            style.font.bold = layout.keep_with_next = style.quick_style = True
    if TABLE_STYLE not in styles:
        styles.element.append(parse_xml(_TABLE))
    return document


def _opened(path: Path) -> Document:
    def as_document(name: str, content: bytes) -> bytes:
        """A .dotx differs from a .docx in this one word."""
        types = name == "[Content_Types].xml"
        return content.replace(b".template.main+xml", b".document.main+xml") if types else content

    with reading(path):
        content = path.read_bytes()
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            size = sum(member.file_size for member in archive.infolist())
        if size <= MOST_BYTES:
            return docx.Document(io.BytesIO(repacked(content, as_document)))
    except (zipfile.BadZipFile, KeyError, ValueError, XMLSyntaxError) as error:
        raise InputError(
            f"{path}: cannot be read as a template. Save it in Word as a .docx or .dotx file, without macros "
            "or a password."
        ) from error
    raise InputError(f"{path}: holds over {MOST_BYTES // 10**6} MB. Give a template with smaller pictures.")


def repacked(package: bytes, change: Callable[[str, bytes], bytes] = lambda _, content: content) -> bytes:
    """A Word file without the times at which its parts were written, and with `change` made to each."""
    result = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(package)) as old, zipfile.ZipFile(result, "w") as new:
        for name in old.namelist():
            new.writestr(zipfile.ZipInfo(name), change(name, old.read(name)), zipfile.ZIP_DEFLATED, 1)
    return result.getvalue()
