"""When each statement of one source happened. A time is read in the light of those that came before it."""

import re
from bisect import bisect_left
from collections import Counter
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from functools import cached_property
from typing import NamedTuple

from graphs.spans import Span
from ml.timeline.findings import UNSTATED
from ml.timeline.plain import Plain, bilingual, is_chinese
from ml.timeline.stamps import Stamp, find_stamps

DAY, HOUR = timedelta(days=1), timedelta(hours=1)
ONE_INCIDENT = 60 * DAY  # a date further than this from a text's main one is another matter
REACH = 1000  # characters for which a time still dates what follows it

_YEAR = re.compile(
    r"(?<![\d.])((?:19|20)\d\d)年(?!度|一遇)|\b(?i:in|during|since|of) (?:[A-Z][a-z]+ )?((?:19|20)\d\d)\b"
)
_RECALLED = bilingual(
    "去年 前年 往年 当年 历史上 此前曾 曾经?(?:于|在|多次|发生) 上一?次 "
    "多?年前 历年 类似(?:的)?(?:事故|事件) 建于 建成于",
    r"""last (?:year|month)|(?:years?|months?|decades?) (?:ago|earlier|before)|previously|in the past|history of
    (?:previous|similar|past|prior) (?:\w+ )?(?:incident|accident|fire|explosion|occasion|voyage)s?|was built""",
)
_FORESEEN = bilingual("预[计报测] 计划 将于 有望", "expected|forecast|will|scheduled")
_TIME_FIELD = re.compile(
    r"(?:^|(?<=[,;。、.\]】]))(?:(?:事发|发生|事故|起火)?时间|(?i:(?:date(?: and |/))?time(?: of \w+)?)): ?$",
    re.MULTILINE,
)
_TIME_OF_ITS_OWN = re.compile(r"(?:but|while|although|though|because|before|after|which|until)\b")


class Moment(NamedTuple):
    earliest: datetime
    latest: datetime  # later than `earliest` for a day, or a part of one
    is_stated: bool = True  # false if it is only the last time that the source had given

    @property
    def is_exact(self) -> bool:
        return self.is_stated and self.earliest == self.latest


class Chronicle:
    """The times that a text gives, and which statements they belong to. It needs no calendar."""

    def __init__(self, source: str) -> None:
        self.plain = Plain(source)
        self.stamps = find_stamps(self.plain)

    def stamps_in(self, span: Span) -> list[Stamp]:
        first, last = (bisect_left(self.stamps, at, key=lambda stamp: stamp.span.start) for at in span)
        return self.stamps[first:last]

    def stamp_for(self, position: int) -> Stamp | None:
        """The nearest in its clause, else the last in its sentence so far. English may also give it at the end."""
        text, sentence, clause = self.plain.text, self.plain.sentence_at(position), self.plain.clause_at(position)
        earlier, later = self.stamps_in(Span(sentence.start, position)), self.stamps_in(Span(position, sentence.end))
        own = [stamp for stamp in earlier[-1:] + later[:1] if stamp.span.overlaps(clause)]
        if is_chinese(sentence.of(text)):
            return next(iter(earlier[-1:] or own), None)
        own = [stamp for stamp in own if stamp.span.start < position or not self._ends_something(stamp)]
        if own or earlier:
            return (own or earlier[-1:])[0]
        if later and not self._ends_something(later[0]):
            between = Span(position, later[0].span.start).of(text)
            if not (_TIME_OF_ITS_OWN.search(between) or re.search(r"\band (?:was|were|the|it)\b", between)):
                return later[0]
        return None

    def _ends_something(self, stamp: Stamp) -> bool:
        return bool(
            re.search("until|till|through", self.plain.text[max(0, stamp.span.start - 8) : stamp.span.start + 6])
        )

    @cached_property
    def time_field(self) -> Stamp | None:
        """What a form gives under 时间 or Time: when it began."""
        text = self.plain.text
        return next(
            (one for one in self.stamps if _TIME_FIELD.search(text, max(0, one.span.start - 30), one.span.start)), None
        )

    @cached_property
    def main_date(self) -> date | None:
        """The full date that the text is about: the one that its other dates most often lie near."""
        months = Counter(stamp.month for stamp in self.stamps)
        days = Counter((stamp.month, stamp.day) for stamp in self.stamps)
        dates = [
            date(stamp.year, stamp.month, stamp.day)
            for stamp in self.stamps
            if stamp.year and stamp.month and stamp.day and not self._is_recalled(stamp.span.start)
        ]
        return max(dates, key=lambda day: months[day.month] + days[day.month, day.day], default=None)

    def is_background(self, position: int) -> bool:
        """Whether these words tell of another time than the incident's."""
        if self._is_recalled(position):
            return True
        sentence, clause = self.plain.sentence_at(position), self.plain.clause_at(position)
        stamp, main = self.stamp_for(position), self.main_date
        if stamp and stamp.year and stamp.month and stamp.day and main:
            return abs(date(stamp.year, stamp.month, stamp.day) - main) > ONE_INCIDENT
        years = list(_YEAR.finditer(self.plain.text, sentence.start, clause.end))
        if not years or (stamp and stamp.span.end > years[-1].start()):
            return False
        # A year with no day is history, unless it is the only kind of time that a short account gives.
        year = int(years[-1][1] or years[-1][2])
        return year != main.year if main else sentence != self.plain.sentences[0] or bool(self.stamps)

    def _is_recalled(self, position: int) -> bool:
        sentence, clause = self.plain.sentence_at(position), self.plain.clause_at(position)
        cues = list(_RECALLED.finditer(self.plain.text, sentence.start, clause.end))
        if not cues or cues[-1].start() >= clause.start:
            return bool(cues)
        return not self.stamps_in(Span(self.plain.clause_at(cues[-1].start()).end, clause.end))


