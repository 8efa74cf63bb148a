import csv
import io
from datetime import UTC, datetime

import numpy as np
import openpyxl
import pytest
from django.http import Http404
from django.template.loader import render_to_string
from hypothesis import given, settings
from hypothesis import strategies as st

from cases.exports import tables
from cases.exports.tables import Table, download, file_name

NOON = datetime(2026, 8, 9, 4, 0, tzinfo=UTC)
ROW = ["=1+1", "＝SUM(A1)", " @x", "台风", "0081", -2.5, np.int64(3), None, float("nan"), True, NOON]


def fetch(rf, kind, *tables):
    return b"".join(download(rf.get("/", {"export": kind}), *tables).streaming_content)


def test_csv_is_marked_as_utf8_and_holds_no_formula(rf):
    data = fetch(rf, "csv", Table("t", ["=head"], [ROW]))
    assert data.startswith(b"\xef\xbb\xbf")
    assert list(csv.reader(io.StringIO(data.decode("utf-8-sig")))) == [
        ["'=head"],
        ["'=1+1", "'＝SUM(A1)", "' @x", "台风", "0081", "-2.5", "3", "", "", "Yes", "2026-08-09 12:00:00"],
    ]


def test_excel_keeps_text_as_text_and_numbers_as_numbers(rf):
    sheet = openpyxl.load_workbook(io.BytesIO(fetch(rf, "xlsx", Table("t", ["=head"], [ROW])))).active
    assert [c.value for c in sheet[2]] == [*ROW[:7], None, None, "Yes", datetime(2026, 8, 9, 12)]
    assert {c.data_type for c in (sheet["A1"], *sheet[2][:5])} == {"s"}


def test_every_table_gets_a_sheet_and_a_long_one_continues(rf, monkeypatch):
    monkeypatch.setattr(tables, "SHEET_ROWS", 3)
    data = fetch(rf, "xlsx", Table("a/b", ["n"], ([n] for n in range(3))), Table("A:B", ["empty"], []))
    book = openpyxl.load_workbook(io.BytesIO(data))
    assert [[row[0] for row in sheet.values] for sheet in book] == [["n", 0, 1], ["n", 2], ["empty"]]


def test_csv_starts_before_the_last_row_is_read(rf):
    rows = iter([[n, "x" * 100] for n in range(5000)])
    response = download(rf.get("/", {"export": "csv"}), Table("t", ["n", "x"], rows))
    first = next(response.streaming_content)
    assert rows.__length_hint__() > 4000
    assert (first + b"".join(response.streaming_content)).count(b"\r\n") == 5001


def test_an_unknown_format_is_not_found(rf):
    with pytest.raises(Http404):
        fetch(rf, "pdf", Table("t", [], []))


@settings(derandomize=True, max_examples=50)
@given(st.text(alphabet='a台./\\"\r\n:\u202e ', max_size=90))
def test_file_names_are_safe(title):
    name = file_name(title, "csv")
    assert not set(name) & set('/\\"\r\n:\u202e')
    assert not name.startswith((".", " "))
    assert len(name.encode()) < 255


def test_links_keep_filters_and_drop_the_page(rf):
    html = render_to_string("components/export.html", {"table": "gaps"}, request=rf.get("/?q=a&page=3"))
    assert 'href="?q=a&amp;export=csv&amp;table=gaps"' in html
