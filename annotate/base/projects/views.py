"""The list of projects, and a project's overview and settings."""

from collections.abc import Callable

from django.contrib import messages
from django.contrib.auth.models import User
from django.db.models import Count, OuterRef, Q, QuerySet, Subquery
from django.forms import model_to_dict
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotate.base import jobs
from annotate.base.access import is_researcher, membership, require_researcher, researcher_view, signed_in
from annotate.base.forms import ConfirmName, errors_on, posted
from annotate.base.once import once
from annotate.base.projects import services
from annotate.base.projects.deleting import delete_project, unfinished_deletions
from annotate.base.projects.forms import NewProjectForm, SettingsForm
from annotate.models import Document, Member, Place, Project

_RECENT_JOBS = 8

# Work for annotators that another app hands out: its tab's label, its route, and whether a project has any.
OTHER_WORK: list[tuple[str, str, Callable[[Project], object]]] = []


def other_work(project: Project) -> dict[str, str]:
    return {label: route for label, route, has_any in OTHER_WORK if has_any(project)}


@once
def home(request: HttpRequest) -> HttpResponse:
    user, form = signed_in(request), NewProjectForm(posted(request))
    if form.is_valid():
        require_researcher(user)
        with errors_on(form):
            name = form.cleaned_data["name"]
            return redirect(services.create_project(services.free_slug(name), name, user))
    context = {
        "memberships": _memberships(user),
        "deletions": unfinished_deletions().filter(user=user),
        "form": form,
        "is_researcher": is_researcher(user),
    }
    return render(request, "projects/home.html", context)


def overview(request: HttpRequest, slug: str) -> HttpResponse:
    member = membership(signed_in(request), slug)
    if not member.is_researcher:
        instead = () if member.project.documents.exists() else other_work(member.project).values()
        return redirect(next(iter(instead), "annotate"), slug)
    jobs.fail_abandoned()
    project = member.project
    recent = project.jobs.order_by("-pk").only("label", "state", "created_at", "project")[:_RECENT_JOBS]
    context = {"project": project, "counts": _counts(project), "jobs": recent}
    return render(request, "projects/overview.html", context)


@researcher_view
def settings(request: HttpRequest, project: Project) -> HttpResponse:
    form = SettingsForm(posted(request), initial=model_to_dict(project))
    if form.is_valid():
        with errors_on(form):
            services.change_settings(project, **form.cleaned_data)
            messages.success(request, "The settings are saved.")
            return redirect("project-settings", project.slug)
    return render(request, "projects/settings.html", {"project": project, "form": form})


@once
@researcher_view
def delete(request: HttpRequest, project: Project) -> HttpResponse:
    form = ConfirmName(request, project.name)
    if form.is_valid():
        with errors_on(form):
            return redirect(delete_project(project, signed_in(request)))
    context = {"project": project, "form": form, "counts": _counts(project)}
    return render(request, "projects/delete.html", context)


def _memberships(user: User) -> QuerySet[Member]:
    texts = Document.objects.filter(project=OuterRef("project")).values("project").annotate(n=Count("pk")).values("n")
    return user.memberships.select_related("project").annotate(texts=Subquery(texts)).order_by("-project_id")


def _counts(project: Project) -> dict[str, int]:
    return dict(
        **project.documents.aggregate(texts=Count("pk"), gold=Count("pk", filter=Q(has_gold=True))),
        to_review=project.documents.filter(disagreement__isnull=False).count(),
        annotations=project.pool.places.filter(state=Place.State.COUNTED).count(),
        annotators=project.members.filter(role=Member.Role.ANNOTATOR).count(),
    )
