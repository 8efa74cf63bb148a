"""Crews choosing jobs, travelling to them over open roads, and working. Compiled by numba."""

from typing import NamedTuple

import numpy as np
from numba import njit

from ml.port.layouts.layout import CREW_TYPES
from ml.port.layouts.plane import Floats, Indices
from ml.port.physics.fire import TOO_HOT_KW_M2
from ml.port.simulator.incident import Response
from ml.port.simulator.links import Links
from ml.port.simulator.routes import clearance_m, find_districts, travel_h
from ml.port.simulator.rules import IDLE, Rules
from ml.port.simulator.state import REPAIR, SUPPRESS, TRAVEL, Board, State

# Both assumed.
SET_UP_H = 1 / 6  # on arriving at a job
WORTH_REPAIRING = 0.05  # of damage

CREW_TYPE_COUNT = len(CREW_TYPES)


class Shift(NamedTuple):
    """A stretch of one run, an hour at most, in which nothing opens or closes."""

    run: int
    start: float
    end: float
    roads: Links
    keep_off: Floats  # (2,) the stand-off's centre
    keep_off_m: float  # 0 after the all-clear
    ranks: Floats  # (C, N)
    ties: Floats  # (N,) from 0 to 1; of equal ranks, the lowest goes first
    posts: Indices  # (C,)
    pace: Floats  # (C,)
    move_above: float  # a crew leaves its job for one this many times as urgent; infinite if it never does
    log: Floats
    logged: Indices


@njit()
def list_jobs(response: Response, state: State, board: Board) -> Indices:
    """Note what each facility needs now, and return those that need anything."""
    damage, fire, flux, needed, barred = state.damage, state.fire, state.flux, board.needed, board.barred
    fought_by, repairer, lost_above = response.fought_by, response.repairer, response.lost_above
    jobs, count = np.empty(len(damage), np.int64), 0
    for node in range(len(damage)):
        needed[node] = IDLE
        if fire[node] > 0:
            needed[node] = IDLE if barred[node] else fought_by[node]
        elif 0 < damage[node] <= lost_above[node] and flux[node] < TOO_HOT_KW_M2 and not barred[node]:
            needed[node] = repairer[node]
        if needed[node] != IDLE and (fire[node] > 0 or damage[node] > WORTH_REPAIRING or board.taken[node]):
            jobs[count] = node
            count += 1
    return jobs[:count]


@njit()
def work(response: Response, rules: Rules, state: State, board: Board, shift: Shift, jobs: Indices) -> None:
    """Let every crew work through the shift, on the `jobs` that list_jobs has found."""
    damage, fire, job, clock, crew_types = state.damage, state.fire, state.job, state.clock, response.crew_types
    needed, taken, start, end = board.needed, board.taken, shift.start, shift.end
    posted = False
    for crew in range(len(job)):
        node = job[crew]
        if node != IDLE and (needed[node] != crew_types[crew] or _is_excluded(rules, int(start), crew, node)):
            taken[node], job[crew], clock[crew] = False, IDLE, start
        clock[crew] = max(clock[crew], start)
        posted |= shift.posts[crew] != IDLE
    waiting = np.zeros(CREW_TYPE_COUNT, np.int64)
    for node in jobs:
        waiting[needed[node]] += not taken[node]

    if len(jobs) > 0 and (posted or (shift.move_above < np.inf and waiting.any())):
        find_districts(response, shift.roads, state, board)
        _redeploy(response, rules, state, board, shift, jobs, waiting)
    surveyed = False  # once a shift, when a crew first looks for work
    for crew in range(len(job)):
        while clock[crew] < end:
            if job[crew] == IDLE:
                if not waiting[crew_types[crew]]:
                    break
                if not surveyed:
                    find_districts(response, shift.roads, state, board)
                    surveyed = True
                node = _choose(response, rules, state, board, shift, crew, jobs)
                if node == IDLE:
                    break
                _send(response, state, board, shift, crew, node, waiting)
                continue
            node, since = job[crew], clock[crew]
            burning = fire[node] > 0
            left = fire[node] if burning else damage[node]
            rate = (response.suppress_per_h[node] if burning else response.repair_per_h[node]) * shift.pace[crew]
            if left > rate * (end - since):
                left, clock[crew] = left - rate * (end - since), end
            else:
                left, clock[crew] = 0, since + left / rate
                needed[node], taken[node], job[crew] = IDLE, False, IDLE
            if burning:
                fire[node] = left
            else:
                damage[node] = left
            _note(shift, crew, node, SUPPRESS if burning else REPAIR, since, clock[crew])


