"""One forecast: a terminal and a scenario in, the four strategies' curves out.

ml.port.advice adds the optimised schedule, which takes longer. Only the engine that answers is imported, since
torch and numba each take seconds to load.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ml.port.goods import Goods
from ml.port.layouts.graph import build_graph
from ml.port.layouts.layout import CREW_TYPES, KINDS, Layout
from ml.port.layouts.plane import Flags, Floats
from ml.port.metrics import resilience
from ml.port.results import STRATEGIES, Engine, FacilityCurve, Forecast, Job, StrategyCurve
from ml.port.safety import safety_of
from ml.port.scenario import Scenario
from ml.port.simulator.incident import Incident, build_incident
from ml.port.simulator.links import terrain_of
from ml.port.simulator.rules import first_allowed_h
from ml.port.snapshots import Snapshot
from ml.port.stgnn.scope import out_of_scope
from ml.port.strategies import ranks
from portal.notices import Notice

if TYPE_CHECKING:
    from ml.port.stgnn.batch import Batch
    from ml.port.stgnn.model import Rollout

    Network = Callable[[Batch], Rollout]  # an Stgnn, or what loads one when it is needed

DECIMALS = 4
STAND_IN_RUNS = 512  # at most, when the simulator answers for the STGNN: its noise is then below that network's error
LIKELY = 0.05  # the mean damage, or chance of fire, without intervention that puts a facility on a crew order


class Curves(NamedTuple):
    """From hour 0. The last three are without intervention."""

    s: Floats  # (3, strategies, T + 1) the mean, and the band's low and high edges
    fi: Floats  # (T + 1, N)
    damage: Floats
    burning: Floats
    runs: int | None = None


def forecast(
    layout: Layout,
    scenario: Scenario,
    *,
    engine: Engine = "stgnn",
    model: "Network | None" = None,
    goods: Mapping[str, Goods] | None = None,
    snapshots: Sequence[Snapshot] = (),
) -> Forecast:
    """Without `model`, the shipped one answers. `goods` are any that an admin has imported, by UN number.

    With `snapshots` of a live incident, every strategy goes on from the last of them.
    """
    graph = build_graph(layout)
    incident = build_incident(terrain_of(graph), scenario, goods, snapshots)
    orders = [ranks(incident, strategy) for strategy in STRATEGIES]
    notices = out_of_scope(incident) if engine == "stgnn" else []
    engine = "simulator" if notices else engine
    curves = _by_stgnn(incident, orders, model) if engine == "stgnn" else _by_simulator(incident, orders, bool(notices))

    burns, breaks = (series[incident.restart_h :].max(axis=0) >= LIKELY for series in (curves.burning, curves.damage))
    strategies = {}
    for strategy, order, band in zip(STRATEGIES, orders, curves.s.swapaxes(0, 1), strict=True):
        strategies[str(strategy)] = curve = curve_of(band)
        curve.order = [] if strategy in ("none", "random") else crew_order(incident, order, burns, breaks)
    facilities = zip(graph.ids, graph.kinds, graph.lonlat.round(7), curves.fi.round(DECIMALS).T.tolist(), strict=True)
    return Forecast(
        engine=engine,
        strategies=strategies,
        facilities=[
            FacilityCurve(id=id_, kind=KINDS[kind], lon=lon, lat=lat, fi=fi) for id_, kind, (lon, lat), fi in facilities
        ],
        best_strategy=min(strategies, key=lambda name: strategies[name].ra),
        safety=safety_of(incident.cargo, scenario) if incident.cargo else None,
        assumptions=_assumptions(scenario),
        notices=notices + _unused(snapshots, scenario),
        runs=curves.runs,
        rt_means="reopening" if scenario.closures else "restoration",
        restarted_at_h=incident.restart_h or None,
    )


def curve_of(band: Floats) -> StrategyCurve:
    """From (3, T + 1): the mean, and the band's low and high edges."""
    s, low, high = band.round(DECIMALS)
    prl, rt, ra = resilience(s)
    return StrategyCurve(s=s.tolist(), low=low.tolist(), high=high.tolist(), prl=prl, rt=rt, ra=ra)


