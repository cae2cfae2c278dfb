"""Creating projects, and changing their settings and members."""

from datetime import timedelta
from typing import Any

from anyascii import anyascii
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.text import slugify

from annotate.base import handout
from annotate.base.accounts.names import find_account, stand_ins
from annotate.models import Link, Member, Place, Pool, Project
from reg_core.errors import InputError

MAX_PER_TEXT = 1000
MAX_SHARED = 10_000
MAX_PRACTICE = 100
_HOLD = timedelta(days=1)


@transaction.atomic
def create_project(slug: str, name: str = "", researcher: User | None = None) -> Project:
    pool = handout.create_pool(slug, _HOLD, spread=False)
    project = Project.objects.create(slug=slug, name=name or slug, pool=pool)
    if researcher:
        add_member(project, researcher, Member.Role.RESEARCHER)
    return project


def free_slug(name: str) -> str:
    """A slug like `name`, in Latin letters, that no project or study has."""
    stem = slugify(anyascii(name))[:40].strip("-") or "untitled"
    taken = set(Pool.objects.filter(slug__startswith=stem).values_list("slug", flat=True))
    return next(slug for slug in (stem, *(f"{stem}-{n}" for n in range(2, len(taken) + 3))) if slug not in taken)


def find_project(slug: str) -> Project:
    if project := Project.objects.select_related("pool").filter(slug=slug).first():
        return project
    raise InputError(f"there is no project “{slug}”")


def change_settings(project: Project, **settings: Any) -> None:
    """Set any of the project's fields, and bring its quotas into line."""
    if settings.get("suggestions") == Project.Suggestions.DETECTOR and not project.detector:
        raise InputError("there is no detector yet; train one first")
    if settings.get("practice_size", 0) > MAX_PRACTICE:
        raise InputError(f"a practice round has up to {MAX_PRACTICE} texts")
    with handout.locked(project.pool_id):
        if (per_text := settings.pop("per_text", project.per_text)) != project.per_text:
            set_per_text(project, per_text)
        if (shared_size := settings.pop("shared_size", project.shared_size)) != project.shared_size:
            set_shared_size(project, shared_size)
        for name, value in settings.items():
            setattr(project, name, value)
        project.save(update_fields=list(settings))


def set_per_text(project: Project, per_text: int) -> None:
    if not 1 <= per_text <= MAX_PER_TEXT:
        raise InputError(f"a text takes from 1 to {MAX_PER_TEXT} annotators")
    with handout.locked(project.pool_id):
        project.per_text = per_text
        project.save(update_fields=["per_text"])
        handout.set_quota(project.pool, project.pool.items.exclude(quota=None), per_text)


def set_shared_size(project: Project, size: int) -> None:
    """Grow or shrink the subset that everyone does, keeping the texts on which most work was done.

    It grows by texts without gold, in the pool's random order. A corpus that is too small fills it on later imports.
    """
    if size > MAX_SHARED:
        raise InputError(f"up to {MAX_SHARED:,} texts can go to everyone")
    with handout.locked(project.pool_id):
        project.shared_size = size
        project.save(update_fields=["shared_size"])
        items = project.pool.items
        shared = list(items.filter(quota=None).order_by("-taken", "rank").values_list("pk", flat=True))
        handout.set_quota(project.pool, items.filter(pk__in=shared[size:]), project.per_text)
        if size > len(shared):
            # Untouched texts come first: the others may have been annotated with suggestions.
            candidates = items.filter(open=True).exclude(quota=None).order_by("taken", "rank")
            chosen = list(candidates.values_list("pk", flat=True)[: size - len(shared)])
            handout.set_quota(project.pool, items.filter(pk__in=chosen), None)


def add_member(project: Project, user: User, role: str) -> None:
    """A name is one person's in a project, so marks that were imported under a newcomer's name become theirs."""
    with handout.locked(project.pool_id):
        Member.objects.update_or_create(project=project, user=user, defaults={"role": role})
        namesake = find_account(user.username, stand_ins(project))
        if namesake and not project.pool.places.filter(holder=user.pk).exists():
            handout.transfer(project.pool, namesake.pk, user.pk)
            project.assignments.filter(annotator=namesake).update(annotator=user)


def change_role(member: Member, role: str) -> int:
    """Return the number of unused links that this withdrew."""
    with handout.locked(member.project.pool_id):
        member = _as_it_is_now(member)
        withdrawn = _step_down(member) if member.is_researcher and role != Member.Role.RESEARCHER else 0
        add_member(member.project, member.user, role)
    return withdrawn


def remove_member(member: Member) -> int:
    """Their finished texts stay, and the one they were working on goes to someone else. Returns as `change_role`."""
    pool = member.project.pool
    with handout.locked(pool.pk):
        member = _as_it_is_now(member)
        withdrawn = _step_down(member) if member.is_researcher else 0
        withdrawn += _withdraw_links(member.project, User.objects.filter(pk=member.user_id))
        handout.exclude(pool.places.filter(holder=member.user_id, state=Place.State.HELD))
        member.delete()
    return withdrawn


def _as_it_is_now(member: Member) -> Member:
    if current := Member.objects.filter(pk=member.pk).first():
        return current
    raise InputError(f"“{member.user.username}” is no longer in the project")


def _step_down(researcher: Member) -> int:
    """They may have kept a copy of any link that leads into the project, so all of those go."""
    others = researcher.project.members.exclude(pk=researcher.pk)
    if not others.filter(role=Member.Role.RESEARCHER).exists():
        raise InputError("A project needs a researcher. Make someone else one first.")
    return _withdraw_links(researcher.project, User.objects.filter(memberships__in=others))


def _withdraw_links(project: Project, users: QuerySet[User]) -> int:
    """These people's sign-in links, and every invitation: nothing records who holds one, and it admits any name."""
    sign_in_links = Q(user__in=users.filter(is_staff=False))  # no researcher can make one for staff
    return Link.objects.filter(Q(project=project) | sign_in_links, expires_at__gt=timezone.now()).delete()[0]
