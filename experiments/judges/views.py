"""A study's judges: choosing one, the preview that comes before anything is sent, and its report."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from annotate.base.access import signed_in
from annotate.base.downloads import download
from annotate.base.forms import errors_as_messages, sentence
from annotate.base.once import once
from annotate.base.reports.store import current_report
from experiments.chat import ServerForm, forget_replies, offered_servers
from experiments.judges import services
from experiments.judges.answers import OWN_HEADER, own_rows
from experiments.judges.prompts import asked_stimuli, judging_of
from experiments.judges.report import JudgeSource
from experiments.models import Judge, Study
from experiments.studies.views.access import study_page, study_view
from reg_core.chat import Reply, UnusableReplies
from reg_core.errors import InputError
from reg_core.formats.spreadsheet import csv_lines

_TAB = "Judges"


class JudgeForm(ServerForm):
    """A setting that is left empty takes its default."""

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        for key, field in forms.fields_for_model(Judge, services.SETTINGS).items():
            field.required = False
            field.validators += Judge._meta.get_field(key).validators  # type: ignore[union-attr]
            self.fields[key] = field

    def judge(self, study: Study) -> Judge:
        """The judge that the form describes, not yet saved."""
        given = {key: value for key in services.SETTINGS if (value := self.cleaned_data[key]) is not None}
        return Judge(study=study, url=self.cleaned_data["url"], model=self.cleaned_data["model"], **given)


@once
@study_view
def judges(request: HttpRequest, study: Study) -> HttpResponse:
    """The form is sent by GET, which gives the preview. Only the preview's POST starts anything."""
    try:
        judging_of(study)
    except InputError as error:
        messages.info(request, sentence(error))
        return redirect(study)
    form = JudgeForm(request.GET or None)
    if form.is_valid():
        wanted = form.judge(study)
        if "forget" in request.POST:
            messages.success(request, forget_replies(study.project, services.plan_judging(wanted)))
            return redirect(request.get_full_path())
        if request.method == "POST":
            with errors_as_messages(request):
                return redirect(services.start_judging(wanted, signed_in(request)))
            return redirect(request.path)
        return _preview(request, wanted)
    counted = study.judges.annotate(answered=Count("answers", filter=Q(answers__failure=""))).order_by("pk")
    rows = [(each, services.latest_job(each)) for each in counted]
    return study_page(request, study, "judges/judges.html", _TAB, form=form, rows=rows)


@require_safe
@study_view
def judge(request: HttpRequest, study: Study, judge_id: int) -> HttpResponse:
    if not (found := study.judges.filter(pk=judge_id).first()):
        messages.info(request, "That judge has been deleted.")
        return redirect("judges", study.project.slug, study.slug)
    unusable = UnusableReplies()
    for cause, reply in found.answers.exclude(failure="").order_by("pk").values_list("failure", "reply"):
        unusable.add(cause, Reply(reply))
    context = {
        "judge": found,
        "its_job": services.latest_job(found),
        "again": _preview_url(found),
        "shown": current_report(JudgeSource(found)) if found.answers.filter(failure="").exists() else None,
        "unusable": unusable,
    }
    return study_page(request, study, "judges/judge.html", _TAB, **context)


@require_safe
@study_view
def answers(request: HttpRequest, study: Study, judge_id: int) -> HttpResponseBase:
    rows = own_rows(get_object_or_404(study.judges, pk=judge_id))
    return download(csv_lines(OWN_HEADER, rows), f"{study.slug}-model-answers.csv", "text/csv; charset=utf-8")


@require_POST
@study_view
def delete(request: HttpRequest, study: Study, judge_id: int) -> HttpResponse:
    if found := study.judges.filter(pk=judge_id).first():
        services.delete_judge(found)
        messages.success(request, f"{found} and its answers are deleted.")
    else:
        messages.info(request, "That judge had already been deleted.")
    return redirect("judges", study.project.slug, study.slug)


def _preview(request: HttpRequest, wanted: Judge) -> HttpResponse:
    study = wanted.study
    context = {
        "judge": wanted,
        "plan": services.plan_judging(wanted),
        "items": asked_stimuli(study).count(),
        "planned": services.MOST_ITEMS_PLANNED,
        "replaces": study.judges.filter(model=wanted.model, answers__failure="").exists(),
    }
    return study_page(request, study, "judges/preview.html", _TAB, **context)


def _preview_url(judge: Judge) -> str:
    server = next((name for name, each in offered_servers().items() if each.server.url == judge.url), "")
    query = {"server": server, **{key: getattr(judge, key) for key in ("model", *services.SETTINGS)}}
    return reverse("judges", args=[judge.study.project.slug, judge.study.slug], query=query)
