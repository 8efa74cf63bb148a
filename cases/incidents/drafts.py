"""A draft is its author's alone: nothing is extracted from it, and it leaves no trace in the history."""

from collections.abc import Iterable
from contextlib import ExitStack
from functools import partial
from typing import Any

from django.core.files import File
from django.db import transaction
from django.utils import timezone

from cases.incidents.life import incident_lock
from cases.incidents.models import DraftFile, Incident, State
from cases.incidents.services import MAX_ATTACHMENTS, Uploads, documents_prepare, filing_store
from portal.accounts.models import Role, User
from portal.accounts.scope import ownership
from portal.errors import Conflict
from portal.notices import InputError


def draft_save(
    *,
    actor: User,
    draft: Incident | None = None,
    attachments: Uploads = (),
    remove: Iterable[DraftFile] = (),
    **details: Any,
) -> Incident:
    """Start a draft, or change one. Files are checked now, so that filing in a hurry does not fail on them."""
    actor.require(Role.OPERATOR)
    draft = draft or Incident(state=State.DRAFT, organisation=actor.organisation, filed_by=actor)
    checked = documents_prepare(actor, draft, "", attachments)
    with transaction.atomic():
        if draft.pk:
            _lock_draft(actor, draft)
        for name, value in details.items():
            setattr(draft, name, value)
        draft.full_clean(exclude=["narrative"])
        draft.save()
        _drop_files(remove)
        if draft.draft_files.count() + len(checked) > MAX_ATTACHMENTS:
            raise InputError("Attach at most %(limit)s files at a time.", limit=MAX_ATTACHMENTS)
        for document in checked:
            draft.draft_files.create(name=document.name, file=File(document.file.file, name=document.sha256))
    return draft


def draft_file(*, actor: User, draft: Incident) -> None:
    actor.require(Role.OPERATOR)
    _check_draft(actor, draft)
    if not draft.narrative:
        raise InputError("Write what happened before you file it.")
    # It goes to today's supervisor, at today's time.
    filing = ownership(actor.organisation, actor) | {"state": State.FILED, "created_at": timezone.now()}
    kept, words = list(draft.draft_files.order_by("id")), (draft.title, draft.narrative)
    with ExitStack() as opened:
        files = [File(opened.enter_context(each.file.open("rb")), name=each.name) for each in kept]
        documents = documents_prepare(actor, Incident(title=draft.title, **filing), draft.narrative, files)
    with transaction.atomic():
        _lock_draft(actor, draft)
        if (words, kept) != ((draft.title, draft.narrative), list(draft.draft_files.order_by("id"))):
            raise Conflict("The draft was changed in another window. Look at it again, and then file it.")
        for name, value in filing.items():
            setattr(draft, name, value)
        filing_store(actor, draft, documents)
        _drop_files(kept)


@transaction.atomic
def draft_discard(*, actor: User, draft: Incident) -> None:
    actor.require(Role.OPERATOR)
    _lock_draft(actor, draft)
    _drop_files(draft.draft_files.all())
    draft.delete()


def _check_draft(actor: User, draft: Incident) -> None:
    if draft.state != State.DRAFT or draft.filed_by_id != actor.pk:
        raise Conflict("This incident has been filed, so it is no longer a draft.")


def _lock_draft(actor: User, draft: Incident) -> None:
    incident_lock(draft, allow_draft=True)
    _check_draft(actor, draft)


def _drop_files(files: Iterable[DraftFile]) -> None:
    for each in files:
        transaction.on_commit(partial(each.file.storage.delete, each.file.name or ""))
        each.delete()
