"""What participants reach. The token in the address is all that identifies them, so no form can expire."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect, QueryDict
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_http_methods

from annotate.base.forms import posted
from annotate.base.throttle import over_limit
from experiments.models import DeletedStudy, Outcome, Page, Participant, Study
from experiments.participants import admission, queries, walking
from experiments.participants.forms import FORMS, ComprehensionForm, IdForm, ScreeningForm
from experiments.participants.pages import (
    consent_page,
    end_page,
    fields_of,
    form_page,
    in_its_language,
    notice_page,
    position_of,
    task_at,
    trial_page,
)
from experiments.phrases import say, speaking
from experiments.studies.platforms import id_parameter, usable_id

View = Callable[..., HttpResponse]

CONSENTS_PER_MINUTE = 600
_COOKIE = "participant"
_COOKIE_SECONDS = 30 * 24 * 3600
_TOKEN = re.compile(r"[A-Za-z0-9_-]{22}")
_NOT_STORED = "not-stored"  # in the query, after an answer that did not stand
_DIRECT = "direct"  # in a form: draft.js can take the next page as the reply, without a redirect


def _public(view: View) -> View:
    @wraps(view)
    def uncached(request: HttpRequest, **arguments: str) -> HttpResponse:
        response = view(request, **arguments)
        response["Cache-Control"] = "max-age=0, no-cache, no-store, must-revalidate, private"
        return response

    return login_not_required(csrf_exempt(gzip_page(require_http_methods(["GET", "HEAD", "POST"])(uncached))))


@_public
def entry(request: HttpRequest, slug: str) -> HttpResponse:
    """The consent page. Opening it stores nothing and holds nothing."""
    try:
        return _entry(request, queries.study_as_last_read(slug))
    except (Study.DoesNotExist, Participant.DoesNotExist):
        return _gone(request, slug)


@_public
def step(request: HttpRequest, slug: str, token: str) -> HttpResponse:
    try:
        study = queries.study_as_last_read(slug)
        with in_its_language(request, study):
            if request.method == "POST":
                return _take(request, study, token)
            return _show(request, queries.participant_at(study, token), not_stored=_NOT_STORED in request.GET)
    except (Study.DoesNotExist, Participant.DoesNotExist):
        return _gone(request, slug)


def _entry(request: HttpRequest, study: Study) -> HttpResponse:
    parameter = id_parameter(study)
    platform_id = usable_id(request.GET.get(parameter, "")) if parameter else ""
    with in_its_language(request, study):
        arrival = admission.arrive(study, platform_id)
        return _welcome(request, arrival, platform_id) if arrival.study is study else _entry(request, arrival.study)


def _welcome(request: HttpRequest, arrival: admission.Arrival, platform_id: str) -> HttpResponse:
    study = arrival.study
    # The token is in the consent form, so that a double click creates only one participant.
    token = _token(request.POST.get("token", "")) or admission.new_token()
    known = _known(request, study, platform_id, token) if arrival.is_known or not platform_id else None
    if request.POST.get("consent") == "no":
        if not known:
            return end_page(request, study, Outcome.NO_CONSENT, platform_id)
        walking.withdraw(known)
    if known:
        return _resume(request, known)
    form = IdForm(study, posted(request)) if id_parameter(study) and not platform_id else None
    if request.POST.get("consent") == "yes" and (not form or form.is_valid()):
        if over_limit(request.META, "consents", CONSENTS_PER_MINUTE):
            response = consent_page(study, token, form=form, is_busy=True)
            response.status_code = 429
            return response
        if form:
            arrival = admission.arrive(study, platform_id := form.cleaned_data["id"])
        if participant := admission.enter(arrival, token, platform_id, _number(request.POST, "wording")):
            return _resume(request, participant, is_direct=_DIRECT in request.POST and bool(participant.pages_in_view))
        return end_page(request, study, arrival.refusal or Outcome.FULL, platform_id)
    if form and "resume" in request.POST and form.is_valid():
        if known := admission.find_participant(study, "", form.cleaned_data["id"]):
            return _resume(request, known)
        form.add_error("id", say("Nobody has started with this ID."))
    if arrival.refusal:
        # Without an ID in the link, only the form can tell a newcomer from someone who is coming back.
        return end_page(request, study, arrival.refusal, platform_id, resume_form=form)
    return consent_page(study, token, form=form)


def _known(request: HttpRequest, study: Study, platform_id: str, token: str) -> Participant | None:
    """Computers are shared, so a cookie never stands in for a platform's ID."""
    if platform_id:
        return admission.find_participant(study, "", platform_id)
    cookie = "" if "new" in request.GET else _token(request.COOKIES.get(_COOKIE, ""))
    candidates = filter(None, [cookie, token if request.POST.get("consent") == "no" else ""])
    found = (admission.find_participant(study, each) for each in candidates)
    return next((each for each in found if each and not each.platform_id), None)


def _show(request: HttpRequest, participant: Participant, **context: Any) -> HttpResponse:
    page = walking.page_to_show(participant)
    if not page or page.ending:
        return _ending(request, participant, page, **context)
    if page.number == 1:
        walking.note_opened(page)
    return _render(request, participant, page, None, **context)


