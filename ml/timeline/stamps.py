"""The words that give a time: 8月12日23时34分, 次日凌晨, 半小时后, at 1412 EDT on March 6, two hours later."""

import calendar
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import timedelta, timezone, tzinfo
from typing import Any
from zoneinfo import ZoneInfo

from graphs.spans import Span
from ml.matching.timing import DAY_PARTS
from ml.timeline.plain import FIGURE, Plain, figure

_MONTHS = {name[:3].lower(): month for month, name in enumerate(calendar.month_name) if month}
_MONTH = (
    r"(?i:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?"
    r"|nov(?:ember)?|dec(?:ember)?)\b\.?|(?:May|MAY)\b"
)
_SMALL = r"(?:\d{1,2}|[零一二两三四五六七八九十]{1,3})"
_YEAR = r"(?:19|20)\d\d"
_PARTS = {**DAY_PARTS, "深夜": (22, 28), "午夜": (24, 24), "正午": (12, 12)} | {
    "early hours": (0, 6), "early morning": (4, 8), "morning": (5, 12), "noon": (12, 12), "midday": (12, 12),
    "early afternoon": (12, 15), "afternoon": (12, 18), "evening": (17, 23), "night": (19, 30), "midnight": (24, 24),
}  # fmt: skip
# Days from the day last spoken of, and from the day of writing.
_DAYS_ON = {"当天": 0, "当日": 0, "同日": 0, "当": 0, "次日": 1, "翌日": 1, "第二天": 1, "that day": 0, "same day": 0}
_DAYS_ON |= {"that": 0, "next day": 1, "following day": 1, "next": 1, "following": 1}
_DAYS_AGO = {"今": 0, "昨": 1, "前": 2, "today": 0, "this": 0, "yesterday": 1, "last": 1}
# CST and BST are left out: each stands for two zones.
_OFFSETS = {"UTC": 0, "GMT": 0, "Z": 0, "世界时": 0, "北京时间": 8, "Beijing time": 8, "HKT": 8, "SGT": 8, "JST": 9}
_OFFSETS |= {"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "CET": 1, "CEST": 2}
_OFFSETS |= {"EET": 2, "EEST": 3, "KST": 9, "格林尼治时间": 0}
_ZONES = {"Pacific": "America/Los_Angeles", "Eastern": "America/New_York", "Central": "America/Chicago"}
_SECONDS = {"秒": 1, "sec": 1, "分": 60, "min": 60, "小时": 3600, "钟头": 3600, "hour": 3600, "hr": 3600}
_SECONDS |= {"天": 86400, "day": 86400}
_ABOUT = r"(?:(?:about|around|approximately|approx\.?|roughly|some) )?"
_LENGTH = (
    rf"(?P<count>{FIGURE}|半|\b(?i:half an|an?)\b)(?P<half>个半)?[个多余]{{0,2}} ?"
    r"(?P<unit>秒|分|小时|钟头|天|sec|min|hour|hr|day)(?:钟|(?:ond|ute)?s?\b)?"
)
_OF_DAY = "(?= (?:morning|afternoon|evening|night))"
_CHINESE_PARTS = "|".join(sorted((part for part in _PARTS if len(part) == 2), reverse=True))

# Each kind of token with its spellings. Of two that overlap, the one that starts first and is longer counts.
_TOKENS = [
    (kind, re.compile(pattern))
    for kind, pattern in (
        ("date", rf"(?:(?P<year>{_YEAR})年)?(?<!\d)(?P<month>{_SMALL})月(?P<day>{_SMALL})[日号]"),
        ("date", r"(?<![\d.第月-])(?P<day>\d{1,2})日(?![内均元]|[以之]?[内前后])"),
        ("date", rf"(?<![\d.])(?P<year>{_YEAR})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)(?!\d)"),
        ("date", rf"(?<![\d.])(?P<either>\d\d?)[-/.](?P<other>\d\d?)[-/.](?P<year>{_YEAR})(?!\d)"),
        ("date", rf"\b(?P<day>\d\d?)(?:st|nd|rd|th)?(?: of |[ -])(?P<name>{_MONTH})(?:(?:,? |-)(?P<year>{_YEAR})\b)?"),
        ("date", rf"\b(?P<name>{_MONTH}) (?P<day>\d\d?)(?:st|nd|rd|th)?\b(?!:)(?:,? (?P<year>{_YEAR})\b)?"),
        ("on", rf"当[天日]|同日|当(?=[晚夜])|次日|翌日|第二天|\b(?i:(?:that|same|next|following)(?: day\b|{_OF_DAY}))"),
        (
            "ago",
            (
                r"(?:今|昨|(?<![目此之以当])前)(?:天|日|(?=[晚早晨夜]))"
                rf"|\b(?i:today|yesterday|(?:this|last){_OF_DAY})"
            ),
        ),
        ("part", rf"{_CHINESE_PARTS}|(?<=[日今昨当天])[早晚晨夜]|[早晚](?=\d)"),
        ("part", rf"\b(?i:{'|'.join(part for part in _PARTS if part.isascii())})\b(?! shift| watch)"),
        (
            "clock",
            rf"(?<![\d.同第这那])(?P<hour>{_SMALL})(?:时(?![间期段刻速次]|[以之]?内)|点钟?(?![\d.]{{1,3}}[米吨级]))"
            rf"(?:(?P<minute>{_SMALL})(?:分|(?<=\d\d)(?![\d.人名辆个号台艘吨]))"
            rf"(?:(?P<second>{_SMALL})秒)?|(?P<half>半))?",
        ),
        (
            "clock",
            r"(?<![\d.])(?<!\d:)(?P<hour>\d\d?)(?::(?P<minute>\d\d)(?::(?P<second>\d\d))?(?!\d)"
            r"|(?:\.(?P<dotted>\d\d))?(?= ?[AaPp]\.?[Mm]\b))"
            r"(?: ?(?P<noon>[AaPp])\.?[Mm]\b)?(?: ?(?:hrs?|hours)\b)?",
        ),
        (
            "clock",
            rf"(?:\b(?i:(?:at|by|around|from|until|till|as of) {_ABOUT}(?:the )?)"
            r"|(?=[012]\d[0-5]\d(?: ?(?:hrs|LT|UTC|Z)\b)))"
            r"(?<![\d,.])(?P<hour>[012]\d)(?P<minute>[0-5]\d)(?!\d|[,.]\d"
            r"| ?(?:f[eo]+t|ft|m|met\w+|t|ton\w+|kg|gal\w+|barrels|people|containers)\b)"
            r"(?: ?(?:hrs?|hours)\b)?",
        ),
        (
            "zone",
            rf"(?<![A-Za-z])(?P<zone>{'|'.join([*_OFFSETS, *_ZONES])})"
            r"(?:(?P<offset>[+-]\d\d?(?::?\d\d)?)|(?![A-Za-z]))",
        ),
        ("zone", r"(?<=T\d\d:\d\d:\d\d)(?P<zone>)(?P<offset>[+-]\d\d:\d\d)|(?<=:\d\d)(?=\+)(?P<plus>\+\d\d:\d\d)"),
        ("onset", r"(?:事发|事故发生|起火)当?时|\b(?i:at the time of the (?:accident|incident|fire))"),
        ("shift", rf"(?P<start>事[发故]|起火)(?:发生)?后约?{_LENGTH}"),
        ("shift", rf"(?:(?P<start>事[发故]|起火)(?:发生)?约?)?{_LENGTH}(?:左右)?[以之]?(?P<way>[后前])"),
        ("shift", rf"{_LENGTH} (?P<way>later|earlier|ago|after(?P<start> the (?:accident|incident|fire))?)\b"),
        ("shift", rf"\b(?i:after) {_ABOUT}{_LENGTH}"),
    )
]
_JOINS = re.compile(
    rf"[ ,(T]{{0,3}}(?i:(?:on|at|of|in|the|local time|local|LT|time|的|约|大约|当地时间)[ ,]{{0,2}}){{0,3}}{_ABOUT}"
)
_ENDS_A_RANGE = re.compile("[许 ]?[-~至到] ?")
_WITHIN_A_SENTENCE = re.compile(r"[^。.;\n]{0,60}")
_SAME_IN_ANOTHER_ZONE = re.compile(r"[许 ]?\(")


@dataclass
class Stamp:
    """What is not said is None."""

    span: Span
    year: int | None = None
    month: int | None = None
    day: int | None = None
    days_on: int | None = None  # from the day last spoken of
    days_ago: int | None = None  # from the day of writing
    part: tuple[int, int] | None = None  # of the day, in hours
    clock: timedelta | None = None  # since midnight
    zone: tzinfo | None = None
    shift: timedelta | None = None
    shift_from: str = "last"  # the time last spoken of; or "first", or "writing"
    kinds: set[str] = field(default_factory=set)


def find_stamps(plain: Plain) -> list[Stamp]:
    """In order. A range counts by its start."""
    stamps: list[Stamp] = []
    for kind, span, values in _tokens(plain.text):
        last = stamps[-1] if stamps else None
        if last and _belongs(last, kind) and _JOINS.fullmatch(plain.text, last.span.end, span.start):
            last.span = Span(last.span.start, span.end)
        else:
            stamps.append(last := Stamp(span))
        last.kinds.add(kind)
        vars(last).update(values)
    kept = [stamp for stamp in stamps if stamp.kinds != {"zone"}]
    return [
        _by_24_hours(stamp)
        for before, stamp in zip([None, *kept], kept, strict=False)
        if not (before and _restates(plain.text, before, stamp))
    ]


def _belongs(stamp: Stamp, kind: str) -> bool:
    days = {"date", "on", "ago"}
    return not ({"shift", "onset"} & {kind, *stamp.kinds} or stamp.kinds & (days if kind in days else {kind}))


def _restates(text: str, before: Stamp, stamp: Stamp) -> bool:
    gap = before.span.end, stamp.span.start
    is_other_zone = before.clock is not None and stamp.zone and _SAME_IN_ANOTHER_ZONE.fullmatch(text, *gap)
    # 13时,该箱(当日最高气温39℃)起火 is still at 13:00.
    is_same_day = before.clock is not None and stamp.kinds == {"on"} and stamp.days_on == 0
    is_vaguer = is_same_day and _WITHIN_A_SENTENCE.fullmatch(text, *gap)
    return bool(is_other_zone or is_vaguer or _ENDS_A_RANGE.fullmatch(text, *gap))


def _by_24_hours(stamp: Stamp) -> Stamp:
    """下午3时 is 15:00, and 夜里1点 is 01:00 of the next day."""
    if stamp.part and stamp.clock is not None:
        middle, said = timedelta(hours=sum(stamp.part) / 2), stamp.clock
        turns = (-12, 0, 12, 24) if timedelta(hours=12) <= said < timedelta(hours=13) else (0, 12, 24)
        clocks = [said + timedelta(hours=turn) for turn in turns] if said < timedelta(hours=13) else [said]
        stamp.clock = min(clocks, key=lambda clock: abs(clock - middle))
    return stamp


def _tokens(text: str) -> Iterator[tuple[str, Span, dict[str, Any]]]:
    matches = [(kind, match) for kind, pattern in _TOKENS for match in pattern.finditer(text)]
    end = 0
    for kind, match in sorted(matches, key=lambda item: (item[1].start(), -item[1].end())):
        if match.start() >= end and (values := _READERS[kind](match)):
            end = match.end()
            yield kind, Span(*match.span()), values


def _whole(spelling: str | None) -> int:
    return int(figure(spelling.lstrip("零") or "0") or 0) if spelling else 0


def _date(match: re.Match[str]) -> dict[str, Any] | None:
    said = match.groupdict()
    month, day = _MONTHS.get(said.get("name", "")[:3].lower()) or _whole(said.get("month")), _whole(said.get("day"))
    if "either" in said:
        month, day = sorted([int(said["either"]), int(said["other"])])
        if month != day <= 12:
            return None  # 03/04/2024 is in March or in April
    year = _whole(said.get("year"))
    if month > 12 or not 1 <= day <= calendar.monthrange(year or 2000, month or 1)[1]:
        return None
    return {"year": year or None, "month": month or None, "day": day}


def _clock(match: re.Match[str]) -> dict[str, Any] | None:
    said = match.groupdict()
    hour, second = _whole(said["hour"]), _whole(said.get("second"))
    minute = 30 if said.get("half") else _whole(said["minute"] or said.get("dotted"))
    # 一时 and 三点 are mostly not times, unless a day or some minutes go with them.
    is_bare = not (
        said["hour"].isdigit()
        or minute
        or re.search("[日天午晨晚上夜间]$", match.string[match.start() - 1 : match.start()])
    )
    if noon := said.get("noon"):
        hour = hour % 12 + 12 * (noon in "Pp")
    if is_bare or hour > 24 or minute > 59 or second > 59:
        return None
    return {"clock": timedelta(hours=hour, minutes=minute, seconds=second)}


def _zone(match: re.Match[str]) -> dict[str, Any] | None:
    if match["zone"] in _ZONES:
        is_a_place = re.match(
            " (?!(?i:time|standard|daylight|on)\\b)[A-Za-z]", match.string[match.end() : match.end() + 12]
        )
        return None if is_a_place else {"zone": ZoneInfo(_ZONES[match["zone"]])}
    hours: float = _OFFSETS.get(match["zone"], 0)
    if offset := match["offset"] or match.groupdict().get("plus"):
        digits = offset[1:].replace(":", "")
        size = int(digits[:-2]) + int(digits[-2:]) / 60 if len(digits) > 2 else int(digits)
        hours = size if offset[0] == "+" else -size
    return {"zone": timezone(timedelta(hours=hours))} if abs(hours) <= 14 else None


def _shift(match: re.Match[str]) -> dict[str, Any] | None:
    said = match.groupdict()
    count = {"半": 0.5, "half an": 0.5, "a": 1, "an": 1}.get(said["count"].lower()) or figure(said["count"])
    if count is None or count > 1000:
        return None
    length = timedelta(seconds=(count + 0.5 * bool(said["half"])) * _SECONDS[said["unit"]])
    way = said.get("way")
    origin = "first" if said.get("start") else "writing" if way in ("前", "ago") else "last"
    return {"shift": -length if way in ("前", "ago", "earlier") else length, "shift_from": origin}


_READERS = {
    "date": _date,
    "clock": _clock,
    "zone": _zone,
    "shift": _shift,
    "onset": lambda match: {"shift": timedelta(), "shift_from": "first"},
    "on": lambda match: {"days_on": _DAYS_ON[match[0].lower()]},
    "ago": lambda match: {"days_ago": _DAYS_AGO[match[0].lower().rstrip("天日")]},
    "part": lambda match: {"part": _PARTS[match[0].lower()]},
}
