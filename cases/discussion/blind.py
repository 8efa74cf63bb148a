from datetime import timedelta
from typing import Any

from django.db.models import Q, QuerySet
from django.utils import timezone

from graphs.proposals.models import Outcome, SecondReview
from portal.accounts.models import User

UNDO_WITHIN = timedelta(minutes=1)  # for a slip of the finger


def undoable_by(user: User) -> Q:
    """The second reviews that this user may still take back and give again, and so must still be blind to."""
    return Q(decided_by=user, settled_at=None, decided_at__gt=timezone.now() - UNDO_WITHIN)


def blind_to(user: User) -> QuerySet[SecondReview, Any]:
    """The proposals whose first decision this user must not learn, since they may give the second."""
    reviews = SecondReview.objects.for_user(user) if user.is_regulator else SecondReview.objects.none()
    open_to_them = reviews.filter(Q(outcome=Outcome.WAITING) | undoable_by(user))
    return open_to_them.exclude(first_by=user).exclude(filed_by=user).values("proposal")
