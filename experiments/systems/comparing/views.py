"""Runs set against each other: their scores, their passages, and a study between them."""

from dataclasses import replace
from itertools import compress
from typing import Any

from django.contrib import messages
from django.core.paginator import Page, Paginator
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.text import slugify
from django.views.decorators.http import require_POST, require_safe

from annotate.base.access import researcher_view, signed_in
from annotate.base.downloads import download
from annotate.base.forms import errors_as_messages
from annotate.base.once import once
from annotate.base.reports.store import current_report
from annotate.corpus.searching import title_contains
from annotate.models import Document, Project
from experiments.models import Run
from experiments.systems.comparing.passages import passages, passages_report, slot_views
from experiments.systems.comparing.scores import Answered, Comparison
from experiments.systems.comparing.to_study import create_study_of_runs, kinds_for_runs
from experiments.systems.forms import CompareForm
from experiments.systems.models.running import start_running
from reg_core.report import TABLE_FORMATS
from reg_core.report import render as render_report


@require_safe
@researcher_view
def scores(request: HttpRequest, project: Project) -> HttpResponse:
    form = CompareForm(project, request.GET)
    context = _frame(form)
    if context.get("has_texts"):
        context["shown"] = current_report(context["comparison"])
    return render(request, "systems/comparing/scores.html", context)


@require_safe
@researcher_view
def outputs(request: HttpRequest, project: Project) -> HttpResponse:
    form = CompareForm(project, request.GET)
    context = _frame(form)
    if form.is_valid():
        comparison = context["comparison"]
        context["page"], answered = _one_text(request, comparison)
        context["simulated"] = comparison.selection.is_simulated()
        if answered:
            text, outputs, scored = answered
            context |= {
                "text": text,
                "outputs": outputs,
                "cautions": list(comparison.cautions()),
                "passages": passages(text, outputs, comparison.match, scored),
                "slots": list(compress(slot_views(text, outputs, comparison.match), scored)),
                "has_switches": any(own.switches for output in outputs for own in output.predictions),
                "formats": [TABLE_FORMATS[name] for name in ("csv", "xlsx", "latex", "markdown")],
            }
    return render(request, "systems/comparing/outputs.html", context)


@require_safe
@researcher_view
def download_passages(request: HttpRequest, project: Project, extension: str) -> HttpResponseBase:
    """The text that Side by side shows for the same query."""
    form = CompareForm(project, request.GET)
    formats = {each.extension: name for name, each in TABLE_FORMATS.items()}
    if extension not in formats or not form.is_valid():
        raise Http404
    comparison = form.comparison().without_absent_runs()
    if not (answered := _one_text(request, comparison)[1]):
        raise Http404
    text, outputs, scored = answered
    report = passages_report(text, passages(text, outputs, comparison.match, scored))
    content = render_report(report.with_caution(*comparison.cautions()), formats[extension])
    name = f"{slugify(text.title) or 'text'}-side-by-side.{extension}"
    return download([content], name, TABLE_FORMATS[formats[extension]].media_type)


def _one_text(request: HttpRequest, comparison: Comparison) -> tuple["Page[Document]", Answered | None]:
    documents = comparison.documents().filter(title_contains(request.GET.get("q", "")))
    page = Paginator(documents.order_by("pk").only("title"), 1).get_page(request.GET.get("page"))
    return page, next(comparison.answered(comparison.project.documents.filter(pk__in=[each.pk for each in page])), None)


@require_POST
@once
@researcher_view
def complete(request: HttpRequest, project: Project) -> HttpResponse:
    """Run the chosen models on the texts that they lack."""
    form = CompareForm(project, request.GET)
    if form.is_valid():
        comparison = form.comparison()
        back = _address("scores", comparison)
        with errors_as_messages(request):
            runs = [run for run, _ in comparison.lacking() if _runs_here(run)]
            if runs:
                return redirect(start_running(project, signed_in(request), runs, comparison.selection, back))
        return redirect(back)
    return render(request, "systems/comparing/scores.html", _frame(form))


@require_POST
@once
@researcher_view
def to_study(request: HttpRequest, project: Project) -> HttpResponse:
    form = CompareForm(project, request.GET)
    if form.is_valid():
        with errors_as_messages(request):
            comparison = form.comparison().without_absent_runs()
            study, is_unseen = create_study_of_runs(comparison, request.POST.get("kind", "preference"))
            texts = (
                "texts that no model learned from"
                if is_unseen
                else "texts that a model learned from, for lack of others"
            )
            if split := comparison.selection.split:
                texts = f"the test references of the split “{split}”"
            messages.success(request, f"Drafted a study on {texts}. Check it, and then open it.")
            return redirect(study)
        return redirect(_address("scores", form.comparison()))
    return render(request, "systems/comparing/scores.html", _frame(form))


def _frame(form: CompareForm) -> dict[str, Any]:
    """What both pages show above their content."""
    context: dict[str, Any] = {"project": form.project, "form": form}
    if form.is_valid():
        chosen = form.comparison()
        comparison, lacking = chosen.without_absent_runs(), chosen.lacking()
        routes = {"scores": "scores", "outputs": "outputs", "complete": "complete-runs", "study": "runs-to-study"}
        context |= {
            "comparison": comparison,
            "links": {name: _address(route, chosen) for name, route in routes.items()},
            "study_kinds": kinds_for_runs(form.project),
            "lacking": lacking,
            "can_complete": any(_runs_here(run) for run, _ in lacking),
            "choice_studies": [
                (each.study, _address("scores", replace(chosen, selection=each)))
                for each in form.selections.values()
                if each.study
            ],
            "has_texts": comparison.documents().exists(),
        }
    return context


def _runs_here(run: Run) -> bool:
    """Whether this page may run the model. One that sends texts to a server starts only from its preview."""
    return run.model is not None and not run.model.asks_server


def _address(route: str, comparison: Comparison) -> str:
    return comparison.selection.url(route, comparison.runs, match=comparison.match)
