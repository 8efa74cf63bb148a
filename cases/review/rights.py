"""Who may decide what. Every route to a decision asks here."""

from typing import Any

from django.core.exceptions import PermissionDenied
from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from cases.incidents.life import incidents_added_to
from cases.incidents.models import Incident
from graphs.proposals.models import Kind, Proposal, ProposalQuerySet
from graphs.sources.models import Document
from portal.accounts.models import Role, User


def _documents_of(**incident: Any) -> QuerySet[Any]:
    return Incident.documents.through.objects.filter(**incident).values("document")


def reviewable_documents(user: User) -> QuerySet[Document]:
    """Those that a regulator sees and did not upload, and that belong to no incident that they filed."""
    documents = Document.objects.for_user(user) if user.is_regulator else Document.objects.none()
    return documents.exclude(filed_by=user).exclude(pk__in=_documents_of(incident__filed_by=user))


def reviewable(user: User, documents: QuerySet[Document] | None = None) -> ProposalQuerySet:
    """The proposals that this user may decide, whatever their status; with `documents`, only theirs."""
    allowed = reviewable_documents(user)
    if documents is not None:
        allowed &= documents
    proposals: ProposalQuerySet = Proposal.objects.filter(document__in=allowed.values("pk"))
    # A triple rests on one document. Other kinds may draw on every source of an incident.
    if added_to := incidents_added_to(user):
        proposals = proposals.filter(Q(kind=Kind.TRIPLE) | ~Q(document__in=_documents_of(incident__in=added_to)))
    return proposals.exclude(added_by=user)


def reviewable_among(user: User, proposals: list[Proposal]) -> set[int]:
    documents = Document.objects.filter(pk__in={proposal.document_id for proposal in proposals})
    found = reviewable(user, documents).filter(pk__in=[proposal.pk for proposal in proposals])
    return set(found.values_list("pk", flat=True))


def check_may_review(actor: User, proposal: Proposal) -> None:
    actor.require(Role.REGULATOR)
    if proposal.added_by_id == actor.pk:
        raise PermissionDenied(_("You added this, so someone else must review it."))
    if not reviewable_among(actor, [proposal]):
        raise PermissionDenied(_("You filed this, so someone else must review it."))


def check_may_review_document(actor: User, document: Document) -> None:
    actor.require(Role.REGULATOR)
    if not reviewable_documents(actor).filter(pk=document.pk).exists():
        raise PermissionDenied(_("You filed this, so someone else must review it."))
