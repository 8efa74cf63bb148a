"""The slower half of a forecast: the optimised schedule, how loss travels, and what is worth protecting.

It always comes from the simulator, so importing this module loads numba.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from ml.port.forecast import band_of, curve_of
from ml.port.goods import Goods
from ml.port.layouts.graph import build_graph
from ml.port.layouts.layout import Layout
from ml.port.layouts.plane import Floats
from ml.port.layouts.synthetic import MIN_NODES, synthetic_terminal
from ml.port.metrics import resilience_area
from ml.port.optimiser.priorities import best_priorities
from ml.port.optimiser.schedule import schedule_of
from ml.port.optimiser.search import Found, optimise
from ml.port.optimiser.stakes import stakes_of
from ml.port.propagation import likeliest_paths
from ml.port.protection import best_protections
from ml.port.results import OPTIMISED, STRATEGIES, Assignment, Engine, Forecast, Optimisation, StrategyCurve
from ml.port.scenario import Scenario, Storm
from ml.port.simulator.incident import Incident, build_incident
from ml.port.simulator.links import terrain_of
from ml.port.simulator.rules import crews_of
from ml.port.simulator.runs import affordable, simulate
from ml.port.snapshots import Snapshot
from ml.port.strategies import ranks
from portal.notices import Notice

SCORING_RUNS, SCHEDULE_RUNS, LIST_RUNS, PATH_RUNS, PROTECTION_RUNS = 512, 64, 128, 128, 96
LISTS = "lists"  # the runs in which crews keep to the printed priorities
NEXT_TO_NOTHING_H = 0.01


def with_advice(
    first: Forecast,
    layout: Layout,
    scenario: Scenario,
    *,
    goods: Mapping[str, Goods] | None = None,
    snapshots: Sequence[Snapshot] = (),
) -> Forecast:
    """A copy of `first`, which ml.port.forecast made from the same inputs, with the rest filled in."""
    incident = build_incident(terrain_of(build_graph(layout)), scenario, goods, snapshots)
    found, stakes = optimise(incident), stakes_of(incident)
    priorities = best_priorities(found.beginning, stakes, affordable(incident, LIST_RUNS))
    orders = [*(ranks(incident, strategy) for strategy in STRATEGIES), priorities.ranks]
    # The scenario's own seed, which the search never uses. Curves that took many runs to steady need more here too.
    wanted = min(max(first.runs or 0, SCORING_RUNS), 3 * SCORING_RUNS)
    outcomes = simulate(incident, [*orders, found.plan], runs=affordable(incident, wanted), detailed=0)
    runs = {name: outcome.s for name, outcome in zip((*STRATEGIES, LISTS, OPTIMISED), outcomes, strict=True)}
    optimisation = _compared(incident, found, runs)

    shown = min((first.strategies[name] for name in STRATEGIES if name != "none"), key=lambda curve: curve.ra)
    curve = _beside(shown, band_of(runs[optimisation.baseline]), band_of(runs[OPTIMISED]), first.engine)
    curve.order = priorities.jobs
    curve.schedule = schedule_of(found.beginning, found.plan, affordable(incident, SCHEDULE_RUNS))
    strategies = {**first.strategies, OPTIMISED: curve}
    return first.model_copy(
        update={
            "strategies": strategies,
            "best_strategy": min(strategies, key=lambda name: strategies[name].ra),
            "optimisation": optimisation,
            "paths": likeliest_paths(found.beginning, stakes[0], affordable(incident, PATH_RUNS)),
            "protections": best_protections(found.beginning, stakes, affordable(incident, PROTECTION_RUNS)),
            "notices": [*first.notices, *_unmet_pins(incident, curve.schedule, found.beginning.hour)],
        }
    )


def _compared(incident: Incident, found: Found, runs: Mapping[str, Floats]) -> Optimisation:
    areas = {name: resilience_area(s) for name, s in runs.items()}
    baseline = min((name for name in STRATEGIES if name != "none"), key=lambda name: areas[name].mean())
    gains, saving = areas[baseline] - areas[OPTIMISED], (areas["none"] - areas[baseline]).mean()
    list_gains = areas[baseline] - areas.pop(LISTS)
    return Optimisation(
        ra={name: round(area.mean(), 4) for name, area in areas.items()},
        baseline=baseline,
        gain_h=round(gains.mean(), 4),
        gain_error_h=_standard_error(gains),
        extra_saving=round(gains.mean() / saving, 4) if saving > NEXT_TO_NOTHING_H else None,
        list_gain_h=round(list_gains.mean(), 4),
        list_gain_error_h=_standard_error(list_gains),
        runs=len(gains),
        evaluations=found.evaluations,
        crews=crews_of(incident.graph),
    )


def _standard_error(gains: Floats) -> float:
    return round(float(gains.std(ddof=1) / np.sqrt(len(gains))), 4)


def _beside(shown: StrategyCurve, baseline: Floats, optimised: Floats, engine: Engine) -> StrategyCurve:
    """The best curve on show, plus the schedule's gain over the best strategy in the simulator.

    The simulator's own curve would differ from the STGNN's by the network's error, and pass for a gain or loss.
    Where the network shows less loss than the simulator, the gain shrinks with it, or the port would seem whole again.
    """
    band = np.array([shown.s, shown.low, shown.high])
    share = np.minimum(1, (1 - band) / np.maximum(1 - baseline, 1e-9)) if engine == "stgnn" else 1
    s, low, high = (band + share * (optimised - baseline)).clip(0, 1)
    return curve_of(np.stack([s, np.minimum(low, s), np.maximum(high, s)]))


def _unmet_pins(incident: Incident, schedule: list[Assignment], from_h: int) -> list[Notice]:
    met = {(bar.crew, bar.facility) for bar in schedule if bar.pinned}
    return [
        Notice.of(
            "%(crew)s is pinned to “%(id)s”, but in a typical run it has no work there or cannot get there.",
            crew=pin.crew, id=pin.facility,
        )
        for pin in incident.scenario.pins
        if (pin.crew, pin.facility) not in met and pin.end_h > from_h
    ]  # fmt: skip


def warm_up() -> None:
    """Compile the simulator, or load it from numba's cache, so that the first forecast does not wait for that."""
    terrain = terrain_of(build_graph(synthetic_terminal(MIN_NODES, seed=0)))
    incident = build_incident(terrain, Scenario(storm=Storm(), hours=1))
    simulate(incident, [ranks(incident, "none")], runs=1)
