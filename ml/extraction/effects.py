"""Events that no word list holds: the causes and uncounted effects on either side of 导致 and its like."""

import re
from collections.abc import Iterator

from graphs.spans import Span
from ml.chinese.clauses import end_of, list_items, trim
from ml.chinese.verbs import any_of, compile_any
from ml.extraction.events import HARM, HAZARD, NAMED_STORM
from ml.extraction.losses import is_counted_loss
from ml.extraction.places import Places
from ml.extraction.wording import after_preamble

LONGEST_EVENT = 16

_HOW_MANY = any_of(r"""
    了 的 多处 多地 多个 大量 部分 局部 局地 当地 一些 许多 不少 大范围 等多?地区? 地区 全市 全省 该省 该地区 沿海地区
    该[县市府区] 市区 城区 某厂 一度 数个 大片 多[条间栋座] (?:国道|省道)[A-Z]?\d{2,4}线?
""")
# What stands before one of these says where or whose, and is no part of the event's name.
_UP_TO_THE_COUNT = re.compile(
    r".*(?:多[处地个条趟间栋座村户家名]|等地区?(?!质)|大量|部分|所有|一些|许多|不少|多数|出现了?|发生了?|也有|亦有|宣布|[\d今明][时日天晚]起?)"
    r"(?:(?:路段|地区|区域|地方|乡镇)(?=.{4})|的)?(?=.{2})"
)
_LEAD = re.compile(rf"(?:{_HOW_MANY}|[^，。]{{0,8}}原因[是为系]|因|由于|加之|加上|包括|伴有|有|将|出现|发生|遭遇)*+")
_UP_TO_THE_NOUN = re.compile(
    r".*(?:的|出现了?|发生了?|遭遇|遭受|局[部地]|普降|迎来|降下|刮起|掀起|伴有|[将仍还]?有(?!毒))"
)
_MODALS = re.compile(
    r"(?:极易|容易|易|可能|或将|将|会|已经?|共|还|也|又|并|所|而|直接|常|等因素|等|叠加|后|再次|进而)++$"
)
_VAGUE = compile_any(r"""
    影响 ^.{0,2}(?:破坏|损失|损害)$ ^直接经济损失$ ^.{0,2}灾害$ 自然灾害$ 减少 相邻 程度$ 可能$ 作用$ 情况$ 及时 监测
    包括 [的时]$ (?<!作物)(?<!农田)受灾 \d 灾情 威胁 防范 注意 组织 要求 [请需未没不无也] 宣布 证实 政府 当局
    甚至 逐渐 问题 上报 报送 救 抢 恢复 风险 [“”] ^其 减弱 增强 帮助 采取 避难 基准 时机 恐慌
    ^(?:全部)?(?:取消|关闭|暂停)$
""")
_ETCETERA = re.compile(r"等(?![级多市县]|地(?!质))[^发出遭]{0,10}$|等多灾")
_AND_FURTHER = re.compile(r"等[^，。等]{0,4}灾害(?P<joiner>以及|[和及])")
_ENDS_IN_HARM = re.compile(rf"{HARM.pattern}(?<!转移)(?<!安置)(?<!救助)(?:严重|[没水])?$")
_HAPPENS = re.compile(
    "灾害|事故|事件|故障|天气|堵塞|侵占|失误|失效|失灵|失控|重创|上涨|猛涨|暴涨|涌入|灌入|暴涨|短路|瞒报|谎报|受潮|过热|升温"
    "|燃烧|分解|饱和|顶托"
)
_MISHAP = re.compile(
    r"因(?![灾此素为])(?:突发)?(?P<cause>[^\W\d]{2,12}?)而?(?:发生)?"
    r"(?P<effect>(?:滑移)?(?:起火|着火|自燃|火灾|爆炸|泄漏|决口|溃坝|倒塌|倾覆|沉没|搁浅))$"
)
_JOINER = re.compile("以及|或者|[和及并或]|(?<=雨)局[部地]")


def effects_in(text: str, span: Span, places: Places, stated: bool, expected: bool = False) -> Iterator[Span]:
    """Each uncounted effect of a list.

    They must sound like harm, unless a verb has `stated` that they are effects. After 受…影响 they are `expected`.
    """
    alone = stated and text.find("、", *span) < 0
    for item in _items(text, span, places):
        if item.end - item.start > 4 * LONGEST_EVENT:
            continue
        if further := _AND_FURTHER.search(text, *item):  # 滑坡等地质灾害及城乡内涝
            yield from effects_in(text, Span(further.end(), item.end), places, stated, expected)
            item = Span(item.start, further.start("joiner"))
        if etcetera := _ETCETERA.search(text, item.start + 2, item.end):
            listed = Span(item.start, etcetera.start())
            harm_follows = HARM.search(etcetera[0]) and not (HARM.search(text, *listed) or HAZARD.search(text, *listed))
            item = Span(listed.end + 1, item.end) if harm_follows else listed  # 香蕉等作物倒伏, but 滑坡等灾害
        for part in _joined_parts(text, item):
            if not is_counted_loss(text, part):
                yield from _effect(text, part, places, stated or expected, alone)
            elif (hazard := HAZARD.search(text, *part)) and _is_agent(text, hazard, part):
                yield Span(*hazard.span())


