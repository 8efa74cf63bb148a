"""The likeliest chains by which loss travels when nobody intervenes. R runs, N facilities.

In each run, a facility can be reached in three ways: it catches fire, it is damaged, or it is starved by a supplier.
Each is blamed on its strongest cause in that hour, which makes a forest. Chains are then counted over the runs.
"""

from collections import defaultdict
from typing import Literal, NamedTuple, get_args

import numpy as np

from ml.port.layouts.plane import Flags, Floats, Indices
from ml.port.results import Cause, PropagationPath, Step
from ml.port.simulator.batches import Batch, plan_of
from ml.port.simulator.incident import Incident
from ml.port.simulator.links import Links
from ml.port.simulator.restart import Beginning
from ml.port.strategies import ranks

CAUSES: tuple[Cause, ...] = get_args(Cause)
ALIGHT, DAMAGED, STARVED = range(3)
SERIOUS = 0.2  # of damage, or of function lost with a supplier's
FIRST_HOURS = 48  # that are followed
LONGEST = 6  # steps
RAREST = 0.05
MOST_PATHS = 6

Chain = tuple[tuple[int, int], ...]  # (way * N + facility, cause) for each step


class Forest(NamedTuple):
    """(R, 3 N) each: the facilities alight, then damaged, then starved."""

    hour: Indices  # -1 if it never was
    cause: Indices  # into CAUSES
    parent: Indices  # a column, or -1


def likeliest_paths(beginning: Beginning, stakes: Floats, runs: int) -> list[PropagationPath]:
    """Those along which most is expected to be lost, the likeliest first. `stakes` (N,): what each carries."""
    incident, forest = beginning.incident, _forest(beginning, runs)
    size, hours = len(incident.graph), defaultdict[Chain, list[list[int]]](list)
    for hour, cause, parent in zip(*(part.tolist() for part in forest), strict=True):
        for last in (column for column, above in enumerate(parent) if above >= 0):
            columns = [last]
            while parent[columns[0]] >= 0 and len(columns) <= LONGEST:
                columns.insert(0, parent[columns[0]])
            if len(columns) <= LONGEST:
                hours[tuple((column, cause[column]) for column in columns)].append([hour[column] for column in columns])

    def expected_loss(chain: Chain) -> float:
        return float(len(hours[chain]) * sum(stakes[column % size] for column, _ in chain[1:]))

    chosen: list[Chain] = []
    for chain in sorted((chain for chain in hours if len(hours[chain]) >= RAREST * runs), key=expected_loss)[::-1]:
        nodes = [column % size for column, _ in chain]
        told = {column % size for other in chosen for column, _ in other[1:]}
        # A road starves every block along it, and those chains would crowd out the fire's.
        room = _spreads(chain) or sum(not _spreads(other) for other in chosen) < MOST_PATHS // (
            1 + bool(incident.cargo)
        )
        if room and len(set(nodes)) == len(nodes) and 2 * len(set(nodes[1:]) - told) > len(nodes[1:]):
            chosen.append(chain)
        if len(chosen) == MOST_PATHS:
            break
    return [
        PropagationPath(
            steps=[
                Step(facility=incident.graph.ids[column % size], cause=CAUSES[cause], hour=hour)
                for (column, cause), hour in zip(chain, np.median(hours[chain], axis=0), strict=True)
            ],
            chance=round(len(hours[chain]) / runs, 2),
        )
        for chain in sorted(chosen, key=lambda chain: -len(hours[chain]))
    ]


def _spreads(chain: Chain) -> bool:
    return any(CAUSES[cause] in ("fire", "spill") for _, cause in chain)


