"""The coders' pages, and the study's tab on which a researcher reviews their codes."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.http import require_safe

from annotate.base.access import membership, signed_in
from annotate.base.downloads import download
from annotate.base.forms import SmallFileField, encoding_field, errors_on, posted
from experiments.coding import sheets
from experiments.coding.answers import coded_analysis, distinct_answers, studies_to_code
from experiments.coding.api import study_to_code
from experiments.coding.services import known_as, settle
from experiments.kinds.base.coding import Coded, CodedAnalysis, Labels
from experiments.models import Coding, Study
from experiments.studies.views.access import study_page, study_view
from reg_core.wording import count, listing

_PAGE_SIZE = 100  # with eight codes each, this stays under the 1,000 fields that Django takes in one form
_TAKE_BACK = "|"  # which no label holds


_LISTS: dict[str, Callable[[Coded], bool]] = {
    "disputed": lambda coded: bool(coded.counted) and coded.has("disputed"),
    "uncoded": lambda coded: bool(coded.counted) and coded.has("uncoded"),
    "other or unclear": lambda coded: any(each.label in ("other", "unclear") for each in coded.verdicts.values()),
    "settled": lambda coded: coded.has("settled"),
    "all": lambda coded: True,
}


class UploadForm(forms.Form):
    file = SmallFileField(label="Spreadsheet", help_text="CSV or XLSX. An empty cell changes nothing.")
    coder = forms.CharField(required=False, max_length=100, help_text="Whose codes they are, where a row names nobody.")
    encoding = encoding_field(required=False)


@require_safe
def to_code(request: HttpRequest, slug: str) -> HttpResponse:
    project = membership(signed_in(request), slug).project
    studies = studies_to_code(project)
    if len(studies) == 1:
        return redirect("code", slug, studies[0].slug)
    return render(request, "coding/studies.html", {"project": project, "studies": studies})


@require_safe
@ensure_csrf_cookie
def code(request: HttpRequest, slug: str, study: str) -> HttpResponse:
    found, member = study_to_code(request, slug, study), membership(signed_in(request), slug)
    own = Coding.objects.filter(answer__study=found, coder=known_as(found, member.user))
    names = coded_analysis(found).code_names
    done = own.filter(labels__has_keys=names).count()
    context = {"project": member.project, "member": member, "study": found, "done": done, "code_names": names}
    return render(request, "coding/code.html", context)


@study_view
def review(request: HttpRequest, study: Study) -> HttpResponse:
    analysis = coded_analysis(study)
    if request.method == "POST":
        if changed := settle(study, _decisions(request)):
            messages.success(request, f"The codes of {count(changed, 'answer')} were changed.")
        else:
            messages.info(request, "No code was changed.")
        return redirect(request.get_full_path())
    answers = distinct_answers(analysis)
    lists = {name: list(filter(keep, answers)) for name, keep in _LISTS.items()}
    shown = request.GET.get("show", "")
    shown = shown if shown in lists else "disputed" if lists["disputed"] else "all"
    page, names = Paginator(lists[shown], _PAGE_SIZE).get_page(request.GET.get("page")), sheets.coder_names(study)
    context = {
        "page": page,
        "rows": [_row(analysis, coded, names) for coded in page],
        "lists": {name: len(listed) for name, listed in lists.items()},
        "shown": shown,
        "take_back": _TAKE_BACK,
    }
    return study_page(request, study, "coding/review.html", "Coding", **context)


@require_safe
@study_view
def download_codes(request: HttpRequest, study: Study) -> HttpResponseBase:
    name, sheet = ("to-code", sheets.blank_sheet) if "blank" in request.GET else ("codes", sheets.full_sheet)
    return download(sheet(coded_analysis(study)), f"{study.slug}-{name}.csv", "text/csv; charset=utf-8")


@study_view
def upload_codes(request: HttpRequest, study: Study) -> HttpResponse:
    coded_analysis(study)
    form = UploadForm(posted(request), request.FILES or None)
    if form.is_valid():
        with errors_on(form, "file"):
            sent = form.cleaned_data
            done = sheets.upload_codes(study, sent["file"].read(), sent["coder"], sent["encoding"] or "utf-8")
            messages.success(request, f"The file had codes for {count(done.answers, 'answer')}, which are stored.")
            if done.unmatched:
                left = f"{count(len(done.unmatched), 'row')} matched no answer of this study"
                messages.warning(request, f"{left}: {listing(done.unmatched)}.")
            return redirect("study-coding", study.project.slug, study.slug)
    return study_page(request, study, "coding/upload.html", "Coding", form=form)


def _decisions(request: HttpRequest) -> dict[str, Labels]:
    """An unchanged drop-down sends an empty value, so a stale tab cannot undo a decision made in another."""
    decisions: dict[str, Labels] = defaultdict(dict)
    for field, label in request.POST.dict().items():
        answer, _, name = field.partition(" ")
        if label:
            decisions[answer][name] = "" if label == _TAKE_BACK else str(label)
    return decisions


def _row(analysis: CodedAnalysis[Any], coded: Coded, names: dict[int, str]) -> dict[str, Any]:
    codes = []
    for each in coded.codes:
        votes = [(names.get(coding.coder_id, ""), label) for coding, label in coded.people(each)]
        by_rule = coded.by_rule[each.name] if coded.rule_votes(each) else ""
        codes.append({"code": each, "verdict": coded.verdicts[each.name], "votes": votes, "by_rule": by_rule})
    return {"prompt": analysis.prompt(coded.typed), "coded": coded, "codes": codes}
