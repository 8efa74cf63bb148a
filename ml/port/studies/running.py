"""Runs a study in the simulator and sums it up. I incidents, T hours. Importing this loads numba."""

from collections import ChainMap, defaultdict
from collections.abc import Callable, Mapping
from itertools import combinations
from typing import NamedTuple

import numpy as np

from ml.port.goods import Goods
from ml.port.layouts.graph import build_graph
from ml.port.layouts.layout import Layout
from ml.port.layouts.plane import Floats
from ml.port.metrics import degradation, resilience, resilience_area
from ml.port.results import STRATEGIES, Strategy
from ml.port.scenario import MAX_HOURS
from ml.port.simulator.incident import build_incident
from ml.port.simulator.links import Terrain, terrain_of
from ml.port.simulator.runs import in_parallel, simulate
from ml.port.strategies import ranks
from ml.port.studies import paper, risk
from ml.port.studies.bootstrap import Bootstrap, clear_change, estimate, ranking
from ml.port.studies.design import WEIGHTINGS, WITH_CREWS, Condition, Design, Weighting
from ml.port.studies.results import Cell, Expected, Metric, Play, StudyResult
from ml.port.studies.sampling import Draw, draw_incidents

CHANGE_THE_CHANCE = ("misdeclaration", "governance")


class Trial(NamedTuple):
    condition: Condition
    weighting: Weighting = "betweenness"


def run_study(
    layout: Layout,
    design: Design,
    *,
    goods: Mapping[str, Goods] | None = None,
    on_progress: Callable[[int], None] = lambda done: None,
) -> StudyResult:
    """`on_progress` is told how many incidents are done."""
    terrain = terrain_of(build_graph(layout))
    draws, horizons = draw_incidents(terrain.graph, design), _horizons(design)
    curves = defaultdict(list)
    for done, draw in enumerate(draws):
        on_progress(done)
        for trial, curve in _play(terrain, design, draw, horizons, goods).items():
            curves[trial].append(curve)
    return summarise(design, {trial: np.array(rows) for trial, rows in curves.items()}, [d.facility for d in draws])


def _reported(design: Design) -> list[Condition]:
    return [design.baseline, *(cell for experiment in design.experiments for cell in design.conditions(experiment))]


def _horizons(design: Design) -> dict[Trial, int]:
    """Every trial once. Recovery is followed past the hours whose loss is counted, but only where RT is reported."""
    horizons = {Trial(cell._replace(strategy=s)): design.hours for cell in design.situations() for s in WITH_CREWS}
    if "strategies" in design.experiments:
        horizons |= {Trial(cell, "capacity"): design.hours for cell in design.conditions("strategies")}
    return horizons | {Trial(cell): MAX_HOURS for cell in _reported(design)}


def _play(
    terrain: Terrain, design: Design, draw: Draw, horizons: dict[Trial, int], goods: Mapping[str, Goods] | None
) -> dict[Trial, Floats]:
    """One incident's mean S(t) in every trial. Trials that differ only in strategy share their set-up."""
    groups = defaultdict(list)
    for trial, hours in horizons.items():
        groups[trial.condition._replace(strategy="none"), trial.weighting, hours].append(trial)

    def play(key: tuple[Condition, Weighting, int]) -> dict[Trial, Floats]:
        incident = build_incident(terrain, draw.scenario(design, *key), goods)
        orders = [ranks(incident, trial.condition.strategy) for trial in groups[key]]
        outcomes = simulate(incident, orders, runs=design.runs, detailed=0)
        return {trial: outcome.s.mean(axis=0) for trial, outcome in zip(groups[key], outcomes, strict=True)}

    return dict(ChainMap(*in_parallel(play, groups)))


def summarise(design: Design, curves: Mapping[Trial, Floats], origins: list[str]) -> StudyResult:
    """From each trial's curves (I, T + 1)."""
    bootstrap, per_year = Bootstrap(design.incidents, design.seed), risk.incidents_per_year(design)
    counted = {trial: s[:, : design.hours + 1] for trial, s in curves.items()}
    ra = {trial: bootstrap.means(resilience_area(s)) for trial, s in counted.items()}
    recovery = {cell: _recovery_times(curves[Trial(cell)]) for cell in _reported(design)}
    statistics: dict[Condition, dict[Metric, Floats]] = {
        cell: {
            "prl": bootstrap.means(degradation(counted[Trial(cell)]).max(axis=1)),
            "rt": bootstrap.medians(times),
            "ra": ra[Trial(cell)],
        }
        for cell, times in recovery.items()
    }

    def expected(cell: Condition) -> Expected:
        chance, usual = risk.relative_chance(cell, design.baseline), ra[Trial(design.baseline)]
        loss = chance * ra[Trial(cell)]
        return Expected(
            relative_chance=round(chance, 4),
            relative_risk=estimate(loss / usual) if usual.min() > 0 else None,
            per_year_h=None if per_year is None else estimate(per_year * loss),
        )

    def by_strategy(cell: Condition, among: tuple[Strategy, ...], weighting: Weighting) -> dict[Strategy, Floats]:
        return {strategy: ra[Trial(cell._replace(strategy=strategy), weighting)] for strategy in among}

    weighted = {w: by_strategy(design.baseline, STRATEGIES, w) for w in WEIGHTINGS if design.situations()}
    return StudyResult(
        experiments={
            experiment: [
                Cell(
                    condition=cell._asdict(),
                    **{metric: estimate(values) for metric, values in statistics[cell].items()},
                    recovered=round(np.isfinite(recovery[cell]).mean(), 4),
                    band=bootstrap.band(counted[Trial(cell)]),
                    expected=expected(cell) if experiment in CHANGE_THE_CHANCE else None,
                )
                for cell in design.conditions(experiment)
            ]
            for experiment in design.experiments
        },
        rankings={weighting: ranking(scores) for weighting, scores in weighted.items()},
        ranking_holds=_same_order(*weighted.values()) if weighted else None,
        playbook=[
            Play(
                **dict(ranking(by_strategy(cell, WITH_CREWS, "betweenness"))),
                misdeclaration=cell.misdeclaration,
                wind_speed_ms=cell.wind_speed_ms,
                temperature_c=cell.temperature_c,
            )
            for cell in design.situations()
        ],
        directions=list(paper.directions(design, statistics)),
        incidents_per_year=per_year,
        origins=origins,
    )


def _recovery_times(curves: Floats) -> Floats:
    """(I,), infinite where the port has not recovered: leaving those out would flatter the worst conditions."""
    return np.array([np.inf if (rt := resilience(s).rt) is None else rt for s in curves])


def _same_order(one: dict[Strategy, Floats], other: dict[Strategy, Floats]) -> bool:
    return all(clear_change(one[a], one[b]) * clear_change(other[a], other[b]) >= 0 for a, b in combinations(one, 2))
