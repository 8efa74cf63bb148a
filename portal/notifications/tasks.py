from django.conf import settings
from django.core.mail import send_mail
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from portal.jobs.runner import JobRun
from portal.notices import InputError
from portal.notifications.models import Notification, Preference
from portal.web.wording import say


def send_email(run: JobRun, notification_id: int) -> None:
    notification = Notification.objects.select_related("recipient").get(pk=notification_id)
    with translation.override(Preference.of(notification.recipient).email_language):
        message = " ".join(say(notification.message).split())  # a header holds one line
        footer = _("You can turn these emails off under Notifications in Breakwater.")
    body = f"{message}\n\n{settings.PORTAL_URL}{notification.url}\n\n{footer}\n"
    try:
        send_mail(f"[Breakwater] {message}", body, None, [notification.recipient.email])
    except OSError as error:  # which every SMTP error is
        raise InputError("The email could not be sent: %(cause)s", cause=str(error)) from None
    with run.finishing():
        Notification.objects.filter(pk=notification_id).update(emailed_at=timezone.now())
