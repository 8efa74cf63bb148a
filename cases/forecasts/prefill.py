"""The inputs that an incident's reports already give. Each is a part of a scenario's JSON."""

import json
from datetime import datetime
from typing import Any

from cases.forecasts.forms import DEFAULTS, PATHS, SHARED_PATHS, value_at
from cases.forecasts.sightings import horizon_past
from cases.forecasts.storms import storm_in
from cases.incidents.models import Incident
from cases.timeline.selectors import incident_snapshots, incident_start, scenario_hints
from ml.port.goods import COMMON, goods_of_class, is_of_class
from ml.port.scenario import Scenario

DECIMALS = 6  # as many as the form keeps, so that a value that comes back from it is known to be unchanged
READABLE = [*(path for path in PATHS.values() if path != "hours"), "cargo.hazard_class", "origin"]


def read_from(incident: Incident | None) -> dict[str, Any]:
    if incident is None:
        return {}
    hints = scenario_hints(incident)
    hints.pop("origin_facility", None)
    hints.get("weather", {}).pop("hourly", None)  # later weather reaches a forecast in the snapshots themselves
    snapshots = [snapshot for _proposal, snapshot in incident_snapshots(incident)]
    if "cargo" in hints:
        hints["cargo"] = _cautious(hints["cargo"])
    elif "origin" not in hints and (storm := storm_in(incident, snapshots)) is not None:
        hints = {"storm": storm} | {name: value for name, value in hints.items() if name in SHARED_PATHS}
    hours = horizon_past(snapshots, DEFAULTS["hours"])
    read: dict[str, Any] = json.loads(json.dumps(hints), parse_float=lambda text: round(float(text), DECIMALS))
    return read | ({"hours": hours} if hours != DEFAULTS["hours"] else {})


def filled_in(given: Any, read: dict[str, Any]) -> Any:
    """`given`, with what it leaves out taken from what was read. One cargo never takes figures from another."""
    if not isinstance(given, dict):
        return given
    if given.get("storm") is not None:
        read = read if "storm" in read else {}
    elif given.get("origin") is not None:  # a fire, whatever the reports are of
        read = {name: value for name, value in read.items() if name != "storm"}
    merged = read | _stated(given)
    for part in ("cargo", "misdeclaration", "weather", "storm"):
        if isinstance(given.get(part), dict):
            own, reported = _stated(given[part]), read.get(part, {})
            is_other = any(str(own[name]) != reported.get(name) for name in ("un", "hazard_class") if name in own)
            merged[part] = own if is_other else reported | own
    return merged


def kept_paths(read: dict[str, Any], scenario: Scenario) -> list[str]:
    """The inputs that still have the value that was read."""
    asked = scenario.model_dump(mode="json")
    return [
        path
        for path in READABLE
        if (value := value_at(read, path)) not in (None, {})
        and path not in scenario.assumed
        and value == value_at(asked, path)
    ]


def hour_zero(incident: Incident | None) -> datetime | None:
    return (incident_start(incident) or incident.began_at) if incident else None


def _cautious(cargo: dict[str, Any]) -> dict[str, Any]:
    """Of a UN number and a class that cannot both be right, the one that keeps people further away."""
    by_number, by_class = COMMON.get(cargo.get("un", "")), goods_of_class(cargo.get("hazard_class", ""))
    if not (by_number and "hazard_class" in cargo) or is_of_class(cargo["hazard_class"], [str(by_number.hazard_class)]):
        return cargo
    is_class_worse = by_class is None or by_class.fire_isolation_m > by_number.fire_isolation_m
    return {name: value for name, value in cargo.items() if name != ("un" if is_class_worse else "hazard_class")}


def _stated(part: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in part.items() if value is not None}
