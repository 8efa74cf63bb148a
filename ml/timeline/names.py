"""How facilities are named in either language: 3号岸桥, QC3 and "quay crane No. 3" are one crane."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from graphs.spans import Span
from ml.port.layouts.layout import Kind
from ml.timeline.plain import Plain, bilingual, figure

# Each sort of facility with its kind and its nouns.
_SORTS = {
    "vessel": (
        Kind.VESSEL,
        bilingual(
            "(?:集装箱|散货|滚装|化学品|危险品|货|油|客|渔|趸)[船轮] 船舶 船只 货舱 船[艏首艉尾] "
            "该[船轮] (?<![消防救助污收拖驳艘])船(?![员长期东公厂方运])",
            r"(?:container |cargo |bulk |car )?(?:ship|vessel|carrier)s?(?! channel| traffic|'s crew| crew)"
            r"|tankers?|ferry|dredger|(?:cargo )?holds?(?= #|[.,]| of the| fire| was| onboard)",
        ),
    ),
    "barge": (Kind.VESSEL, bilingual("驳船", "barges?(?! slip)")),
    "crane": (
        Kind.CRANE,
        bilingual("岸桥 桥吊 门机 龙门吊 场桥 起重机 吊机", ("(?:quay |gantry |ship-to-shore )?cranes?")),
    ),
    "block": (
        Kind.CONTAINER,
        bilingual(
            ("(?:集装箱|危险品|危险货物|危化品|重箱|空箱)?(?:堆场|箱区|堆区|货场)"),
            "(?:yard )?blocks?|(?:container )?(?:yard|stack)s?",
        ),
    ),
    "box": (
        Kind.CONTAINER,
        bilingual(
            "集装箱(?!码头) 罐箱 冷藏箱 危(?:险品|货)箱(?!区) 货柜 柜子",
            ("containers?(?! terminal)|reefers?|trailers?"),
        ),
    ),
    "berth": (Kind.BERTH, bilingual("泊位", "berths?")),
    "quay": (Kind.BERTH, bilingual("栈桥 码头(?!公司|方|工人|作业|消防)", "piers?|quays?|wharf|jetty|docks?")),
    "farm": (Kind.TANK, bilingual("[储油]?罐区 油库", "tank farm")),
    "tank": (
        Kind.TANK,
        bilingual("储油?罐 油罐 球罐 (?<=[号\\d])罐", ("(?:storage |shore )?(?<!cargo )(?<!fuel )tanks?")),
    ),
    "substation": (Kind.SUBSTATION, bilingual("变电[站所] 配电[站房室]", "substations?")),
    "gate": (Kind.GATE, bilingual("闸口 大门 卡口", "gates?")),
    "station": (Kind.FIRE_STATION, bilingual("消防站", "fire[- ]stations?")),
    "warehouse": (Kind.BUILDING, bilingual("仓库 库房", "warehouses?|sheds?")),
    "workshop": (Kind.BUILDING, bilingual("车间 厂房", "workshops?")),
    "office": (Kind.BUILDING, bilingual("办公楼", "office(?: building| block)|(?<![a-z] )office")),
    "building": (Kind.BUILDING, bilingual("建筑物 大楼", "buildings?|silos?")),
    "road": (
        Kind.ROAD,
        bilingual(
            "(?:疏港|进港|港区)?(?:道路|公路|通道|车道|隧道) [疏进]港(?:路|大道)", "(?:access )?roads?|lanes?|tunnels?"
        ),
    ),
    "water": (Kind.WATER, bilingual("航道 港池 水域", "(?:ship )?channel|basins?|fairway|waterway")),
}
_PREFIXES = {"QC": "crane", "STS": "crane", "T": "tank", "TK": "tank"}

_CODE = (
    r"(?<![A-Za-z\d.])(?:[A-Z]{1,3}-?\d{1,4}(?:[-.]\d{1,3})?[A-Z]?|[A-Z][a-z]{2,9}-\d{1,3}(?:\.\d{1,2})?)(?![A-Za-z\d])"
)
_NOT_A_CODE = re.compile(r"(?:UN|CO|SO|NO|NH|PM|IMO|GB|UTC|GMT|H)-?\d")
_CHINESE_LABEL = rf"(?:{_CODE}[号#区]?|(?<![\d.])\d{{1,4}}[号#]|[一二三四五六七八九十]{{1,3}}号|(?<![A-Za-z])[A-Z]区?)"
_LABEL_BEFORE = re.compile(
    rf"(?:{_CHINESE_LABEL}|(?:No\. ?|#)\d{{1,4}} |{_CODE} |[东西南北]侧?|\b(?i:north|south|east|west|main) )$"
)
_LABEL_AFTER = re.compile(
    rf" ?(?:{_CODE}|(?:No\. ?|#)\d{{1,4}})| (?:\d{{1,3}}(?:\.\d)?|[A-HJ-Z])\b"
    r"(?![,.:]?\d|[-/]\w|%| ?(?:hours|minutes|feet|m)\b)"
    r"|(?<=[桥机位罐库])\d{1,2}(?=[受被起着停损])"
)
_LISTED_BEFORE = re.compile(rf"({_CHINESE_LABEL}|(?<![\d.])\d{{1,3}})[、和及与]$")
_LISTED_AFTER = re.compile(rf"(?:, | and )({_CODE}|\d{{1,3}}\b(?![,.:]?\d| [a-z]+s\b| people))")
_COUNT_BEFORE = re.compile(
    r"(?:[\d一二两三四五六七八九十百数多几]{1,5}[余多]?[个只台艘座条幢栋间]|部分|\b(?i:\d+|two|three|four"
    r"|five|six|seven|eight|nine|ten|several|some|many|other)(?: of (?:the|these))? )$"
)
_SHIP_NAME = re.compile(
    r"[“\"][^“”\"\n]{2,24}[”\"][轮号](?:船[艏首艉尾]|货舱)?|\b(?:M/?V|M/?T|SS|USS) [A-Z][\w-]+(?: [A-Z][\w-]+){0,2}"
    r"|\b(?:(?:[Cc]ontainer|[Cc]argo|[Bb]ulk|[Cc]ar) )?(?:[Tt]anker|[Ss]hip|[Vv]essel|[Cc]arrier"
    r"|[Bb]arge) (?!Channel|Traffic|No\b|M/?[VT])[A-Z][\w-]+(?: [A-Z][\w-]+){0,2}"
)


class Name(NamedTuple):
    span: Span
    words: str
    sort: str | None  # a key of `_SORTS`; None for a bare code such as A2
    label: str  # what tells it from others of its sort, in one spelling; empty for "the warehouse"
    is_several: bool = False  # as in "six containers"
    is_part: bool = False  # what is said is said of something in it

    @property
    def kind(self) -> Kind | None:
        return kind_of(self.sort)


def kind_of(sort: str | None) -> Kind | None:
    return _SORTS[sort][0] if sort else None


def find_names(text: str, span: Span) -> list[Name]:
    """In order, and none inside another."""
    names: list[Name] = []
    for name in sorted(_candidates(text, span), key=lambda name: (name.span.start, -name.span.end, not name.sort)):
        if not names or name.span.start >= names[-1].span.end:
            names.append(name)
    return names


def identity(words: str) -> tuple[str | None, str]:
    """The sort and the label of one facility's name. Words that are not understood are their own label."""
    text = Plain(words).text
    spaced = re.sub(r"(?<=[a-z])[-_](?=\d)", " ", text)
    names = find_names(spaced, Span(0, len(spaced)))
    labelled = [name for name in names if name.label]
    if len(labelled) == 1:
        return labelled[0].sort, labelled[0].label
    if (
        len(names) == 1
        and not names[0].is_several
        and re.fullmatch("(?i:the |该)?", spaced.replace(names[0].words, ""))
    ):
        return names[0].sort, ""
    return None, "".join(re.findall(r"\w", unicodedata.normalize("NFKC", words).casefold())) or words


