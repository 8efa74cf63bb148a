"""The events that a user does not see, wherever the history is shown."""

from django.db.models import Q

from cases.discussion.blind import blind_to
from graphs.proposals.models import Batch
from portal.accounts.models import User

NOTHING = Q(pk__in=[])


def accounts_unless_admin(user: User) -> Q:
    return NOTHING if user.is_admin else Q(target_type="accounts.user")


def first_reviews(user: User) -> Q:
    """Until the second review is given. A batch's record would tell how its sample was decided."""
    if not user.is_regulator:
        return NOTHING
    batches = Batch.objects.filter(document__in=blind_to(user).values("proposal__document")).values("pk")
    return Q(target_type="proposals.proposal", target_id__in=blind_to(user)) | Q(
        target_type="proposals.batch", target_id__in=batches
    )
