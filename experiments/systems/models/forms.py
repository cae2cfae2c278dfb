import logging
import re
from typing import Any

from django import forms
from django.utils.html import format_html

from annotate.base.forms import contact_field, encoding_field, sentence
from annotate.models import Project
from experiments.models.runs import ReferenceSplit, TrainedModel
from experiments.systems.forms import TextsForm, name_field
from experiments.systems.models.choices import RECOMMENDED, TrainingChoices
from experiments.systems.selections import answered_studies
from reg_core import limits
from reg_core.errors import InputError
from reg_core.systems import SYSTEMS, SystemInfo
from reg_core.systems.registry import read_settings

_FILES = ("corpus", "embeddings")
_SET_BY_THE_WORKER = ("embeddings", "checkpoint", "device")

logger = logging.getLogger(__name__)


def _seed_field() -> forms.IntegerField:
    return forms.IntegerField(min_value=0, max_value=2**32 - 1, initial=1)


def _free_field() -> forms.BooleanField:
    hint = "A neural model otherwise picks each slot’s likeliest option. The two are kept as separate runs."
    return forms.BooleanField(label="Let it write its own words", required=False, help_text=hint)


def _system_choices() -> dict[str, str]:
    offered = {}
    for name in SYSTEMS:
        try:
            offered[name] = SYSTEMS[name]
        except InputError as error:  # another package's fault must not take the page with it
            logger.warning("The system %s is not offered: %s", name, error)
    names = sorted(offered, key=lambda name: (name != RECOMMENDED, not offered[name].slow))
    return {name: _system_label(name, offered[name]) for name in names if not offered[name].uses_chat}


def _system_label(name: str, info: SystemInfo) -> str:
    label = format_html('<b>{}</b> <span class="muted">{}</span>', name, info.summary)
    if name == RECOMMENDED:
        label = format_html('{} <span class="badge success">Recommended</span>', label)
    elif info.slow:
        label = format_html('{} <span class="badge">Slow</span>', label)
    return format_html("<span>{}</span>", label)


class TrainForm(forms.Form):
    system = forms.ChoiceField(choices=_system_choices, initial=RECOMMENDED, widget=forms.RadioSelect)
    size = forms.ChoiceField(
        choices={
            "standard": "Standard",
            "tiny": "Tiny: quick and rough, for trying things out",
            "paper": "As published (ProfileREG only): much slower",
        },
        initial="standard",
        widget=forms.RadioSelect,
        help_text="The baselines have only one size.",
    )
    name = name_field("As tables and studies will show it. By default, the system’s.")
    split = forms.ModelChoiceField(ReferenceSplit.objects.none(), required=False, empty_label="The texts’ own")
    free = _free_field()
    corpus = forms.FileField(
        label="Train on another corpus",
        required=False,
        widget=forms.FileInput({"accept": ".zip,.jsonl"}),
        help_text="A zip with train and dev folders of GREC, JSONL or WebNLG files, and perhaps profiles.json.",
    )
    embeddings = forms.FileField(
        label="Word vectors",
        required=False,
        help_text=f"For the neural systems: one GloVe file, zipped if it is over {limits.MAX_UPLOAD_BYTES >> 20} MB.",
    )
    context = forms.ChoiceField(
        label="Other references in the context",
        choices={"names": "Appear as their entity’s name", "gold": "Appear as written, as in the ProfileREG paper"},
        initial="names",
    )
    epochs = forms.IntegerField(min_value=1, max_value=1000, required=False, help_text="By default, the size’s own.")
    seed = _seed_field()
    other_settings = forms.CharField(
        required=False,
        max_length=2_000,
        widget=forms.Textarea({"rows": 2}),
        help_text="A line for each, such as dropout=0.3.",
    )
    encoding = encoding_field(required=False)
    answers_from = forms.MultipleChoiceField(
        label="Learn from participants’ answers",
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="It then varies as they do. It is never scored on the texts that it learns from, and a study’s "
        "texts in the test split are kept for scoring.",
    )

    def __init__(self, project: Project, *arguments: Any, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        self.fields["split"].queryset = project.reference_splits.order_by("pk")  # type: ignore[attr-defined]
        answered = {slug: f"The study “{slug}”" for slug in answered_studies(project)}
        self.fields["answers_from"].choices = answered  # type: ignore[attr-defined]

    def clean_encoding(self) -> str:
        return self.cleaned_data["encoding"] or "utf-8"

    def clean_other_settings(self) -> dict[str, Any]:
        """No page may name a path or an address on the server, so a value is a number or plain words."""
        lines = [line.strip() for line in self.cleaned_data["other_settings"].splitlines()]
        try:
            settings = read_settings(re.sub(r"\s*=\s*", "=", line, count=1) for line in lines if line)
        except InputError as error:
            raise forms.ValidationError(sentence(error)) from None
        for key, value in settings.items():
            if key in _SET_BY_THE_WORKER:
                raise forms.ValidationError(f"“{key}” cannot be set here.")
            if not re.fullmatch(r"[\w -]*|-?\d*\.\d+(e-\d+)?", str(value)):
                raise forms.ValidationError(f"Give “{key}” a number, true, false or plain words.")
        return settings

    def choices(self) -> TrainingChoices:
        return TrainingChoices(**{key: value for key, value in self.cleaned_data.items() if key not in _FILES})


class ModelUploadForm(forms.Form):
    file = forms.FileField(
        label="Model",
        widget=forms.FileInput({"accept": ".zip"}),
        help_text="A zip of the folder that regweb train wrote, or a model downloaded from another project.",
    )
    name = name_field("As tables and studies will show it.", required=True)


class RunForm(TextsForm):
    free = _free_field()

    def __init__(self, model: TrainedModel, *arguments: Any) -> None:
        super().__init__(model.project, *arguments)
        if not (model.is_ready and model.system in SYSTEMS and SYSTEMS[model.system].options == "optional"):
            del self.fields["free"]


class SplitForm(forms.Form):
    seed = _seed_field()


class DrawForm(SplitForm):
    prefix = "draw"

    by = forms.ChoiceField(
        label="Kind of split",
        choices={
            "entity": "Entity-separated: no entity in dev or test is in train",
            "random": "Random: each reference is drawn on its own",
            "mixed": "Seen and unseen: half of dev and test is about entities that train lacks",
        },
        initial="entity",
        widget=forms.RadioSelect,
    )
    field_order = ["by"]


class ProfilesForm(forms.Form):
    contact = contact_field()
