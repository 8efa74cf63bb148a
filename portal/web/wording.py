"""Turns what plain Python code and stored records have to say into the reader's language."""

from typing import Any

from django.utils.translation import gettext, ngettext

from portal.notices import InputError, Notice


def say(message: Any) -> str:
    """Translate a Notice (live or stored as JSON), an InputError, a labelled term or a `translatable` string."""
    if not message:
        return ""
    if isinstance(message, InputError):
        message = message.notice
    if isinstance(message, dict):
        message = Notice(**message)
    if isinstance(message, Notice):
        return message.render(gettext)
    return gettext(str(getattr(message, "label", message)))


def duration(seconds: float) -> str:
    """An estimate, in words no more exact than it is."""
    minutes = round(seconds / 60)
    if minutes < 1:
        return gettext("under a minute")
    if minutes < 100:
        return ngettext("about %(count)s minute", "about %(count)s minutes", minutes) % {"count": minutes}
    return gettext("about %(count)s hours") % {"count": round(minutes / 60)}
