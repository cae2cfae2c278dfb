"""A project's texts as `Text`s, read a piece at a time."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from django.db.models import Func, IntegerField, QuerySet

from annotate.base.accounts.names import display_name
from annotate.models import Assignment, Document, Place, Project
from reg_core.corpus import SPLITS, Text

_CHUNK = 500


class ArrayLength(Func):
    """The number of records in a JSON field, such as a text's marks."""

    function, output_field = "json_array_length", IntegerField()

    def as_postgresql(self, compiler: Any, connection: Any) -> Any:
        return self.as_sql(compiler, connection, function="jsonb_array_length")


def texts_of(documents: QuerySet[Document]) -> Iterator[Text]:
    for document in documents.order_by("pk").iterator(_CHUNK):
        text = document.as_text()
        yield replace(text, empty_gold=True) if document.has_gold and not text.mentions else text


def subdomains(project: Project) -> list[str]:
    return list(project.documents.values_list("subdomain", flat=True).distinct().order_by("subdomain"))


def splits(project: Project) -> list[str]:
    """Train, dev and test in that order, and then any others."""
    used = set(project.documents.values_list("split", flat=True).distinct())
    return [*(split for split in SPLITS if split in used), *sorted(used - set(SPLITS))]


def gold_documents(project: Project) -> QuerySet[Document]:
    return project.documents.filter(has_gold=True)


def counted_assignments(project: Project) -> QuerySet[Assignment]:
    """The finished work that agreement is computed from: no practice, drafts or surplus."""
    return project.assignments.filter(place__state=Place.State.COUNTED)


def marked_texts(assignments: QuerySet[Assignment]) -> Iterator[Text]:
    """A text for each assignment, with that annotator's own marks."""
    rows = (
        assignments.select_related("document", "annotator")
        .defer("document__gold", "document__entities")
        .order_by("document_id", "pk")
    )
    for row in rows.iterator(_CHUNK):
        yield replace(row.as_text(display_name(row.annotator.username)), suggested=row.suggested)
