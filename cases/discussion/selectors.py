from collections.abc import Iterable
from typing import Any

from django.db.models import Count, QuerySet

from cases.discussion.models import Comment
from portal.accounts.models import User


def items_with_open_question() -> QuerySet[Comment, Any]:
    return Comment.objects.open_questions().exclude(proposal=None).values("proposal")


def comment_counts(user: User, proposal_ids: Iterable[int]) -> dict[int, int]:
    comments = Comment.objects.for_user(user).filter(proposal__in=proposal_ids)
    return dict(comments.order_by().values_list("proposal").annotate(Count("id")))


def questions_for(user: User) -> QuerySet[Comment]:
    """The open questions that this user may answer."""
    asked = Comment.objects.for_user(user).open_questions().filter(organisation=user.organisation_id)
    return asked.exclude(filed_by=user) if user.is_operator else asked.none()
