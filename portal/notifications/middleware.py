from typing import Any

from django.utils.deprecation import MiddlewareMixin

from portal.notifications.models import Preference


class RememberLanguageMiddleware(MiddlewareMixin):
    """An email is written when its reader is away, so the language of their last page is kept for it."""

    def process_request(self, request: Any) -> None:
        if request.user.is_authenticated and request.session.get("language") != request.LANGUAGE_CODE:
            request.session["language"] = request.LANGUAGE_CODE
            Preference.objects.update_or_create(user=request.user, defaults={"language": request.LANGUAGE_CODE})
