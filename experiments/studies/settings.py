"""Checking a study's settings, wherever they come from, and writing them out again."""

import re
import tomllib
from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any, cast

import tomli_w
from django.core.exceptions import ValidationError
from django.core.validators import URLValidator
from rest_framework import serializers

from experiments.design.table import MAX_FACTORS, OWN_COLUMNS, StimulusRow, StimulusTable, find_column, read_table
from experiments.kinds import KINDS, kind_of
from experiments.kinds.base.questions import Comprehension, Questions, Screening
from experiments.kinds.base.settings import Lines, Setting, SettingError
from experiments.models import Study, Wording
from experiments.models.design import Design
from experiments.phrases import has_catalogue
from experiments.studies.language import Language, Phrases, apply_default_texts, language_of_texts, phrases_of
from reg_core.errors import InputError
from reg_core.formats.decoding import decode

ENDINGS = ("on_completed", "on_no_consent", "on_ineligible", "on_screened_out", "on_failed_attention", "on_full")
_REDRAWING = ("sample", "split", "texts", "seed", "factors", "between")
_EDITABLE_WHEN_OPEN = (
    *(*Wording.KEYS, "hold_minutes", "per_item", "wanted_participants"),  # the last two can only rise
    *("recruitment", "id_parameter", *ENDINGS, "hourly_rate"),
)
_FORMAT_VERSION = 1
# tomllib takes a kilobyte for each table, and far more for each part of a long dotted key.
_MAX_TOML_BRACKETS, _MAX_TOML_DOTS = 150_000, 2_000
_TOML_TEXT = re.compile(
    r"""
      "{3} (?: \\[\s\S] | [^\\"] | "(?!"") )*+ "*
    | '{3} (?: [^'] | '(?!'') )*+ '*
    | " (?: \\. | [^\\"\n] )*+ "?
    | ' [^'\n]*+ '?
    | \# .*
    """,
    re.VERBOSE,
)


class SampleSetting(Setting[str]):
    def clean(self, value: Any) -> str:
        sample = super().clean(value)
        size = re.fullmatch(r"([0-9]+)|([0-9]+(?:\.[0-9]+)?) ?%", sample)
        if not size or not float(size[1] or size[2]) or float(size[2] or 0) > 100:
            raise SettingError(self.key, 'give a number of texts, or a share such as "10%"')
        return sample


class FactorsSetting(Lines):
    def clean(self, value: Any) -> list[str]:
        if len(factors := self.clean_lines(value)) > MAX_FACTORS:
            raise SettingError(self.key, f"name up to {MAX_FACTORS}")
        return factors


class ParticipantsSetting(Setting[int]):
    """The builder shows 0 as an empty field."""

    def to_form(self, value: int) -> int | None:
        return value or None

    def from_form(self, value: int | None) -> int:
        return value or 0


class EndingSetting(Setting[str]):
    def clean(self, value: Any) -> str:
        if not re.fullmatch(r"[\w-]*", ending := super().clean(value)):
            try:
                URLValidator(["https", "http"])(ending)
            except ValidationError:
                advice = "give a code of letters and digits, or an address starting with https://"
                raise SettingError(self.key, advice) from None
        return ending


class PrimaryComparison(Setting[dict[str, Any]]):
    """Whether the study can make it is checked once its material is known."""

    def clean(self, value: Any) -> dict[str, Any]:
        if not isinstance(value, Mapping) or value.keys() - {"measure", "first", "second", "factors"}:
            raise SettingError(self.key, "give a `measure`, and two systems as `first` and `second`, or else `factors`")
        parts = {
            key: (self.clean_lines if key == "factors" else self.clean_string)(each) for key, each in value.items()
        }
        return {key: part for key, part in parts.items() if part}

    def from_form(self, value: dict[str, Any] | None) -> dict[str, Any]:
        return value or {}

    def api_field(self, **options: Any) -> serializers.DictField:
        return serializers.DictField(**options)


_DECLARED_AS: dict[str, type[Setting[Any]]] = {
    **dict.fromkeys(["texts", "between", "exclude_studies"], Lines),
    **dict.fromkeys(ENDINGS, EndingSetting),
    "language": Language,
    "phrases": Phrases,
    "sample": SampleSetting,
    "factors": FactorsSetting,
    "wanted_participants": ParticipantsSetting,
    "questions": Questions,
    "screening": Screening,
    "comprehension_question": Comprehension,
    "primary": PrimaryComparison,
}


def _common(field: Any) -> Setting[Any]:
    declare = _DECLARED_AS.get(field.name, Setting)
    setting = declare(field, redraws=field.name in _REDRAWING, stays_editable=field.name in _EDITABLE_WHEN_OPEN)
    setting.key = setting.key.removeprefix("wanted_")  # on a study, `participants` are the people themselves
    if declare is Phrases:  # they have a page of their own
        setting.section = None
    return setting


COMMON = {setting.key: setting for setting in map(_common, Design._meta.fields)}
PHRASES = cast(Phrases, COMMON["phrases"])


def table_of(study: Study) -> StimulusTable | None:
    rows = study.table_rows.order_by("pk").values_list("where", "cells") if study.has_table else ()
    return StimulusTable(study.columns, [StimulusRow(*row) for row in rows]) if rows else None


def declared_for(study: Study) -> dict[str, Setting[Any]]:
    """The settings that a study of its kind has."""
    return COMMON | kind_of(study).settings()


