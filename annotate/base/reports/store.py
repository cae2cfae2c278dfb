"""Reports are built once for each version of their data: small ones at once, and big or busy ones by a worker."""

import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from os import PathLike
from typing import IO

from django.db import DatabaseError, transaction
from django.utils import timezone

from annotate.base import jobs
from annotate.base.reports.sources import Source, find_source
from annotate.base.snapshots import snapshot
from annotate.models import Job, StoredReport
from reg_core.report import Caution, Report, write_bundle
from reg_core.version import VERSION

INLINE_SIZE = 3_000
BUSY_PAUSE = timedelta(seconds=15)  # between two builds of a report whose answers are still coming in
SAMPLE_DATA = Caution(
    kind="simulated", text="Sample data: the gold is model-labelled, and the annotators and participants are simulated."
)
_REVISION = 5  # raise it when the same data gives another report, so that stored ones are built again

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class ShownReport:
    """The latest report as JSON, if there is one yet, and the job that is building a newer one, if any."""

    key: str
    content: str
    is_current: bool = True
    job: Job | None = None

    @cached_property
    def report(self) -> Report | None:
        return _read(self.content) if self.content else None


def current_report(source: Source) -> ShownReport:
    """For a page: it may be an earlier report, which `is_current` then says."""
    return _shown(source, is_busy=source.is_busy())


def current_or_building(source: Source) -> ShownReport:
    """For a script: the report as the data is now, or else a job."""
    return _shown(source, is_busy=False)


def fresh_report(source: Source) -> Report:
    """Up to date, however long that takes."""
    return _read(_fresh_content(source))


def report_now(source: Source) -> Report:
    """As `fresh_report`, but it stores nothing, so it can be one of several reads in a `snapshot`."""
    return _read(_stored_or_built(source)[1])


def write_zip(target: str | PathLike[str] | IO[bytes], key: str) -> None:
    """The tables and all their raw data, as they were at one moment."""
    with snapshot():
        source = find_source(key)
        report = report_now(source)
        write_bundle(target, report, source.answer_header, source.answers(), source.files(report))


@jobs.named("refresh_report")
def refresh_report(attempt: jobs.Attempt, key: str) -> jobs.Outcome:
    with snapshot():
        source = find_source(key)
        version, content, _ = _stored_or_built(source)
    _store(source, version, content)
    return jobs.Outcome("The tables are up to date.")


def _shown(source: Source, is_busy: bool) -> ShownReport:
    stored = _stored(source)
    if stored and stored.version == _version(source):
        return ShownReport(source.key, stored.content)
    if is_busy or source.size() > INLINE_SIZE:
        with _if_writable():
            return _by_a_worker(source, stored, BUSY_PAUSE if is_busy else timedelta(0))
    return ShownReport(source.key, _fresh_content(source))


def _by_a_worker(source: Source, stored: StoredReport | None, pause: timedelta) -> ShownReport:
    stored = stored or StoredReport.objects.get_or_create(key=source.key, defaults={"project": source.project})[0]
    last = stored.job
    if last and last.state != Job.State.DONE:
        # A job that failed waits for its Retry button: starting another at each reload would only fail again.
        jobs.fail_abandoned()
        return ShownReport(source.key, stored.content, is_current=False, job=last)
    if last and last.heartbeat and timezone.now() < last.heartbeat + pause:
        return ShownReport(source.key, stored.content, is_current=False)
    job = jobs.start(refresh_report, f"Tables of {source.key}", source.project, None, key=source.key)
    StoredReport.objects.filter(pk=stored.pk).update(job=job)
    stored = _stored(source) or stored
    if stored.version == _version(source):
        return ShownReport(source.key, stored.content)
    return ShownReport(source.key, stored.content, is_current=False, job=job)


def _fresh_content(source: Source) -> str:
    with snapshot():
        version, content, is_new = _stored_or_built(source)
    if is_new:
        with _if_writable(), transaction.atomic():
            _store(source, version, content)
    return content


def _stored_or_built(source: Source) -> tuple[str, str, bool]:
    """The data's version, its report as JSON, and whether that had to be built."""
    version, stored = _version(source), _stored(source)
    if stored and stored.version == version:
        return version, stored.content, False
    report = source.build()
    if source.project.simulated:
        report = report.with_caution(SAMPLE_DATA)
    return version, json.dumps(report.to_record()), True


def _stored(source: Source) -> StoredReport | None:
    return StoredReport.objects.select_related("job").filter(key=source.key).first()


def _store(source: Source, version: str, content: str) -> None:
    fields = {"project": source.project, "version": version, "content": content}
    StoredReport.objects.update_or_create(key=source.key, defaults=fields)


@contextmanager
def _if_writable() -> Iterator[None]:
    """A report can be read without being stored, as when the disk is full."""
    try:
        yield
    except DatabaseError as error:
        logger.warning("A report could not be stored: %s", error)


def _read(content: str) -> Report:
    return Report.from_record(json.loads(content))


def _version(source: Source) -> str:
    return f"{VERSION}.{_REVISION} {source.version()}"
