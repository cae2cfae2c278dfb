"""Getting a project's texts out."""

import tempfile
from collections.abc import Iterator
from typing import Literal

from django.core.files.storage import default_storage
from django.urls import reverse

from annotate.base import jobs
from annotate.base.storage import prefix_of, save_file
from annotate.corpus.selectors import counted_assignments, marked_texts, texts_of
from annotate.models import Place, Project
from reg_core.corpus import Text
from reg_core.formats import FORMATS, stream_texts

Marks = Literal["gold", "all"]
EXPORT_FORMATS = {name: format for name, format in FORMATS.items() if format.writable}


def exported_texts(project: Project, marks: Marks) -> Iterator[Text]:
    """Every text with its gold, or each finished annotation that counts."""
    return texts_of(project.documents.all()) if marks == "gold" else marked_texts(counted_assignments(project))


def export_notes(project: Project, marks: Marks) -> list[str]:
    if marks == "gold":
        missing = project.documents.filter(has_gold=False).count()
        return [f"Texts with no gold yet, written without marks: {missing:,}."] if missing else []
    surplus = project.pool.places.filter(state=Place.State.SURPLUS).count()
    return [f"Annotations left out because they came after their text was full: {surplus:,}."] if surplus else []


def stored_export(project: Project, marks: str, format: str) -> str:
    return f"{prefix_of(project)}/exports/{marks}-{format}"


@jobs.named("export_project")
def export_project(attempt: jobs.Attempt, marks: Marks, format: str) -> jobs.Outcome:
    """A job rather than a plain download, so that its page can say what the format could not hold."""
    project = attempt.project
    total = project.documents.count() if marks == "gold" else counted_assignments(project).count()
    notes, name = export_notes(project, marks), stored_export(project, marks, format)
    with tempfile.TemporaryFile() as file:
        file.writelines(stream_texts(attempt.each(exported_texts(project, marks), total), format, notes))
        default_storage.delete(name)
        save_file(name, file)
    url = reverse("export-file", args=[project.slug, marks, format])
    return jobs.Outcome(f"The file is ready. Texts in it: {total:,}.", url, notes, action="Download")
