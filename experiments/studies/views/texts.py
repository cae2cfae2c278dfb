"""A study's texts: the list of them, and the page that its kind gives each."""

from collections import Counter
from typing import Any

from django.core.paginator import Paginator
from django.db.models import Aggregate, Count, QuerySet, Sum
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_safe

from annotate.corpus.searching import title_contains
from experiments.kinds import analysis_of
from experiments.kinds.base.analysis import counted_on
from experiments.models import Stimulus, Study
from experiments.studies.views.access import study_page, study_view, with_material


@require_safe
@study_view
@with_material
def texts(request: HttpRequest, study: Study) -> HttpResponse:
    sampled = study.sampled.defer("record").filter(title_contains(request.GET.get("q", "")))
    page = Paginator(sampled.order_by("pk"), 50).get_page(request.GET.get("page"))
    shown = list(page)
    stimuli = Stimulus.objects.filter(text__in=shown)
    places, identical = _tally(stimuli, "text", Sum("item__quota")), _tally(stimuli.filter(is_asked=False), "text")
    counted = _tally(counted_on(shown), "stimulus__text")
    rows = [(text, counted[text.pk], places[text.pk], identical[text.pk]) for text in shown]
    columns = {"has_slots": any(text.slots for text in shown), "has_identical": bool(identical)}
    return study_page(request, study, "studies/texts.html", "Texts", page=page, rows=rows, **columns)


@study_view
@with_material
def text(request: HttpRequest, study: Study, text_pk: int) -> HttpResponse:
    sampled = get_object_or_404(study.sampled, pk=text_pk)
    around = {
        "sampled": sampled,
        "previous": study.sampled.filter(pk__lt=text_pk).order_by("pk").values_list("pk", flat=True).last(),
        "next": study.sampled.filter(pk__gt=text_pk).order_by("pk").values_list("pk", flat=True).first(),
    }
    own = analysis_of(study).text_page(request, sampled)
    if isinstance(own, HttpResponse):
        return own
    return study_page(request, study, [f"kinds/{study.kind}/text.html", "kinds/text.html"], "Texts", **around, **own)


def _tally(rows: QuerySet[Any], by: str, total: Aggregate | None = None) -> Counter[int]:
    return Counter(dict(rows.values_list(by).annotate(total=total or Count("pk"))))
