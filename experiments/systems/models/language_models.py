"""A language model's pages: setting one up, and the preview that comes before anything is sent."""

from dataclasses import asdict
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotate.base.access import researcher_view, signed_in
from annotate.base.forms import errors_as_messages, errors_on, posted
from annotate.base.once import once
from annotate.models import Project
from experiments.chat import ServerForm, forget_replies, offered_servers
from experiments.systems.forms import TextsForm, name_field
from experiments.systems.models.choices import TrainingChoices
from experiments.systems.models.running import plan_run, run_of, start_running
from experiments.systems.models.training import start_training
from experiments.systems.models.views import find_model
from experiments.systems.selections import training_documents
from reg_core.errors import InputError
from reg_core.systems.llm.prompts import DEFAULT_PROMPTS, MAX_PROMPT_LENGTH, PLACEHOLDERS, check_prompt
from reg_core.systems.llm.settings import RANGES, Settings

_SYSTEM = "llm"
_MOST_TEXTS_PLANNED = 2_000  # counting the stored replies means writing every prompt, which a page cannot wait for


def _number_field(setting: str, label: str, help_text: str = "") -> forms.IntegerField:
    least, most = RANGES[setting]
    initial = getattr(Settings, setting)
    return forms.IntegerField(label=label, help_text=help_text, min_value=least, max_value=most, initial=initial)


class LanguageModelForm(ServerForm):
    name = name_field("As tables and studies will show it. By default, the model’s.")
    task = forms.ChoiceField(choices={task: task for task in DEFAULT_PROMPTS}, widget=forms.HiddenInput)
    prompt = forms.CharField(
        max_length=MAX_PROMPT_LENGTH,
        widget=forms.Textarea({"rows": 11}),
        help_text=f"Filled in for each reference: {', '.join(f'{{{each}}}' for each in PLACEHOLDERS)}.",
    )
    examples = _number_field("examples", "Examples", "Solved references from the training texts, shown first.")
    window = _number_field("window", "Words on each side of the gap")
    samples = _number_field(
        "samples", "Samples", "With 1, probabilities come from the server if it gives them. Each sample is a request."
    )
    temperature = forms.FloatField(
        min_value=0, max_value=2, required=False, help_text="By default, 0 for one sample and 1 for several."
    )
    max_tokens = _number_field("max_tokens", "Longest reply, in tokens", "A model that reasons needs thousands.")
    parallel = _number_field("parallel", "Requests at once", "The server may have a lower limit.")
    seed = _number_field("seed", "Seed", "It draws the examples, and shuffles the options.")

    def clean_prompt(self) -> str:
        prompt = self.cleaned_data["prompt"].replace("\r\n", "\n")
        with errors_on(self, "prompt"):
            check_prompt(prompt, self.cleaned_data.get("task", ""))
        return prompt

    def choices(self) -> TrainingChoices:
        chosen = self.cleaned_data
        given = {key: value for key, value in chosen.items() if key not in ("name", "server") and value is not None}
        stem = chosen["model"].rpartition("/")[2]
        return TrainingChoices(_SYSTEM, chosen["name"], other_settings=asdict(Settings.of(given)), stem=stem)


@once
@researcher_view
def add_language_model(request: HttpRequest, project: Project) -> HttpResponse:
    form = LanguageModelForm(posted(request), initial=_starting_point(request, project))
    if form.is_valid():
        with errors_on(form):
            return redirect(start_training(project, signed_in(request), form.choices()))
    context = {"project": project, "form": form, "has_examples": training_documents(project).exists()}
    return render(request, "systems/models/language_model.html", context)


@once
@researcher_view
def preview_run(request: HttpRequest, project: Project, model_id: int) -> HttpResponse:
    model = find_model(project, model_id)
    form = TextsForm(project, request.GET)
    with errors_as_messages(request):
        if not (model.is_ready and model.asks_server):
            return redirect(model)
        if not form.is_valid():
            raise InputError("choose the texts to run it on")
        selection = form.cleaned_data["texts"]
        planned = min(selection.size, _MOST_TEXTS_PLANNED)
        if "forget" in request.POST:
            if plan := plan_run(model, selection, planned):
                messages.success(request, forget_replies(project, plan))
            return redirect(request.get_full_path())
        if request.method == "POST":
            return redirect(start_running(project, signed_in(request), [run_of(model)], selection))
        context = {"project": project, "model": model, "selection": selection, "planned": planned}
        return render(request, "systems/models/preview.html", context | {"plan": plan_run(model, selection, planned)})
    return redirect(model)


def _starting_point(request: HttpRequest, project: Project) -> dict[str, Any]:
    """The settings of the model that `like` names, or else the defaults for the `task`."""
    like = request.GET.get("like", "")
    models = project.trained_models.filter(system=_SYSTEM)
    earlier = models.filter(pk=like).first() if like.isascii() and like.isdecimal() and len(like) < 19 else None
    settings = earlier.settings if earlier else {}
    task = "write" if settings.get("task", request.GET.get("task")) == "write" else "choose"
    server = next((name for name, each in offered_servers().items() if each.server.url == settings.get("url")), None)
    return {"prompt": DEFAULT_PROMPTS[task], **settings, "task": task, "server": server}
