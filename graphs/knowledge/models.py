"""Each organisation has a graph of its own, made from the approved triples that it sees.

A triple filed to a bureau is thus in two graphs, and neither the bureau's other facts nor its merges reach the filer.
Only `Ruling` and `OwnPlace` are people's work: all the rest can be made again.
"""

import uuid
from typing import Any, Self

from django.db import models
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from graphs.ontology.relations import LINKS, Concept, Relation, Tie
from graphs.plans.models import Plan
from graphs.proposals.models import Proposal
from graphs.sources.models import Document
from portal.accounts.models import Organisation
from portal.accounts.scope import Record
from portal.jobs.models import Job

KEY_LENGTH = 300


class GraphQuerySet(models.QuerySet[Record]):
    def for_user(self, user: Any) -> Self:
        return self.filter(organisation=user.organisation_id) if user.is_active else self.none()


class InGraph(models.Model):
    organisation = models.ForeignKey(Organisation, models.PROTECT, related_name="+", db_index=False)

    class Meta:
        abstract = True


class Graph(models.Model):
    """The row that writers of a graph lock, and the state of its copy in Neo4j."""

    organisation = models.OneToOneField(Organisation, models.PROTECT, related_name="+")
    key = models.UUIDField(default=uuid.uuid4)  # its name in Neo4j, which other installations may share
    # Written to both stores by each sync. If they differ, one was emptied or restored, and the copy is made again.
    stamp = models.CharField(max_length=32, blank=True)
    synced_at = models.DateTimeField(null=True, blank=True)
    syncing_until = models.DateTimeField(null=True, blank=True)  # a lease, so that two syncs never interleave
    failure = models.CharField(max_length=300, blank=True)
    retry_at = models.DateTimeField(null=True, blank=True)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, blank=True, related_name="+")

    class Meta:
        verbose_name = verbose_name_plural = _("Knowledge graph")

    def __str__(self) -> str:
        return str(self.key)

    @classmethod
    def of(cls, organisation_id: int, *, lock: bool = False) -> "Graph":
        graphs = cls.objects.select_for_update(no_key=True) if lock else cls.objects.all()
        return graphs.get_or_create(organisation_id=organisation_id)[0]

    def note(self, **fields: Any) -> None:
        for name, value in fields.items():
            setattr(self, name, value)
        self.save(update_fields=list(fields))


class Entity(InGraph):
    digest = models.CharField(max_length=32)  # of its concept, scope and name, which may be too long to index
    concept = models.CharField(max_length=20)
    scope = models.CharField(
        max_length=40, blank=True
    )  # where the name means this: a division, a document, or anywhere
    name = models.TextField()
    context = models.CharField(max_length=300, blank=True)  # the scope in words
    degree = models.PositiveIntegerField(default=0)

    objects = GraphQuerySet["Entity"].as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["digest", "organisation"], name="one_entity_an_identity")]
        indexes = [models.Index(fields=["organisation", "-degree", "id", "concept"], name="entity_hubs")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("graph:entity", args=[self.pk])

    @property
    def kind(self) -> Concept:
        return Concept(self.concept)


class Fact(InGraph):
    """An edge. Its ends never change: after a merge it is a new row."""

    subject = models.ForeignKey(Entity, models.DO_NOTHING, related_name="+", db_index=False)
    relation = models.CharField(max_length=30)
    object = models.ForeignKey(Entity, models.DO_NOTHING, related_name="+", db_index=False)
    sources = models.PositiveIntegerField(default=0)  # documents
    weight = models.PositiveIntegerField(default=0)  # the order in which a crowded entity shows its facts

    objects = GraphQuerySet["Fact"].as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["subject", "object", "relation"], name="one_edge_a_fact")]
        indexes = [
            models.Index(fields=["subject", "-weight", "id"], name="facts_out"),
            models.Index(fields=["object", "-weight", "id"], name="facts_in"),
            models.Index(fields=["organisation", "relation"], name="facts_by_relation"),
        ]

    def __str__(self) -> str:
        return f"fact {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("graph:fact", args=[self.pk])

    @property
    def link(self) -> Relation | Tie:
        return LINKS[self.relation]