class Clock(Chronicle):
    """`written` is when the source was filed, in the zone that its times are taken to be in unless it names another.

    `near` is a time of the incident that is already known. It gives a date to times that have none.
    """

    def __init__(self, source: str, written: datetime, near: datetime | None = None) -> None:
        super().__init__(source)
        self._written, self._near = written, near
        self._moments: dict[Span, Moment] = {}
        self._told: list[tuple[int, Moment]] = []  # the incident's own, by where they stand
        zones = {stamp.zone for stamp in self.stamps if stamp.zone}
        opening = next((stamp for stamp in self.stamps if stamp.clock is not None), None)
        # A log names its zone once. A later mention of a zone holds for that time alone.
        self._zone = opening.zone if opening and opening.zone and len(zones) == 1 else written.tzinfo
        for stamp in self.stamps:
            with suppress(OverflowError):
                if moment := self._resolved(stamp):
                    moment = self._moments[stamp.span] = moment._replace(is_stated=not self._is_of_an_unsure_day(stamp))
                    if not (self.is_background(stamp.span.start) or self._is_an_aside(stamp)):
                        self._told.append((stamp.span.start, moment))

    def _is_an_aside(self, stamp: Stamp) -> bool:
        """A time that is foreseen, looks back or ends a stretch does not move the story on."""
        clause = self.plain.clause_at(stamp.span.start)
        return "onset" in stamp.kinds or self._ends_something(stamp) or bool(_FORESEEN.search(self.plain.text, *clause))

    @property
    def first(self) -> Moment | None:
        return self._told[0][1] if self._told else None

    def moment_of(self, in_source: Span, words: str | None) -> Moment | None:
        """For a quotation and the words said to give its time. Words that the source lacks count for nothing."""
        if words == UNSTATED:
            return None
        span = self.plain.from_source(in_source)
        stamp = self._stamp_worded(span, Plain(words).text) if words else None
        stamp = stamp or self.stamp_for(span.start)
        if stamp and stamp.span in self._moments:
            return self._moments[stamp.span]
        before = bisect_left(self._told, span.start, key=lambda item: item[0])
        if not before or span.start - self._told[before - 1][0] > REACH:
            return None
        return self._told[before - 1][1]._replace(is_stated=False)

    def _stamp_worded(self, quote: Span, words: str) -> Stamp | None:
        around = Span(self.plain.sentence_at(quote.start).start, self.plain.sentence_at(quote.end - 1).end)
        stamps = self.stamps_in(around) or ([self.time_field] if self.time_field else [])
        for is_same in (str.__eq__, str.__contains__, lambda own, said: own in said):
            if found := [stamp for stamp in stamps if is_same(stamp.span.of(self.plain.text).lower(), words.lower())]:
                return min(found, key=lambda stamp: not stamp.span.overlaps(quote))
        return None

    def _resolved(self, stamp: Stamp) -> Moment | None:
        last = self._told[-1][1] if self._told else None
        if stamp.shift is not None:
            origin = {"last": last, "first": self.first, "writing": Moment(self._written, self._written)}
            start = origin[stamp.shift_from] or (Moment(self._near, self._near) if self._near else None)
            return start and Moment(start.earliest + stamp.shift, start.latest + stamp.shift)
        zone = stamp.zone or self._zone
        first, final = (stamp.clock,) * 2 if stamp.clock is not None else (HOUR * at for at in stamp.part or (0, 24))

        def on(day: date) -> Moment:
            midnight = datetime.combine(day, time(), zone)
            return Moment(midnight + first, midnight + final)

        known = last.earliest if last else self._near
        today = (known or self._written).astimezone(zone).date()
        if stamp.day:
            day = self._date(stamp, today, is_limit=known is None)
            return on(day) if day else None
        if stamp.days_ago is not None:
            # In a news item that gives its own date, 昨天 counts from that.
            writing = self.main_date or self._written.astimezone(zone).date()
            return on(writing - stamp.days_ago * DAY)
        if stamp.days_on is not None:
            is_same_night = stamp.part and last and last.is_exact and last.earliest.hour < stamp.part[0] <= 8
            return on(today if is_same_night else today + stamp.days_on * DAY)
        if known is None and self.main_date:
            return on(self.main_date)
        moment = on(today)
        if known is None:  # nothing reported has happened in the future
            return on(today - DAY) if moment.earliest > self._written + HOUR else moment
        if last and last.latest - last.earliest >= DAY:  # only the day was given
            return moment
        return on(today + DAY) if known - moment.latest > 10 * HOUR else moment  # 23:40, and then 00:15

    def _is_of_an_unsure_day(self, stamp: Stamp) -> bool:
        """A report that covers several days jumps about, so a bare time is sure only close to one that is."""
        if stamp.day or not self._told or self._told[0][1].earliest.date() == self._told[-1][1].earliest.date():
            return False
        position, last = self._told[-1]
        return stamp.span.start - position > REACH / 2 or not last.is_stated

    def _date(self, stamp: Stamp, today: date, *, is_limit: bool) -> date | None:
        """The nearest date that fits. With nothing to go by but the day of filing, it is not after that."""
        if self.main_date and not self._told:
            today, is_limit = self.main_date, False
        months = [divmod(today.year * 12 + today.month - 1 + step, 12) for step in range(-12, 13)]
        fitting = []
        for year, month in months:
            with suppress(ValueError):
                fitting.append(date(stamp.year or year, stamp.month or month + 1, stamp.day or 1))
        allowed = [day for day in fitting if stamp.year or not is_limit or day <= today + DAY]
        return min(allowed, key=lambda day: abs(day - today), default=None)
