"""The graph as Neo4j holds and answers it.

Labels and relationship types cannot be parameters. They come from the ontology alone, and all else is a parameter.
"""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

from django.conf import settings

from graphs.knowledge.store import Duty, Edge, Filter, Hop, Node
from graphs.ontology.relations import LINKS, Concept, root_of

ENTITY_FIELDS = (*Node._fields, "scope")
FACT_FIELDS = (*Edge._fields, "weight")
_CONSTRAINTS = (
    "CREATE CONSTRAINT breakwater_entity IF NOT EXISTS FOR (n:Entity) REQUIRE (n.graph, n.id) IS UNIQUE",
    "CREATE CONSTRAINT breakwater_graph IF NOT EXISTS FOR (g:BreakwaterGraph) REQUIRE g.key IS UNIQUE",
)
_EDGE = "[r.id, startNode(r).id, toLower(type(r)), endNode(r).id, r.sources]"


class Unavailable(Exception):
    """Neo4j did not answer, or refused."""


def is_configured() -> bool:
    return bool(settings.NEO4J_URL)


def labels_of(concept: str) -> list[str]:
    return ["Entity", root_of(Concept(concept)).name.title(), Concept(concept).name.title()]


def type_of(relation: str) -> str:
    return LINKS[relation].name


@cache
def _driver(url: str, user: str, password: str, process: int) -> Any:
    """One for each process, since connections must not cross a fork. We retry later, so it never does."""
    import neo4j

    return neo4j.GraphDatabase.driver(
        url,
        auth=(user, password),
        connection_timeout=2,
        connection_acquisition_timeout=10,
        max_transaction_retry_time=0,
        liveness_check_timeout=30,
        notifications_min_severity="OFF",
        telemetry_disabled=True,
    )


def _node(variable: str) -> str:
    return "[" + ", ".join(f"{variable}.{name}" for name in Node._fields) + "]"


def _grouped(rows: Iterable[dict[str, Any]], field: str) -> Iterable[tuple[str, list[dict[str, Any]]]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row[field]].append(row)
    return groups.items()


class Neo4jStore:
    """Every node carries its graph's key, and every query starts from that key."""

    name = "neo4j"

    def __init__(self, key: str) -> None:
        self._key = key

    def run(self, query: str, **parameters: Any) -> list[Any]:
        from neo4j.exceptions import DriverError, Neo4jError  # only where it is used: it would slow every start

        try:
            driver = _driver(settings.NEO4J_URL, settings.NEO4J_USER, settings.NEO4J_PASSWORD, os.getpid())
            with driver.session(database=settings.NEO4J_DATABASE) as session:
                rows: list[Any] = session.run(query, parameters, graph=self._key).values()
                return rows
        except (DriverError, Neo4jError, OSError, ValueError) as error:
            cause = " ".join(str(error).split())
            raise Unavailable(cause) from error

    def hops(self, starts: Sequence[int], only: Filter, limit: int, skip: int = 0) -> list[Hop]:
        tests = ["type(r) IN $types"] * bool(only.relations) + ["far.concept IN $concepts"] * bool(only.concepts)
        rows = self.run(
            f"""UNWIND $starts AS start MATCH (near:Entity {{graph: $graph, id: start}})
            CALL (near) {{
                MATCH (near)-[r]-(far) WHERE {" AND ".join(tests) or "true"}
                RETURN r, far ORDER BY r.rank SKIP $skip LIMIT $limit
            }}
            RETURN start, {_EDGE}, {_node("far")}""",
            starts=list(starts),
            types=[type_of(relation) for relation in only.relations],
            concepts=[str(concept) for concept in only.concepts],
            skip=skip,
            limit=limit,
        )
        return [Hop(start, Edge(*edge), Node(*end)) for start, edge, end in rows]

    def plans(self, events: Sequence[int]) -> list[Hop]:
        rows = self.run(
            f"""UNWIND $events AS event MATCH (:Entity {{graph: $graph, id: event}})-[r:COVERED_BY]->(plan)
            RETURN event, {_EDGE}, {_node("plan")} ORDER BY r.id""",
            events=list(events),
        )
        return [Hop(start, Edge(*edge), Node(*end)) for start, edge, end in rows]

    def duties(self, plan: int) -> list[Duty]:
        rows = self.run(
            f"""MATCH (plan:Entity {{graph: $graph, id: $plan}})-[:ASSIGNS]->(body)-[r:HAS_DUTY]->(action)
            WHERE action.scope = plan.scope RETURN {_node("body")}, r.id, {_node("action")} ORDER BY r.id""",
            plan=plan,
        )
        return [Duty(Node(*body), fact, Node(*action)) for body, fact, action in rows]

    def stamp(self) -> str:
        rows = self.run("MATCH (g:BreakwaterGraph {key: $graph}) RETURN g.stamp")
        return str(rows[0][0]) if rows else ""

    def set_stamp(self, stamp: str) -> None:
        self.run("MERGE (g:BreakwaterGraph {key: $graph}) SET g.stamp = $stamp", stamp=stamp)

    def empty(self) -> None:
        """Ready for a new copy. Edges go first, so that no transaction has to hold all those of a hub."""
        for constraint in _CONSTRAINTS:
            self.run(constraint)
        self.run("MATCH (g:BreakwaterGraph {key: $graph}) DELETE g")
        ours = "WHERE n.graph = $graph AND n.id IS NOT NULL"
        self.run(f"MATCH (n:Entity)-[r]->() {ours} CALL (r) {{ DELETE r }} IN TRANSACTIONS OF 10000 ROWS")
        self.run(f"MATCH (n:Entity) {ours} CALL (n) {{ DETACH DELETE n }} IN TRANSACTIONS OF 10000 ROWS")

    def put_entities(self, rows: Iterable[dict[str, Any]], *, are_new: bool = False) -> None:
        """With `are_new`, Neo4j need not look for each one first."""
        for concept, group in _grouped(rows, "concept"):
            self.run(
                f"""UNWIND $rows AS row {"CREATE" if are_new else "MERGE"} (n:Entity {{graph: $graph, id: row.id}})
                SET n += row, n:{":".join(labels_of(concept))}""",
                rows=group,
            )

    def put_facts(self, rows: Iterable[dict[str, Any]], *, are_new: bool = False) -> None:
        """`rank` orders by weight and then by id, so that a hub is sorted on one property."""
        for relation, group in _grouped(rows, "relation"):
            self.run(
                f"""UNWIND $rows AS row
                MATCH (s:Entity {{graph: $graph, id: row[1]}}) MATCH (o:Entity {{graph: $graph, id: row[2]}})
                {"CREATE" if are_new else "MERGE"} (s)-[r:{type_of(relation)}]->(o)
                SET r.id = row[0], r.sources = row[3], r.rank = row[4]""",
                rows=[[r["id"], r["subject"], r["object"], r["sources"], r["id"] - (r["weight"] << 40)] for r in group],
            )

    def delete_entities(self, ids: list[int]) -> None:
        self.run("UNWIND $ids AS id MATCH (n:Entity {graph: $graph, id: id}) DETACH DELETE n", ids=ids)

    def delete_facts(self, by_subject: dict[int, list[int]]) -> None:
        self.run(
            "UNWIND $rows AS row MATCH (:Entity {graph: $graph, id: row[0]})-[r]->() WHERE r.id IN row[1] DELETE r",
            rows=[list(row) for row in by_subject.items()],
        )
