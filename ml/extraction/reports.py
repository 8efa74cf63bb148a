"""Follows a report's story: which event struck where, what it led to, and what was lost."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from graphs.ontology.relations import Concept, Relation
from graphs.spans import Span
from ml.chinese.clauses import BRACKETED, sentences, without_marker
from ml.extraction.declarations import declarations
from ml.extraction.effects import cause_in, effects_in, mishap_in
from ml.extraction.events import GENERIC_STORM, HARM, HAZARD, LEADS_TO, NAMED_STORM, storm_name
from ml.extraction.findings import Finding, Thing
from ml.extraction.losses import QUANTITY, losses_in
from ml.extraction.places import Places
from ml.extraction.strikes import strikes_in
from ml.extraction.wording import after_preamble, short_phrases

REACH = 600  # characters within which a later sentence or paragraph can still be about the same event
_MOST_CAUSES = 4

_UNDER = re.compile(
    r"(?:受到?|因|由于)(?P<cause>[^，。；]{1,40}?)(?:的?(?:共同|叠加|持续|严重)?影响|侵袭|袭击|控制)"
    r"|在(?P<within>[^，。；]{1,30}?)(?:影响|作用)下"
    rf"|(?:因|由于)(?P<given>{HAZARD.pattern}|{NAMED_STORM.pattern})”?(?:来袭)?$"
)
_TOGETHER = re.compile("[和与及、]|叠加")
_WEATHER = re.compile("[雨浪]|降水|[大强狂阵]风|水浸|积水")
_OWING_TO = re.compile("由于|因为")
_SETTING = re.compile("而?[在于]")
_ARISES_FROM = re.compile(r"[由系为是因](?P<cause>[^，。；]{2,30}?)所?(?:引起|引发|造成|导致|所致)的?$")
_DENIED = re.compile(r"[未没无不][有曾会]?(?:于|在|造成|出现|发生|引[发起]|导致|登陆)|防止|避免|以防")
_STATISTIC = re.compile("占比|比例|比重|灾种|(?:危险|风险)区(?!域?的?(?:群众|人员|居民))|区划")
_THE_WHOLE_AREA = re.compile("全[省市县区镇]")
_STRAY_STOP = re.compile(r"(?<=[\u4e00-\u9fff])\.(?=[\u4e00-\u9fff])")
_TITLED_EFFECTS = re.compile("[^，。]{2,30}的影响[。：:]")
_BEFALLS = re.compile("发生|突发|暴发|出现|遭遇")
_DESTROYS = re.compile("[摧冲吹淹烧损][毁垮倒走断没坏]|破坏了|切断")
_BECAUSE = re.compile("因(?![灾此素])|由于")
_A_STORM = re.compile(rf"(?=(?:台风|风暴)(?!风?暴?[潮增雨]))(?:{HAZARD.pattern})")
_ITS_OWN = re.compile(rf"的(?P<hazard>{HAZARD.pattern})[已共]*$")  # 海燕的阵风导致…
_LEADS_ON = re.compile(rf"(?:[，,](?:已经?|共|可能)?)?(?:{LEADS_TO.pattern})")
_ACCIDENT = re.compile("爆炸|爆燃|火灾|大火|事故")
_THE_EVENT = re.compile("(?:[这此本该][次场起]?)?(?:灾害|事故|事件)")


def read_report(text: str, readable: Sequence[Span]) -> Iterator[Finding]:
    text = _STRAY_STOP.sub("。", text)
    story = _Story(text)
    for line in readable:
        places = Places(text, line)
        story.begin_paragraph(line)
        for sentence in sentences(text, line):
            sentence = without_marker(text, sentence)
            yield from story.read(sentence, places)
            yield from declarations(text, sentence, places)


def _event(span: Span) -> Thing:
    return Thing(span, Concept.EVENT)


class _Story:
    """What has been said so far, which later phrases lean on without naming it again."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.storm: Span | None = None  # the last storm with a name
        self.topic: Span | None = None  # the event that losses are put down to when no cause is given
        self.place: Span | None = None  # where they happened, for a text that names no event
        self.spellings: dict[str, Span] = {}  # each storm's first mention in this paragraph
        self.agents: list[Span] = []  # the events that the sentence is speaking of
        self.causes: list[Span] = []  # those that it has said to be the cause of what follows
        self.blamed: list[Span] = []  # and of the losses that follow
        self.previous: Span | None = None  # the sentence's last phrase
        self.lists_effects = False  # whether the paragraph opens with 台风对某地的影响：
        self.expects_effects = False  # after 受…影响, which announces them

    def begin_paragraph(self, line: Span) -> None:
        self.spellings, self.place = {}, None
        self.lists_effects = bool(_TITLED_EFFECTS.match(self.text, *line))
        if named := NAMED_STORM.search(self.text, line.start, min(line.end, line.start + REACH)):
            self._events(Span(named.start(), min(line.end, named.end() + 1)))
        elif not self.topic and (storm := _A_STORM.search(self.text, line.start, min(line.end, line.start + REACH))):
            self.storm = self.topic = Span(*storm.span())  # losses told before the storm is mentioned are still its own

    def read(self, sentence: Span, places: Places) -> Iterator[Finding]:
        self.storm, self.topic, self.place = (
            span if span and sentence.start - span.end < REACH else None
            for span in (self.storm, self.topic, self.place)
        )
        self.agents, self.causes, self.blamed, self.previous = [], [], [], None
        self.expects_effects = False
        setting: list[Span] = []  # 在关岛，…: struck by whatever does harm in the rest of the sentence
        for phrase in short_phrases(self.text, sentence):
            if not _DENIED.search(self.text, *phrase) and not _STATISTIC.search(
                re.sub(BRACKETED, "", phrase.of(self.text))
            ):
                start = after_preamble(self.text, phrase)
                whole = self.place if self.text.startswith("其中", phrase.start) else None
                if named := places.listed_at(start + self.text.startswith("在", start), phrase.end):
                    self.place = Span(named[0].start, named[-1].end)
                elif not self.place and (area := _THE_WHOLE_AREA.match(self.text, start, phrase.end)):
                    self.place = Span(*area.span())
                found = [*self._read_phrase(phrase, places), *self._losses(phrase, places)]
                yield from found
                if whole and not any(f.relation is Relation.HAS_LOSS for f in found):
                    self.place = whole  # 其中某市380人 is an aside, after which the tally goes on
                harmful = [f.subject.span for f in found if f.subject.concept is Concept.EVENT]
                yield from _link(harmful[:1], Relation.HITS, setting)
                setting = [] if harmful else setting or _setting(self.text, Span(start, phrase.end), places)

    def _events(self, span: Span) -> list[Span]:
        """The events named in a span. A bare 台风 stands for the storm that has a name."""
        events, covered = [], set()
        for match in NAMED_STORM.finditer(self.text, *span):
            first = self.spellings.get(storm_name(match[0]))
            if first is None or match.start() - first.end > REACH:
                first = self.spellings[storm_name(match[0])] = Span(*match.span())
            self.storm = self.topic = first
            events.append(first)
            covered.add(match.start())
        for match in HAZARD.finditer(self.text, *span):
            if match.start() not in covered:
                events.append(self.storm if self.storm and GENERIC_STORM.search(match[0]) else Span(*match.span()))
        return list(dict.fromkeys(events))

    def _main(self, events: list[Span]) -> list[Span]:
        """The storm, if it is among these events; or else the last, with those listed just before it."""
        if self.storm and self.storm in events:
            return [self.storm]
        main = events[-1:]
        for event in reversed(events[-_MOST_CAUSES:-1]):
            if main[0].start - event.end > 2 and not self.text.startswith(("叠加", "加上"), event.end):
                break
            main.insert(0, event)
        return main

    def _subjects(self) -> list[Span]:
        return self.agents or ([self.topic] if self.topic else [])

    def _read_phrase(self, phrase: Span, places: Places) -> Iterator[Finding]:
        text = self.text
        if source := _ARISES_FROM.search(text, max(phrase.start, phrase.end - 40), phrase.end):  # 火灾由雷击引起
            effects = self._events(Span(phrase.start, source.start()))
            yield from _link(self._events(Span(*source.span("cause"))), Relation.CAUSES, effects[-1:])
            return
        if under := _UNDER.search(text, *phrase):  # 受台风影响
            named = self._events(Span(*under.span(str(under.lastgroup))))
            self.expects_effects = True
            self.causes = self.agents = self.blamed = self._main(named) or self._subjects()
            if named[1:] and _TOGETHER.search(text, *under.span()):  # 受台风和季风共同影响
                self.causes = self.agents = named[:_MOST_CAUSES]
            self.topic = self.storm or self.topic or next(iter(self.causes), None)
            yield from _link(self.causes, Relation.HITS, places.listed_at(after_preamble(text, phrase), under.start()))
            phrase = Span(under.end(), phrase.end)
        links = list(LEADS_TO.finditer(text, *phrase))
        if not links and not under and self._take_reason(phrase, places):
            return
        if links:
            yield from self._take_cause(Span(phrase.start, links[0].start()), places)
        else:
            yield from self._read_statement(phrase, places)
        brought = (
            HAZARD.match(text, links[0].end() + 1, phrase.end)
            if links and text.startswith("的", links[0].end())
            else None
        )
        for strike in strikes_in(text, phrase, places):
            storm = [self.storm] if self.storm and strike.landfall else []
            events = self._events(strike.words) if strike.words else storm or self._subjects()
            if brought and strike.places and strike.places[0].start >= brought.end() and not strike.words:
                events = [Span(*brought.span())]  # 台风带来的暴雨袭击…
            yield from _link(events, Relation.HITS, strike.places)
        for link, following in zip_longest(links, links[1:]):
            yield from self._read_effects(Span(link.end(), following.start() if following else phrase.end), places)
        self.previous = phrase

    def _take_reason(self, phrase: Span, places: Places) -> bool:
        """由于堤防溃决，… names the cause of the rest of the sentence, as 受…影响 does."""
        owing = _OWING_TO.match(self.text, after_preamble(self.text, phrase), phrase.end)
        is_reason = owing and not QUANTITY.search(self.text, *phrase)
        cause = cause_in(self.text, Span(owing.end(), phrase.end), places) if owing and is_reason else None
        if cause:
            self.causes = self.agents = self.blamed = [cause]
            self.topic, self.expects_effects = self.topic or cause, True
        return cause is not None

    def _take_cause(self, head: Span, places: Places) -> Iterator[Finding]:
        """Settle what the words before 导致 name or, if there are none, what the sentence was speaking of."""
        text = self.text
        because = _BECAUSE.search(text, *head)
        named = self._main(self._events(Span(because.end(), head.end) if because else head))
        cause = None if named else cause_in(text, head, places)
        if mishap := mishap_in(text, head):
            named = [mishap[1]]
            yield from _link(mishap[:1], Relation.CAUSES, named)
        elif len(named) == 1 and named[0] == self.storm and (own := _ITS_OWN.search(text, *head)):
            yield from _link(named, Relation.CAUSES, [Span(*own.span("hazard"))])
            named = [Span(*own.span("hazard"))]
        elif cause and not (self.topic and _THE_EVENT.fullmatch(text, *cause)):  # 事故 means the event already named
            named = [cause]
        if not named and not self._subjects() and self.previous and (cause := cause_in(text, self.previous, places)):
            named = [cause]
        if named:
            self.agents = self.blamed = named
            self.topic = self.storm or named[0]
        elif self.causes and text.startswith(("并", "还", "同时"), head.start):
            self.agents = self.causes  # another effect of the same cause, not the next link of a chain
        elif not self.blamed:
            self.blamed = [self.storm] if self.storm else self._subjects()

    def _read_statement(self, phrase: Span, places: Places) -> Iterator[Finding]:
        """A phrase with no 导致 goes on listing effects, or names the event that the sentence is about."""
        named = self._main(self._events(phrase))
        if mishap := mishap_in(self.text, phrase):
            yield from _link(mishap[:1], Relation.CAUSES, mishap[1:])
            self.agents = self.blamed = [mishap[1]]
            return
        is_weather = named and self.storm and _is_only_weather(self.text, named[-1])
        if named and self.storm not in named and not is_weather and _does_the_harm(self.text, named, phrase):
            self.blamed = named
        is_news = bool(named) and not HARM.fullmatch(self.text, *named[-1])
        storm = [self.storm] if self.storm and self.lists_effects else []
        causes = self.causes or (storm if is_news else self.agents or storm)
        if causes and self.storm not in named:
            effects = list(effects_in(self.text, phrase, places, stated=False, expected=self.expects_effects))
            yield from _link(causes, Relation.CAUSES, effects)
            if effects and named and self.agents in (self.causes, storm) and (len(effects) == 1 or effects == named):
                self.agents = effects  # 受台风影响，普降暴雨，导致内涝
            if effects and not is_news:
                yield from _link(
                    causes, Relation.HITS, places.listed_at(after_preamble(self.text, phrase), phrase.end - 3)
                )
        elif named:
            self.topic = self.topic or named[0]
            self.agents = named

    def _read_effects(self, span: Span, places: Places) -> Iterator[Finding]:
        self.causes = self._subjects()
        effects = list(effects_in(self.text, span, places, stated=True))
        self._events(span)  # a storm may be named among them
        yield from _link(self.causes, Relation.CAUSES, effects)
        if not HAZARD.search(self.text, *span):
            yield from _link(self.blamed, Relation.HITS, places.listed_at(span.start, span.end - 3))
        is_relative = self.text.startswith("的", span.start) and _LEADS_ON.match(self.text, span.end)
        if effects and (is_relative or len(effects) == 1):
            self.agents = effects[:_MOST_CAUSES]  # a chain links adjacent steps
        if effects and is_relative:  # 台风引发的暴雨造成…
            self.blamed = self.agents
        elif len(effects) == 1 and not self.storm and HAZARD.fullmatch(self.text, *effects[0]):
            self.blamed = effects  # 暴雨引发山洪，造成…; a storm keeps the losses of what it brings
        elif len(effects) == 1 and _does_the_harm(self.text, effects, span):
            self.blamed = effects
        if not self.storm and effects and self.blamed == effects and _ACCIDENT.search(self.text, *effects[0]):
            self.topic = effects[0]  # the next sentence's 事故 is where the chain ended

    def _losses(self, phrase: Span, places: Places) -> Iterator[Finding]:
        for loss, place in losses_in(self.text, phrase, places):
            self.place = place or self.place
            events = self.blamed or ([self.topic] if self.topic else [])
            subjects = [_event(span) for span in events] or ([Thing(self.place, Concept.PLACE)] if self.place else [])
            for subject in subjects:
                yield Finding(subject, Relation.HAS_LOSS, Thing(loss, Concept.LOSS))


