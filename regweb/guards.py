"""Guards that apply to every request."""

from collections.abc import Callable
from functools import lru_cache

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.urls import resolve

from annotate.base.throttle import over_limit
from annotate.base.turns import in_turn
from reg_core.limits import MAX_UPLOAD_BYTES
from regweb.views import problem

Handler = Callable[[HttpRequest], HttpResponse]


def content_security_policy(get_response: Handler) -> Handler:
    def add_header(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response["Content-Security-Policy"] = settings.CONTENT_SECURITY_POLICY
        return response

    return add_header


def guard_requests(get_response: Handler) -> Handler:
    def guard(request: HttpRequest) -> HttpResponse:
        if over_limit(request.META, "requests", settings.REQUESTS_PER_MINUTE):
            response = problem(request, 429, "Too many requests", "Wait a minute, and then try again.")
            response["Retry-After"] = "60"
            return response
        # Only file uploads are spooled to disk; any other body is read into memory.
        is_upload = request.content_type == "multipart/form-data"
        limit = MAX_UPLOAD_BYTES if is_upload else settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        length = request.META.get("CONTENT_LENGTH") or ""
        if length.isdecimal() and int(length) > limit:
            return problem(request, 413, "That is too large", f"The limit is {limit // 1024**2} MB at a time.")
        if "\x00" in request.path or "%00" in request.META.get("QUERY_STRING", ""):
            return problem(request, 400, "That address cannot be used", "It holds a NUL byte.")
        return get_response(request)

    return guard


def participants_without_sessions(get_response: Handler) -> Handler:
    """A token in the address is all that identifies a participant, so their requests skip the middleware below."""

    view_at = lru_cache(maxsize=4096)(resolve)  # each of them keeps to one address

    def respond(request: HttpRequest) -> HttpResponse:
        if not request.path_info.startswith("/s/"):
            return get_response(request)
        request.resolver_match = match = view_at(request.path_info)
        request.body  # noqa: B018 - a slow sender must not keep the turn
        with in_turn():
            response: HttpResponse = match.func(request, **match.kwargs)
        return response

    return respond


def no_address(request: HttpRequest) -> None:
    """What django-axes records as a client's address."""
