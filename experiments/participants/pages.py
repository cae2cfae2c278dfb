"""The participant's pages, which the preview shows too."""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from typing import Any, NamedTuple

from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.template.loader import render_to_string
from django.utils.encoding import iri_to_uri
from django.utils.translation import get_language_from_request

from experiments.kinds import kind_of
from experiments.kinds.base.task import Task
from experiments.models import Outcome, Page, Study
from experiments.phrases import say, speaking
from experiments.studies.platforms import Ending, ending_of, platform_name

_SECONDS_BEFORE_RETURN = 4
_NOT_ANSWERS = ("step", "trial", "page", "attempt", "draft", "cleared", "closed")
_DEBRIEFED = (Outcome.COMPLETED, Outcome.FAILED_ATTENTION)
_RETURNED = (*_DEBRIEFED, Outcome.SCREENED_OUT, Outcome.INELIGIBLE)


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

    @property
    def done(self) -> int:
        return self.number - 1


def in_its_language(request: HttpRequest, study: Study) -> AbstractContextManager[None]:
    """Inside this, `say` uses the study's language and phrases. Error pages find the study on the request."""
    request.study = study  # type: ignore[attr-defined]
    return speaking(study.language, study.phrases)


def fields_of(data: QueryDict) -> dict[str, str]:
    return {name: str(data[name]) for name in data if name not in _NOT_ANSWERS}


def plain_page(request: HttpRequest, study: Study, name: str, **context: Any) -> HttpResponse:
    shown = {"study": study, "kind": kind_of(study), "platform": platform_name(study)}
    return render(request, f"participants/{name}.html", shown | context)


def trial_page(request: HttpRequest, task: Task[Any], position: Position, **context: Any) -> HttpResponse:
    shown = {"study": task.kind.study, "kind": task.kind, "task": task, "page": task.page, "position": position}
    return render(request, f"kinds/{task.kind.name}/trial.html", shown | context)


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
    response = plain_page(request, study, "end", returns=returns, **context)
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


def _words(status: int) -> tuple[str, str]:
    if status == 404:
        return say("There is nothing here"), say("Check the address, or ask whoever sent it for a new one.")
    if status == 429:
        return say("Too many requests"), say("Wait a minute, and then try again.")
    if status >= 500:
        return say("Something went wrong"), say("The answers that you saved before are safe.")
    return say("That request cannot be used"), say("Go back, reload the page and try again.")
