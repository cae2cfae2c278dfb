"""The health check and the error pages."""

import sys

from django.contrib.auth.decorators import login_not_required
from django.db import DatabaseError, connection
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string

from annotate.base import disk
from experiments.participants.pages import problem_page


@login_not_required
def health(request: HttpRequest) -> HttpResponse:
    if disk.is_full():
        return HttpResponse("The disk is full.\n", status=503, content_type="text/plain")
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except DatabaseError:
        return HttpResponse("The database does not answer.\n", status=503, content_type="text/plain")
    return HttpResponse("ok\n", content_type="text/plain")


def problem(request: HttpRequest, status: int, title: str, advice: str) -> HttpResponse:
    """A page, or JSON for the API. It reads nothing from the database, which may be what is at fault."""
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": f"{title}. {advice}"}, status=status)
    if request.path.startswith("/s/"):
        return problem_page(request, status)
    context = {
        "title": title,
        "advice": advice,
        "may_pass": status == 429 or status >= 500,
        "was_posted": request.method == "POST",
    }
    return HttpResponse(render_to_string("problem.html", context), status=status)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    advice = "It was malformed or too large, or came under a host name that REGWEB_URL does not give."
    return problem(request, 400, "That request cannot be used", advice)


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return problem(request, 403, "This page is not for you", str(exception) or "Ask one of the project’s researchers.")


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    advice = "It may have been deleted. Check the address, or ask whoever sent it for a new one."
    return problem(request, 404, "There is nothing here", advice)


def server_error(request: HttpRequest) -> HttpResponse:
    if disk.was_full(sys.exception()):
        return problem(request, 507, "The server’s disk is full", disk.ADVICE)
    return problem(
        request, 500, "Something went wrong", "What you saved before is safe. The server’s log has the cause."
    )


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    advice = "Go back, reload the page and send it again. It needs cookies."
    return problem(request, 403, "This form has expired", advice)


def disk_state(request: HttpRequest) -> dict[str, object]:
    """A context processor. The disk is asked only if the page shows its state."""
    return {"disk_is_full": disk.is_full}
