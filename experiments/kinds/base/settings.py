"""A setting of a study: a key of its file, a field of the builder and a property in the API, all declared at once."""

import math
from enum import Enum
from typing import Any, Generic, Protocol, Self, TypeVar, overload

from django import forms
from django.core.exceptions import ValidationError
from django.db import models
from rest_framework import serializers

from experiments.models import Study
from reg_core.errors import InputError
from reg_core.limits import MAX_COMMENT_LENGTH
from reg_core.records import clean_string

Value = TypeVar("Value")


class OfAStudy(Protocol):
    study: Study


class SettingError(InputError):
    def __init__(self, key: str, cause: str) -> None:
        super().__init__(f"{key}: {cause}")
        self.key, self.cause = key, cause


class Section(Enum):
    """The parts of the builder that a kind can add fields to."""

    MATERIAL = "material"
    SIZE = "size"
    WORDING = "wording"
    CHECKS = "checks"
    CODING = "coding"


class Setting(Generic[Value]):
    """Declare it on a kind's class, and read it as `self.name`. A model field gives its label, default and limits.

    `redraws` says that a change draws a draft's material again, and `stays_editable` that opening does not freeze it.
    With no `section` the builder leaves it out. For a value with more structure, subclass it as `Lines` does.
    """

    def __init__(
        self,
        field: "models.Field[Any, Value]",
        section: Section | None = Section.MATERIAL,
        redraws: bool = False,
        stays_editable: bool = False,
    ) -> None:
        self.field, self.section, self.redraws, self.stays_editable = field, section, redraws, stays_editable
        self.key = field.name
        self._is_column = hasattr(field, "model")  # the settings that every kind has are columns of Study

    def __set_name__(self, owner: type, key: str) -> None:
        self.key = key
        self.field.set_attributes_from_name(key)

    @overload
    def __get__(self, kind: None, owner: type) -> Self: ...
    @overload
    def __get__(self, kind: OfAStudy, owner: type) -> Value: ...
    def __get__(self, kind: OfAStudy | None, owner: type) -> Self | Value:
        return self if kind is None else self.read(kind.study)

    def __set__(self, kind: OfAStudy, value: Value) -> None:
        self.write(kind.study, value)

    @property
    def default(self) -> Value:
        return self.field.get_default()

    def read(self, study: Study) -> Value:
        if self._is_column:
            return getattr(study, self.field.name)
        return study.kind_settings.get(self.key, self.default)

    def write(self, study: Study, value: Value) -> None:
        if self._is_column:
            setattr(study, self.field.name, value)
        else:
            study.kind_settings = study.kind_settings | {self.key: value}

    def clean(self, value: Any) -> Value:
        """Check a value from a file, the API or the builder."""
        field = self.field
        if isinstance(field, models.BooleanField):
            if type(value) is not bool:
                raise SettingError(self.key, "it must be true or false")
        elif isinstance(field, models.IntegerField):
            if type(value) is not int:
                raise SettingError(self.key, "it must be a whole number")
        elif isinstance(field, models.FloatField):
            if type(value) not in (int, float) or not -math.inf < value < 1e300:
                raise SettingError(self.key, "it must be a number")
        else:
            value = self.clean_string(str(value) if type(value) in (int, float) else value, field.max_length)
            value = value.lower() if field.choices else value
        try:
            return field.clean(value, None)
        except ValidationError as error:
            advice = f"use one of {', '.join(dict(field.flatchoices))}" if field.choices else error.messages[0]
            raise SettingError(self.key, advice[0].lower() + advice[1:].rstrip(".")) from None

    def clean_string(self, value: object, limit: int | None = None) -> str:
        try:
            return clean_string(value, "it", limit or MAX_COMMENT_LENGTH).replace("\r\n", "\n").strip()
        except InputError as error:
            raise SettingError(self.key, str(error)) from None

    def clean_list(self, value: object) -> list[Any]:
        if not isinstance(value, list):
            raise SettingError(self.key, "it must be a list")
        return value

    def clean_lines(self, value: object) -> list[str]:
        lines = (self.clean_string(str(line) if type(line) is int else line) for line in self.clean_list(value))
        return list(dict.fromkeys(filter(None, lines)))

    def form_field(self) -> forms.Field:
        field = self.field.formfield()
        assert field
        field.required, field.validators = False, []  # `clean` does the checking
        if isinstance(field.widget, forms.Textarea):
            field.widget.attrs["rows"] = 3
        return field

    def to_form(self, value: Value) -> Any:
        """The value as its form field holds it."""
        return value

    def from_form(self, value: Any) -> Any:
        """What `clean` is to check, from what the form field read."""
        return value

    def api_field(self, **options: Any) -> "serializers.Field[Any, Any, Any, Any]":
        """The field for the API's schema and output. Input is validated by `clean`, not by this field."""
        if self.field.choices:
            return serializers.ChoiceField(self.field.flatchoices, **options)
        if isinstance(self.field, models.BooleanField):
            return serializers.BooleanField(**options)
        if isinstance(self.field, models.IntegerField):
            return serializers.IntegerField(**options)
        if isinstance(self.field, models.FloatField):
            return serializers.FloatField(**options)
        return serializers.CharField(allow_blank=True, **options)


class LinesField(forms.CharField):
    """A list, typed one entry a line."""

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        return [line.strip() for line in super().clean(value).split("\n") if line.strip()]


class Lines(Setting[list[str]]):
    """A list of distinct strings."""

    def clean(self, value: Any) -> list[str]:
        return self.clean_lines(value)

    def form_field(self) -> forms.Field:
        label, hint = self.field.verbose_name, self.field.help_text
        return LinesField(label=label, help_text=hint, required=False, widget=forms.Textarea({"rows": 3}))

    def api_field(self, **options: Any) -> serializers.ListField:
        return serializers.ListField(child=serializers.CharField(), **options)