def _setting(text: str, phrase: Span, places: Places) -> list[Span]:
    """The places of a phrase that only says where."""
    opening = _SETTING.match(text, *phrase)
    named = places.listed_at(opening.end(), phrase.end) if opening else []
    return named if named and named[-1].end == phrase.end else []


def _is_only_weather(text: str, event: Span) -> bool:
    """A storm keeps the losses of its wind and rain, unless they are the subject of 冲毁 or its like."""
    acts = _DESTROYS.match(text, event.end) and not text.endswith("被", 0, event.start)
    return bool(_WEATHER.search(text, *event)) and not acts


def _does_the_harm(text: str, events: list[Span], words: Span) -> bool:
    """某镇突发山洪 and 山洪冲毁…: the losses that follow are this event's, and not the storm's behind it."""
    befalls = _BEFALLS.search(text, words.start, events[0].start) and not QUANTITY.search(text, *words)
    return bool(befalls or _DESTROYS.match(text, events[-1].end))


def _link(events: Sequence[Span], relation: Relation, targets: Sequence[Span]) -> Iterator[Finding]:
    concept = Concept.PLACE if relation is Relation.HITS else Concept.EVENT
    for event in events[: 2 * _MOST_CAUSES]:
        for target in targets:
            yield Finding(_event(event), relation, Thing(target, concept))
