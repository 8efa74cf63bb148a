"""Schematic layouts for three real accidents, in metres east and north of where each began.

They are not maps. Only the sizes and distances named in the comments come from the record; the rest is invented to
give a plausible port, and every facility is marked as assumed.
"""

from collections.abc import Iterator
from itertools import pairwise

import shapely
from shapely import LineString, Point, box

from ml.port.layouts.layout import Crew, Facility, Kind, Layout, LonLat
from ml.port.layouts.plane import Plane

Pieces = Iterator[tuple[str, Kind, shapely.Geometry]]
BERTH_M = 360


def schematic(place: str, origin: LonLat, crews: list[Crew], attribution: str) -> Layout:
    plane, pieces = Plane(*origin), {"ningbo": _ningbo, "tianjin": _tianjin, "beirut": _beirut}[place]()
    facilities = [Facility(id=id_, kind=kind, geometry=plane.geometry(at), assumed=True) for id_, kind, at in pieces]
    return Layout(facilities=facilities, crews=crews, attribution=attribution)


def _ningbo() -> Pieces:
    """A ship 306 m long at a container berth, with the fire at its starboard bow."""
    yield from _container_terminal(west=-670, quay=-20, berths=3)
    yield "YM-Mobility", Kind.VESSEL, _hull(stern=-280, side=-8, length=306)
    yield "Ship-2", Kind.VESSEL, _hull(stern=100, side=-8, length=260)
    yield "Fire-station", Kind.FIRE_STATION, box(-660, -400, -610, -360)


def _tianjin() -> Pieces:
    """A yard of 46,000 square metres, about 3 km from the nearest container terminal."""
    for number, (x, y) in enumerate(((x, y) for y in (-25, -90) for x in (-110, -35, 40)), start=1):
        yield f"Ruihai-{number}", Kind.CONTAINER, box(x, y, x + 70, y + 50)
    yield "Ruihai-shed-1", Kind.BUILDING, box(-110, 50, -10, 100)
    yield "Ruihai-shed-2", Kind.BUILDING, box(10, 50, 110, 100)
    streets, avenues = (-400, -130, 130, 400), (-330, -110, 120, 330)
    yield from _roads("Street", streets, avenues)
    for column, (west, east) in enumerate(pairwise(streets), start=1):
        for row, (south, north) in enumerate(pairwise(avenues), start=1):
            if (column, row) != (2, 2):
                yield f"Depot-{row}.{column}", Kind.CONTAINER, box(west + 30, south + 40, east - 30, north - 40)
    for number, (west, east) in enumerate(pairwise((400, 1050, 1700, 2350, 3000)), start=1):
        yield f"Port-road-{number}", Kind.ROAD, LineString([(west, -110), (east, -110)])
    yield "Fire-station", Kind.FIRE_STATION, box(1700, -170, 1750, -130)
    yield from _container_terminal(west=3000, quay=190, berths=3)
    yield "Ship-1", Kind.VESSEL, _hull(stern=3400, side=202, length=280)


def _beirut() -> Pieces:
    """Warehouse 12 beside the silos, another warehouse 500 m east, and the container terminal 1 to 2 km east."""
    yield "Warehouse-12", Kind.BUILDING, box(-65, -22, 65, 22)
    yield "Grain-silos", Kind.BUILDING, box(-230, -20, -85, 15)
    yield "Warehouse-east", Kind.BUILDING, box(450, -22, 570, 22)
    for number, x in enumerate((-500, -220, 60, 340), start=1):
        yield f"Shed-{number}", Kind.BUILDING, box(x, -130, x + 160, -80)
        yield f"Old-quay-{number}", Kind.BERTH, LineString([(x, 42), (x + 260, 42)])
        yield f"Old-basin-{number}", Kind.WATER, box(x - 10, 45, x + 270, 220)
    yield "Cruise-ship", Kind.VESSEL, _hull(stern=400, side=60, length=130)
    yield from _roads("Street", (-520, -250, 300, 650, 1000), (-180, -60))
    yield "Fire-station", Kind.FIRE_STATION, box(900, -240, 950, -200)
    yield from _container_terminal(west=1000, quay=120, berths=2)


def _container_terminal(west: int, quay: int, berths: int) -> Pieces:
    """With the water to the north."""
    edges, lanes = [west + BERTH_M * n for n in range(berths + 1)], (quay - 300, quay - 180, quay - 60)
    for number, x in enumerate(edges[:-1], start=1):
        yield f"Berth-{number}", Kind.BERTH, LineString([(x + 15, quay - 2), (x + BERTH_M - 15, quay - 2)])
        yield f"Basin-{number}", Kind.WATER, box(x, quay, x + BERTH_M, quay + 170)
        for crane in range(3):
            yield f"QC{3 * number + crane - 2}", Kind.CRANE, Point(x + 80 + 100 * crane, quay - 34)
        for letter, y in zip("ABCD", (lane - gap for lane in lanes[:0:-1] for gap in (52, 106)), strict=True):
            yield f"Yard-{letter}{number}", Kind.CONTAINER, box(x + 15, y, x + BERTH_M - 15, y + 38)
    yield from _roads("Lane", edges, lanes)
    yield "Gate", Kind.GATE, Point(edges[1], lanes[0] - 12)
    yield "Substation", Kind.SUBSTATION, box(edges[-1] + 15, lanes[1], edges[-1] + 50, lanes[1] + 35)


def _roads(name: str, xs: tuple[int, ...] | list[int], ys: tuple[int, ...]) -> Pieces:
    """A grid, in pieces from one junction to the next."""
    along = [LineString([(west, y), (east, y)]) for y in ys for west, east in pairwise(xs)]
    across = [LineString([(x, south), (x, north)]) for x in xs for south, north in pairwise(ys)]
    for number, line in enumerate(along + across, start=1):
        yield f"{name}-{number}", Kind.ROAD, line


def _hull(stern: int, side: int, length: int) -> shapely.Polygon:
    """Heading east, with its starboard side at `side`."""
    bow, beam = stern + length, length / 7.6
    corners = [(stern, 0), (bow - 20, 0), (bow, beam / 2), (bow - 20, beam), (stern, beam)]
    return shapely.Polygon([(x, side + y) for x, y in corners])
