"""Runs of an incident, hour by hour. Compiled by numba.

R runs, T hours, N facilities, C crews. Nothing here is random: each run's luck is drawn beforehand, so that every
strategy can be tried on the same runs.
"""

import numpy as np
from numba import njit

from ml.port.layouts.plane import Flags, Floats
from ml.port.physics.fire import IGNITIONS_PER_H, PAIN_KW_M2, PILOTED_IGNITION_KW_M2, PLANT_DAMAGE_KW_M2, TOO_HOT_KW_M2
from ml.port.simulator.caching import compiled_once
from ml.port.simulator.crews import Shift, list_jobs, work
from ml.port.simulator.events import Event
from ml.port.simulator.incident import Fuel, Response, Spread
from ml.port.simulator.links import DEPENDENCY_DEPTH, Links
from ml.port.simulator.rules import IDLE, Rules, StandOff
from ml.port.simulator.state import Board, Luck, Plan, Record, State
from ml.port.simulator.urgency import MOVE, weigh_jobs

FIRST_FLAMES = 0.15  # assumed intensity of a new fire


@compiled_once
def run_all(
    event: Event,
    fuel: Fuel,
    spread: Spread,
    response: Response,
    stand_off: StandOff,
    rules: Rules,
    weights: Floats,
    plan: Plan,
    luck: Luck,
    states: State,
    first: int,
    last: int,
    record: Record,
) -> None:
    """Take every run in `states` from hour `first` to hour `last`, with S(t) weighted by `weights` (N,)."""
    size, crews = len(weights), len(response.bases)
    has_orders, by_urgency = crews > 0 and plan.ranks.min() < np.inf, len(plan.tuning) > 0
    orders_change = len(rules.excluded_hours) > 0  # so a crew that is idle now may have work later
    ties, harm = np.zeros(size), np.zeros(size)
    for run in range(len(luck.variant)):
        state = State(
            states.damage[run], states.fire[run], states.flux[run], states.dose[run], states.burnt[run],
            states.fresh[run], states.lacking[run], states.fi[run],
            states.job[run], states.place[run], states.clock[run],
        )  # fmt: skip
        board = Board(
            np.zeros(size, np.bool_), np.full(size, IDLE), np.zeros(size, np.bool_), np.zeros(size, np.bool_),
            np.full(size, -1), np.zeros(size), np.zeros(size),
        )  # fmt: skip
        for node in state.job:
            if node != IDLE:
                board.taken[node] = True
        variant, row = luck.variant[run], run if len(plan.tuning) > 1 else 0
        quiet, settled, held, loss = False, False, False, 0.0
        for hour in range(first, last):
            if not quiet:
                _spread_for_an_hour(event, fuel, spread, luck, run, hour, state, board.taken, harm)
            if not settled:
                all_clear = min(max(event.all_clear_h, hour), hour + 1.0)  # which splits its hour in two
                for start, end in ((float(hour), all_clear), (all_clear, hour + 1.0)):
                    if not (has_orders and start < end):
                        continue
                    holds = start < event.all_clear_h
                    if held and not holds:  # more roads are open, so the districts are out of date
                        board.passable.fill(False)
                        board.district.fill(-1)
                    held = holds
                    _bar(board.barred, event.barred[variant, hour], event.inside_stand_off, holds)
                    jobs = list_jobs(response, state, board)
                    roads = stand_off.roads if holds else response.roads
                    if by_urgency and len(jobs):
                        weigh_jobs(
                            fuel, spread, response, roads, state, board, jobs, hour,
                            plan.tuning[row], plan.favour[row], plan.stakes, weights, ties,
                        )  # fmt: skip
                    shift = Shift(
                        run, start, end, roads, stand_off.centre, stand_off.radius_m * holds,
                        plan.ranks, ties if by_urgency else luck.ties[run], plan.posts[hour], luck.pace[run],
                        1 + plan.tuning[row, MOVE] if by_urgency else np.inf, record.log, record.logged,
                    )  # fmt: skip
                    work(response, rules, state, board, shift, jobs)
                loss = function(state, event.closed[variant, hour], spread.needs, weights)
                # Once the event is over, an hour in which nothing happens is followed only by others like it.
                quiet = quiet or (hour >= event.over_h and not _any_above(0, state.fire, state.flux, state.fresh))
                settled = quiet and not (has_orders and (orders_change or state.clock.max() > hour))
            record.s[run, hour + 1] = max(0.0, 1 - loss)
            if len(record.facilities):
                _add_up(record.facilities, hour + 1, state.fi, state.damage, state.fire)
            for crew in range(crews if len(record.jobs) else 0):
                record.jobs[run, hour, crew] = state.job[crew]


