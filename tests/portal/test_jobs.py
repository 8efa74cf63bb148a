from datetime import timedelta

import pytest
from django.utils import timezone
from django_q.models import OrmQ

from portal.accounts.models import Organisation
from portal.accounts.scope import ownership
from portal.jobs.models import Job, JobStatus, Worker
from portal.jobs.queues import Queue, cluster_settings
from portal.jobs.runner import job_run
from portal.jobs.services import MAX_CRASHES, job_enqueue, jobs_sweep
from portal.notices import InputError
from portal.web.wording import say


def add_organisation(run, trouble=None):
    if trouble == "taken over":
        Job.objects.update(attempt=2)
    if trouble == "timeout":
        raise SystemExit
    with run.finishing():
        Organisation.objects.create(name=f"effect {Organisation.objects.count()}")
        if trouble == "input":
            raise InputError("Page %(page)s is blank.", page=3)
        if trouble == "bug":
            raise KeyError("private detail")


@pytest.fixture
def enqueue(operator):
    owner = ownership(operator.organisation, operator)
    return lambda **how: job_enqueue(f"{__name__}.add_organisation", queue=Queue.IMPORTS, owner=owner, **how)


def effects():
    return Organisation.objects.filter(name__startswith="effect").count()


def go_silent(**fields):
    Job.objects.update(heartbeat_at=timezone.now() - timedelta(minutes=5), **fields)


def test_a_job_delivered_twice_takes_effect_once(enqueue):
    job = enqueue()
    job_run(job.pk)
    job_run(job.pk)
    assert (effects(), Job.objects.get().status) == (1, JobStatus.DONE)


def test_a_runner_that_lost_its_claim_changes_nothing(enqueue):
    job_run(enqueue(trouble="taken over").pk)
    assert (effects(), Job.objects.get().status) == (0, JobStatus.RUNNING)


def test_bad_input_fails_the_job_with_its_cause_and_no_effects(enqueue):
    job_run(enqueue(trouble="input").pk)
    job = Job.objects.get()
    assert (effects(), job.status, say(job.error)) == (0, JobStatus.FAILED, "Page 3 is blank.")


def test_a_crash_goes_to_the_log_and_not_to_the_user(enqueue, caplog):
    job_run(enqueue(trouble="bug").pk)
    assert "private detail" in caplog.text
    assert "on our side" in say(Job.objects.get().error)
    assert "private detail" not in say(Job.objects.get().error)


def test_a_timeout_is_recorded_and_passed_on(enqueue):
    with pytest.raises(SystemExit):
        job_run(enqueue(trouble="timeout").pk)
    assert Job.objects.get().status == JobStatus.FAILED


def test_the_message_is_sent_to_its_queue_after_commit(enqueue, django_capture_on_commit_callbacks):
    with django_capture_on_commit_callbacks(execute=True):
        enqueue()
        assert not OrmQ.objects.exists()
    assert OrmQ.objects.get().key == "imports"


@pytest.mark.parametrize("status", [JobStatus.RUNNING, JobStatus.QUEUED])
def test_the_sweep_restarts_a_job_whose_worker_or_message_is_gone(enqueue, worked, status):
    enqueue()
    go_silent(status=status)
    worked(jobs_sweep)
    assert (effects(), Job.objects.get().status) == (1, JobStatus.DONE)


def test_the_sweep_leaves_live_jobs_and_busy_queues_alone(enqueue, worked):
    enqueue()
    go_silent()
    OrmQ.objects.create(key="imports", payload="", lock=timezone.now())
    Job.objects.filter(pk=enqueue().pk).update(status=JobStatus.RUNNING)
    worked(jobs_sweep)
    assert effects() == 0


def test_a_job_that_keeps_killing_its_worker_is_given_up_but_restarts_do_not_count(enqueue):
    enqueue()
    for on_purpose in [True] * MAX_CRASHES + [False] * MAX_CRASHES:
        assert Job.objects.get().status == JobStatus.QUEUED
        go_silent(status=JobStatus.RUNNING)
        jobs_sweep(stopped_on_purpose=on_purpose)
    assert (effects(), Job.objects.get().status) == (0, JobStatus.FAILED)


def test_a_failed_job_is_retried_by_whoever_started_it(enqueue, worked, pages_as, operator, regulator, outsider):
    address = f"/jobs/{enqueue().pk}/retry/"
    Job.objects.update(status=JobStatus.FAILED)
    assert pages_as(outsider).post(address).status_code == 404
    assert pages_as(regulator).post(address).status_code == 403
    worked(lambda: pages_as(operator).post(address))
    assert effects() == 1


def test_no_queue_redelivers_a_message_that_is_still_being_worked():
    assert all(queue["retry"] > 3 * queue["timeout"] for queue in cluster_settings()["ALT_CLUSTERS"].values())


def test_users_are_told_when_their_job_has_no_worker(enqueue, pages_as, operator, outsider):
    def is_told(user):
        return "no worker is running" in pages_as(user).get("/").text

    enqueue()
    assert not is_told(operator)
    go_silent()
    assert (is_told(operator), is_told(outsider)) == (True, False)
    Worker.objects.create(name="host:1", queue=Queue.IMPORTS, seen_at=timezone.now())
    assert not is_told(operator)


def test_the_panel_shows_queues_workers_and_failures_with_retry(enqueue, pages_as, administrator):
    failed = enqueue(trouble="input")
    job_run(failed.pk)
    Worker.objects.create(name="host:1", queue=Queue.IMPORTS, seen_at=timezone.now())
    page = pages_as(administrator).get("/admin/jobs/job/").text
    assert all(words in page for words in ("host:1", "No worker", "Page 3 is blank.", f"/jobs/{failed.pk}/retry/"))
