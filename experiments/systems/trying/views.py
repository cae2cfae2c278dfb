"""A model on typed text. The form starts a job, and comes back with that job's input and answer."""

from collections.abc import Callable
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotate.base import jobs
from annotate.base.access import researcher_view, signed_in
from annotate.base.forms import errors_on, posted
from annotate.models import Job, Project
from experiments.models.runs import TrainedModel
from experiments.systems.comparing.passages import SWITCHES, tokens
from experiments.systems.models.views import find_model
from experiments.systems.trying.forms import NOT_KNOWN, RewriteForm, TryForm, read_markup, write_markup
from experiments.systems.trying.jobs import (
    own_jobs,
    prediction_job,
    rewriting_job,
    start_prediction,
    start_rewriting,
    typed_slot,
)
from reg_core.records import read_text

_SLOT = {
    "name": "Mira Voss",
    "profile": "Mira Voss was a Dutch botanist. She is known for her drawings of ferns.",
    "before": "Mira Voss was born in Leiden. In 1902",
    "after": "moved to Java.",
}
_TEXT = {
    "title": "Mira Voss",
    "body": "Mira Voss was a Dutch botanist. Mira Voss was born in Leiden, where Mira Voss's father kept a nursery. "
    "In 1902 she moved to Java. Mira Voss's pupils named a fern after Mira Voss.",
}
_CANDIDATES_SHOWN = 8


@researcher_view
def try_model(request: HttpRequest, project: Project, model_id: int) -> HttpResponse:
    model = find_model(project, model_id)
    job = _shown_job(request, model, prediction_job)
    form = TryForm(posted(request), initial=_typed_slot(job) if job else _SLOT)
    if form.is_valid():
        with errors_on(form):
            return _to_answer(request, start_prediction(model, signed_in(request), **form.cleaned_data))
    context = {"project": project, "model": model, "form": form, "job": job}
    return render(request, "systems/trying/try.html", context | (_prediction(job) if job and job.result else {}))


@researcher_view
def rewrite(request: HttpRequest, project: Project, model_id: int) -> HttpResponse:
    model = find_model(project, model_id)
    job = _shown_job(request, model, rewriting_job)
    form = RewriteForm(posted(request), initial=_typed_text(job) if job else _TEXT)
    if form.is_valid():
        with errors_on(form):
            typed = form.cleaned_data
            text = {"title": typed["title"], "subdomain": typed["subdomain"], "language": typed["language"]}
            text |= read_markup(typed["body"])
            return _to_answer(request, start_rewriting(model, signed_in(request), text, typed["gender"], typed["seed"]))
    context: dict[str, Any] = {"project": project, "model": model, "form": form, "job": job}
    if job and job.result:
        record = {"body": job.result["body"], "mentions": job.result["references"]}
        context["rewritten"] = read_text(job.arguments["text"] | record)
    return render(request, "systems/trying/rewrite.html", context)


def _shown_job(request: HttpRequest, model: TrainedModel, work: Callable[..., jobs.Outcome]) -> Job | None:
    """None once the answer has been cleared away, which leaves the form as new."""
    wanted = request.GET.get("answer", "")
    if request.method == "POST" or not (wanted.isdecimal() and len(wanted) < 19):
        return None
    own = own_jobs(model.project, signed_in(request), work)
    return own.filter(pk=int(wanted), arguments__model_id=model.pk).first()


def _to_answer(request: HttpRequest, job: Job) -> HttpResponse:
    return redirect(f"{request.path}?answer={job.pk}#answer")


def _prediction(job: Job) -> dict[str, Any]:
    result = job.result
    switches = [tuple(token[key] for key in ("token", *SWITCHES)) for token in result["tokens"]]
    return {
        "slot": typed_slot(**job.arguments["typed"]),
        "tokens": tokens(result["expression"], switches),
        "candidates": result["candidates"][:_CANDIDATES_SHOWN],
    }


def _typed_slot(job: Job) -> dict[str, Any]:
    typed = job.arguments["typed"]
    return typed | {"gender": typed.get("gender") or NOT_KNOWN}


def _typed_text(job: Job) -> dict[str, Any]:
    text = job.arguments["text"]
    return text | {
        "body": write_markup(text),
        "gender": job.arguments["gender"] or NOT_KNOWN,
        "seed": job.arguments.get("seed"),
    }
