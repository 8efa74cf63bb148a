"""What the cargo was, and what it was declared to be."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from graphs.spans import Span
from ml.timeline.cargoes import KNOWN
from ml.timeline.findings import CargoFinding, ManagementFinding
from ml.timeline.plain import FIGURE, bilingual, figure
from ml.timeline.reading.account import Account

_TONNES = {
    "吨": 1,
    "t": 1,
    "ton": 1,
    "公斤": 1e-3,
    "千克": 1e-3,
    "kg": 1e-3,
    "kilo": 1e-3,
    "pound": 4.536e-4,
    "lb": 4.536e-4,
}
_MASS = re.compile(
    rf"(?P<figure>{FIGURE})[余多来]? ?(?:metric )?(?P<unit>吨(?![级位])|公斤|千克"
    r"|(?:t|ton|kg|kilo|pound|lb)(?=(?:ne|gram)?s?(?![A-Za-z])))"
)
_UN = re.compile(r"(?:(?<![A-Za-z])(?i:UN)|联合国)[ -]?(?:(?i:No\.?|number)|编号|号)?[:为是]? ?(\d{4})(?!\d)")
_CLASS = re.compile(
    r"(?i:\b(?:class|division) )([1-9](?:\.[1-6])?)\b|(?<![\d.])"
    r"([1-9](?:\.[1-6])?)[类项](?![\d别])(?=危|易|有|氧|腐|爆|毒|[),。;]|$)"
)
_DECLARED = bilingual(
    r"(?:报关单|申报单|舱单|提单|单证)上?(?:[写填]{1,2}[的着]?|显示|记载|载明)[为是]? "
    r"(?:(?<!未)申报|[谎伪瞒]报(?=[为成])|报关)的?(?:品名|货物|货名|名称|重量|毛重|数量|温度)?"
    r"(?:显示)?[为成是:]? 以(?=[^,。]{2,12}名义)",
    r"(?:mis-?)?(?:declared|manifested|documented|booked|shipped(?= as)|labell?ed|described)"
    r"(?! (?:out|an? (?:level|emerg|major)))(?: (?:weight|mass|cargo))?"
    r"(?: (?:as|at|was|of|to (?:be|contain|weigh)))?|(?:manifest|papers|documents) (?:listed|showed|said)",
)
_FOUND = bilingual(
    r"实际上?(?:装载|装有|装运|货物|重量|毛重|称重|重|装)?[为是的有达]{0,2} 实[为装测重]为? 夹[带藏]了? "
    r"(?:查验|检验|检测|鉴定|核[实查]|查明|证实|发现)后?[为是系] (?:里面|箱内)(?:装的)?[全都却]?[为是] 存有 "
    r"藏有 查[获出] 装[有载着]了? 载[有运] 内(?:装有?|有) [存堆]放[有着了的]? 储存[有着了的]?",
    r"actual(?:ly)?(?: (?:weight|mass|cargo))?(?: (?:was|contained|held|carried|weighed))?"
    r"|found to (?:be|contain|hold|weigh)|in fact|weighed|turned out to be"
    r"|contain(?:ed|ing|s)|held|holding|carr(?:ying|ied)|load(?:ed with|ing)"
    r"|(?:off|un)loading|cargo of|stor(?:ed|ing)|contents",
)
_NAME = re.compile(
    r"[“\"]?(?P<han>[\u4e00-\u9fff]{2,12}?)(?=[”\",;。(、\d]|$|的|名义|但|实|共|约)"
    r"|[“\"]?(?P<latin>[a-z][a-z-]+(?: [a-z-]+){0,3}?)(?=[,;.(”\"]| ?$| (?:but|and|at|in|on|when"
    r"|was|were|with|for|from|which|weighing|caught|exploded|actually)\b)"
)
_BEFORE_THE_NAME = re.compile(
    rf" ?(?:约|大约|about |approximately |some )?(?:{FIGURE}[余多]? ?(?:吨|公斤|(?:t|tonnes|tons|kg)\b)(?:的| of)? ?)?"
)
_NOT_A_NAME = re.compile(
    r"^[重数]量$|不实|不符|情况|信息|材料$|手续|时|人|^(?:the|a|an|in|on|at|by|to"
    r"|it|that|as|about|approximately|only|hazardous$)\b"
)
_NOT_CARGO = re.compile(
    r"堆场|仓库|码头|泊位|库|车|船|企业|公司|管理|安全|事故|发[电动]机| (?:generator|engine|yard|terminal|pump)"
)
_OF_CARGO = bilingual("申报 报关 [谎伪]报 舱单 货 箱 装 载", r"declared|manifest\w*|cargo|contain\w+|loaded|goods")
_NAMES_THE_GOODS = re.compile("实|夹|[为是系]$|装有|载有|内装|actual|found|loaded with|cargo of")
_SETTING = re.compile(r"(?P<minus>零下|-)?(?P<figure>\d{1,2}(?:\.\d)?) ?(?:℃|°C|度|degrees)")

_HIDDEN = {
    "weight": bilingual(
        r"[瞒谎虚少]报了?(?:货物)?(?:重量|数量) (?:重量|数量)(?:申报不实|[瞒谎]报|与申报不符)",
        r"(?:weight|mass) was (?:mis|under)-?declared|(?:mis|under)-?declared (?:weight|mass)",
    ),
    "temperature_control": bilingual(
        r"(?:[瞒谎]报|未申报|隐瞒)了?[^,;。]{0,6}(?:温控|控温|温度|冷藏) (?:温控|控温)[^,;。]{0,6}(?:未申报|[瞒谎]报)",
        r"temperature[- ]control\w* (?:\w+ ){0,2}(?:not |mis-?|un)declared"
        r"|(?:un|mis-?)declared (?:\w+ ){0,2}temperature",
    ),
    "category": bilingual(
        r"(?:[瞒谎伪匿]报|未如实申报|未申报)了?的?(?:危险|危化|品名|货物品|[为成]) 夹[带藏]危",
        r"undeclared|mis-?declared as|not (?:been )?declared (?:\w+ ){0,2}as (?:hazardous|dangerous)",
    ),
}
_INSPECTED = re.compile(
    r"(?:(?:查验|抽查|开箱|抽检)(?:率|比例)|(?i:inspection rate))[^,;。\d]{0,12}(?P<share>\d{1,3}(?:\.\d+)?) ?%"
    r"|(?:监管强度|(?i:regulatory intensity))[^,;。\d]{0,6}(?P<plain>[01](?:\.\d+)?)"
)


def read_cargo(account: Account) -> Iterator[CargoFinding]:
    for sentence in account.plain.sentences:
        for role, cue, part in _parts(account.text, sentence):
            yield from _consignments(account, role, cue, part)


def _parts(text: str, sentence: Span) -> Iterator[tuple[str, Span | None, Span]]:
    """The sentence cut at each word that says whether the papers or the goods are meant."""
    cues = sorted(
        (Span(*match.span()), role)
        for role, pattern in (("declared", _DECLARED), ("found", _FOUND))
        for match in pattern.finditer(text, *sentence)
    )
    # In 申报装有 or "declared as containing", the second word goes on with the first.
    cues = [
        (span, before[1] if before and span.start - before[0].end <= 1 else role)
        for before, (span, role) in zip([None, *cues], cues, strict=False)
    ]
    ends = [*(span.start for span, _ in cues), sentence.end]
    yield "found", None, Span(sentence.start, ends[0])
    for (cue, role), end in zip(cues, ends[1:], strict=True):
        yield role, cue, Span(cue.end, max(cue.end, end))


def _consignments(account: Account, role: str, cue: Span | None, part: Span) -> Iterator[CargoFinding]:
    text = account.text
    names = _known_names(text, part)
    if role == "declared":  # later clauses tell of the event again
        end = account.plain.clause_at(part.start).end
        more = re.compile(r" ?(?:重量?|毛重|共|数量|weighing)[^,;。]{0,20}").match(text, end, part.end)
        part = Span(part.start, min(part.end, more.end() if more else end))
        names = [name for name in names if name.end <= part.end]
    lead = _BEFORE_THE_NAME.match(text, *part)
    named = _NAME.match(text, lead.end(), part.end) if cue and lead else None
    if named and not _NOT_A_NAME.search(named[0]) and not any(name.start < named.end() + 2 for name in names):
        is_of_cargo = _OF_CARGO.search(text, *account.plain.sentence_at(part.start))
        says_what = is_of_cargo and (role == "declared" or (cue and _NAMES_THE_GOODS.search(text, *cue)))
        names = [Span(*named.span(str(named.lastgroup))), *names] if says_what else names
    limits = [part.start, *(_between(text, *pair) for pair in pairwise(names)), part.end]
    for index, name in enumerate(names or [None]):
        stretch = Span(limits[index], limits[index + 1])
        fields = _details(
            text,
            stretch,
            name,
            has_cue=cue is not None and (bool(name) or bool(re.search("申报|实|declared|actual|weigh", cue.of(text)))),
        )
        at = name or Span(part.start, part.start + 1)
        is_told = account.is_of_the_incident(at) if role == "declared" else account.has_happened(cue or at)
        is_denied = re.search(r"\bnot (?:been )?$", text[max(0, cue.start - 9) : cue.start]) if cue else None
        if fields and is_told and not is_denied and account.is_of_the_incident(at):
            yield CargoFinding.model_validate({"role": role, **fields, **account.cite(at.start)})


def _known_names(text: str, part: Span) -> list[Span]:
    names: list[Span] = []
    for goods in KNOWN:
        for match in goods.names.finditer(text, *part):
            span = Span(*match.span())
            is_vaguer = goods.hazard_class is None and names
            if not (is_vaguer or _NOT_CARGO.match(text, span.end) or any(span.overlaps(name) for name in names)):
                names.append(span)
    return sorted(names)


def _between(text: str, first: Span, second: Span) -> int:
    """Where the words about one of two goods end and those about the next begin."""
    marks = list(re.compile(r"[、和及;]|,(?!\d)| and ").finditer(text, first.end, second.start))
    return marks[-1].end() if marks else first.end


def _details(text: str, stretch: Span, name: Span | None, *, has_cue: bool) -> dict[str, Any]:
    fields: dict[str, Any] = {"name": name.of(text)} if name else {}
    if un := _UN.search(text, *stretch):
        fields["un"] = un[1]
    if (hazard_class := _CLASS.search(text, *stretch)) and (fields or hazard_class[1]):
        fields["hazard_class"] = hazard_class[1] or hazard_class[2]
    near = Span(max(stretch.start, name.start - 30), min(stretch.end, name.end + 30)) if name else stretch
    mass = _MASS.search(text, *near) if name or has_cue else None
    if mass and (amount := figure(mass["figure"])) and not re.search("泄漏|溢|leak|spill", near.of(text)):
        fields["mass_t"] = round(amount * _TONNES[mass["unit"]], 3)
    is_carriage = re.search("温|冷藏|(?i:temperature|carri)", text[max(0, stretch.start - 6) : stretch.end])
    if (
        has_cue
        and is_carriage
        and not re.search("气温|ambient|air", stretch.of(text))
        and (setting := _SETTING.search(text, *stretch))
    ):
        fields["temperature_c"] = float(setting["figure"]) * (-1 if setting["minus"] else 1)
    return fields


def read_oversight(account: Account) -> Iterator[ManagementFinding]:
    """A misdeclaration that is named outright, and how much of the cargo the port inspects."""
    text = account.text
    for sentence in account.plain.sentences:
        for kind, cue in _HIDDEN.items():
            # 未申报 and "not declared" are the misdeclaration, not a denial of it.
            omitted = (one for one in cue.finditer(text, *sentence) if "未" in one[0] or "not " in one[0])
            omitted = (one for one in omitted if account.is_stated_as_fact(Span(*one.span())))
            if match := next(account.told(cue, sentence), None) or next(omitted, None):
                yield ManagementFinding.model_validate({"misdeclaration_type": kind, **account.cite(match.start())})
                break
        for match in _INSPECTED.finditer(text, *sentence):
            share = float(match["share"]) / 100 if match["share"] else float(match["plain"])
            yield ManagementFinding(regulatory_intensity=share, **account.cite(match.start()))
