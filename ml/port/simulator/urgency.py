"""What each waiting job is worth, from the state of the terminal now. Compiled by numba.

Nothing here reads a run's luck, or any later hour's weather. The weights in a plan's `tuning` are found by search.
"""

import numpy as np
from numba import njit

from ml.port.layouts.plane import Floats, Indices
from ml.port.physics.fire import IGNITIONS_PER_H, PAIN_KW_M2, PILOTED_IGNITION_KW_M2, PLANT_DAMAGE_KW_M2, TOO_HOT_KW_M2
from ml.port.simulator.crews import SET_UP_H, hours_needed
from ml.port.simulator.incident import Fuel, Response, Spread
from ml.port.simulator.links import Links
from ml.port.simulator.routes import BLOCKS_A_ROAD, find_districts, find_gates
from ml.port.simulator.state import REPAIR, SUPPRESS, Board, State

# The columns of a plan's tuning. All are positive.
(
    ITSELF,  # on what is left of a burning facility
    CLOSES,  # on the neighbours that its heat closes while it burns
    SCORCHES,  # on those that its heat damages
    IGNITES,  # on those that it may set alight
    ONWARDS,  # on what their fires would threaten in turn
    DOOMED,  # how far to discount a neighbour that other fires will light anyway
    YOUNG,  # on a fire for each unit by which it would grow in an hour
    OVERHEAD,  # the time that any fire is charged, in times the setting up
    MOVE,  # a crew leaves its job for one that is more urgent by this share
    HOPE,  # the odds that what a facility lacks, or what depends on it, will be put right too
    OPENS_FIRES,  # on the fires that crews can reach only once this road is cleared, or this fire is out
    OPENS_REPAIRS,  # and on such repairs
    AT_RISK,  # how far to discount repairs beside a fire
    LASTING,  # hours for which new damage is expected to last
) = range(14)
# Fitted on invented terminals other than the benchmark's. The search for each incident starts here.
USUAL_TUNING = (1.1, 2.2, 1.1, 1.0, 0.3, 1.7, 1.9, 1.5, 0.1, 0.4, 0.4, 0.04, 0.15, 19.0)


@njit()
def weigh_jobs(
    fuel: Fuel,
    spread: Spread,
    response: Response,
    roads: Links,
    state: State,
    board: Board,
    jobs: Indices,
    hour: int,
    tuning: Floats,
    favour: Floats,
    stakes: Floats,
    weights: Floats,
    ties: Floats,
) -> None:
    """Fill in the worth and urgency of `jobs`, and `ties` with the order that follows."""
    damage, fire, flux, burnt, lacking = state.damage, state.fire, state.flux, state.burnt, state.lacking
    needs, heat, weather = spread.needs, spread.heat, spread.weather[hour]
    hours_left, hope = len(spread.weather) - hour, tuning[HOPE] / (1 + tuning[HOPE])
    lasting = min(hours_left, tuning[LASTING])
    for node in jobs:
        value = weights[node]  # what S(t) gains from all of this facility, as things stand
        for edge in range(needs.starts[node], needs.starts[node + 1]):
            dependant = needs.targets[edge]
            value += needs.weights[0, edge] * stakes[0, dependant] * (1 - damage[dependant]) * (fire[dependant] == 0)
        value = (1 - hope) * value * max(0.0, 1 - lacking[node]) + hope * stakes[0, node]

        if fire[node] == 0:
            worth = favour[REPAIR, node] * value * damage[node] * hours_left
            if fuel.burns[node] and burnt[node] == 0:
                worth /= 1 + tuning[AT_RISK] * flux[node]
            overhead = SET_UP_H
        else:
            burns_h = min(hours_left, (1 - burnt[node]) / fuel.burn_per_h[node])
            worth = tuning[ITSELF] * value * (1 - damage[node]) * lasting
            for edge in range(heat.starts[node], heat.starts[node + 1]):
                near, full = heat.targets[edge], heat.weights[weather, edge]
                if fire[near] > 0 or full <= 0:
                    continue
                others = max(0.0, flux[near] - fire[node] * full)
                total, whole = others + full, 1 - damage[near]
                closed = min(1.0, max(0.0, (total - PAIN_KW_M2) / (TOO_HOT_KW_M2 - PAIN_KW_M2)))
                excess = max(0.0, (total - PILOTED_IGNITION_KW_M2) / (PLANT_DAMAGE_KW_M2 - PILOTED_IGNITION_KW_M2))
                scorched = min(whole, fuel.heat_damage_per_h[near] * excess * burns_h)
                harm = tuning[CLOSES] * closed * burns_h + tuning[SCORCHES] * scorched * lasting
                worth += harm * stakes[0, near] * full / total
                if fuel.burns[near] and burnt[near] == 0 and total > TOO_HOT_KW_M2:
                    dose = IGNITIONS_PER_H * spread.dryness[hour] * fuel.catches[near] * burns_h
                    dose /= PILOTED_IGNITION_KW_M2**2
                    with_it = dose * total**2 + (total / fuel.failure_flux[near]) ** 3
                    without = dose * others**2 + (others / fuel.failure_flux[near]) ** 3
                    chance = (with_it - without) / (1 + with_it - without) / (1 + tuning[DOOMED] * without)
                    loss = stakes[0, near] * whole + tuning[ONWARDS] * stakes[1, near]
                    worth += tuning[IGNITES] * chance * loss * lasting
            growth = min(1 - fire[node], fuel.growth_per_h[node] * spread.growth[hour])
            worth *= favour[SUPPRESS, node] * (1 + tuning[YOUNG] * growth)
            overhead = SET_UP_H * tuning[OVERHEAD]
        board.urgency[node] = worth / (hours_needed(response, state, node) + overhead)

    find_districts(response, roads, state, board)
    cut_off, gates, obstacles = find_gates(roads, board, jobs)
    gains = np.empty(len(cut_off))
    for place, node in enumerate(cut_off):
        gains[place] = tuning[OPENS_FIRES if fire[node] > 0 else OPENS_REPAIRS] * board.urgency[node]
    for place, gate in enumerate(gates):
        hours = hours_needed(response, state, gate)
        if fire[gate] == 0:  # a road opens long before it is whole
            hours -= BLOCKS_A_ROAD / response.repair_per_h[gate]
        board.urgency[gate] += gains[place] / obstacles[place] / (hours + SET_UP_H)
    for node in jobs:
        board.worth[node] = board.urgency[node] * (hours_needed(response, state, node) + SET_UP_H)
        ties[node] = 1 / (1 + np.sqrt(board.urgency[node]))
