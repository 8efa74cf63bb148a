"""The one place where a person's decision is written, recorded and announced."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from django.conf import settings
from django.utils import timezone
from django.utils.crypto import salted_hmac

from cases.incidents.life import review_noted
from graphs.proposals import signals
from graphs.proposals.content import triple_extent
from graphs.proposals.models import Basis, Kind, Outcome, Proposal, SecondReview, Status
from portal.accounts.models import User
from portal.audit.services import audit
from portal.errors import Conflict
from portal.notices import translatable


class AlreadyDone(Conflict):
    """The actor has done this very thing, so a browser that never got the first answer need not alarm anyone."""


class Change(NamedTuple):
    proposal: Proposal
    action: str  # its name in the history
    status: Status
    content: Any = None  # None puts back what was proposed
    reason: str = ""
    basis: str = Basis.SEEN
    batch_id: int | None = None
    version: int | None = None  # that the actor saw, if it may be older than `proposal`
    is_optional: bool = False  # passed over, and not a conflict, if someone else got there first


def changes_apply(actor: User, changes: Iterable[Change]) -> list[Proposal]:
    """Call it in a transaction, once the actor's right is checked. Returns the proposals that changed."""
    changed, withdrawn = [], []
    for change in sorted(changes, key=lambda change: change.proposal.pk):  # one order, so that none deadlock
        proposal = change.proposal
        before = _state(proposal)
        if not _write(actor, change):
            if change.is_optional:
                continue
            raise conflict_over(actor, proposal, change.version or proposal.version, change.status)
        audit(actor, f"proposal.{change.action}", proposal, before=before, after=_state(proposal))
        changed.append(proposal)
        if before["status"] == Status.APPROVED and (proposal.is_withdrawn or before["content"] != proposal.content):
            withdrawn.append(proposal)
        if before["status"] != Status.PENDING:
            proposal.second_reviews.filter(outcome=Outcome.WAITING).delete()
        elif proposal.basis == Basis.SEEN:
            _draw_for_second_review(actor, proposal)
    if changed:
        approved = [proposal for proposal in changed if proposal.status == Status.APPROVED]
        signals.decided.send(Proposal, actor=actor, changed=changed, approved=approved, withdrawn=withdrawn)
        review_noted(actor=actor, document_ids=list({proposal.document_id for proposal in changed}))
    return changed


def conflict_over(actor: User, proposal: Proposal, seen_version: int, wanted: Status) -> Conflict:
    """Say what happened to an item since the actor saw it."""
    now = Proposal.objects.select_related("decided_by").filter(pk=proposal.pk).first()
    if now and (now.status, now.version) == (wanted, seen_version + 1) and now.decided_by in (actor, None):
        return AlreadyDone(translatable("You have already done this. Nothing was changed."))
    if now and now.decided_by:
        name = now.decided_by.username
        return Conflict("This item has already been decided by %(name)s. Nothing was changed.", name=name)
    return Conflict("This item changed after you opened it. Nothing was saved: look at it again.")


def _state(proposal: Proposal) -> dict[str, Any]:
    state = {"status": proposal.status, "content": proposal.content}
    extras = {"reason": proposal.reason, "basis": proposal.basis, "batch": proposal.batch_id}
    return state | {name: value for name, value in extras.items() if value}


def _write(actor: User, change: Change) -> bool:
    """One conditional update, so that of two reviewers only the first changes anything."""
    proposal, now = change.proposal, timezone.now()
    if change.version not in (None, proposal.version):
        return False
    is_decided = change.status != Status.PENDING
    content = proposal.as_proposed if change.content is None else change.content
    columns = {
        "status": change.status,
        "content": content,
        "original": None if content == proposal.as_proposed else proposal.as_proposed,
        "reason": change.reason,
        "basis": change.basis if is_decided else "",
        "batch_id": change.batch_id,
        "decided_by": actor if is_decided else None,
        "decided_at": now if is_decided else None,
        "changed_at": now,
        "version": proposal.version + 1,
    }
    if proposal.status == Status.APPROVED and (change.status != Status.APPROVED or content != proposal.content):
        columns["withdrawn_at"] = now
    if proposal.kind == Kind.TRIPLE and (extent := triple_extent(content)):  # a correction may reach into the context
        columns["passage_start"] = min(proposal.passage_start, extent.start)
        columns["passage_end"] = max(proposal.passage_end, extent.end)
    if not Proposal.objects.filter(pk=proposal.pk, version=proposal.version, status=proposal.status).update(**columns):
        return False
    for name, value in columns.items():
        setattr(proposal, name, value)
    return True


def _draw_for_second_review(actor: User, proposal: Proposal) -> None:
    """Each item has one secret lot, so that undoing a decision and making it again cannot shake a second review off."""
    lot = int.from_bytes(salted_hmac("second review", str(proposal.pk)).digest()[:4]) / 2**32
    if lot < settings.SECOND_REVIEW_SHARE:
        SecondReview.objects.create(
            proposal=proposal,
            first_by=actor,
            first_status=proposal.status,
            first_content=proposal.content if proposal.original else None,
            first_reason=proposal.reason,
            **proposal.ownership(),
        )
