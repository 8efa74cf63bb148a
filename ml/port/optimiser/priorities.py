"""Orders that hold on paper: for each type of crew, a fixed list of jobs. N facilities, C crews.

A timetable suits only the run that it was drawn from: keeping to it in another is worse than the paper's strategies.
A free crew can instead take the first job on its list that needs doing, with nobody there to reassign it.
"""

from typing import NamedTuple

import numpy as np

from ml.port.forecast import crew_order
from ml.port.layouts.plane import Floats
from ml.port.metrics import resilience_area
from ml.port.results import Job
from ml.port.simulator.batches import plan_of
from ml.port.simulator.incident import Incident
from ml.port.simulator.restart import Beginning
from ml.port.simulator.runs import outcomes_from
from ml.port.simulator.state import REPAIR, SUPPRESS, TRAVEL
from ml.port.strategies import ranks

# A fire far from the origin is on the front, with fresh fuel beyond it. Each power of the distance gives a list to try.
FRONT_M, FRONT_POWERS = 100.0, (0, 1, 3)


class Priorities(NamedTuple):
    jobs: list[Job]  # those that arose in any trial run
    ranks: Floats  # (C, N) exactly as printed: whatever is not listed comes last


def best_priorities(beginning: Beginning, stakes: Floats, runs: int) -> Priorities:
    """The best of a few lists on the runs of `beginning`. The paper's are among them, so it is no worse than those."""
    incident, response = beginning.incident, beginning.incident.response
    orders = _candidates(incident, stakes)
    trials = outcomes_from(beginning, orders, runs=runs, detailed=0)
    plan = plan_of(incident, orders[int(np.argmin([resilience_area(trial.s).mean().round(9) for trial in trials]))])

    log = beginning.batch(runs, np.random.default_rng(beginning.seed)).play(incident, plan, logged=True)
    arose = np.zeros((TRAVEL + 1, len(incident.graph)), dtype=bool)
    arose[log[:, 3].astype(np.int64), log[:, 2].astype(np.int64)] = True
    fights, repairs = (response.crew_types[:, None] == crews for crews in (response.fought_by, response.repairer))
    listed = (fights & arose[SUPPRESS]) | (repairs & arose[REPAIR])
    jobs = crew_order(incident, plan.ranks, arose[SUPPRESS], arose[REPAIR])
    return Priorities(jobs, np.where(listed, plan.ranks, len(incident.graph)))


def _candidates(incident: Incident, stakes: Floats) -> list[Floats]:
    """Ours put first what saves the most for each hour of a crew's time."""
    response, (carried, threatened) = incident.response, stakes
    fights = response.crew_types[:, None] == response.fought_by
    repairs = _ranked(carried * response.repair_per_h)
    fires = (carried + threatened) * response.suppress_per_h
    front = 1 + np.nan_to_num(incident.origin_gaps, posinf=0) / FRONT_M
    ours = [np.where(fights, _ranked(fires * front**power), repairs) for power in FRONT_POWERS]
    return [*ours, ranks(incident, "centrality"), ranks(incident, "path_blocking")]


def _ranked(scores: Floats) -> Floats:
    return np.argsort(np.argsort(-scores, kind="stable")).astype(float)
