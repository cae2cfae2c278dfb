"""What makes a crowd cheap must not show: pages that are kept, and waiting for the disk after a commit."""

import os

import pytest
from django.db import connection

from experiments.models import Page, Study
from experiments.participants import pages
from tests.support.studies import PAIR, Visitor, opened_study


@pytest.mark.parametrize("kind", [{}, PAIR], ids=["choice", "preference"])
def test_a_kept_page_is_what_would_be_rendered_for_that_person(project, monkeypatch, kind):
    study = opened_study(project, 3, per_item=4, per_participant=3, attention_checks=1, **kind)
    for _ in range(4):
        visitor = Visitor(study).press()
        while True:
            shown = visitor.page
            with monkeypatch.context() as patched:
                patched.setattr(pages, "_kept", {})
                assert visitor.reload().page == shown
            if visitor.outcome:
                break
            visitor.answer()
        assert study.participants.latest("pk").pseudonym in visitor.page


def test_a_kept_page_follows_a_change_that_another_process_made(project):
    study = opened_study(project, 3, per_item=2)
    visitor = Visitor(study).start()
    Study.objects.update(consent="New terms", criterion="clarity alone")
    assert "New terms" in Visitor(study).page and "clarity alone" in visitor.reload().page


def test_one_persons_draft_never_shows_on_anothers_page(project):
    study = opened_study(project, 1, per_item=2, per_participant=1)
    first = Visitor(study).start()
    first.client.post(first.url, first.hidden | {"draft": "1", "slot-1": "1"})
    assert " selected" in first.reload().page and " selected" not in Visitor(study).start().page


@pytest.mark.skipif(connection.vendor != "sqlite" or not hasattr(os, "fdatasync"), reason="it flushes by itself")
def test_sqlites_log_is_flushed_after_an_answer_is_committed(transactional_db, project, monkeypatch):
    visitor, flushes = Visitor(opened_study(project, 3)).start(), []

    def note(log):
        flushes.append((log.name, connection.in_atomic_block, Page.objects.get(number=1).answered_at is not None))

    monkeypatch.setattr(os, "fdatasync", note)
    assert visitor.client.post(visitor.url, visitor.filled()).status_code == 302
    assert flushes == [(f"{connection.settings_dict['NAME']}-wal", False, True)]
    assert connection.cursor().execute("PRAGMA synchronous").fetchone() == (2,)  # FULL again, for everything else


@pytest.mark.skipif(connection.vendor != "postgresql", reason="it needs PostgreSQL: set TEST_DATABASE_URL")
def test_postgresql_waits_for_the_disk_once_the_pool_is_free_again(transactional_db, project):
    visitor = Visitor(opened_study(project, 3)).press()
    statements = []

    def record(execute, sql, *rest):
        statements.append((sql.split()[0], connection.in_atomic_block))
        return execute(sql, *rest)

    with connection.execute_wrapper(record):
        visitor.client.post(visitor.url, visitor.hidden)
    assert ("SET", True) in statements and statements[-1] == ("UPDATE", False)
    visitor.client.post(visitor.url, visitor.reload().hidden | {"draft": "1", "slot-1": "1"})
    usual = "SELECT setting = reset_val FROM pg_settings WHERE name = 'synchronous_commit'"
    assert connection.cursor().execute(usual).fetchone() == (True,)
