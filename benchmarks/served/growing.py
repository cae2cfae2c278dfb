"""One project at two sizes, and what is measured at each."""

import subprocess
import tempfile
import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from django.conf import settings
from django.contrib.auth.models import User
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from annotate.base import jobs
from annotate.base.storage import store_folder
from annotate.corpus.tasks import import_upload
from annotate.models import Job, Project
from experiments.models import Study
from experiments.studies.services import create_study, open_study
from reg_core.corpus import Text
from reg_core.formats import write_texts
from served import filling
from served.corpus import repeated
from served.measuring import Cycle, Timings
from served.regweb_side import COMMAND

GOLD_SHARE = 0.075  # with 20 participants each, these texts give ten answers for each text of the project
PER_ITEM = 20
PAGES = """
    / /p/{p}/ /p/{p}/texts/ /p/{p}/texts/?q=river /p/{p}/texts/?page=last /p/{p}/texts/{text}/ /p/{p}/people/
    /p/{p}/settings/ /p/{p}/delete/ /p/{p}/import/ /p/{p}/export/ /p/{p}/annotate/ /p/{p}/annotate/mine/
    /p/{p}/progress/ /p/{p}/review/ /p/{p}/review/next/ /p/{p}/review/{text}/ /p/{p}/agreement/ /p/{p}/systems/
    /p/{p}/systems/train/ /p/{p}/studies/ /p/{p}/new-study/choice/ /p/{p}/studies/{s}/ /p/{p}/studies/{s}/texts/
    /p/{p}/studies/{s}/participants/ /p/{p}/studies/{s}/results/ /p/{p}/studies/{s}/payments/
    /p/{p}/studies/{s}/participants/?only=flagged /p/{p}/studies/{s}/datasheet/ /s/{s}/ /api/v1/projects/{p}/
    /api/v1/projects/{p}/texts/ /api/v1/projects/{p}/assignments/ /api/v1/projects/{p}/review/
    /api/v1/projects/{p}/studies/{s}/ /api/v1/projects/{p}/studies/{s}/responses/
"""


def start_import(project: Project, texts: Sequence[Text], size: int) -> None:
    """Upload enough texts to bring the project to this size. Some come with gold, for a study."""
    first, gold = project.documents.count(), round(size * GOLD_SHARE)
    unmarked = [replace(text, mentions=()) for text in texts]
    added = chain(repeated(texts, gold, first), repeated(unmarked, size - first - gold, first + gold))
    with tempfile.TemporaryDirectory() as folder:
        write_texts(added, Path(folder, "texts.jsonl"))
        stored = store_folder(project, Path(folder))
    jobs.start(import_upload, "Import", project, None, folder=stored, unmarked=False, encoding="utf-8")


def add_study(project: Project, slug: str, size: int) -> tuple[Study, int]:
    """A study with ten answers for each text of the project, and room for more; and the number of answers."""
    design = {"slug": slug, "kind": "choice", "sample": round(size * GOLD_SHARE), "attention_checks": 0}
    study = create_study(design | {"per_item": PER_ITEM + 3, "per_participant": 50, "min_seconds": 0}, project)
    open_study(study)
    return study, filling.answer(study, PER_ITEM)


def during_jobs(cycle: Cycle | None) -> Timings:
    """Five cycles a second until the worker has nothing left to do."""
    timings, started = Timings(), time.perf_counter()
    while Job.objects.filter(state__in=[Job.State.QUEUED, Job.State.RUNNING]).exists():
        if cycle:
            timings.measure(cycle)
        time.sleep(0.2)
    if failed := Job.objects.exclude(state=Job.State.DONE).first():
        raise SystemExit(f"{failed}: {failed.summary}")
    timings.seconds = time.perf_counter() - started
    return timings


def open_pages(researcher: User, project: Project, study: Study) -> dict[str, tuple[int, float]]:
    """Each page's queries and milliseconds, the second time that it is opened."""
    client, costs = Client(SERVER_NAME="localhost"), {}
    client.force_login(researcher, settings.AUTHENTICATION_BACKENDS[-1])
    text = project.documents.filter(versions=project.per_text).earliest("pk")
    for page in PAGES.split():
        for _ in range(2):
            started = time.perf_counter()
            with CaptureQueriesContext(connection) as queries:
                response = client.get(page.format(p=project.slug, s=study.slug, text=text.pk))
            costs[page] = len(queries), 1000 * (time.perf_counter() - started)
        assert response.status_code in (200, 302), f"{page}: {response.status_code}"
    return costs


def run_command(arguments: Iterable[object]) -> tuple[float, float]:
    """Its seconds, and its peak memory in MB as Linux reports it."""
    started, peak = time.perf_counter(), 0
    with subprocess.Popen([*COMMAND, *map(str, arguments)], stderr=subprocess.PIPE, text=True) as process:
        while process.poll() is None:
            status = Path(f"/proc/{process.pid}/status").read_text().split()
            peak = int(status[status.index("VmHWM:") + 1]) if "VmHWM:" in status else peak
            time.sleep(0.1)
        if process.returncode:
            raise SystemExit(process.communicate()[1])
    return time.perf_counter() - started, peak / 1000
