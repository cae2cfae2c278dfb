"""The participant's pages, which the preview shows too."""

import secrets
from collections.abc import Callable, Hashable, Mapping
from contextlib import AbstractContextManager
from html import escape
from typing import Any, NamedTuple

from django.http import HttpRequest, HttpResponse, QueryDict
from django.template.loader import render_to_string
from django.utils.encoding import iri_to_uri
from django.utils.translation import get_language_from_request

from experiments.kinds import kind_of, task_of
from experiments.kinds.base.task import Task
from experiments.models import Outcome, Page, Participant, Study
from experiments.participants import queries
from experiments.participants.forms import FORMS
from experiments.phrases import say, speaking
from experiments.studies.platforms import Ending, ending_of, platform_name

_SECONDS_BEFORE_RETURN = 4
_NOT_ANSWERS = ("step", "trial", "page", "attempt", "draft", "cleared", "closed", "direct")
_DEBRIEFED = (Outcome.COMPLETED, Outcome.FAILED_ATTENTION)
_RETURNED = (*_DEBRIEFED, Outcome.SCREENED_OUT, Outcome.INELIGIBLE)

# Everyone in a crowd gets the same few pages, but for some numbers and a token. So a page is rendered with blanks for
# those, and kept for as long as nobody has touched it.
_BLANK = secrets.token_hex()  # stands on both sides of a blank's name, and nobody's text can hold it
_MOST_KEPT = 1_000
_kept: dict[Hashable, list[str]] = {}
_MOST_SEQUENCES = 2_000
_sequences: dict[str, dict[int, tuple[int, str]]] = {}  # by token: each trial's number and purpose, by its id


class Position(NamedTuple):
    """Of a trial. Practice is counted apart from the rest."""

    number: int
    total: int
    follows_practice: bool

    @classmethod
    def of(cls, page: Page, purposes: Mapping[int, str]) -> "Position":
        """`purposes` are those of the person's trials, by number."""
        is_practice = page.purpose == Page.Purpose.PRACTICE
        alike = [number for number, purpose in purposes.items() if (purpose == Page.Purpose.PRACTICE) == is_practice]
        number = sum(each <= page.number for each in alike)
        return cls(number, len(alike), not is_practice and number == 1 and len(alike) < len(purposes))


def position_of(participant: Participant, page: Page) -> Position:
    """A sequence changes only by getting new pages or by ending, so one that has this page is not read again."""
    trials = _sequences.get(participant.token, {})
    if page.pk not in trials:
        if len(_sequences) >= _MOST_SEQUENCES:
            _sequences.clear()
        trials = _sequences[participant.token] = {trial[0]: trial[1:] for trial in queries.trials(participant.pk)}
    return Position.of(page, dict(trials.values()))


def in_its_language(request: HttpRequest, study: Study) -> AbstractContextManager[None]:
    """Inside this, `say` uses the study's language and phrases. Error pages find the study on the request."""
    request.study = study  # type: ignore[attr-defined]
    return speaking(study.language, study.phrases)


def fields_of(data: Mapping[str, Any]) -> dict[str, str]:
    return {name: str(data[name]) for name in data if name not in _NOT_ANSWERS}


def task_at(study: Study, page: Page, form: Mapping[str, str]) -> Task[Any]:
    if page.pk and page.stimulus_id:
        page.stimulus = queries.frozen_stimulus(page.stimulus_id, study.opened_at)
    return task_of(study, page, form)


def consent_page(study: Study, token: str, **context: Any) -> HttpResponse:
    key = None if any(context.values()) else ()
    return _page(study, "participants/consent.html", key, lambda: context, token=token)


def form_page(study: Study, page: Page, data: QueryDict | None, address: str = "", **context: Any) -> HttpResponse:
    """A page that is no trial. With `data`, it shows what is wrong there.

    Its form names the participant's `address`, since the first is also a reply at the study's link.
    """

    def shown() -> dict[str, Any]:
        return context | {"page": page, "form": FORMS[page.purpose](study, data, page.draft)}

    key = None if data is not None or page.draft or page.answer or any(context.values()) else ()
    return _page(study, f"participants/{page.purpose}.html", key, shown, address=address, **_blanks_of(page))


