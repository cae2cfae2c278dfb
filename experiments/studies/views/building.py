"""The list of studies, and making and changing one."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from annotate.base.access import researcher_view
from annotate.base.forms import ConfirmName, errors_as_messages, errors_on, posted
from annotate.base.once import once
from annotate.base.projects.services import free_slug
from annotate.corpus.selectors import gold_documents
from annotate.models import Project
from experiments.design.table import TableFile
from experiments.kinds import KINDS, kind_of
from experiments.models import Study
from experiments.studies import services
from experiments.studies.forms import BuilderForm, StudyFileForm
from experiments.studies.selectors import counted_studies, under_way
from experiments.studies.settings import apply_settings, read_toml
from experiments.studies.views.access import study_page, study_view

_FROM_TABLE = "-table"


@require_safe
@researcher_view
def studies(request: HttpRequest, project: Project) -> HttpResponse:
    page = Paginator(counted_studies(project).order_by("-pk"), 50).get_page(request.GET.get("page"))
    kinds = [parts.kind(Study(project=project)) for parts in KINDS.values()]
    context = {"project": project, "page": page, "kinds": kinds, "has_gold": gold_documents(project).exists()}
    return render(request, "studies/studies.html", context)


@once
@researcher_view
def create(request: HttpRequest, project: Project, way: str) -> HttpResponse:
    name, from_table = way.removesuffix(_FROM_TABLE), way.endswith(_FROM_TABLE)
    if name not in KINDS:
        raise Http404
    study = Study(project=project, slug=free_slug(f"{project.slug[:25]} {name}"), kind=name)
    _suggest(study, from_table)
    form = BuilderForm(request, study, from_table)
    if form.is_valid():
        with form.refusals():
            return redirect(services.create_study({"kind": study.kind, **form.settings()}, project, may_wait=True))
    return render(request, "studies/create.html", {"project": project, "form": form, "kind": study.kind})


@once
@researcher_view
def create_from_file(request: HttpRequest, project: Project) -> HttpResponse:
    form = StudyFileForm(posted(request), request.FILES or None)
    if form.is_valid():
        with errors_on(form, "file"):
            settings = read_toml(form.cleaned_data["file"].read())
            if form.cleaned_data["slug"]:
                settings["slug"] = form.cleaned_data["slug"]
            if table := form.cleaned_data["passages"]:
                settings["passages"] = TableFile(table.read(), form.cleaned_data["encoding"] or "utf-8")
            return redirect(services.create_study(settings, project, may_wait=True))
    return render(request, "studies/from_file.html", {"project": project, "form": form})


@once
@study_view
def change(request: HttpRequest, study: Study) -> HttpResponse:
    form = BuilderForm(request, study, from_table=study.has_table)
    if form.is_valid():
        with form.refusals():
            has_changed = services.change_study(study, form.settings(), may_wait=True)
            messages.success(request, "The settings are saved." if has_changed else "No setting was changed.")
            return redirect(study)
        study.refresh_from_db()
    return study_page(request, study, "studies/settings.html", "Settings", form=form)


@once
@study_view
def delete(request: HttpRequest, study: Study) -> HttpResponse:
    form = ConfirmName(request, study.slug) if services.is_in_use(study) else None
    if request.method == "POST" and (not form or form.is_valid()):
        with errors_as_messages(request):
            services.delete_study(study, form.cleaned_data["name"] if form else "")
            messages.success(request, f"“{study.slug}” has been deleted.")
        return redirect("studies", study.project.slug)
    people = {"people": study.participants.count(), "under_way": under_way(study).count()}
    return study_page(request, study, "studies/delete.html", "Settings", form=form, **people)


def _suggest(study: Study, from_table: bool) -> None:
    """Give an unsaved study what the builder starts from."""
    if not from_table:
        gold = gold_documents(study.project).count()
        study.sample = "10%" if gold >= 100 else str(min(max(gold // 2, 1), 10))
    apply_settings(study, kind_of(study).suggestions(from_table))
