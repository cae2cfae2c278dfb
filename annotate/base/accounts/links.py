"""Links that expire and work once: to sign in, or to join."""

from datetime import timedelta

from django.conf import settings
from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone

from annotate.base.accounts.names import find_account
from annotate.base.accounts.tokens import digest, new_secret
from annotate.base.projects.services import add_member
from annotate.models import Link, Member, Project
from reg_core.errors import InputError

LIFETIME = timedelta(days=7)
_REPEATS_FOR = timedelta(minutes=1)


def public_url(request: HttpRequest, path: str) -> str:
    """An address that can be sent to someone else."""
    return settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)


def issue_link(
    user: User | None = None, project: Project | None = None, role: str = "", issuer: User | None = None
) -> str:
    """The path of a link that signs `user` in, or else invites someone. Without an issuer, it is the operator's."""
    secret, expires_at = new_secret(), timezone.now() + LIFETIME
    Link.objects.create(
        digest=digest(secret), user=user, project=project, role=role, issuer=issuer, expires_at=expires_at
    )
    return reverse("link", args=[secret])


def find_link(secret: str) -> Link | None:
    """A link works only while its issuer could still make it."""
    link = Link.objects.filter(digest=digest(secret), expires_at__gt=timezone.now()).first()
    if not link or not link.issuer:
        return link
    if link.user:
        return link if may_sign_in_as(link.issuer, link.user) else None
    return link if link.issuer.memberships.filter(project=link.project, role=Member.Role.RESEARCHER).exists() else None


def needless_invitation(link: Link, user: User) -> Member | None:
    """Their membership, if the invitation would add nothing to it."""
    member = user.memberships.filter(project=link.project).first() if link.project else None
    return member if member and (member.is_researcher or member.role == link.role) else None


@transaction.atomic
def redeem(link: Link, joiner: User | str, password: str = "", repeat_secret: str = "") -> User:
    """Use a link up. An invitation admits `joiner`: an account, or the name for a new one.

    On a double click the browser drops the first answer, and the session in it. So for a minute `repeat_secret`, which
    only the page that was sent can know, signs the same person in.
    """
    used_now = Link.objects.filter(pk=link.pk).exclude(digest=digest(repeat_secret)).delete()[0]
    if not used_now:
        if (repeat := find_link(repeat_secret)) and repeat.user:
            return repeat.user
        raise InputError("this link has just been used or withdrawn")
    user = link.user or (joiner if isinstance(joiner, User) else create_user(joiner, password=password))
    if link.project and not needless_invitation(link, user):
        add_member(link.project, user, link.role)
    if repeat_secret:
        expires_at = timezone.now() + _REPEATS_FOR
        Link.objects.create(digest=digest(repeat_secret), user=user, role=link.role, expires_at=expires_at)
    return user


def withdraw_sign_in_links(user: User) -> None:
    Link.objects.filter(user=user).delete()


def create_user(name: str, is_staff: bool = False, password: str = "") -> User:
    """Without a password, its owner comes in by a link and may then set one."""
    user = User(username=User.normalize_username(name), is_staff=is_staff, password=make_password(password or None))
    try:
        user.clean_fields()
    except ValidationError:
        raise InputError("a name is up to 150 letters, digits and @ . + - _, without spaces") from None
    with transaction.atomic():
        # No index can keep names apart by letter case, so newcomers take turns by locking the oldest account.
        User.objects.select_for_update(no_key=True).order_by("pk").first()
        if namesake := find_account(name):
            raise InputError(f"someone here is already called “{namesake.username}”")
        user.save()
    return user


def may_sign_in_as(issuer: User, user: User) -> bool:
    """A researcher may let a member back in, unless that member has rights outside the researcher's own projects."""
    own_projects = issuer.memberships.filter(role=Member.Role.RESEARCHER).values("project")
    elsewhere = user.memberships.exclude(project__in=own_projects)
    return user.is_active and not user.is_staff and user.memberships.exists() and not elsewhere.exists()
