"""The hours that no source documents, and the scenario that an incident's snapshots describe."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

import numpy as np

from graphs.proposals.snapshots import Key, SnapshotContent
from ml.port.layouts.layout import Layout, LonLat
from ml.port.layouts.plane import centres, shapes_of
from ml.port.physics.fire import weather_factors
from ml.port.scenario import MAX_HOURS, RANGES, Scenario
from ml.port.snapshots import Reading, Snapshot, values_of
from ml.timeline.clock import HOUR

Values = dict[Key, Reading[Any]]

_CHANGES_SMOOTHLY = ("wind_speed_ms", "temperature_c", "water_level_m")
_WIND, _TEMPERATURE = (Key("environment", "", name) for name in _CHANGES_SMOOTHLY[:2])


def inferred(value: Any) -> Reading[Any]:
    return Reading[Any](value=value, basis="inferred")


def fill_hours(
    documented: Mapping[int, Values], last_hour: int, edges: Sequence[Key], locations: Mapping[str, LonLat]
) -> list[Values]:
    """Every hour from 0. A value holds until the next, and weather runs straight between two readings.

    Nothing is inferred backwards from a first sighting, so what nobody had yet seen stays unknown.
    """
    series: dict[Key, dict[int, float]] = {}
    for hour, values in sorted(documented.items()):
        for key, reading in values.items():
            if key.group == "environment" and key.attribute in _CHANGES_SMOOTHLY:
                series.setdefault(key, {})[hour] = reading.value
    hours: list[Values] = []
    held: Values = {}
    for hour in range(last_hour + 1):
        stated = documented.get(hour, {})
        for key, reading in stated.items():
            if key.group == "facilities" and key.attribute == "status":
                held.pop(key._replace(attribute="functional_index"), None)  # it went with the old status
                for name in ("damage_ratio", "damaged_area_m2") if reading.value in ("normal", "burning") else ():
                    held.pop(key._replace(attribute=name), None)
        for key, readings in series.items():
            if key in held:
                held[key] = inferred(round(float(np.interp(hour, list(readings), list(readings.values()))), 1))
        values = held | stated
        hours.append(_derived(values, edges, locations) | values)
        held |= {key: inferred(reading.value) for key, reading in stated.items()}
    return hours


def _derived(values: Values, edges: Sequence[Key], locations: Mapping[str, LonLat]) -> Values:
    derived: Values = {}
    for key, reading in values.items():
        if key.attribute == "damage_ratio":  # the paper's equation 2
            function = Reading[Any](value=round(1 - reading.value, 3), basis=reading.basis)
            derived[key._replace(attribute="functional_index")] = function
        elif key.attribute == "working_on" and reading.value in locations:
            derived[key._replace(attribute="location")] = inferred(locations[reading.value])
    if _WIND in values and _TEMPERATURE in values:
        growth, _ = weather_factors(np.array(values[_WIND].value), np.array(values[_TEMPERATURE].value))
        derived[Key("environment", "", "amplification")] = inferred(round(float(growth), 2))
    function_of = {key.id: one.value for key, one in (derived | values).items() if key.attribute == "functional_index"}
    for edge in edges:  # a way is as open as its worse end
        is_way = edge.group == "transport"
        derived[edge] = inferred(min(function_of.get(end, 1.0) for end in edge[1:]) if is_way else 1.0)
    return derived


def on_one_clock(contents: Sequence[SnapshotContent], start: datetime | None = None) -> list[Snapshot]:
    """Their snapshots, counted from `start` or else the earliest t = 0: a later source may tell of an earlier event."""
    start = start or min((content.start for content in contents if content.start), default=None)
    snapshots = []
    for content in contents:
        hour = content.snapshot["hour"]
        if hour and start and content.start and abs(shift := round((content.start - start) / HOUR)) <= MAX_HOURS:
            hour = min(max(hour + shift, 1), MAX_HOURS)
        snapshots.append(Snapshot.model_validate(content.snapshot | {"hour": hour}))
    return snapshots


def scenario_fields(snapshots: Sequence[Snapshot], layout: Layout | None) -> dict[str, Any]:
    """As much of a `Scenario`, as JSON, as the snapshots give. In one hour, a later snapshot overrides an earlier."""
    by_hour: dict[int, dict[str, Any]] = {}
    for snapshot in sorted(snapshots, key=lambda snapshot: snapshot.hour):
        by_hour.setdefault(snapshot.hour, {}).update(
            {
                key.attribute: one.value
                for key, one in values_of(snapshot).items()
                if key.group in ("cargo", "management", "environment")
            }
        )
    first = {name: value for values in reversed(by_hour.values()) for name, value in values.items()}

    def given(values: Mapping[str, Any], **names: str) -> dict[str, Any]:
        return {field: _within(field, values[name]) for field, name in names.items() if name in values}

    weather = {name: name for name in ("wind_speed_ms", "wind_from_deg", "temperature_c")}
    changes = [{"hour": hour, **change} for hour, values in by_hour.items() if (change := given(values, **weather))]
    levels = [values["response_level"] for values in by_hour.values() if "response_level" in values]
    fields: dict[str, Any] = {
        "cargo": given(first, un="un", hazard_class="hazard_class", mass_t="mass_t"),
        "misdeclaration": given(first, type="misdeclaration_type", deviation="deviation_rate"),
        "weather": given(first, **weather) | ({"hourly": changes[1:]} if changes[1:] else {}),
        "response_level": levels[-1] if levels else None,
    }
    if first.get("misdeclaration_type") == "weight" and {"mass_t", "deviation_rate"} <= first.keys():
        # A scenario takes the declared mass, and adds the deviation to it.
        fields["cargo"]["mass_t"] = _within("mass_t", first["mass_t"] / (1 + fields["misdeclaration"]["deviation"]))
    facilities = layout.facilities if layout else []
    if origin := [facility for facility in facilities if facility.id == first.get("origin")]:
        fields |= {"origin": centres(shapes_of(origin))[0].round(7).tolist(), "origin_facility": origin[0].id}
    return {name: value for name, value in fields.items() if value} | given(
        first, regulatory_intensity="regulatory_intensity"
    )


def _within(field: str, value: Any) -> Any:
    return min(max(value, RANGES[field][0]), RANGES[field][1]) if field in RANGES else value


class Case(NamedTuple):
    scenario: Scenario
    snapshots: list[Snapshot]


def approved_case(layout: Layout, scenario: Mapping[str, Any], approved: Sequence[Mapping[str, Any]]) -> Case | None:
    """A case to learn from, given the content of its approved proposals. None while its origin is not approved.

    An incident's case stores no scenario: that is read from what was approved, so nothing unreviewed is learnt.
    """
    snapshots = on_one_clock([SnapshotContent.model_validate(content) for content in approved])
    fields = dict(scenario) or scenario_fields(snapshots, layout)
    fields.pop("origin_facility", None)
    return Case(Scenario.model_validate(fields), snapshots) if scenario or "origin" in fields else None
