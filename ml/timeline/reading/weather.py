"""Wind, air temperature and water level at the scene. Gusts and a storm's central wind are not the scene's wind."""

import re
from collections.abc import Iterator
from typing import Any

from graphs.spans import Span
from ml.timeline.findings import WeatherFinding
from ml.timeline.plain import FIGURE, bilingual, figure
from ml.timeline.reading.account import Account

_METRES_A_SECOND = {
    r"米/秒|米每秒|m/s|met(?:re|er)s (?:per|a) second": 1,
    r"公里/小时|公里每小时|千米/小时|km/h|kph": 1 / 3.6,
    r"节|knots?|kts?\b": 0.5144,
    r"mph|miles (?:per|an) hour": 0.447,
}
_RANGE = rf"(?P<figure>{FIGURE})(?:(?:[-~至到]| to )(?P<upper>{FIGURE}))?"
_SPEED = re.compile(rf"{_RANGE}[ -]?(?P<unit>{'|'.join(_METRES_A_SECOND)})")
_SPEED_A_SECOND = re.compile(rf"每秒{_RANGE}米")
_ROUGH_FORCE = re.compile("[三四五六七八]([四五六七八九])级")  # 六七级 is force 6 to 7
_FORCE = re.compile(
    rf"(?:(?<=风)|(?<=风力)[约为达有]{{0,2}}|(?i:force|Beaufort) "
    rf"|(?=[\d一-十]{{1,5}}级[东西南北偏大]{{0,3}}风)){_RANGE}(?:级|(?<=[a-z\d])\b(?![\u4e00-\u9fff]))"
)
_WIND = bilingual("风(?![险暴机])", "winds?|breeze")
_NOT_THE_SCENES = bilingual("阵风 中心 风圈 移动 抗风 设计", r"gust\w*|cent(?:re|er)|moving")
_POINTS = ["N", "NNE", "NE", "ENE", "E", "ESE", "SE", "SSE", "S", "SSW", "SW", "WSW", "W", "WNW", "NW", "NNW"]
_CHINESE_POINTS = [
    "北",
    "北北东",
    "东北",
    "东北东",
    "东",
    "东南东",
    "东南",
    "南南东",
    "南",
    "南南西",
    "西南",
    "西南西",
    "西",
    "西北西",
    "西北",
    "北北西",
]
_POINT = rf"(?i:(?:(?:north|south|east|west)[- ]?){{0,2}}(?:north|south|east|west))|(?:{'|'.join(_POINTS)})(?![a-z])"
_DIRECTION = re.compile(
    r"(?P<han>[东西南北]{1,3})风|风向[为是:]?偏?(?P<han_>[东西南北]{1,3})"
    r"|(?:风向[为是:]?|from )(?P<degrees>\d{1,3}) ?(?:°(?![CF])|度|degrees)"
    rf"|\b(?P<before>{_POINT})(?:erly)? (?:winds?|breeze)|(?i:winds?)"
    rf"(?: (?!to\b|towards?\b)[\w/.]+){{0,5}}? (?P<after>{_POINT})(?:erly)?\b"
)
_TEMPERATURE = re.compile(
    rf"(?P<minus>零下|minus |(?<![\d℃C])-)?(?P<figure>{FIGURE}) ?"
    r"(?:(?P<fahrenheit>[°?º] ?F\b|degrees F\w*)|℃|[°º]? ?C\b|[°º]C|摄氏度|度|degrees(?: C\w*)?)"
)
_OF_THE_AIR = bilingual(
    "气温 风[力速向] 环境温度 室外温度 现场温度 天气 高温(?=[达约\\d])",
    r"weather|(?:air|ambient|outside) temperature|(?<!cargo )(?<!tank )"
    r"(?<!container )temperature(?= (?:was|of|is|\d))|winds?",
)
_OF_SOMETHING_ELSE = bilingual(
    "箱[内体] 罐[内体壁] 舱内 货物 表面 申报", "inside|cargo|surface|hold|container|reefer|declared"
)
_WATER = re.compile(
    rf"(?P<mark>警戒|(?i:warning|alert) )?(?:潮位|(?i:water level|tide level|tide))(?P<gap>[^,;。\d]{{0,14}}?)"
    rf"(?P<figure>{FIGURE}) ?(?P<unit>厘米|cm|米|m\b|met(?:re|er)s)"
)
_THRESHOLD = bilingual("阈值 警戒 限值 停工标准 报警值", "threshold|limit")


