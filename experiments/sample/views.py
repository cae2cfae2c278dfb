from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from annotate.base import jobs
from annotate.base.access import require_researcher, signed_in
from annotate.base.once import once
from experiments.sample.project import create_sample


@require_POST
@once
def start_sample(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    require_researcher(user)
    return redirect(jobs.start(build_sample, "Create the sample project", None, user))


@jobs.named("create_sample")
def build_sample(attempt: jobs.Attempt) -> jobs.Outcome:
    assert attempt.job.user, "a job without a project has a user"
    project = create_sample(attempt.job.user, attempt.progress)
    summary = "It is ready. One text waits for you to annotate it, and two for your review."
    return jobs.Outcome(summary, project.get_absolute_url(), action="Open the sample project")
