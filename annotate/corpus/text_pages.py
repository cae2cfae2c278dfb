"""The pages of one text: reading it, correcting it and deleting it."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotate.base.access import researcher_view
from annotate.base.accounts.names import display_name
from annotate.base.forms import errors_as_messages, errors_on, posted
from annotate.base.once import once
from annotate.corpus import correcting
from annotate.corpus.forms import CorrectionForm
from annotate.models import Project
from reg_core.entities import aligned
from reg_core.records import read_text
from reg_core.roles import role_definition, roles_in
from reg_core.wording import count


@researcher_view
def text(request: HttpRequest, project: Project, document_id: int) -> HttpResponse:
    document = get_object_or_404(project.documents, pk=document_id)
    assignments = document.assignments.exclude(place=None).select_related("annotator", "place").order_by("pk")
    start = document.as_text(None if document.has_gold else document.given_marks)
    # With one list of entities, each has the same number and colour in every version.
    gold, *texts = aligned([start, *(each.as_text() for each in assignments)])
    versions = list(zip(assignments, texts, strict=True))
    used = (mention.role for each in (gold, *texts) for mention in each.mentions)
    earlier = document.earlier_versions.order_by("pk")
    context = {
        "project": project,
        "document": document,
        "gold": gold,
        "versions": versions,
        "chains": gold.chains().items() if len(gold.entities) > 1 else (),
        "roles": [role_definition(role) for role in roles_in(used)],
        "earlier": [(version, [read_text(record) for record in version.records]) for version in earlier],
    }
    return render(request, "corpus/text.html", context)


@once
@researcher_view
def correct(request: HttpRequest, project: Project, document_id: int) -> HttpResponse:
    document = get_object_or_404(project.documents, pk=document_id)
    form, at_stake = CorrectionForm(posted(request), document), []
    if form.is_valid():
        before, body, given = correcting.revision_of(document), document.body, form.cleaned_data
        warned_of = request.POST.get("may_lose", "")  # sent by the button under the warning
        may_lose = int(warned_of[:9]) if warned_of.isdecimal() else 0
        with errors_on(form):
            try:
                lost = correcting.correct_text(document, given["revision"], given, may_lose)
            except correcting.MarksDoNotFit as refusal:
                at_stake = refusal.marks
            else:
                if before == correcting.revision_of(document):
                    messages.info(request, "Nothing was changed.")
                else:
                    messages.success(request, _about_body(lost) if body != document.body else "The text is corrected.")
                return redirect(document)
    context = {"project": project, "document": document, "form": form, "at_stake": at_stake}
    return render(request, "corpus/correct.html", context)


def _about_body(lost: list[correcting.LostMark]) -> str:
    if not lost:
        return "The body is corrected, and no saved mark was lost."
    advice = " Correct the gold to mark those words again." if any(not mark.owner for mark in lost) else ""
    return f"The body is corrected, without {count(len(lost), 'mark')} that no longer fitted.{advice}"


@once
@researcher_view
def delete(request: HttpRequest, project: Project, document_id: int) -> HttpResponse:
    document = get_object_or_404(project.documents, pk=document_id)
    if request.method == "POST":
        with errors_as_messages(request):
            correcting.delete_text(document)
            messages.success(request, f"You have deleted “{document.title}”.")
        return redirect("texts", project.slug)
    annotations = document.assignments.exclude(place=None).exclude(mentions=[], finished_at=None).count()
    return render(request, "corpus/delete.html", {"project": project, "document": document, "annotations": annotations})


@once
@researcher_view
def delete_marks(request: HttpRequest, project: Project, document_id: int, assignment_id: int) -> HttpResponse:
    document = get_object_or_404(project.documents, pk=document_id)
    assignment = document.assignments.exclude(place=None).filter(pk=assignment_id).first()
    if not assignment:
        messages.info(request, "Those marks have been deleted already.")
    elif request.method == "POST":
        with errors_as_messages(request):
            correcting.delete_marks(assignment)
            messages.success(request, f"You have deleted the marks of {display_name(assignment.annotator.username)}.")
    else:
        context = {"project": project, "document": document, "assignment": assignment}
        return render(request, "corpus/delete_marks.html", context)
    return redirect(document)
