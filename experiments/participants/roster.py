"""A study's participants, what they are owed, and what a researcher can do about one."""

from collections import defaultdict

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST, require_safe

from annotate.base.forms import ConfirmName, posted
from annotate.base.once import once
from annotate.models import Place
from experiments.kinds import analysis_of
from experiments.kinds.base.analysis import status_of
from experiments.models import Page, Study
from experiments.participants import exclusion
from experiments.participants.payments import Decision, payments_of
from experiments.studies import rules
from experiments.studies.platforms import platform_name
from experiments.studies.selectors import asked_about_themselves
from experiments.studies.views.access import study_page, study_view
from reg_core.wording import count


class _ReasonForm(forms.Form):
    reason = forms.CharField(max_length=200, help_text="The tables will state it.")


@require_safe
@study_view
def people(request: HttpRequest, study: Study) -> HttpResponse:
    groups = {"flagged": rules.flagged(study), "excluded": study.participants.exclude(exclusion="")}
    found = groups.get(request.GET.get("only", ""), study.participants.all())
    if query := request.GET.get("q", "").strip():
        found = found.filter(Q(pseudonym__icontains=query) | Q(platform_id=query))
    # The ids come first, or the database would count everyone's pages before it sorts them.
    page = Paginator(found.order_by("-pk").values_list("pk", flat=True), 50).get_page(request.GET.get("page"))
    listed = rules.with_flags(study).with_outcome().filter(pk__in=list(page)).order_by("-pk")
    rows = [(each, rules.flags_of(each, study)) for each in listed]
    has_ids = study.participants.exclude(platform_id="").exists()
    facts = {"has_ids": has_ids, "has_accuracy": rules.has_right_answers(study)}
    return study_page(request, study, "participants/roster/people.html", "Participants", page=page, rows=rows, **facts)


@require_safe
@study_view
def payments(request: HttpRequest, study: Study) -> HttpResponse:
    by_decision = defaultdict(list)
    for payment in payments_of(study):
        by_decision[payment.decision].append(payment)
    return study_page(
        request,
        study,
        "participants/roster/payments.html",
        "Participants",
        groups=[(decision, by_decision[decision]) for decision in Decision if decision in by_decision],
        to_approve=",".join(filter(None, (each.who.platform_id for each in by_decision[Decision.APPROVE]))),
        has_ids=study.participants.exclude(platform_id="").exists(),
        platform=platform_name(study),
    )


@once
@study_view
def person(request: HttpRequest, study: Study, pseudonym: str) -> HttpResponse:
    who = get_object_or_404(rules.with_flags(study).with_outcome(), pseudonym=pseudonym)
    form = _ReasonForm(posted(request))
    if form.is_valid():
        if who.exclusion:
            messages.info(request, f"Nothing was changed: they were already excluded, for {who.exclusion}.")
        else:
            exclusion.exclude(who, form.cleaned_data["reason"])
        return redirect(request.path)
    trials = who.pages.filter(purpose__in=Page.TRIALS).exclude(answered_at=None).order_by("number")
    trials = trials.select_related("place", "stimulus__text").defer("stimulus__text__record")
    page, listed = Paginator(trials, 100).get_page(request.GET.get("page")), analysis_of(study).listed
    return study_page(
        request,
        study,
        "participants/roster/person.html",
        "Participants",
        who=who,
        form=form,
        flags=rules.flags_of(who, study),
        page=page,
        rows=[
            (each, listed(each.answer), status_of(getattr(each.place, "state", None), who.exclusion)) for each in page
        ],
        replies=asked_about_themselves(who),
    )


@require_POST
@once
@study_view
def reinstate(request: HttpRequest, study: Study, pseudonym: str) -> HttpResponse:
    who = get_object_or_404(study.participants, pseudonym=pseudonym)
    if not exclusion.reinstate(who):
        messages.info(request, "Nothing was changed: they are not excluded.")
    elif who.exclusion:
        messages.warning(request, f"That exclusion is undone, but a rule excludes them for {who.exclusion}.")
    else:
        states = list(who.pages.filter(purpose=Page.Purpose.TEST).values_list("place__state", flat=True))
        counted, surplus = states.count(Place.State.COUNTED), states.count(Place.State.SURPLUS)
        late = f" Those on {count(surplus, 'item')} that filled meanwhile do not." if surplus else ""
        is_unfinished = study.participants.with_outcome().filter(pk=who.pk, outcome="").exists()
        rest = " They have not finished, and can carry on by their link." if is_unfinished else ""
        counts = f"Their answers count on {count(counted, 'item')}."
        messages.success(request, f"The exclusion is undone. {counts}{late}{rest}")
    return redirect("study-person", study.project.slug, study.slug, pseudonym)


@once
@study_view
def erase(request: HttpRequest, study: Study, pseudonym: str) -> HttpResponse:
    who = get_object_or_404(study.participants.with_counts(), pseudonym=pseudonym)
    form = ConfirmName(request, pseudonym)
    if form.is_valid():
        exclusion.erase(who)
        messages.success(request, f"All that was stored about {pseudonym} has been erased.")
        return redirect("study-people", study.project.slug, study.slug)
    return study_page(request, study, "participants/roster/erase.html", "Participants", who=who, form=form)
