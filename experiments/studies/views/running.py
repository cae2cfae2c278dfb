"""A study's own page, and its buttons."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST, require_safe

from annotate.base import jobs
from annotate.base.accounts.links import public_url
from annotate.base.forms import errors_as_messages
from annotate.base.once import once
from experiments.models import Study
from experiments.studies import planning, services
from experiments.studies.cautions import cautions
from experiments.studies.description import design_sentences
from experiments.studies.platforms import ending_problem, entry_link, platform_name
from experiments.studies.views.access import study_page, study_view
from experiments.studies.views.planning import plan_context

_MOVES = {"open": services.open_study, "pause": services.pause_study, "close": services.close_study}


@require_safe
@study_view
def overview(request: HttpRequest, study: Study) -> HttpResponse:
    if study.drawing:
        jobs.fail_abandoned()
        return study_page(request, study, "studies/drawing.html", "Overview", job=study.drawing_job)
    link = entry_link(study, public_url(request, "/"))
    return study_page(
        request,
        study,
        "studies/overview.html",
        "Overview",
        link=link,
        platform=platform_name(study),
        ending_problem=ending_problem(study),
        cautions=cautions(study),
        design=design_sentences(study),
        progress=None if study.is_draft else planning.progress_of(study),
        **(plan_context(request, study) if study.is_draft else {}),
    )


@require_POST
@study_view
def move(request: HttpRequest, study: Study, to: str) -> HttpResponse:
    if to == "pause" and study.state == Study.State.CLOSED:  # from an old page; it would let people go on
        messages.error(request, "The study was not paused, because it has been closed.")
        return redirect(study)
    with errors_as_messages(request):
        _MOVES[to](study)
    return redirect(study)


@require_POST
@once
@study_view
def copy(request: HttpRequest, study: Study) -> HttpResponse:
    with errors_as_messages(request):
        made = services.copy_study(study, may_wait=True)
        messages.success(
            request, f"This is a copy of “{study.slug}”, with the same material, and no answers or completion codes."
        )
        return redirect(made)
    return redirect(study)


@require_POST
@once
@study_view
def redraw(request: HttpRequest, study: Study) -> HttpResponse:
    with errors_as_messages(request):
        services.change_study(study, {}, redraw=True, may_wait=True)
        if not study.drawing:
            messages.success(request, "The material has been drawn again, from the corpus as it is now.")
    return redirect("study-texts", study.project.slug, study.slug)
