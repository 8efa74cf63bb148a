from typing import Any, Self

from django.db import models
from django.urls import reverse

from cases.discussion.blind import blind_to
from cases.incidents.models import Incident
from graphs.proposals.models import Proposal
from portal.accounts.scope import Owned, OwnedQuerySet

TEXT_MAX_LENGTH = 4000


class CommentQuerySet(OwnedQuerySet["Comment"]):
    def for_user(self, user: Any) -> Self:
        """What is said of an item would give its first answer away to whoever may review it blind."""
        visible = super().for_user(user)
        return visible.exclude(proposal__in=blind_to(user)) if user.is_active else visible

    def about(self, incident: Incident) -> Self:
        """On the incident itself, and on the items from its documents."""
        items = Proposal.objects.filter(document__incidents=incident)
        return self.filter(models.Q(incident=incident) | models.Q(proposal__in=items))

    def open_questions(self) -> Self:
        return self.filter(is_question=True, answer=None)


class Comment(Owned):
    """Seen by whoever sees its subject. `filed_by` is its author. It is never edited."""

    incident = models.ForeignKey(Incident, models.PROTECT, null=True, blank=True, related_name="comments")
    proposal = models.ForeignKey(Proposal, models.PROTECT, null=True, blank=True, related_name="comments")
    text = models.TextField(max_length=TEXT_MAX_LENGTH)
    is_question = models.BooleanField(default=False)  # from a regulator to the operator
    answers = models.OneToOneField("self", models.PROTECT, null=True, blank=True, related_name="answer")

    objects = CommentQuerySet.as_manager()

    class Meta:
        ordering = ["id"]
        constraints = [
            models.CheckConstraint(
                condition=models.Q(incident=None) ^ models.Q(proposal=None), name="a_comment_has_one_subject"
            )
        ]

    def __str__(self) -> str:
        return f"comment {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("discussion:comment", args=[self.pk])

    @property
    def subject(self) -> Incident | Proposal:
        subject = self.incident or self.proposal
        assert subject  # by the constraint
        return subject
