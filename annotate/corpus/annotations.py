"""Locking a text, and what it records of its finished annotations so that the review queue need not read them."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db.models import Case, FloatField, QuerySet, When
from django.db.models.functions import Cast

from annotate.base import handout, precompiled
from annotate.models import Assignment, Document, Place
from reg_core.corpus import Mention, Text
from reg_core.entities import aligned
from reg_core.errors import InputError
from reg_core.records import Record, read_entities
from reg_core.stats import disagreement


@contextmanager
def locked_text(document: Document) -> Iterator[None]:
    """Lock the text's pool, and read the text again."""
    with handout.locked(document.project.pool_id):
        try:
            document.refresh_from_db()
        except Document.DoesNotExist:
            raise InputError(f"“{document.title}” has been deleted already") from None
        yield


def update_queue(document: Document) -> None:
    """Call this, under the pool's lock, when a text's finished annotations have changed."""
    saved = _counted_marks(document.pk)  # checked when they were saved
    versions = [_bare_text(*version) for version in saved]
    if any(mention.entity for text in versions for mention in text.mentions):
        versions = aligned(versions)
    doubts = sum(bool(mark.get("unsure") or mark.get("comment")) for marks, _ in saved for mark in marks)
    share = disagreement([text.mentions for text in versions], aligned=True) if versions else None
    _set_standing(document.pk, len(versions), doubts, share)


def _bare_text(marks: list[Record], entities: list[Record]) -> Text:
    mentions = tuple(Mention(m["start"], m["end"], m["role"], m["type"], m.get("entity", "")) for m in marks)
    return Text("", "", "", mentions=mentions, entities=read_entities(entities))


@precompiled.select
def _counted_marks(document_id: int) -> QuerySet[Assignment, tuple[list[Record], list[Record]]]:
    counted = Assignment.objects.filter(document=document_id, place__state=Place.State.COUNTED)
    return counted.order_by("pk").values_list("mentions", "entities")


@precompiled.update
def _set_standing(document_id: int, versions: int, doubts: int, disagreement: float | None) -> precompiled.Update:
    unless_gold = Case(When(has_gold=False, then=Cast(disagreement, FloatField())))  # type: ignore[arg-type]
    return Document.objects.filter(pk=document_id), {
        "versions": versions,
        "doubts": doubts,
        "disagreement": unless_gold,
    }


def requeue(place: Place) -> None:
    """`update_queue`, for a surplus answer that has come to count. A study's places have no text to review."""
    for document in Document.objects.filter(item=place.item_id).only("pk"):
        update_queue(document)
