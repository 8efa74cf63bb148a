"""Starting an extraction, and starting it again."""

from django.db import transaction
from django.db.models import Max

from cases.extraction.models import PartStatus
from cases.incidents.models import Incident
from graphs.sources.models import Document, Purpose
from portal.accounts.models import Role, User
from portal.audit.services import audit
from portal.errors import Conflict
from portal.jobs.models import UNFINISHED, JobStatus
from portal.jobs.queues import Queue
from portal.jobs.services import job_enqueue

BY_RULES = "cases.extraction.tasks.read_by_rules"
BY_MODEL = "cases.extraction.tasks.read_by_model"


def extraction_start(*, document: Document, queue: Queue | None = None) -> None:
    """Queue the rules, which then queue the model. Call it in the transaction that gives the incident the document."""
    # Typed text takes milliseconds, so it need not wait behind scans and bulk imports.
    usual = Queue.INTERACTIVE if document.purpose == Purpose.NARRATIVE else Queue.IMPORTS
    _hand_over(document, BY_RULES, queue or usual)


def model_queue(document: Document, *, round_number: int | None = None) -> None:
    """Queue the waiting parts of a round, or a new round."""
    if round_number is None:
        round_number = (document.parts.aggregate(last=Max("round"))["last"] or 0) + 1
    _hand_over(document, BY_MODEL, Queue.LLM, round_number=round_number)


def _hand_over(document: Document, task: str, queue: Queue, **arguments: int) -> None:
    """A document's job is always its latest step, so that its status is the extraction's."""
    document.job = job_enqueue(task, queue=queue, owner=document, document_id=document.pk, **arguments)
    document.save(update_fields=["job"])


@transaction.atomic
def extraction_repeat(*, actor: User, incident: Incident, everything: bool = False) -> None:
    """Try again only what failed. If nothing did, or with `everything`, read every source afresh.

    Either way only new items are proposed, and no decision changes.
    """
    actor.require(Role.OPERATOR, Role.REGULATOR, Role.ADMIN)
    sources = incident.documents.filter(job__isnull=False).defer("text").order_by("id")
    jobs = {document: document.job for document in sources.select_for_update(of=["self"], no_key=True) if document.job}
    failed = [document for document, job in jobs.items() if job.status == JobStatus.FAILED and not everything]
    if not failed and any(job.status in UNFINISHED for job in jobs.values()):
        raise Conflict("The sources are still being read. Wait until that is done.")
    for document in failed or jobs:
        if failed and jobs[document].task == BY_MODEL:
            round_number = jobs[document].arguments["round_number"]
            failures_reopen(document, round_number)
            model_queue(document, round_number=round_number)
        else:
            extraction_start(document=document)
    audit(actor, "incident.extract", incident, after={"documents": [document.pk for document in failed or jobs]})


def failures_reopen(document: Document, round_number: int) -> None:
    document.parts.filter(round=round_number, status=PartStatus.FAILED).update(status=PartStatus.WAITING, error=None)
