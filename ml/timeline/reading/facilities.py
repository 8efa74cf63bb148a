"""The state of each facility, and what passed from one to another."""

import re
from collections.abc import Iterator
from typing import Any

from graphs.spans import Span
from ml.port.snapshots import FacilityStatus
from ml.timeline.findings import FacilityFinding, LinkFinding
from ml.timeline.names import Name
from ml.timeline.plain import FIGURE, bilingual, figure
from ml.timeline.reading.account import Account
from ml.timeline.reading.events import CATCHES_FIRE, CLOSES, EXPLODES, FLOODS, REOPENS, SPREADS
from ml.timeline.reading.subjects import Subjects

_DAMAGED = bilingual(
    "受损 损坏 损伤 烧损 损毁 过火 [炸砸撞烧]坏 变形 破裂",
    "damaged|ruptured|buckled|scorched|penetrated|(?:sustained|suffered) (?:\\w+ )?damage",
)
_STATES: list[tuple[FacilityStatus, re.Pattern[str]]] = [
    ("burning", CATCHES_FIRE),
    (
        "burning",
        bilingual(
            "(?:仍在?|正在|持续|继续|猛烈)燃烧",
            (
                r"(?<!caught )on fire|ablaze|alight|(?:is|are|was|were"
                r"|still) burning|(?<=\w )fire(?=[,.]| in )"
            ),
        ),
    ),
    ("damaged", EXPLODES),
    ("damaged", _DAMAGED),
    ("damaged", bilingual("扑灭 熄灭", "extinguished|(?:was|were|been) put out")),
    (
        "destroyed",
        bilingual(
            "[烧炸摧冲]毁 全毁 被毁 [烧炸]塌 倒塌 坍塌 垮塌 倾覆 沉没 翻沉",
            "destroyed|gutted|collapsed|sank|sunk|capsized|toppled|broke in two",
        ),
    ),
    ("flooded", FLOODS),
    ("blocked", bilingual("无法通行 中断 受阻 阻断 堵塞 被堵 封堵", "blocked|obstructed|impassable|cut off")),
    ("polluted", bilingual("污染 油污", "polluted|contaminated|oiled")),
    ("closed", CLOSES),
    ("closed", bilingual("停电 断电 失电 跳闸 停机", "lost power|tripped")),
    ("normal", REOPENS),
]
_UNHARMED = bilingual(
    "完好 未受损坏? 未受到?影响 没有受损 (?:运行|作业|通行)正常 正常(?:运行|作业|通行)",
    "undamaged|unaffected|intact|not (?:been )?(?:damaged|affected)|(?:operating|working) normally",
)
_PARTLY = bilingual("部分 局部 屋顶 顶部 围墙 围挡", "partly|partially|part of|roof|section|wall")
_SHARE = re.compile(rf"(?P<figure>{FIGURE}) ?(?P<unit>%|per ?cent|成(?![功为]))")
_HALF = bilingual("(?<!不到)(?<!超过)一半(?![以多])", r"(?<!than )half(?= (?:of the|destroyed|damaged))")
_AREA = re.compile(rf"(?P<figure>{FIGURE})[余多]? ?(?:平方米|平米|㎡|m2|m²|square met(?:re|er)s|sq\.? ?m\b)")
_CAUSES = bilingual("导致 造成 致使 使得? 影响", "caus(?:ed|ing)|forc(?:ed|ing)|leaving|stopp(?:ed|ing)|halt(?:ed|ing)")
_OWING_TO = bilingual("因(?![此素]) 由于", "because of|owing to|due to")
_MOVES = re.compile(
    r"(?:转[移运]|拖[带移]?|驳运|运送?|吊运)[至到往]|\b(?:moved|transferred|towed|trucked|carried|shifted)\b"
)
_STRENGTHS = {
    "severe": bilingual("严重 迅速 猛烈", "severely|seriously|badly|rapidly"),
    "slight": bilingual("轻微 轻度 略", "slightly|minor"),
    "moderate": bilingual("中度 一定", "moderately"),
}


