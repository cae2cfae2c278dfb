"""The health check and the error pages."""

from django.contrib.auth.decorators import login_not_required
from django.db import DatabaseError, connection
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string


@login_not_required
def health(request: HttpRequest) -> HttpResponse:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except DatabaseError:
        return HttpResponse("The database does not answer.\n", status=503, content_type="text/plain")
    return HttpResponse("ok\n", content_type="text/plain")


def problem_page(status: int, title: str, advice: str) -> HttpResponse:
    return HttpResponse(render_to_string("problem.html", {"title": title, "advice": advice}), status=status)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    advice = "It was malformed or too large, or came under a host name that REGWEB_URL does not give."
    return problem_page(400, "That request cannot be used", advice)


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return problem_page(403, "This page is not for you", str(exception) or "Ask one of the project’s researchers.")


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return problem_page(404, "There is nothing here", "Check the address, or ask whoever sent it for a new one.")


def server_error(request: HttpRequest) -> HttpResponse:
    return problem_page(500, "Something went wrong", "What you saved before is safe. Go back and try again.")


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    return problem_page(403, "This form has expired", "Go back, reload the page and send it again. It needs cookies.")
