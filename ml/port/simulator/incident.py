"""A scenario at a terminal, as the arrays that both the simulator and the STGNN start from.

N facilities, T hours, C crews. The parts are named tuples so that compiled code can take them.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ml.port.cargo import CargoFire, cargo_fire
from ml.port.goods import Goods
from ml.port.layouts.graph import TerminalGraph
from ml.port.layouts.layout import BOATS, CREW_TYPES, KINDS, Kind
from ml.port.layouts.plane import Flags, Floats, Indices
from ml.port.physics.fire import tank_failure_flux_kw_m2, weather_factors
from ml.port.scenario import Scenario
from ml.port.simulator.events import Event, fire_event, storm_event
from ml.port.simulator.links import Links, Terrain
from ml.port.simulator.rules import Rules, StandOff, rules_of, stand_off_of, with_closures, with_crews
from ml.port.simulator.sightings import Sighting, sightings_of, with_observed_weather
from ml.port.simulator.traits import NO_CREW, TRAITS, crew_for, trait
from ml.port.snapshots import Snapshot

# All assumed. A higher level brings outside help, which we count as faster work: (pace, hours to turn out).
RESPONSE_LEVELS = {"IV": (0.75, 1.0), "III": (1.0, 0.5), "II": (1.3, 0.35), "I": (1.6, 0.25)}
FIRE_FRONT_M_H = 6.0  # from box to box through a stack, at 5 m/s and 25 C
TANK_HEIGHT_M = 12.0
UNINSPECTED_STOW = 0.6  # stacks catch this much more readily with no inspections than with full ones
HIDDEN_STOW = 2.5  # times the deviation: goods declared as harmless are not segregated from their neighbours
HIDDEN_STOW_M = 200.0  # over which that fades


class Fuel(NamedTuple):
    """(N,) each."""

    catches: Floats  # how readily heat ignites it
    burns: Flags
    failure_flux: Floats  # the median kW/m2 that fails a tank; infinite for anything else
    growth_per_h: Floats  # of its fire's intensity
    burn_per_h: Floats  # the share consumed at full intensity
    heat_damage_per_h: Floats


class Spread(NamedTuple):
    weather: Indices  # (T,) the row of `heat` and `spills` for each hour
    growth: Floats  # (T,) the weather's factor on fire growth
    dryness: Floats  # (T,) and on ignition
    heat: Links
    spills: Links
    needs: Links


class Response(NamedTuple):
    crew_types: Indices  # (C,)
    bases: Indices  # (C,)
    boats: Flags  # (C,)
    ready_h: float
    fought_by: Indices  # (N,) a crew type or NO_CREW
    suppress_per_h: Floats  # (N,)
    repairer: Indices  # (N,)
    repair_per_h: Floats  # (N,)
    lost_above: Floats  # (N,)
    is_road: Flags  # (N,)
    xy: Floats  # (N, 2)
    roads: Links


@dataclass(frozen=True)
class Incident:
    graph: TerminalGraph
    scenario: Scenario
    cargo: CargoFire | None  # none in a storm
    origin_gaps: Floats  # (N,) metres, infinite in a storm
    event: Event
    fuel: Fuel
    spread: Spread
    response: Response
    stand_off: StandOff
    rules: Rules
    sightings: tuple[Sighting, ...]

    @property
    def weights(self) -> Floats:
        """(N,) for S(t)."""
        return self.graph.capacity_weights if self.scenario.weights == "capacity" else self.graph.weights

    @property
    def restart_h(self) -> int:
        """The hour of the last snapshot, or 0."""
        return self.sightings[-1].hour if self.sightings else 0


def build_incident(
    terrain: Terrain, scenario: Scenario, goods: Mapping[str, Goods] | None = None, snapshots: Sequence[Snapshot] = ()
) -> Incident:
    """`goods` are any that an admin has imported, by UN number. Raises InputError for an order that cannot stand."""
    graph, scenario = with_crews(terrain.graph, scenario.crews), with_observed_weather(scenario, snapshots)
    speeds, bearings, temperatures = (
        np.array(scenario.weather.series(name, scenario.hours), dtype=float)
        for name in ("wind_speed_ms", "wind_from_deg", "temperature_c")
    )
    towards = -np.column_stack([np.sin(np.radians(bearings)), np.cos(np.radians(bearings))])
    # Still air keeps a trace of its direction, for the plume.
    winds, weather = np.unique(np.maximum(speeds, 0.1)[:, None] * towards, axis=0, return_inverse=True)
    spread = Spread(
        weather, *weather_factors(speeds, temperatures), terrain.heat(winds), terrain.spills(winds), terrain.needs
    )
    if scenario.storm:
        cargo, gaps, event = None, np.full(len(graph), np.inf), storm_event(graph, scenario.storm, scenario.hours)
        stand_off = StandOff(np.zeros(2), 0.0, terrain.roads)
    else:
        assert scenario.origin is not None  # the scenario has checked it
        cargo, origin = cargo_fire(scenario, goods), graph.locate(scenario.origin)
        gaps, event = graph.gaps_from(origin), fire_event(graph, cargo, origin, winds, weather)
        stand_off = stand_off_of(graph, terrain.roads, origin, cargo.stand_off_m)
    return Incident(
        graph,
        scenario,
        cargo,
        gaps,
        with_closures(event, graph, scenario, gaps),
        _fuel(graph, scenario, gaps),
        spread,
        _response(graph, terrain.roads, scenario, event),
        stand_off,
        rules_of(graph, scenario, event),
        sightings_of(graph, snapshots, scenario.hours),
    )


def _fuel(graph: TerminalGraph, scenario: Scenario, origin_gaps: Floats) -> Fuel:
    hidden = scenario.misdeclaration.deviation * (scenario.misdeclaration.type == "category")
    stow = (1 + UNINSPECTED_STOW * (0.5 - scenario.regulatory_intensity)) * (
        1 + HIDDEN_STOW * hidden * np.exp(-origin_gaps / HIDDEN_STOW_M)
    )
    stow = np.where(graph.mask([Kind.CONTAINER, Kind.VESSEL, Kind.BUILDING]), stow, 1)
    tanks = graph.mask([Kind.TANK])
    return Fuel(
        catches=trait("catches", graph.kinds) * stow,
        burns=trait("heat_kw_m2", graph.kinds) > 0,
        failure_flux=np.where(tanks, tank_failure_flux_kw_m2(graph.areas * TANK_HEIGHT_M), np.inf),
        growth_per_h=np.where(tanks, 1, np.minimum(1, stow * FIRE_FRONT_M_H / np.sqrt(graph.areas / np.pi))),
        burn_per_h=1 / trait("burn_h", graph.kinds),
        heat_damage_per_h=trait("heat_damage_per_h", graph.kinds),
    )


def _response(graph: TerminalGraph, roads: Links, scenario: Scenario, event: Event) -> Response:
    pace, turn_out_h = RESPONSE_LEVELS[scenario.response_level]
    rates = np.array([graph.repair_rates.get(kind, TRAITS[kind].repair_per_h) for kind in KINDS])
    is_road = graph.mask([Kind.ROAD])
    return Response(
        crew_types=graph.crew_types,
        bases=graph.crew_bases,
        boats=np.isin(graph.crew_types, [CREW_TYPES.index(crew) for crew in BOATS]),
        ready_h=max(event.alarm_h + turn_out_h + scenario.response_delay_h, event.identified_h),
        fought_by=crew_for("fought_by", graph.kinds),
        suppress_per_h=pace * trait("suppress_per_h", graph.kinds),
        # The port's crews fight fires in the town and clear a way through it, but do not rebuild it.
        repairer=np.where(graph.outside & ~is_road, NO_CREW, crew_for("repairer", graph.kinds)),
        repair_per_h=pace * rates[graph.kinds],
        lost_above=trait("lost_above", graph.kinds),
        is_road=is_road,
        xy=np.ascontiguousarray(graph.xy),
        roads=roads,
    )
