from typing import Any

from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class KnowledgeConfig(AppConfig):
    name = "graphs.knowledge"
    verbose_name = _("Knowledge graph")

    def ready(self) -> None:
        from graphs.proposals.signals import decided

        decided.connect(_note_decisions)


def _note_decisions(approved: list[Any], withdrawn: list[Any], **details: Any) -> None:
    """One insert, however many were decided. The graph follows later, so a decision never waits for it."""
    from graphs.knowledge.models import Stale
    from graphs.proposals.models import Kind

    marks = {
        (organisation, proposal.document_id)
        for proposal in (*approved, *withdrawn)
        for organisation in (proposal.organisation_id, proposal.filed_to_id)
        if organisation and proposal.kind == Kind.TRIPLE
    }
    Stale.objects.bulk_create(Stale(organisation_id=owner, document_id=document) for owner, document in marks)
