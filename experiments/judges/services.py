"""Starting a judge, its job, and deleting it."""

from functools import partial
from typing import Any

from django.contrib.auth.models import User

from annotate.base import jobs
from annotate.base.batching import batches
from annotate.models import Job
from experiments.chat import PlannedRequests, chat_for, find_server, plan_of
from experiments.judges.prompts import Prompt, judging_of, labels_and_words, prompts_for, wording_digest
from experiments.kinds.base.material import locked_study
from experiments.models import Judge, JudgeAnswer
from experiments.studies.selectors import stored_reports
from reg_core.chat import BadSetting, Chat, Reply
from reg_core.chat.questions import read_choice
from reg_core.errors import InputError
from reg_core.wording import count

SETTINGS = ("temperature", "max_tokens", "parallel", "seed")
MOST_ITEMS_PLANNED = 1_000  # counting the stored replies means writing every prompt, which a page cannot wait for
_BATCH = 100  # questions
_LONGEST_REPLY = 500  # characters kept for the export


def plan_judging(judge: Judge) -> PlannedRequests:
    """What it would send. The judge may be unsaved."""
    requests = [prompt.request for prompt in prompts_for(judge, MOST_ITEMS_PLANNED)]
    return plan_of(_chat(judge), [requests])


def start_judging(wanted: Judge, user: User | None) -> Job:
    """From an unsaved judge. Once it has finished, it takes the place of the study's judge with the same model."""
    study = wanted.study
    judging_of(study)
    find_server(wanted.url, wanted.model)
    settings = {key: getattr(wanted, key) for key in ("url", *SETTINGS)}
    with locked_study(study):
        judge, _ = study.judges.get_or_create(model=wanted.model, defaults=settings)
        if (job := latest_job(judge)) and job.is_active and not job.stop_requested:
            if job.arguments.get("settings", settings) != settings:
                raise InputError(f"{judge.model} is taking the study now, with other settings; stop it first")
            return job
        study.judges.filter(pk=judge.pk, answers=None).update(**settings)
    label = f"{judge.model} takes “{study.slug}” as a judge"
    return jobs.start(judging_job, label, study.project, user, "training", judge_id=judge.pk, settings=settings)


def latest_job(judge: Judge) -> Job | None:
    jobs.fail_abandoned()
    own = jobs.jobs_of(judging_job).filter(project=judge.study.project, arguments__judge_id=judge.pk)
    return own.order_by("pk").last()


def delete_judge(judge: Judge) -> None:
    """Its usable replies stay with the project, so the same judge would not pay for them again."""
    with locked_study(judge.study):
        if job := latest_job(judge):
            jobs.stop(job)
        stored_reports(judge.study).delete()
        Judge.objects.filter(pk=judge.pk).delete()


@jobs.named("judge_study")
def judging_job(attempt: jobs.Attempt, judge_id: int, settings: dict[str, Any] | None = None) -> jobs.Outcome:
    """Ask every question, from the stored replies where it can, and only then touch the judge's earlier answers."""
    judge = _find(judge_id)
    _require_latest(judge, attempt.job)
    for key, value in (settings or {}).items():
        setattr(judge, key, value)
    judge.questions, judge.wording = sum(1 for _ in prompts_for(judge)), wording_digest(judge.study)
    chat, answers = _chat(judge), list[JudgeAnswer]()
    try:
        for batch in batches(prompts_for(judge), _BATCH):
            chat.on_progress = partial(_report_progress, attempt, chat, len(answers), judge.questions)
            answers += map(partial(_answer, judge), batch, chat.ask([prompt.request for prompt in batch]))
            attempt.progress(len(answers), judge.questions)
    except BadSetting as error:
        raise InputError(f"{error}. Start it with other settings from the study’s Judges tab") from None
    finally:
        _store(judge, answers, attempt.job)
    answered, notes = sum(not each.failure for each in answers), chat.unusable.notes()
    if not answered:
        return jobs.Outcome(f"{judge.model} gave no usable reply to any question.", notes=notes, failed=True)
    summary = f"{judge.model} answered {answered:,} of {count(judge.questions, 'question')}."
    return jobs.Outcome(summary, judge.get_absolute_url(), notes, action="See it beside the people")


def _store(judge: Judge, answers: list[JudgeAnswer], job: Job) -> None:
    """A run that broke off, or got no answer, replaces only an earlier run that came less far."""
    with locked_study(judge.study):  # the lock also tells the study's reports that they are out of date
        earlier = _find(judge.pk)
        _require_latest(earlier, job)
        has_answers = any(not each.failure for each in answers)
        came_further = len(answers) == judge.questions or len(answers) > earlier.answers.count()
        if earlier.answers.filter(failure="").exists() and not (has_answers and came_further):
            return
        earlier.answers.all().delete()
        judge.save()
        JudgeAnswer.objects.bulk_create(answers, batch_size=500)


def _find(judge_id: int) -> Judge:
    if not (judge := Judge.objects.select_related("study__project").filter(pk=judge_id).first()):
        raise InputError("the judge has been deleted")
    return judge


def _require_latest(judge: Judge, job: Job) -> None:
    if latest_job(judge) != job:
        raise InputError(f"{judge.model} has been started again since; see the study’s Judges tab")


def _chat(judge: Judge) -> Chat:
    return chat_for(judge.study.project, judge.url, judge.model, judge.parallel)


def _report_progress(attempt: jobs.Attempt, chat: Chat, before: int, total: int, replies: int, requests: int) -> None:
    attempt.progress(before + replies, total, status=chat.status)


def _answer(judge: Judge, prompt: Prompt, reply: Reply) -> JudgeAnswer:
    question = prompt.question
    choice = read_choice([reply], *labels_and_words(question))
    return JudgeAnswer(
        judge=judge,
        stimulus_id=prompt.stimulus.pk,
        order=question.order,
        position=question.position,
        answer="" if choice.option is None else question.options[choice.option].answer,
        failure=choice.failure,
        reply=(reply.answer or reply.text.strip())[:_LONGEST_REPLY],
    )
