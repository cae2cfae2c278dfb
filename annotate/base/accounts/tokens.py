"""API tokens, and the secrets that they share with links."""

import hashlib
import secrets

from django.contrib.auth.models import User
from django.db.models import QuerySet
from drf_spectacular.authentication import TokenScheme
from rest_framework import authentication, exceptions

from annotate.base import precompiled
from annotate.models import ApiToken


def new_secret() -> str:
    return secrets.token_hex(20)


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def issue_token(user: User, label: str) -> str:
    secret = new_secret()
    ApiToken.objects.create(user=user, label=label, digest=digest(secret))
    return secret


def token_owner(secret: str) -> User | None:
    return next(iter(_owner(digest(secret))), None)


@precompiled.select
def _owner(digest: str) -> QuerySet[User]:
    return User.objects.filter(tokens__digest=digest, is_active=True).only("username", "is_staff", "is_active")


class TokenAuthentication(authentication.TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[User, None]:
        if user := token_owner(key):
            return user, None
        raise exceptions.AuthenticationFailed("This token is unknown, or has been revoked.")


class _Scheme(TokenScheme):
    target_class = f"{__name__}.TokenAuthentication"
