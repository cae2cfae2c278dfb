"""Checking a study's settings, wherever they come from, and writing them out again."""

import math
import re
import tomllib
from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any

import tomli_w
from django.core.exceptions import ValidationError
from django.core.validators import URLValidator
from django.db import models

from experiments.models import Study
from experiments.models.design import Design
from experiments.studies.wording import DEFAULT_WORDING, parts_of
from reg_core.errors import InputError
from reg_core.formats.decoding import decode
from reg_core.limits import MAX_COMMENT_LENGTH
from reg_core.records import clean_string

FIELDS = {field.name: field for field in Design._meta.fields}
ENDINGS = ("on_completed", "on_no_consent", "on_screened_out", "on_failed_attention", "on_full")
# A change to one of these draws the material again.
MATERIAL = ("sample", "split", "texts", "seed", "per_item", "options", "systems", "against", "change")
EDITABLE_WHEN_OPEN = (
    *("title", "consent", "instructions", "debriefing", "hold_minutes"),
    *("recruitment", "id_parameter", *ENDINGS, "hourly_rate"),
)
_ONLY_FOR = {
    "choice": ("allow_other", "options"),
    "preference": ("systems", "against", "change", "highlight", "one_side_items", "exclude_one_side"),
}
_FORMAT_VERSION = 1
_MAX_QUESTIONS = 50


class SettingError(InputError):
    def __init__(self, key: str, cause: str) -> None:
        super().__init__(f"{key}: {cause}")
        self.key, self.cause = key, cause


def keys_of(kind: str) -> list[str]:
    """The settings that a study of this kind has."""
    foreign = {key for other, keys in _ONLY_FOR.items() if other != kind for key in keys}
    return [key for key in FIELDS if key not in foreign]


def apply_settings(study: Study, settings: Mapping[str, Any]) -> set[str]:
    """Check the settings and put them on the study, unsaved. Returns the keys that changed."""
    before = {key: getattr(study, key) for key in FIELDS}
    for key, value in settings.items():
        if key not in FIELDS:
            guess = "".join(f"; did you mean {near}?" for near in get_close_matches(key, FIELDS, 1))
            raise InputError(f"a study has no setting {ascii(key)[:40]}{guess}")
        setattr(study, key, _cleaned(key, value))
    if study.kind not in DEFAULT_WORDING:
        raise SettingError("kind", 'say "choice" or "preference"')
    for key in FIELDS.keys() - keys_of(study.kind):
        if getattr(study, key) != before[key]:
            raise SettingError(key, f"a {study.kind} study has no use for it")
    for key, wording in DEFAULT_WORDING[study.kind].items():
        setattr(study, key, getattr(study, key) or wording.strip())
    _check_together(study)
    return {key for key in FIELDS if getattr(study, key) != before[key]}


def settings_of(study: Study) -> dict[str, Any]:
    """What `create_study` would make the same study from, but for any uploaded passages."""
    settings = {key: getattr(study, key) for key in keys_of(study.kind)}
    settings["sample"] = int(study.sample) if study.sample.isdecimal() else study.sample
    return {"slug": study.slug, "project": study.project.slug, **settings}


def as_toml(study: Study) -> str:
    settings = {"version": _FORMAT_VERSION, **settings_of(study)}
    if passages := list(study.passages.order_by("pk").values("item", "system", "text")):
        settings["passages"] = passages
    return tomli_w.dumps(settings, multiline_strings=True)


def read_toml(content: bytes) -> dict[str, Any]:
    try:
        settings = tomllib.loads(decode(content, "utf-8"))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"this is not valid TOML: {error}") from None
    settings = {key.lower(): value for key, value in settings.items()}
    if settings.pop("version", _FORMAT_VERSION) != _FORMAT_VERSION:
        raise InputError(f"this release of regweb reads study files of version {_FORMAT_VERSION} only")
    return settings


def _cleaned(key: str, value: Any) -> Any:
    field = FIELDS[key]
    if isinstance(field, models.JSONField):
        if not isinstance(value, list):
            raise SettingError(key, "it must be a list")
        return [_option_edit(edit) for edit in value] if key == "options" else _lines(key, value)
    if isinstance(field, models.BooleanField):
        if type(value) is not bool:
            raise SettingError(key, "it must be true or false")
    elif isinstance(field, models.IntegerField):
        if type(value) is not int:
            raise SettingError(key, "it must be a whole number")
    elif isinstance(field, models.FloatField):
        if type(value) not in (int, float) or not -math.inf < value < 1e300:
            raise SettingError(key, "it must be a number")
    else:
        value = _string(key, str(value) if type(value) in (int, float) else value, field.max_length)
        value = value.lower() if field.choices else value
    try:
        return field.clean(value, None)
    except ValidationError as error:
        advice = f"use one of {', '.join(dict(field.flatchoices))}" if field.choices else error.messages[0]
        raise SettingError(key, advice[0].lower() + advice[1:].rstrip(".")) from None


def _string(key: str, value: object, limit: int | None = None) -> str:
    try:
        return clean_string(value, "it", limit or MAX_COMMENT_LENGTH).replace("\r\n", "\n").strip()
    except InputError as error:
        raise SettingError(key, str(error)) from None


def _lines(key: str, values: list[Any]) -> list[str]:
    lines = (_string(key, str(value) if type(value) is int else value) for value in values)
    return list(dict.fromkeys(filter(None, lines)))


def _option_edit(edit: object) -> dict[str, Any]:
    match edit:
        case {"text": str() | int() as text, "slot": int(slot), "options": list(options)}:
            return {"text": _string("options", str(text)), "slot": slot, "options": _lines("options", options)}
    raise SettingError("options", "each entry needs a text’s ID as `text`, a `slot` number and a list of `options`")


def _check_together(study: Study) -> None:
    size = re.fullmatch(r"([0-9]+)|([0-9]+(?:\.[0-9]+)?) ?%", study.sample)
    if not size or not float(size[1] or size[2]) or float(size[2] or 0) > 100:
        raise SettingError("sample", 'give a number of texts, or a share such as "10%"')
    if study.attention_checks > study.per_participant:
        raise SettingError("attention_checks", "there can be no more checks than items for each participant")
    if len(parts_of(study.comprehension_question)[1]) < 2:
        raise SettingError("comprehension_question", "write it as Question | the right answer | a wrong one")
    if len(study.questions) > _MAX_QUESTIONS or not all(parts_of(question)[0] for question in study.questions):
        raise SettingError("questions", f"give up to {_MAX_QUESTIONS}, each as Question or Question | choice | choice")
    for key in ENDINGS:
        _check_ending(key, getattr(study, key))


def _check_ending(key: str, ending: str) -> None:
    if not re.fullmatch(r"[\w-]*", ending):
        try:
            URLValidator(["https", "http"])(ending)
        except ValidationError:
            raise SettingError(key, "give a code of letters and digits, or an address starting with https://") from None
