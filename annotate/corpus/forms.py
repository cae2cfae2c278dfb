import re
from collections.abc import Mapping
from typing import Any

from django import forms

from annotate.base.forms import contact_field, encoding_field, sentence
from annotate.corpus.correcting import FIELDS, revision_of
from annotate.corpus.exporting import EXPORT_FORMATS
from annotate.models import Document
from reg_core.corpus import SPLITS
from reg_core.errors import InputError
from reg_core.formats import SUFFIXES
from reg_core.limits import MAX_NAME_LENGTH
from reg_core.records import read_language


class _FilesInput(forms.FileInput):
    allow_multiple_selected = True


class _FilesField(forms.FileField):
    def clean(self, data: Any, initial: Any = None) -> list[Any]:
        clean_one = super().clean
        return [clean_one(file) for file in data or [None]]


class _LanguageField(forms.CharField):
    def __init__(self, help_text: str) -> None:
        widget = forms.TextInput({"autocapitalize": "none", "spellcheck": "false"})
        super().__init__(required=False, widget=widget, help_text=help_text)

    def clean(self, value: Any) -> str:
        try:
            return read_language(super().clean(value))
        except InputError as error:
            raise forms.ValidationError(sentence(error)) from None


class UploadForm(forms.Form):
    uploads = _FilesField(
        label="Files",
        allow_empty_file=True,  # the import names an empty file, and takes the others
        widget=_FilesInput({"accept": ",".join(SUFFIXES)}),
        help_text="Choose as many as you like. Zip a folder: texts inside train, dev and test keep that split.",
    )
    unmarked = forms.BooleanField(
        label="Leave out the files’ marks",
        required=False,
        help_text="The texts then go to your annotators. Otherwise their marks become gold.",
    )
    language = _LanguageField("A code such as de, zh or pt-BR, for texts that name none. Leave it empty for English.")
    encoding = encoding_field()


class WikipediaForm(forms.Form):
    titles = forms.CharField(
        widget=forms.Textarea({"rows": 5}),
        max_length=500_000,
        help_text="A title or an article’s address on each line.",
    )
    subdomain = forms.CharField(
        required=False, max_length=MAX_NAME_LENGTH, help_text="Optional, such as city or river."
    )
    language = _LanguageField("Which Wikipedia to ask, such as de or zh. Leave it empty for English.")
    contact = contact_field()


class ExportForm(forms.Form):
    marks = forms.ChoiceField(
        choices={"gold": "The gold", "all": "Each annotator’s own, kept apart"},
        initial="gold",
        widget=forms.RadioSelect,
    )
    format = forms.ChoiceField(
        choices={name: format.label for name, format in EXPORT_FORMATS.items()},
        initial="jsonl",
        widget=forms.RadioSelect,
        help_text="JSONL holds everything. For the others, you will be told what they could not hold.",
    )


class CorrectionForm(forms.Form):
    revision = forms.IntegerField(widget=forms.HiddenInput)
    title = forms.CharField(max_length=MAX_NAME_LENGTH, widget=forms.TextInput({"dir": "auto"}))
    body = forms.CharField(
        strip=False,
        widget=forms.Textarea({"rows": 12, "dir": "auto"}),
        help_text="A change makes a new version, with the marks that still fit. Studies keep their own copy.",
    )
    subdomain = forms.CharField(required=False, max_length=MAX_NAME_LENGTH)
    split = forms.CharField(required=False, strip=False)
    language = _LanguageField("A code such as de, zh or pt-BR. Leave it empty for English.")

    def __init__(self, data: Mapping[str, Any] | None, document: Document) -> None:
        initial = {name: getattr(document, name) for name in FIELDS} | {"revision": revision_of(document)}
        super().__init__(data, initial=initial)
        splits = dict.fromkeys(["", *SPLITS, document.split])
        self.fields["split"].widget = forms.Select(choices=[(split, split or "None") for split in splits])

    def clean_body(self) -> str:
        """A browser sends every line break as CRLF, which is no correction."""
        sent, stored = (re.sub(r"\r\n?", "\n", body) for body in (self.cleaned_data["body"], self.initial["body"]))
        return self.initial["body"] if sent == stored else sent
