"""What happened, and to which facility."""

import re
from collections.abc import Iterator

from graphs.spans import Span
from ml.timeline.findings import UNSTATED, Event, EventKind
from ml.timeline.plain import bilingual
from ml.timeline.reading.account import Account
from ml.timeline.reading.subjects import Subjects

_OCCURS = "(?:发生|引发|引起|出现|突发|导致|造成|发现)了?[^,;。]{0,12}?"
_NOT_THE_BLAZE = (
    r"(?![- ]?(?:department|dept|service|brigade|engine|truck|boat|tug|crew|team|station|fight|marshal|alarm|hose|"
    r"pump|suppression|response|extinguisher|unit|chief|and rescue|watch|apparatus|appliance))"
)
_WHICH = r"(?:(?!the |of |on |in |to |from )[\w-]+ ){0,3}"
CATCHES_FIRE = bilingual(
    r"[起着]火(?![点原部时的物后箱]|集装箱|货物|位置) 失火 被引燃 自燃 复燃 烧(?:起来|着)了? "
    rf"燃起 开始燃烧 {_OCCURS}(?:火灾|火情|大火|明火|燃烧)",
    rf"""(?:caught|catches|catching) (?:on )?fire|burst into flames|(?:re-?)?ignited|set (?:alight|ablaze)
    (?:fire|blaze|flames) (?:tore|ripped|swept) through
    (?:a|another|and|subsequent) {_WHICH}(?:fire|blaze){_NOT_THE_BLAZE}
    (?:fire|blaze) (?:had |\w+ly ){{0,2}}(?:broke out|started|began|erupted|occurred)
    fire (?:was )?(?:reported|discovered|detected|seen|spotted|noticed|confirmed)
    flames were (?:seen|reported|spotted)""",
)
EXPLODES = bilingual(
    rf"{_OCCURS}(?:爆炸|爆燃|闪爆|燃爆) (?:第[一二三\d]次|再次|随[后即]"
    r"|相继|起火|突然|并)爆炸(?![的后造]) 爆炸(?=$|[,;。]|并?[起着]火)",
    r"exploded|blew up|detonated|(?:an?|another|first|second|third|two|three"
    rf"|several|further) {_WHICH}(?:explosions?|blasts?|detonation)",
)
SPREADS = bilingual(
    "(?:蔓延|延烧|扩散|(?<!燃)烧)[至到]了? (?<!被)引燃了? 火[^;。爆]{0,8}?[殃波]及",
    r"(?:fire|blaze|flames) (?:\w+ ){0,2}spread (?:\w+ )?(?:to|into)|(?:and|then) spread to",
)
FLOODS = bilingual(
    "进水 被淹 受淹 淹没 淹水 水淹 (?:海水|河水)?倒灌 漫[堤坝] 决口 溃[堤坝] [涌灌]入(?<=水[涌灌]入)",
    "flooded|inundated|submerged|overtopped|under water(?! pressure)",
)
CLOSES = bilingual(
    r"封闭(?![式空的]|.{0,12}不及时) 关闭 封[锁港航] 停[航运产工] (?:暂停|停止|中止)了?"
    r"(?:[^,;。]{0,4}?)(?:作业|运营|运行|生产|通行|装卸|使用) 停用",
    r"(?<!hold was )closed(?!-)|shut down|suspended|halted"
    r"|(?:stopped|ceased) (?:work|operat)\w*|out of (?:service|action)",
)
REOPENS = bilingual(
    "恢复了?(?:正常|作业|通行|通航|生产|运营|运行|供电|开放|使用) 重新开放 复[航工产] 解除封[锁闭] 抢通",
    r"re-?opened|resumed|back in (?:service|operation)|returned to service|opened to(?= (?:[\w-]+ )?traffic)",
)
_CUES = {
    EventKind.SMOKE: bilingual(
        "冒出?[白黑黄浓]?烟 (?:发现|出现|冒出|有)[^,;。]{0,6}?(?:[白黑黄浓]烟|烟雾) 温度异常",
        r"smoke (?:was|were|appeared|began|started)(?! very)"
        r"|smoke (?:seen|reported|coming|pouring|rising|emitting|billowing)"
        r"|(?:saw|noticed|reported|detected) (?:\w+ )?smoke|began (?:smoking|to smoke)",
    ),
    EventKind.FIRE: CATCHES_FIRE,
    EventKind.EXPLOSION: EXPLODES,
    EventKind.LEAK: bilingual(
        rf"{_OCCURS}(?:泄漏|泄露|溢油) (?:泄漏|泄露|外泄)(?![的物量点源事])",
        rf"leaked|spilled|spilt|(?:was|were|began|started|is|are) leaking|an? {_WHICH}(?:leak|spill)"
        r"|(?<!CO2 )(?:was|were|been) released|caused the release",
    ),
    EventKind.COLLISION: bilingual(
        "碰撞 相撞 撞[上击] 触碰 搁浅 触礁", "rammed|collided|allided|ran aground|a collision"
    ),
    EventKind.STORM: bilingual(
        "(?:台风|风暴|飓风)[^,;。]{0,24}?(?:登陆|袭击) 遭[遇受][^,;。]{0,8}?(?:暴雨|台风|风暴潮)",
        r"made landfall|(?:typhoon|hurricane|cyclone|storm|surge) (?:\w+ )?(?:struck|hit)",
    ),
    EventKind.FLOOD: FLOODS,
    EventKind.COLLAPSE: bilingual(
        "倒塌 坍塌 垮塌 [烧炸]塌 倾覆 沉没 翻沉 冲[倒垮]", "collapsed|(?<=to )collapse|sank|capsized|toppled"
    ),
    EventKind.SPREAD: SPREADS,
    EventKind.ALARM: bilingual(
        "(?<!故障)报警(?![器系装电]) 接警 接到?[^,;。]{0,6}?报[警告] 接报",
        r"(?:was|were) (?:notified|alerted) of|raised the alarm|alarm (?:was (?:raised|sent|sounded)|sounded)",
    ),
    EventKind.RESPONSE: bilingual(
        "(?:到达|抵达|赶到|赶赴|赶往)了?(?:事故|火灾)?现场 到场 (?<=[队车船员量])(?:到达|抵达|赶到) "
        "出动 启动了?[^,;。]{0,14}?响应",
        r"(?:arrived|was|were|are|is) (?:on|at)[- ](?:the )?(?:scene|site)"
        r"|responded|(?:service|brigade|department) attended"
        r"|(?:engines?|trucks?|fire ?boats?|tugs?|fire ?fighters|brigade|crews?) "
        r"(?:\w+ )?(?:arrived|sent|dispatched|deployed|on scene)"
        r"|(?:response|plan) was (?:activated|declared)|(?:activated|declared) an? level",
    ),
    EventKind.EVACUATION: bilingual(
        r"疏散(?![通路演]) 撤离 (?:紧急|安全|及时)转移 转移[^,;。]{0,8}?\d[\d.]*[万余多]?[人名]",
        "evacuated|abandoned ship",
    ),
    EventKind.CLOSURE: CLOSES,
    EventKind.CONTROLLED: bilingual(
        "(?:得到|得以|被|基本|已|受到)(?:有效|基本|初步)?控制 控制住 火势受控",
        r"under control|(?:fire|blaze) (?:\w+ ){1,3}(?:contained|controlled)",
    ),
    EventKind.EXTINGUISHED: bilingual(
        "扑灭 熄灭 火[已被就才]{0,2}灭了",
        r"extinguished|(?:was|were|been) put out|put out the|fire (?:was |is )?"
        r"(?:declared )?out|burn(?:ed|t) (?:itself )?out",
    ),
    EventKind.REOPENING: REOPENS,
}
# 火灾 or "the fire" refers to an event and gives it no time. It counts only if nothing else tells of one.
_NAMED = {
    EventKind.FIRE: bilingual("火灾 大火 火势 明火 起火 燃烧", f"fire{_NOT_THE_BLAZE}|blaze|burn(?:ing|ed)|ablaze"),
    EventKind.EXPLOSION: bilingual("爆炸 爆燃", "explosions?|blast"),
}
_PLACELESS = {EventKind.ALARM, EventKind.RESPONSE, EventKind.EVACUATION, EventKind.STORM}
_TOLD_OF = bilingual("", "notified|briefed|contacted|informed|told")
_LOOKS_BACK = bilingual("截至 造成 控制 扑灭 蔓延", "by|as of|the (?:fire|blaze|explosion|blast)")
_IN_A_LIST = re.compile("、.+、|森林|草原")
_THEN_REFERS = re.compile(r"(?:事故)?[后时的]")


