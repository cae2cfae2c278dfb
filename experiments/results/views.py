"""A study's tables, datasheet and files, and repeating it from its zip."""

from django import forms
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_safe

from annotate.base.access import researcher_view, signed_in
from annotate.base.downloads import download
from annotate.base.forms import errors_as_messages, errors_on, posted
from annotate.base.once import once
from annotate.base.reports.store import current_report
from annotate.models import Project
from experiments.kinds import analysis_of
from experiments.models import Study
from experiments.participants.payments import ids_to_approve, payments_csv
from experiments.results import exports
from experiments.results.archive import copy_notice, import_study, start_import_if_large
from experiments.results.report import StudySource, current_datasheet, offered_outcomes
from experiments.studies.preregistration import preregistration_of
from experiments.studies.services import holds_answers
from experiments.studies.settings import as_toml
from experiments.studies.views.access import study_page, study_view
from reg_core.formats import stream_texts

_CSV = "text/csv; charset=utf-8"
_HINT = "From “Download everything” on a study’s Results page, in this regweb or another."


class ZipForm(forms.Form):
    file = forms.FileField(label="The study’s zip", help_text=_HINT, widget=forms.FileInput({"accept": ".zip"}))


class ImportForm(ZipForm):
    slug = forms.SlugField(
        label="Short name", required=False, max_length=50, help_text="Leave it empty to name it after the original."
    )


@require_safe
@study_view
def results(request: HttpRequest, study: Study) -> HttpResponse:
    outcomes, chosen = offered_outcomes(study), request.GET.get("outcome", "0")
    source = StudySource(study, int(chosen) if chosen in outcomes else 0)
    shown = current_report(source) if holds_answers(study) else None
    context = {"shown": shown, "downloads": _downloads(study), "outcomes": outcomes, "chosen": chosen}
    return study_page(request, study, "results/results.html", "Results", **context)


@require_safe
@study_view
def datasheet(request: HttpRequest, study: Study) -> HttpResponse:
    sheet = current_datasheet(study) if holds_answers(study) else None
    return study_page(request, study, "results/datasheet.html", "Datasheet", report=sheet and sheet.as_report())


@once
@researcher_view
def import_zip(request: HttpRequest, project: Project) -> HttpResponse:
    form = ImportForm(posted(request), request.FILES or None)
    if form.is_valid():
        with errors_on(form):
            upload, slug = form.cleaned_data["file"], form.cleaned_data["slug"]
            if job := start_import_if_large(upload, project, signed_in(request), slug):
                return redirect(job)
            study = import_study(upload, project, slug)
            messages.success(request, copy_notice(study))
            return redirect(study)
    return render(request, "results/import.html", {"project": project, "form": form})


@require_safe
@study_view
def file(request: HttpRequest, study: Study, name: str) -> HttpResponseBase:
    with_ids, saved_as = request.GET.get("ids") == "platform", f"{study.slug}-{name}"
    match name:
        case "answers.csv":
            return download(exports.answers_csv(study, with_ids), saved_as, _CSV)
        case "participants.csv":
            return download(exports.participants_csv(study, with_ids), saved_as, _CSV)
        case "payments.csv":
            return download(payments_csv(study), saved_as, _CSV)
        case "approve.txt":
            return download(ids_to_approve(study), saved_as, "text/plain; charset=utf-8")
        case "test-set.jsonl" if analysis_of(study).makes_test_set:
            return download(stream_texts(exports.texts_with_answers(study), "jsonl", []), saved_as, "application/jsonl")
        case "datasheet.json":
            return download([current_datasheet(study).as_json()], saved_as, "application/json")
        case "datasheet.md":
            return download([current_datasheet(study).as_markdown()], saved_as, "text/markdown; charset=utf-8")
        case "preregistration.md":
            with errors_as_messages(request):
                return download([preregistration_of(study)], saved_as, "text/markdown; charset=utf-8")
            return redirect(study)
        case "settings.toml":
            return download([as_toml(study)], f"{study.slug}.toml", "application/toml")
    raise Http404


def _downloads(study: Study) -> list[tuple[str, str]]:
    def address(name: str) -> str:
        return reverse("study-file", args=[study.project.slug, study.slug, name])

    links = [("Answers (CSV)", address("answers.csv")), ("Participants (CSV)", address("participants.csv"))]
    if study.preregistration:
        links.append(("Preregistration", address("preregistration.md")))
    if study.participants.exclude(platform_id="").exists():
        links.append(("Answers with platform IDs", f"{address('answers.csv')}?ids=platform"))
    if analysis_of(study).makes_test_set:
        links.append(("Test set (JSONL)", address("test-set.jsonl")))
    return links
