"""Deciding on a proposal. The page and the API both come through here."""

import re
from typing import Any

from django.db import transaction
from django.utils import timezone

from graphs.ontology.relations import SIGNATURES, Concept, Relation
from graphs.proposals.content import MentionContent, TripleContent, mention_content
from graphs.proposals.models import Kind, Proposal, Status
from graphs.spans import Span
from portal.accounts.models import User
from portal.accounts.scope import check_may_decide
from portal.audit.services import audit
from portal.errors import Conflict
from portal.notices import InputError


def proposal_approve(*, actor: User, proposal: Proposal) -> None:
    _decide(actor, proposal, "approve", status=Status.APPROVED)


def proposal_reject(*, actor: User, proposal: Proposal, reason: str = "") -> None:
    _decide(actor, proposal, "reject", status=Status.REJECTED, reason=reason)


def triple_correct(*, actor: User, proposal: Proposal, subject: str, relation: Relation, target: str) -> None:
    """Approve a triple in other words. Both ends must stand in the passage, so it still carries its evidence."""
    check_may_decide(actor, proposal)
    if proposal.kind != Kind.TRIPLE:
        raise InputError("Only a triple can be corrected in this way.")
    signature = SIGNATURES[relation]
    corrected: TripleContent = {
        "subject": _locate(subject, proposal, proposal.content["subject"], signature.domain),
        "relation": relation,
        "object": _locate(target, proposal, proposal.content["object"], signature.range),
    }
    if corrected["subject"]["text"] == corrected["object"]["text"]:
        raise InputError("The subject and the object must differ.")
    if corrected == proposal.content:
        proposal_approve(actor=actor, proposal=proposal)
    else:
        _decide(actor, proposal, "correct", status=Status.APPROVED, content=corrected, original=proposal.content)


def _locate(words: str, proposal: Proposal, before: MentionContent, concepts: tuple[Concept, ...]) -> MentionContent:
    """Where the words stand in the passage, whatever the spacing. Of several places, the nearest to the old one."""
    text = proposal.document.text
    pattern = re.compile(r"\s*".join(map(re.escape, "".join(words.split()))))
    found = [Span(*match.span()) for match in pattern.finditer(text, *proposal.span) if match[0]]
    if not found:
        raise InputError("“%(words)s” is not in the passage. Copy the words as they stand.", words=words)
    span = min(found, key=lambda candidate: abs(candidate.start - before["start"]))
    return mention_content(span.of(text), span, before["concept"] if before["concept"] in concepts else concepts[0])


@transaction.atomic
def _decide(actor: User, proposal: Proposal, action: str, **changes: Any) -> None:
    check_may_decide(actor, proposal)
    pending = Proposal.objects.for_user(actor).filter(pk=proposal.pk, status=Status.PENDING)
    if not pending.update(decided_by=actor, decided_at=timezone.now(), **changes):
        raise Conflict("This item has already been decided. Nothing was changed.")
    before = {"status": Status.PENDING, "content": proposal.content}
    proposal.refresh_from_db()
    after = {"status": proposal.status, "content": proposal.content, "reason": proposal.reason}
    audit(actor, f"proposal.{action}", proposal, before=before, after=after)
