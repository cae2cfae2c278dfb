"""Trying a model on typed text. A worker answers, so that no web process loads a model."""

import re
from collections.abc import Callable, Mapping
from dataclasses import asdict
from datetime import timedelta
from typing import Any

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils import timezone

from annotate.base import jobs
from annotate.models import Job, Project
from experiments.models.runs import TrainedModel
from experiments.systems.comparing.passages import SWITCHES
from experiments.systems.models.store import find_model, loaded, require_ready
from reg_core.corpus import Gender, Role
from reg_core.errors import InputError
from reg_core.languages import language_of
from reg_core.records import Record, clean_string, mention_records, read_text, text_record
from reg_core.rewrite import rewrite
from reg_core.rewrite.reference import choose_reference
from reg_core.roles import POSSESSIVE, SUBJECT
from reg_core.slots import Neighbour, Slot
from reg_core.systems.llm import LanguageModel

MAX_CONTEXT_LENGTH = 10_000

_KEPT = timedelta(days=1)


def start_prediction(
    model: TrainedModel,
    user: User,
    name: str,
    before: str = "",
    after: str = "",
    profile: str = "",
    role: Role = SUBJECT,
    subdomain: str = "",
    language: str = "",
    gender: Gender | None = None,
) -> Job:
    typed = {
        "name": clean_string(name, "the name"),
        "before": clean_string(before, "the text before", MAX_CONTEXT_LENGTH),
        "after": clean_string(after, "the text after", MAX_CONTEXT_LENGTH),
        "profile": clean_string(profile, "the profile", MAX_CONTEXT_LENGTH),
        "subdomain": clean_string(subdomain, "the subdomain"),
        "role": role,
        "language": clean_string(language, "the language"),
        "gender": gender,
    }
    return _start(prediction_job, f"Trying {model.name}", model, user, typed=typed)


def start_rewriting(
    model: TrainedModel, user: User, text: Record, gender: Gender | None = None, seed: int | None = None
) -> Job:
    """`text` has a title and a body, and perhaps a language, a subdomain, a profile and mentions."""
    checked = text_record(read_text({"id": "typed", **text}))
    return _start(rewriting_job, f"Rewriting with {model.name}", model, user, text=checked, gender=gender, seed=seed)


def own_jobs(project: Project, user: User, work: Callable[..., jobs.Outcome]) -> QuerySet[Job]:
    """What someone typed is theirs alone, so these jobs are in no project's list."""
    jobs.fail_abandoned()
    return jobs.jobs_of(work).filter(user=user, arguments__project_id=project.pk)


@jobs.named("try_prediction")
def prediction_job(attempt: jobs.Attempt, project_id: int, model_id: int, typed: Record) -> jobs.Outcome:
    stored = find_model(model_id)
    system = loaded(stored).system
    prediction, note = choose_reference(typed_slot(**typed), system, stored.project.pronouns)
    if not prediction.is_answer:
        samples = system.chat.unusable.samples if isinstance(system, LanguageModel) else []
        said = "".join(f": “{reply}”" for _, reply in samples[:1])
        raise InputError(f"the model’s reply was no answer ({prediction.failure}){said}. Send it again to ask again")
    result = {
        "expression": prediction.text,
        "type": prediction.type,
        "candidates": _candidates(prediction.probabilities),
        "tokens": [dict(zip(("token", *SWITCHES), token, strict=True)) for token in prediction.switches],
        "notes": [note] if note else [],
    }
    return jobs.Outcome("The model has answered.", result=result)


@jobs.named("try_rewriting")
def rewriting_job(
    attempt: jobs.Attempt, project_id: int, model_id: int, text: Record, gender: Gender | None, seed: int | None = None
) -> jobs.Outcome:
    stored = find_model(model_id)
    model, pronouns = loaded(stored), stored.project.pronouns
    rewritten = rewrite(read_text(text), model.system, gender, model.info.context, seed=seed, pronouns=pronouns)
    if not rewritten.references:
        raise InputError(f"no reference to “{text['title']}” was found; give the name as the text writes it")
    references = []
    for reference, mention in zip(rewritten.references, mention_records(rewritten.text.mentions), strict=True):
        record = asdict(reference) | {"role": mention["role"]}
        references.append(record | {"candidates": _candidates(record.pop("probabilities"))})
    result = {"body": rewritten.text.body, "references": references, "notes": list(rewritten.notes)}
    return jobs.Outcome("The text is rewritten.", result=result)


def typed_slot(
    name: str,
    before: str,
    after: str,
    profile: str,
    role: Role,
    subdomain: str,
    language: str = "",
    gender: Gender | None = None,
) -> Slot:
    """A slot spaced as a corpus's would be, in whose contexts each repeat of the name is a reference."""
    space = language_of(language).space
    before += space if re.search(r"[^\s(\[“‘\"]\Z", before) else ""
    after = (space if re.match(r"[\w(\[“]", after) else "") + after
    mention = re.compile(rf"(?<!\w){re.escape(name)}(['’]s)?(?!\w)" if space else re.escape(name))
    earlier, later = (
        tuple(
            Neighbour(*found.span(), name, POSSESSIVE if found.lastindex else None)
            for found in mention.finditer(context)
        )
        for context in (before, after)
    )
    profile = profile or name
    return Slot(name, name, profile, before, after, role, (), subdomain, "typed", earlier, later, language, gender)


def _start(work: Callable[..., jobs.Outcome], label: str, model: TrainedModel, user: User, **arguments: Any) -> Job:
    require_ready(model)
    jobs.jobs_of(prediction_job, rewriting_job).filter(created_at__lt=timezone.now() - _KEPT).delete()
    job = jobs.start(work, label, None, user, project_id=model.project_id, model_id=model.pk, **arguments)
    job.refresh_from_db()
    return job


def _candidates(probabilities: Mapping[str, float]) -> list[Record]:
    likeliest_first = sorted(probabilities.items(), key=lambda item: -item[1])
    return [{"expression": expression, "probability": probability} for expression, probability in likeliest_first]