def band_of(runs: Floats) -> Floats:
    """(3, T + 1) from every run's S(t)."""
    mean, (low, high) = runs.mean(axis=0), np.quantile(runs, [0.05, 0.95], axis=0)
    return np.stack([mean, np.minimum(low, mean), np.maximum(high, mean)])


def _unused(snapshots: Sequence[Snapshot], scenario: Scenario) -> list[Notice]:
    hours = sorted(snapshot.hour for snapshot in snapshots if snapshot.hour > scenario.hours)
    return [
        Notice.of("Observations from hour %(hour)s on are past the end of the forecast, and were not used.", hour=hour)
        for hour in hours[:1]
    ]


def _by_simulator(incident: Incident, orders: list[Floats], standing_in: bool) -> Curves:
    from ml.port.simulator.runs import BATCH, affordable, simulate

    runs = min(STAND_IN_RUNS, affordable(incident, 2 * STAND_IN_RUNS, fewest=BATCH)) if standing_in else None
    outcomes = simulate(incident, orders, runs=runs, detailed=1)
    s, unaided = np.stack([band_of(outcome.s) for outcome in outcomes], axis=1), outcomes[0]
    return Curves(s, unaided.fi, unaided.damage, unaided.burning, runs=min(len(outcome.s) for outcome in outcomes))


def _by_stgnn(incident: Incident, orders: list[Floats], model: "Network | None") -> Curves:
    import torch

    from ml.port.stgnn.batch import batch_of
    from ml.port.stgnn.checkpoint import load_model
    from ml.port.stgnn.features import sample_of

    with torch.inference_mode():
        rollout = (model or load_model())(batch_of([sample_of(incident, orders)], torch.device("cpu")))
    s = torch.stack([rollout.s, rollout.low, rollout.high])[..., 0].transpose(1, 2).double().numpy()
    fi, damage, burning = (
        np.insert(series[:, 0].double().numpy(), 0, start, axis=0)
        for series, start in ((rollout.fi, 1), (rollout.damage, 0), (rollout.burning, 0))
    )
    return Curves(np.insert(s, 0, 1, axis=2), fi, damage, burning)


def crew_order(incident: Incident, order: Floats, burns: Flags, breaks: Flags) -> list[Job]:
    """The jobs at what `burns` and `breaks` (N,), by type of crew and by rank: (N,) for all crews, or (C, N)."""
    event, response = incident.event, incident.response
    unsafe_until = (np.arange(1, len(event.flux) + 1)[:, None] * event.barred.any(axis=0)).max(axis=0)
    earliest = np.maximum(unsafe_until, event.inside_stand_off * event.all_clear_h)
    earliest = earliest.clip(min=max(response.ready_h, incident.restart_h))
    rows, jobs = np.broadcast_to(order, (len(response.crew_types), len(burns))), []
    for crew, row in zip(*np.unique(response.crew_types, return_index=True), strict=True):
        suppress, repair = burns & (response.fought_by == crew), breaks & (response.repairer == crew)
        not_before = np.maximum(earliest, first_allowed_h(incident.rules, response.crew_types == crew, earliest))
        nodes = np.flatnonzero((suppress | repair) & (not_before < np.inf))
        places = np.unique(rows[row, nodes], return_inverse=True)[1] + 1
        jobs += [
            Job(
                crew=CREW_TYPES[crew],
                facility=incident.graph.ids[node],
                action="suppress" if suppress[node] else "repair",
                rank=place,
                not_before_h=np.ceil(not_before[node] * 100) / 100,
            )
            for place, node in sorted(zip(places.tolist(), nodes.tolist(), strict=True))
        ]
    return jobs


def _assumptions(scenario: Scenario) -> dict[str, str | float | None]:
    values = scenario.model_dump()
    return {name: reduce(dict.__getitem__, name.split("."), values) for name in scenario.assumed}  # type: ignore[misc]
