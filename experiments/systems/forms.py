"""Fields and forms that several pages share."""

from typing import Any

from django import forms
from django.db.models import Exists, OuterRef
from django.http import QueryDict

from annotate.models import Project
from experiments.models.runs import MAX_NAME_LENGTH, Run, RunText
from experiments.systems.comparing.scores import MOST_RUNS, Comparison
from experiments.systems.selections import Selection, selections


def name_field(help_text: str, required: bool = False) -> forms.CharField:
    return forms.CharField(max_length=MAX_NAME_LENGTH, required=required, help_text=help_text)


class TextsForm(forms.Form):
    """A form whose `texts` field gives one of the project's selections."""

    def __init__(self, project: Project, *arguments: Any, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        self.project = project
        self.selections = {selection.key: selection for selection in selections(project)}
        labels = {key: selection.label for key, selection in self.selections.items()}
        self.fields["texts"] = forms.ChoiceField(choices=labels)
        self.order_fields(["texts"])

    def clean_texts(self) -> Selection:
        return self.selections[self.cleaned_data["texts"]]


class CompareForm(TextsForm):
    match = forms.ChoiceField(
        label="Matching",
        required=False,
        choices={"loose": "Ignore case, accents, punctuation", "case": "Ignore case", "exact": "Exact"},
    )

    def __init__(self, project: Project, query: QueryDict | None = None) -> None:
        """What the query leaves out is taken to be the first selection, and the latest runs that were made for it."""
        super().__init__(project, None if query is None else query.copy())
        runs = project.runs.select_related("model").order_by("pk")
        self.fields["run"] = _RunsField(runs, label="Systems", widget=forms.CheckboxSelectMultiple)
        if isinstance(self.data, QueryDict):
            selection = self.selections.get(str(self.data.setdefault("texts", next(iter(self.selections), ""))))
            if selection and "run" not in self.data:
                answered = RunText.objects.filter(run=OuterRef("pk"), document__in=selection.documents)
                made_for_it = runs.filter(Exists(answered), model__split=selection.split)
                self.data.setlist("run", [str(run.pk) for run in made_for_it or runs][-MOST_RUNS:])

    def comparison(self) -> Comparison:
        chosen = self.cleaned_data
        return Comparison(self.project, list(chosen["run"]), chosen["texts"], chosen["match"] or "loose")


class _RunsField(forms.ModelMultipleChoiceField[Run]):
    def clean(self, value: Any) -> Any:
        if len(value) > MOST_RUNS:
            raise forms.ValidationError(f"Choose at most {MOST_RUNS}.")
        if not all(pk.isascii() and pk.isdecimal() and len(pk) < 19 for pk in value):
            raise forms.ValidationError("Choose them again.")
        return super().clean(value)
