"""A job's page."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotate.base import jobs
from annotate.base.access import researched_project, signed_in
from annotate.models import Job


class Curve(NamedTuple):
    """One of a job's metrics as a small line chart, in a box of 300 by 100."""

    label: str
    points: list[tuple[float, float]]
    first: float
    last: float


def visible_job(user: User, job_id: int) -> Job:
    """A project's jobs are its researchers' to see, and any other job is its starter's."""
    jobs.fail_abandoned()
    job = get_object_or_404(Job.objects.select_related("project"), pk=job_id)
    if job.project:
        researched_project(user, job.project.slug)
        return job
    return get_object_or_404(Job, pk=job_id, user=user)


def job_page(request: HttpRequest, job_id: int) -> HttpResponse:
    job = visible_job(signed_in(request), job_id)
    return render(request, "jobs/job.html", {"job": job, "project": job.project, "curves": _curves(job.curve)})


@require_POST
def stop_job(request: HttpRequest, job_id: int) -> HttpResponse:
    jobs.stop(visible_job(signed_in(request), job_id))
    return redirect("job", job_id)


@require_POST
def retry_job(request: HttpRequest, job_id: int) -> HttpResponse:
    jobs.retry(visible_job(signed_in(request), job_id))
    return redirect("job", job_id)


def _curves(epochs: Sequence[Mapping[str, float]]) -> list[Curve]:
    names = dict.fromkeys(name for metrics in epochs for name in metrics if name != "epoch")
    return [_curve(name, [metrics[name] for metrics in epochs if name in metrics]) for name in names]


def _curve(name: str, values: list[float]) -> Curve:
    low, spread = min(values), (max(values) - min(values)) or 1
    step = 300 / max(len(values) - 1, 1)
    points = [(round(i * step, 1), round(100 - 100 * (value - low) / spread, 1)) for i, value in enumerate(values)]
    return Curve(name.replace("_", " ").capitalize(), points, values[0], values[-1])
