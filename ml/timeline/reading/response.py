"""Who responded, and at what level."""

import re
from collections.abc import Iterator

from graphs.spans import Span
from ml.chinese.levels import level_mentions, level_of
from ml.port.layouts.layout import CrewType
from ml.port.snapshots import UnitStatus, UnitType
from ml.timeline.findings import ManagementFinding, UnitFinding
from ml.timeline.plain import FIGURE, bilingual, figure
from ml.timeline.reading.account import Account
from ml.timeline.reading.subjects import Subjects

_UNITS: dict[UnitType, re.Pattern[str]] = {
    CrewType.FIRE_ENGINE: bilingual(
        "消防车辆? 泡沫车 消防(?:救援)?[支大中]?队(?!员)",
        r"fire[- ](?:engines?|trucks?|appliances?|departments?|service|brigade)"
        r"|(?<=\d )pumps(?= and| on scene| attended)",
    ),
    CrewType.FIREBOAT: bilingual("消防[船艇] 消拖(?:两用)?[船轮] 消防拖轮", r"fire[- ]?(?:fighting )?(?:boats?|tugs?)"),
    CrewType.CLEARANCE: bilingual("清障车 挖掘机 装载机", "excavators?|bulldozers?|clearance (?:vehicles?|crews?)"),
    CrewType.MAINTENANCE: bilingual("[抢维]修(?:队伍?|班组|人员)", "(?:repair|maintenance) (?:crews?|teams?)"),
    CrewType.OIL_RECOVERY: bilingual("清污船 溢油回收船 收油船", "skimmers?|oil recovery (?:vessels?|boats?)"),
    "personnel": bilingual(
        "消防(?:救援)?(?:人?员|队员|官兵) 指战员 救援人员 抢险人员",
        "fire[- ]?fighters|firemen|responders|rescuers|personnel",
    ),
    "fire_station": bilingual("消防站", "fire stations?"),
}
_STATUSES: dict[UnitStatus, re.Pattern[str]] = {
    "operating": bilingual(
        "到场 到达 抵达 赶到 扑救 灭火 冷却 处置 [在到]现场 展开 作业 抢修 清理",
        r"on[- ]scene|at the scene|arrived|attended|fought|fighting"
        r"|battl\w+|cool(?:ed|ing)|assisted|working|extinguished",
    ),
    "deployed": bilingual(
        "出动 调[派集] 派[出往遣] 赶[赴往] 增援 投入",
        "sent|dispatched|deployed|responded|en route|on (?:the|their) way|mobili[sz]ed",
    ),
    "standby": bilingual("待命 戒备 备勤", "stand(?:ing)?[- ]?by|stood by|stationed"),
}
_COUNT_BEFORE = re.compile(rf"({FIGURE})(?:[余多]?[辆台艘名支个部位]| (?:[A-Za-z]+ ){{0,2}})$")
_COUNT_AFTER = re.compile(rf"[共约]?({FIGURE})[余多]?[辆台艘名支个部人]")
_ENGINES_AND_CREW = re.compile(r"(?:出动|调派)?(\d{1,3})车\d{1,4}人")  # 消防队3车18人
_RANGE = re.compile(
    rf"(?:(?:服务|覆盖|保护)(?:半径|范围)|射程|(?i:range|radius) of )[为约达]?({FIGURE}) ?(公里|千米|km|米|m\b|met)"
)
_CASUALTY = re.compile(
    r"(?:\d+[人名])?(?:牺牲|遇难|受伤|死亡|失联)| (?:were |was )?(?:killed|injured|hurt|died|missing)"
)
_DECLARES = re.compile("启动|[升级调整降][至为到]|维持|进入")
_NOT_DONE = re.compile("未|没有|建议|拟|预计|准备|可能|视情|将(?=于|启动)|应(?<!响应)(?![急对])")
_ENGLISH_LEVEL = re.compile(
    r"(?i:level[- ](IV|I{1,3}|[1-4]) (?:emergency )?response|response "
    r"(?:level )?(?:\w+ ){0,3}level (IV|I{1,3}|[1-4]))\b"
)


def read_units(account: Account, subjects: Subjects) -> Iterator[UnitFinding]:
    text = account.text
    for sentence in account.plain.sentences:
        for unit_type, nouns in _UNITS.items():
            for noun in account.told(nouns, sentence):
                clause = account.plain.clause_at(noun.start())
                cue = _status(account, clause) or _status(account, Span(clause.end, sentence.end))
                cue = cue or _status(account, Span(sentence.start, clause.start))
                if cue is None or _CASUALTY.match(text, noun.end()):
                    continue
                count = _ENGINES_AND_CREW.match(text, noun.end()) or _COUNT_AFTER.match(text, noun.end())
                count = count or _COUNT_BEFORE.search(text, max(clause.start, noun.start() - 40), noun.start())
                is_a_time = count and any(
                    stamp.span.overlaps(Span(*count.span(1))) for stamp in account.stamps_in(sentence)
                )
                reach = _RANGE.search(text, *sentence)
                places = [name for name in subjects.names_in(clause) if name.label and name.sort != "station"]
                yield UnitFinding(
                    name=noun[0],
                    type=unit_type,
                    status=cue,
                    count=round(figure(count[1]) or 0) or None if count and not is_a_time else None,
                    working_on=places[0].words if len(places) == 1 and cue == "operating" else None,
                    service_range_m=(figure(reach[1]) or 0) * (1000 if reach[2][0] in "公千k" else 1)
                    if reach
                    else None,
                    **account.cite(noun.start()),
                )


def _status(account: Account, span: Span) -> UnitStatus | None:
    said = [status for status, cue in _STATUSES.items() if any(account.told(cue, span))]
    is_on_the_way = re.search("赶[赴往]", span.of(account.text))  # 赶赴现场扑救 has not yet arrived
    return "standby" if "standby" in said else "deployed" if is_on_the_way and said else next(iter(said), None)


def read_levels(account: Account) -> Iterator[ManagementFinding]:
    text = account.text
    for sentence in account.plain.sentences:
        said = [
            (level_of((match[1] or match[2]).upper()), match.start())
            for match in account.told(_ENGLISH_LEVEL, sentence)
        ]
        for mention in level_mentions(text, sentence) if "响应" in sentence.of(text) else ():
            start = mention.span.start
            verbs = list(_DECLARES.finditer(text, account.plain.clause_at(start).start, start))
            is_the_old_one = text[start - 1 : start] in ("由", "从")
            if verbs and len(mention.levels) == 1 and mention.kind in ("response", None) and not is_the_old_one:
                is_not_done = _NOT_DONE.search(text, account.plain.clause_at(start).start, start)
                if account.is_of_the_incident(mention.span) and not is_not_done:
                    said.append((mention.levels[0], start))
        for level, position in said:
            yield ManagementFinding.model_validate({"response_level": level and level.value, **account.cite(position)})
