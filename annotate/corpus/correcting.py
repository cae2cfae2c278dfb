"""Correcting and deleting a text, or one annotator's marks on it. Studies keep the copy that they drew."""

import json
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import pairwise

from annotate.base import handout
from annotate.base.accounts.names import display_name
from annotate.base.projects.services import set_shared_size
from annotate.corpus.annotations import locked_text, update_queue
from annotate.corpus.selectors import marked_texts
from annotate.corpus.signals import text_deleted
from annotate.models import Assignment, Document, EarlierVersion, Item, Revision
from reg_core.edits import Edit
from reg_core.errors import InputError
from reg_core.records import Record, mention_records, read_text, stored_mentions, text_record
from reg_core.tokens import Span
from reg_core.wording import count

FIELDS = ("title", "subdomain", "split", "language", "body")


@dataclass(frozen=True)
class LostMark:
    owner: str  # an annotator, or "" for the gold or the marks that annotators start from
    words: str


class MarksDoNotFit(InputError):
    def __init__(self, marks: list[LostMark]) -> None:
        super().__init__(f"{count(len(marks), 'mark')} would be lost, so nothing was saved")
        self.marks = marks


def revision_of(document: Document) -> int:
    """Changes with whatever a correction can change."""
    return zlib.crc32(json.dumps([getattr(document, name) for name in FIELDS]).encode())


def correct_text(document: Document, revision: int, changes: Record, may_lose: int = 0) -> list[LostMark]:
    """Set any of `FIELDS`. A new body takes over the marks that still fit, if no more than `may_lose` do not."""
    text = read_text({"id": document.text_id} | {name: changes.get(name, getattr(document, name)) for name in FIELDS})
    body = document.body
    edit = Edit(body, text.body, text.language) if text.body != body else None  # slow, so made before the lock
    with locked_text(document):
        if revision != revision_of(document) or body != document.body:
            raise InputError("nothing was saved, as the text has been corrected elsewhere; cancel, and start from that")
        lost = _carry_marks_over(document, edit, text.body, may_lose) if edit else []
        for name in FIELDS:
            setattr(document, name, getattr(text, name))
        document.save(update_fields=[*FIELDS, "gold", "given_marks"])
        update_queue(document)
    return lost


def _carry_marks_over(document: Document, edit: Edit, body: str, may_lose: int) -> list[LostMark]:
    # A draft is saved without the pool's lock, so its row is locked too.
    assignments = list(document.assignments.select_for_update(of=["self"]).select_related("annotator").order_by("pk"))
    owners = [(display_name(each.annotator.username), each.mentions) for each in assignments]
    lost = []
    for owner, marks in [("", document.gold if document.has_gold else document.given_marks), *owners]:
        places = edit.all_moved(map(_span, marks))
        lost += [LostMark(owner, document.body[slice(*span)]) for span in map(_span, marks) if span not in places]
    if len(lost) > may_lose:
        raise MarksDoNotFit(lost)

    def carried(marks: list[Record]) -> list[Record]:
        places = edit.all_moved(map(_span, marks))
        moved = [_at(mark, places[_span(mark)]) for mark in marks if _span(mark) in places]
        return mention_records(stored_mentions(moved, body))

    marked = [document.as_text(), *marked_texts(document.assignments.exclude(mentions=[]).exclude(place=None))]
    EarlierVersion.objects.create(document=document, records=[text_record(text) for text in marked])
    document.gold, document.given_marks = carried(document.gold), carried(document.given_marks)
    for assignment in assignments:
        # The new revision makes a workbench that is still open on the old body load the text again.
        assignment.revision += 1
        assignment.mentions = carried(assignment.mentions)
        assignment.undecided = assignment.undecided and carried(assignment.undecided)
        assignment.save(update_fields=["revision", "mentions", "undecided"])
    revisions = list(Revision.objects.filter(assignment__document=document))
    for saved in revisions:
        saved.mentions = carried(saved.mentions)
    Revision.objects.bulk_update(revisions, ["mentions"], batch_size=100)
    return lost


def _span(mark: Record) -> Span:
    return Span(mark["start"], mark["end"])


def _at(mark: Record, place: Span) -> Record:
    """A head is an offset into its mark, so it goes if the spaces between the mark's words have changed."""
    is_as_long = place.end - place.start == mark["end"] - mark["start"]
    return mark | place._asdict() | ({} if is_as_long else {"head": None})


def checksum_of(body: str) -> int:
    """How a browser names the body that its unsent marks are on. The twin is in marking/corrections.js."""
    return (reduce(lambda total, letter: (31 * total + ord(letter)) % 2**32, body, 0) + 2**31) % 2**32 - 2**31


def follow_spans(document: Document, old: int, new: int, spans: Sequence[Span]) -> list[Span | str]:
    """Where spans of the body with the checksum `old` lie in a later one, or else the words that they were on.

    They pass through each correction in turn, as the stored marks did.
    """
    bodies = [*(version.records[0]["body"] for version in document.earlier_versions.order_by("pk")), document.body]
    last = {checksum_of(body): number for number, body in enumerate(bodies)}
    if old not in last or new not in last or last[old] > last[new]:
        raise InputError("the text has had no such correction")
    places: list[Span | None] = list(spans)
    for before, after in pairwise(bodies[last[old] : last[new] + 1]):
        edit = Edit(before, after, document.language)
        places = [place and edit.moved(*place) for place in places]
    return [place or bodies[last[old]][slice(*span)] for span, place in zip(spans, places, strict=True)]


def delete_text(document: Document) -> None:
    """With all marks on it and systems' outputs for it. Another text takes its place among those for everyone."""
    project = document.project
    with locked_text(document):
        text_deleted.send(Document, document=document)
        document.item.delete()
        project.refresh_from_db(fields=["shared_size", "per_text"])
        set_shared_size(project, project.shared_size)


def delete_marks(assignment: Assignment) -> None:
    """The text's place goes to a surplus annotation, or back to the annotators. Its gold stays."""
    document, project = assignment.document, assignment.project
    with locked_text(document):
        place = project.pool.places.filter(assignment=assignment.pk).first()
        if not place:
            raise InputError("those marks have been deleted already")
        handout.forget(place)
        project.refresh_from_db(fields=["per_text"])
        # An import may have raised the text's quota to make room for these marks.
        handout.set_quota(project.pool, Item.objects.filter(pk=document.item_id).exclude(quota=None), project.per_text)
        update_queue(document)
