from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from annotate.base.forms import errors_on, posted
from experiments.design.table import TEST
from experiments.kinds.base.analysis import Criterion, Elicitation, Response
from experiments.kinds.base.effects import recurring, shares_of
from experiments.kinds.base.settings import LinesField
from experiments.kinds.base.slots import SlotsAnalysis
from experiments.kinds.choice.kind import Choice
from experiments.models import StudyText
from experiments.phrases import say
from experiments.versions.sources import examples_outside
from reg_core import stats
from reg_core.corpus import EMPTY, outermost
from reg_core.forms import referential_type
from reg_core.report import Report
from reg_core.slots import examples_of
from reg_core.stats.analyses.lme4 import OutcomeVariable

if TYPE_CHECKING:
    import pandas as pd

_TYPES = {"pronoun": "pronouns", "name": "names", "common": "descriptions", "empty": "empty expressions"}
_SOURCE = "The frequencies come from the project’s gold outside the study’s sample, as it was when the study opened."


class ChoiceAnalysis(SlotsAnalysis[Choice]):
    columns = ("type", "typed", "original", "original_type", "role")

    def cells(self, response: Response) -> Iterator[tuple[Any, ...]]:
        text = response.stimulus.frozen
        given = zip(response.answer["expressions"], outermost(text.mentions), strict=True)
        for number, (answer, slot) in enumerate(given, 1):
            option = next((option for option in slot.options if option.text == answer), None)
            form = option.type if option else referential_type(answer, text.language)
            yield number, answer or EMPTY, form, option is None, text.expression(slot) or EMPTY, slot.type, slot.role

    def criteria(self) -> list[Criterion]:
        criterion = self.study.criterion
        question = f"{say('Choose the best words for each gap.')} {say('Consider {criterion}.', criterion=criterion)}"
        return [Criterion(criterion, question, Elicitation.EDITING)]

    def report(self, answers: "pd.DataFrame") -> Report:
        return stats.choice_report(answers, data=self.study.slug)

    def outcomes(self) -> list[OutcomeVariable]:
        """Each type of expression that is on offer, and each expression that most items offer."""
        options = [
            (stimulus.text_id, option)
            for stimulus in self.study.stimuli.filter(purpose=TEST).select_related("text").order_by("pk")
            for slot in outermost(stimulus.frozen.mentions)
            for option in slot.options
        ]
        offered = {option.type for _, option in options}
        types = {name: words for name, words in _TYPES.items() if name in offered}
        answers = recurring((str(item), option.text or EMPTY) for item, option in options)
        return shares_of("type", types if len(types) > 1 else {}) + shares_of("answer", {a: f"“{a}”" for a in answers})

    def opening_tables(self) -> Report | None:
        """Tables 3 and 4 of the corpus paper."""
        from reg_core.evaluation import frequency_table, frequent_choice_table

        if (study := self.study).has_table:
            return None
        test = [example for text in self.test_set() for example in examples_of(text)]
        if not (train := examples_outside(study.project, {example.slot.text_id for example in test})):
            note = "These are the study’s own texts. No gold lay outside them to learn a most frequent choice from."
            return Report("", [frequency_table(test, data=study.slug)]).with_note(note)
        tables = [frequency_table(train, data=study.project.slug), frequent_choice_table(train, test, data=study.slug)]
        return Report("", tables).with_note(_SOURCE)

    @property
    def has_editable_options(self) -> bool:
        return self.study.is_draft and not self.study.has_table

    def texts_hint(self) -> str:
        if self.has_editable_options:
            return "Open a text to inspect and edit its options."
        return f"Open a text to see {'its options' if self.study.is_draft else 'what people chose at each slot'}."

    def text_page(self, request: HttpRequest, sampled: StudyText) -> dict[str, Any] | HttpResponse:
        form = OptionsForm(request, sampled) if self.has_editable_options else None
        if form and form.is_valid():
            with errors_on(form):
                if edits := form.edits():
                    self.kind.edit_options(sampled, edits)
                messages.success(request, "The options are saved." if edits else "No option was changed.")
                return redirect(request.path)
        if request.method == "POST" and not form:
            messages.error(request, "Nothing was saved: the options were frozen when the study opened.")
        return {"form": form, "versions": self.versions_of(sampled)}


class OptionsForm(forms.Form):
    def __init__(self, request: HttpRequest, sampled: StudyText) -> None:
        super().__init__(posted(request))
        for number, slot in enumerate(outermost(sampled.frozen.mentions), 1):
            self.fields[f"slot-{number}"] = LinesField(
                label=f"{number}. {sampled.frozen.expression(slot) or '(nothing)'}",
                initial=[option.text or EMPTY for option in slot.options],
                help_text=slot.role.capitalize(),
                widget=forms.Textarea({"rows": min(len(slot.options) + 1, 10), "spellcheck": "false"}),
            )

    def edits(self) -> dict[int, list[str]]:
        fields = enumerate(self.fields.items(), 1)
        return {n: self.cleaned_data[name] for n, (name, field) in fields if self.cleaned_data[name] != field.initial}
