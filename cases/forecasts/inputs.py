"""A forecast's question in words, with where each value came from."""

from typing import Any, NamedTuple

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from cases.forecasts.forms import FIRE_PATHS, SHARED_PATHS, STORM_PATHS, ForecastForm, crew_counts, value_at
from cases.forecasts.stored import Stored
from cases.forecasts.wording import LEVELS, MISDECLARATIONS, WEIGHTINGS, crew_label
from ml.port.layouts.layout import CREW_LABELS
from ml.port.scenario import Closure, Period, Pin, WeatherChange
from portal.web.wording import say

SOURCES = {"assumed": _("Assumed"), "incident": _("From the reports"), "": ""}
NAMED_FACILITIES = 5


class Input(NamedTuple):
    label: str
    value: str
    source: str = ""  # a key of SOURCES


class Order(NamedTuple):
    kind: str  # the scenario's list
    number: int  # its place there
    text: str

    @property
    def key(self) -> str:
        return f"{self.kind}.{self.number}"


def inputs_of(stored: Stored) -> list[Input]:
    scenario, read = stored.scenario, stored.forecast.from_incident
    values = scenario.model_dump()

    def source(*paths: str) -> str:
        if any(path in scenario.assumed for path in paths):
            return "assumed"
        return "incident" if any(path in read for path in paths) else ""

    def shown(path: str) -> Input:
        name, value = path.rpartition(".")[2], value_at(values, path)
        if name == "un":
            known = f"UN {value}" if value else scenario.cargo.hazard_class
            return Input(gettext("Cargo"), known or gettext("Unknown cargo"), source(path, "cargo.hazard_class"))
        text = (MISDECLARATIONS | LEVELS | WEIGHTINGS)[value] if isinstance(value, str) else f"{value:g}"
        return Input(str(ForecastForm.base_fields[name].label), str(text), source(path))

    rows = [shown(path) for path in (*(STORM_PATHS if scenario.storm else FIRE_PATHS), *SHARED_PATHS, "weights")]
    if scenario.origin and not scenario.storm:
        rows.insert(
            0, Input(gettext("Origin of the fire"), "{:.5f}, {:.5f}".format(*scenario.origin), source("origin"))
        )
        rows += map(_weather_change, scenario.weather.hourly)
    counts = crew_counts(stored.layout)
    guessed = {crew.type for crew in stored.layout.crews_or_usual() if crew.assumed} - scenario.crews.keys()
    return rows + [
        Input(say(label), str(scenario.crews.get(crew, counts[crew])), "assumed" if crew in guessed else "")
        for crew, label in CREW_LABELS.items()
    ]


def orders_of(stored: Stored) -> list[Order]:
    """The closure orders, pins and exclusions."""
    return [
        Order(kind, number, f"{_order_text(stored, order)} · {_period_text(order)}")
        for kind in ("closures", "pins", "exclusions")
        for number, order in enumerate(getattr(stored.scenario, kind))
    ]


def _weather_change(change: WeatherChange) -> Input:
    units = ((change.wind_speed_ms, " m/s"), (change.wind_from_deg, "°"), (change.temperature_c, " °C"))
    text = ", ".join(f"{value:g}{unit}" for value, unit in units if value is not None)
    return Input(gettext("Weather from hour %(hour)s") % {"hour": change.hour}, text)


def _order_text(stored: Stored, order: Any) -> str:
    if isinstance(order, Closure):
        if order.radius_m:
            return gettext("Closed: within %(metres)s m of the origin") % {"metres": f"{order.radius_m:g}"}
        places = ", ".join(map(stored.place, order.facilities[:NAMED_FACILITIES]))
        more = "…" * (len(order.facilities) > NAMED_FACILITIES)
        return gettext("Closed: %(place)s") % {"place": places + more or gettext("The whole port")}
    names = {"crew": order.crew and crew_label(order.crew), "place": order.facility and stored.place(order.facility)}
    if isinstance(order, Pin):
        return gettext("%(crew)s goes to %(place)s") % names
    if not order.crew:
        return gettext("No work at %(place)s") % names
    if not order.facility:
        return gettext("Not available: %(crew)s") % names
    return gettext("No work at %(place)s for %(crew)s") % names


def _period_text(period: Period) -> str:
    if period.until_h is None:
        return gettext("from hour %(start)s") % {"start": period.from_h}
    return gettext("hours %(start)s to %(end)s") % {"start": period.from_h, "end": period.until_h}
