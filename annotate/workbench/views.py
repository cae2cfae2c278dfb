from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.http import require_POST, require_safe

from annotate.base import jobs
from annotate.base.access import membership, researcher_view, signed_in
from annotate.base.forms import errors_on, posted
from annotate.base.once import once
from annotate.models import Project
from annotate.workbench.guidelines import (
    guidelines_of,
    guidelines_version,
    scheme_context,
    scheme_version,
    set_guidelines,
)
from annotate.workbench.suggestions import train_detector
from reg_core.limits import MAX_MARKS_PER_TEXT

_PAGE_SIZE = 50


class GuidelinesForm(forms.Form):
    guidelines = forms.CharField(
        required=False,
        max_length=50_000,
        widget=forms.Textarea({"rows": 28}),
        help_text="In Markdown. Leave it empty to go back to the default guidelines.",
    )


@require_safe
@ensure_csrf_cookie
def workbench(request: HttpRequest, slug: str) -> HttpResponse:
    member = membership(signed_in(request), slug)
    context = {
        "project": member.project,
        "member": member,
        **scheme_context(member.project),
        "guidelines_version": guidelines_version(member.project),
        "scheme_version": scheme_version(member.project),
        "max_marks": MAX_MARKS_PER_TEXT,
    }
    return render(request, "workbench/annotate.html", context)


@require_safe
def own_texts(request: HttpRequest, slug: str) -> HttpResponse:
    member = membership(signed_in(request), slug)
    own = (
        member.project.assignments.filter(annotator=member.user_id).select_related("document", "place").order_by("-pk")
    )
    page = Paginator(own.defer("document__body", "document__gold"), _PAGE_SIZE).get_page(request.GET.get("page"))
    tab = "Annotate" if member.is_researcher else "Your texts"
    return render(request, "workbench/own_texts.html", {"project": member.project, "page": page, "tab": tab})


@researcher_view
def edit_guidelines(request: HttpRequest, project: Project) -> HttpResponse:
    form = GuidelinesForm(posted(request), initial={"guidelines": guidelines_of(project)})
    context = {"project": project, "form": form, "version": guidelines_version(project)}
    if form.is_valid() and "preview" in request.POST:
        context |= {"preview": form.cleaned_data["guidelines"], "version": request.POST.get("version", "")}
    elif form.is_valid():
        with errors_on(form):
            set_guidelines(project, form.cleaned_data["guidelines"], request.POST.get("version", ""))
            outcome = "The guidelines are saved" if project.guidelines else "The default guidelines apply"
            messages.success(request, f"{outcome}. Annotators who are at work get them with their next text.")
            return redirect("guidelines", project.slug)
    return render(request, "workbench/guidelines.html", context | {"guidelines": guidelines_of(project)})


@require_POST
@once
@researcher_view
def start_training(request: HttpRequest, project: Project) -> HttpResponse:
    return redirect(jobs.start(train_detector, "Train the detector", project, signed_in(request), queue="training"))
