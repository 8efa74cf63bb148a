"""The inputs that an incident's reports already give."""

from datetime import datetime
from typing import Any

from cases.forecasts.forms import PATHS, value_at
from cases.incidents.models import Incident
from ml.port.scenario import Scenario


def read_from(incident: Incident | None, terminal_id: int) -> dict[str, Any]:
    """A part of a scenario. A place is given only on the incident's own terminal."""
    return {}


def filled_in(given: Any, read: dict[str, Any]) -> Any:
    """A scenario's JSON, with what it leaves out taken from the incident. Cargo is one whole: it is never mixed."""
    if not isinstance(given, dict) or given.get("storm") is not None:
        return given
    merged = read | {name: value for name, value in given.items() if value is not None}
    for part in ("weather", "misdeclaration"):
        if isinstance(given.get(part), dict):
            merged[part] = read.get(part, {}) | given[part]
    return merged


def kept_paths(read: dict[str, Any], scenario: Scenario) -> list[str]:
    """The inputs that still have the value that was read."""
    asked = scenario.model_dump(mode="json")
    return [
        path
        for path in (*PATHS.values(), "cargo.hazard_class", "origin")
        if (value := value_at(read, path)) not in (None, {})
        and path not in scenario.assumed
        and value == value_at(asked, path)
    ]


def hour_zero(incident: Incident | None) -> datetime | None:
    return incident and incident.began_at
