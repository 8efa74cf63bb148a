"""One hour's state of a terminal: the paper's Table 1.

A real record is mostly gaps. What nobody saw is left out, never set to zero, and each value says whether it was
observed or inferred. A facility's type, place and extent are in the layout, under its id.
"""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Generic, Literal, NamedTuple, Self, TypeVar

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from graphs.proposals.snapshots import Key
from ml.port.layouts.layout import CrewType, Kind, LonLat, Record
from ml.port.scenario import MAX_HOURS, HazardClass, MisdeclarationType, ResponseLevel, UnNumber, within
from portal.notices import InputError

T = TypeVar("T")
Share = Annotated[float, Field(ge=0, le=1)]
Amount = Annotated[float, Field(ge=0)]
FacilityStatus = Literal["normal", "burning", "damaged", "blocked", "flooded", "polluted", "closed", "destroyed"]
UnitStatus = Literal["standby", "deployed", "operating"]
UnitType = CrewType | Literal["personnel", "fire_station"]
LossKind = Literal["dead", "missing", "dead_or_missing", "injured", "evacuated", "cost_yuan"]
EDGE_TYPES = ("transport", "dependency")


class Reading(Record, Generic[T]):
    value: T
    basis: Literal["observed", "inferred"]  # no default: inferred must never pass for observed


class FacilityState(Record):
    id: str
    name: str = ""
    kind: Kind | None = None
    linked: bool = True  # false when no facility of the layout surely matches; the id is then only its name
    status: Reading[FacilityStatus] | None = None
    damaged_area_m2: Reading[Amount] | None = None
    damage_ratio: Reading[Share] | None = None  # damaged area over the facility's area
    functional_index: Reading[Share] | None = None  # only where it is not 1 - damage, as for a crane without power

    def function(self) -> Reading[float] | None:
        if self.functional_index:
            return Reading[float](value=self.functional_index.value, basis=self.functional_index.basis)
        if self.damage_ratio:
            return Reading[float](value=1 - self.damage_ratio.value, basis=self.damage_ratio.basis)
        return None


class ResponseUnit(Record):
    id: str
    type: UnitType
    status: Reading[UnitStatus] | None = None
    location: Reading[LonLat] | None = None
    working_on: Reading[str] | None = None  # a facility's id
    service_range_m: Reading[Amount] | None = None
    resources: dict[str, Reading[Amount]] = {}  # such as people, or foam in tonnes


class Environment(Record):
    wind_speed_ms: Reading[Annotated[float, Field(ge=0, le=120)]] | None = None  # a typhoon's too
    wind_from_deg: Reading[Annotated[float, within("wind_from_deg")]] | None = None
    temperature_c: Reading[Annotated[float, within("temperature_c")]] | None = None
    water_level_m: Reading[float] | None = None
    alert_thresholds: dict[Literal["wind_speed_ms", "temperature_c", "water_level_m"], Reading[float]] = {}
    amplification: Reading[Amount] | None = None  # of the spread, against calm weather


class Management(Record):
    regulatory_intensity: Reading[Share] | None = None
    response_level: Reading[ResponseLevel] | None = None
    misdeclaration_type: Reading[MisdeclarationType] | None = None
    deviation_rate: Reading[Amount] | None = None  # |found - declared| / declared, which can pass 1


class Consignment(Record):
    """Where the event began and in what, beside what the papers said."""

    origin: Reading[str] | None = None  # a facility's id
    name: Reading[str] | None = None
    un: Reading[UnNumber] | None = None
    hazard_class: Reading[HazardClass] | None = None
    mass_t: Reading[Amount] | None = None
    declared_name: Reading[str] | None = None
    declared_mass_t: Reading[Amount] | None = None


class Edge(Record):
    source: str
    target: str
    type: Literal["transport", "dependency"]
    weight: Reading[Share]