def read_weather(account: Account) -> Iterator[WeatherFinding]:
    text = account.text
    for sentence in account.plain.sentences:
        found: dict[tuple[str | None, bool], dict[str, Any]] = {}
        for match, name, value in _measurements(account, sentence):
            is_threshold = bool(_THRESHOLD.search(text, account.plain.clause_at(match.start()).start, match.end()))
            if is_threshold or account.has_happened(Span(*match.span())):
                cited = account.cite(match.start())
                found.setdefault((cited["time"], is_threshold), cited).setdefault(name, value)
        for (_, is_threshold), fields in found.items():
            yield WeatherFinding(is_threshold=is_threshold, **fields)


def _measurements(account: Account, sentence: Span) -> Iterator[tuple[re.Match[str], str, float]]:
    text = account.text

    def lead(match: re.Match[str]) -> tuple[int, int]:
        return account.plain.clause_at(match.start()).start, match.end()

    if _WIND.search(text, *sentence):
        for match in _SPEED.finditer(text, *sentence):
            factor = next(factor for unit, factor in _METRES_A_SECOND.items() if re.fullmatch(unit, match["unit"]))
            is_wind = _WIND.search(text, max(sentence.start, match.start() - 40), match.end() + 12)
            if is_wind and (speed := _middle(match)) is not None and not _NOT_THE_SCENES.search(text, *lead(match)):
                yield match, "wind_speed_ms", round(speed * factor, 1)
        for match in _SPEED_A_SECOND.finditer(text, *sentence):
            if (speed := _middle(match)) is not None and not _NOT_THE_SCENES.search(text, *lead(match)):
                yield match, "wind_speed_ms", speed
        for match in _ROUGH_FORCE.finditer(text, *sentence):
            if not _NOT_THE_SCENES.search(text, *lead(match)):
                yield match, "wind_force", round(figure(match[1]) or 0)
        for match in _FORCE.finditer(text, *sentence):
            if (force := figure(match["upper"] or match["figure"])) and not _NOT_THE_SCENES.search(text, *lead(match)):
                yield match, "wind_force", round(force)
        for match in _DIRECTION.finditer(text, *sentence):
            if (degrees := _bearing(match)) is not None:
                yield match, "wind_from_deg", degrees
    for match in _TEMPERATURE.finditer(text, *sentence):
        is_air = _OF_THE_AIR.search(text, max(sentence.start, match.start() - 80), match.start())
        is_other = _OF_SOMETHING_ELSE.search(text, *lead(match)) or re.search(
            "(?:风向[为是:]?|from )$", text[: match.start()][-6:]
        )
        if is_air and not is_other and (degrees := figure(match["figure"])) is not None:
            degrees *= -1 if match["minus"] else 1
            yield match, "temperature_c", round((degrees - 32) / 1.8, 1) if match["fahrenheit"] else degrees
    for match in _WATER.finditer(text, *sentence):
        is_a_difference = re.search(
            "[超过出于离]|above|below|by ", text[max(0, match.start() - 4) : match.start()] + match["gap"]
        )
        if not is_a_difference and (height := figure(match["figure"])) is not None:
            yield match, "water_level_m", height / (100 if match["unit"] in ("厘米", "cm") else 1)


def _middle(match: re.Match[str]) -> float | None:
    ends = [end for spelling in (match["figure"], match["upper"]) if spelling and (end := figure(spelling)) is not None]
    return sum(ends) / len(ends) if ends else None


def _bearing(match: re.Match[str]) -> float | None:
    if match["degrees"]:
        return float(match["degrees"])
    if han := match["han"] or match["han_"]:
        return 22.5 * _CHINESE_POINTS.index(han) if han in _CHINESE_POINTS else None
    words = match["before"] or match["after"]
    point = "".join(word[0] for word in re.findall("NORTH|SOUTH|EAST|WEST", words.upper())) or words
    return 22.5 * _POINTS.index(point) if point in _POINTS else None
