"""The facilities whose protection would save the most. N facilities."""

from dataclasses import replace

import numpy as np

from ml.port.layouts.layout import Kind
from ml.port.layouts.plane import Floats
from ml.port.metrics import resilience_area
from ml.port.results import Protection
from ml.port.simulator.batches import plan_of
from ml.port.simulator.incident import Incident
from ml.port.simulator.restart import Beginning
from ml.port.simulator.runs import in_parallel
from ml.port.strategies import ranks

CANDIDATES = 16  # that are simulated; a rough estimate picks them
MOST_SHOWN = 8
SMALLEST_SHARE = 0.002


def best_protections(beginning: Beginning, stakes: Floats, runs: int, candidates: int = CANDIDATES) -> list[Protection]:
    """Each is tried alone, on the same runs. A saving within twice its standard error is left out."""
    incident = beginning.incident
    plan = plan_of(incident, ranks(incident, "centrality"))
    start = beginning.batch(runs, np.random.default_rng(beginning.seed))
    unprotected, sums = start.copy(), np.zeros((3, incident.scenario.hours + 1, len(incident.graph)))
    unprotected.play(incident, plan, facilities=sums)
    areas = resilience_area(unprotected.s)

    _, damage, burning = sums[:, start.hour + 1 :] / runs
    to_come = np.maximum(damage, burning) - np.maximum(start.states.damage, start.states.fire > 0).mean(axis=0)
    hours, alight = to_come.clip(min=0).sum(axis=0), (burning - (start.states.fire > 0).mean(axis=0)).clip(min=0)
    earliness = np.maximum.accumulate(alight, axis=0).sum(axis=0)  # an early fire has longer to spread
    rough = (hours * stakes[0] + earliness * stakes[1] / 4) * ~incident.graph.mask([Kind.WATER])
    rough[incident.event.alight & (start.hour == 0)] = np.inf
    nodes = [node for node in np.argsort(-rough, kind="stable")[:candidates] if rough[node] > 0]

    def savings(node: int) -> Floats:
        batch = start.copy()
        batch.play(_proofed(incident, node), plan)
        return np.asarray(areas - resilience_area(batch.s))

    found = [
        Protection(
            facility=incident.graph.ids[node],
            ra_saved_h=round(saved.mean(), 4),
            share=round(saved.mean() / areas.mean(), 4),
        )
        for node, saved in zip(nodes, in_parallel(savings, nodes), strict=True)
        if saved.mean() > max(2 * saved.std() / np.sqrt(runs), SMALLEST_SHARE * areas.mean())
    ]
    return sorted(found, key=lambda protection: -protection.ra_saved_h)[:MOST_SHOWN]


def _proofed(incident: Incident, node: int) -> Incident:
    """Nothing more can damage this facility or set it alight. Heat, fumes and its suppliers can still close it."""
    others, event, fuel = np.arange(len(incident.graph)) != node, incident.event, incident.fuel
    return replace(
        incident,
        event=event._replace(impact=event.impact * others),
        fuel=fuel._replace(burns=fuel.burns & others, heat_damage_per_h=fuel.heat_damage_per_h * others),
    )
