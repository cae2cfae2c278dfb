"""A run's pages: downloading the slots, uploading an output, and deleting."""

from django import forms
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_safe

from annotate.base.access import researcher_view, signed_in
from annotate.base.downloads import download
from annotate.base.forms import encoding_field, errors_as_messages, errors_on, posted
from annotate.base.once import once
from annotate.models import Project
from experiments.systems.forms import TextsForm, name_field
from experiments.systems.outputs import store
from experiments.systems.outputs.matching import ORDERS
from experiments.systems.outputs.slots import slots_as_csv, slots_as_jsonl
from experiments.systems.outputs.uploading import Upload, start_output_upload


class OutputUploadForm(TextsForm):
    name = name_field("As tables and studies will show it. An earlier upload’s name adds to that run.", required=True)
    file = forms.FileField(
        label="Output",
        help_text="A line for each slot, in order, with _ for a non-realised one. "
        "Or the file of slots, with each expression filled in.",
    )
    task = forms.ChoiceField(
        label="Did the system see the options?",
        required=False,
        choices={"": "Go by the file’s slot_id", "chose": "Yes: it chose", "generated": "No: it generated"},
        help_text="Every table says which. For a file without slot_id, only you can tell.",
    )
    order = forms.ChoiceField(
        label="Order of the lines",
        required=False,
        choices={"": "The only one that fits", **ORDERS},
        help_text="For a file without slot_id. A published output for WebNLG follows that corpus’s files.",
    )
    overwrite = forms.BooleanField(label="Replace what this name already has for these texts", required=False)
    encoding = encoding_field()

    def upload(self) -> Upload:
        chosen = self.cleaned_data
        return Upload(chosen["name"], chosen["texts"].key, chosen["task"], chosen["overwrite"], chosen["order"])


@once
@researcher_view
def upload_output(request: HttpRequest, project: Project) -> HttpResponse:
    form = OutputUploadForm(project, posted(request), request.FILES or None, initial=request.GET.dict())
    if form.is_valid():
        with errors_on(form):
            file, encoding = form.cleaned_data["file"], form.cleaned_data["encoding"]
            return redirect(start_output_upload(project, signed_in(request), form.upload(), file, encoding))
    return render(request, "systems/outputs/upload_output.html", {"project": project, "form": form})


@require_safe
@researcher_view
def download_slots(request: HttpRequest, project: Project, texts: str, extension: str) -> HttpResponseBase:
    form = TextsForm(project, {"texts": texts})
    formats = {"csv": (slots_as_csv, "text/csv; charset=utf-8"), "jsonl": (slots_as_jsonl, "application/jsonl")}
    if not form.is_valid() or extension not in formats:
        raise Http404
    write, media_type = formats[extension]
    with_options = request.GET.get("options") != "false"
    name = f"{project.slug}-{texts}-{'slots' if with_options else 'slots-without-options'}.{extension}"
    return download(write(form.cleaned_data["texts"], with_options), name, media_type)


@once
@researcher_view
def delete_run(request: HttpRequest, project: Project, run_id: int) -> HttpResponse:
    run = get_object_or_404(project.runs, pk=run_id)
    if request.method != "POST":
        return render(request, "systems/delete.html", {"project": project, "name": run.name, "run": run, "kind": "run"})
    with errors_as_messages(request):
        store.delete_run(run)
        messages.success(request, f"Deleted the run “{run.name}”.")
    return redirect("systems", project.slug)
