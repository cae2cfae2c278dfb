"""Settings that hold questions, and their editor, which gives each part of a question a field of its own."""

import json
from collections.abc import Mapping
from typing import Any, ClassVar, NamedTuple

from django import forms
from rest_framework import serializers

from experiments.design.table import split_question
from experiments.kinds.base.settings import Lines, Setting, SettingError, Value

_MAX_QUESTIONS = 50
_SPARE_ROWS = 10

TypedQuestion = dict[str, str]  # one question as it is typed, by part


class Part(NamedTuple):
    name: str
    label: str
    is_list: bool = False


class QuestionsEditor(forms.Widget):
    template_name = "studies/questions_editor.html"
    use_fieldset = True

    def __init__(self, parts: tuple[Part, ...], most: int) -> None:
        super().__init__()
        self.parts, self.most = parts, most

    def get_context(self, name: str, value: list[TypedQuestion], attrs: dict[str, Any] | None) -> dict[str, Any]:
        typed = [*value, *[{}] * _SPARE_ROWS][: self.most]
        rows = [[(part, row.get(part.name, "")) for part in self.parts] for row in typed]
        return super().get_context(name, None, attrs) | {"rows": rows}

    def value_from_datadict(self, data: Mapping[str, Any], files: Any, name: str) -> list[TypedQuestion]:
        rows = (
            {part.name: "\n".join(_lines(data.get(f"{name}-{index}-{part.name}", ""))) for part in self.parts}
            for index in range(self.most)
        )
        return [row for row in rows if any(row.values())]


class RowsAsLoaded(forms.HiddenInput):
    """The rows as the page first showed them. The builder compares with these to save only what changed."""

    def format_value(self, value: list[TypedQuestion] | str) -> str:
        return value if isinstance(value, str) else json.dumps(value)


class QuestionsField(forms.Field):
    hidden_widget = RowsAsLoaded

    def has_changed(self, initial: Any, data: Any) -> bool:
        return initial != json.dumps(data)


class InRows(Setting[Value]):
    parts: ClassVar[tuple[Part, ...]]
    most: ClassVar[int] = _MAX_QUESTIONS

    def form_field(self) -> forms.Field:
        editor = QuestionsEditor(self.parts, self.most)
        label, hint = self.field.verbose_name, self.field.help_text
        return QuestionsField(label=label, help_text=hint, required=False, widget=editor)

    def with_bars(self, row: TypedQuestion) -> str:
        """As a study file writes it."""
        if any("|" in typed for typed in row.values()):
            raise SettingError(self.key, "leave out the sign |, and give each answer a line of its own")
        first, *rest = row.values()
        return " | ".join([first, *_lines("\n".join(rest))])

    def check_number(self, questions: list[Any]) -> None:
        if len(questions) > self.most:
            raise SettingError(self.key, f"give up to {self.most}")


class Questions(InRows[list[str]], Lines):
    """Each is `Question`, or `Question | choice | choice`."""

    parts = (Part("question", "Question"), Part("choices", "Choices, one a line, or none for a text box", True))

    def clean(self, value: Any) -> list[str]:
        self.check_number(questions := self.clean_lines(value))
        if not all(split_question(each)[0] for each in questions):
            raise SettingError(self.key, "some choices have no question")
        return questions

    def to_form(self, value: list[str]) -> list[TypedQuestion]:
        first, second = (part.name for part in self.parts)
        return [{first: words, second: "\n".join(choices)} for words, choices in map(split_question, value)]

    def from_form(self, value: list[TypedQuestion]) -> list[str]:
        return list(map(self.with_bars, value))


class Comprehension(InRows[str]):
    """`Question | the right answer | a wrong one`. If it is empty, the kind's own takes its place."""

    parts = (
        Part("question", "Question"),
        Part("right", "The right answer"),
        Part("wrong", "Wrong answers, one a line", True),
    )
    most = 1

    def clean(self, value: Any) -> str:
        question = super().clean(value)
        if question and len(split_question(question)[1]) < 2:
            raise SettingError(self.key, "write it as Question | the right answer | a wrong one")
        return question

    def to_form(self, value: str) -> list[TypedQuestion]:
        question, answers = split_question(value)
        return [{"question": question, "right": "".join(answers[:1]), "wrong": "\n".join(answers[1:])}]

    def from_form(self, value: list[TypedQuestion]) -> str:
        if value and not (all(value[0].values()) and value[0]["right"] != value[0]["wrong"]):
            raise SettingError(self.key, "give the question, its right answer and at least one wrong one")
        return "".join(map(self.with_bars, value))


class ScreeningSerializer(serializers.Serializer[None]):
    question = serializers.CharField()
    choices = serializers.ListField(child=serializers.CharField())
    admit = serializers.ListField(child=serializers.CharField(), help_text="The choices that let someone in.")


class Screening(InRows[list[dict[str, Any]]]):
    parts = (
        Part("question", "Question"),
        Part("choices", "Choices, one a line", True),
        Part("admit", "Those of them that let someone in", True),
    )

    def clean(self, value: Any) -> list[dict[str, Any]]:
        self.check_number(entries := self.clean_list(value))
        return list(map(self._question, entries))

    def api_field(self, **options: Any) -> ScreeningSerializer:
        return ScreeningSerializer(many=True, **options)

    def to_form(self, value: list[dict[str, Any]]) -> list[TypedQuestion]:
        return [
            {"question": each["question"], "choices": "\n".join(each["choices"]), "admit": "\n".join(each["admit"])}
            for each in value
        ]

    def from_form(self, value: list[TypedQuestion]) -> list[dict[str, Any]]:
        return [{**row, "choices": _lines(row["choices"]), "admit": _lines(row["admit"])} for row in value]

    def _question(self, entry: object) -> dict[str, Any]:
        match entry:
            case {"question": str(given), "choices": list(offered), "admit": list(admitted), **rest} if not rest:
                question, choices, admit = self.clean_string(given), *map(self.clean_lines, (offered, admitted))
                if not question:
                    raise SettingError(self.key, "some choices have no question")
                if len(choices) < 2 or not admit:
                    raise SettingError(self.key, f"“{question}” needs two or more choices, and some of them to admit")
                if stray := [each for each in admit if each not in choices]:
                    raise SettingError(self.key, f"“{question}” has no choice “{stray[0]}” to admit")
                return {"question": question, "choices": choices, "admit": admit}
        raise SettingError(self.key, "each entry needs a `question`, its `choices`, and those of them to `admit`")


def _lines(typed: str) -> list[str]:
    return [line.strip() for line in typed.splitlines() if line.strip()]
