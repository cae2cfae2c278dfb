"""The Systems tab: a project's models and runs."""

from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotate.base import jobs
from annotate.base.access import researcher_view
from annotate.models import Project
from experiments.systems.comparing.scores import MOST_RUNS
from experiments.systems.forms import CompareForm
from experiments.systems.models.forms import TrainForm
from experiments.systems.models.views import training_facts
from experiments.systems.outputs.store import counted_runs

_MODELS_ON_A_PAGE = 25


@researcher_view
def systems(request: HttpRequest, project: Project) -> HttpResponse:
    jobs.fail_abandoned()
    models = project.trained_models.select_related("job").order_by("-pk")
    runs = list(counted_runs(project.runs.all()))
    context = {
        "project": project,
        "page": Paginator(models, _MODELS_ON_A_PAGE).get_page(request.GET.get("page")),
        "runs": runs,
        "ticked": ([run for run in runs if not (run.model and run.model.split_id)] or runs)[-MOST_RUNS:],
        "splits": project.reference_splits.annotate(run_count=Count("trained_models__runs")).order_by("pk"),
        "form": CompareForm(project),
        "defaults": TrainForm(project),
    }
    return render(request, "systems/systems.html", context | training_facts(project))
