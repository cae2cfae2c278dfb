"""The list of studies, and making and changing one."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from annotate.base.access import researcher_view
from annotate.base.downloads import download
from annotate.base.forms import errors_on, posted
from annotate.base.once import once
from annotate.base.projects.services import free_slug
from annotate.corpus.searching import documents_matching, filter_of
from annotate.corpus.selectors import gold_documents
from annotate.models import Document, Project
from experiments.builder.forms import BuilderForm, StudyFileForm
from experiments.builder.preview import Unsaved, layout_of, pages_of, participant_page, with_settings
from experiments.builder.uploads import content_of
from experiments.design.table import TableFile
from experiments.kinds import KINDS, kind_of
from experiments.models import Study
from experiments.studies import planning, services
from experiments.studies.selectors import counted_studies
from experiments.studies.settings import apply_settings, read_toml
from experiments.studies.views.access import study_page, study_view
from experiments.studies.views.planning import GoalForm

_FROM_TABLE = "-table"
# A form that is sent by one of these buttons is shown again, and not saved.
_LOOK, _PROPOSE = "look", "propose"


@require_safe
@researcher_view
def studies(request: HttpRequest, project: Project) -> HttpResponse:
    page = Paginator(counted_studies(project).order_by("-pk"), 50).get_page(request.GET.get("page"))
    kinds = [parts.kind(Study(project=project)) for parts in KINDS.values()]
    context = {"project": project, "page": page, "kinds": kinds, "has_gold": gold_documents(project).exists()}
    if request.GET.get("from") == "texts":
        matching = _listed_gold(request, project).count()
        query = f"?{request.GET.urlencode()}" if matching else ""
        context |= {"is_from_texts": True, "matching": matching, "query": query}
    return render(request, "studies/studies.html", context)


@require_safe
@researcher_view
def template(request: HttpRequest, project: Project, way: str) -> HttpResponseBase:
    if way not in KINDS or not KINDS[way].kind.example_table:
        raise Http404
    # The byte-order mark has Excel keep the file in UTF-8.
    return download(["\ufeff", KINDS[way].kind.example_table], f"{way}-stimuli.csv", "text/csv; charset=utf-8")


@once
@researcher_view
def create(request: HttpRequest, project: Project, way: str) -> HttpResponse:
    name, from_table = way.removesuffix(_FROM_TABLE), way.endswith(_FROM_TABLE)
    if name not in KINDS:
        raise Http404
    study = Study(project=project, slug=free_slug(f"{project.slug[:25]} {name}"), kind=name)
    suggested = kind_of(study).suggestions(from_table) | ({} if from_table else _suggested_sample(request, project))
    apply_settings(study, suggested)
    form, layout = BuilderForm(request, study, from_table), None
    if form.is_valid() and _LOOK not in request.POST:
        with form.refusals():
            made = services.create_study({"kind": name, **suggested, **form.settings()}, project, may_wait=True)
            return redirect(made if made.drawing else f"{made.get_absolute_url()}settings/#people")
    if form.table and not form.errors.keys() - {"slug"}:
        with form.refusals():
            layout = layout_of(with_settings(study, form.settings(), form.table), form.table)
    context = {"project": project, "form": form, "kind": form.kind, "step": form.steps()[0], "layout": layout}
    return render(request, "studies/create.html", context)


@once
@researcher_view
def create_from_file(request: HttpRequest, project: Project) -> HttpResponse:
    form = StudyFileForm(posted(request), request.FILES or None)
    if form.is_valid():
        with errors_on(form, "file"):
            settings = read_toml(content_of(form.cleaned_data["file"]))
            if form.cleaned_data["slug"]:
                settings["slug"] = form.cleaned_data["slug"]
            if table := form.cleaned_data["passages"]:
                settings["passages"] = TableFile(content_of(table), form.cleaned_data["encoding"] or "utf-8")
            return redirect(services.create_study(settings, project, may_wait=True))
    return render(request, "studies/from_file.html", {"project": project, "form": form})


@once
@study_view
def change(request: HttpRequest, study: Study) -> HttpResponse:
    form = BuilderForm(request, study, study.has_table)
    if form.is_valid() and not request.POST.keys() & {_LOOK, _PROPOSE}:
        with form.refusals():
            has_changed = services.change_study(study, form.settings(), may_wait=True)
            messages.success(request, "The settings are saved." if has_changed else "No setting was changed.")
            return redirect(study)
        study.refresh_from_db()
    unsaved = Unsaved(study)
    if form.is_bound and (not form.errors or _LOOK in request.POST):
        with form.refusals():
            unsaved = with_settings(study, form.settings(), form.table)
    context = _plan(request, form, unsaved) if study.is_draft and not study.drawing else {}
    pages = pages_of(unsaved.study)
    shown = next(name for name in (request.POST.get("shown"), "trial", "consent") if name in pages)
    context |= {
        "form": form,
        "steps": form.steps("people" if _PROPOSE in request.POST else ""),
        "unsaved": unsaved,
        "layout": layout_of(unsaved, form.table) if form.table and not form.errors else None,
        "pages": pages,
        "shown": shown,
        "participant_page": participant_page(request, study, unsaved, shown),
    }
    return study_page(request, study, "studies/settings.html", "Settings", **context)


def _plan(request: HttpRequest, form: BuilderForm, unsaved: Unsaved) -> dict[str, Any]:
    """The plan for what the form holds. If one was asked for, a proposal goes into the form first."""
    study = form.study
    changes = {} if unsaved.study is study else form.settings()
    # A plan is for the material that is stored, which another table or other factors would replace.
    if not changes.keys().isdisjoint({"passages", "factors", "between"}):
        return {}
    plan, proposal = planning.plan_of(study, changes), None
    goal = GoalForm(request.POST if _PROPOSE in request.POST else None, plan)
    if goal.is_valid() and not form.errors:
        with errors_on(goal, "amount"):
            plan = proposal = goal.proposal(study, changes)
            form.fill(proposal.settings)
    return {"plan": plan, "goal_form": goal, "proposed": proposal}


def _listed_gold(request: HttpRequest, project: Project) -> QuerySet[Document]:
    return documents_matching(project, request.GET).filter(has_gold=True).exclude(gold=[])


def _suggested_sample(request: HttpRequest, project: Project) -> dict[str, Any]:
    """The texts that the Texts page listed, if the researcher came from there, or else a small share."""
    wanted = filter_of(request.GET).keys() - {"gold"} if request.GET.get("from") == "texts" else set()
    if wanted == {"split"}:
        return {"split": request.GET["split"], "sample": "100%"}
    if wanted:
        return {"texts": list(_listed_gold(request, project).values_list("text_id", flat=True)), "sample": "100%"}
    gold = gold_documents(project).count()
    return {"sample": "10%" if gold >= 100 else min(max(gold // 2, 1), 10)}
