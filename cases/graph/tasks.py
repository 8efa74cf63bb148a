"""The background work that keeps each graph in step with review, and Neo4j in step with the graph."""

from contextlib import suppress
from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from cases.graph.building import graph_update, plans_changed
from graphs.knowledge.models import Graph, Stale, Unsent
from graphs.knowledge.neo import Unavailable, is_configured
from graphs.knowledge.syncing import graph_sync
from portal.errors import Conflict
from portal.jobs.models import JobStatus
from portal.jobs.queues import Queue
from portal.jobs.runner import JobRun
from portal.jobs.services import job_enqueue

AFTER_A_CRASH = timedelta(minutes=10)


def graphs_tend() -> None:
    """Queue a job for each graph that is behind. Called every few seconds, so it never waits for Neo4j."""
    behind = {*Stale.objects.values_list("organisation", flat=True).distinct()}
    behind |= {*plans_changed().values_list("organisation", flat=True)}
    if is_configured():
        unsent = Exists(Unsent.objects.filter(organisation=OuterRef("organisation")))
        uncopied = Graph.objects.filter(unsent | Q(stamp="") | ~Q(failure="")).exclude(retry_at__gt=timezone.now())
        behind |= {*uncopied.exclude(syncing_until__gt=timezone.now()).values_list("organisation", flat=True)}
    for organisation_id in sorted(behind):
        job = Graph.of(organisation_id).job
        crashed_lately = job and job.status == JobStatus.FAILED and job.heartbeat_at > timezone.now() - AFTER_A_CRASH
        if not (job and job.is_unfinished) and not crashed_lately:
            graph_queue(organisation_id)


@transaction.atomic
def graph_queue(organisation_id: int) -> None:
    graph = Graph.of(organisation_id, lock=True)
    if graph.job and graph.job.is_unfinished:
        return
    if graph.job and graph.job.status == JobStatus.DONE:
        graph.job.delete()  # or an afternoon's reviewing would fill the list of jobs
    owner: dict[str, int | None] = {"organisation_id": organisation_id}
    task = "cases.graph.tasks.update_graph"
    graph.note(job=job_enqueue(task, queue=Queue.IMPORTS, owner=owner, organisation_id=organisation_id))


def update_graph(run: JobRun, organisation_id: int) -> None:
    graph_update(organisation_id, seconds=60)  # a long backlog takes turns with imports
    if is_configured():
        with suppress(Unavailable, Conflict):  # the graph records a failure, and a later sweep tries again
            graph_sync(organisation_id)
