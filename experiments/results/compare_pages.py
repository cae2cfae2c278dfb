"""Compare, and the pages that bring in a study from elsewhere: its answers, its paper's scores, and its names."""

from hashlib import sha256
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from annotate.base.access import signed_in
from annotate.base.forms import errors_on, posted
from annotate.base.once import once
from annotate.base.reports.store import INLINE_SIZE, current_report
from annotate.base.reports.uploads import AnswersForm
from experiments.models import ImportedResults, Study
from experiments.results import elsewhere
from experiments.results.archive import import_results, start_import_if_large
from experiments.results.comparison import StudyComparison, address_of, comparable_with, imported_kilobytes, name_of
from experiments.results.report import StudySource
from experiments.results.views import ZipForm
from experiments.studies.services import holds_answers
from experiments.studies.views.access import study_page, study_view
from reg_core.report import Findings, Report
from reg_core.stats.analyses.files import FILE_ANALYSES
from reg_core.stats.analyses.published import Blank, blanks, published_findings

_KINDS_OF_NAME = {"measure": "Scales", "factor": "Factors", "level": "Systems and conditions"}


def _name_field() -> forms.CharField:
    return forms.CharField(
        label="What to call that study", max_length=50, help_text="Such as its first author and year."
    )


class _PaperForm(forms.Form):
    """A box for each number that the study has. Shares are typed in percent."""

    name = _name_field()
    participants = forms.IntegerField(label="Its participants", min_value=1, required=False, help_text="Optional.")

    def __init__(self, ours: Findings, *args: Any) -> None:
        super().__init__(*args)
        if any(measure.scale == "points" for measure in ours.measures):
            self.fields["lowest"] = forms.FloatField(label="The lowest point of its scale", initial=1)
            self.fields["highest"] = forms.FloatField(label="The highest point of its scale")
        self.about = [self[name] for name in self.fields]
        self._ours, self._blanks = ours, {self._key(blank): blank for blank in blanks(ours)}
        for key, blank in self._blanks.items():
            label = ", ".join(filter(None, [self._heading(blank), blank.name]))
            self.fields[key] = forms.FloatField(
                label=label, required=False, widget=forms.NumberInput({"aria-label": label})
            )

    @property
    def headings(self) -> list[str]:
        order = self._ours.names()["measure"]
        return [
            *dict.fromkeys(map(self._heading, sorted(self._blanks.values(), key=lambda b: order.index(b.measure.name))))
        ]

    def grid(self) -> list[tuple[str, list[Any]]]:
        """A row for each system and a column for each measure. Without systems, a row is a measure."""
        boxes = {(blank.name, self._heading(blank)): self[key] for key, blank in self._blanks.items()}
        if not any(names := dict.fromkeys(name for name, _ in boxes)):
            return [(heading, [boxes["", heading]]) for heading in self.headings]
        return [(name, [boxes.get((name, heading)) for heading in self.headings]) for name in names]

    @property
    def columns(self) -> list[str]:
        return self.headings if any(blank.name for blank in self._blanks.values()) else ["Score"]

    def findings(self) -> Findings:
        given = self.cleaned_data
        values = {
            (blank.measure.name, blank.name): given[key] / (100 if blank.measure.scale == "share" else 1)
            for key, blank in self._blanks.items()
            if given[key] is not None
        }
        ends = (given["lowest"], given["highest"]) if "lowest" in given else None
        return published_findings(self._ours, values, ends, given["participants"] or 0)

    @staticmethod
    def _key(blank: Blank) -> str:
        """By its names, since new answers may reorder the systems while someone types."""
        return "score-" + sha256(repr((blank.measure.name, blank.name)).encode()).hexdigest()[:12]

    @staticmethod
    def _heading(blank: Blank) -> str:
        return blank.measure.title + (" (%)" if blank.measure.scale == "share" else "")


class _MatchForm(forms.Form):
    """For each of their names, one of ours. Names that regweb itself gives, such as "system", need no choice."""

    def __init__(self, theirs: Findings, ours: Findings, matched: dict[str, dict[str, str]], *args: Any) -> None:
        super().__init__(*args)
        self._asked: dict[str, dict[str, str]] = {}
        for (kind, names), own in zip(theirs.names().items(), ours.names().values(), strict=True):
            is_ours = {"measure": any(each.label for each in theirs.measures), "factor": names == own == ["system"]}
            for place, name in enumerate([] if is_ours.get(kind) else names):
                self._asked.setdefault(kind, {})[name] = key = f"{kind}-{place}"
                choices = [("", "Leave it out"), *((each, each) for each in sorted(own))]
                initial = matched.get(kind, {}).get(name, "")
                self.fields[key] = forms.ChoiceField(label=name, choices=choices, initial=initial, required=False)

    def sections(self) -> list[tuple[str, list[Any]]]:
        return [(_KINDS_OF_NAME[kind], [self[key] for key in keys.values()]) for kind, keys in self._asked.items()]

    def matched(self) -> dict[str, dict[str, str]]:
        return {
            kind: {name: self.cleaned_data[key] for name, key in keys.items()} for kind, keys in self._asked.items()
        }


