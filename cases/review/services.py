"""Deciding on a proposal. The page and the API both come through here.

`version` is the one that the actor saw. `identical` names triples of the same wording to treat in the same way.
"""

from collections.abc import Collection
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.utils.translation import gettext as _

from cases.review.changes import Change, changes_apply, conflict_over
from cases.review.kinds.registry import correction_of
from cases.review.rights import check_may_review, reviewable
from cases.review.selectors import decidable_unseen, sampled_in
from graphs.proposals.models import Basis, Kind, Outcome, Proposal, ProposalQuerySet, Status
from graphs.sources.models import Document
from portal.accounts.models import User
from portal.errors import Conflict


def proposal_approve(
    *, actor: User, proposal: Proposal, version: int | None = None, identical: Collection[int] = ()
) -> None:
    _decide(actor, Change(proposal, "approve", Status.APPROVED, version=version), identical)


def proposal_reject(
    *, actor: User, proposal: Proposal, reason: str = "", version: int | None = None, identical: Collection[int] = ()
) -> None:
    _decide(actor, Change(proposal, "reject", Status.REJECTED, reason=reason, version=version), identical)


def proposal_correct(*, actor: User, proposal: Proposal, version: int | None = None, **changes: Any) -> None:
    """Approve it with changes, which its kind defines and checks."""
    check_may_review(actor, proposal)
    _check_status(actor, proposal, Status.PENDING, version, Status.APPROVED)
    content = correction_of(proposal).apply(proposal, actor, **changes)
    action = "approve" if content == proposal.content else "correct"
    _decide(actor, Change(proposal, action, Status.APPROVED, content, version=version))


@transaction.atomic
def proposal_undo(
    *, actor: User, proposal: Proposal, version: int | None = None, identical: Collection[int] = ()
) -> None:
    """Take back one's own decision, with any correction, so that the item waits again."""
    check_may_review(actor, proposal)
    if proposal.status == Status.PENDING:
        raise conflict_over(actor, proposal, version or proposal.version, Status.PENDING)
    if proposal.decided_by_id != actor.pk:
        raise PermissionDenied(_("Only the regulator who made a decision can undo it."))
    twins = _twins(actor, proposal, identical).filter(decided_by=actor, basis=Basis.IDENTICAL)
    others = [Change(twin, "undo", Status.PENDING, is_optional=True) for twin in twins]
    changes_apply(actor, [Change(proposal, "undo", Status.PENDING, version=version), *others])
    _check_not_disputed(proposal)


@transaction.atomic
def proposal_withdraw(*, actor: User, proposal: Proposal, reason: str, version: int | None = None) -> None:
    """End an approval, whoever gave it. The item counts as rejected from now on."""
    check_may_review(actor, proposal)
    _check_status(actor, proposal, Status.APPROVED, version, Status.REJECTED)
    changes_apply(actor, [Change(proposal, "withdraw", Status.REJECTED, proposal.content, reason, version=version)])


@transaction.atomic
def proposal_reopen(*, actor: User, proposal: Proposal, version: int | None = None) -> None:
    """Send a rejected item back to the queue, whoever rejected it."""
    check_may_review(actor, proposal)
    _check_status(actor, proposal, Status.REJECTED, version, Status.PENDING)
    changes_apply(actor, [Change(proposal, "reopen", Status.PENDING, version=version)])
    _check_not_disputed(proposal)


@transaction.atomic
def _decide(actor: User, change: Change, identical: Collection[int] = ()) -> None:
    check_may_review(actor, change.proposal)
    _check_status(actor, change.proposal, Status.PENDING, change.version, change.status)
    twins = decidable_unseen(_twins(actor, change.proposal, identical))
    twins = twins.exclude(pk__in=sampled_in([change.proposal.document_id])) if identical else twins.none()
    others = [change._replace(proposal=twin, basis=Basis.IDENTICAL, version=None, is_optional=True) for twin in twins]
    changes_apply(actor, [change, *others])


def _twins(actor: User, proposal: Proposal, keys: Collection[int]) -> ProposalQuerySet:
    """Within one document only: the same words may name another city's body elsewhere."""
    same_document = reviewable(actor, Document.objects.filter(pk=proposal.document_id))
    return same_document.filter(pk__in=keys, kind=Kind.TRIPLE, wording=proposal.wording).exclude(pk=proposal.pk)


def _check_status(actor: User, proposal: Proposal, needed: Status, version: int | None, wanted: Status) -> None:
    if proposal.status == needed:
        return
    if proposal.status == Status.PENDING and version in (None, proposal.version):
        raise Conflict("This item has not been decided yet.")
    raise conflict_over(actor, proposal, version or proposal.version, wanted)


def _check_not_disputed(proposal: Proposal) -> None:
    """After the write, which waits for any second review that is being saved."""
    if proposal.second_reviews.filter(outcome=Outcome.DISPUTED).exists():
        raise Conflict("Two regulators disagree about this item, so it waits for adjudication. Nothing was changed.")
