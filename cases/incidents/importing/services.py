from dataclasses import dataclass, field
from pathlib import PureWindowsPath
from typing import Any
from zoneinfo import ZoneInfo

from django.core.files.base import ContentFile
from django.db import transaction
from django.db.models import QuerySet

from cases.incidents.importing.reading import PastEvent, read_events, terminal_name
from cases.incidents.models import Incident, IncidentImport
from graphs.terminals.models import Terminal
from portal.accounts.models import Organisation, Role, User
from portal.accounts.scope import ownership
from portal.audit.services import audit
from portal.errors import Conflict
from portal.jobs.queues import Queue
from portal.jobs.services import job_enqueue
from portal.web.wording import say

TASK = "cases.incidents.importing.tasks.file_events"


@dataclass
class Preview:
    new: list[PastEvent] = field(default_factory=list)
    known: list[PastEvent] = field(default_factory=list)  # imported before, or a repeat of a row above
    wrong: list[PastEvent] = field(default_factory=list)

    def summary(self) -> dict[str, Any]:
        return {
            "new": len(self.new),
            "known": len(self.known),
            "errors": [{"row": event.line, "errors": list(map(say, event.errors))} for event in self.wrong],
        }


def events_read(*, organisation: Organisation, data: bytes) -> list[PastEvent]:
    terminals: dict[str, int | None] = {}
    for name, key in Terminal.objects.for_organisation(organisation).values_list("name", "pk"):
        terminals[terminal_name(name)] = None if terminal_name(name) in terminals else key
    return read_events(data, zone=ZoneInfo(organisation.time_zone), terminals=terminals)


def import_upload(*, actor: User | None, organisation: Organisation, name: str, data: bytes) -> IncidentImport:
    """Check the table and keep its rows, one JSON line each. No incident is filed yet."""
    if actor:
        actor.require(Role.OPERATOR)
    lines = "".join(event.model_dump_json() + "\n" for event in events_read(organisation=organisation, data=data))
    upload: IncidentImport = IncidentImport.objects.create(
        name=PureWindowsPath(name).name[-255:],
        file=ContentFile(lines.encode(), name="rows.jsonl"),
        **ownership(organisation, actor) | {"filed_to_id": None},  # the supervisor sees only what is filed
    )
    return upload


def import_preview(upload: IncidentImport) -> Preview:
    with upload.file.open("rb") as lines:
        return events_preview(upload.organisation, [PastEvent.model_validate_json(line) for line in lines])


def events_preview(organisation: Organisation, events: list[PastEvent]) -> Preview:
    keys = set(Incident.objects.filter(organisation=organisation).values_list("import_key", flat=True))
    preview = Preview()
    for event in events:
        if event.errors:
            preview.wrong.append(event)
        else:
            (preview.known if event.key in keys else preview.new).append(event)
            keys.add(event.key)
    return preview


def imports_of(user: User) -> QuerySet[IncidentImport]:
    """Each person confirms only their own upload, since they become the filer of its events."""
    uploads: QuerySet[IncidentImport] = IncidentImport.objects.for_user(user)
    return uploads.filter(filed_by=user).select_related("job")


@transaction.atomic
def import_confirm(*, actor: User | None, upload: IncidentImport) -> None:
    """File the rows that are new and have no error."""
    if actor:
        actor.require(Role.OPERATOR)
    upload.refresh_from_db(from_queryset=IncidentImport.objects.select_for_update(no_key=True))
    if upload.job:
        raise Conflict("This table is being imported, or has been.")
    import_continue(upload, offset=0)
    audit(actor, "incident.bulk", upload, after={"file": upload.name})


def import_continue(upload: IncidentImport, offset: int) -> None:
    owner = ownership(upload.organisation, upload.filed_by)
    upload.job = job_enqueue(TASK, queue=Queue.IMPORTS, owner=owner, import_id=upload.pk, offset=offset)
    upload.save(update_fields=["job"])
