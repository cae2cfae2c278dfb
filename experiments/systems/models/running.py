"""Running a model on a project's texts."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

from django.contrib.auth.models import User
from django.urls import reverse
from django.utils.text import get_text_list

from annotate.base import jobs
from annotate.base.batching import batches
from annotate.models import Job, Project
from experiments.chat import PlannedRequests, plan_of
from experiments.models.runs import Run, RunText, TrainedModel
from experiments.systems.models.store import find_model, loaded, require_ready
from experiments.systems.names import FREE_SUFFIX
from experiments.systems.outputs.store import output_rows, save_rows
from experiments.systems.selections import SEE_SCORES, Selection, find_selection, held_out, split_selection
from reg_core.chat import BadSetting, Chat
from reg_core.corpus import Text
from reg_core.errors import InputError
from reg_core.evaluation import run_model, text_examples
from reg_core.slots import Example
from reg_core.systems.llm import LanguageModel
from reg_core.systems.registry import system_info
from reg_core.wording import count

_STEPS = 100  # of progress for each text, so that the bar moves with each reply
_SHORT = 2_000  # texts; a longer run goes to the training queue, where short jobs do not wait behind it


class NoAnswers(InputError):
    def __init__(self, message: str, notes: Sequence[str]) -> None:
        super().__init__(message)
        self.notes = notes


def run(model: TrainedModel, texts: str = "test", free: bool = False, attempt: jobs.Attempt | None = None) -> Run:
    """Run the model in this process, on `test`, `dev`, `gold` or `study-SLUG`.

    With `free`, it writes its own words instead of picking an option, in a run of its own.
    """
    return _run(model, find_selection(model.project, texts), free, attempt)[0]


def _run(model: TrainedModel, selection: Selection, free: bool, attempt: jobs.Attempt | None) -> tuple[Run, list[str]]:
    """The run, and notes on what went unanswered. Nothing is stored until the model has answered some reference."""
    trained, stored = loaded(model), run_of(model, free)
    chat = trained.system.chat if isinstance(trained.system, LanguageModel) else None
    done, incomplete, has_answered = 0, 0, False
    rows: list[RunText] = []
    for batch in batches(selection.texts()):
        examples = _examples(model, batch, stored.free)
        if attempt and chat:
            chat.on_progress = partial(_report_part, attempt, chat, done, len(batch), selection.size)
        output = run_model(trained, examples)
        rows += output_rows(model.project, batch, examples, output)
        if has_answered := has_answered or any(each.is_answer for each in output.predictions):
            save_rows(stored, rows)
            incomplete += sum(not row.is_complete for row in rows)
            rows = []
        done += len(batch)
        if attempt:
            attempt.progress(done * _STEPS, selection.size * _STEPS, status=f"Running it on {selection.phrase}.")
    notes = chat.unusable.notes() if chat else []
    if not has_answered:
        raise NoAnswers(f"“{stored.name}” gave no usable answer for {selection.phrase}, so nothing was stored", notes)
    if incomplete:
        notes.insert(0, f"In {count(incomplete, 'text')}, “{stored.name}” gave no answer for some reference.")
    return stored, notes


def plan_run(model: TrainedModel, selection: Selection, text_count: int) -> PlannedRequests | None:
    """What a run on the selection's first texts would send. None for a system that makes its own requests."""
    if not model.uses_chat or not isinstance(system := loaded(model).system, LanguageModel):
        return None
    parts = (_examples(model, batch) for batch in batches(islice(selection.texts(), text_count)))
    return plan_of(system.chat, (system.requests([example.slot for example in part]) for part in parts))


def _examples(model: TrainedModel, texts: Sequence[Text], free: bool = False) -> list[Example]:
    examples = text_examples(texts, model.context_kind, options=not free, pronouns=model.project.pronouns)
    return [replace(each, slot=each.slot.without_options()) for each in examples] if free else examples


def _report_part(
    attempt: jobs.Attempt, chat: Chat, done: int, batch_size: int, total: int, replies: int, requests: int
) -> None:
    attempt.progress(done * _STEPS + batch_size * _STEPS * replies // requests, total * _STEPS, status=chat.status)


def run_of(model: TrainedModel, free: bool = False) -> Run:
    """It is not saved until it has some output."""
    require_ready(model)
    free = free and system_info(model.system).options == "optional"
    name = model.name + (FREE_SUFFIX if free else "")
    return model.runs.filter(name=name).first() or Run(project=model.project, model=model, name=name, free=free)


def start_running(
    project: Project, user: User | None, runs: Sequence[Run], selection: Selection, next_url: str = ""
) -> Job:
    """Extend models' runs to these texts. The job then leads to `next_url`, or to the runs' scores."""
    if uploaded := next((each for each in runs if each.model_id is None), None):
        raise InputError(f"“{uploaded.name}” was uploaded, so regweb cannot run it; upload its output for these texts")
    asks_server = any(each.model and each.model.asks_server for each in runs)
    models = [[each.model_id, each.free] for each in runs]
    jobs.fail_abandoned()
    under_way = jobs.jobs_of(running_job).filter(project=project, state__in=[Job.State.QUEUED, Job.State.RUNNING])
    for job in under_way.filter(stop_requested=False):  # a second job would pay for the same replies
        if (job.arguments["models"], job.arguments["texts"]) == (models, selection.key):
            return job
    return jobs.start(
        running_job,
        f"Running {', '.join(each.name for each in runs)} on {selection.phrase}",
        project,
        user,
        "training" if asks_server or selection.size > _SHORT else "default",
        models=models,
        texts=selection.key,
        next_url=next_url,
    )


@jobs.named("run_models")
def running_job(attempt: jobs.Attempt, models: list[tuple[int, bool]], texts: str, next_url: str) -> jobs.Outcome:
    selection = find_selection(attempt.project, texts)
    runs, notes = [], []
    for model_id, free in models:
        try:
            stored, own_notes = _run(find_model(model_id), selection, free, attempt)
        except BadSetting as error:
            raise InputError(f"{error}. To change its settings, press “Make a variant” on the model’s page") from None
        except NoAnswers as error:
            return jobs.Outcome(str(error), notes=error.notes, failed=True)
        runs.append(stored)
        notes += own_notes
    url = next_url or selection.url("scores", runs)
    return jobs.Outcome("The output is ready to score.", url, notes, action=SEE_SCORES)


def run_on_held_out(attempt: jobs.Attempt, model: TrainedModel, summary: str, free: bool = False) -> jobs.Outcome:
    """How a new model's job ends: with output for the texts that it can fairly be scored on."""
    selections = [split_selection(model.split)] if model.split else held_out(model.project)
    if model.asks_server and selections:
        preview = f"{reverse('preview-run', args=[model.project.slug, model.pk])}?texts={selections[0].key}"
        return jobs.Outcome(f"{summary} No text has been sent to it.", preview, action="Preview a run")
    if not selections:
        note = "The project has no test split and no choice study, so there is nothing yet to score it on fairly."
        return jobs.Outcome(summary, model.get_absolute_url(), [note])
    notes = []
    for selection in selections:
        stored, own_notes = _run(model, selection, free, attempt)
        notes += own_notes
    phrases = get_text_list([selection.phrase for selection in selections], "and")
    url = selections[0].url("scores", [stored])
    return jobs.Outcome(f"{summary} It has been run on {phrases}.", url, notes, action=SEE_SCORES)