def read_events(account: Account, subjects: Subjects) -> list[Event]:
    events = [
        event
        for sentence in account.plain.sentences
        for kind, cue in _CUES.items()
        for event in _events(account, subjects, sentence, kind, cue)
    ]
    for kind, cue in _NAMED.items():
        if all(event.kind is not kind for event in events):
            named = (
                event
                for sentence in account.plain.sentences
                for event in _events(account, subjects, sentence, kind, cue, True)
            )
            events += [first] if (first := next(named, None)) else []
    events.sort(key=lambda event: event.span or (0, 0))
    if events and events[0].time is None and (field := account.time_field):
        events[0].time = account.plain.in_source(field.span).of(account.plain.source)
    if events and events[0].facility is None and events[0].kind not in _PLACELESS and subjects.site:
        events[0].facility = subjects.site.words
    return events


def _events(
    account: Account, subjects: Subjects, sentence: Span, kind: EventKind, cue: re.Pattern[str], may_refer: bool = False
) -> Iterator[Event]:
    seen = set()
    for match in cue.finditer(account.text, *sentence):
        span = Span(*match.span())
        # In 发生…火灾 a denial may stand before either end.
        if not (account.has_happened(span) and account.has_happened(Span(span.end - 2, span.end))):
            continue
        if not may_refer and kind in _NAMED and _THEN_REFERS.match(account.text, span.end):
            continue
        if may_refer and _IN_A_LIST.search(account.text[max(0, span.start - 5) : span.end + 1]):
            continue
        names = [] if kind in _PLACELESS else subjects.of(span, is_object=kind is EventKind.SPREAD)
        if (
            kind is EventKind.CLOSURE
            and not names
            and not re.search("(?i)港|码头|作业|停|port|terminal|operations|traffic", sentence.of(account.text))
        ):
            continue  # a valve or a door
        cited = account.cite(span.end - 1)
        if kind in _NAMED and not _is_timed_by_its_sentence(account, span, may_refer):
            cited["time"] = UNSTATED
        facilities: list[str | None] = [name.words for name in names]
        for facility in facilities or [None]:
            if (key := (facility, cited["time"])) not in seen:
                seen.add(key)
                yield Event(kind=kind, facility=facility, **cited)


def _is_timed_by_its_sentence(account: Account, span: Span, only_refers: bool) -> bool:
    """Not in "by 16:00 the fire had hurt four" or "at noon we were told of a fire": it began earlier."""
    stamp, sentence = account.stamp_for(span.start), account.plain.sentence_at(span.start)
    if stamp is None or stamp.clock is None:
        return True
    is_told_of = _TOLD_OF.search(account.text, account.plain.clause_at(span.start).start, span.start)
    return not (is_told_of or (only_refers and _LOOKS_BACK.search(account.text, *sentence)))
