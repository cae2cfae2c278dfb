"""Turning annotators' marks into gold. Their own marks stay as they were, and agreement is computed from those."""

from django.contrib.auth.models import User
from django.urls import reverse

from annotate.base import handout, jobs
from annotate.corpus.annotations import locked_text
from annotate.corpus.gold import read_gold, store_gold, withdraw_gold
from annotate.models import Document, Item, Project
from annotate.review import queue
from annotate.review.material import material_of
from annotate.review.merging import agreed
from reg_core.errors import InputError
from reg_core.records import entity_records, mention_records

_BATCH = 20  # short transactions let annotators in between


class StaleReview(Exception):
    """The text, its gold or its annotators' marks have changed since the reviewer read them."""


def save_review(document: Document, reviewer: User, revision: int, mentions: object, entities: object = None) -> None:
    """Store the gold that a reviewer made of the `Material` at this revision. Revision 0 only requires no gold."""
    with locked_text(document):
        material = material_of(document)
        if entities is None:
            entities = entity_records(material.gold.entities)
        if revision == material.revision or (revision == 0 and not document.has_gold):
            store_gold(document, mentions, reviewer, entities)
        elif not _is_stored(document, mentions, entities):  # the same gold again is a retry, whose answer was lost
            raise StaleReview


def reopen_review(document: Document, revision: int | None = None) -> None:
    """Take the gold back, unless it has changed since `revision`. A text without gold stays as it is."""
    with locked_text(document):
        if not document.has_gold:
            return
        if revision not in (None, material_of(document).revision):
            raise StaleReview
        withdraw_gold(document)


def set_offered(document: Document, is_offered: bool) -> None:
    """Stop offering a text that annotators cannot do, or offer it again."""
    with locked_text(document):
        if document.has_gold:
            raise InputError(f"“{document.title}” has gold by now, so nothing was changed")
        handout.set_open(document.project.pool, Item.objects.filter(pk=document.item_id), is_offered)


@jobs.named("accept_unanimous")
def accept_unanimous(attempt: jobs.Attempt) -> jobs.Outcome:
    """A job: gold for every text on which its annotators agree wholly and have no doubts."""
    project = Project.objects.select_related("pool").get(jobs=attempt.job)
    waiting = list(queue.unanimous(project).values_list("pk", flat=True))
    accepted = 0
    for done in range(0, len(waiting), _BATCH):
        attempt.progress(done, len(waiting))
        with handout.locked(project.pool_id):
            for document in queue.unanimous(project).filter(pk__in=waiting[done : done + _BATCH]):
                material = material_of(document)
                marks, entities = mention_records(agreed(material.marks)), entity_records(material.gold.entities)
                store_gold(document, marks, attempt.job.user, entities)
                accepted += 1
    summary = f"{accepted:,} {'text is' if accepted == 1 else 'texts are'} now gold."
    return jobs.Outcome(summary, reverse("review", args=[project.slug]))


def _is_stored(document: Document, mentions: object, entities: object) -> bool:
    try:
        return document.has_gold and read_gold(document, mentions, entities) == document.as_text()
    except InputError:  # the marks were made on a body that has been corrected since
        return False