class Statement(InGraph):
    """One piece of evidence for a fact. It has no proposal if it is the scope of an approved plan."""

    fact = models.ForeignKey(Fact, models.DO_NOTHING, related_name="statements")
    document = models.ForeignKey(Document, models.PROTECT, related_name="+")
    # It may outlive a deleted proposal for a moment, until its document is gone through again.
    proposal = models.ForeignKey(
        Proposal, models.DO_NOTHING, null=True, related_name="+", db_constraint=False, db_index=False
    )

    def __str__(self) -> str:
        return f"statement {self.pk}"


class Name(InGraph):
    """What a document calls an entity. A key is an identity before aliases and rulings are followed."""

    entity = models.ForeignKey(Entity, models.DO_NOTHING, related_name="names")
    document = models.ForeignKey(Document, models.PROTECT, related_name="+")
    text = models.CharField(max_length=KEY_LENGTH)
    key = models.CharField(max_length=KEY_LENGTH)
    short_for = models.CharField(
        max_length=KEY_LENGTH, blank=True
    )  # the key of its full name, if this document gives it

    objects = GraphQuerySet["Name"].as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["organisation", "key"], name="names_by_key"),
            models.Index(fields=["organisation", "document"], name="names_by_document"),
            models.Index(
                fields=["organisation", "short_for", "key"], condition=~models.Q(short_for=""), name="aliases"
            ),
        ]

    def __str__(self) -> str:
        return self.text


class Ruling(InGraph):
    """A regulator's word on what a name means, everywhere or in one document. A name that means itself is split off."""

    key = models.CharField(max_length=KEY_LENGTH)
    document = models.ForeignKey(Document, models.PROTECT, null=True, related_name="+")
    means = models.CharField(max_length=KEY_LENGTH)

    class Meta:
        indexes = [models.Index(fields=["organisation", "key"], name="rulings_by_key")]

    def __str__(self) -> str:
        return f"{self.key} = {self.means}"


class Stale(InGraph):
    """A document to go through again. Marks are only ever added and deleted, so none is lost in a race."""

    document = models.ForeignKey(Document, models.PROTECT, related_name="+")

    def __str__(self) -> str:
        return f"document {self.document_id}"


class PlanSeen(InGraph):
    """A plan as it was when its facts were last worked out."""

    plan = models.ForeignKey(Plan, models.CASCADE, related_name="+")
    status = models.CharField(max_length=10)
    revision = models.CharField(max_length=64)

    def __str__(self) -> str:
        return f"plan {self.plan_id}"


class Unsent(InGraph):
    """A change that Neo4j has not had yet: to an entity or, with `fact`, to a fact whose subject that entity is."""

    entity = models.BigIntegerField()
    fact = models.BigIntegerField(null=True)

    class Meta:
        indexes = [models.Index(fields=["organisation", "id"], name="unsent_in_order")]

    def __str__(self) -> str:
        return f"change {self.pk}"


class OwnPlace(InGraph):
    """A place that the gazetteer lacks, such as a port area."""

    name = models.CharField(_("place name"), max_length=40)
    region = models.CharField(_("lies in"), max_length=40)  # a code of graphs.places
    is_used = models.BooleanField(_("in use"), default=True)

    class Meta:
        verbose_name = _("place")
        verbose_name_plural = _("places")
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["organisation", "name"], name="one_place_a_name")]

    def __str__(self) -> str:
        return self.name


def own_places(organisation_id: int) -> dict[str, str]:
    """For `find_places`: each name with the code of the division that it lies in."""
    return dict(OwnPlace.objects.filter(organisation=organisation_id, is_used=True).values_list("name", "region"))
