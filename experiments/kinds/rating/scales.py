"""The `scales` setting: as a study's file and the API give it, and its editor, which needs no JavaScript."""

import json
from collections.abc import Mapping
from typing import Any, TypedDict

from django import forms
from rest_framework import serializers

from experiments.kinds.base.settings import Setting, SettingError
from experiments.phrases import phrase, say
from reg_core.errors import InputError
from reg_core.records import clean_string

MAX_SCALES = 8
FEWEST_POINTS, USUAL_POINTS, MOST_POINTS = 2, 7, 11
LONGEST = {"name": 60, "question": 300, "label": 60}
_COLUMNS = ("participant", "text", "system")  # the report has a column for each scale beside these


class Scale(TypedDict):
    name: str
    question: str
    points: int  # ratings run from 1 to this
    labels: list[str]  # none, the two ends, the ends and the middle, or one for each point


_GENERAL = Scale(
    name="",
    question=phrase("How would you rate the text?"),
    points=USUAL_POINTS,
    labels=[phrase("Very poor"), phrase("Very good")],
)
READY_MADE = (
    Scale(
        name=phrase("Fluency"),
        question=phrase("How naturally does the text read?"),
        points=USUAL_POINTS,
        labels=[phrase("Very awkwardly"), phrase("Very naturally")],
    ),
    Scale(
        name=phrase("Grammar"),
        question=phrase("How correct is the grammar of the text?"),
        points=USUAL_POINTS,
        labels=[phrase("Full of errors"), phrase("Entirely correct")],
    ),
    Scale(
        name=phrase("Clarity"),
        question=phrase("How clear is it what the text says, and about whom or what?"),
        points=USUAL_POINTS,
        labels=[phrase("Very unclear"), phrase("Very clear")],
    ),
)
_OUR_WORDS = {words for each in (_GENERAL, *READY_MADE) for words in (each["name"], each["question"], *each["labels"])}
_Row = dict[str, Any]  # a scale as it was typed, and whether it is `unticked`
_ROWS = MAX_SCALES + len(READY_MADE)


def read_scales(entries: list[Any]) -> list[Scale]:
    """Each entry is a name, or a mapping with one. What it leaves out comes from the ready-made scale so called."""
    if not 1 <= len(entries) <= MAX_SCALES:
        raise InputError(f"give from 1 to {MAX_SCALES} scales")
    scales: dict[str, Scale] = {}
    for scale in map(_read_scale, entries):
        if scales.setdefault(scale["name"].casefold(), scale) is not scale:
            raise InputError(f"two scales are called “{scale['name']}”")
    return list(scales.values())


