"""Which texts wait for review, and in what order."""

import json

from django.db import connection
from django.db.models import Q, QuerySet

from annotate.models import Document, Item, Member, Place, Project
from reg_core.corpus import Mention
from reg_core.stats import disagreement

# Plain SQL, because these run whenever a text is finished.
_VERSIONS = f"""
    SELECT mentions FROM annotate_assignment JOIN annotate_place AS place ON place.id = place_id
    WHERE document_id = %s AND state = '{Place.State.COUNTED.value}'
"""
_UPDATE = """
    UPDATE annotate_document SET versions = %s, doubts = %s,
    disagreement = CASE WHEN has_gold THEN NULL ELSE CAST(%s AS DOUBLE PRECISION) END WHERE id = %s
"""


def update_queue(document: Document) -> None:
    """Call this, under the pool's lock, when a text's finished annotations have changed."""
    with connection.cursor() as cursor:
        cursor.execute(_VERSIONS, [document.pk])
        saved = [json.loads(marks) for (marks,) in cursor.fetchall()]  # checked when they were saved
        versions = [[Mention(m["start"], m["end"], m["role"], m["type"]) for m in marks] for marks in saved]
        doubts = sum(bool(mark.get("unsure") or mark.get("comment")) for marks in saved for mark in marks)
        cursor.execute(_UPDATE, [len(versions), doubts, disagreement(versions) if versions else None, document.pk])


def requeue(place: Place) -> None:
    """The same, for a surplus answer that has come to count. A study's places have no text to review."""
    for document in Document.objects.filter(item=place.item_id).only("pk"):
        update_queue(document)


def annotated(project: Project) -> QuerySet[Document]:
    """The texts without gold that someone has finished, most disagreement first."""
    return project.documents.filter(disagreement__isnull=False).order_by("-disagreement", "-pk")


def ready(project: Project) -> QuerySet[Document]:
    """Those that have all their annotators. For the shared subset, that is every annotator in the project."""
    return annotated(project).exclude(_lacks_annotators(project))


def ready_after(project: Project, disagreement: float, pk: int) -> QuerySet[Document]:
    """The queue below a position in it, so that a text that was left for later does not keep coming back."""
    return ready(project).filter(Q(disagreement__lt=disagreement) | Q(pk__lt=pk), disagreement__lte=disagreement)


def incomplete(project: Project) -> QuerySet[Document]:
    return annotated(project).filter(_lacks_annotators(project))


def doubted(project: Project) -> QuerySet[Document]:
    return annotated(project).filter(doubts__gt=0)


def unanimous(project: Project) -> QuerySet[Document]:
    return ready(project).filter(disagreement=0, doubts=0)


def skipped(project: Project) -> QuerySet[Document]:
    skips = project.assignments.exclude(skip_reason="").values("document")
    return Document.objects.filter(pk__in=skips, has_gold=False).order_by("-pk")


def _lacks_annotators(project: Project) -> Q:
    shared = Item.objects.filter(pool=project.pool_id, tier=Item.Tier.FOR_EVERYONE)
    everyone = project.members.filter(role=Member.Role.ANNOTATOR).count()
    return Q(versions__lt=project.per_text) | Q(versions__lt=everyone, item__in=shared)
