"""A study's language, the default texts that follow from it, and its researchers' own words for phrases."""

from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any

from django import forms
from django.db.models import Count
from rest_framework import serializers

from annotate.corpus.selectors import gold_documents
from experiments.kinds import KINDS, kind_of
from experiments.kinds.base.settings import Setting, SettingError
from experiments.models import Study
from experiments.phrases import PLACEHOLDER, TRANSLATED
from experiments.phrases.catalogues import phrase_files
from experiments.phrases.languages import language_name, other_languages
from reg_core.errors import InputError
from reg_core.records import clean_string, read_language

MAX_PHRASE_LENGTH = 1000


class Language(Setting[str]):
    def clean(self, value: Any) -> str:
        """A tag, or a name such as `German`."""
        given = self.clean_string(value, self.field.max_length)
        by_name = {name.lower(): code for code, name in (TRANSLATED | other_languages()).items()}
        try:
            return by_name.get(given.lower()) or read_language(given)
        except InputError as error:
            raise SettingError(self.key, str(error)) from None

    def form_field(self) -> forms.Field:
        return LanguageField(label=self.field.verbose_name, help_text=self.field.help_text, required=False)


class LanguageField(forms.CharField):
    widget = forms.Select

    def prepare_value(self, value: Any) -> Any:
        """A file may have given a tag that the list lacks, such as `pt-BR`."""
        others = other_languages()
        own = {value: language_name(value)} if value and value not in TRANSLATED | others else {}
        groups = {"Translated": [*TRANSLATED.items()], "In your own words": [*others.items()]}
        self.widget.choices = [*own.items(), *groups.items()]
        return value


class Phrases(Setting[dict[str, str]]):
    def clean(self, value: Any) -> dict[str, str]:
        if not isinstance(value, Mapping):
            raise SettingError(self.key, 'it must be a table, with lines such as "Start" = "Begin"')
        cleaned = {english: self.clean_words(english, words) for english, words in value.items()}
        return {english: words for english, words in cleaned.items() if words}

    def clean_words(self, english: str, given: object) -> str:
        """Empty where the phrase keeps its usual words."""
        if english not in phrase_files():
            guess = "".join(f"; did you mean “{near}”?" for near in get_close_matches(english, phrase_files(), 1))
            raise SettingError(self.key, f"no page says “{english[:80]}”{guess}")
        try:
            words = clean_string(given, f"the new wording of “{english}”", MAX_PHRASE_LENGTH)
        except InputError as error:
            raise SettingError(self.key, str(error)) from None
        words = " ".join(words.strip().splitlines())
        needed, used = set(PLACEHOLDER.findall(english)), set(PLACEHOLDER.findall(words))
        if unknown := used - needed:
            raise SettingError(self.key, f"“{english}” has nothing to put in place of {{{min(unknown)}}}")
        if words and (missing := needed - used):
            raise SettingError(self.key, f"your words for “{english}” must keep {{{min(missing)}}}")
        return words

    def api_field(self, **options: Any) -> serializers.DictField:
        return serializers.DictField(child=serializers.CharField(allow_blank=True), **options)


def language_of_texts(study: Study) -> str:
    """The commonest among the texts that it can draw on. A text that names none is English."""
    documents = gold_documents(study.project)
    if study.split:
        documents = documents.filter(split=study.split)
    if study.texts:
        documents = documents.filter(text_id__in=study.texts[:500])
    counted = documents.values("language").annotate(texts=Count("pk")).order_by("-texts", "language")
    return counted.values_list("language", flat=True).first() or "en"


def apply_default_texts(study: Study, has_new_language: bool) -> None:
    """Fill in the empty texts. With a new language, those that nobody has edited follow it too."""
    kind = kind_of(study)
    for key, default in kind.default_texts.settings(study.language).items():
        text = getattr(study, key)
        if not text or (
            has_new_language and any(text == kind.default_texts.settings(each)[key] for each in TRANSLATED)
        ):
            setattr(study, key, default)


def phrases_of(study: Study) -> dict[str, list[str]]:
    """The phrases that its pages can show, with the files that say them."""
    foreign = [f"/kinds/{name}/" for name in KINDS if name != study.kind]
    own = {
        english: [file for file in files if not any(folder in file for folder in foreign)]
        for english, files in phrase_files().items()
    }
    return {english: files for english, files in own.items() if files}