def point_labels(scale: Scale) -> list[str]:
    """A label for each point, empty where it has none."""
    labels = [""] * scale["points"]
    for index, label in enumerate(scale["labels"]):
        labels[index * (scale["points"] - 1) // (len(scale["labels"]) - 1)] = label
    return labels


def as_shown(words: str) -> str:
    """Ready-made wording follows the page's language. A researcher's own stays as it was typed."""
    return say(words) if words and words in _OUR_WORDS else words


def _read_scale(entry: object) -> Scale:
    given = {"name": entry} if isinstance(entry, str) else entry
    if not isinstance(given, dict):
        raise InputError("a scale is a name, or a table with name, question, points and labels")
    if unknown := given.keys() - _GENERAL.keys():
        raise InputError(f"a scale has a name, a question, points and labels, but no {ascii(min(unknown))[:40]}")
    if not (name := _words(given.get("name", ""), "name")):
        raise InputError("every scale needs a name")
    if name in _COLUMNS:
        raise InputError(f"“{name}” is a column of the results, so it cannot name a scale")
    usual = next((each for each in READY_MADE if each["name"].casefold() == name.casefold()), _GENERAL)
    labels = given.get("labels", usual["labels"])
    if not isinstance(labels, list):
        raise InputError(f"the labels of “{name}” must be a list")
    labels = [_words(str(label) if type(label) is int else label, "label") for label in labels]
    points = given.get("points", len(labels) if len(labels) > 2 else USUAL_POINTS)
    if type(points) is not int or not FEWEST_POINTS <= points <= MOST_POINTS:
        raise InputError(f"the points of “{name}” must be a whole number from {FEWEST_POINTS} to {MOST_POINTS}")
    has_middle = points % 2 == 1
    if len(labels) not in (0, 2, points) and not (len(labels) == 3 and has_middle):
        middle = ", 3 for its ends and middle" if has_middle and points > 3 else ""
        raise InputError(f"“{name}” has {points} points, so give 2 labels for its ends{middle}, or one for each point")
    question = _words(given.get("question", ""), "question") or usual["question"]
    return Scale(name=name, question=question, points=points, labels=labels)


def _words(value: object, part: str) -> str:
    return " ".join(clean_string(value, f"a scale’s {part}", LONGEST[part]).split())


class ScaleSerializer(serializers.Serializer[None]):
    name = serializers.CharField()
    question = serializers.CharField(required=False)
    points = serializers.IntegerField(required=False)
    labels = serializers.ListField(child=serializers.CharField(), required=False)


class Scales(Setting[list[Scale]]):
    def clean(self, value: Any) -> list[Scale]:
        entries = self.clean_list(value)
        try:
            return read_scales(entries)
        except InputError as error:
            raise SettingError(self.key, str(error)) from None

    def form_field(self) -> forms.Field:
        return ScalesField(label=self.field.verbose_name, help_text=self.field.help_text)

    def api_field(self, **options: Any) -> ScaleSerializer:
        hint = "A ready-made scale may be given by its name alone: Fluency, Grammar or Clarity."
        return ScaleSerializer(many=True, help_text=hint, **options)


class ScalesEditor(forms.Widget):
    """The study's scales, then the ready-made ones that it lacks, then empty rows."""

    template_name = "kinds/rating/scales_editor.html"
    use_fieldset = True

    def get_context(self, name: str, value: list[_Row] | None, attrs: dict[str, Any] | None) -> dict[str, Any]:
        rows = list(value or [])
        names = {row["name"].casefold() for row in rows}
        rows += [{**scale, "unticked": True} for scale in READY_MADE if scale["name"].casefold() not in names]
        rows += [{"is_new": True, "points": USUAL_POINTS}] * (_ROWS - len(rows))
        points = range(FEWEST_POINTS, MOST_POINTS + 1)
        return super().get_context(name, None, attrs) | {"rows": rows, "points": points, "longest": LONGEST}

    def value_from_datadict(self, data: Mapping[str, Any], files: Any, name: str) -> list[_Row]:
        rows = (_typed(data, f"{name}-{index}") for index in range(_ROWS))
        return [row for row in rows if row["name"] or row["question"] or row["labels"]]


class ScalesAsLoaded(forms.HiddenInput):
    """The scales as the page first showed them. The builder compares with these to save only what changed."""

    def format_value(self, value: list[_Row] | str) -> str:
        return value if isinstance(value, str) else _as_json(value)


class ScalesField(forms.Field):
    widget = ScalesEditor
    hidden_widget = ScalesAsLoaded

    def clean(self, value: list[_Row]) -> list[_Row]:
        """No validation here: the service validates scales from the builder and from a file alike."""
        if not (ticked := _ticked(value)):
            raise forms.ValidationError("Tick at least one scale, or add one of your own.")
        return ticked

    def has_changed(self, initial: Any, data: Any) -> bool:
        return initial != _as_json(data)


def _ticked(rows: list[_Row]) -> list[_Row]:
    return [{key: row[key] for key in Scale.__annotations__} for row in rows if not row.get("unticked")]


def _as_json(rows: list[_Row]) -> str:
    return json.dumps(_ticked(rows))


def _typed(data: Mapping[str, Any], prefix: str) -> _Row:
    points = data.get(f"{prefix}-points", "")
    return {
        "name": data.get(f"{prefix}-name", "").strip(),
        "question": data.get(f"{prefix}-question", "").strip(),
        "points": int(points) if points.isdecimal() and len(points) < 3 else points,
        "labels": [line.strip() for line in data.get(f"{prefix}-labels", "").splitlines() if line.strip()],
        "unticked": f"{prefix}-use" not in data,
    }
