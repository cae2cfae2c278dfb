"""What a reviewer decides on: a text's gold, if it has any, its annotators' versions and their doubts."""

import json
import zlib
from dataclasses import dataclass

from django.db.models import Q

from annotate.base.accounts.names import display_name
from annotate.models import Document, Place
from annotate.review.merging import Versions
from reg_core.corpus import Mention, Text
from reg_core.entities import aligned


@dataclass(frozen=True)
class Material:
    """All of its texts have the same list of entities."""

    gold: Text  # until anyone has finished the text, it has any marks that annotators start from
    versions: list[Text]
    revision: int  # changes with any of them, and is never 0

    @property
    def marks(self) -> Versions:
        return {text.annotator: text.mentions for text in self.versions}


def material_of(document: Document) -> Material:
    counted = document.assignments.filter(place__state=Place.State.COUNTED).order_by("pk")
    rows = list(counted.values_list("annotator__username", "mentions", "entities"))
    versions: dict[str, Text] = {}
    for username, mentions, entities in rows:
        name = display_name(username)
        if name in versions:  # an imported annotator may have a member's name
            name += " (2)"
        versions[name] = document.as_text(mentions, name, entities)
    start = document.as_text(None if document.has_gold or versions else document.given_marks)
    gold, *others = aligned([start, *versions.values()])
    state = json.dumps([document.body, document.has_gold, document.gold, document.entities, rows], sort_keys=True)
    return Material(gold, others, zlib.crc32(state.encode()) + 1)


@dataclass(frozen=True)
class Doubt:
    """What an annotator has told the reviewer about a mark."""

    annotator: str
    mention: Mention
    words: str


def doubts_on(document: Document) -> list[Doubt]:
    """From everyone who has finished or skipped the text, whether or not their marks count."""
    handed_in = document.assignments.filter(Q(finished_at__isnull=False) | ~Q(skip_reason=""), place__isnull=False)
    doubts = []
    for username, marks in handed_in.order_by("pk").values_list("annotator__username", "mentions"):
        text = document.as_text([mark for mark in marks if mark.get("unsure") or mark.get("comment")], entities=[])
        doubts += [Doubt(display_name(username), mention, text.expression(mention)) for mention in text.mentions]
    return doubts
