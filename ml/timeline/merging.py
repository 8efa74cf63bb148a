"""One timeline from all the sources: duplicates merged, and t = 0 at the first event."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from ml.port.scenario import MAX_HOURS
from ml.timeline.clock import DAY, HOUR, ONE_INCIDENT, Moment
from ml.timeline.findings import Event, EventKind, FacilityFinding
from ml.timeline.linking import Facilities, Known
from ml.timeline.sightings import Sighting

K = EventKind
ONSETS = frozenset({K.SMOKE, K.FIRE, K.EXPLOSION, K.LEAK, K.COLLISION, K.STORM, K.FLOOD, K.COLLAPSE})
LEAD_UP = 7 * DAY  # anything earlier than this before the onset is background
SAME_TIME = timedelta(minutes=2)
# How far apart two sources' times for one event can be. These kinds happen once at a place; the rest recur.
_ONCE = frozenset({K.FIRE, K.SMOKE, K.STORM, K.CONTROLLED, K.EXTINGUISHED, K.CLOSURE, K.REOPENING, K.COLLISION})
_ONCE_WITHIN, _RECURS_WITHIN = 3 * HOUR, timedelta(minutes=20)
_AGAIN = re.compile(r"再次|复燃|第[二三四2-4]次|又发生|\b(?i:again|second|third|another|further|re-?ignited)\b")


@dataclass
class Merged:
    kind: EventKind
    facility: Known | None
    sightings: list[Sighting]  # the most exact first

    @property
    def moment(self) -> Moment | None:
        return self.sightings[0].moment

    @property
    def is_disputed(self) -> bool:
        times = [one.moment.earliest for one in self.sightings if one.moment and one.is_exact]
        return bool(times) and max(times) - min(times) > SAME_TIME


def of_this_incident(sightings: Sequence[Sighting], occurred_at: datetime | None) -> list[Sighting]:
    """Without what is dated long before the onset or long after it, such as an earlier fire that a report recalls."""
    dated = [one for one in sightings if one.moment and isinstance(one.finding, Event)]
    first = next((one for one in dated if isinstance(one.finding, Event) and one.finding.kind in ONSETS), None)
    onset = first.moment.earliest if first and first.moment else occurred_at
    if occurred_at and any(one.moment and abs(one.moment.earliest - occurred_at) < LEAD_UP for one in dated):
        onset = occurred_at
    kept = []
    for one in sightings:
        if onset and one.moment and not onset - LEAD_UP <= one.moment.earliest <= onset + ONE_INCIDENT:
            is_dated_itself = one.moment.is_stated and isinstance(one.finding, Event | FacilityFinding)
            if one.evidence.picture and not one.source.taken_at:
                one.moment = None
            elif is_dated_itself or not hasattr(one.finding, "role"):  # cargo is packed long before
                continue
        kept.append(one)
    return kept


def merge_events(sightings: Sequence[Sighting], facilities: Facilities) -> list[Merged]:
    merged: dict[EventKind, list[Merged]] = defaultdict(list)
    by_hour: dict[tuple[EventKind, int], list[Merged]] = defaultdict(list)  # so that a long log is not searched whole
    for one in sorted(sightings, key=_vagueness):
        if not isinstance(event := one.finding, Event):
            continue
        facility = facilities.named(event.facility) if event.facility else None
        near = [other for hour in _hours(one.moment, _ONCE_WITHIN) for other in by_hour[event.kind, hour]]
        candidates = near if one.moment and one.moment.is_stated and not one.evidence.picture else merged[event.kind]
        if fitting := [other for other in candidates if _is_same(other, one, facility)]:
            same = min(fitting, key=lambda other: (_gap(other.moment, one.moment), other.facility != facility))
            same.sightings.append(one)
            same.facility = max(same.facility, facility, key=lambda known: known.sureness if known else -1)
        else:
            merged[event.kind].append(new := Merged(event.kind, facility, [one]))
            for hour in _hours(one.moment, timedelta()):
                by_hour[event.kind, hour].append(new)
    return [event for events in merged.values() for event in events]


def _hours(moment: Moment | None, margin: timedelta) -> range:
    if moment is None:
        return range(0)
    return range(
        int((moment.earliest - margin).timestamp() // 3600), int((moment.latest + margin).timestamp() // 3600) + 1
    )


def _vagueness(one: Sighting) -> tuple[int, timedelta]:
    if one.moment is None or one.evidence.picture:  # a picture shows that a fire is burning, not when it began
        return 2 + (not one.evidence.is_grounded), timedelta()
    return not one.moment.is_stated, one.moment.latest - one.moment.earliest


def _gap(first: Moment | None, second: Moment | None) -> timedelta:
    if not (first and second):
        return timedelta()
    return max(first.earliest - second.latest, second.earliest - first.latest, timedelta())


def _is_same(event: Merged, one: Sighting, facility: Known | None) -> bool:
    if event.facility and facility and not event.facility.may_be(facility):
        return False
    own = [other for other in event.sightings if other.source is one.source]
    gap = _gap(event.moment, one.moment)
    if one.moment is None or not one.moment.is_stated or one.evidence.picture:
        is_new_passage = all(other.evidence.span != one.evidence.span for other in own)
        return not (own and is_new_passage and _AGAIN.search(one.evidence.quote))
    if one.is_exact and any(other.is_exact for other in own):  # one source that gives two times tells of two events
        return any(other.moment == one.moment for other in own)
    return gap <= (_ONCE_WITHIN if event.kind in _ONCE else _RECURS_WITHIN)


def start_of(events: Sequence[Merged], occurred_at: datetime | None) -> tuple[datetime | None, bool]:
    """t = 0, and whether it is exact. A first event dated only "on the 10th" is no later than that day's first time."""
    moments = [event.moment for event in events if event.moment and event.moment.is_stated]
    exact = [moment.earliest for moment in moments if moment.is_exact]
    if occurred_at and (not moments or abs(min(moments).earliest - occurred_at) < DAY):
        exact.append(occurred_at)
    first = min(exact, default=None)
    if earlier := [moment for moment in moments if first is None or moment.latest < first]:
        return max(moment.earliest for moment in earlier if moment.earliest <= min(m.latest for m in earlier)), False
    onsets = [event for event in events if event.kind in ONSETS]
    is_exact = first == occurred_at or not onsets or any(event.sightings[0].is_exact for event in onsets)
    return first, first is not None and is_exact


def place(sightings: Sequence[Sighting], start: datetime) -> None:
    """Set each one's `at`. A vague time keeps the order of its text, and no time at all takes the likeliest."""
    latest = last = start
    source = None
    for one in sightings:
        if one.source is not source:
            is_update = source is not None and one.source.is_typed
            is_in_time = latest <= one.source.filed_at <= start + MAX_HOURS * HOUR
            # An update tells of now, and a picture was taken since what is known. A report tells it all again.
            last = (
                one.source.filed_at
                if is_update and is_in_time
                else latest
                if is_update or one.evidence.picture
                else start
            )
            source = one.source
        if one.moment is None:
            one.at = last
            continue
        earliest, final, _ = one.moment
        one.at = max(time for time in (earliest, start, last) if earliest <= time <= final)
        last = one.at
        if one.at <= start + MAX_HOURS * HOUR:
            latest = max(latest, one.at)
