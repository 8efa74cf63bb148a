"""A table of past events, checked row by row."""

import hashlib
import unicodedata
from collections.abc import Mapping
from datetime import UTC, datetime, tzinfo

from pydantic import BaseModel

from cases.incidents.importing.times import TimeReader
from cases.incidents.models import NARRATIVE_MAX_LENGTH
from ml.tables import Row, fold, read_table
from portal.notices import InputError, Notice

MAX_ROWS = 20_000
TITLE_MAX_LENGTH = 200
COLUMNS = {
    "title": ["name", "event", "incident", "标题", "名称", "事件", "事件名称", "事件标题", "事故名称", "灾害名称"],
    "narrative": [
        *("what happened", "description", "summary", "details", "account", "text"),
        *("经过", "事件经过", "事故经过", "简要经过", "发生了什么", "描述", "事件描述", "情况描述", "灾情描述"),
        *("概况", "事件概况", "事故概况", "简要情况", "基本情况", "情况", "灾情", "内容", "详情"),
    ],
    "date": ["day", "日期", "发生日期", "事发日期"],
    "time": ["when", "when it happened", "occurred at", "date and time", "datetime", "时间", "发生时间", "事发时间"],
    "place": ["location", "地点", "发生地点", "事发地点"],
    "losses": ["loss", "damage", "损失", "损失情况", "伤亡情况"],
    "terminal": ["码头", "码头名称"],
}
NOT_KNOWN = {"", "不详", "未知", "无", "unknown", "na"}


class PastEvent(BaseModel):
    line: int
    title: str
    narrative: str
    occurred_at: datetime | None = None
    terminal: int | None = None
    key: str = ""  # the same for the same event, however the file was saved
    errors: list[Notice] = []


def read_events(data: bytes, *, zone: tzinfo, terminals: Mapping[str, int | None]) -> list[PastEvent]:
    """`terminals` gives the key for each `terminal_name`, or None where two terminals share it."""
    rows = read_table(data, COLUMNS, required=["title", "narrative"])
    if len(rows) > MAX_ROWS:
        raise InputError("The table has more than %(limit)s rows. Split it.", limit=MAX_ROWS)
    times = TimeReader(map(_when, rows), zone)
    return [_event(row, times, terminals) for row in rows]


def terminal_name(name: str) -> str:
    return _compact(name).casefold()


def event_key(title: str, occurred_at: datetime | None, narrative: str) -> str:
    when = f"{occurred_at.astimezone(UTC):%Y%m%d%H%M}" if occurred_at else ""
    return hashlib.sha256(f"{_compact(title)}\n{when}\n{_compact(narrative)}".encode()).hexdigest()


def _compact(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", text).split())


def _when(row: Row) -> str:
    """From one column or two. A time column may repeat the date, and a date cell may carry a midnight."""
    day, time = (cell if fold(cell) not in NOT_KNOWN else "" for cell in (row["date"], row["time"]))
    day = day.removesuffix(" 00:00:00") if time else day
    return time if time.startswith(day) else f"{day} {time}".strip()


def _event(row: Row, times: TimeReader, terminals: Mapping[str, int | None]) -> PastEvent:
    parts = [row["place"] and f"地点：{row['place']}。", row["narrative"], row["losses"] and f"损失：{row['losses']}"]
    event = PastEvent(line=row.line, title=row["title"], narrative="\n".join(filter(None, parts)))
    errors = event.errors
    if not event.title:
        errors.append(Notice.of("It has no title."))
    elif len(event.title) > TITLE_MAX_LENGTH:
        errors.append(Notice.of("The title has more than %(limit)s characters.", limit=TITLE_MAX_LENGTH))
    if not row["narrative"]:
        errors.append(Notice.of("It does not say what happened."))
    elif len(event.narrative) > NARRATIVE_MAX_LENGTH:
        errors.append(Notice.of("The account has more than %(limit)s characters.", limit=NARRATIVE_MAX_LENGTH))
    try:
        event.occurred_at = times.read(when) if (when := _when(row)) else None
    except InputError as error:
        errors.append(error.notice)
    if event.occurred_at and event.occurred_at > datetime.now(UTC):
        errors.append(Notice.of("A past event cannot lie in the future."))
    if fold(name := row["terminal"]) not in NOT_KNOWN:
        event.terminal = terminals.get(terminal_name(name))
        if not event.terminal:
            errors.append(Notice.of("“%(name)s” is not the name of exactly one of your terminals.", name=name[:80]))
    event.key = event_key(event.title, event.occurred_at, event.narrative)
    return event
