"""Wikipedia profiles for a project's texts."""

from collections import defaultdict

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.urls import reverse

from annotate.base import jobs
from annotate.base.batching import batches
from annotate.models import Document, Job, Project
from reg_core.wikipedia import fetch_profiles

_MOST_NOTES = 50


def start_fetching(project: Project, user: User | None, contact: str = "") -> Job:
    label = "Fetching profiles from Wikipedia"
    return jobs.start(profiles_job, label, project, user, contact=contact or settings.CONTACT)


@jobs.named("fetch_profiles")
def profiles_job(attempt: jobs.Attempt, contact: str) -> jobs.Outcome:
    """Only texts without a profile are asked for, so a retry goes on where the last attempt stopped."""
    project = attempt.project
    waiting = defaultdict(list)
    for pk, title in project.documents.filter(profile="").order_by("pk").values_list("pk", "title"):
        waiting[title.strip()].append(pk)
    asked = found = 0
    notes: list[str] = []
    for titles in batches(waiting):
        profiles, problems = fetch_profiles(titles, api_url=settings.WIKIPEDIA_API, contact=contact)
        with transaction.atomic():
            for title, profile in profiles.items():
                found += Document.objects.filter(pk__in=waiting[title]).update(profile=profile)
        notes += map(str, problems)
        asked += len(titles)
        attempt.progress(asked, len(waiting))
    if len(notes) > _MOST_NOTES:
        notes[_MOST_NOTES:] = [f"… and {len(notes) - _MOST_NOTES:,} more."]
    summary = f"Found a profile for {found:,} of {sum(map(len, waiting.values())):,} texts."
    return jobs.Outcome(summary, reverse("systems", args=[project.slug]), notes)
