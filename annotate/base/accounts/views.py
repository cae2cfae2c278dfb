from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from annotate.base.access import signed_in
from annotate.base.accounts.forms import JoinForm, TokenForm
from annotate.base.accounts.links import find_link, needless_invitation, redeem, withdraw_sign_in_links
from annotate.base.accounts.tokens import issue_token
from annotate.base.forms import errors_on, posted
from annotate.base.once import once

_CAME_BY_LINK = "came_by_link"  # in the session: a new password then needs no old one


@login_not_required
@never_cache
def open_link(request: HttpRequest, secret: str) -> HttpResponse:
    page_token = request.POST.get("csrfmiddlewaretoken")  # which is new each time that a page is loaded
    repeat_secret = f"{secret} {page_token}" if page_token else ""
    link = find_link(secret) or find_link(repeat_secret)
    if link is None:
        return render(request, "accounts/link_used.html", status=410)
    visitor = request.user if isinstance(request.user, User) else None
    known, form = link.user or visitor, JoinForm(posted(request))
    member = needless_invitation(link, visitor) if visitor else None
    if known:
        form.fields.clear()
    if form.is_valid():
        if member:
            return redirect(member.project)
        with errors_on(form):
            joiner = known or form.cleaned_data["name"]
            user = redeem(link, joiner, form.cleaned_data.get("password", ""), repeat_secret)
            login(request, user, settings.AUTHENTICATION_BACKENDS[-1])
            if link.user and not link.role:
                request.session[_CAME_BY_LINK] = True
                return redirect("home")
            joined = user.memberships.order_by("pk").last()  # an invitation's repeat names no project
            return redirect(link.project or (joined.project if joined else "home"))
    switches = link.user and visitor and link.user != visitor
    return render(request, "accounts/link.html", {"link": link, "form": form, "member": member, "switches": switches})


@never_cache
def account(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    needs_old = user.has_usable_password() and not request.session.get(_CAME_BY_LINK)
    action = request.POST.get("action")
    password_form = (PasswordChangeForm if needs_old else SetPasswordForm)(
        user, request.POST if action == "password" else None
    )
    password_form.fields["new_password1"].help_text = "At least ten characters."
    password_form.fields["new_password2"].help_text = ""
    token_form = TokenForm(request.POST if action == "token" else None)
    context: dict[str, Any] = {
        "password_form": password_form,
        "token_form": token_form,
        "tokens": user.tokens.order_by("pk"),
    }
    if password_form.is_valid():
        update_session_auth_hash(request, password_form.save())
        withdraw_sign_in_links(user)
        request.session.pop(_CAME_BY_LINK, None)
        messages.success(request, "Your password is set. Sign-in links that were made before no longer work.")
        return redirect("account")
    if token_form.is_valid():
        context |= {"new_token": issue_token(user, token_form.cleaned_data["label"]), "token_form": TokenForm()}
    return render(request, "accounts/account.html", context)


@require_POST
@once
def revoke_token(request: HttpRequest, token_id: int) -> HttpResponse:
    get_object_or_404(signed_in(request).tokens, pk=token_id).delete()
    messages.success(request, "The token no longer works.")
    return redirect("account")
