"""Play out a variant, by the simulator or by a language model. Pages never import this, since it loads numba."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, Field

from ml.llm.asking import ask
from ml.llm.backend import Backend, Unfit, Usage
from ml.port.layouts.layout import KINDS, Layout
from ml.port.scenario import Scenario
from ml.port.simulator.incident import build_incident
from ml.port.simulator.links import Terrain
from ml.port.simulator.runs import simulate
from ml.port.snapshots import FacilityState, Snapshot
from ml.port.strategies import ranks
from ml.timeline.variants import HOURS, Course, Range

PROMPT_VERSION = "variant-1"
FOLLOWED = 16  # facilities; few enough for a model's reply
RUNS = 256
MOST_EXAMPLE_STATES = 40

_INSTRUCTIONS = f"""You write a variant of a real cargo fire at a port, to train a model of how ports recover.
The material gives the real case as an example, the variant's scenario, and the facilities to follow.
For every facility listed, give its damage ratio and its functional index at hours {", ".join(map(str, HOURS))}.
The fire begins at the first facility at hour 0. Keep to these rules:
- Both figures lie between 0 and 1, and the functional index is at most 1 minus the damage ratio.
- A facility that is burning, in thick smoke or without power does not work, even if it is not damaged.
- Fire spreads only to flammable neighbours: faster downwind, in strong wind and in heat. Blast weakens with distance.
- Nothing is repaired before response_delay_h, nor while it burns. Blocked roads keep crews out.
- A crew repairs hourly 0.4 of a road, 0.2 of a vessel, 0.15 of a yard block, 0.1 of water and 0.08 of the rest."""

Series = Annotated[list[Annotated[float, Field(ge=0, le=1)]], Field(min_length=len(HOURS), max_length=len(HOURS))]


class FacilityCourse(BaseModel):
    number: int = Field(ge=1, le=FOLLOWED)
    damage_ratio: Series
    functional_index: Series


class Reply(BaseModel):
    facilities: list[FacilityCourse] = Field(min_length=1, max_length=FOLLOWED)


class Stage:
    """One scenario on one layout, with the facilities to follow: the origin, its neighbours, and a few further off."""

    def __init__(self, layout: Layout, terrain: Terrain, scenario: Scenario) -> None:
        incident = build_incident(terrain, scenario)
        graph, self.scenario = incident.graph, scenario
        assert scenario.origin is not None  # a variant is a fire
        self._offsets = graph.xy - graph.locate(scenario.origin)
        by_distance = np.argsort(np.linalg.norm(self._offsets, axis=1), kind="stable")
        inside = by_distance[~graph.outside[by_distance]]
        count = min(FOLLOWED, len(inside))
        self._nodes = inside[np.arange(count) + np.geomspace(1, len(inside) - count + 1, count).round().astype(int) - 1]
        names = {facility.id: facility.name for facility in layout.facilities}
        self.followed = [
            FacilityState(id=graph.ids[node], name=names[graph.ids[node]], kind=KINDS[graph.kinds[node]])
            for node in self._nodes
        ]
        self._order = ranks(incident, "random")  # which is what training assumes of a recorded case
        weights = np.bincount(self._nodes, minlength=len(graph)) / count
        self._incident = replace(incident, graph=replace(graph, weights=weights))

    def usual(self) -> Range:
        (outcome,) = simulate(self._incident, [self._order], runs=RUNS)
        low, high = np.percentile(outcome.s, [5, 95], axis=0)
        return Range(low, high, outcome.damage[:, self._nodes].max(axis=0))

    def by_simulator(self) -> Course:
        """One run, with other luck than those of the range."""
        (outcome,) = simulate(self._incident, [self._order], runs=1, seed=self.scenario.seed + 1)
        return Course(*(values[np.ix_(HOURS, self._nodes)] for values in (outcome.damage, outcome.fi)))

    def by_model(self, backend: Backend, parent: Scenario, example: Sequence[Snapshot]) -> tuple[Course, Usage]:
        """Raises ModelError. The model is not shown the simulator's answer, or comparing them would prove nothing."""
        bearings = np.degrees(np.arctan2(*self._offsets[self._nodes].T)) % 360
        distances = np.linalg.norm(self._offsets[self._nodes], axis=1)
        facilities = [
            {"number": number, "kind": state.kind, "distance_m": round(distance), "bearing_deg": round(bearing)}
            for number, (state, distance, bearing) in enumerate(zip(self.followed, distances, bearings, strict=True), 1)
        ]
        seen = [
            {"hour": snapshot.hour, "kind": state.kind}
            | {name: getattr(state, name).value for name in ("status", "damage_ratio") if getattr(state, name)}
            for snapshot in example
            for state in snapshot.facilities
            if state.status or state.damage_ratio
        ]
        material = {
            "real_case": {"scenario": _brief(parent), "facilities": seen[:MOST_EXAMPLE_STATES]},
            "variant": _brief(self.scenario),
            "facilities": facilities,
        }
        answer = ask(backend, Reply, instructions=_INSTRUCTIONS, material=json.dumps(material), temperature=0.7)
        rows = sorted(answer.value.facilities, key=lambda row: row.number)
        if [row.number for row in rows] != list(range(1, len(facilities) + 1)):
            raise Unfit("The reply does not give each of the %(count)s facilities once.", count=len(facilities))
        damage, function = np.array([(row.damage_ratio, row.functional_index) for row in rows]).transpose(1, 2, 0)
        return Course(damage, function), answer.usage


def _brief(scenario: Scenario) -> dict[str, Any]:
    told = {"cargo", "misdeclaration", "weather", "regulatory_intensity", "response_level", "response_delay_h"}
    return scenario.model_dump(mode="json", include=told, exclude_none=True)
