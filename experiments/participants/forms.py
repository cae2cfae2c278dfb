from collections.abc import Mapping

from django import forms
from django.http import QueryDict

from experiments.design.table import split_question
from experiments.kinds.base.task import Answer
from experiments.models import Page, Study
from experiments.phrases import say
from experiments.studies.platforms import platform_name, usable_id
from reg_core.limits import MAX_COMMENT_LENGTH


class IdForm(forms.Form):
    """For someone whose link came without their ID."""

    def __init__(self, study: Study, data: QueryDict | None) -> None:
        super().__init__(data)
        platform = platform_name(study)
        self.fields["id"] = forms.CharField(
            label=say("Your {platform} ID", platform=platform) if platform else say("Your participant ID"),
            widget=forms.TextInput({"autocomplete": "off", "spellcheck": "false", "dir": "ltr"}),
            error_messages={
                "required": say("This field is required."),
                "null_characters_not_allowed": _literal(_id_advice()),
            },
        )

    def clean_id(self) -> str:
        if usable := usable_id(self.cleaned_data["id"]):
            return usable
        raise forms.ValidationError(_id_advice())


class PageForm(forms.Form):
    """The form of a page that is no trial. Without `data`, it shows the page's draft."""

    def __init__(self, study: Study, data: QueryDict | None, draft: Mapping[str, str] | None = None) -> None:
        super().__init__(data, initial=dict(draft or {}))
        self.study = study
        self.fields = self.own_fields()

    def own_fields(self) -> dict[str, forms.Field]:
        raise NotImplementedError

    @property
    def answer(self) -> Answer:
        return {"replies": [self.cleaned_data[name] for name in self.fields]}


class ScreeningForm(PageForm):
    def own_fields(self) -> dict[str, forms.Field]:
        asked = enumerate(self.study.screening, 1)
        return {f"screening-{n}": _one_of(each["question"], each["choices"], required=True) for n, each in asked}

    @property
    def is_admitted(self) -> bool:
        replies = zip(self.answer["replies"], self.study.screening, strict=True)
        return all(reply in asked["admit"] for reply, asked in replies)


class ComprehensionForm(PageForm):
    def own_fields(self) -> dict[str, forms.Field]:
        question, answers = split_question(self.study.comprehension_question)
        return {"comprehension": _one_of(question, sorted(answers), True)} if self.study.comprehension_check else {}

    @property
    def is_right(self) -> bool:
        _, [right, *_] = split_question(self.study.comprehension_question)
        return self.cleaned_data.get("comprehension", right) == right


class QuestionsForm(PageForm):
    """About the participant. Any of them may be left out."""

    def own_fields(self) -> dict[str, forms.Field]:
        return {
            f"question-{number}": _one_of(question, choices, required=False) if choices else _typed(question)
            for number, (question, choices) in enumerate(map(split_question, self.study.questions), 1)
        }


FORMS: dict[str, type[PageForm]] = {
    Page.Purpose.SCREENING: ScreeningForm,
    Page.Purpose.INSTRUCTIONS: ComprehensionForm,
    Page.Purpose.QUESTIONS: QuestionsForm,
}


def _one_of(question: str, choices: list[str], required: bool) -> forms.ChoiceField:
    advice = say("Choose an answer.")
    return forms.ChoiceField(
        label=question,
        choices={choice: choice for choice in choices},
        required=required,
        widget=forms.RadioSelect,
        error_messages={"required": advice, "invalid_choice": _literal(advice)},
    )


def _typed(question: str) -> forms.CharField:
    advice = say("Use at most {number} ordinary characters.", number=MAX_COMMENT_LENGTH)
    return forms.CharField(
        label=question,
        required=False,
        max_length=MAX_COMMENT_LENGTH,
        error_messages=dict.fromkeys(["max_length", "null_characters_not_allowed"], _literal(advice)),
    )


def _id_advice() -> str:
    return say("Copy it exactly, with no spaces.")


def _literal(words: str) -> str:
    """Django fills some messages with `%`, so a percent sign in a researcher's words must be doubled."""
    return words.replace("%", "%%")
