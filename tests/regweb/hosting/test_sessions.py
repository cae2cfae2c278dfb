from datetime import timedelta

import pytest
from django.contrib.sessions.models import Session
from django.utils import timezone

from regweb.sessions import Backend, SessionStore


def test_a_session_is_read_until_it_expires(db):
    session = SessionStore()
    session["who"] = "Zoë"
    session.save()
    assert SessionStore(session.session_key)["who"] == "Zoë"

    Session.objects.update(expire_date=timezone.now() - timedelta(seconds=1))
    assert "who" not in SessionStore(session.session_key)


@pytest.mark.parametrize("key", ["madeupbythebrowser", "with\0a-nul", "lone\ud800surrogate"])
def test_a_key_that_the_server_never_gave_is_dropped(db, key):
    session = SessionStore(key)
    session["who"] = "Zoë"
    session.save()
    assert Session.objects.get().session_key == session.session_key != key


def test_a_deactivated_account_is_signed_out(researcher):
    assert Backend().get_user(researcher.pk).is_staff is True
    researcher.is_active = False
    researcher.save()
    assert Backend().get_user(researcher.pk) is None
