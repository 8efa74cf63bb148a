"""A plan as a timetable: what each crew does in the run that is most like the others."""

from math import ceil

import numpy as np

from ml.port.layouts.layout import CREW_TYPES
from ml.port.metrics import resilience_area
from ml.port.results import Assignment
from ml.port.simulator.batches import plan_of
from ml.port.simulator.restart import Beginning
from ml.port.simulator.rules import crews_of
from ml.port.simulator.state import SUPPRESS, TRAVEL, Plan

MIDDLE = (3 / 8, 5 / 8)


def schedule_of(beginning: Beginning, plan: Plan, runs: int) -> list[Assignment]:
    """By crew, then by hour."""
    incident = beginning.incident
    graph, names = incident.graph, crews_of(incident.graph)
    batch = beginning.batch(runs, np.random.default_rng(beginning.seed))
    log = batch.play(incident, plan_of(incident, plan), logged=True)
    run, crew, node, doing = log[:, :4].T.astype(np.int64)
    done = np.zeros((runs, TRAVEL + 1, len(graph)))
    done[run, doing, node] = 1
    done = done[:, :TRAVEL]
    chances = done.mean(axis=0)
    # By its jobs alone, the mildest run would pass for typical, so it must be in the middle quarter by loss too. A run
    # with nothing to do tells the commander nothing, however common it is.
    areas = resilience_area(batch.s)
    low, high = np.quantile(areas, MIDDLE, method="nearest")
    is_unusual = (areas < low) | (areas > high)
    typical = np.lexsort([np.square(done - chances).sum(axis=(1, 2)), is_unusual, ~done.any(axis=(1, 2))])[0]

    bars: list[Assignment] = []
    rows = np.flatnonzero(run == typical)
    departed: dict[int, float] = {}
    for row in rows[np.argsort(crew[rows], kind="stable")]:
        since, until = (ceil(round(hour * 100, 6)) / 100 for hour in log[row, 4:])  # upwards: never before an all-clear
        if doing[row] == TRAVEL:
            departed[crew[row]] = since
            continue
        bar = Assignment(
            crew=names[crew[row]],
            crew_type=CREW_TYPES[graph.crew_types[crew[row]]],
            facility=graph.ids[node[row]],
            action="suppress" if doing[row] == SUPPRESS else "repair",
            depart_h=departed.pop(crew[row], since),
            start_h=since,
            end_h=until,
            pinned=incident.rules.pins[int(log[row, 4]), crew[row]] == node[row],
            chance=round(chances[doing[row], node[row]], 2),
        )
        if bars and _continues(bars[-1], bar):
            bars[-1].end_h, bars[-1].pinned = until, bars[-1].pinned or bar.pinned
        else:
            bars.append(bar)
    return [bar for bar in bars if bar.end_h > bar.start_h]


def _continues(bar: Assignment, later: Assignment) -> bool:
    return (bar.crew, bar.facility, bar.action, bar.end_h) == (later.crew, later.facility, later.action, later.start_h)