def _is_agent(text: str, hazard: re.Match[str], part: Span) -> bool:
    """The 滑坡 of 引发的滑坡冲毁房屋7间, or of 导致一处滑坡."""
    return hazard.start() == part.start + text.startswith("的", part.start) or text.endswith("一处", 0, hazard.start())


def _items(text: str, span: Span, places: Places) -> Iterator[Span]:
    """通信、电力中断 is one effect, since its first word is none by itself."""
    start = None
    for item in list_items(text, span):
        stands_alone = HARM.search(text, *item) or HAZARD.search(text, *item) or places.at(*item)
        if not stands_alone and item.end - item.start <= LONGEST_EVENT // 2 and text.startswith("、", item.end):
            start = item.start if start is None else start
            continue
        shares = start is not None and not HAZARD.search(text, *item) and item.end - start <= LONGEST_EVENT
        yield Span(start, item.end) if start is not None and shares else item
        start = None


def mishap_in(text: str, phrase: Span) -> tuple[Span, Span] | None:
    """The cause and the effect of 仓库因电气短路起火."""
    match = _MISHAP.search(text, *phrase)
    return (Span(*match.span("cause")), Span(*match.span("effect"))) if match else None


def cause_in(text: str, head: Span, places: Places) -> Span | None:
    """The words before 导致, if they are short enough to name an event."""
    if head.end - head.start > 4 * LONGEST_EVENT:
        return None
    modals = _MODALS.search(text, *head)
    cause = _core(text, Span(head.start, modals.start() if modals else head.end), places)
    is_event = _ENDS_IN_HARM.search(text, *cause) or _HAPPENS.search(text, *cause)
    return cause if is_event and _is_plain(text, cause) else None


def _joined_parts(text: str, item: Span) -> Iterator[Span]:
    """山洪和滑坡 are two events, but 电力和通信中断 is one."""
    start = item.start
    for joiner in _JOINER.finditer(text, *item):
        if HAZARD.search(text, start, joiner.start()) or (
            joiner[0][0] != "或" and HARM.search(text, start, joiner.start())
        ):
            yield Span(start, joiner.start())
            start = joiner.end()
    yield Span(start, item.end)


def _effect(text: str, part: Span, places: Places, stated: bool, alone: bool) -> Iterator[Span]:
    hazards = [Span(*m.span()) for m in HAZARD.finditer(text, *part) if not NAMED_STORM.match(text, m.start())]
    if hazards and (text.startswith(("影响", "浪潮"), hazards[-1].end) or hazards[-1].of(text).endswith("自然灾害")):
        return
    if hazards and hazards[-1].end == part.end:
        noun = _core(text, Span(end_of(_UP_TO_THE_NOUN, text, Span(part.start, hazards[-1].start)), part.end), places)
        yield from [noun] if hazards[0].start - noun.start in range(5) and _is_plain(text, noun) else hazards[-1:]
        return
    effect = _core(text, Span(end_of(_UP_TO_THE_COUNT, text, part), part.end), places)
    harmed = (HARM if stated else _ENDS_IN_HARM).search(text, *effect)
    if (
        (harmed or (alone and not hazards and places.at(*effect) != effect))
        and _is_plain(text, effect)
        and (stated or effect.end - effect.start > 3)
    ):
        yield effect
    elif stated or end_of(_UP_TO_THE_NOUN, text, part) > part.start:
        yield from hazards


def _core(text: str, span: Span, places: Places) -> Span:
    """Without the time, the place and the vague count before it."""
    start = span.start
    while True:
        before = start
        start = end_of(_LEAD, text, Span(after_preamble(text, Span(start, span.end)), span.end))
        place = places.at(start, span.end - 2)
        if place and not text.endswith(("机场", "隧道", "水库", "海峡", "码头", "仓库"), *place):
            start = place.end
        if start == before:
            return trim(text, Span(start, span.end))


def _is_plain(text: str, span: Span) -> bool:
    return 2 <= span.end - span.start <= LONGEST_EVENT and not _VAGUE.search(span.of(text))
