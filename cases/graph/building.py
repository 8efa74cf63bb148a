"""Bringing a graph into step with review, one document at a time. Only the differences are written."""

import time
from collections import Counter
from collections.abc import Iterable
from functools import cache
from typing import Any

from django.db import transaction
from django.db.models import Exists, F, OuterRef, QuerySet

from cases.graph.naming import DOCUMENT, Identity, tidy
from cases.graph.reading import Said, document_said
from cases.graph.resolving import Resolver, shared_aliases
from graphs.knowledge.models import Entity, Fact, Graph, Name, PlanSeen, Stale, Statement, own_places
from graphs.knowledge.syncing import changes_note
from graphs.ontology.relations import Relation
from graphs.places.divisions import full_name
from graphs.plans.models import Plan
from graphs.proposals.models import Kind, Proposal
from graphs.sources.models import Document

# A body's many duties would otherwise crowd out its plans and members.
_LISTS = (Relation.HAS_DUTY, Relation.TRIGGERED_BY, Relation.HAS_LOSS)

Ends = tuple[int, str, int]


def documents_mark(organisation_id: int, document_ids: Iterable[int]) -> None:
    Stale.objects.bulk_create(Stale(organisation_id=organisation_id, document_id=key) for key in set(document_ids))


def documents_in_graph(organisation_id: int) -> QuerySet[Document]:
    approved = Proposal.objects.approved().filter(document=OuterRef("pk"), kind=Kind.TRIPLE)
    documents: QuerySet[Document] = Document.objects.for_organisation(organisation_id).filter(Exists(approved))
    return documents


def plans_changed() -> QuerySet[PlanSeen]:
    return PlanSeen.objects.exclude(status=F("plan__status"), revision=F("plan__revision"))


def graph_update(organisation_id: int, seconds: float | None = None) -> int:
    """Go through the documents that have changed, for as long as that takes or for so long. Returns how many remain."""
    began = time.monotonic()
    stale = Stale.objects.filter(organisation=organisation_id)
    changed = plans_changed().filter(organisation=organisation_id).exclude(plan__document__in=stale.values("document"))
    documents_mark(organisation_id, changed.values_list("plan__document", flat=True))
    # The newest first: it is what someone has just decided, and may be looking for.
    while document_id := stale.order_by("-id").values_list("document", flat=True).first():
        if seconds is not None and time.monotonic() - began > seconds:
            return stale.values("document").distinct().count()
        marks = list(stale.filter(document=document_id).values_list("id", flat=True))
        said = document_said(document_id, own_places(organisation_id))
        with transaction.atomic():
            graph = Graph.of(organisation_id, lock=True)
            if Stale.objects.filter(pk__in=marks).delete()[0]:  # or someone else has read it since
                _Writer(graph, said).write()
    return 0


def context_of(scope: str) -> str:
    if not scope.startswith(DOCUMENT):
        return full_name(scope) if scope else ""
    document = int(scope.removeprefix(DOCUMENT))
    title = Plan.objects.filter(document=document).values_list("title", flat=True).first()
    return tidy(title or Document.objects.values_list("name", flat=True).get(pk=document))