@njit()
def _redeploy(
    response: Response, rules: Rules, state: State, board: Board, shift: Shift, jobs: Indices, waiting: Indices
) -> None:
    """Send crews to their posts. Then, if the plan moves crews, give the most urgent jobs to the least busy."""
    job, clock = state.job, state.clock
    for crew in range(len(job)):
        post = shift.posts[crew]
        if post == IDLE or post == job[crew] or (job[crew] == IDLE and clock[crew] >= shift.end):
            continue
        if _choose(response, rules, state, board, shift, crew, jobs[jobs == post], True) != IDLE:
            for other in range(len(job)):
                if job[other] != IDLE and (other == crew or job[other] == post):
                    _recall(state, board, shift, other, waiting)
            _send(response, state, board, shift, crew, post, waiting)
    if shift.move_above == np.inf:
        return

    busy, seen = np.zeros(len(job)), np.zeros(len(job), np.bool_)  # the urgency of going on, with no setting up
    for crew in range(len(job)):
        node = job[crew]
        seen[crew] = clock[crew] >= shift.end if node == IDLE else node == shift.posts[crew]
        if node != IDLE:
            hours = hours_needed(response, state, node) + clock[crew] - shift.start
            busy[crew] = board.worth[node] / hours
    while True:
        crew = IDLE
        for other in range(len(job)):
            if not seen[other] and waiting[response.crew_types[other]] and (crew == IDLE or busy[other] < busy[crew]):
                crew = other
        if crew == IDLE:
            return
        seen[crew] = True
        node = _choose(response, rules, state, board, shift, crew, jobs)
        if node != IDLE and (job[crew] == IDLE or board.urgency[node] > shift.move_above * busy[crew]):
            if job[crew] != IDLE:
                _recall(state, board, shift, crew, waiting)
            _send(response, state, board, shift, crew, node, waiting)


@njit(inline="always")
def hours_needed(response: Response, state: State, node: int) -> float:
    """At the usual pace: a crew's own is luck, which no plan may see."""
    if state.fire[node] > 0:
        return float(state.fire[node] / response.suppress_per_h[node])
    return float(state.damage[node] / response.repair_per_h[node])


@njit()
def _choose(
    response: Response,
    rules: Rules,
    state: State,
    board: Board,
    shift: Shift,
    crew: int,
    jobs: Indices,
    even_if_taken: bool = False,
) -> int:
    starts, targets, district = shift.roads.starts, shift.roads.targets, board.district
    needed, taken, ranks, ties = board.needed, board.taken, shift.ranks[crew], shift.ties
    crew_type, home, best, best_rank = response.crew_types[crew], district[response.bases[crew]], IDLE, np.inf
    for node in jobs:
        if needed[node] != crew_type or (taken[node] and not even_if_taken) or ranks[node] + ties[node] >= best_rank:
            continue
        if response.boats[crew]:
            reachable = clearance_m(response.xy, state.place[crew], node, shift.keep_off) >= shift.keep_off_m
        else:
            reachable = district[node] == home >= 0
            for edge in range(starts[node], starts[node + 1]):
                reachable |= district[targets[edge]] == home >= 0
        wanted = state.fire[node] > 0 or state.damage[node] > WORTH_REPAIRING
        if reachable and wanted and not _is_excluded(rules, int(shift.start), crew, node):
            best, best_rank = node, ranks[node] + ties[node]
    return best


@njit(inline="always")
def _is_excluded(rules: Rules, hour: int, crew: int, node: int) -> bool:
    excluded = False
    for row in range(len(rules.excluded_hours)):
        excluded |= rules.excluded_hours[row, hour] & rules.excluded_crews[row, crew] & rules.excluded_nodes[row, node]
    return excluded


@njit()
def _send(response: Response, state: State, board: Board, shift: Shift, crew: int, node: int, waiting: Indices) -> None:
    since = state.clock[crew]
    state.clock[crew] += SET_UP_H + travel_h(response, shift.roads, board.passable, crew, state.place[crew], node)
    state.job[crew], state.place[crew], board.taken[node] = node, node, True
    waiting[board.needed[node]] -= 1
    _note(shift, crew, node, TRAVEL, since, state.clock[crew])


@njit(inline="always")
def _recall(state: State, board: Board, shift: Shift, crew: int, waiting: Indices) -> None:
    """A crew that is still on its way finishes the journey first, since its next one is measured from there."""
    node = state.job[crew]
    board.taken[node], state.job[crew] = False, IDLE
    waiting[board.needed[node]] += 1
    state.clock[crew] = max(shift.start, state.clock[crew] - SET_UP_H)


@njit(inline="always")
def _note(shift: Shift, crew: int, node: int, doing: int, since: float, until: float) -> None:
    row, log = shift.logged[0], shift.log
    if row < len(log):
        log[row, 0], log[row, 1], log[row, 2], log[row, 3] = shift.run, crew, node, doing
        log[row, 4], log[row, 5], shift.logged[0] = since, until, row + 1
