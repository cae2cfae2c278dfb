"""The form that takes a file of answers, made from the options that its analysis declares."""

from typing import Any

from django import forms

from annotate.base.forms import encoding_field
from reg_core.stats.analyses.files import FileAnalysis, Option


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