def _candidates(text: str, span: Span) -> Iterator[Name]:
    for ship in _SHIP_NAME.finditer(text, *span):
        label = re.sub(
            r"^(?:.*(?:[Tt]anker|[Ss]hip|[Vv]essel|[Cc]arrier|[Bb]arge)|M/?[VT]|U?SS) |(?<=[”\"]).+|\W", "", ship[0]
        ).casefold()
        yield Name(Span(*ship.span()), ship[0], "vessel", label)
    for code in re.compile(_CODE).finditer(text, *span):
        if not _NOT_A_CODE.match(code[0]):
            yield _labelled(Span(*code.span()), code[0], None, code[0])
    for sort, (_, nouns) in _SORTS.items():
        for noun in nouns.finditer(text, *span):
            yield from _around(text, span, sort, noun)


def _around(text: str, span: Span, sort: str, noun: re.Match[str]) -> Iterator[Name]:
    """The noun with its label, and any labels listed with it: 2号、3号泊位, tanks 4 and 5."""
    start, end = noun.span()
    near = max(span.start, start - 24)
    if before := _LABEL_BEFORE.search(text, near, start):
        start = before.start()
        yield _labelled(Span(start, end), text[start:end], sort, before[0])
        while listed := _LISTED_BEFORE.search(text, max(span.start, start - 16), start):
            start = listed.start()
            yield _labelled(Span(*listed.span(1)), listed[1] + "号" * listed[1].isdigit() + noun[0], sort, listed[1])
    elif (after := _LABEL_AFTER.match(text, end, span.end)) and _takes_label(text, noun[0], after.end()):
        end = after.end()
        singular = noun[0].removesuffix("s")
        yield _labelled(Span(start, end), singular + after[0], sort, after[0])
        while singular != noun[0] and (listed := _LISTED_AFTER.match(text, end, span.end)):
            end = listed.end()
            yield _labelled(Span(*listed.span(1)), f"{singular} {listed[1]}", sort, listed[1])
    elif count := _COUNT_BEFORE.search(text, near, start):
        yield Name(Span(count.start(), end), text[count.start() : end], sort, "", is_several=True)
    else:
        yield Name(Span(start, end), noun[0], sort, "")


def _takes_label(text: str, noun: str, label_end: int) -> bool:
    """Not in 码头A2箱区, where the label is the next noun's, nor in "hold 2", which is only part of a ship."""
    following = label_end + text.startswith(("号", "区"), label_end)
    is_the_next_ones = any(nouns.match(text, following) for _, nouns in _SORTS.values())
    return not (is_the_next_ones or noun.lower().endswith(("hold", "码头")))


def _labelled(span: Span, words: str, sort: str | None, label: str) -> Name:
    label = re.sub(r"^No\.|[号#区侧 ]", "", label.strip())
    if re.fullmatch("[一二三四五六七八九十]+", label):
        label = f"{figure(label) or 0:g}"
    prefixed = re.fullmatch(r"([A-Z]+)-?(\d.*)", label)
    if prefixed and (meant := _PREFIXES.get(prefixed[1])) and sort in (None, meant):
        sort, label = meant, prefixed[2]
    return Name(span, words, sort, re.sub(r"(?<![\d.])0+(?=\d)|(?<=[a-z])-", "", label.casefold()))