def read_facilities(account: Account, subjects: Subjects) -> Iterator[FacilityFinding]:
    for sentence in account.plain.sentences:
        if not subjects.names_in(sentence):
            continue
        cues = [(status, Span(*match.span())) for status, cue in _STATES for match in account.told(cue, sentence)]
        for match in _UNHARMED.finditer(account.text, *sentence):
            if account.is_of_the_incident(span := Span(*match.span())):
                cues.append(("normal", span))
        for status, cue in sorted(cues, key=lambda item: item[1]):
            names = subjects.of(cue)
            shares = _respective_shares(account, cue, len(names))
            for index, name in enumerate(names):
                if name.sort != "box" or name.is_several or name.label or status != "normal":
                    state = _state(account, name, status, cue)
                    if shares is not None and state.damage_ratio is not None:
                        state.damage_ratio = shares[index]
                    yield state
        for match in account.told(SPREADS, sentence):
            for name in subjects.of(Span(*match.span()), is_object=True):
                status = "polluted" if "扩散" in match[0] and name.sort == "water" else "burning"
                if "扩散" not in match[0] or status == "polluted":
                    yield FacilityFinding(name=name.words, kind=name.kind, status=status, **account.cite(match.start()))


def _respective_shares(account: Account, cue: Span, count: int) -> list[float | None] | None:
    """One for each facility in A、B分别损毁60%和35%. They are unknown if the two lists differ in length."""
    clause = account.plain.clause_at(cue.start)
    if "分别" not in clause.of(account.text):
        return None
    shares = [_share(match) for match in _SHARE.finditer(account.text, *clause)]
    return shares if len(shares) == count else [None] * count


def _share(match: re.Match[str]) -> float | None:
    amount = figure(match["figure"])
    return None if amount is None else amount / (10 if match["unit"] == "成" else 100)


def _state(account: Account, name: Name, status: FacilityStatus, cue: Span) -> FacilityFinding:
    text, clause = account.text, account.plain.clause_at(cue.start)
    extent: dict[str, Any] = {}
    if status in ("damaged", "destroyed"):
        following = account.plain.clause_at(clause.end)
        is_continued = re.match("约|[过受损烧]{1,2}[火损毁坏]?(?:面积|比例|程度|率)", following.of(text))
        end = following.end if is_continued else clause.end
        # A figure in another item of a list is another facility's.
        items = text.rfind("、", clause.start, cue.start), text.find("、", cue.end, end)
        words = Span(max(clause.start, items[0]), end if items[1] < 0 else items[1])
        share, area = _SHARE.search(text, *words), _AREA.search(text, *words)
        if share and (ratio := _share(share)) is not None:
            extent["damage_ratio"] = ratio
        elif _HALF.search(text, *words):
            extent["damage_ratio"] = 0.5
        elif area:
            extent["damaged_area_m2"] = figure(area["figure"])
        # Six containers lost in a block do not destroy the block.
        if name.is_part or _PARTLY.search(text, *clause) or (extent and extent.get("damage_ratio") != 1):
            status = "damaged"
    return FacilityFinding(name=name.words, kind=name.kind, status=status, **extent, **account.cite(cue.end - 1))


def read_links(account: Account, subjects: Subjects, states: list[FacilityFinding]) -> Iterator[LinkFinding]:
    text = account.text
    alight = [state for state in states if state.status == "burning" and state.span]
    for sentence in account.plain.sentences:
        names = subjects.names_in(sentence)
        if not names:
            continue
        strength = next((word for word, cue in _STRENGTHS.items() if cue.search(text, *sentence)), None)
        for cue, link_type in (
            (SPREADS, "dependency"),
            (_CAUSES, "dependency"),
            (_OWING_TO, "dependency"),
            (_MOVES, "transport"),
        ):
            for match in account.told(cue, sentence):
                cited = account.cite(match.start())
                source = next((name.words for name in reversed(names) if name.span.end <= match.start()), None)
                targets = [name.words for name in subjects.of(Span(*match.span()), is_object=True)]
                if cue is _OWING_TO:
                    clause = account.plain.clause_at(match.start())
                    source = next(iter(targets), None)
                    targets = [name.words for name in names if clause.start <= name.span.start < match.start()]
                elif cue is _MOVES:
                    source, targets = _route(text, names)
                elif cue is SPREADS and source is None:
                    burning = {state.name for state in alight if state.span and state.span <= cited["span"]}
                    source = others.pop() if len(others := burning - set(targets)) == 1 else None
                for target in targets:
                    if source and source != target:
                        yield LinkFinding.model_validate(
                            {"source": source, "target": target, "type": link_type, "strength": strength, **cited}
                        )


def _route(text: str, names: list[Name]) -> tuple[str | None, list[str]]:
    def after(words: str) -> list[str]:
        return [name.words for name in names if re.search(words, text[max(0, name.span.start - 10) : name.span.start])]

    return next(iter(after(r"(?:[从由]|from (?:the )?)$")), None), after(r"(?:[至到往]|\bto (?:the )?)$")[:1]
