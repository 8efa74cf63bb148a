import pytest

from cases.incidents.models import Incident
from cases.sources.services import document_typed
from graphs.proposals.adding import proposals_add
from graphs.proposals.models import Kind, Proposal
from graphs.sources.models import Purpose
from portal.accounts.models import User
from portal.accounts.scope import ownership


@pytest.fixture
def colleague(bureau):
    return User.objects.create(username="colleague", organisation=bureau, is_regulator=True)


@pytest.fixture
def source(operator):
    """`source(text)` is a document that the operator filed; with `live`, in an incident that is live or past."""

    def file(text, *, live=None, by=operator):
        owner = ownership(by.organisation, by)
        document = document_typed(name=text[:10], text=text, purpose=Purpose.NARRATIVE, owner=owner)
        document.save()
        if live is not None:
            Incident.objects.create(title="t", narrative=text, is_live=live, **owner).documents.add(document)
        return document

    return file


@pytest.fixture
def draft():
    """`draft(document, subject, object, line=0)` is an unsaved triple "causes", whose passage is that line."""

    def make(document, subject, target, line=0, **fields):
        lines = document.text.split("\n")
        start = sum(len(earlier) + 1 for earlier in lines[:line])

        def end(words):
            at = document.text.index(words, start)
            return {"text": words, "start": at, "end": at + len(words), "concept": "event"}

        content = {"subject": end(subject), "relation": "causes", "object": end(target)}
        span = {"passage_start": start, "passage_end": start + len(lines[line])}
        return Proposal(kind=Kind.TRIPLE, content=content, proposed_by="test-1", **span, **fields)

    return make


@pytest.fixture
def proposal(source, draft):
    document = source("𠮷田港🌀<b>值班</b>报告。风暴潮导致海水倒灌和道路积水。\n港区随后停电。", live=True)
    return proposals_add(document, [draft(document, "风暴潮", "海水倒灌")])[0]


@pytest.fixture
def many(source, draft):
    """`many(count)` proposes so many different triples in one document, a line each."""

    def propose(count, **options):
        document = source("\n".join(f"大风导致{number}号吊机停用。" for number in range(count)), **options)
        return proposals_add(document, [draft(document, "大风", f"{n}号吊机停用", n) for n in range(count)])

    return propose


@pytest.fixture
def act(api_as):
    """`act(user, proposal, "approve", version=1)` posts to the API."""
    return lambda user, item, action, **body: api_as(user).post(f"/api/proposals/{item.pk}/{action}/", body)
