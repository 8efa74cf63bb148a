"""Word's own charts, which the reader's program draws with the reader's fonts: the server needs neither.

Word and Excel share one chart format. So XlsxWriter makes a workbook with the data and the chart, the chart is copied
into the document, and the workbook goes along as its editable data.
"""

import io
import zipfile
from collections.abc import Sequence
from typing import Any, NamedTuple

from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Cm
from lxml import etree
from xlsxwriter import Workbook

from cases.exports.tables import text_width
from cases.exports.word import LATIN_FONT, TEXT_WIDTH_CM, WordDocument, plain

SHEET = "Data"
FONT = {"name": LATIN_FONT, "size": 9, "bold": False}
SMALL = FONT | {"size": 7}
TICKS = {"major_tick_mark": "outside", "minor_tick_mark": "none", "num_font": FONT}
GRID = {"visible": True, "line": {"color": "#dae2e9"}}
MOST_BARS = 127  # in a row: each takes two series, of which a chart holds 255


class Line(NamedTuple):
    name: str
    x: Sequence[float]
    y: Sequence[float]
    look: dict[str, Any]  # XlsxWriter's options for the series
    in_legend: bool = True


class Bar(NamedTuple):
    start: float
    end: float
    label: str
    colour: str


def add_lines(report: WordDocument, lines: Sequence[Line], x_title: str, y_title: str) -> None:
    """Shares against hours."""
    data, book, sheet = _workbook()
    chart = book.add_chart({"type": "scatter", "subtype": "straight"})
    for number, line in enumerate(lines):
        x, y = 2 * number, 2 * number + 1
        sheet.write_column(0, x, [x_title, *line.x])
        sheet.write_column(0, y, [plain(line.name), *line.y])
        chart.add_series(
            {"name": [SHEET, 0, y], "categories": _cells(x, len(line.x)), "values": _cells(y, len(line.y)), **line.look}
        )
    lowest = max(0, int(10 * min(min(line.y) for line in lines) - 0.1) / 10)
    chart.set_x_axis(_hours_axis(x_title, max(max(line.x) for line in lines)))
    chart.set_y_axis(_axis(y_title) | {"num_format": "0%", "min": lowest, "max": 1})
    hidden = [number for number, line in enumerate(lines) if not line.in_legend]
    chart.set_legend({"position": "bottom", "font": FONT, "delete_series": hidden})
    _embed(report, data, book, chart, y_title, height_cm=9)


def add_gantt(report: WordDocument, rows: dict[str, list[Bar]], x_title: str, last: float) -> None:
    """Stacked bars, in which every other one is an invisible wait."""
    data, book, sheet = _workbook()
    chart = book.add_chart({"type": "bar", "subtype": "stacked"})
    sheet.write_column(1, 0, [plain(name) for name in rows])
    ended = [0.0] * len(rows)
    for turn in range(min(MOST_BARS, max(map(len, rows.values())))):
        bars = [row[turn] if turn < len(row) else Bar(last, last, "", "#ffffff") for row in rows.values()]
        waits = [max(0.0, bar.start - end) for bar, end in zip(bars, ended, strict=True)]
        lengths = [bar.end - bar.start for bar in bars]
        ended = [end + wait + length for end, wait, length in zip(ended, waits, lengths, strict=True)]
        shown = {
            "points": [{"fill": {"color": bar.colour}, "border": {"color": "#ffffff"}} for bar in bars],
            "data_labels": {
                "value": True,
                "position": "center",
                "font": SMALL,
                "custom": [_label(bar, last) for bar in bars],
            },
        }
        for column, values, look in ((2 * turn + 1, waits, {"fill": {"none": True}}), (2 * turn + 2, lengths, shown)):
            sheet.write_column(1, column, values)
            chart.add_series(
                {"categories": _cells(0, len(rows)), "values": _cells(column, len(rows)), "gap": 40, **look}
            )
    chart.set_x_axis(_hours_axis(x_title, last))
    chart.set_y_axis({"reverse": True, "crossing": "max", "interval_unit": 1, **TICKS})
    chart.set_legend({"none": True})
    _embed(report, data, book, chart, x_title, height_cm=min(22, 2.2 + 0.65 * len(rows)))


def _label(bar: Bar, last: float) -> dict[str, Any]:
    """Only where it fits, at about 80 letters to the chart's width. XlsxWriter takes a leading = for a formula."""
    text = plain(bar.label).lstrip("=")
    fits = text and (bar.end - bar.start) / last * 80 >= text_width(text) + 0.5
    return {"value": text, "font": SMALL} if fits else {"delete": True}


def _workbook() -> tuple[io.BytesIO, Any, Any]:
    data = io.BytesIO()
    book = Workbook(data, {"in_memory": True, "strings_to_formulas": False, "strings_to_urls": False})
    return data, book, book.add_worksheet(SHEET)


def _cells(column: int, count: int) -> list[Any]:
    return [SHEET, 1, column, count, column]


def _axis(title: str) -> dict[str, Any]:
    return {"name": title, "name_font": FONT, "major_gridlines": GRID, **TICKS}


def _hours_axis(title: str, last: float) -> dict[str, Any]:
    step = next(step for step in (1, 2, 4, 6, 12, 24) if last / step <= 12)
    return _axis(title) | {"min": 0, "max": last, "major_unit": step, "num_format": "0"}


def _embed(report: WordDocument, data: io.BytesIO, book: Any, chart: Any, description: str, height_cm: float) -> None:
    chart.set_chartarea({"border": {"none": True}})
    chart.set_title({"none": True})
    book.get_worksheet_by_name(SHEET).insert_chart(0, 0, chart, {"y_offset": 600})
    book.close()
    space = etree.fromstring(zipfile.ZipFile(data).read("xl/charts/chart1.xml"))
    for printing in space.findall(qn("c:printSettings")):
        space.remove(printing)
    etree.SubElement(space, qn("c:externalData"), {qn("r:id"): "rId1"})  # the chart's only relationship, made below

    main = report.document.part
    package: Any = main.package
    xml = etree.tostring(space, xml_declaration=True, encoding="UTF-8", standalone=True)
    part = Part(package.next_partname("/word/charts/chart%d.xml"), CONTENT_TYPE.DML_CHART, xml, package)
    name = package.next_partname("/word/embeddings/data%d.xlsx")
    part.relate_to(Part(name, CONTENT_TYPE.SML_SHEET, data.getvalue(), package), RELATIONSHIP_TYPE.PACKAGE)
    drawing = parse_xml(
        f"<w:drawing {nsdecls('w', 'wp', 'a', 'c', 'r')}><wp:inline distL='0' distR='0'>"
        f'<wp:extent cx="{Cm(TEXT_WIDTH_CM)}" cy="{Cm(height_cm)}"/><wp:docPr id="{main.next_id}" name="Chart"/>'
        '<a:graphic><a:graphicData uri="http://schemas.openxmlformats.org/drawingml/2006/chart">'
        f'<c:chart r:id="{main.relate_to(part, RELATIONSHIP_TYPE.CHART)}"/>'
        "</a:graphicData></a:graphic></wp:inline></w:drawing>"
    )
    next(drawing.iter(qn("wp:docPr"))).set("descr", plain(description))
    report.figure()._r.append(drawing)
