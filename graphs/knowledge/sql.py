"""The graph as the database answers it."""

from collections.abc import Iterable, Sequence

from django.db.models import F, QuerySet, Subquery, Window
from django.db.models.functions import RowNumber

from graphs.knowledge.models import Entity, Fact
from graphs.knowledge.store import Duty, Edge, Filter, Hop, Node
from graphs.ontology.relations import Relation, Tie


def node_of(entity: Entity) -> Node:
    return Node(*(getattr(entity, name) for name in Node._fields))


class SqlStore:
    """No edge joins two graphs, so only the starts are checked. That also keeps each query on the index of its ends."""

    name = "sql"

    def __init__(self, organisation_id: int) -> None:
        self._organisation_id = organisation_id

    def hops(self, starts: Sequence[int], only: Filter, limit: int, skip: int = 0) -> list[Hop]:
        ranked: dict[int, list[tuple[int, Edge, int]]] = {start: [] for start in self._ours(starts)}
        for near, far in (("subject", "object"), ("object", "subject")):
            facts = Fact.objects.filter(**{f"{near}__in": list(ranked)})
            if only.relations:
                facts = facts.filter(relation__in=only.relations)
            if only.concepts:
                facts = facts.filter(**{f"{far}__concept__in": only.concepts})
            best = _best(facts, near, skip + limit) if len(ranked) > 1 else facts.order_by("-weight", "id")
            rows = best.values_list("weight", *Edge._fields)
            for weight, *columns in rows[: len(ranked) * (skip + limit)]:
                edge = Edge(*columns)
                ranked[getattr(edge, near)].append((-weight, edge, getattr(edge, far)))
        kept = [(start, *row[1:]) for start, rows in ranked.items() for row in sorted(rows)[skip : skip + limit]]
        return self._with_ends(kept)

    def plans(self, events: Sequence[int]) -> list[Hop]:
        facts = Fact.objects.filter(subject__in=self._ours(events), relation=Tie.COVERED_BY).order_by("id")
        edges = map(Edge._make, facts.values_list(*Edge._fields))
        return self._with_ends([(edge.subject, edge, edge.object) for edge in edges])

    def duties(self, plan: int) -> list[Duty]:
        bodies = Fact.objects.filter(subject__in=self._ours([plan]), relation=Tie.ASSIGNS).values("object")
        scope = Subquery(Entity.objects.filter(pk=plan).values("scope"))
        facts = Fact.objects.filter(subject__in=bodies, relation=Relation.HAS_DUTY, object__scope=scope)
        facts = facts.select_related("subject", "object").order_by("id")
        return [Duty(node_of(fact.subject), fact.pk, node_of(fact.object)) for fact in facts]

    def _ours(self, ids: Sequence[int]) -> list[int]:
        owners = dict(Entity.objects.filter(pk__in=ids).values_list("id", "organisation"))
        return [key for key in ids if owners.get(key) == self._organisation_id]

    def _with_ends(self, hops: Iterable[tuple[int, Edge, int]]) -> list[Hop]:
        hops = list(hops)
        rows = Entity.objects.filter(pk__in={end for _, _, end in hops}).values_list(*Node._fields)
        nodes = {node.id: node for node in map(Node._make, rows)}
        return [Hop(start, edge, nodes[end]) for start, edge, end in hops if end in nodes]  # one may just have gone


def _best(facts: QuerySet[Fact], end: str, count: int) -> QuerySet[Fact]:
    place = Window(RowNumber(), partition_by=F(end), order_by=["-weight", "id"])
    return facts.annotate(place=place).filter(place__lte=count)
