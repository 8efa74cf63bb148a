from itertools import islice

from django.db import transaction
from django.db.models import F

from cases.extraction.tasks import rules_read
from cases.incidents.importing.reading import PastEvent
from cases.incidents.importing.services import import_continue
from cases.incidents.models import Incident, IncidentImport
from cases.sources.services import document_typed
from cases.timeline.services import timeline_update
from graphs.sources.models import Document, Purpose
from portal.accounts.models import Organisation
from portal.accounts.scope import ownership
from portal.audit.services import audit
from portal.jobs.models import Job
from portal.jobs.runner import JobRun
from portal.notices import Notice

ROWS_PER_WRITE = 20  # SQLite has one writer, for which a live incident must not wait long
WRITES_PER_JOB = 20


def file_events(run: JobRun, import_id: int, offset: int) -> None:
    """File a few hundred rows from this byte on, then go to the back of the queue, behind any live attachment.

    A row that is there already is skipped, so a job that was cut short can run again.
    """
    upload = IncidentImport.objects.select_related("organisation", "filed_by").get(pk=import_id)
    with upload.file.storage.open(upload.file.name or "", "rb") as rows:
        rows.seek(offset)
        for _ in range(WRITES_PER_JOB):
            run.report(rows.tell() / rows.size, Notice.of("Filing past events"))
            events = [PastEvent.model_validate_json(line) for line in islice(iter(rows.readline, b""), ROWS_PER_WRITE)]
            _file(run.job, upload, [event for event in events if not event.errors])
            _read(run.job)
            if rows.tell() == rows.size:
                return
        with run.finishing():
            import_continue(upload, rows.tell())


def _read(job: Job) -> None:
    """By the rules alone: a model would take days over a long table. The timeline comes last, and marks it as read."""
    for document in Document.objects.filter(job=job, incidents__timeline=None).order_by("id"):
        rules_read(document)
        timeline_update(document.incidents.get())


def _file(job: Job, upload: IncidentImport, events: list[PastEvent]) -> None:
    owner = ownership(upload.organisation, upload.filed_by)
    prepared = {}
    for event in _unfiled(upload, events):
        document = document_typed(name=event.title, text=event.narrative, purpose=Purpose.NARRATIVE, owner=owner)
        document.job = job
        prepared[event.key] = document
    with transaction.atomic():
        Organisation.objects.select_for_update(no_key=True).get(pk=upload.organisation_id)  # two imports take turns
        events = _unfiled(upload, events)
        incidents = Incident.objects.bulk_create(_incident(event, owner) for event in events)
        Document.objects.bulk_create(prepared[event.key] for event in events)
        for event, incident in zip(events, incidents, strict=True):
            incident.documents.add(prepared[event.key])
            after = {"title": event.title, "file": upload.name, "row": event.line}
            audit(upload.filed_by, "incident.import", incident, after=after)
        IncidentImport.objects.filter(pk=upload.pk).update(added=F("added") + len(events))


def _unfiled(upload: IncidentImport, events: list[PastEvent]) -> list[PastEvent]:
    first: dict[str, PastEvent] = {}
    for event in events:
        first.setdefault(event.key, event)
    # The exclusion lets the database use the partial index.
    filed = Incident.objects.filter(organisation=upload.organisation_id, import_key__in=first).exclude(import_key="")
    known = set(filed.order_by().values_list("import_key", flat=True))
    return [event for key, event in first.items() if key not in known]


def _incident(event: PastEvent, owner: dict[str, int | None]) -> Incident:
    details = event.model_dump(include={"title", "narrative", "occurred_at"})
    return Incident(is_live=False, terminal_id=event.terminal, import_key=event.key, **details, **owner)
