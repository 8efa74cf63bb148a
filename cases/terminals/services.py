"""Uploading, changing and deleting terminals."""

from collections.abc import Callable
from dataclasses import asdict
from pathlib import PureWindowsPath
from typing import Any, cast
from uuid import uuid4

from django.core.exceptions import PermissionDenied
from django.core.files.base import ContentFile
from django.db import transaction
from django.db.models import ProtectedError
from django.utils.translation import gettext as _

from graphs.terminals.models import Terminal
from ml.port.layouts.gaps import find_gaps
from ml.port.layouts.layout import Datum, Layout
from ml.port.layouts.reading import read_layout
from portal.accounts.models import Role, User
from portal.accounts.scope import ownership
from portal.audit.services import audit
from portal.errors import Conflict
from portal.notices import InputError


def layout_of(terminal: Terminal) -> Layout:
    return Layout.model_validate(terminal.layout)


def may_change(actor: User, terminal: Terminal) -> bool:
    """The bureau that a terminal files to sees it and forecasts on it, but does not redraw it."""
    return actor.is_operator and actor.organisation_id == terminal.organisation_id


def terminal_upload(*, actor: User, file_name: str, data: bytes, datum: str, name: str = "") -> Terminal:
    actor.require(Role.OPERATOR)
    file_name = PureWindowsPath(file_name).name[-255:]
    layout = read_layout(data, file_name, cast(Datum, datum))
    layout = layout.changed(name=(name or layout.name)[:200])
    derived = _stored(layout)
    with transaction.atomic():
        terminal: Terminal = Terminal.objects.create(
            file=ContentFile(data, name=uuid4().hex),
            file_name=file_name,
            datum=datum,
            **derived,
            **ownership(actor.organisation, actor),
        )
        audit(actor, "terminal.upload", terminal, after={"file": file_name, "datum": datum, "counts": terminal.counts})
    return terminal


def terminal_change(
    *, actor: User, terminal: Terminal, seen_revision: int, change: Callable[[Layout], Layout], details: dict[str, Any]
) -> None:
    """Change exactly the revision that the actor saw. `details` tells the audit trail what was asked for."""
    require_owner(actor, terminal)
    stale = Conflict("Someone changed this terminal after you opened it. Check the site plan, then try again.")
    if terminal.revision != seen_revision:
        raise stale
    derived = _stored(change(layout_of(terminal)))
    with transaction.atomic():
        unchanged = Terminal.objects.filter(pk=terminal.pk, revision=seen_revision)
        if not unchanged.update(revision=seen_revision + 1, previous_layout=terminal.layout, **derived):
            raise stale
        after = {**details, "counts": derived["counts"]}
        audit(actor, "terminal.change", terminal, before={"counts": terminal.counts}, after=after)


def terminal_undo(*, actor: User, terminal: Terminal, seen_revision: int) -> None:
    """Go back one change. That is a change too, so undoing again brings it back."""
    require_owner(actor, terminal)
    if terminal.previous_layout is None:
        raise InputError("There is no change to undo.")
    previous = Layout.model_validate(terminal.previous_layout)
    terminal_change(
        actor=actor, terminal=terminal, seen_revision=seen_revision, change=lambda _: previous, details={"tool": "undo"}
    )


@transaction.atomic
def terminal_delete(*, actor: User, terminal: Terminal) -> None:
    """Its forecasts stay, since each holds the layout that it ran on."""
    require_owner(actor, terminal)
    audit(actor, "terminal.delete", terminal, before={"name": terminal.name, "counts": terminal.counts})
    try:
        terminal.delete()
    except ProtectedError:
        raise Conflict("An incident or a trained model belongs to this terminal, so it cannot be deleted.") from None
    transaction.on_commit(lambda: terminal.file.delete(save=False))


def require_owner(actor: User, terminal: Terminal) -> None:
    if not may_change(actor, terminal):
        raise PermissionDenied(_("Only an operator of the terminal's own organisation can change it."))


def _stored(layout: Layout) -> dict[str, Any]:
    return {
        "name": layout.name,
        "layout": layout.model_dump(mode="json"),
        "counts": {kind.value: count for kind, count in layout.counts().items()},
        "gaps": [{"remedy": str(gap.remedy), "notice": asdict(gap.notice)} for gap in find_gaps(layout)],
    }
