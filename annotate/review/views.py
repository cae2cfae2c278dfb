import re

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Prefetch
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.http import require_POST, require_safe

from annotate.base import jobs
from annotate.base.access import researcher_view, signed_in
from annotate.base.forms import errors_as_messages
from annotate.base.once import once
from annotate.models import Assignment, Document, Item, Project
from annotate.review import queue, services
from annotate.review.api import review_record
from annotate.review.material import doubts_on, material_of
from annotate.review.progress import by_annotator, by_subdomain, in_hand
from annotate.workbench.guidelines import scheme_context

_PAGE_SIZE = 50
_LISTS = {
    "ready": ("Ready", queue.ready),
    "doubts": ("With doubts", queue.doubted),
    "incomplete": ("Still being annotated", queue.incomplete),
    "skipped": ("Skipped", queue.skipped),
}


class PositionForm(forms.Form):
    disagreement = forms.FloatField()
    pk = forms.IntegerField()


@require_safe
@researcher_view
def review_queue(request: HttpRequest, project: Project) -> HttpResponse:
    shown = request.GET["show"] if request.GET.get("show") in _LISTS else "ready"
    skips = Assignment.objects.exclude(skip_reason="").select_related("annotator")
    documents = _LISTS[shown][1](project).select_related("item").defer("body", "gold")
    documents = documents.prefetch_related(Prefetch("assignments", skips, to_attr="skips"))
    context = {
        "project": project,
        "shown": shown,
        "lists": [(name, label, select(project).count()) for name, (label, select) in _LISTS.items()],
        "page": Paginator(documents, _PAGE_SIZE).get_page(request.GET.get("page")),
        "unanimous": queue.unanimous(project).count(),
    }
    return render(request, "review/queue.html", context)


@require_safe
@researcher_view
def review_next(request: HttpRequest, project: Project) -> HttpResponse:
    position = PositionForm(request.GET)
    waiting = queue.ready_after(project, **position.cleaned_data) if position.is_valid() else queue.ready(project)
    if pk := waiting.values_list("pk", flat=True).first():
        query = {"after": position.cleaned_data["pk"]} if position.is_valid() else {}
        return redirect(reverse("review-text", args=[project.slug, pk], query=query))
    if queue.ready(project).exists():
        messages.info(request, "That was the end of the queue. These texts still wait.")
    else:
        messages.info(request, "No text is ready for review now.")
    return redirect("review", project.slug)


@require_safe
@never_cache
@ensure_csrf_cookie
@researcher_view
def review_text(request: HttpRequest, project: Project, pk: int) -> HttpResponse:
    document = get_object_or_404(project.documents, pk=pk)
    material = material_of(document)
    context = {
        "project": project,
        "document": document,
        "review": review_record(document, material),
        "onward": _onward(project, document),
        "versions": material.versions,
        "doubts": doubts_on(document),
        "skips": document.assignments.exclude(skip_reason="").select_related("annotator"),
        "last_pk": request.GET["after"] if re.fullmatch("[0-9]{1,18}", request.GET.get("after", "")) else None,
        **scheme_context(project),
    }
    return render(request, "review/text.html", context)


@require_POST
@once
@researcher_view
def accept_unanimous(request: HttpRequest, project: Project) -> HttpResponse:
    return redirect(jobs.start(services.accept_unanimous, "Accept unanimous texts", project, signed_in(request)))


@require_POST
@researcher_view
def set_offered(request: HttpRequest, project: Project, pk: int) -> HttpResponse:
    document, is_offered = get_object_or_404(project.documents, pk=pk), "offer" in request.POST
    with errors_as_messages(request):
        services.set_offered(document, is_offered)
        if not is_offered:
            outcome = "goes to nobody new"
        elif Item.objects.filter(pk=document.item_id, tier=Item.Tier.UNAVAILABLE).exists():
            outcome = "has all its annotators. It is offered again if one of them drops out"
        else:
            outcome = "is offered again, to those who have not had it"
        messages.success(request, f"“{document.title}” {outcome}.")
    return redirect(reverse("review", args=[project.slug], query={"show": "skipped"}))


@require_safe
@researcher_view
def progress(request: HttpRequest, project: Project) -> HttpResponse:
    texts, *subdomains = by_subdomain(project)
    work, *people = by_annotator(project)
    context = {"project": project, "texts": texts, "subdomains": subdomains, "work": work, "people": people}
    context["in_hand"] = in_hand(project)
    return render(request, "review/progress.html", context)


def _onward(project: Project, document: Document) -> str:
    """Where the reviewer goes from this text: down the queue, or back to a text that is not in it."""
    if document.disagreement is None:
        return document.get_absolute_url()
    return reverse("review-next", args=[project.slug], query={"disagreement": document.disagreement, "pk": document.pk})
