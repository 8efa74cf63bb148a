from typing import Any

from django.db.models import QuerySet

from graphs.proposals.models import Outcome, SecondReview
from portal.accounts.models import User


def blind_to(user: User) -> QuerySet[SecondReview, Any]:
    """The proposals whose first decision this user must not learn, since they may give the second."""
    waiting = SecondReview.objects.filter(outcome=Outcome.WAITING) if user.is_regulator else SecondReview.objects.none()
    return waiting.exclude(first_by=user).exclude(filed_by=user).values("proposal")
