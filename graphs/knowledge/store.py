"""What both stores answer, and the queries that are built from those answers."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

FIRST_HOP = 30
SECOND_HOP = 5
SECOND_HOP_BUDGET = 5_000  # edges that the second hop may look through


class Node(NamedTuple):
    id: int
    concept: str
    name: str
    context: str
    degree: int


class Edge(NamedTuple):
    id: int
    subject: int
    relation: str
    object: int
    sources: int


class Hop(NamedTuple):
    start: int
    edge: Edge
    end: Node


class Duty(NamedTuple):
    """The end of a path from an event through a plan."""

    body: Node
    fact: int
    action: Node


class Filter(NamedTuple):
    """An empty list allows everything."""

    concepts: Sequence[str] = ()
    relations: Sequence[str] = ()


class Store(Protocol):
    """One organisation's graph. An id from another's finds nothing."""

    name: str

    def hops(self, starts: Sequence[int], only: Filter, limit: int, skip: int = 0) -> list[Hop]:
        """For each start in turn, its edges in either direction, weightiest and then oldest first."""

    def plans(self, events: Sequence[int]) -> list[Hop]:
        """From these events to the plans that cover them, by the id of the edge."""

    def duties(self, plan: int) -> list[Duty]:
        """The bodies of a plan, with the duties that this plan gives them, by the id of the duty's edge."""


@dataclass
class Neighbourhood:
    store: str
    nodes: dict[int, Node]
    edges: dict[int, Edge] = field(default_factory=dict)
    has_more: bool = False  # the centre has further edges

    def add(self, hops: list[Hop]) -> None:
        for hop in hops:
            self.nodes.setdefault(hop.end.id, hop.end)
            self.edges[hop.edge.id] = hop.edge


def neighbourhood(
    store: Store, centre: Node, only: Filter, hops: int = 2, limit: int = FIRST_HOP, skip: int = 0
) -> Neighbourhood:
    """As much as a person can read, however crowded the centre is. Each node's degree says what was left out."""
    found = Neighbourhood(store.name, {centre.id: centre})
    first = store.hops([centre.id], only, limit + 1, skip)
    found.has_more = len(first) > limit
    found.add(first[:limit])
    if hops > 1 and (onward := _affordable({hop.end for hop in first[:limit]})):
        found.add(store.hops(onward, only, SECOND_HOP))
    return found


def _affordable(neighbours: set[Node]) -> list[int]:
    """The least crowded first, and always one. A hub that is left out can be expanded by itself."""
    chosen: list[int] = []
    spent = 0
    for node in sorted(neighbours, key=lambda node: (node.degree, node.id)):
        spent += node.degree
        if chosen and spent > SECOND_HOP_BUDGET:
            break
        if node.degree > 1:
            chosen.append(node.id)
    return chosen
