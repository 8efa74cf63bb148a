"""Where crews can get to, and how long it takes. Compiled by numba."""

import heapq

import numpy as np
from numba import njit

from ml.port.layouts.plane import Flags, Floats, Indices
from ml.port.simulator.incident import Response
from ml.port.simulator.links import Links
from ml.port.simulator.rules import IDLE
from ml.port.simulator.state import Board, State

# All assumed.
ROAD_M_H = 20_000.0
BOAT_M_H = 15_000.0
BLOCKS_A_ROAD = 0.5  # of damage


@njit()
def find_districts(response: Response, roads: Links, state: State, board: Board) -> None:
    """Label the parts into which closures cut the road network, if the closures have changed."""
    barred, district, fire, damage, is_road = board.barred, board.district, state.fire, state.damage, response.is_road
    passable, before = np.empty(len(barred), np.bool_), board.passable
    for node in range(len(barred)):
        passable[node] = not (barred[node] | (fire[node] > 0) | (is_road[node] & (damage[node] > BLOCKS_A_ROAD)))
    for base in response.bases:  # crews can set out from a damaged base
        passable[base] = not barred[base]
    changed = False
    for node in range(len(barred)):
        changed |= passable[node] != before[node]
        before[node] = passable[node]
    if not changed:
        return
    district.fill(-1)
    stack, starts, targets = np.empty(len(barred), np.int64), roads.starts, roads.targets
    for base in response.bases:
        if not passable[base] or district[base] >= 0:
            continue
        district[base], stack[0], depth = base, base, 1
        while depth:
            depth -= 1
            node = stack[depth]
            for edge in range(starts[node], starts[node + 1]):
                if passable[targets[edge]] and district[targets[edge]] < 0:
                    district[targets[edge]], stack[depth] = base, targets[edge]
                    depth += 1


@njit()
def find_gates(roads: Links, board: Board, jobs: Indices) -> tuple[Indices, Indices, Indices]:
    """The jobs ashore that are cut off; for each, the first obstacle on the way with the fewest; and how many."""
    starts, targets, district, passable = roads.starts, roads.targets, board.district, board.passable
    gate, depth = np.full(len(district), IDLE), np.zeros(len(district), np.int64)  # to pass through each facility
    queue, stack = np.empty(len(district), np.int64), np.empty(len(district), np.int64)
    cut_off, count, queued = np.empty(len(jobs), np.int64), 0, 0
    for node in jobs:
        reached = district[node] >= 0
        for edge in range(starts[node], starts[node + 1]):
            reached |= district[targets[edge]] >= 0
        if reached and not passable[node]:
            gate[node], depth[node], queue[queued] = node, 1, node
            queued += 1
        elif not reached and starts[node] < starts[node + 1]:
            cut_off[count] = node
            count += 1
    # Breadth first over the obstacles that crews can remove, flooding the open ground behind each.
    done = 0
    while count and done < queued:
        stack[0], height = queue[done], 1
        done += 1
        while height:
            height -= 1
            node = stack[height]
            for edge in range(starts[node], starts[node + 1]):
                onward = targets[edge]
                if gate[onward] != IDLE or district[onward] >= 0:
                    continue
                gate[onward], depth[onward] = gate[node], depth[node] + (not passable[onward])
                if passable[onward]:
                    stack[height] = onward
                    height += 1
                elif board.needed[onward] != IDLE:
                    queue[queued] = onward
                    queued += 1
    behind = cut_off[:count][gate[cut_off[:count]] != IDLE]
    return behind, gate[behind], depth[behind] - ~passable[behind]


@njit()
def travel_h(response: Response, roads: Links, passable: Flags, crew: int, place: int, goal: int) -> float:
    if response.boats[crew]:
        return _straight_m(response.xy, place, goal) / BOAT_M_H
    metres = route_m(roads, response.xy, passable, place, goal)
    if metres == np.inf:  # the way closed behind it, so it has fallen back to its base
        metres = route_m(roads, response.xy, passable, response.bases[crew], goal)
    return metres / ROAD_M_H


@njit()
def route_m(roads: Links, xy: Floats, passable: Flags, start: int, goal: int) -> float:
    """The shortest open route, by A*; infinite if there is none."""
    starts, targets, lengths = roads.starts, roads.targets, roads.weights[0]
    metres = np.full(len(passable), np.inf)
    metres[start] = 0
    frontier = [(0.0, start)]
    while frontier:
        node = heapq.heappop(frontier)[1]
        if node == goal:
            break
        for edge in range(starts[node], starts[node + 1]):
            onward, total = targets[edge], metres[node] + lengths[edge]
            if (passable[onward] or onward == goal) and total < metres[onward]:
                metres[onward] = total
                heapq.heappush(frontier, (total + _straight_m(xy, onward, goal), onward))
    return float(metres[goal])


@njit()
def clearance_m(xy: Floats, start: int, goal: int, point: Floats) -> float:
    """How near the straight way between two facilities comes to a point."""
    east, north = xy[goal, 0] - xy[start, 0], xy[goal, 1] - xy[start, 1]
    x, y = point[0] - xy[start, 0], point[1] - xy[start, 1]
    along = min(1.0, max(0.0, (x * east + y * north) / max(east**2 + north**2, 1e-9)))
    return float(((x - along * east) ** 2 + (y - along * north) ** 2) ** 0.5)


@njit(inline="always")
def _straight_m(xy: Floats, start: int, goal: int) -> float:
    return float(((xy[start, 0] - xy[goal, 0]) ** 2 + (xy[start, 1] - xy[goal, 1]) ** 2) ** 0.5)
