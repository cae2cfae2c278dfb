from urllib.parse import urlencode

from django.contrib import messages
from django.core.files.storage import default_storage
from django.core.paginator import Paginator
from django.db.models.functions import Left
from django.http import FileResponse, Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render

from annotate.base import jobs
from annotate.base.access import researcher_view, signed_in
from annotate.base.forms import posted
from annotate.base.once import once
from annotate.base.storage import store_uploads
from annotate.corpus import gold, selectors
from annotate.corpus.exporting import EXPORT_FORMATS, export_project, stored_export
from annotate.corpus.forms import ExportForm, UploadForm, WikipediaForm
from annotate.corpus.searching import SearchForm, documents_matching, filter_of
from annotate.corpus.tasks import import_upload, import_wikipedia
from annotate.models import Project
from reg_core.roles import UNKNOWN
from reg_core.wording import count

_PAGE = 50
_OPENING_LENGTH = 200


@researcher_view
def texts(request: HttpRequest, project: Project) -> HttpResponse:
    if "id" in request.GET:  # how a table links to a text
        return redirect(get_object_or_404(project.documents, text_id=request.GET["id"]))
    form, subdomains = SearchForm(request.GET), selectors.subdomains(project)
    form.offer("subdomain", subdomains)
    form.offer("split", selectors.splits(project))
    found = documents_matching(project, request.GET)
    rows = found.select_related("item").defer("body", "profile").annotate(opening=Left("body", _OPENING_LENGTH))
    page = Paginator(rows, _PAGE).get_page(request.GET.get("page"))
    context = {
        "project": project,
        "form": form,
        "page": page,
        "has_texts": bool(subdomains),
        "with_gold": found.filter(has_gold=True).count(),
        "filter": urlencode(filter_of(request.GET)),
        "lacks_roles": any(mark["role"] == UNKNOWN for row in page for mark in row.gold),
        "awaits_roles": any(row.given_marks and not row.has_gold for row in page),
    }
    return render(request, "corpus/texts.html", context)


@once
@researcher_view
def missing_roles(request: HttpRequest, project: Project) -> HttpResponse:
    """Hands out the texts that match the query and lack roles, or calls back those that were handed out."""
    found = documents_matching(project, request.GET)
    if "recall" in request.POST:
        messages.success(request, f"Made the marks gold again on {count(gold.recall_without_roles(project), 'text')}.")
    elif request.method == "POST":
        messages.success(request, f"Handed out {count(gold.hand_out_for_roles(project, found), 'text')} for roles.")
    else:
        context = {
            "project": project,
            "is_filtered": bool(filter_of(request.GET)),
            "lacking": found.filter(gold.GOLD_LACKS_ROLES).count(),
            "awaiting": gold.awaiting_roles(project).count(),
        }
        return render(request, "corpus/missing_roles.html", context)
    return redirect("missing-roles", project.slug)


@once
@researcher_view
def import_page(request: HttpRequest, project: Project) -> HttpResponse:
    user, from_wikipedia = signed_in(request), "titles" in request.POST
    upload = (
        UploadForm(request.POST, request.FILES) if posted(request) is not None and not from_wikipedia else UploadForm()
    )
    wikipedia = WikipediaForm(request.POST if from_wikipedia else None, auto_id="wikipedia_%s")
    if upload.is_valid():
        files = upload.cleaned_data.pop("uploads")
        label = f"Import {files[0].name}" if len(files) == 1 else f"Import {len(files):,} files"
        folder = store_uploads(project, files)
        return redirect(jobs.start(import_upload, label, project, user, folder=folder, **upload.cleaned_data))
    if wikipedia.is_valid():
        arguments = wikipedia.cleaned_data | {"titles": wikipedia.cleaned_data["titles"].splitlines()}
        return redirect(jobs.start(import_wikipedia, "Import from Wikipedia", project, user, **arguments))
    return render(request, "corpus/import.html", {"project": project, "upload": upload, "wikipedia": wikipedia})


@once
@researcher_view
def export_page(request: HttpRequest, project: Project) -> HttpResponse:
    form = ExportForm(posted(request))
    if form.is_valid():
        label = f"Export as {EXPORT_FORMATS[form.cleaned_data['format']].label}"
        return redirect(jobs.start(export_project, label, project, signed_in(request), **form.cleaned_data))
    return render(request, "corpus/export.html", {"project": project, "form": form})


@researcher_view
def export_file(request: HttpRequest, project: Project, marks: str, format: str) -> HttpResponseBase:
    name = stored_export(project, marks, format)
    if format not in EXPORT_FORMATS or not default_storage.exists(name):
        raise Http404
    file_name = f"{project.slug}-{marks}{EXPORT_FORMATS[format].suffix}"
    return FileResponse(default_storage.open(name), as_attachment=True, filename=file_name)
