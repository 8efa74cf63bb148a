"""Invented terminals to train and test on, as varied and as incomplete as real files are.

A terminal is a grid of plots behind a straight quay, built strip by strip until it has enough facilities. Here x runs
along the quay and y inland, in metres; the whole is then turned to a random bearing.
"""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, islice
from random import Random

import numpy as np

from ml.port.layouts.layout import BOATS, Crew, CrewType, Facility, Geometry, Kind, Layout
from ml.port.layouts.plane import DECIMALS, Plane
from portal.notices import InputError

MIN_NODES, MAX_NODES = 30, 2_000
APRON_M = 55.0  # between the quay's edge and the first road

Points = list[tuple[float, float]]  # one for a point, two for a line, more for a polygon
Piece = tuple[Kind, Points, bool]  # the flag: it belongs to the town


@dataclass(frozen=True)
class Style:
    uses: tuple[float, float, float, float]  # odds that a plot holds blocks, tanks, buildings or nothing
    roads: bool = True
    town_rows: float = 0.0  # for each row of the port's own
    cells: bool = False  # small blocks, evenly spaced, as a yard drawn from a table is


STYLES = {
    "container": Style((0.88, 0.02, 0.07, 0.03)),
    "mixed": Style((0.55, 0.15, 0.2, 0.1)),
    "tanks": Style((0.2, 0.55, 0.15, 0.1)),
    "town": Style((0.4, 0.15, 0.3, 0.15), town_rows=0.8),
    "sparse": Style((0.15, 0.08, 0.17, 0.6)),
    "roadless": Style((0.45, 0.15, 0.25, 0.15), roads=False),
    "cells": Style((0.96, 0.01, 0.02, 0.01), cells=True),
    "bare cells": Style((1, 0, 0, 0), roads=False, cells=True),
}
STYLE_ODDS = (4, 2, 1.5, 1.5, 1, 1.5, 3, 1.5)


def synthetic_terminal(nodes: int, seed: int, style: str | None = None) -> Layout:
    """A terminal of exactly this many facilities, in one of STYLES or a random one."""
    if not MIN_NODES <= nodes <= MAX_NODES:
        raise InputError("A generated terminal has %(low)s to %(high)s facilities.", low=MIN_NODES, high=MAX_NODES)
    random = Random(f"{nodes}/{seed}")
    style = style or random.choices(list(STYLES), STYLE_ODDS)[0]
    pieces = list(islice(_Builder(random, STYLES[style], nodes).pieces(), nodes))

    plane = Plane(random.uniform(-170, 170), random.uniform(-45, 58))
    angle = random.uniform(0, math.tau)
    turn = np.array([[math.cos(angle), math.sin(angle)], [-math.sin(angle), math.cos(angle)]])
    corners = np.array([point for _, points, _ in pieces for point in points]) @ turn
    lonlat = iter(plane.to_degrees(corners).round(DECIMALS).tolist())
    surveyed, quay_m, slope = random.random() < 0.7, random.uniform(2, 6), random.uniform(0, 0.004)

    numbers: Counter[Kind] = Counter()
    facilities = []
    for kind, points, outside in pieces:
        numbers[kind] += 1
        ground_m = round(quay_m + slope * max(0, points[0][1]) + random.gauss(0, 0.15), 2) if surveyed else None
        geometry = _geometry(list(islice(lonlat, len(points))))
        facilities.append(
            Facility(id=f"{kind}-{numbers[kind]}", kind=kind, geometry=geometry, ground_m=ground_m, outside=outside)
        )
    crews = [
        Crew(type=kind, count=random.randint(0, 2) if kind in BOATS else random.randint(1, 6)) for kind in CrewType
    ]
    return Layout(name=f"{style}-{nodes}-{seed}", facilities=facilities, crews=crews if random.random() < 0.6 else [])


def _geometry(points: list[list[float]]) -> Geometry:
    if len(points) == 1:
        return Geometry(type="Point", coordinates=points[0])
    if len(points) == 2:
        return Geometry(type="LineString", coordinates=points)
    return Geometry(type="Polygon", coordinates=[[*points, points[0]]])


def _box(x: float, y: float, length: float, depth: float) -> Points:
    return [(x, y), (x + length, y), (x + length, y + depth), (x, y + depth)]


