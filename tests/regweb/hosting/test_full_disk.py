import errno
import tempfile
from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.urls import reverse

from annotate.base import disk, jobs
from annotate.base.jobs.worker import clear_scratch_folder, scratch_folder
from annotate.base.storage import store_uploads, stored_names
from regweb.cli import main


@pytest.fixture
def no_room(monkeypatch):
    monkeypatch.setattr(disk, "_free_bytes", lambda folder: 0)


@pytest.fixture
def full_database(transactional_db, project):
    """SQLite answers as on a full disk once it may not grow."""
    if connection.vendor != "sqlite":
        pytest.skip("only SQLite can be given a size")
    with connection.cursor() as cursor:
        cursor.execute("VACUUM")
        cursor.execute("PRAGMA max_page_count = 1")
    yield
    connection.close()


@jobs.named("test_fill_the_disk")
def fill_the_disk(attempt):
    raise OSError(errno.ENOSPC, "No space left on device")


def test_the_health_check_fails_and_pages_say_why_but_still_open(no_room, project, researcher, client_for):
    health = client_for(researcher).get("/healthz")
    assert (health.status_code, health.text) == (503, "The disk is full.\n")
    page = client_for(researcher).get(project.get_absolute_url())
    assert page.status_code == 200 and "disk is full" in page.text


def test_a_save_says_that_the_disk_is_full(transactional_db, project, researcher, client_for, request):
    client = client_for(researcher)
    client.raise_request_exception = False
    request.getfixturevalue("full_database")
    response = client.patch(
        reverse("api-project", args=[project.slug]), {"guidelines": "x" * 20_000}, "application/json"
    )
    assert response.status_code == 507 and "disk is full" in response.json()["detail"]


def test_a_command_says_so_in_a_line(full_database, project, tmp_path, monkeypatch):
    (tmp_path / "Long.txt").write_text("A long text. " * 3000)
    monkeypatch.setattr("sys.argv", ["regweb", "import", project.slug, str(tmp_path / "Long.txt")])
    with pytest.raises(SystemExit, match="regweb: the disk is full"):
        main()


def test_a_job_says_so(project):
    job = jobs.start(fill_the_disk, "Fill", project, None)
    job.refresh_from_db()
    assert (job.state, job.summary) == ("failed", "The disk is full. Free some space, and then retry.")


def test_an_upload_that_fills_the_disk_is_not_kept(no_room, project):
    with pytest.raises(OSError, match="disk is full"):
        store_uploads(project, [SimpleUploadedFile("a.txt", b"Words.")])
    assert list(stored_names()) == []


def test_what_a_killed_job_left_is_cleared_once_no_job_runs():
    with scratch_folder():
        left = Path(tempfile.mkdtemp())
        clear_scratch_folder()
        assert left.exists()
    clear_scratch_folder()
    assert not left.exists()
