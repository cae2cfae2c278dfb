"""Starting, stopping and retrying jobs."""

from collections.abc import Callable
from datetime import timedelta
from typing import Any, Literal

from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import F, QuerySet
from django.utils import timezone

from annotate.base import disk
from annotate.base.jobs.running import HEARTBEAT_SECONDS, Outcome, name_of, run_job
from annotate.models import Job, Project

_HEARTBEAT_TIMEOUT = timedelta(seconds=9 * HEARTBEAT_SECONDS)


def start(
    work: Callable[..., Outcome],
    label: str,
    project: Project | None,
    user: User | None,
    queue: Literal["default", "training"] = "default",
    **arguments: Any,
) -> Job:
    job = Job.objects.create(
        project=project, user=user, label=label, function=name_of(work), arguments=arguments, queue=queue
    )
    _queued(job)
    return job


def jobs_of(*works: Callable[..., Outcome]) -> QuerySet[Job]:
    """The stored jobs that run one of these functions."""
    return Job.objects.filter(function__in=[name_of(work) for work in works])


def stop(job: Job) -> None:
    this = Job.objects.filter(pk=job.pk)
    this.filter(state=Job.State.QUEUED).update(state=Job.State.STOPPED, summary="It was stopped before it began.")
    this.filter(state=Job.State.RUNNING).update(stop_requested=True)


def retry(job: Job) -> None:
    ended = Job.objects.filter(pk=job.pk, state__in=[Job.State.FAILED, Job.State.STOPPED])
    cleared = {"stop_requested": False, "summary": "", "notes": [], "done": 0, "started_at": None}
    if ended.update(state=Job.State.QUEUED, attempt=F("attempt") + 1, **cleared):
        _queued(job)


def fail_abandoned() -> None:
    """Fail the jobs whose workers have died. Call this before showing jobs."""
    silent = Job.objects.filter(state=Job.State.RUNNING, heartbeat__lt=timezone.now() - _HEARTBEAT_TIMEOUT)
    if silent.exists():
        with disk.unless_full():
            silent.update(state=Job.State.FAILED, summary="Its worker stopped before it was finished.")


def _queued(job: Job) -> None:
    """A worker finds the job by its row alone."""
    if settings.RUN_JOBS_AT_ONCE:
        run_job(job.pk)
