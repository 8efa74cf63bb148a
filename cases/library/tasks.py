"""The library's background work."""

import hashlib

from cases.library.editions import successions_suggest
from cases.library.intake import upload_take
from cases.library.models import UploadItem
from cases.library.storing import assume_region, corrections_of, prepare
from cases.sources.services import document_read, triples_find
from graphs.plans.models import Passage, Plan, PlanStatus
from graphs.plans.search import passages_of
from graphs.proposals.adding import proposals_add
from ml.documents.batches import walk_file
from ml.plans.reading import read_plan
from ml.plans.structure import PlanStructure
from portal.accounts.models import Organisation
from portal.audit.services import audit
from portal.jobs.runner import JobRun
from portal.notices import InputError, Notice


def read(run: JobRun, plan_id: int) -> None:
    """Read a plan, index it and propose its triples. Reading it again keeps corrections and reviewed triples."""
    plan = Plan.objects.select_related("document").get(pk=plan_id)
    document = plan.document
    run.report(0.1, Notice.of("Reading the file"))
    document_read(document)
    if not document.text:
        raise InputError("The document holds no text.")

    run.report(0.4, Notice.of("Finding levels, duties and facts"))
    structure = read_plan(document.text, document.name)
    assume_region(structure, plan.default_region)
    corrections = corrections_of(plan)
    stored = prepare(structure, corrections, document.text)
    digest = hashlib.sha256("".join(document.text.split()).encode()).hexdigest()
    proposed, indexed = document.proposals.all(), Passage.objects.filter(plan=plan)
    proposals = triples_find(document) if structure.is_plan and not proposed.exists() else []
    passages = [] if indexed.exists() else passages_of(plan, document.text)

    with run.finishing():
        plan = Plan.objects.select_for_update().get(pk=plan_id)
        if (latest := corrections_of(plan)) != corrections:  # someone corrected it meanwhile
            stored = prepare(structure, latest, document.text)
        changed = plan.revision != stored.columns["revision"]
        stored.save(plan)
        _settle_status(plan, structure, digest, changed=changed)
        if plan.status != PlanStatus.DUPLICATE and not indexed.exists():
            Passage.objects.bulk_create(passages)
        if plan.is_current and not proposed.exists():
            proposals_add(document, proposals)
    successions_suggest(plan, structure)


def _settle_status(plan: Plan, structure: PlanStructure, digest: str, *, changed: bool) -> None:
    if plan.status in (PlanStatus.UNREAD, PlanStatus.NOT_A_PLAN):
        # Two copies that finish at the same moment must see each other.
        Organisation.objects.select_for_update(no_key=True).get(pk=plan.organisation_id)
        same_text = Plan.objects.filter(organisation=plan.organisation_id, text_digest=digest).exclude(pk=plan.pk)
        plan.duplicate_of = same_text.exclude(status__in=[PlanStatus.WITHDRAWN, PlanStatus.DUPLICATE]).first()
        usable = PlanStatus.PENDING if structure.is_plan else PlanStatus.NOT_A_PLAN
        plan.status = PlanStatus.DUPLICATE if plan.duplicate_of else usable
    elif plan.status == PlanStatus.APPROVED and changed:  # nobody has approved this reading
        plan.status = PlanStatus.PENDING
        audit(None, "plan.reopen", plan, before={"status": PlanStatus.APPROVED}, after={"status": plan.status})
    plan.text_digest = digest
    plan.save(update_fields=["status", "duplicate_of", "text_digest"])


def unpack(run: JobRun, item_id: int) -> None:
    """Add the files of an uploaded archive, and then drop it: each of them is kept as it was."""
    item = UploadItem.objects.select_related("upload__filed_by", "upload__organisation").get(pk=item_id)
    taken = set(item.upload.items.exclude(pk=item.pk).values_list("path", flat=True)) if run.job.attempt > 1 else set()
    with item.archive.open("rb") as archive:
        for entry in walk_file(archive, item.path):
            if entry.path not in taken:
                upload_take(item.upload, entry)
    with run.finishing():
        item.delete()
    item.archive.delete(save=False)
