"""Many runs of an incident, and their means. R runs, T hours, N facilities, C crews."""

import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from ml.port.layouts.plane import Floats, Indices
from ml.port.simulator.batches import plan_of
from ml.port.simulator.incident import Incident
from ml.port.simulator.restart import Beginning
from ml.port.simulator.rules import IDLE
from ml.port.simulator.state import Plan

Item = TypeVar("Item")
Result = TypeVar("Result")

BATCH = 64  # runs drawn at a time, which bounds memory
STABLE_TO = 0.002  # standard error of S at the worst hour; 0.005 is then rarely exceeded
FEWEST_BATCHES, MOST_BATCHES = 8, 256
FULL_BUDGET_SIZE = 24 * 300  # hours times facilities; larger incidents get fewer runs
CREW_SIZE = 4  # a crew costs about as much as this many facilities
FEWEST_RUNS = 32


@dataclass(frozen=True)
class Outcome:
    """All but `s` have no rows unless the outcome is a detailed one."""

    s: Floats  # (R, T + 1) every run's S(t)
    fi: Floats  # (T + 1, N) means over the runs, as are the next two
    damage: Floats
    burning: Floats
    jobs: Indices  # (the last BATCH runs, T, C) where each crew is at the end of each hour, or -1


def simulate(
    incident: Incident,
    orders: Sequence[Floats | Plan],
    *,
    runs: int | None = None,
    seed: int | None = None,
    detailed: int | None = None,
) -> list[Outcome]:
    """One outcome for each order: ranks (N,) for all crews, (C, N) for each, or a plan. All meet the same luck.

    Without `runs`, there are as many as make the mean of S stable. Without `seed`, the scenario's is used.
    Only the first `detailed` outcomes have more than S(t), which is quicker; without it, all have.
    """
    beginning = Beginning(incident, incident.scenario.seed if seed is None else seed)
    return outcomes_from(beginning, orders, runs=runs, detailed=detailed)


def outcomes_from(
    beginning: Beginning, orders: Sequence[Floats | Plan], *, runs: int | None = None, detailed: int | None = None
) -> list[Outcome]:
    def outcome(number: int) -> Outcome:
        plan = plan_of(beginning.incident, orders[number])
        return _outcome(beginning, plan, runs, detailed is None or number < detailed)

    return in_parallel(outcome, range(len(orders)))


def affordable(incident: Incident, full: int, fewest: int = FEWEST_RUNS) -> int:
    """How many of `full` runs fit the budget at this incident's size. No clock decides it, so results repeat."""
    size = incident.scenario.hours * (len(incident.graph) + CREW_SIZE * len(incident.graph.crew_types))
    return max(fewest, min(full, full * FULL_BUDGET_SIZE // size))


def in_parallel(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    with ThreadPoolExecutor(os.cpu_count()) as threads:  # the compiled code releases the interpreter's lock
        return list(threads.map(function, items))


def _outcome(beginning: Beginning, plan: Plan, runs: int | None, detailed: bool) -> Outcome:
    incident, random = beginning.incident, np.random.default_rng(beginning.seed)
    hours, crews = incident.scenario.hours, len(plan.ranks)
    sizes = [BATCH] * MOST_BATCHES if runs is None else [min(BATCH, runs - done) for done in range(0, runs, BATCH)]
    sums = np.zeros((3, (hours + 1) * detailed, len(incident.graph)))
    curves, means = [], []
    for size in sizes:
        batch = beginning.batch(size, random)
        jobs = np.full((size * detailed, hours, crews), IDLE)
        batch.play(incident, plan, facilities=sums if detailed else None, jobs=jobs)
        curves.append(batch.s)
        means.append(batch.s.mean(axis=0))
        if runs is None and len(means) >= FEWEST_BATCHES and _standard_error(means) < STABLE_TO:
            break
    s = np.concatenate(curves)
    sums /= len(s)
    if detailed:
        sums[:, : beginning.hour + 1] = beginning.facilities
    return Outcome(s, sums[0], sums[1], sums[2], jobs)


def _standard_error(means: list[Floats]) -> float:
    """From the means of whole batches, since the runs within one are stratified and not independent."""
    return float(np.std(means, axis=0, ddof=1).max() / np.sqrt(len(means)))
