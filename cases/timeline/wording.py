"""A snapshot's values in the reader's language."""

from typing import Any, get_args

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from graphs.ontology.terms import Level
from graphs.proposals.snapshots import Key
from ml.port.layouts.layout import CREW_LABELS
from ml.port.snapshots import EDGE_TYPES, FacilityStatus, Snapshot, UnitStatus

STATUSES = {
    "normal": _("Working"),
    "burning": _("Burning"),
    "damaged": _("Damaged"),
    "blocked": _("Blocked"),
    "flooded": _("Flooded"),
    "polluted": _("Polluted"),
    "closed": _("Out of service"),
    "destroyed": _("Destroyed"),
    "standby": _("On standby"),
    "deployed": _("Deployed"),
    "operating": _("Operating"),
}
MISDECLARATIONS = {"category": _("Category"), "weight": _("Weight"), "temperature_control": _("Temperature control")}
ENVIRONMENTS = {
    "normal": _("Normal weather"),
    "high_wind": _("High wind"),
    "high_temperature": _("High temperature"),
    "extreme": _("High wind and heat"),
}
GROUPS = {
    "facilities": _("Facilities"),
    "units": _("Response units"),
    "environment": _("Weather"),
    "management": _("Management"),
    "cargo": _("Cargo"),
    "losses": _("Losses"),
    "transport": _("Transport link"),
    "dependency": _("Dependency"),
}
ATTRIBUTES = {
    "status": _("Status"),
    "damaged_area_m2": _("Damaged area (m²)"),
    "damage_ratio": _("Damage ratio"),
    "functional_index": _("Functional index"),
    "location": _("Location"),
    "working_on": _("Working on"),
    "service_range_m": _("Service range (m)"),
    "resources": _("Resources"),
    "count": _("How many"),
    "wind_speed_ms": _("Wind speed (m/s)"),
    "wind_from_deg": _("Wind from (°)"),
    "temperature_c": _("Temperature (°C)"),
    "water_level_m": _("Water level (m)"),
    "alert_thresholds": _("Alert threshold"),
    "amplification": _("Amplification of spread"),
    "regulatory_intensity": _("Regulatory intensity"),
    "response_level": _("Response level"),
    "misdeclaration_type": _("Misdeclaration"),
    "deviation_rate": _("Deviation rate"),
    "origin": _("Where it began"),
    "name": _("Goods found"),
    "un": _("UN number"),
    "hazard_class": _("Hazard class"),
    "mass_t": _("Mass found (t)"),
    "declared_name": _("Goods declared"),
    "declared_mass_t": _("Mass declared (t)"),
    "dead": _("Deaths"),
    "missing": _("People missing"),
    "dead_or_missing": _("People dead or missing"),
    "injured": _("People injured"),
    "evacuated": _("People evacuated"),
    "cost_yuan": _("Direct loss (yuan)"),
}
_OTHER_UNITS = {"personnel": _("Personnel"), "fire_station": _("Fire station")}


def key_label(key: Key, snapshot: Snapshot) -> str:
    """Such as "A2 · Damage ratio". `snapshot` supplies the names of facilities."""
    if key.group in EDGE_TYPES:
        return f"{GROUPS[key.group]} · {_name(key.id, snapshot)} → {_name(key.attribute, snapshot)}"
    parts = [str(ATTRIBUTES.get(part, part)) for part in key.attribute.removeprefix("resources.").split(".")]
    unit = gettext(CREW_LABELS[key.id]) if key.id in CREW_LABELS else _OTHER_UNITS.get(key.id, key.id)  # type: ignore[index]
    subject = str(unit) if key.group == "units" else _name(key.id, snapshot)
    return " · ".join(filter(None, [subject, *parts]))


def choices_of(key: Key) -> list[tuple[str, str]] | None:
    """The values that the key can take, with their labels. None if it takes a number or free words."""
    if key.attribute == "status":
        return [
            (status, str(STATUSES[status]))
            for status in get_args(UnitStatus if key.group == "units" else FacilityStatus)
        ]
    if key.attribute == "response_level":
        return [(level.value, gettext(level.label)) for level in Level]
    return (
        [(kind, str(label)) for kind, label in MISDECLARATIONS.items()]
        if key.attribute == "misdeclaration_type"
        else None
    )


def value_text(key: Key, value: Any, snapshot: Snapshot) -> str:
    if isinstance(value, str):
        return (
            _name(value, snapshot)
            if key.attribute in ("origin", "working_on")
            else dict(choices_of(key) or ()).get(value, value)
        )
    if not isinstance(value, int | float):
        return ", ".join(f"{degrees:.5f}" for degrees in value)
    return f"{100 * value:.4g}%" if key.attribute in ("damage_ratio", "deviation_rate") else f"{round(value, 3):,.12g}"


def _name(facility_id: str, snapshot: Snapshot) -> str:
    return next((state.name for state in snapshot.facilities if state.id == facility_id and state.name), facility_id)
