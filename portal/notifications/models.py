from django.conf import settings
from django.db import models

from portal.accounts.models import User
from portal.fields import CompactJSON


class NotificationQuerySet(models.QuerySet["Notification"]):
    def unread(self) -> "NotificationQuerySet":
        return self.filter(read_at=None)


class Notification(models.Model):
    """Seen by its recipient alone, so it is reached through `user.notifications`."""

    recipient = models.ForeignKey(User, models.CASCADE, related_name="notifications", db_index=False)
    message = models.JSONField(encoder=CompactJSON)  # a Notice
    url = models.CharField(max_length=200)
    created_at = models.DateTimeField(auto_now_add=True)
    read_at = models.DateTimeField(null=True, blank=True)
    emailed_at = models.DateTimeField(null=True, blank=True)

    objects = NotificationQuerySet.as_manager()

    class Meta:
        ordering = ["-id"]
        indexes = [models.Index(fields=["recipient", "read_at"])]

    def __str__(self) -> str:
        return f"notification {self.pk}"


class Preference(models.Model):
    user = models.OneToOneField(User, models.CASCADE, related_name="notification_preference")
    language = models.CharField(max_length=10, blank=True)  # in which they last used the portal
    by_email = models.BooleanField(default=True)

    def __str__(self) -> str:
        return str(self.user)

    @classmethod
    def of(cls, user: User) -> "Preference":
        return cls.objects.filter(user=user).first() or cls(user=user)

    @property
    def email_language(self) -> str:
        return self.language or settings.LANGUAGE_CODE