@njit()
def _spread_for_an_hour(
    event: Event, fuel: Fuel, spread: Spread, luck: Luck, run: int, hour: int, state: State, taken: Flags, harm: Floats
) -> None:
    damage, fire, flux, dose, burnt, fresh = state.damage, state.fire, state.flux, state.dose, state.burnt, state.fresh
    for node in range(len(damage)):
        harm[node] = event.spilled[node] * (hour == 0)
        flux[node] = event.flux[hour, node]
    _send(spread.spills, spread.weather[hour], fresh, harm)
    _send(spread.heat, spread.weather[hour], fire, flux)
    since_onset = hour - luck.onset[run]
    striking = 0 <= since_onset < event.impact.shape[1]
    ignitions = IGNITIONS_PER_H * spread.dryness[hour] * luck.fierceness[run]
    growth = spread.growth[hour] * luck.fierceness[run]

    for node in range(len(damage)):
        if not (striking or hour == 0 or flux[node] > 0 or fire[node] > 0 or harm[node] > 0):
            fresh[node] = 0
            continue
        impact = 0.0
        if striking:  # luck counts for less the nearer the load comes to destroying it outright
            frailty = 1 + (luck.frailty[run, node] - 1) * event.withstood[luck.variant[run], node]
            impact = event.impact[luck.variant[run], since_onset, node] * frailty
        heat = flux[node]
        harm[node] += impact
        if heat > PILOTED_IGNITION_KW_M2:
            excess = (heat - PILOTED_IGNITION_KW_M2) / (PLANT_DAMAGE_KW_M2 - PILOTED_IGNITION_KW_M2)
            harm[node] += fuel.heat_damage_per_h[node] * excess
        if fire[node] > 0:
            fought = False
            for crew in range(len(state.job) if taken[node] else 0):
                fought |= state.job[crew] == node and state.clock[crew] <= hour
            if not fought:
                fire[node] = min(1.0, fire[node] + fuel.growth_per_h[node] * growth)
        elif fuel.burns[node] and burnt[node] == 0:  # what has burnt out, or been put out and soaked, stays out
            dose[node] += event.ignites * impact
            if heat > TOO_HOT_KW_M2:
                dose[node] += ignitions * fuel.catches[node] * (heat / PILOTED_IGNITION_KW_M2) ** 2
            alight = event.alight[node] and hour == 0
            if alight or dose[node] > luck.ignition_dose[run, node] or heat > luck.failure_flux[run, node]:
                fire[node] = min(1.0, FIRST_FLAMES + fuel.growth_per_h[node] * growth / 2)  # from mid-hour
        if fire[node] > 0:
            consumed = fire[node] * fuel.burn_per_h[node]
            harm[node] += consumed
            burnt[node] += consumed
            if burnt[node] >= 1:
                fire[node] = 0
        fresh[node] = min(harm[node], 1 - damage[node])
        damage[node] += fresh[node]


@njit()
def _bar(barred: Flags, unsafe: Flags, inside_stand_off: Flags, holds: bool) -> None:
    for node in range(len(barred)):
        barred[node] = unsafe[node] | (inside_stand_off[node] & holds)


@njit()
def _add_up(sums: Floats, hour: int, fi: Floats, damage: Floats, fire: Floats) -> None:
    for node in range(len(fi)):
        sums[0, hour, node] += fi[node]
        sums[1, hour, node] += damage[node]
        sums[2, hour, node] += fire[node] > 0


@njit()
def _any_above(limit: float, first: Floats, second: Floats, third: Floats) -> bool:
    for node in range(len(first)):  # noqa: SIM110 (numba has no generator expressions)
        if max(first[node], second[node], third[node]) > limit:
            return True
    return False


@njit()
def _send(links: Links, row: int, amounts: Floats, received: Floats) -> None:
    starts, targets, weights = links.starts, links.targets, links.weights[row]
    for source in range(len(amounts)):
        if amounts[source] > 0:
            for edge in range(starts[source], starts[source + 1]):
                received[targets[edge]] += amounts[source] * weights[edge]


@compiled_once
def function(state: State, closed: Floats, needs: Links, weights: Floats) -> float:
    """Set FI to what is intact and open, less what it lacks from its suppliers. Returns 1 - S."""
    fi, lacking, damage, fire, flux = state.fi, state.lacking, state.damage, state.fire, state.flux
    own, loss = np.empty(len(fi)), np.empty(len(fi))
    for node in range(len(fi)):
        too_hot = min(1.0, max(0.0, (flux[node] - PAIN_KW_M2) / (TOO_HOT_KW_M2 - PAIN_KW_M2)))
        own[node] = (1 - damage[node]) * (1 - closed[node]) * (1 - too_hot) * (fire[node] == 0)
        loss[node] = 1 - own[node]
    for _ in range(DEPENDENCY_DEPTH):
        lacking.fill(0)
        _send(needs, 0, loss, lacking)
        for node in range(len(fi)):
            fi[node] = own[node] * max(0.0, 1 - lacking[node])
            loss[node] = 1 - fi[node]
    total = 0.0
    for node in range(len(fi)):
        total += weights[node] * loss[node]
    return total
