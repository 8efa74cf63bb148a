from collections.abc import Iterable

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.utils.translation import gettext as _

from cases.discussion.blind import blind_to
from cases.discussion.models import Comment
from cases.incidents.models import Incident
from graphs.proposals.models import Proposal
from portal.accounts.models import Role, User
from portal.accounts.scope import check_may_decide
from portal.audit.services import audit
from portal.errors import Conflict
from portal.notices import Notice
from portal.notifications.services import holders, notify

Subject = Incident | Proposal


def is_blind(user: User, subject: Subject) -> bool:
    return isinstance(subject, Proposal) and Proposal.objects.filter(pk=subject.pk, pk__in=blind_to(user)).exists()


def check_may_write(actor: User, subject: Subject, *, is_question: bool = False) -> None:
    actor.require(Role.OPERATOR, Role.REGULATOR)
    if is_question:
        check_may_decide(actor, subject)
    if is_blind(actor, subject):
        raise PermissionDenied(_("Comments are hidden until this item's second review is done."))


def check_may_answer(actor: User, question: Comment) -> None:
    actor.require(Role.OPERATOR)
    if actor.organisation_id != question.organisation_id or actor.pk == question.filed_by_id:
        raise PermissionDenied(_("Another operator, of the organisation that filed this, must answer."))


@transaction.atomic
def comment_add(*, actor: User, subject: Subject, text: str, is_question: bool = False) -> Comment:
    """A question returns the subject to the operator: an item leaves the queue until it is answered."""
    check_may_write(actor, subject, is_question=is_question)
    comment = _write(actor, subject, "ask" if is_question else "comment", text=text, is_question=is_question)
    names = {"name": actor.username, "subject": _name(subject)}
    if is_question:
        # Shifts change, so whoever is on duty must hear of it.
        recipients: Iterable[User | None] = holders(Role.OPERATOR, subject).filter(organisation=subject.organisation_id)
        message = Notice.of("%(name)s has a question about “%(subject)s”.", **names)
    else:
        recipients = [subject.filed_by, *User.objects.filter(pk__in=subject.comments.values("filed_by"))]
        message = Notice.of("%(name)s commented on “%(subject)s”.", **names)
    _tell(recipients, message, comment, actor)
    return comment


@transaction.atomic
def question_answer(*, actor: User, question: Comment, text: str) -> Comment:
    check_may_answer(actor, question)
    subject = question.subject
    _lock(subject)
    if not Comment.objects.open_questions().filter(pk=question.pk).exists():
        raise Conflict("This question has been answered already. Add a comment instead.")
    answer = _write(actor, subject, "answer", text=text, answers=question)
    message = Notice.of(
        "%(name)s answered your question about “%(subject)s”.", name=actor.username, subject=_name(subject)
    )
    _tell([question.filed_by], message, answer, actor)
    return answer


def _lock(subject: Subject) -> None:
    """So that two answers, or a question and an approval, take turns."""
    type(subject).objects.select_for_update(no_key=True).only("id").get(pk=subject.pk)


def _write(actor: User, subject: Subject, action: str, **fields: object) -> Comment:
    _lock(subject)
    kind = "incident" if isinstance(subject, Incident) else "proposal"
    comment = Comment(**subject.ownership() | {"filed_by_id": actor.pk, kind: subject}, **fields)
    comment.full_clean()
    comment.save()
    audit(actor, f"{kind}.{action}", subject, after={"text": comment.text})
    return comment


def _name(subject: Subject) -> str:
    return subject.title if isinstance(subject, Incident) else f"{subject.document.name} #{subject.pk}"


def _tell(recipients: Iterable[User | None], message: Notice, comment: Comment, actor: User) -> None:
    sighted = [user for user in recipients if user and not is_blind(user, comment.subject)]
    notify(sighted, message, comment.get_absolute_url(), actor=actor)
