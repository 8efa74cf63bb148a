from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe

from portal.accounts.scope import SignedInRequest
from portal.notifications.models import Preference
from portal.web.paging import page_of


@require_safe
def notification_list(request: SignedInRequest) -> HttpResponse:
    context = {
        "page": page_of(request, request.user.notifications.all()),
        "sends_email": settings.SENDS_EMAIL,
        "preference": Preference.of(request.user),
    }
    return render(request, "notifications/list.html", context)


@require_POST
def follow(request: SignedInRequest, pk: int) -> HttpResponse:
    notification = get_object_or_404(request.user.notifications, pk=pk)
    request.user.notifications.unread().filter(url=notification.url).update(read_at=timezone.now())
    return redirect(notification.url)


@require_POST
def read_all(request: SignedInRequest) -> HttpResponse:
    request.user.notifications.unread().update(read_at=timezone.now())
    return redirect("notifications:list")


@require_POST
def email(request: SignedInRequest) -> HttpResponse:
    Preference.objects.update_or_create(user=request.user, defaults={"by_email": "by_email" in request.POST})
    return redirect("notifications:list")
