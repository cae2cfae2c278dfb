"""Deleting a project. It is gone for its members at once, and a job then removes its rows a batch at a time."""

import uuid
from collections.abc import Callable

from django.contrib.auth.models import User
from django.core.files.storage import default_storage
from django.db.models import QuerySet
from django.urls import reverse

from annotate.base import handout, jobs
from annotate.base.access import is_researcher
from annotate.base.erasure import delete_in_batches
from annotate.base.storage import project_files
from annotate.models import Job, Member, Pool, Project
from reg_core.errors import InputError

_listeners: list[Callable[[Project], None]] = []


def before_deleting(listener: Callable[[Project], None]) -> None:
    """Hear of a project that is about to go, so as to keep visitors out of what belongs to it."""
    _listeners.append(listener)


def delete_project(project: Project, user: User | None = None) -> Job:
    with handout.locked(project.pool_id):
        if not Project.objects.filter(pk=project.pk, slug=project.slug).exists():
            raise InputError("the project has been deleted already")
        for listener in _listeners:
            listener(project)
        _dismiss_members(project)
        project.invitations.all().delete()
        project.jobs.all().delete()  # one that is running stops at its next step
        unguessable = f"deleted-{uuid.uuid4().hex}"  # frees the slug, and keeps commands out
        Project.objects.filter(pk=project.pk).update(slug=unguessable)
        Pool.objects.filter(pk=project.pool_id).update(slug=unguessable)
        label = f"Delete “{project.name}”"
        return jobs.start(remove_project, label, None, user, project_id=project.pk, pool_ids=_pool_ids(project))


def unfinished_deletions() -> QuerySet[Job]:
    return jobs.jobs_of(remove_project).exclude(state=Job.State.DONE)


@jobs.named("delete_project")
def remove_project(attempt: jobs.Attempt, project_id: int, pool_ids: list[int]) -> jobs.Outcome:
    for name in project_files(Project(pk=project_id)):
        default_storage.delete(name)
    delete_in_batches(Project.objects.filter(pk=project_id), Pool.objects.filter(pk__in=pool_ids), attempt=attempt)
    return jobs.Outcome("The project is deleted.", reverse("home"), action="Go to your projects")


def _dismiss_members(project: Project) -> None:
    """A researcher whose only project this was keeps the right to start another."""
    researchers = [member.user for member in project.members.filter(role=Member.Role.RESEARCHER)]
    project.members.all().delete()
    User.objects.filter(pk__in=[user.pk for user in researchers if not is_researcher(user)]).update(is_staff=True)


def _pool_ids(project: Project) -> list[int]:
    """Its own pool, and those of whatever else in it has one, such as its studies."""
    owners = [link.name for link in Pool._meta.related_objects if link.one_to_one and link.related_model is not Project]
    others = [pool for owner in owners for pool in Pool.objects.filter(**{f"{owner}__project": project})]
    return [project.pool_id, *(pool.pk for pool in others)]
