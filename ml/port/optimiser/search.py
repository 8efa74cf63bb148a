"""The search for the plan with the least expected resilience area. N facilities.

Which facilities burn differs from run to run, so no fixed timetable suits most of them. A plan instead says how urgent
each job is in the state of the hour, which settles the crew, facility, hour and action in every run. The search is an
evolution strategy (Salimans and others 2017): plans are tried in opposite pairs that meet the same luck.

Its budget is counted in runs and not in seconds, so that a seed fixes the result.
"""

from typing import NamedTuple

import numpy as np

from ml.port.layouts.plane import Floats
from ml.port.metrics import resilience_area
from ml.port.optimiser.stakes import stakes_of
from ml.port.results import STRATEGIES
from ml.port.scenario import RANGES
from ml.port.simulator.batches import Batch, plan_of
from ml.port.simulator.incident import Incident
from ml.port.simulator.restart import Beginning
from ml.port.simulator.runs import affordable, in_parallel, outcomes_from
from ml.port.simulator.state import Plan
from ml.port.simulator.urgency import USUAL_TUNING
from ml.port.strategies import ranks

UNUSED_SEEDS = int(RANGES["seed"][1]) + 1  # no scenario has a seed from here up, so no forecast is scored on one

GENERATIONS, FEWEST_GENERATIONS = 20, 4  # with fewer, the search would add only noise
PAIRS, HALVES = 32, 2  # of plans in each half of a generation; the halves run side by side
SPREAD = 0.5  # of the logarithm of each weight
STEP = 0.5
TRIAL_RUNS = 256


class Found(NamedTuple):
    plan: Plan
    evaluations: int  # plans tried
    beginning: Beginning  # of the runs that it was found on


def usual_plan(incident: Incident) -> Plan:
    """Where the search starts."""
    size = len(incident.graph)
    return plan_of(incident, np.zeros(size))._replace(
        tuning=np.array([USUAL_TUNING]), favour=np.ones((1, 2, size)), stakes=stakes_of(incident)
    )


def optimise(incident: Incident) -> Found:
    """The plan that the search ends with, unless the usual one or one of the paper's does better on a last trial."""
    beginning = Beginning(incident, incident.scenario.seed + UNUSED_SEEDS)
    random = np.random.default_rng([beginning.seed, GENERATIONS])
    generations = affordable(incident, GENERATIONS, fewest=0)
    generations *= generations >= FEWEST_GENERATIONS
    plans = [usual_plan(incident)]
    if generations:
        plans.insert(0, _evolved(beginning, plans[0], generations, random))
    plans += [plan_of(incident, ranks(incident, strategy)) for strategy in STRATEGIES if strategy != "none"]
    trials = outcomes_from(beginning, plans, runs=affordable(incident, TRIAL_RUNS), detailed=0)
    best = int(np.argmin([resilience_area(trial.s).mean().round(9) for trial in trials]))
    return Found(plans[best], generations * HALVES * 2 * PAIRS + len(plans), beginning)


def _evolved(beginning: Beginning, plan: Plan, generations: int, random: np.random.Generator) -> Plan:
    incident, tuned = beginning.incident, plan.tuning.size
    logs = np.log(np.append(plan.tuning, plan.favour))

    def with_logs(rows: Floats) -> Plan:
        return plan._replace(tuning=np.exp(rows[:, :tuned]), favour=np.exp(rows[:, tuned:]).reshape(len(rows), 2, -1))

    def gains(half: tuple[Batch, Floats]) -> Floats:
        """(PAIRS,) how much lower RA is with each nudge than with its opposite."""
        pairs, nudges = half[0].copy(np.tile(np.arange(PAIRS), 2)), half[1]
        pairs.play(incident, with_logs(logs + SPREAD * np.concatenate([nudges, -nudges])))
        areas = resilience_area(pairs.s)
        return np.asarray(areas[PAIRS:] - areas[:PAIRS]).round(9)

    for _ in range(generations):
        nudges = random.standard_normal((HALVES, PAIRS, len(logs)))
        found = np.concatenate(in_parallel(gains, [(beginning.batch(PAIRS, random), half) for half in nudges]))
        scores = (found / (found.std() or 1)).clip(-3, 3)  # one runaway fire must not decide a generation
        logs += STEP * (scores[:, None] * np.concatenate(nudges)).mean(axis=0)
    return with_logs(logs[None])