def trial_page(study: Study, page: Page, position: Position, data: QueryDict | None, **context: Any) -> HttpResponse:
    """With `data`, it shows what is wrong there."""

    def shown() -> dict[str, Any]:
        task = task_at(study, page, fields_of(data) if data else page.draft)
        problems = task.problems if data else []
        return context | {"task": task, "page": page, "problems": problems, "follows_practice": follows_practice}

    number, total, follows_practice = position
    is_own = data or page.draft or page.has_check or any(context.values())
    key = None if is_own else (page.stimulus_id, page.purpose, *page.order, follows_practice)
    blanks = _blanks_of(page) | {"number": number, "total": total, "done": number - 1}
    return _page(study, f"kinds/{study.kind}/trial.html", key, shown, **blanks)


def end_page(request: HttpRequest, study: Study, outcome: str, platform_id: str, **context: Any) -> HttpResponse:
    """It returns to the platform by itself, unless there is something to read or to decide first.

    A `Refresh` header does that, because browsers hold a form's redirects to the policy's `form-action`.
    """
    may_go_on = context.get("may_go_on")
    has_room = may_go_on and outcome not in (Outcome.COMPLETED, Outcome.NO_CONSENT)
    ending = Ending() if has_room else ending_of(study, outcome, platform_id)
    debriefing = study.debriefing if outcome in _DEBRIEFED else ""
    returns = bool(ending.url and outcome in _RETURNED and not (debriefing or may_go_on or context.get("preview")))
    context |= {"outcome": outcome, "has_room": has_room, "ending": ending, "debriefing": debriefing}
    participant = context.pop("participant", None)
    context |= {"returns": returns, "has_consented": bool(participant), "has_id": bool(platform_id)}
    key = tuple(context.items()) if participant else None
    context["link"] = "" if participant else request.get_full_path()
    reference = participant.pseudonym if participant else ""
    response = _page(study, "participants/end.html", key, lambda: context, reference=reference)
    if returns:
        response["Refresh"] = f"{_SECONDS_BEFORE_RETURN}; url={iri_to_uri(ending.url)}"
    return response


def problem_page(request: HttpRequest, status: int) -> HttpResponse:
    """In the study's language if the request got as far as a study, and otherwise in the browser's.

    It reads nothing from the database, which may be what is at fault.
    """
    study = getattr(request, "study", None)
    with speaking(study.language, study.phrases) if study else speaking(get_language_from_request(request)):
        may_pass = status == 429 or status >= 500
        return notice_page(status, *_words(status), may_pass=may_pass, was_posted=request.method == "POST")


def notice_page(status: int, title: str, advice: str, **context: Any) -> HttpResponse:
    shown = render_to_string("participants/problem.html", {"title": title, "advice": advice} | context)
    return HttpResponse(shown, status=status)


def _page(
    study: Study, template: str, key: Hashable, context: Callable[[], dict[str, Any]], **blanks: object
) -> HttpResponse:
    """`key` holds all that the page depends on besides the study and the blanks. With None, it is not kept."""
    if key is not None:
        key = (template, key, study.pk, study.revision)
    if not (pieces := _kept.get(key)):
        shown = {"study": study, "kind": kind_of(study), "platform": platform_name(study)}
        marked = {name: f"{_BLANK}{name}{_BLANK}" for name in blanks}
        pieces = render_to_string(template, shown | context() | {"blank": marked}).split(_BLANK)
        if key is not None:
            if len(_kept) >= _MOST_KEPT:
                _kept.clear()
            _kept[key] = pieces
    return HttpResponse("".join(escape(str(blanks[each])) if n % 2 else each for n, each in enumerate(pieces)))


def _blanks_of(page: Page) -> dict[str, object]:
    return {"page": page.pk, "trial": page.number, "shown": int(page.shown_at.timestamp()) if page.shown_at else ""}


def _words(status: int) -> tuple[str, str]:
    if status == 404:
        return say("There is nothing here"), say("Check the address, or ask whoever sent it for a new one.")
    if status == 429:
        return say("Too many requests"), say("Wait a minute, and then try again.")
    if status >= 500:
        return say("Something went wrong"), say("The answers that you saved before are safe.")
    return say("That request cannot be used"), say("Go back, reload the page and try again.")