def _forest(beginning: Beginning, runs: int) -> Forest:
    incident = beginning.incident
    batch, unaided = beginning.batch(runs, np.random.default_rng(beginning.seed)), ranks(incident, "none")
    forest = Forest(*np.full((3, runs, 3 * len(incident.graph)), -1))
    _mark(forest, ALIGHT, batch.states.fire > 0, batch.hour, "observed")
    _mark(forest, DAMAGED, batch.states.damage > SERIOUS, batch.hour, "observed")
    for hour in range(batch.hour, min(incident.scenario.hours, batch.hour + FIRST_HOURS)):
        fire, fresh, burnt = batch.states.fire.copy(), batch.states.fresh.copy(), batch.states.burnt > 0
        batch.play(incident, plan_of(incident, unaided), hour + 1)
        _blame(incident, forest, batch, fire, fresh, burnt)
    return forest


def _blame(incident: Incident, forest: Forest, batch: Batch, fire: Floats, fresh: Floats, burnt: Flags) -> None:
    """For the hour just played. `fire`, `fresh` and `burnt` (R, N) are from before it."""
    event, spread, states, hour = incident.event, incident.spread, batch.states, batch.hour
    size, weather, since = len(incident.graph), spread.weather[hour - 1], hour - 1 - batch.luck.onset
    striking = (since >= 0) & (since < event.impact.shape[1])
    impact = event.impact[batch.luck.variant, since * striking] * striking[:, None]
    struck = (impact > 0) & (impact >= states.fresh / 4)
    by_cargo = (2 * event.flux[hour - 1] > states.flux) | ((hour == 1) & (event.alight | (event.spilled > 0)))

    for way, reached in (
        (ALIGHT, (states.burnt > 0) & ~burnt),
        (DAMAGED, (states.damage > SERIOUS) & (states.burnt == 0)),
    ):
        _mark(forest, way, reached & event.alight & (hour == 1), hour, "cargo")
        _mark(forest, way, reached & struck, hour, "blast" if incident.cargo else "storm")
        _mark(forest, way, reached & by_cargo, hour, "cargo")
        _follow(forest, way, reached, hour, "fire", spread.heat, fire, weather)
        _follow(forest, way, reached, hour, "spill", spread.spills, fresh, weather)
    for _ in range(2):  # substation to crane to ship, within the hour
        marked = (forest.hour >= 0).reshape(len(batch), 3, size).any(axis=1)
        _follow(
            forest, STARVED, states.lacking > SERIOUS, hour, "dependency", spread.needs, (1 - states.fi) * marked, 0
        )


def _mark(forest: Forest, way: int, reached: Flags, hour: int, cause: Cause) -> None:
    columns = slice(way * reached.shape[1], (way + 1) * reached.shape[1])
    new = reached & (forest.hour[:, columns] < 0)
    forest.hour[:, columns][new], forest.cause[:, columns][new] = hour, CAUSES.index(cause)


def _follow(
    forest: Forest,
    way: int,
    reached: Flags,
    hour: int,
    cause: Literal["fire", "spill", "dependency"],
    links: Links,
    amounts: Floats,
    row: int,
) -> None:
    """Blame what is newly reached on the link that carried most to it."""
    size = reached.shape[1]
    new = reached & (forest.hour[:, way * size : (way + 1) * size] < 0)
    runs, edges = np.nonzero(new[:, links.targets] & (amounts > 0)[:, links.sources] & (links.weights[row] > 0))
    strongest_first = np.argsort(-amounts[runs, links.sources[edges]] * links.weights[row, edges], kind="stable")
    runs, edges = runs[strongest_first], edges[strongest_first]
    first = np.unique(runs * size + links.targets[edges], return_index=True)[1]
    runs, sources, columns = runs[first], links.sources[edges[first]], way * size + links.targets[edges[first]]
    marked = forest.hour.reshape(len(reached), 3, size)[runs, :, sources] >= 0  # (links, ways)
    forest.parent[runs, columns] = np.where(marked.any(axis=1), marked.argmax(axis=1) * size + sources, -1)
    forest.hour[runs, columns], forest.cause[runs, columns] = hour, CAUSES.index(cause)
