"""What an admin does with their organisation's model: choose it, test it, evaluate it."""

from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.views.decorators.debug import sensitive_variables

from cases.extraction.backends import backend_for, choice_of
from cases.extraction.keys import seal
from portal.accounts.models import Role, User
from portal.accounts.scope import ownership
from portal.audit.services import audit
from portal.errors import Conflict
from portal.jobs.models import UNFINISHED, Job
from portal.jobs.queues import Queue
from portal.jobs.services import job_enqueue
from portal.notices import InputError

TRIALS = {"test": "cases.extraction.trials.test", "evaluate": "cases.extraction.trials.evaluate"}


@sensitive_variables()
@transaction.atomic
def model_choose(*, actor: User, key: str = "", forget_key: bool = False, **fields: Any) -> None:
    actor.require(Role.ADMIN)
    choice = choice_of(actor.organisation_id)
    before = {name: getattr(choice, name) for name, value in fields.items() if getattr(choice, name) != value}
    for name in before:
        setattr(choice, name, fields[name])
    after = {name: fields[name] for name in before}
    if key:
        choice.sealed_key, after["key"] = seal(key, choice.address), "set"
    elif choice.sealed_key and (forget_key or "address" in before):
        choice.sealed_key, after["key"] = "", "removed"
    choice.save()
    if "extra_body" in before:  # by name only, in case one holds a secret after all
        before["extra_body"], after["extra_body"] = sorted(before["extra_body"]), sorted(after["extra_body"])
    if after:
        audit(actor, "language_model.edit", choice, before=before, after=after)


def trial_jobs(organisation_id: int, trial: str) -> QuerySet[Job]:
    return Job.objects.filter(organisation=organisation_id, task=TRIALS[trial])


@transaction.atomic
def trial_start(*, actor: User, trial: str) -> Job:
    actor.require(Role.ADMIN)
    if backend_for(actor.organisation_id) is None:
        raise InputError("No model is set up yet. Choose one and save it first.")
    if trial_jobs(actor.organisation_id, trial).filter(status__in=UNFINISHED).exists():
        raise Conflict("That is already running.")
    owner = ownership(actor.organisation, actor) | {"filed_to_id": None}  # no business of the bureau's
    job = job_enqueue(TRIALS[trial], queue=Queue.LLM, owner=owner)
    audit(actor, f"language_model.{trial}", job)
    return job
