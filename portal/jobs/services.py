"""Creating jobs, sending them to workers, and healing those that a crash left behind."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import asdict
from datetime import timedelta
from typing import Any

import psutil
from django.db import transaction
from django.db.models import Q
from django.dispatch import Signal
from django.utils import timezone
from django_q.models import OrmQ
from django_q.tasks import async_task

from portal.accounts.models import Role, User
from portal.accounts.scope import Owned
from portal.audit.services import audit
from portal.errors import Conflict
from portal.jobs.models import UNFINISHED, Job, JobStatus, Worker
from portal.jobs.queues import Queue
from portal.jobs.runner import job_run
from portal.notices import Notice

SILENCE = timedelta(seconds=60)  # twice the time that SQLite may keep a heartbeat waiting
MAX_CRASHES = 3

swept = Signal()  # sent by the supervisor after each sweep, for apps that look for work of their own
_run_here = ContextVar("run_jobs_here", default=False)


@contextmanager
def running_jobs_here() -> Iterator[None]:
    """Run jobs in this process as soon as they are committed, as commands do, instead of queueing them."""
    token = _run_here.set(True)
    try:
        yield
    finally:
        _run_here.reset(token)


def _send(job_id: int, queue: str) -> None:
    if _run_here.get():
        job_run(job_id)
    else:
        async_task("portal.jobs.runner.job_run", job_id, cluster=queue)


def job_enqueue(task: str, *, queue: Queue, owner: Owned | dict[str, int | None], **arguments: Any) -> Job:
    """Queue `task(run, **arguments)`, given by dotted path so that the caller need not import it.

    It is sent when the surrounding transaction commits. Whoever sees `owner` sees the job.
    """
    job: Job = Job.objects.create(
        task=task,
        arguments=arguments,
        queue=queue,
        heartbeat_at=timezone.now(),
        **(owner.ownership() if isinstance(owner, Owned) else owner),
    )
    transaction.on_commit(lambda: _send(job.pk, queue.value))
    return job


def _requeue(job: Job, crashes: int = 0) -> bool:
    """Queue the job again, unless it has moved on since it was read."""
    unchanged = Job.objects.filter(pk=job.pk, status=job.status, heartbeat_at=job.heartbeat_at)
    if not unchanged.update(
        crashes=crashes,
        status=JobStatus.QUEUED,
        heartbeat_at=timezone.now(),
        progress=0,
        stage=None,
        error=None,
        finished_at=None,
    ):
        return False
    transaction.on_commit(lambda: _send(job.pk, job.queue))
    return True


@transaction.atomic
def job_retry(*, actor: User, job: Job) -> None:
    if job.queue == Queue.TRAINING or job.filed_by_id != actor.pk:
        actor.require(Role.ADMIN)
    if job.status not in (JobStatus.FAILED, JobStatus.CANCELLED) or not _requeue(job):
        raise Conflict("Only a job that has failed can be tried again.")
    audit(actor, "job.retry", job)


@transaction.atomic
def job_cancel(*, actor: User, job: Job) -> None:
    """Its worker stops at its next report. Only training can be cancelled, since users wait for the rest."""
    actor.require(Role.ADMIN)
    unfinished = Job.objects.filter(pk=job.pk, queue=Queue.TRAINING, status__in=UNFINISHED)
    if not unfinished.update(status=JobStatus.CANCELLED, finished_at=timezone.now()):
        raise Conflict("Only a training run that is under way can be cancelled.")
    audit(actor, "job.cancel", job)


def _dead(group: str) -> list[str]:
    """Those of our own workers that have ended, which need not be waited for."""
    claims = Job.objects.filter(status=JobStatus.RUNNING, worker__startswith=f"{group}:").values_list("worker")
    names = claims.order_by().union(Worker.objects.filter(name__startswith=f"{group}:").values_list("name"))
    return [name for (name,) in names if not psutil.pid_exists(int(name.rpartition(":")[2]))]


def jobs_sweep(group: str = "", *, stopped_on_purpose: bool = False) -> None:
    """Restart jobs whose worker died, up to a cap, and resend those whose message was lost."""
    now, dead = timezone.now(), _dead(group)
    Worker.objects.filter(Q(name__in=dead) | Q(seen_at__lt=now - SILENCE)).delete()
    silent = Job.objects.filter(Q(heartbeat_at__lt=now - SILENCE) | Q(status=JobStatus.RUNNING, worker__in=dead))
    crash = int(not stopped_on_purpose)
    silent.filter(status=JobStatus.RUNNING, crashes__gte=MAX_CRASHES - crash).update(
        status=JobStatus.FAILED,
        finished_at=now,
        error=asdict(Notice.of("The worker stopped each time it tried this. It may have run out of memory.")),
    )
    # A queue that still has messages waiting is merely busy.
    busy = OrmQ.objects.filter(lock__lte=now).values("key")
    lost = silent.filter(status=JobStatus.QUEUED).exclude(queue__in=busy)
    for job in [*silent.filter(status=JobStatus.RUNNING), *lost.order_by("id")]:
        _requeue(job, job.crashes + crash * (job.status == JobStatus.RUNNING))
