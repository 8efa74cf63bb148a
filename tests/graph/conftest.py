import os

import pytest

from cases.graph.building import graph_update
from cases.review.services import proposal_approve
from cases.sources.services import document_typed
from graphs.knowledge.models import Entity, Graph
from graphs.knowledge.neo import Neo4jStore
from graphs.knowledge.syncing import graph_sync
from graphs.ontology.relations import SIGNATURES
from graphs.places.divisions import division
from graphs.plans.models import Plan
from graphs.proposals.adding import proposals_add
from graphs.proposals.models import Kind, Proposal
from graphs.sources.models import Purpose
from portal.accounts.scope import ownership


@pytest.fixture
def neo4j(db, settings, monkeypatch):
    """A real server. Each test's graphs have keys of their own, and are deleted afterwards."""
    settings.NEO4J_URL = url = os.environ.get("BREAKWATER_TEST_NEO4J_URL", "")
    if not url:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("BREAKWATER_TEST_NEO4J_URL names no server")
    monkeypatch.setattr("graphs.knowledge.syncing.PATIENCE_SECONDS", 60)  # the machine may be busy
    yield url
    settings.NEO4J_URL = url
    for graph in Graph.objects.all():
        Neo4jStore(graph.key.hex).empty()


@pytest.fixture(params=["sql", "neo4j"])
def store(request):
    if request.param == "neo4j":
        request.getfixturevalue("neo4j")
    return request.param


@pytest.fixture
def settle(settings, bureau):
    """What the background job does."""

    def run(organisation=bureau):
        graph_update(organisation.pk)
        if settings.NEO4J_URL:
            graph_sync(organisation.pk)

    return run


@pytest.fixture
def file(operator, regulator):
    """`file("甲 causes 乙", ...)` files a report with those triples, or with `region` a plan, and approves them."""

    def make(
        *triples,
        region=None,
        by=operator,
        judge=regulator,
        approve=True,
        opening="",
        hazards=("typhoon",),
        status="approved",
    ):
        owner = ownership(by.organisation, by)
        text = "\n".join([opening, *triples, f"第{Proposal.objects.count()}号"])
        purpose = Purpose.PLAN if region else Purpose.NARRATIVE
        document = document_typed(name=f"来源{Proposal.objects.count()}", text=text, purpose=purpose, owner=owner)
        document.save()
        if region:
            place = division(region)
            details = {"region": region, "tier": place.tier, "hazards": list(hazards), "status": status}
            Plan.objects.create(document=document, title=f"{place.name}预案", revision="1", **details, **owner)
        proposals = proposals_add(document, [_draft(text, line) for line in triples])
        for proposal in proposals if approve else ():
            proposal_approve(actor=judge, proposal=proposal)
        return proposals

    return make


def _draft(text, line):
    subject, relation, target = line.split(" ")
    start, signature = text.index(line), SIGNATURES[relation]

    def end(words, at, concept):
        return {"text": words, "start": at, "end": at + len(words), "concept": concept}

    content = {
        "subject": end(subject, start, signature.domain[0]),
        "relation": relation,
        "object": end(target, start + len(line) - len(target), signature.range[0]),
    }
    span = {"passage_start": start, "passage_end": start + len(line)}
    return Proposal(kind=Kind.TRIPLE, content=content, proposed_by="test-1", **span)


@pytest.fixture
def entity(bureau):
    def find(name, context="", organisation=bureau):
        return Entity.objects.get(organisation=organisation, name=name, context__endswith=context)

    return find


@pytest.fixture
def around(api_as, regulator):
    """The store that answered, and the neighbourhood as sentences."""
    client = api_as(regulator)

    def ask(centre, **query):
        found = client.get(f"/api/entities/{centre.pk}/neighbourhood/", query).json()
        names = {node["id"]: node["name"] for node in found["nodes"]}
        edges = [f"{names[edge['subject']]} {edge['relation']} {names[edge['object']]}" for edge in found["edges"]]
        return found["store"], edges

    return ask