@study_view
def compare(request: HttpRequest, study: Study) -> HttpResponse:
    if slug := request.POST.get("remove"):
        is_removed = study.imported_results.filter(slug=slug).only("pk").delete()[0]
        messages.success(request, "Those results were removed." if is_removed else "They had already been removed.")
        return redirect(request.path)
    form = ZipForm(posted(request), request.FILES or None)
    if form.is_valid():
        with errors_on(form, "file"):
            upload = form.cleaned_data["file"]
            if job := start_import_if_large(upload, study.project, signed_in(request), compared_with=study):
                return redirect(job)
            return _to_compare(study, import_results(upload, study))
    others = {address_of(other): other for other in comparable_with(study)}
    chosen = request.GET.get("with") or next(iter(others), "")
    if chosen and chosen not in others:
        messages.info(request, "The study that you asked for has been deleted, or has no answers.")
        return redirect(request.path)
    other, has_answers = others.get(chosen), holds_answers(study)
    context = {
        "shown": current_report(StudyComparison(study, other)) if other and has_answers else None,
        "others": {address: name_of(each) for address, each in others.items()},
        "imported": other if isinstance(other, ImportedResults) else None,
    }
    return study_page(
        request, study, "results/compare.html", "Compare", chosen=chosen, form=form, has_answers=has_answers, **context
    )


@once
@study_view
def with_answers(request: HttpRequest, study: Study) -> HttpResponse:
    if not (ours := _findings(request, study)):
        return _to_compare(study)
    form = AnswersForm(FILE_ANALYSES.get(ours.analysis), posted(request), request.FILES or None)
    form.fields = {"name": _name_field(), **form.fields}
    if any(measure.scale == "points" for measure in ours.measures):  # the answers alone do not tell a scale's ends
        points = form.fields["scale_points"]
        points.required, points.help_text = True, "A range such as 1..7, or the words from lowest to highest."
    if form.is_valid():
        options = form.options()
        name, file = options.pop("name"), form.cleaned_data["file"]
        return redirect(elsewhere.start_reading_answers(study, signed_in(request), file, name, ours.analysis, options))
    return study_page(request, study, "results/compare_answers.html", "Compare", form=form)


@study_view
def with_paper(request: HttpRequest, study: Study) -> HttpResponse:
    if not (ours := _findings(request, study)):
        return _to_compare(study)
    form = _PaperForm(ours, posted(request))
    if form.is_valid():
        with errors_on(form):
            return _to_compare(study, elsewhere.keep_published(study, form.findings(), form.cleaned_data["name"]))
    return study_page(request, study, "results/compare_paper.html", "Compare", form=form)


@study_view
def match_names(request: HttpRequest, study: Study, other: str) -> HttpResponse:
    from reg_core.stats.analyses.comparison import matching
    from reg_core.stats.analyses.earlier import findings_of

    if not (imported := study.imported_results.defer("report").filter(slug=other).first()):
        messages.info(request, "Those results have been removed.")
        return _to_compare(study)
    if imported_kilobytes(imported) > INLINE_SIZE:
        messages.info(request, "Upload that zip again to match its names.")
        return _to_compare(study, imported)
    if not (ours := _findings(request, study)):
        return _to_compare(study, imported)
    theirs = findings_of(Report.from_record(imported.report))
    form = _MatchForm(theirs, ours, imported.matched or matching(theirs, ours), posted(request))
    if not form.fields:
        return _to_compare(study, imported)
    if form.is_valid():
        with errors_on(form):
            elsewhere.match_names(imported, form.matched())
            return _to_compare(study, imported)
    return study_page(request, study, "results/compare_names.html", "Compare", form=form, name=name_of(imported))


def _findings(request: HttpRequest, study: Study) -> Findings | None:
    """The study's own, which say what there is to match. Without any, a message says why."""
    shown = current_report(StudySource(study)) if holds_answers(study) else None
    if shown and shown.report and shown.report.findings and shown.report.findings.scores:
        return shown.report.findings
    waiting = "The study’s own results are being worked out. Try again in a moment."
    messages.info(request, waiting if shown and shown.job else "The study needs answers of its own first.")
    return None


def _to_compare(study: Study, other: ImportedResults | None = None) -> HttpResponse:
    page = reverse("compare-study", args=[study.project.slug, study.slug])
    return redirect(f"{page}?with={address_of(other)}" if other else page)
