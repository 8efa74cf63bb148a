"""Dates and times as people write them in a table. Nothing is guessed."""

import re
import unicodedata
from collections.abc import Iterable
from datetime import datetime, timedelta, tzinfo

from dateutil import parser

from portal.notices import InputError

EARLIEST_YEAR = 1901
EXCEL_EPOCH = datetime(1899, 12, 30)

_YEAR_LAST = re.compile(r"(\d{1,2})[-/.](\d{1,2})[-/.]\d{4}")
_EXCEL_DAY = re.compile(r"[2-5]\d{4}(\.\d+)?")  # what a date turns into when its cell loses its format
_CHINESE = [
    (re.compile(pattern), plain)
    for pattern, plain in [
        (r"\(?(?:星期|周)[一二三四五六日天]\)?|[许约左右]", " "),
        (r"(\d{4}) ?[年.] ?(\d{1,2}) ?[月.] ?(\d{1,2}) ?[日号]?", r"\1-\2-\3 "),
        (r"(\d{1,2})[时点](\d{1,2})(?:分(\d{1,2})秒|分)?", lambda m: f"{m[1]}:{m[2]}:{m[3] or 0}"),
        (r"(\d{1,2})[时点]半", r"\1:30"),
        (r"(\d{1,2})[时点]整?", r"\1:00"),
        (r"(?:凌晨|早上|早晨|上午) ?((?:0?\d|1[01]):[\d:]+)", r" \1"),
        (r"(?:下午|傍晚|晚上?) ?((?:0?[1-9]|1[013-9]|2\d):[\d:]+)", r" \1 PM"),
        (r"(?:中午|下午) ?(12:[\d:]+)", r" \1"),
    ]
]


class TimeReader:
    """Reads one column. Whether 03/04/2021 puts the day first is learned from the column's other dates."""

    def __init__(self, column: Iterable[str], zone: tzinfo) -> None:
        pairs = [(int(m[1]), int(m[2])) for cell in column if (m := _YEAR_LAST.match(_plain(cell)))]
        orders = {first > 12 for first, second in pairs if (first > 12) != (second > 12)}
        self._day_first = orders.pop() if len(orders) == 1 else None
        self._zone = zone

    def read(self, cell: str) -> datetime:
        text = _plain(cell)
        year_last = _YEAR_LAST.match(text)
        if year_last and self._day_first is None and _is_ambiguous(year_last):
            raise InputError(
                "In “%(value)s” the day and the month could be either way. Put the year first.", value=cell
            )
        moment = _parse(text, day_first=bool(year_last and self._day_first))
        if not moment:
            raise InputError("“%(value)s” is not a whole date. Write it like 2021-07-25 14:30.", value=cell[:40])
        return moment if moment.tzinfo else moment.replace(tzinfo=self._zone)


def _plain(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell[:80]).strip().lstrip("'")


def _is_ambiguous(year_last: re.Match[str]) -> bool:
    first, second = int(year_last[1]), int(year_last[2])
    return first != second and max(first, second) <= 12


def _parse(text: str, *, day_first: bool) -> datetime | None:
    if _EXCEL_DAY.fullmatch(text):
        return EXCEL_EPOCH + timedelta(seconds=round(float(text) * 86_400))
    for pattern, plain in _CHINESE:
        text = pattern.sub(plain, text)  # type: ignore[call-overload]
    text = re.sub(r"(?:UTC|GMT)(?=[+-])", "", text)  # or the parser would turn the sign round
    try:
        # The parser fills in what is missing, so a date is whole only if two different fillings agree.
        one, other = (
            parser.parse(text, default=filling, dayfirst=day_first, tzinfos=_known_zone)
            for filling in (datetime(2000, 1, 1), datetime(2004, 3, 2))
        )
        is_whole = one == other and f"{one.year}" in text
    except (ValueError, OverflowError, ArithmeticError):
        return None
    return one if is_whole and EARLIEST_YEAR <= one.year < 3000 else None


def _known_zone(name: str | None, offset: int | None) -> int | None:
    if name and offset is None:  # CST is China's, Cuba's and Chicago's
        raise ValueError(name)
    return offset
