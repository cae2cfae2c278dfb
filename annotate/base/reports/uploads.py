"""Tables for a file of answers that were collected elsewhere."""

import json
from dataclasses import dataclass
from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.core.files.storage import default_storage
from django.urls import reverse

from annotate.base import jobs
from annotate.base.forms import encoding_field
from annotate.base.storage import stored_folder
from annotate.models import Job, StoredReport
from reg_core.stats.analyses.files import FILE_ANALYSES, FileAnalysis, Option


@dataclass(frozen=True)
class OwnAnalysis:
    key: str  # its kind, and the id of its job
    title: str
    job: Job | None  # None if that is gone

    @property
    def is_ready(self) -> bool:
        return not self.job or self.job.state == Job.State.DONE


def analyses_of(user: User) -> list[OwnAnalysis]:
    """The newest first, with those that failed or are under way."""
    own_jobs = jobs.jobs_of(analyse_upload).filter(user=user).order_by("-pk")
    analyses = {_key(job): OwnAnalysis(_key(job), job.label, job) for job in own_jobs}
    for key in StoredReport.objects.filter(user=user).order_by("-pk").values_list("key", flat=True):
        analyses.setdefault(key, OwnAnalysis(key, FILE_ANALYSES[key.partition(":")[0]].title, None))
    return list(analyses.values())


def delete_analysis(user: User, key: str) -> bool:
    """Whether there was such an analysis."""
    analysis = next((each for each in analyses_of(user) if each.key == key), None)
    if not analysis:
        return False
    StoredReport.objects.filter(key=key).delete()
    if analysis.job:
        default_storage.delete(analysis.job.arguments["folder"])  # a job that failed keeps its file for Retry
        analysis.job.delete()
    return True


@jobs.named("analyse_upload")
def analyse_upload(attempt: jobs.Attempt, kind: str, folder: str, options: dict[str, Any]) -> jobs.Outcome:
    analyse = FILE_ANALYSES[kind].function
    with stored_folder(folder) as files:
        (file,) = files.iterdir()
        report = analyse(file.read_bytes(), data=file.name, **options)
    attempt.progress(1, 1)  # which ends the job if it was stopped or deleted meanwhile
    key, content = _key(attempt.job), json.dumps(report.to_record())
    StoredReport.objects.update_or_create(key=key, defaults={"user": attempt.job.user, "content": content})
    default_storage.delete(folder)
    return jobs.Outcome("The results are ready.", reverse("analysis", args=[key]), action="See the results")


def _key(job: Job) -> str:
    return f"{job.arguments['kind']}:{job.pk}"


class _ListField(forms.CharField):
    """Words with commas between them."""

    def clean(self, value: object) -> list[str]:
        return [word.strip() for word in super().clean(value).split(",") if word.strip()]


class AnswersForm(forms.Form):
    file = forms.FileField(widget=forms.FileInput({"accept": ".csv,.tsv,.txt,.xlsx"}))

    def __init__(self, analysis: FileAnalysis | None, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.analysis = analysis
        options = analysis.options if analysis else ()
        self.fields |= {option.name: _field(option) for option in options if option.label}
        self.fields["encoding"] = encoding_field()

    def options(self) -> dict[str, Any]:
        """The analysis's keywords."""
        return {name: value for name, value in self.cleaned_data.items() if name != "file"}


def _field(option: Option) -> forms.Field:
    initial = None if option.is_required else option.default or None
    is_required = option.is_required or (initial is not None and not option.may_be_empty)
    hints = ["" if is_required or option.kind is bool else "Optional.", option.help]
    hints.append("Put commas between several." if option.kind is list else "")
    common: dict[str, Any] = {"label": option.label, "help_text": " ".join(filter(None, hints)), "initial": initial}
    if option.choices:
        return forms.TypedChoiceField(choices=dict(option.choices), required=False, empty_value=initial, **common)
    if option.kind is float:
        return forms.FloatField(min_value=option.bounds[0], max_value=option.bounds[1], **common)
    fields: dict[type, type[forms.Field]] = {bool: forms.BooleanField, list: _ListField}
    return fields.get(option.kind, forms.CharField)(required=is_required, **common)