class Snapshot(Record):
    hour: int = Field(ge=0, le=MAX_HOURS)  # 0 is just before the first event
    facilities: list[FacilityState] = []
    units: list[ResponseUnit] = []
    environment: Environment = Environment()
    management: Management = Management()
    cargo: Consignment = Consignment()
    losses: dict[LossKind, Reading[Amount]] = {}
    edges: list[Edge] = []

    @model_validator(mode="after")
    def _one_state_each(self) -> Self:
        if len({state.id for state in self.facilities}) < len(self.facilities):
            raise ValueError("a facility appears twice in one hour")
        return self


def values_of(snapshot: Snapshot) -> dict[Key, Reading[Any]]:
    """Every value under its key. `with_values` is the reverse."""
    parts: list[tuple[str, str, Any]] = [
        *(("facilities", state.id, state) for state in snapshot.facilities),
        *(("units", unit.id, unit) for unit in snapshot.units),
        *((group, "", getattr(snapshot, group)) for group in ("environment", "management", "cargo", "losses")),
    ]
    values: dict[Key, Reading[Any]] = {}
    for group, name, part in parts:
        for attribute, value in dict(part).items():
            if isinstance(value, Reading):
                values[Key(group, name, attribute)] = value
            elif isinstance(value, dict):
                values |= {Key(group, name, f"{attribute}.{inner}"): item for inner, item in value.items()}
    return values | {Key(edge.type, edge.source, edge.target): edge.weight for edge in snapshot.edges}


def with_values(hour: int, values: Mapping[Key, Reading[Any]], like: Sequence[Snapshot]) -> Snapshot:
    """A checked snapshot of exactly these values. The names and types of facilities and units come from `like`."""
    known: dict[tuple[str, str], dict[str, Any]] = {}
    for other in like:
        for state in other.facilities:
            known["facilities", state.id] = {"name": state.name, "kind": state.kind, "linked": state.linked}
        known |= {("units", unit.id): {"type": unit.type} for unit in other.units}
    data: dict[str, Any] = {"hour": hour, "facilities": [], "units": [], "edges": []}
    nodes: dict[tuple[str, str], dict[str, Any]] = {}

    def node(group: str, name: str) -> dict[str, Any]:
        if (group, name) not in nodes:
            nodes[group, name] = {"id": name, **known.get((group, name), {})}
            data[group].append(nodes[group, name])
        return nodes[group, name]

    for (group, name, attribute), reading in values.items():
        if group in EDGE_TYPES:
            data["edges"].append({"source": name, "target": attribute, "type": group, "weight": dict(reading)})
            mentioned = [name, attribute]
        else:
            part = node(group, name) if group in ("facilities", "units") else data.setdefault(group, {})
            outer, _, inner = attribute.partition(".")
            (part.setdefault(outer, {}) if inner else part)[inner or outer] = dict(reading)
            mentioned = [reading.value] if attribute in ("origin", "working_on") else []
        for facility in mentioned:
            node("facilities", facility)
    return Snapshot.model_validate(data)


class Observations(NamedTuple):
    fi: NDArray[np.float64]  # (hours + 1, N), NaN where unknown
    observed: NDArray[np.bool_]  # (hours + 1, N), false where unknown or inferred


def observations(snapshots: Sequence[Snapshot], ids: Sequence[str], hours: int) -> Observations:
    """Snapshots as masked arrays over a graph's nodes. An observation outranks an inference; else the later wins."""
    nodes = {name: node for node, name in enumerate(ids)}
    fi = np.full((hours + 1, len(ids)), np.nan)
    observed = np.zeros(fi.shape, dtype=bool)
    for snapshot in snapshots:
        for state in snapshot.facilities:
            if not state.linked:
                continue
            if state.id not in nodes:
                raise InputError("The layout has no facility “%(id)s”.", id=state.id)
            cell, reading = (snapshot.hour, nodes[state.id]), state.function()
            if reading and snapshot.hour <= hours and (reading.basis == "observed" or not observed[cell]):
                fi[cell], observed[cell] = reading.value, reading.basis == "observed"
    return Observations(fi, observed)
