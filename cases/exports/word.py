"""A Word document, built from headings, paragraphs, tables and pictures. Whatever it is given stays text."""

import io
import re
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

import docx
from django.utils import timezone
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Cm, Pt, RGBColor

from cases.exports.tables import Cell, Table, cell, text_width

TEXT_WIDTH_CM = 17.0
LATIN_FONT, CHINESE_FONT = "Arial", "Microsoft YaHei"  # only names: the reader's program supplies or replaces them
INK, MUTED, ALARM, RULE, HEADING_FILL = "14232F", "526575", "B3261E", "B7C2CC", "E0F1F6"
NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def plain(text: Any) -> str:
    """Without the control characters that would make the file unreadable."""
    return NOT_XML.sub(" ", str(text))


class WordDocument:
    def __init__(self, title: str, footer: str) -> None:
        self.document = document = docx.Document()
        properties = document.core_properties
        properties.title, properties.author, properties.comments = plain(title)[:255], "Breakwater", ""
        properties.created = properties.modified = timezone.now()
        page = document.sections[0]
        page.page_width, page.page_height = Cm(21), Cm(29.7)
        page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Cm(2)
        sizes = {"Normal": 10, "Title": 19, "Heading 1": 14, "Heading 2": 11, "Caption": 8.5, "Footer": 8}
        for name, size in sizes.items():
            _restyle(document.styles[name], size, MUTED if size < 10 else INK)
        document.styles["Normal"].paragraph_format.space_after = Pt(5)
        document.styles["Caption"].font.bold = False
        for border in document.styles["Table Grid"].element.xpath(".//w:tblBorders/*"):
            border.set(qn("w:color"), RULE)
        cells = document.styles.add_style("Table Text", document.styles["Normal"].type)
        _restyle(cells, 9, INK)
        cells.paragraph_format.space_before = cells.paragraph_format.space_after = Pt(2)
        cells.paragraph_format.line_spacing = 1

        foot = page.footer.paragraphs[0]
        foot.add_run(f"{plain(footer)} · ")
        number = _element("w:fldSimple", instr="PAGE")
        number.append(foot.add_run("1")._r)
        foot._p.append(number)
        self.heading(title, level=0)

    def heading(self, text: Any, level: int = 1) -> None:
        self.document.add_heading(plain(text), level)

    def paragraph(self, text: Any, style: str | None = None) -> None:
        self.document.add_paragraph(plain(text), style)

    def caption(self, text: Any) -> None:
        self.paragraph(text, "Caption")

    def bullets(self, items: Iterable[Any]) -> None:
        for item in items:
            self.paragraph(item, "List Bullet")

    def warning(self, text: Any) -> None:
        run = self.document.add_paragraph().add_run(plain(text))
        run.bold, run.font.color.rgb = True, RGBColor.from_string(ALARM)

    def legend(self, entries: Iterable[tuple[str, Any]]) -> None:
        """Each entry is a colour, as "#rrggbb", and its meaning."""
        line = self.document.add_paragraph(style="Caption")
        for colour, label in entries:
            line.add_run("■\u00a0").font.color.rgb = RGBColor.from_string(colour[1:].upper())
            line.add_run(f"{plain(label)}    ")

    def picture(self, png: bytes, description: str) -> None:
        picture = self.figure().add_picture(io.BytesIO(png), width=Cm(TEXT_WIDTH_CM))
        picture._inline.attrib.update({"distL": "0", "distR": "0"})
        picture._inline.docPr.set("descr", plain(description))

    def figure(self) -> Any:
        """An empty run for a picture or a chart, which stays on the page of the caption that follows it."""
        paragraph = self.document.add_paragraph()
        paragraph.paragraph_format.keep_with_next = True
        return paragraph.add_run()

    def facts(self, pairs: Iterable[tuple[Any, Any]]) -> None:
        """Those that have a value."""
        self.table(Table("", [], [pair for pair in pairs if pair[1]]))

    def table(self, table: Table) -> None:
        """Its heading is repeated on each page. A table with no rows is left out, title and all."""
        if not (rows := [[cell(value) for value in row] for row in table.rows]):
            return
        if table.title:
            self.heading(table.title, level=2)
        has_heading = bool(table.columns)
        numeric = [
            2 * sum(isinstance(x, int | float) for x in column) > len(rows) for column in zip(*rows, strict=True)
        ]
        texts = [list(map(str, table.columns))] * has_heading + [list(map(_written, row)) for row in rows]
        grid = self.document.add_table(0, len(numeric), "Table Grid")
        grid.autofit = False
        for column, width in zip(grid.columns, _widths(texts, has_heading), strict=True):
            column.width = Cm(width)
        style = self.document.styles["Table Text"].style_id
        for number, line in enumerate(texts):
            row, is_heading = grid.add_row(), has_heading and not number
            row._tr.get_or_add_trPr().append(_element("w:tblHeader" if is_heading else "w:cantSplit"))
            for box, text, is_number in zip(row.cells, line, numeric, strict=True):
                paragraph = box.paragraphs[0]
                paragraph._p.style = style  # by id: finding it by name for every cell would take most of the time
                paragraph.add_run(plain(text)).bold = is_heading or None
                paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT if is_number else None
                if number < min(2, len(texts) - 1):  # or a page could end on a table's first row
                    paragraph.paragraph_format.keep_with_next = True
                if is_heading:
                    box._tc.get_or_add_tcPr().append(_element("w:shd", val="clear", fill=HEADING_FILL))
        self.paragraph("", "Table Text")

    def saved(self) -> io.BytesIO:
        file = io.BytesIO()
        self.document.save(file)
        file.seek(0)
        return file


def _element(tag: str, **attributes: str) -> Any:
    return OxmlElement(tag, {qn(f"w:{name}"): value for name, value in attributes.items()})


def _restyle(style: Any, points: float, colour: str) -> None:
    properties = style.element.get_or_add_rPr()
    properties.get_or_add_rFonts().attrib.clear()  # the theme's fonts would outrank ours
    style.font.name, style.font.size, style.font.color.rgb = LATIN_FONT, Pt(points), RGBColor.from_string(colour)
    properties.rFonts.set(qn("w:eastAsia"), CHINESE_FONT)
    properties.append(_element("w:lang", eastAsia="zh-CN"))


def _written(value: Cell) -> str:
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d %H:%M}"
    return "" if value is None else f"{value:,.10g}" if isinstance(value, float) else str(value)


def _widths(texts: Sequence[Sequence[str]], has_heading: bool) -> list[float]:
    """In centimetres, by each column's longest text. A heading may wrap."""
    needs = [
        min(70, max(8, text_width(column[0]) // (1 + has_heading), *map(text_width, column[1:]))) + 3
        for column in zip(*texts, strict=True)
    ]
    return [TEXT_WIDTH_CM * need / sum(needs) for need in needs]
