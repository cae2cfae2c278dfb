"""A file field that outlives a form's errors. The file travels in the page, so nothing is left on the server."""

import zlib
from base64 import b64decode, b64encode
from collections.abc import Mapping
from typing import Any

from django import forms
from django.core import signing
from django.core.files.uploadedfile import SimpleUploadedFile, UploadedFile

from annotate.base.forms import SmallFileField
from reg_core.limits import MAX_SMALL_FILE_BYTES

TABLE_FILES = ".csv,.tsv,.txt,.xlsx"
_SALT = "kept file"  # the signature vouches for its size when unpacked


class KeptFileInput(forms.FileInput):
    template_name = "studies/kept_file.html"

    def get_context(self, name: str, value: UploadedFile | None, attrs: dict[str, Any] | None) -> dict[str, Any]:
        context = super().get_context(name, None, attrs)
        if value and 0 < (value.size or 0) <= MAX_SMALL_FILE_BYTES:
            packed = b64encode(zlib.compress(content_of(value))).decode()
            context |= {"file_name": value.name, "kept": signing.Signer(salt=_SALT).sign(f"{value.name}/{packed}")}
        return context

    def value_from_datadict(self, data: Mapping[str, Any], files: Any, name: str) -> UploadedFile | None:
        if chosen := files.get(name):
            return chosen
        try:
            file_name, _, packed = signing.Signer(salt=_SALT).unsign(data.get(f"{name}-kept", "")).partition("/")
        except signing.BadSignature:
            return None
        return SimpleUploadedFile(file_name, zlib.decompress(b64decode(packed)))


class KeptFileField(SmallFileField):
    def __init__(self, label: str, hint: str, accept: str, required: bool = False) -> None:
        super().__init__(label=label, help_text=hint, required=required, widget=KeptFileInput({"accept": accept}))

    def bound_data(self, data: Any, initial: Any) -> Any:
        """Django's own field hides the upload from its widget."""
        return data


def content_of(upload: UploadedFile) -> bytes:
    upload.seek(0)
    return upload.read()
