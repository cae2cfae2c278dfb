from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import IntegrityError, OperationalError, connection, transaction
from django.db.models import F
from django.utils import timezone

from annotate.base import precompiled
from annotate.models import Job, Project


def jobs_since(slug, moment, state):
    return Job.objects.filter(project__slug=slug, heartbeat__gt=moment, state=state).select_related("project")


def test_a_compiled_query_gives_what_the_orm_gives_for_each_call(project, django_assert_num_queries):
    now, compiled = timezone.now(), precompiled.select(jobs_since)
    job = Job.objects.create(project=project, arguments={"a": [1, "ü"]}, heartbeat=now)

    with django_assert_num_queries(1):
        (found,) = compiled(project.slug, now - timedelta(seconds=1), Job.State.QUEUED)
        assert (found, found.arguments, found.heartbeat, found.project.name) == (job, job.arguments, now, project.name)
    assert compiled(project.slug, now, Job.State.QUEUED) == []
    assert compiled("' OR 1=1 --", now - timedelta(seconds=1), Job.State.QUEUED) == []


def test_an_id_too_large_for_the_database_finds_nothing(project):
    by_id = precompiled.select(lambda pk: Project.objects.filter(pk=pk).values_list("slug", flat=True))
    assert (by_id(project.pk), by_id(10**30)) == ([project.slug], [])


def test_each_thread_reads_through_its_own_connection(transactional_db, project):
    by_id = precompiled.select(lambda pk: Project.objects.filter(pk=pk))

    def read():
        try:
            return by_id(project.pk)
        finally:
            connection.close()

    with ThreadPoolExecutor() as pool:
        assert by_id(project.pk) == pool.submit(read).result() == [project]


def test_a_compiled_update_stores_json_times_and_nulls(project):
    @precompiled.update
    def advance(pk, notes, moment):
        return Job.objects.filter(pk=pk), {"done": F("done") + 1, "notes": notes, "heartbeat": moment}

    job, now = Job.objects.create(project=project, arguments={}), timezone.now()
    stored = Job.objects.values_list("done", "notes", "heartbeat")
    assert (advance(job.pk, ["ü"], now), stored.get()) == (1, (1, ["ü"], now))
    assert (advance(job.pk, [], None), stored.get()) == (1, (2, [], None))
    assert advance(job.pk + 1, [], None) == 0


def test_a_compiled_insert_stores_what_save_would(project):
    job = precompiled.insert(Job(project=project, arguments={"a": None}, state=Job.State.DONE))
    stored = Job.objects.get()
    assert (stored, stored.arguments, stored.state, stored.created_at) == (job, {"a": None}, "done", job.created_at)
    job.save()
    assert Job.objects.count() == 1


def test_a_compiled_statement_belongs_to_its_transaction_and_raises_djangos_errors(transactional_db, project):
    job = precompiled.insert(Job(project=project, arguments={}))
    set_done = precompiled.update(lambda pk, done: (Job.objects.filter(pk=pk), {"done": done}))
    with pytest.raises(IntegrityError), transaction.atomic():
        set_done(job.pk, 7)
        set_done(job.pk, None)
    assert Job.objects.get().done == 0
    assert (set_done(job.pk, 2), set_done(2**40, 3), Job.objects.get().done) == (1, 0, 2)


@pytest.mark.skipif(connection.vendor != "postgresql", reason="it needs PostgreSQL: set TEST_DATABASE_URL")
def test_a_lost_connection_is_an_operational_error_and_the_next_one_works(transactional_db, project):
    by_id = precompiled.select(lambda pk: Project.objects.filter(pk=pk))
    by_id(project.pk)
    other = connection.copy()
    other.cursor().execute("SELECT pg_terminate_backend(%s, 5000)", [connection.connection.info.backend_pid])
    other.close()
    with pytest.raises(OperationalError):
        by_id(project.pk)
    connection.close_if_unusable_or_obsolete()
    assert by_id(project.pk) == [project]
