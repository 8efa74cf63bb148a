"""The incidents that the STGNN is trained on. Outside them it is not trusted."""

import numpy as np

from ml.port.simulator.incident import Incident
from ml.port.simulator.traits import TRAITS
from portal.notices import Notice

HOURS = 24
NODES = (30, 2_000)
MASS_T = (0.5, 300)
WIND_MS = (0, 20)
TEMPERATURE_C = (-10, 45)
DELAY_H = (0, 8)
MOST_CREWS_OF_A_TYPE = 6
STORM_WIND_MS = (15, 70)
SURGE_M = (0, 8)
STORM_PEAK_HOUR = (2, 16)
STORM_DURATION_H = (3, 16)


def out_of_scope(incident: Incident) -> list[Notice]:
    """Each reason why the simulator has to answer in the STGNN's place."""
    scenario, graph, reasons = incident.scenario, incident.graph, []
    if not NODES[0] <= len(graph) <= NODES[1]:
        reasons.append(
            Notice.of(
                "The simulator answered: the STGNN is trained for %(low)s to %(high)s facilities, not %(count)s.",
                count=len(graph), low=NODES[0], high=NODES[1],
            )
        )  # fmt: skip
    if np.bincount(graph.crew_types).max(initial=0) > MOST_CREWS_OF_A_TYPE:
        reasons.append(
            Notice.of(
                "The simulator answered: the STGNN is trained for at most %(count)s crews of a type.",
                count=MOST_CREWS_OF_A_TYPE,
            )
        )
    if any(rate != TRAITS[kind].repair_per_h for kind, rate in graph.repair_rates.items()):
        reasons.append(Notice.of("The simulator answered: the STGNN is not trained on this terminal's repair rates."))
    if incident.sightings:
        reasons.append(Notice.of("The simulator answered: the STGNN cannot go on from observations."))
    if scenario.closures or scenario.pins or scenario.exclusions:
        reasons.append(Notice.of("The simulator answered: the STGNN is not trained on closures, pins or exclusions."))
    if scenario.weights != "betweenness":
        reasons.append(Notice.of("The simulator answered: the STGNN is not trained on capacity weights."))

    checks: list[tuple[str, list[float], tuple[float, float]]] = [
        ("hours", [scenario.hours], (1, HOURS)),
        ("response_delay_h", [scenario.response_delay_h], DELAY_H),
    ]
    if storm := scenario.storm:
        checks += [
            ("storm.peak_wind_ms", [storm.peak_wind_ms], STORM_WIND_MS),
            ("storm.surge_m", [storm.surge_m], SURGE_M),
            ("storm.peak_hour", [storm.peak_hour], STORM_PEAK_HOUR),
            ("storm.duration_h", [storm.duration_h], STORM_DURATION_H),
        ]
    else:
        checks += [
            ("cargo.mass_t", [scenario.cargo.mass_t], MASS_T),
            ("weather.wind_speed_ms", scenario.weather.series("wind_speed_ms", scenario.hours), WIND_MS),
            ("weather.temperature_c", scenario.weather.series("temperature_c", scenario.hours), TEMPERATURE_C),
        ]
    return reasons + [
        Notice.of(
            "The simulator answered: %(field)s is %(value)s, and the STGNN is trained for %(low)s to %(high)s.",
            field=name, value=f"{outside[0]:g}", low=low, high=high,
        )
        for name, values, (low, high) in checks
        if (outside := [value for value in values if not low <= value <= high])
    ]  # fmt: skip
