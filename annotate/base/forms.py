"""What every form view shares."""

import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.core.files.uploadedfile import UploadedFile
from django.forms.renderers import TemplatesSetting
from django.http import HttpRequest, QueryDict

from reg_core.errors import InputError
from reg_core.formats.archives import open_zip
from reg_core.formats.decoding import ENCODINGS, decode
from reg_core.limits import MAX_NAME_LENGTH, MAX_SMALL_FILE_BYTES


def posted(request: HttpRequest) -> QueryDict | None:
    """What to bind a form to."""
    return request.POST if request.method == "POST" else None


def _unpacked_size(upload: UploadedFile) -> int:
    """A zip or a workbook can unpack to a thousand times its size."""
    try:
        if not zipfile.is_zipfile(upload):
            return upload.size or 0
        with open_zip(upload) as archive:
            return sum(member.file_size for member in archive.infolist())
    finally:
        upload.seek(0)


def is_small(upload: UploadedFile, limit: int = MAX_SMALL_FILE_BYTES) -> bool:
    """Whether a web process may read it. A large zip is not opened, since even its directory can fill the memory."""
    return (upload.size or 0) <= limit and _unpacked_size(upload) <= limit


class SmallFileField(forms.FileField):
    """For a file that is read during the request. Any other goes to `store_uploads` unread, for a job."""

    def validate(self, value: Any) -> None:
        super().validate(value)
        try:
            if value and not is_small(value):
                raise InputError(
                    f"the limit for this file is {MAX_SMALL_FILE_BYTES // 1024**2} MB, and a workbook counts as its "
                    "size when unpacked. Save a large workbook as CSV, or split the study"
                )
        except InputError as error:
            raise forms.ValidationError(sentence(error)) from None


class _EncodingField(forms.ChoiceField):
    def valid_value(self, value: str) -> bool:
        """A script may name any encoding that `--encoding` takes."""
        try:
            decode(b"", value)
        except InputError:
            return False
        return True


def encoding_field(required: bool = True) -> forms.ChoiceField:
    choices = {name: f"{label} ({name})" for name, label in ENCODINGS.items()}
    return _EncodingField(
        choices=choices, required=required, help_text="Change this only if you are told that a file is not UTF-8."
    )


def contact_field() -> forms.CharField:
    return forms.CharField(
        label="Your e-mail address or web page",
        max_length=MAX_NAME_LENGTH,
        initial=lambda: settings.CONTACT,
        help_text="Wikipedia asks every program for a way to reach its operator.",
    )


def sentence(error: object) -> str:
    """A command's one-line error, as a page shows it."""
    message = str(error)
    if re.match(r"[a-z]+[ ,]", message):  # a file's name keeps its spelling
        message = message[0].upper() + message[1:]
    return message + ("" if message.endswith((".", "?", "!")) else ".")


@contextmanager
def errors_on(form: forms.BaseForm, field: str | None = None) -> Iterator[None]:
    """Show a service's refusal on the form. Return from inside the block on success."""
    try:
        yield
    except InputError as error:
        form.add_error(field, sentence(error))


@contextmanager
def errors_as_messages(request: HttpRequest) -> Iterator[None]:
    """Show a service's refusal at the top of the next page."""
    try:
        yield
    except InputError as error:
        messages.error(request, sentence(error))


class ConfirmName(forms.Form):
    """Asks for the name of what is about to be deleted."""

    name = forms.CharField(widget=forms.TextInput({"autocomplete": "off"}))

    def __init__(self, request: HttpRequest, expected: str) -> None:
        super().__init__(posted(request))
        self.expected = expected
        self.fields["name"].label = f"Type “{expected}” to confirm"

    def clean_name(self) -> str:
        if self.cleaned_data["name"] != self.expected:
            raise forms.ValidationError("That is not its name, so nothing was deleted.")
        return self.expected


class Renderer(TemplatesSetting):
    """Makes `{{ form }}` and `{{ form.field.as_field_group }}` look the same on every page."""

    form_template_name = "parts/form.html"
    field_template_name = "parts/field.html"
