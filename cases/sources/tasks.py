from cases.sources.services import document_read, triples_find
from graphs.proposals.adding import proposals_add
from graphs.sources.models import Document
from portal.jobs.runner import JobRun
from portal.notices import Notice


def extract(run: JobRun, document_id: int) -> None:
    """Read an incident's document and propose what it states."""
    document = Document.objects.get(pk=document_id)
    run.report(0.1, Notice.of("Reading the file"))
    document_read(document)
    run.report(0.6, Notice.of("Proposing facts"))
    proposals = triples_find(document)
    with run.finishing():
        proposals_add(document, proposals)
