"""A model's pages: training, uploading, running and deleting."""

import json

from django.contrib import messages
from django.core.files.storage import default_storage
from django.db.models import Count, Q
from django.http import FileResponse, Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.text import slugify
from django.views.decorators.http import require_safe

from annotate.base import jobs
from annotate.base.access import researcher_view, signed_in
from annotate.base.forms import errors_as_messages, errors_on, posted
from annotate.base.once import once
from annotate.corpus.selectors import gold_documents
from annotate.models import Project
from experiments.models.runs import TrainedModel
from experiments.systems.models import forms, store
from experiments.systems.models.profiles import start_fetching
from experiments.systems.models.running import run_of, start_running
from experiments.systems.models.splitting import delete_split, split_gold, start_drawing, unsplit_documents
from experiments.systems.models.training import start_training
from experiments.systems.models.uploading import start_model_upload
from experiments.systems.selections import held_out, training_documents


def find_model(project: Project, model_id: int) -> TrainedModel:
    return get_object_or_404(project.trained_models.select_related("job"), pk=model_id)


@once
@researcher_view
def train(request: HttpRequest, project: Project) -> HttpResponse:
    form = forms.TrainForm(project, posted(request), request.FILES or None, initial={"split": request.GET.get("split")})
    if form.is_valid():
        with errors_on(form):
            files = form.cleaned_data["corpus"], form.cleaned_data["embeddings"]
            return redirect(start_training(project, signed_in(request), form.choices(), *files))
    return render(request, "systems/models/train.html", {"project": project, "form": form, **training_facts(project)})


@once
@researcher_view
def upload_model(request: HttpRequest, project: Project) -> HttpResponse:
    form = forms.ModelUploadForm(posted(request), request.FILES or None)
    if form.is_valid():
        with errors_on(form, "name"):
            name, file = form.cleaned_data["name"], form.cleaned_data["file"]
            return redirect(start_model_upload(project, signed_in(request), name, file))
    return render(request, "systems/models/upload_model.html", {"project": project, "form": form})


@once
@researcher_view
def split(request: HttpRequest, project: Project) -> HttpResponse:
    """One form splits the texts that have no split, and the other draws a split of all references."""
    draws = "draw-by" in request.POST
    form, draw = forms.SplitForm(None if draws else posted(request)), forms.DrawForm(request.POST if draws else None)
    if draw.is_valid():
        with errors_on(draw):
            return redirect(start_drawing(project, signed_in(request), **draw.cleaned_data))
    if form.is_valid():
        with errors_on(form):
            sizes = split_gold(project, form.cleaned_data["seed"])
            messages.success(
                request, "Split the texts: {train:,} train, {dev:,} dev and {test:,} test.".format_map(sizes)
            )
            return redirect("systems", project.slug)
    context = {
        "project": project,
        "form": form,
        "draw": draw,
        "unsplit_count": unsplit_documents(project).count(),
        "has_gold": gold_documents(project).exists(),
        "has_models": project.trained_models.exists(),
    }
    return render(request, "systems/models/split.html", context)


@once
@researcher_view
def delete_drawn_split(request: HttpRequest, project: Project, pk: int) -> HttpResponse:
    drawn = get_object_or_404(project.reference_splits, pk=pk)
    if request.method != "POST":
        return render(request, "systems/delete.html", {"project": project, "name": drawn, "kind": "split"})
    with errors_as_messages(request):
        delete_split(drawn)
        messages.success(request, f"Deleted the split “{drawn}”.")
    return redirect("systems", project.slug)


@once
@researcher_view
def profiles(request: HttpRequest, project: Project) -> HttpResponse:
    form = forms.ProfilesForm(posted(request))
    if form.is_valid():
        return redirect(start_fetching(project, signed_in(request), form.cleaned_data["contact"]))
    counts = project.documents.aggregate(texts=Count("pk"), lacking=Count("pk", filter=Q(profile="")))
    return render(request, "systems/models/profiles.html", {"project": project, "form": form, **counts})


@once
@researcher_view
def model_page(request: HttpRequest, project: Project, model_id: int) -> HttpResponse:
    jobs.fail_abandoned()
    model = find_model(project, model_id)
    form = forms.RunForm(model, posted(request))
    if form.is_valid() and not model.asks_server:  # those start from their preview page
        with errors_on(form):
            run = run_of(model, form.cleaned_data.get("free", False))
            return redirect(start_running(project, signed_in(request), [run], form.cleaned_data["texts"]))
    settings = [f"{key}={json.dumps(value)}" for key, value in sorted(model.settings.items()) if key != "prompt"]
    unanswered = model.runs.filter(texts__is_complete=False).values("texts__document").distinct().count()
    context = {"project": project, "model": model, "form": form, "settings": settings, "unanswered": unanswered}
    return render(request, "systems/models/model.html", context)


@require_safe
@researcher_view
def download_model(request: HttpRequest, project: Project, model_id: int) -> HttpResponseBase:
    model = find_model(project, model_id)
    if not model.is_ready:
        raise Http404
    file_name = f"{slugify(model.name) or model.system}.zip"
    return FileResponse(default_storage.open(model.folder), as_attachment=True, filename=file_name)


@once
@researcher_view
def delete_model(request: HttpRequest, project: Project, model_id: int) -> HttpResponse:
    model = find_model(project, model_id)
    if request.method != "POST":
        return render(request, "systems/delete.html", {"project": project, "name": model.name, "kind": "model"})
    with errors_as_messages(request):
        store.delete_model(model)
        messages.success(request, f"Deleted the model “{model.name}”.")
    return redirect("systems", project.slug)


def training_facts(project: Project) -> dict[str, int]:
    return {
        "training_count": training_documents(project).count(),
        "has_gold": gold_documents(project).exists(),
        "should_split": unsplit_documents(project).exists()
        and not (held_out(project) or project.reference_splits.exists()),
    }
