"""Keeping Neo4j's copy in step with SQL, and choosing the store that answers."""

import secrets
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from typing import Any, TypeVar

from django.db.models import Q, QuerySet
from django.utils import timezone

from graphs.knowledge.models import Entity, Fact, Graph, Unsent
from graphs.knowledge.neo import ENTITY_FIELDS, FACT_FIELDS, Neo4jStore, Unavailable, is_configured
from graphs.knowledge.sql import SqlStore
from graphs.knowledge.store import Filter, Store
from portal.errors import Conflict

BATCH = 5000
PATIENCE_SECONDS = 1.5  # after which a page stops waiting for Neo4j
RETRY_AFTER = timedelta(seconds=20)
LEASE = timedelta(minutes=3)

Answer = TypeVar("Answer")
# The driver has no time limit for a server that accepts a query and then hangs. Its threads start when first needed.
_askers = ThreadPoolExecutor(max_workers=4)


def changes_note(graph: Graph, entities: Iterable[int], facts: Iterable[tuple[int, int]]) -> None:
    """Call it with the graph locked. Facts come as (subject, id), and follow the entities that they join."""
    if not is_configured():
        graph.note(stamp="")  # any copy from earlier days is now behind, by changes that nobody listed
        return
    changes = [*((entity, None) for entity in entities), *facts]
    rows = (Unsent(organisation_id=graph.organisation_id, entity=entity, fact=fact) for entity, fact in changes)
    Unsent.objects.bulk_create(rows)


def is_copied(graph: Graph) -> bool:
    unsent = Unsent.objects.filter(organisation=graph.organisation_id)
    return is_configured() and bool(graph.stamp) and not graph.failure and not unsent.exists()


def ask(organisation_id: int, question: Callable[[Store], Answer]) -> Answer:
    """From Neo4j if it is up to date and answers, and otherwise from SQL. Only the first to find it down waits."""
    graph = Graph.objects.filter(organisation=organisation_id).first() if is_configured() else None
    if graph and is_copied(graph):
        store = Neo4jStore(graph.key.hex)
        asked = _askers.submit(lambda: [question(store)] if store.stamp() == graph.stamp else [])
        try:
            for answer in asked.result(PATIENCE_SECONDS):
                return answer
            # Unless a sync is only halfway through changing both stamps.
            if Graph.objects.filter(pk=graph.pk, stamp=graph.stamp, syncing_until=None).exists():
                _note_failure(graph, "its copy is not the one that was last written")
        except (Unavailable, TimeoutError) as error:
            asked.cancel()
            _note_failure(graph, str(error) or "no answer in time")
    return question(SqlStore(organisation_id))


def graph_sync(organisation_id: int, *, rebuild: bool = False) -> None:
    """Send what Neo4j lacks. It is safe to repeat, and to cut short. Raises Unavailable."""
    graph = Graph.of(organisation_id)
    free = Graph.objects.filter(Q(syncing_until=None) | Q(syncing_until__lt=timezone.now()), pk=graph.pk)
    if not free.update(syncing_until=timezone.now() + LEASE):
        raise Conflict("The graph is being copied to Neo4j already. Try again when that is done.")
    graph.refresh_from_db()
    store = Neo4jStore(graph.key.hex)
    try:
        if rebuild or not graph.stamp or store.stamp() != graph.stamp:
            _copy_all(graph, store)
        while changes := list(Unsent.objects.filter(organisation=organisation_id).order_by("id")[:BATCH]):
            _send(changes, store)
            graph.note(syncing_until=timezone.now() + LEASE)
        _warm(store)
        store.set_stamp(stamp := secrets.token_hex(16))
        graph.note(stamp=stamp, synced_at=timezone.now(), failure="", retry_at=None)
    except Unavailable as error:
        _note_failure(graph, str(error))
        raise
    finally:
        graph.note(syncing_until=None)


def _note_failure(graph: Graph, cause: str) -> None:
    graph.note(failure=cause[:300], retry_at=timezone.now() + RETRY_AFTER)


def _copy_all(graph: Graph, store: Neo4jStore) -> None:
    """What changes meanwhile is listed as unsent, and follows."""
    graph.note(stamp="")
    store.empty()
    Unsent.objects.filter(organisation=graph.organisation_id).delete()
    for model, fields, put in ((Entity, ENTITY_FIELDS, store.put_entities), (Fact, FACT_FIELDS, store.put_facts)):
        for rows in in_batches(model.objects.filter(organisation=graph.organisation_id), fields):
            put(rows, are_new=True)
            graph.note(syncing_until=timezone.now() + LEASE)


def in_batches(records: QuerySet[Any], fields: tuple[str, ...]) -> Iterator[list[dict[str, Any]]]:
    """No cursor stays open between batches, so the caller may write."""
    ids = sorted(records.values_list("id", flat=True))
    for start in range(0, len(ids), BATCH):
        yield list(records.model.objects.filter(pk__in=ids[start : start + BATCH]).order_by("id").values(*fields))


def _send(changes: list[Unsent], store: Neo4jStore) -> None:
    """Each row is sent as it is now, or deleted if it is gone."""
    entity_ids = {change.entity for change in changes if change.fact is None}
    subjects = {change.fact: change.entity for change in changes if change.fact is not None}
    entities = list(Entity.objects.filter(pk__in=entity_ids).values(*ENTITY_FIELDS))
    facts = list(Fact.objects.filter(pk__in=subjects).values(*FACT_FIELDS))
    gone = defaultdict(list)
    for fact in subjects.keys() - {row["id"] for row in facts}:
        gone[subjects[fact]].append(fact)
    store.delete_facts(gone)
    store.delete_entities(list(entity_ids - {row["id"] for row in entities}))
    store.put_entities(entities)
    store.put_facts(facts)
    Unsent.objects.filter(pk__in=[change.pk for change in changes]).delete()


def _warm(store: Neo4jStore) -> None:
    """A server that has just started takes longer to plan a query than a page will wait."""
    for concepts in ([], ["event"]):
        for relations in ([], ["causes"]):
            store.hops([0], Filter(concepts, relations), 1)
    store.plans([0])
    store.duties(0)