def _render(
    request: HttpRequest, participant: Participant, page: Page, data: QueryDict | None, **context: Any
) -> HttpResponse:
    """In the wording that it was first shown in. With `data`, it shows what is wrong there."""
    study = participant.study.worded(page.wording)
    with in_its_language(request, study):
        if not page.is_trial:
            return form_page(study, page, data, participant.get_absolute_url(), **context)
        return trial_page(study, page, position_of(participant, page), data, **context)


def _ending(request: HttpRequest, participant: Participant, page: Page | None, **context: Any) -> HttpResponse:
    outcome, may_go_on = page.ending if page else Outcome.COMPLETED, walking.may_go_on(participant, page)
    if page and page.purpose == Page.Purpose.INSTRUCTIONS and outcome in (Outcome.FULL, Outcome.CLOSED):
        outcome = admission.arrive(participant.study).refusal or outcome  # as it is now, and not as they found it
    study = participant.study
    study = study.worded(queries.last_wording(participant.pk)[0]) if study.wording > 1 else study
    context |= {"participant": participant, "has_answered": not page or page.number > (0 if page.answered_at else 1)}
    with in_its_language(request, study):
        return end_page(request, study, outcome, participant.platform_id, may_go_on=may_go_on, **context)


def _take(request: HttpRequest, study: Study, token: str) -> HttpResponse:
    data = request.POST
    step, page_id = data.get("step", ""), _number(data, "page")
    number = _number(data, "trial") or None if step == "trial" else Page.NUMBERS.get(step)
    participant = queries.participant_at(study, token, number or 0)
    if step == "more":
        walking.go_on(participant)
        return HttpResponseRedirect(request.path)
    page = None if number is None else walking.shown_page(participant, number)
    # Someone who starts afresh gets new pages under the old numbers.
    if page and page_id not in (0, page.pk):
        page = None
    if "draft" in data:
        return HttpResponse(status=204 if page and _take_draft(participant, page, data) else 409)
    stands = _take_answer(participant, page, data) if page else not page_id
    if page and stands is None:
        walking.save_draft(participant, page, fields_of(data))
        return _render(request, participant, page, data)
    if stands and _DIRECT in data:
        return _show(request, participant)
    return HttpResponseRedirect(request.path if stands else f"{request.path}?{_NOT_STORED}")


def _take_draft(participant: Participant, page: Page, data: QueryDict) -> bool:
    """False if it is no longer their page, which tells the browser to load the one that is."""
    if page.answered_at or page.ending:
        return False
    walking.save_draft(participant, page, fields_of(data), data.getlist("cleared"))
    if "closed" in data:
        walking.note_closed(participant, page)
    elif page.is_trial and participant.has_places_due:
        current = walking.page_to_show(participant)
        return bool(current and current.pk == page.pk and not current.ending)
    return True


def _take_answer(participant: Participant, page: Page, data: QueryDict) -> bool | None:
    """Whether the page now has this answer. None if the form is incomplete, and can still be completed."""
    study, incomplete = participant.study, False if page.answered_at or page.ending else None
    if page.is_trial:
        task = task_at(study, page, fields_of(data))
        return incomplete if task.problems else walking.submit(participant, page, task.answer, task.passed)
    form = FORMS[page.purpose](study, data)
    if not form.is_valid():
        return incomplete
    if isinstance(form, ComprehensionForm):
        walking.begin(participant, _number(data, "attempt"), form.is_right)
        return True
    if isinstance(form, ScreeningForm):
        return walking.screen(participant, page, form.answer, form.is_admitted)
    return walking.submit(participant, page, form.answer)


def _gone(request: HttpRequest, slug: str) -> HttpResponse:
    with suppress(Study.DoesNotExist):
        study = queries.read_study(slug)
        with in_its_language(request, study):
            if not study.erased:
                raise Http404
            advice = say("Nothing is stored at this address. If you asked to have your answers erased, they have been.")
            return notice_page(404, say("There is nothing here"), advice)
    if not (deleted := DeletedStudy.objects.filter(slug_digest=DeletedStudy.digest(slug)).first()):
        raise Http404
    with speaking(deleted.language):
        advice = say("The researchers have deleted it, with all its answers. If you took part, please contact them.")
        return notice_page(404, say("This study has closed"), advice)


def _resume(request: HttpRequest, participant: Participant, is_direct: bool = False) -> HttpResponse:
    """The cookie only leads someone without an ID from the study's link back to their own pages."""
    response = _show(request, participant) if is_direct else redirect(participant)
    if not participant.platform_id:
        scope = reverse("study-entry", args=[participant.study.slug])
        safety: dict[str, Any] = {"secure": request.is_secure(), "httponly": True, "samesite": "Lax"}
        response.set_cookie(_COOKIE, participant.token, _COOKIE_SECONDS, path=scope, **safety)
    return response


def _token(given: str) -> str:
    return given if _TOKEN.fullmatch(given) else ""


def _number(data: QueryDict, name: str) -> int:
    given = data.get(name, "")
    return int(given) if given.isdecimal() and len(given) < 19 else 0
