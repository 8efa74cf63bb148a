"""Runs of an incident, hour by hour. Compiled by numba.

R runs, T hours, N facilities, C crews. Nothing here is random: each run's luck is drawn beforehand, so that every
strategy can be tried on the same runs.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from ml.port.layouts.plane import Floats, Indices
from ml.port.physics.fire import IGNITIONS_PER_H, PAIN_KW_M2, PILOTED_IGNITION_KW_M2, PLANT_DAMAGE_KW_M2, TOO_HOT_KW_M2
from ml.port.simulator.crews import IDLE, State, work
from ml.port.simulator.events import Event
from ml.port.simulator.incident import Fuel, Response, Spread
from ml.port.simulator.links import DEPENDENCY_DEPTH, Links

FIRST_FLAMES = 0.15  # assumed intensity of a new fire


class Luck(NamedTuple):
    variant: Indices  # (R,) of the event's strength
    onset: Indices  # (R,) the hour of the impact; T or more if there is none
    fierceness: Floats  # (R,) a factor on fire growth and ignition
    ready_h: Floats  # (R, C)
    pace: Floats  # (R, C) a factor on work rates
    frailty: Floats  # (R, N) a factor on damage from the impact
    ignition_dose: Floats  # (R, N) at which it catches
    failure_flux: Floats  # (R, N) at which a tank fails
    ties: Floats  # (R, N) from 0 to 1, to order equal ranks


class Record(NamedTuple):
    s: Floats  # (R, T + 1)
    fi: Floats  # (T + 1, N) summed over the runs, as are the next two
    damage: Floats
    burning: Floats
    jobs: Indices  # (R, T, C) where each crew is working or heading at the end of each hour, or IDLE


@njit(cache=True, nogil=True)
def run_all(
    event: Event,
    fuel: Fuel,
    spread: Spread,
    response: Response,
    ranks: Floats,
    weights: Floats,
    luck: Luck,
    record: Record,
) -> None:
    """Fill in `record` from hour 1, with crews following `ranks` (C, N) and S(t) weighted by `weights` (N,)."""
    size, crews = len(weights), len(response.bases)
    has_orders = crews > 0 and ranks.min() < np.inf
    fi, barred = np.empty(size), np.empty(size, np.bool_)
    for run in range(len(luck.variant)):
        state = State(
            np.zeros(size), np.zeros(size), np.zeros(size), np.zeros(size, np.bool_), np.zeros(size, np.bool_),
            np.full(size, -1), np.full(crews, IDLE), response.bases.copy(), luck.ready_h[run].copy(),
        )  # fmt: skip
        dose, burnt, fresh = np.zeros(size), np.zeros(size), np.zeros(size)
        variant, settled = luck.variant[run], False
        for hour in range(len(spread.weather)):
            if not settled:
                _spread_for_an_hour(event, fuel, spread, luck, run, hour, state, dose, burnt, fresh)
                all_clear = min(max(event.all_clear_h, hour), hour + 1.0)  # which splits its hour in two
                for start, end in ((float(hour), all_clear), (all_clear, hour + 1.0)):
                    if has_orders and start < end:
                        for node in range(size):
                            stand_off = event.inside_stand_off[node] and start < event.all_clear_h
                            barred[node] = stand_off or event.barred[variant, hour, node]
                        work(response, state, ranks, luck.ties[run], luck.pace[run], barred, start, end)
                _function(state, event.closed[variant, hour], spread.needs, fi)
                # Once the event is over, an hour in which nothing happens is followed only by others like it.
                busy = has_orders and _any_above(state.clock, hour)
                active = _any_above(state.fire, 0) or _any_above(state.flux, 0) or _any_above(fresh, 0)
                settled = hour >= event.over_h and not (busy or active)
            loss = 0.0
            for node in range(size):
                loss += weights[node] * (1 - fi[node])
                record.fi[hour + 1, node] += fi[node]
                record.damage[hour + 1, node] += state.damage[node]
                record.burning[hour + 1, node] += state.fire[node] > 0
            record.s[run, hour + 1] = max(0.0, 1 - loss)
            for crew in range(crews):
                record.jobs[run, hour, crew] = state.job[crew]


@njit(cache=True)
def _spread_for_an_hour(
    event: Event,
    fuel: Fuel,
    spread: Spread,
    luck: Luck,
    run: int,
    hour: int,
    state: State,
    dose: Floats,
    burnt: Floats,
    fresh: Floats,
) -> None:
    """`dose` counts towards ignition, `burnt` is the share of fuel gone, and `fresh` the last hour's new damage."""
    damage, fire, flux = state.damage, state.fire, state.flux
    harm = event.spilled.copy() if hour == 0 else np.zeros(len(damage))
    _send(spread.spills, spread.weather[hour], fresh, harm)
    for node in range(len(damage)):
        flux[node] = event.flux[hour, node]
    _send(spread.heat, spread.weather[hour], fire, flux)
    since_onset = hour - luck.onset[run]
    striking = 0 <= since_onset < event.impact.shape[1]
    ignitions = IGNITIONS_PER_H * spread.dryness[hour] * luck.fierceness[run]
    growth = spread.growth[hour] * luck.fierceness[run]

    for node in range(len(damage)):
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
            if not _is_fought(state, node, hour):
                fire[node] = min(1.0, fire[node] + fuel.growth_per_h[node] * growth)
        elif fuel.burns[node] and burnt[node] == 0:  # what has burnt out, or been put out and soaked, stays out
            dose[node] += event.ignites * impact
            if heat > TOO_HOT_KW_M2:
                dose[node] += ignitions * fuel.catches[node] * (heat / PILOTED_IGNITION_KW_M2) ** 2
            if event.alight[node] or dose[node] > luck.ignition_dose[run, node] or heat > luck.failure_flux[run, node]:
                fire[node] = min(1.0, FIRST_FLAMES + fuel.growth_per_h[node] * growth / 2)  # from mid-hour
        if fire[node] > 0:
            consumed = fire[node] * fuel.burn_per_h[node]
            harm[node] += consumed
            burnt[node] += consumed
            if burnt[node] >= 1:
                fire[node] = 0
        fresh[node] = min(harm[node], 1 - damage[node])
        damage[node] += fresh[node]


