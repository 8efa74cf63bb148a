"""What binds every crew, whatever its strategy: the stand-off, and the commander's pins and exclusions.

T hours, N facilities, C crews, K exclusions.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import ceil
from typing import NamedTuple

import numpy as np
import shapely

from ml.port.layouts.graph import TerminalGraph, usual_bases
from ml.port.layouts.layout import CREW_TYPES, CrewType
from ml.port.layouts.plane import Flags, Floats, Indices
from ml.port.scenario import Pin, Scenario
from ml.port.simulator.events import Event
from ml.port.simulator.links import Links, links_of
from ml.port.simulator.traits import crew_for
from portal.notices import InputError

IDLE = -1


class StandOff(NamedTuple):
    centre: Floats  # (2,)
    radius_m: float
    roads: Links  # those that do not cut through it


class Rules(NamedTuple):
    pins: Indices  # (T, C) a facility, or IDLE
    excluded_crews: Flags  # (K, C)
    excluded_nodes: Flags  # (K, N)
    excluded_hours: Flags  # (K, T)


def with_crews(graph: TerminalGraph, counts: Mapping[CrewType, int]) -> TerminalGraph:
    """With other numbers of crews, shared among the bases that their type already has."""
    if not counts:
        return graph
    crews = []
    for index, crew_type in enumerate(CREW_TYPES):
        own = graph.crew_bases[graph.crew_types == index].tolist()
        bases = own or usual_bases(crew_type, graph, graph.outside)
        crews += [(index, bases[number % len(bases)]) for number in range(counts.get(crew_type, len(own)))]
    table = np.array(crews, dtype=np.int64).reshape(-1, 2)
    return replace(graph, crew_types=table[:, 0].copy(), crew_bases=table[:, 1].copy())


def names_of(crew_types: Sequence[CrewType]) -> list[str]:
    """Such as "fire_engine-2"."""
    seen: Counter[CrewType] = Counter()
    names = []
    for crew_type in crew_types:
        seen[crew_type] += 1
        names.append(f"{crew_type}-{seen[crew_type]}")
    return names


def crews_of(graph: TerminalGraph) -> list[str]:
    return names_of([CREW_TYPES[index] for index in graph.crew_types])


def stand_off_of(graph: TerminalGraph, roads: Links, centre: Floats, radius_m: float) -> StandOff:
    pairs = np.column_stack([roads.sources, roads.targets])
    clear = shapely.distance(shapely.linestrings(graph.xy[pairs]), shapely.Point(centre)) >= radius_m
    return StandOff(centre, radius_m, links_of(pairs[clear], roads.weights[:, clear], len(graph)))


def with_closures(event: Event, graph: TerminalGraph, scenario: Scenario, origin_gaps: Floats) -> Event:
    """A closed facility gives no function. Crews can still work on it."""
    closed, over_h = event.closed.copy() if scenario.closures else event.closed, event.over_h
    for number, closure in enumerate(scenario.closures):
        nodes = np.flatnonzero(origin_gaps < closure.radius_m if closure.radius_m else ~graph.outside)
        if closure.facilities:
            nodes = nodes_named(graph, closure.facilities, f"closures.{number}.facilities")
        closed[:, closure.from_h : closure.end_h, nodes] = 1
        over_h = max(over_h, closure.end_h if closure.end_h < scenario.hours else closure.from_h)
    return event._replace(closed=closed, over_h=over_h)


def nodes_named(graph: TerminalGraph, ids: Sequence[str], field: str) -> Indices:
    nodes = {name: node for node, name in enumerate(graph.ids)}
    if unknown := [name for name in ids if name not in nodes]:
        raise InputError("%(field)s: the terminal has no facility “%(id)s”.", field=field, id=unknown[0][:120])
    return np.array([nodes[name] for name in ids], dtype=np.int64)


def rules_of(graph: TerminalGraph, scenario: Scenario, event: Event) -> Rules:
    """Raises InputError, by field, for an order that cannot or must not be carried out."""
    names, hours, count = crews_of(graph), scenario.hours, len(scenario.exclusions)
    rules = Rules(
        np.full((hours, len(names)), IDLE),
        *(np.zeros((count, size), dtype=bool) for size in (len(names), len(graph), hours)),
    )
    for number, exclusion in enumerate(scenario.exclusions):
        field = f"exclusions.{number}"
        crews = [exclusion.crew in (None, name, name.rpartition("-")[0]) for name in names]
        if exclusion.crew and not any(crews):
            raise _unknown_crew(f"{field}.crew", names)
        nodes = nodes_named(graph, [exclusion.facility], f"{field}.facility") if exclusion.facility else slice(None)
        rules.excluded_crews[number] = crews
        rules.excluded_nodes[number, nodes] = True
        rules.excluded_hours[number, exclusion.from_h : exclusion.end_h] = True
    for number, pin in enumerate(scenario.pins):
        if pin.crew not in names:
            raise _unknown_crew(f"pins.{number}.crew", names)
        crew, node = names.index(pin.crew), int(nodes_named(graph, [pin.facility], f"pins.{number}.facility")[0])
        _check_pin(graph, event, pin, f"pins.{number}", crew, node)
        period = slice(pin.from_h, _end_of(pin, scenario.pins))
        if (rules.pins[period, crew] != IDLE).any() or (rules.pins[period] == node).any():
            raise InputError(
                "%(field)s overlaps another pin. A crew has one job at a time, and a job one crew.",
                field=f"pins.{number}",
            )
        if rules.excluded_hours[rules.excluded_crews[:, crew] & rules.excluded_nodes[:, node], period].any():
            raise InputError("%(field)s orders work that an exclusion forbids.", field=f"pins.{number}")
        rules.pins[period, crew] = node
    return rules


def first_allowed_h(rules: Rules, crews: Flags, from_h: Floats) -> Floats:
    """(N,) the first hour from each `from_h` in which exclusions let one of these crews work; infinite if none does."""
    hours = np.arange(len(rules.pins))[:, None]
    allowed = np.zeros((len(hours), len(from_h)), dtype=bool)
    for rows in np.unique(rules.excluded_crews[:, crews], axis=1).T if len(rules.excluded_crews) else ():
        allowed |= rules.excluded_hours[rows].T.astype(float) @ rules.excluded_nodes[rows] == 0
    first = np.where(allowed & (hours + 1 > from_h), hours, np.inf).min(axis=0)
    return np.where(rules.excluded_nodes[rules.excluded_crews[:, crews].any(axis=1)].any(axis=0), first, 0.0)


def _end_of(pin: Pin, pins: Sequence[Pin]) -> int:
    """A pin with no end of its own lasts until the next one for its crew or its facility."""
    later = [other.from_h for other in pins if pin.crew == other.crew or pin.facility == other.facility]
    return pin.until_h or min((hour for hour in later if hour > pin.from_h), default=pin.end_h)


def _check_pin(graph: TerminalGraph, event: Event, pin: Pin, field: str, crew: int, node: int) -> None:
    if event.inside_stand_off[node] and pin.from_h < event.all_clear_h:
        raise InputError(
            "%(field)s must be %(hour)s or later: “%(id)s” is inside the stand-off until the all-clear.",
            field=f"{field}.from_h", hour=ceil(event.all_clear_h), id=pin.facility,
        )  # fmt: skip
    if graph.crew_types[crew] not in [crew_for(work, graph.kinds)[node] for work in ("fought_by", "repairer")]:
        raise InputError(
            "%(field)s: %(crew)s can neither fight a fire at “%(id)s” nor repair it.",
            field=f"{field}.crew", crew=pin.crew, id=pin.facility,
        )  # fmt: skip


def _unknown_crew(field: str, names: list[str]) -> InputError:
    last = {name.rpartition("-")[0]: name.rpartition("-")[2] for name in names}
    choices = [f"{kind}-1" if count == "1" else f"{kind}-1…{count}" for kind, count in last.items()]
    return InputError("%(field)s must be one of %(choices)s.", field=field, choices=", ".join(choices) or "—")
