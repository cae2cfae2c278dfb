"""Django's sessions and users, read with plain SQL. Through the ORM, the two reads are a quarter of saving a text."""

from typing import Any

from django.contrib.auth.backends import ModelBackend
from django.contrib.auth.models import User
from django.contrib.sessions.backends import db
from django.db import connection
from django.utils import timezone

_SESSION = "SELECT session_data FROM django_session WHERE session_key = %s AND expire_date > %s"
_USER = "SELECT * FROM auth_user WHERE id = %s AND is_active"


class SessionStore(db.SessionStore):
    def load(self) -> dict[str, Any]:
        if (self.session_key or "").isalnum():  # PostgreSQL would refuse a cookie with a NUL in it
            with connection.cursor() as cursor:
                cursor.execute(_SESSION, [self.session_key, connection.ops.adapt_datetimefield_value(timezone.now())])
                if row := cursor.fetchone():
                    return self.decode(row[0])
        self._session_key = None  # never adopt a key that the browser made up
        return {}


class Backend(ModelBackend):
    def get_user(self, user_id: int) -> User | None:
        return next(iter(User.objects.raw(_USER, [user_id])), None)
