"""Any table as a CSV or Excel download.

A view returns `download(request, table)` when the address has `?export=`, and its page includes
components/export.html, whose two links add that parameter to the page's own filters.
"""

import csv
import io
import math
import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, tzinfo
from decimal import Decimal
from itertools import chain, islice
from numbers import Integral, Real
from typing import IO, Any

from django.http import FileResponse, Http404, HttpRequest, HttpResponseBase, StreamingHttpResponse
from django.utils import timezone, translation
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _

SHEET_ROWS = 1_048_576  # Excel's limits
CELL_CHARACTERS = 32_767
CHUNK_CHARACTERS = 64_000
FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")  # Chinese Excel takes the full-width signs too
NOT_IN_NAMES = re.compile(r"""[\\/:*?"'<>|\[\]\x00-\x1f\x7f\u202a-\u202e\u2066-\u2069]+""")

Cell = str | int | float | date | None


@dataclass(frozen=True)
class Table:
    """Titles and cells are already in the reader's language. Rows may be lazy, and are read once."""

    title: str
    columns: Sequence[Any]
    rows: Iterable[Sequence[Any]]


def download(request: HttpRequest, *tables: Table, name: str = "") -> HttpResponseBase:
    """The format that `?export=` names. Several tables become a sheet each, or follow one another in the CSV."""
    name = name or tables[0].title
    match request.GET.get("export"):
        case "csv":
            chunks = _csv_chunks(tables, translation.get_language(), timezone.get_current_timezone())
            disposition = content_disposition_header(True, file_name(name, "csv")) or ""
            return StreamingHttpResponse(
                chunks, content_type="text/csv; charset=utf-8", headers={"Content-Disposition": disposition}
            )
        case "xlsx":
            file = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
            write_excel(file, tables)
            file.seek(0)
            return FileResponse(
                file,
                as_attachment=True,
                filename=file_name(name, "xlsx"),
                content_type="application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
            )
    raise Http404


def file_name(title: str, extension: str) -> str:
    """A name that every file system takes, whatever the title holds."""
    return f"{_plain(title)[:60].strip(' .') or 'breakwater'}.{extension}"


def text_width(text: str) -> int:
    """In Latin letters. A Chinese character is two wide, and takes two bytes in this encoding."""
    return len(text.encode("gb18030", "replace"))


def write_excel(file: IO[bytes], tables: Sequence[Table]) -> None:
    """Rows go to disk as they come, so memory does not grow with the table."""
    from xlsxwriter import Workbook  # only when asked for: it would slow every start

    with Workbook(file, {"constant_memory": True, "use_zip64": True}) as book:
        heading = book.add_format({"bold": True, "bottom": 1, "text_wrap": True, "valign": "top"})
        day, minute = (book.add_format({"num_format": code}) for code in ("yyyy-mm-dd", "yyyy-mm-dd hh:mm"))
        for table in tables:
            rows = iter(table.rows)
            first = list(islice(rows, 50))
            sheet = _sheet(book, table, heading, first)
            for number, row in enumerate(chain(first, rows)):
                line = number % (SHEET_ROWS - 1) + 1
                if number and line == 1:
                    sheet = _sheet(book, table, heading, first)
                for column, value in enumerate(map(cell, row)):
                    if isinstance(value, str):  # never write(), which would make "=1+1" a formula
                        sheet.write_string(line, column, _shortened(value))
                    elif isinstance(value, date):
                        sheet.write_datetime(line, column, value, minute if isinstance(value, datetime) else day)
                    elif value is not None:
                        sheet.write_number(line, column, value)


def cell(value: Any) -> Cell:
    """Numbers stay numbers, times become local, unknown stays empty, and the rest is text."""
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, bool):
        return _("Yes") if value else _("No")
    if isinstance(value, Integral):
        return int(value) if abs(int(value)) < 10**15 else str(value)  # Excel keeps 15 digits
    if isinstance(value, Real | Decimal):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, datetime):
        return (timezone.make_naive(value) if timezone.is_aware(value) else value).replace(microsecond=0)
    return value if isinstance(value, date) else str(value)


def _csv_chunks(tables: Sequence[Table], language: str | None, zone: tzinfo) -> Iterator[str]:
    """This runs after the view has returned, so it takes the reader's language and time zone along."""
    text = io.StringIO()
    text.write("\ufeff")  # without the mark, Chinese Excel reads UTF-8 as GBK
    writer = csv.writer(text)
    with translation.override(language), timezone.override(zone):
        for number, table in enumerate(tables):
            title: list[list[str]] = [[]] * bool(number) + [[table.title]] * (len(tables) > 1)
            for row in chain(title, [table.columns], table.rows):
                writer.writerow([f"'{x}" if isinstance(x, str) and FORMULA.match(x) else x for x in map(cell, row)])
                if text.tell() > CHUNK_CHARACTERS:
                    yield text.getvalue()
                    text.seek(0)
                    text.truncate()
    yield text.getvalue()


def _sheet(book: Any, table: Table, heading: Any, first_rows: list[Sequence[Any]]) -> Any:
    """A new sheet with a name of its own, a frozen heading, and columns as wide as the first rows need."""
    name = _plain(table.title)[:27].strip() or "Sheet"
    if name.lower() in ["history", *(sheet.name.lower() for sheet in book.worksheets())]:  # Excel reserves History
        name = f"{name}_{len(book.worksheets()) + 1}"
    sheet = book.add_worksheet(name)
    sheet.freeze_panes(1, 0)
    for column, title in enumerate(table.columns):
        values = [title, *(cell(row[column]) for row in first_rows if column < len(row))]
        widest = max(text_width(str(value)[:60]) for value in values)
        sheet.set_column(column, column, min(widest + 2, 60))
        sheet.write_string(0, column, str(title), heading)
    return sheet


def _shortened(text: str) -> str:
    return text if len(text) <= CELL_CHARACTERS else text[: CELL_CHARACTERS - 1] + "…"


def _plain(title: str) -> str:
    return " ".join(NOT_IN_NAMES.sub(" ", str(title)).split())
