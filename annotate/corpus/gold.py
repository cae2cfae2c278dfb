"""Giving a text its gold, taking it back, and handing it to annotators for the roles that it lacks."""

from dataclasses import replace
from itertools import chain

from django.contrib.auth.models import User
from django.db.models import F, JSONField, Q, QuerySet, TextField, Value
from django.db.models.functions import Cast
from django.db.models.lookups import Contains

from annotate.base import handout
from annotate.corpus.annotations import update_queue
from annotate.models import Document, Item, Project
from reg_core.corpus import Entity, Text
from reg_core.records import Record, entity_records, mention_records, read_entities, read_mentions
from reg_core.roles import UNKNOWN, roles_in

# Both databases print JSON with this spacing.
GOLD_LACKS_ROLES = Q(Contains(Cast("gold", TextField()), f'"role": "{UNKNOWN}"'))
_NO_MARKS = Value([], JSONField())


def read_gold(document: Document, mentions: object, entities: object = None) -> Text:
    """Check these records as the text's gold. Without `entities`, the text keeps its own."""
    listed = read_entities(document.entities if entities is None else entities, document.title)
    # A role that the project has given up stays valid on the texts that have it.
    stored = chain(document.gold, document.given_marks, *document.assignments.values_list("mentions", flat=True))
    roles = roles_in([*document.project.roles, *(mark["role"] for mark in stored)])
    marks = read_mentions(mentions, document.body, listed, roles, document.language)
    used = {mark.entity for mark in marks}
    kept = (*listed[:1], *(entity for entity in listed[1:] if entity.id in used or entity.profile))
    return replace(document.as_text([]), mentions=marks, entities=() if kept == (Entity("", document.title),) else kept)


def store_gold(document: Document, mentions: object, reviewer: User | None = None, entities: object = None) -> None:
    """Make these mention and entity records the text's gold. The text is then no longer handed out."""
    with handout.locked(document.project.pool_id):
        set_gold(document, read_gold(document, mentions, entities), reviewer)


def set_gold(document: Document, gold: Text, reviewer: User | None = None) -> None:
    """`store_gold`, for marks that have been checked. Call it under the pool's lock."""
    if not document.has_gold:
        document.given_entities = given_entities(document)
    document.gold, document.entities = mention_records(gold.mentions), entity_records(gold.entities)
    document.has_gold, document.disagreement, document.reviewed_by = True, None, reviewer
    document.save(update_fields=["gold", "entities", "given_entities", "has_gold", "disagreement", "reviewed_by"])
    # The subset that everyone does stays open: it is there for agreement, which needs no gold.
    handout.set_open(document.project.pool, Item.objects.filter(pk=document.item_id).exclude(quota=None), False)


def withdraw_gold(document: Document) -> None:
    """Send the text back to the review queue, or to annotators if it lacks some. They see nothing of the gold."""
    with handout.locked(document.project.pool_id):
        document.given_entities = given = given_entities(document)
        # A profile came from a file, and could not be typed in again.
        described = {entity["id"]: entity for entity in document.entities if entity.get("profile")}
        listed = {entity["id"]: entity for entity in given or document.entities[:1]}
        document.entities = list((listed | described).values())
        document.gold, document.has_gold, document.reviewed_by = [], False, None
        document.save(update_fields=["gold", "entities", "given_entities", "has_gold", "reviewed_by"])
        handout.set_open(document.project.pool, Item.objects.filter(pk=document.item_id), True)
        update_queue(document)


def given_entities(document: Document) -> list[Record]:
    """Those from which every annotator starts. Of a gold's list, only the main subject is for their eyes."""
    if document.given_entities is not None:
        return document.given_entities
    return document.entities[:1] if document.has_gold else document.entities


def awaiting_roles(project: Project) -> QuerySet[Document]:
    """The texts that were handed out for their roles, and that nobody has finished."""
    return project.documents.filter(has_gold=False, versions=0).exclude(given_marks=_NO_MARKS)


def hand_out_for_roles(project: Project, documents: QuerySet[Document]) -> int:
    """Make gold that lacks roles the marks from which annotators start. Returns for how many texts."""
    with handout.locked(project.pool_id):
        chosen = project.documents.filter(GOLD_LACKS_ROLES, pk__in=documents.values("pk"))
        annotated = list(chosen.filter(versions__gt=0).only("pk"))
        handout.set_open(project.pool, Item.objects.filter(document__in=chosen), True)
        handed_out = chosen.update(
            given_marks=F("gold"), given_entities=F("entities"), gold=[], has_gold=False, reviewed_by=None
        )
        for document in annotated:
            update_queue(document)
    return handed_out


def recall_without_roles(project: Project) -> int:
    """Undo `hand_out_for_roles` where nobody has finished. Returns for how many texts."""
    with handout.locked(project.pool_id):
        items = Item.objects.filter(document__in=awaiting_roles(project)).exclude(quota=None)
        handout.set_open(project.pool, items, False)
        return awaiting_roles(project).update(
            gold=F("given_marks"), entities=F("given_entities"), has_gold=True, given_marks=[], given_entities=None
        )
