import random

import pytest
from django.db.models import QuerySet
from django.urls import reverse

from annotate.base import erasure
from annotate.base.accounts.operator import admit, adopt_orphans
from annotate.base.jobs.running import run_job
from annotate.base.projects.services import create_project
from annotate.models import Document, Job, Pool, Project
from experiments.participants.simulation import fill
from tests.support.studies import opened_study


@pytest.fixture
def no_worker(settings):
    settings.RUN_JOBS_AT_ONCE = False


def test_a_project_is_out_of_reach_at_once_and_a_job_removes_it(no_worker, project, researcher, client_for):
    study = opened_study(project, 3)
    client = client_for(researcher)
    client.post(reverse("project-delete", args=[project.slug]), {"name": project.name})
    adopt_orphans()

    assert client.get(project.get_absolute_url()).status_code == 404
    assert client.get(f"/s/{study.slug}/").status_code == 404
    assert "is under way" in client.get("/").text
    assert (Document.objects.count(), researcher.memberships.count()) == (3, 0)
    successor = create_project(project.slug)

    run_job(Job.objects.get(user=researcher).pk)
    assert (list(Project.objects.all()), Document.objects.count()) == ([successor], 0)
    assert Pool.objects.get() == successor.pool
    assert "is under way" not in client.get("/").text


def test_no_transaction_deletes_more_than_a_batch(project, monkeypatch):
    fill(opened_study(project, 6, per_item=4), random.Random(1))
    monkeypatch.setattr(erasure, "_BATCH", 5)
    deleted, delete = [], QuerySet.delete
    monkeypatch.setattr(QuerySet, "delete", lambda rows: deleted.append(delete(rows)[0]))
    erasure.delete_in_batches(Project.objects.all(), Pool.objects.all())
    assert max(deleted) == 5 and sum(deleted) > 50
    assert not Pool.objects.exists()


def test_a_co_researcher_who_deletes_their_only_project_can_start_another(project, add_annotator, client_for):
    colleague, annotator = client_for(admit("colleague", project, "researcher")), client_for(add_annotator("ann"))
    colleague.post(reverse("project-delete", args=[project.slug]), {"name": project.name})
    assert [client.post("/", {"name": "Next"}).status_code for client in (colleague, annotator)] == [302, 403]
