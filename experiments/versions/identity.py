"""A text that is deleted and imported again is the same text: it is back in its studies, and in its split."""

from collections.abc import Sequence
from typing import Any

from django.db.models import Q

from annotate.models import Document, Project
from experiments.models import StudyText
from experiments.models.runs import DeletedText
from reg_core.systems.fingerprints import words_digest


def remember(document: Document, **_: Any) -> None:
    DeletedText.objects.create(
        project_id=document.project_id,
        text_id=document.text_id,
        words=words_digest(document.body),
        split=document.split,
    )


def recognise(project: Project, documents: Sequence[Document], **_: Any) -> None:
    """A new text is a deleted one if it has its id or its words. A split that its file gives comes first."""
    by_id = {document.text_id: document for document in documents}
    by_words = {words_digest(document.body): document for document in documents}
    earlier = DeletedText.objects.filter(Q(text_id__in=by_id) | Q(words__in=by_words), project=project)
    for deleted in earlier.order_by("-pk"):
        document = by_id.get(deleted.text_id) or by_words[deleted.words]
        by_id[deleted.text_id] = document
        if deleted.split and not document.split:
            document.split = deleted.split
            document.save(update_fields=["split"])
    # An item of an uploaded table has no slots, and its id is not a text's.
    waiting = list(StudyText.objects.filter(study__project=project, document=None, slots__gt=0, text_id__in=by_id))
    for sampled in waiting:
        sampled.document = by_id[sampled.text_id]
    StudyText.objects.bulk_update(waiting, ["document"])
