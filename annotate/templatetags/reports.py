"""Reports as HTML."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple
from urllib.parse import urlencode

from django import template
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.html import escape
from django.utils.safestring import mark_safe

from annotate.base.reports.store import ShownReport
from reg_core.report import FIGURE_FORMATS, TABLE_FORMATS, Cell, Column, Figure, Table, cell_parts
from reg_core.report.layout import fits, lay_out, lay_out_panels

register = template.Library()
register.filter("fits", fits)

Link = tuple[str, str]  # a label and an address

_DOWNLOADS = ("csv", "xlsx", "latex", "markdown", "json")
_ROWS_ON_A_PAGE = 200
_INTERVAL = re.compile(r"\(95% CI \S+ to \S+?\)|\(p \S+ \S+?\)")


class _ShownCell(NamedTuple):
    value: str
    detail: str
    is_number: bool
    url: str


@register.inclusion_tag("reports/report.html", takes_context=True)
def show_report(context: template.Context, shown: ShownReport, downloads: Iterable[Link] = ()) -> dict[str, Any]:
    """The answer, the main table and the folded rest. `downloads` are the page's own, listed with the report's."""
    project = context.get("project")
    links = tuple((label, address) for label, address in downloads)
    body = _body(shown.key, shown.content, project.slug if project else "", links) if shown.content else ""
    return {"shown": shown, "job": shown.job, "body": body}


@register.inclusion_tag("reports/table.html", takes_context=True)
def show_table(context: template.Context, table: Table) -> dict[str, Any]:
    rows = [list(_cells(table, row, context.get("project_slug") or "")) for row in table.rows[:_ROWS_ON_A_PAGE]]
    return {"table": table, "rows": rows}


@register.inclusion_tag("reports/chart.html")
def show_chart(figure: Figure) -> dict[str, Any]:
    return {"figure": figure, "layout": lay_out_panels(figure) if figure.kind == "lines" else lay_out(figure)}


@register.filter
def along(place: float) -> str:
    """A place on a chart as an SVG length."""
    return f"{place:.2%}"


@register.filter
def minus(end: float, start: float) -> float:
    return end - start


@register.filter
def midway(end: float, start: float) -> float:
    return (start + end) / 2


@register.filter
def with_intervals_aside(sentence: str) -> str:
    """Each interval or p in a sentence is set quieter than the finding, and on one line."""
    return mark_safe(_INTERVAL.sub(r'<span class="interval">\g<0></span>', escape(sentence)))


@register.filter
def without(notes: Sequence[str], said: Sequence[str]) -> list[str]:
    return [note for note in notes if note not in said]


@lru_cache(maxsize=4)  # so that reloading a page costs next to nothing until its report changes
def _body(key: str, content: str, project_slug: str, downloads: tuple[Link, ...]) -> str:
    report = ShownReport(key, content).report
    assert report
    lead = next((figure for figure in report.figures if figure.slug == report.headline.figure), None)
    filled = (table for table in report.tables if table.rows)
    tables = sorted(filled, key=lambda table: table.slug != report.headline.table)
    context = {
        "key": key,
        "project_slug": project_slug,
        "report": report,
        "lead": lead,
        "main": tables[0] if tables else None,
        "tables": tables[1:],
        "figures": [figure for figure in report.figures if figure is not lead],
        "downloads": downloads,
        "table_formats": [TABLE_FORMATS[name] for name in _DOWNLOADS],
        "figure_formats": FIGURE_FORMATS.values(),
    }
    return render_to_string("reports/body.html", context)


def _cells(table: Table, row: Mapping[str, Cell], project_slug: str) -> Iterator[_ShownCell]:
    for column in table.columns:
        url = _link(column, row, project_slug)
        yield _ShownCell(*cell_parts(row.get(column.key), column), column.style != "text", url)


def _link(column: Column, row: Mapping[str, Cell], project_slug: str) -> str:
    if column.link != "text" or not project_slug or not row.get("text"):
        return ""
    return f"{reverse('texts', args=[project_slug])}?{urlencode({'id': row['text']})}"
