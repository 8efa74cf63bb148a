"""What people do to a graph. A ruling is kept apart from the graph, so it outlasts every rebuild."""

from django.db import transaction
from django.db.models import Q

from cases.graph.building import documents_in_graph, documents_mark
from cases.graph.naming import Identity, document_scope
from cases.graph.tasks import graph_queue
from graphs.knowledge.models import Entity, Fact, Graph, Name, Ruling, Statement
from graphs.ontology.relations import STATED_CONCEPTS, Concept
from portal.accounts.models import Role, User
from portal.audit.services import audit
from portal.notices import InputError


def identity_of(entity: Entity) -> Identity:
    return Identity(entity.concept, entity.scope, entity.name)


def can_merge(entity: Entity) -> bool:
    return entity.kind not in (*STATED_CONCEPTS, Concept.PLAN)


@transaction.atomic
def entity_merge(*, actor: User, entity: Entity, into: Entity) -> None:
    """From now on every name of `entity` means `into`, in documents still to come as well."""
    actor.require(Role.REGULATOR)
    if entity == into or entity.concept != into.concept or not can_merge(entity):
        raise InputError("Only two different bodies, posts, places, events or levels of the same kind can be merged.")
    _rule(entity, identity_of(entity), identity_of(into))
    audit(actor, "entity.merge", into, before={"text": _described(entity)}, after={"text": _described(into)})


@transaction.atomic
def name_split(*, actor: User, name: Name, only_here: bool) -> Identity:
    """Make a name an entity of its own: wherever it is used, or as its one document uses it. Returns that entity."""
    actor.require(Role.REGULATOR)
    entity, written = name.entity, Identity.parse(name.key)
    apart = written._replace(scope=document_scope(name.document_id)) if only_here else written
    if apart == identity_of(entity):
        raise InputError("“%(name)s” is this entity's own name, so there is nothing to split it from.", name=name.text)
    _rule(entity, apart, apart)
    if only_here:
        _rule(entity, written, apart, name.document_id)
    else:
        using = entity.names.filter(key=name.key).values("document")
        Ruling.objects.filter(organisation=entity.organisation_id, key=name.key, document__in=using).delete()
    audit(actor, "entity.split", entity, before={"text": _described(entity)}, after={"text": name.text})
    return apart


@transaction.atomic
def graph_rebuild(*, actor: User) -> None:
    """Go through every document again, and make Neo4j's copy anew. Pages keep working meanwhile."""
    actor.require(Role.ADMIN)
    graph = Graph.of(actor.organisation_id, lock=True)
    documents_mark_all(actor.organisation_id)
    graph.note(stamp="", retry_at=None)
    graph_queue(actor.organisation_id)
    audit(actor, "graph.rebuild", graph)


def documents_mark_all(organisation_id: int) -> None:
    documents_mark(organisation_id, documents_in_graph(organisation_id).values_list("id", flat=True))


def _rule(entity: Entity, name: Identity, means: Identity, document_id: int | None = None) -> None:
    organisation_id = entity.organisation_id
    Graph.of(organisation_id, lock=True)
    where = {"organisation_id": organisation_id, "key": name.key, "document_id": document_id}
    Ruling.objects.update_or_create(defaults={"means": means.key}, create_defaults=None, **where)
    facts = Fact.objects.filter(Q(subject=entity) | Q(object=entity))
    stating = Statement.objects.filter(fact__in=facts).values_list("document", flat=True).distinct()
    documents_mark(organisation_id, [*stating, *entity.names.values_list("document", flat=True)])


def _described(entity: Entity) -> str:
    return f"{entity.name} ({entity.context})" if entity.context else entity.name
