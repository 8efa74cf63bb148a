"""The incidents that a study repeats under every condition: where each starts, the wind's bearing, and its luck."""

from typing import NamedTuple

import numpy as np

from ml.port.layouts.graph import TerminalGraph
from ml.port.layouts.layout import Kind, LonLat
from ml.port.scenario import Misdeclaration, Scenario, Weather
from ml.port.studies.design import Condition, Design, Weighting

# Where a misdeclared box can be. Only a terminal with none of the first falls back on the next.
HOSTS = ((Kind.CONTAINER, Kind.VESSEL), (Kind.TANK, Kind.BUILDING, Kind.BERTH), tuple(Kind))


class Draw(NamedTuple):
    facility: str
    origin: LonLat
    wind_from_deg: float
    seed: int

    def scenario(self, design: Design, condition: Condition, weighting: Weighting, hours: int) -> Scenario:
        return Scenario(
            origin=self.origin,
            cargo=design.cargo,
            misdeclaration=Misdeclaration(type=condition.misdeclaration, deviation=condition.deviation),
            weather=Weather(
                wind_speed_ms=condition.wind_speed_ms,
                wind_from_deg=self.wind_from_deg,
                temperature_c=condition.temperature_c,
            ),
            regulatory_intensity=condition.regulatory_intensity,
            response_level=condition.response_level,
            weights=weighting,
            hours=hours,
            seed=self.seed,
        )


def draw_incidents(graph: TerminalGraph, design: Design) -> list[Draw]:
    """Independent draws, as the bootstrap assumes. A larger block holds more boxes, so it is likelier."""
    random = np.random.default_rng(design.seed)
    hosts = next(mask for kinds in HOSTS if (mask := graph.mask(kinds) & ~graph.outside).any())
    odds = np.array(graph.ids) == design.facility if design.facility else hosts * graph.areas
    return [
        Draw(graph.ids[node], tuple(graph.lonlat[node].tolist()), bearing, int(random.integers(2**32)))
        for node in random.choice(len(graph), design.incidents, p=odds / odds.sum())
        for bearing in [random.uniform(0, 360) if design.wind_from_deg is None else design.wind_from_deg]
    ]
