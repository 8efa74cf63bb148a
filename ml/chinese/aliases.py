"""Short names introduced by 以下简称, and where the full name before them begins."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from graphs.spans import Span
from ml.chinese.bodies import LONGEST_NAME
from ml.chinese.clauses import BRACKETED, without_marker
from ml.chinese.verbs import any_of

SHORT_NAME = re.compile(
    r"[（(](?:(?:以下|下文|下)均?(?:简称|统称|称)|简称|统称)为?[：:]?[“\"「‘]?(?P<name>[^（()）“”\"「」‘’，,；。\n]{2,30})[^（()）\n]{0,24}[）)]"
)
_BEFORE_A_NAME = any_of("""
    [设成]立了? 组建了? 下设 设置 (?<![建])设(?![区施备计]) 保留 建立健全 建立 依托 根据 依据 按照 制定 适用于
    负责 做好 决定 调整 充实 明确 会同 加挂 启动 授权
    接受 服从 配合 协助 落实 贯彻 包括 报告?(?=[国省市县区]) 在(?!建) 由 向 是 为 即 经(?![济营开])
""")
_CUT = re.compile(
    rf"{BRACKETED}|(?P<cut>[，,。；;：:\n\t“”]|{_BEFORE_A_NAME}|(?<=[部室府总指委局厅办）)])[和及与或、]|(?<=部门|单位)、"
    r"|(?<=[，。；、])[与和]|(?<=规范|高效|有序|联动)的|(?<=组长|指挥|挥长|主任|成员|参加|组成)的)"
)


class ShortName(NamedTuple):
    full: Span
    short: Span
    end: int  # of the bracket that introduces it


def name_ending_at(text: str, start: int, end: int) -> Span:
    """The name whose last character is just before `end`, less the verb or list that leads up to it."""
    start = max(start, end - LONGEST_NAME)
    start = max((match.end() for match in _CUT.finditer(text, start, end) if match["cut"]), default=start)
    return without_marker(text, Span(start, end))


def short_names(text: str, span: Span) -> Iterator[ShortName]:
    for match in SHORT_NAME.finditer(text, *span):
        full = name_ending_at(text, span.start, match.start())
        if full.end - full.start > 2:
            yield ShortName(full, Span(*match.span("name")), match.end())
