from functools import wraps
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render

from annotate.base.access import View, researched_project, signed_in
from experiments.chat import offered_servers
from experiments.kinds import KINDS, analysis_of, kind_of
from experiments.kinds.base.material import StudyDeleted
from experiments.models import Study
from experiments.studies.selectors import is_simulated

_UNDER_RESULTS = ("Results", "Datasheet", "Compare", "Judges")


def study_view(view: View) -> View:
    """Turn `view(request, study, ...)` into a view of the URL's project and study, for the project's researchers."""

    @wraps(view)
    def checked(request: HttpRequest, slug: str, study: str, **arguments: Any) -> HttpResponseBase:
        studies = researched_project(signed_in(request), slug).studies.select_related("pool")
        try:
            return view(request, get_object_or_404(studies, slug=study), **arguments)
        except (StudyDeleted, Study.DoesNotExist):
            messages.info(request, f"“{study}” has just been deleted.")
            return redirect("studies", slug)

    return checked


def with_material(view: View) -> View:
    """For a study's view that needs its texts. Until they are drawn, the overview says how that is going."""

    @wraps(view)
    def checked(request: HttpRequest, study: Study, **arguments: Any) -> HttpResponseBase:
        return redirect(study) if study.drawing else view(request, study, **arguments)

    return checked


def study_page(request: HttpRequest, study: Study, template: str | list[str], tab: str, **context: Any) -> HttpResponse:
    frame = {"project": study.project, "study": study, "kind": kind_of(study), "is_simulated": is_simulated(study)}
    frame |= {"analysis": analysis_of(study), "tab": tab, "under_results": tab in _UNDER_RESULTS}
    if frame["under_results"] and KINDS[study.kind].judging:
        frame["offers_judges"] = tab == "Judges" or bool(offered_servers()) or study.judges.exists()
    return render(request, template, frame | context)
