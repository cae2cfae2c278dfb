"""A report's files, for the page and the API alike. They are always current, so a download may wait for its tables."""

import tempfile

from django.contrib.auth.models import User
from django.http import FileResponse, Http404, HttpRequest, HttpResponseBase
from django.views.decorators.http import require_safe

from annotate.base.access import researched_project, signed_in
from annotate.base.downloads import download
from annotate.base.reports.sources import Source, find_source
from annotate.base.reports.store import ShownReport, fresh_report, write_zip
from annotate.models import StoredReport
from reg_core.errors import InputError
from reg_core.report import FIGURE_FORMATS, TABLE_FORMATS, Figure, Report, Table, render

_ZIP_BYTES_IN_MEMORY = 32 * 1024**2  # so that most zips need no room on the disk


def visible_source(user: User, key: str) -> Source:
    try:
        source = find_source(key)
    except InputError:
        raise Http404 from None
    researched_project(user, source.project.slug)
    return source


@require_safe
def report_file(request: HttpRequest, key: str, extension: str, part: str = "") -> HttpResponseBase:
    """All the tables, or the one table or figure called `part`."""
    report = _visible_report(signed_in(request), key)
    is_figure = any(format.extension == extension for format in FIGURE_FORMATS.values())
    formats = FIGURE_FORMATS if is_figure else TABLE_FORMATS
    try:
        name = {format.extension: name for name, format in formats.items()}[extension]
        item: Report | Table | Figure = report.figure(part) if is_figure else report.table(part) if part else report
    except KeyError:
        raise Http404 from None
    return download([render(item, name)], _file_name(key, part, extension), formats[name].media_type)


@require_safe
def report_bundle(request: HttpRequest, key: str) -> HttpResponseBase:
    file = tempfile.SpooledTemporaryFile(_ZIP_BYTES_IN_MEMORY)  # noqa: SIM115 (the response closes it)
    write_zip(file, visible_source(signed_in(request), key).key)
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename=_file_name(key, "", "zip"))


def _visible_report(user: User, key: str) -> Report:
    uploaded = StoredReport.objects.filter(key=key, user=user).first()
    return (uploaded and ShownReport(key, uploaded.content).report) or fresh_report(visible_source(user, key))


def _file_name(key: str, part: str, extension: str) -> str:
    return "-".join(filter(None, [key.partition(":")[0], part])) + f".{extension}"
