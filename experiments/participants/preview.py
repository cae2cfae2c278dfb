"""A real sequence, for a researcher. It stores nothing: the person and the page are in the address."""

import random

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.csrf import csrf_exempt

from annotate.base.forms import posted
from experiments.design.balancing import Opening, choose_share
from experiments.kinds import task_of
from experiments.models import Outcome, Page, Study
from experiments.participants.forms import FORMS, ComprehensionForm, ScreeningForm
from experiments.participants.pages import (
    Position,
    consent_page,
    end_page,
    fields_of,
    form_page,
    in_its_language,
    trial_page,
)
from experiments.participants.sequences import trials_of
from experiments.studies.views.access import study_view, with_material

_CONSENT = "consent"
_ITEMS_IN_VIEW = 1_000


@csrf_exempt  # it changes nothing, and the participant's forms carry no token
@study_view
@with_material
def preview(request: HttpRequest, study: Study) -> HttpResponse:
    person, number = max(_number(request, "person"), 1), _number(request, "page")
    trials = sample_sequence(study, person)
    before = [_CONSENT, *[Page.Purpose.SCREENING] * bool(study.screening), Page.Purpose.INSTRUCTIONS]
    pages = [*(Page(purpose=name) for name in before), *trials]
    pages += [Page(purpose=Page.Purpose.QUESTIONS)] * bool(study.questions)
    links = {"skip": f"?person={person}&page={number + 1}", "other": f"?person={person + 1}&page={len(before)}"}
    with in_its_language(request, study):
        if request.POST.get("consent") == "no":
            return end_page(request, study, Outcome.NO_CONSENT, "preview", preview=True)
        if number >= len(pages):
            return end_page(request, study, Outcome.COMPLETED, "preview", preview=True)
        return _page(request, study, pages[number], trials, links) or redirect(request.path + links["skip"])


def sample_sequence(study: Study, person: int) -> list[Page]:
    """Trials as someone might get them from an empty study. With lists, people take those in turn."""
    rng = random.Random(f"{study.seed}:{person}")
    if study.has_lists:
        return trials_of(study, rng, list_number=(person - 1) % study.pool.items.count() + 1)
    items = (
        study.pool.items.filter(quota__gt=0).order_by("pk").values_list("pk", "group", "stimulus__condition", "quota")
    )
    openings = [Opening._make(row) for row in items[: max(_ITEMS_IN_VIEW, 30 * study.per_participant)]]
    share = choose_share(rng.sample(openings, len(openings)), study.per_participant, {})
    return trials_of(study, rng, [each.item for each in share])


def _page(
    request: HttpRequest, study: Study, page: Page, trials: list[Page], links: dict[str, str]
) -> HttpResponse | None:
    """None if it was filled in."""
    data = posted(request)
    if page.is_trial:
        if data is not None and not task_of(study, page, fields_of(data)).problems:
            return None
        position = Position.of(page, {trial.number: trial.purpose for trial in trials})
        return trial_page(study, page, position, data, preview=links)
    if page.purpose == _CONSENT:
        return consent_page(study, "", preview=links) if data is None else None
    if (form := FORMS[page.purpose](study, data)).is_valid():
        if isinstance(form, ScreeningForm) and not form.is_admitted:
            return end_page(request, study, Outcome.INELIGIBLE, "preview", preview=True)
        if not isinstance(form, ComprehensionForm) or form.is_right:
            return None
        page.answer = {"failed_tries": 1}
    return form_page(study, page, data, preview=links)


def _number(request: HttpRequest, name: str) -> int:
    given = request.GET.get(name, "")
    return int(given) if given.isdecimal() and len(given) < 10 else 0
