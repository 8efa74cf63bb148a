"""The queue's filters, which the page of counts, the desk and assignment share."""

from typing import Any

from django import forms
from django.db.models import Q, QuerySet
from django.utils.translation import gettext_lazy as _

from cases.discussion.blind import blind_to
from cases.discussion.selectors import items_with_open_question
from cases.review.rights import reviewable
from cases.review.selectors import documents_in_use, live_documents
from graphs.ontology.relations import Relation
from graphs.proposals.models import Flag, Kind, Proposal, ProposalQuerySet, Status
from graphs.sources.models import Document, Purpose
from graphs.spans import Span
from portal.accounts.models import User
from portal.fields import term_choices

LARGEST_OFFSET = 2**31 - 1


def _choice(label: Any, blank: Any, choices: list[Any]) -> forms.ChoiceField:
    return forms.ChoiceField(label=label, required=False, choices=[("", blank), *choices])


def colleagues(user: User) -> QuerySet[User]:
    return User.objects.filter(organisation=user.organisation_id, is_regulator=True, is_active=True).order_by("id")


class ItemFilter(forms.Form):
    """A value that is not valid is left out, and its field shows the error."""

    kind = _choice(_("Kind"), _("All kinds"), Kind.choices)
    relation = _choice(_("Relation"), _("All relations"), term_choices(Relation))
    flag = _choice(_("Flag"), _("Flagged or not"), [("any", _("Any flag")), *Flag.choices])
    start = forms.IntegerField(required=False, min_value=0, max_value=LARGEST_OFFSET, widget=forms.HiddenInput)
    end = forms.IntegerField(required=False, min_value=0, max_value=LARGEST_OFFSET, widget=forms.HiddenInput)

    def __init__(self, user: User, data: Any) -> None:
        super().__init__(data)
        self.user = user

    def value(self, name: str) -> Any:
        self.is_valid()
        return self.cleaned_data.get(name)

    @property
    def section(self) -> Span | None:
        return Span(self.value("start") or 0, self.value("end")) if self.value("end") else None

    def narrow(self, proposals: ProposalQuerySet) -> ProposalQuerySet:
        proposals = proposals.filter(**{name: self.value(name) for name in ("kind", "relation") if self.value(name)})
        if flag := self.value("flag"):
            proposals = proposals.filter(doubt__gt=0)
            if flag != "any":
                proposals = proposals.filter(flags__icontains=f'"{flag}"')  # SQLite has no JSON containment
        if section := self.section:
            proposals = proposals.filter(passage_start__gte=section.start, passage_start__lt=section.end)
        return proposals


class DocumentFilter(ItemFilter):
    status = forms.ChoiceField(required=False, choices=Status, widget=forms.HiddenInput)

    def proposals(self, document: Document) -> ProposalQuerySet:
        """All of them, whoever may decide."""
        status = self.value("status") or Status.PENDING
        proposals = self.narrow(Proposal.objects.filter(document=document, status=status))
        return proposals if status == Status.PENDING else proposals.exclude(pk__in=blind_to(self.user))


class QueueFilter(ItemFilter):
    source = _choice(
        _("Source"),
        _("All sources"),
        [("live", _("Live incidents")), ("incidents", _("Incidents")), ("plans", _("Plans"))],
    )
    assigned = _choice(_("Assigned to"), "", [])
    name = forms.CharField(label=_("Document"), required=False, max_length=200, widget=forms.SearchInput)

    field_order = ["name", "source", "kind", "relation", "flag", "assigned"]

    def __init__(self, user: User, data: Any) -> None:
        super().__init__(user, data)
        self.fields["assigned"].choices = [  # type: ignore[attr-defined]
            ("", _("Me or nobody")),
            ("nobody", _("Nobody")),
            ("anyone", _("Anyone")),
            ("operator", _("The operator, with a question")),
            *((str(person.pk), person.username) for person in colleagues(user)),
        ]

    def documents(self) -> QuerySet[Document]:
        sources = {
            "live": Q(pk__in=live_documents()),
            "incidents": ~Q(purpose=Purpose.PLAN),
            "plans": Q(purpose=Purpose.PLAN),
        }
        documents = documents_in_use(self.user).filter(sources.get(self.value("source"), Q()))
        return documents.filter(name__icontains=self.value("name")) if self.value("name") else documents

    def proposals(self, *conditions: Q) -> ProposalQuerySet:
        """The pending ones that a regulator may decide, or that anyone else may see. Conditions are on documents."""
        documents = self.documents().filter(*conditions)
        visible = Proposal.objects.filter(document__in=documents.values("pk"))
        proposals = reviewable(self.user, documents) if self.user.is_regulator else visible
        return self.narrow(proposals.filter(self._assignment(), status=Status.PENDING))

    def _assignment(self) -> Q:
        asked, choice = Q(pk__in=items_with_open_question()), self.value("assigned") or ""
        if choice == "operator":
            return asked
        if choice == "anyone" or not (choice or self.user.is_regulator):
            return Q()
        people = {"": Q(assigned_to=None) | Q(assigned_to=self.user), "nobody": Q(assigned_to=None)}
        return ~asked & (people[choice] if choice in people else Q(assigned_to=int(choice)))
