from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotate.base import jobs
from annotate.base.access import require_researcher, signed_in
from annotate.base.forms import posted
from annotate.base.once import once
from annotate.base.reports.store import ShownReport
from annotate.base.reports.uploads import AnswersForm, analyse_upload, analyses_of, delete_analysis
from annotate.base.storage import store_uploads
from annotate.models import StoredReport
from reg_core.stats.analyses.files import FILE_ANALYSES


@once
def analyses(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    require_researcher(user)
    if request.method == "POST":
        if delete_analysis(user, request.POST.get("delete", "")):
            messages.success(request, "The analysis was deleted.")
        else:
            messages.info(request, "That analysis had already been deleted.")
        return redirect("analyses")
    return render(request, "reports/analyses.html", {"kinds": FILE_ANALYSES.values(), "analyses": analyses_of(user)})


@once
def analyse(request: HttpRequest, kind: str) -> HttpResponse:
    user = signed_in(request)
    require_researcher(user)
    form = AnswersForm(FILE_ANALYSES[kind], posted(request), request.FILES or None)
    if form.is_valid():
        file = form.cleaned_data["file"]
        label, folder = f"{FILE_ANALYSES[kind].title} in {file.name}", store_uploads(None, [file])
        job = jobs.start(analyse_upload, label, None, user, kind=kind, folder=folder, options=form.options())
        return redirect(job)
    return render(request, "reports/analyse.html", {"form": form})


def analysis(request: HttpRequest, key: str) -> HttpResponse:
    user = signed_in(request)
    stored = get_object_or_404(StoredReport, key=key, user=user)
    title = next((each.title for each in analyses_of(user) if each.key == key), "")
    return render(request, "reports/analysis.html", {"shown": ShownReport(key, stored.content), "title": title})