def declared_by_kinds() -> dict[str, Setting[Any]]:
    return {key: setting for parts in KINDS.values() for key, setting in parts.kind.settings().items()}


def apply_settings(study: Study, settings: Mapping[str, Any]) -> set[str]:
    """Check the settings and put them on the study, unsaved. Returns the keys that changed."""
    _apply_kind(study, settings.get("kind", study.kind))
    kind, declared = kind_of(study), declared_for(study)
    before = {key: setting.read(study) for key, setting in declared.items()}
    # Defaults are stored too, so that a later release's defaults cannot change the study.
    study.kind_settings = {key: before[key] for key in kind.settings()}
    for key, value in settings.items():
        if key not in declared:
            _refuse_unless_unset(study, key, value)
        elif key != "kind":
            declared[key].write(study, declared[key].clean(value))
    if study.per_item != before["per_item"] and study.wanted_participants == before["participants"]:
        study.wanted_participants = 0  # each stands in place of the other
    if not study.language or not (study.pk or "language" in settings):
        study.language = language_of_texts(study)
    has_new_language = not study.pk or (study.is_draft and study.language != before["language"])
    apply_default_texts(study, has_new_language)
    changed = {key for key, setting in declared.items() if setting.read(study) != before[key]}
    _check_together(study, changed)
    kind.check_settings()
    return changed


def read_passages(source: object) -> StimulusTable:
    try:
        return read_table(source)
    except InputError as error:
        raise SettingError("passages", str(error)) from None


def fit_to_table(study: Study, table: StimulusTable | None, given: Mapping[str, Any]) -> StimulusTable | None:
    """Fit the unsaved study's settings to its table, but for those that were `given` with it."""
    if not table:
        if study.factors:
            raise SettingError("factors", "they are columns of a table of stimuli, so give one as passages")
        return None
    study.columns = table.columns
    try:
        study.factors, study.between = (
            list(dict.fromkeys(find_column(table, name) for name in names)) for names in (study.factors, study.between)
        )
    except InputError as error:
        raise SettingError("factors", str(error)) from None
    if clash := [name for name in study.factors if name in (*OWN_COLUMNS, "participant")]:
        raise SettingError(
            "factors", f"regweb’s own tables have a column “{clash[0]}”; rename yours to make it a factor"
        )
    defaults = {key: value for key, value in kind_of(study).table_defaults(table).items() if key not in given}
    apply_settings(study, defaults | {"language": study.language})  # or a new study would take its corpus's again
    return table


def settings_of(study: Study) -> dict[str, Any]:
    """What `create_study` would make the same study from, but for any uploaded passages."""
    settings = {key: setting.read(study) for key, setting in declared_for(study).items()}
    settings["sample"] = int(study.sample) if study.sample.isdecimal() else study.sample
    return {"slug": study.slug, "project": study.project.slug, **settings}


def as_toml(study: Study) -> str:
    settings = {"version": _FORMAT_VERSION, **settings_of(study)}
    if not has_catalogue(study.language):
        settings["phrases"] = dict.fromkeys(phrases_of(study), "") | study.phrases  # a list to translate
    if table := table_of(study):
        settings["passages"] = table.records()
    return tomli_w.dumps(settings, multiline_strings=True)


def read_toml(content: bytes) -> dict[str, Any]:
    source = decode(content, "utf-8")
    syntax = _TOML_TEXT.sub("", source)
    if syntax.count("[") + syntax.count("{") > _MAX_TOML_BRACKETS or syntax.count(".") > _MAX_TOML_DOTS:
        raise InputError("the file holds more lists and tables than any study needs")
    try:
        settings = tomllib.loads(source)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"this is not valid TOML: {error}") from None
    settings = {key.lower(): value for key, value in settings.items()}
    if settings.pop("version", _FORMAT_VERSION) != _FORMAT_VERSION:
        raise InputError(f"this release of regweb reads study files of version {_FORMAT_VERSION} only")
    return settings


def _apply_kind(study: Study, given: object) -> None:
    name = given.strip().lower() if isinstance(given, str) else ""
    if name not in KINDS:
        raise SettingError("kind", f"use one of {', '.join(KINDS)}")
    if study.kind not in ("", name):
        raise SettingError("kind", "it cannot change; create another study")
    study.kind = name


def _refuse_unless_unset(study: Study, key: str, value: object) -> None:
    """Earlier releases wrote other kinds' settings, at their defaults, into files and the API's replies."""
    foreign = declared_by_kinds().get(key)
    if not foreign:
        guess = "".join(f"; did you mean {near}?" for near in get_close_matches(key, declared_for(study), 1))
        raise InputError(f"a study has no setting {ascii(key)[:40]}{guess}")
    if foreign.clean(value) != foreign.default:
        raise SettingError(key, f"{study.kind} studies have no use for it")


def _check_together(study: Study, changed: set[str]) -> None:
    if stray := [name for name in study.between if name.casefold() not in map(str.casefold, study.factors)]:
        raise SettingError("between", f"“{stray[0]}” is not one of the factors")
    if study.attention_checks > study.per_participant and not study.has_lists:
        raise SettingError("attention_checks", "there can be no more checks than items for each participant")
    if "exclude_studies" in changed:  # a misspelt name would let everyone in
        others = study.project.studies.filter(slug__in=study.exclude_studies).exclude(slug=study.slug)
        if unknown := set(study.exclude_studies).difference(others.values_list("slug", flat=True)):
            raise SettingError("exclude_studies", f"the project has no other study “{min(unknown)}”")
