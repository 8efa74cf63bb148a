from collections.abc import Iterable
from dataclasses import asdict

from django.conf import settings
from django.db.models import QuerySet

from portal.accounts.models import Role, User
from portal.accounts.scope import Owned
from portal.jobs.queues import Queue
from portal.jobs.services import job_enqueue
from portal.notices import Notice
from portal.notifications.models import Notification, Preference


def notify(recipients: Iterable[User | None], message: Notice, url: str, *, actor: User | None = None) -> None:
    """Tell these people, but not the `actor` who caused it. Call it inside the transaction of the change.

    Email leaves the portal, so a message names a record and never quotes it.
    """
    for user in {user for user in recipients if user and user.is_active and user != actor}:
        notification = Notification.objects.create(recipient=user, message=asdict(message), url=url)
        if settings.SENDS_EMAIL and user.email and Preference.of(user).by_email:
            owner = {"organisation_id": user.organisation_id, "filed_by_id": user.pk}
            task = "portal.notifications.tasks.send_email"
            job_enqueue(task, queue=Queue.MAIL, owner=dict(owner), notification_id=notification.pk)


def holders(role: Role, record: Owned) -> QuerySet[User]:
    """Everyone with this role who sees the record."""
    return User.objects.filter(organisation__in=[record.organisation_id, record.filed_to_id], **{f"is_{role}": True})
