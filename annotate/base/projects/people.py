"""The page of a project's members."""

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from annotate.base.access import researcher_view, signed_in
from annotate.base.accounts.links import issue_link, may_sign_in_as, public_url
from annotate.base.forms import errors_as_messages, posted
from annotate.base.once import once
from annotate.base.projects import services
from annotate.base.projects.forms import RoleForm
from annotate.models import Link, Member, Project
from reg_core.wording import count


@never_cache
@researcher_view
def people(request: HttpRequest, project: Project) -> HttpResponse:
    form = RoleForm(posted(request))
    if form.is_valid():
        role = form.cleaned_data["role"]
        link = issue_link(project=project, role=role, issuer=signed_in(request))
        return _page(request, project, link, f"Send this to one {role}.")
    return _page(request, project)


@once
@researcher_view
def change_member(request: HttpRequest, project: Project, member_id: int) -> HttpResponse:
    """Opening it asks whether to remove them."""
    member = get_object_or_404(project.members, pk=member_id)
    name, is_self = member.user.username, member.user == request.user
    if request.method != "POST":
        invitations = _unused_invitations(project).count()
        context = {"project": project, "member": member, "is_self": is_self, "invitations": invitations}
        return render(request, "projects/remove_member.html", context)
    form = RoleForm(request.POST)
    with errors_as_messages(request):
        if form.is_valid():
            role = form.cleaned_data["role"]
            _report(request, f"The role of {name} is now {role}.", services.change_role(member, role))
        elif "remove" in request.POST:
            who = f"You have left “{project.name}”" if is_self else f"You have removed {name}"
            _report(request, f"{who}. Finished texts stay in the tables.", services.remove_member(member))
    may_stay = project.members.filter(user=signed_in(request), role=Member.Role.RESEARCHER).exists()
    return redirect("people", project.slug) if may_stay else redirect("home")


def _report(request: HttpRequest, change: str, withdrawn: int) -> None:
    if withdrawn:
        change += f" That withdrew {count(withdrawn, 'unused link')} into the project."
    messages.success(request, change)


@never_cache
@require_POST
@researcher_view
def sign_in_link(request: HttpRequest, project: Project, member_id: int) -> HttpResponse:
    user = get_object_or_404(project.members, pk=member_id).user
    if not may_sign_in_as(signed_in(request), user):
        raise PermissionDenied("They have rights outside your projects, so ask whoever runs this server for the link.")
    link = issue_link(user, issuer=signed_in(request))
    return _page(request, project, link, f"This signs {user.username} in, and lets them set a password.")


@require_POST
@once
@researcher_view
def withdraw_invitations(request: HttpRequest, project: Project) -> HttpResponse:
    withdrawn, _ = _unused_invitations(project).delete()
    if withdrawn:
        messages.success(request, f"You have withdrawn {count(withdrawn, 'unused invitation')}.")
    else:
        messages.info(request, "No invitation was left to withdraw: each has been used or has expired.")
    return redirect("people", project.slug)


def _unused_invitations(project: Project) -> QuerySet[Link]:
    return project.invitations.filter(expires_at__gt=timezone.now())


def _page(request: HttpRequest, project: Project, link: str = "", about_link: str = "") -> HttpResponse:
    context = {
        "project": project,
        "members": project.members.select_related("user").order_by("-role", "user__username"),
        "invitations": _unused_invitations(project).count(),
        "link": link and public_url(request, link),
        "about_link": about_link,
    }
    return render(request, "projects/people.html", context)
