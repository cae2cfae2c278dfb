"""Imports as jobs."""

from collections.abc import Iterable

from django.conf import settings
from django.core.files.storage import default_storage
from django.urls import reverse

from annotate.base import jobs
from annotate.base.storage import stored_folder
from annotate.corpus.importing import import_texts
from reg_core.corpus import Text
from reg_core.formats import Problem, read_paths
from reg_core.wikipedia import api_in, fetch_introductions

_PROBLEMS_SHOWN = 500


@jobs.named("import_upload")
def import_upload(
    attempt: jobs.Attempt, folder: str, unmarked: bool, encoding: str, language: str = ""
) -> jobs.Outcome:
    with stored_folder(folder) as files:
        roles = attempt.project.roles
        entries = read_paths(files, encoding=encoding, on_progress=attempt.progress, language=language, roles=roles)
        outcome = _import(attempt, entries, unmarked)
    if not outcome.failed:  # Retry needs the files
        default_storage.delete(folder)
    return outcome


@jobs.named("import_wikipedia")
def import_wikipedia(
    attempt: jobs.Attempt, titles: list[str], subdomain: str, contact: str, language: str = ""
) -> jobs.Outcome:
    api = api_in(language, settings.WIKIPEDIA_API)
    entries = fetch_introductions(
        titles, api_url=api, contact=contact, subdomain=subdomain, on_progress=attempt.progress
    )
    return _import(attempt, entries, unmarked=True)


def _import(attempt: jobs.Attempt, entries: Iterable[Text | Problem], unmarked: bool) -> jobs.Outcome:
    imported = import_texts(attempt.project, entries, unmarked)
    notes = [str(problem) for problem in sorted(imported.problems, key=lambda each: not each.skipped)[:_PROBLEMS_SHOWN]]
    if more := len(imported.problems) - len(notes):
        notes.append(f"There are {more:,} more. Mend these and import again, which makes no duplicates.")
    failed = imported.is_empty and (imported.skipped > 0 or not imported.known)
    url = reverse("texts", args=[attempt.project.slug])
    return jobs.Outcome(str(imported), url, notes, action="See the texts", failed=failed)
