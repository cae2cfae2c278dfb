"""Declaring a job, and running one."""

import logging
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any, TypeVar

from django.conf import settings
from django.db import DatabaseError, connection
from django.db.models import QuerySet
from django.utils import timezone

from annotate.base import disk
from annotate.models import Job, Project
from reg_core.errors import InputError

HEARTBEAT_SECONDS = 5
_PROGRESS_SECONDS = 0.5

Step = TypeVar("Step")
Work = TypeVar("Work", bound=Callable[..., "Outcome"])
logger = logging.getLogger(__name__)
_declared: dict[str, Callable[..., "Outcome"]] = {}


@dataclass(frozen=True)
class Outcome:
    summary: str
    url: str = ""  # where the result can be seen
    notes: Sequence[str] = ()
    result: Mapping[str, Any] = field(default_factory=dict)
    action: str = "Continue"  # the label of the button that leads to `url`
    failed: bool = False  # for work that ran to its end and came to nothing, as its notes explain


class _Stopped(Exception):
    pass


class Attempt:
    """One run of a job, to which its function reports."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self._reported_at = 0.0

    @property
    def project(self) -> Project:
        assert self.job.project, "this job was started without a project"
        return self.job.project

    def each(self, steps: Iterable[Step], total: int) -> Iterator[Step]:
        """Pass `steps` through, reporting progress."""
        for done, step in enumerate(steps):
            self.progress(done, total)
            yield step

    def progress(self, done: int, total: int, metrics: Mapping[str, float] | None = None, status: str = "") -> None:
        """Cheap enough to call for every step. Raises if someone pressed Stop.

        `metrics` adds a point to the curve, and `status` is a sentence for the job's page.
        """
        if not metrics and time.monotonic() - self._reported_at < _PROGRESS_SECONDS:
            return
        self._reported_at = time.monotonic()
        if metrics:
            self.job.curve.append(dict(metrics))
        wanted = _running(self.job).filter(stop_requested=False)
        if not wanted.update(done=done, total=total, curve=self.job.curve, summary=status):
            raise _Stopped


def named(name: str) -> Callable[[Work], Work]:
    """Declare a job. It is stored under this name, so its function may move; the name and arguments must not change."""

    def declare(work: Work) -> Work:
        if name in _declared and _declared[name].__qualname__ != work.__qualname__:
            raise ValueError(f"two jobs are named {name}")
        _declared[name] = work
        return work

    return declare


def name_of(work: Callable[..., Outcome]) -> str:
    for name, declared in _declared.items():
        if declared is work:
            return name
    raise TypeError(f"declare {work.__name__} with @jobs.named")


def run_job(job_id: int) -> None:
    """Claim a waiting job and run it to its end: done, failed or stopped. Do nothing if another worker has it."""
    now = timezone.now()
    waiting = Job.objects.filter(pk=job_id, state=Job.State.QUEUED)
    claimed = waiting.update(state=Job.State.RUNNING, started_at=now, heartbeat=now)
    if claimed and (job := Job.objects.filter(pk=job_id).first()):
        with _heartbeat(job):
            _store_ending(job, *_run(job))


def _store_ending(job: Job, state: Job.State, outcome: Outcome) -> None:
    """On a full disk this waits for room, or the job would be taken for one whose worker died."""
    while True:
        with disk.unless_full():
            _running(job).update(
                state=state,
                heartbeat=timezone.now(),
                summary=outcome.summary,
                notes=list(outcome.notes),
                result_url=outcome.url,
                result_action=outcome.action,
                result=dict(outcome.result),
            )
            return
        time.sleep(_PROGRESS_SECONDS)


def _run(job: Job) -> tuple[Job.State, Outcome]:
    try:
        outcome = _find_work(job.function)(Attempt(job), **job.arguments)
        return Job.State.FAILED if outcome.failed else Job.State.DONE, outcome
    except _Stopped:
        return Job.State.STOPPED, Outcome("It was stopped.")
    except InputError as error:
        return Job.State.FAILED, Outcome(str(error))
    except Exception as error:
        if disk.was_full(error):
            return Job.State.FAILED, Outcome("The disk is full. Free some space, and then retry.")
        logger.exception("Job %s failed", job.pk)
        return Job.State.FAILED, Outcome("It met an unexpected error. The worker’s log has the details.")


def _find_work(name: str) -> Callable[..., Outcome]:
    import_module(settings.ROOT_URLCONF)  # the views import every job that they start
    if name not in _declared:
        raise InputError(f"this worker’s regweb has no job called “{name}”; upgrade it and retry")
    return _declared[name]


def _running(job: Job) -> QuerySet[Job]:
    """The job's row, unless it was given up for dead and someone else has it now."""
    return Job.objects.filter(pk=job.pk, attempt=job.attempt, state=Job.State.RUNNING)


@contextmanager
def _heartbeat(job: Job) -> Iterator[None]:
    ended = threading.Event()

    def beat() -> None:
        while not ended.wait(HEARTBEAT_SECONDS):
            with suppress(DatabaseError):  # the next beat tries again, on a new connection
                _running(job).update(heartbeat=timezone.now())
            connection.close()

    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        ended.set()
