"""An incident's timeline and its documented hours, from everything that was found in its sources."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel

from graphs.proposals.snapshots import Evidence, Key, Support
from ml.port.layouts.layout import Kind, Layout, LonLat
from ml.port.snapshots import FacilityState, Reading, ResponseUnit, Snapshot
from ml.timeline.checks import finding_problems
from ml.timeline.claims import Claim, claims_of
from ml.timeline.clock import HOUR
from ml.timeline.findings import EventKind, UnitFinding
from ml.timeline.fires import with_fires_followed
from ml.timeline.hours import MOST_EVIDENCE, Settled, documented_hours
from ml.timeline.linking import Facilities, Known
from ml.timeline.merging import Merged, merge_events, of_this_incident, place, start_of
from ml.timeline.sightings import Sighting, Source, sightings_of
from portal.notices import Notice

_BEGINS_AT_A_PLACE = (EventKind.SMOKE, EventKind.FIRE, EventKind.EXPLOSION, EventKind.LEAK)
_AREA_SLACK = 1.25  # an outline drawn on a picture spills over a little


class Telling(BaseModel):
    evidence: Evidence
    time: datetime | None  # if it gives an exact one


class TimelineEvent(BaseModel):
    kind: EventKind
    facility: str | None  # an id of `Timeline.facilities`
    time: datetime | None  # None if no source gives one
    hours: float | None  # since t = 0
    precision: Literal["exact", "rough", "unknown"]
    is_disputed: bool  # its sources give different times
    tellings: list[Telling]


class Place(BaseModel):
    """A facility that the sources name, or the neighbour of one. The fixed attributes of Table 1."""

    id: str
    name: str
    kind: Kind | None
    linked: bool
    called: list[str] = []  # by the sources
    location: LonLat | None = None
    extent_m: tuple[float, float] | None = None
    area_m2: float | None = None


class Objection(BaseModel):
    problem: Notice
    evidence: Evidence


class Timeline(BaseModel):
    start: datetime  # t = 0
    start_is_exact: bool
    year_is_known: bool = True  # otherwise what the dates lack is taken from the day of filing
    events: list[TimelineEvent] = []
    facilities: list[Place] = []
    edges: list[Key] = []  # the layout's, to and from the facilities that the sources name
    objections: list[Objection] = []  # findings that break a physical rule, or are dated outside the incident


class Built(NamedTuple):
    timeline: Timeline
    hours: dict[int, dict[Key, Settled]]
    nodes: Snapshot  # every facility and unit, with no values: `like` for `with_values`


def build_timeline(
    sources: Sequence[Source], layout: Layout | None, occurred_at: datetime | None, chosen: Mapping[str, str]
) -> Built:
    """`sources` are in the order of filing, and there is at least one. `chosen` is as for `Facilities`."""
    facilities = Facilities(layout, chosen)
    everything = sightings_of(sources, occurred_at)
    sightings = of_this_incident(everything, occurred_at)
    events = merge_events(sightings, facilities)
    start, is_exact = start_of(events, occurred_at)
    start = start or _first_time(sightings) or occurred_at or sources[0].filed_at.replace(microsecond=0)
    place(sightings, start)
    order = {id(one): index for index, one in enumerate(sightings)}
    events.sort(key=lambda event: (event.sightings[0].at, order[id(event.sightings[0])]))

    claims = with_fires_followed(claims_of(sightings, facilities), events)
    hours = documented_hours([*claims, *_origin(events)], start)
    for values in hours.values():
        values |= _consequences(values)
    places, edges = _places(facilities)
    objections = [
        Objection(problem=problem, evidence=one.evidence)
        for one in sightings
        for problem in finding_problems(one.finding)
    ]
    objections += _oversized(hours, places) + _dated_elsewhere(everything, order)
    timeline = Timeline(
        start=start,
        start_is_exact=is_exact,
        year_is_known=bool(occurred_at) or any(source.has_full_date for source in sources),
        events=[_event(event, start) for event in events],
        facilities=places,
        edges=edges,
        objections=objections,
    )
    types = {one.finding.type for one in sightings if isinstance(one.finding, UnitFinding)}
    return Built(timeline, hours, nodes_of(places, [ResponseUnit(id=str(kind), type=kind) for kind in types]))


def nodes_of(places: Sequence[Place], units: Sequence[ResponseUnit] = ()) -> Snapshot:
    states = [FacilityState(id=one.id, name=one.name, kind=one.kind, linked=one.linked) for one in places]
    return Snapshot(hour=0, facilities=states, units=list(units))


def _first_time(sightings: Sequence[Sighting]) -> datetime | None:
    return min((one.moment.earliest for one in sightings if one.moment), default=None)


def _event(event: Merged, start: datetime) -> TimelineEvent:
    first = event.sightings[0]
    tellings = {
        (one.source.document, one.evidence.span or one.evidence.second): Telling(
            evidence=one.evidence, time=one.at if one.is_exact else None
        )
        for one in reversed(event.sightings)
    }
    return TimelineEvent(
        kind=event.kind,
        facility=event.facility.id if event.facility else None,
        time=first.at if first.moment else None,
        hours=round((first.at - start) / HOUR, 3) if first.moment else None,
        precision="exact" if first.is_exact else "rough" if first.moment else "unknown",
        is_disputed=event.is_disputed,
        tellings=list(tellings.values())[::-1][: 2 * MOST_EVIDENCE],
    )


def _origin(events: Sequence[Merged]) -> list[Claim]:
    """Where the first fire, blast or leak was. After a storm or a flood, no one place is the origin."""
    onsets = [event for event in events if event.kind in (*_BEGINS_AT_A_PLACE, EventKind.STORM, EventKind.FLOOD)]
    if not onsets or onsets[0].kind not in _BEGINS_AT_A_PLACE:
        return []
    first, at = onsets[0].facility, onsets[0].sightings[0].at
    placed = [
        (event.facility, event)
        for event in onsets
        if event.facility and event.sightings[0].at == at and (first is None or event.facility.may_be(first))
    ]
    if not placed:
        return []
    facility, event = max(placed, key=lambda item: item[0].sureness)
    return [Claim(Key("cargo", "", "origin"), facility.id, tuple(event.sightings))]


def _consequences(values: Mapping[Key, Settled]) -> dict[Key, Settled]:
    """What a status implies where no figure is given. "Damaged" implies none."""
    implied = {}
    for key, (reading, support) in values.items():
        ratio, function = key._replace(attribute="damage_ratio"), key._replace(attribute="functional_index")
        if key.group != "facilities" or key.attribute != "status" or reading.value in ("damaged", "polluted"):
            continue
        target, value = {"destroyed": (ratio, 1.0), "normal": (function, 1.0)}.get(reading.value, (function, 0.0))
        if target not in values and not (value == 1 and ratio in values):
            implied[target] = Settled(
                Reading[Any](value=value, basis="inferred"),
                Support(key=target, evidence=support.evidence, reasoning=Notice.of("It follows from the status.")),
            )
    return implied


def _places(facilities: Facilities) -> tuple[list[Place], list[Key]]:
    called: dict[Known, list[str]] = {}
    for words, known in facilities.met.items():
        called.setdefault(known, []).append(words)
    linked = {known.id for known in called if known.linked}
    graph = facilities.graph if linked else None
    edges = [
        Key(edge_type, graph.ids[source], graph.ids[target])
        for edge_type, pairs in (("transport", graph.transport), ("dependency", graph.supplies))
        for source, target in pairs.tolist()
        if graph.ids[source] in linked or graph.ids[target] in linked
    ] if graph else []  # fmt: skip
    for edge in edges:
        for end in edge[1:]:
            called.setdefault(facilities.of_layout(end), [])
    nodes = {name: node for node, name in enumerate(graph.ids)} if graph else {}
    places = []
    for known, names in called.items():
        place = Place(id=known.id, name=known.name, kind=known.kind, linked=known.linked, called=names)
        if graph and known.linked:
            node = nodes[known.id]
            place.location = tuple(graph.lonlat[node].round(7).tolist())
            place.extent_m = tuple(graph.extents[node].round(1).tolist())
            place.area_m2 = round(float(graph.areas[node]), 1)
        places.append(place)
    return places, edges


def _oversized(hours: Mapping[int, Mapping[Key, Settled]], places: Sequence[Place]) -> list[Objection]:
    whole = {place.id: place for place in places}
    return [
        Objection(
            problem=Notice.of("The damaged area is larger than %(name)s. Check the scale.", name=whole[key.id].name),
            evidence=support.evidence[0],
        )
        for values in hours.values()
        for key, (reading, support) in values.items()
        if key.attribute == "damaged_area_m2" and reading.value > _AREA_SLACK * (whole[key.id].area_m2 or reading.value)
    ]


def _dated_elsewhere(everything: Sequence[Sighting], kept: Mapping[int, int]) -> list[Objection]:
    """One for each source, so that a wrong year or a camera's wrong clock does not silently empty the timeline."""
    first = {one.source.document: one for one in reversed(everything) if id(one) not in kept and one.moment}
    return [
        Objection(
            problem=Notice.of(
                "Dated %(date)s, far from this incident, so it is left out.", date=f"{one.moment.earliest:%Y-%m-%d}"
            ),
            evidence=one.evidence,
        )
        for one in first.values()
        if one.moment
    ]
