from collections.abc import Sequence
from datetime import datetime

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.utils.translation import gettext

from cases.incidents.models import Incident
from cases.sources.services import document_prepare, document_typed
from graphs.sources.models import Document, Purpose
from graphs.terminals.models import Terminal
from ml.documents.formats import check_size
from ml.matching.understanding import MAX_LENGTH
from portal.accounts.models import Role, User
from portal.accounts.scope import ownership
from portal.audit.services import audit
from portal.jobs.queues import Queue
from portal.jobs.services import job_enqueue
from portal.notices import InputError

MAX_ATTACHMENTS = 20


def incident_file(
    *,
    actor: User,
    title: str,
    narrative: str,
    attachments: Sequence[UploadedFile[bytes]] = (),
    occurred_at: datetime | None = None,
    is_live: bool = True,
    terminal: Terminal | None = None,
    label: str = "",
) -> Incident:
    """File an incident and queue its extraction. If one attachment is bad, nothing is filed."""
    actor.require(Role.OPERATOR)
    incident = Incident(title=title, narrative=narrative, **ownership(actor.organisation, actor))
    incident.occurred_at, incident.is_live, incident.terminal, incident.label = occurred_at, is_live, terminal, label
    incident.full_clean()
    documents = _documents(actor, incident, narrative, attachments)
    with transaction.atomic():
        incident.save()
        _attach(incident, documents)
        audit(actor, "incident.file", incident, after={"title": title, "documents": [doc.pk for doc in documents]})
    return incident


def incident_update(
    *, actor: User, incident: Incident, narrative: str = "", attachments: Sequence[UploadedFile[bytes]] = ()
) -> None:
    """Add later facts or files. What was filed before stays as it was."""
    actor.require(Role.OPERATOR)
    if not (documents := _documents(actor, incident, narrative, attachments)):
        raise InputError("Write what is new, or attach a file.")
    with transaction.atomic():
        _attach(incident, documents)
        if len(incident.account()) > MAX_LENGTH:
            raise InputError("An incident holds at most %(limit)s typed characters. Attach the rest.", limit=MAX_LENGTH)
        audit(actor, "incident.update", incident, after={"documents": [document.pk for document in documents]})


def _documents(
    actor: User, incident: Incident, narrative: str, attachments: Sequence[UploadedFile[bytes]]
) -> list[Document]:
    if len(attachments) > MAX_ATTACHMENTS:
        raise InputError("Attach at most %(limit)s files at a time.", limit=MAX_ATTACHMENTS)
    owner = incident.ownership() | {"filed_by_id": actor.pk}
    documents = [_evidence(upload, owner) for upload in attachments]
    if narrative:
        documents.insert(0, document_typed(name=incident.title, text=narrative, purpose=Purpose.NARRATIVE, owner=owner))
    return documents


def _evidence(upload: UploadedFile[bytes], owner: dict[str, int | None]) -> Document:
    name = upload.name or ""
    try:
        check_size(upload.size or 0)
        document = document_prepare(name=name, data=upload.read(), purpose=Purpose.EVIDENCE, owner=owner)
        if document.format == "zip":
            raise InputError("This is a zip archive. Attach the files that are inside it.")
    except InputError as error:
        raise InputError("%(file)s: %(cause)s", file=name, cause=error.notice.render(gettext)) from error
    return document


def _attach(incident: Incident, documents: list[Document]) -> None:
    for document in documents:
        document.save()
        # Typed text takes milliseconds, so it need not wait behind scans and bulk imports.
        queue = Queue.INTERACTIVE if document.purpose == Purpose.NARRATIVE else Queue.IMPORTS
        document.job = job_enqueue("cases.sources.tasks.extract", queue=queue, owner=document, document_id=document.pk)
        document.save(update_fields=["job"])
    incident.documents.add(*documents)
