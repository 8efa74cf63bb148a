"""What hangs on each facility before anything has happened. N facilities."""

import numpy as np

from ml.port.layouts.plane import Floats
from ml.port.physics.fire import IGNITIONS_PER_H, PILOTED_IGNITION_KW_M2, TOO_HOT_KW_M2
from ml.port.simulator.incident import Incident
from ml.port.simulator.links import DEPENDENCY_DEPTH

EXPOSURE_H = 4  # about how long a fire heats its neighbours at full strength
JUMPS = 4  # of a fire from facility to facility that are followed


def stakes_of(incident: Incident) -> Floats:
    """(2, N) the share of S(t) that each carries, with its dependants; and the share that a fire there threatens."""
    needs, heat, fuel, size = incident.spread.needs, incident.spread.heat, incident.fuel, len(incident.graph)
    carried = incident.weights
    for _ in range(DEPENDENCY_DEPTH):
        carried = incident.weights + np.bincount(needs.sources, needs.weights[0] * carried[needs.targets], size)

    hours = np.bincount(incident.spread.weather) / len(incident.spread.weather)
    flux, near = hours @ heat.weights, heat.targets
    dose = IGNITIONS_PER_H * EXPOSURE_H * fuel.catches[near] * (flux / PILOTED_IGNITION_KW_M2) ** 2
    catches = -np.expm1(-(dose + (flux / fuel.failure_flux[near]) ** 3)) * (flux > TOO_HOT_KW_M2)
    harmed = np.maximum(catches, np.minimum(1, flux / TOO_HOT_KW_M2) ** 2 / 2)
    # Neighbours threaten the same ground, so what lies beyond them is averaged and not added up.
    onward = catches / np.maximum(1, np.bincount(heat.sources, catches, size))[heat.sources]
    threatened = np.zeros(size)
    for _ in range(JUMPS):
        threatened[:] = np.bincount(heat.sources, harmed * carried[near] + onward * threatened[near], size)
    return np.stack([carried, threatened]).astype(float)
