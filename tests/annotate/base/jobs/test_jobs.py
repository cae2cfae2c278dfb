from datetime import timedelta
from importlib import import_module

import pytest
from django.urls import reverse
from django.utils import timezone

from annotate.base import jobs
from annotate.base.jobs import running
from annotate.base.jobs.running import run_job
from annotate.models import Job
from reg_core.errors import InputError


@jobs.named("test_work")
def work(attempt, ending):
    attempt.progress(1, 2, {"loss": 0.5})
    if attempt.job.attempt == 1:
        if ending == "refused":
            raise InputError("the file is empty")
        if ending == "crashed":
            raise KeyError("/a/secret/path")
        jobs.stop(attempt.job)
    attempt.progress(2, 2, {"loss": 0.25})
    return jobs.Outcome("Finished.")


@pytest.mark.parametrize(
    ("ending", "state", "summary"),
    [
        ("refused", "failed", "the file is empty"),
        ("crashed", "failed", "It met an unexpected error. The worker’s log has the details."),
        ("stopped", "stopped", "It was stopped."),
    ],
)
def test_a_job_says_how_it_ended_and_can_be_retried(project, researcher, client_for, ending, state, summary):
    job, client = jobs.start(work, "Work", project, researcher, ending=ending), client_for(researcher)
    shown = client.get(reverse("api-job", args=[job.pk])).json()
    assert (shown["state"], shown["summary"], shown["done"]) == (state, summary, 1)
    assert "Finished." in client.post(reverse("job-retry", args=[job.pk]), follow=True).text


def test_a_job_without_a_heartbeat_is_shown_as_failed(project, researcher, client_for):
    alive, dead = (
        Job.objects.create(project=project, arguments={}, state="running", heartbeat=timezone.now() - silence)
        for silence in (timedelta(seconds=10), timedelta(minutes=2))
    )
    assert "Its worker stopped" in client_for(researcher).get(dead.get_absolute_url()).text
    assert list(Job.objects.filter(state="running")) == [alive]


def test_every_job_that_a_release_stored_is_still_declared():
    first_release = import_module("annotate.migrations.0006_one_queue_of_jobs").NAMES.values()
    for name in [*first_release, "purge_log", "delete_project", "judge_study", "draw_study"]:
        assert running.name_of(running._find_work(name)) == name


def test_a_job_is_claimed_once(project, settings):
    settings.RUN_JOBS_AT_ONCE = False
    job = jobs.start(work, "Work", project, None, ending="refused")
    for _ in range(2):
        run_job(job.pk)
    job.refresh_from_db()
    assert (job.state, len(job.curve)) == ("failed", 1)


def test_its_page_gives_its_place_in_the_queue_and_its_time(project, researcher, client_for, settings):
    settings.RUN_JOBS_AT_ONCE = False
    queues = ["training", "default", "training", "training"]
    first, other, second, third = (jobs.start(work, "Work", project, None, queue, ending="") for queue in queues)
    now = timezone.now()
    Job.objects.filter(pk=first.pk).update(state="running", started_at=now - timedelta(minutes=63), heartbeat=now)

    def page(job):
        return client_for(researcher).get(job.get_absolute_url()).text

    assert "It has run for 1 h 3 min." in page(first)
    assert "It is next in the queue." in page(other)
    assert "1 job is ahead of it" in page(second)
    assert "2 jobs are ahead of it" in page(third)
    Job.objects.filter(pk=first.pk).update(state="done", started_at=now - timedelta(seconds=200))
    assert "It ran for 3 min 20 s." in page(first)
    assert "It is next in the queue." in page(second)


def test_a_job_from_a_newer_release_fails_and_says_why(project):
    job = Job.objects.create(project=project, function="new_job", arguments={}, queue="default", state="stopped")
    jobs.retry(job)
    job.refresh_from_db()
    assert job.state == "failed" and "no job called “new_job”" in job.summary
