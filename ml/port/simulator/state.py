"""What the compiled loop takes and fills in. R runs, T hours, N facilities, C crews."""

from typing import NamedTuple

import numpy as np

from ml.port.layouts.plane import Flags, Floats, Indices
from ml.port.simulator.rules import IDLE

SUPPRESS, REPAIR, TRAVEL = range(3)  # what a crew is doing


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


class State(NamedTuple):
    """One run at one moment: (N,) for each facility, then (C,) for each crew. For many runs, R comes first."""

    damage: Floats
    fire: Floats  # intensity, 0 to 1
    flux: Floats  # kW/m2
    dose: Floats  # towards ignition
    burnt: Floats  # the share of its fuel that is gone
    fresh: Floats  # the last hour's new damage
    lacking: Floats  # the share of its function lost with its suppliers'
    fi: Floats
    job: Indices  # the facility that the crew is at or heading for, or IDLE
    place: Indices
    clock: Floats  # the hour from which the crew is there and ready


def untouched(luck: Luck, bases: Indices) -> State:
    """Every run at hour 0."""
    nodes, crews = luck.frailty.shape, luck.pace.shape
    damage, fire, flux, dose, burnt, fresh, lacking = np.zeros((7, *nodes))
    job, place = np.full(crews, IDLE), np.tile(bases, (crews[0], 1))
    return State(damage, fire, flux, dose, burnt, fresh, lacking, np.ones(nodes), job, place, luck.ready_h.copy())


class Board(NamedTuple):
    """The dispatcher's working notes during one run, (N,) each."""

    barred: Flags  # no crew may be there
    needed: Indices  # the type of crew that it needs now, or IDLE
    taken: Flags  # a crew is on it or on its way
    passable: Flags
    district: Indices  # equal for facilities joined by open roads; -1 if impassable
    worth: Floats  # of doing its job, in hours of the port's function
    urgency: Floats  # its worth for each hour of a crew's time, setting up included


class Plan(NamedTuple):
    """How crews choose. A free crew takes the best-ranked job that it can reach, unless it has a post.

    A plan with `tuning` settles equal ranks by urgency, and moves a crew when a far more urgent job is waiting.
    Without it they are settled by lot, and a crew stays until its job is done. P is 1, or R for a plan in each run.
    """

    ranks: Floats  # (C, N)
    posts: Indices  # (T, C) where a crew must work in each hour if there is work there, or IDLE
    tuning: Floats  # (P, the weights in ml.port.simulator.urgency), or no rows
    favour: Floats  # (P, 2, N) a factor on the urgency of suppressing and of repairing each facility
    stakes: Floats  # (2, N) the share of S(t) that each carries, with its dependants; and what a fire there threatens


class Record(NamedTuple):
    """An array with no rows is not filled in."""

    s: Floats  # (R, T + 1)
    facilities: Floats  # (3, T + 1, N) FI, damage and burning, summed over the runs
    jobs: Indices  # (R, T, C) where each crew is working or heading at the end of each hour, or IDLE
    log: Floats  # (rows, 6) run, crew, facility, what it is doing, from, until
    logged: Indices  # (1,) the rows used
