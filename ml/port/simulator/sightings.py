"""Snapshots of a live incident, as what they say about the simulator's state. K facilities seen in one hour."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ml.port.layouts.graph import TerminalGraph
from ml.port.layouts.plane import Flags, Floats, Indices
from ml.port.scenario import RANGES, Scenario, WeatherChange
from ml.port.simulator.rules import nodes_named
from ml.port.snapshots import FacilityState, FacilityStatus, Snapshot

# All assumed. The damage that a status alone stands for, and how far out an inferred figure may be.
DAMAGE_OF: dict[FacilityStatus, tuple[float, float]] = {
    "normal": (0, 0.05),
    "damaged": (0.1, 0.9),
    "polluted": (0.1, 1),
    "blocked": (0.55, 1),
    "destroyed": (0.95, 1),
}
INFERRED_WITHIN = 0.15
NOT_ALIGHT = ("normal", "damaged")
STOPPED = ("closed", "flooded")


class Sighting(NamedTuple):
    hour: int
    nodes: Indices  # (K,)
    damage: Floats  # (2, K) the least and the most that it can be
    fi: Floats  # (2, K) likewise
    burning: Floats  # (K,) 1, 0, or NaN if not known
    explained: Flags  # (K,) its damage is given, or something else is said to have stopped it
    attended: Indices  # facilities at which a crew is working


def sightings_of(graph: TerminalGraph, snapshots: Sequence[Snapshot], hours: int) -> tuple[Sighting, ...]:
    """In order of time. Hour 0 is before the event, so only later hours within the horizon count."""
    sightings = []
    for hour in sorted({snapshot.hour for snapshot in snapshots if 0 < snapshot.hour <= hours}):
        same_hour = [snapshot for snapshot in snapshots if snapshot.hour == hour]
        states: dict[str, FacilityState] = {}
        for state in (state for snapshot in same_hour for state in snapshot.facilities if state.linked):
            states[state.id] = _merged(states.get(state.id, state), state)
        states = {id_: state for id_, state in states.items() if state.status or state.function()}
        if not states:
            continue
        sites = {unit.working_on.value for snapshot in same_hour for unit in snapshot.units if unit.working_on}
        rows = np.array([_bounds(state) for state in states.values()]).T
        nodes, attended = nodes_named(graph, list(states), "snapshots"), np.flatnonzero(np.isin(graph.ids, list(sites)))
        sightings.append(Sighting(hour, nodes, rows[0:2], rows[2:4], rows[4], rows[5] > 0, attended))
    return tuple(sightings)


def _merged(earlier: FacilityState, later: FacilityState) -> FacilityState:
    """An observation outranks an inference; else the later wins."""
    readings = {}
    for name in ("status", "damage_ratio", "functional_index"):
        old, new = getattr(earlier, name), getattr(later, name)
        readings[name] = old if not new or (old and (old.basis, new.basis) == ("observed", "inferred")) else new
    return later.model_copy(update=readings)


def _bounds(state: FacilityState) -> tuple[float, ...]:
    status = state.status.value if state.status else None
    bounds = [DAMAGE_OF.get(status, (0, 1)) if status else (0, 1), (0, 0) if status in STOPPED else (0, 1)]
    for place, reading in enumerate((state.damage_ratio, state.functional_index)):
        if reading:
            slack = INFERRED_WITHIN * (reading.basis == "inferred")
            bounds[place] = max(0, reading.value - slack), min(1, reading.value + slack)
    # Only somebody's own word puts a fire out.
    out = bounds[1][0] > 0 or (state.status and state.status.basis == "observed" and status in NOT_ALIGHT)
    burning = 1 if status == "burning" else 0 if out else np.nan
    return *bounds[0], *bounds[1], burning, bool(state.damage_ratio) or status in (*STOPPED, "burning")


def with_observed_weather(scenario: Scenario, snapshots: Sequence[Snapshot]) -> Scenario:
    """Weather that was observed holds from its hour until the next change. The scenario's own word for an hour wins."""
    changes = []
    for snapshot in snapshots:
        readings = {name: getattr(snapshot.environment, name) for name in WeatherChange.model_fields if name != "hour"}
        seen = {
            name: min(reading.value, RANGES[name][1])
            for name, reading in readings.items()
            if reading and reading.basis == "observed"
        }
        if seen and 0 < snapshot.hour < scenario.hours and not scenario.storm:
            changes.append(WeatherChange(hour=snapshot.hour, **seen))
    if not changes:
        return scenario
    weather = scenario.weather.model_copy(update={"hourly": (*changes, *scenario.weather.hourly)})
    return scenario.model_copy(update={"weather": weather})
