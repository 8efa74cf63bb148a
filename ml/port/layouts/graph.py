"""A layout as arrays: the fixed part of the paper's heterogeneous graph (section 3.2).

N facilities, E transport edges, D functional dependencies, C crews. Nodes are in the order of their ids.
"""

from dataclasses import dataclass

import numpy as np
import rustworkx
import shapely

from ml.port.layouts.edges import ASHORE, joined_up, supply_edges, transport_edges
from ml.port.layouts.layout import BOATS, CREW_TYPES, KINDS, CrewType, Kind, Layout
from ml.port.layouts.plane import Flags, Floats, Indices, rectangles
from ml.port.layouts.site import Site, site_of, undirected
from portal.notices import InputError

WEIGHT_FLOOR = 0.5  # this share of S(t) is spread evenly, so that a ship at the end of the network still counts
ASSUMED_GROUND_M = 3.0  # a low quay, which errs towards flooding

# Our judgement of each kind's part in handling cargo, shared among its facilities by area.
CAPACITY_SHARE = {Kind.CONTAINER: 30, Kind.CRANE: 25, Kind.BERTH: 10, Kind.VESSEL: 10, Kind.TANK: 10, Kind.ROAD: 5}
OTHER_CAPACITY_SHARE = 2


@dataclass(frozen=True, eq=False)
class TerminalGraph(Site):
    """A site, and what the models need to know about each facility and crew."""

    ids: tuple[str, ...]
    lonlat: Floats  # (N, 2)
    extents: Floats  # (N, 2) length and width in metres
    headings: Floats  # (N,) of the long side, radians anticlockwise from east
    areas: Floats  # (N,) square metres
    ground_m: Floats  # (N,) above mean sea level
    ground_known: Flags  # (N,)
    assumed: Flags  # (N,)
    outside: Flags  # (N,) the town's, with no weight in S(t)
    transport: Indices  # (E, 2) each pair once; the graph is connected, and so is its land alone
    transport_m: Floats  # (E,) between centres
    drivable: Flags  # (E,) both ends are ashore
    supplies: Indices  # (D, 2) supplier, dependant
    betweenness: Floats  # (N,) over the transport edges, 0 to 1
    weights: Floats  # (N,) for S(t), summing to 1
    capacity_weights: Floats  # (N,) the alternative, summing to 1
    crew_types: Indices  # (C,) into CREW_TYPES
    crew_bases: Indices  # (C,) nodes
    repair_rates: dict[Kind, float]  # only those that the terminal has set

    def __len__(self) -> int:
        return len(self.ids)


def require_facilities(layout: Layout) -> None:
    if not layout.counts():
        raise InputError("The layout has no facilities of the port. Add yard blocks, cranes or tanks to it.")


def build_graph(layout: Layout) -> TerminalGraph:
    require_facilities(layout)
    facilities = sorted(layout.facilities, key=lambda facility: facility.id)
    index = {facility.id: node for node, facility in enumerate(facilities)}
    site = site_of(facilities)

    def stated(link_type: str) -> Indices:
        pairs = [(index[link.source], index[link.target]) for link in layout.links if link.type == link_type]
        return np.unique(np.array(pairs, dtype=np.int64).reshape(-1, 2), axis=0)

    transport, supplies = stated("transport"), stated("dependency")
    derived = transport_edges(site)
    unlinked = ~np.isin(derived, transport).all(axis=1)  # geometry speaks only for what the file leaves unlinked
    transport = joined_up(undirected(transport, derived[unlinked]), site)
    outside = np.array([facility.outside for facility in facilities])
    heights = np.array([layout.ground_of(facility) for facility in facilities], dtype=float)
    extents, headings = rectangles(site.footprints)
    areas = shapely.area(site.footprints)
    betweenness = _betweenness(transport, outside)
    crew_types, crew_bases = _crews(layout, index, site, outside)
    return TerminalGraph(
        kinds=site.kinds,
        footprints=site.footprints,
        xy=site.xy,
        ids=tuple(index),
        plane=site.plane,
        lonlat=site.plane.to_degrees(site.xy),
        extents=extents,
        headings=headings,
        areas=areas,
        ground_m=np.nan_to_num(heights, nan=ASSUMED_GROUND_M),
        ground_known=~np.isnan(heights),
        assumed=np.array([facility.assumed for facility in facilities]),
        outside=outside,
        transport=transport,
        transport_m=np.linalg.norm(site.xy[transport[:, 0]] - site.xy[transport[:, 1]], axis=1),
        drivable=np.asarray(site.mask(ASHORE)[transport].all(axis=1)),
        supplies=supplies if len(supplies) else supply_edges(site),
        betweenness=betweenness,
        weights=_with_floor(betweenness, outside),
        capacity_weights=_capacity_weights(site.kinds, np.where(outside, 0.0, areas)),
        crew_types=crew_types,
        crew_bases=crew_bases,
        repair_rates=dict(layout.repair_rates),
    )


