"""What makes a crowd cheap must not show: what is kept in memory, and when the disk is waited for."""

import os
from datetime import timedelta

import pytest
from django.db import connection
from django.db.models import F
from django.utils import timezone

from experiments.models import Page, Participant, Study
from experiments.participants import exclusion, pages, queries, walking
from experiments.studies.services import close_study
from tests.support.studies import PAIR, Visitor, opened_study, send_draft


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


def test_every_way_of_writing_a_study_gives_it_a_new_revision(project):
    study, revisions = opened_study(project), set()
    for write in (
        study.save,
        lambda: study.save(update_fields=["notes"]),
        lambda: project.studies.update(erased=1),
        lambda: Study.objects.bulk_update([study], ["notes"]),
        lambda: None,
    ):
        revisions.add(Study.objects.get().revision)
        write()
    assert len(revisions) == 5


def answer_in_another_tab(study, visitor):
    visitor.answer()


def close_it(study, visitor):
    close_study(study)


def exclude_them(study, visitor):
    exclusion.exclude(study.participants.get(), "a test")


def close_the_tab(study, visitor):
    send_draft(visitor.url, visitor.hidden | {"closed": "1"})


@pytest.mark.parametrize(
    "meanwhile, stands, state, pages_left",
    [
        (answer_in_another_tab, False, "counted", 2),
        (close_it, True, "counted", 0),
        (exclude_them, True, "excluded", 2),
        (close_the_tab, True, "counted", 2),
    ],
)
def test_an_answer_heeds_what_changed_since_its_request_began(project, meanwhile, stands, state, pages_left):
    visitor = Visitor(study := opened_study(project)).start()
    who = queries.participant_at(study, Participant.objects.get().token, 1)
    meanwhile(study, visitor)
    assert walking.submit(who, walking.shown_page(who, 1), {"expressions": []}) == stands
    assert Page.objects.get(number=1).place.state == state
    assert Page.objects.filter(answered_at=None).count() == pages_left
    assert not Page.objects.filter(answered_at=None, place__state="lapsed").exists()


def test_a_draft_needs_its_own_token_and_an_open_page(project):
    study = opened_study(project, 3, per_item=2)
    first, second = Visitor(study).start(), Visitor(study).start()
    draft, unshown = first.hidden | {"slot-1": "1"}, {"page": Page.objects.filter(number=2).first().pk, "trial": 2}
    refused = [send_draft(second.url, draft), send_draft(first.url, draft | unshown)]
    refused.append(send_draft(first.answer().url, draft))
    assert refused == [409] * 3 and not Page.objects.exclude(draft={}).exists()
    assert send_draft(first.url.replace(study.slug, "other"), first.hidden | {"slot-1": "1"}) == 404


@pytest.mark.parametrize("idle_minutes", [0, 5])
def test_a_draft_is_the_same_by_either_way_and_keeps_the_place(project, idle_minutes):
    visitor, pause = Visitor(study := opened_study(project)).start(), timedelta(minutes=idle_minutes)
    study.pool.places.update(expires_at=F("expires_at") - pause)
    study.participants.update(seen_at=F("seen_at") - pause)
    send_draft(visitor.url, visitor.hidden | {"a": "é & 語+", "b": "1", "c": "x" * 3000, "d": "\x00", "e": "1"})
    send_draft(visitor.url, visitor.hidden | {"cleared": ["b", "e"], "f": ""})
    assert Page.objects.get(number=1).draft == {"a": "é & 語+", "c": "x" * 2000}
    assert not study.pool.places.filter(expires_at__lt=timezone.now() + study.hold).exists()


def test_people_who_start_together_renew_their_places_at_different_times(project):
    study = opened_study(project, 1, per_item=8, per_participant=1)
    for _ in range(8):
        Visitor(study).start()
    pages = Page.objects.filter(number=1).select_related("place")
    beyond = [(page.place.expires_at - page.shown_at - study.hold).total_seconds() for page in pages]
    assert all(0 < seconds < 60 for seconds in beyond) and max(beyond) - min(beyond) > 15


def test_each_step_takes_few_statements(project, django_assert_num_queries):
    study = opened_study(project, 3, per_item=2)
    Visitor(study).start().finish()
    savepoint = 2  # in place of the transaction
    with django_assert_num_queries(1):
        visitor = Visitor(study, "?new")
    with django_assert_num_queries(3 + savepoint):
        visitor.press(direct=1)
    with django_assert_num_queries(11 + savepoint):
        visitor.press(direct=1)
    with django_assert_num_queries(1):
        send_draft(visitor.url, visitor.hidden | {"slot-1": "1"})
    with django_assert_num_queries(5 + savepoint):
        assert visitor.send(visitor.filled() | {"direct": "1"}).hidden["trial"] == "2"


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
def test_postgresql_waits_for_the_disk_at_consent_and_at_an_answer(transactional_db, project):
    visitor, waits = Visitor(opened_study(project, 3)), []

    def record(execute, sql, *rest):
        execute(sql, *rest)
        if connection.in_atomic_block:
            waits[-1] = connection.connection.execute("SHOW synchronous_commit").fetchone()[0]

    for step in (visitor.press, visitor.press, visitor.answer):
        waits.append(None)
        with connection.execute_wrapper(record):
            step()
        send_draft(visitor.url, visitor.hidden | {"slot-1": "1"})
    assert waits == ["on", "off", "on"]


@pytest.mark.skipif(connection.vendor != "postgresql", reason="it needs PostgreSQL: set TEST_DATABASE_URL")
def test_postgresql_drops_the_plans_that_suited_a_pilot(project, monkeypatch):
    monkeypatch.setattr(connection, "cursors_of", None, raising=False)  # as on a new connection
    monkeypatch.setattr("annotate.base.prepared._statements_run", {})
    (cursor := connection.cursor()).execute("TRUNCATE experiments_participant, annotate_place CASCADE")
    study = opened_study(project, 3, per_item=300)

    def rows_read():
        tables = "('experiments_page', 'experiments_participant', 'annotate_place')"
        cursor.execute(
            f"SELECT sum(seq_tup_read + idx_tup_fetch) FROM pg_stat_xact_user_tables WHERE relname IN {tables}"
        )
        return cursor.fetchone()[0]

    def take_part():
        visitor = Visitor(study, "?new").start()
        send_draft(visitor.url, visitor.hidden | {"slot-1": "1"})
        visitor.finish()

    for number in range(250):
        if number == 5:
            cursor.execute("ANALYZE experiments_page, experiments_participant, annotate_place")
        take_part()
    before = rows_read()
    take_part()
    assert rows_read() - before < 500
