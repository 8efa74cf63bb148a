"""The ways a report says that a place was struck."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from graphs.spans import Span
from ml.chinese.clauses import end_of
from ml.chinese.verbs import any_of
from ml.extraction.events import LEADS_TO
from ml.extraction.places import ROMANISED, Places
from ml.extraction.wording import after_preamble

_STRIKES = re.compile(
    any_of("""
    登陆(?![时后前点的]) 袭击 吹袭 侵袭 横扫 席卷 重创 横穿 横越 扫过 掠过 纵贯 穿[过越] 直扑 突袭 肆虐 波及 淹没
    [涌灌]入 涌流[至到] 蔓延[至到] (?:影响|受灾)最[^，。]{1,6}是 影响(?![下，的]) 集中在
    [擦略]过 (?:出现|发生)在
""")
    + "[了到]?"
)
_PREPOSITION = re.compile("[在于从对给为]")
_AFTER_A_LIST = any_of(rf"""
    等多?地区? 等?[两三四五\d]个?[市县省地] 等[市县省] 多地 附近 一带 沿海 海域 局地 局部 部分 地区 市县 的 内
    [、和及][东南西北中]{{1,2}}部 {ROMANISED} 各地 全[省市县境] 两地
""")
_ADVERB = any_of("""
    又 作?第.次 [两三四\\d]次 再[次度]? 二次 先后 相继 正面 已经? 共 可能 将 也 均 都 仍 还 普遍 以[^，。]{2,12}?
""")
_ACTS_THERE = re.compile(
    rf"{_AFTER_A_LIST}*+{_ADVERB}{{0,4}}?(?:登陆|造成|导致|引[发起]|带来|产生|[掠擦略]过"
    r"|(?:[与和][^，。]{2,8})?发生|吹起|(?:风雨)?影响|(?<=的)[^，。]{2,6}(?:造成|带来))"
)
_FRAMED = re.compile(r"[在于对给为](?P<name>[^\W\d]{2,8}?)(?:登陆|造成|引[发起]|带来|的影响)")
_UP_TO_THE_EVENT = re.compile(
    rf"(?:(?!{LEADS_TO.pattern}|要|防|部门|政府).){{0,24}}?(?=发生|突发|出现|遭|普降|起火|着火)|{_AFTER_A_LIST}*+{_ADVERB}{{0,4}}"
)
_LANDS_FURTHER_ON = re.compile(
    rf"(?P<name>[^\W\d]{{1,14}}?)(?:附近)?{_ADVERB}{{0,2}}登陆"
)  # a foreign name, in no list
_SUFFERS = re.compile(rf"{_AFTER_A_LIST}*+{_ADVERB}{{0,4}}(?:遭[受到]?|受到?)(?:严重)?(?:重创|影响|袭击)")
_OCCURS = re.compile("出现|发生|遭遇|遭受|遭|普降|突降|迎来|降下|刮起|掀起|暴发|持续|有|突发|被")
_LISTED = re.compile("[^、和及等]+")
_LOCATED = re.compile("位于|在|其中")
_HAPPENING = re.compile(
    "起火|着火|爆炸|[海河]水倒灌|山洪暴发|(?:一处)?山体滑坡|(?:严重)?(?:内涝|汛情|洪涝|水浸)|(?:特大|大)?暴雨(?!预警|灾害|过程)"
)


class Strike(NamedTuple):
    places: list[Span]
    words: Span | None  # where the event is named, if it is not the sentence's subject
    landfall: bool = False


def strikes_in(text: str, phrase: Span, places: Places) -> Iterator[Strike]:
    for verb in _STRIKES.finditer(text, *phrase):  # 袭击湛江
        named = places.listed_at(verb.end(), phrase.end)
        if verb[0].endswith("是"):  # the worst-hit areas are whatever is listed
            items = _LISTED.finditer(text, verb.end(), phrase.end)
            named = [
                place
                for item in items
                for place in places.listed_at(*item.span()) or places.filling(Span(*item.span()))
            ]
        yield Strike(named, None, verb[0].startswith("登陆"))
    for preposition in _PREPOSITION.finditer(text, *phrase):  # 在湛江登陆, 给湛江带来…
        named = places.listed_at(preposition.end(), phrase.end)
        if named and (there := _ACTS_THERE.match(text, named[-1].end, phrase.end)):
            words = Span(there.end(), phrase.end) if there[0].endswith("发生") else None
            yield Strike(named, words, there[0].endswith("登陆"))
        elif named and (there := _LANDS_FURTHER_ON.match(text, named[-1].end, phrase.end)):
            yield Strike([*named[:-1], Span(named[-1].start, there.end("name"))], None, landfall=True)
    for frame in _FRAMED.finditer(text, *phrase):
        if not places.at(frame.start("name"), phrase.end):
            yield Strike(places.filling(Span(*frame.span("name"))), None, frame[0].endswith("登陆"))
    for start in (phrase.start, *(link.end() for link in LEADS_TO.finditer(text, *phrase))):  # 湛江出现暴雨
        named = places.listed_at(
            end_of(_LOCATED, text, Span(after_preamble(text, Span(start, phrase.end)), phrase.end)), phrase.end
        )
        if not named:
            continue
        if _SUFFERS.match(text, named[-1].end, phrase.end):
            yield Strike(named, None)
        start = end_of(_UP_TO_THE_EVENT, text, Span(named[-1].end, phrase.end))
        if opening := _OCCURS.match(text, start, phrase.end) or _HAPPENING.match(text, start, phrase.end):
            further = LEADS_TO.search(text, opening.end(), phrase.end)
            yield Strike(named, Span(named[-1].end, further.start() if further else phrase.end))
