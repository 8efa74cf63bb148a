"""The one way in which items enter review."""

import json
from collections.abc import Hashable, Iterable
from typing import Any

from django.db import transaction
from django.db.models import ProtectedError

from graphs.proposals import signals
from graphs.proposals.content import wording_digest
from graphs.proposals.models import Kind, Proposal, Status, doubt_of
from graphs.sources.models import Document
from portal.audit.services import audit

_REVISED = ("content", "passage_start", "passage_end", "proposed_by", "provenance", "flags", "notices", "doubt")


@transaction.atomic
def proposals_add(document: Document, drafts: Iterable[Proposal]) -> list[Proposal]:
    """Store the unsaved proposals that are new to the document, and return those.

    A draft needs `kind`, `content`, `proposed_by` and its passage. What was proposed before, or reached by a
    correction, is not proposed again. A draft with a `slot` takes the place of the pending item in that slot, and is
    dropped if a person has decided that item.
    """
    drafts = list(drafts)
    Document.objects.select_for_update(no_key=True).only("id").get(pk=document.pk)  # two extractors take turns
    known: dict[Hashable, Proposal] = {}
    for old in document.proposals.filter(kind__in={draft.kind for draft in drafts}):
        known |= {_identity(old, content): old for content in (old.content, old.as_proposed)}

    new = []
    for draft in drafts:
        _complete(draft, document)
        earlier = known.setdefault(_identity(draft, draft.content), draft)
        if earlier is draft:
            new.append(draft)
        elif draft.slot and earlier.pk:
            _revise(earlier, draft)
    if Proposal.objects.bulk_create(new, batch_size=500):
        signals.added.send(Proposal, document=document)
    return new


@transaction.atomic
def proposal_drop(proposal: Proposal) -> bool:
    """Delete it, unless someone has ever decided it or commented on it."""
    untouched = Proposal.objects.filter(pk=proposal.pk, status=Status.PENDING, changed_at=None)
    try:
        return bool(untouched.select_for_update().first() and untouched.delete()[0])
    except ProtectedError:
        return False


def _identity(proposal: Proposal, content: Any) -> Hashable:
    if proposal.slot:
        return proposal.kind, proposal.slot
    if proposal.kind == Kind.TRIPLE:
        return wording_digest(content), content["object"]["start"]
    return proposal.kind, json.dumps(content, sort_keys=True)


def _complete(draft: Proposal, document: Document) -> None:
    draft.document = document
    draft.organisation_id, draft.filed_to_id = document.organisation_id, document.filed_to_id
    draft.filed_by_id = document.filed_by_id
    draft.flags = sorted(set(draft.flags))
    draft.doubt = doubt_of(draft.flags)
    if draft.kind == Kind.TRIPLE:
        draft.relation, draft.wording = draft.content["relation"], wording_digest(draft.content)


def _revise(earlier: Proposal, draft: Proposal) -> None:
    if json.loads(json.dumps([draft.content, draft.flags])) == [earlier.content, earlier.flags]:
        return
    unchanged = Proposal.objects.filter(pk=earlier.pk, status=Status.PENDING, version=earlier.version)
    if unchanged.update(version=earlier.version + 1, **{name: getattr(draft, name) for name in _REVISED}):
        audit(None, "proposal.revise", earlier, before={"content": earlier.content}, after={"content": draft.content})