def _betweenness(edges: Indices, outside: Flags) -> Floats:
    """Among the port's own facilities, so that the size of the town in the file does not change them."""
    network = rustworkx.PyGraph()
    network.add_nodes_from(range(len(outside)))
    network.add_edges_from_no_data([(a, b) for a, b in edges[~outside[edges].any(axis=1)].tolist()])
    network.remove_nodes_from(np.flatnonzero(outside).tolist())
    # One thread: workers are forked, and a thread pool does not survive that.
    scores = rustworkx.graph_betweenness_centrality(network, parallel_threshold=len(outside) + 1)
    values = np.zeros(len(outside))
    values[list(scores.keys())] = list(scores.values())
    return values.round(12)  # equal by symmetry stays equal, whatever the order of summing


def _with_floor(betweenness: Floats, outside: Flags) -> Floats:
    even = ~outside / (~outside).sum()
    total = betweenness.sum()
    return np.asarray(WEIGHT_FLOOR * even + (1 - WEIGHT_FLOOR) * betweenness / total if total else even)


def _capacity_weights(kinds: Indices, areas: Floats) -> Floats:
    shares = np.array([CAPACITY_SHARE.get(kind, OTHER_CAPACITY_SHARE) for kind in KINDS])
    weights = shares[kinds] * areas / np.bincount(kinds, areas)[kinds].clip(min=1e-9)
    return np.asarray(weights / weights.sum())


def _crews(layout: Layout, index: dict[str, int], site: Site, outside: Flags) -> tuple[Indices, Indices]:
    crews: list[tuple[int, int]] = []
    for crew in layout.crews_or_usual():
        bases = [index[crew.base]] if crew.base else usual_bases(crew.type, site, outside)
        crews += [(CREW_TYPES.index(crew.type), bases[number % len(bases)]) for number in range(crew.count)]
    table = np.array(sorted(crews), dtype=np.int64).reshape(-1, 2)
    return table[:, 0].copy(), table[:, 1].copy()


def usual_bases(crew_type: CrewType, site: Site, outside: Flags) -> list[int]:
    """Fire stations, nearest first. With none, help comes in from the port's far edge, which is the cautious guess."""
    distances = np.linalg.norm(site.xy - site.xy[~outside].mean(axis=0), axis=1).round()
    stations = np.flatnonzero(site.mask([Kind.FIRE_STATION]))
    if crew_type not in BOATS and len(stations):
        return [int(node) for node in stations[np.argsort(distances[stations], kind="stable")]]
    entries = (Kind.WATER, Kind.BERTH, Kind.VESSEL) if crew_type in BOATS else (Kind.GATE, Kind.ROAD)
    choices = [site.mask([kind]) & ~outside for kind in entries] + [site.mask(ASHORE) & ~outside, ~outside]
    candidates = next(choice for choice in choices if choice.any())
    return [int(np.where(candidates, distances, -1).argmax())]