class _Builder:
    def __init__(self, random: Random, style: Style, nodes: int) -> None:
        self.random, self.style = random, style
        self.rows = max(2, round(math.sqrt(nodes) * random.uniform(0.35, 0.8) / (1 + style.town_rows)))
        self.length = math.exp(random.uniform(math.log(70), math.log(300)))  # of a plot, along the quay
        self.depth = math.exp(random.uniform(math.log(35), math.log(130)))
        self.verge = random.uniform(3, 11)  # from a road's centre line to what stands beside it
        self.blocks_per_plot = (random.choice([1, 1, 2, 3]), random.choice([1, 1, 2]))
        self.rows_per_road = random.choice([1, 1, 2, 3])
        self.as_points = random.random() < 0.12  # as a list typed into a spreadsheet gives them
        self.aisle = 3.0  # between the blocks of one plot
        self.strips_per_road = 1
        if style.cells:
            self.verge = random.uniform(1, 16)
            self.aisle = 2 * self.verge if random.random() < 0.6 else random.uniform(2, 32)
            self.blocks_per_plot = (blocks := random.choice([1, 2, 3, 4]), 1)
            self.length = blocks * (random.uniform(12, 110) + self.aisle) - self.aisle + 2 * self.verge
            self.depth = random.uniform(10, 55) + 2 * self.verge
            self.strips_per_road = random.choice([1, max(1, round(nodes / (self.rows * blocks + 3)))])
        odds = {Kind.CRANE: 0.8, Kind.BERTH: 0.75, Kind.VESSEL: 0.6, Kind.WATER: 0.55, Kind.SUBSTATION: 0.75}
        odds |= {Kind.GATE: 0.7, Kind.FIRE_STATION: 0.5, Kind.CONTAINER: 0.92}
        self.unmapped = {kind for kind, chance in odds.items() if random.random() > chance}
        if not style.roads:
            self.unmapped.add(Kind.ROAD)

    def pieces(self) -> Iterator[Piece]:
        for strip in count():
            for kind, points, outside in self._strip(strip):
                if kind in self.unmapped:
                    continue
                if self.as_points and len(points) > 2:
                    points = [(sum(x for x, _ in points) / len(points), sum(y for _, y in points) / len(points))]
                yield kind, points, outside

    def _strip(self, strip: int) -> Iterator[Piece]:
        random, x = self.random, strip * self.length
        back = APRON_M + self.rows * self.depth
        if strip % 8 == 0:
            yield Kind.GATE, [(x, back)], False
            yield Kind.SUBSTATION, _box(x + 12, APRON_M - 26, 18, 14) if strip else _box(-30, APRON_M, 18, 14), False
        if strip == 0:
            yield Kind.FIRE_STATION, _box(-random.uniform(45, 120), random.uniform(APRON_M + 20, back), 32, 20), False
        yield from ((kind, points, False) for kind, points in self._quay(strip))
        use = None
        for row in range(round(self.rows * (1 + self.style.town_rows))):
            y, town = APRON_M + row * self.depth, row >= self.rows
            if use is None or random.random() < 0.5:  # like stands beside like
                use = random.choices([Kind.CONTAINER, Kind.TANK, Kind.BUILDING, None], self.style.uses)[0]
            if row % self.rows_per_road == 0 and strip % self.strips_per_road == 0:
                yield Kind.ROAD, [(x, y), (x + self.length * self.strips_per_road, y)], town
                if strip == 0 or random.random() < 0.7:
                    yield Kind.ROAD, [(x, y), (x, y + self.depth * self.rows_per_road)], town
            if kind := Kind.BUILDING if town else use:
                yield from ((kind, points, town) for points in self._plot(kind, x + self.verge, y + self.verge))

    def _quay(self, strip: int) -> Iterator[tuple[Kind, Points]]:
        random, x = self.random, strip * self.length
        strips_per_berth = max(1, round(320 / self.length))
        if strip % strips_per_berth == 0:
            berth = strips_per_berth * self.length
            yield Kind.BERTH, [(x + 15, 0), (x + berth - 15, 0)]
            yield Kind.WATER, _box(x, -220, berth, 220)
            if random.random() < 0.7:
                ship = berth * random.uniform(0.55, 0.9)
                yield Kind.VESSEL, _box(x + (berth - ship) / 2, -4 - ship / 7, ship, ship / 7)
        cranes = round(self.length / random.uniform(60, 160))
        for number in range(cranes):
            yield Kind.CRANE, [(x + (number + random.uniform(0.3, 0.7)) * self.length / cranes, 17)]

    def _plot(self, kind: Kind, x: float, y: float) -> Iterator[Points]:
        random = self.random
        length, depth = self.length - 2 * self.verge, self.depth - 2 * self.verge
        if kind is Kind.TANK:
            diameter = min(depth, random.uniform(10, 55))
            pitch = diameter * random.uniform(1.3, 2.2)
            for along in range(max(1, min(5, int(length / pitch)))):
                for across in range(max(1, min(2, int(depth / pitch)))):
                    centre = complex(x + diameter / 2 + along * pitch, y + diameter / 2 + across * pitch)
                    rim = (centre + diameter / 2 * 1j ** (step / 3) for step in range(12))
                    yield [(point.real, point.imag) for point in rim]
            return
        columns, rows = self.blocks_per_plot if kind is Kind.CONTAINER else (random.randint(1, 4), 1 + (depth > 60))
        step_x, step_y = (length + self.aisle) / columns, (depth + self.aisle) / rows
        for along in range(columns):
            for across in range(rows):
                fill = 1.0 if kind is Kind.CONTAINER else random.uniform(0.3, 0.95)
                size = max(3, step_x - self.aisle) * fill, max(3, step_y - self.aisle) * fill
                yield _box(x + along * step_x, y + across * step_y, *size)
