"""A study's own page, and its buttons."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.views.decorators.http import require_POST, require_safe

from annotate.base import jobs
from annotate.base.accounts.links import public_url
from annotate.base.forms import ConfirmName, errors_as_messages
from annotate.base.once import once
from experiments.kinds.base.settings import SettingError
from experiments.models import Study
from experiments.studies import planning, services
from experiments.studies.cautions import checklist
from experiments.studies.description import design_sentences
from experiments.studies.platforms import entry_link, platform_name
from experiments.studies.selectors import under_way
from experiments.studies.settings import COMMON
from experiments.studies.views.access import study_page, study_view
from experiments.studies.views.planning import plan_context
from reg_core.errors import InputError

_MOVES = {"open": services.open_study, "pause": services.pause_study, "close": services.close_study}


class SampleForm(forms.Form):
    """The one of the two sizes that the study was opened with."""

    def __init__(self, study: Study, data: QueryDict | None = None) -> None:
        super().__init__(data)
        key = "participants" if study.wanted_participants else "per_item"
        each = "Participants per list" if study.has_lists else "Participants per item"
        now = COMMON[key].read(study)
        label = "Participants" if study.wanted_participants else each
        self.fields[key] = forms.IntegerField(label=label, initial=now, widget=forms.NumberInput({"min": now}))


@require_safe
@study_view
def overview(request: HttpRequest, study: Study) -> HttpResponse:
    if study.drawing:
        jobs.fail_abandoned()
        return study_page(request, study, "studies/drawing.html", "Overview", job=study.drawing_job)
    link = entry_link(study, public_url(request, "/"))
    context: dict[str, Any] = {"link": link, "platform": platform_name(study), "design": design_sentences(study)}
    if study.is_draft:
        checks = checklist(study, link)
        context |= plan_context(request, study) | {"checks": checks, "is_blocked": any(each.blocks for each in checks)}
    else:
        context |= {"progress": planning.progress_of(study), "sample_form": SampleForm(study)}
    return study_page(request, study, "studies/overview.html", "Overview", **context)


@require_POST
@study_view
def raise_sample(request: HttpRequest, study: Study) -> HttpResponse:
    form = SampleForm(study, request.POST)
    if not form.is_valid():
        messages.error(request, "The sample was not raised, because no whole number was given.")
        return redirect(study)
    with errors_as_messages(request):
        try:
            has_changed = services.change_study(study, form.cleaned_data)
        except SettingError as error:
            raise InputError(f"the sample was not raised: {error.cause}") from None
        closed = "" if study.state == Study.State.OPEN else " Open the study again to let people in."
        messages.success(request, f"The sample is raised.{closed}" if has_changed else "The sample is as it was.")
    return redirect(study)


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
        made = services.copy_study(study, may_wait=True, slug=request.POST.get("slug", "").strip())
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


@once
@study_view
def delete(request: HttpRequest, study: Study) -> HttpResponse:
    form = ConfirmName(request, study.slug) if services.is_in_use(study) else None
    if request.method == "POST" and (not form or form.is_valid()):
        with errors_as_messages(request):
            services.delete_study(study, form.cleaned_data["name"] if form else "")
            messages.success(request, f"“{study.slug}” has been deleted.")
        return redirect("studies", study.project.slug)
    people = {"people": study.participants.count(), "under_way": under_way(study).count()}
    return study_page(request, study, "studies/delete.html", "Settings", form=form, **people)
