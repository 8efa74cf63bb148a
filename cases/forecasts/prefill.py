"""The inputs that an incident's reports already give. Each is a part of a scenario's JSON."""

import json
from datetime import datetime
from typing import Any

from cases.forecasts.forms import DEFAULTS, PATHS, value_at
from cases.forecasts.sightings import horizon_past
from cases.incidents.models import Incident
from cases.timeline.selectors import incident_snapshots, incident_start, scenario_hints
from ml.port.scenario import Scenario

DECIMALS = 6  # as many as the form keeps, so that a value that comes back from it is known to be unchanged
READABLE = [*(path for path in PATHS.values() if path != "hours"), "cargo.hazard_class", "origin"]


def read_from(incident: Incident | None) -> dict[str, Any]:
    if incident is None:
        return {}
    hints = scenario_hints(incident)
    hints.pop("origin_facility", None)
    hints.get("weather", {}).pop("hourly", None)  # later weather reaches a forecast in the snapshots themselves
    hours = horizon_past([snapshot for _proposal, snapshot in incident_snapshots(incident)], DEFAULTS["hours"])
    read: dict[str, Any] = json.loads(json.dumps(hints), parse_float=lambda text: round(float(text), DECIMALS))
    return read | ({"hours": hours} if hours != DEFAULTS["hours"] else {})


def filled_in(given: Any, read: dict[str, Any]) -> Any:
    """`given`, with what it leaves out taken from what was read. One cargo never takes figures from another."""
    if not isinstance(given, dict) or given.get("storm") is not None:
        return given
    merged = read | _stated(given)
    for part in ("cargo", "misdeclaration", "weather"):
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


def _stated(part: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in part.items() if value is not None}
