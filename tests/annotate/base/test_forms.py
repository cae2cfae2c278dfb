import io
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import SimpleUploadedFile

from annotate.base.forms import SmallFileField
from reg_core.limits import MAX_SMALL_FILE_BYTES


def zipped(content):
    packed = io.BytesIO()
    with ZipFile(packed, "w", ZIP_DEFLATED) as archive:
        archive.writestr("sheet.xml", content)
    return packed.getvalue()


@pytest.mark.parametrize("pack", [bytes, zipped])
def test_a_file_that_a_web_process_reads_is_limited_by_its_unpacked_size(pack):
    largest = pack(b"a" * MAX_SMALL_FILE_BYTES)
    assert SmallFileField().clean(SimpleUploadedFile("table", largest)).read() == largest
    with pytest.raises(ValidationError, match="The limit for this file is 10 MB"):
        SmallFileField().clean(SimpleUploadedFile("table", pack(b"a" * (MAX_SMALL_FILE_BYTES + 1))))