class _Writer:
    def __init__(self, graph: Graph, said: Said) -> None:
        self.graph, self.said = graph, said
        self.owner: dict[str, Any] = {"organisation_id": graph.organisation_id}
        self.here = {"document_id": said.document_id, **self.owner}
        self.touched: set[int] = set()  # entities that changed, or may have lost their last use

    def write(self) -> None:
        said, organisation_id = self.said, self.graph.organisation_id
        old_names = list(Name.objects.filter(**self.here))
        aliases = self._share_aliases(old_names)
        resolve = cache(Resolver(organisation_id, said.document_id, said.aliases, aliases))
        claims = [(resolve(a), link, resolve(b), proposal) for (a, link, b), proposal in said.claims]
        ids = self._entities([end for a, _, b, _ in claims for end in (a, b)])

        names = {(ids[resolve(name)], name.key, text, self._full_key(name)) for name, text in said.names}
        self._write_names(old_names, names)
        wanted = [((ids[a], link.value, ids[b]), proposal) for a, link, b, proposal in claims if a != b]
        facts = self._write_statements(wanted)
        self._drop_unused()
        if self.touched or facts:
            changes_note(self.graph, sorted(self.touched), facts)
        if said.plan:
            seen = {"status": said.plan.status, "revision": said.plan.revision}
            PlanSeen.objects.update_or_create(plan=said.plan, **self.owner, defaults=seen)

    def _full_key(self, name: Identity) -> str:
        return self.said.aliases[name].key if name in self.said.aliases else ""

    def _share_aliases(self, old_names: list[Name]) -> dict[str, str]:
        """The aliases as they will be. Other documents that use one whose meaning changes must follow."""
        organisation_id = self.graph.organisation_id
        given = {short.key: full.key for short, full in self.said.aliases.items()}
        before = shared_aliases(organisation_id)
        if given == {name.key: name.short_for for name in old_names if name.short_for}:
            return before
        after = shared_aliases(organisation_id, instead=(self.said.document_id, given))
        moved = {short for short, _ in before.items() ^ after.items()}
        entities = Name.objects.filter(key__in=moved, **self.owner).values("entity")
        users = Name.objects.filter(entity__in=entities).exclude(document=self.said.document_id)
        documents_mark(organisation_id, users.values_list("document", flat=True))
        return after

    def _entities(self, identities: list[Identity]) -> dict[Identity, int]:
        by_digest = {identity.digest: identity for identity in dict.fromkeys(identities)}
        entities = {
            entity.digest: entity
            for entity in Entity.objects.filter(digest__in=by_digest)
            if entity.organisation_id == self.graph.organisation_id  # in SQL, it could lead to the wrong index
        }
        context = cache(context_of)
        retitled = [entity for entity in entities.values() if entity.context != context(entity.scope)]
        for entity in retitled:
            entity.context = context(entity.scope)
        Entity.objects.bulk_update(retitled, ["context"])
        new = Entity.objects.bulk_create(
            Entity(digest=digest, **identity._asdict(), context=context(identity.scope), **self.owner)
            for digest, identity in by_digest.items()
            if digest not in entities
        )
        self.touched |= {entity.pk for entity in (*new, *retitled)}
        return {by_digest[entity.digest]: entity.pk for entity in (*entities.values(), *new)}

    def _write_names(self, old: list[Name], wanted: set[tuple[int, str, str, str]]) -> None:
        stored = {(name.entity_id, name.key, name.text, name.short_for): name.pk for name in old}
        gone = stored.keys() - wanted
        self.touched |= {entity for entity, *_ in gone}
        Name.objects.filter(pk__in=[stored[name] for name in gone]).delete()
        Name.objects.bulk_create(
            Name(entity_id=entity, key=key, text=text, short_for=full, **self.here)
            for entity, key, text, full in sorted(wanted - stored.keys())
        )

    def _write_statements(self, wanted: list[tuple[Ends, int | None]]) -> list[tuple[int, int]]:
        """Returns the subject and id of each fact that changed."""
        stored = {
            ((subject, relation, target), proposal): key
            for key, subject, relation, target, proposal in Statement.objects.filter(**self.here).values_list(
                "id", "fact__subject", "fact__relation", "fact__object", "proposal"
            )
        }
        added = [statement for statement in dict.fromkeys(wanted) if statement not in stored]
        gone = stored.keys() - set(wanted)
        facts = self._facts([ends for ends, _ in (*added, *gone)])
        Statement.objects.filter(pk__in=[stored[statement] for statement in gone]).delete()
        Statement.objects.bulk_create(
            Statement(fact=facts[ends], proposal_id=proposal, **self.here) for ends, proposal in added
        )
        # This document counts once as a source, however often it says a thing.
        before, after = {ends for ends, _ in stored}, {ends for ends, _ in wanted}
        return self._recount([facts[ends] for ends in after - before], [facts[ends] for ends in before - after])

    def _facts(self, wanted: list[Ends]) -> dict[Ends, Fact]:
        """Found by their objects, since it is subjects that gather thousands of facts."""
        stored = Fact.objects.filter(object__in={target for _, _, target in wanted})
        facts = {(fact.subject_id, fact.relation, fact.object_id): fact for fact in stored}
        new = Fact.objects.bulk_create(
            Fact(subject_id=ends[0], relation=ends[1], object_id=ends[2], **self.owner)
            for ends in dict.fromkeys(wanted)
            if ends not in facts
        )
        return facts | {(fact.subject_id, fact.relation, fact.object_id): fact for fact in new}

    def _recount(self, gained: list[Fact], lost: list[Fact]) -> list[tuple[int, int]]:
        born, dead = [fact for fact in gained if not fact.sources], [fact for fact in lost if fact.sources == 1]
        for facts, step in ((gained, 1), (lost, -1)):
            rows = Fact.objects.filter(pk__in=[fact.pk for fact in facts])
            rows.update(sources=F("sources") + step, weight=F("weight") + step)
        Fact.objects.filter(pk__in=[f.pk for f in born if f.relation not in _LISTS]).update(weight=F("weight") + 1)
        Fact.objects.filter(pk__in=[fact.pk for fact in dead]).delete()

        degrees = Counter(end for fact in born for end in (fact.subject_id, fact.object_id))
        degrees.subtract(end for fact in dead for end in (fact.subject_id, fact.object_id))
        for step in set(degrees.values()) - {0}:
            entities = Entity.objects.filter(pk__in=[key for key, change in degrees.items() if change == step])
            entities.update(degree=F("degree") + step)
        self.touched |= degrees.keys()
        return [(fact.subject_id, fact.pk) for fact in (*gained, *lost)]

    def _drop_unused(self) -> None:
        named = Name.objects.filter(entity=OuterRef("pk"))
        Entity.objects.filter(~Exists(named), pk__in=self.touched, degree=0).delete()
