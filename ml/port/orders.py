"""Checks of a scenario against its terminal, light enough for a web process: neither engine is loaded."""

from collections.abc import Mapping, Sequence
from itertools import compress

from ml.port.goods import Goods
from ml.port.layouts.graph import build_graph
from ml.port.layouts.layout import CREW_TYPES, Layout
from ml.port.scenario import Pin, Scenario
from ml.port.simulator.incident import build_incident
from ml.port.simulator.links import terrain_of
from ml.port.simulator.rules import names_of
from ml.port.snapshots import Snapshot


def check_orders(
    layout: Layout, scenario: Scenario, goods: Mapping[str, Goods] | None = None, snapshots: Sequence[Snapshot] = ()
) -> None:
    """Raise the InputError that a forecast would for a closure, pin, exclusion or snapshot. It names the field."""
    if scenario.closures or scenario.pins or scenario.exclusions or snapshots:
        build_incident(terrain_of(build_graph(layout)), scenario, goods, snapshots)


def unsafe_pins(layout: Layout, scenario: Scenario, goods: Mapping[str, Goods] | None = None) -> list[Pin]:
    """Those that start inside the stand-off before the all-clear."""
    if not scenario.pins:
        return []
    incident = build_incident(terrain_of(build_graph(layout)), scenario.model_copy(update={"pins": ()}), goods)
    inside = set(compress(incident.graph.ids, incident.event.inside_stand_off))
    return [pin for pin in scenario.pins if pin.facility in inside and pin.from_h < incident.event.all_clear_h]


def crew_names(layout: Layout, scenario: Scenario | None = None) -> list[str]:
    """As pins and schedules give them, such as "fire_engine-2"."""
    crews = layout.crews_or_usual()
    counts = {crew_type: sum(crew.count for crew in crews if crew.type == crew_type) for crew_type in CREW_TYPES}
    counts |= scenario.crews if scenario else {}
    return names_of([crew_type for crew_type, count in counts.items() for _ in range(count)])
