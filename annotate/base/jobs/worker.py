"""A worker's loop, and its temporary files."""

import logging
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.core.files import locks
from django.db import OperationalError, close_old_connections, connection

from annotate.base import disk
from annotate.base.jobs.running import run_job
from annotate.models import Job

_POLL_SECONDS = 0.3
_RECONNECT_SECONDS = 5

logger = logging.getLogger(__name__)


def work(queue: str) -> None:
    """Run a queue's jobs for ever, the oldest first."""
    clear_scratch_folder()
    waiting = Job.objects.filter(state=Job.State.QUEUED, queue=queue).order_by("pk").values_list("pk", flat=True)
    while True:
        try:
            close_old_connections()
            if job_id := waiting.first():  # looking takes no lock, so an idle worker holds up nobody
                with scratch_folder():
                    run_job(job_id)
                clear_scratch_folder()
            else:
                time.sleep(_POLL_SECONDS)
        except OperationalError as error:
            cause = disk.FULL if disk.was_full(error) else str(error).partition("\n")[0]
            logger.error("Jobs are waiting for the database: %s", cause)
            connection.close()
            time.sleep(_RECONNECT_SECONDS)


@contextmanager
def scratch_folder() -> Iterator[None]:
    """Keep this process's temporary files in one folder, so that what a killed job left can be cleared away."""
    with (settings.HOME / "tmp.lock").open("a") as lock:
        locks.lock(lock, locks.LOCK_SH)
        (settings.HOME / "tmp").mkdir(exist_ok=True)
        usual, tempfile.tempdir = tempfile.tempdir, str(settings.HOME / "tmp")
        try:
            yield
        finally:
            tempfile.tempdir = usual


def clear_scratch_folder() -> None:
    """Does nothing while any worker runs a job."""
    with (settings.HOME / "tmp.lock").open("a") as lock:
        if locks.lock(lock, locks.LOCK_EX | locks.LOCK_NB):
            shutil.rmtree(settings.HOME / "tmp", ignore_errors=True)