@njit(cache=True, inline="always")
def _is_fought(state: State, node: int, hour: int) -> bool:
    for crew in range(len(state.job) if state.taken[node] else 0):
        if state.job[crew] == node:
            return bool(state.clock[crew] <= hour)
    return False


@njit(cache=True)
def _any_above(values: Floats, limit: float) -> bool:
    for value in values:  # noqa: SIM110 (numba has no generator expressions)
        if value > limit:
            return True
    return False


@njit(cache=True)
def _send(links: Links, row: int, amounts: Floats, received: Floats) -> None:
    for source in range(len(amounts)):
        if amounts[source] > 0:
            for edge in range(links.starts[source], links.starts[source + 1]):
                received[links.targets[edge]] += amounts[source] * links.weights[row, edge]


@njit(cache=True)
def _function(state: State, closed: Floats, needs: Links, fi: Floats) -> None:
    """What is intact and open, less what it lacks from its suppliers."""
    own, loss, lacking = np.empty(len(fi)), np.empty(len(fi)), np.empty(len(fi))
    for node in range(len(fi)):
        too_hot = min(1.0, max(0.0, (state.flux[node] - PAIN_KW_M2) / (TOO_HOT_KW_M2 - PAIN_KW_M2)))
        own[node] = (1 - state.damage[node]) * (1 - closed[node]) * (1 - too_hot) * (state.fire[node] == 0)
        loss[node] = 1 - own[node]
    for _ in range(DEPENDENCY_DEPTH):
        lacking.fill(0)
        _send(needs, 0, loss, lacking)
        for node in range(len(fi)):
            fi[node] = own[node] * max(0.0, 1 - lacking[node])
            loss[node] = 1 - fi[node]
