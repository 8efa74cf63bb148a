"""The rules read every source at once. A model, which may take minutes, then adds to that in its own queue."""

import time
from dataclasses import asdict

from django.db import transaction

from cases.extraction.backends import backend_for
from cases.extraction.models import Part, PartStatus, Question
from cases.extraction.parts import PartReader, parts_plan
from cases.extraction.proposing import element_drafts
from cases.extraction.services import failures_reopen, model_queue
from cases.incidents.models import Incident
from cases.sources.services import document_read, triple_draft, triples_find
from cases.timeline.services import timeline_update
from graphs.proposals.adding import proposals_add
from graphs.sources.models import Document
from ml.timeline import rules
from ml.timeline.triples import english_triples
from portal.jobs.models import Job, JobStatus
from portal.jobs.queues import Queue
from portal.jobs.runner import JobRun
from portal.notices import InputError, Notice

TURN_SECONDS = 60  # after which a long document lets those waiting behind it go first


def read_by_rules(run: JobRun, document_id: int) -> None:
    document = Document.objects.get(pk=document_id)
    run.report(0.1, Notice.of("Reading the file"))
    document_read(document)
    run.report(0.5, Notice.of("Proposing facts"))
    rules_read(document)
    _update_timelines(run, document)
    has_model = backend_for(document.organisation_id) is not None
    with run.finishing():
        if has_model:
            model_queue(document)


def rules_read(document: Document) -> None:
    """Store and propose what the rules find in its text. The caller then updates its incidents' timelines."""
    started = time.monotonic()
    findings, triples = rules.read_findings(document.text), triples_find(document)
    triples += [triple_draft(triple, rules.VERSION) for triple in english_triples(document.text, findings)]
    record = {
        "question": Question.RULES,
        "end": len(document.text),
        "status": PartStatus.DONE,
        "findings": findings.model_dump(mode="json", exclude_defaults=True),
        "found": len(triples) + sum(1 for _ in findings.each()),
        "model": rules.VERSION,
        "seconds": time.monotonic() - started,
    }
    part, _ = Part.objects.update_or_create(document=document, round=0, defaults=record | document.ownership())
    part.document = document
    proposals_add(document, [*triples, *element_drafts(findings.scene, part)])  # harmless if the job runs twice


def read_by_model(run: JobRun, document_id: int, round_number: int) -> None:
    """Each part is stored as it is read, so a crash or a retry repeats none that is done."""
    document = Document.objects.get(pk=document_id)
    parts = document.parts.filter(round=round_number)
    if (backend := backend_for(document.organisation_id)) is None:
        reason = Notice.of("The model was switched off before it read this.")
        unread = parts.filter(status__in=[PartStatus.WAITING, PartStatus.FAILED])
        unread.update(status=PartStatus.SKIPPED, error=asdict(reason))
        return
    if run.job.attempt > 1:
        failures_reopen(document, round_number)
    if not parts.exists():
        planned = parts_plan(document, round_number, backend.limits)
        with transaction.atomic():
            run.report(0, Notice.of("Starting"))
            Part.objects.bulk_create(planned, batch_size=500)

    reader, started = PartReader(document, backend), time.monotonic()
    waiting, whole = parts.filter(status=PartStatus.WAITING), parts.exclude(status=PartStatus.SPLIT)
    while part := waiting.order_by("start", "second", "id").first():
        if _gives_way(run.job, document, time.monotonic() - started):
            if reader.has_found:
                _update_timelines(run, document)
            with run.finishing():
                model_queue(document, round_number=round_number)
            return
        total, left = whole.count(), waiting.count()
        stage = Notice.of("The model is reading part %(number)s of %(total)s", number=total - left + 1, total=total)
        run.report(0.9 * (1 - left / total), stage)
        reader.read(part)

    _update_timelines(run, document)
    if failed := parts.filter(status=PartStatus.FAILED).count():
        raise InputError(
            "The model could not read %(failed)s of %(total)s parts. The rest, and what the rules found, is kept.",
            failed=failed,
            total=whole.count(),
        )


def _gives_way(job: Job, document: Document, seconds: float) -> bool:
    """To anything, once its turn is over. A past event gives way to a live incident at once."""
    behind = Job.objects.filter(status=JobStatus.QUEUED, queue=Queue.LLM, pk__gt=job.pk)
    if seconds > TURN_SECONDS:
        return behind.exists()
    live = Incident.objects.live()
    return not live.filter(documents=document).exists() and live.filter(documents__job__in=behind).exists()


def _update_timelines(run: JobRun, document: Document) -> None:
    run.report(0.9, Notice.of("Updating the timeline"))
    for incident in document.incidents.all():
        timeline_update(incident)
