"""Blind second reviews, and the adjudication of those that disagree with the first."""

from typing import Any, Literal

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from cases.discussion.blind import undoable_by
from cases.review.changes import AlreadyDone, Change, changes_apply
from cases.review.kinds.registry import correction_of
from cases.review.rights import check_may_review, reviewable_among
from graphs.proposals.models import Outcome, Proposal, SecondReview, Status
from portal.accounts.models import Role, User
from portal.audit.services import audit
from portal.errors import Conflict
from portal.notices import Notice, translatable
from portal.notifications.services import holders, notify

Side = Literal["first", "second"]


def check_may_give_second_review(actor: User, review: SecondReview) -> None:
    check_may_review(actor, review.proposal)
    if review.first_by_id == actor.pk:
        raise PermissionDenied(_("You gave the first review, so someone else must give the second."))


@transaction.atomic
def second_review_give(
    *, actor: User, review: SecondReview, status: Status, reason: str = "", changes: dict[str, Any] | None = None
) -> None:
    """The first decision stands until someone adjudicates."""
    check_may_give_second_review(actor, review)
    proposal = Proposal.objects.select_for_update().get(pk=review.proposal_id)
    content = correction_of(proposal).apply(proposal, actor, **changes) if changes else None
    content = None if content == proposal.as_proposed else content
    agrees = (status, _substance(content)) == (review.first_status, _substance(review.first_content))
    answer = {"status": status, "content": content, "reason": reason}
    outcome = Outcome.AGREED if agrees else Outcome.DISPUTED
    waiting = SecondReview.objects.filter(pk=review.pk, outcome=Outcome.WAITING)
    if not waiting.update(outcome=outcome, decided_by=actor, decided_at=timezone.now(), **answer):
        if SecondReview.objects.filter(pk=review.pk, decided_by=actor, status=status).exists():
            raise AlreadyDone(translatable("You have already done this. Nothing was changed."))
        raise Conflict("This item no longer needs a second review. Nothing was changed.")
    review.refresh_from_db()
    audit(actor, "review.second", proposal, after=answer | {"outcome": outcome})
    if not agrees:
        message = Notice.of("Two regulators disagree about an item, and it needs adjudication.")
        notify(adjudicators(review), message, reverse("review:disputes"), actor=actor)


def _substance(content: Any) -> Any:
    """Two corrections of a snapshot agree if their values do. Its evidence names whoever corrected it."""
    return content.get("snapshot", content) if content else None


@transaction.atomic
def second_review_undo(*, actor: User, review: SecondReview) -> None:
    check_may_give_second_review(actor, review)
    proposal = Proposal.objects.select_for_update().get(pk=review.proposal_id)
    recent = SecondReview.objects.filter(undoable_by(actor), pk=review.pk)
    recent = recent.exclude(created_at__lt=proposal.changed_at or review.created_at)  # the first decision must stand
    blank = {"status": Status.PENDING, "content": None, "reason": "", "decided_by": None, "decided_at": None}
    if not recent.update(outcome=Outcome.WAITING, **blank):
        raise Conflict("You can undo only your own second review, within a minute and before it is adjudicated.")
    audit(actor, "review.undo", review.proposal, before={"status": review.status, "content": review.content})
    review.refresh_from_db()


def adjudicators(review: SecondReview) -> list[User]:
    """A third regulator. Where there is none, either of the two may give way to the other."""
    regulators = holders(Role.REGULATOR, review).filter(is_active=True)
    entitled = [user for user in regulators if reviewable_among(user, [review.proposal])]
    return [user for user in entitled if user.pk not in (review.first_by_id, review.decided_by_id)] or entitled


def own_side(user: User, review: SecondReview) -> Side | None:
    return "first" if user.pk == review.first_by_id else "second" if user.pk == review.decided_by_id else None


def check_may_adjudicate(actor: User, review: SecondReview) -> None:
    check_may_review(actor, review.proposal)
    if actor not in adjudicators(review):
        raise PermissionDenied(_("You are one of the two who disagree, so a third regulator must adjudicate."))


@transaction.atomic
def dispute_settle(*, actor: User, review: SecondReview, side: Side) -> None:
    """Make one of the two answers the item's decision, in the adjudicator's name."""
    check_may_adjudicate(actor, review)
    if side == own_side(actor, review):
        raise PermissionDenied(_("You cannot uphold your own answer. You can only give way to the other."))
    proposal = Proposal.objects.select_for_update().get(pk=review.proposal_id)
    # As the adjudicator read it: the second answer may have been taken back, and another given.
    disputed = SecondReview.objects.filter(pk=review.pk, outcome=Outcome.DISPUTED, decided_at=review.decided_at)
    if not disputed.update(outcome=Outcome.SETTLED, settled_by=actor, settled_at=timezone.now()):
        raise Conflict("This item does not wait for adjudication. Nothing was changed.")
    review.refresh_from_db()
    first = (review.first_status, review.first_content, review.first_reason)
    status, content, reason = first if side == "first" else (review.status, review.content, review.reason)
    changes_apply(actor, [Change(proposal, "adjudicate", Status(status), content, reason)])
